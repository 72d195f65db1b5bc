/*
 * Saves that last as long as their context.
 *
 * A save and its history are one record: an object of bytes, by entry. Values are copied on write,
 * so a transaction changes its own reference to each record, and commits by swapping pointers,
 * which cannot fail halfway. The core runs one transaction at a time, so nothing here locks.
 */
#include <keepsake/backend.h>

#include <stdlib.h>
#include <string.h>

/* The key of the save itself in its record. No history entry is called this. */
#define SAVE ""

struct record {
    ks_value *committed;
    ks_value *staged; /* NULL unless a transaction may change it. */
};

struct store {
    ks_value *index; /* For each name, its position in `records`. */
    struct record *records;
    size_t capacity;
};

struct txn {
    struct store *store;
    const char *const *names;
    size_t count;
};

static ks_status memory_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return KS_NO_MEMORY;
    store->index = ks_value_new_object();
    if (!store->index) {
        free(store);
        return KS_NO_MEMORY;
    }
    *self = store;
    return KS_OK;
}

static void memory_close(void *self)
{
    struct store *store = self;
    for (size_t i = 0; i < ks_value_count(store->index); i++)
        ks_value_release(store->records[i].committed);
    ks_value_release(store->index);
    free(store->records);
    free(store);
}

static struct record *find(const struct store *store, const char *name)
{
    uint64_t position;
    bool found = ks_value_to_u64(ks_object_get(store->index, name), &position);
    return found ? &store->records[position] : NULL;
}

static const ks_value *contents(const struct record *record)
{
    if (!record)
        return NULL;
    return record->staged ? record->staged : record->committed;
}

static struct record *add(struct store *store, const char *name)
{
    size_t count = ks_value_count(store->index);
    if (count == store->capacity) {
        size_t capacity = count * 2 + 8;
        struct record *records = realloc(store->records, capacity * sizeof *records);
        if (!records)
            return NULL;
        store->records = records;
        store->capacity = capacity;
    }
    if (ks_object_put(&store->index, name, ks_value_new_u64(count)) != KS_OK)
        return NULL;
    store->records[count] = (struct record){0};
    return &store->records[count];
}

static ks_status open_record(struct store *store, const char *name)
{
    struct record *record = find(store, name);
    if (!record)
        record = add(store, name);
    if (record && !record->staged)
        record->staged =
            record->committed ? ks_value_retain(record->committed) : ks_value_new_object();
    return record && record->staged ? KS_OK : KS_NO_MEMORY;
}

static void end(struct txn *txn, bool keep)
{
    for (size_t i = 0; i < txn->count; i++) {
        struct record *record = find(txn->store, txn->names[i]);
        if (!record || !record->staged)
            continue;
        ks_value_release(keep ? record->committed : record->staged);
        *record = (struct record){keep ? record->staged : record->committed};
    }
    free(txn);
}

static ks_status memory_begin(void *self, ks_call *call, const char *const *names, size_t count,
                              uint32_t timeout_ms, void **begun, ks_error **err)
{
    struct txn *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    *txn = (struct txn){self, names, count};
    for (size_t i = 0; i < count; i++) {
        if (open_record(self, names[i]) != KS_OK) {
            end(txn, false);
            return KS_NO_MEMORY;
        }
    }
    *begun = txn;
    return KS_OK;
}

static const ks_value *lookup(const struct txn *txn, const char *name, const char *entry)
{
    return ks_object_get(contents(find(txn->store, name)), entry ? entry : SAVE);
}

static ks_status memory_get(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                            ks_error **err)
{
    const ks_value *stored = lookup(txn, fetch->name, fetch->entry);
    if (!stored)
        return KS_MISSING;
    ks_span bytes = ks_value_span(stored);
    fetch->size = bytes.size;
    if (bytes.size <= fetch->limit)
        return ks_buffer_append(into, bytes.data, bytes.size);
    return fetch->prefix ? ks_buffer_append(into, bytes.data, (size_t)fetch->limit) : KS_TOO_LARGE;
}

/* `bytes` is consumed, and NULL removes. */
static ks_status change(struct txn *txn, const char *name, const char *entry, ks_value *bytes,
                        ks_error **err)
{
    struct record *record = find(txn->store, name);
    if (!record || !record->staged) {
        ks_value_release(bytes);
        return ks_error_format(err, KS_MISUSE, NULL, "\"%s\" is not locked for writing", name);
    }
    const char *key = entry ? entry : SAVE;
    ks_status status =
        bytes ? ks_object_put(&record->staged, key, bytes) : ks_object_remove(&record->staged, key);
    return status == KS_MISSING ? KS_OK : status;
}

static ks_status memory_put(void *txn, ks_call *call, const char *name, const char *entry,
                            ks_span bytes, ks_error **err)
{
    ks_value *copy = ks_value_new_bytes(bytes);
    return copy ? change(txn, name, entry, copy, err) : KS_NO_MEMORY;
}

static ks_status memory_copy(void *txn, ks_call *call, const char *name, const char *entry,
                             ks_error **err)
{
    const ks_value *save = lookup(txn, name, NULL);
    return save ? change(txn, name, entry, ks_value_retain(save), err) : KS_MISSING;
}

static ks_status memory_remove(void *txn, ks_call *call, const char *name, const char *entry,
                               ks_error **err)
{
    return change(txn, name, entry, NULL, err);
}

static ks_status list_saves(const struct store *store, ks_list_fn *each, void *user)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(store->index); i++) {
        const ks_value *save = ks_object_get(contents(&store->records[i]), SAVE);
        if (save)
            status = each(user, ks_value_span(ks_object_key(store->index, i)).data,
                          ks_value_span(save).size);
    }
    return status;
}

static ks_status list_entries(const ks_value *record, ks_list_fn *each, void *user)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(record); i++) {
        ks_span entry = ks_value_span(ks_object_key(record, i));
        if (entry.size)
            status = each(user, entry.data, ks_value_span(ks_value_at(record, i)).size);
    }
    return status;
}

static ks_status memory_list(void *begun, ks_call *call, const char *name, ks_list_fn *each,
                             void *user, ks_error **err)
{
    const struct txn *txn = begun;
    return name ? list_entries(contents(find(txn->store, name)), each, user)
                : list_saves(txn->store, each, user);
}

static ks_status list_histories(void *begun, ks_call *call, ks_list_fn *each, void *user,
                                ks_error **err)
{
    const struct store *store = ((const struct txn *)begun)->store;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(store->index); i++) {
        const ks_value *record = contents(&store->records[i]);
        if (ks_value_count(record) > (ks_object_get(record, SAVE) ? 1 : 0))
            status = each(user, ks_value_span(ks_object_key(store->index, i)).data, 0);
    }
    return status;
}

static const void *memory_find_extension(const char *name)
{
    static const ks_backend_histories histories = {list_histories};
    return strcmp(name, KS_EXTENSION_HISTORIES) == 0 ? &histories : NULL;
}

static ks_status memory_commit(void *txn, ks_call *call, ks_error **err)
{
    end(txn, true);
    return KS_OK;
}

static void memory_abort(void *txn, ks_call *call)
{
    end(txn, false);
}

static const ks_backend backend = {
    .plugin = {.size = sizeof(ks_backend),
               .abi = KS_ABI,
               .kind = KS_PLUGIN_BACKEND,
               .name = "memory",
               .summary = "Saves that last until the context closes",
               .open = memory_open,
               .close = memory_close},
    .durability = KS_DURABILITY_NONE,
    .exclusion = KS_EXCLUSION_CONTEXT,
    .abilities = KS_BACKEND_ATOMIC,
    .begin = memory_begin,
    .get = memory_get,
    .put = memory_put,
    .copy = memory_copy,
    .remove = memory_remove,
    .list = memory_list,
    .commit = memory_commit,
    .abort = memory_abort,
    .find_extension = memory_find_extension,
};

KS_PLUGIN_ENTRY(backend, memory, backend)
