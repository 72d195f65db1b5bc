/* Getting and listing. Neither takes a lock: a save changes by a rename, so it is always whole. */
#include "files.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

static ks_status find_history(const struct files_txn *txn, const char *name, char **history,
                              ks_error **err)
{
    char *save = NULL;
    ks_status status = files_txn_save(txn, name, &save, err);
    if (status != KS_OK)
        return status;
    *history = files_place_history(save);
    free(save);
    return *history ? KS_OK : KS_NO_MEMORY;
}

static ks_status find_stored(const struct files_txn *txn, const ks_fetch *fetch, char **path,
                             ks_error **err)
{
    if (!fetch->entry)
        return files_txn_save(txn, fetch->name, path, err);
    char *history = NULL;
    ks_status status = find_history(txn, fetch->name, &history, err);
    if (status == KS_OK)
        status = files_entry_path(history, fetch->entry, path, err);
    free(history);
    return status;
}

ks_status files_get(void *begun, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err)
{
    const struct files_txn *txn = begun;
    struct files_io io = files_txn_io(txn, err);
    const struct files_change *change =
        files_txn_owns(txn, fetch->name) ? files_txn_change(txn, fetch->entry) : NULL;
    if (change && change->action == FILES_DROP)
        return KS_MISSING;
    if (change)
        return files_read(&io, change->waiting ? change->staged : txn->target, fetch, into);

    char *path = NULL;
    ks_status status = find_stored(txn, fetch, &path, err);
    if (status == KS_OK)
        status = files_read(&io, path, fetch, into);
    free(path);
    return status;
}

struct listing {
    const char *folder;
    bool of_history;
    bool may_tidy;
    ks_list_fn *each;
    void *user;
    ks_status status;
};

static void remove_if_staged(const char *folder, const char *name)
{
    const char *extension = strrchr(name, '.');
    if (!extension || strcmp(extension, FILES_STAGED_SUFFIX) != 0)
        return;
    char *path = files_path_join(folder, name, "");
    if (path)
        files_os_remove(path);
    free(path);
}

static bool visit(void *user, const char *name, const struct files_info *info)
{
    struct listing *listing = user;
    bool is_ours = listing->of_history ? files_is_entry(name) : !files_name_fault(name);
    if (is_ours && info->kind != FILES_FOLDER)
        listing->status =
            listing->each(listing->user, name, info->kind == FILES_REGULAR ? info->size : 0);
    else if (listing->may_tidy)
        remove_if_staged(listing->folder, name);
    return listing->status == KS_OK;
}

static ks_status list_folder(struct files_io *io, struct listing *listing)
{
    struct files_info info;
    ks_status status = files_find(io, listing->folder, &info);
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    files_code code = files_os_visit(listing->folder, visit, listing);
    if (listing->status != KS_OK || files_os_cause(code) == FILES_ABSENT)
        return listing->status;
    return files_check(io, code, "list", listing->folder);
}

static ks_status list_only_save(struct files_io *io, const char *save, ks_list_fn *each, void *user)
{
    struct files_info info;
    ks_status status = files_find_regular(io, save, &info);
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    return each(user, files_path_name(save), info.size);
}

ks_status files_list(void *begun, ks_call *call, const char *name, ks_list_fn *each, void *user,
                     ks_error **err)
{
    const struct files_txn *txn = begun;
    struct files_io io = files_txn_io(txn, err);
    if (!name && txn->only_save)
        return list_only_save(&io, txn->only_save, each, user);
    if (!name)
        return list_folder(&io, &(struct listing){txn->store->folder, .each = each, .user = user});

    char *history = NULL;
    ks_status status = find_history(txn, name, &history, err);
    /* Under the lock, whatever is staged there and is not ours was left by a killed writer. */
    bool may_tidy = files_txn_owns(txn, name) && txn->lock != FILES_CLOSED && !txn->changes;
    if (status == KS_OK)
        status = list_folder(&io, &(struct listing){history, true, may_tidy, each, user});
    free(history);
    return status;
}
