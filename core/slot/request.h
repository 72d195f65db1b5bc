/* One thing that the game asked of storage, directly or in the background, and what came of it. */
#ifndef CORE_SLOT_REQUEST_H
#define CORE_SLOT_REQUEST_H

#include "write.h"

#include <keepsake/batch.h>

enum request_kind {
    REQUEST_LOAD,
    REQUEST_COMMIT,
    REQUEST_UPDATE,
    REQUEST_REPLACE, /* A reset, restore, import or removal, which protection does not stop. */
};

/* One slot's share of a request. Only a batch has several. */
struct part {
    ks_slot *slot;
    uint64_t number;
    struct snapshot base; /* What the game was shown when it asked. */
    ks_value *overlay;
    ks_value *value; /* What was to be stored, once that is known. */

    struct snapshot outcome;
    ks_value *warnings;
    bool settles; /* Whether the outcome makes an unsaved value obsolete. */

    /* What showing the outcome displaced. The game's call in progress may have borrowed from it. */
    struct snapshot displaced;
    ks_value *displaced_unsaved;
};

struct request;

/* Fill in the write's drafts, one for each part. */
typedef ks_status request_fn(struct request *request, struct write *write, ks_error **err);

struct request {
    struct request *next;
    enum request_kind kind;
    request_fn *draft;
    union {
        ks_update_fn *update;
        ks_batch_fn *batch;
        const ks_action *action;
    };
    ks_value *args;
    ks_value *provided; /* As it was when the game asked: a key may change before the write. */
    void *user;
    ks_done_fn *done;

    ks_error *error;
    size_t count;
    struct part parts[];
};

/* NULL if memory is short, which the two calls below take. */
struct request *request_new(enum request_kind kind, request_fn *draft, ks_slot *const *slots,
                            size_t count);
void request_free(struct request *request);

/* Carry out `request`, which is consumed, once the slots' earlier ones are done. */
ks_status request_run(struct request *request, ks_error **err);

/* Hand it to the writer instead. */
ks_status request_queue(struct request *request, ks_done_fn *done, void *user, ks_error **err);

/* Show the game what a finished request came to. Doing so again does nothing. */
void request_show(struct request *request);

/* Propose the value that an update made for a part. `value` is consumed. */
ks_status request_propose_update(struct part *part, struct draft *draft, ks_value *value,
                                 bool always, ks_error **err);

#endif
