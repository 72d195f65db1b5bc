/*
 * Getting a save or a history entry. A reader takes no lock: a file changes by a rename, so it is
 * always whole. But Windows, and some network and FUSE file systems, may remove the old file before
 * the new one has its name. So a reader that finds nothing makes sure that it did not look just
 * then.
 */
#include "files.h"
#include "lock.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>

enum {
    /* One rename may end, and the next begin, between looks at the staged file and the save. */
    LOOKS_TO_BE_SURE = 2,
    /* How often a file may appear and be gone again before the reader gives up. */
    MOST_LOOKS = 50,
};

static bool is_link(const char *path)
{
    struct files_info info;
    return !files_os_inspect(path, false, &info) && info.kind == FILES_LINK;
}

/* What a writer of `path` would replace, even while it is absent. NULL if memory is short. */
static char *replaced_file(const char *path)
{
    if (!is_link(path))
        return files_path_add(path, "");
    ks_buffer real = {0};
    if (files_real_path(path, &real) != KS_OK || !ks_buffer_text(&real))
        ks_buffer_free(&real);
    return real.data;
}

/* A staged file with no lock was left by a killed writer. A lock alone means no rename is near. */
static ks_status is_being_written(const char *staged, const char *save, bool *is_written)
{
    *is_written = false;
    if (files_is_absent(staged))
        return KS_OK;
    char *target = replaced_file(save);
    ks_status status = target ? files_is_locked(target, is_written) : KS_NO_MEMORY;
    free(target);
    return status;
}

static ks_status still_written(struct files_io *io, const char *path)
{
    return ks_error_format(io->err, KS_BUSY, NULL, "another writer is still replacing %s", path);
}

/* KS_OK once `path` is there, and KS_MISSING once it is clear that nobody is putting it there. */
static ks_status await_rename(struct files_io *io, const char *path, const char *staged,
                              const char *save)
{
    for (unsigned looks = 0; looks < LOOKS_TO_BE_SURE;) {
        bool is_written;
        struct files_info info;
        ks_status status = is_being_written(staged, save, &is_written);
        if (status != KS_OK || !files_os_inspect(path, true, &info))
            return status;
        if (!is_written)
            looks++;
        else if (!files_pause(io))
            return still_written(io, path);
    }
    return KS_MISSING;
}

bool files_look_again(struct files_io *io, const char *path, const char *save, ks_status *status)
{
    /* While its target is replaced, a link leads nowhere. */
    if (*status != KS_MISSING && !(*status == KS_UNAVAILABLE && is_link(path)))
        return false;
    if (++io->looks > MOST_LOOKS) {
        if (*status == KS_MISSING)
            *status = still_written(io, path);
        return false;
    }

    char *replaced = replaced_file(path);
    char *staged = replaced ? files_place_staged(replaced, "") : NULL;
    ks_status found = staged ? await_rename(io, path, staged, save) : KS_NO_MEMORY;
    free(staged);
    free(replaced);
    if (found != KS_MISSING)
        *status = found;
    if (found == KS_OK || found == KS_NO_MEMORY)
        files_replace_error(io, NULL);
    return found == KS_OK;
}

static ks_status find_entry(const char *save, const char *entry, char **path, ks_error **err)
{
    char *history = files_place_history(save);
    ks_status status = history ? files_entry_path(history, entry, path, err) : KS_NO_MEMORY;
    free(history);
    return status;
}

/* `is_locked` says that this transaction has the save's lock, so nobody else is replacing it. */
static ks_status read_stored(struct files_io *io, const char *path, const char *save,
                             bool is_locked, ks_fetch *fetch, ks_buffer *into)
{
    ks_status status;
    do
        status = files_read(io, path, fetch, into);
    while (!is_locked && files_look_again(io, path, save, &status));
    return status;
}

/* A history lies beside its save's name, but a link's bytes may be those of a save in a batch. */
static ks_status read_pending(struct files_store *store, struct files_io *io, const char *save,
                              ks_fetch *fetch, ks_buffer *into, bool *is_pending)
{
    char *file = fetch->entry ? files_path_add(save, "") : replaced_file(save);
    ks_status status =
        file ? files_pending_read(store, io, file, fetch, into, is_pending) : KS_NO_MEMORY;
    free(file);
    return status;
}

ks_status files_get(void *begun, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err)
{
    const struct files_txn *txn = begun;
    struct files_io io = files_txn_io(txn, err);
    const struct files_save *ours = files_txn_find(txn, fetch->name);
    const struct files_change *change = ours ? files_save_change(ours, fetch->entry) : NULL;
    if (change && change->action == FILES_DROP)
        return KS_MISSING;
    if (change)
        return files_read(&io, change->action == FILES_PUT ? change->staged : ours->target, fetch,
                          into);

    char *save = NULL, *entry = NULL;
    ks_status status = files_txn_save(txn, fetch->name, &save, err);
    if (status == KS_OK && fetch->entry)
        status = find_entry(save, fetch->entry, &entry, err);
    bool is_pending = false;
    if (status == KS_OK && !ours)
        status = read_pending(txn->store, &io, save, fetch, into, &is_pending);
    if (status == KS_OK && !is_pending)
        status = read_stored(&io, entry ? entry : save, save, ours && ours->lock != FILES_CLOSED,
                             fetch, into);
    if (!entry && !txn->count &&
        files_warn_of_twin(txn->store, call, fetch->name, status == KS_MISSING) != KS_OK)
        status = KS_NO_MEMORY;
    free(entry);
    free(save);
    return status;
}
