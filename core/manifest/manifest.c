#include "manifest.h"

#include "base/base.h"
#include "context.h"
#include "merge.h"
#include "names.h"
#include "options.h"
#include "platform/platform.h"
#include "shape.h"

#include <keepsake/json.h>

#include <string.h>

enum { LARGEST_FILE = 64 * 1024 * 1024 };

static ks_status parse(const char *path, const char *text, ks_value **value, ks_error **err)
{
    static const ks_json_style style = {.size = sizeof style, .flags = KS_JSON_BYTES};
    if (text)
        return ks_json_read(ks_span_of(text), &style, value, NULL, err);

    ks_buffer bytes = {0};
    ks_status status = file_read(path, LARGEST_FILE, &bytes, err);
    if (status == KS_TOO_LARGE)
        status = ks_error_set(err, status, NULL, "it is larger than 64 MiB");
    if (status == KS_OK)
        status = ks_json_read(ks_buffer_span(&bytes), &style, value, NULL, err);
    ks_buffer_free(&bytes);
    return status;
}

ks_status manifest_parse(const char *path, const char *text, ks_value **value, ks_error **err)
{
    *value = NULL;
    ks_status status = parse(path, text, value, err);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_error_prefix(err, KS_CONFIG, "%s", path);
}

/* Fixed now, so that a game may change its current folder later. */
static ks_status find_folder(struct manifest *manifest, const char *path, ks_error **err)
{
    ks_buffer folder = {0};
    ks_status status = path_absolute(path ? path : "keepsake.json", &folder, err);
    while (folder.size > 0 && !strchr(platform.separators, folder.data[folder.size - 1]))
        folder.size--;
    manifest->folder = text_take(&folder);
    if (status == KS_UNAVAILABLE)
        return ks_error_prefix(err, KS_CONFIG, "cannot find the current folder");
    return manifest->folder ? status : KS_NO_MEMORY;
}

ks_status manifest_read(struct manifest *manifest, const char *path, const char *text,
                        ks_error **err)
{
    manifest->label = ks_value_new_text(path ? path : "the manifest");
    if (!manifest->label)
        return KS_NO_MEMORY;
    TRY(find_folder(manifest, path, err));

    const char *label = text_of(manifest->label);
    ks_value *written;
    TRY(manifest_parse(label, path || text ? text : "{}", &written, err));
    ks_status status = shape_resolve(written, platform.name, &manifest->root, err);
    ks_value_release(written);
    return ks_error_prefix(err, status, "%s", label);
}

void manifest_free(struct manifest *manifest)
{
    ks_value_release(manifest->root);
    ks_value_release(manifest->folder);
    ks_value_release(manifest->label);
}

const ks_value *manifest_stores(const struct manifest *manifest)
{
    return ks_object_get(manifest->root, "stores");
}

const ks_value *manifest_slots(const struct manifest *manifest)
{
    return ks_object_get(manifest->root, "slots");
}

ks_status manifest_blame(const struct manifest *manifest, const char *section, const char *key,
                         ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "%s: /%s/%s", text_of(manifest->label), section, key);
}

const char *manifest_slot_key(const struct manifest *manifest, const char *name)
{
    const ks_value *slots = manifest_slots(manifest);
    const char *best = NULL;
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const char *key = key_at(slots, i);
        if (strcmp(key, name) == 0)
            return key;
        if (family_match(key, name) && (!best || strlen(key) > strlen(best)))
            best = key;
    }
    return best;
}

static ks_status check_stage(ks_context *context, ks_plugin_kind kind, const ks_value *reference,
                             ks_error **err)
{
    const struct module *module;
    return reference ? reference_check(context, kind, reference, &module, err) : KS_OK;
}

static ks_status check_stages(ks_context *context, const ks_value *keys, ks_error **err)
{
    TRY(check_stage(context, KS_PLUGIN_CODEC, ks_object_get(keys, "codec"), err));
    const ks_value *filters = ks_object_get(keys, "filters");
    for (size_t i = 0; i < ks_value_count(filters); i++)
        TRY(check_stage(context, KS_PLUGIN_FILTER, ks_value_at(filters, i), err));
    return check_stage(context, KS_PLUGIN_SCHEMA, ks_object_get(keys, "schema"), err);
}

static ks_status check_route(ks_context *context, const char *key, const ks_value *keys,
                             ks_error **err)
{
    const struct manifest *manifest = &context->manifest;
    TRY(manifest_blame(manifest, "slots", key, check_stages(context, keys, err), err));

    const char *store = text_of(ks_object_get(keys, "store"));
    if (!store || context->transient)
        return KS_OK;
    const ks_value *reference = ks_object_get(manifest_stores(manifest), store);
    ks_status status = check_stage(context, KS_PLUGIN_BACKEND, reference, err);
    return manifest_blame(manifest, "stores", store, status, err);
}

ks_status manifest_check_plugins(ks_context *context, ks_error **err)
{
    const ks_value *slots = manifest_slots(&context->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const ks_value *definition = ks_value_at(slots, i);
        TRY(check_route(context, key_at(slots, i), definition, err));
        const ks_value *formers = ks_object_get(definition, "formerly");
        for (size_t j = 0; j < ks_value_count(formers); j++)
            TRY(check_route(context, key_at(slots, i), ks_value_at(formers, j), err));
    }
    return KS_OK;
}

ks_status manifest_slot(ks_context *context, const char *key, const ks_value *overrides,
                        ks_value **definition, ks_error **err)
{
    *definition = ks_value_retain(ks_object_get(manifest_slots(&context->manifest), key));
    if (!overrides)
        return KS_OK;
    ks_status status = merge_slot(definition, overrides);
    if (status == KS_OK)
        status = shape_check_slot(key, *definition, manifest_stores(&context->manifest), err);
    return ks_error_prefix(err, status, "the overrides of /slots/%s", key);
}

static ks_status add_folder(ks_context *context, const ks_value *folder, ks_error **err)
{
    struct scope scope = {&context->manifest};
    ks_value *path;
    TRY(scope_path(&scope, text_of(folder), &path, err));
    return list_append(&context->loader.folders, path);
}

ks_status manifest_set_search_path(ks_context *context, bool trusted, ks_error **err)
{
    if (!libraries_can_load)
        return KS_OK;
    const struct manifest *manifest = &context->manifest;
    const ks_value *folders = trusted ? ks_object_get(manifest->root, "plugin_path") : NULL;
    context->loader.ignores_plugin_path = !trusted && ks_object_get(manifest->root, "plugin_path");
    ks_status status = text_of(folders) ? add_folder(context, folders, err) : KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(folders); i++)
        status = add_folder(context, ks_value_at(folders, i), err);
    TRY(ks_error_prefix(err, status, "%s: /plugin_path", text_of(manifest->label)));
    return loader_add_standard_folders(&context->loader);
}
