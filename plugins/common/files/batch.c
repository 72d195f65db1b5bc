/*
 * A transaction on several saves, and how other writers keep out of its way.
 *
 * A batch may have more saves than a process may have open files, so it cannot hold their locks. It
 * takes the batch lock and makes its folder, and then takes and releases each save's lock, to wait
 * for whoever is writing. A later writer sees the folder, lets go of its save, and waits for the
 * batch lock. Nobody waits for that lock while holding a save's, so there is no deadlock.
 */
#include "lock.h"
#include "path.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

/* No save's name starts with a dot, so this lock is no save's. */
static ks_status lock_batches(const struct files_journal *journal, struct files_io *io,
                              files_handle *lock)
{
    char *file = files_path_join(journal->root, ".batch", "");
    ks_status status = file ? files_lock(io, file, lock) : KS_NO_MEMORY;
    free(file);
    return status;
}

/* What cannot be cleared now does no harm, and the next writer tries again. */
static void clear_if_possible(const struct files_journal *journal)
{
    files_remove_folder(&(struct files_io){0}, journal->folder);
}

/* A batch that cannot be finished stops only the writers of its own saves. */
static ks_status recover_for(struct files_journal *journal, ks_call *call, struct files_io *io,
                             const char *name)
{
    ks_status status = files_journal_read(journal, io, NULL);
    if (status != KS_OK)
        return status;
    bool is_outsider = journal->value && !files_journal_find(journal, name);
    status = files_batch_recover(journal, call, is_outsider ? &(struct files_io){0} : io);
    if (status == KS_OK)
        clear_if_possible(journal);
    return is_outsider ? KS_OK : status;
}

/* The save is locked again before the batch lock goes, so no new batch can get in between. */
static ks_status wait_for_batch(struct files_journal *journal, ks_call *call, struct files_io *io,
                                const char *file, files_handle *lock)
{
    files_handle batch_lock = FILES_CLOSED;
    files_unlock(lock);
    ks_status status = lock_batches(journal, io, &batch_lock);
    if (status == KS_OK)
        status = recover_for(journal, call, io, files_path_name(file));
    if (status == KS_OK)
        status = files_lock(io, file, lock);
    files_unlock(&batch_lock);
    return status;
}

ks_status files_lock_between_batches(ks_call *call, struct files_io *io, const char *file,
                                     files_handle *lock)
{
    struct files_journal journal;
    bool has_folder = false;
    char *root = files_path_parent(file);
    ks_status status = files_journal_open(&journal, root);
    if (status == KS_OK)
        status = files_lock(io, file, lock);
    if (status == KS_OK)
        status = files_journal_has_folder(&journal, io, &has_folder);
    if (status == KS_OK && has_folder)
        status = wait_for_batch(&journal, call, io, file, lock);
    files_journal_close(&journal);
    free(root);
    return status;
}

static ks_status settle(struct files_journal *journal, ks_call *call, struct files_io *io,
                        files_handle *lock)
{
    bool has_folder = false;
    ks_status status = files_journal_has_folder(journal, io, &has_folder);
    if (status != KS_OK || !has_folder)
        return status;
    status = lock_batches(journal, io, lock);
    if (status == KS_OK)
        status = files_batch_recover(journal, call, io);
    if (status == KS_OK)
        status = files_remove_folder(io, journal->folder);
    return status == KS_OK ? files_sync_parent(io, journal->folder) : status;
}

ks_status files_batch_settle(const char *root, ks_call *call, struct files_io *io)
{
    struct files_journal journal;
    files_handle lock = FILES_CLOSED;
    ks_status status = files_journal_open(&journal, root);
    if (status == KS_OK)
        status = settle(&journal, call, io, &lock);
    files_unlock(&lock);
    files_journal_close(&journal);
    return status;
}

/* Beginning */

static ks_status refuse_link(struct files_io *io, const char *path)
{
    struct files_info info;
    ks_status status = files_find_itself(io, path, &info);
    if (status == KS_OK && info.kind == FILES_LINK)
        return ks_error_format(io->err, KS_UNSUPPORTED, NULL,
                               "%s is a link, and a batch changes only the files in its store; "
                               "link the store's folder instead",
                               path);
    return status == KS_MISSING ? KS_OK : status;
}

/* Wait for the save's present writer, and note what the save then holds. */
static ks_status claim(struct files_save *save, ks_call *call, struct files_io *io)
{
    ks_status status = refuse_link(io, save->path);
    if (status == KS_OK)
        status = refuse_link(io, save->history);
    if (status == KS_OK)
        status = files_lock(io, save->path, &save->lock);
    if (status == KS_OK) {
        files_tidy_after_locking(save, call);
        files_tidy_history(save, call);
        status = files_digest_file(io, save->path, &save->claimed);
    }
    files_unlock(&save->lock);
    return status;
}

/* It is synced into its parent even if it was there, since a killed writer may have made it. */
static ks_status make_folder(const struct files_journal *journal, struct files_io *io)
{
    files_code code = files_os_make_folder(journal->folder, true);
    if (code && files_os_cause(code) != FILES_EXISTS)
        return files_check(io, code, "make the folder", journal->folder);
    return files_sync_parent(io, journal->folder);
}

ks_status files_batch_begin(struct files_txn *txn, ks_call *call, struct files_io *io)
{
    struct files_batch *batch = txn->batch = malloc(sizeof *batch);
    if (!batch)
        return KS_NO_MEMORY;
    *batch = (struct files_batch){.lock = FILES_CLOSED};
    ks_status status = files_journal_open(&batch->journal, txn->store->folder);
    if (status == KS_OK)
        status = lock_batches(&batch->journal, io, &batch->lock);
    if (status == KS_OK && batch->lock == FILES_CLOSED)
        return ks_error_format(io->err, KS_UNSUPPORTED, NULL,
                               "a batch needs locks, and the file system of %s has none",
                               txn->store->folder);
    if (status == KS_OK)
        status = files_batch_recover(&batch->journal, call, io);
    if (status != KS_OK)
        return status;

    ks_value_release(batch->journal.value);
    batch->journal.value = NULL;
    batch->clears_folder = true;
    status = make_folder(&batch->journal, io);
    for (size_t i = 0; status == KS_OK && i < txn->count; i++) {
        io->waiting_since = 0;
        status = claim(&txn->saves[i], call, io);
    }
    return status;
}

/* Committing */

static ks_status add_step(struct files_journal *journal, struct files_io *io,
                          const struct files_save *save, const struct files_change *change)
{
    struct files_digest before = {""};
    bool is_old_entry = change->entry && change->action == FILES_DROP;
    ks_status status = is_old_entry ? KS_OK : files_digest_file(io, change->path, &before);
    if (status != KS_OK)
        return status;
    if (!change->entry && strcmp(before.text, save->claimed.text) != 0)
        return ks_error_format(io->err, KS_CONFLICT, NULL,
                               "another program changed %s during the batch", change->path);
    if (!strcmp(before.text, FILES_NOT_REGULAR))
        return ks_error_format(io->err, KS_UNAVAILABLE, NULL,
                               "cannot change %s: it is not a regular file", change->path);
    struct files_step step = {save->name,          change->entry, before.text,
                              change->digest.text, change->size,  change->number};
    return files_journal_add(journal, &step);
}

enum phase { NEW_ENTRIES, THE_SAVE, OLD_ENTRIES, PHASE_COUNT };

static enum phase phase_of(const struct files_change *change)
{
    return !change->entry ? THE_SAVE : change->action == FILES_DROP ? OLD_ENTRIES : NEW_ENTRIES;
}

/* The order is that of a single write, for a program that sees only the files. */
static ks_status add_steps(struct files_journal *journal, struct files_io *io,
                           const struct files_save *save)
{
    ks_status status = KS_OK;
    for (enum phase phase = NEW_ENTRIES; phase < PHASE_COUNT; phase++)
        for (const struct files_change *change = save->changes; change; change = change->next)
            if (status == KS_OK && phase_of(change) == phase)
                status = add_step(journal, io, save, change);
    return status;
}

/* The batch is durable and every reader sees it, so a failure here is only a warning. */
static bool finish(const struct files_txn *txn, ks_call *call)
{
    ks_error *error = NULL;
    struct files_io io = files_txn_io(txn, &error);
    ks_status status = files_batch_finish(&txn->batch->journal, call, &io);
    if (status != KS_OK)
        ks_call_warn_at(call, NULL, "the batch is saved, but the next write must finish it: %s",
                        error ? ks_error_message(error) : ks_status_name(status));
    ks_error_free(error);
    return status == KS_OK;
}

ks_status files_batch_commit(struct files_txn *txn, ks_call *call, struct files_io *io)
{
    struct files_batch *batch = txn->batch;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < txn->count; i++)
        status = add_steps(&batch->journal, io, &txn->saves[i]);
    if (status != KS_OK || !batch->journal.value)
        return status;

    status = files_journal_write(&batch->journal, io);
    if (status == KS_OK)
        batch->clears_folder = finish(txn, call);
    else if (status == KS_UNSYNCED || status == KS_UNCERTAIN)
        batch->clears_folder = false;
    return status;
}

void files_batch_end(struct files_batch *batch)
{
    if (batch->clears_folder)
        clear_if_possible(&batch->journal);
    files_unlock(&batch->lock);
    files_journal_close(&batch->journal);
    free(batch);
}
