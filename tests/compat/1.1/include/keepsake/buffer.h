/**
 * @file
 * Runs of bytes: borrowed spans, and buffers that grow.
 */
#ifndef KEEPSAKE_BUFFER_H
#define KEEPSAKE_BUFFER_H

#include <keepsake/error.h>

KS_BEGIN_DECLS

/** Borrowed bytes. They may hold NUL, and need not end in one. */
typedef struct ks_span {
    const char *data; /**< May be NULL when size is 0. */
    size_t size;
} ks_span;

/**
 * Owned bytes. Start from all zeros, and finish with ks_buffer_free().
 *
 * Once an allocation fails, `failed` stays set and further appends do nothing, so a run of appends
 * needs only the last one checked.
 */
typedef struct ks_buffer {
    char *data;
    size_t size; /**< Lower it to cut the buffer; raise it over room that was reserved. */
    size_t capacity;
    bool failed;
} ks_buffer;

/**
 * The span of a C string, less its NUL; empty for NULL. It borrows @p text.
 *
 * @threads Any.
 */
KS_API ks_span ks_span_of(const char *text);

/**
 * Order two spans by their unsigned bytes, a prefix first.
 *
 * @return Negative, zero or positive, as memcmp() does.
 * @threads Any.
 */
KS_API int ks_span_compare(ks_span a, ks_span b);

/**
 * Make room for @p more bytes past the end, leaving `size` as it is.
 *
 * @return Where they go, until the buffer next changes; NULL if the buffer has failed.
 * @threads One call at a time per buffer.
 */
KS_API char *ks_buffer_reserve(ks_buffer *buffer, size_t more);

/**
 * Append a copy of @p size bytes, which must not lie in the buffer itself.
 *
 * @return KS_NO_MEMORY if the buffer has failed.
 * @threads One call at a time per buffer.
 */
KS_API ks_status ks_buffer_append(ks_buffer *buffer, const void *data, size_t size);

/** ks_buffer_append() of what printf would print, and otherwise the same. */
KS_API ks_status ks_buffer_format(ks_buffer *buffer, const char *format, ...) KS_PRINTF(2, 3);

/**
 * The buffer's bytes, until it next changes.
 *
 * @threads One call at a time per buffer.
 */
KS_API ks_span ks_buffer_span(const ks_buffer *buffer);

/**
 * The buffer as a C string: puts a NUL past the end, which `size` does not count.
 *
 * @return Valid until the buffer next changes; NULL if the buffer has failed.
 * @threads One call at a time per buffer.
 */
KS_API const char *ks_buffer_text(ks_buffer *buffer);

/**
 * Free the bytes, leaving the buffer empty and ready for use.
 *
 * @threads One call at a time per buffer.
 */
KS_API void ks_buffer_free(ks_buffer *buffer);

KS_END_DECLS

#endif
