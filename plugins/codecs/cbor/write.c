/* A value to CBOR, with definite lengths and the shortest heads. */
#include "codec.h"
#include "outline.h"
#include "packed.h"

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
    bool unpacks; /* The write has failed, and goes on only to find the place. */
    ks_error **err;
};

static ks_status write_value(struct writer *writer, const ks_trail *trail, const ks_value *value,
                             struct cbor_previous *previous, struct cbor_outline **outline);

static ks_status refuse(const struct writer *writer, const ks_trail *trail, ks_status status,
                        const char *what)
{
    return ks_error_at(writer->err, status, NULL, trail, "%s", what);
}

static ks_status count_value(struct writer *writer, const ks_trail *trail)
{
    if (writer->values_left-- == 0)
        return refuse(writer, trail, KS_TOO_LARGE, "there are more values than max_values allows");
    return KS_OK;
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

    TRY(count_value(writer, trail));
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

/* Packed arrays. These append without checking, since a buffer remembers that it has failed. */

static void put_head(ks_buffer *into, size_t (*encode)(uint64_t, unsigned char *, size_t),
                     uint64_t number)
{
    unsigned char head[LONGEST_HEAD];
    ks_buffer_append(into, head, encode(number, head, sizeof head));
}

static void put_length(ks_buffer *into, ks_kind kind, size_t length)
{
    unsigned char head[LONGEST_HEAD];
    ks_buffer_append(into, head, encode_head(NULL, kind, length, head));
}

static void put_form(ks_buffer *into, const char *form, size_t parts)
{
    put_head(into, cbor_encode_tag, TAG_NAMED_OBJECT);
    put_length(into, KS_KIND_ARRAY, 1 + parts);
    put_length(into, KS_KIND_TEXT, strlen(form));
    ks_buffer_append(into, form, strlen(form));
}

/* Add `size` bytes for the caller to fill. */
static ks_status extend(struct writer *writer, const ks_trail *trail, size_t size, char **bytes)
{
    if ((uint64_t)writer->into->size + size > writer->max_bytes)
        return refuse(writer, trail, KS_TOO_LARGE, "the save outgrows max_bytes");
    *bytes = ks_buffer_reserve(writer->into, size);
    writer->into->size += *bytes ? size : 0;
    return *bytes ? KS_OK : KS_NO_MEMORY;
}

static ks_status write_numbers(struct writer *writer, const ks_trail *trail,
                               const ks_packed *packed)
{
    size_t size = packed->size, scale = packed->type == KS_TYPE_FLOAT ? size / 2 : size;
    unsigned tag = TAG_TYPED_FIRST | (scale == 8 ? 3 : (unsigned)scale / 2) |
                   (size > 1 ? TYPED_LITTLE_ENDIAN : 0) |
                   (packed->type == KS_TYPE_FLOAT ? TYPED_FLOAT : 0) |
                   (packed->type == KS_TYPE_INT ? TYPED_SIGNED : 0);
    put_head(writer->into, cbor_encode_tag, tag);
    put_length(writer->into, KS_KIND_BYTES, packed->count * size);
    char *numbers;
    TRY(extend(writer, trail, packed->count * size, &numbers));
    ks_packed_copy(packed, numbers, size);
    if (!host_is_little_endian())
        swap_each(numbers, size, packed->count);
    return KS_OK;
}

static ks_status write_bools(struct writer *writer, const ks_trail *trail, const ks_packed *packed)
{
    put_length(writer->into, KS_KIND_ARRAY, packed->count);
    char *bools;
    TRY(extend(writer, trail, packed->count, &bools));
    ks_packed_copy(packed, bools, 1);
    for (size_t i = 0; i < packed->count; i++)
        bools[i] = (char)(bools[i] ? STORED_TRUE : STORED_FALSE);
    return KS_OK;
}

static const char *text_at(const ks_packed *packed, size_t index)
{
    return (const char *)packed->data + index * packed->stride;
}

/* strncpy() pads with zeros, so nothing that a buffer holds after its NUL is stored. */
static ks_status write_texts(struct writer *writer, const ks_trail *trail, const ks_packed *packed)
{
    size_t width = 1;
    for (size_t i = 0; i < packed->count; i++) {
        const char *text = text_at(packed, i), *end = memchr(text, '\0', packed->size);
        size_t length = end ? (size_t)(end - text) : packed->size;
        width = length > width ? length : width;
    }
    put_form(writer->into, FORM_TEXTS, 2);
    put_head(writer->into, cbor_encode_uint, width);
    put_length(writer->into, KS_KIND_BYTES, packed->count * width);
    char *texts;
    TRY(extend(writer, trail, packed->count * width, &texts));
    for (size_t i = 0; i < packed->count; i++)
        strncpy(texts + i * width, text_at(packed, i), width);
    return are_texts((ks_span){texts, packed->count * width}, width) ? KS_OK : KS_INVALID;
}

/* `levels` is how much deeper its elements lie than those of the packed array. */
static ks_status write_inner(struct writer *writer, const ks_trail *trail, const ks_value *inner,
                             size_t levels)
{
    if (writer->depth + levels >= KS_SAVE_MAX_DEPTH)
        return refuse(writer, trail, KS_TOO_LARGE, "containers are nested too deep");
    struct cbor_outline *outline = NULL;
    writer->depth += levels;
    ks_status status = write_value(writer, trail, inner, &(struct cbor_previous){0}, &outline);
    writer->depth -= levels;
    cbor_outline_free(outline);
    return status;
}

static bool is_grid(const ks_packed *packed)
{
    return packed && packed->type == KS_TYPE_ROW && packed->size;
}

/* A matrix holds a typed or an ordinary array, and none of our own forms. */
static ks_status write_rows(struct writer *writer, const ks_trail *trail, const ks_packed *rows)
{
    const ks_packed *last = rows;
    size_t levels = 1;
    for (; is_grid(ks_value_packed(last->inner)); levels++)
        last = ks_value_packed(last->inner);
    const ks_packed *items = ks_value_packed(last->inner);
    if (is_grid(rows) && (!items || (items->type < KS_TYPE_CHARS && !items->inner))) {
        put_head(writer->into, cbor_encode_tag, TAG_MATRIX);
        put_length(writer->into, KS_KIND_ARRAY, 2);
        put_length(writer->into, KS_KIND_ARRAY, 1 + levels);
        put_head(writer->into, cbor_encode_uint, rows->count);
        for (const ks_packed *level = rows; is_grid(level); level = ks_value_packed(level->inner)) {
            put_head(writer->into, cbor_encode_uint, level->size);
            if (level != rows)
                TRY(count_value(writer, trail));
        }
        return write_inner(writer, trail, last->inner, levels);
    }

    put_form(writer->into, FORM_ROWS, 2);
    if (is_grid(rows))
        put_head(writer->into, cbor_encode_uint, rows->size);
    else
        TRY(write_numbers(
            writer, trail,
            &(ks_packed){KS_TYPE_UINT, rows->count, sizeof(uint32_t), rows->data, rows->stride}));
    return write_inner(writer, trail, rows->inner, 1);
}

static ks_status write_packed(struct writer *writer, const ks_trail *trail, const ks_packed *packed)
{
    TRY(count_value(writer, trail));
    switch (packed->type) {
    case KS_TYPE_BOOL:
        return write_bools(writer, trail, packed);
    case KS_TYPE_CHARS:
        return write_texts(writer, trail, packed);
    case KS_TYPE_ROW:
        return write_rows(writer, trail, packed);
    case KS_TYPE_STRUCT:
        put_form(writer->into, FORM_RECORDS, 1);
        return write_inner(writer, trail, packed->inner, 0);
    default:
        if (!packed->inner)
            return write_numbers(writer, trail, packed);
        put_form(writer->into, FORM_NAMES, 2);
        TRY(write_numbers(writer, trail, packed));
        return write_inner(writer, trail, packed->inner, 0);
    }
}

/* A column's places are not the value's, so an array that is refused is written again, unpacked. */
static ks_status write_array(struct writer *writer, const ks_trail *trail, const ks_value *array,
                             struct cbor_previous *previous, struct cbor_outline **outline)
{
    const ks_packed *packed = ks_value_packed(array);
    if (!packed || writer->unpacks || writer->depth == KS_SAVE_MAX_DEPTH ||
        (packed->type == KS_TYPE_BOOL && packed->count < FEWEST_PACKED_BOOLS))
        return write_container(writer, trail, array, previous, outline);

    size_t start = writer->into->size;
    ks_status status = write_packed(writer, trail, packed);
    if (status != KS_INVALID)
        return status == KS_OK && writer->into->failed ? KS_NO_MEMORY : status;
    writer->into->size = start;
    writer->unpacks = true;
    writer->values_left = writer->max_bytes = UINT64_MAX;
    status = write_container(writer, trail, array, previous, outline);
    return status == KS_OK ? refuse(writer, trail, KS_INVALID, "a name is not UTF-8") : status;
}

/* A container is written with the help of `previous`. Free its `*outline`, even after a failure. */
static ks_status write_value(struct writer *writer, const ks_trail *trail, const ks_value *value,
                             struct cbor_previous *previous, struct cbor_outline **outline)
{
    ks_kind kind = ks_value_kind(value);
    if (kind & STRINGS)
        return write_string(writer, trail, kind, ks_value_span(value));
    if (kind == KS_KIND_ARRAY)
        return write_array(writer, trail, value, previous, outline);
    if (kind == KS_KIND_OBJECT)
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
