/* The schema for any game: defaults, validation and migrations, all given as data. */
#include "ruleset.h"

#include <stdlib.h>
#include <string.h>

struct instance {
    struct arena arena;
    struct ruleset rules;
};

static void close_rules(void *self)
{
    struct instance *instance = self;
    rules_arena_free(&instance->arena);
    free(instance);
}

static ks_status open_rules(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    struct instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return KS_NO_MEMORY;
    struct reader reader = {&instance->arena, err};
    struct source source = {rules_keep(&reader, ks_value_retain(options)), .top = true};
    rules_read(&reader, &source, NULL, &instance->rules);

    if (reader.status == KS_OK)
        *self = instance;
    else
        close_rules(instance);
    return reader.status;
}

static const struct ruleset *rules_in(const void *self)
{
    return &((const struct instance *)self)->rules;
}

static ks_status initial(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    const struct shape *shape = rules_in(self)->shape;
    ks_value *fresh = shape && shape->fresh ? ks_value_retain(shape->fresh) : ks_value_new_object();
    struct run run = {TASK_START, call, err};
    ks_status status = fresh ? rules_apply(&run, rules_in(self), &fresh) : KS_NO_MEMORY;
    if (status == KS_OK)
        *value = fresh;
    else
        ks_value_release(fresh);
    return status;
}

static ks_status load(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    return rules_apply(&(struct run){TASK_LOAD, call, err}, rules_in(self), value);
}

static ks_status upgrade(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    struct run run = {TASK_LOAD, call, err, .only_migrates = true};
    return rules_apply(&run, rules_in(self), value);
}

static ks_status save(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    return rules_apply(&(struct run){TASK_SAVE, call, err}, rules_in(self), value);
}

/* `*stale` is the caller's to release, even after a failure. */
static ks_status list_stale_ids(void *self, ks_call *call, const ks_value *value, ks_value **stale,
                                ks_error **err)
{
    *stale = ks_value_new_array();
    ks_value *copy = ks_value_retain(value);
    struct run run = {TASK_LIST_STALE, call, err, .stale = stale};
    ks_status status = *stale ? rules_apply(&run, rules_in(self), &copy) : KS_NO_MEMORY;
    ks_value_release(copy);
    return status;
}

static ks_status check(void *self, ks_call *call, ks_error **err)
{
    ks_value *fresh = NULL, *stale = NULL;
    ks_status status = rules_check(rules_in(self), call, NULL);
    /* The rules need not make a valid value by themselves, since the slot may have a default. */
    ks_status made = initial(self, call, &fresh, NULL);
    if (status == KS_OK && made != KS_INVALID)
        status = made == KS_OK ? list_stale_ids(self, call, fresh, &stale, err) : made;
    for (size_t i = 0; i < ks_value_count(stale) && status == KS_OK; i++)
        status = ks_call_fault_at(call, NULL, "the default of %s is the stale id \"%s\"",
                                  ks_value_get_text(ks_value_at(stale, i), "/at", ""),
                                  ks_value_get_text(ks_value_at(stale, i), "/id", ""));
    ks_value_release(stale);
    ks_value_release(fresh);
    return status;
}

static ks_status view(void *self, ks_call *call, const ks_value *args, const ks_value *value,
                      ks_value **result, ks_error **err)
{
    if (ks_value_count(args) > 0)
        return ks_error_format(err, KS_INVALID, NULL, "the view takes no arguments");

    ks_value *unknown, *stale = NULL;
    ks_status status = rules_unknown_sections(rules_in(self), call, value, &unknown, err);
    if (status == KS_OK)
        status = list_stale_ids(self, call, value, &stale, err);
    if (status != KS_OK) {
        ks_value_release(unknown);
        ks_value_release(stale);
        return status;
    }
    *result =
        ks_value_new_members((ks_member[]){{"unknown_sections", unknown}, {"stale_ids", stale}}, 2);
    return *result ? KS_OK : KS_NO_MEMORY;
}

static ks_status validate_purge_args(void *self, ks_call *call, const ks_value *args,
                                     ks_error **err)
{
    const ks_value *names = ks_object_get(args, "sections");
    bool valid = ks_value_count(args) == (ks_value_kind(names) == KS_KIND_ARRAY);
    for (size_t i = 0; i < ks_value_count(names); i++)
        valid &= ks_value_kind(ks_value_at(names, i)) == KS_KIND_TEXT;
    if (valid)
        return KS_OK;
    return ks_error_format(err, KS_INVALID, NULL,
                           "the only argument of purge is \"sections\", an array of names");
}

static ks_status purge(void *self, ks_call *call, const ks_value *args, ks_value **value,
                       ks_error **err)
{
    return rules_purge_sections(rules_in(self), call, ks_object_get(args, "sections"), value, err);
}

static ks_status report_losses(void *self, ks_call *call, const ks_value *stored,
                               const ks_value *next, ks_error **err)
{
    return rules_report_losses(&(struct run){TASK_SAVE, call, err}, rules_in(self), stored, next);
}

static bool has_merge_rules(void *self)
{
    return rules_can_merge(rules_in(self));
}

static ks_status settle(void *self, ks_call *call, const ks_merge_place *place, ks_value **merged,
                        ks_error **err)
{
    return rules_settle(rules_in(self), call, place, merged, err);
}

static const void *find_extension(const char *name)
{
    static const ks_schema_losses losses = {report_losses};
    static const ks_schema_merge merge = {has_merge_rules, settle};
    static const ks_schema_upgrade upgrading = {upgrade};
    if (strcmp(name, KS_EXTENSION_MERGE) == 0)
        return &merge;
    if (strcmp(name, KS_EXTENSION_UPGRADE) == 0)
        return &upgrading;
    return strcmp(name, KS_EXTENSION_LOSSES) == 0 ? &losses : NULL;
}

static const ks_action actions[] = {
    {"purge", "Remove the unknown sections, or only those named in \"sections\"", 0,
     validate_purge_args, purge},
    {NULL},
};

static const ks_option options[] = {
    {"shape", KS_KIND_OBJECT | KS_KIND_BOOL, KS_OPTION_JSON_FILE,
     "Types, ranges and defaults, as JSON Schema; by default anything goes"},
    {"version", KS_KINDS_INTEGER, 0,
     "The version that this game writes; by default saves have none"},
    {"version_at", KS_KIND_TEXT, 0,
     "Where the value holds its version; by default the header does, or else /$version"},
    {"unversioned", KS_KINDS_INTEGER, 0,
     "The version that a save with none counts as; by default 1, where that is safe"},
    {"oldest", KS_KINDS_INTEGER, 0, "The oldest version that must still load; by default 1"},
    {"migrations", KS_KIND_ARRAY, KS_OPTION_JSON_FILE,
     "One step for each version after the oldest"},
    {"references", KS_KIND_ARRAY, KS_OPTION_JSON_FILE,
     "Where the save has ids of content, and what to do with a stale one"},
    {"content", KS_KIND_OBJECT, KS_OPTION_JSON_FILE, "Lists of ids, by name"},
    {"provided", KS_KIND_ARRAY, 0, "The names of the lists of ids that the running game provides"},
    {"merge", KS_KIND_OBJECT, KS_OPTION_JSON_FILE,
     "What becomes of each place that two machines have both changed"},
    {"sections", KS_KIND_OBJECT, KS_OPTION_JSON_FILE,
     "Parts with rules and a version of their own, such as those of mods"},
    {NULL},
};

static const ks_schema schema = {
    .plugin =
        {
            .size = sizeof schema,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_SCHEMA,
            .flags = KS_PLUGIN_EXACT,
            .name = "rules",
            .summary = "Defaults, validation and migrations for any game, written in the manifest",
            .options = options,
            .open = open_rules,
            .close = close_rules,
            .check = check,
        },
    .initial = initial,
    .load = load,
    .save = save,
    .actions = actions,
    .view = view,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(schema, rules, schema)
