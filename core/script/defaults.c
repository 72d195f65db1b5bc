/* defaults.h. A *table* here is what a script has for a dictionary: an object, or a `$map`. */
#include "base/base.h"

#include <keepsake/compare.h>
#include <keepsake/defaults.h>
#include <keepsake/map.h>

static bool is_tagged(const ks_value *object)
{
    size_t versions = ks_object_get(object, "$version") != NULL, tags = 0;
    if (ks_value_count(object) != versions + 1)
        return false;
    for (size_t i = 0; i <= versions; i++)
        tags += *ks_value_span(ks_object_key(object, i)).data == '$';
    return tags > versions;
}

static bool is_table(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_OBJECT && (!is_tagged(value) || ks_value_is_map(value));
}

/* The tables at one place, as objects. */
struct place {
    ks_value *table, *defaults, *had;
    ks_value *keys; /* NULL unless one of them was a map. */
};

static ks_status open_table(ks_value **table, ks_value **keys)
{
    ks_value *stored = *table;
    if (!is_table(stored))
        return KS_OK;
    ks_status status = ks_map_open(stored, table, keys);
    ks_value_release(stored);
    return status;
}

/* It leaves no `defaults` if they do not apply: a bow does not get a sword's. */
static ks_status place_open(struct place *place, const ks_value *table, const ks_value *defaults,
                            const ks_value *had)
{
    *place = (struct place){0};
    if (ks_value_count(defaults) == 0 || !is_table(table) || !is_table(defaults))
        return KS_OK;
    *place =
        (struct place){ks_value_retain(table), ks_value_retain(defaults), ks_value_retain(had)};
    if (ks_value_is_map(table) || ks_value_is_map(defaults) || ks_value_is_map(had)) {
        TRY(open_table(&place->had, &place->keys));
        TRY(open_table(&place->defaults, &place->keys));
        TRY(open_table(&place->table, &place->keys));
    }
    const ks_value *class = ks_object_get(place->table, "$class");
    const ks_value *usual = ks_object_get(place->defaults, "$class");
    if (class && usual && !ks_value_equal(class, usual, KS_EQUAL_DEFAULT))
        value_assign(&place->defaults, NULL);
    return KS_OK;
}

static void place_free(struct place *place)
{
    ks_value_release(place->table);
    ks_value_release(place->defaults);
    ks_value_release(place->had);
    ks_value_release(place->keys);
}

/* Noting what was removed */

static ks_status note(ks_value **notes, const ks_value *table, const ks_value *defaults,
                      const ks_value *had);

static ks_status note_member(ks_value **notes, const struct place *place, size_t index)
{
    ks_span name = ks_value_span(ks_object_key(place->defaults, index));
    const ks_value *first = ks_object_get_span(place->had, name);
    const ks_value *member = ks_object_get_span(place->table, name);
    const ks_value *before = ks_object_get_span(*notes, name);
    if (!first)
        return KS_OK;
    if (!member)
        return ks_object_put_span(notes, name, ks_value_new_null());
    ks_value *inner =
        ks_value_kind(before) == KS_KIND_OBJECT ? ks_value_retain(before) : ks_value_new_object();
    ks_status status =
        inner ? note(&inner, member, ks_value_at(place->defaults, index), first) : KS_NO_MEMORY;
    if (status == KS_OK && ks_value_count(inner))
        status = ks_object_put_span(notes, name, ks_value_retain(inner));
    else if (status == KS_OK && before)
        status = ks_object_remove_span(notes, name);
    ks_value_release(inner);
    return status;
}

/*
 * `*notes` is an object, which starts as the stored save had it. `had` is what the game started
 * from: it cannot have removed a default that it never had.
 */
static ks_status note(ks_value **notes, const ks_value *table, const ks_value *defaults,
                      const ks_value *had)
{
    struct place place;
    ks_status status = place_open(&place, table, defaults, had);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(place.defaults); i++)
        status = note_member(notes, &place, i);
    place_free(&place);
    return status;
}

ks_status ks_value_note_removed(ks_value **value, const ks_value *defaults, const ks_value *had,
                                const ks_value *stored, ks_error **err)
{
    if (ks_object_get(*value, KS_REMOVED_KEY))
        return ks_error_set(err, KS_INVALID, NULL, "/" KS_REMOVED_KEY ": this name is Keepsake's");
    if (!is_table(*value))
        return KS_OK;
    const ks_value *before = ks_object_get(stored, KS_REMOVED_KEY);
    ks_value *notes =
        ks_value_kind(before) == KS_KIND_OBJECT ? ks_value_retain(before) : ks_value_new_object();
    ks_status status = notes ? note(&notes, *value, defaults, had ? had : defaults) : KS_NO_MEMORY;
    if (status == KS_OK && ks_value_count(notes))
        status = ks_object_put(value, KS_REMOVED_KEY, ks_value_retain(notes));
    ks_value_release(notes);
    return error_return(err, status, NULL);
}

/* Filling in the rest */

static ks_status fill(ks_value **table, const ks_value *defaults, const ks_value *notes);

static ks_status fill_member(struct place *place, size_t index, const ks_value *notes,
                             bool *has_changed)
{
    ks_span name = ks_value_span(ks_object_key(place->defaults, index));
    const ks_value *usual = ks_value_at(place->defaults, index);
    const ks_value *before = ks_object_get_span(place->table, name);
    const ks_value *noted = ks_object_get_span(notes, name);
    if (!before && ks_value_kind(noted) == KS_KIND_NULL)
        return KS_OK;
    ks_value *member = ks_value_retain(before ? before : usual);
    ks_status status = before ? fill(&member, usual, noted) : KS_OK;
    *has_changed |= member != before;
    if (status == KS_OK && member != before)
        status = ks_object_put_span(&place->table, name, ks_value_retain(member));
    ks_value_release(member);
    return status;
}

static ks_status fill(ks_value **table, const ks_value *defaults, const ks_value *notes)
{
    struct place place;
    bool has_changed = false;
    ks_status status = place_open(&place, *table, defaults, NULL);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(place.defaults); i++)
        status = fill_member(&place, i, notes, &has_changed);
    if (status == KS_OK && has_changed && place.keys)
        status = ks_map_close(&place.table, place.keys);
    if (status == KS_OK && has_changed)
        value_assign(table, place.table);
    place_free(&place);
    return status;
}

ks_status ks_value_fill_defaults(ks_value **value, const ks_value *defaults, ks_error **err)
{
    const ks_value *notes = ks_object_get(*value, KS_REMOVED_KEY);
    ks_value *filled = ks_value_retain(*value);
    ks_status status = notes ? ks_object_remove(&filled, KS_REMOVED_KEY) : KS_OK;
    if (status == KS_OK)
        status = fill(&filled, defaults, notes);
    if (status == KS_OK)
        value_assign(value, filled);
    ks_value_release(filled);
    return error_return(err, status, NULL);
}
