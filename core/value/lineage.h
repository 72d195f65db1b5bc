/*
 * Ancestry, as a save's meta records it.
 *
 * `ancestors` has the ids of the last few writes. `runs` reaches much further: a *run* is an
 * unbroken series of writes by one context, and it has each run's id with how many of those writes
 * the save descends from, oldest first. `run` is the one that the save itself ends. A save with no
 * `run` counts as a run of one write, named by its `id`.
 */
#ifndef CORE_VALUE_LINEAGE_H
#define CORE_VALUE_LINEAGE_H

#include <keepsake/compare.h>

/* Whether `meta` is that of the save `other`, or of a descendant. */
bool lineage_holds(const ks_value *meta, const ks_value *other);

/* Whether the two are known to have any write in common. */
bool lineage_is_shared(const ks_value *a, const ks_value *b);

/* Whether `base` is the very last write that `a` and `b` have in common. */
bool lineage_forks_at(const ks_value *base, const ks_value *a, const ks_value *b);

/* A new `runs` for a save that descends from these two, either of which may be NULL. */
ks_status lineage_join(const ks_value *a, const ks_value *b, ks_value **runs);

/* How many writes of `run` are in `runs`. */
uint64_t lineage_count(const ks_value *runs, const ks_value *run);

#endif
