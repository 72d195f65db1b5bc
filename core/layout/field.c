/* What a field says about memory: where its items lie, and what it owns. */
#include "layout.h"

#include <stdlib.h>

ks_field field_element(const ks_field *field)
{
    return (ks_field){
        .name = field->name,
        .type = field->type,
        .size = field->size,
        .lengths = {field->lengths[1], field->lengths[2]},
        .layout = field->layout,
        .names = field->names,
        .custom = field->custom,
    };
}

size_t field_size(const ks_field *field)
{
    if (field->flags & KS_FIELD_POINTER)
        return sizeof(void *);
    size_t size = field->size;
    for (size_t i = 0; i < COUNT(field->lengths) && field->lengths[i]; i++)
        size *= field->lengths[i];
    return size;
}

char *list_items(const ks_field *field, const char *base)
{
    const char *member = base + field->offset;
    return field->flags & KS_FIELD_POINTER ? LOAD_AS(char *, member) : (char *)member;
}

uint64_t list_count(const ks_field *field, const char *base)
{
    return integer_load(field->count_type, field->count_size, base + field->count_offset);
}

uint64_t list_room(const ks_field *field)
{
    uint64_t countable = integer_most(field->count_type, field->count_size);
    return tighter(tighter(countable, INT32_MAX), field->lengths[0]);
}

const ks_field *layout_rest(const ks_layout *layout)
{
    EACH_FIELD (field, layout)
        if (field_has(field, KS_TYPE_REST))
            return field;
    return NULL;
}

ks_status depth_check(const ks_trail *trail, ks_error **err)
{
    size_t depth = 0;
    for (const ks_trail *step = trail; step; step = step->parent)
        depth++;
    if (depth < KS_SAVE_MAX_DEPTH)
        return KS_OK;
    return ks_error_at(err, KS_TOO_LARGE, NULL, trail,
                       "structs are nested more than %d deep, or point to themselves",
                       KS_SAVE_MAX_DEPTH);
}

static bool may_own(const ks_field *field)
{
    return field->custom ? field->custom->release != NULL : !type_is_scalar(field->type);
}

/* What is already zero is not written, so pages that a failed load never reached stay untouched. */
static void item_release(const ks_field *field, char *item)
{
    if (field->custom) {
        field->custom->release(field->custom->user, item);
    } else if (field->type == KS_TYPE_STRUCT) {
        ks_struct_free_fields(field->layout, item);
    } else if (LOAD_AS(void *, item)) {
        if (field->type == KS_TYPE_TEXT)
            free(LOAD_AS(char *, item));
        else
            ks_value_release(LOAD_AS(ks_value *, item));
        memset(item, 0, sizeof(void *));
    }
}

void field_release(const ks_field *field, char *base)
{
    for (size_t at = 0; may_own(field) && at < field_size(field); at += field->size)
        item_release(field, base + field->offset + at);
}

static void list_release(const ks_field *field, char *base)
{
    ks_field element = field_element(field);
    char *items = list_items(field, base);
    uint64_t count = list_count(field, base), room = list_room(field);
    for (size_t i = 0; items && may_own(field) && i < count && i < room; i++)
        field_release(&element, items + i * field_size(&element));
    if (field->flags & KS_FIELD_POINTER && items) {
        free(items);
        memset(base + field->offset, 0, sizeof(void *));
    }
}

void lists_release(const ks_layout *layout, char *base)
{
    EACH_FIELD (field, layout)
        if (field_is_list(field))
            list_release(field, base);
    EACH_FIELD (field, layout)
        if (field_is_list(field) && list_count(field, base))
            integer_store(field->count_size, 0, base + field->count_offset);
}

void ks_struct_free_fields(const ks_layout *layout, void *loaded)
{
    lists_release(layout, loaded);
    EACH_FIELD (field, layout)
        if (!field_is_list(field))
            field_release(field, loaded);
}
