/* One slot's part in a write: what is stored now, and what is to take its place. */
#ifndef CORE_SLOT_DRAFT_H
#define CORE_SLOT_DRAFT_H

#include "snapshot.h"
#include "wiring.h"

struct draft {
    const struct wiring *wiring;
    ks_call call;
    struct snapshot stored;

    enum { DRAFT_KEEPS, DRAFT_WRITES, DRAFT_REMOVES } intent;
    struct snapshot next;
    ks_buffer bytes; /* Of `next`, until draft_finish() hands them to it. */
    bool is_finished;
    size_t accepted; /* How many proposals have been. */
    const char *pin; /* Why the stored bytes must be pinned, if the operation says so. */
};

/* A value to write, and where its meta comes from. Any but the value may be NULL. */
struct proposal {
    const ks_value *value;
    const ks_value *carried; /* The meta that it starts from. */
    const ks_value *overlay; /* What the game set. */
    uint64_t after;          /* The generation that it follows. */
    bool only_if_different;
};

/* The proposal of an ordinary write, which carries on from the stored save. */
struct proposal draft_proposal(const struct draft *draft, const ks_value *value,
                               const ks_value *overlay);

/* Validate and encode it. On success it replaces any earlier one; a failure changes nothing. */
ks_status draft_propose(struct draft *draft, const struct proposal *proposal, ks_error **err);

/* Propose bytes that have just loaded as `value`, with the call's meta and changes. */
ks_status draft_propose_verbatim(struct draft *draft, const ks_call *load, const ks_value *value,
                                 ks_span bytes);

void draft_propose_removal(struct draft *draft);

/* The value that the slot would have if the draft were written now. */
const ks_value *draft_value(const struct draft *draft);

/* Run the filters, once for however many proposals there were. */
ks_status draft_finish(struct draft *draft, ks_error **err);

void draft_free(struct draft *draft);

uint64_t generation_of(const ks_value *meta);

#endif
