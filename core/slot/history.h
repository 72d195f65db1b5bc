/* A save's earlier bytes: entries named "<sequence>-<cause>", beside it in its store. */
#ifndef CORE_SLOT_HISTORY_H
#define CORE_SLOT_HISTORY_H

#include "snapshot.h"
#include "wiring.h"

/* Every cause but the first is a pin. They are stored, so they never change. */
#define CAUSE_SAVE "save"
#define CAUSE_ADOPTED "adopted"
#define CAUSE_CONFLICT "conflict"
#define CAUSE_DAMAGED "damaged"
#define CAUSE_IMPORT "import"
#define CAUSE_MIGRATED "migrated"
#define CAUSE_ORPHANED "orphaned"
#define CAUSE_PRUNED "pruned"
#define CAUSE_RECOVERED "recovered"
#define CAUSE_REMOVE "remove"
#define CAUSE_RESET "reset"
#define CAUSE_RESTORE "restore"

struct entry {
    const char *name;
    const char *cause;
    uint64_t sequence;
    uint64_t size;
};

struct history {
    const struct route *place;
    struct entry *entries; /* Newest first. */
    size_t count;
    ks_value *listing; /* Owns the names. */
};

/* The history under one stored name. `history` is freed even after a failure. */
ks_status history_read(struct history *history, struct txn *txn, const char *name, ks_error **err);

/* The slot's history: that of its present place, or else of the first former one that has any. */
ks_status history_find(struct history *history, const struct wiring *wiring, struct txn *txn,
                       ks_error **err);
void history_free(struct history *history);

/* An entry that has loaded. Its meta and changes are in the transaction's call. */
struct recalled {
    ks_value *name;
    ks_value *value;
    struct content content;
};

/* These fill an empty `recalled`, which is cleared afterwards, even after a failure. */

/* The entry of this name or sequence number, or with NULL the newest that loads; else KS_MISSING.
 */
ks_status history_recall(const struct wiring *wiring, struct txn *txn, const char *name,
                         struct recalled *recalled, ks_error **err);

/* The newest that loads, of those made since the last reset or removal. */
ks_status history_recover(const struct wiring *wiring, struct txn *txn, struct recalled *recalled,
                          ks_error **err);

void recalled_clear(struct recalled *recalled);

/* The bytes of the newest entry under the route's name, if that is no pin and can be read. */
ks_status history_unpinned(const struct wiring *wiring, struct txn *txn, struct content *content,
                           ks_error **err);

/* Bytes to add to a history. */
struct keeping {
    const char *cause;
    struct content content;
    bool lies_there; /* They are the save itself, and did not come from elsewhere. */
    uint32_t depth;  /* How many ordinary saves to keep. */
};

/*
 * Stage `count` new entries, each of its own cause, for the save `name`, which the transaction has
 * locked; and the removal of those that they make surplus.
 */
ks_status history_keep(struct txn *txn, const char *name, const struct keeping *keepings,
                       size_t count, ks_error **err);

bool is_fresh_start(const char *cause);

#endif
