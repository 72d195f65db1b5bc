#include "edit.h"

#include <stdlib.h>

enum { LONGEST_PATTERN = 32 };

ks_status adventure_walk(const char *pattern, visit_fn *visit, const void *context,
                         const ks_trail *trail, ks_value **value)
{
    struct token tokens[LONGEST_PATTERN + 1];
    char keys[LONGEST_PATTERN];
    ks_span text = ks_span_of(pattern);
    if (text.size > LONGEST_PATTERN)
        return KS_MISUSE;
    struct visitor visitor = {visit, .context = context};
    return walk_variable(&visitor, tokens, pattern_parse(text, tokens, keys).count, trail, value);
}

ks_span adventure_entry_id(const ks_trail *trail, const ks_value *value)
{
    return trail->key.data ? trail->key : ks_value_span(value);
}

ks_status adventure_report(ks_call *call, const char *change, const ks_trail *trail,
                           const ks_value *from, const ks_value *to)
{
    ks_buffer pointer = {0};
    adventure_say_pointer(&pointer, trail);
    const char *at = ks_buffer_text(&pointer);
    ks_status status = at ? ks_call_change(call, change, at, from, to) : KS_NO_MEMORY;
    ks_buffer_free(&pointer);
    return status;
}

ks_status adventure_report_conversion(ks_call *call, const char *from, const char *to)
{
    ks_value *before = ks_value_new_text(from), *after = ks_value_new_text(to);
    ks_status status =
        before && after ? ks_call_change(call, "convert", "", before, after) : KS_NO_MEMORY;
    ks_value_release(before);
    ks_value_release(after);
    return status;
}

ks_status adventure_change(ks_call *call, const char *change, const ks_trail *trail,
                           const ks_value *from, const ks_value *to, struct edit *edit)
{
    *edit = (struct edit){ks_value_retain(to), .remove = !to};
    return adventure_report(call, change, trail, from, to);
}

struct ranked {
    uint64_t rank;
    size_t position;
};

static uint64_t rank_of(const ks_value *object, size_t position)
{
    return javascript_key_rank(ks_value_span(ks_object_key(object, position)), position);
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
