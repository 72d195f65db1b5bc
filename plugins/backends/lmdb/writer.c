/* All that LMDB itself is asked to do. It happens under the lock, on checked pages. */
#include "internal.h"

#include "common/files/path.h"
#include "common/files/place.h"
#include "portable/endian.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* On macOS, an earlier release leaves a commit in the drive's cache. */
#ifdef __APPLE__
#define OLDEST_PATCH 36
#define NEEDED_LMDB "LMDB 0.9, from 0.9.36 on"
#else
#define OLDEST_PATCH 0
#define NEEDED_LMDB "LMDB 0.9"
#endif

/* 0.9.90 and later are the previews of 1.0, and write its files. */
#define IS_NEEDED_LMDB(major, minor, patch)                                                        \
    ((major) == 0 && (minor) == 9 && (patch) >= OLDEST_PATCH && (patch) < 90)
static_assert(IS_NEEDED_LMDB(MDB_VERSION_MAJOR, MDB_VERSION_MINOR, MDB_VERSION_PATCH),
              "the lmdb backend needs " NEEDED_LMDB);

/* The file grows in whole steps, which are a multiple of every system's page. */
enum { SIZE_STEP = 64 * 1024, FIRST_SIZE = 4 * SIZE_STEP, REBUILD_BATCH = 8 * 1024 * 1024 };

/* We sync a commit's header ourselves, together with its receipt. */
enum {
    TO_COMMIT = MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOMETASYNC,
    TO_REBUILD = TO_COMMIT | MDB_NOSYNC
};

/* A file that LMDB has open. Its map is as long as the file. */
struct output {
    const struct database *database;
    const char *path;
    unsigned flags;
    uint64_t size;
    MDB_env *env;
};

/* One of LMDB's transactions. */
struct filling {
    MDB_txn *txn;
    MDB_dbi keys;
    size_t page_size;
};

typedef int fill_fn(const struct filling *filling, void *user);

static MDB_val as_val(ks_span bytes)
{
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static uint64_t round_to_steps(uint64_t size)
{
    return size / SIZE_STEP * SIZE_STEP + SIZE_STEP;
}

static void unmap(struct output *output)
{
    if (output->env)
        mdb_env_close(output->env);
    output->env = NULL;
}

static int map(struct output *output)
{
    struct files_io io = {NULL, output->database->timeout_ms};
    int code;
    do {
        code = output->size > SIZE_MAX ? MDB_MAP_FULL : mdb_env_create(&output->env);
        if (!code)
            code = mdb_env_set_mapsize(output->env, (size_t)output->size);
        if (!code)
            code = system_open_env(output->env, output->path, output->flags);
        if (code)
            unmap(output);
    } while (files_retry(&io, code));
    return code;
}

/*
 * The file grows before its map does. LMDB leaves a page unwritten if it freed it again, so a
 * sound file would otherwise sometimes look cut short.
 */
static int resize(struct output *output, uint64_t size)
{
    unmap(output);
    output->size = size;
    int code = files_os_extend(output->path, size);
    return code ? code : map(output);
}

static int try_to_commit(const struct output *output, fill_fn *fill, void *user)
{
    struct filling filling = {0};
    MDB_stat about = {0};
    int code = mdb_txn_begin(output->env, NULL, 0, &filling.txn);
    if (code)
        return code;
    code = mdb_dbi_open(filling.txn, NULL, 0, &filling.keys);
    if (!code)
        code = mdb_stat(filling.txn, filling.keys, &about);
    filling.page_size = about.ms_psize;
    if (!code)
        code = fill(&filling, user);
    if (!code)
        return mdb_txn_commit(filling.txn);
    mdb_txn_abort(filling.txn);
    return code;
}

/* `bytes` is about how much `fill` adds. It is called again whenever the file has had to grow. */
static int commit_growing(struct output *output, uint64_t bytes, fill_fn *fill, void *user)
{
    int code;
    while ((code = try_to_commit(output, fill, user)) == MDB_MAP_FULL)
        if ((code = resize(output, round_to_steps(output->size + output->size / 4 + bytes))))
            break;
    return code;
}

static int put(const struct filling *filling, ks_span key, const void *bytes, size_t size)
{
    MDB_val name = as_val(key), value = as_val((ks_span){bytes, size});
    return mdb_put(filling->txn, filling->keys, &name, &value, 0);
}

static int remove_key(const struct filling *filling, ks_span key)
{
    MDB_val name = as_val(key);
    int code = mdb_del(filling->txn, filling->keys, &name, NULL);
    return code == MDB_NOTFOUND ? 0 : code;
}

static int put_witness(const struct filling *filling, ks_span key, struct witness witness)
{
    char room[LONGEST_KEY];
    return put(filling, witness_key(key, room), &witness, sizeof witness);
}

/* Make room for a record. The caller fills it in before any other call. */
static int put_record(const struct filling *filling, ks_span key, size_t size, unsigned flags,
                      char **record, size_t *overflow)
{
    MDB_val name = as_val(key), value = {size, NULL};
    int code = mdb_put(filling->txn, filling->keys, &name, &value, flags | MDB_RESERVE);
    *record = value.mv_data;
    *overflow = 0;
    /* Only the start of the page, just before the record, tells where LMDB has put it. */
    struct page_start start;
    if (!code && size > filling->page_size / 4) {
        memcpy(&start, *record - sizeof start, sizeof start);
        if (start.kind & PAGE_OVERFLOW &&
            start.run == (size + sizeof start - 1) / filling->page_size + 1)
            *overflow = start.number;
    }
    return code;
}

static int put_total(const struct filling *filling, uint64_t sum)
{
    struct total total = {mdb_txn_id(filling->txn), sum};
    return put(filling, ks_span_of(TOTAL_KEY), &total, sizeof total);
}

files_code writer_write(MDB_env *env, uint64_t offset, const void *bytes, size_t size)
{
    files_code code = 0;
    for (size_t done = 0, moved = 0; !code && done < size; done += moved)
        code = system_write_at(env, offset + done, (const char *)bytes + done, size - done, &moved);
    return code;
}

/* The copy beside the newer header goes first: that one says whose commit the header is. */
static files_code write_receipt(MDB_env *env, size_t page_size, struct receipt *receipt)
{
    size_t newer = (size_t)(head_newer(receipt->headers) - receipt->headers);
    receipt_sign(receipt);
    files_code code =
        writer_write(env, newer * page_size + RECEIPT_OFFSET, receipt, sizeof *receipt);
    return code ? code
                : writer_write(env, !newer * page_size + RECEIPT_OFFSET, receipt, sizeof *receipt);
}

/* Read back what LMDB has committed, and describe it. False if that cannot be done. */
static bool make_receipt(struct pager *pager, struct receipt *receipt, struct free_list *free)
{
    struct header_page pages[HEADER_PAGES];
    pager_forget(pager);
    head_read(pager, pages);
    for (size_t i = 0; i < HEADER_PAGES; i++)
        receipt->headers[i] = pages[i].header;
    free_list_read(pager, head_newer(receipt->headers), free);
    receipt->free_list_checksum = free->checksum;
    return free->is_sound && !pager->read_failure && !pager->is_short_of_memory;
}

static ks_status check_version(const struct database *database, ks_error **err)
{
    int major, minor, patch;
    mdb_version(&major, &minor, &patch);
    if (IS_NEEDED_LMDB(major, minor, patch))
        return KS_OK;
    return ks_error_format(err, KS_UNAVAILABLE, NULL,
                           "cannot write %s: it needs %s, and the library here is %d.%d.%d",
                           database->path, NEEDED_LMDB, major, minor, patch);
}

static struct output output_of(const struct database *database)
{
    return (struct output){database, database->target, TO_COMMIT, database->pager.size,
                           database->env};
}

ks_status writer_open(struct database *database, ks_error **err)
{
    if (database->env)
        return KS_OK;
    struct output output = output_of(database);
    ks_status status = check_version(database, err);
    if (status == KS_OK)
        status = database_check(database, map(&output), "open", err);
    database->env = output.env;
    return status;
}

void writer_close(struct database *database)
{
    if (database->env)
        mdb_env_close(database->env);
    database->env = NULL;
}

/* Having made a change ourselves, we need not forget the file. An unknown stamp sees that we do. */
static void note_own_change(struct database *database, bool is_known)
{
    struct file_stamp stamp;
    for (size_t i = 0; i < HEADER_PAGES; i++) {
        database->header_pages[i].header = database->head.receipt.headers[i];
        database->header_pages[i].receipt = database->head.receipt;
    }
    if (is_known && !system_stamp(database->path, &stamp) &&
        stamp.device == database->stamp.device && stamp.number == database->stamp.number &&
        stamp.size == database->pager.size)
        database->stamp = stamp;
    else
        database->stamp.size = UINT64_MAX;
}

int writer_finish(struct database *database)
{
    files_code written =
        write_receipt(database->env, database->pager.page_size, &database->head.receipt);
    int code = mdb_env_sync(database->env, true);
    note_own_change(database, !written && !code);
    return code ? code : written;
}

/* LMDB calls a short write EIO. If the disk is full, the next write, however small, says so. */
static ks_status explain(const struct database *database, int code, ks_error **err)
{
    static const char page[4096];
    struct files_io io = {NULL, database->timeout_ms};
    char *probe = code > 0 ? files_place_staged(database->target, "-probe") : NULL;
    bool is_full = probe && files_write(&io, probe, NULL, (ks_span){page, sizeof page}) == KS_FULL;
    if (probe)
        files_os_remove(probe);
    free(probe);
    if (is_full)
        return ks_error_format(err, KS_FULL, NULL, "cannot write %s: the disk is full",
                               database->path);
    return database_check(database, code, "write", err);
}

static ks_status report(const struct database *database, ks_status status, int code, ks_error **err)
{
    char cause[256];
    files_os_describe(code, cause, sizeof cause);
    ks_error_format(err, status, NULL, "%s %s: %s", database->path,
                    status == KS_UNSYNCED ? "has changed, but could not be synced"
                                          : "may or may not have changed",
                    cause);
    return status;
}

/* When LMDB fails to write a header it leaves a mixture of old and new there. Put the old back. */
static bool restore_headers(struct database *database)
{
    struct pager *pager = &database->pager;
    for (size_t i = 0; database->env && i < HEADER_PAGES; i++) {
        const struct header *before = &database->header_pages[i].header;
        struct header now;
        if ((!pager_read(pager, i * pager->page_size, &now, sizeof now) ||
             memcmp(&now, before, sizeof now) != 0) &&
            writer_write(database->env, i * pager->page_size, before, sizeof *before))
            return false;
    }
    return true;
}

struct committing {
    const struct commit *commit;
    const struct survey *survey;
};

static int renew_witnesses(const struct filling *filling, const struct survey *survey)
{
    MDB_cursor *cursor;
    int code = mdb_cursor_open(filling->txn, filling->keys, &cursor);
    if (code)
        return code;
    /* Nothing sorts after the witnesses. */
    MDB_val key, value;
    while (!(code = mdb_cursor_get(cursor, &key, &value, MDB_LAST)) &&
           key_starts_with((ks_span){key.mv_data, key.mv_size}, ks_span_of(WITNESS_PREFIX)))
        if ((code = mdb_cursor_del(cursor, 0)))
            break;
    mdb_cursor_close(cursor);
    for (size_t i = 0; !code && i < survey->count; i++) {
        const struct entry *entry = &survey->entries[i];
        code = put_witness(filling, entry->key,
                           (struct witness){entry->record.checksum, entry->record.overflow});
    }
    return code;
}

static int apply(const struct filling *filling, const struct change *change)
{
    char room[LONGEST_KEY], *record;
    size_t overflow;
    if (!change->record.data) {
        int code = remove_key(filling, change->key);
        return code ? code : remove_key(filling, witness_key(change->key, room));
    }
    int code = put_record(filling, change->key, change->record.size, 0, &record, &overflow);
    if (code)
        return code;
    memcpy(record, change->record.data, change->record.size);
    return put_witness(filling, change->key,
                       (struct witness){load_le(record, CHECKSUM_SIZE), overflow});
}

/* Removals go first, while the pages around them are still those that were checked for them. */
static int fill_commit(const struct filling *filling, void *user)
{
    const struct committing *self = user;
    const struct commit *commit = self->commit;
    int code = commit->renews_witnesses ? renew_witnesses(filling, self->survey) : 0;
    for (size_t i = 0; !code && i < commit->count; i++)
        if (!commit->changes[i].record.data)
            code = apply(filling, &commit->changes[i]);
    for (size_t i = 0; !code && i < commit->count; i++)
        if (commit->changes[i].record.data)
            code = apply(filling, &commit->changes[i]);
    return code ? code : put_total(filling, commit->sum);
}

/* A commit writes to the pages that stop being free, and leaves old bytes in those that start. */
static void note_unscrubbed(struct page_set *scrubbed, const struct page_set *before,
                            const struct page_set *after, size_t old_last, size_t new_last)
{
    for (size_t byte = 0; byte * 8 < scrubbed->count && byte * 8 < before->count; byte++)
        scrubbed->bits[byte] &= (uint8_t) ~(before->bits[byte] ^ after->bits[byte]);
    for (size_t number = old_last + 1; number <= new_last; number++)
        page_set_put(scrubbed, number, false);
}

/* The commit stands even with no receipt. The next reader then has to survey the file. */
static int finish_commit(struct database *database, const struct commit *commit)
{
    struct head *head = &database->head;
    struct receipt receipt = {.total = commit->sum, .scrubs = head->receipt.scrubs};
    struct free_list free;
    int code;
    if (make_receipt(&database->pager, &receipt, &free)) {
        const struct header *header = head_newer(receipt.headers);
        if (commit->free_pages)
            note_unscrubbed(&database->scrubbed, commit->free_pages, &free.pages,
                            head->header.last_page, header->last_page);
        else
            page_set_free(&database->scrubbed);
        *head = (struct head){*header, receipt, true, true, true};
        code = writer_finish(database);
    } else {
        code = mdb_env_sync(database->env, true);
        note_own_change(database, false);
    }
    free_list_free(&free);
    database_check_pager(database, NULL);
    return code;
}

/* Whoever made the file may have been killed before it synced the folder. */
static ks_status sync_folder(struct database *database, ks_error **err)
{
    if (database->is_folder_synced)
        return KS_OK;
    struct files_io io = {err, database->timeout_ms};
    char *folder = files_path_parent(database->target);
    ks_status status = KS_NO_MEMORY;
    if (folder)
        status = files_check(&io, files_os_sync_folder(folder), "sync the folder", folder);
    free(folder);
    database->is_folder_synced = status == KS_OK;
    return status;
}

ks_status writer_commit(struct database *database, const struct commit *commit, ks_error **err)
{
    ks_status status = sync_folder(database, err);
    if (status == KS_OK)
        status = writer_open(database, err);
    if (status != KS_OK)
        return status;

    uint64_t bytes = commit->renews_witnesses ? database->survey.keys.size : 0;
    for (size_t i = 0; i < commit->count; i++)
        bytes += commit->changes[i].record.size;
    struct output output = output_of(database);
    int code = commit_growing(&output, bytes, fill_commit,
                              &(struct committing){commit, &database->survey});
    database->env = output.env;
    database->pager.size = output.size;
    database_forget_survey(database);
    if (!code) {
        code = finish_commit(database, commit);
        return code ? report(database, KS_UNSYNCED, code, err) : KS_OK;
    }
    bool is_undone = restore_headers(database);
    note_own_change(database, false);
    database_check_pager(database, NULL);
    return is_undone ? explain(database, code, err) : report(database, KS_UNCERTAIN, code, err);
}

/* A new file takes its records in batches, since LMDB keeps a transaction's pages in memory. */
struct rebuilding {
    struct pager *source;
    const struct survey *survey;
    size_t *overflows; /* Where each record has gone. */
    size_t first;
    size_t end;
};

static int fill_records(const struct filling *filling, void *user)
{
    const struct rebuilding *self = user;
    for (size_t i = self->first; i < self->end; i++) {
        const struct entry *entry = &self->survey->entries[i];
        char *record;
        int code = put_record(filling, entry->key, CHECKSUM_SIZE + entry->record.size, MDB_APPEND,
                              &record, &self->overflows[i]);
        if (code)
            return code;
        store_le(record, CHECKSUM_SIZE, entry->record.checksum);
        if (!pager_read(self->source, entry->record.offset, record + CHECKSUM_SIZE,
                        entry->record.size))
            return self->source->read_failure ? self->source->read_failure : MDB_CORRUPTED;
    }
    return 0;
}

static int fill_rest(const struct filling *filling, void *user)
{
    const struct rebuilding *self = user;
    int code = put(filling, ks_span_of(FORMAT_KEY), FORMAT, strlen(FORMAT));
    if (!code)
        code = put_total(filling, self->survey->sum);
    for (size_t i = 0; !code && i < self->survey->count; i++) {
        const struct entry *entry = &self->survey->entries[i];
        code = put_witness(filling, entry->key,
                           (struct witness){entry->record.checksum, self->overflows[i]});
    }
    return code;
}

static int fill_new_file(struct output *output, struct rebuilding *self)
{
    int code = map(output);
    while (!code && self->end < self->survey->count) {
        uint64_t bytes = 0;
        for (self->first = self->end; self->end < self->survey->count && bytes < REBUILD_BATCH;)
            bytes += LONGEST_KEY + self->survey->entries[self->end++].record.size;
        code = commit_growing(output, bytes, fill_records, self);
    }
    if (!code)
        code = commit_growing(output, self->survey->keys.size, fill_rest, self);
    if (code)
        return code;

    MDB_envinfo info;
    MDB_stat about;
    mdb_env_info(output->env, &info);
    mdb_env_stat(output->env, &about);
    uint64_t size = round_to_steps((uint64_t)(info.me_last_pgno + 1) * about.ms_psize);
    return resize(output, size > FIRST_SIZE ? size : FIRST_SIZE);
}

static int sign_new_file(const struct output *output, struct pager *pager, uint64_t sum)
{
    struct receipt receipt = {.total = sum};
    struct free_list free;
    int code = files_os_open(output->path, &pager->file, &pager->size);
    if (code)
        return code;
    if (make_receipt(pager, &receipt, &free))
        code = write_receipt(output->env, pager->page_size, &receipt);
    free_list_free(&free);
    pager_set_page_size(pager, 0);
    files_os_close(pager->file);
    return code ? code : mdb_env_sync(output->env, true);
}

static ks_status stage(struct database *database, const char *staged, ks_error **err)
{
    struct files_io io = {err, database->timeout_ms};
    struct files_info old;
    ks_status status = database->exists ? files_find(&io, database->target, &old) : KS_OK;
    if (status == KS_OK)
        status = files_write(&io, staged, database->exists ? &old : NULL, (ks_span){0});
    if (status != KS_OK)
        return status;

    struct output output = {database, staged, TO_REBUILD, FIRST_SIZE};
    struct rebuilding rebuilding = {&database->pager, &database->survey};
    rebuilding.overflows = malloc((database->survey.count + 1) * sizeof *rebuilding.overflows);
    struct pager *pager = calloc(1, sizeof *pager);
    int code = 0;
    if (!rebuilding.overflows || !pager)
        status = KS_NO_MEMORY;
    else if (!(code = fill_new_file(&output, &rebuilding)))
        code = sign_new_file(&output, pager, database->survey.sum);
    unmap(&output);
    free(pager);
    free(rebuilding.overflows);
    return code ? explain(database, code, err) : status;
}

/* Under another name, so that a kill or a power cut leaves the old file or the new one, whole. */
ks_status writer_rebuild(struct database *database, ks_error **err)
{
    struct files_io io = {err, database->timeout_ms};
    char *staged = files_place_staged(database->target, "");
    ks_status status = staged ? check_version(database, err) : KS_NO_MEMORY;
    /* A file that we may not write is not ours to replace either. */
    if (status == KS_OK && database->exists)
        status = database_check(database, system_try_writing(database->target), "open", err);
    if (status == KS_OK)
        status = stage(database, staged, err);
    if (status == KS_OK) {
        database_forget(database);
        files_code code;
        do
            code = files_os_rename(staged, database->target);
        while (files_retry(&io, code));
        status = database_check(database, code, "replace", err);
    }
    if (status != KS_OK && staged)
        files_os_remove(staged);
    free(staged);
    database_check_pager(database, NULL);
    if (status == KS_OK)
        status = database_refresh(database, err);
    if (status != KS_OK)
        return status;
    database->is_folder_synced = false;
    return database->exists ? sync_folder(database, err)
                            : database_refuse(database, "it has gone", err);
}
