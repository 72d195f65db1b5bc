/* A backend's transaction, with each fallback filled in and each bare status given its words. */
#ifndef CORE_TXN_H
#define CORE_TXN_H

#include "store.h"

/* All zeros is one that has ended. */
struct txn {
    struct store *store;
    ks_call *call;
    void *self;
    ks_value *copies; /* Bytes that a fallback staged, kept until the end. */
};

ks_status txn_begin(struct txn *txn, struct store *store, ks_call *call, const char *const *names,
                    size_t count, ks_error **err);

/* KS_MISSING leaves no error. */
ks_status txn_get(struct txn *txn, ks_fetch *fetch, ks_buffer *into, ks_error **err);

/* Whether storage holds exactly `bytes` there. */
ks_status txn_holds(struct txn *txn, const char *name, const char *entry, ks_span bytes,
                    bool *holds, ks_error **err);

/* Whether there is a save of this name at all, readable or not. */
ks_status txn_exists(struct txn *txn, const char *name, bool *exists, ks_error **err);

/* Stage `bytes`, which must outlive the transaction, and check that they read back. */
ks_status txn_put(struct txn *txn, const char *name, const char *entry, ks_span bytes,
                  ks_error **err);

ks_status txn_copy(struct txn *txn, const char *name, const char *entry, ks_error **err);
ks_status txn_remove(struct txn *txn, const char *name, const char *entry, ks_error **err);

/* A new object of sizes: of the history entries of `name`, or of every save for NULL. */
ks_status txn_list(struct txn *txn, const char *name, ks_value **sizes, ks_error **err);

ks_status txn_commit(struct txn *txn, ks_error **err);

/* Abort it, unless it has ended. */
void txn_end(struct txn *txn);

/* txn_list() of every save, in a transaction of its own. */
ks_status store_list(struct store *store, ks_call *call, ks_value **sizes, ks_error **err);

#endif
