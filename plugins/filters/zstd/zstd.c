/* The zstd filter: standard Zstandard frames. No working memory is held between calls. */
#include "common/mark.h"
#include "common/salvage.h"
#include "portable/endian.h"

#include <keepsake/filter.h>

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

static const ks_span own_mark = {"\x28\xb5\x2f\xfd", 4};

enum {
    DEFAULT_LEVEL = 3,
    MIN_LEVEL = -7,
    MAX_LEVEL = 19,
    /* The densest block there can be is 4 bytes that stand for 128 KiB. */
    MAX_RATIO = 32 * 1024,
    GUESSED_RATIO = 8,
    BLOCKS = 8,
    SMALLEST_BLOCK = 512,
    /* Room for the frames and skippable frames of another tool. */
    BOUND_MARGIN = 1024,
};

struct settings {
    int level;
};

static ks_status open_zstd(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    int64_t level = ks_value_get_i64(options, "/level", DEFAULT_LEVEL);
    if (level < MIN_LEVEL || level > MAX_LEVEL)
        return ks_error_format(err, KS_CONFIG, NULL, "level must be from %d to %d", MIN_LEVEL,
                               MAX_LEVEL);

    struct settings *settings = malloc(sizeof *settings);
    if (!settings)
        return KS_NO_MEMORY;
    settings->level = (int)level;
    *self = settings;
    return KS_OK;
}

/* Take the `result` of a libzstd call that wrote to `into`: a size, or an error. */
static ks_status accept_result(size_t result, ks_buffer *into, ks_status failure, ks_error **err)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return KS_NO_MEMORY;
    if (ZSTD_isError(result))
        return ks_error_format(err, failure, NULL, "zstd failed: %s", ZSTD_getErrorName(result));
    into->size += result;
    return KS_OK;
}

/* At least ZSTD_compressBound(), whose size_t is too narrow for this on 32-bit platforms. */
static uint64_t bound(void *self, uint64_t size)
{
    return size + size / 256 + BOUND_MARGIN;
}

/* Only whole blocks can be salvaged from a cut save, so a small one must not be a single block. */
static size_t pack_in_blocks(ZSTD_CCtx *packer, ks_span plain, ZSTD_outBuffer *room)
{
    size_t block = plain.size / BLOCKS > SMALLEST_BLOCK ? plain.size / BLOCKS : SMALLEST_BLOCK;
    ZSTD_inBuffer part = {plain.data};
    while (block < ZSTD_BLOCKSIZE_MAX && plain.size - part.pos >= 2 * block) {
        part.size += block;
        size_t result = ZSTD_compressStream2(packer, room, &part, ZSTD_e_flush);
        if (ZSTD_isError(result))
            return result;
    }
    part.size = plain.size;
    size_t result = ZSTD_compressStream2(packer, room, &part, ZSTD_e_end);
    return ZSTD_isError(result) ? result : room->pos;
}

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    const struct settings *settings = self;
    size_t capacity = (size_t)bound(self, plain.size); /* So no call runs out of room. */
    ZSTD_outBuffer room = {ks_buffer_reserve(into, capacity), capacity};
    ZSTD_CCtx *packer = room.dst ? ZSTD_createCCtx() : NULL;
    if (!packer)
        return KS_NO_MEMORY;

    size_t result = ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, settings->level);
    if (!ZSTD_isError(result))
        result = ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    if (!ZSTD_isError(result))
        result = ZSTD_CCtx_setPledgedSrcSize(packer, plain.size);
    if (!ZSTD_isError(result))
        result = pack_in_blocks(packer, plain, &room);
    ZSTD_freeCCtx(packer);
    return accept_result(result, into, KS_UNSUPPORTED, err);
}

static bool is_skippable(ks_span bytes)
{
    return bytes.size >= own_mark.size && (load_le(bytes.data, own_mark.size) &
                                           ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/*
 * Unpack in one piece, and start again with twice the room if that was too little. Streaming would
 * instead take a window of whatever size the frame asks for.
 */
static ks_status unpack(ks_span packed, uint64_t capacity, uint64_t limit, ks_buffer *into,
                        ks_error **err)
{
    for (;; capacity *= 2) {
        if (capacity > limit)
            capacity = limit;
        char *room = capacity < SIZE_MAX ? ks_buffer_reserve(into, (size_t)capacity) : NULL;
        if (!room)
            return KS_NO_MEMORY;
        size_t result = ZSTD_decompress(room, (size_t)capacity, packed.data, packed.size);
        if (ZSTD_getErrorCode(result) != ZSTD_error_dstSize_tooSmall)
            return accept_result(result, into, KS_DAMAGED, err);
        if (capacity == limit)
            return ks_error_format(
                err, KS_TOO_LARGE, NULL,
                "the zstd data unpacks to more than the limit of %" PRIu64 " bytes", limit);
        if (capacity / MAX_RATIO >= packed.size)
            return accept_result(result, into, KS_DAMAGED, err);
        ks_buffer_free(into);
    }
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    ks_status status =
        is_skippable(wrapped) ? KS_OK : mark_check(wrapped, own_mark, "zstd data", err);
    if (status != KS_OK)
        return status;

    /* No checksum covers the declared size, so it is a hint: a flipped bit is not "too large". */
    uint64_t limit = ks_call_limit(call);
    uint64_t declared = ZSTD_getFrameContentSize(wrapped.data, wrapped.size);
    if (declared == 0 || declared > limit || declared / MAX_RATIO > wrapped.size)
        return unpack(wrapped, (uint64_t)wrapped.size * GUESSED_RATIO, limit, into, err);

    /* More frames may follow. A lone frame that holds more than it declares is damaged. */
    size_t frame_size = ZSTD_findFrameCompressedSize(wrapped.data, wrapped.size);
    if (frame_size < wrapped.size)
        return unpack(wrapped, declared, limit, into, err);
    status = unpack(wrapped, declared, declared, into, err);
    if (status == KS_TOO_LARGE)
        return ks_error_set(err, KS_DAMAGED, NULL, "the zstd frame holds more than it declares");
    return status;
}

/*
 * Unpack frame after frame, as far as `rest` goes, and say whether the last one ended. Only
 * streaming gives the blocks of an unfinished frame. libzstd keeps its window within 128 MiB.
 */
static ks_status unpack_stream(ZSTD_DCtx *unpacker, ZSTD_inBuffer *rest, uint64_t limit,
                               ks_buffer *into, bool *has_ended)
{
    for (;;) {
        size_t capacity = ZSTD_DStreamOutSize();
        ZSTD_outBuffer room = {ks_buffer_reserve(into, capacity), capacity};
        if (!room.dst)
            return KS_NO_MEMORY;
        size_t result = ZSTD_decompressStream(unpacker, &room, rest);
        if (ZSTD_isError(result))
            return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? KS_NO_MEMORY
                                                                             : KS_DAMAGED;
        into->size += room.pos;
        if (into->size > limit)
            return KS_TOO_LARGE;
        ks_span next = {(const char *)rest->src + rest->pos, rest->size - rest->pos};
        *has_ended = result == 0;
        if (*has_ended ? mark_match(next, own_mark) == KS_MATCH_NO && !is_skippable(next)
                       : next.size == 0 && room.pos < capacity)
            return KS_OK;
    }
}

static ks_status unpack_start(ks_call *call, ks_span packed, ks_buffer *into, size_t *used,
                              bool *has_ended)
{
    ZSTD_DCtx *unpacker = ZSTD_createDCtx();
    if (!unpacker)
        return KS_NO_MEMORY;
    ZSTD_inBuffer rest = {packed.data, packed.size};
    into->size = 0;
    ks_status status = unpack_stream(unpacker, &rest, ks_call_limit(call), into, has_ended);
    ZSTD_freeDCtx(unpacker);
    *used = rest.pos;
    return status;
}

/* Data that fails in the middle gives nothing, since it may have gone wrong long before. */
static ks_status salvage_zstd(void *self, ks_call *call, ks_span wrapped, ks_salvage *salvage,
                              ks_buffer *into, ks_error **err)
{
    if (mark_match(wrapped, own_mark) == KS_MATCH_NO && !is_skippable(wrapped))
        return KS_DAMAGED;
    size_t used;
    bool has_ended = false;
    ks_status status = unpack_start(call, wrapped, into, &used, &has_ended);
    if (status == KS_OK && has_ended) {
        salvage->condition = KS_CONDITION_WHOLE;
        return used < wrapped.size
                   ? salvage_drop_tail(salvage, "the zstd data", wrapped.size - used)
                   : KS_OK;
    }
    ks_span start = salvage_without_zeros(wrapped, status == KS_OK ? 1 : SALVAGE_TELLING_ZEROS);
    if (status != KS_NO_MEMORY && start.size < wrapped.size)
        status = unpack_start(call, start, into, &used, &has_ended);
    return status == KS_OK ? salvage_cut_stream(salvage, "the zstd data", into->size, err) : status;
}

static ks_match recognise(ks_span bytes)
{
    return is_skippable(bytes) ? KS_MATCH_MAYBE : mark_match_damaged(bytes, own_mark);
}

static const void *find_extension(const char *name)
{
    static const ks_filter_salvage extension = {salvage_zstd};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_option options[] = {
    {"level", KS_KIND_I64, 0, "From -7, the fastest, to 19, the smallest (default 3)"},
    {NULL},
};

static const ks_filter filter = {
    .plugin.size = sizeof filter,
    .plugin.abi = KS_ABI,
    .plugin.kind = KS_PLUGIN_FILTER,
    .plugin.flags = KS_PLUGIN_EXACT,
    .plugin.name = "zstd",
    .plugin.summary = "Zstandard compression, with a checksum",
    .plugin.options = options,
    .plugin.open = open_zstd,
    .plugin.close = free,
    .wrap = wrap,
    .unwrap = unwrap,
    .bound = bound,
    .recognise = recognise,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(filter, zstd, filter)
