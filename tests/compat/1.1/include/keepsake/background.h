/**
 * @file
 * Saving and loading without stalling a frame.
 *
 * A request returns at once and runs on the context's writer thread. A slot's requests run in
 * order, and its queued changes share one write. Of queued commits only the newest is encoded, and
 * the earlier ones succeed with it; if it fails, an earlier one is stored. An update that fails is
 * dropped alone. Slots take turns in the order of their oldest requests; what must change together
 * belongs in a batch.
 *
 * No callback runs until the game polls, flushes or closes. The slot shows nothing new until then,
 * or until a direct call waits its turn. Where there are no threads, those calls do the work.
 * exit() waits up to 30 seconds for what is queued, as far as the first request that needs a
 * function of the game's. It delivers no result.
 */
#ifndef KEEPSAKE_BACKGROUND_H
#define KEEPSAKE_BACKGROUND_H

#include <keepsake/slot.h>

KS_BEGIN_DECLS

/** A time limit that never passes. */
enum { KS_WAIT_FOREVER = -1 };

/**
 * Receives a request's result, exactly once, unless ks_context_release() drops it. It may read the
 * slot and make background requests; direct calls, polling and closing are KS_MISUSE in that slot's
 * context.
 *
 * @param error NULL on success. Borrowed until the callback returns.
 * @threads The thread that polls, flushes or closes.
 */
typedef void ks_done_fn(void *user, ks_slot *slot, const ks_error *error);

/**
 * @name Requests
 * Each is the direct call of the same name. Values are retained, text is copied, and @p user must
 * stay valid until the result is delivered. @p done may be NULL, and a failure is then returned by
 * the call that delivers it. These return KS_OK once the request is queued; after any other status,
 * @p done is not called.
 *
 * Until a load has been delivered, commits and the direct calls that load or write are KS_BUSY.
 * @threads One call at a time per slot.
 * @{
 */
KS_API ks_status ks_slot_commit_async(ks_slot *slot, const ks_value *value, ks_done_fn *done,
                                      void *user, ks_error **err);
KS_API ks_status ks_slot_update_async(ks_slot *slot, ks_update_fn *update, ks_done_fn *done,
                                      void *user, ks_error **err);
KS_API ks_status ks_slot_act_async(ks_slot *slot, const char *action, const ks_value *args,
                                   ks_done_fn *done, void *user, ks_error **err);
/** @since 1.1 */
KS_API ks_status ks_slot_keep_mine_async(ks_slot *slot, ks_done_fn *done, void *user,
                                         ks_error **err);
KS_API ks_status ks_slot_reload_async(ks_slot *slot, ks_done_fn *done, void *user, ks_error **err);
/** @since 1.1 */
KS_API ks_status ks_slot_load_async(ks_slot *slot, ks_check_fn *read, ks_done_fn *done, void *user,
                                    ks_error **err);
/** @} */

/**
 * How many of the slot's requests have not had their results delivered.
 *
 * @threads One call at a time per slot.
 */
KS_API size_t ks_slot_pending(const ks_slot *slot);

/**
 * Deliver the results that are ready, without waiting. Call it once a frame.
 *
 * @return The first failure that had no callback. Any others become the slot's warnings.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_poll(ks_slot *slot, ks_error **err);

/**
 * Wait for the slot's requests, and deliver their results. If a callback answers a conflict with
 * another request, that is waited for too.
 *
 * @return KS_OK only if everything is saved. Otherwise as ks_slot_poll(); or KS_BUSY if time ran
 *         out, and the work goes on; or, while a value is unsaved, why it was not stored.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_flush(ks_slot *slot, int32_t timeout_ms, ks_error **err);

/**
 * ks_slot_poll() for every slot of @p context, with the same results.
 *
 * @threads It counts as a call on each of those slots.
 */
KS_API ks_status ks_context_poll(ks_context *context, ks_error **err);

/**
 * ks_slot_flush() for every slot of @p context, with the same results. It also fails while a
 * ks_context_save() has failed and not been made up for.
 *
 * @threads It counts as a call on each of those slots.
 */
KS_API ks_status ks_context_flush(ks_context *context, int32_t timeout_ms, ks_error **err);

/**
 * Wait for the queued work, and pin each value that is unsaved, as ks_context_close() would, but
 * close nothing. It is for a program that is ending and may yet save. A value is pinned only once,
 * and still counts as unsaved.
 *
 * @return KS_OK, or why the first that could not be pinned was not.
 * @threads Nothing else may be using the context or its slots.
 * @since 1.1
 */
KS_API ks_status ks_context_pin_unsaved(ks_context *context, ks_error **err);

KS_END_DECLS

#endif
