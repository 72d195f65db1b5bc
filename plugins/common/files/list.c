/* Listing saves, the entries of one history, and the names that have one. It takes no lock. */
#include "files.h"
#include "path.h"
#include "place.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    const struct files_txn *txn;
    ks_list_fn *each;
    void *user;
    ks_error **err;
    ks_status status;            /* Anything but KS_OK ends the listing. */
    bool has_staged;             /* A history folder holds a staged file. */
    ks_value *listed;            /* The saves so far: each name, under its lower-case form. */
    const char *const *suffixes; /* See files_find_names(). */
};

/* The name of a save, which is short enough to be kept on the stack. */
struct name {
    char text[FILES_LONGEST_NAME + 1];
};

/* False unless `file` is a save's name and then `suffix`. */
static bool name_before(const char *file, const char *suffix, struct name *name)
{
    ks_span stem = files_name_stem(file, suffix);
    if (stem.size > FILES_LONGEST_NAME)
        return false;
    memcpy(name->text, stem.data, stem.size);
    name->text[stem.size] = '\0';
    return !files_name_fault(name->text);
}

static struct name lower_case(struct name name)
{
    files_name_lower(name.text);
    return name;
}

static uint64_t size_of(const struct files_info *info)
{
    return info->kind == FILES_REGULAR ? info->size : 0;
}

/* A folder that does not exist is empty. */
static ks_status list_folder(struct listing *listing, const char *folder, bool describe,
                             files_list_fn *each)
{
    struct files_io io = files_txn_io(listing->txn, listing->err);
    struct files_info info;
    ks_status status = folder ? files_find(&io, folder, &info) : KS_NO_MEMORY;
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    files_code code = files_os_list(folder, describe, each, listing);
    if (listing->status != KS_OK || files_os_cause(code) == FILES_ABSENT)
        return listing->status;
    return files_check(&io, code, "list", folder);
}

static bool on_entry(void *user, const char *file, const struct files_info *info)
{
    struct listing *listing = user;
    listing->has_staged |= files_name_stem(file, FILES_STAGED_SUFFIX).size > 0;
    if (files_is_entry(file) && info->kind != FILES_FOLDER)
        listing->status = listing->each(listing->user, file, size_of(info));
    return listing->status == KS_OK;
}

static ks_status list_entries(struct listing *listing, const char *name)
{
    char *save = NULL;
    ks_status status = files_txn_save(listing->txn, name, &save, listing->err);
    if (status != KS_OK)
        return status;
    char *history = files_place_history(save);
    status = list_folder(listing, history, true, on_entry);
    /* This spares a write a second look at the folder. */
    struct files_save *ours = files_txn_find(listing->txn, name);
    if (ours && status == KS_OK && !listing->has_staged)
        ours->history_is_tidy = true;
    free(history);
    free(save);
    return status;
}

/* List the save `name` if it is there, waiting for a writer that is renaming it. */
static ks_status list_one_save(const struct listing *listing, const char *name)
{
    const struct files_txn *txn = listing->txn;
    struct files_io io = files_txn_io(txn, listing->err);
    struct files_info info;
    char *save = NULL;
    ks_status status = files_txn_save(txn, name, &save, listing->err);
    if (status != KS_OK)
        return status;
    do
        status = files_find_regular(&io, save, &info);
    while (!files_txn_find(txn, name) && files_look_again(&io, save, save, &status));
    free(save);
    if (status != KS_OK)
        return status == KS_MISSING ? KS_OK : status;
    return listing->each(listing->user, name, info.size);
}

static bool on_save(void *user, const char *file, const struct files_info *info)
{
    struct listing *listing = user;
    struct name name;
    if (!name_before(file, "", &name))
        return true;
    /* A file that is replaced while its folder is read may come twice. */
    struct name key = lower_case(name);
    if (!strcmp(ks_value_get_text(ks_object_get(listing->listed, key.text), "", ""), file))
        return true;
    listing->status = ks_object_put(&listing->listed, key.text, ks_value_new_text(file));
    if (listing->status == KS_OK && info->kind != FILES_FOLDER)
        listing->status = listing->each(listing->user, file, size_of(info));
    return listing->status == KS_OK;
}

/* Where case is ignored, a lock's name need not be spelt as its save's is. */
static bool on_lock(void *user, const char *file, const struct files_info *info)
{
    struct listing *listing = user;
    struct name name;
    if (name_before(file, FILES_LOCK_SUFFIX, &name) &&
        !ks_object_get(listing->listed, lower_case(name).text))
        listing->status = list_one_save(listing, name.text);
    return listing->status == KS_OK;
}

/*
 * No system promises to list a file that is replaced while its folder is read. Every writer leaves
 * a lock file, so the saves that have one and were not listed are then looked for by name.
 */
static ks_status list_saves(struct listing *listing)
{
    const char *folder = listing->txn->store->folder;
    char *hidden = files_path_join(folder, FILES_HIDDEN_FOLDER, "");
    listing->listed = ks_value_new_object();
    ks_status status =
        hidden && listing->listed ? list_folder(listing, folder, true, on_save) : KS_NO_MEMORY;
    /* The saves may be readable though the locks are not. */
    if (status == KS_OK &&
        files_os_cause(files_os_list(hidden, false, on_lock, listing)) == FILES_NO_MEMORY)
        status = KS_NO_MEMORY;
    ks_value_release(listing->listed);
    free(hidden);
    return status == KS_OK ? listing->status : status;
}

static ks_status list_files(struct listing *listing, const char *name)
{
    const char *only_save = listing->txn->only_save;
    if (name)
        return list_entries(listing, name);
    return only_save ? list_one_save(listing, files_path_name(only_save)) : list_saves(listing);
}

static ks_status note_size(void *sizes, const char *name, uint64_t size)
{
    return ks_object_put(sizes, name, ks_value_new_u64(size));
}

static ks_status amend(const struct files_txn *txn, const struct files_journal *journal,
                       struct files_io *io, const char *name, ks_value **sizes)
{
    const char *only = txn->only_save ? files_path_name(txn->only_save) : NULL;
    return name ? files_pending_entries(journal, io, only ? only : name, sizes)
                : files_pending_saves(journal, io, only, sizes);
}

/* A batch may be committed or finished while the folder is read, so the journal is read twice. */
static ks_status find_sizes(const struct files_txn *txn, const char *name, ks_value **sizes,
                            ks_error **err)
{
    struct files_io io = files_txn_io(txn, err);
    struct files_journal journal;
    ks_status status = files_txn_journal(txn, &io, &journal);
    if (status == KS_OK)
        status = list_files(&(struct listing){txn, note_size, sizes, err}, name);
    if (status == KS_OK)
        status = amend(txn, &journal, &io, name, sizes);
    if (status == KS_OK)
        status = files_journal_read(&journal, &io, &txn->store->journal);
    if (status == KS_OK)
        status = amend(txn, &journal, &io, name, sizes);
    files_journal_close(&journal);
    return status;
}

ks_status files_list(void *begun, ks_call *call, const char *name, ks_list_fn *each, void *user,
                     ks_error **err)
{
    const struct files_txn *txn = begun;
    if (name && files_txn_find(txn, name))
        return list_entries(&(struct listing){txn, each, user, err}, name);

    ks_value *sizes = ks_value_new_object();
    ks_status status = sizes ? find_sizes(txn, name, &sizes, err) : KS_NO_MEMORY;
    if (status == KS_OK && !name)
        status = files_warn_of_twin(txn->store, call, NULL, true);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(sizes); i++) {
        uint64_t size;
        if (ks_value_to_u64(ks_value_at(sizes, i), &size))
            status = each(user, ks_value_span(ks_object_key(sizes, i)).data, size);
    }
    ks_value_release(sizes);
    return status;
}

static ks_status note_entry(void *has_entry, const char *entry, uint64_t size)
{
    *(bool *)has_entry = true;
    return KS_OK;
}

ks_status files_has_history(struct files_txn *txn, const char *name, bool *has_entry,
                            ks_error **err)
{
    *has_entry = false;
    return files_list(txn, NULL, name, note_entry, has_entry, err);
}

static bool on_hidden_file(void *user, const char *file, const struct files_info *info)
{
    struct listing *listing = user;
    struct name name;
    for (const char *const *suffix = listing->suffixes; *suffix; suffix++)
        if (name_before(file, *suffix, &name))
            listing->status = listing->each(listing->user, name.text, 0);
    return listing->status == KS_OK;
}

ks_status files_find_names(const struct files_txn *txn, const char *const *suffixes,
                           ks_value **names, ks_error **err)
{
    struct files_io io = files_txn_io(txn, err);
    struct files_journal journal;
    ks_status status = files_txn_journal(txn, &io, &journal);
    for (size_t i = 0; status == KS_OK && i < files_journal_count(&journal); i++)
        status = note_size(names, files_journal_name(&journal, i), 0);
    files_journal_close(&journal);

    char *hidden = files_path_join(txn->store->folder, FILES_HIDDEN_FOLDER, "");
    struct listing listing = {txn, note_size, names, err, .suffixes = suffixes};
    if (status == KS_OK)
        status = list_folder(&listing, hidden, false, on_hidden_file);
    free(hidden);
    return status;
}

ks_status files_list_histories(void *begun, ks_call *call, ks_list_fn *each, void *user,
                               ks_error **err)
{
    struct files_txn *txn = begun;
    ks_value *names = ks_value_new_object();
    if (!names)
        return KS_NO_MEMORY;
    /* Only the save of `beside` can have a name so long that its history is under a hash. */
    ks_status status =
        txn->only_save
            ? note_size(&names, files_path_name(txn->only_save), 0)
            : files_find_names(txn, (const char *[]){FILES_HISTORY_SUFFIX, NULL}, &names, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(names); i++) {
        const char *name = ks_value_span(ks_object_key(names, i)).data;
        bool has_entry;
        status = files_has_history(txn, name, &has_entry, err);
        if (status == KS_OK && has_entry)
            status = each(user, name, 0);
    }
    ks_value_release(names);
    return status;
}
