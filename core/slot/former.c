#include "former.h"

#include "base/base.h"
#include "history.h"

static ks_status remove_and_commit(struct txn *txn, const char *name, ks_error **err)
{
    TRY(txn_remove(txn, name, NULL, err));
    return txn_commit(txn, err);
}

/* Only the very bytes that were pinned go: an older release may have saved there since. */
static ks_status retire(const struct route *place, ks_span pinned, ks_call *call, ks_error **err)
{
    struct txn txn;
    const char *name = route_name(place);
    bool is_unchanged = false;
    ks_status status = txn_begin(&txn, place->store, call, &name, 1, err);
    if (status == KS_OK)
        status = txn_holds(&txn, name, NULL, pinned, &is_unchanged, err);
    if (is_unchanged)
        status = remove_and_commit(&txn, name, err);
    txn_end(&txn);
    return error_ensure(err, status);
}

void former_retire(const struct snapshot *adopted, ks_call *call)
{
    ks_error *error = NULL;
    const struct blob *bytes = adopted->content.bytes;
    if (bytes && retire(adopted->place, blob_span(bytes), call, &error) != KS_OK)
        list_format(&call->warnings, "slot \"%s\": its former copy could not be removed: %s",
                    adopted->place->slot, ks_error_message(error));
    ks_error_free(error);
}

static ks_status is_occupied(const struct route *place, ks_call *call, bool *exists, ks_error **err)
{
    struct txn txn;
    *exists = false;
    TRY(txn_begin(&txn, place->store, call, NULL, 0, err));
    ks_status status = txn_exists(&txn, route_name(place), exists, err);
    txn_end(&txn);
    return status;
}

static ks_status evict(const struct route *place, ks_call *call, ks_error **err)
{
    struct txn txn;
    const char *name = route_name(place);
    struct keeping pin = {CAUSE_REMOVE, {.exists = true}, .lies_there = true};
    ks_status status = txn_begin(&txn, place->store, call, &name, 1, err);
    if (status == KS_OK)
        status = history_keep(&txn, name, &pin, 1, err);
    if (status == KS_OK)
        status = remove_and_commit(&txn, name, err);
    txn_end(&txn);
    return status;
}

/* The last resort goes first, so that a failure never lets an older save show through. */
ks_status former_evict_all(const struct wiring *wiring, ks_call *call, bool *evicted,
                           ks_error **err)
{
    *evicted = false;
    for (size_t i = wiring->route_count - 1; i > 0; i--) {
        const struct route *place = &wiring->routes[i];
        if (!wiring_is_new_place(wiring, i))
            continue;
        /* Look before locking, which would create a store that never was. */
        bool exists;
        ks_status status = is_occupied(place, call, &exists, err);
        if (exists)
            status = evict(place, call, err);
        TRY(route_blame(place, KS_STEP_WRITE, status, err));
        *evicted |= exists;
    }
    return KS_OK;
}
