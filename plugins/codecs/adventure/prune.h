/* Checking a state's references against the content that exists today. */
#ifndef ADVENTURE_PRUNE_H
#define ADVENTURE_PRUNE_H

#include "catalogue.h"
#include "edit.h"

/* Refuse a state that the game could not resume: its room or its active player is gone. */
ks_status adventure_check_playable(struct adventure_catalogue *catalogue, const ks_value *state,
                                   ks_error **err);

/* Remove or redirect every other stale reference, with a change for each and one warning in all. */
ks_status adventure_prune(struct adventure_catalogue *catalogue, ks_call *call, ks_value **state);

#endif
