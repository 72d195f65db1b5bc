#include "number.h"

#include "value/decimal.h"
#include "value/value.h"

#include <math.h>
#include <string.h>

#define TWO_TO_THE_53 9007199254740992.0

/* An exponent stops growing here, where no run of digits could bring it back into range. */
#define LARGEST_EXPONENT (INT64_MAX / 100)

struct parts {
    bool negative, negative_exponent;
    ks_span whole, fraction, exponent;
};

static bool take(ks_span *rest, char wanted)
{
    if (!rest->size || *rest->data != wanted)
        return false;
    *rest = (ks_span){rest->data + 1, rest->size - 1};
    return true;
}

static bool take_digits(ks_span *rest, ks_span *digits)
{
    size_t count = 0;
    while (count < rest->size && rest->data[count] >= '0' && rest->data[count] <= '9')
        count++;
    *digits = (ks_span){rest->data, count};
    *rest = (ks_span){rest->data + count, rest->size - count};
    return count > 0;
}

static bool split(ks_span rest, struct parts *parts)
{
    parts->negative = take(&rest, '-');
    if (!take_digits(&rest, &parts->whole) || (parts->whole.size > 1 && *parts->whole.data == '0'))
        return false;
    if (take(&rest, '.') && !take_digits(&rest, &parts->fraction))
        return false;
    if (take(&rest, 'e') || take(&rest, 'E')) {
        parts->negative_exponent = !take(&rest, '+') && take(&rest, '-');
        if (!take_digits(&rest, &parts->exponent))
            return false;
    }
    return rest.size == 0;
}

static bool digits_to_u64(ks_span digits, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        unsigned digit = (unsigned)(digits.data[i] - '0');
        if (*number > UINT64_MAX / 10 || *number * 10 > UINT64_MAX - digit)
            return false;
        *number = *number * 10 + digit;
    }
    return true;
}

/* False for what only a double can hold, and that includes -0. */
static bool parse_integer(const struct parts *parts, ks_value **number)
{
    uint64_t magnitude;
    if (parts->fraction.size || parts->exponent.size || !digits_to_u64(parts->whole, &magnitude))
        return false;
    if (parts->negative && magnitude - 1 > INT64_MAX)
        return false;
    *number = parts->negative         ? ks_value_new_i64(-(int64_t)(magnitude - 1) - 1)
              : magnitude > INT64_MAX ? ks_value_new_u64(magnitude)
                                      : ks_value_new_i64((int64_t)magnitude);
    return true;
}

static double parse_real(const struct parts *parts)
{
    uint64_t exponent;
    if (!digits_to_u64(parts->exponent, &exponent) || exponent > LARGEST_EXPONENT)
        exponent = LARGEST_EXPONENT;
    double magnitude = decimal_nearest(parts->whole, parts->fraction,
                                       (parts->negative_exponent ? -1 : 1) * (int64_t)exponent);
    return parts->negative ? -magnitude : magnitude;
}

bool number_is_valid(ks_span word)
{
    return split(word, &(struct parts){0});
}

ks_status number_parse(ks_span word, uint32_t dialect, ks_value **number, enum number_fit *fit)
{
    struct parts parts = {0};
    *fit = NUMBER_FITS;
    if (!split(word, &parts))
        return KS_INVALID;
    bool exact = dialect == KS_JSON_NUMBERS_EXACT;
    if (!exact || !parse_integer(&parts, number)) {
        double real = parse_real(&parts);
        if (isinf(real))
            *fit = NUMBER_INFINITE;
        else if (exact && !parts.fraction.size && !parts.exponent.size && real != 0)
            *fit = NUMBER_LONG_INTEGER;
        bool whole = !exact && fabs(real) < TWO_TO_THE_53 && real == (double)(int64_t)real;
        *number = whole ? ks_value_new_i64((int64_t)real) : ks_value_new_f64(real);
    }
    return *number ? KS_OK : KS_NO_MEMORY;
}

/* Where each dialect writes d.ddd * 10^x without an exponent, and how it ends a whole number. */
static const struct layout {
    int least, most;
    bool point_zero;
} layouts[] = {
    [KS_JSON_NUMBERS_EXACT] = {-5, 15, true},
    [KS_JSON_NUMBERS_JAVASCRIPT] = {-6, 20, false},
};

enum { MOST_DIGITS = 20 };

static void put_pair(char *out, uint32_t number)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(out, pairs + 2 * number, 2);
}

/* Write `number` so that it ends at `end`, and return its start. */
static inline char *digits_before(char *end, uint64_t number)
{
    /* Four at a time halves the chain of divisions that wait for one another. */
    for (; number >= 10000; number /= 10000) {
        uint32_t four = (uint32_t)(number % 10000);
        put_pair(end - 2, four % 100);
        put_pair(end -= 4, four / 100);
    }
    put_pair(end - 2, (uint32_t)number % 100);
    put_pair(end - 4, (uint32_t)number / 100);
    return end - 1 - (number >= 10) - (number >= 100) - (number >= 1000);
}

/* Copying a fixed length is several times faster, and NUMBER_ROOM allows for it. */
static char *put_digits(char *out, const char *digits, ptrdiff_t count)
{
    memcpy(out, digits, MOST_DIGITS);
    return out + count;
}

static char *put_zeros(char *out, int count)
{
    memset(out, '0', MOST_DIGITS);
    return out + count;
}

static char *print_integer(char *out, bool negative, uint64_t magnitude)
{
    char room[2 * MOST_DIGITS], *end = room + MOST_DIGITS;
    const char *digits = digits_before(end, magnitude);
    *out = '-';
    return put_digits(out + negative, digits, end - digits);
}

/* The digits with a point after `whole` of them, unless that is all of them. */
static char *print_pointed(char *out, const char *digits, int count, int whole)
{
    out = put_digits(out, digits, whole);
    if (whole == count)
        return out;
    *out++ = '.';
    return put_digits(out, digits + whole, count - whole);
}

static char *print_decimal(char *out, struct decimal decimal, const struct layout *layout)
{
    char room[2 * MOST_DIGITS], *end = room + MOST_DIGITS;
    const char *digits = digits_before(end, decimal.digits);
    int count = (int)(end - digits), x = decimal.exponent + count - 1;

    if (x < layout->least || x > layout->most) {
        out = print_pointed(out, digits, count, 1);
        *out++ = 'e';
        *out++ = x < 0 ? '-' : '+';
        return print_integer(out, false, (uint64_t)(x < 0 ? -x : x));
    }
    if (x < 0) {
        *out++ = '0';
        *out++ = '.';
        return put_digits(put_zeros(out, -x - 1), digits, count);
    }
    if (decimal.exponent < 0)
        return print_pointed(out, digits, count, x + 1);
    out = put_zeros(put_digits(out, digits, count), decimal.exponent);
    if (layout->point_zero) {
        *out++ = '.';
        *out++ = '0';
    }
    return out;
}

static char *print_real(char *out, double real, uint32_t dialect)
{
    if (!isfinite(real))
        return NULL;
    if (signbit(real) && (real != 0 || dialect == KS_JSON_NUMBERS_EXACT))
        *out++ = '-';
    struct decimal decimal = real == 0 ? (struct decimal){0} : decimal_shortest(fabs(real));
    return print_decimal(out, decimal, &layouts[dialect]);
}

char *number_print(char *out, const ks_value *number, uint32_t dialect)
{
    double real;
    if (value_kind(number) == KS_KIND_F64)
        return print_real(out, value_f64(number), dialect);
    if (dialect == KS_JSON_NUMBERS_JAVASCRIPT)
        return ks_value_to_f64(number, &real) ? print_real(out, real, dialect) : NULL;
    if (value_kind(number) == KS_KIND_U64)
        return print_integer(out, false, value_bits(number));
    int64_t integer = value_i64(number);
    return print_integer(out, integer < 0, integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer);
}
