/* Saves: a slot's wiring, loading, writing, and what a handle knows. Nothing here sees a handle. */
#ifndef CORE_SAVE_SAVE_H
#define CORE_SAVE_SAVE_H

#include "store/store.h"

#include <keepsake/slot.h>

/* format.c. Filters run only for KS_PURPOSE_STORAGE. Failures have been through format_error(). */

/* A codec and its filters: one way between a value and bytes. */
struct format {
    const char *slot;
    const struct location *location;          /* Where the slot keeps, or kept, such bytes. */
    struct instance stages[1 + MOST_FILTERS]; /* The codec, and then the filters as they save. */
    uint64_t limits[1 + MOST_FILTERS];        /* On the bytes that each stage makes. */
    size_t count;
};

/* The formats that some bytes could be in: those from `first` to `end`, at `location` if given. */
struct formats {
    const struct format *first;
    const struct format *end;
    const struct location *location;
};

/* Close it even after a failure. */
ks_status format_open(struct format *format, ks_call *call, const struct scope *scope,
                      const ks_value *keys, ks_error **err);
void format_close(struct format *format);

/* Set the limits, from that of the slot, which is 0 if it has none. */
void format_limit(struct format *format, uint64_t limit);

/* What ks_call_memory_limit() gives for a save of this size. */
uint64_t memory_limit(uint64_t max_bytes, uint64_t stored_size);

const ks_codec *format_codec(const struct format *format);

/* The index of the filter that keeps a secret; 0 if there is none. */
size_t format_secret(const struct format *format);

/* The outermost filter, if it can read meta from the start of a save; otherwise NULL. */
const struct instance *format_header(const struct format *format);

/* The first stage that stores this member of meta; NULL if none does. */
const struct instance *format_stores(const struct format *format, const char *member);

/* Let the call's plugins see this format. */
void format_use(const struct format *format, ks_call *call);

/* Give a failure the slot's name and the codec's reason. Done once, where it happens. */
ks_status format_error(const struct format *format, ks_step step, ks_status status, ks_error **err);

/*
 * Decode `bytes`, unless they bear the mark of another of the `candidates`. That is KS_FOREIGN,
 * with `*is_anothers` set.
 */
ks_status format_decode(const struct format *format, struct formats candidates, ks_call *call,
                        ks_span bytes, ks_value **value, bool *is_anothers, ks_error **err);

/* Run the codec. */
ks_status format_encode(const struct format *format, ks_call *call, const ks_value *value,
                        ks_buffer *bytes, ks_error **err);

/* Run the filters on what the codec made of `value`, and refuse what format_decode() would. */
ks_status format_wrap(const struct format *format, struct formats candidates, ks_call *call,
                      const ks_value *value, ks_buffer *bytes, ks_error **err);

/* Run one filter, either way. `*bytes` ends up in `held`, whose earlier bytes are freed. */
ks_status filter_run(const struct instance *filter, bool wraps, ks_call *call, ks_span *bytes,
                     ks_buffer *held, ks_error **err);

/* wiring.c */

/* Another slot that was split from one of this slot's former locations. */
struct heir {
    struct heir *next;
    struct name slot;
    const struct location *former;
    struct location present; /* With no address if that is not known yet. */
};

/* A slot's definition brought to life. Each array has the present first, and then the former. */
struct wiring {
    struct stores *stores;
    struct name slot;
    struct format *formats;
    size_t format_count;
    struct location *locations; /* No two are the same. */
    size_t location_count;
    struct heir *heirs;
    uint64_t max_stored; /* The most that any of the formats could load. */
    struct instance schema;
    const ks_schema_losses *losses; /* The schema's extensions, if it has them. */
    const ks_schema_merge *merge;
    ks_check_fn *check;
    void *check_user;

    ks_value *initial;
    ks_value *no_meta;
    ks_value *no_changes;
    struct retention retention;
    bool notes_order; /* Its history has the order of its save, since no header does. */
    bool create;
    bool recover;
    bool overwrites_conflicts;
};

/* `wiring` must not move afterwards, and is closed even after a failure. */
ks_status wiring_open(struct wiring *wiring, struct stores *stores, ks_call *call, const char *name,
                      const ks_value *overrides, ks_error **err);
void wiring_close(struct wiring *wiring);

/* The same, for a wiring whose formats `call` has used and will outlive. */
void wiring_leave(struct wiring *wiring, ks_call *call);

/* The schema's descriptor, or one with every member absent. */
const ks_schema *wiring_schema(const struct wiring *wiring);

/* The formats at `location`, or for NULL all of them. */
struct formats wiring_formats(const struct wiring *wiring, const struct location *location);

/* Give a failure the slot's name, and no reason: it is the game's own, or a wrong call. */
ks_status wiring_error(const struct wiring *wiring, ks_status status, ks_error **err);

/* sharing.c */

/*
 * Refuse, with KS_CONFIG, a wiring that shares a save with another slot, and find its heirs. A
 * family member that would take this slot's save cannot itself open, and only counts if `strict`.
 */
ks_status sharing_check(struct wiring *wiring, struct stores *stores, ks_call *call,
                        const char *key, bool strict, ks_error **err);

/* Refuse a wiring with two formats, at one location, that cannot tell their saves apart. */
ks_status formats_check(const struct wiring *wiring, ks_call *call, ks_error **err);

/* load.c */

/* What storage held for a slot at one moment. A copy shares everything, and so cannot fail. */
struct save {
    ks_state state;
    ks_error *problem;
    ks_value *value;
    ks_value *meta;
    ks_value *changes;
    ks_value *provided; /* What the game had registered when the bytes were loaded. */
    ks_value *rollback; /* What ks_slot_rollback() gives. */

    const struct location *location;
    struct content content;
    struct content backup; /* The history entry that a recovered value came from. */
    enum cause pin;        /* Why replacing it must pin it, if it must. */
    bool is_last_write;    /* This load has seen that no write of this machine's is later. */
    bool was_removed;      /* It is missing on purpose, */
    bool was_pinned;       /* and the removal pinned the very bytes that the handle held. */
};

void save_assign(struct save *save, const struct save *from);
void save_clear(struct save *save);

/* Give it the slot's default, in `state`, with `problem`, which may be NULL. */
void save_set_default(struct save *save, const struct wiring *wiring, ks_state state,
                      const ks_error *problem);

/* Give it a value that has just loaded or been encoded, and what the call says of that. */
void save_set_value(struct save *save, const ks_call *call, const ks_value *value);

/* Whether its value is the player's, and not the default. */
bool save_has_value(const struct save *save);

/* Whether storage has no save, even if recovery has found one in history. */
bool save_is_absent(const struct save *save);

/* Run a schema's `load` or `save`, which may be NULL, and then the game's check. */
typedef ks_status schema_fn(void *self, ks_call *call, ks_value **value, ks_error **err);
ks_status validate(const struct wiring *wiring, schema_fn *step, ks_call *call, ks_value **value,
                   ks_error **err);

/*
 * Decode, migrate and validate `bytes`, leaving their meta and changes in the call. `used` may be
 * NULL. KS_MISSING means that they are blank.
 */
ks_status load_bytes(const struct wiring *wiring, struct formats candidates, ks_call *call,
                     ks_span bytes, ks_value **value, const struct format **used, ks_error **err);

/* The same for a file or a history entry, where blank bytes are damage. */
ks_status load_file(const struct wiring *wiring, struct formats candidates, ks_call *call,
                    ks_span bytes, ks_value **value, const struct format **used, ks_error **err);

/*
 * Fill an empty `save` with what is stored now. One that does not load is refused, and the only
 * failure is KS_NO_MEMORY. Bytes that `known` has loaded already are not decoded again.
 */
ks_status load_save(const struct wiring *wiring, struct txn *txn, const struct save *known,
                    struct save *save);

/* Warn of what else storage holds: a later write, a backup of a missing save, or a former copy. */
ks_status load_warnings(const struct wiring *wiring, ks_call *call, struct save *save);

/* backups.c. A slot's history is that of its present location, and then of its former ones. */

/* Free `history` even after a failure. */
ks_status backups_read(const struct wiring *wiring, struct txn *txn, struct history *history,
                       ks_error **err);

/* The array that ks_history_list() gives. */
ks_status backups_describe(const struct wiring *wiring, ks_call *call, ks_value **entries,
                           ks_error **err);

/* An entry that has loaded. Its meta and changes are in the call. Clear it even after a failure. */
struct backup {
    struct name entry;
    uint64_t sequence;
    ks_value *value;
    struct content content;
};

void backup_clear(struct backup *backup);

/* The entry of this name or sequence number; KS_MISSING if there is none. */
ks_status backup_load(const struct wiring *wiring, struct txn *txn, const char *name,
                      struct backup *backup, ks_error **err);

/* The entry that stands in for a save that is damaged or gone; KS_MISSING if there is none. */
ks_status backup_load_newest(const struct wiring *wiring, struct txn *txn, struct backup *backup,
                             ks_error **err);

/* The entry that a restore goes back to from `stored`; KS_MISSING if there is none. */
ks_status backup_load_previous(const struct wiring *wiring, struct txn *txn,
                               const struct save *stored, struct backup *backup, ks_error **err);

/* Whether a restore put `stored` there, from an entry that the history still has. */
ks_status backups_restored(const struct wiring *wiring, struct txn *txn, const struct save *stored,
                           bool *is_restored, ks_error **err);

/* Load one entry of a history that has been read. */
ks_status entry_load(const struct wiring *wiring, struct txn *txn, const struct entry *entry,
                     struct backup *backup, ks_error **err);

/* Leave its meta in the call, or an empty one if it has none that can be read. */
ks_status entry_meta(const struct wiring *wiring, struct txn *txn, const struct entry *entry);

/* Remove a CAUSE_PIN entry, outside any transaction. */
ks_status backup_unpin(const struct wiring *wiring, ks_call *call, const char *name,
                       ks_error **err);

/* sealing.c */

/* Fill an empty `content` with an entry or a note, as it was before any sealing. */
ks_status entry_read(const struct wiring *wiring, struct txn *txn, const struct entry *entry,
                     struct content *content, ks_error **err);

/* Wrap *bytes in the wiring's secret filter alone. */
ks_status seal_bytes(const struct wiring *wiring, ks_call *call, struct blob **bytes,
                     ks_error **err);

/* Do that, outside any transaction, to whatever the history holds in the clear. */
ks_status backups_seal(const struct wiring *wiring, ks_call *call, ks_error **err);

/* erase.c. These run outside any transaction. */

ks_status backups_purge(const struct wiring *wiring, ks_call *call, ks_error **err);

/* Set *found if `location` has a save or any history, and then do this with it. */
enum erasing { ERASE_NOTHING, ERASE_ALL, ERASE_BEHIND_TOMBSTONE };
ks_status location_erase(const struct location *location, ks_call *call, enum erasing erasing,
                         bool *found, ks_error **err);

/* Whether `former` must stay, since other slots have yet to take their copy. That is a warning. */
ks_status former_must_stay(const struct wiring *wiring, ks_call *call,
                           const struct location *former, bool *stays, ks_error **err);

/* export.c */

/* Wrap the codec's `bytes` in the filter that has room for the call's summary, if one is needed. */
ks_status export_add_summary(const struct wiring *wiring, ks_call *call, ks_buffer *bytes,
                             ks_error **err);

/* load_file() with any of the formats. A file for transfer may be so wrapped. */
ks_status export_load(const struct wiring *wiring, ks_call *call, ks_span bytes, ks_value **value,
                      const struct format **used, ks_error **err);

/* formers.c */

/* Whether other slots were split from `former`. */
bool former_is_shared(const struct wiring *wiring, const struct location *former);

/* Whether one of them has yet to take its copy. */
ks_status former_is_needed(const struct wiring *wiring, struct txn *txn,
                           const struct location *former, bool *is_needed, ks_error **err);

/* Whether any former location holds a save. */
ks_status formers_exist(const struct wiring *wiring, struct txn *txn, bool *exist, ks_error **err);

/* These two run outside any transaction, once `pinned` is safe at the present location. */

/* Remove the former copy that `pinned` was loaded from, unless it has changed since. */
ks_status former_retire(const struct wiring *wiring, ks_call *call, const struct save *pinned,
                        ks_error **err);

/* Finish a removal: clear every former location, and then the TOMBSTONE. `pinned` may be NULL. */
ks_status formers_remove(const struct wiring *wiring, ks_call *call, const struct save *pinned,
                         ks_error **err);

/* meta.c. A game's edits to the meta of its writes are an object of items by JSON Pointer. */

/* `*edits` may start as NULL. `item` is consumed. A failure changes nothing. */
ks_status meta_add_edit(ks_value **edits, const char *pointer, ks_value *item, ks_error **err);

/* Whether the call's format stores the member of meta that `pointer` leads into. */
bool meta_is_stored(const ks_call *call, const char *pointer);

/* `edits` may be NULL. */
ks_status meta_apply(const ks_value *edits, ks_value **meta);

/* Whether applying them would change what the call's format stores of `meta`. */
ks_status meta_would_change(const ks_call *call, const ks_value *edits, const ks_value *meta,
                            bool *changes);

/* Whether all that they set is in `meta`. A codec may keep only the members that it knows. */
ks_status meta_holds(const ks_value *edits, const ks_value *meta, bool *holds);

/* state.c, which has the rules for these three. */

struct unsaved {
    ks_error *cause; /* NULL if everything is saved. */
    ks_value *value; /* NULL if it could never be stored. */
    ks_value *edits;
    uint64_t epoch; /* The epoch of the save that the value was made from, */
    ks_value *meta; /* and its meta. */
    bool is_commit; /* It holds progress that no update would bring back. */
    bool is_pinned; /* History has the value, so closing need not pin it. */
};

/* What a handle knows. A copy shares everything, and so passes safely to another thread. */
struct state {
    struct save save;
    uint64_t epoch;
    uint64_t last_epoch;
    bool in_doubt;
    struct content alternative; /* What storage may rightly hold instead, when in doubt. */
    struct content last_good;   /* The bytes of the last save that loaded. */
    struct content lost;        /* Such bytes that storage has lost, until they are pinned. */
    struct content accounted;   /* Bytes whose members unknown to a struct are all in some pin. */
    struct save unfit;          /* What the game's last load refused. No reload lifts that. */
    bool is_sealed;             /* backups_seal() has nothing to do. */
    struct unsaved unsaved;
};

/* What the game had been shown when it asked for a change. */
struct base {
    uint64_t epoch;
    struct content content;
    ks_value *meta;
    ks_error *problem; /* If the slot was refused. */
    bool saw_conflict;
};

enum change_kind {
    CHANGE_RELOAD,
    CHANGE_COMMIT,
    CHANGE_KEEP_MINE,
    CHANGE_UPDATE,
    CHANGE_MERGE,   /* An update whose failure leaves the handle as it was. */
    CHANGE_REPLACE, /* A reset, restore, import or removal, which protection does not stop. */
    CHANGE_TAG,     /* A label or a pin, which leaves the value alone. */
};

struct draft;

void state_assign(struct state *state, const struct state *from);
void state_clear(struct state *state);
void base_set(struct base *base, const struct state *shown, uint64_t epoch);
void base_clear(struct base *base);

/* Keep the last good bytes, if `found` shows that storage has lost them. */
void state_note_loss(struct state *state, const struct save *found);

/* Do that, and take in `found`, which has just been read from storage. */
void state_see(struct state *state, const struct save *found);

/* Whether the save that the handle holds has gone from storage, and nobody removed it. */
bool state_has_vanished(const struct state *state, const struct save *found);

/* Whether a commit from `base` would replace, in `stored`, a save that it has not seen. */
bool state_conflicts(const struct state *state, const struct base *base, const struct save *stored);

/* Move on after a write that ended in `status`, whose last change was of `kind`. */
void state_after_write(struct state *state, const struct draft *draft, enum change_kind kind,
                       ks_status status);

/* Then note, for each change in turn, that it was stored (or needed no write) or was not. */
void state_note_stored(struct state *state, const struct draft *draft, enum change_kind kind,
                       const struct base *base);
void state_note_failure(struct state *state, enum change_kind kind, const struct base *base,
                        const ks_value *value, const ks_value *edits, const ks_error *cause);

void state_forget_unsaved(struct state *state);

/* The unsaved value, if committing it could do no harm. */
const ks_value *state_retryable(const struct state *state);

/* KS_OK if the unsaved value may be stored over whatever is there. */
ks_status state_check_mine(const struct state *state, ks_error **err);

/* write.c */

/* One slot's part in a write. */
struct draft {
    const struct wiring *wiring;
    struct state *state;
    ks_value **warnings;

    /* Set by the load. */
    struct save stored;
    const struct save *previous; /* What the write carries on from: `stored`, unless it vanished. */

    /* Set by the change. */
    enum { DRAFT_NO_WRITE, DRAFT_PUTS, DRAFT_REMOVES, DRAFT_ONLY_PINS } intent;
    struct save next;
    ks_buffer bytes; /* What the codec made of `next`, until the filters have run. */
    size_t proposals;
    const struct base *base; /* If `next` is a commit. */
    enum cause pin;          /* Why the stored save must be pinned, if the change says so. */
    bool drops_members;      /* A struct could not take over all that its layout does not list, */
    bool is_accounted;       /* but a pin has all such members of `next`. */
    bool needs_no_backup;
    bool keeps_time;      /* It is the same save, so its time and its order stay. */
    uint64_t restored;    /* The sequence of the entry that `next` came from. */
    struct addition kept; /* What DRAFT_ONLY_PINS is to pin. */
    bool needs_tombstone;
    bool starts_afresh;      /* Its value was not made from its parent's. */
    ks_value *parent;        /* The meta that `next` descends from, if not that of `previous`, */
    ks_value *second_parent; /* and that of a save which was brought in. */
    struct content other;    /* Such a save's bytes, if they must be pinned, */
    struct location copy;    /* and the conflict copy that then goes. */

    /* Set when it is encoded. */
    ks_value *run;  /* The id of the run that the write is in, */
    uint64_t place; /* and its place there, from 1. */

    /* Set when the old save is kept. */
    struct content last_write; /* Staged, and so held until the transaction has ended. */
    bool has_pinned;
};

/* What a write puts in history. Each includes those before it, and only the first is a must. */
enum keeping { KEEP_PINS, KEEP_NOTES, KEEP_BACKUPS };

struct write {
    ks_call *call;
    struct draft *drafts;
    size_t count;
    ks_step step; /* What a codec calls a failure of storage here. */
    struct txn txn;
    enum keeping keeping;
};

/* Say what is to be stored, with the draft_ functions. The saves are locked and loaded. */
typedef ks_status change_fn(struct write *write, void *user, ks_error **err);

/* The one write path. Afterwards, move each state on and then free its draft. */
ks_status write_run(struct write *write, change_fn *change, void *user, ks_error **err);
void draft_free(struct draft *draft);

/* A value to write, and where its meta comes from. Any but the value may be NULL. */
struct proposal {
    const ks_value *value;
    const ks_value *edits;
    const ks_value *meta;  /* What the edits are made to. */
    uint64_t generation;   /* The one that it follows. */
    const ks_value *older; /* What its structs take their unlisted members from. */
    bool only_if_different;
};

/* The proposal of an ordinary write, which carries on from the previous save. */
struct proposal draft_proposal(const struct draft *draft, const ks_value *value,
                               const ks_value *edits);

/* Validate and encode it, in place of any earlier one. A failure changes nothing. */
ks_status draft_propose(struct draft *draft, ks_call *call, const struct proposal *proposal,
                        ks_error **err);

/* Run the filters now, and not as a later step of the write. */
ks_status draft_finish(struct draft *draft, ks_call *call, ks_error **err);

/* The value that the slot would have if the draft were written now. */
const ks_value *draft_value(const struct draft *draft);

/* Move the call's warnings to the draft's slot. */
void draft_take_warnings(struct draft *draft, ks_call *call);

/* KS_PROTECTED if `problem`, the reason why a save was refused, is not NULL. */
ks_status check_unprotected(const struct wiring *wiring, const ks_error *problem, ks_error **err);

/* The same steps with no storage, from the call's meta. */
ks_status encode_value(const struct wiring *wiring, ks_call *call, ks_value **value,
                       ks_buffer *bytes, ks_error **err);

/* Start the call's meta from `meta`, which may be NULL, with this generation and the time. */
ks_status stamp_meta(const struct wiring *wiring, ks_call *call, const ks_value *meta,
                     uint64_t generation);

uint64_t generation_of(const ks_value *meta);

/* keep.c */

/* Whether the draft has any notes, or any backups, to keep. */
bool draft_keeps(const struct draft *draft, enum keeping what);

/* Stage what the write adds to the draft's history. */
ks_status keep_history(struct write *write, struct draft *draft, ks_error **err);

/* runs.c */

/* The meta of the save that the draft descends from; NULL if there is none. */
const ks_value *draft_parent(const struct draft *draft);

/* Give the call's meta the draft's ancestry, if the format has room. */
ks_status runs_stamp(struct draft *draft, ks_call *call);

/* Only say in it which slot and game the bytes are of. They then have no place in any run. */
ks_status writer_stamp(const struct wiring *wiring, ks_call *call);

/* order.c, which explains a save's order. One that is not known is 0. */

uint64_t order_of(const ks_value *meta);

/* Whether the slot's saves have one. */
bool order_is_kept(const struct wiring *wiring);

/* Whether each of its writes leaves a NOTE_ORDER. */
bool order_is_noted(const struct wiring *wiring);

/* Make every later write of the context come after `order`. */
void order_see(struct stores *stores, uint64_t order);

/* The order of a write that is made when the clock reads `now`. */
uint64_t order_next(struct stores *stores, uint64_t now);

/* Give the call's meta the next order, if the format has room. */
ks_status order_stamp(const struct wiring *wiring, ks_call *call, uint64_t now);

/* The order that the slot's history notes. */
ks_status order_noted(const struct wiring *wiring, struct txn *txn, uint64_t *order,
                      ks_error **err);

/* The order of a save that has this meta, from that or else from its history. */
ks_status order_of_save(const struct wiring *wiring, struct txn *txn, const ks_value *meta,
                        uint64_t *order, ks_error **err);

/* The order of the stored save, read as cheaply as can be. KS_MISSING if there is no save. */
ks_status order_find(const struct wiring *wiring, ks_call *call, uint64_t *order, ks_error **err);

/* Whether another program has replaced the save since its order was noted. */
ks_status order_is_stale(const struct wiring *wiring, ks_call *call, bool *is_stale);

/* Before a store's first write, see the order of the saves that there are. */
void order_survey(const struct wiring *wiring, const ks_call *call);

/* survey.c */

/* Make a new *pattern, for manifest_find_slot(), of the names that wiring `number` of `key` has. */
ks_status find_pattern(ks_call *call, const char *key, size_t number, ks_value **pattern,
                       ks_error **err);

/*
 * For each key of the object `stored` that wiring `number` of the manifest's `key` would use as a
 * stored name, put the slot's name under it in the object *slots.
 */
ks_status find_slots(ks_call *call, const char *key, size_t number, const ks_value *stored,
                     ks_value **slots, ks_error **err);

/* Whether `pattern` could cover a slot of the manifest's `key`. */
bool pattern_reaches(const struct manifest *manifest, const char *pattern, const char *key);

/* KS_MISUSE if some part of `pattern` could cover no slot, which must be a slip. */
ks_status pattern_check(const struct manifest *manifest, const char *pattern, ks_error **err);

/*
 * A new object of the slots that `pattern` covers, in order of name. A family's members are those
 * that `which` lists, and have the value true. Always release it.
 */
ks_status slots_matching(struct stores *stores, ks_call *call, const char *pattern,
                         enum names_of which, ks_value **slots, ks_error **err);

/* Add `slot` to such an object if `pattern` covers it, whether or not it has a save. */
ks_status slot_add_if_covered(const struct manifest *manifest, const char *pattern,
                              const char *slot, ks_value **slots);

/*
 * Leave in the call the meta in the header of the slot's save. After any failure a full load will
 * say what is wrong.
 */
bool header_read(const struct wiring *wiring, ks_call *call, uint64_t *size);

/*
 * Make *meta that of the header of the save at `location`, or of its history's `entry`; NULL if
 * none can be read. It uses the call's meta, and fails only for memory.
 */
ks_status header_meta(const struct wiring *wiring, struct txn *txn, const struct location *location,
                      const char *entry, ks_value **meta);

#endif
