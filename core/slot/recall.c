/* The public calls that look into a slot's history, or erase it. */
#include "base/base.h"
#include "history.h"
#include "slot.h"

#include <keepsake/history.h>

#include <string.h>

struct recall {
    const char *entry; /* NULL to list them all. */
    ks_value **result;
};

static ks_value *describe(const struct entry *entry)
{
    ks_member members[] = {
        {"entry", ks_value_new_text(entry->name)},
        {"sequence", ks_value_new_u64(entry->sequence)},
        {"cause", ks_value_new_text(entry->cause)},
        {"pinned", ks_value_new_bool(strcmp(entry->cause, CAUSE_SAVE) != 0)},
        {"size", ks_value_new_u64(entry->size)},
    };
    return ks_value_new_members(members, COUNT(members));
}

static ks_status list_entries(const struct wiring *wiring, struct txn *txn, ks_value **entries,
                              ks_error **err)
{
    struct history history;
    ks_status status = history_find(&history, wiring, txn, err);
    ks_value *list = NULL;
    for (size_t i = 0; status == KS_OK && i < history.count; i++)
        status = list_append(&list, describe(&history.entries[i]));
    *entries = status == KS_OK ? list_or_empty(list) : NULL;
    ks_value_release(list);
    history_free(&history);
    return status == KS_OK && !*entries ? KS_NO_MEMORY : status;
}

static ks_status load_entry(const struct wiring *wiring, struct txn *txn,
                            const struct recall *recall, ks_error **err)
{
    struct recalled recalled = {0};
    ks_status status = history_recall(wiring, txn, recall->entry, &recalled, err);
    if (status == KS_OK)
        status = call_take_document(txn->call, ks_value_retain(recalled.value), recall->result);
    recalled_clear(&recalled);
    return status;
}

static ks_status look(ks_slot *slot, ks_call *call, void *argument, ks_error **err)
{
    const struct recall *recall = argument;
    const struct route *route = slot->wiring.routes;
    struct txn txn;
    TRY(route_blame(route, KS_STEP_READ, txn_begin(&txn, route->store, call, NULL, 0, err), err));
    ks_status status = recall->entry ? load_entry(&slot->wiring, &txn, recall, err)
                                     : list_entries(&slot->wiring, &txn, recall->result, err);
    txn_end(&txn);
    return status;
}

ks_status ks_history_list(ks_slot *slot, ks_value **entries, ks_error **err)
{
    *entries = NULL;
    return slot_work(slot, KS_PURPOSE_STORAGE, look, &(struct recall){NULL, entries}, err);
}

ks_status ks_history_load(ks_slot *slot, const char *entry, ks_value **document, ks_error **err)
{
    *document = NULL;
    struct recall recall = {entry ? entry : "", document};
    return slot_work(slot, KS_PURPOSE_STORAGE, look, &recall, err);
}

/* Count the entries at `place`. With `erase`, lock it and remove them too. */
static ks_status sweep(const struct route *place, ks_call *call, bool erase, size_t *count,
                       ks_error **err)
{
    const char *name = route_name(place);
    struct history history = {0};
    struct txn txn;
    ks_status status = txn_begin(&txn, place->store, call, &name, erase ? 1 : 0, err);
    if (status == KS_OK)
        status = history_read(&history, &txn, name, err);
    for (size_t i = 0; erase && status == KS_OK && i < history.count; i++)
        status = txn_remove(&txn, name, history.entries[i].name, err);
    if (erase && status == KS_OK)
        status = txn_commit(&txn, err);
    txn_end(&txn);
    *count = history.count;
    history_free(&history);
    return status;
}

/* A backend only warns of an entry that it could not remove, so look again afterwards. */
static ks_status purge_place(const struct route *place, ks_call *call, ks_error **err)
{
    size_t count;
    TRY(sweep(place, call, false, &count, err));
    if (count == 0)
        return KS_OK;
    TRY(sweep(place, call, true, &count, err));
    TRY(sweep(place, call, false, &count, err));
    return count ? ks_error_set(err, KS_UNAVAILABLE, NULL, "some of its history remains") : KS_OK;
}

static ks_status purge(ks_slot *slot, ks_call *call, void *unused, ks_error **err)
{
    for (size_t i = 0; i < slot->wiring.route_count; i++) {
        const struct route *place = &slot->wiring.routes[i];
        if (wiring_is_new_place(&slot->wiring, i))
            TRY(route_blame(place, KS_STEP_WRITE, purge_place(place, call, err), err));
    }
    return KS_OK;
}

ks_status ks_history_purge(ks_slot *slot, ks_error **err)
{
    return slot_work(slot, KS_PURPOSE_STORAGE, purge, NULL, err);
}
