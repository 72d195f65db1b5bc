/* The FXSV container: a header, sorted and tagged fields, and a checksum. */
#ifndef FXSV_CONTAINER_H
#define FXSV_CONTAINER_H

#include "common/fxsv.h"

#include <keepsake/plugin.h>

#define FXSV_MAGIC "FXSV0001"
#define FXSV_KEY_RULE "1 to 64 of a-z 0-9 _ . -"

/* Where each part of the header begins. */
enum {
    FXSV_AT_SCHEMA_ID = 8,
    FXSV_AT_VERSION = 16,
    FXSV_AT_GENERATION = 20,
    FXSV_AT_FIELD_BYTES = 28,
    FXSV_AT_COUNT = 32,
    FXSV_AT_RESERVED = 34,
    FXSV_AT_FIELDS = 36,
};

enum {
    FXSV_MAGIC_SIZE = 8,
    FXSV_CHECKSUM_SIZE = 8,
    FXSV_FIELD_OVERHEAD = 6, /* The key's length, the tag, and the value's length. */
    FXSV_MIN_SIZE = FXSV_AT_FIELDS + FXSV_CHECKSUM_SIZE,
    FXSV_MAX_SIZE = 8 * 1024 * 1024,
    FXSV_MAX_FIELDS = 128,
    FXSV_MAX_KEY = 64,
    FXSV_MAX_TEXT = 65536,
};

enum { FXSV_BOOL, FXSV_U64, FXSV_I64, FXSV_F64, FXSV_TEXT, FXSV_BYTES };

struct fxsv_header {
    uint64_t schema_id;
    uint32_t version;
    uint64_t generation;
};

/* A file that has passed every check. It borrows the file's bytes. */
struct fxsv_file {
    struct fxsv_header header;
    size_t count;
    struct fxsv_field {
        ks_span key;
        uint8_t tag;
        ks_span content;
    } fields[FXSV_MAX_FIELDS];
};

/* Make every check, in the order that the format lays down, taking no memory for values. */
ks_status fxsv_check(ks_span bytes, struct fxsv_file *file, ks_error **err);

/* The fields as a new object; NULL if memory is short. */
ks_value *fxsv_fields(const struct fxsv_file *file);

/* Append a file of at most `limit` bytes, or say which member of `object` it cannot hold. */
ks_status fxsv_write(const struct fxsv_header *header, const ks_value *object, uint64_t limit,
                     ks_buffer *into, ks_error **err);

/* Extend `hash` over `text`, and say whether that is strict UTF-8. */
bool fxsv_hash_text(uint64_t *hash, ks_span text);

/* Whether the checksum shows that `bytes` are a save in which only the magic's start is wrong. */
bool fxsv_has_damaged_magic(ks_span bytes);

#endif
