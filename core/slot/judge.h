/* Finds a slot's save and says what it is: missing, loaded, recovered or refused. Never writes. */
#ifndef CORE_SLOT_JUDGE_H
#define CORE_SLOT_JUDGE_H

#include "snapshot.h"
#include "wiring.h"

/*
 * Fill the empty `verdict` with what storage holds now. Bytes equal to those of `known`, which may
 * be NULL, are not decoded again. A refusal is a verdict: only KS_NO_MEMORY is a failure.
 */
ks_status judge(const struct wiring *wiring, struct txn *txn, ks_call *call,
                const struct snapshot *known, struct snapshot *verdict);

/* The same in a transaction of its own, which also warns of former copies that the save hides. */
ks_status judge_afresh(const struct wiring *wiring, ks_call *call, struct snapshot *verdict);

/* Give a snapshot the slot's default, in `state`, with `problem`, which may be NULL. */
void verdict_default(struct snapshot *verdict, const struct wiring *wiring, ks_state state,
                     const ks_error *problem);

/* Give a snapshot a value that has just loaded, which is consumed, and what the call says of it. */
void verdict_loaded(struct snapshot *verdict, const ks_call *call, ks_value *value);

#endif
