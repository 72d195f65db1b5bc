/*
 * Both directions rest on one step: multiply by powers of two and ten, keep the whole part, and set
 * its lowest bit if anything was cut off. A result "rounded to odd" like that can be compared with
 * any even number, or rounded again, as if it were exact.
 */
#include "decimal.h"

#include <math.h>
#include <string.h>

enum {
    FRACTION_BITS = 52,
    LEAST_EXPONENT = -1074, /* of a double's lowest bit */
    FLOAT_FRACTION_BITS = 23,
    FLOAT_LEAST_EXPONENT = -149,
    INFINITE_EXPONENT = 0x7FF,
    DECIDING_DIGITS = 768, /* no tie between two doubles has more */
    LIMBS = 96,            /* room for those digits, scaled up from below the least double */
    FIVES_IN_A_LIMB = 13,
    FIVES_IN_A_WORD = 27,
};

static const uint64_t powers_of_five[FIVES_IN_A_WORD + 1] = {1,
                                                             5,
                                                             25,
                                                             125,
                                                             625,
                                                             3125,
                                                             15625,
                                                             78125,
                                                             390625,
                                                             1953125,
                                                             9765625,
                                                             48828125,
                                                             244140625,
                                                             1220703125,
                                                             6103515625,
                                                             30517578125,
                                                             152587890625,
                                                             762939453125,
                                                             3814697265625,
                                                             19073486328125,
                                                             95367431640625,
                                                             476837158203125,
                                                             2384185791015625,
                                                             11920928955078125,
                                                             59604644775390625,
                                                             298023223876953125,
                                                             1490116119384765625,
                                                             7450580596923828125};

/* An unsigned integer, lowest limb first. */
struct big {
    int count;
    bool inexact;
    uint32_t limbs[LIMBS];
};

static int floor_shift(int number, int bits)
{
    return number >= 0 ? number >> bits : ~(~number >> bits);
}

static int bit_length(uint64_t number)
{
    int length = 0;
    for (int step = 32; step; step /= 2) {
        int taken = number >> step ? step : 0;
        number >>= taken;
        length += taken;
    }
    return length + (int)number;
}

static void big_multiply_add(struct big *big, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    for (int i = 0; i < big->count; i++) {
        carry += (uint64_t)big->limbs[i] * factor;
        big->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry)
        big->limbs[big->count++] = (uint32_t)carry;
}

static void big_divide(struct big *big, uint32_t divisor)
{
    uint64_t rest = 0;
    for (int i = big->count; i-- > 0;) {
        rest = rest << 32 | big->limbs[i];
        big->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    big->inexact |= rest != 0;
    if (big->count && !big->limbs[big->count - 1])
        big->count--;
}

/* Multiply by 2^bits: by what is left over from whole limbs, and then by moving the limbs. */
static void big_shift(struct big *big, int bits)
{
    int limbs = floor_shift(bits, 5);
    big_multiply_add(big, UINT32_C(1) << (bits - limbs * 32), 0);
    if (limbs >= 0) {
        memmove(big->limbs + limbs, big->limbs, (size_t)big->count * sizeof *big->limbs);
        memset(big->limbs, 0, (size_t)limbs * sizeof *big->limbs);
    } else {
        for (int i = 0; i < big->count; i++) {
            if (i + limbs < 0)
                big->inexact |= big->limbs[i] != 0;
            else
                big->limbs[i + limbs] = big->limbs[i];
        }
    }
    big->count += limbs;
}

static uint32_t limb_of_fives(int wanted)
{
    return (uint32_t)powers_of_five[wanted < FIVES_IN_A_LIMB ? wanted : FIVES_IN_A_LIMB];
}

/* big * 2^twos * 10^tens, rounded to odd. The caller sees to it that this fits. */
static uint64_t big_scale(struct big *big, int twos, int tens)
{
    for (int fives = tens; fives > 0; fives -= FIVES_IN_A_LIMB)
        big_multiply_add(big, limb_of_fives(fives), 0);
    big_shift(big, twos + tens);
    for (int fives = -tens; fives > 0; fives -= FIVES_IN_A_LIMB)
        big_divide(big, limb_of_fives(fives));

    uint64_t whole = 0;
    for (int i = big->count; i-- > 0;)
        whole = whole << 32 | big->limbs[i];
    return whole | big->inexact;
}

static uint64_t high_product(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    return a_high * b_high + (first >> 32) + (second >> 32);
}

/* big_scale() of one word. Everyday magnitudes, 1e-11 to 1e15, take a single product. */
static inline uint64_t scale(uint64_t number, int twos, int tens)
{
    int cut = -(twos + tens);
    if (tens < 0 || tens > FIVES_IN_A_WORD || cut <= 0 || cut >= 64) {
        struct big big = {.count = 2, .limbs = {(uint32_t)number, (uint32_t)(number >> 32)}};
        return big_scale(&big, twos, tens);
    }
    uint64_t low = number * powers_of_five[tens];
    uint64_t high = high_product(number, powers_of_five[tens]);
    return high << (64 - cut) | low >> cut | (low << (64 - cut) != 0);
}

/* Of the reals that read back as one double: the ends and the double, in quarters of a digit. */
struct interval {
    uint64_t lower, exact, upper;
};

static uint64_t roundest_within(struct interval in)
{
    uint64_t below = in.exact / 4, tens = below / 10 * 10;
    bool down = in.lower <= 4 * tens, up = 4 * (tens + 10) <= in.upper;
    if (below >= 10 && down != up)
        return up ? tens + 10 : tens;

    down = in.lower <= 4 * below;
    up = 4 * (below + 1) <= in.upper;
    if (down == up)
        up = in.exact + (below & 1) > 4 * below + 2;
    return below + up;
}

/*
 * Raffaello Giulietti's Schubfach: scale the interval to hold from one to ten whole numbers. `bits`
 * are a float's or a double's, and `least` is the exponent of that format's lowest bit.
 */
static inline struct decimal shortest(uint64_t bits, int fraction_bits, int least)
{
    int biased = (int)(bits >> fraction_bits);
    uint64_t fraction = bits - ((uint64_t)biased << fraction_bits);
    uint64_t quarters = 4 * (fraction | (uint64_t)(biased != 0) << fraction_bits);
    int twos = least + (biased ? biased - 1 : 0);

    /* Below a power of two the doubles are twice as dense, and a tie goes to an even one. */
    bool lopsided = !fraction && biased > 1, odd = fraction & 1;
    /* log10(2^twos), or of three quarters of that, in 22-bit fixed point. */
    int tens = floor_shift(twos * 1262611 - (lopsided ? 524031 : 0), 22);
    struct interval interval = {
        .lower = scale(quarters - 2 + lopsided, twos, -tens) + odd,
        .exact = scale(quarters, twos, -tens),
        .upper = scale(quarters + 2, twos, -tens) - odd,
    };

    struct decimal decimal = {roundest_within(interval), tens};
    for (; decimal.digits % 10000 == 0; decimal.exponent += 4)
        decimal.digits /= 10000;
    for (; decimal.digits % 10 == 0; decimal.exponent++)
        decimal.digits /= 10;
    return decimal;
}

struct decimal decimal_shortest(double magnitude)
{
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return shortest(bits, FRACTION_BITS, LEAST_EXPONENT);
}

/* Append digits while they can matter. `significant` counts them all, less leading zeros. */
static void big_append_digits(struct big *big, ks_span digits, int64_t *significant)
{
    uint32_t group = 0, factor = 1;
    for (size_t i = 0; i < digits.size; i++) {
        uint32_t digit = (uint32_t)(digits.data[i] - '0');
        *significant += *significant || digit;
        if (*significant > DECIDING_DIGITS) {
            big->inexact |= digit != 0;
            continue;
        }
        group = group * 10 + digit;
        factor *= 10;
        if (factor == 1000000000) {
            big_multiply_add(big, factor, group);
            group = 0;
            factor = 1;
        }
    }
    big_multiply_add(big, factor, group);
}

/* The double nearest to scaled * 2^twos, where `scaled` has bits to spare and is below 2^63. */
static double round_to_double(uint64_t scaled, int twos)
{
    int cut = bit_length(scaled) - (FRACTION_BITS + 1);
    if (twos + cut < LEAST_EXPONENT)
        cut = LEAST_EXPONENT - twos;
    if (cut >= 64)
        return 0;
    uint64_t just_under_half = (UINT64_C(1) << (cut - 1)) - 1;
    uint64_t significand = (scaled + just_under_half + (scaled >> cut & 1)) >> cut;

    /* The significand's leading bit, and any carry from rounding, add to the exponent. */
    uint64_t bits = ((uint64_t)(twos + cut - LEAST_EXPONENT) << FRACTION_BITS) + significand;
    if (bits >> FRACTION_BITS >= INFINITE_EXPONENT)
        return INFINITY;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* The double nearest to big * 10^tens, where `big` is not zero. */
static double big_nearest(struct big *big, int tens)
{
    /* The number's length in bits, to within one: log2(10) is in 19-bit fixed point. */
    int length = 32 * (big->count - 1) + bit_length(big->limbs[big->count - 1]) +
                 floor_shift(tens * 1741647, 19);
    return round_to_double(big_scale(big, 60 - length, tens), length - 60);
}

double decimal_nearest(ks_span whole, ks_span fraction, int64_t exponent)
{
    struct big big;
    big.count = 0;
    big.inexact = false;
    int64_t significant = 0;
    big_append_digits(&big, whole, &significant);
    big_append_digits(&big, fraction, &significant);

    int64_t magnitude = exponent - (int64_t)fraction.size + significant;
    if (!big.count || magnitude < -324)
        return 0;
    if (magnitude > 309)
        return INFINITY;

    int tens = (int)(magnitude - (significant < DECIDING_DIGITS ? significant : DECIDING_DIGITS));
    return big_nearest(&big, tens);
}

double decimal_widen(float number)
{
    if (number == 0 || !isfinite(number))
        return number;
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    struct decimal decimal = shortest(bits & INT32_MAX, FLOAT_FRACTION_BITS, FLOAT_LEAST_EXPONENT);
    struct big big;
    big.count = 1;
    big.inexact = false;
    big.limbs[0] = (uint32_t)decimal.digits;
    double wide = big_nearest(&big, decimal.exponent);
    wide = number < 0 ? -wide : wide;
    /* Rounding twice takes the digits of one float, 7.038531e-26, to its neighbour. */
    return (float)wide == number ? wide : number;
}
