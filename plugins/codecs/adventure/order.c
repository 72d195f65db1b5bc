#include "order.h"

#include <stdlib.h>

/* Integer-like keys rank by value, and the others from here on by position. */
static const uint64_t first_named_rank = UINT32_MAX;

struct ranked {
    uint64_t rank;
    size_t position;
};

static uint64_t rank_of(const ks_value *object, size_t position)
{
    ks_span key = ks_value_span(ks_object_key(object, position));
    uint64_t named = first_named_rank + position;
    if (key.size == 0 || (key.size > 1 && key.data[0] == '0'))
        return named;

    uint64_t number = 0;
    for (size_t i = 0; i < key.size; i++) {
        if (key.data[i] < '0' || key.data[i] > '9')
            return named;
        number = number * 10 + (uint64_t)(key.data[i] - '0');
        if (number >= first_named_rank)
            return named;
    }
    return number;
}

static bool in_order(const ks_value *object)
{
    uint64_t previous = 0;
    for (size_t i = 0, count = ks_value_count(object); i < count; i++) {
        uint64_t rank = rank_of(object, i);
        if (rank < previous)
            return false;
        previous = rank;
    }
    return true;
}

static int by_rank(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

static ks_value *sorted(const ks_value *object, struct ranked *members, ks_value **pairs)
{
    size_t count = ks_value_count(object);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct ranked){rank_of(object, i), i};
    qsort(members, count, sizeof *members, by_rank);
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = ks_value_retain(ks_object_key(object, members[i].position));
        pairs[2 * i + 1] = ks_value_retain(ks_value_at(object, members[i].position));
    }
    return ks_value_new_pairs(pairs, count);
}

ks_status adventure_order_keys(ks_value **object)
{
    if (ks_value_kind(*object) != KS_KIND_OBJECT || in_order(*object))
        return KS_OK;

    struct ranked *members = calloc(ks_value_count(*object), sizeof *members);
    ks_value **pairs = calloc(ks_value_count(*object), 2 * sizeof *pairs);
    ks_value *ordered = members && pairs ? sorted(*object, members, pairs) : NULL;
    free(members);
    free(pairs);
    if (!ordered)
        return KS_NO_MEMORY;
    ks_value_release(*object);
    *object = ordered;
    return KS_OK;
}
