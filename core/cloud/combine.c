/* The three-way merge of two values. It treats both sides alike; only a schema's rule may not. */
#include "cloud.h"

#include <keepsake/map.h>

/* A report of more would help nobody, and could outgrow the save. */
enum { MOST_UNSETTLED = 1000 };

struct combiner {
    const struct wiring *wiring;
    ks_call *call;
    ks_error **err;
    ks_value **unsettled; /* NULL while they are only counted. */
    size_t unsettled_count;
};

static ks_status combine_place(struct combiner *self, const ks_merge_place *place, bool is_trusted,
                               ks_value **merged);

static bool are_equal(const struct combiner *self, const ks_value *a, const ks_value *b)
{
    return ks_value_equal(a, b, format_codec(self->wiring->formats)->equality);
}

static ks_status take(ks_value **merged, const ks_value *side)
{
    value_assign(merged, side);
    return KS_OK;
}

static ks_status leave_unsettled(struct combiner *self, const ks_merge_place *place,
                                 const char *why, ks_value **merged)
{
    value_assign(merged, place->mine);
    self->unsettled_count++;
    if (!self->unsettled || ks_value_count(*self->unsettled) >= MOST_UNSETTLED)
        return KS_OK;
    ks_buffer pointer = {0};
    ks_pointer_append_trail(&pointer, place->at);
    const ks_member sides[] = {{"mine", (ks_value *)place->mine},
                               {"theirs", (ks_value *)place->theirs},
                               {"ancestor", (ks_value *)place->ancestor}};
    ks_member members[2 + COUNT(sides)] = {{"at", text_take(&pointer)},
                                           {"why", ks_value_new_text(why)}};
    size_t count = 2;
    for (size_t i = 0; i < COUNT(sides); i++)
        if (sides[i].value)
            members[count++] = (ks_member){sides[i].key, ks_value_retain(sides[i].value)};
    return list_append(self->unsettled, ks_value_new_members(members, count));
}

static const char *why_unsettled(const ks_merge_place *place)
{
    if (!place->has_ancestor)
        return "the two differ, and there is no common ancestor to tell which changed";
    return place->mine && place->theirs ? "both changed it" : "one removed it, and one changed it";
}

static ks_status combine_member(struct combiner *self, const ks_merge_place *object, ks_span key,
                                bool is_trusted, ks_value **merged)
{
    ks_merge_place member = {&(ks_trail){object->at, key}, ks_object_get_span(object->mine, key),
                             ks_object_get_span(object->theirs, key),
                             ks_object_get_span(object->ancestor, key), object->has_ancestor};
    ks_value *result = NULL;
    ks_status status = combine_place(self, &member, is_trusted, &result);
    if (status == KS_OK && result)
        status = ks_object_put_span(merged, key, ks_value_retain(result));
    ks_value_release(result);
    return status;
}

static ks_status combine_objects(struct combiner *self, const ks_merge_place *place,
                                 bool is_trusted, ks_value **merged)
{
    if (!(*merged = ks_value_new_object()))
        return KS_NO_MEMORY;
    for (size_t i = 0; i < ks_value_count(place->mine); i++)
        TRY(combine_member(self, place, ks_value_span(ks_object_key(place->mine, i)), is_trusted,
                           merged));
    for (size_t i = 0; i < ks_value_count(place->theirs); i++) {
        ks_span key = ks_value_span(ks_object_key(place->theirs, i));
        if (!ks_object_get_span(place->mine, key))
            TRY(combine_member(self, place, key, is_trusted, merged));
    }
    return KS_OK;
}

/* Either side may be an object, since a script's table changes form with its keys. */
static ks_status combine_maps(struct combiner *self, const ks_merge_place *place, bool is_trusted,
                              ks_value **merged)
{
    const ks_value *stored[] = {place->ancestor, place->theirs, place->mine};
    ks_value *sides[COUNT(stored)] = {0}, *keys = NULL;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < COUNT(stored); i++)
        status = stored[i] ? ks_map_open(stored[i], &sides[i], &keys) : KS_OK;
    ks_merge_place opened = {place->at, sides[2], sides[1], sides[0], place->has_ancestor};
    if (status == KS_OK)
        status = combine_objects(self, &opened, is_trusted, merged);
    if (status == KS_OK)
        status = ks_map_close(merged, keys);
    for (size_t i = 0; i < COUNT(sides); i++)
        ks_value_release(sides[i]);
    ks_value_release(keys);
    return status;
}

/* An element that each side has added is not one that both have edited. */
static ks_status combine_element(struct combiner *self, const ks_merge_place *element,
                                 bool is_trusted, ks_value **merged)
{
    bool are_both_new = !element->ancestor && element->mine && element->theirs;
    ks_value *result = NULL;
    ks_status status = combine_place(self, element, is_trusted && !are_both_new, &result);
    if (status == KS_OK && result)
        status = ks_array_append(merged, ks_value_retain(result));
    ks_value_release(result);
    return status;
}

/* KS_MISSING unless every element on every side has an id. */
static ks_status combine_by_id(struct combiner *self, const ks_merge_place *array, bool is_trusted,
                               ks_value **merged)
{
    ks_value *mine, *theirs = NULL, *ancestor = NULL, *order = NULL;
    ks_status status = records_index(array->mine, &mine);
    if (status == KS_OK)
        status = records_index(array->theirs, &theirs);
    if (status == KS_OK)
        status = records_index(array->ancestor, &ancestor);
    if (status == KS_OK)
        status = records_order(mine, theirs, ancestor, &order);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(order); i++) {
        ks_span id = ks_value_span(ks_object_key(order, i));
        ks_merge_place record = {&(ks_trail){array->at, .index = i}, ks_object_get_span(mine, id),
                                 ks_object_get_span(theirs, id), ks_object_get_span(ancestor, id),
                                 array->has_ancestor};
        if (record.mine || record.theirs)
            status = combine_element(self, &record, is_trusted, merged);
    }
    ks_value_release(order);
    ks_value_release(ancestor);
    ks_value_release(theirs);
    ks_value_release(mine);
    return status;
}

/* With no id, a record is known by its texts, such as its name. */
static bool is_renamed(const struct combiner *self, const ks_value *was, const ks_value *is)
{
    for (size_t i = 0; i < ks_value_count(was); i++) {
        const ks_value *key = ks_object_key(was, i), *member = ks_value_at(was, i);
        const ks_value *now = key ? ks_object_get_span(is, ks_value_span(key)) : ks_value_at(is, i);
        if (ks_value_kind(member) == KS_KIND_TEXT && !are_equal(self, member, now))
            return true;
    }
    return false;
}

/* Whether the record at `index` of `side` may be another than the ancestor had there. */
static bool may_be_another(const struct combiner *self, const ks_value *ancestor,
                           const ks_value *side, size_t index)
{
    const ks_value *was = ks_value_at(ancestor, index), *is = ks_value_at(side, index);
    return ks_value_count(was) > 0 && !are_equal(self, was, is) &&
           (is_renamed(self, was, is) || are_equal(self, ks_value_at(ancestor, index + 1), is) ||
            (index > 0 && are_equal(self, ks_value_at(ancestor, index - 1), is)));
}

/*
 * Whether `side` and `other` can merge by index. After an insertion or a removal, that would mix up
 * two records. So `side` must have kept its length or only been added to, and any record that both
 * changed must still be the same one.
 */
static bool is_in_line(const struct combiner *self, const ks_value *ancestor, const ks_value *side,
                       const ks_value *other)
{
    size_t count = ks_value_count(ancestor);
    bool has_grown = ks_value_count(side) > count, is_so = ks_value_count(side) >= count;
    for (size_t i = 0; is_so && i < count; i++) {
        const ks_value *was = ks_value_at(ancestor, i);
        is_so = has_grown ? are_equal(self, was, ks_value_at(side, i))
                          : !may_be_another(self, ancestor, side, i) ||
                                are_equal(self, was, ks_value_at(other, i));
    }
    return is_so;
}

static ks_status combine_by_index(struct combiner *self, const ks_merge_place *array,
                                  bool is_trusted, ks_value **merged)
{
    for (size_t i = 0; i < ks_value_count(array->mine) || i < ks_value_count(array->theirs); i++) {
        ks_merge_place element = {&(ks_trail){array->at, .index = i}, ks_value_at(array->mine, i),
                                  ks_value_at(array->theirs, i), ks_value_at(array->ancestor, i),
                                  array->has_ancestor};
        TRY(combine_element(self, &element, is_trusted, merged));
    }
    return KS_OK;
}

/* Arrays that are out of line are one unsettled place, unless rules settle every element. */
static ks_status combine_arrays(struct combiner *self, const ks_merge_place *place, bool is_trusted,
                                ks_value **merged)
{
    if (!(*merged = ks_value_new_array()))
        return KS_NO_MEMORY;
    ks_status status = combine_by_id(self, place, is_trusted, merged);
    if (status != KS_MISSING)
        return status;
    if (place->has_ancestor && is_in_line(self, place->ancestor, place->mine, place->theirs) &&
        is_in_line(self, place->ancestor, place->theirs, place->mine))
        return combine_by_index(self, place, is_trusted, merged);
    struct combiner trial = {self->wiring, self->call, self->err};
    TRY(combine_by_index(&trial, &(ks_merge_place){place->at, place->mine, place->theirs}, false,
                         merged));
    return trial.unsettled_count ? leave_unsettled(self, place, why_unsettled(place), merged)
                                 : KS_OK;
}

/* KS_MISSING if the schema has no rule for the place. */
static ks_status apply_rule(struct combiner *self, const ks_merge_place *place, ks_value **merged)
{
    const struct wiring *wiring = self->wiring;
    if (!wiring->merge)
        return KS_MISSING;
    ks_status status =
        wiring->merge->settle(wiring->schema.self, self->call, place, merged, self->err);
    if (status == KS_OK)
        return KS_OK;
    value_assign(merged, NULL);
    if (status == KS_CONFLICT)
        status = leave_unsettled(
            self, place, *self->err ? ks_error_message(*self->err) : why_unsettled(place), merged);
    if (status == KS_OK || status == KS_MISSING)
        error_clear(self->err);
    return status;
}

static ks_status combine_inside(struct combiner *self, ks_merge_place place, bool is_trusted,
                                ks_value **merged)
{
    ks_kind kind = ks_value_kind(place.mine);
    if (kind != ks_value_kind(place.theirs) || !(kind & (KS_KIND_OBJECT | KS_KIND_ARRAY)))
        return leave_unsettled(self, &place, why_unsettled(&place), merged);
    if (ks_value_kind(place.ancestor) != kind)
        place.ancestor = NULL;
    if (ks_value_is_map(place.mine) || ks_value_is_map(place.theirs) ||
        ks_value_is_map(place.ancestor))
        return combine_maps(self, &place, is_trusted, merged);
    return (kind == KS_KIND_OBJECT ? combine_objects : combine_arrays)(self, &place, is_trusted,
                                                                       merged);
}

/* Unless `is_trusted`, a place that seems to have changed on one side alone needs a rule too. */
static ks_status combine_place(struct combiner *self, const ks_merge_place *place, bool is_trusted,
                               ks_value **merged)
{
    const ks_value *mine = place->mine, *theirs = place->theirs;
    if (is_trusted && are_equal(self, place->ancestor, theirs))
        return take(merged, mine);
    if (is_trusted && are_equal(self, place->ancestor, mine))
        return take(merged, theirs);

    /* Sides that are the same may still need a rule: ten kills on each may be twenty. */
    bool is_same = are_equal(self, mine, theirs);
    if (is_same && !self->wiring->merge)
        return take(merged, mine);
    ks_status status = apply_rule(self, place, merged);
    if (status == KS_MISSING && is_same && ks_value_count(mine) == 0)
        return take(merged, mine);
    if (status == KS_MISSING)
        status = combine_inside(self, *place, is_trusted, merged);
    /* The original may be packed, which its rebuilt equal is not. */
    return status == KS_OK && is_same && are_equal(self, *merged, mine) ? take(merged, mine)
                                                                        : status;
}

ks_status combine(const struct wiring *wiring, ks_call *call, const ks_merge_place *top,
                  ks_value **merged, ks_value **unsettled, ks_error **err)
{
    struct combiner self = {wiring, call, err, unsettled};
    *merged = NULL;
    if (!top->has_ancestor && are_equal(&self, top->mine, top->theirs))
        return take(merged, top->mine);
    format_use(wiring->formats, call);
    return wiring_error(wiring, combine_place(&self, top, top->has_ancestor, merged), err);
}
