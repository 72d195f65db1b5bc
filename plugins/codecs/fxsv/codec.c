/* The codec `fxsv`: its options, and copying the header to and from meta. */
#include "container.h"

#include <keepsake/codec.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* For a new save that nothing gives an id. It spells KEEPSAKE, as Ferravex's ids spell names. */
#define UNTYPED_SCHEMA_ID UINT64_C(0x4b45455053414b45)

/* A schema id or version of 0 was not given. */
struct fxsv {
    uint64_t schema_id;
    uint64_t version;
    uint64_t max_bytes;
};

/* Text too, since ids are usually written in hexadecimal. 0 if it is neither. */
static uint64_t id_of(const ks_value *given)
{
    ks_span text = ks_value_span(given);
    if (!text.data)
        return ks_value_get_u64(given, "", 0);
    if (strncmp(text.data, "0x", 2) != 0 || text.size > 18 ||
        strspn(text.data + 2, "0123456789abcdefABCDEF") != text.size - 2)
        return 0;
    return strtoull(text.data, NULL, 16);
}

static ks_status read_options(const ks_value *options, struct fxsv *fxsv, ks_error **err)
{
    const ks_value *id = ks_object_get(options, "schema_id");
    const ks_value *version = ks_object_get(options, "version");
    const ks_value *max_bytes = ks_object_get(options, "max_bytes");
    fxsv->schema_id = id_of(id);
    fxsv->version = ks_value_get_u64(version, "", 0);
    fxsv->max_bytes = max_bytes ? ks_value_get_u64(max_bytes, "", 0) : FXSV_MAX_SIZE;

    if (id && fxsv->schema_id == 0)
        return ks_error_set(err, KS_CONFIG, FXSV_INVALID_DATA,
                            "schema_id must be above 0: an integer, or text such as \"0x4658\"");
    if (version && (fxsv->version == 0 || fxsv->version > UINT32_MAX))
        return ks_error_set(err, KS_CONFIG, FXSV_INVALID_DATA,
                            "version must be from 1 to 4294967295");
    if (fxsv->max_bytes < FXSV_MIN_SIZE || fxsv->max_bytes > FXSV_MAX_SIZE)
        return ks_error_format(err, KS_CONFIG,
                               fxsv->max_bytes > FXSV_MAX_SIZE ? FXSV_TOO_LARGE : FXSV_CAPACITY,
                               "max_bytes must be from %d to %d", FXSV_MIN_SIZE, FXSV_MAX_SIZE);
    return KS_OK;
}

static ks_status fxsv_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    struct fxsv settings;
    ks_status status = read_options(options, &settings, err);
    if (status != KS_OK)
        return status;
    *self = malloc(sizeof settings);
    if (!*self)
        return KS_NO_MEMORY;
    memcpy(*self, &settings, sizeof settings);
    return KS_OK;
}

static ks_status publish_header(ks_value **meta, const struct fxsv_header *header)
{
    ks_status status = ks_object_put(meta, "schema_id", ks_value_new_u64(header->schema_id));
    if (status == KS_OK)
        status = ks_object_put(meta, "version", ks_value_new_u64(header->version));
    if (status == KS_OK)
        status = ks_object_put(meta, "generation", ks_value_new_u64(header->generation));
    if (status == KS_OK)
        status = ks_object_put(meta, FXSV_META, ks_value_new_text(FXSV_MAGIC));
    return status;
}

static ks_status fxsv_decode(void *self, ks_call *call, ks_span bytes, ks_value **value,
                             ks_error **err)
{
    const struct fxsv *fxsv = self;
    struct fxsv_file file;
    ks_status status = fxsv_check(bytes, &file, err);
    if (status == KS_OK)
        status = fxsv_check_type(file.header.schema_id, file.header.version, fxsv->schema_id,
                                 fxsv->version, err);
    if (status == KS_OK)
        status = publish_header(ks_call_meta(call), &file.header);
    if (status != KS_OK)
        return status;
    *value = fxsv_fields(&file);
    return *value ? KS_OK : KS_NO_MEMORY;
}

/* A number for the header. A reset starts with an empty meta, yet must keep the file's type. */
static uint64_t inherit(ks_call *call, const char *name, uint64_t fallback)
{
    const ks_value *given = ks_object_get(*ks_call_meta(call), name);
    if (!given)
        given = ks_object_get(ks_call_previous_meta(call), name);
    return given ? ks_value_get_u64(given, "", 0) : fallback;
}

/*
 * The `version` option raises that of an older file, but must not replace one that a schema gave:
 * the save would then be migrated twice, or be too new for the game that wrote it.
 */
static ks_status check_stated_version(const struct fxsv *fxsv, const ks_value *meta, ks_error **err)
{
    uint64_t stated = ks_value_get_u64(meta, "/version", fxsv->version);
    bool is_older_file = stated < fxsv->version && ks_object_get(meta, FXSV_META);
    if (!fxsv->version || stated == fxsv->version || is_older_file)
        return KS_OK;
    return ks_error_format(err, KS_INVALID, FXSV_UNSUPPORTED_VERSION,
                           "the save's version, %" PRIu64 ", is not the codec's, %" PRIu64
                           "; leave the codec's out where a schema has versions",
                           stated, fxsv->version);
}

static ks_status make_header(const struct fxsv *fxsv, ks_call *call, struct fxsv_header *header,
                             ks_error **err)
{
    uint64_t id = inherit(call, "schema_id", fxsv->schema_id ? fxsv->schema_id : UNTYPED_SCHEMA_ID);
    uint64_t version = fxsv->version ? fxsv->version : inherit(call, "version", 1);
    *header = (struct fxsv_header){
        .schema_id = id,
        .version = (uint32_t)version,
        .generation = ks_value_get_u64(*ks_call_meta(call), "/generation", 0),
    };
    if (id == 0)
        return ks_error_set(err, KS_INVALID, FXSV_INVALID_DATA,
                            "FXSV needs a schema_id that is an integer above 0");
    if (fxsv->schema_id && id != fxsv->schema_id)
        return ks_error_format(err, KS_INVALID, FXSV_WRONG_SCHEMA,
                               "the schema id 0x%016" PRIx64 " is not the codec's, 0x%016" PRIx64,
                               id, fxsv->schema_id);
    if (version == 0 || version > UINT32_MAX)
        return ks_error_set(err, KS_INVALID, FXSV_INVALID_DATA,
                            "FXSV needs a version from 1 to 4294967295");
    return check_stated_version(fxsv, *ks_call_meta(call), err);
}

static ks_status fxsv_encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                             ks_error **err)
{
    const struct fxsv *fxsv = self;
    uint64_t limit = ks_call_limit(call) < fxsv->max_bytes ? ks_call_limit(call) : fxsv->max_bytes;
    struct fxsv_header header;
    ks_status status = make_header(fxsv, call, &header, err);
    if (status == KS_OK)
        status = fxsv_write(&header, value, limit, into, err);
    return status == KS_OK ? publish_header(ks_call_meta(call), &header) : status;
}

static uint64_t fxsv_max_bytes(void *self)
{
    return ((const struct fxsv *)self)->max_bytes;
}

/* The first digit counts too, since the prefix of a save in base64 may well begin with "FXSV". */
static ks_match fxsv_recognise(ks_span bytes)
{
    if (bytes.size >= 5 && memcmp(bytes.data, FXSV_MAGIC, 5) == 0)
        return KS_MATCH_YES;
    return fxsv_has_damaged_magic(bytes) ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

static const char *fxsv_reason(ks_step step, ks_status status)
{
    bool in_data = step == KS_STEP_DECODE || step == KS_STEP_VALIDATE || step == KS_STEP_ENCODE;
    if (step == KS_STEP_NAME)
        return "invalid_key";
    switch (status) {
    case KS_DAMAGED:
    case KS_INVALID:
        return FXSV_INVALID_DATA;
    case KS_TOO_NEW:
        return FXSV_UNSUPPORTED_VERSION;
    case KS_FOREIGN:
        return FXSV_WRONG_SCHEMA;
    case KS_TOO_LARGE:
        return in_data ? FXSV_CAPACITY : FXSV_TOO_LARGE;
    case KS_UNAVAILABLE:
    case KS_FULL:
    case KS_BUSY:
        return FXSV_UNAVAILABLE;
    case KS_PROTECTED:
        return "protected";
    case KS_UNSYNCED:
        return "durability_uncertain";
    default:
        return NULL;
    }
}

static const ks_option options[] = {
    {"schema_id", KS_KIND_U64 | KS_KIND_TEXT, 0,
     "The id that saves must bear: an integer, or text such as \"0x4658\". Default: any."},
    {"version", KS_KIND_U64, 0,
     "The version to write, and the latest to load, in a slot with no schema. Default: any."},
    {"max_bytes", KS_KIND_U64, 0, "The size limit of a file. Default: 8388608, the most allowed."},
    {NULL},
};

static const char *const stored_meta[] = {"schema_id", "version", "generation", NULL};

static const ks_codec codec = {
    .plugin =
        {
            .size = sizeof codec,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_CODEC,
            .flags = KS_PLUGIN_EXACT,
            .name = "fxsv",
            .summary = "Ferravex's binary saves: up to 128 tagged fields, and a checksum",
            .options = options,
            .stored_meta = stored_meta,
            .open = fxsv_open,
            .close = free,
        },
    .extension = ".fxsave",
    .kinds = KS_KINDS_ALL & ~(KS_KIND_NULL | KS_KIND_ARRAY),
    .equality = KS_EQUAL_KINDS,
    .decode = fxsv_decode,
    .encode = fxsv_encode,
    .max_bytes = fxsv_max_bytes,
    .recognise = fxsv_recognise,
    .reason = fxsv_reason,
};

KS_PLUGIN_ENTRY(codec, fxsv, codec)
