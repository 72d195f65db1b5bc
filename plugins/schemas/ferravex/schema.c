/* The schema `ferravex`: what its four types share. An instance is one of those types. */
#include "type.h"

#include <keepsake/compare.h>
#include <keepsake/schema.h>

#include <string.h>

static const struct ferravex_type *const types[] = {
    &ferravex_preferences,
    &ferravex_records,
    &ferravex_ghost,
    &ferravex_orchard,
};

static ks_status schema_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    const char *name = ks_value_get_text(options, "/type", "");
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(name, types[i]->name) == 0) {
            *self = (void *)types[i];
            return KS_OK;
        }
    }
    return ks_error_format(err, KS_CONFIG, NULL,
                           "type must be preferences, records, ghost or orchard, not \"%s\"", name);
}

static ks_status schema_initial(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    const struct ferravex_type *type = self;
    *value = type->initial();
    return *value ? KS_OK : KS_NO_MEMORY;
}

static ks_status report_migration(ks_call *call, uint64_t from, uint64_t to)
{
    ks_value *before = ks_value_new_u64(from), *after = ks_value_new_u64(to);
    ks_status status =
        before && after ? ks_call_change(call, "migrate", "", before, after) : KS_NO_MEMORY;
    ks_value_release(before);
    ks_value_release(after);
    return status;
}

/* A reported change makes the next write pin the old bytes, and with them any unlisted fields. */
static ks_status report_changes(ks_call *call, const struct ferravex_form *form)
{
    ks_value *changes;
    ks_status status =
        ks_value_diff(form->given, form->kept, KS_EQUAL_NUMBERS, &changes, form->err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(changes); i++) {
        const ks_value *change = ks_value_at(changes, i);
        const ks_value *from = ks_object_get(change, "from"), *to = ks_object_get(change, "to");
        const char *what = !from ? "add" : !to ? "drop" : "convert";
        status = ks_call_change(call, what, ks_value_get_text(change, "/at", ""), from, to);
    }
    ks_value_release(changes);
    return status;
}

/* If the codec stores no id or version, the save is taken to have the current ones. */
static ks_status schema_load(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    const struct ferravex_type *type = self;
    const ks_value *meta = *ks_call_meta(call);
    uint64_t id = ks_value_get_u64(meta, "/schema_id", type->schema_id);
    uint64_t version = ks_value_get_u64(meta, "/version", type->version);
    ks_status status = fxsv_check_type(id, version, type->schema_id, type->version, err);
    if (status != KS_OK)
        return status;

    bool tagged = ks_object_get(meta, FXSV_META) != NULL;
    struct ferravex_form form =
        ferravex_form_begin(*value, tagged ? FERRAVEX_FROM_FXSV : FERRAVEX_FROM_VALUE, NULL, err);
    type->read(&form, version);
    if (form.status == KS_OK && version < type->version)
        form.status = report_migration(call, version, type->version);
    if (form.status == KS_OK)
        form.status = report_changes(call, &form);
    return ferravex_form_end(&form, value);
}

/* Validate what a game made, and put it in the form that a load gives. */
static ks_status normalize(const struct ferravex_type *type, ks_value **value, ks_error **err)
{
    struct ferravex_form form = ferravex_form_begin(*value, FERRAVEX_FROM_VALUE, NULL, err);
    type->read(&form, type->version);
    if (!type->may_discard_others || !type->may_discard_others(*value))
        ferravex_refuse_others(&form);
    return ferravex_form_end(&form, value);
}

static ks_status schema_save(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    const struct ferravex_type *type = self;
    ks_value **meta = ks_call_meta(call);
    ks_status status = normalize(type, value, err);
    if (status == KS_OK)
        status = ks_object_put(meta, "schema_id", ks_value_new_u64(type->schema_id));
    if (status == KS_OK)
        status = ks_object_put(meta, "version", ks_value_new_u64(type->version));
    /* FXSV_META says that the fields are tagged. A copy into a codec with no tags must not keep it.
     */
    if (status == KS_OK && ks_object_get(*meta, FXSV_META))
        status = ks_object_remove(meta, FXSV_META);
    return status;
}

static uint64_t schema_max_bytes(void *self)
{
    return ((const struct ferravex_type *)self)->max_bytes;
}

static ks_status validate_no_args(void *self, ks_call *call, const ks_value *args, ks_error **err)
{
    struct ferravex_form form = ferravex_form_begin(args, FERRAVEX_FROM_VALUE, NULL, err);
    ferravex_refuse_others(&form);
    return ferravex_form_end(&form, NULL);
}

static ks_status schema_view(void *self, ks_call *call, const ks_value *args, const ks_value *value,
                             ks_value **view, ks_error **err)
{
    const struct ferravex_type *type = self;
    ks_value *fields = ks_value_retain(value);
    ks_status status = validate_no_args(self, call, args, err);
    if (status == KS_OK)
        status = normalize(type, &fields, err);
    if (status == KS_OK) {
        *view = type->view(fields);
        status = *view ? KS_OK : KS_NO_MEMORY;
    }
    ks_value_release(fields);
    return status;
}

static ks_status refuse_action(const struct ferravex_type *type, const char *action, ks_error **err)
{
    return ks_error_format(err, KS_MISUSE, NULL, "the type %s has no action \"%s\": use \"%s\"",
                           type->name, action, type->set ? "set" : "record");
}

static ks_status validate_set(void *self, ks_call *call, const ks_value *args, ks_error **err)
{
    const struct ferravex_type *type = self;
    return type->set ? KS_OK : refuse_action(type, "set", err);
}

static ks_status run_set(void *self, ks_call *call, const ks_value *args, ks_value **value,
                         ks_error **err)
{
    const struct ferravex_type *type = self;
    ks_status status = type->set(args, value, err);
    if (status == KS_OK)
        status = normalize(type, value, err);
    /* Ferravex looks at the generation before it looks at the value. */
    if (status == KS_INVALID && ferravex_field(*ks_call_meta(call), "generation") == UINT64_MAX)
        return ks_error_set(err, KS_TOO_LARGE, "generation_exhausted",
                            "no value can follow the last generation, except by a reset");
    return status;
}

static ks_status validate_record(void *self, ks_call *call, const ks_value *args, ks_error **err)
{
    return self == &ferravex_records ? ferravex_validate_attempt(args, err)
                                     : refuse_action(self, "record", err);
}

/* A game's working copy has not been validated. */
static ks_status run_record(void *self, ks_call *call, const ks_value *args, ks_value **value,
                            ks_error **err)
{
    ks_status status = normalize(self, value, err);
    return status == KS_OK ? ferravex_record(args, value, err) : status;
}

static const ks_action actions[] = {
    {"commit", "Write the value as it is, in the current version. No arguments.",
     KS_ACTION_ALWAYS_WRITES, validate_no_args},
    {"reset", "Start again from the default, even over a refused save. No arguments.",
     KS_ACTION_RESETS, validate_no_args},
    {"set", "Store a whole view; for preferences, any of its members. Not for records.",
     KS_ACTION_ALWAYS_WRITES, validate_set, run_set},
    {"record", "Add an attempt to records: id, context, score, and time_us for a win.", 0,
     validate_record, run_record},
    {NULL},
};

static const ks_option options[] = {
    {"type", KS_KIND_TEXT, KS_OPTION_REQUIRED,
     "Which save: preferences, records, ghost or orchard."},
    {NULL},
};

static const ks_schema schema = {
    .plugin =
        {
            .size = sizeof schema,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_SCHEMA,
            .flags = KS_PLUGIN_EXACT,
            .name = "ferravex",
            .summary = "Ferravex's typed saves: preferences, records, ghost and orchard",
            .options = options,
            .open = schema_open,
        },
    .initial = schema_initial,
    .load = schema_load,
    .save = schema_save,
    .max_bytes = schema_max_bytes,
    .actions = actions,
    .view = schema_view,
};

KS_PLUGIN_ENTRY(schema, ferravex, schema)
