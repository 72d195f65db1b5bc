/**
 * @file
 * Slots: load a save, read it, change it.
 *
 * A handle keeps its value in memory and touches storage only when asked. It serves one thread at a
 * time, and its direct calls wait for its background requests. Any number of handles, in any number
 * of processes, may share a save.
 *
 * Any write can answer, besides what its comment lists:
 * - KS_PROTECTED: the stored save does not load. See ks_slot_reload() and history.h.
 * - KS_INVALID or KS_TOO_LARGE: a load would refuse the value. The message names the place.
 * - KS_FULL, KS_UNAVAILABLE or KS_BUSY: storage refused, and holds what it held.
 * - KS_UNSYNCED (the slot takes the value) or KS_UNCERTAIN (it does not). Write again to be sure.
 *
 * Reaching a context's storage from inside one of its own callbacks, or after fork(), is KS_MISUSE.
 */
#ifndef KEEPSAKE_SLOT_H
#define KEEPSAKE_SLOT_H

#include <keepsake/context.h>

KS_BEGIN_DECLS

/** Where a slot's value came from. */
typedef uint32_t ks_state;
enum {
    KS_STATE_UNLOADED = 0,  /**< Storage has not been read yet: the default. */
    KS_STATE_MISSING = 1,   /**< There is no save: the default. */
    KS_STATE_LOADED = 2,    /**< The stored save. */
    KS_STATE_RECOVERED = 3, /**< It is damaged or gone: the newest history entry that loads. */
    KS_STATE_REFUSED = 4,   /**< The save does not load: the default, and writes are refused. */
};

enum {
    /** Do not read storage at open. Load later, or with ks_slot_reload_async(). */
    KS_SLOT_DEFERRED = 1 << 0,
};

/** Optional settings for ks_slot_open(). */
typedef struct ks_slot_options {
    uint32_t size;
    uint32_t flags; /**< KS_SLOT_*. */
    /**
     * Slot keys that override the manifest's, such as `{"default": ...}`. An object without
     * `plugin` under `codec` or `schema` adds to that plugin's options.
     */
    const ks_value *overrides;
} ks_slot_options;

/**
 * A game's own check of a value, against its level for instance.
 *
 * @param value Borrowed.
 * @return KS_OK, or a failure: usually KS_INVALID. It must not reach storage.
 * @threads The thread that does the work: for a background request, the writer's.
 */
typedef ks_status ks_check_fn(void *user, const ks_value *value, ks_error **err);

/**
 * Open the slot @p name and load its save. A save that does not load is no failure of this call:
 * the slot then holds its default, and ks_slot_problem() says why. The manifest's variables count
 * as they are now, for as long as the handle is open.
 *
 * @param name    1 to 64 of `a-z 0-9 _ -`, and no Windows device name such as "con".
 * @param options May be NULL.
 * @return KS_MISUSE for a bad or unknown name; KS_CONFIG for wiring or a default that is wrong, or
 *         if another slot is wired to the same save.
 * @threads Any.
 */
KS_API ks_status ks_slot_open(ks_context *context, const char *name, const ks_slot_options *options,
                              ks_slot **slot, ks_error **err);

/**
 * Finish the slot's background requests, deliver their results, and free @p slot, which may be
 * NULL. A value that is still unsaved is pinned in history, if storage allows.
 *
 * @return KS_OK only if everything is saved. Otherwise the first failure that no callback received,
 *         or why a value is unsaved. The slot is freed unless it is KS_MISUSE, which is only ever
 *         about this call: a request's KS_MISUSE comes back as KS_INVALID.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_close(ks_slot *slot, ks_error **err);

/**
 * Give up @p slot, which may be NULL, in place of closing it: for a garbage collector. Its requests
 * go on. The context's polls and flushes deliver their results, and then close the slot. One that
 * has a value to pin is left to a flush, which returns why. Do not mix this with
 * ks_context_close(), which frees slots whoever holds them.
 *
 * @return KS_OK at once, unless this ends a context that was released: see ks_context_release().
 * @threads Any, while its context is in use too, and inside a callback. No call that was given
 *          @p slot may be under way, other than a poll or a flush that runs this callback.
 * @since 1.1
 */
KS_API ks_status ks_slot_release(ks_slot *slot, ks_error **err);

/**
 * @name What a slot holds
 * None of these does I/O, waits or fails. Results are borrowed until the next call that takes the
 * slot as non-const has returned, or the context polls or flushes. ks_value_retain() keeps a value
 * for longer.
 * @threads One call at a time per slot.
 * @{
 */

/** The value last loaded or saved, or the default. Never NULL. */
KS_API const ks_value *ks_slot_value(const ks_slot *slot);

KS_API ks_state ks_slot_state(const ks_slot *slot);

/** Why the save was refused, or what loss it was recovered from; otherwise NULL. */
KS_API const ks_error *ks_slot_problem(const ks_slot *slot);

/** An object of what is said about the save: `generation`, `time`, `summary` and so on. */
KS_API const ks_value *ks_slot_meta(const ks_slot *slot);

/** Writes since the last reset. A format with no place for it counts from 0 at each load. */
KS_API uint64_t ks_slot_generation(const ks_slot *slot);

/**
 * What loading did to the value, which storage does not hold yet: an array of
 * `{"change", "at", "from"?, "to"?}`. See ks_call_change(). Past the first 10,000 there is one
 * `{"change", "at": "", "more": count}` for each kind of change.
 */
KS_API const ks_value *ks_slot_changes(const ks_slot *slot);

/**
 * The newest valid value that could not be stored, or NULL. Commit it to try again. A later commit
 * or a reload forgets it. An update does not, unless it answers a conflict. It is NULL while the
 * slot shows a save that it would erase: ks_slot_keep_mine() stores it even then.
 */
KS_API const ks_value *ks_slot_unsaved(const ks_slot *slot);

/**
 * How the slot is wired: `slot`, `store`, `name` (as stored), `backend`, `codec`, `filters`,
 * `schema` (or null), `actions`, `equality` (the codec's ks_equality), `max_bytes` and `transient`.
 * Lives as long as the slot.
 */
KS_API const ks_value *ks_slot_info(const ks_slot *slot);
/** @} */

/**
 * Whether opening the slot now would give this handle's save. A handle stays with its save when a
 * variable or the profile changes, so whatever keeps handles by name asks this after such a change.
 *
 * @param is_current False too if the slot could not be opened now.
 * @return KS_OK or KS_NO_MEMORY; KS_MISUSE in a callback.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_is_current(const ks_slot *slot, bool *is_current, ks_error **err);

/**
 * The lower-case name of @p state, such as "recovered".
 *
 * @return A static string.
 * @threads Any.
 */
KS_API const char *ks_state_name(ks_state state);

/**
 * Take the warnings that have gathered since the last call, as an array of text.
 *
 * @return A new reference; NULL if there are none.
 * @threads One call at a time per slot.
 */
KS_API ks_value *ks_slot_take_warnings(ks_slot *slot);

/**
 * Set a place in the meta of every later write by this handle, such as "/summary/title". The rest
 * is kept as stored. Places are set in the order of these calls. Null removes a member of an
 * object, and stays as null in an array. New meta is a change, so even an update that leaves the
 * value alone writes it. If neither the codec nor a filter stores that member of meta, the slot
 * gets a warning at once.
 *
 * @param item Consumed. For text that a player typed, see ks_value_new_text_mended().
 * @return As ks_value_set(). KS_INVALID for "", a pointer with a "-" step, one into `generation`
 *         or the ancestry, a `time` that is no number, text that is not UTF-8, or a NaN.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_set_meta(ks_slot *slot, const char *pointer, ks_value *item,
                                  ks_error **err);

/**
 * Run @p check on the loaded value now, and on every value loaded or written from now on. A save
 * that fails it is refused, which protects the slot.
 *
 * @param check NULL removes the check.
 * @param user  Must stay valid until the check is replaced or the slot closes.
 * @return What @p check returned.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_set_check(ks_slot *slot, ks_check_fn *check, void *user, ks_error **err);

/**
 * Read the save again.
 *
 * @return KS_OK if it is loaded, recovered or missing; otherwise why it is refused.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_reload(ks_slot *slot, ks_error **err);

/**
 * Reload, and give the value to @p read, which turns it into the game's own data. If that fails on
 * a stored save, the save is refused, so that a game which could not use it cannot overwrite it.
 * It stays refused, even after a reload, until a load succeeds. Bytes that the handle has already
 * decoded are not decoded again. With no save and no default, @p read is given NULL.
 *
 * @return As ks_slot_reload(), or what @p read returned. It does not run on a refused save.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_load(ks_slot *slot, ks_check_fn *read, void *user, ks_error **err);

/**
 * Replace the save with @p value. After a crash it holds the old save or the new one, whole.
 *
 * @param value Retained.
 * @return KS_OK once it is durable; KS_CONFLICT if storage no longer holds what this handle saw.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_commit(ks_slot *slot, const ks_value *value, ks_error **err);

/**
 * Answer a conflict with "keep mine": store the unsaved value in place of whatever is there, and
 * pin that. Later commits carry on from it. With nothing unsaved it does nothing. The other answers
 * are ks_slot_reload(), which keeps theirs, and an update, which builds on theirs.
 *
 * @return KS_OK once it is durable; the first failure again, if that left no value to store.
 * @threads One call at a time per slot.
 * @since 1.1
 */
KS_API ks_status ks_slot_keep_mine(ks_slot *slot, ks_error **err);

/**
 * Lock the save, run @p update once on what is stored now, and write the result if it differs.
 * Concurrent updates never lose one another.
 *
 * @return KS_OK once it is durable, or what @p update returned.
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_update(ks_slot *slot, ks_update_fn *update, void *user, ks_error **err);

/**
 * Set one place in the save, as one ks_slot_update().
 *
 * @param item Consumed.
 * @return KS_OK once it is durable, or as ks_value_set().
 * @threads One call at a time per slot.
 */
KS_API ks_status ks_slot_set(ks_slot *slot, const char *pointer, ks_value *item, ks_error **err);

KS_END_DECLS

#endif
