/* What a sync client does to saves behind the game's back: rollbacks, and conflict copies. */
#ifndef CORE_SAVE_SYNC_H
#define CORE_SAVE_SYNC_H

#include "save.h"

/* rollback.c */

/* This machine's last write, where the stored save may lack what that had. */
struct rollback {
    /* CAUSE_ROLLBACK if it does, CAUSE_DISPLACED if nothing tells, and otherwise CAUSE_NONE. */
    enum cause cause;
    const struct entry *entry; /* Borrowed from the history. */
    ks_value *meta;
};

/* Fill in `rollback`, and clear it even after a failure. This uses the call's meta. */
ks_status rollback_find(const struct wiring *wiring, struct txn *txn, const struct history *history,
                        const struct save *stored, struct rollback *rollback, ks_error **err);
void rollback_clear(struct rollback *rollback);

/* Set the `rollback` of a save that has just loaded, and warn of it. Fails only for memory. */
ks_status rollback_notice(const struct wiring *wiring, struct txn *txn, struct save *save);

/*
 * The same for a slot that has not been loaded, whose save is decoded only if it could be one.
 * `header` is the meta in its header, or NULL if that has yet to be read.
 */
ks_status rollback_look(const struct wiring *wiring, ks_call *call, const ks_value *header,
                        ks_value **rollback);

/* A new row of ks_context_conflicts(), or NULL. `where` is "entry" or "file". */
ks_value *describe_conflict(const struct wiring *wiring, const char *where, const char *name,
                            uint64_t size, const ks_value *meta, const ks_value *stored_meta);

/* unseen.c */

/* The game has loaded the save that has this meta, or has written the draft. */
void seen_note(const struct wiring *wiring, const ks_value *meta);
void seen_note_write(const struct draft *draft);

/* If the game has not looked at the slot yet, note what is there now, so that a change shows. */
ks_status seen_note_first(const struct wiring *wiring, ks_call *call);

/* Whether the slot is a member of a family that has `rotate`. */
bool is_rotated(const struct wiring *wiring);

/*
 * Whether, since played_clear(), the game has loaded or written such a member, whose save has this
 * `order`; or has loaded a later save, as played_up_to() is told.
 */
bool is_played(const struct wiring *wiring, uint64_t order);
bool has_played(struct stores *stores); /* Whether played_up_to() has been told anything. */
void played_up_to(struct stores *stores, uint64_t order);
void played_set(const struct wiring *wiring, bool is_now_played);
void played_clear(struct stores *stores);

/*
 * The game could not convert the save that has this meta, so it is not playing on from that. The
 * slot counts as unfit until it is next written, or unfit_clear() says that the save is pinned.
 */
void unfit_note(const struct wiring *wiring, const ks_value *meta);
void unfit_clear(const struct wiring *wiring);
bool is_unfit(const struct wiring *wiring);

/* A new reference, or NULL. Each member is the name of a slot that is unfit, or else null. */
ks_value *unfit_slots(struct stores *stores);

/* If the stored save has come from elsewhere since, pin it, and do not descend from it. */
ks_status draft_mind_unseen(struct draft *draft, struct txn *txn);

/* copies.c */

/* A look at the saves of one store. Fill in the first three members, and end it afterwards. */
struct copy_search {
    struct stores *stores;
    struct store *store;
    const ks_value *names; /* Its saves, as keys. With NULL, each is looked for when needed. */
    ks_value *written;     /* The names that have been written on this machine, once needed. */
};

void copy_search_end(struct copy_search *search);

/* Whether the slot's name is one that a conflict copy of some other slot could have. */
bool copy_could_be(const struct wiring *wiring);

/* Name the slot that the save `name` is a conflict copy of, or none. Fails only for memory. */
ks_status copy_find_slot(struct copy_search *search, ks_call *call, const char *name,
                         struct name *slot);

/* Add to the object *copies, under each slot, an array of its conflict copies in `store`. */
ks_status copies_list(struct stores *stores, ks_call *call, struct store *store, ks_value **copies,
                      ks_error **err);

/* Make a new *meta of the save at `location`; NULL if no ancestry can be read there. */
ks_status ancestry_read(const struct wiring *wiring, ks_call *call, const struct location *location,
                        ks_value **meta);

/* KS_FOREIGN if `meta` is that of another game's save. This uses the call's meta. */
ks_status copy_check_game(const struct wiring *wiring, ks_call *call, const ks_value *meta,
                          ks_error **err);

/* Fill an empty `save` from a copy, as the slot would load it, or else refuse it. */
ks_status copy_load(const struct wiring *wiring, struct txn *txn, const struct location *copy,
                    struct save *save);

/* Remove a copy, outside any transaction, unless it is no longer `content`. */
ks_status copy_remove(const struct location *copy, ks_call *call, struct content content,
                      ks_error **err);

/* survey.c */

/*
 * Make a new object as copies_list() does, for the stores of the slots that `pattern` covers. Such
 * a slot that has a copy is added to *slots, which slots_matching() made, even if it has no save.
 */
ks_status copies_matching(struct stores *stores, ks_call *call, const char *pattern,
                          ks_value **copies, ks_value **slots, ks_error **err);

#endif
