#include "base.h"

#include "portable/atomic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 64 };

ks_span ks_span_of(const char *text)
{
    return (ks_span){text, text ? strlen(text) : 0};
}

int ks_span_compare(ks_span a, ks_span b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static char *fail(ks_buffer *buffer)
{
    buffer->failed = true;
    return NULL;
}

char *ks_buffer_reserve(ks_buffer *buffer, size_t more)
{
    if (buffer->failed)
        return NULL;
    if (buffer->data && more <= buffer->capacity - buffer->size)
        return buffer->data + buffer->size;
    if (more > SIZE_MAX / 2 - buffer->size)
        return fail(buffer);

    size_t capacity = buffer->capacity ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    if (capacity < buffer->size + more)
        capacity = buffer->size + more + SMALLEST_CAPACITY;
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return fail(buffer);
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

ks_status ks_buffer_append(ks_buffer *buffer, const void *data, size_t size)
{
    char *room = ks_buffer_reserve(buffer, size);
    if (!room)
        return KS_NO_MEMORY;
    if (size)
        memcpy(room, data, size);
    buffer->size += size;
    return KS_OK;
}

ks_status buffer_vformat(ks_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);

    char *room = size < 0 ? fail(buffer) : ks_buffer_reserve(buffer, (size_t)size + 1);
    if (!room)
        return KS_NO_MEMORY;
    vsnprintf(room, (size_t)size + 1, format, arguments);
    buffer->size += (size_t)size;
    return KS_OK;
}

ks_status ks_buffer_format(ks_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_status status = buffer_vformat(buffer, format, arguments);
    va_end(arguments);
    return status;
}

ks_span ks_buffer_span(const ks_buffer *buffer)
{
    return (ks_span){buffer->data, buffer->size};
}

const char *ks_buffer_text(ks_buffer *buffer)
{
    char *end = ks_buffer_reserve(buffer, 1);
    if (!end)
        return NULL;
    *end = '\0';
    return buffer->data;
}

void ks_buffer_free(ks_buffer *buffer)
{
    free(buffer->data);
    *buffer = (ks_buffer){0};
}

struct blob {
    shared_u32 references;
    ks_buffer bytes;
};

struct blob *blob_take(ks_buffer *buffer)
{
    struct blob *blob = buffer->failed ? NULL : malloc(sizeof *blob);
    if (!blob) {
        ks_buffer_free(buffer);
        return NULL;
    }
    shared_u32_init(&blob->references, 1);
    blob->bytes = *buffer;
    *buffer = (ks_buffer){0};
    return blob;
}

ks_span blob_span(const struct blob *blob)
{
    return blob && blob->bytes.data ? ks_buffer_span(&blob->bytes) : ks_span_of("");
}

void blob_assign(struct blob **variable, struct blob *blob)
{
    struct blob *old = *variable;
    *variable = blob;
    if (blob)
        shared_u32_increment(&blob->references);
    if (old && shared_u32_decrement(&old->references) == 0) {
        ks_buffer_free(&old->bytes);
        free(old);
    }
}
