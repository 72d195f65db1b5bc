/* Erasure: removing the files that bear the name of a save that has gone, down to its lock. */
#include "files.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

struct erasing {
    struct files_txn *txn;
    ks_call *call;
    struct files_io io;
    char *root;
    ks_value *staged; /* As files_find_staged() gives it. */
};

/* These are the paths of a save's files in `.keepsake`. The lock is last, since it must go last. */
static char *(*const companions[])(const char *file) = {files_place_history, files_place_turn,
                                                        files_place_lock};

enum { COMPANION_COUNT = sizeof companions / sizeof *companions };

static ks_status find_staged(const struct erasing *self, const char *save, const ks_value **files)
{
    char *staged = files_place_staged(save, "");
    if (!staged)
        return KS_NO_MEMORY;
    ks_span stem = files_name_stem(files_path_name(staged), FILES_STAGED_SUFFIX);
    *files = ks_object_get_span(self->staged, (ks_span){stem.data + 1, stem.size - 1});
    free(staged);
    return KS_OK;
}

static ks_status has_any_file(const struct erasing *self, const char *save, bool *has_file)
{
    const ks_value *staged = NULL;
    ks_status status = find_staged(self, save, &staged);
    *has_file = staged;
    for (size_t i = 0; status == KS_OK && !*has_file && i < COMPANION_COUNT; i++) {
        char *path = companions[i](save);
        status = path ? KS_OK : KS_NO_MEMORY;
        *has_file = path && !files_is_absent(path);
        free(path);
    }
    return status;
}

static ks_status remove_staged(struct erasing *self, const char *save)
{
    const ks_value *files = NULL;
    ks_status status = find_staged(self, save, &files);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(files); i++) {
        char *path = files_path_join(self->root, ks_value_span(ks_value_at(files, i)).data, "");
        status = path ? files_remove(&self->io, path) : KS_NO_MEMORY;
        free(path);
    }
    return status;
}

/* A history folder with no entry may still hold a stray, such as a file manager's notes. */
static ks_status remove_companion(struct files_io *io, const char *path)
{
    struct files_info info;
    ks_status status = path ? files_find_itself(io, path, &info) : KS_NO_MEMORY;
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    return info.kind == FILES_FOLDER ? files_remove_folder(io, path) : files_remove(io, path);
}

static ks_status remove_companions(struct erasing *self, const struct files_save *save)
{
    struct files_info info;
    bool has_entry = false;
    ks_status status = files_find_itself(&self->io, save->path, &info);
    if (status != KS_MISSING)
        return status;
    status = files_has_history(self->txn, save->name, &has_entry, self->io.err);
    for (size_t i = 0; status == KS_OK && !has_entry && i < COMPANION_COUNT; i++) {
        char *path = companions[i](save->path);
        status = remove_companion(&self->io, path);
        free(path);
    }
    return status;
}

static ks_status erase_save(struct erasing *self, struct files_save *save)
{
    /* Locking creates files, so first see whether there is anything to do. */
    bool is_link = strcmp(save->path, save->target) != 0, has_file;
    ks_status status = has_any_file(self, save->path, &has_file);
    if (status != KS_OK || !(has_file || is_link))
        return status;

    status = files_save_lock(self->txn, self->call, &self->io, save);
    if (status == KS_OK)
        status = remove_staged(self, save->path);
    /* The one search of the store's folder did not reach that of a link's target. */
    if (status == KS_OK)
        status = files_scrub_locked(self->txn->store, &self->io, save, is_link);
    return status == KS_OK ? remove_companions(self, save) : status;
}

static ks_status sync_if_there(struct files_io *io, const char *folder)
{
    if (!folder)
        return KS_NO_MEMORY;
    return files_is_absent(folder) ? KS_OK : files_sync_folder(io, folder);
}

static ks_status erase_all(struct erasing *self, const char *const *names, size_t count)
{
    ks_status status = files_batch_settle(self->root, self->call, &self->io);
    if (status == KS_OK)
        status = files_find_staged(&self->io, self->root, &self->staged);
    if (status != KS_OK)
        return status;
    /* One name that cannot be cleared does not spare the others. Only the first failure is told. */
    for (size_t i = 0; i < count; i++) {
        struct files_save save;
        self->io = files_txn_io(self->txn, status == KS_OK ? self->io.err : NULL);
        ks_status result = files_save_open(self->txn, &self->io, names[i], &save);
        if (result == KS_OK)
            result = erase_save(self, &save);
        files_save_close(&save);
        status = status == KS_OK ? result : status;
    }
    self->io.err = status == KS_OK ? self->io.err : NULL;
    char *hidden = files_path_join(self->root, FILES_HIDDEN_FOLDER, "");
    ks_status synced = sync_if_there(&self->io, hidden);
    free(hidden);
    if (synced == KS_OK)
        synced = sync_if_there(&self->io, self->root);
    return status == KS_OK ? synced : status;
}

ks_status files_erase(void *self, ks_call *call, const char *const *names, size_t count,
                      uint32_t timeout_ms, ks_error **err)
{
    void *txn;
    ks_status status = files_begin(self, call, NULL, 0, timeout_ms, &txn, err);
    if (status != KS_OK)
        return status;
    struct erasing erasing = {txn, call, files_txn_io(txn, err), files_txn_root(txn)};
    status = erase_all(&erasing, names, count);
    ks_value_release(erasing.staged);
    free(erasing.root);
    files_abort(txn, call);
    return status;
}

/* Listing */

static ks_status find_only_name(struct erasing *self, ks_value **names)
{
    bool has_file = false;
    const char *save = self->txn->only_save;
    ks_status status = has_any_file(self, save, &has_file);
    if (status == KS_OK && has_file)
        status = ks_object_put(names, files_path_name(save), ks_value_new_null());
    return status;
}

static ks_status find_names(struct erasing *self, ks_value **names)
{
    static const char *const suffixes[] = {FILES_HISTORY_SUFFIX, FILES_TURN_SUFFIX,
                                           FILES_LOCK_SUFFIX, NULL};
    ks_status status = files_find_names(self->txn, suffixes, names, self->io.err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(self->staged); i++) {
        const char *name = ks_value_span(ks_object_key(self->staged, i)).data;
        if (!files_name_fault(name))
            status = ks_object_put(names, name, ks_value_new_null());
    }
    return status;
}

ks_status files_list_erasable(void *begun, ks_call *call, ks_list_fn *each, void *user,
                              ks_error **err)
{
    struct erasing self = {begun, call, files_txn_io(begun, err), files_txn_root(begun)};
    ks_value *names = ks_value_new_object();
    ks_status status =
        names && self.root ? files_find_staged(&self.io, self.root, &self.staged) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = self.txn->only_save ? find_only_name(&self, &names) : find_names(&self, &names);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(names); i++)
        status = each(user, ks_value_span(ks_object_key(names, i)).data, 0);
    ks_value_release(names);
    ks_value_release(self.staged);
    free(self.root);
    return status;
}
