/**
 * @file
 * Defaults that a script gives, with no shape: a member that a later release adds reaches an old
 * save, and one that the game has removed, such as a used-up item, stays removed.
 *
 * Both calls go through objects at every depth. They leave alone an array, a member of another
 * kind than its default, and an object of one member whose name begins with `$`.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_DEFAULTS_H
#define KEEPSAKE_DEFAULTS_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

/**
 * Before a save: if `*value` lacks members of @p defaults, list their JSON Pointers as the keys of
 * its member `$removed`.
 *
 * @param defaults May be NULL.
 * @return KS_INVALID if it has such a member already; KS_NO_MEMORY. Neither changes anything.
 * @threads One call at a time per variable. Snapshots are unaffected.
 */
KS_API ks_status ks_value_note_removed(ks_value **value, const ks_value *defaults, ks_error **err);

/**
 * After a load: take `$removed` out of `*value`, and give it each other member of @p defaults that
 * it lacks.
 *
 * @param defaults May be NULL.
 * @return KS_OK or KS_NO_MEMORY, which changes nothing.
 * @threads One call at a time per variable. Snapshots are unaffected.
 */
KS_API ks_status ks_value_fill_defaults(ks_value **value, const ks_value *defaults, ks_error **err);

KS_END_DECLS

#endif
