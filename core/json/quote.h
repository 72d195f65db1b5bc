/* Text to a JSON string, and back. */
#ifndef CORE_JSON_QUOTE_H
#define CORE_JSON_QUOTE_H

#include <keepsake/buffer.h>

/* Append `text` as a JSON string. KS_INVALID if it is not UTF-8. */
ks_status quote_text(ks_buffer *into, ks_span text);

/*
 * The text that the string `token` stands for, borrowed from it or from `scratch`, and not checked
 * for UTF-8. With KS_DAMAGED, `*cause` says what is wrong with the string; NULL if it never ends.
 */
ks_status unquote_text(ks_span token, ks_buffer *scratch, ks_span *text, const char **cause);

#endif
