/*
 * Finishing a batch: taking the steps of its journal, and removing that. This may stop
 * anywhere and be done again, by any writer that holds the batch lock.
 */
#include "lock.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

/* A pin of the cause that the core gives to a save which was overwritten unseen. */
#define OVERTAKEN_ENTRY "000000-conflict"

struct finishing {
    const struct files_journal *journal;
    ks_call *call;
    struct files_io io;
    bool is_recovery; /* The numbered files have lain there since some other writer made them. */
};

typedef ks_status save_fn(struct finishing *self, const char *name, const char *save);

static ks_status each_save(struct finishing *self, save_fn *each)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < files_journal_count(self->journal); i++) {
        const char *name = files_journal_name(self->journal, i);
        char *save = files_path_join(self->journal->root, name, "");
        self->io.waiting_since = 0;
        status = save ? each(self, name, save) : KS_NO_MEMORY;
        free(save);
    }
    return status;
}

/* No save is held up for the removal of an entry, or for an empty one or a second copy. */
static bool is_dispensable(const struct files_journal *journal, const struct files_step *step)
{
    struct files_step other;
    bool is_copy = false;
    for (size_t i = 0; files_journal_step(journal, step->name, i, &other); i++)
        is_copy |= !other.entry && !strcmp(other.after, step->after);
    return step->entry && (step->size == 0 || is_copy);
}

static ks_status verify_if_pending(struct finishing *self, const struct files_step *step)
{
    enum files_progress progress;
    ks_status status = files_step_progress(self->journal, &self->io, step, &progress);
    if (status == KS_OK && progress == FILES_STEP_PENDING)
        status = files_step_verify(self->journal, &self->io, step);
    return status;
}

static ks_status verify_save(struct finishing *self, const char *name, const char *save)
{
    ks_status status = KS_OK;
    struct files_step step;
    for (size_t i = 0; status == KS_OK && files_journal_step(self->journal, name, i, &step); i++)
        if (!is_dispensable(self->journal, &step))
            status = verify_if_pending(self, &step);
    return status;
}

/*
 * The numbered file stays, and a second name or a copy of it takes the save's place. A rename from
 * one folder to another could lose it in a power cut, and would take it from under a reader.
 */
static ks_status put_in_place(struct files_io *io, const char *numbered, const char *path)
{
    char *folder = files_path_parent(path), *staged = files_place_staged(path, "");
    ks_status status = folder && staged ? files_make_folder(io, folder) : KS_NO_MEMORY;
    if (status == KS_OK && files_os_link(numbered, staged, false)) {
        status = files_remove(io, staged); /* A killed writer may have left one. */
        if (status == KS_OK && files_os_link(numbered, staged, false))
            status = files_duplicate(io, numbered, staged);
    }
    if (status == KS_OK)
        status = files_check(io, files_rename(io, staged, path), "replace", path);
    if (status != KS_OK && staged)
        files_os_remove(staged);
    free(staged);
    free(folder);
    return status;
}

static ks_status take_step(struct finishing *self, const struct files_step *step, const char *path)
{
    if (step->entry) {
        files_unprotect(path);
    } else if (files_is_read_only(path) && !files_is_read_only(self->journal->path)) {
        /* If the journal has the mark too, it is one that the file system gives every file. */
        return ks_error_format(self->io.err, KS_UNAVAILABLE, NULL,
                               "cannot change %s: it is read-only; make it writable", path);
    }
    if (!*step->after)
        return files_remove(&self->io, path);
    char *numbered = files_journal_staged(self->journal, step->number);
    ks_status status = numbered ? put_in_place(&self->io, numbered, path) : KS_NO_MEMORY;
    free(numbered);
    return status;
}

/* The batch was reported as saved, so its bytes must outlast a save that has overtaken them. */
static ks_status pin_overtaken(struct finishing *self, const struct files_step *step,
                               const char *save)
{
    struct files_step pin = *step;
    struct files_info info;
    pin.entry = OVERTAKEN_ENTRY;
    char *history = files_place_history(save), *path = files_step_path(self->journal, &pin);
    ks_status status = history && path ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK && *step->after &&
        (files_os_inspect(history, false, &info) || info.kind == FILES_FOLDER) &&
        files_step_verify(self->journal, &(struct files_io){0}, step) == KS_OK) {
        status = take_step(self, &pin, path);
        if (status == KS_OK)
            status = files_sync_folder(&self->io, history);
    }
    free(path);
    free(history);
    return status;
}

static ks_status take_if_pending(struct finishing *self, const struct files_step *step)
{
    enum files_progress progress = FILES_STEP_TAKEN;
    char *path = files_step_path(self->journal, step);
    ks_status status =
        path ? files_step_progress(self->journal, &self->io, step, &progress) : KS_NO_MEMORY;
    if (status == KS_OK && progress == FILES_STEP_PENDING)
        status = take_step(self, step, path);
    if (status == KS_OK && progress == FILES_STEP_OVERTAKEN && !step->entry) {
        ks_call_warn_at(self->call, NULL,
                        "another program changed %s before a batch was finished, so it is left as "
                        "it is, and may not match the batch's other saves",
                        path);
        status = pin_overtaken(self, step, path);
    }
    free(path);
    return status;
}

static ks_status take_or_do_without(struct finishing *self, const struct files_step *step)
{
    ks_error *error = NULL;
    struct finishing trying = *self;
    trying.io.err = &error;
    ks_status status = self->is_recovery ? verify_if_pending(&trying, step) : KS_OK;
    if (status == KS_OK)
        status = take_if_pending(&trying, step);
    if (status != KS_OK && status != KS_NO_MEMORY)
        status = ks_call_warn_at(self->call, NULL, "a batch has left some history as it was: %s",
                                 ks_error_message(error));
    ks_error_free(error);
    return status;
}

/* The save's own lock is for release 1.0, which knows no other. */
static ks_status change_save(struct finishing *self, const char *name, const char *save)
{
    files_handle lock;
    ks_status status = files_lock(&self->io, save, &lock);
    struct files_step step;
    for (size_t i = 0; status == KS_OK && files_journal_step(self->journal, name, i, &step); i++)
        status = is_dispensable(self->journal, &step) ? take_or_do_without(self, &step)
                                                      : take_if_pending(self, &step);
    files_unlock(&lock);
    return status;
}

/* Even a step that was found taken may have been a killed writer's last, and not be durable. */
static ks_status sync_history(struct finishing *self, const char *name, const char *save)
{
    struct files_step step;
    bool has_entry = false;
    for (size_t i = 0; files_journal_step(self->journal, name, i, &step); i++)
        has_entry |= step.entry != NULL;
    char *history = files_place_history(save);
    ks_status status = history ? KS_OK : KS_NO_MEMORY;
    if (history && has_entry && !files_is_absent(history))
        status = files_sync_folder(&self->io, history);
    free(history);
    return status;
}

/* Where files cannot be linked, putting one in place takes room. Second copies give theirs up. */
static ks_status free_room(struct finishing *self, const char *name, const char *save)
{
    struct files_step step;
    for (size_t i = 0; files_journal_step(self->journal, name, i, &step); i++) {
        if (!*step.after || !is_dispensable(self->journal, &step))
            continue;
        char *numbered = files_journal_staged(self->journal, step.number);
        if (!numbered)
            return KS_NO_MEMORY;
        files_os_remove(numbered);
        free(numbered);
    }
    return KS_OK;
}

static ks_status finish(struct finishing self, struct files_io *io)
{
    const struct files_journal *journal = self.journal;
    ks_status status = each_save(&self, change_save);
    if (status == KS_FULL) {
        files_replace_error(&self.io, NULL);
        status = each_save(&self, free_room);
        if (status == KS_OK)
            status = each_save(&self, change_save);
    }
    if (status == KS_OK)
        status = each_save(&self, sync_history);
    if (status == KS_OK)
        status = files_sync_folder(io, journal->root);
    if (status == KS_OK)
        status = files_remove(io, journal->path);
    /* A journal that a power cut brought back would lack its files, or undo a later removal. */
    return status == KS_OK ? files_sync_folder(io, journal->folder) : status;
}

ks_status files_batch_finish(const struct files_journal *journal, ks_call *call,
                             struct files_io *io)
{
    return finish((struct finishing){journal, call, *io}, io);
}

ks_status files_batch_recover(struct files_journal *journal, ks_call *call, struct files_io *io)
{
    bool has_folder;
    ks_status status = files_journal_has_folder(journal, io, &has_folder);
    if (status != KS_OK || !has_folder)
        return status;
    /* The last writer may have died just after it made the journal, or removed it. */
    status = files_sync_folder(io, journal->folder);
    if (status == KS_OK)
        status = files_journal_read(journal, io, NULL);
    if (status != KS_OK || !journal->value)
        return status;
    struct finishing self = {journal, call, *io, .is_recovery = true};
    status = each_save(&self, verify_save);
    return status == KS_OK ? finish(self, io) : status;
}
