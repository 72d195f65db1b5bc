/* The json codec: the file is the value, with nothing around it. */
#include "common/json-file.h"
#include "common/salvage.h"

#include <keepsake/codec.h>

#include <stdlib.h>

enum { DEFAULT_INDENT = 2, WIDEST_INDENT = 16 };

struct codec {
    ks_json_style style;
    ks_json_writer *writer;
};

static const ks_option json_options[] = {
    {"indent", KS_KINDS_INTEGER, 0,
     "Spaces per level, up to 16; 0 writes one compact line (default 2)"},
    {"order", KS_KIND_TEXT, 0, "The order of keys: \"kept\" (the default) or \"sorted\""},
    {"strict", KS_KIND_BOOL, 0, "Refuse all but standard JSON, and infinity too (default false)"},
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

    struct codec *codec = malloc(sizeof *codec);
    if (!codec)
        return KS_NO_MEMORY;
    codec->style = (ks_json_style){
        .size = sizeof codec->style,
        .flags = KS_JSON_BYTES | KS_JSON_NOTES | (indent ? KS_JSON_FINAL_NEWLINE : 0) |
                 (ks_value_get_bool(options, "/strict", false) ? 0 : KS_JSON_LENIENT),
        .indent = (uint32_t)indent,
        .order = sorted ? KS_JSON_ORDER_SORTED : KS_JSON_ORDER_KEPT,
    };
    ks_status status = ks_json_writer_open(&codec->style, &codec->writer, err);
    if (status == KS_OK)
        *self = codec;
    else
        free(codec);
    return status;
}

static void json_close(void *self)
{
    struct codec *codec = self;
    ks_json_writer_close(codec->writer);
    free(codec);
}

/* Each note is a change, so that the next write pins the file as it is now. */
static ks_status report_notes(ks_call *call, const ks_value *notes)
{
    ks_status status = KS_OK;
    for (size_t i = 0; i < ks_value_count(notes) && status == KS_OK; i++) {
        const ks_value *note = ks_value_at(notes, i);
        const char *warning = ks_value_get_text(note, "/warning", NULL);
        status = ks_call_change(call, ks_value_get_text(note, "/change", ""),
                                ks_value_get_text(note, "/at", ""), NULL, NULL);
        if (status == KS_OK && warning)
            status = ks_call_warn(call, warning);
    }
    return status;
}

static bool begins_with(ks_span bytes, const char *start)
{
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

/* Write from now on with the indent of `file`, as its second line shows it. */
static ks_status adopt_layout(struct codec *codec, ks_span file, ks_error **err)
{
    const char *end = file.data + file.size, *line = memchr(file.data, '\n', file.size);
    bool is_one_line = !line || line + 1 == end;
    uint32_t spaces = 0;
    while (line && ++line < end && *line == ' ' && spaces < WIDEST_INDENT)
        spaces++;
    codec->style.indent = is_one_line ? 0 : spaces ? spaces : DEFAULT_INDENT;
    if (end[-1] != '\n')
        codec->style.flags &= ~(uint32_t)KS_JSON_FINAL_NEWLINE;
    ks_json_writer_close(codec->writer);
    codec->writer = NULL;
    return ks_json_writer_open(&codec->style, &codec->writer, err);
}

static ks_status json_decode(void *self, ks_call *call, ks_span bytes, ks_value **value,
                             ks_error **err)
{
    /* Not "damaged", or recovery would set aside a save that is probably sound. */
    if (begins_with(bytes, "\x1F\x8B\x08"))
        return ks_error_set(err, KS_FOREIGN, NULL,
                            "the file is compressed with gzip; the filter \"deflate\" reads that");

    struct codec *codec = self;
    ks_value *document, *notes;
    ks_status status = json_file_read(call, bytes, &codec->style, &document, &notes, err);
    if (status == KS_OK)
        status = report_notes(call, notes);
    if (status == KS_OK && ks_call_purpose(call) == KS_PURPOSE_INSPECT)
        status = adopt_layout(codec, bytes, err);
    if (status == KS_OK)
        *value = ks_value_retain(document);
    ks_value_release(document);
    ks_value_release(notes);
    return status;
}

/* A slip in an editor can look like a cut or a tail. The core finds a failure to say so. */
static void describe_damage(ks_salvage *salvage, ks_span bytes, size_t kept)
{
    ks_span rest = json_file_content((ks_span){bytes.data + kept, bytes.size - kept}, " \t\r\n");
    if (!salvage->open && !rest.size)
        return;
    salvage_decoded(salvage, "the JSON", kept, bytes.size);

    ks_span before_padding = salvage_without_zeros(rest, 1);
    if (salvage->open && before_padding.size && memchr(rest.data, 0, before_padding.size)) {
        ks_buffer_format(salvage->loss, ". Zeros have replaced a part, and the text after them is "
                                        "dropped, since its place is unknown");
    } else if (salvage->open && !rest.size && strchr("]}", bytes.data[kept - 1])) {
        ks_buffer_format(salvage->loss, ". Or a closing bracket is missing earlier, and then "
                                        "members are in the wrong place");
    } else if (!salvage->open && *rest.data == ',') {
        salvage->open = 1;
        ks_buffer_format(salvage->loss, ". They begin with a comma, so there may be a closing "
                                        "bracket too many before them");
    }
}

static ks_status json_salvage(void *self, ks_call *call, ks_span bytes, ks_salvage *salvage,
                              ks_value **value, ks_error **err)
{
    ks_buffer whole = {0};
    size_t kept;
    ks_status status = ks_json_salvage(bytes, &whole, &kept, &salvage->open, NULL);
    /* A cut leaves the document whole only if it takes no more than the final line feed. */
    const struct codec *codec = self;
    bool lacks_line_feed = codec->style.flags & KS_JSON_FINAL_NEWLINE && kept == bytes.size;
    bool is_short = salvage->condition == KS_CONDITION_SHORT;
    if (status == KS_OK && is_short && !salvage->open && !lacks_line_feed)
        status = salvage_refuse_altered("the JSON", err);
    if (status == KS_OK)
        status = json_decode(self, call, ks_buffer_span(&whole), value, err);
    ks_buffer_free(&whole);
    if (status != KS_OK)
        return status;

    describe_damage(salvage, bytes, kept);
    return KS_OK;
}

static ks_status json_encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                             ks_error **err)
{
    struct codec *codec = self;
    return ks_json_writer_write(codec->writer, value, into, err);
}

/* UTF-16 is claimed too, so that whoever opens it is told what is wrong. */
static ks_match json_recognise(ks_span bytes)
{
    if (begins_with(bytes, "\xFF\xFE"))
        bytes = (ks_span){bytes.data + 2, bytes.size - 2};
    ks_span content = json_file_content(bytes, " \t\r\n");
    bool opens = begins_with(content, "{") || begins_with(content, "[");
    if (begins_with(content, "//") || begins_with(content, "/*"))
        opens = memchr(content.data, '{', content.size) || memchr(content.data, '[', content.size);
    return opens ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

static const void *find_extension(const char *name)
{
    static const ks_codec_salvage extension = {json_salvage};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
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
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(codec, json, json_codec)
