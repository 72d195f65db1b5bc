/**
 * @file
 * What a slot's schema offers a game: named actions, and a derived view.
 */
#ifndef KEEPSAKE_ACTION_H
#define KEEPSAKE_ACTION_H

#include <keepsake/slot.h>

KS_BEGIN_DECLS

/**
 * Run the schema's @p action as one ks_slot_update().
 *
 * @param args Borrowed; NULL is `{}`.
 * @return KS_MISUSE for an unknown action; KS_INVALID, naming it, for a wrong argument.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_act(ks_slot *slot, const char *action, const ks_value *args,
                             ks_error **err);

/**
 * Run @p action on a value of the caller's, with no I/O and no waiting. A game that keeps a working
 * copy changes it this way, and then commits it.
 *
 * @param value Replaced on success, and otherwise left alone.
 * @return As ks_slot_act().
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_apply(ks_slot *slot, const char *action, const ks_value *args,
                               ks_value **value, ks_error **err);

/**
 * The schema's view of the slot's value, with no I/O and no waiting. Where the schema has no view,
 * it is the value itself.
 *
 * @param args Borrowed; NULL is `{}`.
 * @return KS_INVALID for a wrong argument.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_view(ks_slot *slot, const ks_value *args, ks_value **view, ks_error **err);

KS_END_DECLS

#endif
