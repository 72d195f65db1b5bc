/**
 * @file
 * Statuses and errors.
 *
 * Start with `ks_error *err = NULL` and pass `&err`. A call that fails frees the error that was
 * there and leaves its own; one that succeeds leaves it alone. One variable and one final
 * ks_error_free() therefore serve a whole function.
 */
#ifndef KEEPSAKE_ERROR_H
#define KEEPSAKE_ERROR_H

#include <keepsake/base.h>

KS_BEGIN_DECLS

/** How a call ended. The numbers never change. Treat one you do not know as a failure. */
typedef int32_t ks_status;
enum {
    KS_OK = 0,
    KS_MISSING = 1,      /**< There is no such save, history entry or place in a value. */
    KS_DAMAGED = 2,      /**< The bytes are not what was written. */
    KS_TOO_NEW = 3,      /**< A recognised header names a later version than this game knows. */
    KS_FOREIGN = 4,      /**< The save belongs to another format, game, world or key. */
    KS_INVALID = 5,      /**< A value is intact, but breaks a rule of the format, schema or game. */
    KS_TOO_LARGE = 6,    /**< A size, depth or count is past its limit. */
    KS_UNAVAILABLE = 7,  /**< Storage could not be reached, read or written. It is unchanged. */
    KS_FULL = 8,         /**< Storage has no room. It is unchanged. */
    KS_BUSY = 9,         /**< The time limit passed while waiting for a lock or for the writer. */
    KS_CONFLICT = 10,    /**< Someone else changed the save since this handle saw it. */
    KS_PROTECTED = 11,   /**< The stored save does not load, so it may not be overwritten. */
    KS_UNSYNCED = 12,    /**< The save was replaced, but might not survive a power cut. */
    KS_UNCERTAIN = 13,   /**< Storage holds the old save or the new one; which is unknown. */
    KS_NO_MEMORY = 14,   /**< An allocation failed. */
    KS_CONFIG = 15,      /**< The manifest, or a plugin that it names, is wrong or missing. */
    KS_MISUSE = 16,      /**< The call itself is wrong: an argument, or where it was made. */
    KS_UNSUPPORTED = 17, /**< This platform, store or plugin lacks what was asked for. */
};

/**
 * The lower-case name of @p status, such as "too_new"; "unknown" for any other number.
 *
 * @return A static string.
 * @threads Any.
 */
KS_API const char *ks_status_name(ks_status status);

/**
 * The status that the failed call returned; KS_OK for NULL.
 *
 * @threads Any: an error that is only read may be shared.
 */
KS_API ks_status ks_error_status(const ks_error *error);

/**
 * The save format's own word for the failure, such as "unknown_room".
 *
 * @return NULL if there is none. Lives as long as @p error.
 * @threads Any.
 */
KS_API const char *ks_error_reason(const ks_error *error);

/**
 * One sentence naming the slot, the place and the cause. It can quote a save's text, control
 * characters included.
 *
 * @return "" for NULL. Lives as long as @p error.
 * @threads Any.
 */
KS_API const char *ks_error_message(const ks_error *error);

/**
 * Data that a plugin attached for the game to act on. The plugin's manual page describes it.
 *
 * @return NULL if there is none. Lives as long as @p error.
 * @threads Any.
 */
KS_API const ks_value *ks_error_detail(const ks_error *error);

/**
 * Free @p error, which may be NULL.
 *
 * @threads Any, once nothing else reads it.
 */
KS_API void ks_error_free(ks_error *error);

/**
 * Report a failure from a callback or a plugin: `return ks_error_set(err, ...)`.
 *
 * @param reason  Copied; may be NULL.
 * @param message Copied. It and @p reason may point into the error being replaced.
 * @return @p status; or KS_NO_MEMORY, which @p err then holds instead.
 * @threads One call at a time per @p err.
 */
KS_API ks_status ks_error_set(ks_error **err, ks_status status, const char *reason,
                              const char *message);

/** ks_error_set() with a printf format, and otherwise the same. */
KS_API ks_status ks_error_format(ks_error **err, ks_status status, const char *reason,
                                 const char *format, ...) KS_PRINTF(4, 5);

/**
 * Pass on what an inner step answered, with "<text>: " before its message. Its reason and detail
 * stay. @p err must have been empty before that step, which may have answered a bare status.
 *
 * @return @p status, which @p err then holds, or is empty for KS_OK; or KS_NO_MEMORY.
 * @threads One call at a time per @p err.
 * @since 1.1
 */
KS_API ks_status ks_error_prefix(ks_error **err, ks_status status, const char *format, ...)
    KS_PRINTF(3, 4);

/**
 * Give the error in @p err its ks_error_detail(). Does nothing if there is no error.
 *
 * @param detail Retained.
 * @threads One call at a time per @p err.
 */
KS_API void ks_error_attach(ks_error **err, const ks_value *detail);

KS_END_DECLS

#endif
