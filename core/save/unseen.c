/*
 * A save that is made with no handle replaces whatever is there. If a sync client put that there
 * during play, the game has none of its progress, and the new save must not pass for its
 * descendant. So the context remembers the id of the last save that it loaded or wrote at each
 * location.
 */
#include "sync.h"

#include "platform/platform.h"

#include <keepsake/compare.h>

/* With short memory an older id stays, which costs a pin and loses nothing. */
void seen_note(const struct wiring *wiring, const ks_value *meta)
{
    struct stores *stores = wiring->stores;
    if (!format_stores(wiring->formats, "runs") || wiring->retention.newest == 0)
        return;
    const ks_value *id = ks_object_get(meta, "id");
    monitor_enter(stores->lock);
    if (!stores->last_seen)
        stores->last_seen = ks_value_new_object();
    if (stores->last_seen)
        ks_object_put(&stores->last_seen, text_of(wiring->locations->address),
                      id ? ks_value_retain(id) : ks_value_new_null());
    monitor_leave(stores->lock);
}

static ks_value *last_seen(const struct wiring *wiring)
{
    struct stores *stores = wiring->stores;
    monitor_enter(stores->lock);
    ks_value *id =
        ks_value_retain(ks_object_get(stores->last_seen, text_of(wiring->locations->address)));
    monitor_leave(stores->lock);
    return id;
}

/* The write descends from what the game saw, if the history still has that. */
static ks_status part_from_stored(struct draft *draft, struct txn *txn,
                                  const struct history *history, const ks_value *seen)
{
    const struct wiring *wiring = draft->wiring;
    for (size_t i = 0; i < history->count && !draft->parent; i++) {
        TRY(entry_meta(wiring, txn, &history->entries[i]));
        if (ks_value_equal(ks_object_get(txn->call->meta, "id"), seen, KS_EQUAL_DEFAULT))
            value_assign(&draft->parent, txn->call->meta);
    }
    if (!draft->parent)
        value_assign(&draft->parent, wiring->no_meta);
    draft->pin = draft->stored.pin ? CAUSE_NONE : CAUSE_CONFLICT;
    return ks_call_warn_at(txn->call, NULL,
                           "slot \"%s\": a save came from elsewhere during play; it is pinned",
                           wiring->slot.text);
}

ks_status draft_mind_unseen(struct draft *draft, struct txn *txn, ks_error **err)
{
    const struct save *stored = &draft->stored;
    const ks_value *id = ks_object_get(stored->meta, "id");
    ks_value *seen = id && stored->state == KS_STATE_LOADED ? last_seen(draft->wiring) : NULL;
    struct history history = {0};
    ks_status status = KS_OK;
    if (seen && !ks_value_equal(seen, id, KS_EQUAL_DEFAULT)) {
        status = history_read(&history, txn, stored->location, err);
        if (status == KS_OK && !history_notes_save(&history, stored->content))
            status = part_from_stored(draft, txn, &history, seen);
    }
    history_free(&history);
    ks_value_release(seen);
    /* A history that is out of reach does not stop a save. */
    return status == KS_UNAVAILABLE ? error_clear(err) : status;
}
