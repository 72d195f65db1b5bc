/**
 * @file
 * Values: the tree of data that a game saves.
 *
 * Values are reference counted and copied on write. A function that changes one takes
 * `ks_value **`: if anyone else holds the value, the caller's pointer moves to a changed copy that
 * shares everything untouched. A reference is therefore a snapshot. It costs the same at any size,
 * never changes, and may be read from any thread.
 *
 * A borrowed child lives until its root next changes or is released. Every reader takes NULL as
 * "no value". Every function that consumes an item takes NULL as a failed allocation and answers
 * KS_NO_MEMORY, so constructors can be called in place. A change that fails changes nothing.
 *
 * pointer.h reaches nested values in one call, and is what most games want.
 */
#ifndef KEEPSAKE_VALUE_H
#define KEEPSAKE_VALUE_H

#include <keepsake/buffer.h>

KS_BEGIN_DECLS

/** What a value is. Each kind is one bit, so a set of kinds is a mask. */
typedef uint32_t ks_kind;
enum {
    KS_KIND_NONE = 0, /**< No value: a NULL pointer. */
    KS_KIND_NULL = 1 << 0,
    KS_KIND_BOOL = 1 << 1,
    KS_KIND_I64 = 1 << 2,
    KS_KIND_U64 = 1 << 3,
    KS_KIND_F64 = 1 << 4,
    KS_KIND_TEXT = 1 << 5, /**< UTF-8, NUL allowed. Checked when it is saved, not before. */
    KS_KIND_BYTES = 1 << 6,
    KS_KIND_ARRAY = 1 << 7,
    KS_KIND_OBJECT = 1 << 8, /**< Members stay in the order they were added. */
    KS_KINDS_INTEGER = KS_KIND_I64 | KS_KIND_U64,
    KS_KINDS_NUMBER = KS_KINDS_INTEGER | KS_KIND_F64,
    KS_KINDS_ALL = (1 << 9) - 1,
};

enum {
    KS_SAVE_MAX_DEPTH = 127,  /**< Containers that may be open at once in a save. */
    KS_VALUE_MAX_DEPTH = 255, /**< The same in memory, so recursion over any value is safe. */
};

/** A member for ks_value_new_members(). */
typedef struct ks_member {
    const char *key; /**< Copied. */
    ks_value *value; /**< Consumed. */
} ks_member;

/**
 * @name Making values
 * Each returns a new reference, or NULL if memory is short. Text and bytes are copied, and must be
 * under 4 GiB.
 * @threads Any.
 * @{
 */
KS_API ks_value *ks_value_new_null(void);
KS_API ks_value *ks_value_new_bool(bool truth);
KS_API ks_value *ks_value_new_i64(int64_t number);
KS_API ks_value *ks_value_new_u64(uint64_t number);
KS_API ks_value *ks_value_new_f64(double number);
KS_API ks_value *ks_value_new_text(const char *text); /**< NULL gives NULL. */
KS_API ks_value *ks_value_new_text_span(ks_span text);
KS_API ks_value *ks_value_new_bytes(ks_span bytes);
KS_API ks_value *ks_value_new_array(void);
KS_API ks_value *ks_value_new_object(void);

/**
 * The f64 that a float is written as: 0.7 for 0.7f, where ks_value_new_f64() would keep
 * 0.699999988079071. ks_value_to_f32() gives the same float back. @since 1.1
 */
KS_API ks_value *ks_value_new_f32(float number);

/**
 * Text that can always be saved, for names that a player typed or that were cut to fit. Each broken
 * character or stray byte in @p text becomes U+FFFD. @since 1.1
 */
KS_API ks_value *ks_value_new_text_mended(ks_span text);

/** An object of @p members. Also NULL if one of their values is NULL, or is nested too deep. */
KS_API ks_value *ks_value_new_members(const ks_member *members, size_t count);

/**
 * An array of @p items, which are consumed: one allocation, for decoders. Also NULL if an item is
 * NULL, or is nested too deep.
 */
KS_API ks_value *ks_value_new_items(ks_value *const *items, size_t count);

/**
 * The same for an object. @p pairs holds @p count times a text key and then its value, all
 * consumed. A repeated key keeps its first position and its last value.
 */
KS_API ks_value *ks_value_new_pairs(ks_value *const *pairs, size_t count);
/** @} */

/**
 * Take a snapshot of @p value.
 *
 * @return A new reference; NULL for NULL.
 * @threads Any.
 */
KS_API ks_value *ks_value_retain(const ks_value *value);

/**
 * Give up a reference. @p value may be NULL.
 *
 * @threads Any.
 */
KS_API void ks_value_release(ks_value *value);

/**
 * The lower-case name of one kind, such as "u64"; "nothing" for KS_KIND_NONE or a mask.
 *
 * @return A static string.
 * @threads Any.
 */
KS_API const char *ks_kind_name(ks_kind kind);

/**
 * @name Reading values
 * None allocates, and whatever they return is borrowed from the value.
 * @threads Any.
 * @{
 */
KS_API ks_kind ks_value_kind(const ks_value *value);

/** These store the value and return true only if it converts exactly: 12.0 is 12, 12.5 is not. */
KS_API bool ks_value_to_bool(const ks_value *value, bool *truth);
KS_API bool ks_value_to_i64(const ks_value *value, int64_t *number);
KS_API bool ks_value_to_u64(const ks_value *value, uint64_t *number);
KS_API bool ks_value_to_f64(const ks_value *value, double *number);

/** The nearest float to what ks_value_to_f64() gives; false if that is too large. @since 1.1 */
KS_API bool ks_value_to_f32(const ks_value *value, float *number);

/** The content of text or bytes, with a NUL after it. For other kinds `data` is NULL. */
KS_API ks_span ks_value_span(const ks_value *value);

/** The number of elements or members; 0 for other kinds. */
KS_API size_t ks_value_count(const ks_value *value);

/**
 * About how many bytes of memory it takes to load @p value; 0 for NULL. The answer takes constant
 * time, and is the same on every platform.
 *
 * Null, a bool, or an integer from -2^29 to 2^29 - 1 costs 8. Anything else costs 40, plus its
 * text or bytes, or plus its keys and children. A child counts each time that it appears. A
 * packed array costs the most that its elements could, since a codec may load them one by one.
 * @since 1.1
 */
KS_API uint64_t ks_value_cost(const ks_value *value);

/** An array's element, or an object's member, by position; NULL past the end. */
KS_API const ks_value *ks_value_at(const ks_value *container, size_t index);

/** The key of an object's member, as text; NULL past the end. */
KS_API const ks_value *ks_object_key(const ks_value *object, size_t index);

/** The member called @p key, found in constant time; NULL if there is none. */
KS_API const ks_value *ks_object_get(const ks_value *object, const char *key);
KS_API const ks_value *ks_object_get_span(const ks_value *object, ks_span key);
/** @} */

/**
 * @name Changing one container
 * @p item is consumed and keys are copied. They answer KS_MISUSE for a container of the wrong kind,
 * KS_MISSING for an index or key that it lacks, and KS_TOO_LARGE past KS_VALUE_MAX_DEPTH.
 * @threads One call at a time per variable. Snapshots are unaffected.
 * @{
 */
KS_API ks_status ks_array_append(ks_value **array, ks_value *item);
KS_API ks_status ks_array_replace(ks_value **array, size_t index, ks_value *item);
KS_API ks_status ks_array_remove(ks_value **array, size_t index); /**< Linear in the count. */

/** Put @p item before @p index, which may be the count. Linear in the count. @since 1.1 */
KS_API ks_status ks_array_insert(ks_value **array, size_t index, ks_value *item);

/** Add a member at the end, or replace one where it stands. */
KS_API ks_status ks_object_put(ks_value **object, const char *key, ks_value *item);
KS_API ks_status ks_object_put_span(ks_value **object, ks_span key, ks_value *item);

/** Linear in the count. */
KS_API ks_status ks_object_remove(ks_value **object, const char *key);
KS_API ks_status ks_object_remove_span(ks_value **object, ks_span key);
/** @} */

KS_END_DECLS

#endif
