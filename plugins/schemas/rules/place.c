#include "place.h"

#include <keepsake/text.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_CAUSE = 600 };

struct place rules_child_place(const struct place *parent, const ks_value *container, size_t index)
{
    return (struct place){parent, ks_value_span(ks_object_key(container, index)), index};
}

const ks_value *rules_child(const ks_value *container, const struct token *token)
{
    if (ks_value_kind(container) == KS_KIND_ARRAY)
        return ks_value_at(container, token->index);
    return ks_object_get_span(container, token->key);
}

bool rules_place_is(const struct place *place, const struct place *base,
                    const struct pattern *pattern)
{
    for (size_t i = pattern->count; i-- > 0; place = place->parent) {
        const struct token *token = &pattern->tokens[i];
        if (place == base)
            return false;
        if (place->key.data ? ks_span_compare(place->key, token->key) != 0
                            : place->index != token->index)
            return false;
    }
    return pattern->text && place == base;
}

size_t rules_shared_tokens(const struct pattern *a, const struct pattern *b)
{
    size_t shared = 0;
    while (shared < a->count && shared < b->count &&
           ks_span_compare(a->tokens[shared].key, b->tokens[shared].key) == 0)
        shared++;
    return shared;
}

static void append_place(ks_buffer *text, const struct place *place)
{
    if (!place)
        return;
    append_place(text, place->parent);
    if (place->key.data)
        ks_pointer_append(text, place->key);
    else
        ks_buffer_format(text, "/%zu", place->index);
}

ks_value *rules_pointer(const struct place *place, const char *rest)
{
    ks_buffer text = {0};
    append_place(&text, place);
    ks_buffer_format(&text, "%s", rest);
    ks_value *pointer = text.failed ? NULL : ks_value_new_text_span(ks_buffer_span(&text));
    ks_buffer_free(&text);
    return pointer;
}

KS_PRINTF(3, 0)
static const char *compose(ks_buffer *message, const struct place *place, const char *format,
                           va_list arguments)
{
    char cause[LONGEST_CAUSE];
    vsnprintf(cause, sizeof cause, format, arguments);

    append_place(message, place);
    if (place)
        ks_buffer_append(message, ": ", 2);
    /* A long id may have been cut in the middle of a character. */
    ks_buffer_append(message, cause, ks_utf8_check(ks_span_of(cause)));
    return ks_buffer_text(message);
}

ks_status rules_fail(ks_error **err, ks_status status, const struct place *place,
                     const char *format, ...)
{
    ks_buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = compose(&buffer, place, format, arguments);
    va_end(arguments);

    status = message ? ks_error_set(err, status, NULL, message) : KS_NO_MEMORY;
    ks_buffer_free(&buffer);
    return status;
}

ks_status rules_tell(ks_status (*listener)(ks_call *, const char *), ks_call *call,
                     const struct place *place, const char *format, ...)
{
    ks_buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = compose(&buffer, place, format, arguments);
    va_end(arguments);

    ks_status status = message ? listener(call, message) : KS_NO_MEMORY;
    ks_buffer_free(&buffer);
    return status;
}

const char *rules_kind_phrase(const ks_value *value)
{
    switch (ks_value_kind(value)) {
    case KS_KIND_NONE:
        return "nothing";
    case KS_KIND_NULL:
        return "null";
    case KS_KIND_BOOL:
        return "a boolean";
    case KS_KIND_TEXT:
        return "a string";
    case KS_KIND_BYTES:
        return "bytes";
    case KS_KIND_ARRAY:
        return "an array";
    case KS_KIND_OBJECT:
        return "an object";
    default:
        return "a number";
    }
}
