/* The frame filter: a checked header before any payload. docs/plugins/frame.md has the layout. */
#include "header.h"
#include "layout.h"
#include "salvage.h"

#include "common/mark.h"
#include "portable/endian.h"
#include "portable/xxh64.h"

#include <keepsake/filter.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_ANCESTORS = 64,
    MAX_ANCESTORS = 4096,
    RUNS_PER_ANCESTOR = 4,
};

struct settings {
    size_t ancestors;
};

static ks_status open_frame(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    int64_t ancestors = ks_value_get_i64(options, "/ancestors", DEFAULT_ANCESTORS);
    if (ancestors < 0 || ancestors > MAX_ANCESTORS)
        return ks_error_format(err, KS_CONFIG, NULL, "ancestors must be from 0 to %d",
                               MAX_ANCESTORS);

    struct settings *settings = malloc(sizeof *settings);
    if (!settings)
        return KS_NO_MEMORY;
    settings->ancestors = (size_t)ancestors;
    *self = settings;
    return KS_OK;
}

/* The parent's meta: of the save being replaced, or else of the one that this was loaded from. */
static const ks_value *parent_of(ks_call *call)
{
    const ks_value *previous = ks_call_previous_meta(call);
    return previous ? previous : *ks_call_meta(call);
}

/* Append all that comes before the header's checksum. */
static ks_status write_head(const ks_value *meta, ks_span payload, ks_buffer *into, ks_error **err)
{
    char fixed[HEADER_AT] = {0};
    uint64_t checksum = xxh64(payload);
    memcpy(fixed, own_mark.data, own_mark.size);
    store_le(fixed + FORMAT_AT, 4, FORMAT);
    store_le(fixed + PAYLOAD_SIZE_AT, 8, payload.size);
    store_le(fixed + PAYLOAD_CHECKSUM_AT, 8, checksum);
    ks_status status = ks_buffer_append(into, fixed, sizeof fixed);
    if (status == KS_OK)
        status = frame_header_write(meta, checksum, into, err);
    if (status != KS_OK)
        return status;

    size_t header_size = into->size - HEADER_AT;
    if (header_size > MAX_HEADER_SIZE)
        return ks_error_format(
            err, KS_TOO_LARGE, NULL,
            "the frame's header, with the summary, is %zu bytes: the limit is %d", header_size,
            MAX_HEADER_SIZE);
    store_le(into->data + HEADER_SIZE_AT, 4, header_size);
    return KS_OK;
}

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    const struct settings *settings = self;
    ks_value **meta = ks_call_meta(call);
    ks_status status = frame_set_ancestors(meta, parent_of(call), settings->ancestors);
    if (status == KS_OK)
        status = frame_trim_runs(meta, RUNS_PER_ANCESTOR * settings->ancestors);
    if (status == KS_OK)
        status = write_head(*meta, plain, into, err);
    if (status != KS_OK)
        return status;

    /* The checksum covers the content and the ancestors, so it also serves as the write's id. */
    uint64_t checksum = xxh64(ks_buffer_span(into));
    char stored[CHECKSUM_SIZE];
    store_le(stored, sizeof stored, checksum);
    ks_buffer_append(into, stored, sizeof stored);
    status = ks_buffer_append(into, plain.data, plain.size);
    return status == KS_OK ? frame_set_id(meta, checksum) : status;
}

static ks_status damaged(ks_error **err, const char *message)
{
    return ks_error_set(err, KS_DAMAGED, NULL, message);
}

/* Check and read `head`, which is all of a frame of `size` bytes but its payload. */
static ks_status read_head(ks_call *call, ks_span head, uint64_t size, ks_error **err)
{
    size_t checked = head.size - CHECKSUM_SIZE;
    uint64_t checksum = load_le(head.data + checked, CHECKSUM_SIZE);
    if (checksum != xxh64((ks_span){head.data, checked}))
        return damaged(err, "the frame's header does not match its checksum");

    /* The checksum comes first, so that a flipped bit is never taken for a later format. */
    uint64_t format = load_le(head.data + FORMAT_AT, 4);
    if (format != FORMAT)
        return ks_error_format(err, format > FORMAT ? KS_TOO_NEW : KS_DAMAGED, NULL,
                               "the frame is of format %" PRIu64 ", and this game reads %d", format,
                               FORMAT);

    uint64_t payload_size = load_le(head.data + PAYLOAD_SIZE_AT, 8);
    if (payload_size != size - head.size)
        return ks_error_format(err, KS_DAMAGED, NULL,
                               "the frame's payload is %" PRIu64 " bytes, and should be %" PRIu64,
                               size - head.size, payload_size);

    ks_span header = {head.data + HEADER_AT, checked - HEADER_AT};
    ks_status status = frame_header_read(header, load_le(head.data + PAYLOAD_CHECKSUM_AT, 8),
                                         ks_call_meta(call), err);
    return status == KS_OK ? frame_set_id(ks_call_meta(call), checksum) : status;
}

/* Once the prefix is long enough, `needed` is where the payload begins. */
static ks_status peek(void *self, ks_call *call, ks_span prefix, uint64_t size, uint64_t *needed,
                      ks_error **err)
{
    *needed = HEADER_AT;
    if (prefix.size < HEADER_AT && prefix.size < size)
        return KS_OK;
    ks_status status = mark_check(prefix, own_mark, "a framed save", err);
    if (status != KS_OK)
        return status;

    uint64_t header_size = size < HEADER_AT ? 0 : load_le(prefix.data + HEADER_SIZE_AT, 4);
    *needed = HEADER_AT + header_size + CHECKSUM_SIZE;
    if (header_size > MAX_HEADER_SIZE)
        return damaged(err, "the frame's header has an impossible size");
    if (*needed > size)
        return damaged(err, "the frame ends inside its header");
    if (*needed > prefix.size)
        return KS_OK;
    return read_head(call, (ks_span){prefix.data, (size_t)*needed}, size, err);
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    uint64_t payload_at;
    ks_status status = peek(self, call, wrapped, wrapped.size, &payload_at, err);
    if (status != KS_OK)
        return status;

    ks_span payload = {wrapped.data + payload_at, wrapped.size - (size_t)payload_at};
    if (payload.size > ks_call_limit(call))
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "the frame's payload is %zu bytes: the limit is %" PRIu64,
                               payload.size, ks_call_limit(call));
    if (xxh64(payload) != load_le(wrapped.data + PAYLOAD_CHECKSUM_AT, CHECKSUM_SIZE))
        return damaged(err, "the frame's payload does not match its checksum");
    return ks_buffer_append(into, payload.data, payload.size);
}

static uint64_t bound(void *self, uint64_t size)
{
    return HEADER_AT + MAX_HEADER_SIZE + CHECKSUM_SIZE + size;
}

static ks_match recognise(ks_span bytes)
{
    return mark_match_damaged(bytes, own_mark);
}

static const void *find_extension(const char *name)
{
    static const ks_filter_salvage extension = {frame_salvage};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_option options[] = {
    {"ancestors", KS_KIND_I64, 0,
     "A save remembers this many writes, and 4 times as many launches: 0 to 4096 (default 64)"},
    {NULL},
};

static const ks_filter filter = {
    .plugin.size = sizeof filter,
    .plugin.abi = KS_ABI,
    .plugin.kind = KS_PLUGIN_FILTER,
    .plugin.flags = KS_PLUGIN_EXACT,
    .plugin.name = "frame",
    .plugin.summary = "A header with a checksum, the time, a summary and the save's ancestry",
    .plugin.options = options,
    .plugin.stored_meta = frame_stored_meta,
    .plugin.open = open_frame,
    .plugin.close = free,
    .wrap = wrap,
    .unwrap = unwrap,
    .bound = bound,
    .peek = peek,
    .recognise = recognise,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(filter, frame, filter)
