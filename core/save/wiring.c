/* From a slot's definition to its open plugins, its locations and its default. */
#include "save.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const ks_schema *wiring_schema(const struct wiring *wiring)
{
    static const ks_schema none = {.plugin.flags = KS_PLUGIN_EXACT};
    return wiring->schema.module ? &wiring->schema.module->schema : &none;
}

struct formats wiring_formats(const struct wiring *wiring, const struct location *location)
{
    return (struct formats){wiring->formats, wiring->formats + wiring->format_count, location};
}

ks_status wiring_error(const struct wiring *wiring, ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "slot \"%s\"", wiring->slot.text);
}

/* A codec may have its own reason for a bad name. Ask that of the slot that was meant. */
static ks_status name_error(struct host *host, const char *key, const char *name, ks_error **err)
{
    const ks_value *slots = manifest_slots(&host->manifest);
    if (is_slot_name(name))
        return fail_unknown(err, KS_MISUSE, "slot", name, slots);

    ks_status status = slot_name_check(name, KS_MISUSE, err);
    const char *codec =
        key ? reference_name(ks_value_get(ks_object_get(slots, key), "/codec")) : NULL;
    const struct module *module;
    if (codec && loader_find(&host->loader, KS_PLUGIN_CODEC, codec, &module, NULL) == KS_OK &&
        module->codec.reason)
        error_default_reason(err, module->codec.reason(KS_STEP_NAME, status));
    return status;
}

/* Which locations are the same is settled here, so that the rest can compare pointers. */
static ks_status add_format(struct wiring *wiring, struct stores *stores, ks_call *call,
                            const struct scope *scope, const ks_value *keys, ks_error **err)
{
    struct location *added = &wiring->locations[wiring->location_count], *same = wiring->locations;
    ks_status status = location_open(added, stores, call, scope, keys, err);
    while (status == KS_OK && strcmp(text_of(same->address), text_of(added->address)) != 0)
        same++;
    if (status == KS_OK && same == added)
        wiring->location_count++;
    else
        location_close(added);
    TRY(status);

    struct format *format = &wiring->formats[wiring->format_count++];
    format->location = same;
    status = format_open(format, call, scope, keys, err);
    return manifest_error(scope->manifest, "slots", scope->slot, status, err);
}

/* A wiring whose store this platform lacks is left out, so that the next one serves. */
static ks_status open_formats(struct wiring *wiring, struct stores *stores, ks_call *call,
                              const struct scope *scope, const ks_value *definition, ks_error **err)
{
    size_t count = definition_count(definition);
    wiring->formats = calloc(count, sizeof *wiring->formats);
    wiring->locations = calloc(count, sizeof *wiring->locations);
    if (!wiring->formats || !wiring->locations)
        return KS_NO_MEMORY;

    for (size_t i = 0; i < count; i++) {
        size_t opened = wiring->format_count;
        ks_value *keys;
        ks_status status = definition_keys(definition, i, &keys);
        if (status == KS_OK)
            status = add_format(wiring, stores, call, scope, keys, err);
        ks_value_release(keys);
        bool lacks_store = status == KS_UNSUPPORTED && wiring->format_count == opened;
        if (!lacks_store || (opened == 0 && i + 1 == count))
            TRY(status);
        else if (i == 0)
            TRY(ks_call_warn_at(call, NULL, "%s; slot \"%s\" uses its former wiring",
                                ks_error_message(*err), scope->slot));
        error_clear(err);
    }
    return KS_OK;
}

static void set_limits(struct wiring *wiring, const ks_value *definition)
{
    const ks_schema *schema = wiring_schema(wiring);
    uint64_t limit = tighter(ks_value_get_u64(definition, "/max_bytes", 0),
                             schema->max_bytes ? schema->max_bytes(wiring->schema.self) : 0);
    for (size_t i = 0; i < wiring->format_count; i++) {
        struct format *format = &wiring->formats[i];
        format_limit(format, limit);
        if (format->limits[format->count - 1] > wiring->max_stored)
            wiring->max_stored = format->limits[format->count - 1];
    }
}

/* Where room is short, backups that are spread out would crowd out other slots' saves. */
static void set_backups(struct wiring *wiring, const ks_value *definition)
{
    const struct instance *backend = &wiring->locations->store->instance;
    const ks_backend_backups *backups = instance_extension(backend, KS_EXTENSION_BACKUPS);
    wiring->retention = (struct retention){
        (uint32_t)ks_value_get_u64(definition, "/history", backups ? backups->history : 0),
        ks_value_get_bool(definition, "/spread", !instance_extension(backend, KS_EXTENSION_QUOTA)),
    };
    bool has_room = format_header(wiring->formats) && format_stores(wiring->formats, "order");
    wiring->notes_order =
        !has_room && (wiring->retention.newest > 0 || ks_object_get(definition, "rotate"));
}

/* A default that could never be saved is a mistake best found at once. */
static ks_status take_default(struct wiring *wiring, ks_call *call, const ks_value *given,
                              ks_error **err)
{
    ks_buffer bytes = {0};
    wiring->initial = ks_value_retain(given);
    ks_status status = stamp_meta(wiring, call, NULL, 1);
    if (status == KS_OK)
        status = validate(wiring, wiring_schema(wiring)->save, call, &wiring->initial, err);
    if (status == KS_OK)
        status = format_encode(wiring->formats, call, wiring->initial, &bytes, err);
    ks_buffer_free(&bytes);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_error_prefix(err, KS_CONFIG, "%s: the default cannot be saved",
                           text_of(call->host->manifest.label));
}

static ks_status make_default(struct wiring *wiring, ks_call *call, ks_error **err)
{
    const ks_codec *codec = format_codec(wiring->formats);
    ks_value *value = NULL;
    if (wiring_schema(wiring)->initial)
        TRY(wiring_schema(wiring)->initial(wiring->schema.self, call, &value, err));
    else if (codec->initial)
        TRY(codec->initial(wiring->formats->stages->self, call, &value, err));
    else
        value = ks_value_new_object();
    wiring->initial = value;
    return value ? KS_OK : KS_NO_MEMORY;
}

static ks_status assemble(struct wiring *wiring, struct stores *stores, ks_call *call,
                          const struct scope *scope, const ks_value *definition, ks_error **err)
{
    wiring->stores = stores;
    wiring->create = ks_value_get_bool(definition, "/create", false);
    wiring->recover = ks_value_get_bool(definition, "/recover", false);
    wiring->overwrites_conflicts =
        !strcmp(ks_value_get_text(definition, "/on_conflict", ""), "overwrite");
    wiring->no_meta = ks_value_new_object();
    wiring->no_changes = ks_value_new_array();
    if (!wiring->no_meta || !wiring->no_changes)
        return KS_NO_MEMORY;

    TRY(open_formats(wiring, stores, call, scope, definition, err));
    set_backups(wiring, definition);
    format_use(wiring->formats, call);
    value_assign(&call->meta, wiring->no_meta);
    ks_status status = reference_open(call, scope, KS_PLUGIN_SCHEMA,
                                      ks_object_get(definition, "schema"), &wiring->schema, err);
    TRY(manifest_error(scope->manifest, "slots", scope->slot, status, err));
    wiring->losses = instance_extension(&wiring->schema, KS_EXTENSION_LOSSES);
    wiring->merge = instance_extension(&wiring->schema, KS_EXTENSION_MERGE);
    set_limits(wiring, definition);

    const ks_value *given = ks_object_get(definition, "default");
    if (given)
        TRY(take_default(wiring, call, given, err));
    else
        TRY(format_error(wiring->formats, KS_STEP_VALIDATE, make_default(wiring, call, err), err));

    status = sharing_check(wiring, stores, call, scope->key, false, err);
    if (status == KS_OK)
        status = formats_check(wiring, call, err);
    return manifest_error(scope->manifest, "slots", scope->key, status, err);
}

ks_status wiring_open(struct wiring *wiring, struct stores *stores, ks_call *call, const char *name,
                      const ks_value *overrides, ks_error **err)
{
    *wiring = (struct wiring){0};
    const struct manifest *manifest = &call->host->manifest;
    struct name key;
    bool is_known = manifest_find_key(manifest, name, &key);
    if (!is_known || !is_slot_name(name))
        return name_error(call->host, is_known ? key.text : NULL, name, err);
    snprintf(wiring->slot.text, sizeof wiring->slot.text, "%s", name);

    ks_value *definition;
    struct scope scope = {manifest, call->provided, wiring->slot.text, key.text};
    ks_status status = manifest_slot(manifest, key.text, overrides, &definition, err);
    if (status == KS_OK)
        status = assemble(wiring, stores, call, &scope, definition, err);
    ks_value_release(definition);
    call->stage_count = 0; /* The call may outlive the wiring. */
    return status;
}

void wiring_leave(struct wiring *wiring, ks_call *call)
{
    wiring_close(wiring);
    call->stage_count = 0;
}

void wiring_close(struct wiring *wiring)
{
    ks_value_release(wiring->no_changes);
    ks_value_release(wiring->no_meta);
    ks_value_release(wiring->initial);
    instance_close(&wiring->schema);
    while (wiring->heirs) {
        struct heir *heir = wiring->heirs;
        wiring->heirs = heir->next;
        location_close(&heir->present);
        free(heir);
    }
    for (size_t i = 0; i < wiring->format_count; i++)
        format_close(&wiring->formats[i]);
    for (size_t i = 0; i < wiring->location_count; i++)
        location_close(&wiring->locations[i]);
    free(wiring->formats);
    free(wiring->locations);
}
