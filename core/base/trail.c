/* Spelling out where a walk over a value has got to. */
#include "base.h"

#include <keepsake/text.h>

ks_trail ks_trail_child(const ks_trail *parent, const ks_value *container, size_t index)
{
    return (ks_trail){parent, ks_value_span(ks_object_key(container, index)), index};
}

ks_status ks_pointer_append_trail(ks_buffer *pointer, const ks_trail *trail)
{
    if (!trail)
        return pointer->failed ? KS_NO_MEMORY : KS_OK;
    ks_pointer_append_trail(pointer, trail->parent);
    if (!trail->key.data)
        return ks_buffer_format(pointer, "/%zu", trail->index);
    return ks_pointer_append(pointer, trail->key);
}

ks_status buffer_vformat_at(ks_buffer *buffer, const ks_trail *trail, const char *format,
                            va_list arguments)
{
    if (trail) {
        /* The message may be about a key that is not UTF-8, and must be UTF-8 itself. */
        ks_pointer_append_trail(buffer, trail);
        buffer->size = ks_utf8_check(ks_buffer_span(buffer));
        ks_buffer_append(buffer, ": ", 2);
    }
    return buffer_vformat(buffer, format, arguments);
}
