/* The cartridge codec: CODE QUEST ADVANCE's envelope, {"schema_version": 1, "data": {...}}. */
#include "common/json-file.h"

#include <keepsake/codec.h>

#include <inttypes.h>
#include <stdlib.h>

#define VERSION_KEY "schema_version"
#define DATA_KEY "data"
#define EXTRAS_KEY "cartridge" /* in meta: the envelope's other members */
#define BLANKS " \t\r\n\f"

enum { SCHEMA_VERSION = 1 };

/* The game shows these to the player, and its code compares them. */
static const char cannot_read[] = "COULD NOT READ CARTRIDGE SAVE";
static const char cannot_create[] = "COULD NOT CREATE CARTRIDGE SAVE";
static const char corrupt[] = "CARTRIDGE SAVE IS CORRUPT";
static const char unsupported[] = "UNSUPPORTED CARTRIDGE SAVE";
static const char unreadable[] = "CARTRIDGE SAVE DATA IS UNREADABLE";
static const char cannot_serialize[] = "COULD NOT SERIALIZE CARTRIDGE SAVE";
static const char cannot_write[] = "COULD NOT WRITE CARTRIDGE SAVE";

static const ks_json_style games_style = {
    .size = sizeof games_style,
    .flags = KS_JSON_FINAL_NEWLINE,
    .indent = 2,
    .order = KS_JSON_ORDER_SORTED_BELOW,
};

struct cartridge {
    ks_json_writer *writer;
    bool keeps_order; /* The game did not lay out the file that was inspected. */
};

static bool is(ks_span text, const char *word)
{
    return ks_span_compare(text, ks_span_of(word)) == 0;
}

static bool is_envelope_key(ks_span key)
{
    return is(key, VERSION_KEY) || is(key, DATA_KEY);
}

static ks_status check_repeats(const ks_value *repeated, ks_error **err)
{
    for (size_t i = 0; i < ks_value_count(repeated); i++) {
        ks_span pointer = ks_value_span(ks_value_at(repeated, i));
        if (is_envelope_key((ks_span){pointer.data + 1, pointer.size - 1}))
            return ks_error_format(err, KS_DAMAGED, corrupt, "%s is repeated", pointer.data);
    }
    return KS_OK;
}

static ks_status check_shape(const ks_value *envelope, ks_error **err)
{
    const ks_value *version = ks_object_get(envelope, VERSION_KEY);
    const ks_value *data = ks_object_get(envelope, DATA_KEY);
    if (!version && !data)
        return ks_error_set(err, KS_FOREIGN, corrupt,
                            "this JSON is no cartridge save: it has neither " VERSION_KEY
                            " nor " DATA_KEY);
    if (!version)
        return ks_error_set(err, KS_DAMAGED, corrupt, "/" VERSION_KEY " is missing");

    uint64_t number;
    if (ks_value_kind(version) != KS_KIND_I64 || !ks_value_to_u64(version, &number) ||
        number > UINT32_MAX)
        return ks_error_set(err, KS_DAMAGED, corrupt,
                            "/" VERSION_KEY " must be digits alone, up to 4294967295");
    if (data && ks_value_kind(data) != KS_KIND_OBJECT)
        return ks_error_format(err, KS_DAMAGED, corrupt, "/" DATA_KEY " must be an object, not %s",
                               ks_kind_name(ks_value_kind(data)));
    return KS_OK;
}

static ks_status check_version(const ks_value *envelope, ks_error **err)
{
    uint64_t version = ks_value_get_u64(envelope, "/" VERSION_KEY, 0);
    if (version == SCHEMA_VERSION)
        return KS_OK;
    return ks_error_format(err, version > SCHEMA_VERSION ? KS_TOO_NEW : KS_FOREIGN, unsupported,
                           "/" VERSION_KEY " is %" PRIu64 ", and only %d is known", version,
                           SCHEMA_VERSION);
}

static ks_status keep_extras(ks_call *call, const ks_value *envelope)
{
    ks_value *extras = ks_value_new_object();
    ks_status status = extras ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; i < ks_value_count(envelope) && status == KS_OK; i++) {
        ks_span key = ks_value_span(ks_object_key(envelope, i));
        if (!is_envelope_key(key))
            status = ks_object_put_span(&extras, key, ks_value_retain(ks_value_at(envelope, i)));
    }
    if (status == KS_OK && ks_value_count(extras))
        status = ks_object_put(ks_call_meta(call), EXTRAS_KEY, ks_value_retain(extras));
    ks_value_release(extras);
    return status;
}

static ks_status open_envelope(ks_call *call, const ks_value *envelope, const ks_value *repeated,
                               ks_value **value, ks_error **err)
{
    /* A corrupt envelope outranks an unsupported version. */
    ks_status status = check_shape(envelope, err);
    if (status == KS_OK)
        status = check_repeats(repeated, err);
    if (status == KS_OK)
        status = check_version(envelope, err);
    if (status == KS_OK)
        status = json_file_report_repeats(call, repeated);
    if (status == KS_OK)
        status = keep_extras(call, envelope);
    if (status != KS_OK)
        return status;

    const ks_value *data = ks_object_get(envelope, DATA_KEY);
    *value = data ? ks_value_retain(data) : ks_value_new_object();
    return *value ? KS_OK : KS_NO_MEMORY;
}

static ks_status find_layout(struct cartridge *self, const ks_value *envelope, ks_span bytes)
{
    ks_buffer text = {0};
    ks_status status = ks_json_write(envelope, &games_style, &text, NULL);
    self->keeps_order = status != KS_OK || ks_span_compare(ks_buffer_span(&text), bytes) != 0;
    ks_buffer_free(&text);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/*
 * With no manifest to say whose file it is, this may be any game's JSON with the same two names.
 * KS_FOREIGN leaves it to the json codec, where it has what no cartridge would have written.
 */
static ks_status inspect(struct cartridge *self, const ks_value *envelope, ks_span bytes,
                         ks_error **err)
{
    if (check_shape(envelope, err) != KS_OK)
        return ks_error_prefix(err, KS_FOREIGN, "this is no sound cartridge save");
    ks_status status = find_layout(self, envelope, bytes);
    bool has_extras = ks_value_count(envelope) > (ks_object_get(envelope, DATA_KEY) ? 2 : 1);
    bool is_current = ks_value_get_u64(envelope, "/" VERSION_KEY, 0) == SCHEMA_VERSION;
    if (status == KS_OK && is_current && has_extras && self->keeps_order)
        return ks_error_set(err, KS_FOREIGN, corrupt,
                            "it has more members than a cartridge save, and another layout");
    return status;
}

static ks_status cartridge_decode(void *self, ks_call *call, ks_span bytes, ks_value **value,
                                  ks_error **err)
{
    if (!json_file_content(bytes, BLANKS).size)
        return ks_error_set(err, KS_MISSING, NULL, "the file is blank");
    ks_value *envelope, *repeated;
    ks_status status = json_file_read(call, bytes, NULL, &envelope, &repeated, err);
    if (status == KS_OK && ks_call_purpose(call) == KS_PURPOSE_INSPECT)
        status = inspect(self, envelope, bytes, err);
    if (status == KS_OK)
        status = open_envelope(call, envelope, repeated, value, err);
    ks_value_release(envelope);
    ks_value_release(repeated);
    return status;
}

static int by_bytes(const void *a, const void *b)
{
    return ks_span_compare(*(const ks_span *)a, *(const ks_span *)b);
}

/* The writer leaves the top level in the order it is given, so these are sorted here. */
static ks_status add_extras(ks_value **envelope, const ks_value *extras)
{
    size_t count = ks_value_count(extras);
    if (!count)
        return KS_OK;
    ks_span *keys = calloc(count, sizeof *keys);
    if (!keys)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        keys[i] = ks_value_span(ks_object_key(extras, i));
    qsort(keys, count, sizeof *keys, by_bytes);

    ks_status status = KS_OK;
    for (size_t i = 0; i < count && status == KS_OK; i++)
        status = ks_object_put_span(envelope, keys[i],
                                    ks_value_retain(ks_object_get_span(extras, keys[i])));
    free(keys);
    return status;
}

static ks_status check_contents(const ks_value *data, const ks_value *extras, ks_error **err)
{
    if (ks_value_kind(data) != KS_KIND_OBJECT)
        return ks_error_format(err, KS_INVALID, cannot_serialize,
                               "a cartridge save must be an object, not %s",
                               ks_kind_name(ks_value_kind(data)));
    if (extras && (ks_value_kind(extras) != KS_KIND_OBJECT || ks_object_get(extras, VERSION_KEY) ||
                   ks_object_get(extras, DATA_KEY)))
        return ks_error_set(err, KS_INVALID, cannot_serialize,
                            "/" EXTRAS_KEY " in meta must be an object without " VERSION_KEY
                            " or " DATA_KEY);
    return KS_OK;
}

static ks_status write_envelope(struct cartridge *self, const ks_value *envelope, ks_buffer *into,
                                ks_error **err)
{
    if (!self->keeps_order)
        return ks_json_writer_write(self->writer, envelope, into, err);
    ks_json_style style = games_style;
    style.order = KS_JSON_ORDER_KEPT;
    return ks_json_write(envelope, &style, into, err);
}

static ks_status cartridge_encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                                  ks_error **err)
{
    const ks_value *extras = ks_object_get(*ks_call_meta(call), EXTRAS_KEY);
    ks_value *envelope = NULL;
    ks_status status = check_contents(value, extras, err);
    if (status == KS_OK)
        status = ks_value_set_i64(&envelope, "/" VERSION_KEY, SCHEMA_VERSION, err);
    if (status == KS_OK)
        status = ks_value_set(&envelope, "/" DATA_KEY, ks_value_retain(value), err);
    if (status == KS_OK)
        status = add_extras(&envelope, extras);
    if (status == KS_OK)
        status = write_envelope(self, envelope, into, err);
    ks_value_release(envelope);
    return status;
}

static bool begins_with_version(ks_span object)
{
    static const char key[] = "\"" VERSION_KEY "\"";
    ks_span first = json_file_content((ks_span){object.data + 1, object.size - 1}, BLANKS);
    return first.size >= strlen(key) && memcmp(first.data, key, strlen(key)) == 0;
}

/*
 * Many games have a schema_version, so a file that parses must have the rest of the shape too. That
 * goes for one that only parses leniently, which the json codec may be about to load.
 */
static ks_match cartridge_recognise(ks_span bytes)
{
    static const ks_json_style lenient = {.size = sizeof lenient, .flags = KS_JSON_LENIENT};
    ks_span content = json_file_content(bytes, BLANKS);
    if (!content.size || *content.data != '{' || !json_file_may_hold(content, VERSION_KEY))
        return KS_MATCH_NO;
    ks_value *envelope, *repeated;
    ks_status status =
        ks_json_read_limited(bytes, &lenient, json_file_max_cost(NULL), &envelope, &repeated, NULL);
    bool ours = status == KS_OK
                    ? ks_object_get(envelope, VERSION_KEY) &&
                          (ks_object_get(envelope, DATA_KEY) || ks_value_count(envelope) == 1)
                    : begins_with_version(content);
    ks_value_release(envelope);
    ks_value_release(repeated);
    return ours ? KS_MATCH_YES : KS_MATCH_NO;
}

static const char *load_reason(ks_status status, const char *refusal)
{
    if (status == KS_TOO_NEW)
        return unsupported;
    bool refused = status == KS_DAMAGED || status == KS_FOREIGN || status == KS_INVALID;
    return refused ? refusal : NULL;
}

static const char *cartridge_reason(ks_step step, ks_status status)
{
    const char *reason;
    switch (step) {
    case KS_STEP_READ:
    case KS_STEP_UNWRAP:
    case KS_STEP_DECODE:
        reason = load_reason(status, corrupt);
        return reason ? reason : cannot_read;
    case KS_STEP_VALIDATE:
        return load_reason(status, unreadable);
    case KS_STEP_ENCODE:
        return cannot_serialize;
    case KS_STEP_CREATE:
        return cannot_create;
    case KS_STEP_WRITE:
        return status == KS_PROTECTED ? NULL : cannot_write;
    default:
        return NULL;
    }
}

static ks_status cartridge_open(ks_call *call, const ks_value *options, void **instance,
                                ks_error **err)
{
    struct cartridge *self = calloc(1, sizeof *self);
    ks_status status = self ? ks_json_writer_open(&games_style, &self->writer, err) : KS_NO_MEMORY;
    if (status == KS_OK)
        *instance = self;
    else
        free(self);
    return status;
}

static void cartridge_close(void *instance)
{
    struct cartridge *self = instance;
    ks_json_writer_close(self->writer);
    free(self);
}

static ks_status cartridge_salvage(void *self, ks_call *call, ks_span bytes, ks_salvage *salvage,
                                   ks_value **value, ks_error **err)
{
    return json_file_salvage_tail(cartridge_decode, self, call, bytes, salvage, value, err);
}

static const void *find_extension(const char *name)
{
    static const ks_codec_salvage extension = {cartridge_salvage};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_codec cartridge_codec = {
    .plugin =
        {
            .size = sizeof cartridge_codec,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_CODEC,
            .flags = KS_PLUGIN_EXACT,
            .name = "cartridge",
            .summary = "The JSON save of a CODE QUEST ADVANCE cartridge",
            .stored_meta = (const char *const[]){EXTRAS_KEY, NULL},
            .open = cartridge_open,
            .close = cartridge_close,
        },
    .kinds = KS_KINDS_ALL & ~KS_KIND_BYTES,
    .equality = KS_EQUAL_ZEROS,
    .decode = cartridge_decode,
    .encode = cartridge_encode,
    .recognise = cartridge_recognise,
    .reason = cartridge_reason,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(codec, cartridge, cartridge_codec)
