/* A plugin's descriptor, and its instances. */
#include "plugin.h"

#include <string.h>

static const struct {
    const char *name;
    size_t size;
} kinds[] = {
    [KS_PLUGIN_BACKEND] = {"backend", sizeof(ks_backend)},
    [KS_PLUGIN_FILTER] = {"filter", sizeof(ks_filter)},
    [KS_PLUGIN_CODEC] = {"codec", sizeof(ks_codec)},
    [KS_PLUGIN_SCHEMA] = {"schema", sizeof(ks_schema)},
};

const char *plugin_kind_name(ks_plugin_kind kind)
{
    return kinds[kind].name;
}

static const char *backend_flaw(const ks_backend *backend)
{
    if (backend->abilities & ~(uint64_t)(KS_BACKEND_ATOMIC | KS_BACKEND_CONCURRENT) ||
        backend->durability > KS_DURABILITY_POWER_CUT || backend->exclusion > KS_EXCLUSION_HOSTS)
        return "it declares abilities that this library does not know";
    if (!backend->begin || !backend->get || !backend->put || !backend->remove || !backend->list ||
        !backend->commit || !backend->abort)
        return "a backend needs begin, get, put, remove, list, commit and abort";
    return NULL;
}

static const char *schema_flaw(const ks_schema *schema)
{
    for (const ks_action *action = schema->actions; action && action->name; action++)
        if (action->flags & ~(uint64_t)(KS_ACTION_ALWAYS_WRITES | KS_ACTION_RESETS))
            return "an action has flags that this library does not know";
    return NULL;
}

static const char *flaw_of(const struct module *module)
{
    const ks_plugin *plugin = &module->plugin;
    if (!plugin->name || !is_plain_name(plugin->name))
        return "its name must be 1 to 64 of a-z, 0-9, _ and -";
    if (plugin->flags & ~(uint32_t)(KS_PLUGIN_EXACT | KS_PLUGIN_SECRET | KS_PLUGIN_REWRITES))
        return "it has flags that this library does not know";
    for (const ks_option *option = plugin->options; option && option->name; option++)
        if (option->flags & ~(uint32_t)(KS_OPTION_REQUIRED | KS_OPTION_PATH | KS_OPTION_JSON_FILE))
            return "an option has flags that this library does not know";

    switch (plugin->kind) {
    case KS_PLUGIN_BACKEND:
        return backend_flaw(&module->backend);
    case KS_PLUGIN_FILTER:
        return module->filter.wrap && module->filter.unwrap ? NULL
                                                            : "a filter needs wrap and unwrap";
    case KS_PLUGIN_CODEC:
        return module->codec.decode && module->codec.encode ? NULL
                                                            : "a codec needs decode and encode";
    default:
        return schema_flaw(&module->schema);
    }
}

ks_status module_adopt(struct module *module, const ks_plugin *offered, ks_error **err)
{
    if (!offered)
        return ks_error_set(err, KS_CONFIG, NULL, "it offers no descriptor");
    if (offered->abi == 0 || offered->abi > KS_ABI)
        return ks_error_format(err, KS_CONFIG, NULL,
                               "it needs plugin ABI %u, and this library has ABI %d; rebuild it "
                               "against this Keepsake, or upgrade Keepsake",
                               offered->abi, KS_ABI);
    if (offered->size < sizeof *offered || offered->kind == 0 || offered->kind >= COUNT(kinds))
        return ks_error_set(err, KS_CONFIG, NULL, "its descriptor lacks its size or its kind");

    size_t known = kinds[offered->kind].size;
    memcpy(module, offered, offered->size < known ? offered->size : known);
    const char *flaw = flaw_of(module);
    return flaw ? ks_error_set(err, KS_CONFIG, NULL, flaw) : KS_OK;
}

const char *module_file_extension(const struct module *module)
{
    return module->codec.extension ? module->codec.extension : ".sav";
}

bool module_stores_meta(const struct module *module, const char *member)
{
    const char *const *stored = module->plugin.stored_meta;
    while (stored && *stored && strcmp(*stored, member) != 0)
        stored++;
    return stored && *stored;
}

ks_match module_recognise(const struct module *module, ks_span bytes)
{
    ks_match (*recognise)(ks_span) =
        module->plugin.kind == KS_PLUGIN_CODEC ? module->codec.recognise : module->filter.recognise;
    return recognise ? recognise(bytes) : KS_MATCH_NO;
}

ks_status instance_open(struct instance *instance, const struct module *module, ks_call *call,
                        const ks_value *options, ks_error **err)
{
    void *self = NULL;
    if (module->plugin.open)
        TRY(error_ensure(err, module->plugin.open(call, options, &self, err)));
    *instance = (struct instance){module, self};
    return KS_OK;
}

void instance_close(struct instance *instance)
{
    if (instance->module && instance->module->plugin.close)
        instance->module->plugin.close(instance->self);
    *instance = (struct instance){0};
}

ks_status instance_check(const struct instance *instance, ks_call *call, ks_error **err)
{
    if (!instance->module || !instance->module->plugin.check)
        return KS_OK;
    return error_ensure(err, instance->module->plugin.check(instance->self, call, err));
}

const void *instance_extension(const struct instance *instance, const char *name)
{
    const struct module *module = instance->module;
    if (!module)
        return NULL;
    ks_extension_fn *find =
        module->plugin.kind == KS_PLUGIN_BACKEND  ? module->backend.find_extension
        : module->plugin.kind == KS_PLUGIN_FILTER ? module->filter.find_extension
        : module->plugin.kind == KS_PLUGIN_CODEC  ? module->codec.find_extension
                                                  : module->schema.find_extension;
    return find ? find(name) : NULL;
}
