/* Looking over many slots without loading them: which there are, and what their headers say. */
#include "sync.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_PEEK = 512 };

/* One part of a pattern. What has to be cut short to fit is still too long to be a slot. */
struct pattern {
    char text[2 * LONGEST_NAME];
};

struct search {
    struct stores *stores;
    enum names_of which;
    const char *pattern; /* One slot, or a prefix and then `*`. */
    ks_value *names;
};

static bool is_wanted(const struct search *search, const char *name)
{
    const char *pattern = search->pattern;
    return strncmp(pattern, name, is_family(pattern) ? strlen(pattern) - 1 : SIZE_MAX) == 0;
}

/* Profiles hold saves and are none themselves, so only a pattern that spells them out has them. */
static bool may_hold_wanted(const struct search *search, const struct manifest *manifest,
                            const char *family)
{
    const char *profiles = manifest_profiles(manifest);
    size_t ours = strlen(family) - 1, theirs = strcspn(search->pattern, "*");
    if (theirs < ours && profiles && strcmp(family, profiles) == 0)
        return false;
    return strncmp(family, search->pattern, ours < theirs ? ours : theirs) == 0;
}

static ks_status add_name(struct search *search, const char *name, bool is_member)
{
    if (!is_wanted(search, name))
        return KS_OK;
    return ks_object_put(&search->names, name, ks_value_new_bool(is_member));
}

ks_status find_pattern(ks_call *call, const char *key, size_t number, ks_value **pattern,
                       ks_error **err)
{
    const struct manifest *manifest = &call->host->manifest;
    struct name wildcard;
    struct scope scope = pattern_scope(call, key, &wildcard);
    ks_value *keys;
    *pattern = NULL;
    ks_status status = definition_keys(ks_object_get(manifest_slots(manifest), key), number, &keys);
    if (status == KS_OK)
        status = stored_name(call, &scope, keys, pattern, err);
    ks_value_release(keys);
    return status;
}

ks_status find_slots(ks_call *call, const char *key, size_t number, const ks_value *stored,
                     ks_value **slots, ks_error **err)
{
    const struct manifest *manifest = &call->host->manifest;
    struct name slot;
    ks_value *pattern = NULL;
    ks_status status = *slots ? find_pattern(call, key, number, &pattern, err) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(stored); i++)
        if (manifest_find_slot(manifest, key, text_of(pattern), key_at(stored, i), &slot))
            status = ks_object_put(slots, key_at(stored, i), ks_value_new_text(slot.text));
    ks_value_release(pattern);
    return status;
}

/* Whether what a member's former wiring would find is the present save of some other slot. */
static ks_status is_anothers(struct search *search, ks_call *call, const struct scope *scope,
                             const ks_value *keys, bool *anothers, ks_error **err)
{
    struct location location;
    ks_value *users = NULL;
    ks_status status = location_open(&location, search->stores, call, scope, keys, err);
    if (status == KS_OK)
        status = location_users(search->stores, call, &location, &users);
    for (size_t i = 0; i < ks_value_count(users); i++)
        *anothers |=
            !ks_value_get_bool(ks_value_at(users, i), "/former", false) &&
            strcmp(ks_value_get_text(ks_value_at(users, i), "/slot", ""), scope->slot) != 0;
    ks_value_release(users);
    location_close(&location);
    return status;
}

/* Each kind of name takes in the kinds before it, of which a backend need list only the first. */
static ks_status list_names(struct store *store, ks_call *call, enum names_of which,
                            ks_value **names, ks_error **err)
{
    TRY(store_list(store, call, NAMES_OF_SAVES, names, err));
    for (enum names_of kind = NAMES_OF_HISTORIES; kind <= which; kind++) {
        ks_status status = store_list(store, call, kind, names, err);
        if (status == KS_UNSUPPORTED && kind == NAMES_OF_HISTORIES)
            TRY(ks_call_warn_at(call, NULL, "the store \"%s\" cannot list a family's removed slots",
                                store->name));
        else if (status != KS_UNSUPPORTED)
            TRY(status);
    }
    return KS_OK;
}

static ks_status add_members(struct search *search, ks_call *call, const char *family,
                             size_t number, const ks_value *keys, ks_error **err)
{
    struct store *store;
    ks_status status =
        store_find(search->stores, call, text_of(ks_object_get(keys, "store")), &store, err);
    if (status != KS_OK)
        return status == KS_UNSUPPORTED ? error_clear(err) : status;

    /* A menu that left out the saves which damage hides would show their slots as free. */
    ks_value *stored = ks_value_new_object(), *members = ks_value_new_object();
    status = list_names(store, call, search->which, &stored, err);
    status = status == KS_DAMAGED ? error_ensure(err, KS_UNAVAILABLE) : status;
    if (status == KS_OK)
        status = find_slots(call, family, number, stored, &members, err);
    struct copy_search copies = {search->stores, store, stored};
    for (size_t i = 0; status == KS_OK && i < ks_value_count(members); i++) {
        struct scope scope = {&call->host->manifest, call->provided,
                              text_of(ks_value_at(members, i)), family};
        bool anothers = false;
        if (number > 0)
            status = is_anothers(search, call, &scope, keys, &anothers, err);
        struct name original = {""};
        if (status == KS_OK && search->which == NAMES_OF_SAVES && is_wanted(search, scope.slot))
            status = copy_find_slot(&copies, call, key_at(members, i), &original);
        if (status == KS_OK && !anothers && !*original.text)
            status = add_name(search, scope.slot, true);
    }
    copy_search_end(&copies);
    ks_value_release(members);
    ks_value_release(stored);
    return status;
}

/* The present wiring comes last, since that is where a save may move meanwhile. */
static ks_status add_family(struct search *search, ks_call *call, const char *family,
                            const ks_value *definition, ks_error **err)
{
    for (size_t i = definition_count(definition); i-- > 0;) {
        ks_value *keys;
        ks_status status = definition_keys(definition, i, &keys);
        if (status == KS_OK)
            status = add_members(search, call, family, i, keys, err);
        ks_value_release(keys);
        TRY(status);
    }
    return KS_OK;
}

static ks_status add_pattern(struct search *search, ks_call *call, ks_error **err)
{
    if (!is_family(search->pattern))
        return add_name(search, search->pattern, false);
    const struct manifest *manifest = &call->host->manifest;
    const ks_value *slots = manifest_slots(manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const char *key = key_at(slots, i);
        if (!is_family(key))
            TRY(add_name(search, key, false));
        else if (may_hold_wanted(search, manifest, key))
            TRY(add_family(search, call, key, ks_value_at(slots, i), err));
    }
    return KS_OK;
}

/* Copy the first part of `patterns`, and return the rest; NULL if there is none. */
static const char *next_pattern(const char *patterns, struct pattern *part)
{
    size_t length = strcspn(patterns, ",");
    snprintf(part->text, sizeof part->text, "%.*s", (int)length, patterns);
    return patterns[length] ? patterns + length + 1 + strspn(patterns + length + 1, " ") : NULL;
}

/* Whether one part of a pattern could be, or begin, a slot of the manifest's `key`. */
static bool part_reaches(const struct manifest *manifest, const char *part, const char *key)
{
    struct name owner;
    struct search search = {.pattern = part};
    if (!is_family(part))
        return is_slot_name(part) && manifest_find_key(manifest, part, &owner) &&
               strcmp(owner.text, key) == 0;
    return strchr(part, '*')[1] == '\0' &&
           (is_family(key) ? may_hold_wanted(&search, manifest, key) : is_wanted(&search, key));
}

bool pattern_reaches(const struct manifest *manifest, const char *pattern, const char *key)
{
    bool reaches = false;
    for (const char *rest = pattern; rest && !reaches;) {
        struct pattern part;
        rest = next_pattern(rest, &part);
        reaches = part_reaches(manifest, part.text, key);
    }
    return reaches;
}

ks_status pattern_check(const struct manifest *manifest, const char *pattern, ks_error **err)
{
    const ks_value *keys = manifest_slots(manifest);
    for (const char *rest = pattern; rest;) {
        struct pattern part;
        rest = next_pattern(rest, &part);
        bool reaches = strcmp(part.text, "*") == 0;
        for (size_t i = 0; i < ks_value_count(keys) && !reaches; i++)
            reaches = part_reaches(manifest, part.text, key_at(keys, i));
        if (!reaches)
            return fail_unknown(err, KS_MISUSE, "slot", part.text, keys);
    }
    return KS_OK;
}

/* "story-2" comes before "story-10". */
static int by_name_and_number(const void *a, const void *b)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    for (; *left && *right; left++, right++) {
        size_t digits = strspn(left, "0123456789"), others = strspn(right, "0123456789");
        if (digits && others && digits != others)
            return digits < others ? -1 : 1;
        if (*left != *right)
            break;
    }
    return *left - *right;
}

static ks_status sort_names(const ks_value *names, ks_value **sorted)
{
    const char **keys = keys_of(names);
    ks_status status = keys && *sorted ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK)
        qsort(keys, ks_value_count(names), sizeof *keys, by_name_and_number);
    for (size_t i = 0; status == KS_OK && keys[i]; i++)
        status = ks_object_put(sorted, keys[i], ks_value_retain(ks_object_get(names, keys[i])));
    free(keys);
    return status;
}

ks_status slots_matching(struct stores *stores, ks_call *call, const char *pattern,
                         enum names_of which, ks_value **slots, ks_error **err)
{
    struct search search = {stores, which, .names = ks_value_new_object()};
    *slots = ks_value_new_object();
    ks_status status = search.names ? KS_OK : KS_NO_MEMORY;
    struct pattern part;
    for (const char *rest = pattern; status == KS_OK && rest;) {
        rest = next_pattern(rest, &part);
        search.pattern = part.text;
        status = add_pattern(&search, call, err);
    }
    if (status == KS_OK)
        status = sort_names(search.names, slots);
    ks_value_release(search.names);
    return status;
}

static bool pattern_covers(const char *pattern, const char *slot)
{
    bool covers = false;
    for (const char *rest = pattern; rest && !covers;) {
        struct pattern part;
        rest = next_pattern(rest, &part);
        covers = is_wanted(&(struct search){.pattern = part.text}, slot);
    }
    return covers;
}

ks_status slot_add_if_covered(const struct manifest *manifest, const char *pattern,
                              const char *slot, ks_value **slots)
{
    struct name key;
    bool is_covered = pattern_covers(pattern, slot) && manifest_find_key(manifest, slot, &key) &&
                      pattern_reaches(manifest, pattern, key.text);
    return is_covered ? ks_object_put(slots, slot, ks_value_new_bool(is_family(key.text))) : KS_OK;
}

/* `searched` has the addresses of the stores that have been, since many keys share one. */
static ks_status add_store_copies(struct stores *stores, ks_call *call, const ks_value *definition,
                                  ks_value **searched, ks_value **copies, ks_error **err)
{
    struct store *store;
    ks_status status =
        store_find(stores, call, ks_value_get_text(definition, "/store", ""), &store, err);
    if (status != KS_OK)
        return status == KS_UNSUPPORTED ? error_clear(err) : status;
    if (ks_object_get(*searched, text_of(store->address)))
        return KS_OK;
    TRY(ks_object_put(searched, text_of(store->address), ks_value_new_null()));
    return copies_list(stores, call, store, copies, err);
}

ks_status copies_matching(struct stores *stores, ks_call *call, const char *pattern,
                          ks_value **copies, ks_value **slots, ks_error **err)
{
    const struct manifest *manifest = &call->host->manifest;
    const ks_value *keys = manifest_slots(manifest);
    ks_value *searched = ks_value_new_object(), *sorted = ks_value_new_object();
    ks_status status =
        (*copies = ks_value_new_object()) && searched && *slots ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(keys); i++)
        if (pattern_reaches(manifest, pattern, key_at(keys, i)))
            status = add_store_copies(stores, call, ks_value_at(keys, i), &searched, copies, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(*copies); i++)
        status = slot_add_if_covered(manifest, pattern, key_at(*copies, i), slots);
    if (status == KS_OK && (status = sort_names(*slots, &sorted)) == KS_OK)
        value_assign(slots, sorted);
    ks_value_release(sorted);
    ks_value_release(searched);
    return status;
}

static ks_status peek(const struct wiring *wiring, struct txn *txn, const struct location *location,
                      const char *entry, uint64_t *size)
{
    const struct instance *header = format_header(wiring->formats);
    ks_call *call = txn->call;
    ks_fetch fetch = {.entry = entry, .prefix = true};
    ks_status status = KS_OK;
    format_use(wiring->formats, call);
    for (uint64_t needed = FIRST_PEEK; status == KS_OK && needed > fetch.limit;) {
        ks_buffer prefix = {0};
        fetch.limit = needed;
        status = txn_get(txn, location, &fetch, &prefix, NULL);
        needed = 0;
        value_assign(&call->meta, wiring->no_meta);
        if (status == KS_OK)
            status = header->module->filter.peek(header->self, call, ks_buffer_span(&prefix),
                                                 fetch.size, &needed, NULL);
        if (needed > fetch.size || fetch.size > wiring->max_stored)
            status = KS_DAMAGED;
        ks_buffer_free(&prefix);
    }
    *size = fetch.size;
    return status;
}

ks_status header_meta(const struct wiring *wiring, struct txn *txn, const struct location *location,
                      const char *entry, ks_value **meta)
{
    ks_status status = format_header(wiring->formats)
                           ? peek(wiring, txn, location, entry, &(uint64_t){0})
                           : KS_MISSING;
    value_assign(meta, status == KS_OK ? txn->call->meta : NULL);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

bool header_read(const struct wiring *wiring, ks_call *call, uint64_t *size)
{
    struct txn txn = {call};
    bool is_read = format_header(wiring->formats) &&
                   txn_begin(&txn, wiring->locations->store, NULL, 0, NULL) == KS_OK &&
                   peek(wiring, &txn, wiring->locations, NULL, size) == KS_OK;
    txn_end(&txn);
    if (is_read)
        order_see(wiring->stores, order_of(call->meta));
    return is_read;
}
