/**
 * @file
 * Saves that a sync client shares among machines: rollbacks, conflict copies and merging.
 *
 * A *conflict* is another version of a slot's save. It is `{"slot", "lineage", "size", "meta"}` and
 * one of:
 * - `entry`: a *rollback*. This history entry is the machine's last write, which the save lacks.
 * - `file`: a *conflict copy*, which a sync client left beside the save under that name. If it does
 *   not load it has a `problem`, as in ks_context_list().
 *
 * Its `lineage` is the ks_lineage_name() of that version, set against the stored save.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_CLOUD_H
#define KEEPSAKE_CLOUD_H

#include <keepsake/menu.h>

KS_BEGIN_DECLS

/**
 * The rollback that the slot's last load found, or NULL. The slot holds the stored save all the
 * same, and its next write pins the other. Borrowed as ks_slot_value() is, and does no I/O.
 *
 * @threads One call at a time per slot.
 */
KS_API const ks_value *ks_slot_rollback(const ks_slot *slot);

/**
 * List the conflicts of the slots that @p pattern covers, changing nothing.
 *
 * @param pattern   As in menu.h; NULL is every slot.
 * @param conflicts Receives an array of them, in order of slot.
 * @return KS_MISUSE if part of the pattern could cover no slot. Otherwise as ks_context_list().
 * @threads Any.
 */
KS_API ks_status ks_context_conflicts(ks_context *context, const char *pattern,
                                      ks_value **conflicts, ks_error **err);

/**
 * ks_context_conflicts() in the background, as in menu.h.
 *
 * @param user Must stay valid until the result is delivered.
 * @threads Any.
 */
KS_API ks_status ks_context_conflicts_async(ks_context *context, const char *pattern,
                                            ks_result_fn *done, void *user, ks_error **err);

/** What becomes of a conflict. */
typedef uint32_t ks_choice;
enum {
    KS_CHOICE_KEEP = 1,  /**< Keep the stored save. */
    KS_CHOICE_TAKE = 2,  /**< Take the other version, even in place of a save that does not load. */
    KS_CHOICE_MERGE = 3, /**< Merge the two, as ks_slot_merge() does. */
};

/**
 * Settle a conflict. Whatever loses is pinned in history, a conflict copy is then removed, and the
 * save is ahead of both versions, so that no other machine asks again. It has the time of the
 * version that won, or after a merge of the later.
 *
 * @param file Copied. The conflict's `file`, or NULL for the rollback.
 * @return KS_MISSING if there is no such conflict; why the other version does not load, if it does
 *         not; otherwise as ks_slot_merge(). A failure leaves the conflict as it was.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_resolve(ks_slot *slot, const char *file, ks_choice choice, ks_error **err);

/** ks_slot_resolve() as a request of background.h, and otherwise the same. */
KS_API ks_status ks_slot_resolve_async(ks_slot *slot, const char *file, ks_choice choice,
                                       ks_done_fn *done, void *user, ks_error **err);

/**
 * ks_slot_resolve() in the background, as in menu.h, with the conflict's `slot` as @p name. The
 * result is `{"slot", "warnings"}`.
 *
 * @param user Must stay valid until the result is delivered.
 * @threads Any.
 */
KS_API ks_status ks_context_resolve_async(ks_context *context, const char *name, const char *file,
                                          ks_choice choice, ks_result_fn *done, void *user,
                                          ks_error **err);

enum {
    /** Work the merge out, and write nothing. */
    KS_MERGE_DRY_RUN = 1 << 0,
};

/**
 * Merge another version, "theirs", into the stored save, "mine". Both are migrated first. Where
 * history has their common ancestor, a place that one side changed takes that change. The schema's
 * rules settle the rest. The result is validated, pins both versions, and is ahead of both. If the
 * save has all of @p bytes already, nothing is written.
 *
 * @param bytes  A save as it is stored; or an export, which has no ancestry.
 * @param flags  0 or KS_MERGE_DRY_RUN.
 * @param report Receives `{"lineage", "ancestor", "differences", "unsettled"}`; may be NULL.
 *               These are theirs set against mine, the ancestor's history entry or null,
 *               ks_value_diff() from mine to the result, and an array of
 *               `{"at", "why", "mine"?, "theirs"?, "ancestor"?}`.
 * @return KS_CONFLICT, with the report as the error's detail, if any place is unsettled; why a load
 *         refuses @p bytes; otherwise as any write. After any of these nothing has changed.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_merge(ks_slot *slot, ks_span bytes, uint32_t flags, ks_value **report,
                               ks_error **err);

KS_END_DECLS

#endif
