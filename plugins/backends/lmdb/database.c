#include "database.h"

#include "common/files/lock.h"
#include "common/files/path.h"
#include "common/files/place.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT_KEY "keepsake"
#define FORMAT "1"

/* The file grows in whole steps, which are a multiple of every system's page. */
enum { SIZE_STEP = 64 * 1024, FIRST_SIZE = 4 * SIZE_STEP };
enum { TO_WRITE = MDB_NOSUBDIR | MDB_NOLOCK, TO_READ = TO_WRITE | MDB_RDONLY, FILE_MODE = 0666 };

/* On Windows a map for writing would pad a file that was cut short, and hide that it was. */
#ifdef _WIN32
enum { TO_CHECK_BEFORE_WRITING = TO_READ };
#else
enum { TO_CHECK_BEFORE_WRITING = TO_WRITE };
#endif

static MDB_val as_val(ks_span bytes)
{
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static ks_span as_span(MDB_val bytes)
{
    return (ks_span){bytes.mv_data, bytes.mv_size};
}

static struct files_io io_of(const struct database *database, ks_error **err)
{
    return (struct files_io){err, database->timeout_ms};
}

static ks_status refuse(const struct database *database, const char *why, ks_error **err)
{
    return ks_error_format(err, KS_UNAVAILABLE, NULL, "cannot use %s: %s", database->path, why);
}

/* LMDB's own codes are negative, and the rest are the system's. */
static ks_status check(const struct database *database, int code, const char *verb, ks_error **err)
{
    struct files_io io = io_of(database, err);
    return code < 0 ? refuse(database, mdb_strerror(code), err)
                    : files_check(&io, code, verb, database->path);
}

static void stop_reading(struct database *database)
{
    if (database->reader)
        mdb_txn_abort(database->reader);
    database->reader = NULL;
}

static void unmap(struct database *database)
{
    stop_reading(database);
    if (database->env)
        mdb_env_close(database->env);
    database->env = NULL;
}

static int map(struct database *database, const char *path, unsigned flags)
{
    unmap(database);
    int code = database->size > SIZE_MAX ? MDB_MAP_FULL : mdb_env_create(&database->env);
    if (!code)
        code = mdb_env_set_mapsize(database->env, (size_t)database->size);
    if (!code)
        code = mdb_env_open(database->env, path, flags, FILE_MODE);
    if (code)
        unmap(database);
    return code;
}

static int map_when_free(struct database *database, unsigned flags)
{
    struct files_io io = io_of(database, NULL);
    int code;
    do
        code = map(database, database->path, flags);
    while (files_retry(&io, code));
    return code;
}

/* Touching a page past the end of the file would raise SIGBUS. These two calls touch none. */
static bool is_cut_short(const struct database *database)
{
    MDB_envinfo info;
    MDB_stat pages;
    mdb_env_info(database->env, &info);
    mdb_env_stat(database->env, &pages);
    return info.me_last_pgno >= database->size / pages.ms_psize;
}

static size_t last_transaction(const struct database *database)
{
    MDB_envinfo info;
    mdb_env_info(database->env, &info);
    return info.me_last_txnid;
}

static ks_status check_format(const struct database *database, ks_error **err)
{
    ks_span format = {0};
    ks_status status = database_get(database, ks_span_of(FORMAT_KEY), &format, err);
    if (status == KS_MISSING)
        return refuse(database, "it is another program's database", err);
    if (status == KS_OK && ks_span_compare(format, ks_span_of(FORMAT)))
        return refuse(database, "a later version of Keepsake made it", err);
    return status;
}

static ks_status start_reading(struct database *database, ks_error **err)
{
    /* LMDB would take this for a new database, and the saves that it held for never made. */
    if (database->size == 0)
        return refuse(database, "it is empty, so it was cut short", err);
    int code = map_when_free(database, database->writable ? TO_CHECK_BEFORE_WRITING : TO_READ);
    if (!code && is_cut_short(database))
        return refuse(database, "it was cut short", err);
    if (!code)
        code = mdb_txn_begin(database->env, NULL, MDB_RDONLY, &database->reader);
    if (!code)
        code = mdb_dbi_open(database->reader, NULL, 0, &database->records);
    return code ? check(database, code, "open", err) : check_format(database, err);
}

static bool has_no_lock_file(const struct database *database)
{
    struct files_info info;
    char *lock = files_place_lock(database->path);
    bool is_absent = lock && files_os_cause(files_os_inspect(lock, false, &info)) == FILES_ABSENT;
    free(lock);
    return is_absent;
}

static ks_status lock(struct database *database, struct files_io *io)
{
    ks_status status = files_lock(io, database->path, &database->lock);
    /* Nobody writes without a lock, so where there can be none it is safe to read. */
    if (!database->writable)
        return status != KS_OK && has_no_lock_file(database) ? KS_OK : status;
    if (status == KS_OK && database->lock == FILES_CLOSED)
        return refuse(database, "its file system has no locks", io->err);
    return status;
}

ks_status database_open(struct database *database, const char *path, bool writable,
                        uint32_t timeout_ms, ks_error **err)
{
    *database = (struct database){NULL, timeout_ms, writable, FILES_CLOSED};
    struct files_io io = io_of(database, err);
    struct files_info file;
    ks_status status = files_place_target(&io, path, &database->path);
    if (status == KS_OK && !writable)
        status = files_find_regular(&io, database->path, &file);
    if (status == KS_OK)
        status = lock(database, &io);
    if (status == KS_OK)
        status = files_find_regular(&io, database->path, &file);
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    database->size = file.size;
    return start_reading(database, err);
}

void database_close(struct database *database)
{
    unmap(database);
    if (database->lock != FILES_CLOSED)
        files_os_lock_close(database->lock);
    free(database->path);
}

ks_status database_get(const struct database *database, ks_span key, ks_span *record,
                       ks_error **err)
{
    MDB_val wanted = as_val(key), found = {0};
    int code = MDB_NOTFOUND;
    if (database->reader)
        code = mdb_get(database->reader, database->records, &wanted, &found);
    if (!code && found.mv_size > database->size)
        code = MDB_CORRUPTED;
    *record = as_span(found);
    return code == MDB_NOTFOUND ? KS_MISSING : check(database, code, "read", err);
}

ks_status database_walk(const struct database *database, ks_span prefix, database_visit_fn *visit,
                        void *user, ks_error **err)
{
    if (!database->reader)
        return KS_OK;
    MDB_cursor *cursor;
    int code = mdb_cursor_open(database->reader, database->records, &cursor);
    if (code)
        return check(database, code, "read", err);

    ks_status status = KS_OK;
    MDB_val key = as_val(prefix), record;
    for (MDB_cursor_op step = MDB_SET_RANGE; status == KS_OK; step = MDB_NEXT) {
        code = mdb_cursor_get(cursor, &key, &record, step);
        if (code || key.mv_size < prefix.size || memcmp(key.mv_data, prefix.data, prefix.size) != 0)
            break;
        ks_span rest = {(const char *)key.mv_data + prefix.size, key.mv_size - prefix.size};
        status = visit(user, rest, as_span(record));
    }
    mdb_cursor_close(cursor);
    return code && code != MDB_NOTFOUND ? check(database, code, "read", err) : status;
}

static int apply_one(MDB_txn *writer, MDB_dbi records, ks_span name, const ks_value *change)
{
    MDB_val key = as_val(name), record = as_val(ks_value_span(change));
    if (ks_value_kind(change) != KS_KIND_NULL)
        return mdb_put(writer, records, &key, &record, 0);
    int code = mdb_del(writer, records, &key, NULL);
    return code == MDB_NOTFOUND ? 0 : code;
}

static int apply(struct database *database, const ks_value *changes)
{
    MDB_txn *writer;
    int code = mdb_txn_begin(database->env, NULL, 0, &writer);
    if (code)
        return code;
    code = mdb_dbi_open(writer, NULL, 0, &database->records);
    for (size_t i = 0; !code && i < ks_value_count(changes); i++)
        code = apply_one(writer, database->records, ks_value_span(ks_object_key(changes, i)),
                         ks_value_at(changes, i));
    if (!code)
        return mdb_txn_commit(writer);
    mdb_txn_abort(writer);
    return code;
}

/* LMDB calls a short write EIO. If the disk is full, the next write, however small, says so. */
static ks_status explain(const struct database *database, int code, ks_error **err)
{
    static const char page[4096];
    struct files_io io = io_of(database, NULL);
    char *probe = code > 0 ? files_place_staged(database->path, "") : NULL;
    bool is_full = probe && files_write(&io, probe, NULL, (ks_span){page, sizeof page}) == KS_FULL;
    if (probe)
        files_os_remove(probe);
    free(probe);
    if (is_full)
        return ks_error_format(err, KS_FULL, NULL, "cannot write %s: the disk is full",
                               database->path);
    return check(database, code, "write", err);
}

static int make_in(struct database *database, struct files_io *io, const char *staged,
                   const ks_value *first_records)
{
    database->size = FIRST_SIZE;
    int code = map(database, staged, TO_WRITE);
    if (!code)
        code = apply(database, first_records);
    unmap(database);
    if (!code)
        code = files_os_extend(staged, database->size);
    if (code)
        return code;
    do
        code = files_os_rename(staged, database->path);
    while (files_retry(io, code));
    return code;
}

/* Under another name, since LMDB can never open a file that it made only half of. */
static ks_status create(struct database *database, ks_error **err)
{
    struct files_io io = io_of(database, err);
    char *staged = files_place_staged(database->path, "");
    ks_value *mark = ks_value_new_members(&(ks_member){FORMAT_KEY, ks_value_new_text(FORMAT)}, 1);
    ks_status status = staged && mark ? files_remove(&io, staged) : KS_NO_MEMORY;
    int code = status == KS_OK ? make_in(database, &io, staged, mark) : 0;
    if (code) {
        status = explain(database, code, err);
        files_os_remove(staged);
    }
    ks_value_release(mark);
    free(staged);
    return status;
}

/* Whoever made the file may have been killed before it synced the folder. */
static ks_status sync_folder(const struct database *database, ks_error **err)
{
    struct files_io io = io_of(database, err);
    char *folder = files_path_parent(database->path);
    ks_status status = KS_NO_MEMORY;
    if (folder)
        status = files_check(&io, files_os_sync_folder(folder), "sync the folder", folder);
    free(folder);
    return status;
}

/*
 * The file grows before its map does. LMDB leaves a page unwritten if it freed it again, so a
 * sound file would otherwise sometimes look cut short.
 */
static int grow(struct database *database, const ks_value *changes)
{
    uint64_t more = database->size / 4;
    for (size_t i = 0; i < ks_value_count(changes); i++)
        more += ks_value_span(ks_value_at(changes, i)).size;
    database->size = (database->size + more) / SIZE_STEP * SIZE_STEP + SIZE_STEP;
    unmap(database);
    int code = files_os_extend(database->path, database->size);
    return code ? code : map_when_free(database, TO_WRITE);
}

/* A failure of the very last write may still have published the transaction. */
static ks_status find_outcome(struct database *database, size_t before, int code, ks_error **err)
{
    bool is_known = code < 0 || !map_when_free(database, TO_READ);
    if (code < 0 || (is_known && last_transaction(database) == before))
        return explain(database, code, err);
    ks_status status = is_known ? KS_UNSYNCED : KS_UNCERTAIN;
    char cause[256];
    files_os_describe(code, cause, sizeof cause);
    ks_error_format(
        err, status, NULL, "%s %s: %s", database->path,
        is_known ? "has changed, but could not be synced" : "may or may not have changed", cause);
    return status;
}

ks_status database_commit(struct database *database, const ks_value *changes,
                          bool *is_folder_synced, ks_error **err)
{
    stop_reading(database);
    ks_status status = KS_OK;
    if (!database->env) {
        *is_folder_synced = false;
        status = create(database, err);
    }
    if (status == KS_OK && !*is_folder_synced)
        status = sync_folder(database, err);
    if (status != KS_OK)
        return status;
    *is_folder_synced = true;

    unsigned flags = MDB_RDONLY;
    if (database->env)
        mdb_env_get_flags(database->env, &flags);
    int code = flags & MDB_RDONLY ? map_when_free(database, TO_WRITE) : 0;
    if (code)
        return check(database, code, "open", err);
    size_t before = last_transaction(database);
    while ((code = apply(database, changes)) == MDB_MAP_FULL)
        if ((code = grow(database, changes)))
            return check(database, code, "enlarge", err);
    return code ? find_outcome(database, before, code, err) : KS_OK;
}
