/**
 * @file
 * Maps: how a binding stores a dictionary in which some key is not text, as
 * `{"$map": [[7, "lamp"], ["owner", "Ada"]]}`. A script's table can change between that form and an
 * object as the game is played. So whatever walks a save opens each map into an object, works on
 * that, and closes it again.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_MAP_H
#define KEEPSAKE_MAP_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

/**
 * Whether @p value, which may be NULL, is a map. `$version` and `$removed` may stand beside its
 * tag.
 * @threads Any.
 */
KS_API bool ks_value_is_map(const ks_value *value);

/**
 * Make an object of a map's pairs. A key that is not text is named by its JSON, so 7 is "7". If two
 * keys have one name, the later gains `#` and its position.
 *
 * @param map     A map. An object gives itself, so that it can be combined with one.
 * @param members Receives the object, which the caller releases; NULL after a failure.
 * @param keys    A variable that starts as NULL, and gains the key of each name. Several calls may
 *                share it. The caller releases it, even after a failure.
 * @return KS_OK or KS_NO_MEMORY.
 * @threads One call at a time per variable.
 */
KS_API ks_status ks_map_open(const ks_value *map, ks_value **members, ks_value **keys);

/**
 * Turn the object `*members` back into a map, unless all its keys are plain text. A name that is
 * not in @p keys becomes an integer if it spells one.
 *
 * @return KS_OK; or KS_TOO_LARGE or KS_NO_MEMORY, which change nothing.
 * @threads One call at a time per variable. Snapshots are unaffected.
 */
KS_API ks_status ks_map_close(ks_value **members, const ks_value *keys);

KS_END_DECLS

#endif
