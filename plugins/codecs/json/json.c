/* The json codec: the file is the value, with nothing around it. */
#include "common/json-file.h"

#include <keepsake/codec.h>

enum { DEFAULT_INDENT = 2, WIDEST_INDENT = 16 };

static const ks_json_style base_style = {.size = sizeof base_style, .flags = KS_JSON_BYTES};

static const ks_option json_options[] = {
    {"indent", KS_KINDS_INTEGER, 0,
     "Spaces per level, up to 16; 0 writes one compact line (default 2)"},
    {"order", KS_KIND_TEXT, 0, "The order of keys: \"kept\" (the default) or \"sorted\""},
    {NULL},
};

static ks_status json_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    uint64_t indent = DEFAULT_INDENT;
    const ks_value *given = ks_object_get(options, "indent");
    if (given && (!ks_value_to_u64(given, &indent) || indent > WIDEST_INDENT))
        return ks_error_format(err, KS_CONFIG, NULL, "indent must be from 0 to %d", WIDEST_INDENT);

    const char *order = ks_value_get_text(options, "/order", "kept");
    bool sorted = strcmp(order, "sorted") == 0;
    if (!sorted && strcmp(order, "kept") != 0)
        return ks_error_format(err, KS_CONFIG, NULL,
                               "order must be \"kept\" or \"sorted\", not \"%s\"", order);

    ks_json_style style = base_style;
    style.flags |= indent ? KS_JSON_FINAL_NEWLINE : 0;
    style.indent = (uint32_t)indent;
    style.order = sorted ? KS_JSON_ORDER_SORTED : KS_JSON_ORDER_KEPT;
    ks_json_writer *writer;
    ks_status status = ks_json_writer_open(&style, &writer, err);
    *self = writer;
    return status;
}

static void json_close(void *self)
{
    ks_json_writer_close(self);
}

static ks_status json_decode(void *self, ks_call *call, ks_span bytes, ks_value **value,
                             ks_error **err)
{
    ks_value *document, *repeated;
    ks_status status = json_file_read(call, bytes, &base_style, &document, &repeated, err);
    if (status == KS_OK)
        status = json_file_report_repeats(call, repeated);
    if (status == KS_OK)
        *value = ks_value_retain(document);
    ks_value_release(document);
    ks_value_release(repeated);
    return status;
}

static ks_status json_encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                             ks_error **err)
{
    return ks_json_writer_write(self, value, into, err);
}

/* UTF-16 is claimed too, so that whoever opens it is told what is wrong. */
static ks_match json_recognise(ks_span bytes)
{
    if (bytes.size >= 2 && memcmp(bytes.data, "\xFF\xFE", 2) == 0)
        bytes = (ks_span){bytes.data + 2, bytes.size - 2};
    ks_span content = json_file_content(bytes, " \t\r\n");
    bool opens = content.size && (*content.data == '{' || *content.data == '[');
    return opens ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

static const ks_codec json_codec = {
    .plugin =
        {
            .size = sizeof json_codec,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_CODEC,
            .flags = KS_PLUGIN_EXACT,
            .name = "json",
            .summary = "A plain JSON file that is the value itself",
            .options = json_options,
            .open = json_open,
            .close = json_close,
        },
    .extension = ".json",
    .decode = json_decode,
    .encode = json_encode,
    .recognise = json_recognise,
};

KS_PLUGIN_ENTRY(codec, json, json_codec)
