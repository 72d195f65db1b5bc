/*
 * Saves as items of a browser's localStorage.
 *
 * An item is text. A save that is UTF-8 is stored as that text, which other programs can read. Any
 * other is U+FFFF and then one character for each byte.
 */
#include "common/browser/transaction.h"

#include <string.h>

#define STORAGE "localStorage"

// clang-format off
EM_JS(js, ks_localstorage_item_of, (js bytes), {
    const text = new TextDecoder("utf-8", {"ignoreBOM": true}).decode(bytes);
    const again = new TextEncoder().encode(text);
    const is_text = again.length === bytes.length && again.every((byte, i) => byte === bytes[i]);
    if (is_text && text.charCodeAt(0) !== 0xffff)
        return text;
    const pieces = [String.fromCharCode(0xffff)];
    for (let at = 0; at < bytes.length; at += 4096)
        pieces.push(String.fromCharCode(...bytes.subarray(at, at + 4096)));
    return pieces.join("");
})

EM_JS(js, ks_localstorage_bytes_of, (js item), {
    if (item.charCodeAt(0) !== 0xffff)
        return new TextEncoder().encode(item);
    return new Uint8Array(item.length - 1).map((zero, i) => item.charCodeAt(i + 1));
})

/* Where storage is blocked, even naming it throws. */
EM_JS(int, ks_localstorage_try, (js work), {
    try {
        return ks_browser_answer(work(globalThis["localStorage"]));
    } catch (error) {
        return ks_browser_fail(error);
    }
})

EM_JS(int, ks_localstorage_read, (const char *key), {
    return ks_localstorage_try(items => {
        const item = items.getItem(ks_browser_text(key));
        return item === null ? null : ks_localstorage_bytes_of(item);
    });
})

EM_JS(int, ks_localstorage_list, (const char *start, const char *unsized_start), {
    return ks_localstorage_try(items => {
        const prefix = ks_browser_text(start), unsized = ks_browser_text(unsized_start), sizes = [];
        const size_of = key => ks_localstorage_bytes_of(items.getItem(key)).length;
        for (let i = 0, key; (key = items.key(i)) !== null; i++)
            if (key.startsWith(prefix))
                sizes.push([key, ks_browser_wants_size(key, unsized) ? size_of(key) : 0]);
        return ks_browser_listing(prefix, sizes);
    });
})

EM_JS(int, ks_localstorage_write, (const char *key, const char *bytes, size_t size), {
    return ks_localstorage_try(items => {
        items.setItem(ks_browser_text(key), ks_localstorage_item_of(ks_browser_bytes(bytes, size)));
        return null;
    });
})

EM_JS(int, ks_localstorage_copy, (const char *key, const char *source), {
    return ks_localstorage_try(items => {
        const item = items.getItem(ks_browser_text(source));
        if (item === null)
            throw new DOMException("another tab has removed the save", "Conflict");
        items.setItem(ks_browser_text(key), item);
        return null;
    });
})

EM_JS(int, ks_localstorage_remove, (const char *key), {
    return ks_localstorage_try(items => {
        items.removeItem(ks_browser_text(key));
        return null;
    });
})
// clang-format on

static ks_status read_item(struct browser_txn *txn, const char *key, ks_fetch *fetch,
                           ks_buffer *into, ks_error **err)
{
    return ks_browser_receive(ks_localstorage_read(key), STORAGE, fetch, into, err);
}

static ks_status list_items(struct browser_txn *txn, const char *prefix, const char *unsized,
                            ks_buffer *json, ks_error **err)
{
    ks_fetch whole = {.limit = SIZE_MAX};
    return ks_browser_receive(ks_localstorage_list(prefix, unsized), STORAGE, &whole, json, err);
}

static const char *key_at(const ks_value *object, size_t index)
{
    return ks_value_span(ks_object_key(object, index)).data;
}

static ks_status check_unchanged(const char *key, const ks_value *seen, ks_error **err)
{
    ks_buffer now = {0};
    ks_fetch fetch = {.limit = ks_value_span(seen).size};
    ks_status status = ks_browser_receive(ks_localstorage_read(key), STORAGE, &fetch, &now, err);
    bool is_same = status == (ks_value_kind(seen) == KS_KIND_NULL ? KS_MISSING : KS_OK) &&
                   ks_span_compare(ks_buffer_span(&now), ks_value_span(seen)) == 0;
    ks_buffer_free(&now);
    if (is_same)
        return KS_OK;
    if (status != KS_OK && status != KS_MISSING && status != KS_TOO_LARGE)
        return status;
    return ks_error_format(err, KS_CONFLICT, NULL, "another tab has changed \"%s\"", key);
}

static int apply(const char *key, const ks_value *change)
{
    ks_span content = ks_value_span(change);
    switch (ks_value_kind(change)) {
    case KS_KIND_BYTES:
        return ks_localstorage_write(key, content.data, content.size);
    case KS_KIND_TEXT:
        return ks_localstorage_copy(key, content.data);
    default:
        return ks_localstorage_remove(key);
    }
}

/* The steps of a commit. In this order the old save is stored somewhere at every moment. */
enum phase { ADD_HISTORY, CHANGE_SAVE, TRIM_HISTORY };

static enum phase phase_of(const ks_value *changes, size_t index)
{
    if (!ks_browser_is_history(key_at(changes, index)))
        return CHANGE_SAVE;
    return ks_value_kind(ks_value_at(changes, index)) == KS_KIND_NULL ? TRIM_HISTORY : ADD_HISTORY;
}

static ks_status run_phase(const ks_value *changes, enum phase phase, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(changes); i++)
        if (phase_of(changes, i) == phase)
            status =
                ks_browser_check(apply(key_at(changes, i), ks_value_at(changes, i)), STORAGE, err);
    return status;
}

static void take_back_history(const ks_value *changes)
{
    for (size_t i = 0; i < ks_value_count(changes); i++)
        if (phase_of(changes, i) == ADD_HISTORY)
            ks_localstorage_remove(key_at(changes, i));
}

static ks_status commit(struct browser_txn *txn, ks_call *call, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(txn->seen); i++)
        status = check_unchanged(key_at(txn->seen, i), ks_value_at(txn->seen, i), err);
    if (status != KS_OK)
        return status;

    status = run_phase(txn->changes, ADD_HISTORY, err);
    if (status == KS_OK)
        status = run_phase(txn->changes, CHANGE_SAVE, err);
    if (status != KS_OK)
        take_back_history(txn->changes);
    else if (run_phase(txn->changes, TRIM_HISTORY, NULL) != KS_OK)
        ks_call_warn(call, STORAGE ": an old history entry could not be removed");
    return status;
}

static ks_status address(const ks_value *options, ks_buffer *into)
{
    return ks_buffer_format(into, STORAGE ":");
}

static ks_status open_store(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    static const struct browser_storage storage = {read_item, list_items, commit, address};
    return ks_browser_open(&storage, options, self);
}

static const void *find_extension(const char *name)
{
    static const ks_backend_quota quota = {.bytes = UINT64_C(5) << 20};
    return strcmp(name, KS_EXTENSION_QUOTA) == 0 ? &quota : ks_browser_find_extension(name);
}

static const ks_option options[] = {
    {"prefix", KS_KIND_TEXT, 0, "what comes before a save's name in its key; by default nothing"},
    {"persist", KS_KIND_BOOL, 0, "ask the browser not to evict the saves; by default true"},
    {0},
};

static const ks_backend backend = {
    .plugin = {.size = sizeof(ks_backend),
               .abi = KS_ABI,
               .kind = KS_PLUGIN_BACKEND,
               .name = "localstorage",
               .summary = "Small saves in a browser's localStorage",
               .options = options,
               .open = open_store,
               .close = ks_browser_close},
    .durability = KS_DURABILITY_EXIT,
    .exclusion = KS_EXCLUSION_CONTEXT,
    BROWSER_TRANSACTIONS,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(backend, localstorage, backend)
