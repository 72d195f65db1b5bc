/* Arithmetic in which an integer never passes through a double that would change it. */
#ifndef RULES_NUMBER_H
#define RULES_NUMBER_H

#include <keepsake/value.h>

/* Bits, so that "at least" is a mask. A NaN is in no order with anything. */
enum order { ORDER_NONE = 0, ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_MORE = 4 };

enum order rules_order(const ks_value *a, const ks_value *b);

/* Whether a value is a number with no fraction, as 12 and 12.0 are. */
bool rules_is_whole(const ks_value *value);

/* In decimal, as the two are written, so 0.07 is a multiple of 0.01. `step` is finite, above 0. */
bool rules_is_multiple(const ks_value *number, const ks_value *step);

enum rounding { ROUND_NONE, ROUND_NEAREST, ROUND_DOWN, ROUND_UP };

/* number * multiply / divide + offset. A term may be NULL, and `divide` is not zero. */
struct formula {
    const ks_value *multiply, *divide, *offset;
    enum rounding rounding;
};

/* KS_INVALID if the result is out of range, or would lose an integer's last digits. */
ks_status rules_compute(const struct formula *formula, const ks_value *number, ks_value **result);

/* a + b - common, where NULL is 0. It fails as that does, and is the same for b + a. */
ks_status rules_add_gains(const ks_value *a, const ks_value *b, const ks_value *common,
                          ks_value **result);

#endif
