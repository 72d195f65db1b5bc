#include "txn.h"

#include "base/base.h"
#include "platform/platform.h"

#include <inttypes.h>

static bool has_gate(const struct store *store)
{
    return !(store->backend->abilities & KS_BACKEND_CONCURRENT);
}

static ks_status take_gate(struct store *store, ks_error **err)
{
    uint64_t deadline = clock_now() + store->timeout_ms;
    monitor_enter(store->gate);
    while (store->gate_is_taken && monitor_wait(store->gate, deadline))
        continue;
    bool is_busy = store->gate_is_taken;
    store->gate_is_taken = true;
    monitor_leave(store->gate);
    if (is_busy)
        return ks_error_format(err, KS_BUSY, NULL,
                               "the store \"%s\" stayed busy for %" PRIu32 " ms", store->name,
                               store->timeout_ms);
    return KS_OK;
}

static void forget(struct txn *txn)
{
    struct store *store = txn->store;
    if (has_gate(store)) {
        monitor_enter(store->gate);
        store->gate_is_taken = false;
        monitor_wake_all(store->gate);
        monitor_leave(store->gate);
    }
    ks_value_release(txn->copies);
    *txn = (struct txn){0};
}

/* Only `get` may say that a save is missing. From anywhere else it would pass for "start afresh".
 */
static ks_status settle(ks_status status, ks_error **err)
{
    return error_ensure(err, status == KS_MISSING ? KS_UNAVAILABLE : status);
}

ks_status txn_begin(struct txn *txn, struct store *store, ks_call *call, const char *const *names,
                    size_t count, ks_error **err)
{
    *txn = (struct txn){0};
    if (has_gate(store))
        TRY(take_gate(store, err));
    *txn = (struct txn){store, call};
    ks_status status = store->backend->begin(store->instance.self, call, names, count,
                                             store->timeout_ms, &txn->self, err);
    if (status != KS_OK)
        forget(txn);
    return settle(status, err);
}

ks_status txn_get(struct txn *txn, ks_fetch *fetch, ks_buffer *into, ks_error **err)
{
    ks_status status = txn->store->backend->get(txn->self, txn->call, fetch, into, err);
    if (status == KS_OK && into->failed)
        status = KS_NO_MEMORY;
    if (status == KS_TOO_LARGE)
        return ks_error_format(err, status, NULL,
                               "the save has %" PRIu64 " bytes, and the limit is %" PRIu64,
                               fetch->size, fetch->limit);
    if (status != KS_MISSING)
        return error_ensure(err, status);
    error_clear(err);
    return KS_MISSING;
}

static bool is_unreadable(ks_status status)
{
    return status == KS_TOO_LARGE || status == KS_DAMAGED;
}

ks_status txn_holds(struct txn *txn, const char *name, const char *entry, ks_span bytes,
                    bool *holds, ks_error **err)
{
    ks_buffer stored = {0};
    ks_fetch fetch = {name, entry, bytes.size, .expected = bytes};
    ks_status status = txn_get(txn, &fetch, &stored, err);
    *holds = status == KS_OK &&
             (fetch.as_expected || ks_span_compare(ks_buffer_span(&stored), bytes) == 0);
    ks_buffer_free(&stored);
    return error_ensure(err, status == KS_MISSING || is_unreadable(status) ? KS_OK : status);
}

ks_status txn_exists(struct txn *txn, const char *name, bool *exists, ks_error **err)
{
    ks_buffer nothing = {0};
    ks_status status = txn_get(txn, &(ks_fetch){name, .prefix = true}, &nothing, err);
    ks_buffer_free(&nothing);
    *exists = status == KS_OK || is_unreadable(status);
    return error_ensure(err, *exists || status == KS_MISSING ? KS_OK : status);
}

ks_status txn_put(struct txn *txn, const char *name, const char *entry, ks_span bytes,
                  ks_error **err)
{
    TRY(settle(txn->store->backend->put(txn->self, txn->call, name, entry, bytes, err), err));
    bool holds;
    TRY(txn_holds(txn, name, entry, bytes, &holds, err));
    if (!holds)
        return ks_error_format(err, KS_UNAVAILABLE, NULL,
                               "the store \"%s\" gave back other bytes than it was given",
                               txn->store->name);
    return KS_OK;
}

static ks_status copy_by_hand(struct txn *txn, const char *name, const char *entry, ks_error **err)
{
    ks_buffer bytes = {0};
    ks_status status =
        settle(txn_get(txn, &(ks_fetch){name, NULL, SIZE_MAX / 2}, &bytes, err), err);
    if (status == KS_OK)
        status = list_append(&txn->copies, ks_value_new_bytes(ks_buffer_span(&bytes)));
    ks_buffer_free(&bytes);
    TRY(status);
    const ks_value *copy = ks_value_at(txn->copies, ks_value_count(txn->copies) - 1);
    return txn_put(txn, name, entry, ks_value_span(copy), err);
}

ks_status txn_copy(struct txn *txn, const char *name, const char *entry, ks_error **err)
{
    const ks_backend *backend = txn->store->backend;
    if (!backend->copy)
        return copy_by_hand(txn, name, entry, err);
    return settle(backend->copy(txn->self, txn->call, name, entry, err), err);
}

ks_status txn_remove(struct txn *txn, const char *name, const char *entry, ks_error **err)
{
    return settle(txn->store->backend->remove(txn->self, txn->call, name, entry, err), err);
}

static ks_status note_size(void *sizes, const char *name, uint64_t size)
{
    return ks_object_put(sizes, name, ks_value_new_u64(size));
}

ks_status txn_list(struct txn *txn, const char *name, ks_value **sizes, ks_error **err)
{
    *sizes = ks_value_new_object();
    if (!*sizes)
        return KS_NO_MEMORY;
    ks_status status = txn->store->backend->list(txn->self, txn->call, name, note_size, sizes, err);
    if (status != KS_OK)
        value_assign(sizes, NULL);
    return settle(status, err);
}

ks_status txn_commit(struct txn *txn, ks_error **err)
{
    ks_status status = txn->store->backend->commit(txn->self, txn->call, err);
    forget(txn);
    /* What became of the save outranks a failure to put it in words. */
    settle(status, err);
    return status == KS_MISSING ? KS_UNAVAILABLE : status;
}

void txn_end(struct txn *txn)
{
    if (!txn->store)
        return;
    txn->store->backend->abort(txn->self, txn->call);
    forget(txn);
}

ks_status store_list(struct store *store, ks_call *call, ks_value **sizes, ks_error **err)
{
    *sizes = NULL;
    struct txn txn;
    ks_status status = txn_begin(&txn, store, call, NULL, 0, err);
    if (txn.store)
        status = txn_list(&txn, NULL, sizes, err);
    txn_end(&txn);
    return ks_error_prefix(err, status, "store \"%s\"", store->name);
}
