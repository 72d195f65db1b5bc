/**
 * @file
 * JSON text, read and written exactly, with the same result in every locale.
 */
#ifndef KEEPSAKE_JSON_H
#define KEEPSAKE_JSON_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

enum {
    /** Bytes are `{"$bytes": "<base64>"}`, and a real object of that shape gains a `$`. */
    KS_JSON_BYTES = 1 << 0,
    /** Write a line feed after the document. */
    KS_JSON_FINAL_NEWLINE = 1 << 1,
    /**
     * A number too large for a double is read as infinity, and infinity is written as 1e99999.
     * @since 1.1
     */
    KS_JSON_INFINITY = 1 << 2,
    /**
     * Skip line and block comments as in C, and a comma after the last element or member.
     * @since 1.1
     */
    KS_JSON_COMMENTS = 1 << 3,
    /**
     * Both of those, and read what other programs leave in a file: `Infinity`, `NaN` (as null), an
     * escaped half of a surrogate pair (as U+FFFD), a number as a key, and zero bytes at the end.
     * What is written is still RFC 8259.
     * @since 1.1
     */
    KS_JSON_LENIENT = 1 << 4,
    /**
     * A read lists all that it could not keep as it stood, and not only repeated keys: an integer
     * past 64 bits, and whatever another flag let in, except 1e99999. Each item is an object of
     * `change` and `at`, as ks_call_change() takes them, and perhaps a `warning` with the line and
     * column. The first of each kind is always there, and at most ten of a kind have a warning.
     * @since 1.1
     */
    KS_JSON_NOTES = 1 << 5,
};

/** The order in which an object's members are written. */
enum {
    KS_JSON_ORDER_KEPT = 0,         /**< As they were added. */
    KS_JSON_ORDER_SORTED = 1,       /**< By their UTF-8 bytes. */
    KS_JSON_ORDER_SORTED_BELOW = 2, /**< The top level as added, and all below it sorted. */
    KS_JSON_ORDER_JAVASCRIPT = 3,   /**< Integer-like keys ascending, then the rest as added. */
    KS_JSON_ORDER_UTF16 = 4,        /**< By their UTF-16 code units. */
};

/** How numbers are read and written. Floats always take the fewest digits that read back. */
enum {
    /** Integers stay integers (i64, or u64 above that), and floats stay floats: `1`, `1.0`. */
    KS_JSON_NUMBERS_EXACT = 0,
    /**
     * Every number is a double, written as JSON.stringify() does. A whole one below 2^53 is read
     * as an i64. An integer that no double holds is refused at the write.
     */
    KS_JSON_NUMBERS_JAVASCRIPT = 1,
};

/**
 * A dialect of JSON. NULL, or all zeros, is compact and exact. Reading ignores the layout. A style
 * that is out of range, or that sets a member from a later release, is KS_MISUSE.
 */
typedef struct ks_json_style {
    uint32_t size;
    uint32_t flags;     /**< KS_JSON_BYTES and the flags beside it. */
    uint32_t indent;    /**< Spaces per level, up to 16; 0 writes no white space. */
    uint32_t order;     /**< KS_JSON_ORDER_*. */
    uint32_t numbers;   /**< KS_JSON_NUMBERS_*. */
    uint32_t max_depth; /**< Open containers, up to KS_VALUE_MAX_DEPTH; 0 is KS_SAVE_MAX_DEPTH. */
} ks_json_style;

/**
 * Parse JSON in UTF-8: strict RFC 8259, unless the style's flags allow more. One leading byte order
 * mark is skipped. The caller releases @p value and @p repeated, which are NULL after a failure.
 *
 * @param repeated If NULL, a repeated key is an error. Otherwise it keeps its first position and
 *                 its last value, and this receives an array of the JSON Pointer of each. Once
 *                 it holds 16 KiB of them, only those of the top level are added. KS_JSON_NOTES
 *                 makes it a fuller list.
 * @return KS_DAMAGED, giving the line and column, for anything else or anything too deep.
 * @threads Any.
 */
KS_API ks_status ks_json_read(ks_span text, const ks_json_style *style, ks_value **value,
                              ks_value **repeated, ks_error **err);

/**
 * ks_json_read() for a codec, which passes ks_call_memory_limit() as @p max_cost.
 *
 * @return Also KS_TOO_LARGE, as soon as ks_value_cost() of what has been read is above @p max_cost.
 * @threads Any.
 * @since 1.1
 */
KS_API ks_status ks_json_read_limited(ks_span text, const ks_json_style *style, uint64_t max_cost,
                                      ks_value **value, ks_value **repeated, ks_error **err);

/**
 * Append to @p into the whole part of a JSON array or object that is cut short, zeroed from some
 * point on, or followed by other bytes. It ends with the last value that cannot have been cut, and
 * then the brackets that close it. Whether it is sound is for ks_json_read() to say.
 *
 * @param kept Receives how many bytes of @p text were used.
 * @param open Receives how many brackets were added.
 * @return KS_DAMAGED if @p text does not begin with a bracket, or goes on past a mistake.
 * @threads One call at a time per buffer.
 * @since 1.1
 */
KS_API ks_status ks_json_salvage(ks_span text, ks_buffer *into, size_t *kept, size_t *open,
                                 ks_error **err);

/**
 * Append @p value to @p into as JSON.
 *
 * @return KS_INVALID (NaN, infinity, bad UTF-8, bytes) or KS_TOO_LARGE (depth), with a JSON
 *         Pointer, for whatever ks_json_read() would not give back in this style. @p into is then
 *         as it was.
 * @threads One call at a time per buffer.
 */
KS_API ks_status ks_json_write(const ks_value *value, const ks_json_style *style, ks_buffer *into,
                               ks_error **err);

/** Remembers the last value it wrote, and copies the text of whatever has not changed since. */
typedef struct ks_json_writer ks_json_writer;

/**
 * Make a writer for successive versions of one document.
 *
 * @param style Copied.
 * @return KS_MISUSE for a style that is out of range.
 * @threads Any.
 */
KS_API ks_status ks_json_writer_open(const ks_json_style *style, ks_json_writer **writer,
                                     ks_error **err);

/**
 * ks_json_write(), with the same bytes and errors. Retains @p value until the next call.
 *
 * @threads One call at a time per writer.
 */
KS_API ks_status ks_json_writer_write(ks_json_writer *writer, const ks_value *value,
                                      ks_buffer *into, ks_error **err);

/**
 * Free @p writer, which may be NULL.
 *
 * @threads One call at a time per writer.
 */
KS_API void ks_json_writer_close(ks_json_writer *writer);

KS_END_DECLS

#endif
