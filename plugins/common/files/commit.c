/* Publishing what was staged for one save, in an order that a power cut may stop anywhere. */
#include "files.h"
#include "transaction.h"

static files_code rename_staged(struct files_io *io, struct files_change *change)
{
    files_code code = files_rename(io, change->staged, change->path);
    change->waiting = code != 0;
    return code;
}

static void remember_synced(struct files_store *store, const char *path)
{
    struct files_info info;
    if (!files_os_inspect(path, true, &info))
        shared_u64_store(&store->synced[info.stamp % FILES_REMEMBERED], info.stamp);
}

/* A save that an editor or a sync client wrote may be in the system's cache alone. */
static bool needs_sync(struct files_store *store, const char *path)
{
    struct files_info info;
    return files_os_inspect(path, true, &info) ||
           shared_u64_load(&store->synced[info.stamp % FILES_REMEMBERED]) != info.stamp;
}

static ks_status add_entry(struct files_store *store, const struct files_save *save,
                           struct files_io *io, struct files_change *change)
{
    if (change->action == FILES_COPY) {
        ks_status status = files_make_folder(io, change->folder);
        if (status != KS_OK)
            return status;
        /*
         * A save is never written in place, so a second name is as good as a copy. But
         * it would share a read-only mark.
         */
        change->added = !files_is_read_only(save->target) &&
                        !files_os_link(save->target, change->path, needs_sync(store, save->target));
        if (change->added)
            return KS_OK;
        status = files_duplicate(io, save->target, change->staged);
        if (status != KS_OK)
            return status;
    }
    change->added = files_is_absent(change->path);
    if (!change->added)
        files_unprotect(change->path);
    return files_check(io, rename_staged(io, change), "make", change->path);
}

static ks_status add_entries(struct files_store *store, const struct files_save *save,
                             struct files_io *io)
{
    bool any = false;
    for (struct files_change *change = save->changes; change; change = change->next) {
        if (!change->entry || change->action == FILES_DROP)
            continue;
        ks_status status = add_entry(store, save, io, change);
        if (status != KS_OK)
            return status;
        any = true;
    }
    return any ? files_sync_folder(io, save->history) : KS_OK;
}

static void take_back_entries(const struct files_save *save)
{
    for (const struct files_change *change = save->changes; change; change = change->next)
        if (change->added)
            files_os_remove(change->path);
}

static ks_status replace_save(struct files_io *io, struct files_change *change)
{
    files_code code = rename_staged(io, change);
    /* A rename of two steps may have failed after the first, which leaves no save at all. */
    if (code && change->replaces && files_is_absent(change->path))
        code = rename_staged(io, change);
    /* A network file system can also do the rename and lose the answer. */
    if ((files_os_cause(code) == FILES_FAILED && files_is_absent(change->staged)) ||
        (code && change->replaces && files_is_absent(change->path)))
        return files_report(io, KS_UNCERTAIN, change->path, "may or may not be replaced", code);
    return files_check(io, code, "replace", change->path);
}

static ks_status remove_save(struct files_io *io, const struct files_change *change)
{
    files_os_remove(change->staged);
    ks_status status = files_remove(io, change->path);
    return status == KS_UNAVAILABLE && files_is_absent(change->path) ? KS_OK : status;
}

static ks_status change_save(struct files_io *io, struct files_change *change)
{
    ks_status status =
        change->action == FILES_DROP ? remove_save(io, change) : replace_save(io, change);
    files_code code = status == KS_OK ? files_os_sync_folder(change->folder) : 0;
    if (code)
        return files_report(io, KS_UNSYNCED, change->path,
                            "has changed, but its folder could not be synced", code);
    return status;
}

static void drop_entries(const struct files_txn *txn, const struct files_save *save, ks_call *call)
{
    ks_error *error = NULL;
    struct files_io io = files_txn_io(txn, &error);
    bool any = false;
    for (const struct files_change *change = save->changes; change; change = change->next) {
        if (!change->entry || change->action != FILES_DROP)
            continue;
        files_remove(&io, change->path);
        any = true;
    }
    /* A trimmed entry that a power cut brings back is trimmed again. A purged one would stay. */
    if (any && !files_save_change(save, NULL) && !files_is_absent(save->history))
        files_sync_folder(&io, save->history);
    if (error)
        ks_call_warn(call, ks_error_message(error));
    ks_error_free(error);
}

static ks_status commit_one(struct files_txn *txn, ks_call *call, struct files_io *io)
{
    const struct files_save *save = txn->saves;
    struct files_change *change = files_save_change(save, NULL);
    bool was_read_only = !change && files_is_read_only(save->target);

    ks_status status = add_entries(txn->store, save, io);
    if (status == KS_OK && change && change->waiting)
        remember_synced(txn->store, change->staged);
    if (status == KS_OK && change)
        status = change_save(io, change);
    if (status == KS_OK)
        drop_entries(txn, save, call);
    else if (status != KS_UNSYNCED && status != KS_UNCERTAIN)
        take_back_entries(save);
    /* An entry whose mark had to be lifted may have been a second name of the save. */
    if (was_read_only && !files_is_read_only(save->target))
        files_os_set_read_only(save->target, true);
    return status;
}

ks_status files_commit(void *begun, ks_call *call, ks_error **err)
{
    struct files_txn *txn = begun;
    struct files_io io = files_txn_io(txn, err);
    ks_status status = files_sync_staged(txn, &io);
    if (status == KS_OK)
        status = txn->batch ? files_batch_commit(txn, call, &io) : commit_one(txn, call, &io);
    files_abort(txn, call);
    return status;
}
