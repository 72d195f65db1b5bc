/**
 * @file
 * Text helpers that the core, the tool and several plugins share.
 */
#ifndef KEEPSAKE_TEXT_H
#define KEEPSAKE_TEXT_H

#include <keepsake/buffer.h>

KS_BEGIN_DECLS

/**
 * Check that @p text is strict UTF-8: no overlong form, surrogate or value past U+10FFFF.
 *
 * @return The length of its longest valid prefix, which is `text.size` if all of it is valid.
 * @threads Any.
 */
KS_API size_t ks_utf8_check(ks_span text);

/**
 * Append @p bytes to @p into as standard, padded base64 on one line.
 *
 * @return KS_OK or KS_NO_MEMORY.
 * @threads One call at a time per buffer.
 */
KS_API ks_status ks_base64_encode(ks_span bytes, ks_buffer *into);

/**
 * Append the bytes that @p text encodes, as leniently as the web's atob(): ASCII white space is
 * skipped, and padding is complete or absent.
 *
 * @return KS_DAMAGED for anything else, with @p into as it was.
 * @threads One call at a time per buffer.
 */
KS_API ks_status ks_base64_decode(ks_span text, ks_buffer *into, ks_error **err);

/**
 * The member of @p words that @p word is most likely a misspelling of.
 *
 * @param words Ends with NULL.
 * @return One of @p words; NULL only if there are none.
 * @threads Any.
 */
KS_API const char *ks_text_nearest(const char *word, const char *const *words);

KS_END_DECLS

#endif
