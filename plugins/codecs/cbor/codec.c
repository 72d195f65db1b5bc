/* The cbor codec: a save is one standard CBOR item. */
#include "codec.h"

#include "common/mark.h"
#include "common/salvage.h"

#include <keepsake/codec.h>

#include <stdlib.h>
#include <string.h>

/* One byte can stand for a value that takes dozens in memory, so size alone bounds too little. */
enum { DEFAULT_MAX_VALUES = 1 << 24 };

/* Fewer bytes than this are CBOR too often by chance. */
enum { FEWEST_TELLING_BYTES = 4 };

struct instance {
    uint64_t max_values;
    struct cbor_last_write last_write;
    bool omits_mark; /* It has inspected a file with none, whose game may not expect one. */
};

static ks_status open_codec(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    int64_t max_values = ks_value_get_i64(options, "/max_values", DEFAULT_MAX_VALUES);
    if (max_values < 1)
        return ks_error_set(err, KS_CONFIG, NULL, "max_values must be at least 1");

    struct instance *instance = malloc(sizeof *instance);
    if (!instance)
        return KS_NO_MEMORY;
    *instance = (struct instance){(uint64_t)max_values};
    *self = instance;
    return KS_OK;
}

static void close_codec(void *self)
{
    struct instance *instance = self;
    cbor_last_write_clear(&instance->last_write);
    free(instance);
}

/* No UTF-8 text begins as an array or a map does, whereas the JSON `7` is also the CBOR for -24. */
static bool begins_with_container(ks_span bytes)
{
    return bytes.size > 0 && (bytes.data[0] & 0xc0) == 0x80;
}

static ks_status decode(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err)
{
    struct instance *instance = self;
    /* Other tools leave the mark out, so an array or a map is foreign only once it has failed. */
    bool is_bare = begins_with_container(bytes) && mark_is_foreign(bytes, cbor_codec_mark);
    instance->omits_mark = is_bare && ks_call_purpose(call) == KS_PURPOSE_INSPECT;
    ks_status status = is_bare ? KS_OK : mark_check(bytes, cbor_codec_mark, "a CBOR save", err);
    if (status == KS_OK)
        status =
            cbor_codec_read(bytes, instance->max_values, ks_call_memory_limit(call), value, err);
    if (!is_bare || (status != KS_DAMAGED && status != KS_INVALID))
        return status;
    return ks_error_prefix(err, KS_FOREIGN, "this is not a CBOR save");
}

static ks_status salvage_cbor(void *self, ks_call *call, ks_span bytes, ks_salvage *salvage,
                              ks_value **value, ks_error **err)
{
    const struct instance *instance = self;
    if (mark_match(bytes, cbor_codec_mark) == KS_MATCH_NO && !begins_with_container(bytes))
        return KS_DAMAGED;
    /* Zeros that fit may be the save's own, and then the damage is somewhere else. */
    bool is_altered =
        salvage->condition == KS_CONDITION_SHORT || salvage->condition == KS_CONDITION_ZEROED;
    if (is_altered && cbor_codec_is_one_item(bytes))
        return salvage_refuse_altered("the CBOR", err);

    /* A zero byte is the number 0, so none at the end can be trusted. */
    struct cbor_extent extent;
    TRY(cbor_codec_salvage(salvage_without_zeros(bytes, 1), instance->max_values,
                           ks_call_memory_limit(call), &extent, value, err));
    if (is_altered && !extent.open) {
        ks_value_release(*value);
        *value = NULL;
        return salvage_refuse_altered("the CBOR", err);
    }
    salvage->open = extent.open;
    salvage_decoded(salvage, "the CBOR", extent.kept, bytes.size); /* The core sees a failure. */
    return KS_OK;
}

static ks_status encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                        ks_error **err)
{
    struct instance *instance = self;
    ks_status status = cbor_codec_write(&instance->last_write, value, instance->max_values,
                                        ks_call_limit(call), into, err);
    if (status == KS_OK && instance->omits_mark) {
        into->size -= cbor_codec_mark.size;
        memmove(into->data, into->data + cbor_codec_mark.size, into->size);
    }
    return status;
}

static ks_match recognise(ks_span bytes)
{
    if (mark_match(bytes, cbor_codec_mark) == KS_MATCH_YES)
        return KS_MATCH_YES;
    /* Many files happen to begin as an array or a map, so every byte has to fit. */
    bool is_bare = bytes.size >= FEWEST_TELLING_BYTES && begins_with_container(bytes) &&
                   cbor_codec_is_one_item(bytes);
    size_t marked = cbor_codec_mark.size;
    bool has_damaged_mark =
        bytes.size >= marked + FEWEST_TELLING_BYTES && memcmp(bytes.data, "\0\0\0", marked) != 0 &&
        !mark_is_foreign(bytes, cbor_codec_mark) &&
        cbor_codec_is_one_item((ks_span){bytes.data + marked, bytes.size - marked});
    return is_bare || has_damaged_mark ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

static const void *find_extension(const char *name)
{
    static const ks_codec_salvage extension = {salvage_cbor};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_option options[] = {
    {"max_values", KS_KIND_I64, 0, "The most values and keys in one save (default 16777216)"},
    {NULL},
};

static const ks_codec codec = {
    .plugin.size = sizeof codec,
    .plugin.abi = KS_ABI,
    .plugin.kind = KS_PLUGIN_CODEC,
    .plugin.flags = KS_PLUGIN_EXACT,
    .plugin.name = "cbor",
    .plugin.summary = "Standard CBOR: compact, fast, and exact for every value",
    .plugin.options = options,
    .plugin.open = open_codec,
    .plugin.close = close_codec,
    .decode = decode,
    .encode = encode,
    .recognise = recognise,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(codec, cbor, codec)
