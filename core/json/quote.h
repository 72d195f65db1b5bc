/* Text to a JSON string, and back. */
#ifndef CORE_JSON_QUOTE_H
#define CORE_JSON_QUOTE_H

#include <keepsake/buffer.h>

/* Append `text` as a JSON string. KS_INVALID if it is not UTF-8. */
ks_status quote_text(ks_buffer *into, ks_span text);

/* Set the first two members and zero the rest. */
struct unquoting {
    ks_buffer *scratch;
    bool mends; /* Whether half of a surrogate pair becomes U+FFFD, or is refused. */

    ks_span text; /* Borrowed from the token or from `scratch`, and not checked for UTF-8. */
    bool has_mended;
    const char *cause; /* With KS_DAMAGED, what is wrong with the string; NULL if it never ends. */
};

/* Find the text that the string `token` stands for. */
ks_status unquote_text(ks_span token, struct unquoting *string);

#endif
