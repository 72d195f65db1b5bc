/* A value to CBOR, with definite lengths and the shortest heads. */
#include "codec.h"

#include <keepsake/pointer.h>
#include <keepsake/text.h>

#include <cbor.h>
#include <float.h>
#include <math.h>

enum { LONGEST_HEAD = 9 };

struct writer {
    ks_buffer *into;
    uint64_t values_left, max_bytes;
    /* The way from the root to the value in hand, for naming it in an error. */
    struct step {
        const ks_value *container;
        size_t index;
    } trail[KS_SAVE_MAX_DEPTH];
    size_t depth;
    ks_error **err;
};

static ks_status write_value(struct writer *writer, const ks_value *value);

static ks_status refuse(const struct writer *writer, ks_status status, const char *what)
{
    ks_buffer place = {0};
    for (const struct step *step = writer->trail; step < writer->trail + writer->depth; step++) {
        ks_span key = ks_value_span(ks_object_key(step->container, step->index));
        if (key.data)
            ks_pointer_append(&place, (ks_span){key.data, ks_utf8_check(key)});
        else
            ks_buffer_format(&place, "/%zu", step->index);
    }
    const char *pointer = ks_buffer_text(&place);
    status = pointer ? ks_error_format(writer->err, status, NULL, "%s, at %s", what,
                                       *pointer ? pointer : "the top")
                     : KS_NO_MEMORY;
    ks_buffer_free(&place);
    return status;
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

/* Most of a game's numbers began as floats. A NaN fails the test, and so keeps all its bits. */
static size_t encode_float(const ks_value *value, unsigned char *head)
{
    double real = 0;
    ks_value_to_f64(value, &real);
    if (fabs(real) <= FLT_MAX) {
        float single = (float)real;
        if (single == real)
            return cbor_encode_single(single, head, LONGEST_HEAD);
    }
    return cbor_encode_double(real, head, LONGEST_HEAD);
}

/* All of a scalar, or what comes before the content of anything else. */
static size_t encode_head(const ks_value *value, unsigned char *head)
{
    switch (ks_value_kind(value)) {
    case KS_KIND_BOOL:
        return cbor_encode_bool(ks_value_get_bool(value, "", false), head, LONGEST_HEAD);
    case KS_KIND_I64:
    case KS_KIND_U64:
        return encode_integer(value, head);
    case KS_KIND_F64:
        return encode_float(value, head);
    case KS_KIND_TEXT:
        return cbor_encode_string_start(ks_value_span(value).size, head, LONGEST_HEAD);
    case KS_KIND_BYTES:
        return cbor_encode_bytestring_start(ks_value_span(value).size, head, LONGEST_HEAD);
    case KS_KIND_ARRAY:
        return cbor_encode_array_start(ks_value_count(value), head, LONGEST_HEAD);
    case KS_KIND_OBJECT:
        return cbor_encode_map_start(ks_value_count(value), head, LONGEST_HEAD);
    default:
        return cbor_encode_null(head, LONGEST_HEAD);
    }
}

static ks_status write_children(struct writer *writer, const ks_value *container)
{
    if (writer->depth == KS_SAVE_MAX_DEPTH)
        return refuse(writer, KS_TOO_LARGE, "containers are nested too deep");

    struct step *step = &writer->trail[writer->depth++];
    size_t count = ks_value_count(container);
    bool has_keys = ks_value_kind(container) == KS_KIND_OBJECT;
    ks_status status = KS_OK;
    for (*step = (struct step){container}; status == KS_OK && step->index < count; step->index++) {
        if (has_keys)
            status = write_value(writer, ks_object_key(container, step->index));
        if (status == KS_OK)
            status = write_value(writer, ks_value_at(container, step->index));
    }
    writer->depth--;
    return status;
}

static ks_status write_value(struct writer *writer, const ks_value *value)
{
    ks_buffer *into = writer->into;
    ks_kind kind = ks_value_kind(value);
    ks_span content = ks_value_span(value);
    unsigned char *head = (unsigned char *)ks_buffer_reserve(into, LONGEST_HEAD);
    if (!head)
        return KS_NO_MEMORY;
    into->size += encode_head(value, head);

    if (writer->values_left-- == 0)
        return refuse(writer, KS_TOO_LARGE, "there are more values than max_values allows");
    if ((uint64_t)into->size + content.size > writer->max_bytes)
        return refuse(writer, KS_TOO_LARGE, "the save outgrows max_bytes");
    if (kind == KS_KIND_TEXT && ks_utf8_check(content) != content.size)
        return refuse(writer, KS_INVALID, "text is not UTF-8");

    if (kind & (KS_KIND_ARRAY | KS_KIND_OBJECT))
        return write_children(writer, value);
    return content.size ? ks_buffer_append(into, content.data, content.size) : KS_OK;
}

ks_status cbor_codec_write(const ks_value *value, uint64_t max_values, uint64_t max_bytes,
                           ks_buffer *into, ks_error **err)
{
    struct writer writer = {into, max_values, max_bytes, .err = err};
    unsigned char tag[LONGEST_HEAD];
    ks_buffer_append(into, tag, cbor_encode_tag(CBOR_CODEC_SELF_DESCRIBED, tag, sizeof tag));
    return write_value(&writer, value);
}
