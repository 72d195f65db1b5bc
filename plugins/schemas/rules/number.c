#include "number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Any i64 or u64. Zero is never negative. */
struct integer {
    uint64_t size;
    bool negative;
};

static bool to_integer(const ks_value *value, struct integer *integer)
{
    int64_t below_zero;
    *integer = (struct integer){0};
    if (ks_value_to_u64(value, &integer->size))
        return true;
    if (!ks_value_to_i64(value, &below_zero))
        return false;
    *integer = (struct integer){0 - (uint64_t)below_zero, below_zero < 0};
    return true;
}

static double nearest_double(const ks_value *number)
{
    double real = 0;
    struct integer integer;
    if (ks_value_to_f64(number, &real) || !to_integer(number, &integer))
        return real;
    return integer.negative ? -(double)integer.size : (double)integer.size;
}

enum order rules_order(const ks_value *a, const ks_value *b)
{
    double x = nearest_double(a), y = nearest_double(b);
    if (x != y)
        return x < y ? ORDER_LESS : x > y ? ORDER_MORE : ORDER_NONE;

    /* Large integers can differ and still round alike; 2^64 itself is above them all. */
    struct integer i, j;
    bool a_fits = to_integer(a, &i), b_fits = to_integer(b, &j);
    if (a_fits != b_fits)
        return a_fits ? ORDER_LESS : ORDER_MORE;
    if (!a_fits || i.size == j.size)
        return ORDER_EQUAL;
    return (i.size < j.size) != i.negative ? ORDER_LESS : ORDER_MORE;
}

bool rules_is_whole(const ks_value *value)
{
    double real;
    return (ks_value_kind(value) & KS_KINDS_INTEGER) ||
           (ks_value_to_f64(value, &real) && isfinite(real) && floor(real) == real);
}

static bool add(struct integer *sum, struct integer term)
{
    if (sum->negative == term.negative) {
        sum->size += term.size;
        return sum->size >= term.size;
    }
    if (sum->size > term.size)
        sum->size -= term.size;
    else
        *sum = (struct integer){term.size - sum->size, term.negative && term.size != sum->size};
    return true;
}

static bool multiply(uint64_t *product, uint64_t factor)
{
    bool fits = factor == 0 || *product <= UINT64_MAX / factor;
    *product *= factor;
    return fits;
}

/* Both terms are below the modulus. Returns whether the sum wrapped. */
static bool add_modulo(uint64_t *sum, uint64_t term, uint64_t modulus)
{
    bool wraps = *sum >= modulus - term;
    *sum += wraps ? term - modulus : term;
    return wraps;
}

/* part * factor / divisor, for a part below the divisor. The product may pass 64 bits. */
static uint64_t scale(uint64_t part, uint64_t factor, uint64_t divisor, uint64_t *left)
{
    uint64_t quotient = 0;
    *left = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit && part; bit >>= 1) {
        quotient = 2 * quotient + add_modulo(left, *left, divisor);
        if (factor & bit)
            quotient += add_modulo(left, part, divisor);
    }
    return quotient;
}

/* The size of a number as digits * 10^exponent, where `digits` does not end in 0 unless it is 0. */
struct decimal {
    uint64_t digits;
    long exponent;
};

/* The fewest digits that read back as `real`. The locale's decimal point is passed over. */
static struct decimal shortest_decimal(double real)
{
    char text[40];
    int places = real < DBL_MIN ? 0 : DBL_DIG - 1;
    for (;; places++) {
        snprintf(text, sizeof text, "%.*e", places, real);
        if (places == DBL_DECIMAL_DIG - 1 || strtod(text, NULL) == real)
            break;
    }
    uint64_t digits = 0;
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            digits = 10 * digits + (uint64_t)(*at - '0');
    return (struct decimal){digits, strtol(at + 1, NULL, 10) - places};
}

static struct decimal to_decimal(const ks_value *number)
{
    struct integer integer;
    struct decimal decimal = to_integer(number, &integer)
                                 ? (struct decimal){integer.size}
                                 : shortest_decimal(fabs(nearest_double(number)));
    for (; decimal.digits && decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

bool rules_is_multiple(const ks_value *number, const ks_value *step)
{
    if (!isfinite(nearest_double(number)))
        return false;
    struct decimal x = to_decimal(number), unit = to_decimal(step);
    if (x.digits == 0 || unit.digits == 0 || x.exponent < unit.exponent)
        return x.digits == 0;

    /* Each further power of ten supplies one 2 and one 5 of those that the unit needs. */
    for (long i = unit.exponent; i < x.exponent; i++) {
        if (unit.digits % 2 == 0)
            unit.digits /= 2;
        if (unit.digits % 5 == 0)
            unit.digits /= 5;
    }
    return x.digits % unit.digits == 0;
}

/* Whether a result that was cut towards zero, leaving `left` of `divisor`, goes one further out. */
static bool rounds_away(enum rounding rounding, bool negative, uint64_t left, uint64_t divisor)
{
    if (left == 0)
        return false;
    if (rounding == ROUND_NEAREST)
        return negative ? left > divisor - left : left >= divisor - left;
    return negative == (rounding == ROUND_DOWN);
}

/* Of the kind `preferred` if that can hold it. */
static ks_status new_integer(struct integer integer, ks_kind preferred, ks_value **result)
{
    if (integer.negative && integer.size - 1 > INT64_MAX)
        return KS_INVALID;
    if (integer.negative)
        *result = ks_value_new_i64(-(int64_t)(integer.size - 1) - 1);
    else if (preferred == KS_KIND_U64 || integer.size > INT64_MAX)
        *result = ks_value_new_u64(integer.size);
    else
        *result = ks_value_new_i64((int64_t)integer.size);
    return *result ? KS_OK : KS_NO_MEMORY;
}

/* KS_UNSUPPORTED if a term or the result has a fraction. */
static ks_status compute_integer(const struct formula *formula, const ks_value *number,
                                 ks_value **result)
{
    struct integer x, times = {1}, over = {1}, offset = {0};
    if (!(ks_value_kind(number) & KS_KINDS_INTEGER) || !to_integer(number, &x) ||
        (formula->multiply && !to_integer(formula->multiply, &times)) ||
        (formula->divide && !to_integer(formula->divide, &over)) ||
        (formula->offset && !to_integer(formula->offset, &offset)))
        return KS_UNSUPPORTED;

    /* Dividing first keeps the product within 64 bits whenever the result is. */
    struct integer total = {x.size / over.size};
    if (!multiply(&total.size, times.size))
        return KS_INVALID;
    uint64_t left, part = scale(x.size % over.size, times.size, over.size, &left);
    if (left && formula->rounding == ROUND_NONE)
        return KS_UNSUPPORTED;

    bool negative = x.negative ^ times.negative ^ over.negative;
    uint64_t carry = part + rounds_away(formula->rounding, negative, left, over.size);
    if (!add(&total, (struct integer){carry}))
        return KS_INVALID;
    total.negative = negative && total.size;
    return add(&total, offset) ? new_integer(total, ks_value_kind(number), result) : KS_INVALID;
}

static ks_status round_real(double real, enum rounding rounding, ks_kind kind, ks_value **result)
{
    double whole = floor(real);
    if (rounding == ROUND_UP ? real > whole : rounding == ROUND_NEAREST && real - whole >= 0.5)
        whole += 1;
    if (!(fabs(whole) < 0x1p64))
        return KS_INVALID;
    return new_integer((struct integer){(uint64_t)fabs(whole), whole < 0}, kind, result);
}

static ks_status compute_real(const struct formula *formula, const ks_value *number,
                              ks_value **result)
{
    double x, times = 1, over = 1, offset = -0.0; /* Adding -0.0 changes nothing, even -0.0. */
    if (!ks_value_to_f64(number, &x) ||
        (formula->multiply && !ks_value_to_f64(formula->multiply, &times)) ||
        (formula->divide && !ks_value_to_f64(formula->divide, &over)) ||
        (formula->offset && !ks_value_to_f64(formula->offset, &offset)))
        return KS_INVALID;

    double real = x * times / over + offset;
    if (formula->rounding != ROUND_NONE)
        return round_real(real, formula->rounding, ks_value_kind(number), result);
    if (isfinite(x) && !isfinite(real))
        return KS_INVALID;
    *result = ks_value_new_f64(real);
    return *result ? KS_OK : KS_NO_MEMORY;
}

ks_status rules_compute(const struct formula *formula, const ks_value *number, ks_value **result)
{
    ks_status status = compute_integer(formula, number, result);
    return status == KS_UNSUPPORTED ? compute_real(formula, number, result) : status;
}

static ks_status add_real_gains(const ks_value *more, const ks_value *less, const ks_value *common,
                                ks_value **result)
{
    double x, y, before = 0;
    if (!ks_value_to_f64(more, &x) || !ks_value_to_f64(less, &y) ||
        (common && !ks_value_to_f64(common, &before)) || !isfinite(x + (y - before)))
        return KS_INVALID;
    *result = ks_value_new_f64(x + (y - before));
    return *result ? KS_OK : KS_NO_MEMORY;
}

ks_status rules_add_gains(const ks_value *a, const ks_value *b, const ks_value *common,
                          ks_value **result)
{
    const ks_value *more = rules_order(a, b) == ORDER_MORE ? a : b, *less = more == a ? b : a;
    struct integer total, gain, before = {0};
    if ((ks_value_kind(a) | ks_value_kind(b)) & KS_KIND_F64 || !to_integer(more, &total) ||
        !to_integer(less, &gain) || (common && !to_integer(common, &before)))
        return add_real_gains(more, less, common, result);
    before.negative = !before.negative && before.size;
    ks_kind kind = ks_value_kind(a) == ks_value_kind(b) ? ks_value_kind(a) : KS_KIND_I64;
    return add(&gain, before) && add(&total, gain) ? new_integer(total, kind, result) : KS_INVALID;
}
