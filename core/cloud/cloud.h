/* What a game does about a sync client: listing conflicts, settling them, and merging. */
#ifndef CORE_CLOUD_CLOUD_H
#define CORE_CLOUD_CLOUD_H

#include "context/context.h"
#include "save/sync.h"

#include <keepsake/cloud.h>

/* combine.c */

/* Make a new *merged of the sides of `top`, and list in *unsettled the places with no answer. */
ks_status combine(const struct wiring *wiring, ks_call *call, const ks_merge_place *top,
                  ks_value **merged, ks_value **unsettled, ks_error **err);

/* records.c. Release what these make even after a failure. */

/* A new object of the array's records by id. KS_MISSING unless each has an id of its own. */
ks_status records_index(const ks_value *array, ks_value **records);

/* A new object whose keys are the ids of these three, in an order that favours neither side. */
ks_status records_order(const ks_value *mine, const ks_value *theirs, const ks_value *ancestor,
                        ks_value **order);

/* merge.c */

/* Propose `value` as a descendant of `other` too, with the summary and the time of `meta`. */
ks_status propose_joined(struct draft *draft, ks_call *call, const ks_value *value,
                         const ks_value *meta, const struct save *other, ks_error **err);

/* Propose the merge of `theirs` into the stored save, if it adds anything. `report` may be NULL. */
ks_status propose_merge(struct write *write, const struct save *theirs, ks_value **report,
                        ks_error **err);

#endif
