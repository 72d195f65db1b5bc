/*
 * From structs to values. A short array is saved an item at a time. A long one is copied whole, and
 * each of its fields becomes a packed column that looks into that one copy.
 */
#include "layout.h"

#include <inttypes.h>
#include <stdlib.h>

static ks_status save_field(const ks_field *field, const char *base, const ks_trail *trail,
                            ks_value **value, ks_error **err);

static ks_status made(ks_value *result, ks_value **value)
{
    *value = result;
    return result ? KS_OK : KS_NO_MEMORY;
}

static ks_status finish(ks_status status, ks_value **value)
{
    if (status != KS_OK)
        value_assign(value, NULL);
    return status;
}

/* An object for the members of a struct. Unless the struct keeps the rest, its slot is to. */
static ks_value *new_record(const ks_layout *layout)
{
    size_t count = 0;
    EACH_FIELD (field, layout)
        count++;
    struct value_container *object = container_new(KS_KIND_OBJECT, count);
    if (object && !layout_rest(layout))
        object->node.flags = NODE_STRUCT | NODE_HOLDS_STRUCT;
    return (ks_value *)object;
}

/* A full buffer may end in a character that snprintf() cut short, which is left out. */
static size_t whole_characters(const char *chars, size_t size)
{
    size_t length = strlen(chars), start = length;
    if (length + 1 < size)
        return length;
    while (start > 0 && length - start < 2 && (chars[start - 1] & 0xc0) == 0x80)
        start--;
    unsigned lead = start > 0 ? (unsigned char)chars[start - 1] : 0;
    size_t following = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0;
    return length - start < following ? start - 1 : length;
}

/* One item at a time */

static ks_status save_chars(const ks_field *field, const char *chars, const ks_trail *trail,
                            ks_value **value, ks_error **err)
{
    if (!memchr(chars, '\0', field->size))
        return ks_error_at(err, KS_INVALID, NULL, trail,
                           "the text fills its buffer of %zu bytes, with no NUL", field->size);
    return made(ks_value_new_text_span((ks_span){chars, whole_characters(chars, field->size)}),
                value);
}

static ks_value *new_scalar(const ks_field *field, const char *item)
{
    for (const ks_name *name = field->names; name && name->name; name++)
        if ((uint64_t)name->number == integer_load(field->type, field->size, item))
            return ks_value_new_text(name->name);
    return scalar_new(field->type, field->size, item);
}

static ks_status add_rest(ks_value **object, const ks_value *rest, const ks_trail *trail,
                          ks_error **err)
{
    if (rest && value_kind(rest) != KS_KIND_OBJECT)
        return ks_error_at(err, KS_INVALID, NULL, trail, "the rest of a struct must be an object");
    return add_missing(object, rest, &(size_t){0});
}

static ks_status add_members(const ks_layout *layout, const char *base, const ks_trail *trail,
                             ks_value **object, ks_error **err)
{
    const ks_value *rest = NULL;
    EACH_FIELD (field, layout) {
        ks_trail here = {trail, ks_span_of(field_key(field))};
        ks_value *member;
        if (field_has(field, KS_TYPE_REST)) {
            rest = LOAD_AS(ks_value *, base + field->offset);
            continue;
        }
        TRY(save_field(field, base, &here, &member, err));
        TRY(ks_object_put_span(object, here.key, member));
    }
    return add_rest(object, rest, trail, err);
}

static ks_status save_struct(const ks_layout *layout, const char *base, const ks_trail *trail,
                             ks_value **value, ks_error **err)
{
    TRY(depth_check(trail, err));
    TRY(made(new_record(layout), value));
    return finish(add_members(layout, base, trail, value, err), value);
}

/* A union must not be given the members of its last variant, so as a rule nothing is carried. */
static ks_status save_custom(const ks_custom *custom, const char *item, const ks_trail *trail,
                             ks_value **value, ks_error **err)
{
    TRY(custom->save(custom->user, item, trail, value, err));
    if (!*value)
        return KS_NO_MEMORY;
    return custom->flags & KS_CUSTOM_CONTAINER ? KS_OK
                                               : carry_members(value, NULL, &(struct carried){0});
}

static ks_status save_item(const ks_field *field, const char *item, const ks_trail *trail,
                           ks_value **value, ks_error **err)
{
    if (field->custom)
        return finish(save_custom(field->custom, item, trail, value, err), value);
    if (field->type == KS_TYPE_STRUCT)
        return save_struct(field->layout, item, trail, value, err);
    if (field->type == KS_TYPE_CHARS)
        return save_chars(field, item, trail, value, err);
    if (type_is_scalar(field->type))
        return made(new_scalar(field, item), value);
    const void *pointer = LOAD_AS(void *, item);
    if (!pointer)
        return made(ks_value_new_null(), value);
    return made(field->type == KS_TYPE_TEXT ? ks_value_new_text(pointer) : value_retain(pointer),
                value);
}

/* A column at a time */

/* The bases of one field in many structs, or the items of an array. */
struct run {
    size_t count;
    const char *first;
    size_t stride;

    /* Once they have been copied, the same in the bytes `block`. */
    const ks_value *block;
    char *copy;
    size_t copy_stride;

    ks_trail *position; /* The step of the trail that says which of them is being saved. */
};

static ks_status save_column(const ks_field *field, struct run run, const ks_trail *trail,
                             ks_value **column, ks_error **err);

static struct run run_within(struct run run, size_t offset)
{
    run.first += offset;
    run.copy = run.block ? run.copy + offset : NULL;
    return run;
}

/* A run over `count` items of `size` bytes in a new block, which the caller fills and releases. */
static ks_status run_new(size_t count, size_t size, struct run *run, ks_value **block)
{
    struct value_string *bytes =
        count <= SIZE_MAX / size ? value_allocate_string(KS_KIND_BYTES, count * size) : NULL;
    TRY(made((ks_value *)bytes, block));
    *run = (struct run){count, bytes->data, size, *block, bytes->data, size, run->position};
    return KS_OK;
}

/* Copy `size` bytes of each, unless that has been done. Release `*block` afterwards. */
static ks_status run_copy(struct run *run, size_t size, ks_value **block)
{
    struct run original = *run;
    *block = NULL;
    if (run->block)
        return KS_OK;
    TRY(run_new(run->count, size, run, block));
    scalars_copy(run->copy, size, original.first, original.stride, size, run->count);
    run->first = original.first;
    run->stride = original.stride;
    return KS_OK;
}

/* The ordinary array, for what does not pack. This is also what names the place of a mistake. */
static ks_status save_each(const ks_field *field, struct run run, const ks_trail *trail,
                           ks_value **array, ks_error **err)
{
    ks_status status = made((ks_value *)container_new(KS_KIND_ARRAY, run.count), array);
    for (size_t i = 0; status == KS_OK && i < run.count; i++) {
        ks_value *item;
        run.position->index = i;
        status = save_field(field, run.first + i * run.stride, trail, &item, err);
        if (status == KS_OK)
            status = ks_array_append(array, item);
    }
    return finish(status, array);
}

static ks_value *names_of(const ks_field *field)
{
    ks_value *names = ks_value_new_object();
    for (const ks_name *name = field->names; names && name->name; name++) {
        ks_value *number = field->type == KS_TYPE_INT ? ks_value_new_i64(name->number)
                                                      : ks_value_new_u64((uint64_t)name->number);
        if (ks_object_put(&names, name->name, number) != KS_OK)
            value_assign(&names, NULL);
    }
    return names;
}

/* Whether each text ends within its buffer. Its last two bytes tell, unless it is nearly full. */
static bool end_texts(struct run run, size_t size)
{
    for (size_t i = 0; i < run.count; i++) {
        char *chars = run.copy + i * run.copy_stride;
        if (size > 1 && !chars[size - 1] && !(chars[size - 2] & 0x80))
            continue;
        if (!memchr(chars, '\0', size))
            return false;
        chars[whole_characters(chars, size)] = '\0';
    }
    return true;
}

static ks_status pack_scalars(const ks_field *field, struct run run, ks_value **column)
{
    ks_value *block, *names = NULL;
    TRY(run_copy(&run, field->size, &block));
    ks_status status = field->names ? made(names_of(field), &names) : KS_OK;
    if (field->type == KS_TYPE_CHARS && !end_texts(run, field->size))
        status = KS_INVALID;
    ks_packed packed = {field->type, run.count, field->size, run.copy, run.copy_stride, names};
    if (status == KS_OK)
        status = packed_new(&packed, run.block, column, NULL);
    ks_value_release(names);
    ks_value_release(block);
    return status;
}

/* Whether an item is nothing but its own bytes, so that a copy of them can stand for it. */
static bool is_plain(const ks_field *field)
{
    if (!field_has(field, KS_TYPE_STRUCT))
        return !field->custom && type_is_scalar(field->type);
    EACH_FIELD (member, field->layout)
        if (member->flags & KS_FIELD_POINTER || !is_plain(member))
            return false;
    return true;
}

static bool list_is_sound(const ks_field *field, const char *base)
{
    uint64_t count = list_count(field, base);
    return count <= list_room(field) && (count == 0 || list_items(field, base));
}

/* Put the lists of `run` end to end in `items`, and where each ends in `ends`. */
static ks_status gather_lists(const ks_field *field, struct run run, size_t size, uint32_t *ends,
                              struct run *items, ks_value **block)
{
    uint64_t total = 0;
    for (size_t i = 0; i < run.count; i++) {
        const char *base = run.first + i * run.stride;
        total += list_count(field, base);
        if (!list_is_sound(field, base) || total > INT32_MAX)
            return KS_INVALID;
        ends[i] = (uint32_t)total;
    }
    TRY(run_new((size_t)total, size, items, block));
    for (size_t i = 0, start = 0; i < run.count; start = ends[i++])
        scalars_copy(items->copy + start * size, size,
                     list_items(field, run.first + i * run.stride), size, size, ends[i] - start);
    return KS_OK;
}

static ks_status gather_arrays(const ks_field *field, struct run run, size_t size,
                               struct run *items, ks_value **block)
{
    size_t row = field_size(field);
    TRY(run_new(run.count * field->lengths[0], size, items, block));
    scalars_copy(items->copy, row, run.first + field->offset, run.stride, row, run.count);
    return KS_OK;
}

static ks_status pack_rows(const ks_field *field, struct run run, ks_value **column)
{
    ks_field element = field_element(field);
    size_t size = field_size(&element);
    bool is_list = field_is_list(field);
    uint32_t *ends = is_list ? malloc((run.count + 1) * sizeof *ends) : NULL;
    if (is_list && !ends)
        return KS_NO_MEMORY;

    struct run items = {.position = &(ks_trail){0}};
    ks_value *block = NULL, *inner = NULL;
    ks_status status = is_list ? gather_lists(field, run, size, ends, &items, &block)
                               : gather_arrays(field, run, size, &items, &block);
    if (status == KS_OK)
        status = save_column(&element, items, NULL, &inner, NULL);
    ks_packed rows = {KS_TYPE_ROW, run.count,    is_list ? 0 : field->lengths[0],
                      ends,        sizeof *ends, inner};
    if (status == KS_OK)
        status = packed_new(&rows, NULL, column, NULL);
    ks_value_release(inner);
    ks_value_release(block);
    free(ends);
    return status;
}

/* The bytes of a struct that its columns can look into. */
static size_t scalar_bytes(const ks_layout *layout)
{
    size_t size = 0;
    EACH_FIELD (field, layout)
        if (!field_is_array(field) && !field->custom)
            size += field->type == KS_TYPE_STRUCT ? scalar_bytes(field->layout)
                    : type_is_scalar(field->type) ? field->size
                                                  : 0;
    return size;
}

static ks_status add_columns(const ks_layout *layout, struct run run, const ks_trail *trail,
                             ks_value **columns, ks_error **err)
{
    EACH_FIELD (field, layout) {
        ks_trail here = {trail, ks_span_of(field_key(field))};
        ks_value *column;
        if (field_has(field, KS_TYPE_REST))
            continue;
        TRY(save_column(field, run, &here, &column, err));
        TRY(ks_object_put_span(columns, here.key, column));
    }
    return KS_OK;
}

static ks_status pack_records(const ks_layout *layout, struct run run, const ks_trail *trail,
                              ks_value **column, ks_error **err)
{
    /* One memcpy() beats a pass for each field, unless it would mostly copy what is not saved. */
    ks_value *block = NULL, *columns;
    TRY(depth_check(trail, err));
    if (scalar_bytes(layout) >= layout->struct_size / 4)
        TRY(run_copy(&run, layout->struct_size, &block));
    ks_status status = made(new_record(layout), &columns);
    if (status == KS_OK)
        status = add_columns(layout, run, trail, &columns, err);
    if (status == KS_OK)
        status = packed_new(&(ks_packed){KS_TYPE_STRUCT, run.count, .inner = columns}, NULL, column,
                            err);
    ks_value_release(columns);
    ks_value_release(block);
    return status;
}

/* Whether the structs all have the same members, and at least one. */
static bool are_records(const ks_layout *layout, struct run run)
{
    const ks_field *rest = layout_rest(layout);
    for (size_t i = 0; rest && i < run.count; i++)
        if (LOAD_AS(ks_value *, run.first + i * run.stride + rest->offset))
            return false;
    return layout->fields[0].name && (!rest || layout->fields[1].name);
}

static ks_status save_column(const ks_field *field, struct run run, const ks_trail *trail,
                             ks_value **column, ks_error **err)
{
    struct run items = run_within(run, field->offset);
    *column = NULL;
    if (!field_is_array(field) && field_has(field, KS_TYPE_STRUCT) &&
        are_records(field->layout, items))
        return pack_records(field->layout, items, trail, column, err);

    /* What does not pack, because of its type or of a mistake in it, is KS_INVALID here. */
    ks_status status = KS_INVALID;
    if (is_plain(field) && field_is_array(field))
        status = pack_rows(field, run, column);
    else if (is_plain(field) && field->type != KS_TYPE_STRUCT)
        status = pack_scalars(field, items, column);
    return status == KS_INVALID ? save_each(field, run, trail, column, err) : status;
}

static ks_status save_array(const ks_field *element, const char *items, size_t count,
                            const ks_trail *trail, ks_value **value, ks_error **err)
{
    ks_trail position = {trail};
    struct run run = {count, items, field_size(element), .position = &position};
    return (count < FEWEST_PACKED ? save_each : save_column)(element, run, &position, value, err);
}

static ks_status refuse_list(const ks_field *field, const char *base, const ks_trail *trail,
                             ks_error **err)
{
    int64_t count = (int64_t)list_count(field, base);
    if (list_count(field, base) <= list_room(field))
        return ks_error_at(err, KS_INVALID, NULL, trail,
                           "the list's count is %" PRId64 ", but its pointer is NULL", count);
    return ks_error_at(err, KS_INVALID, NULL, trail,
                       "the list's count is %" PRId64 ", but it has room for %" PRIu64, count,
                       list_room(field));
}

static ks_status save_field(const ks_field *field, const char *base, const ks_trail *trail,
                            ks_value **value, ks_error **err)
{
    *value = NULL;
    if (!field_is_array(field))
        return save_item(field, base + field->offset, trail, value, err);

    ks_field element = field_element(field);
    if (field_is_list(field) && !list_is_sound(field, base))
        return refuse_list(field, base, trail, err);
    if (field_is_list(field))
        return save_array(&element, list_items(field, base), (size_t)list_count(field, base), trail,
                          value, err);
    TRY(save_array(&element, base + field->offset, field->lengths[0], trail, value, err));
    value_container(*value)->node.flags |= NODE_FIXED;
    return KS_OK;
}

/* The public calls */

ks_status ks_field_save(const ks_field *field, const void *item, const ks_trail *trail,
                        ks_value **value, ks_error **err)
{
    ks_field here = *field;
    here.offset = 0;
    ks_error *error = NULL;
    ks_status status = save_field(&here, item, trail, value, &error);
    return error_return(err, status, error);
}

ks_status ks_field_save_items(const ks_field *field, const void *items, size_t count,
                              const ks_trail *trail, ks_value **value, ks_error **err)
{
    ks_field element = *field;
    element.offset = 0;
    ks_error *error = NULL;
    ks_status status = save_array(&element, items, count, trail, value, &error);
    return error_return(err, status, error);
}

ks_status ks_value_from_struct(const ks_layout *layout, const void *from, ks_value **value,
                               ks_error **err)
{
    *value = NULL;
    TRY(layout_check_fields(layout, err));
    ks_field field = layout_field(layout);
    return ks_field_save(&field, from, NULL, value, err);
}

ks_status ks_value_from_structs(const ks_layout *layout, const void *from, size_t count,
                                ks_value **value, ks_error **err)
{
    *value = NULL;
    TRY(layout_check_fields(layout, err));
    ks_field field = layout_field(layout);
    return ks_field_save_items(&field, from, count, NULL, value, err);
}
