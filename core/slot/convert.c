#include "convert.h"

#include "base/base.h"
#include "platform/platform.h"

ks_status convert_check(const struct wiring *wiring, const ks_value *value, ks_error **err)
{
    if (!wiring->check)
        return KS_OK;
    ks_status status = wiring->check(wiring->check_user, value, err);
    return route_blame(wiring->routes, KS_STEP_VALIDATE, status == KS_MISSING ? KS_INVALID : status,
                       err);
}

typedef ks_status schema_fn(void *self, ks_call *call, ks_value **value, ks_error **err);

static ks_status validate(const struct wiring *wiring, schema_fn *step, ks_call *call,
                          ks_value **value, ks_error **err)
{
    ks_status status = step ? step(wiring->schema.self, call, value, err) : KS_OK;
    if (status == KS_OK && !*value)
        status = KS_NO_MEMORY;
    /* A migration that misses a place must not pass for a missing save. */
    TRY(route_blame(wiring->routes, KS_STEP_VALIDATE, status == KS_MISSING ? KS_INVALID : status,
                    err));
    return convert_check(wiring, *value, err);
}

/* A failed attempt leaves no trace, since another route may yet succeed. */
static ks_status load_by(const struct wiring *wiring, const struct route *route, ks_call *call,
                         ks_span bytes, ks_value **value, ks_error **err)
{
    ks_value *warnings = ks_value_retain(call->warnings);
    value_assign(&call->meta, wiring->no_meta);
    value_assign(&call->changes, NULL);

    ks_status status = route_decode(route, call, bytes, value, err);
    if (status == KS_OK)
        status = validate(wiring, wiring_schema(wiring)->load, call, value, err);
    if (call->lost_a_report)
        status = error_no_memory(err);
    if (status != KS_OK) {
        value_assign(value, NULL);
        value_assign(&call->warnings, warnings);
    }
    ks_value_release(warnings);
    return status;
}

/* Whether a route's verdict leaves room for the bytes to be another route's. */
static bool is_unrecognised(ks_status status)
{
    return status == KS_FOREIGN || status == KS_DAMAGED || status == KS_TOO_LARGE;
}

ks_status convert_load(const struct wiring *wiring, ks_call *call, const struct route *place,
                       ks_span bytes, ks_value **value, const struct route **used, ks_error **err)
{
    *value = NULL;
    ks_status verdict = KS_FOREIGN;
    const struct route *refuser = NULL;
    for (size_t i = 0; i < wiring->route_count && is_unrecognised(verdict); i++) {
        const struct route *route = &wiring->routes[i];
        if (place && !route_shares_place(route, place))
            continue;
        ks_error *error = NULL;
        ks_status status = load_by(wiring, route, call, bytes, value, &error);
        /*
         * The first route's refusal stands unless a later one recognises the bytes. Were any
         * "damaged" to replace "foreign", recovery would set aside a save that may be sound.
         */
        bool is_owner = refuser && status == KS_DAMAGED &&
                        route_recognises(route, call->purpose, bytes) &&
                        !route_recognises(refuser, call->purpose, bytes);
        if (!refuser || is_owner || (!is_unrecognised(status) && status != KS_MISSING)) {
            refuser = route;
            error_clear(err);
            verdict = error_share(err, error);
            if (used)
                *used = route;
        }
        ks_error_free(error);
    }
    return verdict;
}

ks_status convert_load_file(const struct wiring *wiring, ks_call *call, ks_span bytes,
                            ks_value **value, const struct route **used, ks_error **err)
{
    ks_status status = convert_load(wiring, call, NULL, bytes, value, used, err);
    if (status != KS_MISSING)
        return status;
    status = ks_error_set(err, KS_DAMAGED, NULL, "the file is blank");
    return route_blame(wiring->routes, KS_STEP_DECODE, status, err);
}

ks_status convert_stamp(ks_call *call, uint64_t generation)
{
    TRY(ks_object_put(&call->meta, "generation", ks_value_new_u64(generation)));
    return ks_object_put(&call->meta, "time", ks_value_new_i64(clock_unix_ms()));
}

ks_status convert_vet(const struct wiring *wiring, ks_call *call, ks_value **value, ks_error **err)
{
    call->route = wiring->routes;
    return validate(wiring, wiring_schema(wiring)->save, call, value, err);
}

bool convert_is_exact(const struct wiring *wiring)
{
    return route_is_exact(wiring->routes) && wiring_schema(wiring)->plugin.flags & KS_PLUGIN_EXACT;
}

static ks_status compare_loaded(const struct route *route, const ks_value *value,
                                const ks_value *loaded, ks_error **err)
{
    ks_value *differences;
    TRY(ks_value_diff(value, loaded, route->codec.module->codec.equality, &differences, err));
    ks_status status = KS_OK;
    if (ks_value_count(differences) > 0)
        status = ks_error_format(err, KS_INVALID, NULL, "\"%s\" would not load back as it is",
                                 ks_value_get_text(differences, "/0/at", ""));
    ks_value_release(differences);
    return route_blame(route, KS_STEP_ENCODE, status, err);
}

ks_status convert_finish(const struct wiring *wiring, ks_call *call, const ks_value *value,
                         ks_buffer *bytes, ks_error **err)
{
    TRY(route_wrap(wiring->routes, call, bytes, err));
    if (convert_is_exact(wiring))
        return KS_OK;

    ks_call trial;
    ks_value *loaded;
    call_begin_with(&trial, call->context, call->purpose, call->provided);
    ks_status status = load_by(wiring, wiring->routes, &trial, ks_buffer_span(bytes), &loaded, err);
    if (status == KS_OK)
        status = compare_loaded(wiring->routes, value, loaded, err);
    else if (status != KS_NO_MEMORY)
        status = ks_error_prefix(err, KS_INVALID, "the new save would not load");
    ks_value_release(loaded);
    call_end(&trial);
    return status;
}
