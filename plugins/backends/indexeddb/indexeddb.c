/* Saves as records of a browser's IndexedDB. A commit is one of its transactions. */
#include "scripts.h"

#include "common/browser/transaction.h"

#include <keepsake/json.h>

#include <string.h>

#define STORAGE "IndexedDB"

/* Even an idle database takes a while to open. */
enum { SHORTEST_WAIT_MS = 2000 };

static const char *object_store(const ks_value *options)
{
    return ks_value_get_text(options, "/store", "saves");
}

static ks_status write_settings(const struct browser_txn *txn, ks_buffer *json)
{
    const ks_value *given = txn->store->options;
    uint32_t wait = txn->timeout_ms < INT32_MAX ? txn->timeout_ms : INT32_MAX;
    ks_member members[] = {
        {"database", ks_value_retain(ks_object_get(given, "database"))},
        {"store", ks_value_new_text(object_store(given))},
        {"objects", ks_value_new_bool(ks_value_get_bool(given, "/objects", false))},
        {"timeout_ms", ks_value_new_u64(wait > SHORTEST_WAIT_MS ? wait : SHORTEST_WAIT_MS)},
    };
    ks_value *settings = ks_value_new_members(members, sizeof members / sizeof *members);
    ks_status status = settings ? ks_json_write(settings, NULL, json, NULL) : KS_NO_MEMORY;
    ks_value_release(settings);
    return status == KS_OK && !ks_buffer_text(json) ? KS_NO_MEMORY : status;
}

static ks_status read_record(struct browser_txn *txn, const char *key, ks_fetch *fetch,
                             ks_buffer *into, ks_error **err)
{
    ks_buffer settings = {0};
    ks_status status = write_settings(txn, &settings);
    if (status == KS_OK)
        status = ks_browser_receive(indexeddb_read(settings.data, key), STORAGE, fetch, into, err);
    ks_buffer_free(&settings);
    return status;
}

static ks_status list_records(struct browser_txn *txn, const char *prefix, const char *unsized,
                              ks_buffer *json, ks_error **err)
{
    ks_buffer settings = {0};
    ks_status status = write_settings(txn, &settings);
    if (status == KS_OK)
        status = ks_browser_receive(indexeddb_list(settings.data, prefix, unsized), STORAGE,
                                    &(ks_fetch){.limit = SIZE_MAX}, json, err);
    ks_buffer_free(&settings);
    return status;
}

/* A copy of `by_key` with [address, size] in settings of bytes; NULL if memory is short. */
static ks_value *by_address(const ks_value *by_key)
{
    ks_value *copy = ks_value_retain(by_key);
    for (size_t i = 0; i < ks_value_count(by_key); i++) {
        if (ks_value_kind(ks_value_at(by_key, i)) != KS_KIND_BYTES)
            continue;
        ks_span key = ks_value_span(ks_object_key(by_key, i));
        ks_span bytes = ks_value_span(ks_value_at(by_key, i));
        ks_value *run[] = {ks_value_new_u64((uintptr_t)bytes.data), ks_value_new_u64(bytes.size)};
        if (ks_object_put_span(&copy, key, ks_value_new_items(run, 2)) != KS_OK) {
            ks_value_release(copy);
            return NULL;
        }
    }
    return copy;
}

static ks_status write_plan(const struct browser_txn *txn, ks_buffer *json, ks_error **err)
{
    ks_member members[] = {{"seen", by_address(txn->seen)}, {"changes", by_address(txn->changes)}};
    ks_value *plan = ks_value_new_members(members, 2);
    ks_status status = plan ? ks_json_write(plan, NULL, json, err) : KS_NO_MEMORY;
    ks_value_release(plan);
    return status == KS_OK && !ks_buffer_text(json) ? KS_NO_MEMORY : status;
}

static void warn_of_bytes(ks_call *call, ks_span not_objects)
{
    ks_value *keys;
    bool has_save = false;
    ks_json_read(not_objects, NULL, &keys, NULL, NULL);
    for (size_t i = 0; i < ks_value_count(keys); i++)
        has_save |= !ks_browser_is_history(ks_value_span(ks_value_at(keys, i)).data);
    ks_value_release(keys);
    if (has_save)
        ks_call_warn(call, STORAGE ": the save is stored as bytes in spite of \"objects\", since "
                                   "it is not JSON as JSON.stringify() writes it");
}

static ks_status commit(struct browser_txn *txn, ks_call *call, ks_error **err)
{
    ks_buffer settings = {0}, plan = {0}, answer = {0};
    ks_status status = write_settings(txn, &settings);
    if (status == KS_OK)
        status = write_plan(txn, &plan, err);
    int outcome = status == KS_OK ? indexeddb_commit(settings.data, plan.data) : 0;
    if (status == KS_OK)
        status = ks_browser_check(outcome, STORAGE, err);
    /* It is committed by now, whatever becomes of the warning. */
    ks_fetch whole = {.limit = SIZE_MAX};
    if (status == KS_OK && ks_browser_receive(outcome, STORAGE, &whole, &answer, NULL) == KS_OK)
        warn_of_bytes(call, ks_buffer_span(&answer));
    ks_buffer_free(&answer);
    ks_buffer_free(&plan);
    ks_buffer_free(&settings);
    return status;
}

/* A name may hold any character, so each comes after its length. */
static ks_status address(const ks_value *options, ks_buffer *into)
{
    const char *database = ks_value_get_text(options, "/database", "");
    const char *store = object_store(options);
    return ks_buffer_format(into, STORAGE ":%zu:%s:%zu:%s:", strlen(database), database,
                            strlen(store), store);
}

static ks_status open_store(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    static const struct browser_storage storage = {read_record, list_records, commit, address};
    if (!indexeddb_exists())
        return ks_error_set(err, KS_UNSUPPORTED, NULL, "this browser has no IndexedDB");
    return ks_browser_open(&storage, options, self);
}

static const ks_option options[] = {
    {"database", KS_KIND_TEXT, KS_OPTION_REQUIRED, "the database, made at the first write"},
    {"store", KS_KIND_TEXT, 0, "its object store; by default saves"},
    {"prefix", KS_KIND_TEXT, 0, "what comes before a save's name in its key; by default nothing"},
    {"objects", KS_KIND_BOOL, 0, "hold JSON as structured objects; by default false"},
    {"persist", KS_KIND_BOOL, 0, "ask the browser not to evict the saves; by default true"},
    {0},
};

static const ks_backend backend = {
    .plugin = {.size = sizeof(ks_backend),
               .abi = KS_ABI,
               .kind = KS_PLUGIN_BACKEND,
               .name = "indexeddb",
               .summary = "Saves in a browser's IndexedDB, with atomic batches",
               .options = options,
               .open = open_store,
               .close = ks_browser_close},
    .durability = KS_DURABILITY_POWER_CUT,
    .exclusion = KS_EXCLUSION_PROCESSES,
    .abilities = KS_BACKEND_ATOMIC,
    BROWSER_TRANSACTIONS,
    .find_extension = ks_browser_find_extension,
};

KS_PLUGIN_ENTRY(backend, indexeddb, backend)
