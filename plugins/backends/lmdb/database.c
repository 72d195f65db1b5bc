/*
 * Transactions, and reading.
 *
 * A reader takes no lock. It reads, and then looks whether the file is still as it was; if not, it
 * reads again. Only when something is amiss does it lock the file, since a commit in progress and
 * damage look alike. A writer holds the lock throughout.
 *
 * LMDB's own locking breaks if a process opens a file twice, and ties a writer to its thread, so
 * the lock is ours.
 */
#include "internal.h"

#include "common/files/lock.h"
#include "common/files/place.h"
#include "portable/xxh64.h"

#include <stdlib.h>
#include <string.h>

enum { TRIES_WITHOUT_LOCK = 4 };

ks_status database_refuse(const struct database *database, const char *why, ks_error **err)
{
    return ks_error_format(err, KS_UNAVAILABLE, NULL, "cannot use %s: %s", database->path, why);
}

/* LMDB's own codes are negative, and the rest are the system's. */
ks_status database_check(const struct database *database, int code, const char *verb,
                         ks_error **err)
{
    struct files_io io = {err, database->timeout_ms};
    return code < 0 ? database_refuse(database, mdb_strerror(code), err)
                    : files_check(&io, code, verb, database->path);
}

ks_status database_check_pager(struct database *database, ks_error **err)
{
    struct pager *pager = &database->pager;
    ks_status status = pager->is_short_of_memory
                           ? KS_NO_MEMORY
                           : database_check(database, pager->read_failure, "read", err);
    pager->is_short_of_memory = false;
    pager->read_failure = 0;
    return status;
}

struct database *database_new(const char *path)
{
    struct database *database = calloc(1, sizeof *database);
    if (database) {
        database->path = path;
        database->lock = database->pager.file = FILES_CLOSED;
    }
    return database;
}

static void close_file(struct database *database)
{
    writer_close(database);
    if (database->pager.file != FILES_CLOSED)
        files_os_close(database->pager.file);
    database->pager.file = FILES_CLOSED;
}

void database_forget_survey(struct database *database)
{
    survey_free(&database->survey);
    database->is_surveyed = false;
}

void database_forget(struct database *database)
{
    close_file(database);
    database_forget_survey(database);
    pager_forget(&database->pager);
    page_set_free(&database->scrubbed);
    database->exists = database->knows_head = false;
}

void database_free(struct database *database)
{
    if (!database)
        return;
    database_forget(database);
    pager_set_page_size(&database->pager, 0);
    free(database);
}

static ks_status open_file(struct database *database, struct files_io *io)
{
    struct files_info info;
    ks_status status = files_find_regular(io, database->path, &info);
    if (status != KS_OK)
        return status;
    files_handle file;
    files_code code;
    do
        code = files_os_open(database->path, &file, &info.size);
    while (files_retry(io, code));
    if (!code)
        database->pager.file = file;
    return files_check(io, code, "open", database->path);
}

/* The stamp is taken first, so that a file that is replaced meanwhile is noticed the next time. */
static ks_status look(struct database *database, bool *is_same, ks_error **err)
{
    struct files_io io = {err, database->timeout_ms};
    struct file_stamp stamp = {0};
    struct header_page pages[HEADER_PAGES];
    files_code code;
    do
        code = system_stamp(database->path, &stamp);
    while (files_retry(&io, code));
    *is_same = !code && database->exists && memcmp(&stamp, &database->stamp, sizeof stamp) == 0;
    if (!*is_same)
        database_forget(database);
    if (code || stamp.device != database->stamp.device || stamp.number != database->stamp.number)
        database->is_folder_synced = false;

    ks_status status = database->pager.file == FILES_CLOSED ? open_file(database, &io) : KS_OK;
    if (status != KS_OK)
        return status;
    /* Another program made the file between the two calls. */
    if (files_os_cause(code) == FILES_ABSENT)
        code = system_stamp(database->path, &stamp);
    if (code)
        return files_check(&io, code, "reach", database->path);

    database->pager.size = stamp.size;
    head_read(&database->pager, pages);
    status = database_check_pager(database, err);
    ks_span now = {(const char *)pages, sizeof pages};
    ks_span before = {(const char *)database->header_pages, sizeof pages};
    if (status != KS_OK || (*is_same && ks_span_compare(now, before) == 0))
        return status;
    if (*is_same) {
        database_forget(database);
        return look(database, is_same, err);
    }
    database->exists = true;
    database->stamp = stamp;
    memcpy(database->header_pages, pages, sizeof pages);
    database->knows_head = head_accept(&database->pager, pages, &database->head);
    return KS_OK;
}

/* Catch up with the file. `is_same` says that what was known of it was still true. */
static ks_status refresh(struct database *database, bool *is_same, ks_error **err)
{
    ks_status status = look(database, is_same, err);
    if (status != KS_OK) {
        database_forget(database);
        *is_same = false;
    }
    return status == KS_MISSING ? KS_OK : status;
}

ks_status database_refresh(struct database *database, ks_error **err)
{
    bool is_same;
    ks_status status = refresh(database, &is_same, err);
    /* Pages that were sound when they were read may have been damaged since. */
    pager_forget(&database->pager);
    if (status != KS_OK || !database->exists || database->knows_head)
        return status;
    /* LMDB would take this for a new database, and the saves that it held for never made. */
    if (database->pager.size == 0)
        return database_refuse(database, "it is empty, so it was cut short", err);

    const char *refusal = head_deduce(&database->pager, database->header_pages, &database->head);
    status = database_check_pager(database, err);
    if (status == KS_OK && refusal)
        status = database_refuse(database, refusal, err);
    database->knows_head = status == KS_OK;
    return status;
}

static bool has_no_lock_file(const struct database *database)
{
    struct files_info info;
    char *lock = files_place_lock(database->target);
    bool is_absent = lock && files_os_cause(files_os_inspect(lock, false, &info)) == FILES_ABSENT;
    free(lock);
    return is_absent;
}

static ks_status take_lock(struct database *database, struct files_io *io)
{
    ks_status status = files_lock(io, database->target, &database->lock);
    if (database->writable)
        return status == KS_OK && database->lock == FILES_CLOSED
                   ? database_refuse(database, "its file system has no locks", io->err)
                   : status;
    /* Nobody writes without a lock, so where there can be none it is safe to read. */
    if (status == KS_OK || !has_no_lock_file(database))
        return status;
    if (io->err) {
        ks_error_free(*io->err);
        *io->err = NULL;
    }
    return KS_OK;
}

static void unlock(struct database *database)
{
    if (database->lock != FILES_CLOSED)
        files_os_lock_close(database->lock);
    database->lock = FILES_CLOSED;
    free(database->target);
    database->target = NULL;
}

static ks_status lock(struct database *database, ks_error **err)
{
    if (database->target)
        return KS_OK;
    /* On Windows, an open file would keep the lock's holder from replacing it. */
    if (!system_replaces_open_files)
        close_file(database);
    struct files_io io = {err, database->timeout_ms};
    ks_status status = files_place_target(&io, database->path, &database->target);
    if (status == KS_OK)
        status = take_lock(database, &io);
    if (status == KS_OK)
        status = database_refresh(database, err);
    if (status != KS_OK)
        unlock(database);
    return status;
}

ks_status database_begin(struct database *database, bool writable, uint32_t timeout_ms,
                         ks_error **err)
{
    database->writable = writable;
    database->timeout_ms = timeout_ms;
    if (!writable)
        return KS_OK;
    database_forget_survey(database);
    return lock(database, err);
}

void database_end(struct database *database)
{
    if (!system_replaces_open_files)
        close_file(database);
    unlock(database);
}

ks_status database_survey(struct database *database, ks_error **err)
{
    if (database->is_surveyed)
        return KS_OK;
    const char *refusal;
    ks_status status = survey_make(&database->pager, &database->head, &database->survey, &refusal);
    database->is_surveyed = status == KS_OK;
    /* A page that the disk cannot read need not keep the others from being used. */
    ks_status failure = database_check_pager(database, status == KS_OK ? NULL : err);
    if (status == KS_OK)
        return KS_OK;
    return failure != KS_OK ? failure : database_refuse(database, refusal, err);
}

/* Find a key whose value has a fixed size. */
static ks_status find_value(struct database *database, ks_span key, void *into, size_t size)
{
    const struct page *leaf;
    struct node node;
    ks_status status = tree_find(&database->pager, &database->head.header, key, &leaf, &node);
    if (status != KS_OK)
        return status;
    if (node.overflow || node.size != size)
        return KS_DAMAGED;
    memcpy(into, leaf->bytes + node.position, size);
    return KS_OK;
}

static bool can_trust_witnesses(struct database *database)
{
    const struct head *head = &database->head;
    struct total total;
    return database->knows_head && head->has_receipt && head->is_sound &&
           find_value(database, ks_span_of(TOTAL_KEY), &total, sizeof total) == KS_OK &&
           total.commit == head->header.commit && total.sum == head->receipt.total;
}

ks_status database_find(struct database *database, ks_span key, struct record *record,
                        struct witness *witness)
{
    if (!can_trust_witnesses(database))
        return KS_DAMAGED;
    char room[LONGEST_KEY];
    const struct page *leaf;
    struct node node;
    ks_status vouched = find_value(database, witness_key(key, room), witness, sizeof *witness);
    ks_status status = tree_find(&database->pager, &database->head.header, key, &leaf, &node);
    if (status != vouched)
        return KS_DAMAGED;
    if (status == KS_OK && (!record_locate(&database->pager, leaf, &node, record) ||
                            record->checksum != witness->checksum))
        return KS_DAMAGED;
    return status;
}

/* One attempt at a reading. It answers KS_DAMAGED if only a survey can tell, and there is none. */
typedef ks_status reading_fn(struct database *database, void *reading);

static ks_status attempt(struct database *database, reading_fn *read, void *reading)
{
    database_check_pager(database, NULL);
    return database->exists ? read(database, reading) : KS_MISSING;
}

/* Why a survey could not answer. One that met a failing disk is not kept, as that may pass. */
static ks_status blame(struct database *database, ks_status status, const char *what,
                       ks_error **err)
{
    files_code code = database->survey.read_failure;
    if (code) {
        database_forget_survey(database);
        char cause[256];
        files_os_describe(code, cause, sizeof cause);
        return ks_error_format(err, status, NULL, "cannot read %s: %s", database->path, cause);
    }
    bool is_cut = database->head.header.last_page >= pager_page_count(&database->pager);
    return ks_error_format(err, status, NULL, "%s %s, and %s", database->path,
                           is_cut ? "was cut short" : "is damaged", what);
}

/* KS_UNAVAILABLE from `read` is passed on for the caller to explain, with `is_hidden` set. */
static ks_status read_steadily(struct database *database, reading_fn *read, void *reading,
                               bool *is_hidden, ks_error **err)
{
    ks_status status = KS_DAMAGED;
    *is_hidden = false;
    for (int tries = 0; !database->target && tries < TRIES_WITHOUT_LOCK; tries++) {
        bool was_open = database->pager.file != FILES_CLOSED, is_same;
        status = was_open ? attempt(database, read, reading) : KS_DAMAGED;
        ks_status failure = refresh(database, &is_same, err);
        if (failure != KS_OK || !database->exists)
            return failure != KS_OK ? failure : KS_MISSING;
        if (was_open && is_same && (status == KS_OK || status == KS_MISSING))
            return status;
        if (was_open && is_same)
            break;
    }

    ks_status failure = lock(database, err);
    if (failure == KS_OK && (status = attempt(database, read, reading)) == KS_DAMAGED) {
        database_check_pager(database, NULL);
        failure = database_survey(database, err);
        if (failure == KS_OK)
            status = attempt(database, read, reading);
    }
    if (failure == KS_OK && status != KS_OK && status != KS_MISSING)
        failure = database_check_pager(database, err);
    *is_hidden = failure == KS_OK && status == KS_UNAVAILABLE;
    return failure == KS_OK ? status : failure;
}

struct fetching {
    ks_span key;
    struct request request;
    struct record *record;
    ks_buffer *into;
    size_t start;
};

static ks_status find_in_survey(struct database *database, ks_span key, struct record *record)
{
    const struct entry *entry = survey_find(&database->survey, key);
    database_check_pager(database, NULL);
    if (!entry)
        return database->survey.knows_every_key ? KS_MISSING : KS_UNAVAILABLE;
    *record = entry->record;
    return entry->is_lost ? KS_UNAVAILABLE : KS_OK;
}

static ks_status fetch(struct database *database, void *reading)
{
    struct fetching *self = reading;
    struct witness witness;
    self->into->size = self->start;
    ks_status status = database_find(database, self->key, self->record, &witness);
    if (status == KS_DAMAGED && database->is_surveyed)
        status = find_in_survey(database, self->key, self->record);
    if (status != KS_OK)
        return status;

    size_t size = request_size(self->request, self->record);
    char *room = size ? ks_buffer_reserve(self->into, size) : NULL;
    if (size && !room)
        return KS_NO_MEMORY;
    if (!pager_read(&database->pager, self->record->offset, room, size))
        return KS_UNAVAILABLE;
    self->into->size += size;
    return KS_OK;
}

ks_status database_get(struct database *database, ks_span key, struct request request,
                       struct record *record, ks_buffer *into, ks_error **err)
{
    struct fetching fetching = {key, request, record, into, into->size};
    bool is_hidden;
    ks_status status = read_steadily(database, fetch, &fetching, &is_hidden, err);
    if (status != KS_OK)
        into->size = fetching.start;
    return is_hidden ? blame(database, status, "this save may be in the part that is lost", err)
                     : status;
}

/* Keys are gathered first, since a reading may have to start again. */
struct gathering {
    struct walk walk;
    struct pager *pager;
    ks_span prefix;
    ks_buffer *found; /* For each key a struct gathered, and then its bytes. NULL only adds up. */
    uint64_t sum;
    bool has_flaw;
};

struct gathered {
    size_t key_size;
    size_t size;
};

static void gather(struct gathering *self, ks_span key, size_t size)
{
    ks_span rest = {key.data + self->prefix.size, key.size - self->prefix.size};
    self->sum += xxh64(rest);
    if (self->found) {
        ks_buffer_append(self->found, &(struct gathered){rest.size, size}, sizeof(struct gathered));
        ks_buffer_append(self->found, rest.data, rest.size);
    }
}

static bool may_hold_prefix(struct walk *walk, const struct branch *at)
{
    const struct gathering *self = (struct gathering *)walk;
    return range_has(at->range, self->prefix) ||
           (at->range.low.data && key_starts_with(at->range.low, self->prefix));
}

static void gather_page(struct walk *walk, const struct branch *at, const struct page *page,
                        bool is_sound)
{
    struct gathering *self = (struct gathering *)walk;
    self->has_flaw |= !is_sound;
    for (size_t i = 0; is_sound && page->start.kind == PAGE_LEAF && i < page->count; i++) {
        struct node node = page_node(self->pager, page, i);
        if (key_starts_with(node.key, self->prefix))
            gather(self, node.key, node.size < CHECKSUM_SIZE ? 0 : node.size - CHECKSUM_SIZE);
    }
}

static ks_status gather_keys(struct database *database, void *reading)
{
    struct gathering *keys = reading;
    char room[LONGEST_KEY];
    struct gathering witnesses = {keys->walk, keys->pager, witness_key(keys->prefix, room)};
    *keys = (struct gathering){keys->walk, keys->pager, keys->prefix, keys->found};
    keys->found->size = 0;
    if (can_trust_witnesses(database)) {
        tree_walk(keys->pager, tree_root(&database->head.header, false), &keys->walk);
        tree_walk(keys->pager, tree_root(&database->head.header, false), &witnesses.walk);
        if (!keys->has_flaw && !witnesses.has_flaw && keys->sum == witnesses.sum)
            return KS_OK;
    }
    if (!database->is_surveyed)
        return KS_DAMAGED;

    const struct survey *survey = &database->survey;
    database_check_pager(database, NULL);
    keys->found->size = 0;
    for (size_t i = survey_seek(survey, keys->prefix);
         i < survey->count && key_starts_with(survey->entries[i].key, keys->prefix); i++)
        gather(keys, survey->entries[i].key, survey->entries[i].record.size);
    return survey->knows_every_key ? KS_OK : KS_UNAVAILABLE;
}

static ks_status visit_gathered(ks_span found, database_visit_fn *visit, void *user)
{
    ks_status status = KS_OK;
    for (size_t at = 0; status == KS_OK && at < found.size;) {
        struct gathered item;
        memcpy(&item, found.data + at, sizeof item);
        status = visit(user, (ks_span){found.data + at + sizeof item, item.key_size}, item.size);
        at += sizeof item + item.key_size;
    }
    return status;
}

ks_status database_list(struct database *database, ks_span prefix, database_visit_fn *visit,
                        void *user, ks_error **err)
{
    ks_buffer found = {0};
    struct gathering keys = {{may_hold_prefix, gather_page}, &database->pager, prefix, &found};
    bool is_hidden;
    ks_status status = read_steadily(database, gather_keys, &keys, &is_hidden, err);
    if (status == KS_OK || is_hidden)
        status = found.failed ? KS_NO_MEMORY : visit_gathered(ks_buffer_span(&found), visit, user);
    ks_buffer_free(&found);
    if (status == KS_OK && is_hidden)
        return blame(database, KS_DAMAGED, "it may hold more saves than could be found", err);
    return status == KS_MISSING && !database->exists ? KS_OK : status;
}
