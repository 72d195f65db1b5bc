/*
 * Exact conversion between doubles and decimal digits. It uses integers alone, so the result does
 * not depend on the locale, the rounding mode or the C library, some of which misround.
 */
#ifndef CORE_VALUE_DECIMAL_H
#define CORE_VALUE_DECIMAL_H

#include <keepsake/buffer.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* The fewest digits that read back as `magnitude`, which is finite and above zero. */
struct decimal decimal_shortest(double magnitude);

/* The double nearest to <whole>.<fraction> * 10^exponent; infinity if that is too large. */
double decimal_nearest(ks_span whole, ks_span fraction, int64_t exponent);

/*
 * The double nearest to the fewest digits that read back as `number`: 0.7 for 0.7f, and not
 * 0.699999988. It always narrows to `number` again, and keeps the order of floats.
 */
double decimal_widen(float number);

#endif
