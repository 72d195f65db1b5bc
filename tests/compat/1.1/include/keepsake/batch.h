/**
 * @file
 * Several slots written together: after a crash all are old, or all are new.
 *
 * The slots must be different saves in one store (else KS_MISUSE), and that store must commit
 * several names atomically (else KS_UNSUPPORTED), as one of files does with `"batches": true`. If
 * one slot fails, none is written. The other results are those of slot.h.
 */
#ifndef KEEPSAKE_BATCH_H
#define KEEPSAKE_BATCH_H

#include <keepsake/background.h>

KS_BEGIN_DECLS

/** As ks_update_fn, for one value per slot, in the order the slots were given. */
typedef ks_status ks_batch_fn(void *user, ks_value **values, size_t count, ks_error **err);

/**
 * ks_slot_commit() of each of @p values, which are retained, to the slot at the same index.
 *
 * @threads It counts as a call on each slot.
 */
KS_API ks_status ks_batch_commit(ks_slot *const *slots, const ks_value *const *values, size_t count,
                                 ks_error **err);

/**
 * ks_batch_commit() as one background request. @p done is given the first slot.
 *
 * @threads It counts as a call on each slot, and so does the delivery of its result.
 */
KS_API ks_status ks_batch_commit_async(ks_slot *const *slots, const ks_value *const *values,
                                       size_t count, ks_done_fn *done, void *user, ks_error **err);

/**
 * ks_slot_update() of all the slots at once. Only the values that differ are written.
 *
 * @threads It counts as a call on each slot.
 */
KS_API ks_status ks_batch_update(ks_slot *const *slots, size_t count, ks_batch_fn *update,
                                 void *user, ks_error **err);

KS_END_DECLS

#endif
