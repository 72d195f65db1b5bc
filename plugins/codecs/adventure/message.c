#include "message.h"

#include <string.h>

const ks_json_style adventure_json = {
    .size = sizeof adventure_json,
    .order = KS_JSON_ORDER_JAVASCRIPT,
    .numbers = KS_JSON_NUMBERS_JAVASCRIPT,
};

void adventure_say_id(ks_buffer *text, ks_span id)
{
    for (const char *nul; id.size && (nul = memchr(id.data, '\0', id.size));) {
        size_t before = (size_t)(nul - id.data);
        ks_buffer_append(text, id.data, before);
        ks_buffer_format(text, "\\u0000");
        id = (ks_span){nul + 1, id.size - before - 1};
    }
    ks_buffer_append(text, id.data, id.size);
}

static void say_value(ks_buffer *text, const ks_value *value)
{
    if (ks_value_kind(value) == KS_KIND_TEXT) {
        adventure_say_id(text, ks_value_span(value));
        return;
    }
    ks_status status = value ? ks_json_write(value, &adventure_json, text, NULL) : KS_NO_MEMORY;
    /* A catalogue can hold an integer that JavaScript could not. */
    if (status == KS_INVALID)
        status = ks_json_write(value, NULL, text, NULL);
    text->failed |= status == KS_NO_MEMORY;
}

void adventure_say(ks_buffer *text, const char *pattern, const ks_value *first,
                   const ks_value *second)
{
    const ks_value *next = first;
    for (const char *mark; (mark = strchr(pattern, '%')); pattern = mark + 1) {
        ks_buffer_append(text, pattern, (size_t)(mark - pattern));
        say_value(text, next);
        next = second;
    }
    ks_buffer_append(text, pattern, strlen(pattern));
}

void adventure_say_pointer(ks_buffer *text, const ks_trail *trail)
{
    ks_buffer raw = {0};
    ks_pointer_append_trail(&raw, trail);
    adventure_say_id(text, ks_buffer_span(&raw));
    text->failed |= raw.failed;
    ks_buffer_free(&raw);
}

ks_value *adventure_take_text(ks_buffer *text)
{
    ks_value *value = text->failed ? NULL : ks_value_new_text_span(ks_buffer_span(text));
    ks_buffer_free(text);
    return value;
}

ks_status adventure_fail(ks_error **err, ks_status status, const char *reason, ks_buffer *text)
{
    const char *message = ks_buffer_text(text);
    status = message ? ks_error_set(err, status, reason, message) : KS_NO_MEMORY;
    ks_buffer_free(text);
    return status;
}
