#include "container.h"

#include "common/fnv.h"
#include "portable/endian.h"

#include <keepsake/text.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_KEY = 80 };

struct member {
    ks_span key;
    const ks_value *value;
    uint8_t tag;
    size_t size;   /* Of the value, as stored. */
    uint64_t bits; /* Of a bool or a number. */
};

struct writer {
    char *at;
    uint64_t hash;
};

/* The start of a key that may be of any length and hold any bytes, as a JSON Pointer. */
static const char *pointer_to(ks_span key, ks_buffer *pointer)
{
    ks_span start = {key.data, key.size < SHOWN_KEY ? key.size : SHOWN_KEY};
    start.size = ks_utf8_check(start);
    ks_pointer_append(pointer, start);
    if (start.size < key.size)
        ks_buffer_format(pointer, "...");
    return ks_buffer_text(pointer);
}

static ks_status refuse(const struct member *member, ks_status status, const char *cause,
                        ks_error **err)
{
    ks_buffer pointer = {0};
    const char *at = pointer_to(member->key, &pointer);
    status =
        at ? ks_error_format(err, status, FXSV_INVALID_DATA, "%s: FXSV cannot hold %s", at, cause)
           : KS_NO_MEMORY;
    ks_buffer_free(&pointer);
    return status;
}

static ks_status refuse_text(const struct member *member, ks_error **err)
{
    return refuse(member, KS_INVALID, "text that is not UTF-8", err);
}

static ks_status set_tag(struct member *member, uint8_t tag, size_t size, uint64_t bits)
{
    *member = (struct member){member->key, member->value, tag, size, bits};
    return KS_OK;
}

static ks_status tag_f64(struct member *member, ks_error **err)
{
    double number = ks_value_get_f64(member->value, "", NAN);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return isfinite(number) ? set_tag(member, FXSV_F64, 8, bits)
                            : refuse(member, KS_INVALID, "NaN or an infinity", err);
}

static ks_status tag_member(struct member *member, ks_error **err)
{
    const ks_value *value = member->value;
    size_t size = ks_value_span(value).size;
    switch (ks_value_kind(value)) {
    case KS_KIND_BOOL:
        return set_tag(member, FXSV_BOOL, 1, ks_value_get_bool(value, "", false));
    case KS_KIND_U64:
        return set_tag(member, FXSV_U64, 8, ks_value_get_u64(value, "", 0));
    case KS_KIND_I64:
        return set_tag(member, FXSV_I64, 8, (uint64_t)ks_value_get_i64(value, "", 0));
    case KS_KIND_F64:
        return tag_f64(member, err);
    case KS_KIND_TEXT:
        return size <= FXSV_MAX_TEXT
                   ? set_tag(member, FXSV_TEXT, size, 0)
                   : refuse(member, KS_TOO_LARGE, "more than 65536 bytes of text", err);
    case KS_KIND_BYTES:
        return size <= FXSV_MAX_SIZE - FXSV_MIN_SIZE
                   ? set_tag(member, FXSV_BYTES, size, 0)
                   : refuse(member, KS_TOO_LARGE, "more than 8388564 bytes", err);
    case KS_KIND_NULL:
        return refuse(member, KS_INVALID, "null", err);
    default:
        return refuse(member, KS_INVALID, "a nested array or object", err);
    }
}

/* Say why the member at `index` is one too many, or takes the file past `limit`. */
static ks_status refuse_overflow(const struct member *member, size_t index, uint64_t limit,
                                 ks_error **err)
{
    /* A bad value outranks a full file, and this text will not reach the check in put_member(). */
    if (member->tag == FXSV_TEXT && ks_utf8_check(ks_value_span(member->value)) != member->size)
        return refuse_text(member, err);
    if (index == FXSV_MAX_FIELDS)
        return ks_error_format(err, KS_TOO_LARGE, FXSV_CAPACITY,
                               "/%s: FXSV cannot hold more than %d fields", member->key.data,
                               FXSV_MAX_FIELDS);
    return ks_error_format(err, KS_TOO_LARGE, FXSV_CAPACITY,
                           "/%s: the save would pass its limit of %" PRIu64 " bytes",
                           member->key.data, limit);
}

/* Tag each member of `object`, adding its bytes to `size`. */
static ks_status tag_members(const ks_value *object, uint64_t limit, struct member *members,
                             size_t *size, ks_error **err)
{
    for (size_t i = 0; i < ks_value_count(object); i++) {
        struct member member = {ks_value_span(ks_object_key(object, i)), ks_value_at(object, i)};
        ks_status status =
            fxsv_is_name(member.key, FXSV_MAX_KEY)
                ? tag_member(&member, err)
                : refuse(&member, KS_INVALID, "a key unless it is " FXSV_KEY_RULE, err);
        if (status != KS_OK)
            return status;
        *size += FXSV_FIELD_OVERHEAD + member.key.size + member.size;
        if (i == FXSV_MAX_FIELDS || *size > limit)
            return refuse_overflow(&member, i, limit, err);
        members[i] = member;
    }
    return KS_OK;
}

static void put_bytes(struct writer *writer, ks_span bytes)
{
    memcpy(writer->at, bytes.data, bytes.size);
    writer->at += bytes.size;
    writer->hash = fnv_extend(writer->hash, bytes);
}

static void put_number(struct writer *writer, size_t width, uint64_t number)
{
    char bytes[sizeof number];
    store_le(bytes, width, number);
    put_bytes(writer, (ks_span){bytes, width});
}

static void put_header(struct writer *writer, const struct fxsv_header *header, size_t file_size,
                       size_t count)
{
    put_bytes(writer, ks_span_of(FXSV_MAGIC));
    put_number(writer, 8, header->schema_id);
    put_number(writer, 4, header->version);
    put_number(writer, 8, header->generation);
    put_number(writer, 4, file_size - FXSV_MIN_SIZE);
    put_number(writer, 2, count);
    put_number(writer, 2, 0);
}

/* False for text that turns out not to be UTF-8. */
static bool put_member(struct writer *writer, const struct member *member)
{
    put_number(writer, 1, member->key.size);
    put_bytes(writer, member->key);
    put_number(writer, 1, member->tag);
    put_number(writer, 4, member->size);

    ks_span content = ks_value_span(member->value);
    if (member->tag == FXSV_TEXT) {
        memcpy(writer->at, content.data, content.size);
        writer->at += content.size;
        return fxsv_hash_text(&writer->hash, content);
    }
    if (member->tag == FXSV_BYTES)
        put_bytes(writer, content);
    else
        put_number(writer, member->size, member->bits);
    return true;
}

static int by_key(const void *a, const void *b)
{
    return ks_span_compare(((const struct member *)a)->key, ((const struct member *)b)->key);
}

ks_status fxsv_write(const struct fxsv_header *header, const ks_value *object, uint64_t limit,
                     ks_buffer *into, ks_error **err)
{
    if (ks_value_kind(object) != KS_KIND_OBJECT)
        return ks_error_format(err, KS_INVALID, FXSV_INVALID_DATA,
                               "an FXSV save must be an object of fields, not %s",
                               ks_kind_name(ks_value_kind(object)));
    struct member members[FXSV_MAX_FIELDS];
    size_t count = ks_value_count(object), size = FXSV_MIN_SIZE;
    ks_status status = tag_members(object, limit, members, &size, err);
    if (status != KS_OK)
        return status;
    qsort(members, count, sizeof *members, by_key);

    struct writer writer = {ks_buffer_reserve(into, size), FNV_START};
    if (!writer.at)
        return KS_NO_MEMORY;
    put_header(&writer, header, size, count);
    for (size_t i = 0; i < count; i++)
        if (!put_member(&writer, &members[i]))
            return refuse_text(&members[i], err);
    put_number(&writer, FXSV_CHECKSUM_SIZE, writer.hash);
    into->size += size;
    return KS_OK;
}
