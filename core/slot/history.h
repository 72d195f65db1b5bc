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
#define CAUSE_PRUNED "pruned"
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

/* The entry of this name or sequence number; KS_MISSING, blamed, if there is none. */
ks_status history_entry(const struct history *history, const char *name, const struct entry **entry,
                        ks_error **err);

/* Fetch an entry and convert_load() it. */
ks_status history_load(const struct history *history, const struct entry *entry,
                       const struct wiring *wiring, struct txn *txn, ks_call *call,
                       ks_value **value, ks_error **err);

/*
 * Load the newest entry that will, or answer KS_MISSING. With `since_fresh_start`, none from before
 * a reset or a removal is tried.
 */
ks_status history_load_newest(const struct history *history, bool since_fresh_start,
                              const struct wiring *wiring, struct txn *txn, ks_call *call,
                              ks_value **value, const struct entry **entry, ks_error **err);

/* What to add to the history of `name`, which the transaction has locked. */
struct keeping {
    const char *name;
    const char *cause;
    struct content content;
    bool lies_there; /* The content is the save of that name, and did not come from elsewhere. */
    uint32_t depth;  /* How many ordinary saves to keep. */
};

/* Stage the new entry, and the removal of those that it makes surplus. */
ks_status history_keep(struct txn *txn, const struct keeping *keeping, ks_error **err);

#endif
