/* A backend's transaction, with each fallback filled in and each bare status given its words. */
#include "store.h"

#include "platform/platform.h"

#include <inttypes.h>
#include <stdlib.h>

void content_assign(struct content *content, struct content from)
{
    content->exists = from.exists;
    blob_assign(&content->bytes, from.bytes);
}

bool content_equal(struct content a, struct content b)
{
    if (a.exists != b.exists || !a.bytes != !b.bytes)
        return false;
    ks_span left = blob_span(a.bytes), right = blob_span(b.bytes);
    return a.bytes == b.bytes || (left.size == right.size && ks_span_compare(left, right) == 0);
}

static ks_status take_gate(struct store *store, ks_error **err)
{
    if (store->backend->abilities & KS_BACKEND_CONCURRENT)
        return KS_OK;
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

static void open_gate(struct store *store)
{
    if (store->backend->abilities & KS_BACKEND_CONCURRENT)
        return;
    monitor_enter(store->gate);
    store->gate_is_taken = false;
    monitor_wake_all(store->gate);
    monitor_leave(store->gate);
}

static void forget(struct txn *txn)
{
    open_gate(txn->store);
    ks_value_release(txn->copies);
    *txn = (struct txn){txn->call};
}

static bool is_unreadable(ks_status status)
{
    return status == KS_TOO_LARGE || status == KS_DAMAGED;
}

/* Only `get` may call a save missing or damaged, since those start a new game or a recovery. */
static ks_status store_error(ks_status status, ks_error **err)
{
    return error_ensure(err,
                        status == KS_MISSING || status == KS_DAMAGED ? KS_UNAVAILABLE : status);
}

ks_status txn_begin(struct txn *txn, struct store *store, const char *const *names, size_t count,
                    ks_error **err)
{
    TRY(take_gate(store, err));
    txn->store = store;
    ks_status status = store->backend->begin(store->instance.self, txn->call, names, count,
                                             store->timeout_ms, &txn->self, err);
    if (status != KS_OK)
        forget(txn);
    return store_error(is_unreadable(status) ? KS_UNAVAILABLE : status, err);
}

ks_status txn_lock(struct txn *txn, const struct location *location, ks_error **err)
{
    txn->name = text_of(location->name);
    return txn_begin(txn, location->store, &txn->name, 1, err);
}

ks_status txn_commit(struct txn *txn, ks_error **err)
{
    ks_status status = txn->store->backend->commit(txn->self, txn->call, err);
    forget(txn);
    /* A status that leaves the save in doubt must stand even if memory for its words is short. */
    ks_status worded = store_error(status, err);
    return status == KS_UNSYNCED || status == KS_UNCERTAIN ? status : worded;
}

void txn_end(struct txn *txn)
{
    if (!txn->store)
        return;
    txn->store->backend->abort(txn->self, txn->call);
    forget(txn);
}

/*
 * Point *txn at a transaction that reaches `store`, beginning `spare` if need be. A second one on
 * the same storage, under whatever spelling, could wait for the lock of the first.
 */
static ks_status reach(struct txn **txn, struct txn *spare, struct store *store, ks_error **err)
{
    const struct store *open = (*txn)->store;
    *spare = (struct txn){(*txn)->call};
    if (open == store || (open && store_is_same(open, store)))
        return KS_OK;
    *txn = spare;
    return txn_begin(spare, store, NULL, 0, err);
}

ks_status txn_get(struct txn *txn, const struct location *location, ks_fetch *fetch,
                  ks_buffer *into, ks_error **err)
{
    struct txn spare;
    TRY(reach(&txn, &spare, location->store, err));
    fetch->name = text_of(location->name);
    ks_status status = location->store->backend->get(txn->self, txn->call, fetch, into, err);
    txn_end(&spare);

    if (status == KS_TOO_LARGE)
        return ks_error_format(err, status, NULL,
                               "the save has %" PRIu64 " bytes, and the limit is %" PRIu64,
                               fetch->size, fetch->limit);
    if (status != KS_MISSING)
        return error_ensure(err, status == KS_OK && into->failed ? KS_NO_MEMORY : status);
    error_clear(err);
    return KS_MISSING;
}

ks_status txn_read(struct txn *txn, const struct location *location, const char *entry,
                   uint64_t limit, struct blob *expected, struct content *content, ks_error **err)
{
    ks_buffer bytes = {0};
    ks_fetch fetch = {.entry = entry, .limit = limit};
    if (expected)
        fetch.expected = blob_span(expected);
    ks_status status = txn_get(txn, location, &fetch, &bytes, err);
    content->exists =
        status == KS_OK || is_unreadable(status) || (status == KS_NO_MEMORY && fetch.size > 0);
    if (status == KS_OK && fetch.as_expected)
        blob_assign(&content->bytes, expected);
    else if (status == KS_OK)
        content->bytes = blob_take(&bytes);
    ks_buffer_free(&bytes);
    if (status == KS_OK && !content->bytes)
        return error_no_memory(err);
    return status == KS_MISSING ? KS_OK : status;
}

ks_status txn_holds(struct txn *txn, const struct location *location, const char *entry,
                    ks_span bytes, bool *holds, ks_error **err)
{
    ks_buffer stored = {0};
    ks_fetch fetch = {.entry = entry, .limit = bytes.size, .expected = bytes};
    ks_status status = txn_get(txn, location, &fetch, &stored, err);
    *holds = status == KS_OK &&
             (fetch.as_expected || ks_span_compare(ks_buffer_span(&stored), bytes) == 0);
    ks_buffer_free(&stored);
    return status == KS_MISSING || is_unreadable(status) ? error_clear(err) : status;
}

ks_status txn_exists(struct txn *txn, const struct location *location, const char *entry,
                     bool *exists, ks_error **err)
{
    ks_buffer nothing = {0};
    ks_fetch fetch = {.entry = entry, .prefix = true};
    ks_status status = txn_get(txn, location, &fetch, &nothing, err);
    ks_buffer_free(&nothing);
    *exists = status == KS_OK || is_unreadable(status);
    return *exists || status == KS_MISSING ? error_clear(err) : status;
}

ks_status txn_list(struct txn *txn, const struct location *location, ks_list_fn *each, void *user,
                   ks_error **err)
{
    struct txn spare;
    TRY(reach(&txn, &spare, location->store, err));
    ks_status status = location->store->backend->list(txn->self, txn->call, text_of(location->name),
                                                      each, user, err);
    txn_end(&spare);
    return store_error(status, err);
}

ks_status txn_put(struct txn *txn, const struct location *location, const char *entry,
                  ks_span bytes, ks_error **err)
{
    const char *name = text_of(location->name);
    TRY(store_error(txn->store->backend->put(txn->self, txn->call, name, entry, bytes, err), err));
    bool holds;
    TRY(txn_holds(txn, location, entry, bytes, &holds, err));
    if (!holds)
        return ks_error_format(err, KS_UNAVAILABLE, NULL,
                               "the store \"%s\" gave back other bytes than it was given",
                               txn->store->name);
    return KS_OK;
}

ks_status txn_copy(struct txn *txn, const struct location *location, const char *entry,
                   ks_error **err)
{
    const ks_backend *backend = txn->store->backend;
    const char *name = text_of(location->name);
    if (backend->copy)
        return store_error(backend->copy(txn->self, txn->call, name, entry, err), err);

    ks_buffer bytes = {0};
    ks_status status = txn_get(txn, location, &(ks_fetch){.limit = SIZE_MAX / 2}, &bytes, err);
    if (status == KS_OK)
        status = list_append(&txn->copies, ks_value_new_bytes(ks_buffer_span(&bytes)));
    ks_buffer_free(&bytes);
    TRY(store_error(status, err));
    const ks_value *copy = ks_value_at(txn->copies, ks_value_count(txn->copies) - 1);
    return txn_put(txn, location, entry, ks_value_span(copy), err);
}

ks_status txn_remove(struct txn *txn, const struct location *location, const char *entry,
                     ks_error **err)
{
    const char *name = text_of(location->name);
    return store_error(txn->store->backend->remove(txn->self, txn->call, name, entry, err), err);
}

ks_status store_each(struct store *store, ks_call *call, enum names_of which, ks_list_fn *each,
                     void *user, ks_error **err)
{
    const ks_backend_histories *histories =
        instance_extension(&store->instance, KS_EXTENSION_HISTORIES);
    const ks_backend_scrub *scrub = instance_extension(&store->instance, KS_EXTENSION_SCRUB);
    if ((which == NAMES_OF_HISTORIES && !histories) ||
        (which == NAMES_OF_TRACES && !(scrub && scrub->list)))
        return KS_UNSUPPORTED;
    struct txn txn = {call};
    ks_status status = txn_begin(&txn, store, NULL, 0, err);
    if (status == KS_OK && which == NAMES_OF_SAVES)
        status = store->backend->list(txn.self, call, NULL, each, user, err);
    else if (status == KS_OK && which == NAMES_OF_HISTORIES)
        status = histories->list(txn.self, call, each, user, err);
    else if (status == KS_OK)
        status = scrub->list(txn.self, call, each, user, err);
    txn_end(&txn);
    return ks_error_prefix(err, status == KS_MISSING ? KS_UNAVAILABLE : status, "store \"%s\"",
                           store->name);
}

static ks_status add_name(void *names, const char *name, uint64_t size)
{
    return ks_object_put(names, name, ks_value_new_null());
}

ks_status store_list(struct store *store, ks_call *call, enum names_of which, ks_value **names,
                     ks_error **err)
{
    return *names ? store_each(store, call, which, add_name, names, err) : error_no_memory(err);
}

static ks_status run_scrub(struct store *store, ks_call *call, const char *const *names,
                           size_t count, uint32_t flags, ks_error **err)
{
    const ks_backend_scrub *scrub = instance_extension(&store->instance, KS_EXTENSION_SCRUB);
    if (!scrub)
        return KS_OK;
    TRY(take_gate(store, err));
    ks_status status =
        scrub->run(store->instance.self, call, names, count, flags, store->timeout_ms, err);
    open_gate(store);
    return store_error(status, err);
}

ks_status location_scrub(const struct location *location, ks_call *call, ks_error **err)
{
    const char *name = text_of(location->name);
    return run_scrub(location->store, call, &name, 1, 0, err);
}

ks_status store_erase_traces(struct store *store, ks_call *call, const ks_value *names,
                             ks_error **err)
{
    const char **texts = keys_of(names);
    if (!texts)
        return store_error(KS_NO_MEMORY, err);
    ks_status status = run_scrub(store, call, texts, ks_value_count(names), KS_SCRUB_ERASE, err);
    free(texts);
    return status;
}
