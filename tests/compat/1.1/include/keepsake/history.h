/**
 * @file
 * Earlier saves, and the deliberate ways to replace one.
 *
 * Reset, restore and remove work on a protected slot too. Each pins the stored bytes in history and
 * replaces them in one step; if they cannot be pinned, nothing changes. Their other results are
 * those of any write (slot.h).
 */
#ifndef KEEPSAKE_HISTORY_H
#define KEEPSAKE_HISTORY_H

#include <keepsake/menu.h>

KS_BEGIN_DECLS

/**
 * List the slot's history, newest first, with what it left at its former locations. The second copy
 * of the newest write is listed only while it differs from the save.
 *
 * @param entries Receives an array of `{"entry", "sequence", "cause", "pinned", "size"}`, each with
 *                its `label`, `time` and `summary` if it has them.
 * @return KS_UNAVAILABLE or KS_BUSY if storage cannot be read.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_history_list(ks_slot *slot, ks_value **entries, ks_error **err);

/**
 * ks_history_list() as a request of background.h, whose result is the entries. Polling the slot
 * delivers it too. A failure that @p done hears of does not fail a flush.
 *
 * @since 1.1
 */
KS_API ks_status ks_history_list_async(ks_slot *slot, ks_result_fn *done, void *user,
                                       ks_error **err);

/**
 * Load a history entry, changing nothing.
 *
 * @param entry    Its name, or its sequence number alone.
 * @param document Receives what ks_slot_decode() gives.
 * @return KS_MISSING if there is no such entry; otherwise why it does not load.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_history_load(ks_slot *slot, const char *entry, ks_value **document,
                                 ks_error **err);

/**
 * Keep the stored save in history on purpose. No budget or later save lets it go.
 *
 * @param label Copied; may be NULL. Any text of up to 1024 bytes, in which bytes that are not UTF-8
 *              become U+FFFD.
 * @return KS_MISSING if there is no save; otherwise as any write.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_pin(ks_slot *slot, const char *label, ks_error **err);

/**
 * ks_slot_pin() as a request of background.h, and otherwise the same.
 * @since 1.1
 */
KS_API ks_status ks_slot_pin_async(ks_slot *slot, const char *label, ks_done_fn *done, void *user,
                                   ks_error **err);

/**
 * Remove an entry that ks_slot_pin() made.
 *
 * @param entry As for ks_history_load().
 * @return KS_MISSING if there is no such entry; KS_MISUSE if it has another cause.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_unpin(ks_slot *slot, const char *entry, ks_error **err);

/**
 * Erase the slot's history, pins included, at its former locations too. Where the backend can, it
 * also destroys what storage still holds of removed bytes.
 *
 * @return KS_UNAVAILABLE or KS_BUSY if any of it remains.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_history_purge(ks_slot *slot, ks_error **err);

/**
 * Bring back a history entry, as a new write.
 *
 * @param entry As for ks_history_load(); NULL is the newest that loads and differs from the save,
 *              or straight after a restore the next such, so that each call goes further back.
 * @return KS_MISSING if there is no such entry; otherwise why it does not load.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_restore(ks_slot *slot, const char *entry, ks_error **err);

/**
 * ks_slot_restore() as a request of background.h. A commit that is asked for before its result is
 * delivered has not seen the restored save, and so is a conflict.
 *
 * @param entry Copied.
 * @since 1.1
 */
KS_API ks_status ks_slot_restore_async(ks_slot *slot, const char *entry, ks_done_fn *done,
                                       void *user, ks_error **err);

/**
 * Start again at generation 1.
 *
 * @param value Retained; NULL is the slot's default.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_reset(ks_slot *slot, const ks_value *value, ks_error **err);

/**
 * Remove the save, and any copy under a former wiring. Its history stays.
 *
 * @return KS_OK if it was removed; KS_MISSING if there was none. Otherwise it is still there,
 *         unless the status is KS_UNSYNCED or KS_UNCERTAIN.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_remove(ks_slot *slot, ks_error **err);

KS_END_DECLS

#endif
