/* defaults.h. A *table* here is what a script has for a dictionary: an object, or a `$map`. */
#include "base/base.h"

#include <keepsake/compare.h>
#include <keepsake/defaults.h>

#include <inttypes.h>
#include <stdio.h>

#define MAP_TAG "$map"
#define VERSION_KEY "$version"

/* Tables */

static bool is_tagged(const ks_value *object)
{
    size_t versions = ks_object_get(object, VERSION_KEY) != NULL, tags = 0;
    if (ks_value_count(object) != versions + 1)
        return false;
    for (size_t i = 0; i <= versions; i++)
        tags += *ks_value_span(ks_object_key(object, i)).data == '$';
    return tags > versions;
}

static const ks_value *pairs_of(const ks_value *object)
{
    const ks_value *pairs = is_tagged(object) ? ks_object_get(object, MAP_TAG) : NULL;
    return ks_value_kind(pairs) == KS_KIND_ARRAY ? pairs : NULL;
}

static bool is_table(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_OBJECT && (!is_tagged(value) || pairs_of(value));
}

static size_t table_count(const ks_value *table)
{
    return ks_value_count(pairs_of(table) ? pairs_of(table) : table);
}

static const ks_value *table_key(const ks_value *table, size_t index)
{
    const ks_value *pairs = pairs_of(table);
    return pairs ? ks_value_at(ks_value_at(pairs, index), 0) : ks_object_key(table, index);
}

static const ks_value *table_at(const ks_value *table, size_t index)
{
    const ks_value *pairs = pairs_of(table);
    return pairs ? ks_value_at(ks_value_at(pairs, index), 1) : ks_value_at(table, index);
}

/* In a map, `*index` becomes that of the pair. Keys are mostly in order, so it starts from there.
 */
static const ks_value *table_get(const ks_value *table, const ks_value *key, size_t *index)
{
    if (!pairs_of(table))
        return ks_value_kind(key) == KS_KIND_TEXT ? ks_object_get_span(table, ks_value_span(key))
                                                  : NULL;
    size_t count = table_count(table);
    for (size_t tried = 0; tried < count; tried++, *index = (*index + 1) % count)
        if (ks_value_equal(table_key(table, *index), key, KS_EQUAL_DEFAULT))
            return table_at(table, *index);
    return NULL;
}

static ks_value *new_pair(const ks_value *key, const ks_value *member)
{
    return ks_value_new_items((ks_value *[]){ks_value_retain(key), ks_value_retain(member)}, 2);
}

/* Replace the member that table_get() found at `*index`, or for NULL add one. */
static ks_status table_put(ks_value **table, const ks_value *key, const ks_value *member,
                           const size_t *index)
{
    if (!pairs_of(*table) && ks_value_kind(key) == KS_KIND_TEXT)
        return ks_object_put_span(table, ks_value_span(key), ks_value_retain(member));

    ks_value *pairs = pairs_of(*table) ? ks_value_retain(pairs_of(*table)) : ks_value_new_array();
    ks_status status = pairs ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && !pairs_of(*table) && i < ks_value_count(*table); i++)
        if (ks_span_compare(ks_value_span(table_key(*table, i)), ks_span_of(VERSION_KEY)) != 0)
            status = ks_array_append(&pairs, new_pair(table_key(*table, i), table_at(*table, i)));
    value_assign(table, NULL); /* So that `pairs` is not copied for each member. */
    if (status == KS_OK)
        status = index ? ks_array_replace(&pairs, *index, new_pair(key, member))
                       : ks_array_append(&pairs, new_pair(key, member));
    *table = ks_value_new_members(&(ks_member){MAP_TAG, pairs}, 1);
    return status == KS_OK && !*table ? KS_NO_MEMORY : status;
}

/* The name of `key` among the notes. False for a key that is neither text nor an integer. */
static bool spell(const ks_value *key, char digits[static 24], ks_span *name)
{
    int64_t number;
    *name = ks_value_span(key);
    if (ks_value_kind(key) == KS_KIND_TEXT)
        return true;
    if (!(ks_value_kind(key) & KS_KINDS_INTEGER) || !ks_value_to_i64(key, &number))
        return false;
    *name = (ks_span){digits, (size_t)snprintf(digits, 24, "%" PRId64, number)};
    return true;
}

/* The two walks */

/*
 * `*notes` is an object, which starts as the stored save had it. `had` is what the game started
 * from: it cannot have removed a default that it never had.
 */
static ks_status note(ks_value **notes, const ks_value *table, const ks_value *defaults,
                      const ks_value *had)
{
    size_t index = 0, had_index = 0;
    for (size_t i = 0; is_table(table) && is_table(defaults) && i < table_count(defaults); i++) {
        char digits[24];
        ks_span name;
        if (!spell(table_key(defaults, i), digits, &name))
            continue;
        const ks_value *key = table_key(defaults, i), *usual = table_at(defaults, i);
        const ks_value *first = had == defaults ? usual : table_get(had, key, &had_index);
        if (!first && had != defaults)
            continue;
        const ks_value *member = table_get(table, key, &index);
        const ks_value *before = ks_object_get_span(*notes, name);
        if (!member) {
            TRY(ks_object_put_span(notes, name, ks_value_new_null()));
            continue;
        }
        ks_value *inner = ks_value_kind(before) == KS_KIND_OBJECT ? ks_value_retain(before)
                                                                  : ks_value_new_object();
        ks_status status = inner ? note(&inner, member, usual, first) : KS_NO_MEMORY;
        if (status == KS_OK && ks_value_count(inner))
            status = ks_object_put_span(notes, name, ks_value_retain(inner));
        else if (status == KS_OK && before)
            status = ks_object_remove_span(notes, name);
        ks_value_release(inner);
        TRY(status);
    }
    return KS_OK;
}

/* After a failure `*table` is only fit to be released. */
static ks_status fill(ks_value **table, const ks_value *defaults, const ks_value *notes)
{
    size_t index = 0;
    for (size_t i = 0; is_table(*table) && is_table(defaults) && i < table_count(defaults); i++) {
        const ks_value *key = table_key(defaults, i), *usual = table_at(defaults, i);
        char digits[24];
        ks_span name;
        if (!usual || !spell(key, digits, &name))
            continue;
        const ks_value *before = table_get(*table, key, &index);
        const ks_value *noted = ks_object_get_span(notes, name);
        if (!before) {
            if (ks_value_kind(noted) != KS_KIND_NULL)
                TRY(table_put(table, key, usual, NULL));
            continue;
        }
        ks_value *member = ks_value_retain(before);
        ks_status status = fill(&member, usual, noted);
        if (status == KS_OK && member != before)
            status = table_put(table, key, member, &index);
        ks_value_release(member);
        TRY(status);
    }
    return KS_OK;
}

static ks_status add_notes(ks_value **value, const ks_value *defaults, const ks_value *had,
                           const ks_value *stored, ks_error **err)
{
    if (ks_object_get(*value, KS_REMOVED_KEY))
        return ks_error_set(err, KS_INVALID, NULL, "/" KS_REMOVED_KEY ": this name is Keepsake's");
    if (!is_table(*value))
        return KS_OK;
    const ks_value *before = ks_object_get(stored, KS_REMOVED_KEY);
    ks_value *notes =
        ks_value_kind(before) == KS_KIND_OBJECT ? ks_value_retain(before) : ks_value_new_object();
    ks_status status = notes ? note(&notes, *value, defaults, had) : KS_NO_MEMORY;
    if (status == KS_OK && ks_value_count(notes))
        status = ks_object_put(value, KS_REMOVED_KEY, ks_value_retain(notes));
    ks_value_release(notes);
    return error_return(err, status, NULL);
}

ks_status ks_value_note_removed(ks_value **value, const ks_value *defaults, const ks_value *stored,
                                ks_error **err)
{
    return add_notes(value, defaults, defaults, stored, err);
}

ks_status ks_value_note_removed_since(ks_value **value, const ks_value *defaults,
                                      const ks_value *loaded, ks_error **err)
{
    return add_notes(value, defaults, loaded ? loaded : defaults, loaded, err);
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
