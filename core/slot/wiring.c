#include "wiring.h"

#include "base/base.h"
#include "context.h"
#include "convert.h"
#include "manifest/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const ks_schema *wiring_schema(const struct wiring *wiring)
{
    static const ks_schema none = {.plugin.flags = KS_PLUGIN_EXACT};
    return wiring->schema.module ? &wiring->schema.module->schema : &none;
}

bool wiring_is_new_place(const struct wiring *wiring, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (route_shares_place(&wiring->routes[i], &wiring->routes[index]))
            return false;
    return true;
}

/* The format's word for a bad name comes from the slot that the name was meant for, if any. */
static ks_status fail_name(ks_context *context, const char *key, const char *name, ks_error **err)
{
    const ks_value *slots = manifest_slots(&context->manifest);
    if (is_slot_name(name))
        return fail_unknown(err, KS_MISUSE, "slot", name, slots);

    ks_status status = slot_name_check(name, KS_MISUSE, err);
    const char *codec =
        key ? reference_name(ks_value_get(ks_object_get(slots, key), "/codec")) : NULL;
    const struct module *module;
    if (codec && loader_find(&context->loader, KS_PLUGIN_CODEC, codec, &module, NULL) == KS_OK &&
        module->codec.reason)
        error_default_reason(err, module->codec.reason(KS_STEP_NAME, status));
    return status;
}

static ks_status add_route(struct wiring *wiring, ks_call *call, const struct scope *scope,
                           const ks_value *definition, size_t index, ks_error **err)
{
    ks_value *keys;
    ks_status status = route_keys(definition, index, &keys);
    if (status == KS_OK)
        status = route_open(&wiring->routes[wiring->route_count], call, scope, keys, err);
    wiring->route_count += status == KS_OK;
    ks_value_release(keys);
    return status;
}

/* A route whose store this platform lacks is left out, so that the next one serves. */
static ks_status open_routes(struct wiring *wiring, ks_call *call, const struct scope *scope,
                             const ks_value *definition, ks_error **err)
{
    size_t count = route_count(definition);
    wiring->routes = calloc(count, sizeof *wiring->routes);
    if (!wiring->routes)
        return KS_NO_MEMORY;

    for (size_t i = 0; i < count; i++) {
        ks_status status = add_route(wiring, call, scope, definition, i, err);
        if (status == KS_UNSUPPORTED && (wiring->route_count > 0 || i + 1 < count)) {
            status = i > 0 ? KS_OK
                           : list_format(&call->warnings, "%s; slot \"%s\" uses its former wiring",
                                         ks_error_message(*err), wiring->slot);
            status = error_ensure(err, status);
        }
        TRY(status);
    }
    return KS_OK;
}

static void set_limits(struct wiring *wiring, const ks_value *definition)
{
    const ks_schema *schema = wiring_schema(wiring);
    uint64_t schema_limit = schema->max_bytes ? schema->max_bytes(wiring->schema.self) : 0;
    for (size_t i = 0; i < wiring->route_count; i++) {
        struct route *route = &wiring->routes[i];
        route_limit(route, ks_value_get_u64(definition, "/max_bytes", 0), schema_limit);
        if (route->limits[route->filter_count] > wiring->max_stored)
            wiring->max_stored = route->limits[route->filter_count];
    }
}

/* A default that could never be saved is a mistake best found at once. */
static ks_status take_default(struct wiring *wiring, ks_call *call, const ks_value *given,
                              ks_error **err)
{
    ks_buffer bytes = {0};
    wiring->initial = ks_value_retain(given);
    value_assign(&call->meta, wiring->no_meta);
    ks_status status = convert_stamp(call, 1);
    if (status == KS_OK)
        status = convert_vet(wiring, call, &wiring->initial, err);
    if (status == KS_OK)
        status = route_encode(wiring->routes, call, wiring->initial, &bytes, err);
    ks_buffer_free(&bytes);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_error_prefix(err, KS_CONFIG, "%s: the default cannot be saved",
                           text_of(call->context->manifest.label));
}

static ks_status make_default(struct wiring *wiring, ks_call *call, ks_error **err)
{
    const struct instance *codec = &wiring->routes->codec;
    ks_value *value = NULL;
    if (wiring_schema(wiring)->initial)
        TRY(wiring_schema(wiring)->initial(wiring->schema.self, call, &value, err));
    else if (codec->module->codec.initial)
        TRY(codec->module->codec.initial(codec->self, call, &value, err));
    else
        value = ks_value_new_object();
    wiring->initial = value;
    return value ? KS_OK : KS_NO_MEMORY;
}

static ks_status assemble(struct wiring *wiring, ks_call *call, const struct scope *scope,
                          const ks_value *definition, ks_error **err)
{
    wiring->history = (uint32_t)ks_value_get_u64(definition, "/history", 0);
    wiring->create = ks_value_get_bool(definition, "/create", false);
    wiring->recover = ks_value_get_bool(definition, "/recover", false);
    wiring->overwrites = !strcmp(ks_value_get_text(definition, "/on_conflict", ""), "overwrite");
    wiring->no_meta = ks_value_new_object();
    wiring->no_changes = ks_value_new_array();
    if (!wiring->no_meta || !wiring->no_changes)
        return KS_NO_MEMORY;

    TRY(open_routes(wiring, call, scope, definition, err));
    call->route = wiring->routes;
    value_assign(&call->meta, wiring->no_meta);
    const ks_value *schema = ks_object_get(definition, "schema");
    if (schema) {
        ks_status status =
            reference_open(call, scope, KS_PLUGIN_SCHEMA, schema, &wiring->schema, err);
        TRY(manifest_blame(scope->manifest, "slots", wiring->slot, status, err));
    }
    set_limits(wiring, definition);

    const ks_value *given = ks_object_get(definition, "default");
    if (given)
        return take_default(wiring, call, given, err);
    return route_blame(wiring->routes, KS_STEP_VALIDATE, make_default(wiring, call, err), err);
}

ks_status wiring_open(struct wiring *wiring, ks_call *call, const char *name,
                      const ks_value *overrides, ks_error **err)
{
    *wiring = (struct wiring){0};
    ks_context *context = call->context;
    const char *key = manifest_slot_key(&context->manifest, name);
    if (!key || !is_slot_name(name))
        return fail_name(context, key, name, err);
    snprintf(wiring->slot, sizeof wiring->slot, "%s", name);

    ks_value *definition;
    struct scope scope = {&context->manifest, call->provided, wiring->slot,
                          family_match(key, name)};
    ks_status status = manifest_slot(context, key, overrides, &definition, err);
    if (status == KS_OK)
        status = assemble(wiring, call, &scope, definition, err);
    ks_value_release(definition);
    return status;
}

void wiring_close(struct wiring *wiring)
{
    ks_value_release(wiring->no_changes);
    ks_value_release(wiring->no_meta);
    ks_value_release(wiring->initial);
    instance_close(&wiring->schema);
    for (size_t i = 0; i < wiring->route_count; i++)
        route_close(&wiring->routes[i]);
    free(wiring->routes);
}

static ks_value *name_of(const struct instance *instance)
{
    return instance->module ? ks_value_new_text(instance->module->plugin.name)
                            : ks_value_new_null();
}

static ks_value *action_names(const ks_action *action)
{
    ks_value *names = ks_value_new_array();
    for (; names && action && action->name; action++)
        if (ks_array_append(&names, ks_value_new_text(action->name)) != KS_OK)
            value_assign(&names, NULL);
    return names;
}

ks_value *wiring_describe(const struct wiring *wiring)
{
    const struct route *route = wiring->routes;
    ks_value *filters[MOST_FILTERS] = {0};
    for (size_t i = 0; i < route->filter_count; i++)
        filters[i] = name_of(&route->filters[i]);

    ks_member members[] = {
        {"slot", ks_value_new_text(wiring->slot)},
        {"store", ks_value_new_text(route->store->name)},
        {"name", ks_value_retain(route->name)},
        {"backend", name_of(&route->store->instance)},
        {"codec", name_of(&route->codec)},
        {"filters", ks_value_new_items(filters, route->filter_count)},
        {"schema", name_of(&wiring->schema)},
        {"actions", action_names(wiring_schema(wiring)->actions)},
        {"equality", ks_value_new_u64(route->codec.module->codec.equality)},
        {"max_bytes", ks_value_new_u64(route->limits[0])},
        {"transient", ks_value_new_bool(route->store->backend->durability == KS_DURABILITY_NONE)},
    };
    return ks_value_new_members(members, COUNT(members));
}
