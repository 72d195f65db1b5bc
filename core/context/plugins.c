/* ks_context_plugins(): describing the plugins that a context can find. */
#include "context.h"

#include <keepsake/inspect.h>

#include <stdlib.h>
#include <string.h>

static ks_value *text_or_empty(const char *text)
{
    return ks_value_new_text(text ? text : "");
}

/* Append `item`, or turn the array into NULL, which stands for a failed allocation. */
static void append(ks_value **array, ks_value *item)
{
    if (!*array)
        ks_value_release(item);
    else if (ks_array_append(array, item) != KS_OK)
        value_assign(array, NULL);
}

static ks_value *kind_names(ks_kind kinds)
{
    ks_value *names = ks_value_new_array();
    for (ks_kind kind = 1; kind & KS_KINDS_ALL; kind <<= 1)
        if (kind & kinds)
            append(&names, ks_value_new_text(ks_kind_name(kind)));
    return names;
}

static ks_value *describe_options(const ks_option *option)
{
    ks_value *options = ks_value_new_array();
    for (; option && option->name; option++) {
        ks_member members[] = {
            {"name", ks_value_new_text(option->name)},
            {"kinds", kind_names(option->kinds)},
            {"required", ks_value_new_bool(option->flags & KS_OPTION_REQUIRED)},
            {"help", text_or_empty(option->help)},
        };
        append(&options, ks_value_new_members(members, COUNT(members)));
    }
    return options;
}

static ks_value *describe_actions(const ks_action *action)
{
    ks_value *actions = ks_value_new_array();
    for (; action && action->name; action++) {
        ks_member members[] = {{"name", ks_value_new_text(action->name)},
                               {"help", text_or_empty(action->help)}};
        append(&actions, ks_value_new_members(members, COUNT(members)));
    }
    return actions;
}

static ks_value *extension_names(const struct module *module)
{
    static const char *const known[] = {
        KS_EXTENSION_ADDRESS,   KS_EXTENSION_BACKUPS, KS_EXTENSION_BATCHES, KS_EXTENSION_COPIES,
        KS_EXTENSION_HISTORIES, KS_EXTENSION_LOSSES,  KS_EXTENSION_MERGE,   KS_EXTENSION_QUOTA,
        KS_EXTENSION_SALVAGE,   KS_EXTENSION_SCRUB,   KS_EXTENSION_UPGRADE};
    ks_value *names = ks_value_new_array();
    for (size_t i = 0; i < COUNT(known); i++)
        if (instance_extension(&(struct instance){module}, known[i]))
            append(&names, ks_value_new_text(known[i]));
    return names;
}

static ks_status describe_kind(const struct module *module, ks_value **about)
{
    const ks_backend *backend = &module->backend;
    const ks_codec *codec = &module->codec;
    switch (module->plugin.kind) {
    case KS_PLUGIN_BACKEND:
        TRY(ks_object_put(about, "durability", ks_value_new_u64(backend->durability)));
        TRY(ks_object_put(about, "exclusion", ks_value_new_u64(backend->exclusion)));
        return ks_object_put(about, "atomic",
                             ks_value_new_bool(backend->abilities & KS_BACKEND_ATOMIC));
    case KS_PLUGIN_CODEC:
        TRY(ks_object_put(about, "kinds", kind_names(codec->kinds ? codec->kinds : KS_KINDS_ALL)));
        TRY(ks_object_put(about, "extension", ks_value_new_text(module_file_extension(module))));
        return ks_object_put(about, "equality", ks_value_new_u64(codec->equality));
    case KS_PLUGIN_SCHEMA:
        return ks_object_put(about, "actions", describe_actions(module->schema.actions));
    default:
        return KS_OK;
    }
}

static ks_status describe_module(const struct module *module, ks_value **about)
{
    const ks_plugin *plugin = &module->plugin;
    if (module->path)
        TRY(ks_object_put(about, "path", ks_value_retain(module->path)));
    TRY(ks_object_put(about, "summary", text_or_empty(plugin->summary)));
    TRY(ks_object_put(about, "exact", ks_value_new_bool(plugin->flags & KS_PLUGIN_EXACT)));
    TRY(ks_object_put(about, "options", describe_options(plugin->options)));
    TRY(ks_object_put(about, "extensions", extension_names(module)));
    return describe_kind(module, about);
}

static ks_value *describe(struct loader *loader, ks_plugin_kind kind, const char *name)
{
    ks_member members[] = {
        {"kind", ks_value_new_text(plugin_kind_name(kind))},
        {"name", ks_value_new_text(name)},
        {"path", ks_value_new_null()},
    };
    ks_value *about = ks_value_new_members(members, COUNT(members));
    const struct module *module;
    ks_error *error = NULL;
    ks_status status = about ? loader_find(loader, kind, name, &module, &error) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = describe_module(module, &about);
    else if (status != KS_NO_MEMORY)
        status = ks_object_put(&about, "error", ks_value_new_text(ks_error_message(error)));
    ks_error_free(error);
    if (status != KS_OK)
        value_assign(&about, NULL);
    return about;
}

static void describe_all(struct loader *loader, ks_plugin_kind kind, ks_value **plugins)
{
    ks_value *found;
    const char **names = loader_names(loader, kind, &found) == KS_OK ? keys_of(found) : NULL;
    if (names) {
        qsort(names, ks_value_count(found), sizeof *names, by_text);
        for (const char **name = names; *name; name++)
            append(plugins, describe(loader, kind, *name));
    } else {
        value_assign(plugins, NULL);
    }
    free(names);
    ks_value_release(found);
}

ks_status ks_context_plugins(ks_context *context, ks_value **plugins, ks_error **err)
{
    *plugins = ks_value_new_array();
    for (ks_plugin_kind kind = KS_PLUGIN_BACKEND; kind <= KS_PLUGIN_SCHEMA; kind++)
        describe_all(&context->host.loader, kind, plugins);
    return *plugins ? KS_OK : error_no_memory(err);
}
