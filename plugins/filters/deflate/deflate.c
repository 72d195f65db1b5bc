/* The deflate filter: gzip, zlib or bare streams. No working memory is held between calls. */
#include "common/mark.h"
#include "common/salvage.h"

#include <keepsake/filter.h>

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    DEFAULT_LEVEL = 6,
    MEMORY_LEVEL = 8, /* zlib's default, which it does not export. */
    UNKNOWN_SYSTEM = 255,
    USUAL_ZLIB_START = 0x78, /* Deflate, with the largest window. */
    FIRST_ROOM = 16 * 1024,
    /* Other bytes do not unpack this far by chance. */
    TELLING_SIZE = 1024,
    /* How much of a stream that seems to be cut is left out of a salvage. */
    DOUBTFUL_END = 48,
    /* Room for the name, comment and extra field of another tool, and for padding. */
    BOUND_MARGIN = 128 * 1024,
};

struct format {
    const char *name;
    int window_bits; /* By which zlib also chooses the header. */
};

static const struct format gzip = {"gzip", MAX_WBITS + 16};
static const struct format zlib = {"zlib", MAX_WBITS};
static const struct format raw = {"raw", -MAX_WBITS};

static const ks_span gzip_mark = {"\x1f\x8b\x08", 3};

struct settings {
    const struct format *format;
    int level;
};

static const struct format *format_named(const char *name)
{
    static const struct format *const formats[] = {&gzip, &zlib, &raw, NULL};
    const struct format *const *format = formats;
    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

static ks_status open_deflate(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    const struct format *format = format_named(ks_value_get_text(options, "/format", gzip.name));
    int64_t level = ks_value_get_i64(options, "/level", DEFAULT_LEVEL);
    if (!format)
        return ks_error_set(err, KS_CONFIG, NULL, "format must be \"gzip\", \"zlib\" or \"raw\"");
    if (level < Z_NO_COMPRESSION || level > Z_BEST_COMPRESSION)
        return ks_error_format(err, KS_CONFIG, NULL, "level must be from %d to %d",
                               Z_NO_COMPRESSION, Z_BEST_COMPRESSION);

    struct settings *settings = malloc(sizeof *settings);
    if (!settings)
        return KS_NO_MEMORY;
    *settings = (struct settings){format, (int)level};
    *self = settings;
    return KS_OK;
}

/* zlib counts in 32 bits, so it is given larger things in pieces. */
static uInt piece_of(uint64_t size)
{
    return size < INT_MAX ? (uInt)size : INT_MAX;
}

/* Run deflate() or inflate() once, from the start of `rest` into at most `room` more of `into`. */
static int advance(z_stream *stream, int (*run)(z_stream *, int), int flush, ks_span *rest,
                   uint64_t room, ks_buffer *into)
{
    uInt offered = piece_of(rest->size), space = piece_of(room);
    stream->next_in = (const Bytef *)rest->data;
    stream->avail_in = offered;
    stream->next_out = (Bytef *)ks_buffer_reserve(into, space);
    stream->avail_out = space;
    if (!stream->next_out)
        return Z_MEM_ERROR;

    int result = run(stream, offered == rest->size ? flush : Z_NO_FLUSH);
    *rest = (ks_span){(const char *)stream->next_in, rest->size - (offered - stream->avail_in)};
    into->size += space - stream->avail_out;
    return result;
}

/* A failure that is not the fault of the data. */
static ks_status library_failure(int result, ks_error **err)
{
    if (result == Z_MEM_ERROR)
        return KS_NO_MEMORY;
    return ks_error_format(err, KS_UNSUPPORTED, NULL, "zlib failed: %s", zError(result));
}

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    const struct settings *settings = self;
    z_stream stream = {0};
    int result = deflateInit2(&stream, settings->level, Z_DEFLATED, settings->format->window_bits,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (result != Z_OK)
        return library_failure(result, err);

    /* Left to itself, zlib would name the platform, and equal saves would differ. */
    gz_header header = {.os = UNKNOWN_SYSTEM};
    if (settings->format == &gzip)
        result = deflateSetHeader(&stream, &header);
    while (result == Z_OK)
        result = advance(&stream, deflate, Z_FINISH, &plain,
                         deflateBound(&stream, piece_of(plain.size)), into);
    deflateEnd(&stream);
    return result == Z_STREAM_END ? KS_OK : library_failure(result, err);
}

static bool has_zlib_header(ks_span bytes)
{
    const uint8_t *header = (const uint8_t *)bytes.data;
    return bytes.size >= 2 && (header[0] & 0x8f) == Z_DEFLATED &&
           (header[0] << 8 | header[1]) % 31 == 0;
}

/* Whether `bytes` are a whole zlib stream, or begin with a telling length of one. */
static bool unpacks_as_zlib(ks_span bytes)
{
    z_stream stream = {.next_in = (const Bytef *)bytes.data};
    stream.avail_in = bytes.size < TELLING_SIZE ? (uInt)bytes.size : TELLING_SIZE;
    int result = inflateInit(&stream);
    while (result == Z_OK) {
        Bytef discarded[1024];
        stream.next_out = discarded;
        stream.avail_out = sizeof discarded;
        result = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END || (result == Z_BUF_ERROR && bytes.size > TELLING_SIZE);
}

/* One file in 2,000 has a zlib header by chance, and a claim stops recovery from replacing it. */
static ks_match match_zlib(ks_span bytes)
{
    if (!has_zlib_header(bytes))
        return KS_MATCH_NO;
    if (unpacks_as_zlib(bytes))
        return KS_MATCH_YES;
    return bytes.data[0] == USUAL_ZLIB_START ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

static ks_match recognise(ks_span bytes)
{
    /* Two bytes are too few to tell once one is wrong, so take the usual method and flags too. */
    static const ks_span usual_start = {"\x1f\x8b\x08\x00", 4};
    if (mark_match(bytes, gzip_mark) == KS_MATCH_YES)
        return KS_MATCH_YES;
    ks_match match = match_zlib(bytes);
    return match != KS_MATCH_NO ? match : mark_match_damaged(bytes, usual_start);
}

/* The usual header that `bytes` are nearest to. Its second byte tells the level. */
static ks_span zlib_mark_for(ks_span bytes)
{
    static const char *const marks[] = {"\x78\x01", "\x78\x5e", "\x78\xda", NULL};
    for (const char *const *mark = marks; *mark; mark++)
        if (bytes.size >= 2 && bytes.data[1] == (*mark)[1])
            return ks_span_of(*mark);
    return ks_span_of("\x78\x9c");
}

/* A header overrules the `format` of the settings. No packer begins a raw stream like either. */
static ks_status find_format(ks_span bytes, const struct format **format, ks_error **err)
{
    if (mark_match(bytes, gzip_mark) == KS_MATCH_YES)
        *format = &gzip;
    else if (*format == &zlib ? has_zlib_header(bytes) : match_zlib(bytes) != KS_MATCH_NO)
        *format = &zlib;
    else if (*format == &gzip)
        return mark_check(salvage_without_zeros(bytes, 1), gzip_mark, "gzip data", err);
    else if (*format == &zlib)
        return mark_check(salvage_without_zeros(bytes, 1), zlib_mark_for(bytes), "zlib data", err);
    return KS_OK;
}

/* Stops one byte past `limit`. The size that gzip declares cannot be trusted, and is not used. */
static int unpack(z_stream *stream, const struct format *format, ks_span *rest, uint64_t limit,
                  ks_buffer *into)
{
    int result = Z_OK;
    while (result == Z_OK && into->size <= limit) {
        uint64_t room = into->capacity > into->size ? into->capacity - into->size : FIRST_ROOM;
        if (room > limit - into->size)
            room = limit - into->size + 1;
        result = advance(stream, inflate, Z_NO_FLUSH, rest, room, into);
        if (result == Z_STREAM_END && format == &gzip &&
            mark_match(*rest, gzip_mark) == KS_MATCH_YES)
            result = inflateReset(stream);
    }
    return result;
}

/* Only a checksum can show that zeros are padding: seven zero bits may also end a stream early. */
static ks_status check_tail(ks_call *call, const struct format *format, ks_span tail,
                            ks_error **err)
{
    if (tail.size == 0)
        return KS_OK;
    if (format != &raw && salvage_without_zeros(tail, 1).size == 0)
        return ks_call_warn_at(call, NULL, "the %s data is padded with zeros, which were ignored",
                               format->name);
    return ks_error_format(err, KS_DAMAGED, NULL,
                           "the %s data ends, and more follows: the last %zu of the bytes",
                           format->name, tail.size);
}

static ks_status explain(const z_stream *stream, const struct format *format, int result,
                         ks_error **err)
{
    switch (result) {
    case Z_BUF_ERROR:
        return ks_error_format(err, KS_DAMAGED, NULL, "the %s data is cut short", format->name);
    case Z_DATA_ERROR:
        return ks_error_format(err, KS_DAMAGED, NULL, "the %s data does not unpack: %s",
                               format->name, stream->msg ? stream->msg : zError(result));
    case Z_NEED_DICT:
        return ks_error_set(err, KS_FOREIGN, NULL, "the zlib data needs a preset dictionary");
    default:
        return library_failure(result, err);
    }
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    struct settings *settings = self;
    const struct format *format = settings->format;
    ks_status status = find_format(wrapped, &format, err);
    if (status != KS_OK)
        return status;
    if (ks_call_purpose(call) == KS_PURPOSE_INSPECT)
        settings->format = format;

    uint64_t limit = ks_call_limit(call);
    z_stream stream = {0};
    int result = inflateInit2(&stream, format->window_bits);
    if (result == Z_OK)
        result = unpack(&stream, format, &wrapped, limit, into);
    if (into->size > limit)
        status = ks_error_format(err, KS_TOO_LARGE, NULL,
                                 "the %s data unpacks to more than the limit of %" PRIu64 " bytes",
                                 format->name, limit);
    else if (result == Z_STREAM_END)
        status = check_tail(call, format, wrapped, err);
    else
        status = explain(&stream, format, result, err);
    inflateEnd(&stream);
    return status;
}

/* Unpack the start of `rest` afresh, and give zlib's result. */
static int unpack_start(ks_call *call, const struct format *format, ks_span *rest, ks_buffer *into)
{
    z_stream stream = {0};
    into->size = 0;
    int result = inflateInit2(&stream, format->window_bits);
    if (result == Z_OK)
        result = unpack(&stream, format, rest, ks_call_limit(call), into);
    inflateEnd(&stream);
    return result;
}

/* Data that fails in the middle gives nothing, since it may have gone wrong long before. */
static ks_status salvage_deflate(void *self, ks_call *call, ks_span wrapped, ks_salvage *salvage,
                                 ks_buffer *into, ks_error **err)
{
    const struct format *format = ((const struct settings *)self)->format;
    if (find_format(wrapped, &format, NULL) != KS_OK)
        return KS_DAMAGED;

    /* Zeros unpack too, and only a checksum can show that they belong. */
    ks_span rest = format == &raw ? salvage_without_zeros(wrapped, 1) : wrapped;
    int result = unpack_start(call, format, &rest, into);
    ks_span start =
        salvage_without_zeros(wrapped, result == Z_DATA_ERROR ? SALVAGE_TELLING_ZEROS : 1);
    if (format != &raw && result != Z_STREAM_END && start.size < wrapped.size) {
        rest = start;
        result = unpack_start(call, format, &rest, into);
    }

    /* A changed bit near the end can hide the end, so that the rest unpacks as noise. */
    if (result == Z_BUF_ERROR && format != &raw && salvage->condition != KS_CONDITION_SHORT) {
        rest = (ks_span){start.data, start.size > DOUBTFUL_END ? start.size - DOUBTFUL_END : 0};
        result = unpack_start(call, format, &rest, into);
    }

    if (into->size > ks_call_limit(call))
        return KS_TOO_LARGE;
    if (result == Z_BUF_ERROR)
        return salvage_cut_stream(salvage, "the compressed data", into->size, err);
    if (result != Z_STREAM_END)
        return result == Z_MEM_ERROR ? KS_NO_MEMORY : KS_DAMAGED;
    salvage->condition = KS_CONDITION_WHOLE;
    size_t tail = (size_t)(wrapped.data + wrapped.size - rest.data);
    return tail ? salvage_drop_tail(salvage, "the compressed data", tail) : KS_OK;
}

/* A packer that uses only the fixed codes takes up to nine bits for a byte. */
static uint64_t bound(void *self, uint64_t size)
{
    return size + size / 7 + BOUND_MARGIN;
}

static const void *find_extension(const char *name)
{
    static const ks_filter_salvage extension = {salvage_deflate};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_option options[] = {
    {"format", KS_KIND_TEXT, 0,
     "\"gzip\" (the default), \"zlib\", or \"raw\" for no header or checksum"},
    {"level", KS_KIND_I64, 0, "From 1, the fastest, to 9, the smallest; 0 only stores (default 6)"},
    {NULL},
};

static const ks_filter filter = {
    .plugin.size = sizeof filter,
    .plugin.abi = KS_ABI,
    .plugin.kind = KS_PLUGIN_FILTER,
    .plugin.flags = KS_PLUGIN_EXACT,
    .plugin.name = "deflate",
    .plugin.summary = "Compression as gzip, zlib or raw deflate",
    .plugin.options = options,
    .plugin.open = open_deflate,
    .plugin.close = free,
    .wrap = wrap,
    .unwrap = unwrap,
    .bound = bound,
    .recognise = recognise,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(filter, deflate, filter)
