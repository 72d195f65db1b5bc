/*
 * Transactions over a browser's storage, which offers no lock that C could hold. Changes wait in
 * memory, and the commit fails if another tab has changed what the transaction read.
 */
#ifndef COMMON_BROWSER_TRANSACTION_H
#define COMMON_BROWSER_TRANSACTION_H

#include "bridge.h"

struct browser_txn {
    struct browser_store *store;
    uint32_t timeout_ms;
    bool writes;
    ks_value *seen;    /* For each key that was read whole: its bytes, or null if it was absent. */
    ks_value *changes; /* For each key: its bytes, null to remove it, or a key to copy. */
    ks_buffer key;
};

struct browser_storage {
    /* As a backend's `get`, for what is stored under `key`. */
    ks_status (*read)(struct browser_txn *txn, const char *key, ks_fetch *fetch, ks_buffer *into,
                      ks_error **err);
    /*
     * Append the ks_browser_listing() of the keys that start with `prefix`, or be KS_MISSING. A
     * size costs a read of the whole record, so keys that start with `unsized`, unless that is
     * NULL, get the size 0.
     */
    ks_status (*list)(struct browser_txn *txn, const char *prefix, const char *unsized,
                      ks_buffer *json, ks_error **err);
    ks_status (*commit)(struct browser_txn *txn, ks_call *call, ks_error **err);
    /* Append text that tells this set of keys from every other in the browser. */
    ks_status (*address)(const ks_value *options, ks_buffer *into);
};

struct browser_store {
    const struct browser_storage *storage;
    ks_value *options; /* The shared code reads only `prefix`. */
};

ks_status ks_browser_open(const struct browser_storage *storage, const ks_value *options,
                          void **self);
void ks_browser_close(void *self);

bool ks_browser_is_history(const char *key);

/* The members of a ks_backend. */
ks_status ks_browser_begin(void *self, ks_call *call, const char *const *names, size_t count,
                           uint32_t timeout_ms, void **begun, ks_error **err);
ks_status ks_browser_get(void *begun, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                         ks_error **err);
ks_status ks_browser_put(void *begun, ks_call *call, const char *name, const char *entry,
                         ks_span bytes, ks_error **err);
ks_status ks_browser_copy(void *begun, ks_call *call, const char *name, const char *entry,
                          ks_error **err);
ks_status ks_browser_remove(void *begun, ks_call *call, const char *name, const char *entry,
                            ks_error **err);
ks_status ks_browser_list(void *begun, ks_call *call, const char *name, ks_list_fn *each,
                          void *user, ks_error **err);
ks_status ks_browser_commit(void *begun, ks_call *call, ks_error **err);
void ks_browser_abort(void *begun, ks_call *call);
const void *ks_browser_find_extension(const char *name);

#define BROWSER_TRANSACTIONS                                                                       \
    .begin = ks_browser_begin, .get = ks_browser_get, .put = ks_browser_put,                       \
    .copy = ks_browser_copy, .remove = ks_browser_remove, .list = ks_browser_list,                 \
    .commit = ks_browser_commit, .abort = ks_browser_abort

#endif
