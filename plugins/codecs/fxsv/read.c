#include "container.h"

#include "common/fnv.h"
#include "portable/endian.h"

#include <keepsake/text.h>

#include <math.h>
#include <string.h>

enum { MARK_SIZE = 4 }; /* "FXSV", before the container's own version. */

struct reader {
    const char *start;
    size_t at;  /* The next field. */
    size_t end; /* Of the fields, where the checksum begins. */
    uint64_t hash;
    size_t hashed;
    ks_error **err;
};

static double load_f64(const char *from)
{
    uint64_t bits = load_le(from, sizeof bits);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Whether the file starts as a save does, or as one that was cut short, zeroed or erased. */
static bool was_ours(ks_span bytes)
{
    size_t size = bytes.size < MARK_SIZE ? bytes.size : MARK_SIZE;
    return size == 0 || memcmp(bytes.data, FXSV_MAGIC, size) == 0 ||
           memcmp(bytes.data, "\0\0\0\0", size) == 0 ||
           memcmp(bytes.data, "\xff\xff\xff\xff", size) == 0;
}

static bool only_the_magic_is_wrong(ks_span bytes)
{
    size_t end = bytes.size - FXSV_CHECKSUM_SIZE;
    uint64_t hash = fnv_extend(FNV_START, ks_span_of(FXSV_MAGIC));
    hash = fnv_extend(hash, (ks_span){bytes.data + FXSV_MAGIC_SIZE, end - FXSV_MAGIC_SIZE});
    return hash == load_le(bytes.data + end, FXSV_CHECKSUM_SIZE);
}

bool fxsv_has_damaged_magic(ks_span bytes)
{
    /* The end of the magic is looked at first, which spares other formats the checksum. */
    return bytes.size >= FXSV_MIN_SIZE &&
           memcmp(bytes.data + MARK_SIZE + 1, &FXSV_MAGIC[MARK_SIZE + 1],
                  FXSV_MAGIC_SIZE - MARK_SIZE - 1) == 0 &&
           only_the_magic_is_wrong(bytes);
}

static bool is_later_container(ks_span bytes)
{
    for (size_t i = MARK_SIZE; i < FXSV_MAGIC_SIZE; i++)
        if (bytes.data[i] < '0' || bytes.data[i] > '9')
            return false;
    return memcmp(bytes.data, FXSV_MAGIC, MARK_SIZE) == 0 &&
           memcmp(bytes.data, FXSV_MAGIC, FXSV_MAGIC_SIZE) > 0;
}

/* FXSV has one reason for a wrong magic. The status tells damaged, foreign and too new apart. */
static ks_status refuse_magic(ks_span bytes, ks_error **err)
{
    bool damaged = only_the_magic_is_wrong(bytes);
    if (!damaged && is_later_container(bytes))
        return ks_error_format(err, KS_TOO_NEW, FXSV_UNSUPPORTED_VERSION,
                               "offset 0: the container is %.8s, later than " FXSV_MAGIC,
                               bytes.data);
    return ks_error_set(err, damaged || was_ours(bytes) ? KS_DAMAGED : KS_FOREIGN,
                        FXSV_UNSUPPORTED_VERSION,
                        "offset 0: the file does not begin with " FXSV_MAGIC);
}

static ks_status check_size(ks_span bytes, ks_error **err)
{
    if (bytes.size < FXSV_MIN_SIZE)
        return ks_error_format(err, was_ours(bytes) ? KS_DAMAGED : KS_FOREIGN, FXSV_CAPACITY,
                               "offset %zu: the file ends, and FXSV takes at least %d bytes",
                               bytes.size, FXSV_MIN_SIZE);
    if (bytes.size > FXSV_MAX_SIZE)
        return ks_error_format(err, KS_TOO_LARGE, FXSV_CAPACITY,
                               "the file has %zu bytes, and FXSV allows %d", bytes.size,
                               FXSV_MAX_SIZE);
    return KS_OK;
}

static ks_status bad_data(size_t offset, const char *cause, ks_error **err)
{
    return ks_error_format(err, KS_DAMAGED, FXSV_INVALID_DATA, "offset %zu: %s", offset, cause);
}

static ks_status check_header(ks_span bytes, struct fxsv_file *file, ks_error **err)
{
    if (memcmp(bytes.data, FXSV_MAGIC, FXSV_MAGIC_SIZE) != 0)
        return refuse_magic(bytes, err);
    file->header.schema_id = load_le(bytes.data + FXSV_AT_SCHEMA_ID, 8);
    file->header.version = (uint32_t)load_le(bytes.data + FXSV_AT_VERSION, 4);
    file->header.generation = load_le(bytes.data + FXSV_AT_GENERATION, 8);
    file->count = (size_t)load_le(bytes.data + FXSV_AT_COUNT, 2);
    size_t field_bytes = (size_t)load_le(bytes.data + FXSV_AT_FIELD_BYTES, 4);

    if (file->header.schema_id == 0)
        return bad_data(FXSV_AT_SCHEMA_ID, "the schema id is 0", err);
    if (file->header.version == 0)
        return bad_data(FXSV_AT_VERSION, "the version is 0", err);
    if (file->count > FXSV_MAX_FIELDS)
        return bad_data(FXSV_AT_COUNT, "the header counts more than 128 fields", err);
    if (load_le(bytes.data + FXSV_AT_RESERVED, 2) != 0)
        return bad_data(FXSV_AT_RESERVED, "the reserved bytes are not 0", err);
    if (field_bytes != bytes.size - FXSV_MIN_SIZE)
        return ks_error_format(err, KS_DAMAGED, FXSV_INVALID_DATA,
                               "offset %d: the header counts %zu bytes of fields, and the file has "
                               "%zu",
                               FXSV_AT_FIELD_BYTES, field_bytes, bytes.size - FXSV_MIN_SIZE);
    return KS_OK;
}

static void hash_up_to(struct reader *reader, size_t offset)
{
    ks_span gap = {reader->start + reader->hashed, offset - reader->hashed};
    reader->hash = fnv_extend(reader->hash, gap);
    reader->hashed = offset;
}

/* Find the parts of the next field; false if they do not fit. */
static bool split_field(const struct reader *reader, struct fxsv_field *field)
{
    const char *from = reader->start + reader->at;
    size_t left = reader->end - reader->at;
    size_t key_size = (uint8_t)from[0]; /* The checksum follows, so this byte is always there. */
    if (left < FXSV_FIELD_OVERHEAD + key_size)
        return false;

    const char *tag = from + 1 + key_size;
    field->key = (ks_span){from + 1, key_size};
    field->tag = (uint8_t)tag[0];
    field->content = (ks_span){tag + 5, (size_t)load_le(tag + 1, 4)};
    return field->content.size <= left - FXSV_FIELD_OVERHEAD - key_size;
}

static ks_status bad_field(const struct reader *reader, ks_span key, const char *reason,
                           const char *cause)
{
    return ks_error_format(reader->err, KS_DAMAGED, reason, "offset %zu: the field \"%.*s\" %s",
                           reader->at, (int)key.size, key.data, cause);
}

static ks_status check_key(const struct reader *reader, ks_span key, ks_span previous)
{
    if (ks_utf8_check(key) != key.size)
        return bad_data(reader->at, "a field's key is not UTF-8", reader->err);
    if (!fxsv_is_name(key, FXSV_MAX_KEY))
        return bad_field(reader, key, FXSV_DUPLICATE_FIELD, "needs a key of " FXSV_KEY_RULE);

    int order = ks_span_compare(key, previous);
    if (order <= 0)
        return bad_field(reader, key, FXSV_DUPLICATE_FIELD,
                         order == 0 ? "is repeated" : "is out of order");
    return KS_OK;
}

static const char *text_fault(struct reader *reader, ks_span text)
{
    if (text.size > FXSV_MAX_TEXT)
        return "has more than 65536 bytes of text";
    hash_up_to(reader, (size_t)(text.data - reader->start));
    reader->hashed += text.size;
    return fxsv_hash_text(&reader->hash, text) ? NULL : "has text that is not UTF-8";
}

/* What is wrong with the field's value, or NULL. */
static const char *value_fault(struct reader *reader, const struct fxsv_field *field)
{
    ks_span content = field->content;
    switch (field->tag) {
    case FXSV_BOOL:
        return content.size == 1 && (uint8_t)content.data[0] <= 1 ? NULL
                                                                  : "is not one byte, 0 or 1";
    case FXSV_U64:
    case FXSV_I64:
        return content.size == 8 ? NULL : "is not an integer of 8 bytes";
    case FXSV_F64:
        return content.size == 8 && isfinite(load_f64(content.data)) ? NULL : "is not a finite f64";
    case FXSV_TEXT:
        return text_fault(reader, content);
    case FXSV_BYTES:
        return NULL;
    default:
        return "has an unknown tag";
    }
}

static ks_status check_fields(struct reader *reader, struct fxsv_file *file)
{
    ks_span previous = {0};
    for (size_t i = 0; i < file->count; i++) {
        struct fxsv_field *field = &file->fields[i];
        if (!split_field(reader, field))
            return bad_data(reader->at, "a field runs past the end", reader->err);
        ks_status status = check_key(reader, field->key, previous);
        if (status != KS_OK)
            return status;
        const char *fault = value_fault(reader, field);
        if (fault)
            return bad_field(reader, field->key, FXSV_INVALID_DATA, fault);
        previous = field->key;
        reader->at += FXSV_FIELD_OVERHEAD + field->key.size + field->content.size;
    }
    if (reader->at != reader->end)
        return bad_data(reader->at, "bytes are left over after the last field", reader->err);
    return KS_OK;
}

ks_status fxsv_check(ks_span bytes, struct fxsv_file *file, ks_error **err)
{
    ks_status status = check_size(bytes, err);
    if (status == KS_OK)
        status = check_header(bytes, file, err);
    if (status != KS_OK)
        return status;

    struct reader reader = {
        .start = bytes.data,
        .at = FXSV_AT_FIELDS,
        .end = bytes.size - FXSV_CHECKSUM_SIZE,
        .hash = FNV_START,
        .err = err,
    };
    /* One pass serves the fields and the checksum, but a wrong checksum outranks a wrong field. */
    status = check_fields(&reader, file);
    hash_up_to(&reader, reader.end);
    if (reader.hash != load_le(bytes.data + reader.end, FXSV_CHECKSUM_SIZE))
        return bad_data(reader.end, "the checksum does not match the bytes before it", err);
    return status;
}

static ks_value *new_value(const struct fxsv_field *field)
{
    switch (field->tag) {
    case FXSV_BOOL:
        return ks_value_new_bool(field->content.data[0]);
    case FXSV_U64:
        return ks_value_new_u64(load_le(field->content.data, 8));
    case FXSV_I64:
        return ks_value_new_i64((int64_t)load_le(field->content.data, 8));
    case FXSV_F64:
        return ks_value_new_f64(load_f64(field->content.data));
    case FXSV_TEXT:
        return ks_value_new_text_span(field->content);
    default:
        return ks_value_new_bytes(field->content);
    }
}

ks_value *fxsv_fields(const struct fxsv_file *file)
{
    ks_value *pairs[2 * FXSV_MAX_FIELDS] = {0};
    for (size_t i = 0; i < file->count; i++) {
        pairs[2 * i] = ks_value_new_text_span(file->fields[i].key);
        pairs[2 * i + 1] = new_value(&file->fields[i]);
    }
    return ks_value_new_pairs(pairs, file->count);
}
