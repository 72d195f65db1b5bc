/* A frame's header: the JSON object that holds a save's meta. */
#ifndef FRAME_HEADER_H
#define FRAME_HEADER_H

#include <keepsake/value.h>

/* The members of meta that a frame keeps, ending with NULL. */
extern const char *const frame_stored_meta[];

/* Set the `ancestors` of `meta` to the id and then the ancestors of `parent`, `limit` at most. */
ks_status frame_set_ancestors(ks_value **meta, const ks_value *parent, size_t limit);

/* Keep only the last `limit` of its `runs`, which are the newest. */
ks_status frame_trim_runs(ks_value **meta, size_t limit);

/* Set the `id` of `meta`, from the checksum of its header. */
ks_status frame_set_id(ks_value **meta, uint64_t checksum);

ks_status frame_header_write(const ks_value *meta, uint64_t payload_checksum, ks_buffer *into,
                             ks_error **err);

/* Add the header's members to `meta`, with those of no known meaning under `frame`. */
ks_status frame_header_read(ks_span text, uint64_t payload_checksum, ks_value **meta,
                            ks_error **err);

#endif
