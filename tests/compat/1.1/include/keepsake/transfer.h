/**
 * @file
 * Moving saves: in and out as files, between slots, and between stores.
 *
 * These are direct calls, even those that touch no storage, since they share the slot's plugins
 * with the writer. Each first waits for the slot's background requests, and is KS_MISUSE in a
 * callback.
 */
#ifndef KEEPSAKE_TRANSFER_H
#define KEEPSAKE_TRANSFER_H

#include <keepsake/slot.h>

KS_BEGIN_DECLS

enum {
    /** The bytes are as storage holds them, filters and all, and not the codec's own file. */
    KS_AS_STORED = 1 << 0,
    /** For an import: answer KS_CONFLICT unless the slot is free, that is, has no save at all. */
    KS_IF_FREE = 1 << 1,
    /**
     * Give the codec's own file even if the save has a summary which that cannot hold. Otherwise
     * the filter that stores the summary then wraps the file, and an import takes it from there.
     * @since 1.1
     */
    KS_BARE = 1 << 2,
};

/**
 * Load @p bytes as the slot would, changing nothing and touching no storage.
 *
 * @param flags    0 or KS_AS_STORED.
 * @param document Receives `{"value", "meta", "changes", "warnings"}`.
 * @return Why a load would refuse them.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_decode(ks_slot *slot, ks_span bytes, uint32_t flags, ks_value **document,
                                ks_error **err);

/**
 * Append @p value to @p into as the slot would write it, changing nothing and touching no storage.
 * With a game's live state and no flags, this is its "export save".
 *
 * @param meta  Borrowed; NULL is the slot's own, with what ks_slot_set_meta() added.
 * @param flags 0, KS_AS_STORED or KS_BARE.
 * @return KS_INVALID or KS_TOO_LARGE if a load would refuse it.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_encode(ks_slot *slot, const ks_value *value, const ks_value *meta,
                                uint32_t flags, ks_buffer *into, ks_error **err);

/**
 * Append the slot's save, as last loaded or written, to @p into. Touches no storage.
 *
 * @param flags 0, KS_BARE, or KS_AS_STORED for its very bytes where they are current and sound.
 * @return KS_MISSING if there is no save; why it is refused, if it is.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_export(ks_slot *slot, uint32_t flags, ks_buffer *into, ks_error **err);

/**
 * Load @p bytes, pin whatever the slot holds, and replace it. Works on a protected slot.
 *
 * With KS_AS_STORED the bytes are stored verbatim, with two exceptions, which keep their value,
 * summary and time. A save that records its ancestry is made to descend from the one that it
 * replaces, if it does not already. And one that names its slot is given this slot's name if that
 * could be a conflict copy's, as "story-1-hard" could.
 *
 * @param flags KS_IF_FREE, KS_AS_STORED, both or neither.
 * @return Why a load refuses them, or the result of the write.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_import(ks_slot *slot, ks_span bytes, uint32_t flags, ks_error **err);

/**
 * Import @p bytes into the lowest-numbered free slot of a family. One that does not load is never
 * free.
 *
 * @param family Such as "story-*". Its members 1 to @p count are tried.
 * @param slot   Receives an open handle on the slot that took the save.
 * @return KS_FULL with the reason "no_free_slot" if none is free; otherwise as ks_slot_open() and
 *         ks_slot_import().
 * @threads Any.
 */
KS_API ks_status ks_family_import(ks_context *context, const char *family, uint32_t count,
                                  ks_span bytes, ks_slot **slot, ks_error **err);

/**
 * Copy the save that @p from holds over that of @p to, as an import, and load it back to verify it.
 * The bytes are copied verbatim where the two are wired alike, unless the save's ancestry or the
 * name of its slot must be rewritten, as for ks_slot_import().
 *
 * @return As ks_slot_export() and ks_slot_import(); KS_CONFLICT if something else loads back.
 * @threads It counts as a call on both slots.
 */
KS_API ks_status ks_slot_copy(ks_slot *from, ks_slot *to, ks_error **err);

/**
 * Store what loading changed, if ks_slot_changes() lists anything: a migration, pruning, or the
 * adoption of a save from a former wiring. The save keeps its time.
 *
 * @return Why the slot is refused, if it is; otherwise as ks_slot_update().
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_migrate(ks_slot *slot, ks_error **err);

/**
 * Told that @p done of @p total saves are copied, the last being @p name (borrowed). It must not
 * reach storage.
 *
 * @threads The caller's.
 */
typedef void ks_progress_fn(void *user, const char *name, uint64_t done, uint64_t total);

/**
 * Copy every save that a slot of the manifest names from one store to another, byte for byte, and
 * read each back. Its history comes too, if its new place is unused. A different save already there
 * is pinned. The history of a save that was removed or has vanished comes too. The source is left
 * as it is, and the copy can be run again.
 *
 * @param progress May be NULL.
 * @param report   Receives `{"copied": count, "warnings": [text]}`, which after a failure is the
 *                 error's detail. The warnings name each save that does not load, each that no slot
 *                 claims, and each history that was left behind.
 * @return KS_MISUSE for an unknown store, or one store under two names. KS_DAMAGED, KS_TOO_LARGE or
 *         KS_UNAVAILABLE, once the rest are copied, if the source cannot give every save. Otherwise
 *         the first failure of either store.
 * @threads Any.
 */
KS_API ks_status ks_store_copy(ks_context *context, const char *from, const char *to,
                               ks_progress_fn *progress, void *user, ks_value **report,
                               ks_error **err);

KS_END_DECLS

#endif
