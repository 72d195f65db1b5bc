/*
 * Members that a layout does not list, such as a disabled mod's section, go from one save to the
 * next. Saving a struct marks its object, and the writer gives each marked object the members that
 * only its counterpart in the older save has. The result has no marks, so a game that later removes
 * such a member from it removes it for good.
 *
 * An object's counterpart has the same key. In a fixed array it has the same position, and in a
 * list the same "id". A list's items move, so one with no id of its own has a counterpart only if
 * nothing else of it has changed.
 */
#include "layout.h"

#include <keepsake/compare.h>

#include <inttypes.h>
#include <stdio.h>

struct carrier {
    size_t carried; /* How many members so far. */
    ks_value **dropped;
};

static ks_status carry(struct carrier *carrier, ks_value **value, const ks_value *older,
                       const ks_trail *trail);

/* Make `*container` the caller's own, and take its marks off. */
static ks_status unmark(ks_value **container)
{
    struct value_container *owned = container_own(container, 0);
    if (!owned)
        return KS_NO_MEMORY;
    owned->node.flags &= NODE_HOLDS_PACKED;
    return KS_OK;
}

static ks_status carry_object(struct carrier *carrier, ks_value **object, const ks_value *older,
                              const ks_trail *trail)
{
    bool is_struct = value_has_flag(*object, NODE_STRUCT) && value_kind(older) == KS_KIND_OBJECT;
    TRY(unmark(object));
    for (size_t i = 0; i < value_count(*object); i++) {
        if (!value_has_flag(value_member(*object, i), NODE_HOLDS_STRUCT))
            continue;
        ks_trail here = ks_trail_child(trail, *object, i);
        ks_value *member = value_retain(value_member(*object, i));
        ks_status status = carry(carrier, &member, ks_object_get_span(older, here.key), &here);
        if (status != KS_OK) {
            ks_value_release(member);
            return status;
        }
        TRY(container_replace(object, i, member));
    }
    for (size_t i = 0; is_struct && i < value_count(older); i++) {
        ks_span key = value_span(value_key(older, i));
        if (ks_object_get_span(*object, key))
            continue;
        carrier->carried++;
        TRY(ks_object_put_span(object, key, value_retain(value_member(older, i))));
    }
    return KS_OK;
}

/* Finding an item by its id */

/* The id of `item` as a key, spelt in `digits` if need be. `data` is NULL if it has none. */
static ks_span id_of(const ks_value *item, char digits[static 24])
{
    const ks_value *id = ks_object_get(item, "id");
    int64_t negative;
    uint64_t natural;
    if (ks_value_to_u64(id, &natural))
        snprintf(digits, 24, "%" PRIu64, natural);
    else if (ks_value_to_i64(id, &negative))
        snprintf(digits, 24, "%" PRId64, negative);
    else
        return ks_value_span(id);
    return ks_span_of(digits);
}

/* An object of the items by id, with null for an id that several have; NULL if memory is short. */
static ks_value *index_by_id(const ks_value *array)
{
    ks_value *index = ks_value_new_object();
    for (size_t i = 0; index && i < ks_value_count(array); i++) {
        char digits[24];
        ks_span id = id_of(value_element(array, i), digits);
        if (!id.data)
            continue;
        ks_value *position =
            ks_object_get_span(index, id) ? ks_value_new_null() : ks_value_new_u64(i);
        if (ks_object_put_span(&index, id, position) != KS_OK)
            value_assign(&index, NULL);
    }
    return index;
}

static ks_status note_dropped(struct carrier *carrier, const ks_trail *list)
{
    if (*carrier->dropped)
        return KS_OK;
    ks_buffer pointer = {0};
    ks_pointer_append_trail(&pointer, list);
    *carrier->dropped = text_take(&pointer);
    return *carrier->dropped ? KS_OK : KS_NO_MEMORY;
}

/* Carry from `guess` only if that gives the very same item back. */
static ks_status carry_if_unchanged(struct carrier *carrier, ks_value **item, const ks_value *guess,
                                    const ks_trail *trail)
{
    size_t before = carrier->carried;
    ks_value *tried = value_retain(*item);
    ks_status status = carry(carrier, &tried, guess, trail);
    bool holds = carrier->carried == before || ks_value_equal(tried, guess, KS_EQUAL_NUMBERS);
    if (status == KS_OK && holds)
        value_assign(item, tried);
    ks_value_release(tried);
    if (status != KS_OK || holds)
        return status;
    carrier->carried = before;
    TRY(note_dropped(carrier, trail->parent));
    return carry(carrier, item, NULL, trail);
}

/* `ids` is NULL for a fixed array. */
static ks_status carry_item(struct carrier *carrier, ks_value **item, const ks_value *older,
                            const ks_value *ids, const ks_trail *trail)
{
    const ks_value *in_place = ks_value_at(older, trail->index);
    if (!ids)
        return carry(carrier, item, in_place, trail);
    char digits[24];
    ks_span id = id_of(*item, digits);
    const ks_value *found = id.data ? ks_object_get_span(ids, id) : NULL;
    uint64_t position;
    if (ks_value_to_u64(found, &position))
        return carry(carrier, item, ks_value_at(older, (size_t)position), trail);
    bool is_new = id.data && !found && value_count(ids) > 0;
    return carry_if_unchanged(carrier, item, is_new ? NULL : in_place, trail);
}

/* An item with no id of its own may have moved up, from past the end of a list that has shrunk. */
static ks_status look_past_end(struct carrier *carrier, const ks_value *last, const ks_value *older,
                               const ks_value *ids, ks_trail *position)
{
    for (; position->index < ks_value_count(older) && !*carrier->dropped; position->index++) {
        const ks_value *old = value_element(older, position->index);
        char digits[24];
        ks_span id = id_of(old, digits);
        if (id.data && value_kind(ks_object_get_span(ids, id)) != KS_KIND_NULL)
            continue;
        struct carrier trial = {0, carrier->dropped};
        ks_value *tried = value_retain(last);
        ks_status status = carry(&trial, &tried, old, position);
        ks_value_release(tried);
        TRY(status == KS_OK && trial.carried ? note_dropped(carrier, position->parent) : status);
    }
    return KS_OK;
}

static ks_status carry_items(struct carrier *carrier, ks_value **array, const ks_value *older,
                             const ks_value *ids, const ks_trail *trail)
{
    size_t count = value_count(*array);
    if (ids && count)
        TRY(look_past_end(carrier, value_element(*array, count - 1), older, ids,
                          &(ks_trail){trail, .index = count}));
    TRY(unmark(array));
    for (size_t i = 0; i < count; i++) {
        ks_value *item = value_retain(value_element(*array, i));
        ks_status status = carry_item(carrier, &item, older, ids, &(ks_trail){trail, .index = i});
        if (status != KS_OK) {
            ks_value_release(item);
            return status;
        }
        TRY(container_replace(array, i, item));
    }
    return KS_OK;
}

/* Packed arrays */

/* Whether their columns show that `older` has nothing to give. That is usual, and takes no walk. */
static bool covers(const ks_value *array, const ks_value *older)
{
    const ks_packed *ours = ks_value_packed(array), *theirs = ks_value_packed(older);
    if (!value_has_flag(array, NODE_HOLDS_STRUCT) || ks_value_count(older) == 0)
        return true;
    if (!ours || !theirs || ours->type != theirs->type)
        return false;
    if (ours->type == KS_TYPE_ROW)
        return covers(ours->inner, theirs->inner);
    for (size_t i = 0; i < value_count(theirs->inner); i++) {
        const ks_value *column =
            ks_object_get_span(ours->inner, value_span(value_key(theirs->inner, i)));
        if (!column || !covers(column, value_member(theirs->inner, i)))
            return false;
    }
    return true;
}

static ks_status unmark_packed(struct carrier *carrier, ks_value **array)
{
    ks_packed packed = *ks_value_packed(*array);
    ks_value *inner = value_retain(packed.inner), *unmarked = NULL;
    ks_status status = carry(carrier, &inner, NULL, NULL);
    packed.inner = inner;
    if (status == KS_OK)
        status = packed_new(&packed, NULL, &unmarked, NULL);
    if (status == KS_OK)
        value_assign(array, unmarked);
    ks_value_release(unmarked);
    ks_value_release(inner);
    return status;
}

static ks_status carry_array(struct carrier *carrier, ks_value **array, const ks_value *older,
                             const ks_trail *trail)
{
    older = value_kind(older) == KS_KIND_ARRAY ? older : NULL;
    bool is_packed = value_has_flag(*array, NODE_PACKED);
    if (is_packed && covers(*array, older))
        return unmark_packed(carrier, array);

    bool is_list = older && !value_has_flag(*array, NODE_FIXED);
    ks_value *ids = is_list ? index_by_id(older) : NULL, *items = value_retain(*array);
    size_t before = carrier->carried;
    ks_status status =
        is_list && !ids ? KS_NO_MEMORY : carry_items(carrier, &items, older, ids, trail);
    if (status == KS_OK && is_packed && carrier->carried == before)
        status = unmark_packed(carrier, array);
    else if (status == KS_OK)
        value_assign(array, items);
    ks_value_release(items);
    ks_value_release(ids);
    return status;
}

static ks_status carry(struct carrier *carrier, ks_value **value, const ks_value *older,
                       const ks_trail *trail)
{
    if (!value_has_flag(*value, NODE_HOLDS_STRUCT))
        return KS_OK;
    return value_kind(*value) == KS_KIND_OBJECT ? carry_object(carrier, value, older, trail)
                                                : carry_array(carrier, value, older, trail);
}

ks_status carry_members(ks_value **value, const ks_value *older, ks_value **dropped)
{
    *dropped = NULL;
    return carry(&(struct carrier){0, dropped}, value, older, NULL);
}
