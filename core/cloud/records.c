/* Arrays of records that each have an `id`. They merge by that, wherever each side has put them. */
#include "cloud.h"

#include <inttypes.h>

static ks_status spell_id(const ks_value *id, ks_buffer *key)
{
    uint64_t whole;
    int64_t below_zero;
    key->size = 0;
    if (ks_value_to_u64(id, &whole))
        return ks_buffer_format(key, "%020" PRIu64, whole);
    if (ks_value_to_i64(id, &below_zero))
        return ks_buffer_format(key, "%" PRId64, below_zero);
    if (ks_value_kind(id) != KS_KIND_TEXT)
        return KS_MISSING;
    ks_buffer_append(key, "\"", 1);
    return ks_buffer_append(key, ks_value_span(id).data, ks_value_span(id).size);
}

ks_status records_index(const ks_value *array, ks_value **records)
{
    ks_buffer key = {0};
    *records = ks_value_new_object();
    ks_status status = *records ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(array); i++) {
        const ks_value *record = ks_value_at(array, i);
        status = spell_id(ks_object_get(record, "id"), &key);
        if (status == KS_OK)
            status =
                ks_object_get_span(*records, ks_buffer_span(&key))
                    ? KS_MISSING
                    : ks_object_put_span(records, ks_buffer_span(&key), ks_value_retain(record));
    }
    ks_buffer_free(&key);
    return status;
}

static ks_span id_at(const ks_value *records, size_t index)
{
    return ks_value_span(ks_object_key(records, index));
}

static bool have_same_ids(const ks_value *a, const ks_value *b)
{
    bool is_so = ks_value_count(a) == ks_value_count(b);
    for (size_t i = 0; is_so && i < ks_value_count(a); i++)
        is_so = ks_span_compare(id_at(a, i), id_at(b, i)) == 0;
    return is_so;
}

static ks_status add_ids(ks_value **order, const ks_value *records)
{
    for (size_t i = 0; i < ks_value_count(records); i++)
        TRY(ks_object_put_span(order, id_at(records, i), ks_value_new_null()));
    return KS_OK;
}

ks_status records_order(const ks_value *mine, const ks_value *theirs, const ks_value *ancestor,
                        ks_value **order)
{
    if (!(*order = ks_value_new_object()))
        return KS_NO_MEMORY;
    TRY(add_ids(order, have_same_ids(ancestor, mine)     ? theirs
                       : have_same_ids(ancestor, theirs) ? mine
                                                         : ancestor));
    /* The rest are dealt together, the lesser id first. */
    for (size_t i = 0, j = 0; i < ks_value_count(mine) || j < ks_value_count(theirs);) {
        int first = i == ks_value_count(mine) ? 1
                    : j == ks_value_count(theirs)
                        ? -1
                        : ks_span_compare(id_at(mine, i), id_at(theirs, j));
        TRY(ks_object_put_span(order, first < 0 ? id_at(mine, i) : id_at(theirs, j),
                               ks_value_new_null()));
        i += first <= 0;
        j += first >= 0;
    }
    return KS_OK;
}
