/* From the manifest's references to open instances, and what the game registers for them. */
#include "plugin.h"

#include "platform/platform.h"

#include <keepsake/compare.h>

/* What the core itself reads in a reference. */
static const ks_option stage_options[] = {{"plugin", KS_KIND_TEXT}, {0}};
static const ks_option store_options[] = {
    {"plugin", KS_KIND_TEXT},
    {"timeout_ms", KS_KIND_U64},
    {0},
};

static ks_status plugin_error(const struct module *module, ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "%s \"%s\"", plugin_kind_name(module->plugin.kind),
                           module->plugin.name);
}

/* Load the plugin, and check the names and kinds of its options. `reference` may be NULL. */
static ks_status load_plugin(struct host *host, ks_plugin_kind kind, const ks_value *reference,
                             const struct module **module, ks_error **err)
{
    if (!reference)
        return KS_OK;
    TRY(loader_find(&host->loader, kind, reference_name(reference), module, err));
    ks_status status = options_check((*module)->plugin.options,
                                     kind == KS_PLUGIN_BACKEND ? store_options : stage_options,
                                     text_of(reference) ? NULL : reference, "option", err);
    return plugin_error(*module, status, err);
}

static ks_status load_stages(struct host *host, const ks_value *keys, ks_error **err)
{
    const struct module *module;
    TRY(load_plugin(host, KS_PLUGIN_CODEC, ks_object_get(keys, "codec"), &module, err));
    const ks_value *filters = ks_object_get(keys, "filters");
    for (size_t i = 0; i < ks_value_count(filters); i++)
        TRY(load_plugin(host, KS_PLUGIN_FILTER, ks_value_at(filters, i), &module, err));
    return load_plugin(host, KS_PLUGIN_SCHEMA, ks_object_get(keys, "schema"), &module, err);
}

/* Load all that the slot `key` names in `keys`, and in the former wirings there. */
static ks_status load_wiring(struct host *host, const char *key, const ks_value *keys,
                             uint32_t flags, ks_error **err)
{
    TRY(manifest_error(&host->manifest, "slots", key, load_stages(host, keys, err), err));
    const char *store = text_of(ks_object_get(keys, "store"));
    if (store && !(flags & KS_CONTEXT_TRANSIENT)) {
        const struct module *module;
        const ks_value *reference = ks_object_get(manifest_stores(&host->manifest), store);
        ks_status status = load_plugin(host, KS_PLUGIN_BACKEND, reference, &module, err);
        TRY(manifest_error(&host->manifest, "stores", store, status, err));
    }
    const ks_value *formers = ks_object_get(keys, "formerly");
    for (size_t i = 0; i < ks_value_count(formers); i++)
        TRY(load_wiring(host, key, ks_value_at(formers, i), flags, err));
    return KS_OK;
}

ks_status host_init(struct host *host, const char *path, const ks_context_options *options,
                    ks_error **err)
{
    *host = (struct host){
        .process = process_id(),
        .lock = monitor_new(),
        .provided = ks_value_new_object(),
        .functions = ks_value_new_object(),
        .files = ks_value_new_object(),
    };
    if (!host->lock || !host->provided || !host->functions || !host->files)
        return KS_NO_MEMORY;
    TRY(manifest_read(&host->manifest, path, options->manifest_text, err));
    TRY(loader_init(&host->loader, &host->manifest, options, err));
    const ks_value *slots = manifest_slots(&host->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(load_wiring(host, key_at(slots, i), ks_value_at(slots, i), options->flags, err));
    return KS_OK;
}

void host_free(struct host *host)
{
    ks_value_release(host->files);
    ks_value_release(host->functions);
    ks_value_release(host->provided);
    monitor_free(host->lock);
    loader_free(&host->loader);
    manifest_free(&host->manifest);
}

/* Containers are not compared, since that could be slow, and would overlook their order. */
static bool is_same(const ks_value *a, const ks_value *b)
{
    return a == b || (ks_value_count(a) == 0 && ks_value_equal(a, b, KS_EQUAL_KINDS));
}

/* The same value again leaves the table's pointer alone, so that queued commits still merge. */
ks_status host_register(struct host *host, ks_value **table, const char *name,
                        const ks_value *value)
{
    monitor_enter(host->lock);
    ks_status status = KS_OK;
    if (!value)
        status = ks_object_remove(table, name);
    else if (!is_same(value, ks_object_get(*table, name)))
        status = ks_object_put(table, name, ks_value_retain(value));
    monitor_leave(host->lock);
    return status == KS_MISSING ? KS_OK : status;
}

/* A file is read once, however many slots name it. */
static ks_status read_file(struct host *host, const ks_option *option, const char *path,
                           ks_value **value, ks_error **err)
{
    ks_value *files = host_snapshot(host, &host->files);
    *value = ks_value_retain(ks_object_get(files, path));
    ks_value_release(files);
    if (!*value) {
        TRY(manifest_parse(path, NULL, value, err));
        host_register(host, &host->files, path, *value); /* Failing only means reading it again. */
    }
    if (ks_value_kind(*value) & option->kinds)
        return KS_OK;
    value_assign(value, NULL);
    return ks_error_prefix(err, option_kind_error(option->name, option->kinds & ~KS_KIND_TEXT, err),
                           "%s", path);
}

static ks_status prepare_option(struct host *host, const struct scope *scope,
                                const ks_option *option, const ks_value *written, ks_value **ready,
                                ks_error **err)
{
    const char *text = text_of(written);
    if (!text) {
        *ready = option_convert(written, option->kinds);
        return KS_OK;
    }
    if (!(option->flags & KS_OPTION_JSON_FILE))
        return (option->flags & KS_OPTION_PATH ? scope_path : scope_text)(scope, text, ready, err);

    ks_value *path;
    TRY(scope_path(scope, text, &path, err));
    ks_status status = read_file(host, option, text_of(path), ready, err);
    ks_value_release(path);
    return status;
}

static ks_status prepare_options(struct host *host, const struct scope *scope,
                                 const ks_option *table, const ks_value *reference,
                                 ks_value **options, ks_error **err)
{
    for (; table && table->name; table++) {
        const ks_value *written = ks_object_get(reference, table->name);
        ks_value *ready = NULL;
        if (!written)
            continue;
        TRY(ks_error_prefix(err, prepare_option(host, scope, table, written, &ready, err),
                            "in \"%s\"", table->name));
        TRY(ks_object_put(options, table->name, ready));
    }
    return KS_OK;
}

ks_status reference_open(ks_call *call, const struct scope *scope, ks_plugin_kind kind,
                         const ks_value *reference, struct instance *instance, ks_error **err)
{
    const struct module *module = NULL;
    TRY(load_plugin(call->host, kind, reference, &module, err));
    if (!module)
        return KS_OK;
    ks_value *options = ks_value_new_object();
    ks_status status = options ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK)
        status =
            prepare_options(call->host, scope, module->plugin.options, reference, &options, err);
    if (status == KS_OK)
        status = instance_open(instance, module, call, options, err);
    ks_value_release(options);
    return plugin_error(module, status, err);
}
