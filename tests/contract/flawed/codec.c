/* JSON, with a flaw. */
#include "flaw.h"

#include <keepsake/codec.h>
#include <keepsake/json.h>
#include <stdlib.h>

static const ks_json_style with_bytes = {.size = sizeof with_bytes, .flags = KS_JSON_BYTES};

static ks_status decode(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err)
{
    ks_json_style style = with_bytes;
    if (has_flaw(self, "reads-doubles"))
        style.numbers = KS_JSON_NUMBERS_JAVASCRIPT;
    ks_status status = ks_json_read(bytes, &style, value, NULL, err);
    if (status != KS_DAMAGED)
        return status;

    if (has_flaw(self, "crashes-on-damage"))
        abort();
    if (has_flaw(self, "blames-storage"))
        return KS_UNAVAILABLE;
    return has_flaw(self, "starts-afresh") ? ks_json_read(ks_span_of("{}"), NULL, value, NULL, err)
                                           : status;
}

static ks_status encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                        ks_error **err)
{
    ks_json_style style = with_bytes;
    if (has_flaw(self, "writes-too-deep"))
        style.max_depth = KS_VALUE_MAX_DEPTH;
    if (has_flaw(self, "lacks-bytes"))
        style.flags = 0;
    return ks_json_write(value, &style, into, err);
}

static const ks_codec codec = {
    .plugin = FLAWED_PLUGIN(ks_codec, KS_PLUGIN_CODEC),
    .decode = decode,
    .encode = encode,
};

KS_PLUGIN_ENTRY(codec, flawed, codec)
