/* A value to CBOR, with definite lengths and the shortest heads. */
#include "codec.h"
#include "outline.h"

#include <keepsake/pointer.h>
#include <keepsake/text.h>

#include <cbor.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { LONGEST_HEAD = 9, DOUBLE_FOLLOWS = 0xfb, STRINGS = KS_KIND_TEXT | KS_KIND_BYTES };

struct writer {
    ks_buffer *into;
    uint64_t values_left, max_bytes;
    size_t depth;
    ks_error **err;
};

static ks_status write_value(struct writer *writer, const ks_trail *trail, const ks_value *value,
                             struct cbor_previous *previous, struct cbor_outline **outline);

static ks_status refuse(const struct writer *writer, const ks_trail *trail, ks_status status,
                        const char *what)
{
    return ks_error_at(writer->err, status, NULL, trail, "%s", what);
}

static size_t encode_integer(const ks_value *value, unsigned char *head)
{
    uint64_t natural;
    int64_t negative = -1;
    if (ks_value_to_u64(value, &natural))
        return cbor_encode_uint(natural, head, LONGEST_HEAD);
    ks_value_to_i64(value, &negative);
    return cbor_encode_negint((uint64_t)(-1 - negative), head, LONGEST_HEAD);
}

/* From libcbor 0.12, cbor_encode_double() drops a NaN's sign and payload. An integer keeps them. */
static size_t encode_double(const double *real, unsigned char *head)
{
    uint64_t bits;
    memcpy(&bits, real, sizeof bits);
    size_t size = cbor_encode_uint64(bits, head, LONGEST_HEAD);
    head[0] = DOUBLE_FOLLOWS;
    return size;
}

/* Many of a game's numbers fit 32 bits exactly. A NaN never does, since it equals nothing. */
static size_t encode_float(const ks_value *value, unsigned char *head)
{
    double real = 0;
    ks_value_to_f64(value, &real);
    if (fabs(real) <= FLT_MAX) {
        float single = (float)real;
        if (single == real)
            return cbor_encode_single(single, head, LONGEST_HEAD);
    }
    return encode_double(&real, head);
}

/* A head is the whole of a scalar, and the kind and length of a string or container. */
static size_t encode_head(const ks_value *value, ks_kind kind, size_t length, unsigned char *head)
{
    switch (kind) {
    case KS_KIND_BOOL:
        return cbor_encode_bool(ks_value_get_bool(value, "", false), head, LONGEST_HEAD);
    case KS_KIND_I64:
    case KS_KIND_U64:
        return encode_integer(value, head);
    case KS_KIND_F64:
        return encode_float(value, head);
    case KS_KIND_TEXT:
        return cbor_encode_string_start(length, head, LONGEST_HEAD);
    case KS_KIND_BYTES:
        return cbor_encode_bytestring_start(length, head, LONGEST_HEAD);
    case KS_KIND_ARRAY:
        return cbor_encode_array_start(length, head, LONGEST_HEAD);
    case KS_KIND_OBJECT:
        return cbor_encode_map_start(length, head, LONGEST_HEAD);
    default:
        return cbor_encode_null(head, LONGEST_HEAD);
    }
}

/* Write a value's head, and check the limits. `length` is that of a string or container. */
static ks_status write_head(struct writer *writer, const ks_trail *trail, const ks_value *value,
                            ks_kind kind, size_t length)
{
    ks_buffer *into = writer->into;
    if (into->capacity - into->size < LONGEST_HEAD && !ks_buffer_reserve(into, LONGEST_HEAD))
        return KS_NO_MEMORY;
    into->size += encode_head(value, kind, length, (unsigned char *)into->data + into->size);

    if (writer->values_left-- == 0)
        return refuse(writer, trail, KS_TOO_LARGE, "there are more values than max_values allows");
    if ((uint64_t)into->size + (kind & STRINGS ? length : 0) > writer->max_bytes)
        return refuse(writer, trail, KS_TOO_LARGE, "the save outgrows max_bytes");
    return KS_OK;
}

static ks_status write_string(struct writer *writer, const ks_trail *trail, ks_kind kind,
                              ks_span content)
{
    ks_status status = write_head(writer, trail, NULL, kind, content.size);
    if (status != KS_OK)
        return status;
    if (kind == KS_KIND_TEXT && ks_utf8_check(content) != content.size)
        return refuse(writer, trail, KS_INVALID, "text is not UTF-8");
    return ks_buffer_append(writer->into, content.data, content.size);
}

/* Write the item at `run->first`, and give the run its inner outline. */
static ks_status write_item(struct writer *writer, const ks_trail *parent,
                            const ks_value *container, struct cbor_previous *previous,
                            struct cbor_run *run)
{
    const ks_value *key = ks_object_key(container, run->first);
    ks_trail trail = {parent, key ? ks_value_span(key) : (ks_span){0}, run->first};
    ks_status status = key ? write_string(writer, &trail, KS_KIND_TEXT, trail.key) : KS_OK;
    if (status != KS_OK)
        return status;
    return write_value(writer, &trail, ks_value_at(container, run->first), previous, &run->inner);
}

/* A run that would pass a limit is written item by item, so that the error can name the item. */
static bool fits(const struct writer *writer, const struct cbor_run *run)
{
    return run->values <= writer->values_left &&
           (uint64_t)writer->into->size + run->size <= writer->max_bytes;
}

/* Write the item at `run->first`, or copy the unchanged run that begins with it. */
static ks_status write_run(struct writer *writer, const ks_trail *trail, const ks_value *container,
                           struct cbor_previous *previous, struct cbor_run *run)
{
    struct cbor_previous child = {0};
    struct cbor_run *old =
        previous->outline ? cbor_previous_find(previous, container, run->first, &child) : NULL;
    if (!old || !fits(writer, old))
        return write_item(writer, trail, container, &child, run);

    run->count = old->count;
    run->inner = old->inner;
    old->inner = NULL;
    writer->values_left -= old->values;
    return ks_buffer_append(writer->into, previous->bytes + old->offset, old->size);
}

static ks_status write_container(struct writer *writer, const ks_trail *trail,
                                 const ks_value *container, struct cbor_previous *previous,
                                 struct cbor_outline **outline)
{
    size_t start = writer->into->size, count = ks_value_count(container);
    ks_status status = write_head(writer, trail, container, ks_value_kind(container), count);
    if (status != KS_OK)
        return status;
    if (writer->depth == KS_SAVE_MAX_DEPTH)
        return refuse(writer, trail, KS_TOO_LARGE, "containers are nested too deep");

    writer->depth++;
    struct cbor_outliner outliner = {0};
    for (size_t index = 0; status == KS_OK && index < count;) {
        uint64_t values_before = writer->values_left;
        struct cbor_run run = {.first = index, .count = 1, .offset = writer->into->size - start};
        status = write_run(writer, trail, container, previous, &run);
        run.size = writer->into->size - start - run.offset;
        run.values = values_before - writer->values_left;
        cbor_outliner_add(&outliner, &run);
        index += run.count;
    }
    writer->depth--;
    *outline = cbor_outliner_finish(&outliner, container, writer->into->size - start);
    return status;
}

/* A container is written with the help of `previous`. Free its `*outline`, even after a failure. */
static ks_status write_value(struct writer *writer, const ks_trail *trail, const ks_value *value,
                             struct cbor_previous *previous, struct cbor_outline **outline)
{
    ks_kind kind = ks_value_kind(value);
    if (kind & STRINGS)
        return write_string(writer, trail, kind, ks_value_span(value));
    if (kind & (KS_KIND_ARRAY | KS_KIND_OBJECT))
        return write_container(writer, trail, value, previous, outline);
    return write_head(writer, trail, value, kind, 0);
}

void cbor_last_write_clear(struct cbor_last_write *last)
{
    cbor_outline_free(last->outline);
    ks_value_release(last->value);
    ks_buffer_free(&last->bytes);
    *last = (struct cbor_last_write){0};
}

/* Consumes `outline`, which is NULL if there is nothing worth copying next time. */
static void remember(struct cbor_last_write *last, const ks_value *value, ks_span bytes,
                     struct cbor_outline *outline)
{
    ks_value *older = last->value;
    cbor_outline_free(last->outline);
    last->outline = outline;
    last->value = ks_value_retain(value);
    ks_value_release(older);

    if (bytes.size < last->bytes.capacity / 4)
        ks_buffer_free(&last->bytes);
    last->bytes.size = 0;
    if (!outline || ks_buffer_append(&last->bytes, bytes.data, bytes.size) != KS_OK)
        cbor_last_write_clear(last);
}

ks_status cbor_codec_write(struct cbor_last_write *last, const ks_value *value, uint64_t max_values,
                           uint64_t max_bytes, ks_buffer *into, ks_error **err)
{
    /* A save is usually about as long as the last, and growing by steps would copy it. */
    if (!ks_buffer_reserve(into, last->bytes.capacity))
        ks_buffer_free(into);
    if (ks_buffer_append(into, cbor_codec_mark.data, cbor_codec_mark.size) != KS_OK)
        return KS_NO_MEMORY;

    struct writer writer = {into, max_values, max_bytes, .err = err};
    struct cbor_previous previous = {last->outline, last->bytes.data};
    struct cbor_outline *outline = NULL;
    ks_status status = write_value(&writer, NULL, value, &previous, &outline);
    if (status != KS_OK) {
        cbor_outline_free(outline);
        return status;
    }
    size_t start = cbor_codec_mark.size;
    remember(last, value, (ks_span){into->data + start, into->size - start}, outline);
    return KS_OK;
}
