/* Storage as bytes: stores, the locations in them, transactions and history. */
#ifndef CORE_STORE_STORE_H
#define CORE_STORE_STORE_H

#include "plugin/plugin.h"

/* store.c */

/* One of the manifest's stores, opened with one set of values for its variables. */
struct store {
    struct store *next;
    const char *name;
    ks_value *settings; /* As in the manifest, with the variables expanded. */
    struct instance instance;
    const ks_backend *backend;
    ks_value *address; /* Text that is equal for any two stores that reach the same saves. */
    bool ignores_case;
    bool holds_one_save;
    uint32_t timeout_ms;
    struct monitor *gate; /* For a backend that takes one transaction at a time. */
    bool gate_is_taken;
    bool is_surveyed; /* See save/order.c. Under the lock of `stores`. */
};

/* A context's stores. Each is opened at first use, and then shared until the context closes. */
struct stores {
    struct host *host;
    bool is_transient;
    bool is_transient_by_environment;
    struct monitor *lock;
    struct store *open;
    ks_value *users;          /* The index that users.c keeps, */
    ks_value *users_provided; /* and what the game had provided when that was made. */
    uint64_t last_order;      /* The highest order of any save seen or written, */
    uint64_t last_order_at;   /* and clock_now() when it was. */
    ks_value *last_writes;    /* See save/runs.c, */
    ks_value *last_seen;      /* and save/unseen.c for this and the rest. */
    ks_value *played;
    uint64_t played_order;
    ks_value *unfit;
};

void stores_free(struct stores *stores);

/* The store `name`, as the call's variables define it. KS_MISUSE if the manifest has none. */
ks_status store_find(struct stores *stores, ks_call *call, const char *name, struct store **store,
                     ks_error **err);

/* Whether two stores reach the same saves, however they are spelt. */
bool store_is_same(const struct store *a, const struct store *b);

/* Where one save lies, with its history. */
struct location {
    struct store *store;
    ks_value *name;
    ks_value *address; /* Text that is equal for any two locations that are the same. */
};

/*
 * Where the wiring of these `keys` keeps the scope's slot. KS_UNSUPPORTED if this platform has no
 * such store. Close it even after a failure.
 */
ks_status location_open(struct location *location, struct stores *stores, ks_call *call,
                        const struct scope *scope, const ks_value *keys, ks_error **err);

/* The same for a stored name, which need be no slot's. */
ks_status location_named(struct location *location, struct store *store, const char *name);
void location_close(struct location *location);

/* The name alone, with no store opened. */
ks_status stored_name(ks_call *call, const struct scope *scope, const ks_value *keys,
                      ks_value **name, ks_error **err);

/* A scope in which a family's stored name comes out as a pattern. It borrows `slot`. */
struct scope pattern_scope(const ks_call *call, const char *key, struct name *slot);

/* users.c */

/*
 * A new array, or NULL, of the slots that the manifest wires to `location`. Each is {"slot", "key",
 * "former"}, where `former` is true if that is one of its former locations.
 */
ks_status location_users(struct stores *stores, ks_call *call, const struct location *location,
                         ks_value **users);

/* txn.c */

/* What storage holds under a name. */
struct content {
    bool exists;
    struct blob *bytes; /* NULL if they cannot be read: too many, or failing a checksum. */
};

void content_assign(struct content *content, struct content from);
bool content_equal(struct content a, struct content b);

/* A backend's transaction. One that has only its `call` has not begun, or has ended. */
struct txn {
    ks_call *call;
    struct store *store;
    void *self;
    const char *name; /* The one that txn_lock() took. */
    ks_value *copies; /* Bytes that txn_copy() staged by hand, kept until the end. */
};

/* Begin a transaction that may change the saves in `names`, which are sorted. */
ks_status txn_begin(struct txn *txn, struct store *store, const char *const *names, size_t count,
                    ks_error **err);
ks_status txn_lock(struct txn *txn, const struct location *location, ks_error **err);
ks_status txn_commit(struct txn *txn, ks_error **err);
void txn_end(struct txn *txn); /* Abort it, unless it has ended. */

/*
 * Reading. An `entry` is one of the location's history entries, or NULL for the save. If `txn` is
 * not open on the location's store, each of these uses a transaction of its own.
 */

/* The backend's `get`, which is given the location's name. KS_MISSING leaves no error. */
ks_status txn_get(struct txn *txn, const struct location *location, ks_fetch *fetch,
                  ks_buffer *into, ks_error **err);

/*
 * Fill an empty `content`, sharing `expected`, which may be NULL, if the bytes are those. Finding
 * nothing is no failure. If something is there, even a failure sets `exists`.
 */
ks_status txn_read(struct txn *txn, const struct location *location, const char *entry,
                   uint64_t limit, struct blob *expected, struct content *content, ks_error **err);

ks_status txn_holds(struct txn *txn, const struct location *location, const char *entry,
                    ks_span bytes, bool *holds, ks_error **err);
ks_status txn_exists(struct txn *txn, const struct location *location, const char *entry,
                     bool *exists, ks_error **err);
ks_status txn_list(struct txn *txn, const struct location *location, ks_list_fn *each, void *user,
                   ks_error **err);

/* Staging, at a location that `txn` has locked. */

/* Stage `bytes`, which must outlive the transaction, and check that they read back. */
ks_status txn_put(struct txn *txn, const struct location *location, const char *entry,
                  ks_span bytes, ks_error **err);
ks_status txn_copy(struct txn *txn, const struct location *location, const char *entry,
                   ks_error **err);
ks_status txn_remove(struct txn *txn, const struct location *location, const char *entry,
                     ks_error **err);

/* Outside any transaction. */

/* What a store can list: the names that have a save, a history, or anything at all. */
enum names_of { NAMES_OF_SAVES, NAMES_OF_HISTORIES, NAMES_OF_TRACES };

/*
 * Call `each` with every such name. KS_DAMAGED if damage may hide some; KS_UNSUPPORTED if the
 * backend has no such listing.
 */
ks_status store_each(struct store *store, ks_call *call, enum names_of which, ks_list_fn *each,
                     void *user, ks_error **err);

/* The same, adding them to the keys of the object *names. */
ks_status store_list(struct store *store, ks_call *call, enum names_of which, ks_value **names,
                     ks_error **err);

/* Have the backend destroy what is left there of bytes that were removed. */
ks_status location_scrub(const struct location *location, ks_call *call, ks_error **err);

/* The same for each key of the object `names`, along with whatever else bears such a name. */
ks_status store_erase_traces(struct store *store, ks_call *call, const ks_value *names,
                             ks_error **err);

/*
 * history.c. An entry is named "<sequence>-<cause>", and a note "<kind>-<number>". Either ends in
 * "-sealed" if sealing.c has wrapped it.
 */

enum cause {
    CAUSE_NONE, /* Or, on an entry, a cause that this release does not know. */
    CAUSE_SAVE, /* Every other cause is a pin, which ordinary saves never rotate out. */
    CAUSE_PIN,  /* The game asked for it, so it is outside the budget of the rest. */
    CAUSE_ADOPTED,
    CAUSE_CONFLICT,
    CAUSE_COPY,
    CAUSE_DAMAGED,
    CAUSE_DISPLACED,
    CAUSE_HELD,
    CAUSE_IMPORT,
    CAUSE_INVALID,
    CAUSE_MERGE,
    CAUSE_MIGRATED,
    CAUSE_ORPHANED,
    CAUSE_PRUNED,
    CAUSE_RECOVERED,
    CAUSE_REMOVE,
    CAUSE_RESET,
    CAUSE_RESTORE,
    CAUSE_ROLLBACK,
    CAUSE_UNSAVED,
    CAUSE_COUNT,
};

/* What a history knows besides earlier saves. Only a label has bytes. */
enum note {
    NOTE_NONE,
    NOTE_LABEL,    /* The text of the CAUSE_PIN entry with this sequence. */
    NOTE_BASE,     /* A run of writes began from the backup with this sequence. */
    NOTE_ORDER,    /* The order, and the checksum, of this machine's last write. */
    NOTE_RESTORED, /* The save was restored from the entry with this sequence. */
    NOTE_COUNT,
};

#define SEALED_SUFFIX "-sealed"

/* An empty entry with no sequence: the slot was removed, so its former copies no longer count. */
#define TOMBSTONE "formers-removed"

/* Another: entries were sealed, and the backend has yet to erase their plain bytes. */
#define UNSCRUBBED "unscrubbed"

/* An entry, or a note. */
struct entry {
    const struct location *location;
    struct name name;
    enum cause cause;
    enum note note;
    bool is_sealed;
    bool is_surplus;   /* history_keep() is removing it. */
    uint64_t sequence; /* Or a note's number. */
    uint64_t size;
};

/* Start from all zeros, and free it even after a failure. */
struct history {
    struct entry *entries;
    size_t count;
    struct entry *notes;
    size_t note_count;
};

/* Append the entries and the notes at `location`, each with the highest number first. */
ks_status history_read(struct history *history, struct txn *txn, const struct location *location,
                       ks_error **err);
void history_free(struct history *history);

/* A cause as an entry's name spells it. */
ks_span cause_name(enum cause cause);
ks_span entry_cause(const struct entry *entry);

struct name entry_name(uint64_t sequence, ks_span cause, bool is_sealed);
struct name note_name(enum note note, uint64_t number, bool is_sealed);

/* This one also has the checksum of the save that it is for, and then of any id in its `meta`. */
struct name order_note_name(uint64_t order, ks_span save, const ks_value *meta);
bool order_note_has_id(const struct entry *note, const ks_value *meta);

/* The number of the first note of this kind; 0 if there is none. */
uint64_t history_note(const struct history *history, enum note note);

/* The note that has the label of `entry`; NULL if there is none. */
const struct entry *history_label(const struct history *history, const struct entry *entry);

/* The entry that is the second copy of `save`, which lies at `location`; NULL if there is none. */
ks_status history_find_copy(const struct history *history, struct txn *txn,
                            const struct location *location, struct content save,
                            struct entry **copy, ks_error **err);

/* The second copy of the last write, whatever has become of the save; NULL if there is none. */
const struct entry *history_last_write(const struct history *history);

/* How many NOTE_ORDER notes there are. More than one show a write that was cut short. */
size_t history_count_orders(const struct history *history);

/* Whether a note says that this machine wrote `save`. */
bool history_notes_save(const struct history *history, struct content save);

/* The order that the notes give the save beside them; 0 if they give none. */
ks_status history_order(const struct history *history, struct txn *txn, uint64_t limit,
                        uint64_t *order, ks_error **err);

/* Stage `name` as the only note of its kind at `location`. An empty one leaves none. */
ks_status history_set_note(struct txn *txn, const struct location *location,
                           const struct history *history, enum note note, struct name name,
                           ks_error **err);

/* Remove an entry with no sequence, such as the TOMBSTONE, in a transaction of its own. */
ks_status history_unmark(const struct location *location, ks_call *call, const char *mark,
                         ks_error **err);

/* zeros.c */

/* Whether `save` ends in a zero, or has a whole sector of them. */
bool may_be_zeroed(ks_span save);

/* How many bytes of `written` such zeros have replaced in `save`; 0 if anything else differs. */
size_t count_zeroed(ks_span save, ks_span written);

/* Fill an empty `written` with the last write, if the stored `save` is that but for such zeros. */
ks_status history_find_unzeroed(const struct history *history, struct txn *txn, ks_span save,
                                struct content *written, ks_error **err);

/* retention.c */

/* Whether recovery must not reach back past an entry of this cause. */
bool is_fresh_start(enum cause cause);

/* Bytes to add to a history. If they do not exist, only a fresh start leaves an entry. */
struct addition {
    enum cause cause;
    struct content content;
    bool is_the_save; /* They lie at the location itself, so the backend can copy them. */
    ks_span label;    /* For CAUSE_PIN. With no `data`, there is none. */
    bool label_is_sealed;
};

/* Which ordinary backups a slot keeps. */
struct retention {
    uint32_t newest;
    bool spreads; /* A few more, from all over the save's life. */
};

/* What one write does to a history. */
struct history_change {
    const struct addition *additions;
    size_t count;
    struct content replaced; /* The save that goes. Its second copy stays only as a backup. */
    struct content copy;     /* The new save, if it is to have a second copy. */
    bool keeps_base;         /* A later merge may need the save that goes, so it stays longer. */
    struct retention retention;
};

/*
 * Stage the change at `location`, and the removal of the entries that it makes surplus. `history`
 * is what lies there, which may be followed by older entries from elsewhere.
 */
ks_status history_keep(struct txn *txn, const struct location *location, struct history *history,
                       const struct history_change *change, ks_error **err);

/* Stage a pin of the save that lies at `location`, whatever it holds. */
ks_status history_pin(struct txn *txn, const struct location *location, enum cause cause,
                      ks_error **err);

#endif
