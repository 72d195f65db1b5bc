/**
 * @file
 * Backends: named bytes, stored all or nothing.
 *
 * A backend is plain blocking code. The core supplies threads, history, conflict checks and
 * read-back. Bytes are addressed by a save's `name` and an `entry`: NULL for the save itself, and
 * otherwise one of its history entries, which is up to 64 of `a-z 0-9 -`. A name is whatever the
 * manifest says, and one that the storage cannot hold safely is KS_CONFIG.
 *
 * Only KS_MISSING means "there is none". Storage that cannot be reached is KS_UNAVAILABLE, and
 * storage that is itself corrupt is too, since nothing can be said of any save. KS_DAMAGED is for
 * one record that fails the backend's own checksum; `copy` must still be able to keep it.
 */
#ifndef KEEPSAKE_BACKEND_H
#define KEEPSAKE_BACKEND_H

#include <keepsake/plugin.h>

KS_BEGIN_DECLS

/** What a committed save survives. */
enum {
    KS_DURABILITY_NONE = 0,      /**< Nothing: it goes when the context closes. */
    KS_DURABILITY_EXIT = 1,      /**< An orderly exit. */
    KS_DURABILITY_CRASH = 2,     /**< A killed process. */
    KS_DURABILITY_POWER_CUT = 3, /**< A power cut. */
};

/** Whom a write transaction keeps out. */
enum {
    KS_EXCLUSION_CONTEXT = 0,   /**< Other threads of the same context. */
    KS_EXCLUSION_PROCESSES = 1, /**< Every context on this machine. */
    KS_EXCLUSION_HOSTS = 2,     /**< Every context anywhere. */
};

enum {
    /**
     * Several saves commit together or not at all. Otherwise a transaction locks one name, unless
     * KS_EXTENSION_BATCHES says more.
     */
    KS_BACKEND_ATOMIC = 1 << 0,
    /** Transactions may overlap on one instance. Otherwise the core runs one at a time. */
    KS_BACKEND_CONCURRENT = 1 << 1,
};

/** What `get` is asked for. It may grow at the end, in a later ABI. */
typedef struct ks_fetch {
    const char *name;
    const char *entry;
    uint64_t limit; /**< More bytes than this is KS_TOO_LARGE, found before memory is taken. */
    bool prefix;    /**< Give the first `limit` bytes instead of refusing. */
    uint64_t size;  /**< Set by `get` to the whole size, also when it is too large. */
    /**
     * What the core expects to find, if `data` is not NULL. A backend may ignore it. One that
     * compares every stored byte with it, and finds no difference, may set `as_expected` and append
     * nothing, which saves a copy.
     */
    ks_span expected;
    bool as_expected;
} ks_fetch;

/** Receives one name (borrowed) of a listing. Any status but KS_OK ends it, as its result. */
typedef ks_status ks_list_fn(void *user, const char *name, uint64_t size);

/**
 * A backend's descriptor. One thread makes all the calls of a transaction, with the same @p call.
 * Each name and entry is changed at most once in it.
 */
typedef struct ks_backend {
    ks_plugin plugin;
    uint32_t durability; /**< KS_DURABILITY_*. */
    uint32_t exclusion;  /**< KS_EXCLUSION_*. */
    uint64_t abilities;  /**< KS_BACKEND_*. */

    /**
     * Begin a transaction that may change the @p count saves in @p names and their history, and
     * lock them in the order given, which is sorted. It may read any name. With no names it only
     * reads, and must create nothing.
     *
     * @param names Valid until the transaction ends.
     * @return KS_BUSY once @p timeout_ms has passed. A killed holder must block nobody.
     */
    ks_status (*begin)(void *self, ks_call *call, const char *const *names, size_t count,
                       uint32_t timeout_ms, void **txn, ks_error **err);

    /**
     * Append stored bytes to @p into. What this transaction staged is seen, and is read from where
     * it was staged: this is the core's read-back.
     *
     * @return KS_MISSING or KS_TOO_LARGE, which need no message.
     */
    ks_status (*get)(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err);

    /**
     * Stage @p bytes, which may be empty, and stay valid until the transaction ends.
     *
     * @return KS_FULL if there is no room.
     */
    ks_status (*put)(void *txn, ks_call *call, const char *name, const char *entry, ks_span bytes,
                     ks_error **err);

    /**
     * Optional. Stage a copy of the save as its history @p entry, at any size. It comes before the
     * save's own change. The fallback is `get` and `put`.
     */
    ks_status (*copy)(void *txn, ks_call *call, const char *name, const char *entry,
                      ks_error **err);

    /** Stage a removal. Removing what is not there succeeds. */
    ks_status (*remove)(void *txn, ks_call *call, const char *name, const char *entry,
                        ks_error **err);

    /**
     * List the history entries of @p name, or every save if it is NULL, in any order. The core
     * lists before it stages. A store that does not exist yet is empty.
     *
     * @return KS_DAMAGED, after giving every name that it can, if damage may hide others.
     */
    ks_status (*list)(void *txn, ks_call *call, const char *name, ks_list_fn *each, void *user,
                      ks_error **err);

    /**
     * Make what was staged durable, and end the transaction whatever the result. A backend that is
     * not atomic first adds the history entries, durably; then changes the save; and then removes
     * entries, for which a failure is only a ks_call_warn().
     *
     * @return KS_UNSYNCED if the save changed but may not be durable; KS_UNCERTAIN if that is not
     *         known; KS_CONFLICT if a backend that cannot lock finds that what it read has changed.
     *         After any other failure, storage must be as it was.
     */
    ks_status (*commit)(void *txn, ks_call *call, ks_error **err);

    /** Discard what was staged, and end the transaction. One that only reads always ends so. */
    void (*abort)(void *txn, ks_call *call);

    /** Optional. Whether every name means the same save here, so that only one slot fits. */
    bool (*holds_one_save)(void *self);

    ks_extension_fn *find_extension; /**< Optional. See the tables below. @since 1.1 */
} ks_backend;

/**
 * The extension by which the core sees that two stores, spelt differently, reach the same saves.
 * Without it, two stores are the same if they have one backend and equal options.
 *
 * @since 1.1
 */
#define KS_EXTENSION_ADDRESS "address"
typedef struct ks_backend_address {
    /**
     * Append text that says where the saves are, however the options spelt it. A save is known by
     * this text and then its name, or with `holds_one_save` by the text alone. It creates nothing,
     * waits for no lock or server, and succeeds for storage that does not exist yet.
     *
     * @param ignores_case Set it if ASCII letter case does not tell two saves apart there.
     * @threads Any, even during another thread's transaction.
     */
    ks_status (*get)(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                     ks_error **err);
} ks_backend_address;

/**
 * The extension of a backend that lacks KS_BACKEND_ATOMIC, though some of its stores have that
 * ability, for instance by an option.
 *
 * @since 1.1
 */
#define KS_EXTENSION_BATCHES "batches"
typedef struct ks_backend_batches {
    /**
     * Say whether this store's transactions may lock several names, which then commit together or
     * not at all. It touches no storage, and always gives one store the same answer.
     *
     * @param err Receives what the store lacks; may be NULL.
     * @return KS_OK if they may, and otherwise KS_UNSUPPORTED.
     * @threads Any, even during another thread's transaction.
     */
    ks_status (*check)(void *self, ks_error **err);
} ks_backend_batches;

/**
 * The extension by which the core finds the history of a save that has gone.
 *
 * @since 1.1
 */
#define KS_EXTENSION_HISTORIES "histories"
typedef struct ks_backend_histories {
    /**
     * List every name that has a history entry, whether or not it has a save, in any order and with
     * the size 0. Called in a transaction that only reads, and fails as `list` does.
     */
    ks_status (*list)(void *txn, ks_call *call, ks_list_fn *each, void *user, ks_error **err);
} ks_backend_histories;

enum {
    /**
     * The player has asked to delete their data. For each name with neither a save nor a history,
     * also remove all that bears the name, such as a lock file. @since 1.1
     */
    KS_SCRUB_ERASE = 1 << 0,
};

/**
 * The extension of a backend where a save's bytes, or its name, can outlast its removal.
 *
 * @since 1.1
 */
#define KS_EXTENSION_SCRUB "scrub"
typedef struct ks_backend_scrub {
    /**
     * Destroy whatever storage still holds of the @p count saves @p names besides the saves
     * themselves and their listed entries, such as free pages or a killed writer's temporary file.
     * Called outside any transaction of this thread, as if it were one, and only when a purge, a
     * secret or an erasure asks for it. It must not create a store that does not exist.
     *
     * @param flags 0 or KS_SCRUB_ERASE. With that flag there may be no names, since an earlier
     *              erasure could have stopped between its removals and its scrub.
     * @return As `begin` and `commit`. After a failure every save and entry is as it was.
     */
    ks_status (*run)(void *self, ks_call *call, const char *const *names, size_t count,
                     uint32_t flags, uint32_t timeout_ms, ks_error **err);

    /**
     * Optional. List every name that the store has anything of its own for, so that an erasure
     * finds it, in any order and with the size 0. Called as ks_backend_histories.list is.
     */
    ks_status (*list)(void *txn, ks_call *call, ks_list_fn *each, void *user, ks_error **err);
} ks_backend_scrub;

/**
 * The extension of a backend whose saves should have backups unless the manifest says otherwise.
 *
 * @since 1.1
 */
#define KS_EXTENSION_BACKUPS "backups"
typedef struct ks_backend_backups {
    uint32_t history; /**< The default of a slot's `history`. Without the extension it is 0. */
} ks_backend_backups;

/**
 * Receives a name (borrowed), and how sure that is. Any status but KS_OK ends the search.
 *
 * @since 1.1
 */
typedef ks_status ks_original_fn(void *user, const char *original, ks_match match);

/**
 * The extension of a backend whose saves a sync client may copy under other names. It needs
 * KS_BACKEND_CONCURRENT.
 *
 * @since 1.1
 */
#define KS_EXTENSION_COPIES "copies"
typedef struct ks_backend_copies {
    /**
     * Give each name, the longest first, that @p name could be a conflict copy of: KS_MATCH_YES if
     * a client would name one so, and KS_MATCH_MAYBE if only the save's contents can tell.
     *
     * @return What @p each returned, or KS_NO_MEMORY.
     * @threads Any. It touches no storage.
     */
    ks_status (*originals)(const char *name, ks_original_fn *each, void *user);
} ks_backend_copies;

/**
 * The extension of a backend with little room, where pins must not crowd out the saves.
 *
 * @since 1.1
 */
#define KS_EXTENSION_QUOTA "quota"
typedef struct ks_backend_quota {
    uint64_t bytes; /**< About how much a store holds in all. */
} ks_backend_quota;

KS_END_DECLS

#endif
