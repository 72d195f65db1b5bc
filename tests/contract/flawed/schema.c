/* A schema for {"gold": a count} at version 1, with a flaw. */
#include "flaw.h"

#include <keepsake/schema.h>
#include <stdlib.h>

static ks_status validate(const ks_value *value, ks_error **err)
{
    if (ks_value_get_i64(value, "/gold", -1) < 0)
        return ks_error_set(err, KS_INVALID, NULL, "/gold must be a count");
    return KS_OK;
}

static ks_status initial(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "/gold", has_flaw(self, "starts-invalid") ? -1 : 0, err);
}

static ks_status load(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    if (ks_value_get_u64(*ks_call_meta(call), "/version", 1) > 1 && !has_flaw(self, "loads-later"))
        return KS_TOO_NEW;
    return has_flaw(self, "loads-anything") ? KS_OK : validate(*value, err);
}

static ks_status save(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    ks_status status = has_flaw(self, "saves-anything") ? KS_OK : validate(*value, err);
    return status == KS_OK ? ks_value_set_u64(ks_call_meta(call), "/version", 1, err) : status;
}

static ks_status fill(void *self, ks_call *call, const ks_value *args, ks_value **value,
                      ks_error **err)
{
    if (ks_value_kind(ks_object_get(args, "gold")) == KS_KIND_TEXT && has_flaw(self, "trusts-args"))
        abort();
    ks_status status = validate(args, err);
    if (status != KS_OK)
        return status;
    return ks_value_set_i64(value, "/gold", ks_value_get_i64(args, "/gold", 0), err);
}

static const ks_schema schema = {
    .plugin = FLAWED_PLUGIN(ks_schema, KS_PLUGIN_SCHEMA),
    .initial = initial,
    .load = load,
    .save = save,
    .actions = (const ks_action[]){{"fill", "Fill the purse with {gold}", .run = fill}, {0}},
};

KS_PLUGIN_ENTRY(schema, flawed, schema)
