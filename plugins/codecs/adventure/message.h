/* Wording that quotes a save: its ids, its numbers and pointers into it. */
#ifndef ADVENTURE_MESSAGE_H
#define ADVENTURE_MESSAGE_H

#include <keepsake/json.h>
#include <keepsake/pointer.h>

/* Compact, and with the numbers and key order of JSON.stringify(). */
extern const ks_json_style adventure_json;

/* Append `id` raw, but for NUL, which would end a message and is spelt out. */
void adventure_say_id(ks_buffer *text, ks_span id);

/* Append `pattern`, with `first` and then `second` for each %: text as an id, the rest as JSON. */
void adventure_say(ks_buffer *text, const char *pattern, const ks_value *first,
                   const ks_value *second);

/* Append the JSON Pointer of `trail`, with NUL spelt out as in an id. */
void adventure_say_pointer(ks_buffer *text, const ks_trail *trail);

/* Turn `text` into a value, and free it. NULL if memory is short. */
ks_value *adventure_take_text(ks_buffer *text);

/* Fail with `text` as the message, and free it. */
ks_status adventure_fail(ks_error **err, ks_status status, const char *reason, ks_buffer *text);

#endif
