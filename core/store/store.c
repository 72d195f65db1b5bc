/* The manifest's stores, and the locations of saves in them. */
#include "store.h"

#include "platform/platform.h"

#include <keepsake/compare.h>
#include <keepsake/json.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_MS = 10000 };

static void store_free(struct store *store)
{
    instance_close(&store->instance);
    monitor_free(store->gate);
    ks_value_release(store->address);
    ks_value_release(store->settings);
    free(store);
}

void stores_free(struct stores *stores)
{
    while (stores->open) {
        struct store *store = stores->open;
        stores->open = store->next;
        store_free(store);
    }
    ks_value_release(stores->users_provided);
    ks_value_release(stores->last_seen);
    ks_value_release(stores->played);
    ks_value_release(stores->unfit);
    ks_value_release(stores->last_writes);
    ks_value_release(stores->users);
    monitor_free(stores->lock);
}

/* Text that does not expand stays as it is, and opening the store then says why. */
static ks_status expand_settings(const struct scope *scope, const ks_value *written,
                                 ks_value **settings)
{
    *settings = ks_value_retain(written);
    for (size_t i = 0; i < ks_value_count(written); i++) {
        const char *pattern = text_of(ks_value_at(written, i));
        ks_value *text;
        if (!pattern || !strchr(pattern, '$'))
            continue;
        ks_status status = scope_text(scope, pattern, &text, NULL);
        if (status != KS_CONFIG)
            TRY(ks_object_put(settings, key_at(written, i), text));
    }
    return KS_OK;
}

/* For a backend that cannot say: what it keeps for good is wherever its options point. */
static ks_status guess_address(const struct store *store, ks_buffer *address)
{
    static const ks_json_style sorted = {sizeof sorted, KS_JSON_BYTES,
                                         .order = KS_JSON_ORDER_SORTED};
    ks_status status = KS_INVALID;
    if (store->backend->durability != KS_DURABILITY_NONE) {
        ks_value *options = ks_value_retain(store->settings);
        if (ks_object_remove(&options, "timeout_ms") == KS_NO_MEMORY)
            value_assign(&options, NULL);
        status = options ? ks_json_write(options, &sorted, address, NULL) : KS_NO_MEMORY;
        ks_value_release(options);
    }
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_buffer_format(address, "%p/", (const void *)store);
}

static ks_status find_address(struct store *store, ks_call *call, ks_error **err)
{
    const ks_backend_address *backend = instance_extension(&store->instance, KS_EXTENSION_ADDRESS);
    ks_buffer address = {0};
    ks_status status =
        backend ? backend->get(store->instance.self, call, &address, &store->ignores_case, err)
                : guess_address(store, &address);
    store->address = text_take(&address);
    return error_ensure(err, status == KS_OK && !store->address ? KS_NO_MEMORY : status);
}

static ks_status store_open(struct store *store, const struct stores *stores, ks_call *call,
                            const ks_value *written, ks_error **err)
{
    store->timeout_ms = (uint32_t)ks_value_get_u64(written, "/timeout_ms", DEFAULT_TIMEOUT_MS);
    store->gate = monitor_new();
    ks_value *reference =
        stores->is_transient ? ks_value_new_text("memory") : ks_value_retain(written);
    ks_status status = KS_NO_MEMORY;
    struct scope scope = {&call->host->manifest, call->provided};
    if (store->gate && reference)
        status = reference_open(call, &scope, KS_PLUGIN_BACKEND, reference, &store->instance, err);
    ks_value_release(reference);
    TRY(status);

    const ks_backend *backend = store->backend = &store->instance.module->backend;
    store->holds_one_save =
        backend->holds_one_save && backend->holds_one_save(store->instance.self);
    return find_address(store, call, err);
}

/* The open store that is like `wanted`. If there is none and `wanted` is open, it becomes that. */
static struct store *share(struct stores *stores, struct store *wanted)
{
    monitor_enter(stores->lock);
    struct store *store = stores->open;
    while (store && (store->name != wanted->name ||
                     !ks_value_equal(store->settings, wanted->settings, KS_EQUAL_DEFAULT)))
        store = store->next;
    if (!store && wanted->address) {
        wanted->next = stores->open;
        store = stores->open = wanted;
    }
    monitor_leave(stores->lock);
    return store;
}

ks_status store_find(struct stores *stores, ks_call *call, const char *name, struct store **store,
                     ks_error **err)
{
    *store = NULL;
    const struct manifest *manifest = &call->host->manifest;
    const ks_value *all = manifest_stores(manifest);
    size_t index = 0;
    while (index < ks_value_count(all) && strcmp(key_at(all, index), name) != 0)
        index++;
    const ks_value *written = ks_value_at(all, index);
    if (!written)
        return fail_unknown(err, KS_MISUSE, "store", name, all);

    struct store *wanted = calloc(1, sizeof *wanted);
    if (!wanted)
        return KS_NO_MEMORY;
    wanted->name = key_at(all, index);
    ks_status status =
        expand_settings(&(struct scope){manifest, call->provided}, written, &wanted->settings);
    if (status == KS_OK)
        *store = share(stores, wanted);

    /* It opens with no lock held. If another thread gets there first, that one's serves. */
    if (status == KS_OK && !*store)
        status = store_open(wanted, stores, call, written, err);
    if (status == KS_OK && !*store)
        *store = share(stores, wanted);
    if (*store != wanted)
        store_free(wanted);
    return manifest_error(manifest, "stores", name, status, err);
}

bool store_is_same(const struct store *a, const struct store *b)
{
    return a->backend == b->backend && strcmp(text_of(a->address), text_of(b->address)) == 0;
}

struct scope pattern_scope(const ks_call *call, const char *key, struct name *slot)
{
    snprintf(slot->text, sizeof slot->text, "%.*s%s", (int)strcspn(key, "*"), key,
             is_family(key) ? WILDCARD : "");
    return (struct scope){&call->host->manifest, call->provided, slot->text, key};
}

static ks_status default_name(ks_call *call, const char *slot, const ks_value *codec,
                              ks_value **name, ks_error **err)
{
    const struct module *module;
    TRY(loader_find(&call->host->loader, KS_PLUGIN_CODEC, reference_name(codec), &module, err));
    ks_buffer text = {0};
    ks_buffer_format(&text, "%s%s", slot, module_file_extension(module));
    *name = text_take(&text);
    return *name ? KS_OK : KS_NO_MEMORY;
}

ks_status stored_name(ks_call *call, const struct scope *scope, const ks_value *keys,
                      ks_value **name, ks_error **err)
{
    *name = NULL;
    const char *pattern = text_of(ks_object_get(keys, "name"));
    ks_status status =
        pattern ? scope_text(scope, pattern, name, err)
                : default_name(call, scope->slot, ks_object_get(keys, "codec"), name, err);
    return manifest_error(scope->manifest, "slots", scope->key, status, err);
}

static ks_status spell_address(struct location *location)
{
    const struct store *store = location->store;
    ks_buffer address = {0};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): store_find() has succeeded.
    ks_buffer_format(&address, "%s:%s%s", store->backend->plugin.name, text_of(store->address),
                     store->holds_one_save ? "" : text_of(location->name));
    for (size_t i = 0; store->ignores_case && i < address.size; i++)
        if (address.data[i] >= 'A' && address.data[i] <= 'Z')
            address.data[i] += 'a' - 'A';
    location->address = text_take(&address);
    return location->address ? KS_OK : KS_NO_MEMORY;
}

ks_status location_open(struct location *location, struct stores *stores, ks_call *call,
                        const struct scope *scope, const ks_value *keys, ks_error **err)
{
    *location = (struct location){0};
    TRY(store_find(stores, call, text_of(ks_object_get(keys, "store")), &location->store, err));
    TRY(stored_name(call, scope, keys, &location->name, err));
    return spell_address(location);
}

ks_status location_named(struct location *location, struct store *store, const char *name)
{
    *location = (struct location){store, ks_value_new_text(name)};
    return location->name ? spell_address(location) : KS_NO_MEMORY;
}

void location_close(struct location *location)
{
    value_assign(&location->address, NULL);
    value_assign(&location->name, NULL);
}
