/**
 * @file
 * Repairing a save that does not load: one that breaks a rule, or whose bytes are damaged.
 *
 * Both are direct calls, as in transfer.h, and both take a function that changes the value. It sees
 * the save as the schema has migrated it, which is what a refusal's message speaks of. Where the
 * migration itself fails, or the schema lacks KS_EXTENSION_UPGRADE, it sees the save as stored.
 */
#ifndef KEEPSAKE_REPAIR_H
#define KEEPSAKE_REPAIR_H

#include <keepsake/slot.h>

KS_BEGIN_DECLS

/**
 * Lock the save, run @p update on it even if the schema or the game's check refuses it, and write
 * the result if that is valid. The save that it replaces is pinned.
 *
 * @return KS_OK once it is durable; KS_INVALID, changing nothing, if the result is still refused;
 *         KS_MISSING if there is no save; why the bytes do not decode, if they do not; or what
 *         @p update returned.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_mend(ks_slot *slot, ks_update_fn *update, void *user, ks_error **err);

/**
 * Rescue what can be trusted of @p bytes, a damaged copy of a stored save, and append it to
 * @p into as a stored save that loads. Changes nothing and touches no storage. To use the result,
 * give it to ks_slot_import() with KS_AS_STORED. Bytes that load as they are lose nothing.
 *
 * Of a save that is cut short it keeps each member that is whole. An array or object that the cut
 * runs through keeps its whole members too, unless the save is then invalid.
 *
 * @param update May be NULL. It can supply what was lost, and may run more than once.
 * @param report Receives what ks_slot_decode() would give of the rescued save, with two more
 *               arrays. `lost` has a sentence for each piece of damage. `incomplete` has the JSON
 *               Pointer, as stored, of each array or object that may lack its last members. The
 *               `changes` include each default that stands in for a lost value. May be NULL.
 * @return KS_DAMAGED if nothing can be trusted; KS_INVALID if what is left is refused; otherwise
 *         why a load refuses the bytes, or what @p update returned. @p into is then as it was.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_salvage(ks_slot *slot, ks_span bytes, ks_update_fn *update, void *user,
                                 ks_buffer *into, ks_value **report, ks_error **err);

KS_END_DECLS

#endif
