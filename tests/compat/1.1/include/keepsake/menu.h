/**
 * @file
 * A save menu: saving in turn, Continue, a load screen, backups, retitling, moving and erasing.
 *
 * A *pattern* is a slot's name, a prefix and then `*`, or several of these with commas between.
 *
 * The calls on a context need no handle. Their background forms return KS_OK once the work is
 * queued, and after any other status do not call @p done. ks_context_poll(), ks_context_flush() and
 * ks_context_close() deliver the result, and return a failure that had no callback. A direct call
 * first waits for the work that was queued before it; a listing, only for ks_context_save_async().
 *
 * Every background form copies its text arguments, and its @p done may be NULL.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_MENU_H
#define KEEPSAKE_MENU_H

#include <keepsake/background.h>
#include <keepsake/inspect.h>
#include <keepsake/layout.h>

KS_BEGIN_DECLS

/**
 * Receives the result of background work on a context, exactly once, unless ks_context_release()
 * drops it. It may do what a ks_done_fn may.
 *
 * @param result What the direct call gives; NULL on failure. Borrowed until the callback returns.
 * @param error  NULL on success. Borrowed likewise.
 * @threads The thread that polls, flushes or closes the context.
 */
typedef void ks_result_fn(void *user, const ks_value *result, const ks_error *error);

enum {
    /**
     * This is the first save of a new game, so the newest autosave is another playthrough's and is
     * pinned before the rotation moves on. It is needed only if the player has played that other
     * game since the launch, and since the last ks_context_latest().
     */
    KS_SAVE_NEW_GAME = 1 << 0,
};

/** Optional settings for ks_context_save(). Its values are retained. */
typedef struct ks_save_options {
    uint32_t size;
    uint32_t flags; /**< 0 or KS_SAVE_NEW_GAME. */
    /** What a menu shows of the save, such as `{"title", "play_time", "thumbnail"}`. */
    const ks_value *summary;
    /**
     * For a value made from a struct: the value that the struct was loaded from. Members
     * which its layout does not list are carried over from that, as a commit carries them.
     * With no origin, a save that has such members is pinned when it is replaced.
     */
    const ks_value *origin;
    /** In place of `summary`: a struct and its layout. It is copied before the call returns. */
    const ks_layout *summary_layout;
    const void *summary_struct;
} ks_save_options;

/**
 * Save @p value, in place of whatever the slot holds. That is no conflict: the old save is a backup
 * if the slot has `history`, and a pin if it is damaged or invalid, or came from elsewhere
 * during play. Nothing of it is taken over. A rotation first pins its newest member if the game has
 * not loaded or written that.
 *
 * If storage fails, the context keeps the value: ks_context_flush() fails until the target is saved
 * or erased, and ks_context_close() fails and pins it as "unsaved".
 *
 * @param target  A slot. Or a family, such as "auto-*": with `rotate` its oldest member that can be
 *                saved over, and otherwise its first free number.
 * @param value   Retained.
 * @param options May be NULL.
 * @param saved   Receives `{"slot", "warnings"}`; may be NULL.
 * @return KS_OK once it is durable. KS_PROTECTED if the slot, or every member of the rotation,
 *         holds a save that is too new or otherwise not this game's to replace. Otherwise as
 *         ks_slot_open() and any write.
 * @threads Any.
 */
KS_API ks_status ks_context_save(ks_context *context, const char *target, const ks_value *value,
                                 const ks_save_options *options, ks_value **saved, ks_error **err);

/**
 * ks_context_save() on the writer's thread. If saves to one slot or rotation come faster than they
 * are stored, only the newest few are, and an earlier one has the result of the next. A value
 * that is refused, as invalid or too large, also fails each flush until the target is saved.
 *
 * @param user Must stay valid until the result is delivered.
 * @threads Any.
 */
KS_API ks_status ks_context_save_async(ks_context *context, const char *target,
                                       const ks_value *value, const ks_save_options *options,
                                       ks_result_fn *done, void *user, ks_error **err);

/**
 * @name Saving a struct
 * ks_value_from_struct(), and then the call above. The struct is copied before these return.
 * @threads Any.
 * @{
 */
KS_API ks_status ks_context_save_struct(ks_context *context, const char *target,
                                        const ks_layout *layout, const void *from,
                                        const ks_save_options *options, ks_value **saved,
                                        ks_error **err);
KS_API ks_status ks_context_save_struct_async(ks_context *context, const char *target,
                                              const ks_layout *layout, const void *from,
                                              const ks_save_options *options, ks_result_fn *done,
                                              void *user, ks_error **err);
/** @} */

/**
 * Find the save for Continue: the newest that loads. Where there are headers, it reads those and
 * one whole save.
 *
 * @param pattern NULL is every slot that holds a saved game, and not settings or the like. The
 *                manual's page on the save menu says how they are told apart.
 * @param found   Receives a row of ks_context_list(), with `warnings` that name each save which was
 *                passed over or rolled back.
 * @return KS_MISSING if there is no save; why one is refused, if none loads; KS_CONFIG if one of
 *         several is in a slot that keeps no order; KS_MISUSE if part of the pattern could cover no
 *         slot. Otherwise as ks_context_list().
 * @threads Any.
 */
KS_API ks_status ks_context_latest(ks_context *context, const char *pattern, ks_value **found,
                                   ks_error **err);

/**
 * Load a struct from the newest save of @p pattern that loads and fits @p layout. With one slot for
 * a pattern that is Load, and with several it is Continue.
 *
 * With no save this is KS_MISSING and leaves the struct alone, whereas ks_slot_load_struct() gives
 * the defaults.
 *
 * @param into  Changed wholly or not at all. Its pointers get new memory, and what they held is not
 *              freed: see the top of layout.h.
 * @param found Receives what ks_context_latest() gives, with the save's `value`, which is the
 *              `origin` of later saves; may be NULL.
 * @return As ks_context_latest(); KS_MISUSE if the layout is wrong.
 * @threads Any.
 */
KS_API ks_status ks_context_load_struct(ks_context *context, const char *pattern,
                                        const ks_layout *layout, void *into, ks_value **found,
                                        ks_error **err);

/**
 * @name Looking and loading in the background
 * Each is the direct call of the same name. @p user and @p into must stay valid until the result is
 * delivered. The struct changes only then, just before @p done is called.
 * @threads Any.
 * @{
 */
KS_API ks_status ks_context_latest_async(ks_context *context, const char *pattern,
                                         ks_result_fn *done, void *user, ks_error **err);
KS_API ks_status ks_context_list_async(ks_context *context, const char *pattern, uint32_t flags,
                                       ks_result_fn *done, void *user, ks_error **err);
KS_API ks_status ks_context_load_struct_async(ks_context *context, const char *pattern,
                                              const ks_layout *layout, void *into,
                                              ks_result_fn *done, void *user, ks_error **err);
/** @} */

/**
 * @name A backup screen
 * ks_history_list() and ks_slot_restore() in the background, with a slot's name for its handle. The
 * result of a restore is `{"slot", "warnings"}`. @p user must stay valid until the result is
 * delivered.
 * @threads Any.
 * @{
 */
KS_API ks_status ks_context_history_async(ks_context *context, const char *name, ks_result_fn *done,
                                          void *user, ks_error **err);
KS_API ks_status ks_context_restore_async(ks_context *context, const char *name, const char *entry,
                                          ks_result_fn *done, void *user, ks_error **err);
/** @} */

/**
 * Change the stored save's summary now, where ks_slot_set_meta() waits for the next write. The save
 * keeps its time and its turn, and no backup is used up. The handle need not have loaded that save,
 * but then does not come to show it.
 *
 * @param pointer A place within the summary, such as "/title". "" is all of it.
 * @param item    Consumed. Null removes the place.
 * @return KS_MISUSE if @p pointer starts at "/summary"; KS_MISSING if there is no save; KS_CONFIG
 *         if its format has no room for a summary. Otherwise as ks_slot_set_meta() and any write.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_write_summary(ks_slot *slot, const char *pointer, ks_value *item,
                                       ks_error **err);

/** ks_slot_write_summary() as a request of background.h, and otherwise the same. */
KS_API ks_status ks_slot_write_summary_async(ks_slot *slot, const char *pointer, ks_value *item,
                                             ks_done_fn *done, void *user, ks_error **err);

/**
 * Move a save, with its time and its history, to a free slot of the same context. Both are
 * reloaded first. An entry that the new slot's format cannot take stays behind, with a warning.
 *
 * @return KS_MISSING if there is no save; why it is refused, if it is; KS_CONFLICT if @p to is not
 *         free; why a value is unsaved, if one is. After any failure or a crash the save is still
 *         in @p from, and perhaps in @p to as well.
 * @threads It counts as a call on both slots.
 */
KS_API ks_status ks_slot_move(ks_slot *from, ks_slot *to, ks_error **err);

enum {
    /** Only report what would be erased. */
    KS_ERASE_DRY_RUN = 1 << 0,
};

/**
 * Destroy all that storage holds of the slots that @p pattern covers, even of those removed
 * earlier: saves, history, pins, former and conflict copies, and the backend's own files that bear
 * their names. It waits for queued work, and open handles on those slots are left as if they had no
 * save.
 *
 * @param flags  0 or KS_ERASE_DRY_RUN.
 * @param report Receives `{"erased": [{"slot", "profile"?, "file"?}], "warnings"}`, which after a
 *               failure is the error's detail; may be NULL.
 * @return KS_OK once it is all gone, even if there was nothing. KS_MISUSE, with nothing erased, if
 *         the pattern is NULL ("*" is every slot), or part of it could cover no slot. Otherwise the
 *         first failure, after erasing whatever else it can.
 * @threads It counts as a call on each slot of the context. No other thread may open or close one.
 */
KS_API ks_status ks_context_erase(ks_context *context, const char *pattern, uint32_t flags,
                                  ks_value **report, ks_error **err);

KS_END_DECLS

#endif
