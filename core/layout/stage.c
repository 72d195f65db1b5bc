/* A load fills a struct of our own, and touches the game's only once nothing can fail. */
#include "layout.h"

#include <stdlib.h>

const ks_value *unless_blank(const ks_value *value)
{
    return value_kind(value) & (KS_KIND_NULL | KS_KIND_OBJECT) && !ks_value_count(value) ? NULL
                                                                                         : value;
}

ks_status stage_struct(const ks_layout *layout, const ks_value *value, void **staged,
                       ks_error **err)
{
    ks_field field = layout_field(layout);
    *staged = calloc(1, layout->struct_size);
    ks_status status = *staged ? ks_field_load(&field, *staged, unless_blank(value), NULL, err)
                               : error_no_memory(err);
    if (status != KS_OK) {
        staged_discard(layout, *staged);
        *staged = NULL;
    }
    return status;
}

void staged_discard(const ks_layout *layout, void *staged)
{
    if (staged)
        ks_struct_free_fields(layout, staged);
    free(staged);
}

static void place_list(const ks_field *field, char *into, const char *from)
{
    ks_field element = field_element(field);
    size_t used = (size_t)list_count(field, from) * field_size(&element);
    memcpy(into + field->offset, from + field->offset,
           field->flags & KS_FIELD_POINTER ? field_size(field) : used);
    memcpy(into + field->count_offset, from + field->count_offset, field->count_size);
}

/* Move the fields of `count` structs, and leave the members that the layout does not list. */
static void place(const ks_layout *layout, char *into, const char *from, size_t stride,
                  size_t count)
{
    EACH_FIELD (field, layout) {
        size_t at = field->offset, size = field_size(field);
        if (field_is_list(field))
            for (size_t i = 0; i < count; i++)
                place_list(field, into + i * stride, from + i * stride);
        else if (!field_has(field, KS_TYPE_STRUCT))
            scalars_copy(into + at, stride, from + at, stride, size, count);
        else if (!field_is_array(field))
            place(field->layout, into + at, from + at, stride, count);
        else
            for (size_t i = 0; i < count; i++, at += stride)
                place(field->layout, into + at, from + at, field->size, size / field->size);
    }
}

void staged_place(const ks_layout *layout, void *staged, void *into)
{
    place(layout, into, staged, layout->struct_size, 1);
    free(staged);
}

ks_status ks_value_to_struct(const ks_value *value, const ks_layout *layout, void *into,
                             ks_error **err)
{
    void *staged;
    TRY(ks_layout_check(layout, err));
    TRY(stage_struct(layout, value, &staged, err));
    staged_place(layout, staged, into);
    return KS_OK;
}

ks_status ks_value_to_structs(const ks_value *value, const ks_layout *layout, void *into,
                              size_t room, size_t *count, ks_error **err)
{
    TRY(ks_layout_check(layout, err));
    ks_field field = layout_field(layout);
    size_t size = layout->struct_size;
    size_t taken = ks_value_count(value) < room ? ks_value_count(value) : room;
    char *staged = calloc(taken ? taken : 1, size);
    if (!staged)
        return error_no_memory(err);

    ks_status status = ks_field_load_items(&field, staged, taken, unless_blank(value), NULL, err);
    for (size_t i = 0; status != KS_OK && i < taken; i++)
        ks_struct_free_fields(layout, staged + i * size);
    if (status == KS_OK) {
        scalars_copy(into, size, staged, size, size, taken);
        *count = taken;
    }
    free(staged);
    return status;
}
