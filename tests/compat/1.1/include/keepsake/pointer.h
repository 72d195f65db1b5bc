/**
 * @file
 * Nested places in a value, named by JSON Pointer (RFC 6901).
 *
 * "" is the whole value, "/bag/0" the first element of its member `bag`, and "/bag/-" a new last
 * element. Within a key, "~1" stands for "/" and "~0" for "~".
 */
#ifndef KEEPSAKE_POINTER_H
#define KEEPSAKE_POINTER_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

/**
 * @name Reading a place
 * The typed forms give @p fallback if there is no such place, or if its value does not convert
 * exactly; a float is only rounded. Results are borrowed from @p root, which may be NULL. None
 * allocates.
 * @threads Any.
 * @{
 */
KS_API const ks_value *ks_value_get(const ks_value *root, const char *pointer); /**< Or NULL. */
KS_API bool ks_value_get_bool(const ks_value *root, const char *pointer, bool fallback);
KS_API int64_t ks_value_get_i64(const ks_value *root, const char *pointer, int64_t fallback);
KS_API uint64_t ks_value_get_u64(const ks_value *root, const char *pointer, uint64_t fallback);
KS_API double ks_value_get_f64(const ks_value *root, const char *pointer, double fallback);
/** @since 1.1 */
KS_API float ks_value_get_f32(const ks_value *root, const char *pointer, float fallback);
KS_API const char *ks_value_get_text(const ks_value *root, const char *pointer,
                                     const char *fallback);
/** @} */

/**
 * @name Setting a place
 * Missing parents are made, as arrays before "-" and otherwise as objects; `*root` may be NULL.
 * @p item is consumed and @p text is copied. They answer KS_MISUSE for a malformed pointer,
 * KS_INVALID if it leads through a scalar or past an array's end, and KS_TOO_LARGE past
 * KS_VALUE_MAX_DEPTH. A failure changes nothing.
 * @threads One call at a time per variable. Snapshots are unaffected.
 * @{
 */
KS_API ks_status ks_value_set(ks_value **root, const char *pointer, ks_value *item, ks_error **err);
KS_API ks_status ks_value_set_bool(ks_value **root, const char *pointer, bool truth,
                                   ks_error **err);
KS_API ks_status ks_value_set_i64(ks_value **root, const char *pointer, int64_t number,
                                  ks_error **err);
KS_API ks_status ks_value_set_u64(ks_value **root, const char *pointer, uint64_t number,
                                  ks_error **err);
KS_API ks_status ks_value_set_f64(ks_value **root, const char *pointer, double number,
                                  ks_error **err);
/** @since 1.1 */
KS_API ks_status ks_value_set_f32(ks_value **root, const char *pointer, float number,
                                  ks_error **err);
KS_API ks_status ks_value_set_text(ks_value **root, const char *pointer, const char *text,
                                   ks_error **err);
/** @} */

/**
 * Remove a member or an element.
 *
 * @return KS_MISSING if there is no such place; KS_MISUSE for "" or a malformed pointer.
 * @threads One call at a time per variable. Snapshots are unaffected.
 */
KS_API ks_status ks_value_unset(ks_value **root, const char *pointer, ks_error **err);

/**
 * Append "/" and the escaped @p key to @p pointer. Use it for any key that a player typed.
 *
 * @return KS_OK or KS_NO_MEMORY.
 * @threads One call at a time per buffer.
 */
KS_API ks_status ks_pointer_append(ks_buffer *pointer, ks_span key);

/**
 * Where a walk over a value has got to. Each level keeps one on its stack, which costs nothing
 * until a message needs it. NULL is the top of the value.
 * @since 1.1
 */
typedef struct ks_trail {
    const struct ks_trail *parent;
    ks_span key; /**< A member's key. For an array's element `data` is NULL. */
    size_t index;
} ks_trail;

/**
 * The trail to the element or member at @p index of @p container, whose own trail is @p parent. It
 * borrows both.
 *
 * @threads Any.
 * @since 1.1
 */
KS_API ks_trail ks_trail_child(const ks_trail *parent, const ks_value *container, size_t index);

/**
 * Append the JSON Pointer that @p trail spells to @p pointer.
 *
 * @return KS_OK or KS_NO_MEMORY.
 * @threads One call at a time per buffer.
 * @since 1.1
 */
KS_API ks_status ks_pointer_append_trail(ks_buffer *pointer, const ks_trail *trail);

/**
 * ks_error_format() with "<pointer>: " before the message, and otherwise the same.
 * @since 1.1
 */
KS_API ks_status ks_error_at(ks_error **err, ks_status status, const char *reason,
                             const ks_trail *trail, const char *format, ...) KS_PRINTF(5, 6);

KS_END_DECLS

#endif
