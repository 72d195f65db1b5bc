/**
 * @file
 * Packed arrays: many numbers or records in one block of memory.
 *
 * A packed array is a KS_KIND_ARRAY like any other, and code that does not know of packing reads
 * ordinary elements from it. Each element is made when it is first read, in room that was reserved
 * with the array, so reading still cannot fail. Retaining an element keeps its whole array alive.
 * Changing a packed array gives an ordinary one.
 *
 * Games get packed arrays from layout.h. This header is for codecs, schemas and bindings.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_PACKED_H
#define KEEPSAKE_PACKED_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

/**
 * How something lies in memory. A size in bytes goes with it. Numbers are in the host's order. The
 * types up to KS_TYPE_CHARS are the scalars.
 */
typedef uint32_t ks_type;
enum {
    KS_TYPE_BOOL = 1,   /**< One byte. Any but 0 is true. */
    KS_TYPE_INT = 2,    /**< 1, 2, 4 or 8 bytes. */
    KS_TYPE_UINT = 3,   /**< 1, 2, 4 or 8 bytes. */
    KS_TYPE_FLOAT = 4,  /**< 4 or 8 bytes. One of 4 reads as ks_value_new_f32() would make it. */
    KS_TYPE_CHARS = 5,  /**< Text in place, up to its first NUL or else its size. */
    KS_TYPE_STRUCT = 6, /**< A struct; in a packed array, a record. */
    KS_TYPE_ROW = 7,    /**< Only in a packed array: each element is itself an array. */
    KS_TYPE_TEXT = 8,   /**< Only in a layout: a `char *`. NULL is saved as null. */
    KS_TYPE_VALUE = 9,  /**< Only in a layout: a `ks_value *`. NULL is saved as null. */
    KS_TYPE_REST = 10,  /**< Only in a layout: see KS_REST(). */
};

/**
 * What a packed array of `count` elements is made of.
 *
 * - Scalars, from KS_TYPE_BOOL to KS_TYPE_CHARS: element `i` is the `size` bytes at
 *   `data + i * stride`, which need not be aligned. Integers may have an `inner` object of names,
 *   such as `{"orc": 1, "elf": 2}`. An integer that has a name reads as the first such name.
 * - KS_TYPE_STRUCT: `inner` is an object of one or more columns, each an array of `count`, packed
 *   or not. Element `i` is an object of the element `i` of each.
 * - KS_TYPE_ROW: `inner` is an array of the items of all the rows, end to end. Each row has `size`
 *   items. Or `size` is 0, and `data` has for each row, as a `uint32_t`, the index in `inner` at
 *   which it ends.
 */
typedef struct ks_packed {
    ks_type type;
    size_t count;
    size_t size;
    const void *data;
    size_t stride;
    const ks_value *inner;
} ks_packed;

/**
 * Make a packed array. The bytes at `data` are copied, and `inner` is retained.
 *
 * @return KS_INVALID if the parts do not agree, which is found before any memory is taken;
 *         KS_TOO_LARGE past 2^31 - 1 elements or KS_VALUE_MAX_DEPTH.
 * @threads Any.
 */
KS_API ks_status ks_value_from_packed(const ks_packed *packed, ks_value **array, ks_error **err);

/**
 * What @p value is made of.
 *
 * @return NULL unless it is a packed array. Borrowed from @p value.
 * @threads Any.
 */
KS_API const ks_packed *ks_value_packed(const ks_value *value);

/**
 * Copy the bytes of each scalar of @p packed to @p into, @p stride bytes apart.
 *
 * @threads Any.
 */
KS_API void ks_packed_copy(const ks_packed *packed, void *into, size_t stride);

/**
 * The few elements that stand for all the scalars of @p array when checking a type and a range: the
 * least and the greatest number, a NaN if there is one, each name in use, and the texts with the
 * fewest and the most characters.
 *
 * @return A new array; NULL if @p array holds no packed scalars, or memory is short.
 * @threads Any.
 */
KS_API ks_value *ks_array_extremes(const ks_value *array);

KS_END_DECLS

#endif
