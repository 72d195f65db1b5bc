/* Staging: all the work of a write that nobody else can see yet. */
#include "files.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>

static ks_status locate(struct files_batch *batch, const struct files_save *save,
                        struct files_change *change, const char *entry, ks_error **err)
{
    if (entry) {
        ks_status status = files_entry_path(save->history, entry, &change->path, err);
        if (status != KS_OK)
            return status;
        change->entry = files_path_add(entry, "");
    } else {
        /* Removing a link's target would leave it leading nowhere, so the link itself goes. */
        change->path = files_path_add(change->action == FILES_DROP ? save->path : save->target, "");
    }
    if (!change->path || (entry && !change->entry))
        return KS_NO_MEMORY;
    change->folder = files_path_parent(change->path);
    if (batch) {
        change->number = ++batch->staged_count;
        change->staged = files_journal_staged(&batch->journal, change->number);
    } else {
        change->staged = files_place_staged(entry ? change->path : save->target, save->tag);
    }
    return change->folder && change->staged ? KS_OK : KS_NO_MEMORY;
}

/* Some file systems have no modes, and show every file as read-only. A new file tells. */
static bool new_files_are_read_only(const char *staged)
{
    files_handle file;
    struct files_info info;
    if (files_os_create(staged, NULL, &file))
        return false;
    files_os_close(file);
    bool read_only = !files_os_inspect(staged, false, &info) && info.read_only;
    files_os_remove(staged);
    return read_only;
}

/* Describe the save as it is, and refuse to change one that its owner has made read-only. */
static ks_status find_old_save(const struct files_save *save, struct files_io *io,
                               const struct files_change *change, struct files_info *old)
{
    ks_status status = files_find_regular(io, save->target, old);
    if (status != KS_OK || change->entry || !old->read_only ||
        new_files_are_read_only(change->staged))
        return status;
    return ks_error_format(io->err, KS_UNAVAILABLE, NULL,
                           "cannot %s %s: it is read-only; make it writable, or use another slot",
                           change->action == FILES_DROP ? "remove" : "replace", save->target);
}

/* The oldest goes first, since the disk is still at work on the newest. */
ks_status files_sync_staged(struct files_txn *txn, struct files_io *io)
{
    ks_status status = KS_OK;
    while (status == KS_OK && txn->unsynced_count) {
        struct files_change *change = *txn->unsynced;
        txn->unsynced_count--;
        for (size_t i = 0; i < txn->unsynced_count; i++)
            txn->unsynced[i] = txn->unsynced[i + 1];
        /* An empty entry is only a name, which the sync of its folder makes durable. */
        status = files_write_end(io, change->staged, change->file, !change->entry || change->size);
        change->file = FILES_CLOSED;
    }
    return status;
}

/* The sync is put off, so that the disk writes one file while the next is made and read back. */
static ks_status write_staged(struct files_txn *txn, const struct files_save *save,
                              struct files_io *io, struct files_change *change, ks_span bytes)
{
    struct files_info old;
    ks_status found = find_old_save(save, io, change, &old);
    if (found != KS_OK && found != KS_MISSING)
        return found;
    ks_status status = change->entry ? files_make_folder(io, change->folder) : KS_OK;
    if (status == KS_OK && txn->unsynced_count == FILES_MOST_UNSYNCED)
        status = files_sync_staged(txn, io);
    if (status == KS_OK)
        status = files_write_begin(io, change->staged, found == KS_OK ? &old : NULL, bytes,
                                   &change->file);
    if (status != KS_OK)
        return status;
    txn->unsynced[txn->unsynced_count++] = change;
    change->size = bytes.size;
    if (txn->batch)
        change->digest = files_digest_bytes(bytes);
    /* A batch's files go with its folder, and must stay once it is committed. */
    change->waiting = !txn->batch;
    change->replaces = found == KS_OK;
    return KS_OK;
}

/* A second name would change under the journal, if an editor wrote the save in place. */
static ks_status copy_for_batch(const struct files_save *save, struct files_io *io,
                                struct files_change *change, uint64_t size)
{
    change->size = size;
    ks_status status = files_duplicate(io, save->target, change->staged);
    return status == KS_OK ? files_digest_file(io, change->staged, &change->digest) : status;
}

static ks_status prepare(struct files_txn *txn, const struct files_save *save,
                         struct files_change *change, ks_span bytes, ks_error **err)
{
    struct files_io io = files_txn_io(txn, err);
    if (change->action == FILES_PUT)
        return write_staged(txn, save, &io, change, bytes);
    if (change->action == FILES_DROP && change->entry)
        return KS_OK;

    struct files_info old;
    ks_status status = find_old_save(save, &io, change, &old);
    if (status == KS_OK && change->action == FILES_COPY && txn->batch)
        return copy_for_batch(save, &io, change, old.size);
    return status == KS_MISSING && change->action == FILES_DROP ? KS_OK : status;
}

static ks_status stage(struct files_txn *txn, ks_call *call, enum files_action action,
                       const char *name, const char *entry, ks_span bytes, ks_error **err)
{
    struct files_save *save = files_txn_find(txn, name);
    if (!save)
        return ks_error_format(err, KS_MISUSE, NULL, "\"%s\" is not locked for writing", name);
    /* Later, a search could not tell our own staged entries from a killed writer's. */
    if (entry)
        files_tidy_history(save, call);
    struct files_change *change = malloc(sizeof *change);
    if (!change)
        return KS_NO_MEMORY;
    *change = (struct files_change){save->changes, action, .file = FILES_CLOSED};
    ks_status status = locate(txn->batch, save, change, entry, err);
    if (status == KS_OK)
        status = prepare(txn, save, change, bytes, err);
    if (status == KS_OK)
        save->changes = change;
    else
        files_change_discard(change);
    return status;
}

ks_status files_put(void *begun, ks_call *call, const char *name, const char *entry, ks_span bytes,
                    ks_error **err)
{
    return stage(begun, call, FILES_PUT, name, entry, bytes, err);
}

ks_status files_copy(void *begun, ks_call *call, const char *name, const char *entry,
                     ks_error **err)
{
    return stage(begun, call, FILES_COPY, name, entry, (ks_span){0}, err);
}

ks_status files_drop(void *begun, ks_call *call, const char *name, const char *entry,
                     ks_error **err)
{
    return stage(begun, call, FILES_DROP, name, entry, (ks_span){0}, err);
}
