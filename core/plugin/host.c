/* From the manifest's references to open instances, and what the game registers for them. */
#include "plugin.h"

#include "platform/platform.h"

#include <keepsake/compare.h>

#include <stdlib.h>
#include <string.h>

/* A function that has been replaced may still be running, so its `user` lasts as the host does. */
struct kept_user {
    struct kept_user *next;
    void *user;
};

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

/* A file is read once, however many slots name it. */
static ks_status read_file(struct host *host, const ks_option *option, const char *path,
                           ks_value **value, ks_error **err)
{
    ks_value *files = host_snapshot(host, &host->files);
    *value = ks_value_retain(ks_object_get(files, path));
    ks_value_release(files);
    ks_status status = *value ? KS_OK : manifest_parse(&host->manifest, path, NULL, value, err);
    if (status == KS_OK)
        status = host_register(host, &host->files, path, *value);
    if (status == KS_OK && !(ks_value_kind(*value) & option->kinds))
        status = ks_error_prefix(
            err, option_kind_error(option->name, option->kinds & ~KS_KIND_TEXT, err), "%s", path);
    if (status != KS_OK)
        value_assign(value, NULL);
    return status;
}

static ks_status read_option(struct host *host, const struct scope *scope, const ks_option *option,
                             const char *name, ks_value **value, ks_error **err)
{
    ks_value *path;
    TRY(scope_file(scope, name, &path, err));
    ks_status status = read_file(host, option, text_of(path), value, err);
    ks_value_release(path);
    return status;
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

/* A script cannot be entered on the writer's thread, so a pack is read before there is one. */
static ks_status read_ahead(struct host *host, const ks_option *option, const ks_value *reference,
                            ks_error **err)
{
    for (; option && option->name; option++) {
        const char *name = text_of(ks_object_get(reference, option->name));
        if (!(option->flags & KS_OPTION_JSON_FILE) || !name || strstr(name, "${"))
            continue;
        ks_value *value = NULL;
        ks_status status =
            read_option(host, &(struct scope){&host->manifest}, option, name, &value, err);
        ks_value_release(value);
        TRY(ks_error_prefix(err, status, "in \"%s\"", option->name));
    }
    return KS_OK;
}

/* Get ready what the manifest's `reference` needs, which may be NULL. */
static ks_status preload(struct host *host, ks_plugin_kind kind, const ks_value *reference,
                         ks_error **err)
{
    const struct module *module = NULL;
    TRY(load_plugin(host, kind, reference, &module, err));
    if (!module || !host->manifest.read)
        return KS_OK;
    return plugin_error(module, read_ahead(host, module->plugin.options, reference, err), err);
}

static ks_status load_stages(struct host *host, const ks_value *keys, ks_error **err)
{
    TRY(preload(host, KS_PLUGIN_CODEC, ks_object_get(keys, "codec"), err));
    const ks_value *filters = ks_object_get(keys, "filters");
    for (size_t i = 0; i < ks_value_count(filters); i++)
        TRY(preload(host, KS_PLUGIN_FILTER, ks_value_at(filters, i), err));
    return preload(host, KS_PLUGIN_SCHEMA, ks_object_get(keys, "schema"), err);
}

/* Load all that the slot `key` names in `keys`, and in the former wirings there. */
static ks_status load_wiring(struct host *host, const char *key, const ks_value *keys,
                             uint32_t flags, ks_error **err)
{
    TRY(manifest_error(&host->manifest, "slots", key, load_stages(host, keys, err), err));
    const char *store = text_of(ks_object_get(keys, "store"));
    if (store && !(flags & KS_CONTEXT_TRANSIENT)) {
        const ks_value *reference = ks_object_get(manifest_stores(&host->manifest), store);
        ks_status status = preload(host, KS_PLUGIN_BACKEND, reference, err);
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
    TRY(manifest_read(&host->manifest, path, options, err));
    TRY(loader_init(&host->loader, &host->manifest, options, err));
    const ks_value *slots = manifest_slots(&host->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(load_wiring(host, key_at(slots, i), ks_value_at(slots, i), options->flags, err));
    host->destroy = options->destroy; /* Last, since after a failure `read_user` is the caller's. */
    return KS_OK;
}

bool host_destroys(const struct host *host, const void *user)
{
    return user && host->destroy;
}

void host_destroy(const struct host *host, void *user)
{
    if (host_destroys(host, user))
        host->destroy(user);
}

void host_free(struct host *host)
{
    for (struct kept_user *kept; (kept = host->kept_users);) {
        host->kept_users = kept->next;
        host_destroy(host, kept->user);
        free(kept);
    }
    host_destroy(host, host->manifest.read_user);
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

ks_status host_add_function(struct host *host, const char *name, struct function function,
                            bool owns_user)
{
    struct kept_user *kept = NULL;
    if (owns_user && host_destroys(host, function.user) && !(kept = malloc(sizeof *kept)))
        return KS_NO_MEMORY;
    ks_value *bytes = ks_value_new_bytes((ks_span){(const char *)&function, sizeof function});
    ks_status status = bytes ? host_register(host, &host->functions, name, bytes) : KS_NO_MEMORY;
    ks_value_release(bytes);
    if (status != KS_OK || !kept) {
        free(kept);
        return status;
    }
    monitor_enter(host->lock);
    *kept = (struct kept_user){host->kept_users, function.user};
    host->kept_users = kept;
    monitor_leave(host->lock);
    return KS_OK;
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
    if (option->flags & KS_OPTION_JSON_FILE)
        return read_option(host, scope, option, text, ready, err);
    return (option->flags & KS_OPTION_PATH ? scope_path : scope_text)(scope, text, ready, err);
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
