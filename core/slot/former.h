/* Clearing a slot's former places. */
#ifndef CORE_SLOT_FORMER_H
#define CORE_SLOT_FORMER_H

#include "snapshot.h"
#include "wiring.h"

/* Remove a save that has been adopted, and pinned in its new place. A failure is a warning. */
void former_retire(const struct snapshot *adopted, ks_call *call);

/* Pin and remove whatever lies at each former place, in that place's own history. */
ks_status former_evict_all(const struct wiring *wiring, ks_call *call, bool *evicted,
                           ks_error **err);

#endif
