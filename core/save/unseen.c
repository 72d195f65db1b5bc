/*
 * A save that is made with no handle replaces whatever is there. If a sync client put that there
 * during play, the game has none of its progress, and the new save must not pass for its
 * descendant. So the context remembers the id of the last save that it loaded or wrote at each
 * location.
 */
#include "sync.h"

#include "platform/platform.h"

#include <keepsake/compare.h>

/* Where no client syncs, saves that take turns from several programs are nothing to pin. */
static bool is_watched(const struct wiring *wiring)
{
    return format_stores(wiring->formats, "runs") &&
           instance_extension(&wiring->locations->store->instance, KS_EXTENSION_COPIES);
}

/* With short memory an older id stays, which costs a pin and loses nothing. */
void seen_note(const struct wiring *wiring, const ks_value *meta)
{
    struct stores *stores = wiring->stores;
    if (!is_watched(wiring))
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

/* A new reference to that id; null if there was no save, and NULL if the game has not looked. */
static ks_value *last_seen(const struct wiring *wiring)
{
    struct stores *stores = wiring->stores;
    monitor_enter(stores->lock);
    ks_value *id =
        ks_value_retain(ks_object_get(stores->last_seen, text_of(wiring->locations->address)));
    monitor_leave(stores->lock);
    return id;
}

static bool has_id(const ks_value *meta, const ks_value *id)
{
    return ks_value_equal(ks_object_get(meta, "id"), id, KS_EQUAL_DEFAULT);
}

/* A label on a save that the game has not seen does not show it that save. */
void seen_note_write(const struct draft *draft)
{
    ks_value *seen = draft->keeps_time && !draft->pin ? last_seen(draft->wiring) : NULL;
    if (!draft->keeps_time || draft->pin || (seen && has_id(draft->stored.meta, seen)))
        seen_note(draft->wiring, draft->next.meta);
    ks_value_release(seen);
}

/* The write descends from what the game saw, if the history still has that. */
static ks_status part_from_stored(struct draft *draft, struct txn *txn, const ks_value *seen)
{
    const struct wiring *wiring = draft->wiring;
    struct history history = {0};
    ks_status status = history_read(&history, txn, wiring->locations, NULL);
    for (size_t i = 0; status == KS_OK && i < history.count && !draft->parent; i++)
        if ((status = entry_meta(wiring, txn, &history.entries[i])) == KS_OK &&
            has_id(txn->call->meta, seen))
            value_assign(&draft->parent, txn->call->meta);
    history_free(&history);
    if (status == KS_NO_MEMORY)
        return status;
    if (!draft->parent)
        value_assign(&draft->parent, wiring->no_meta);
    draft->pin = draft->stored.pin ? CAUSE_NONE : CAUSE_CONFLICT;
    return ks_call_warn_at(txn->call, NULL,
                           "slot \"%s\": a save came from elsewhere during play; it is pinned",
                           wiring->slot.text);
}

ks_status draft_mind_unseen(struct draft *draft, struct txn *txn)
{
    const struct save *stored = &draft->stored;
    bool has_ancestry = stored->state == KS_STATE_LOADED && ks_object_get(stored->meta, "id");
    ks_value *seen = has_ancestry ? last_seen(draft->wiring) : NULL;
    ks_status status = KS_OK;
    if (seen && has_id(stored->meta, seen))
        value_assign(&draft->parent, stored->meta);
    else if (seen)
        status = part_from_stored(draft, txn, seen);
    ks_value_release(seen);
    return status;
}
