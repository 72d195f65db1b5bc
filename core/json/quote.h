#ifndef CORE_JSON_QUOTE_H
#define CORE_JSON_QUOTE_H

#include <keepsake/buffer.h>

/* Append `text` as a JSON string. KS_INVALID if it is not UTF-8. */
ks_status quote_text(ks_buffer *into, ks_span text);

#endif
