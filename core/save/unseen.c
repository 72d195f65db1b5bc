/*
 * A save that is made with no handle replaces whatever is there. If a sync client put that there
 * during play, the game has none of its progress, and the new save must not pass for its
 * descendant. So the context remembers the id of the last save that it loaded or wrote at each
 * location.
 *
 * A rotation must also know whether the game is playing on from its newest member, or would replace
 * some other playthrough. So in every store, the context remembers which members it has loaded or
 * written: those are *played*, as is any that is older than a saved game which it has loaded.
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

/* `item` is consumed. With short memory the older one stays, which at worst costs a pin. */
static void remember(const struct wiring *wiring, ks_value **by_address, ks_value *item)
{
    monitor_enter(wiring->stores->lock);
    if (!*by_address)
        *by_address = ks_value_new_object();
    if (*by_address)
        ks_object_put(by_address, text_of(wiring->locations->address), ks_value_retain(item));
    monitor_leave(wiring->stores->lock);
    ks_value_release(item);
}

bool is_rotated(const struct wiring *wiring)
{
    const struct manifest *manifest = &wiring->stores->host->manifest;
    struct name key;
    return manifest_find_key(manifest, wiring->slot.text, &key) &&
           ks_value_get_u64(ks_object_get(manifest_slots(manifest), key.text), "/rotate", 0) > 0;
}

void played_set(const struct wiring *wiring, bool is_now_played)
{
    if (is_rotated(wiring))
        remember(wiring, &wiring->stores->played, ks_value_new_bool(is_now_played));
}

bool has_played(struct stores *stores)
{
    monitor_enter(stores->lock);
    bool has_order = stores->played_order != 0;
    monitor_leave(stores->lock);
    return has_order;
}

void played_up_to(struct stores *stores, uint64_t order)
{
    monitor_enter(stores->lock);
    if (order > stores->played_order)
        stores->played_order = order;
    monitor_leave(stores->lock);
}

void played_clear(struct stores *stores)
{
    monitor_enter(stores->lock);
    stores->played_order = 0;
    value_assign(&stores->played, NULL);
    monitor_leave(stores->lock);
}

bool is_played(const struct wiring *wiring, uint64_t order)
{
    struct stores *stores = wiring->stores;
    monitor_enter(stores->lock);
    const ks_value *item = ks_object_get(stores->played, text_of(wiring->locations->address));
    bool is_set = ks_value_get_bool(item, "", false) || order < stores->played_order;
    monitor_leave(stores->lock);
    return is_set;
}

void unfit_note(const struct wiring *wiring, const ks_value *meta)
{
    struct stores *stores = wiring->stores;
    played_set(wiring, false);
    remember(wiring, &stores->unfit, ks_value_new_text(wiring->slot.text));
    monitor_enter(stores->lock);
    if (stores->played_order == order_of(meta))
        stores->played_order = 0;
    monitor_leave(stores->lock);
}

bool is_unfit(const struct wiring *wiring)
{
    struct stores *stores = wiring->stores;
    monitor_enter(stores->lock);
    const ks_value *item = ks_object_get(stores->unfit, text_of(wiring->locations->address));
    bool is_set = text_of(item);
    monitor_leave(stores->lock);
    return is_set;
}

ks_value *unfit_slots(struct stores *stores)
{
    monitor_enter(stores->lock);
    ks_value *slots = ks_value_retain(stores->unfit);
    monitor_leave(stores->lock);
    return slots;
}

void unfit_clear(const struct wiring *wiring)
{
    if (is_unfit(wiring))
        remember(wiring, &wiring->stores->unfit, ks_value_new_null());
}

static void remember_id(const struct wiring *wiring, const ks_value *meta)
{
    const ks_value *id = ks_object_get(meta, "id");
    remember(wiring, &wiring->stores->last_seen, id ? ks_value_retain(id) : ks_value_new_null());
}

void seen_note(const struct wiring *wiring, const ks_value *meta)
{
    played_set(wiring, meta != NULL); /* A save that is missing or refused has no meta. */
    if (is_watched(wiring))
        remember_id(wiring, meta);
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

ks_status seen_note_first(const struct wiring *wiring, ks_call *call)
{
    ks_value *seen = last_seen(wiring), *meta = NULL;
    bool is_first = !seen && is_watched(wiring);
    ks_status status = is_first ? ancestry_read(wiring, call, wiring->locations, &meta) : KS_OK;
    if (status == KS_OK && is_first)
        remember_id(wiring, meta);
    ks_value_release(meta);
    ks_value_release(seen);
    return status;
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
    if (!draft->keeps_time || draft->pin == CAUSE_IMPORT)
        unfit_clear(draft->wiring);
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
