/*
 * The union of two arrays. An element is there as often as the side with the most has it. The two
 * are dealt together, the lesser first, so each side's order is kept and sorted arrays stay sorted.
 */
#include "ruleset.h"

#include "portable/try.h"

#include <stdlib.h>
#include <string.h>

static ks_status append_bits(ks_buffer *key, uint64_t bits)
{
    char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(bits >> (56 - 8 * i));
    return ks_buffer_append(key, bytes, sizeof bytes);
}

/* A double's bits, turned so that they sort, and then the last digits that a double would lose. */
static ks_status append_number(ks_buffer *key, const ks_value *number)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits, whole = 0;
    int64_t below_zero;
    double real = 0;
    if (ks_value_to_u64(number, &whole)) {
        real = (double)whole;
    } else if (ks_value_to_i64(number, &below_zero)) {
        real = (double)below_zero;
        whole = (uint64_t)below_zero;
    } else {
        ks_value_to_f64(number, &real);
    }
    memcpy(&bits, &real, sizeof bits);
    append_bits(key, bits & sign ? ~bits : bits | sign);
    return append_bits(key, whole);
}

static ks_status append_span(ks_buffer *key, ks_span span)
{
    ks_buffer_append(key, span.data, span.size);
    ks_buffer_append(key, "", 1);
    return append_bits(key, span.size);
}

static int by_span(const void *a, const void *b)
{
    return ks_span_compare(*(const ks_span *)a, *(const ks_span *)b);
}

static ks_status append_key(ks_buffer *key, const ks_value *value, bool is_strict);

static ks_status append_members(ks_buffer *key, const ks_value *object, bool is_strict)
{
    size_t count = ks_value_count(object);
    ks_span *names = calloc(count + 1, sizeof *names);
    if (!names)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = ks_value_span(ks_object_key(object, i));
    qsort(names, count, sizeof *names, by_span);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++) {
        append_span(key, names[i]);
        status = append_key(key, ks_object_get_span(object, names[i]), is_strict);
    }
    free(names);
    return status;
}

/*
 * Bytes that are the same only for equal values, and that sort as numbers and texts do. 1
 * equals 1.0 unless it `is_strict`.
 */
static ks_status append_key(ks_buffer *key, const ks_value *value, bool is_strict)
{
    ks_kind kind = ks_value_kind(value);
    if (kind & KS_KINDS_NUMBER) {
        append_number(key, value);
        return append_bits(key, is_strict ? kind : KS_KINDS_NUMBER);
    }
    if (kind & (KS_KIND_TEXT | KS_KIND_BYTES))
        append_span(key, ks_value_span(value));
    if (kind == KS_KIND_OBJECT)
        TRY(append_members(key, value, is_strict));
    for (size_t i = 0; kind == KS_KIND_ARRAY && i < ks_value_count(value); i++)
        TRY(append_key(key, ks_value_at(value, i), is_strict));
    append_bits(key, ks_value_count(value) + ks_value_get_bool(value, "", false));
    return append_bits(key, kind);
}

struct side {
    const ks_value *array;
    size_t next;
    ks_buffer key;    /* Of the next element. */
    ks_value *counts; /* How often it has given each key. */
};

static bool has_more(const struct side *side)
{
    return side->next < ks_value_count(side->array);
}

static ks_status look(struct side *side)
{
    side->key.size = 0;
    return has_more(side) ? append_key(&side->key, ks_value_at(side->array, side->next), false)
                          : KS_OK;
}

static uint64_t count_of(const struct side *side, ks_span key)
{
    return ks_value_get_u64(ks_object_get_span(side->counts, key), "", 0);
}

static ks_status deal(struct side *side, const struct side *other, ks_value **both)
{
    ks_span key = ks_buffer_span(&side->key);
    uint64_t count = count_of(side, key) + 1;
    TRY(ks_object_put_span(&side->counts, key, ks_value_new_u64(count)));
    if (count > count_of(other, key))
        TRY(ks_array_append(both, ks_value_retain(ks_value_at(side->array, side->next))));
    side->next++;
    return look(side);
}

static ks_status deal_all(struct side *a, struct side *b, ks_value **both)
{
    /* Of 1 and 1.0, the side that deals first has its own kept, so the values decide which does. */
    TRY(append_key(&a->key, a->array, true));
    TRY(append_key(&b->key, b->array, true));
    if (ks_span_compare(ks_buffer_span(&a->key), ks_buffer_span(&b->key)) > 0) {
        const ks_value *first = b->array;
        b->array = a->array;
        a->array = first;
    }
    TRY(look(a));
    TRY(look(b));
    while (has_more(a) || has_more(b)) {
        int order = !has_more(a) ? 1
                    : !has_more(b)
                        ? -1
                        : ks_span_compare(ks_buffer_span(&a->key), ks_buffer_span(&b->key));
        if (order <= 0)
            TRY(deal(a, b, both));
        if (order >= 0)
            TRY(deal(b, a, both));
    }
    return KS_OK;
}

ks_status rules_union(const ks_value *a, const ks_value *b, ks_value **both)
{
    struct side sides[] = {{a, .counts = ks_value_new_object()},
                           {b, .counts = ks_value_new_object()}};
    *both = ks_value_new_array();
    ks_status status = *both && sides[0].counts && sides[1].counts
                           ? deal_all(&sides[0], &sides[1], both)
                           : KS_NO_MEMORY;
    for (size_t i = 0; i < 2; i++) {
        ks_buffer_free(&sides[i].key);
        ks_value_release(sides[i].counts);
    }
    return status;
}
