/*
 * Members that a layout does not list, such as a disabled mod's section, go from one save to the
 * next. Saving a struct marks its object, and the writer gives each marked object the members that
 * only its counterpart in the older save has. The result has no marks, so a game that later removes
 * such a member from it removes it for good.
 *
 * A member's counterpart has the same key. An item's has the same "id", if that is unique, or else
 * the same position; but a list's items move, so there nothing else of it may have changed. Two
 * objects with different ids are never counterparts.
 */
#include "layout.h"

#include <keepsake/compare.h>

#include <inttypes.h>
#include <stdio.h>

enum { MARKS = NODE_STRUCT | NODE_HOLDS_STRUCT | NODE_FIXED };

static ks_status carry(struct carried *carried, ks_value **value, const ks_value *older,
                       const ks_trail *trail);

/* Comparing a marked value with an older one */

static bool is_marked(const ks_value *value)
{
    return value_has_flag(value, NODE_HOLDS_STRUCT);
}

/* What `other` has in the place of the child `index` of `container`. */
static const ks_value *in_place_of(const ks_value *container, size_t index, const ks_value *other)
{
    if (value_kind(container) == KS_KIND_ARRAY)
        return ks_value_at(other, index);
    return ks_object_get_span(other, value_span(value_key(container, index)));
}

/* Whether `older` has a member that a value like ours lacks. */
static bool has_more(const ks_value *older, const ks_value *ours)
{
    if (!is_marked(ours) || value_kind(older) != value_kind(ours))
        return false;
    for (size_t i = 0; i < value_count(older); i++) {
        const ks_value *mine = in_place_of(older, i, ours);
        if (!mine && value_has_flag(ours, NODE_STRUCT))
            return true;
        if (has_more(ks_value_at(older, i), mine ? mine : ks_value_at(ours, 0)))
            return true;
    }
    return false;
}

/* Whether the two are equal, but for the members that only one of two structs has. */
static bool is_unchanged(const ks_value *ours, const ks_value *older)
{
    if (!is_marked(ours) || value_kind(older) != value_kind(ours))
        return ks_value_equal(ours, older, KS_EQUAL_NUMBERS);
    bool is_struct = value_has_flag(ours, NODE_STRUCT);
    bool is_same = is_struct || value_count(ours) == value_count(older);
    for (size_t i = 0; is_same && i < value_count(ours); i++) {
        const ks_value *theirs = in_place_of(ours, i, older);
        is_same = theirs ? is_unchanged(ks_value_at(ours, i), theirs) : is_struct;
    }
    return is_same;
}

/* Ids */

enum { ID_DIGITS = 24 };

/* An id as a key, spelt in `digits` if need be. `data` is NULL unless it is text or an integer. */
static ks_span id_key(const ks_value *id, char digits[static ID_DIGITS])
{
    int64_t negative;
    uint64_t natural;
    if (ks_value_to_u64(id, &natural))
        snprintf(digits, ID_DIGITS, "%" PRIu64, natural);
    else if (ks_value_to_i64(id, &negative))
        snprintf(digits, ID_DIGITS, "%" PRId64, negative);
    else
        return ks_value_span(id);
    return ks_span_of(digits);
}

/* The id of an item. A packed record need not be made for that. */
static const ks_value *id_at(const ks_value *array, size_t index)
{
    const ks_packed *packed = ks_value_packed(array);
    if (packed && packed->type == KS_TYPE_STRUCT)
        return ks_value_at(ks_object_get(packed->inner, "id"), index);
    return ks_object_get(value_element(array, index), "id");
}

static bool ids_differ(const ks_value *ours, const ks_value *older)
{
    const ks_value *mine = ks_object_get(ours, "id"), *theirs = ks_object_get(older, "id");
    return mine && theirs && !is_unchanged(mine, theirs);
}

/* An object of the positions by id, with null for an id that repeats; NULL if memory is short. */
static ks_value *index_by_id(const ks_value *array)
{
    ks_value *index = ks_value_new_object();
    for (size_t i = 0; index && i < ks_value_count(array); i++) {
        char digits[ID_DIGITS];
        ks_span id = id_key(id_at(array, i), digits);
        if (!id.data)
            continue;
        ks_value *position =
            ks_object_get_span(index, id) ? ks_value_new_null() : ks_value_new_u64(i);
        if (ks_object_put_span(&index, id, position) != KS_OK)
            value_assign(&index, NULL);
    }
    return index;
}

static const ks_value *look_up(const ks_value *index, const ks_value *id)
{
    char digits[ID_DIGITS];
    ks_span key = id_key(id, digits);
    return key.data ? ks_object_get_span(index, key) : NULL;
}

/* Finding an item's counterpart */

struct pairing {
    const ks_value *ours, *older;
    ks_value *our_ids, *old_ids;
};

/* The old item that `id` alone speaks for, if any. It may be gone from the new array. */
static const ks_value *followed(const struct pairing *pairing, const ks_value *id)
{
    uint64_t position;
    if (!value_count(pairing->our_ids) ||
        value_kind(look_up(pairing->our_ids, id)) == KS_KIND_NULL ||
        !ks_value_to_u64(look_up(pairing->old_ids, id), &position))
        return NULL;
    return value_element(pairing->older, (size_t)position);
}

/* The old item at `index`, if it is still there. */
static const ks_value *staying(const struct pairing *pairing, size_t index)
{
    const ks_value *ours = ks_value_at(pairing->ours, index);
    const ks_value *older = ks_value_at(pairing->older, index);
    bool stays = ours && older && !ids_differ(ours, older) &&
                 (value_has_flag(pairing->ours, NODE_FIXED) || is_unchanged(ours, older));
    return stays ? older : NULL;
}

/* Whether an old item that has more cannot be told from one that has moved or changed. */
static bool loses_members(const struct pairing *pairing)
{
    for (size_t i = 0; i < ks_value_count(pairing->older); i++) {
        const ks_value *like = ks_value_at(pairing->ours, i < value_count(pairing->ours) ? i : 0);
        if (!followed(pairing, id_at(pairing->older, i)) && !staying(pairing, i) &&
            has_more(value_element(pairing->older, i), like))
            return true;
    }
    return false;
}

/* Carrying, an item at a time */

static ks_status note_dropped(struct carried *carried, const ks_trail *trail)
{
    if (carried->dropped)
        return KS_OK;
    ks_buffer pointer = {0};
    ks_pointer_append_trail(&pointer, trail);
    carried->dropped = text_take(&pointer);
    return carried->dropped ? KS_OK : KS_NO_MEMORY;
}

/* Make `*container` the caller's own, and take its marks off. */
static ks_status unmark(ks_value **container)
{
    struct value_container *owned = container_own(container, 0);
    if (!owned)
        return KS_NO_MEMORY;
    owned->node.flags &= (uint8_t)~MARKS;
    return KS_OK;
}

static ks_status carry_child(struct carried *carried, ks_value **container, size_t index,
                             const ks_value *older, const ks_trail *trail)
{
    if (!is_marked(ks_value_at(*container, index)))
        return KS_OK;
    ks_trail here = ks_trail_child(trail, *container, index);
    ks_value *child = value_retain(ks_value_at(*container, index));
    ks_status status = carry(carried, &child, older, &here);
    if (status == KS_OK)
        return container_replace(container, index, child);
    ks_value_release(child);
    return status;
}

ks_status add_missing(ks_value **object, const ks_value *older, size_t *count)
{
    for (size_t i = 0; i < ks_value_count(older); i++) {
        ks_span key = value_span(value_key(older, i));
        if (ks_object_get_span(*object, key))
            continue;
        ++*count;
        TRY(ks_object_put_span(object, key, value_retain(value_member(older, i))));
    }
    return KS_OK;
}

static ks_status carry_object(struct carried *carried, ks_value **object, const ks_value *older,
                              const ks_trail *trail)
{
    bool is_struct = value_has_flag(*object, NODE_STRUCT);
    /* The save as a whole is always its own counterpart. */
    if (trail && is_struct && ids_differ(*object, older)) {
        if (has_more(older, *object))
            TRY(note_dropped(carried, trail));
        older = NULL;
    }
    TRY(unmark(object));
    for (size_t i = 0; i < value_count(*object); i++)
        TRY(carry_child(carried, object, i, in_place_of(*object, i, older), trail));
    return is_struct ? add_missing(object, older, &carried->count) : KS_OK;
}

static ks_status carry_items(struct carried *carried, ks_value **array,
                             const struct pairing *pairing, const ks_trail *trail)
{
    if (loses_members(pairing))
        TRY(note_dropped(carried, trail));
    TRY(unmark(array));
    for (size_t i = 0; i < value_count(*array); i++) {
        const ks_value *older = followed(pairing, id_at(pairing->ours, i));
        TRY(carry_child(carried, array, i, older ? older : staying(pairing, i), trail));
    }
    return KS_OK;
}

/* Carrying, a column at a time */

/* Whether their columns show that `older` has nothing to give. That is usual, and takes no walk. */
static bool covers(const ks_value *array, const ks_value *older)
{
    const ks_packed *ours = ks_value_packed(array), *theirs = ks_value_packed(older);
    if (!is_marked(array) || ks_value_count(older) == 0)
        return true;
    if (!ours || !theirs || ours->type != theirs->type)
        return false;
    if (ours->type == KS_TYPE_ROW)
        return covers(ours->inner, theirs->inner);
    for (size_t i = 0; i < value_count(theirs->inner); i++) {
        const ks_value *column = in_place_of(theirs->inner, i, ours->inner);
        if (!column || !covers(column, value_member(theirs->inner, i)))
            return false;
    }
    return true;
}

/* Whether every record's counterpart is in its place, so that whole columns can be carried. */
static bool are_in_step(const ks_value *array, const ks_value *older, bool are_placed)
{
    const ks_packed *ours = ks_value_packed(array), *theirs = ks_value_packed(older);
    if (!ours || !theirs || ours->type != theirs->type || ours->count != theirs->count)
        return false;
    if (ours->type == KS_TYPE_ROW)
        return are_placed && ours->size && ours->size == theirs->size &&
               are_in_step(ours->inner, theirs->inner, true);
    for (size_t i = 0; i < value_count(ours->inner); i++)
        if (!covers(value_member(ours->inner, i), in_place_of(ours->inner, i, theirs->inner)))
            return false;
    return are_placed ? !ids_differ(ours->inner, theirs->inner)
                      : is_unchanged(ours->inner, theirs->inner);
}

/* `older` is NULL, or in step. */
static ks_status carry_columns(struct carried *carried, ks_value **array, const ks_value *older)
{
    ks_packed packed = *ks_value_packed(*array);
    const ks_value *old_inner = older ? ks_value_packed(older)->inner : NULL;
    ks_value *inner = value_retain(packed.inner), *result = NULL;
    ks_status status = older && packed.type == KS_TYPE_ROW
                           ? carry_columns(carried, &inner, old_inner)
                           : carry(carried, &inner, NULL, NULL);
    if (status == KS_OK && value_has_flag(packed.inner, NODE_STRUCT))
        status = add_missing(&inner, old_inner, &carried->count);
    packed.inner = inner;
    if (status == KS_OK)
        status = packed_new(&packed, NULL, &result, NULL);
    if (status == KS_OK)
        value_assign(array, result);
    ks_value_release(result);
    ks_value_release(inner);
    return status;
}

static ks_status carry_paired(struct carried *carried, ks_value **array,
                              const struct pairing *pairing, const ks_trail *trail)
{
    bool are_placed = value_has_flag(*array, NODE_FIXED) ||
                      (value_count(pairing->our_ids) == value_count(*array) &&
                       value_count(pairing->old_ids) == value_count(*array));
    if (are_in_step(*array, pairing->older, are_placed))
        return carry_columns(carried, array, pairing->older);

    size_t before = carried->count;
    ks_value *items = value_retain(*array);
    ks_status status = carry_items(carried, &items, pairing, trail);
    if (status == KS_OK && ks_value_packed(*array) && carried->count == before)
        status = carry_columns(carried, array, NULL);
    else if (status == KS_OK)
        value_assign(array, items);
    ks_value_release(items);
    return status;
}

static ks_status carry_array(struct carried *carried, ks_value **array, const ks_value *older,
                             const ks_trail *trail)
{
    if (ks_value_packed(*array) && covers(*array, older))
        return carry_columns(carried, array, NULL);
    struct pairing pairing = {*array, older, index_by_id(older ? *array : NULL),
                              index_by_id(older)};
    ks_status status = pairing.our_ids && pairing.old_ids
                           ? carry_paired(carried, array, &pairing, trail)
                           : KS_NO_MEMORY;
    ks_value_release(pairing.old_ids);
    ks_value_release(pairing.our_ids);
    return status;
}

static ks_status carry(struct carried *carried, ks_value **value, const ks_value *older,
                       const ks_trail *trail)
{
    if (!is_marked(*value))
        return KS_OK;
    older = value_kind(older) == value_kind(*value) ? older : NULL;
    return value_kind(*value) == KS_KIND_OBJECT ? carry_object(carried, value, older, trail)
                                                : carry_array(carried, value, older, trail);
}

ks_status carry_members(ks_value **value, const ks_value *older, struct carried *carried)
{
    return carry(carried, value, older, NULL);
}

bool drops_unlisted(const ks_value *ours, const ks_value *next, const ks_value *older)
{
    bool is_array = value_kind(ours) == KS_KIND_ARRAY;
    if (!is_marked(ours) || value_kind(older) != value_kind(ours) ||
        (ks_value_packed(ours) && covers(ours, older)))
        return false;
    for (size_t i = 0; i < value_count(older); i++) {
        const ks_value *mine = in_place_of(older, i, ours), *kept = in_place_of(older, i, next);
        if (is_array && !mine) {
            mine = ks_value_at(ours, 0);
            kept = ks_value_at(next, 0);
        }
        if (mine ? drops_unlisted(mine, kept, ks_value_at(older, i))
                 : value_has_flag(ours, NODE_STRUCT) &&
                       !ks_value_equal(kept, ks_value_at(older, i), KS_EQUAL_NUMBERS))
            return true;
    }
    return false;
}
