/* Appending to a buffer a few bytes at a time, with no call while there is room. */
#ifndef CORE_JSON_EMIT_H
#define CORE_JSON_EMIT_H

#include <keepsake/buffer.h>

#include <string.h>

/* ks_buffer_reserve() */
static inline char *emit_room(ks_buffer *buffer, size_t more)
{
    if (more < buffer->capacity - buffer->size && !buffer->failed)
        return buffer->data + buffer->size;
    return ks_buffer_reserve(buffer, more);
}

/* Take in what was written to the room, up to `end`. */
static inline void emit_up_to(ks_buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

/* ks_buffer_append(), where `data` is never NULL. */
static inline ks_status emit(ks_buffer *buffer, const void *data, size_t size)
{
    char *room = emit_room(buffer, size);
    if (!room)
        return KS_NO_MEMORY;
    memcpy(room, data, size);
    buffer->size += size;
    return KS_OK;
}

#endif
