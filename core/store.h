/* The manifest's stores, each opened at first use and then shared by every slot and thread. */
#ifndef CORE_STORE_H
#define CORE_STORE_H

#include "plugin/module.h"

struct store {
    const char *name;
    struct instance instance;
    const ks_backend *backend;
    uint32_t timeout_ms;
    struct monitor *gate; /* For a backend that takes one transaction at a time. */
    bool gate_is_taken;
    struct store *next;
};

struct stores {
    struct monitor *lock;
    struct store *open;
};

ks_status stores_init(struct stores *stores);
void stores_free(struct stores *stores);

/* The store lives as long as the context. KS_MISUSE if the manifest has none of this name. */
ks_status store_find(ks_call *call, const char *name, struct store **store, ks_error **err);

#endif
