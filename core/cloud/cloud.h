/* What a game does about a sync client: listing conflicts, settling them, and merging. */
#ifndef CORE_CLOUD_CLOUD_H
#define CORE_CLOUD_CLOUD_H

#include "context/context.h"
#include "save/sync.h"

#include <keepsake/cloud.h>

/* combine.c */

/* Make a new *merged of the sides of `top`, and append to *unsettled each place that has no answer.
 */
ks_status combine(const struct wiring *wiring, ks_call *call, const ks_merge_place *top,
                  ks_value **merged, ks_value **unsettled, ks_error **err);

/* merge.c */

/* Propose `value` as a save that descends from `other` too. Its summary is that of `meta`. */
ks_status propose_joined(struct draft *draft, ks_call *call, const ks_value *value,
                         const ks_value *meta, const struct save *other, ks_error **err);

/* Propose the merge of `theirs` into the stored save, if it adds anything. `report` may be NULL. */
ks_status propose_merge(struct write *write, const struct save *theirs, ks_value **report,
                        ks_error **err);

#endif
