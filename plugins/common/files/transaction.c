#include "transaction.h"

#include "files.h"
#include "lock.h"
#include "path.h"
#include "place.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BESIDE_SUFFIX ".sav"

const ks_option files_options[] = {
    {"root", KS_KIND_TEXT, KS_OPTION_PATH, "the folder of the saves, made at the first write"},
    {"beside", KS_KIND_TEXT, KS_OPTION_PATH,
     "in place of root: keep one save, at this folder's real path plus .sav"},
    {"batches", KS_KIND_BOOL, 0,
     "allow several saves in one commit; release 1.0 refuses a manifest with this"},
    {0},
};

ks_status files_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    const ks_value *root = ks_object_get(options, "root");
    const ks_value *beside = ks_object_get(options, "beside");
    if (!root == !beside)
        return ks_error_set(err, KS_CONFIG, NULL,
                            "a file store needs exactly one of \"root\" and \"beside\"");
    bool batches = ks_value_get_bool(options, "/batches", false);
    if (batches && beside)
        return ks_error_set(err, KS_CONFIG, NULL,
                            "\"batches\" needs \"root\", since \"beside\" holds one save");
    ks_span folder = ks_value_span(root ? root : beside);
    if (!folder.size || strlen(folder.data) != folder.size)
        return ks_error_format(err, KS_CONFIG, NULL, "\"%s\" must be the path of a folder",
                               root ? "root" : "beside");

    struct files_store *store = malloc(sizeof *store);
    char *copy = files_path_add(folder.data, "");
    if (!store || !copy) {
        free(store);
        free(copy);
        return KS_NO_MEMORY;
    }
    /* With a separator after it, a link that leads nowhere would look like no folder at all. */
    for (size_t end = folder.size; end > 1 && !*files_path_name(copy) && copy[end - 2] != ':';)
        copy[--end] = '\0';
    *store = (struct files_store){copy, .beside = beside != NULL, .batches = batches};
    ks_status status = files_adopt_twin(store, call);
    if (status == KS_OK)
        *self = store;
    else
        files_close(store);
    return status;
}

bool files_holds_one_save(void *self)
{
    return ((const struct files_store *)self)->beside;
}

void files_close(void *self)
{
    struct files_store *store = self;
    ks_value_release(shared_pointer_load(&store->journal));
    free(shared_pointer_load(&store->twin));
    free(store->folder);
    free(store);
}

static ks_status get_address(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                             ks_error **err)
{
    const struct files_store *store = self;
    ks_buffer real = {0};
    const char *folder =
        files_real_path(store->folder, &real) == KS_OK ? ks_buffer_text(&real) : NULL;
    char *address =
        store->beside ? files_path_add(folder, BESIDE_SUFFIX) : files_path_join(folder, "", "");
    char *holder = store->beside ? files_path_parent(address) : files_path_add(folder, "");
    ks_status status = address && holder ? files_ignores_case(holder, ignores_case) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = ks_buffer_format(into, "%s", address);
    free(holder);
    free(address);
    ks_buffer_free(&real);
    return status;
}

static ks_status check_batches(void *self, ks_error **err)
{
    if (((const struct files_store *)self)->batches)
        return KS_OK;
    return ks_error_set(err, KS_UNSUPPORTED, NULL,
                        "a file store needs the option \"batches\": true");
}

static ks_status run_scrub(void *self, ks_call *call, const char *const *names, size_t count,
                           uint32_t flags, uint32_t timeout_ms, ks_error **err)
{
    if (flags & KS_SCRUB_ERASE)
        return files_erase(self, call, names, count, timeout_ms, err);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = files_scrub(self, call, names[i], timeout_ms, err);
    return status;
}

const void *files_find_extension(const char *name)
{
    static const ks_backend_batches batches = {check_batches};
    static const ks_backend_address address = {get_address};
    static const ks_backend_copies copies = {files_find_originals};
    static const ks_backend_histories histories = {files_list_histories};
    static const ks_backend_scrub scrub = {run_scrub, files_list_erasable};
    static const ks_backend_backups backups = {.history = 3};
    if (!strcmp(name, KS_EXTENSION_BACKUPS))
        return &backups;
    if (!strcmp(name, KS_EXTENSION_ADDRESS))
        return &address;
    if (!strcmp(name, KS_EXTENSION_BATCHES))
        return &batches;
    if (!strcmp(name, KS_EXTENSION_COPIES))
        return &copies;
    if (!strcmp(name, KS_EXTENSION_HISTORIES))
        return &histories;
    return !strcmp(name, KS_EXTENSION_SCRUB) ? &scrub : NULL;
}

struct files_io files_txn_io(const struct files_txn *txn, ks_error **err)
{
    return (struct files_io){err, txn->timeout_ms};
}

char *files_txn_root(const struct files_txn *txn)
{
    return txn->only_save ? files_path_parent(txn->only_save)
                          : files_path_add(txn->store->folder, "");
}

ks_status files_txn_journal(const struct files_txn *txn, struct files_io *io,
                            struct files_journal *journal)
{
    char *root = files_txn_root(txn);
    ks_status status = files_journal_open(journal, root);
    free(root);
    return status == KS_OK ? files_journal_read(journal, io, &txn->store->journal) : status;
}

static int by_name(const void *name, const void *save)
{
    return strcmp(name, ((const struct files_save *)save)->name);
}

struct files_save *files_txn_find(const struct files_txn *txn, const char *name)
{
    if (!txn->count || txn->only_save)
        return txn->saves;
    return bsearch(name, txn->saves, txn->count, sizeof *txn->saves, by_name);
}

struct files_change *files_save_change(const struct files_save *save, const char *entry)
{
    struct files_change *change = save->changes;
    while (change && ks_span_compare(ks_span_of(change->entry), ks_span_of(entry)))
        change = change->next;
    return change;
}

ks_status files_txn_save(const struct files_txn *txn, const char *name, char **path, ks_error **err)
{
    const char *fault = txn->only_save ? NULL : files_name_fault(name);
    if (fault)
        return ks_error_format(err, KS_CONFIG, NULL, "\"%s\" cannot be a save's file name: %s",
                               name, fault);
    *path = txn->only_save ? files_path_add(txn->only_save, "")
                           : files_path_join(txn->store->folder, name, "");
    return *path ? KS_OK : KS_NO_MEMORY;
}

ks_status files_entry_path(const char *history, const char *entry, char **path, ks_error **err)
{
    if (!files_is_entry(entry))
        return ks_error_format(err, KS_CONFIG, NULL, "\"%s\" cannot name a history entry", entry);
    *path = files_path_join(history, entry, "");
    return *path ? KS_OK : KS_NO_MEMORY;
}

static ks_status find_only_save(struct files_txn *txn, struct files_io *io)
{
    const char *folder = txn->store->folder;
    char *real = NULL;
    ks_status status = files_check(io, files_os_resolve(folder, &real), "find the folder", folder);
    if (status != KS_OK)
        return status;
    txn->only_save = files_path_add(real, BESIDE_SUFFIX);
    free(real);
    return txn->only_save ? KS_OK : KS_NO_MEMORY;
}

/* The writer that we waited for may have removed a link, so the target is found again after. */
static ks_status lock_target(struct files_save *save, ks_call *call, struct files_io *io)
{
    ks_status status = KS_OK;
    for (bool settled = false; status == KS_OK && !settled;) {
        char *locked = save->target;
        save->target = NULL;
        files_unlock(&save->lock);
        status = files_lock_between_batches(call, io, locked, &save->lock);
        if (status == KS_OK)
            status = files_place_target(io, save->path, &save->target);
        settled = status == KS_OK && !strcmp(locked, save->target);
        free(locked);
    }
    return status;
}

ks_status files_save_open(const struct files_txn *txn, struct files_io *io, const char *name,
                          struct files_save *save)
{
    *save = (struct files_save){name, .lock = FILES_CLOSED};
    ks_status status = files_txn_save(txn, name, &save->path, io->err);
    if (status != KS_OK)
        return status;
    save->history = files_place_history(save->path);
    if (!save->history)
        return KS_NO_MEMORY;
    do
        status = files_place_target(io, save->path, &save->target);
    while (files_look_again(io, save->path, save->path, &status));
    return status;
}

ks_status files_save_lock(const struct files_txn *txn, ks_call *call, struct files_io *io,
                          struct files_save *save)
{
    ks_status status = lock_target(save, call, io);
    save->is_writing = status == KS_OK;
    if (status != KS_OK || save->lock != FILES_CLOSED)
        return status;

    snprintf(save->tag, sizeof save->tag, ".%" PRIx32 "-%" PRIxPTR, files_os_process(),
             (uintptr_t)txn);
    return ks_call_warn(call, "this file system has no locks, so of two writers at the same "
                              "moment one may be lost");
}

static ks_status begin_writing(struct files_txn *txn, ks_call *call, struct files_io *io,
                               const char *const *names, size_t count)
{
    txn->saves = malloc(count * sizeof *txn->saves);
    ks_status status = txn->saves ? KS_OK : KS_NO_MEMORY;
    for (; status == KS_OK && txn->count < count; txn->count++)
        status = files_save_open(txn, io, names[txn->count], &txn->saves[txn->count]);
    if (status != KS_OK)
        return status;
    if (count > 1)
        return files_batch_begin(txn, call, io);

    status = files_save_lock(txn, call, io, txn->saves);
    if (status == KS_OK)
        files_tidy_after_locking(txn->saves, call);
    return status;
}

ks_status files_begin(void *self, ks_call *call, const char *const *names, size_t count,
                      uint32_t timeout_ms, void **begun, ks_error **err)
{
    ks_status status = count > 1 ? check_batches(self, err) : KS_OK;
    if (status != KS_OK)
        return status;
    struct files_txn *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    *txn = (struct files_txn){self, timeout_ms};

    struct files_io io = files_txn_io(txn, err);
    status = txn->store->beside ? find_only_save(txn, &io) : KS_OK;
    if (status == KS_OK && count)
        status = begin_writing(txn, call, &io, names, count);
    if (status == KS_OK)
        *begun = txn;
    else
        files_abort(txn, call);
    return status;
}

void files_change_discard(struct files_change *change)
{
    if (change->file != FILES_CLOSED)
        files_os_close(change->file);
    if (change->waiting)
        files_os_remove(change->staged);
    free(change->entry);
    free(change->path);
    free(change->folder);
    free(change->staged);
    free(change);
}

static void discard_changes(struct files_save *save)
{
    while (save->changes) {
        struct files_change *change = save->changes;
        save->changes = change->next;
        files_change_discard(change);
    }
}

void files_save_close(struct files_save *save)
{
    files_unlock(&save->lock);
    free(save->path);
    free(save->target);
    free(save->history);
}

void files_abort(void *begun, ks_call *call)
{
    struct files_txn *txn = begun;
    for (size_t i = 0; i < txn->count; i++) {
        struct files_save *save = &txn->saves[i];
        discard_changes(save);
        if (save->is_writing)
            files_tidy_before_unlocking(txn->store, save, call);
        files_save_close(save);
    }
    if (txn->batch)
        files_batch_end(txn->batch);
    free(txn->saves);
    free(txn->only_save);
    free(txn);
}
