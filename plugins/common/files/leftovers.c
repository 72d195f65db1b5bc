/*
 * Removing the staged files that killed writers left, since they hold a player's data.
 *
 * Most have one known name, or lie in the save's history folder, and go whenever the save's lock is
 * taken. Those of a file system with no locks have unique names, which only a search of the folder
 * finds, and may belong to a living writer. They go when the save is removed or scrubbed. A writer
 * that loses its file so is told that it failed.
 */
#include "files.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

/* A search is slow in a folder of many saves, so not every removal should make one. */
enum reach {
    KNOWN_NAMES,
    LIKELY_NAMES, /* Unique names too, unless the store had none at its last search. */
    ALL_NAMES,
};

struct search {
    struct files_io *io;
    bool removes; /* Otherwise it only looks. */
    ks_status status;
    unsigned found;

    const char *folder;
    ks_span stem;      /* How the staged files of the save begin: ".NAME". */
    ks_value **staged; /* See files_find_staged(). */
    bool has_any_tag;  /* The folder holds a uniquely named file, of whichever save. */
};

/* Keep the first failure, and return whether there is still none. */
static bool note(struct search *search, ks_status status)
{
    if (search->status == KS_OK)
        search->status = status;
    return search->status == KS_OK;
}

static bool remove_leftover(struct search *search, const char *file)
{
    char *path = files_path_join(search->folder, file, "");
    if (!path)
        return note(search, KS_NO_MEMORY);
    struct files_info info;
    if (!files_os_inspect(path, false, &info) && info.kind != FILES_FOLDER) {
        search->found++;
        if (search->removes)
            note(search, files_remove(search->io, path));
    }
    free(path);
    return search->status == KS_OK;
}

static void search_folder(struct search *search, files_list_fn *each)
{
    files_code code = files_os_list(search->folder, false, each, search);
    if (search->status == KS_OK && files_os_cause(code) != FILES_ABSENT)
        search->status = files_check(search->io, code, "list", search->folder);
}

/* Without this, a power cut could bring the files back. */
static void sync_if_changed(struct search *search, unsigned found_before)
{
    if (search->status == KS_OK && search->removes && search->found > found_before)
        search->status = files_sync_folder(search->io, search->folder);
}

static bool on_history_file(void *search, const char *file, const struct files_info *info)
{
    return *file != '.' || !files_name_stem(file, FILES_STAGED_SUFFIX).size ||
           remove_leftover(search, file);
}

static void search_history(struct search *search, const char *history)
{
    unsigned found_before = search->found;
    search->folder = history;
    search_folder(search, on_history_file);
    sync_if_changed(search, found_before);
}

/* The size of the tag ".HEX-HEX" that ends `stem`, or 0. */
static size_t tag_size(ks_span stem)
{
    size_t start = stem.size;
    for (const char *before = "-."; *before; before++) {
        size_t end = start;
        while (start && strchr("0123456789abcdef", stem.data[start - 1]))
            start--;
        if (start == end || !start || stem.data[--start] != *before)
            return 0;
    }
    return stem.size - start;
}

/* A save may itself be called NAME.HEX-HEX. Its writer then has made a lock file of that name. */
static bool is_another_saves(struct search *search, ks_span stem)
{
    ks_buffer lock = {0};
    ks_buffer_format(&lock, "%s/" FILES_HIDDEN_FOLDER "/%.*s" FILES_LOCK_SUFFIX, search->folder,
                     (int)stem.size - 1, stem.data + 1);
    bool is_theirs =
        ks_buffer_text(&lock) ? !files_is_absent(lock.data) : !note(search, KS_NO_MEMORY);
    ks_buffer_free(&lock);
    return is_theirs;
}

static bool on_file_beside(void *user, const char *file, const struct files_info *info)
{
    struct search *search = user;
    ks_span stem = files_name_stem(file, FILES_STAGED_SUFFIX);
    size_t tag = tag_size(stem);
    search->has_any_tag |= tag > 0;
    if (tag && !ks_span_compare((ks_span){file, stem.size - tag}, search->stem) &&
        !is_another_saves(search, stem))
        remove_leftover(search, file);
    return search->status == KS_OK;
}

static bool on_any_staged(void *user, const char *file, const struct files_info *info)
{
    struct search *search = user;
    ks_span stem = files_name_stem(file, FILES_STAGED_SUFFIX);
    size_t tag = tag_size(stem);
    if (*file != '.' || stem.size <= tag + 1)
        return true;
    ks_span name = {file + 1, stem.size - 1 - (tag && !is_another_saves(search, stem) ? tag : 0)};
    const ks_value *known = ks_object_get_span(*search->staged, name);
    ks_value *files = known ? ks_value_retain(known) : ks_value_new_array();
    if (note(search, files ? ks_array_append(&files, ks_value_new_text(file)) : KS_NO_MEMORY))
        note(search, ks_object_put_span(search->staged, name, ks_value_retain(files)));
    ks_value_release(files);
    return search->status == KS_OK;
}

ks_status files_find_staged(struct files_io *io, const char *folder, ks_value **staged)
{
    struct search search = {io, .folder = folder, .staged = staged};
    *staged = ks_value_new_object();
    if (note(&search, *staged ? KS_OK : KS_NO_MEMORY))
        search_folder(&search, on_any_staged);
    return search.status;
}

static void search_beside(struct search *search, const char *file, bool searches)
{
    unsigned found_before = search->found;
    char *folder = files_path_parent(file), *staged = files_place_staged(file, "");
    if (note(search, folder && staged ? KS_OK : KS_NO_MEMORY)) {
        search->folder = folder;
        search->stem = files_name_stem(files_path_name(staged), FILES_STAGED_SUFFIX);
        if (remove_leftover(search, files_path_name(staged)) && searches)
            search_folder(search, on_file_beside);
        sync_if_changed(search, found_before);
    }
    free(staged);
    free(folder);
}

static ks_status search_all(struct files_store *store, const struct files_save *save,
                            enum reach reach, struct search *search)
{
    bool has_locks = save->lock != FILES_CLOSED;
    bool is_link = strcmp(save->path, save->target) != 0;
    bool searches = reach == ALL_NAMES ||
                    (reach == LIKELY_NAMES && !(has_locks && shared_u8_load(&store->is_clean)));
    search_beside(search, save->path, searches);
    if (searches && search->status == KS_OK)
        shared_u8_store(&store->is_clean, !search->has_any_tag);
    if (is_link)
        search_beside(search, save->target, reach != KNOWN_NAMES);
    if (search->status == KS_OK)
        search_history(search, save->history);
    return search->status;
}

/* Tidying waits for no program that holds a leftover: a later write will try again. */
static void warn_if_untidy(const struct search *search, ks_call *call)
{
    ks_error *error = *search->io->err;
    if (search->status != KS_OK && search->found && error)
        ks_call_warn(call, ks_error_message(error));
    ks_error_free(error);
}

void files_tidy_after_locking(struct files_save *save, ks_call *call)
{
    if (save->lock == FILES_CLOSED)
        return;
    ks_error *error = NULL;
    struct search search = {&(struct files_io){&error}, .removes = true};
    search_beside(&search, save->path, false);
    if (strcmp(save->path, save->target) != 0)
        search_beside(&search, save->target, false);
    warn_if_untidy(&search, call);
}

void files_tidy_history(struct files_save *save, ks_call *call)
{
    if (save->lock == FILES_CLOSED || save->history_is_tidy)
        return;
    ks_error *error = NULL;
    struct search search = {&(struct files_io){&error}, .removes = true};
    search_history(&search, save->history);
    warn_if_untidy(&search, call);
    save->history_is_tidy = true;
}

void files_tidy_before_unlocking(struct files_store *store, struct files_save *save, ks_call *call)
{
    files_tidy_history(save, call);
    if (!files_is_absent(save->path))
        return;
    ks_error *error = NULL;
    struct search search = {&(struct files_io){&error}, .removes = true};
    search_all(store, save, LIKELY_NAMES, &search);
    warn_if_untidy(&search, call);
}

/* The system removes only an empty folder, but Windows would remove a link to a full one. */
static void remove_if_empty(const char *folder)
{
    struct files_info info;
    if (!files_os_inspect(folder, false, &info) && info.kind == FILES_FOLDER)
        files_os_remove_folder(folder);
}

ks_status files_scrub_locked(struct files_store *store, struct files_io *io,
                             const struct files_save *save, bool searches)
{
    ks_status status = search_all(store, save, searches ? ALL_NAMES : KNOWN_NAMES,
                                  &(struct search){io, .removes = true});
    if (status == KS_OK)
        remove_if_empty(save->history);
    return status;
}

static ks_status scrub_save(const struct files_txn *txn, ks_call *call, struct files_io *io,
                            struct files_save *save)
{
    /* Locking creates files, so first see whether there is anything to do. */
    struct search look = {io};
    ks_status status = search_all(txn->store, save, ALL_NAMES, &look);
    if (status != KS_OK || (!look.found && files_is_absent(save->history)))
        return status;

    status = files_save_lock(txn, call, io, save);
    return status == KS_OK ? files_scrub_locked(txn->store, io, save, look.found) : status;
}

ks_status files_scrub(void *self, ks_call *call, const char *name, uint32_t timeout_ms,
                      ks_error **err)
{
    void *txn;
    ks_status status = files_begin(self, call, NULL, 0, timeout_ms, &txn, err);
    if (status != KS_OK)
        return status;
    struct files_io io = files_txn_io(txn, err);
    struct files_save save;
    status = files_save_open(txn, &io, name, &save);
    char *root = files_txn_root(txn);
    if (status == KS_OK)
        status = files_batch_settle(root, call, &io);
    free(root);
    if (status == KS_OK)
        status = scrub_save(txn, call, &io, &save);
    files_save_close(&save);
    files_abort(txn, call);
    return status;
}
