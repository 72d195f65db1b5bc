/* The raw codec: the value is the file's bytes, untouched. */
#include <keepsake/codec.h>

static ks_status raw_decode(void *self, ks_call *call, ks_span bytes, ks_value **value,
                            ks_error **err)
{
    *value = ks_value_new_bytes(bytes);
    return *value ? KS_OK : KS_NO_MEMORY;
}

static ks_status raw_encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                            ks_error **err)
{
    if (ks_value_kind(value) != KS_KIND_BYTES)
        return ks_error_format(err, KS_INVALID, NULL, "a raw save must be bytes, not %s",
                               ks_kind_name(ks_value_kind(value)));
    ks_span bytes = ks_value_span(value);
    return ks_buffer_append(into, bytes.data, bytes.size);
}

static ks_status raw_initial(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    return raw_decode(self, call, ks_span_of(""), value, err);
}

/* Any file would do, so claiming one would hide the news that its format is unknown. */
static ks_match raw_recognise(ks_span bytes)
{
    return KS_MATCH_NO;
}

static const ks_codec raw_codec = {
    .plugin =
        {
            .size = sizeof raw_codec,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_CODEC,
            .flags = KS_PLUGIN_EXACT,
            .name = "raw",
            .summary = "The game's own bytes, untouched",
        },
    .kinds = KS_KIND_BYTES,
    .decode = raw_decode,
    .encode = raw_encode,
    .initial = raw_initial,
    .recognise = raw_recognise,
};

KS_PLUGIN_ENTRY(codec, raw, raw_codec)
