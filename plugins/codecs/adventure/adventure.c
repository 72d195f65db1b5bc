/* The codec `adventure`: the saves of the Quest-n-Click point-and-click engine. */
#include "common/json-file.h"
#include "envelope.h"
#include "grammar.h"
#include "record.h"
#include "validate.h"

#include <keepsake/codec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct adventure {
    struct adventure_game game;
    bool compact;
    bool record;

    /* The last record read: if that very state is written back, its revision still holds. */
    ks_value *read_state;
    ks_value *read_revision;

    /* An inspection has no catalogue to make an envelope from, so it keeps the file's own. */
    ks_value *inspected;
};

static void adventure_close(void *instance)
{
    struct adventure *self = instance;
    ks_value_release(self->read_state);
    ks_value_release(self->read_revision);
    ks_value_release(self->inspected);
    adventure_worlds_close(&self->game.worlds);
    adventure_catalogue_close(&self->game.catalogue);
    free(self);
}

static ks_status open_game(struct adventure_game *game, const ks_value *options, ks_error **err)
{
    const ks_value *catalogue = ks_object_get(options, "catalogue");
    ks_status status = adventure_catalogue_open(&game->catalogue, catalogue, err);
    if (status != KS_OK)
        return status;
    return adventure_worlds_open(&game->worlds, catalogue, ks_object_get(options, "world"), err);
}

static ks_status adventure_open(ks_call *call, const ks_value *options, void **instance,
                                ks_error **err)
{
    struct adventure *self = calloc(1, sizeof *self);
    if (!self)
        return KS_NO_MEMORY;
    self->compact = ks_value_get_bool(options, "/compact", false);
    self->record = ks_value_get_bool(options, "/record", false);

    bool has_game = ks_call_purpose(call) != KS_PURPOSE_INSPECT;
    ks_status status = has_game ? open_game(&self->game, options, err) : KS_OK;
    if (status == KS_OK)
        *instance = self;
    else
        adventure_close(self);
    return status;
}

static ks_status adventure_check(void *instance, ks_call *call, ks_error **err)
{
    struct adventure *self = instance;
    return adventure_validate(&self->game.catalogue, call);
}

static ks_status adventure_initial(void *instance, ks_call *call, ks_value **value, ks_error **err)
{
    const struct adventure_catalogue *catalogue = &((struct adventure *)instance)->game.catalogue;
    ks_member members[] = {
        {"v", ks_value_new_i64(adventure_count(catalogue->version))},
        {"room", ks_value_retain(adventure_start_of(catalogue, catalogue->hero))},
        {"inventory", ks_value_new_array()},
        {"flags", ks_value_new_object()},
        {"props", ks_value_new_object()},
        {"actors", ks_value_new_object()},
        {"hero", ks_value_new_object()},
        {"unlocked", ks_value_new_array()},
        {"visited", ks_value_new_object()},
        {"counters", ks_value_new_object()},
        {"seen", ks_value_new_object()},
        {"started", ks_value_new_i64(0)},
    };
    *value = ks_value_new_members(members, sizeof members / sizeof *members);
    return *value ? KS_OK : KS_NO_MEMORY;
}

/* A state may hold any other member, so one called `meta` does not make a file a record. */
static bool looks_like_record(const ks_value *file)
{
    return adventure_record_key(file) && !adventure_is_envelope(file) &&
           !adventure_shape_fits(&adventure_state_shape, file);
}

static bool looks_like_save(const ks_value *file)
{
    return adventure_is_envelope(file) || adventure_shape_fits(&adventure_state_shape, file);
}

static bool stores_record(const struct adventure *self, const ks_call *call)
{
    return self->record && ks_call_purpose(call) == KS_PURPOSE_STORAGE;
}

/* Find the key under which `file` holds its save: NULL if the file is the save itself. */
static ks_status find_save(const struct adventure *self, const ks_call *call, const ks_value *file,
                           const char **key, ks_error **err)
{
    bool record = stores_record(self, call);
    *key = record || looks_like_record(file) ? adventure_record_key(file) : NULL;
    if (record && !*key)
        return ks_error_set(err, looks_like_save(file) ? KS_FOREIGN : KS_DAMAGED, ADVENTURE_CORRUPT,
                            "not a save slot");
    if (!record && *key && ks_call_purpose(call) != KS_PURPOSE_INSPECT)
        return ks_error_set(err, KS_FOREIGN, ADVENTURE_CORRUPT,
                            "this is a slot record, not a save file: export it from its slot");
    return KS_OK;
}

/* Put the save's summary and time in the call's meta. `stored` is a record's meta, or NULL. */
static ks_status describe(struct adventure *self, ks_call *call, const ks_value *stored,
                          const ks_value *save, const ks_value *state)
{
    const ks_value *saved_at = adventure_is_envelope(save) ? ks_object_get(save, "savedAt") : NULL;
    ks_value *summary = stored ? adventure_summary_stored(stored, state)
                               : adventure_summary(&self->game.catalogue, state, saved_at, NULL);
    ks_value **meta = ks_call_meta(call);
    ks_status status = ks_object_put(meta, "summary", summary);
    if (status != KS_OK || !(saved_at || stored))
        return status;

    if (stored) {
        ks_value_release(self->read_state);
        ks_value_release(self->read_revision);
        self->read_state = ks_value_retain(state);
        self->read_revision = ks_value_retain(ks_object_get(summary, "revision"));
    }
    const ks_value *time = saved_at ? saved_at : ks_object_get(summary, "at");
    return ks_object_put(meta, "time", ks_value_retain(time));
}

/* An inspection hides nothing: put all of `whole` but its member `key` at `pointer` in meta. */
static ks_status show_rest(ks_call *call, const char *pointer, const ks_value *whole,
                           const char *key, ks_error **err)
{
    ks_value *rest = ks_value_retain(whole);
    ks_status status = ks_object_remove(&rest, key);
    if (status == KS_OK)
        return ks_value_set(ks_call_meta(call), pointer, rest, err);
    ks_value_release(rest);
    return status;
}

static ks_status load(struct adventure *self, ks_call *call, const ks_value *file, ks_value **state,
                      ks_error **err)
{
    const char *key;
    ks_status status = find_save(self, call, file, &key, err);
    if (status != KS_OK)
        return status;

    const ks_value *save = key ? ks_object_get(file, key) : file;
    ks_trail inside = {NULL, ks_span_of(key)};
    status = adventure_envelope_load(&self->game, call, save, key ? &inside : NULL, state, err);
    if (status == KS_OK && stores_record(self, call))
        status = adventure_record_report_unlisted(call, file, key);
    if (status == KS_OK)
        status = describe(self, call, key ? ks_object_get(file, "meta") : NULL, save, *state);
    if (status == KS_OK && ks_call_purpose(call) == KS_PURPOSE_INSPECT &&
        adventure_is_envelope(save))
        status = show_rest(call, "/adventure", save, "state", err);
    if (status == KS_OK && ks_call_purpose(call) == KS_PURPOSE_INSPECT && key)
        status = show_rest(call, "/record", file, key, err);
    return status;
}

static ks_status parse(const ks_call *call, ks_span bytes, ks_value **file, ks_error **err)
{
    ks_value *repeated = NULL;
    ks_status status = json_file_read(call, bytes, &adventure_json, file, &repeated, err);
    ks_value_release(repeated);
    return status;
}

static ks_status adventure_decode(void *instance, ks_call *call, ks_span bytes, ks_value **value,
                                  ks_error **err)
{
    struct adventure *self = instance;
    ks_value *file = NULL, *state = NULL;
    ks_status status = parse(call, bytes, &file, err);
    if (status == KS_OK)
        status = load(self, call, file, &state, err);
    if (status == KS_OK)
        *value = ks_value_retain(state);
    if (status == KS_OK && ks_call_purpose(call) == KS_PURPOSE_INSPECT) {
        ks_value_release(self->inspected);
        self->inspected = ks_value_retain(file);
        self->compact = !memchr(bytes.data, '\n', bytes.size - 1);
    }
    ks_value_release(state);
    ks_value_release(file);
    return status;
}

static ks_status check_meta(const ks_value *meta, ks_error **err)
{
    struct adventure_refusal refusal = {KS_INVALID, NULL, "the meta", err};
    return adventure_shape_check(&adventure_meta_shape, meta, NULL, &refusal);
}

/*
 * The revision for a new record: the one that the game set, or else the old record's if the state
 * is unchanged. That is so in a migration, which is the only write that keeps the previous time,
 * and when the state last read is written back.
 */
static const ks_value *revision_of(const struct adventure *self, ks_call *call,
                                   const ks_value *state)
{
    const ks_value *meta = *ks_call_meta(call), *previous = ks_call_previous_meta(call);
    const ks_value *build = ks_value_get(meta, "/adventure/revision");
    if (build)
        return build;
    if (previous && ks_object_get(meta, "time") == ks_object_get(previous, "time"))
        return ks_value_get(previous, "/summary/revision");
    return state == self->read_state ? self->read_revision : NULL;
}

static ks_status wrap(struct adventure *self, ks_call *call, const ks_value *state, ks_value **file,
                      ks_error **err)
{
    ks_value **meta = ks_call_meta(call);
    const ks_value *time = ks_object_get(*meta, "time");
    ks_status status = adventure_envelope_make(&self->game, call, state, time, file, err);
    if (status != KS_OK)
        return status;

    bool record = stores_record(self, call);
    const ks_value *revision = record ? revision_of(self, call, state) : NULL;
    ks_value *summary = adventure_summary(&self->game.catalogue, state, time, revision);
    if (record) {
        ks_member members[] = {{"meta", ks_value_retain(summary)}, {"envelope", *file}};
        *file = ks_value_new_members(members, sizeof members / sizeof *members);
    }
    status = ks_object_put(meta, "summary", summary);
    return *file ? status : KS_NO_MEMORY;
}

/* Make `*file` the `inspected` one, with `state` in place of its own. */
static ks_status replace_state(const ks_value *inspected, const ks_value *state, ks_value **file,
                               ks_error **err)
{
    const char *key = looks_like_record(inspected) ? adventure_record_key(inspected) : NULL;
    const ks_value *save = key ? ks_object_get(inspected, key) : inspected;
    bool is_envelope = adventure_is_envelope(save);
    struct adventure_refusal refusal = {KS_INVALID, ADVENTURE_CORRUPT, "the state", err};
    ks_status status = adventure_shape_check(&adventure_state_shape, state, NULL, &refusal);
    if (status != KS_OK)
        return status;
    if (is_envelope && !ks_value_equal(ks_object_get(state, "v"), ks_value_get(save, "/state/v"),
                                       KS_EQUAL_NUMBERS))
        return ks_error_set(err, KS_INVALID, "version_mismatch",
                            "the state's /v must stay that of its envelope");

    char pointer[sizeof "/envelope/state"];
    snprintf(pointer, sizeof pointer, "%s%s%s", key ? "/" : "", key ? key : "",
             is_envelope ? "/state" : "");
    *file = ks_value_retain(inspected);
    return ks_value_set(file, pointer, ks_value_retain(state), err);
}

static ks_status adventure_encode(void *instance, ks_call *call, const ks_value *value,
                                  ks_buffer *into, ks_error **err)
{
    struct adventure *self = instance;
    ks_json_style style = adventure_json;
    style.indent = !self->compact || ks_call_purpose(call) == KS_PURPOSE_TRANSFER;
    if (self->inspected)
        style.order = KS_JSON_ORDER_KEPT;

    ks_value *file = NULL;
    ks_status status = self->inspected ? replace_state(self->inspected, value, &file, err)
                                       : check_meta(*ks_call_meta(call), err);
    if (status == KS_OK && !self->inspected)
        status = wrap(self, call, value, &file, err);
    if (status == KS_OK)
        status = ks_json_write(file, &style, into, err);
    ks_value_release(file);
    return status;
}

/* Whether text that does not parse began as an envelope or a record. */
static bool bears_mark(ks_span bytes)
{
    static const char mark[] = "\"" ADVENTURE_FORMAT "\"";
    size_t at = 0;
    while (at < bytes.size && bytes.data[at] && strchr("\xEF\xBB\xBF \t\r\n", bytes.data[at]))
        at++;
    if (at == bytes.size || bytes.data[at] != '{')
        return false;
    for (; at + sizeof mark - 1 <= bytes.size; at++)
        if (memcmp(bytes.data + at, mark, sizeof mark - 1) == 0)
            return true;
    return false;
}

static ks_match adventure_recognise(ks_span bytes)
{
    /* An envelope names its format, and every state has this member. */
    if (!json_file_may_hold(bytes, ADVENTURE_FORMAT) && !json_file_may_hold(bytes, "unlocked"))
        return KS_MATCH_NO;
    ks_value *file = NULL;
    if (parse(NULL, bytes, &file, NULL) != KS_OK)
        return bears_mark(bytes) ? KS_MATCH_YES : KS_MATCH_NO;

    bool record = looks_like_record(file);
    const ks_value *save = record ? ks_object_get(file, adventure_record_key(file)) : file;
    bool ours = adventure_is(ks_object_get(save, "format"), ADVENTURE_FORMAT) ||
                adventure_shape_fits(&adventure_state_shape, save);
    ks_value_release(file);
    return ours ? KS_MATCH_YES : KS_MATCH_NO;
}

static const char *adventure_reason(ks_step step, ks_status status)
{
    bool corrupt = status == KS_DAMAGED || (step == KS_STEP_ENCODE && status == KS_INVALID);
    return corrupt ? ADVENTURE_CORRUPT : NULL;
}

static const ks_option adventure_options[] = {
    {"catalogue", KS_KIND_TEXT | KS_KIND_OBJECT, KS_OPTION_REQUIRED | KS_OPTION_JSON_FILE,
     "The game's content and migrations: a JSON file, or the object itself."},
    {"compact", KS_KIND_BOOL, 0, "Store the text with no white space. Default: false."},
    {"record", KS_KIND_BOOL, 0, "Store a manual slot's record, not an envelope. Default: false."},
    {"world", KS_KIND_OBJECT, 0, "The world being played. Default: the game's or the catalogue's."},
    {0},
};

static ks_status adventure_salvage(void *self, ks_call *call, ks_span bytes, ks_salvage *salvage,
                                   ks_value **value, ks_error **err)
{
    return json_file_salvage_tail(adventure_decode, self, call, bytes, salvage, value, err);
}

static const void *find_extension(const char *name)
{
    static const ks_codec_salvage extension = {adventure_salvage};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_codec adventure_codec = {
    .plugin =
        {
            .size = sizeof adventure_codec,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_CODEC,
            .flags = KS_PLUGIN_EXACT | KS_PLUGIN_REWRITES,
            .name = "adventure",
            .summary = "Quest-n-Click saves, migrated and pruned by a catalogue of the content",
            .options = adventure_options,
            .stored_meta = (const char *const[]){"time", "summary", NULL},
            .open = adventure_open,
            .close = adventure_close,
            .check = adventure_check,
        },
    .extension = ".json",
    .kinds = KS_KINDS_ALL & ~KS_KIND_BYTES,
    .equality = KS_EQUAL_NUMBERS,
    .decode = adventure_decode,
    .encode = adventure_encode,
    .initial = adventure_initial,
    .recognise = adventure_recognise,
    .reason = adventure_reason,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(codec, adventure, adventure_codec)
