/* Layouts: between a game's structs and values. */
#ifndef CORE_LAYOUT_LAYOUT_H
#define CORE_LAYOUT_LAYOUT_H

#include "base/base.h"
#include "value/packed.h"

#include <keepsake/layout.h>

#define EACH_FIELD(field, layout)                                                                  \
    for (const ks_field *(field) = (layout)->fields; (field)->name; (field)++)

static inline const char *field_key(const ks_field *field)
{
    return field->stored_as ? field->stored_as : field->name;
}

static inline bool field_is_list(const ks_field *field)
{
    return field->count_type != 0;
}

static inline bool field_is_array(const ks_field *field)
{
    return field_is_list(field) || field->lengths[0];
}

/* Whether the field's items are of this type. */
static inline bool field_has(const ks_field *field, ks_type type)
{
    return !field->custom && field->type == type;
}

/* A whole struct as a field. */
static inline ks_field layout_field(const ks_layout *layout)
{
    return (ks_field){"", 0, KS_TYPE_STRUCT, layout->struct_size, .layout = layout};
}

/* field.c. A `base` is the address of the struct that has the field. */

/* The field that describes one element of an array, at offset 0. */
ks_field field_element(const ks_field *field);

/* The bytes of the member itself. */
size_t field_size(const ks_field *field);

/* A list's first item, and its count. A negative count comes out huge. */
char *list_items(const ks_field *field, const char *base);
uint64_t list_count(const ks_field *field, const char *base);

/* The most items that a list can have. */
uint64_t list_room(const ks_field *field);

/* The layout's KS_REST(), if it has one. */
const ks_field *layout_rest(const ks_layout *layout);

/* KS_TOO_LARGE if a struct at `trail` lies too deep, as it comes to in a cycle of pointers. */
ks_status depth_check(const ks_trail *trail, ks_error **err);

/* Free what a field that is no list points to. Lists go together, since they may share a count. */
void field_release(const ks_field *field, char *base);
void lists_release(const ks_layout *layout, char *base);

/* check.c */

/* ks_layout_check() without the defaults, which a save does not use. */
ks_status layout_check_fields(const ks_layout *layout, ks_error **err);

/* stage.c */

/* NULL for the default of a missing save, which is an empty object whatever the game keeps. */
const ks_value *unless_blank(const ks_value *value);

/* `*staged` is for one of the two functions below, which free it. */
ks_status stage_struct(const ks_layout *layout, const ks_value *value, void **staged,
                       ks_error **err);
void staged_place(const ks_layout *layout, void *staged, void *into);
void staged_discard(const ks_layout *layout, void *staged); /* Takes NULL. */

/* carry.c */

/* Give `*object` the members that only `older` has, and add their number to `*count`. */
ks_status add_missing(ks_value **object, const ks_value *older, size_t *count);

/* It starts as zeros, and its user releases `dropped`. */
struct carried {
    size_t count;      /* Of members. */
    ks_value *dropped; /* The pointer of the first place from which some could not be carried. */
};

/* Give each struct in `*value` the members that only its counterpart in `older` has, if any. */
ks_status carry_members(ks_value **value, const ks_value *older, struct carried *carried);

/*
 * Whether `older` has a member that the structs in `ours` do not list, and that is not the same in
 * `next`, which is `ours` once its schema has filled it in.
 */
bool drops_unlisted(const ks_value *ours, const ks_value *next, const ks_value *older);

#endif
