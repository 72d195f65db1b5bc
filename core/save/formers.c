/*
 * Clearing a slot's former locations. That cannot be done in the transaction that changes the save,
 * so it comes after, when nothing depends on it: an adopted save hides its former copy, and a
 * removal hides them all behind the TOMBSTONE.
 */
#include "save.h"

bool former_is_shared(const struct wiring *wiring, const struct location *former)
{
    const struct heir *heir = wiring->heirs;
    while (heir && heir->former != former)
        heir = heir->next;
    return heir;
}

ks_status former_is_needed(const struct wiring *wiring, struct txn *txn,
                           const struct location *former, bool *is_needed, ks_error **err)
{
    *is_needed = false;
    for (const struct heir *heir = wiring->heirs; heir && !*is_needed; heir = heir->next) {
        bool has_moved_on = heir->former != former;
        if (!has_moved_on && heir->present.address)
            TRY(txn_exists(txn, &heir->present, NULL, &has_moved_on, err));
        if (!has_moved_on && heir->present.address)
            TRY(txn_exists(txn, &heir->present, TOMBSTONE, &has_moved_on, err));
        if (!has_moved_on)
            return txn_exists(txn, former, NULL, is_needed, err);
    }
    return KS_OK;
}

ks_status formers_exist(const struct wiring *wiring, struct txn *txn, bool *exist, ks_error **err)
{
    *exist = false;
    for (size_t i = 1; i < wiring->location_count && !*exist; i++)
        TRY(txn_exists(txn, &wiring->locations[i], NULL, exist, err));
    return KS_OK;
}

/* A save that is pinned at the present location needs no second copy at a former one. */
static ks_status remove_second_copy(struct txn *txn, const struct location *former,
                                    struct content save, ks_error **err)
{
    struct history history = {0};
    struct entry *copy = NULL;
    ks_status status = history_read(&history, txn, former, err);
    if (status == KS_OK)
        status = history_find_copy(&history, txn, former, save, &copy, err);
    if (status == KS_OK && copy)
        status = txn_remove(txn, former, copy->name.text, err);
    history_free(&history);
    return status;
}

/* An older release may have saved there since. Such bytes stay, or if they `must_go` are pinned. */
static ks_status remove_copy(struct txn *txn, const struct location *former,
                             const struct save *pinned, bool must_go, ks_error **err)
{
    bool is_pinned = false;
    TRY(txn_lock(txn, former, err));
    if (pinned && pinned->location == former && pinned->content.bytes)
        TRY(txn_holds(txn, former, NULL, blob_span(pinned->content.bytes), &is_pinned, err));
    if (!is_pinned && !must_go)
        return KS_OK;
    TRY(is_pinned ? remove_second_copy(txn, former, pinned->content, err)
                  : history_pin(txn, former, CAUSE_REMOVE, err));
    TRY(txn_remove(txn, former, NULL, err));
    return txn_commit(txn, err);
}

static ks_status clear(const struct wiring *wiring, ks_call *call, const struct location *former,
                       const struct save *pinned, bool must_go, ks_error **err)
{
    /* Look before locking, which would create a store that never was. */
    struct txn txn = {call};
    bool exists, is_needed;
    TRY(txn_exists(&txn, former, NULL, &exists, err));
    TRY(former_is_needed(wiring, &txn, former, &is_needed, err));
    ks_status status =
        exists && !is_needed ? remove_copy(&txn, former, pinned, must_go, err) : KS_OK;
    txn_end(&txn);
    return status;
}

ks_status former_retire(const struct wiring *wiring, ks_call *call, const struct save *pinned,
                        ks_error **err)
{
    return clear(wiring, call, pinned->location, pinned, false, err);
}

ks_status formers_remove(const struct wiring *wiring, ks_call *call, const struct save *pinned,
                         ks_error **err)
{
    for (size_t i = wiring->location_count - 1; i > 0; i--)
        TRY(clear(wiring, call, &wiring->locations[i], pinned, true, err));

    bool exist;
    TRY(formers_exist(wiring, &(struct txn){call}, &exist, err));
    return exist ? KS_OK : history_unmark(wiring->locations, call, TOMBSTONE, err);
}
