#include "transaction.h"

#include <keepsake/json.h>
#include <keepsake/text.h>

#include <stdlib.h>
#include <string.h>

/* Outside every game's prefix, so that an engine which shares the storage never meets it. */
#define HISTORY_PREFIX "keepsake.history/"

ks_status ks_browser_open(const struct browser_storage *storage, const ks_value *options,
                          void **self)
{
    struct browser_store *store = malloc(sizeof *store);
    if (!store)
        return KS_NO_MEMORY;
    *store = (struct browser_store){storage, ks_value_retain(options)};
    *self = store;
    return KS_OK;
}

void ks_browser_close(void *self)
{
    struct browser_store *store = self;
    ks_value_release(store->options);
    free(store);
}

bool ks_browser_is_history(const char *key)
{
    return strncmp(key, HISTORY_PREFIX, strlen(HISTORY_PREFIX)) == 0;
}

void ks_browser_abort(void *begun, ks_call *call)
{
    struct browser_txn *txn = begun;
    ks_value_release(txn->seen);
    ks_value_release(txn->changes);
    ks_buffer_free(&txn->key);
    free(txn);
}

ks_status ks_browser_begin(void *self, ks_call *call, const char *const *names, size_t count,
                           uint32_t timeout_ms, void **begun, ks_error **err)
{
    struct browser_txn *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    *txn = (struct browser_txn){self, timeout_ms, count > 0, ks_value_new_object(),
                                ks_value_new_object()};
    if (!txn->seen || !txn->changes) {
        ks_browser_abort(txn, call);
        return KS_NO_MEMORY;
    }
    *begun = txn;
    return KS_OK;
}

static const char *prefix_of(const struct browser_store *store)
{
    return ks_value_get_text(store->options, "/prefix", "");
}

/* Make txn->key, which ends in a NUL. */
static ks_status choose_key(struct browser_txn *txn, const char *name, const char *entry,
                            ks_error **err)
{
    const char *prefix = prefix_of(txn->store);
    txn->key.size = 0;
    if (entry)
        ks_buffer_format(&txn->key, HISTORY_PREFIX "%s%s/%s", prefix, name, entry);
    else
        ks_buffer_format(&txn->key, "%s%s", prefix, name);

    const char *key = ks_buffer_text(&txn->key);
    if (!key)
        return KS_NO_MEMORY;
    if ((!entry && ks_browser_is_history(key)) || ks_utf8_check(ks_span_of(key)) != txn->key.size)
        return ks_error_set(err, KS_CONFIG, NULL,
                            "a key must be UTF-8, and not begin with \"" HISTORY_PREFIX "\"");
    return KS_OK;
}

static ks_status get_stored(struct browser_txn *txn, const char *key, ks_fetch *fetch,
                            ks_buffer *into, ks_error **err)
{
    size_t start = into->size;
    ks_status status = txn->store->storage->read(txn, key, fetch, into, err);
    bool is_whole = status == KS_OK && fetch->size <= fetch->limit;
    if (!txn->writes || ks_object_get(txn->seen, key) || !(is_whole || status == KS_MISSING))
        return status;

    ks_value *seen = is_whole
                         ? ks_value_new_bytes((ks_span){into->data + start, into->size - start})
                         : ks_value_new_null();
    return ks_object_put(&txn->seen, key, seen) == KS_OK ? status : KS_NO_MEMORY;
}

ks_status ks_browser_get(void *begun, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                         ks_error **err)
{
    struct browser_txn *txn = begun;
    ks_status status = choose_key(txn, fetch->name, fetch->entry, err);
    if (status != KS_OK)
        return status;
    const ks_value *change = ks_object_get(txn->changes, txn->key.data);
    ks_span content = ks_value_span(change);
    if (ks_value_kind(change) == KS_KIND_NULL)
        return KS_MISSING;
    if (ks_value_kind(change) != KS_KIND_BYTES)
        return get_stored(txn, change ? content.data : txn->key.data, fetch, into, err);

    fetch->size = content.size;
    if (content.size <= fetch->limit)
        return ks_buffer_append(into, content.data, content.size);
    return fetch->prefix ? ks_buffer_append(into, content.data, (size_t)fetch->limit)
                         : KS_TOO_LARGE;
}

/* `change` is consumed. */
static ks_status stage(struct browser_txn *txn, const char *name, const char *entry,
                       ks_value *change, ks_error **err)
{
    ks_status status = choose_key(txn, name, entry, err);
    if (status == KS_OK)
        return ks_object_put(&txn->changes, txn->key.data, change);
    ks_value_release(change);
    return status;
}

ks_status ks_browser_put(void *begun, ks_call *call, const char *name, const char *entry,
                         ks_span bytes, ks_error **err)
{
    return stage(begun, name, entry, ks_value_new_bytes(bytes), err);
}

/* The browser makes the copy, so that it keeps whatever bytes cannot express. */
ks_status ks_browser_copy(void *begun, ks_call *call, const char *name, const char *entry,
                          ks_error **err)
{
    struct browser_txn *txn = begun;
    ks_status status = choose_key(txn, name, NULL, err);
    return status == KS_OK ? stage(txn, name, entry, ks_value_new_text(txn->key.data), err)
                           : status;
}

ks_status ks_browser_remove(void *begun, ks_call *call, const char *name, const char *entry,
                            ks_error **err)
{
    return stage(begun, name, entry, ks_value_new_null(), err);
}

/* What follows txn->key in each key that starts with it, and that key's size. */
static ks_status find_sizes(struct browser_txn *txn, const char *unsized, ks_value **sizes,
                            ks_error **err)
{
    ks_buffer json = {0};
    ks_status status = txn->store->storage->list(txn, txn->key.data, unsized, &json, err);
    if (status == KS_OK)
        status = ks_json_read(ks_buffer_span(&json), NULL, sizes, NULL, err);
    ks_buffer_free(&json);
    return status == KS_MISSING ? KS_OK : status;
}

ks_status ks_browser_list(void *begun, ks_call *call, const char *name, ks_list_fn *each,
                          void *user, ks_error **err)
{
    struct browser_txn *txn = begun;
    ks_value *sizes = NULL;
    ks_status status = name ? choose_key(txn, name, "", err) : choose_key(txn, "", NULL, err);
    if (status == KS_OK)
        status = find_sizes(txn, name ? NULL : HISTORY_PREFIX, &sizes, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(sizes); i++) {
        const char *found = ks_value_span(ks_object_key(sizes, i)).data;
        /* An entry with a slash in it belongs to a longer name. */
        if (name ? !strchr(found, '/') : !ks_browser_is_history(found))
            status = each(user, found, ks_value_get_u64(ks_value_at(sizes, i), "", 0));
    }
    ks_value_release(sizes);
    return status;
}

ks_status ks_browser_commit(void *begun, ks_call *call, ks_error **err)
{
    struct browser_txn *txn = begun;
    ks_status status = txn->store->storage->commit(txn, call, err);
    if (status == KS_OK && ks_value_get_bool(txn->store->options, "/persist", true))
        ks_browser_persist();
    ks_browser_abort(txn, call);
    return status;
}

/* Of "NAME/ENTRY", the name, which may itself hold slashes. Empty if there is no entry. */
static ks_span name_in(const char *key)
{
    const char *slash = strrchr(key, '/');
    return slash ? (ks_span){key, (size_t)(slash - key)} : (ks_span){0};
}

static ks_status list_histories(void *begun, ks_call *call, ks_list_fn *each, void *user,
                                ks_error **err)
{
    struct browser_txn *txn = begun;
    ks_value *keys = NULL, *names = ks_value_new_object();
    txn->key.size = 0;
    ks_buffer_format(&txn->key, HISTORY_PREFIX "%s", prefix_of(txn->store));
    ks_status status =
        names && ks_buffer_text(&txn->key) ? find_sizes(txn, "", &keys, err) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(keys); i++) {
        ks_span name = name_in(ks_value_span(ks_object_key(keys, i)).data);
        if (name.size)
            status = ks_object_put_span(&names, name, ks_value_new_null());
    }
    for (size_t i = 0; status == KS_OK && i < ks_value_count(names); i++)
        status = each(user, ks_value_span(ks_object_key(names, i)).data, 0);
    ks_value_release(names);
    ks_value_release(keys);
    return status;
}

static ks_status get_address(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                             ks_error **err)
{
    const struct browser_store *store = self;
    ks_status status = store->storage->address(store->options, into);
    return status == KS_OK ? ks_buffer_format(into, "%s", prefix_of(store)) : status;
}

const void *ks_browser_find_extension(const char *name)
{
    static const ks_backend_address address = {get_address};
    static const ks_backend_histories histories = {list_histories};
    if (strcmp(name, KS_EXTENSION_ADDRESS) == 0)
        return &address;
    return strcmp(name, KS_EXTENSION_HISTORIES) == 0 ? &histories : NULL;
}
