#include "store.h"

#include "base/base.h"
#include "call.h"
#include "context.h"
#include "manifest/options.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_MS = 10000 };

ks_status stores_init(struct stores *stores)
{
    stores->lock = monitor_new();
    return stores->lock ? KS_OK : KS_NO_MEMORY;
}

static void store_free(struct store *store)
{
    instance_close(&store->instance);
    monitor_free(store->gate);
    free(store);
}

void stores_free(struct stores *stores)
{
    while (stores->open) {
        struct store *store = stores->open;
        stores->open = store->next;
        store_free(store);
    }
    monitor_free(stores->lock);
}

static ks_status store_open(struct store *store, ks_call *call, const ks_value *written,
                            ks_error **err)
{
    const ks_context *context = call->context;
    store->timeout_ms = (uint32_t)ks_value_get_u64(written, "/timeout_ms", DEFAULT_TIMEOUT_MS);
    store->gate = monitor_new();
    ks_value *reference =
        context->transient ? ks_value_new_text("memory") : ks_value_retain(written);

    ks_status status = KS_NO_MEMORY;
    struct scope scope = {&context->manifest, call->provided};
    if (store->gate && reference)
        status = reference_open(call, &scope, KS_PLUGIN_BACKEND, reference, &store->instance, err);
    if (status == KS_OK)
        store->backend = &store->instance.module->backend;
    ks_value_release(reference);
    return manifest_blame(&context->manifest, "stores", store->name, status, err);
}

/* The store of this name that is open. If there is none, `fresh` becomes it, unless it is NULL. */
static struct store *share(struct stores *stores, const char *name, struct store *fresh)
{
    monitor_enter(stores->lock);
    struct store *store = stores->open;
    while (store && strcmp(store->name, name) != 0)
        store = store->next;
    if (!store && fresh) {
        fresh->next = stores->open;
        store = stores->open = fresh;
    }
    monitor_leave(stores->lock);
    return store;
}

ks_status store_find(ks_call *call, const char *name, struct store **store, ks_error **err)
{
    struct stores *stores = &call->context->stores;
    *store = share(stores, name, NULL);
    if (*store)
        return KS_OK;

    const ks_value *written = manifest_stores(&call->context->manifest);
    size_t index = 0;
    while (index < ks_value_count(written) && strcmp(key_at(written, index), name) != 0)
        index++;
    if (index == ks_value_count(written))
        return fail_unknown(err, KS_MISUSE, "store", name, written);

    /* Opened with no lock held. If another thread gets there first, its instance serves. */
    struct store *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return KS_NO_MEMORY;
    fresh->name = key_at(written, index);
    ks_status status = store_open(fresh, call, ks_value_at(written, index), err);
    if (status == KS_OK)
        *store = share(stores, name, fresh);
    if (*store != fresh)
        store_free(fresh);
    return status;
}
