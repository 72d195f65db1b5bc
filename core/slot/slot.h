/* A handle has two sides, which meet only in requests. */
#ifndef CORE_SLOT_SLOT_H
#define CORE_SLOT_SLOT_H

#include "snapshot.h"
#include "wiring.h"

struct ks_slot {
    ks_context *context;
    ks_value *info;

    /* The game's side. Only its calls touch these, so reading them takes no lock. */
    struct snapshot shown;
    ks_value *overlay;
    ks_value *warnings;
    ks_value *unsaved;
    uint64_t unsaved_epoch; /* That of the save which it grew from. */
    bool unsaved_is_commit;
    ks_error *unsaved_cause;
    uint64_t last_asked; /* Requests are numbered, so that none is shown after a later one. */
    uint64_t last_shown;
    size_t pending;
    bool is_closing;

    /* The storage side. It is the writer's while requests are queued, and otherwise the game's. */
    struct wiring wiring;
    struct snapshot current;
    uint64_t last_epoch;

    /* Under the queue's lock. */
    size_t queued;
    ks_slot *next;
    ks_slot **link;
};

/* Add to the warnings that the game has yet to take. `warnings` is an array, or NULL. */
void slot_warn(ks_slot *slot, const ks_value *warnings);

/* Work on the calling thread that needs the storage side, but changes nothing that is shown. */
typedef ks_status slot_work_fn(ks_slot *slot, ks_call *call, void *argument, ks_error **err);
ks_status slot_work(ks_slot *slot, ks_purpose purpose, slot_work_fn *work, void *argument,
                    ks_error **err);

#endif
