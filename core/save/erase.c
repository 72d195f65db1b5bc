/* Destroying a history, or all that a location holds. Nothing else in the core does either. */
#include "save.h"

#include <string.h>

struct sweep {
    bool only_looks;
    bool leaves_tombstone;
    bool leaves_order;
    bool takes_all; /* The save too, and what is needed only for as long as there is one. */
    ks_value *entries;
    bool has_save;
};

static bool is_empty(const struct sweep *sweep)
{
    return !sweep->has_save && ks_value_count(sweep->entries) == 0;
}

static ks_status add_entry(void *user, const char *name, uint64_t size)
{
    struct sweep *sweep = user;
    if (sweep->leaves_tombstone && strcmp(name, TOMBSTONE) == 0)
        return KS_OK;
    return list_append(&sweep->entries, ks_value_new_text(name));
}

static ks_status look(struct sweep *sweep, struct txn *txn, const struct location *location,
                      ks_error **err)
{
    value_assign(&sweep->entries, NULL);
    if (sweep->takes_all) {
        TRY(txn_exists(txn, location, NULL, &sweep->has_save, err));
        return txn_list(txn, location, add_entry, sweep, err);
    }
    struct history history = {0};
    ks_status status = history_read(&history, txn, location, err);
    for (size_t i = 0; status == KS_OK && i < history.count; i++)
        status = add_entry(sweep, history.entries[i].name.text, 0);
    for (size_t i = 0; status == KS_OK && i < history.note_count; i++)
        if (history.notes[i].note != NOTE_ORDER || !sweep->leaves_order)
            status = add_entry(sweep, history.notes[i].name.text, 0);
    history_free(&history);
    return status;
}

static ks_status remove_all(struct sweep *sweep, struct txn *txn, const struct location *location,
                            ks_error **err)
{
    TRY(txn_lock(txn, location, err));
    TRY(look(sweep, txn, location, err));
    for (size_t i = 0; i < ks_value_count(sweep->entries); i++)
        TRY(txn_remove(txn, location, text_of(ks_value_at(sweep->entries, i)), err));
    if (sweep->has_save)
        TRY(txn_remove(txn, location, NULL, err));
    return txn_commit(txn, err);
}

/* Look before locking, and again after, since a backend only warns of an entry that stays. */
static ks_status sweep_location(struct sweep sweep, const struct location *location, ks_call *call,
                                bool *found, ks_error **err)
{
    struct txn txn = {call};
    ks_status status = look(&sweep, &txn, location, err);
    *found |= !is_empty(&sweep);
    if (status == KS_OK && !is_empty(&sweep) && !sweep.only_looks) {
        status = remove_all(&sweep, &txn, location, err);
        txn_end(&txn);
        if (status == KS_OK)
            status = look(&sweep, &txn, location, err);
        if (status == KS_OK && !is_empty(&sweep))
            status = ks_error_set(err, KS_UNAVAILABLE, NULL, "some of its history remains");
    }
    ks_value_release(sweep.entries);
    return status;
}

static ks_status put_tombstone(const struct location *location, ks_call *call, ks_error **err)
{
    struct txn txn = {call};
    ks_status status = txn_lock(&txn, location, err);
    if (status == KS_OK)
        status = txn_put(&txn, location, TOMBSTONE, ks_span_of(""), err);
    if (status == KS_OK)
        status = txn_commit(&txn, err);
    txn_end(&txn);
    return status;
}

ks_status location_erase(const struct location *location, ks_call *call, enum erasing erasing,
                         bool *found, ks_error **err)
{
    if (erasing == ERASE_BEHIND_TOMBSTONE)
        TRY(put_tombstone(location, call, err));
    struct sweep sweep = {erasing == ERASE_NOTHING, erasing != ERASE_ALL, .takes_all = true};
    return sweep_location(sweep, location, call, found, err);
}

ks_status former_must_stay(const struct wiring *wiring, ks_call *call,
                           const struct location *former, bool *stays, ks_error **err)
{
    TRY(former_is_needed(wiring, &(struct txn){call}, former, stays, err));
    if (!*stays)
        return KS_OK;
    return ks_call_warn_at(call, NULL,
                           "slot \"%s\": its former save \"%s\" stays, with its history, until "
                           "the other slots that were split from it are saved or removed",
                           wiring->slot.text, text_of(former->name));
}

static ks_status purge_location(const struct wiring *wiring, ks_call *call,
                                const struct location *location, ks_error **err)
{
    bool stays;
    TRY(former_must_stay(wiring, call, location, &stays, err));
    if (stays)
        return KS_OK;
    TRY(sweep_location((struct sweep){.leaves_order = wiring->notes_order}, location, call,
                       &(bool){0}, err));
    TRY(location_scrub(location, call, err));
    return history_unmark(location, call, UNSCRUBBED, err);
}

ks_status backups_purge(const struct wiring *wiring, ks_call *call, ks_error **err)
{
    bool is_half_removed;
    TRY(txn_exists(&(struct txn){call}, wiring->locations, TOMBSTONE, &is_half_removed, err));
    if (is_half_removed)
        TRY(formers_remove(wiring, call, NULL, err));
    for (size_t i = 0; i < wiring->location_count; i++)
        TRY(purge_location(wiring, call, &wiring->locations[i], err));
    return KS_OK;
}
