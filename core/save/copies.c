/*
 * Telling a conflict copy from a slot of its own, or a duplicate that someone meant to make. The
 * backend knows how sync clients name their copies. Where the name leaves doubt, the header
 * decides.
 */
#include "sync.h"

#include "value/lineage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void copy_search_end(struct copy_search *search)
{
    value_assign(&search->written, NULL);
}

/* Whose a stored name is, by the manifest. */
struct owner {
    struct name slot;     /* Empty if it is nobody's present save. */
    bool is_listed;       /* The manifest spells it out, and does not just have a family for it. */
    bool may_be_anothers; /* Another player's, where a variable is part of a slot's `name`. */
};

static bool may_be_anothers(const struct copy_search *search, const char *name)
{
    const struct manifest *manifest = &search->stores->host->manifest;
    const ks_value *slots = manifest_slots(manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const ks_value *slot = ks_value_at(slots, i);
        if (strcmp(ks_value_get_text(slot, "/store", ""), search->store->name) == 0 &&
            pattern_may_give(manifest, ks_value_get_text(slot, "/name", ""), name))
            return true;
    }
    return false;
}

static ks_status find_owner(const struct copy_search *search, ks_call *call, const char *name,
                            struct owner *owner)
{
    struct location location;
    ks_value *users = NULL;
    *owner = (struct owner){0};
    ks_status status = location_named(&location, search->store, name);
    if (status == KS_OK)
        status = location_users(search->stores, call, &location, &users);
    for (size_t i = 0; i < ks_value_count(users); i++) {
        const ks_value *user = ks_value_at(users, i);
        owner->is_listed |= !is_family(ks_value_get_text(user, "/key", ""));
        if (!*owner->slot.text && !ks_value_get_bool(user, "/former", false))
            snprintf(owner->slot.text, sizeof owner->slot.text, "%s",
                     ks_value_get_text(user, "/slot", ""));
    }
    ks_value_release(users);
    location_close(&location);
    return status;
}

/* The slot that a name suggests. One that has a save outranks any that has none. */
struct guess {
    const struct copy_search *search;
    ks_call *call;
    const char *name;
    struct name slot;
    ks_match match;
    bool has_save;
    bool is_respelt; /* The name is the slot's own, in other letter case. */
};

static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool differs_only_in_case(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

/*
 * Whether `original` is just another spelling of a file that is listed. A system may ignore case
 * and not say so, but then the name can be found although it is not listed. In doubt it is one.
 */
static ks_status is_same_file(const struct copy_search *search, ks_call *call, const char *original,
                              bool *is_same)
{
    ks_value *names = search->names ? ks_value_retain(search->names) : ks_value_new_object();
    struct location location;
    bool exists = false;
    ks_status status = location_named(&location, search->store, original);
    if (status == KS_OK && !search->names)
        status = store_list(search->store, call, NAMES_OF_SAVES, &names, NULL);
    if (status == KS_OK && !ks_object_get(names, original))
        status = txn_exists(&(struct txn){call}, &location, NULL, &exists, NULL);
    *is_same = search->store->ignores_case || exists || status != KS_OK;
    location_close(&location);
    ks_value_release(names);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status find_save(const struct copy_search *search, ks_call *call, const char *name,
                           bool *exists)
{
    *exists = ks_object_get(search->names, name);
    if (search->names)
        return KS_OK;
    struct location location;
    ks_status status = location_named(&location, search->store, name);
    if (status == KS_OK)
        status = txn_exists(&(struct txn){call}, &location, NULL, exists, NULL);
    location_close(&location);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status consider(void *user, const char *original, ks_match match)
{
    struct guess *guess = user;
    bool has_save;
    TRY(find_save(guess->search, guess->call, original, &has_save));
    if (guess->has_save || (!has_save && (match != KS_MATCH_YES || *guess->slot.text)))
        return KS_OK;
    struct owner owner;
    TRY(find_owner(guess->search, guess->call, original, &owner));
    bool is_respelt = differs_only_in_case(guess->name, original), is_same = false;
    if (*owner.slot.text && is_respelt)
        TRY(is_same_file(guess->search, guess->call, original, &is_same));
    if (*owner.slot.text && !is_same)
        *guess = (struct guess){guess->search, guess->call, guess->name, owner.slot,
                                match,         has_save,    is_respelt};
    return KS_OK;
}

/* A store that cannot say is taken to have written them all, which hides no slot. */
static ks_status was_written_here(struct copy_search *search, ks_call *call, const char *name,
                                  bool *was_written)
{
    if (!search->written) {
        search->written = ks_value_new_object();
        ks_status status = store_list(search->store, call, NAMES_OF_TRACES, &search->written, NULL);
        if (status != KS_OK)
            value_assign(&search->written, NULL);
        if (status == KS_NO_MEMORY)
            return status;
    }
    *was_written = !search->written || ks_object_get(search->written, name);
    return KS_OK;
}

static ks_status load_at(const struct wiring *wiring, struct txn *txn,
                         const struct location *location, struct save *save, ks_error **err)
{
    ks_status status = txn_read(txn, location, NULL, wiring->max_stored, NULL, &save->content, err);
    if (status == KS_OK && !save->content.exists)
        status = ks_error_set(err, KS_MISSING, NULL, "there is no such conflict copy");
    TRY(wiring_error(wiring, status, err));
    ks_value *value;
    TRY(load_file(wiring, wiring_formats(wiring, NULL), txn->call, blob_span(save->content.bytes),
                  &value, NULL, err));
    save_set_value(save, txn->call, value);
    ks_value_release(value);
    return KS_OK;
}

ks_status ancestry_read(const struct wiring *wiring, ks_call *call, const struct location *location,
                        ks_value **meta)
{
    struct txn none = {call};
    struct save save = {0};
    ks_status status = header_meta(wiring, &none, location, NULL, &save.meta);
    if (format_stores(wiring->formats, "runs") && !format_header(wiring->formats))
        status = load_at(wiring, &none, location, &save, NULL);
    *meta = ks_value_retain(save.meta);
    save_clear(&save);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* A game may have been renamed, so a save that shares a write with the slot's is its own. */
ks_status copy_check_game(const struct wiring *wiring, ks_call *call, const ks_value *meta,
                          ks_error **err)
{
    const char *game = ks_value_get_text(call->host->manifest.root, "/game", NULL);
    const char *writer = ks_value_get_text(meta, "/written_by", NULL);
    if (!game || !writer || strcmp(game, writer) == 0)
        return KS_OK;
    ks_value *stored;
    ks_status status = ancestry_read(wiring, call, wiring->locations, &stored);
    if (status == KS_OK && !lineage_is_shared(meta, stored))
        status =
            ks_error_format(err, KS_FOREIGN, NULL, "slot \"%s\": this is a save of the game \"%s\"",
                            wiring->slot.text, writer);
    ks_value_release(stored);
    return status;
}

ks_status copy_load(const struct wiring *wiring, struct txn *txn, const struct location *copy,
                    struct save *save)
{
    ks_error *problem = NULL;
    ks_status status = load_at(wiring, txn, copy, save, &problem);
    if (status == KS_OK)
        status = copy_check_game(wiring, txn->call, save->meta, &problem);
    if ((status = ks_error_prefix(&problem, status, "%s", text_of(copy->name))) != KS_OK)
        save_set_default(save, wiring, KS_STATE_REFUSED, problem);
    ks_error_free(problem);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* A copy that has been merged is behind the save, and yet must not turn into a slot. */
static ks_status was_merged(const struct wiring *wiring, ks_call *call, const ks_value *meta,
                            bool *is_merged)
{
    struct txn none = {call};
    struct history history = {0};
    ks_status status = history_read(&history, &none, wiring->locations, NULL);
    for (size_t i = 0; status == KS_OK && i < history.count && !*is_merged; i++)
        if (history.entries[i].cause == CAUSE_COPY &&
            (status = entry_meta(wiring, &none, &history.entries[i])) == KS_OK)
            *is_merged = ks_lineage_compare(call->meta, meta) == KS_LINEAGE_SAME;
    history_free(&history);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* Under a doubtful name, a copy must be this slot's, and have something that its save lacks. */
static ks_status judge_doubtful(const struct wiring *wiring, ks_call *call, const ks_value *meta,
                                bool could_be_slot, bool *is_copy)
{
    const char *written_as = ks_value_get_text(meta, "/written_as", NULL);
    if (!meta || (written_as && strcmp(written_as, wiring->slot.text) != 0))
        return KS_OK;
    ks_value *stored;
    ks_status status = ancestry_read(wiring, call, wiring->locations, &stored);
    bool is_related = lineage_is_shared(meta, stored);
    bool is_ours = could_be_slot ? written_as && is_related : written_as || is_related;
    *is_copy = is_ours && !lineage_holds(stored, meta);
    if (status == KS_OK && is_ours && !*is_copy)
        status = was_merged(wiring, call, meta, is_copy);
    ks_value_release(stored);
    return status;
}

/* Every player's save is written as the same slot, so only a write in common shows a copy. */
static ks_status require_shared_write(const struct wiring *wiring, ks_call *call,
                                      const ks_value *meta, bool *is_copy)
{
    ks_value *stored;
    ks_status status = ancestry_read(wiring, call, wiring->locations, &stored);
    *is_copy = lineage_is_shared(meta, stored);
    ks_value_release(stored);
    return status;
}

static ks_status judge(const struct guess *guess, const char *name, const struct owner *owner,
                       bool *is_copy)
{
    ks_call call;
    struct wiring wiring;
    struct location copy = {0};
    ks_value *meta = NULL;
    call_begin_trial(&call, guess->call);
    ks_status status =
        wiring_open(&wiring, guess->search->stores, &call, guess->slot.text, NULL, NULL);
    if (status == KS_OK)
        status = location_named(&copy, guess->search->store, name);
    if (status == KS_OK)
        status = ancestry_read(&wiring, &call, &copy, &meta);
    bool could_be_slot = *owner->slot.text;
    if (status == KS_OK && guess->match == KS_MATCH_YES)
        *is_copy = !could_be_slot ||
                   strcmp(ks_value_get_text(meta, "/written_as", ""), owner->slot.text) != 0;
    else if (status == KS_OK)
        status = judge_doubtful(&wiring, &call, meta, could_be_slot, is_copy);
    if (status == KS_OK && *is_copy && owner->may_be_anothers)
        status = require_shared_write(&wiring, &call, meta, is_copy);
    /* Under a family as wide as "*", any file with a capital has a slot's name in other case. */
    if (guess->is_respelt && !guess->has_save && !meta)
        *is_copy = false;
    ks_value_release(meta);
    location_close(&copy);
    wiring_leave(&wiring, &call);
    return call_end(&call, status == KS_NO_MEMORY ? status : KS_OK, NULL);
}

/* A search can run during a write, so the backend must take two transactions at once. */
static const ks_backend_copies *copies_of(const struct store *store)
{
    bool suits = store->backend->abilities & KS_BACKEND_CONCURRENT && !store->holds_one_save;
    return suits ? instance_extension(&store->instance, KS_EXTENSION_COPIES) : NULL;
}

static ks_status consider_any(void *user, const char *original, ks_match match)
{
    struct guess *guess = user;
    struct owner owner;
    if (differs_only_in_case(guess->name, original))
        return KS_OK;
    TRY(find_owner(guess->search, guess->call, original, &owner));
    guess->match = *owner.slot.text ? match : guess->match;
    return KS_OK;
}

bool copy_could_be(const struct wiring *wiring)
{
    const struct location *location = wiring->locations;
    const ks_backend_copies *copies = copies_of(location->store);
    ks_call call;
    call_begin(&call, wiring->stores->host);
    struct guess guess = {&(struct copy_search){wiring->stores, location->store}, &call,
                          text_of(location->name)};
    ks_status status =
        copies ? copies->originals(text_of(location->name), consider_any, &guess) : KS_OK;
    return call_end(&call, status, NULL) != KS_OK || guess.match != KS_MATCH_NO;
}

ks_status copy_find_slot(struct copy_search *search, ks_call *call, const char *name,
                         struct name *slot)
{
    const ks_backend_copies *copies = copies_of(search->store);
    struct guess guess = {search, call, name};
    *slot = (struct name){""};
    if (copies)
        TRY(copies->originals(name, consider, &guess));
    if (!*guess.slot.text)
        return KS_OK;

    struct owner owner;
    bool is_own = false, is_copy = false;
    TRY(find_owner(search, call, name, &owner));
    if (owner.is_listed || (*owner.slot.text && !guess.has_save))
        return KS_OK;
    owner.may_be_anothers = may_be_anothers(search, name);
    if (*owner.slot.text || owner.may_be_anothers)
        TRY(was_written_here(search, call, name, &is_own));
    if (!is_own)
        TRY(judge(&guess, name, &owner, &is_copy));
    if (is_copy)
        *slot = guess.slot;
    return KS_OK;
}

static ks_status add_copy(ks_value **copies, const char *slot, const char *name)
{
    char pointer[sizeof "//-" + LONGEST_NAME];
    snprintf(pointer, sizeof pointer, "/%s/-", slot);
    return ks_value_set(copies, pointer, ks_value_new_text(name), NULL);
}

ks_status copies_list(struct stores *stores, ks_call *call, struct store *store, ks_value **copies,
                      ks_error **err)
{
    if (!*copies)
        return KS_NO_MEMORY;
    if (!copies_of(store))
        return KS_OK;
    ks_value *names = ks_value_new_object();
    ks_status status = store_list(store, call, NAMES_OF_SAVES, &names, err);
    struct copy_search search = {stores, store, names};
    const char **sorted = keys_of(names);
    if (sorted)
        qsort(sorted, ks_value_count(names), sizeof *sorted, by_text);
    else if (status == KS_OK)
        status = KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && sorted[i]; i++) {
        struct name slot;
        status = copy_find_slot(&search, call, sorted[i], &slot);
        if (status == KS_OK && *slot.text)
            status = add_copy(copies, slot.text, sorted[i]);
    }
    free(sorted);
    copy_search_end(&search);
    ks_value_release(names);
    return status;
}

static ks_status remove_if_unchanged(struct txn *txn, const struct location *copy,
                                     struct content content, ks_error **err)
{
    bool is_pinned;
    TRY(txn_lock(txn, copy, err));
    TRY(txn_holds(txn, copy, NULL, blob_span(content.bytes), &is_pinned, err));
    if (!is_pinned)
        return KS_OK;
    TRY(txn_remove(txn, copy, NULL, err));
    return txn_commit(txn, err);
}

/* Its lock goes too, or the next copy of that name would look like a slot. */
ks_status copy_remove(const struct location *copy, ks_call *call, struct content content,
                      ks_error **err)
{
    struct txn txn = {call};
    ks_status status = remove_if_unchanged(&txn, copy, content, err);
    txn_end(&txn);
    TRY(status);
    ks_value *names =
        ks_value_new_members(&(ks_member){text_of(copy->name), ks_value_new_null()}, 1);
    status = names ? store_erase_traces(copy->store, call, names, err) : KS_NO_MEMORY;
    ks_value_release(names);
    return status;
}
