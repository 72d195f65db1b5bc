/* The two directions of the cbor codec. Each refuses what the other would. */
#ifndef CBOR_CODEC_H
#define CBOR_CODEC_H

#include "portable/try.h"

#include <keepsake/value.h>

/* The tag that says "this is CBOR", and nothing about the item after it. */
enum { CBOR_CODEC_SELF_DESCRIBED = 55799 };

/* That tag as it is stored, which begins every save. */
static const ks_span cbor_codec_mark = {"\xd9\xd9\xf7", 3};

/* `max_values` counts every scalar, container and key. */
ks_status cbor_codec_read(ks_span bytes, uint64_t max_values, uint64_t max_cost, ks_value **value,
                          ks_error **err);

/* How much of some bytes a salvage has used, and how many containers it had to close. */
struct cbor_extent {
    size_t kept;
    size_t open;
};

/* The same, but it ignores what follows the value, and keeps the whole items of one that is cut. */
ks_status cbor_codec_salvage(ks_span bytes, uint64_t max_values, uint64_t max_cost,
                             struct cbor_extent *extent, ks_value **value, ks_error **err);

/* Whether `bytes` are one well-formed item, whose keys are text and whose text is UTF-8. */
bool cbor_codec_is_one_item(ks_span bytes);

/* What was written last, so that the next write can copy from it. Start from all zeros. */
struct cbor_last_write {
    ks_value *value; /* Retained. */
    ks_buffer bytes;
    struct cbor_outline *outline;
};

/* The bytes and errors are the same whatever `last` holds. `into` must be empty. */
ks_status cbor_codec_write(struct cbor_last_write *last, const ks_value *value, uint64_t max_values,
                           uint64_t max_bytes, ks_buffer *into, ks_error **err);

void cbor_last_write_clear(struct cbor_last_write *last);

#endif
