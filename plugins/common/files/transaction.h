/* A file store, and a transaction on it. */
#ifndef COMMON_FILES_TRANSACTION_H
#define COMMON_FILES_TRANSACTION_H

#include "journal.h"

enum {
    FILES_REMEMBERED = 61,
    FILES_MOST_UNSYNCED = 32, /* Each is an open file. */
};

struct files_store {
    char *folder;
    shared_pointer twin; /* See case.c. */
    bool beside;         /* The one save is next to the folder, not in it. */
    bool batches;
    files_journal_cache journal;
    /* The folder was searched for uniquely named leftovers, and had none. */
    shared_u8 is_clean;
    /* The stamps of some saves that we wrote, and so need not sync again to keep in history. */
    shared_u64 synced[FILES_REMEMBERED];
};

enum files_action { FILES_PUT, FILES_COPY, FILES_DROP };

/* What is staged for the save, or for one of its history entries. */
struct files_change {
    struct files_change *next;
    enum files_action action;
    char *entry;                /* NULL for the save. */
    char *path;                 /* The file that will change. */
    char *folder;               /* The folder that holds `path`. */
    char *staged;               /* Where new bytes wait. */
    uint64_t size;              /* Of the new bytes. */
    uint64_t number;            /* In a batch: that of the file `staged`, */
    struct files_digest digest; /* and what it holds. */
    files_handle file;          /* `staged`, until it has been synced. */
    bool waiting;               /* The file `staged` exists, and goes with this change. */
    bool replaces;              /* There was a save when this was staged. */
    bool added; /* The commit has made this entry, and must take it back if it fails. */
};

/* A save that a transaction may change. */
struct files_save {
    const char *name;
    char *path;
    char *target; /* `path`, or what it links to. */
    char *history;
    files_handle lock;           /* FILES_CLOSED on a file system with no locks. */
    bool is_writing;             /* The lock has been taken, if there is one to take. */
    bool history_is_tidy;        /* Its history folder needs no search for leftovers. */
    char tag[32];                /* See files_place_staged(). */
    struct files_digest claimed; /* In a batch: what it held when that began. */
    struct files_change *changes;
};

/* What a transaction on several saves holds in place of their locks. */
struct files_batch {
    files_handle lock;
    struct files_journal journal;
    uint64_t staged_count;
    bool clears_folder; /* Its folder holds nothing that is committed and unfinished. */
};

struct files_txn {
    struct files_store *store;
    uint32_t timeout_ms;
    char *only_save; /* With `beside`, the file that every name means. */

    /* The rest is for a transaction that may write. */
    struct files_save *saves; /* Sorted by name. */
    size_t count;
    struct files_batch *batch; /* NULL for one save. */
    struct files_change *unsynced[FILES_MOST_UNSYNCED];
    size_t unsynced_count;
};

struct files_io files_txn_io(const struct files_txn *txn, ks_error **err);

/* The folder that holds the store's saves, for the caller to free; NULL if memory is short. */
char *files_txn_root(const struct files_txn *txn);

/* Open and read the journal of that folder. Always close it. */
ks_status files_txn_journal(const struct files_txn *txn, struct files_io *io,
                            struct files_journal *journal);

/* The save `name`, if the transaction may change it; otherwise NULL. */
struct files_save *files_txn_find(const struct files_txn *txn, const char *name);

/* What is staged for the save's `entry`, or for the save itself; NULL if nothing. */
struct files_change *files_save_change(const struct files_save *save, const char *entry);

/* Free `change`, and remove the bytes that wait for it. */
void files_change_discard(struct files_change *change);

/* The path of the save `name`, for the caller to free. */
ks_status files_txn_save(const struct files_txn *txn, const char *name, char **path,
                         ks_error **err);

/* The path of `entry` in the folder `history`, for the caller to free. */
ks_status files_entry_path(const char *history, const char *entry, char **path, ks_error **err);

/* Find the paths of the save `name`, which is borrowed. This creates nothing. Always close it. */
ks_status files_save_open(const struct files_txn *txn, struct files_io *io, const char *name,
                          struct files_save *save);

/* Then take its lock, so that it may be changed. */
ks_status files_save_lock(const struct files_txn *txn, ks_call *call, struct files_io *io,
                          struct files_save *save);

/* Unlock it, and free its paths. */
void files_save_close(struct files_save *save);

/* case.c */

/* If the store's folder is missing and has a twin, use that. Call it before sharing the store. */
ks_status files_adopt_twin(struct files_store *store, ks_call *call);

/* Warn if a twin has the save `name`, or for NULL any. It is sought only if `is_missing`. */
ks_status files_warn_of_twin(struct files_store *store, ks_call *call, const char *name,
                             bool is_missing);

/* copies.c */

ks_status files_find_originals(const char *name, ks_original_fn *each, void *user);

/* stage.c */

/* Make every staged file durable. */
ks_status files_sync_staged(struct files_txn *txn, struct files_io *io);

/* batch.c */

ks_status files_batch_begin(struct files_txn *txn, ks_call *call, struct files_io *io);
ks_status files_batch_commit(struct files_txn *txn, ks_call *call, struct files_io *io);
void files_batch_end(struct files_batch *batch);

/* files_lock(), once no batch is running and none that is unfinished has a step for `file`. */
ks_status files_lock_between_batches(ks_call *call, struct files_io *io, const char *file,
                                     files_handle *lock);

/* Finish any batch of the saves in `root`, and remove all its files for good. Hold no lock. */
ks_status files_batch_settle(const char *root, ks_call *call, struct files_io *io);

/* finish.c. The caller holds the batch lock, and no save's. */

/* Take the steps of a journal that is durable, and remove it. Its numbered files stay. */
ks_status files_batch_finish(const struct files_journal *journal, ks_call *call,
                             struct files_io *io);

/* Read the journal that another writer left, if there is one; check its files; and finish it. */
ks_status files_batch_recover(struct files_journal *journal, ks_call *call, struct files_io *io);

/* pending.c */

/* Answer `fetch` for the file `save`, and set *is_pending, if a batch has yet to change it. */
ks_status files_pending_read(struct files_store *store, struct files_io *io, const char *save,
                             ks_fetch *fetch, ks_buffer *into, bool *is_pending);

/*
 * Amend a listing of one history, or of the saves (`only` that one, unless it is NULL). *sizes is
 * an object of sizes by name, where what the journal removes becomes null.
 */
ks_status files_pending_entries(const struct files_journal *journal, struct files_io *io,
                                const char *name, ks_value **sizes);
ks_status files_pending_saves(const struct files_journal *journal, struct files_io *io,
                              const char *only, ks_value **sizes);

/* read.c */

/*
 * A look at `path`, which is `save` or one of its entries, answered `*status`. Return whether that
 * may only have been a gap in a writer's rename, which is now over. Otherwise `*status` is final.
 */
bool files_look_again(struct files_io *io, const char *path, const char *save, ks_status *status);

/* list.c */

ks_status files_list_histories(void *begun, ks_call *call, ks_list_fn *each, void *user,
                               ks_error **err);

ks_status files_has_history(struct files_txn *txn, const char *name, bool *has_entry,
                            ks_error **err);

/*
 * Add to the keys of *names each name that the journal has, or that a file in `.keepsake` has
 * before one of `suffixes`, which end with NULL.
 */
ks_status files_find_names(const struct files_txn *txn, const char *const *suffixes,
                           ks_value **names, ks_error **err);

/* leftovers.c */

/* Remove what killed writers of the locked save left. A failure is only a warning. */
void files_tidy_after_locking(struct files_save *save, ks_call *call);
void files_tidy_history(struct files_save *save, ks_call *call);
void files_tidy_before_unlocking(struct files_store *store, struct files_save *save, ks_call *call);

/* Set *staged to an object that has, under each save's name, the array of its staged files in
 * `folder`. */
ks_status files_find_staged(struct files_io *io, const char *folder, ks_value **staged);

/* Remove a locked save's leftovers, and its history folder if that is empty. Those with unique
 * names go only if it `searches`. */
ks_status files_scrub_locked(struct files_store *store, struct files_io *io,
                             const struct files_save *save, bool searches);

ks_status files_scrub(void *self, ks_call *call, const char *name, uint32_t timeout_ms,
                      ks_error **err);

/* erase.c */

ks_status files_list_erasable(void *begun, ks_call *call, ks_list_fn *each, void *user,
                              ks_error **err);
ks_status files_erase(void *self, ks_call *call, const char *const *names, size_t count,
                      uint32_t timeout_ms, ks_error **err);

#endif
