/* Packing again the arrays that a change has unpacked, for a writer that has no struct to go by. */
#include "packed.h"

#include "base/base.h"

#include <keepsake/compare.h>
#include <keepsake/pointer.h>

#include <stdlib.h>

static ks_status replace_with_packed(ks_value **array, const ks_packed *packed)
{
    ks_value *made;
    TRY(ks_value_from_packed(packed, &made, NULL));
    ks_value_release(*array);
    *array = made;
    return KS_OK;
}

/* Put the scalar nearest to `item` in the zeroed bytes at `into`. */
static void store_nearest(const ks_packed *like, const ks_value *item, char *into)
{
    ks_span text = ks_value_span(item);
    uint64_t bits;
    if (like->type == KS_TYPE_BOOL) {
        *into = (char)ks_value_get_bool(item, "", false);
    } else if (like->type == KS_TYPE_CHARS) {
        if (text.size)
            memcpy(into, text.data, text.size < like->size ? text.size : like->size);
    } else if (like->type == KS_TYPE_FLOAT && like->size == sizeof(float)) {
        memcpy(into, &(float){ks_value_get_f32(item, "", 0)}, like->size);
    } else if (like->type == KS_TYPE_FLOAT) {
        memcpy(into, &(double){ks_value_get_f64(item, "", 0)}, like->size);
    } else if (integer_of(text.data ? ks_object_get_span(like->inner, text) : item, like->type,
                          like->size, &bits)) {
        integer_store(like->size, bits, into);
    }
}

static ks_status pack_scalars(ks_value **array, const ks_packed *like)
{
    size_t count = value_count(*array);
    char *data = calloc(count, like->size);
    if (!data)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        store_nearest(like, ks_value_at(*array, i), data + i * like->size);

    ks_packed packed = {like->type, count, like->size, data, like->size, like->inner};
    ks_value *made;
    ks_status status = ks_value_from_packed(&packed, &made, NULL);
    if (status == KS_OK && ks_value_equal(made, *array, KS_EQUAL_DEFAULT))
        value_assign(array, made);
    ks_value_release(made);
    free(data);
    return status;
}

static bool has_keys_of(const ks_value *record, const ks_value *columns)
{
    if (value_kind(record) != KS_KIND_OBJECT || value_count(record) != value_count(columns))
        return false;
    for (size_t i = 0; i < value_count(columns); i++)
        if (!ks_value_equal(value_key(record, i), value_key(columns, i), KS_EQUAL_DEFAULT))
            return false;
    return true;
}

/* Replace one of `*columns` with the same member of each of the `records`. */
static ks_status take_column(ks_value **columns, size_t index, const ks_value *records)
{
    ks_value *column = ks_value_new_array();
    ks_status status = column ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < value_count(records); i++)
        status =
            ks_array_append(&column, value_retain(value_member(ks_value_at(records, i), index)));
    if (status == KS_OK)
        status = value_repack(&column, value_member(*columns, index));
    if (status == KS_OK)
        return container_replace(columns, index, column);
    ks_value_release(column);
    return status;
}

static ks_status pack_records(ks_value **array, const ks_packed *like)
{
    for (size_t i = 0; i < value_count(*array); i++)
        if (!has_keys_of(ks_value_at(*array, i), like->inner))
            return KS_OK;
    ks_value *columns = value_retain(like->inner);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < value_count(columns); i++)
        status = take_column(&columns, i, *array);
    ks_packed packed = {.type = KS_TYPE_STRUCT, .count = value_count(*array), .inner = columns};
    if (status == KS_OK)
        status = replace_with_packed(array, &packed);
    ks_value_release(columns);
    return status;
}

static ks_status pack_rows(ks_value **array, const ks_packed *like)
{
    ks_packed packed = {KS_TYPE_ROW, value_count(*array), like->size, .stride = sizeof(uint32_t)};
    for (size_t i = 0; i < packed.count; i++) {
        if (value_kind(ks_value_at(*array, i)) != KS_KIND_ARRAY)
            return KS_OK;
        if (value_count(ks_value_at(*array, i)) != like->size)
            packed.size = 0;
    }
    uint32_t *ends = calloc(packed.count, sizeof *ends);
    ks_value *items = ks_value_new_array();
    ks_status status = ends && items ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < packed.count; i++) {
        const ks_value *row = ks_value_at(*array, i);
        for (size_t j = 0; status == KS_OK && j < value_count(row); j++)
            status = ks_array_append(&items, value_retain(ks_value_at(row, j)));
        ends[i] = (uint32_t)value_count(items);
    }
    if (status == KS_OK)
        status = value_repack(&items, like->inner);
    packed.data = packed.size ? NULL : ends;
    packed.inner = items;
    if (status == KS_OK)
        status = replace_with_packed(array, &packed);
    ks_value_release(items);
    free(ends);
    return status;
}

static ks_status repack_children(ks_value **value, const ks_value *like)
{
    for (size_t i = 0; i < value_count(*value); i++) {
        const ks_value *key = ks_object_key(*value, i);
        const ks_value *old =
            key ? ks_object_get_span(like, value_span(key)) : ks_value_at(like, i);
        ks_value *child = value_retain(ks_value_at(*value, i));
        ks_status status = value_repack(&child, old);
        if (status == KS_OK && child != ks_value_at(*value, i))
            status = container_replace(value, i, value_retain(child));
        ks_value_release(child);
        TRY(status);
    }
    return KS_OK;
}

ks_status value_repack(ks_value **value, const ks_value *like)
{
    if (!value_has_flag(like, NODE_HOLDS_PACKED) || value_kind(*value) != value_kind(like) ||
        ks_value_packed(*value) || value_count(*value) == 0)
        return KS_OK;
    const ks_packed *packed = ks_value_packed(like);
    if (!packed)
        return repack_children(value, like);
    if (packed->type == KS_TYPE_STRUCT)
        return pack_records(value, packed);
    return packed->type == KS_TYPE_ROW ? pack_rows(value, packed) : pack_scalars(value, packed);
}
