/* Changing a save that decodes, before its schema has the chance to refuse it. */
#include "repair.h"

ks_status load_unchecked(const struct wiring *wiring, struct formats candidates, ks_call *call,
                         ks_span bytes, ks_value **value, const struct format **used,
                         ks_error **err)
{
    struct wiring unchecked = *wiring;
    unchecked.schema = (struct instance){0};
    unchecked.check = NULL;
    return load_file(&unchecked, candidates, call, bytes, value, used, err);
}

/* Migrate with no validation. KS_INVALID, leaving no trace, if that cannot be done. */
static ks_status upgrade(const struct wiring *wiring, ks_call *call, ks_value **value,
                         ks_error **err)
{
    const ks_schema_upgrade *extension = instance_extension(&wiring->schema, KS_EXTENSION_UPGRADE);
    if (!extension)
        return KS_INVALID;
    struct wiring unchecked = *wiring;
    unchecked.check = NULL;

    ks_value **variables[] = {value, &call->meta, &call->changes, &call->warnings};
    ks_value *before[COUNT(variables)];
    for (size_t i = 0; i < COUNT(variables); i++)
        before[i] = ks_value_retain(*variables[i]);
    ks_status status = validate(&unchecked, extension->upgrade, call, value, err);
    for (size_t i = 0; i < COUNT(variables); i++) {
        if (status != KS_OK)
            value_assign(variables[i], before[i]);
        ks_value_release(before[i]);
    }
    return status;
}

static ks_status run_mending(const struct wiring *wiring, struct mending mending, ks_value **value,
                             ks_error **err)
{
    TRY(wiring_error(wiring, mending.run(mending.user, value, err), err));
    return *value ? KS_OK : KS_NO_MEMORY;
}

ks_status mend_value(const struct wiring *wiring, ks_call *call, struct mending mending,
                     ks_value **value, ks_error **err)
{
    if (mending.run) {
        ks_status status = upgrade(wiring, call, value, err);
        if (status != KS_INVALID)
            return status == KS_OK ? run_mending(wiring, mending, value, err) : status;
        error_clear(err);
        TRY(run_mending(wiring, mending, value, err));
    }
    return validate(wiring, wiring_schema(wiring)->load, call, value, err);
}
