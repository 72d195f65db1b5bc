/**
 * @file
 * Defaults that a script gives, with no shape: a member that a later release adds reaches an old
 * save, and one that the game has removed, such as a used-up item, stays removed.
 *
 * These calls go at every depth through objects, and through the maps of map.h. They leave alone an
 * array, any other tagged value, and a member of another kind or `$class` than its default.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_DEFAULTS_H
#define KEEPSAKE_DEFAULTS_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

/** The member that has a null in the place of each removed default: `{"bag": {"potion": null}}`. */
#define KS_REMOVED_KEY "$removed"

/**
 * Before a save: if `*value` lacks members of @p defaults, note them in its KS_REMOVED_KEY.
 *
 * @param defaults May be NULL.
 * @param had      What `*value` started as, if it was not filled from @p defaults: usually the save
 *                 that it was loaded from. A member that this lacks is not noted, and so still
 *                 arrives at the next load. NULL is @p defaults.
 * @param stored   The save that `*value` came from, or NULL. Its other notes are kept.
 * @return KS_INVALID if `*value` has that member already; KS_NO_MEMORY. Neither changes anything.
 * @threads One call at a time per variable. Snapshots are unaffected.
 */
KS_API ks_status ks_value_note_removed(ks_value **value, const ks_value *defaults,
                                       const ks_value *had, const ks_value *stored, ks_error **err);

/**
 * After a load: take KS_REMOVED_KEY out of `*value`, and give it each other member of @p defaults
 * that it lacks.
 *
 * @param defaults May be NULL.
 * @return KS_OK or KS_NO_MEMORY, which changes nothing.
 * @threads One call at a time per variable. Snapshots are unaffected.
 */
KS_API ks_status ks_value_fill_defaults(ks_value **value, const ks_value *defaults, ks_error **err);

KS_END_DECLS

#endif
