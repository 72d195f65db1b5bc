/*
 * From values to structs. Packed arrays are copied a column at a time, with no element made; all
 * else, and any column that needs converting, goes an item at a time.
 */
#include "layout.h"

#include <keepsake/json.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct loader {
    ks_error **err;
    ks_value *defaults; /* Those parsed so far, by their text. */
};

/* Some of an array's elements. `array` is NULL if the save lacks it. */
struct slice {
    const ks_value *array;
    size_t start, count;
};

/* Where a slice goes: the bases of one field in many structs, or the items of an array. */
struct target {
    char *first;
    size_t stride;
    ks_trail *position; /* The step of the trail that says which of them is being loaded. */
};

/* A NULL value is one that the save lacks. */
static ks_status load_field(struct loader *loader, const ks_field *field, char *base,
                            const ks_value *value, const ks_trail *trail);
static ks_status load_column(struct loader *loader, const ks_field *field, struct slice slice,
                             struct target target, const ks_trail *trail);
static ks_status load_shared(struct loader *loader, const ks_layout *layout, const ks_field *list,
                             char *base, const ks_value *object, const ks_trail *trail);

static ks_status refuse(const struct loader *loader, const ks_trail *trail, const char *wanted,
                        const ks_value *value)
{
    ks_buffer text = {0};
    bool is_shown = value_kind(value) & (KS_KINDS_NUMBER | KS_KIND_BOOL | KS_KIND_TEXT) &&
                    ks_value_span(value).size < 100 &&
                    ks_json_write(value, NULL, &text, NULL) == KS_OK && ks_buffer_text(&text);
    ks_status status =
        text.failed ? KS_NO_MEMORY
                    : ks_error_at(loader->err, KS_INVALID, NULL, trail, "the game needs %s, not %s",
                                  wanted, is_shown ? text.data : ks_kind_name(value_kind(value)));
    ks_buffer_free(&text);
    return status;
}

/* One item at a time */

static ks_status load_integer(const struct loader *loader, const ks_field *field, char *item,
                              const ks_value *value, const ks_trail *trail)
{
    uint64_t bits;
    if (integer_of(value, field->type, field->size, &bits)) {
        integer_store(field->size, bits, item);
        return KS_OK;
    }
    for (const ks_name *name = field->names; name && name->name && text_of(value); name++) {
        if (ks_span_compare(ks_span_of(name->name), value_span(value)) == 0) {
            integer_store(field->size, (uint64_t)name->number, item);
            return KS_OK;
        }
    }
    if (field->names)
        return refuse(loader, trail, "a name that it knows", value);

    char wanted[80];
    uint64_t most = integer_most(field->type, field->size);
    snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRIu64,
             field->type == KS_TYPE_INT ? -1 - (int64_t)most : 0, most);
    return refuse(loader, trail, wanted, value);
}

static ks_status load_float(const struct loader *loader, size_t size, char *item,
                            const ks_value *value, const ks_trail *trail)
{
    float narrow;
    double wide;
    if (size == sizeof narrow && ks_value_to_f32(value, &narrow))
        memcpy(item, &narrow, size);
    else if (size == sizeof wide && ks_value_to_f64(value, &wide))
        memcpy(item, &wide, size);
    else
        return refuse(loader, trail, size == sizeof narrow ? "a 32-bit float" : "a 64-bit float",
                      value);
    return KS_OK;
}

static ks_status load_chars(const struct loader *loader, size_t size, char *item, ks_span text,
                            const ks_trail *trail)
{
    if (text.size >= size)
        return ks_error_at(loader->err, KS_INVALID, NULL, trail,
                           "the text has %zu bytes, and the game has room for %zu", text.size,
                           size - 1);
    memcpy(item, text.data, text.size);
    memset(item + text.size, 0, size - text.size);
    return KS_OK;
}

static ks_status load_text(const struct loader *loader, const ks_field *field, char *item,
                           const ks_value *value, const ks_trail *trail)
{
    ks_span text = ks_value_span(value);
    if (!text_of(value) || strlen(text.data) != text.size)
        return refuse(loader, trail, text_of(value) ? "text with no NUL" : "text", value);
    if (field->type == KS_TYPE_CHARS)
        return load_chars(loader, field->size, item, text, trail);
    char *copy = malloc(text.size + 1);
    if (!copy)
        return KS_NO_MEMORY;
    memcpy(copy, text.data, text.size + 1);
    memcpy(item, &copy, sizeof copy);
    return KS_OK;
}

static bool layout_lists(const ks_layout *layout, const ks_value *key)
{
    EACH_FIELD (field, layout)
        if (!field_has(field, KS_TYPE_REST) &&
            ks_span_compare(ks_span_of(field_key(field)), value_span(key)) == 0)
            return true;
    return false;
}

static ks_status load_rest(const ks_layout *layout, char *item, const ks_value *object)
{
    ks_value *rest = NULL;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(object); i++) {
        if (layout_lists(layout, value_key(object, i)))
            continue;
        rest = rest ? rest : ks_value_new_object();
        status = rest ? ks_object_put_span(&rest, value_span(value_key(object, i)),
                                           value_retain(value_member(object, i)))
                      : KS_NO_MEMORY;
    }
    ks_value_release(LOAD_AS(ks_value *, item));
    memcpy(item, &rest, sizeof rest);
    return status;
}

static bool is_counted_with(const ks_field *field, const ks_field *list)
{
    return field_is_list(field) && field->count_offset == list->count_offset;
}

static bool shares_its_count(const ks_layout *layout, const ks_field *field)
{
    if (field_is_list(field))
        EACH_FIELD (other, layout)
            if (other != field && is_counted_with(other, field))
                return true;
    return false;
}

static ks_status default_of(struct loader *loader, const ks_field *field, const ks_value **value)
{
    *value = ks_object_get(loader->defaults, field->initial);
    if (*value || !field->initial)
        return KS_OK;
    ks_value *parsed;
    ks_status status = ks_json_read(ks_span_of(field->initial), NULL, &parsed, NULL, loader->err);
    if (status != KS_OK && status != KS_NO_MEMORY)
        status =
            ks_error_prefix(loader->err, KS_MISUSE, "the default of the field \"%s\"", field->name);
    TRY(status);
    *value = parsed;
    if (!loader->defaults && !(loader->defaults = ks_value_new_object())) {
        ks_value_release(parsed);
        return KS_NO_MEMORY;
    }
    return ks_object_put(&loader->defaults, field->initial, parsed);
}

static ks_status load_struct(struct loader *loader, const ks_layout *layout, char *base,
                             const ks_value *object, const ks_trail *trail)
{
    if (object && value_kind(object) != KS_KIND_OBJECT)
        return refuse(loader, trail, "an object", object);
    TRY(depth_check(trail, loader->err));
    lists_release(layout, base);
    EACH_FIELD (field, layout) {
        ks_trail here = {trail, ks_span_of(field_key(field))};
        if (field_has(field, KS_TYPE_REST))
            TRY(load_rest(layout, base + field->offset, object));
        else if (shares_its_count(layout, field))
            TRY(load_shared(loader, layout, field, base, object, &here));
        else
            TRY(load_field(loader, field, base, ks_object_get_span(object, here.key), &here));
    }
    return KS_OK;
}

static ks_status load_item(struct loader *loader, const ks_field *field, char *base,
                           const ks_value *value, const ks_trail *trail)
{
    char *item = base + field->offset;
    if (field_has(field, KS_TYPE_STRUCT))
        return load_struct(loader, field->layout, item, value, trail);
    if (!value)
        return KS_OK;
    if (field->custom && field->custom->release) { /* It may hold part of an array's default. */
        field_release(field, base);
        memset(item, 0, field->size);
    }
    if (field->custom)
        return field->custom->load(field->custom->user, item, value, trail, loader->err);

    switch (field->type) {
    case KS_TYPE_BOOL:
        if (value_kind(value) != KS_KIND_BOOL)
            return refuse(loader, trail, "true or false", value);
        *item = (char)value_bool(value);
        return KS_OK;
    case KS_TYPE_INT:
    case KS_TYPE_UINT:
        return load_integer(loader, field, item, value, trail);
    case KS_TYPE_FLOAT:
        return load_float(loader, field->size, item, value, trail);
    case KS_TYPE_CHARS:
        return load_text(loader, field, item, value, trail);
    default:
        field_release(field, base);
        if (value_kind(value) == KS_KIND_NULL)
            return KS_OK;
        if (field->type == KS_TYPE_TEXT)
            return load_text(loader, field, item, value, trail);
        memcpy(item, &(ks_value *){value_retain(value)}, sizeof value);
        return KS_OK;
    }
}

/* Arrays */

static ks_status slice_of(const struct loader *loader, const ks_value *value, const ks_trail *trail,
                          struct slice *slice)
{
    *slice = (struct slice){value, 0, ks_value_count(value)};
    return !value || value_kind(value) == KS_KIND_ARRAY ? KS_OK
                                                        : refuse(loader, trail, "an array", value);
}

static ks_status room_check(const struct loader *loader, size_t count, uint64_t room,
                            const ks_trail *trail)
{
    if (count <= room)
        return KS_OK;
    return ks_error_at(loader->err, KS_INVALID, NULL, trail,
                       "there are %zu items, and the game has room for %" PRIu64, count, room);
}

/* Load a slice into `count` items, of which any past its end get their defaults. */
static ks_status load_items(struct loader *loader, const ks_field *element, char *items,
                            size_t count, struct slice slice, const ks_trail *trail)
{
    ks_trail position = {trail};
    size_t size = field_size(element);
    TRY(room_check(loader, slice.count, count, trail));
    if (slice.count)
        TRY(load_column(loader, element, slice, (struct target){items, size, &position},
                        &position));
    for (size_t i = slice.count; field_has(element, KS_TYPE_STRUCT) && i < count; i++) {
        position.index = i;
        TRY(load_field(loader, element, items + i * size, NULL, &position));
    }
    return KS_OK;
}

/* The list is empty to begin with. Its count is set first, so that a failure can release it. */
static ks_status load_list(struct loader *loader, const ks_field *field, char *base,
                           struct slice slice, size_t count, const ks_trail *trail)
{
    ks_field element = field_element(field);
    TRY(room_check(loader, count, list_room(field), trail));
    if (field->flags & KS_FIELD_POINTER && count) {
        char *items = calloc(count, field_size(&element));
        if (!items)
            return KS_NO_MEMORY;
        memcpy(base + field->offset, &items, sizeof items);
    }
    integer_store(field->count_size, count, base + field->count_offset);
    return load_items(loader, &element, list_items(field, base), count, slice, trail);
}

/* Lists that share a count are as long as the longest that was saved, or else its default. */
static ks_status shared_count(struct loader *loader, const ks_layout *layout, const ks_field *list,
                              const ks_value *object, size_t *count)
{
    bool any_saved = false;
    EACH_FIELD (other, layout)
        any_saved |= is_counted_with(other, list) && ks_object_get(object, field_key(other));
    *count = 0;
    EACH_FIELD (other, layout) {
        if (!is_counted_with(other, list))
            continue;
        const ks_value *array = ks_object_get(object, field_key(other));
        if (!any_saved)
            TRY(default_of(loader, other, &array));
        *count = ks_value_count(array) > *count ? ks_value_count(array) : *count;
    }
    return KS_OK;
}

static ks_status load_shared(struct loader *loader, const ks_layout *layout, const ks_field *list,
                             char *base, const ks_value *object, const ks_trail *trail)
{
    const ks_value *array = ks_object_get(object, field_key(list));
    struct slice slice;
    size_t count;
    if (!array)
        TRY(default_of(loader, list, &array));
    TRY(slice_of(loader, array, trail, &slice));
    TRY(shared_count(loader, layout, list, object, &count));
    slice.count = slice.count < count ? slice.count : count;
    return load_list(loader, list, base, slice, count, trail);
}

static ks_status load_array(struct loader *loader, const ks_field *field, char *base,
                            struct slice slice, const ks_trail *trail)
{
    if (field_is_list(field))
        return load_list(loader, field, base, slice, slice.count, trail);
    /* An array that has grown since the save has its default in the new places. */
    ks_field element = field_element(field);
    size_t count = field->lengths[0];
    if (field->initial && slice.count <= count && (slice.count < count || field->lengths[1])) {
        TRY(load_field(loader, field, base, NULL, trail));
        count = slice.count;
    }
    return load_items(loader, &element, base + field->offset, count, slice, trail);
}

static ks_status load_default(struct loader *loader, const ks_field *field, char *base,
                              const ks_trail *trail)
{
    const ks_value *value;
    TRY(default_of(loader, field, &value));
    ks_field without = *field;
    without.initial = NULL;
    ks_status status = load_field(loader, &without, base, value, trail);
    if (status != KS_INVALID)
        return status;
    return ks_error_prefix(loader->err, KS_MISUSE, "the default of the field \"%s\"", field->name);
}

static ks_status load_field(struct loader *loader, const ks_field *field, char *base,
                            const ks_value *value, const ks_trail *trail)
{
    if (!value && field->initial)
        return load_default(loader, field, base, trail);
    if (!field_is_array(field))
        return load_item(loader, field, base, value, trail);
    struct slice slice;
    TRY(slice_of(loader, value, trail, &slice));
    return load_array(loader, field, base, slice, trail);
}

/* A column at a time */

static ks_status load_one_of(struct loader *loader, const ks_field *field, struct slice slice,
                             struct target target, size_t index, const ks_trail *trail)
{
    const ks_value *value = slice.array ? value_element(slice.array, slice.start + index) : NULL;
    target.position->index = index;
    return load_field(loader, field, target.first + index * target.stride, value, trail);
}

/* The save's number for a name need not be the game's. Each is looked up once, or nearly. */
static ks_status load_names(struct loader *loader, const ks_field *field, struct slice slice,
                            struct target target, const ks_trail *trail)
{
    const ks_packed *packed = ks_value_packed(slice.array);
    struct {
        uint64_t stored, ours;
    } recent[256];
    bool is_known[COUNT(recent)] = {0};
    for (size_t i = 0; i < slice.count; i++) {
        char *item = target.first + i * target.stride + field->offset;
        uint64_t bits =
            integer_load(packed->type, packed->size, scalar_at(packed, slice.start + i));
        size_t place = (size_t)(bits % COUNT(recent));
        if (is_known[place] && recent[place].stored == bits) {
            integer_store(field->size, recent[place].ours, item);
            continue;
        }
        TRY(load_one_of(loader, field, slice, target, i, trail));
        is_known[place] = true;
        recent[place].stored = bits;
        recent[place].ours = integer_load(field->type, field->size, item);
    }
    return KS_OK;
}

static ks_status load_scalars(struct loader *loader, const ks_field *field, struct slice slice,
                              struct target target, const ks_trail *trail)
{
    const ks_packed *packed = ks_value_packed(slice.array);
    char *items = target.first + field->offset;
    if (field->type == KS_TYPE_CHARS) {
        for (size_t i = 0; i < slice.count; i++) {
            target.position->index = i;
            ks_span text = chars_load(packed->size, scalar_at(packed, slice.start + i));
            TRY(load_chars(loader, field->size, items + i * target.stride, text, trail));
        }
    } else if (field->type == KS_TYPE_BOOL) {
        for (size_t i = 0; i < slice.count; i++)
            items[i * target.stride] = (char)(*scalar_at(packed, slice.start + i) != 0);
    } else {
        scalars_copy(items, target.stride, scalar_at(packed, slice.start), packed->stride,
                     field->size, slice.count);
    }
    return KS_OK;
}

static ks_status load_rows(struct loader *loader, const ks_field *field, struct slice slice,
                           struct target target, const ks_trail *trail)
{
    const ks_packed *rows = ks_value_packed(slice.array);
    for (size_t i = 0; i < slice.count; i++) {
        size_t start = packed_row_start(rows, slice.start + i);
        struct slice row = {rows->inner, start,
                            packed_row_start(rows, slice.start + i + 1) - start};
        target.position->index = i;
        TRY(load_array(loader, field, target.first + i * target.stride, row, trail));
    }
    return KS_OK;
}

/* Whether each field can be loaded with no regard to the others. */
static bool are_independent(const ks_layout *layout, const ks_value *columns)
{
    for (size_t i = 0; layout_rest(layout) && i < value_count(columns); i++)
        if (!layout_lists(layout, value_key(columns, i)))
            return false;
    EACH_FIELD (field, layout)
        if (shares_its_count(layout, field))
            return false;
    return true;
}

static ks_status load_records(struct loader *loader, const ks_layout *layout, struct slice slice,
                              struct target target, const ks_trail *trail)
{
    const ks_value *columns = ks_value_packed(slice.array)->inner;
    bool has_lists = false;
    EACH_FIELD (field, layout)
        has_lists |= field_is_list(field);
    for (size_t i = 0; has_lists && i < slice.count; i++)
        lists_release(layout, target.first + i * target.stride);

    EACH_FIELD (field, layout) {
        ks_trail here = {trail, ks_span_of(field_key(field))};
        slice.array = ks_object_get_span(columns, here.key);
        if (!field_has(field, KS_TYPE_REST))
            TRY(load_column(loader, field, slice, target, &here));
    }
    return KS_OK;
}

static ks_status load_column(struct loader *loader, const ks_field *field, struct slice slice,
                             struct target target, const ks_trail *trail)
{
    const ks_packed *packed = ks_value_packed(slice.array);
    if (packed && field_is_array(field) && packed->type == KS_TYPE_ROW)
        return load_rows(loader, field, slice, target, trail);

    if (packed && !field_is_array(field) && !field->custom) {
        bool is_alike = packed->type == field->type;
        if (is_alike && field->type == KS_TYPE_STRUCT &&
            are_independent(field->layout, packed->inner)) {
            target.first += field->offset;
            return load_records(loader, field->layout, slice, target, trail);
        }
        if (field->names && packed->inner && type_is_scalar(packed->type))
            return load_names(loader, field, slice, target, trail);
        if (is_alike && !packed->inner &&
            (packed->size == field->size || field->type == KS_TYPE_CHARS))
            return load_scalars(loader, field, slice, target, trail);
    }
    for (size_t i = 0; i < slice.count; i++)
        TRY(load_one_of(loader, field, slice, target, i, trail));
    return KS_OK;
}

/* The public calls */

ks_status ks_field_load(const ks_field *field, void *item, const ks_value *value,
                        const ks_trail *trail, ks_error **err)
{
    ks_field here = *field;
    here.offset = 0;
    ks_error *error = NULL;
    struct loader loader = {&error};
    ks_status status = load_field(&loader, &here, item, value, trail);
    ks_value_release(loader.defaults);
    return error_return(err, status, error);
}

ks_status ks_field_load_items(const ks_field *field, void *items, size_t count,
                              const ks_value *value, const ks_trail *trail, ks_error **err)
{
    ks_field element = *field;
    element.offset = 0;
    ks_error *error = NULL;
    struct loader loader = {&error};
    struct slice slice;
    ks_status status = slice_of(&loader, value, trail, &slice);
    if (status == KS_OK)
        status = load_items(&loader, &element, items, count, slice, trail);
    ks_value_release(loader.defaults);
    return error_return(err, status, error);
}
