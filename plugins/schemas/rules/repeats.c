#include "repeats.h"

#include "portable/xxh64.h"

#include <keepsake/compare.h>
#include <stdlib.h>
#include <string.h>

struct item {
    uint64_t hash;
    size_t index;
};

static uint64_t scramble(uint64_t word)
{
    word = (word ^ word >> 32) * XXH64_PRIME_1 + XXH64_PRIME_2;
    word = (word ^ word >> 29) * XXH64_PRIME_3;
    return word ^ word >> 32;
}

static uint64_t combine(uint64_t a, uint64_t b)
{
    return scramble(scramble(a) + b);
}

/* 1 and 1.0 hash alike, and so do 0 and -0.0. */
static uint64_t hash_number(const ks_value *number)
{
    uint64_t natural;
    int64_t negative;
    double real = 0;
    if (ks_value_to_u64(number, &natural))
        return natural;
    if (ks_value_to_i64(number, &negative))
        return (uint64_t)negative;
    ks_value_to_f64(number, &real);
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return scramble(bits);
}

static uint64_t hash_value(const ks_value *value)
{
    ks_kind kind = ks_value_kind(value);
    if (kind & KS_KINDS_NUMBER)
        return hash_number(value);
    if (kind & (KS_KIND_TEXT | KS_KIND_BYTES))
        return xxh64(ks_value_span(value)) + kind;

    bool truth = false;
    ks_value_to_bool(value, &truth);
    uint64_t hash = combine(kind, truth);
    /* A sum, because the order of members does not matter. */
    for (size_t i = 0; i < ks_value_count(value); i++) {
        uint64_t place = kind == KS_KIND_OBJECT ? hash_value(ks_object_key(value, i)) : i;
        hash += combine(place, hash_value(ks_value_at(value, i)));
    }
    return hash;
}

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Compare each item with those before it that have the same hash. */
static ks_status find_among(const ks_value *array, const struct item *sorted, size_t count,
                            struct repeat *repeat)
{
    for (size_t i = 1; i < count; i++) {
        for (size_t j = i; j > 0 && sorted[j - 1].hash == sorted[i].hash; j--) {
            *repeat = (struct repeat){sorted[j - 1].index, sorted[i].index};
            if (ks_value_equal(ks_value_at(array, repeat->first),
                               ks_value_at(array, repeat->second), KS_EQUAL_NUMBERS))
                return KS_INVALID;
        }
    }
    return KS_OK;
}

ks_status rules_find_repeat(const ks_value *array, struct repeat *repeat)
{
    enum { FEW = 16 };
    size_t count = ks_value_count(array);
    if (count < 2)
        return KS_OK;
    struct item few[FEW];
    struct item *items = count <= FEW ? few : calloc(count, sizeof *items);
    if (!items)
        return KS_NO_MEMORY;

    for (size_t i = 0; i < count; i++)
        items[i] = (struct item){hash_value(ks_value_at(array, i)), i};
    qsort(items, count, sizeof *items, compare_items);
    ks_status status = find_among(array, items, count, repeat);
    if (items != few)
        free(items);
    return status;
}
