/* A writer keeps the last value, its text and its outline, for the next write to copy from. */
#include "base/base.h"
#include "style.h"
#include "write.h"

#include <stdlib.h>

struct ks_json_writer {
    ks_json_style style;
    ks_value *value; /* Retained, so a child at the same address is the same child. */
    ks_buffer text;
    struct outline *outline;
};

ks_status ks_json_writer_open(const ks_json_style *style, ks_json_writer **writer, ks_error **err)
{
    *writer = NULL;
    ks_json_style resolved;
    TRY(style_resolve(style, &resolved, err));
    if (!(*writer = malloc(sizeof **writer)))
        return error_no_memory(err);
    **writer = (ks_json_writer){resolved};
    return KS_OK;
}

static void forget(ks_json_writer *writer)
{
    outline_free(writer->outline);
    ks_value_release(writer->value);
    ks_buffer_free(&writer->text);
    *writer = (ks_json_writer){writer->style};
}

/* Consumes `outline`. Failing to remember only makes the next write slower. */
static void remember(ks_json_writer *writer, const ks_value *value, ks_span text,
                     struct outline *outline)
{
    ks_value *previous = writer->value;
    outline_free(writer->outline);
    writer->outline = outline;
    writer->value = ks_value_retain(value);
    ks_value_release(previous);
    writer->text.size = 0;
    if (text.size > UINT32_MAX / 2 ||
        ks_buffer_append(&writer->text, text.data, text.size) != KS_OK)
        forget(writer);
}

/*
 * The next text is usually about as long as the last, and growing by steps would copy it. Asking
 * for the same capacity each time lets the allocator give back memory that is already mapped.
 */
static void make_room(ks_buffer *into, size_t capacity)
{
    bool had_failed = into->failed;
    ks_buffer_reserve(into, capacity);
    into->failed = had_failed;
}

ks_status ks_json_writer_write(ks_json_writer *writer, const ks_value *value, ks_buffer *into,
                               ks_error **err)
{
    size_t start = into->size;
    make_room(into, writer->text.capacity);
    struct outline *outline = NULL;
    struct old_text old = {writer->outline, writer->text.data};
    ks_status status = write_document(value, &writer->style, into, old, &outline, err);
    if (status == KS_OK)
        remember(writer, value, (ks_span){into->data + start, into->size - start}, outline);
    else
        outline_free(outline);
    return status;
}

void ks_json_writer_close(ks_json_writer *writer)
{
    if (writer)
        forget(writer);
    free(writer);
}
