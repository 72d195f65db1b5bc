/*
 * Many saves in one LMDB file.
 *
 * A record is a checksum and the bytes, since LMDB has no checksums of its own. Changes wait in
 * memory until the commit, which may have to enlarge the map and apply them again.
 */
#include "database.h"

#include "common/files/disk.h"
#include "common/files/path.h"
#include "portable/atomic.h"
#include "portable/endian.h"
#include "portable/xxh64.h"

#include <stdlib.h>
#include <string.h>

/* With its prefixes and an entry, a name must fit LMDB's key of 511 bytes. */
enum { LONGEST_NAME = 400 };

struct store {
    char *path;
    /* Between transactions, a database for reading and one for writing are kept open. */
    shared_pointer idle[2];
};

struct txn {
    struct store *store;
    bool writes;
    struct database *database;
    ks_value *changes;
    ks_buffer key;
};

struct listing {
    ks_list_fn *each;
    void *user;
    ks_buffer name;
};

static const ks_option options[] = {
    {"path", KS_KIND_TEXT, KS_OPTION_REQUIRED | KS_OPTION_PATH,
     "the database file, made at the first write"},
    {0},
};

static ks_status lmdb_open(ks_call *call, const ks_value *given, void **self, ks_error **err)
{
    ks_span path = ks_value_span(ks_object_get(given, "path"));
    if (strlen(path.data) != path.size || !*files_path_name(path.data))
        return ks_error_set(err, KS_CONFIG, NULL, "\"path\" must be the path of a file");
    struct store *store = calloc(1, sizeof *store);
    if (!store || !(store->path = files_path_add(path.data, ""))) {
        free(store);
        return KS_NO_MEMORY;
    }
    *self = store;
    return KS_OK;
}

static void lmdb_close(void *self)
{
    struct store *store = self;
    database_free(shared_pointer_load(&store->idle[false]));
    database_free(shared_pointer_load(&store->idle[true]));
    free(store->path);
    free(store);
}

static void lmdb_abort(void *begun, ks_call *call)
{
    struct txn *txn = begun;
    if (txn->database) {
        database_end(txn->database);
        database_free(shared_pointer_exchange(&txn->store->idle[txn->writes], txn->database));
    }
    ks_value_release(txn->changes);
    ks_buffer_free(&txn->key);
    free(txn);
}

static ks_status lmdb_begin(void *self, ks_call *call, const char *const *names, size_t count,
                            uint32_t timeout_ms, void **begun, ks_error **err)
{
    struct store *store = self;
    struct txn *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    *txn = (struct txn){store, count > 0, shared_pointer_exchange(&store->idle[count > 0], NULL)};
    if (!txn->database)
        txn->database = database_new(store->path);
    txn->changes = txn->writes ? ks_value_new_object() : NULL;
    ks_status status = txn->database && (txn->changes || !txn->writes)
                           ? database_begin(txn->database, txn->writes, timeout_ms, err)
                           : KS_NO_MEMORY;
    if (status == KS_OK)
        *begun = txn;
    else
        lmdb_abort(txn, call);
    return status;
}

/* Make txn->key. A NUL ends the name before an entry, as no name can hold one. */
static ks_status choose_key(struct txn *txn, const char *name, const char *entry, ks_error **err)
{
    if (strlen(name) > LONGEST_NAME)
        return ks_error_format(err, KS_CONFIG, NULL, "a name in an lmdb store has at most %d bytes",
                               LONGEST_NAME);
    txn->key.size = 0;
    return entry ? ks_buffer_format(&txn->key, HISTORY_PREFIX "%s%c%s", name, '\0', entry)
                 : ks_buffer_format(&txn->key, SAVE_PREFIX "%s", name);
}

/* As database_get(), but what this transaction has staged comes first. */
static ks_status read_record(struct txn *txn, const char *name, const char *entry,
                             struct request request, struct record *record, ks_buffer *into,
                             ks_error **err)
{
    ks_status status = choose_key(txn, name, entry, err);
    if (status != KS_OK)
        return status;
    const ks_value *change = ks_object_get_span(txn->changes, ks_buffer_span(&txn->key));
    if (!change)
        return database_get(txn->database, ks_buffer_span(&txn->key), request, record, into, err);
    if (ks_value_kind(change) == KS_KIND_NULL)
        return KS_MISSING;
    ks_span staged = ks_value_span(change);
    *record = (struct record){load_le(staged.data, CHECKSUM_SIZE), staged.size - CHECKSUM_SIZE};
    return ks_buffer_append(into, staged.data + CHECKSUM_SIZE, request_size(request, record));
}

static ks_status lmdb_get(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                          ks_error **err)
{
    struct record record = {0};
    size_t start = into->size;
    ks_status status =
        read_record(txn, fetch->name, fetch->entry, (struct request){fetch->limit, fetch->prefix},
                    &record, into, err);
    if (status != KS_OK)
        return status;
    fetch->size = record.size;
    /* Checking the start of a save would cost reading all of it. */
    if (record.size > fetch->limit)
        return fetch->prefix ? KS_OK : KS_TOO_LARGE;
    if (xxh64((ks_span){ks_buffer_span(into).data + start, record.size}) == record.checksum)
        return KS_OK;
    into->size = start;
    return ks_error_set(err, KS_DAMAGED, NULL, "the record does not match its checksum");
}

/* `change` is consumed. */
static ks_status stage(struct txn *txn, const char *name, const char *entry, ks_value *change,
                       ks_error **err)
{
    ks_status status = choose_key(txn, name, entry, err);
    if (status == KS_OK)
        return ks_object_put_span(&txn->changes, ks_buffer_span(&txn->key), change);
    ks_value_release(change);
    return status;
}

static ks_status lmdb_put(void *txn, ks_call *call, const char *name, const char *entry,
                          ks_span bytes, ks_error **err)
{
    char checksum[CHECKSUM_SIZE];
    store_le(checksum, sizeof checksum, xxh64(bytes));
    ks_buffer record = {0};
    ks_buffer_append(&record, checksum, sizeof checksum);
    ks_status status = ks_buffer_append(&record, bytes.data, bytes.size);
    if (status == KS_OK)
        status = stage(txn, name, entry, ks_value_new_bytes(ks_buffer_span(&record)), err);
    ks_buffer_free(&record);
    return status;
}

/* The checksum goes along unchanged, so that a damaged record is kept and still known for one. */
static ks_status lmdb_copy(void *txn, ks_call *call, const char *name, const char *entry,
                           ks_error **err)
{
    struct record record = {0};
    ks_buffer copy = {0};
    ks_status status = ks_buffer_append(&copy, &record.checksum, CHECKSUM_SIZE);
    if (status == KS_OK)
        status = read_record(txn, name, NULL, (struct request){UINT64_MAX}, &record, &copy, err);
    if (status == KS_OK) {
        store_le(copy.data, CHECKSUM_SIZE, record.checksum);
        status = stage(txn, name, entry, ks_value_new_bytes(ks_buffer_span(&copy)), err);
    }
    ks_buffer_free(&copy);
    return status;
}

static ks_status lmdb_remove(void *txn, ks_call *call, const char *name, const char *entry,
                             ks_error **err)
{
    return stage(txn, name, entry, ks_value_new_null(), err);
}

static ks_status list_one(void *user, ks_span name, size_t size)
{
    struct listing *listing = user;
    listing->name.size = 0;
    ks_buffer_append(&listing->name, name.data, name.size);
    const char *text = ks_buffer_text(&listing->name);
    return text ? listing->each(listing->user, text, size) : KS_NO_MEMORY;
}

static ks_status lmdb_list(void *begun, ks_call *call, const char *name, ks_list_fn *each,
                           void *user, ks_error **err)
{
    struct txn *txn = begun;
    struct listing listing = {each, user};
    ks_status status = name ? choose_key(txn, name, "", err) : choose_key(txn, "", NULL, err);
    if (status == KS_OK)
        status = database_list(txn->database, ks_buffer_span(&txn->key), list_one, &listing, err);
    ks_buffer_free(&listing.name);
    return status;
}

static ks_status lmdb_commit(void *begun, ks_call *call, ks_error **err)
{
    struct txn *txn = begun;
    ks_status status = txn->writes ? database_commit(txn->database, txn->changes, err) : KS_OK;
    lmdb_abort(txn, call);
    return status;
}

/* The database is no folder, so no other store's address can begin with this one. */
static ks_status lmdb_address(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                              ks_error **err)
{
    const struct store *store = self;
    ks_status status = files_real_path(store->path, into);
    *ignores_case = false;
    return status == KS_OK ? ks_buffer_append(into, "/", 1) : status;
}

/* The entries of one name are adjacent, so it is enough to skip a repeat of the last name. */
static ks_status list_owner(void *user, ks_span key, size_t size)
{
    struct listing *listing = user;
    const char *end = memchr(key.data, '\0', key.size);
    ks_span name = {key.data, end ? (size_t)(end - key.data) : key.size};
    if (listing->name.data && ks_span_compare(name, ks_buffer_span(&listing->name)) == 0)
        return KS_OK;
    return list_one(listing, name, 0);
}

static ks_status lmdb_list_histories(void *begun, ks_call *call, ks_list_fn *each, void *user,
                                     ks_error **err)
{
    struct txn *txn = begun;
    struct listing listing = {each, user};
    ks_status status =
        database_list(txn->database, ks_span_of(HISTORY_PREFIX), list_owner, &listing, err);
    ks_buffer_free(&listing.name);
    return status;
}

/* The bytes have gone by now, so a disk too full for a rebuild is only worth a warning. */
static ks_status drop_old_keys(struct database *database, ks_call *call)
{
    ks_error *error = NULL;
    ks_status status = database_drop_old_keys(database, &error);
    if (status != KS_OK && status != KS_NO_MEMORY)
        status = ks_call_warn_at(call, NULL, "the file may still hold erased saves' names: %s",
                                 ks_error_message(error));
    ks_error_free(error);
    return status;
}

/* LMDB does not know whose bytes a free page held, so this scrubs every name. */
static ks_status lmdb_scrub(void *self, ks_call *call, const char *const *names, size_t count,
                            uint32_t flags, uint32_t timeout_ms, ks_error **err)
{
    struct store *store = self;
    /* One lock covers the whole file, so any name will do. */
    const char *name = count ? *names : "erasure";
    struct files_io io = {err, timeout_ms};
    struct files_info info;
    void *begun = NULL;
    ks_status status = files_find_regular(&io, store->path, &info);
    if (status == KS_OK)
        status = lmdb_begin(store, call, &name, 1, timeout_ms, &begun, err);
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    struct database *database = ((struct txn *)begun)->database;
    status = database_scrub(database, err);
    if (status == KS_OK && flags & KS_SCRUB_ERASE)
        status = drop_old_keys(database, call);
    lmdb_abort(begun, call);
    /* While the reader has the old file open, the disk cannot use its room. */
    database_free(shared_pointer_exchange(&store->idle[false], NULL));
    return status;
}

static const void *lmdb_find_extension(const char *name)
{
    static const ks_backend_address address = {lmdb_address};
    static const ks_backend_histories histories = {lmdb_list_histories};
    static const ks_backend_scrub scrub = {.run = lmdb_scrub};
    if (strcmp(name, KS_EXTENSION_ADDRESS) == 0)
        return &address;
    if (strcmp(name, KS_EXTENSION_HISTORIES) == 0)
        return &histories;
    return strcmp(name, KS_EXTENSION_SCRUB) == 0 ? &scrub : NULL;
}

static const ks_backend backend = {
    .plugin = {.size = sizeof(ks_backend),
               .abi = KS_ABI,
               .kind = KS_PLUGIN_BACKEND,
               .name = "lmdb",
               .summary = "Many saves in one file, with atomic batches",
               .options = options,
               .open = lmdb_open,
               .close = lmdb_close},
    .durability = KS_DURABILITY_POWER_CUT,
    .exclusion = KS_EXCLUSION_PROCESSES,
    .abilities = KS_BACKEND_ATOMIC | KS_BACKEND_CONCURRENT,
    .begin = lmdb_begin,
    .get = lmdb_get,
    .put = lmdb_put,
    .copy = lmdb_copy,
    .remove = lmdb_remove,
    .list = lmdb_list,
    .commit = lmdb_commit,
    .abort = lmdb_abort,
    .find_extension = lmdb_find_extension,
};

KS_PLUGIN_ENTRY(backend, lmdb, backend)
