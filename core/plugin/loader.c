/* Finding plugins by kind and name. */
#include "plugin.h"

#include "platform/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SYMBOL = 96 };

/* The plugins inside the library, which the build lists in config.h. */
#define DECLARE(plugin) plugin_entry_fn keepsake_##plugin;
#define LIST(plugin) keepsake_##plugin,
BUILTIN_PLUGINS(DECLARE)
static plugin_entry_fn *const builtin_plugins[] = {BUILTIN_PLUGINS(LIST) NULL};

static void module_free(struct module *module)
{
    if (module->library)
        library_close(module->library);
    ks_value_release(module->path);
    free(module);
}

static ks_status add_linked(struct loader *loader, const ks_plugin *plugin, ks_error **err)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return KS_NO_MEMORY;
    ks_status status = module_adopt(module, plugin, err);
    if (status != KS_OK) {
        free(module);
        return ks_error_prefix(err, status, "a linked-in plugin cannot be used");
    }
    module->next = loader->modules;
    loader->modules = module;
    return KS_OK;
}

static ks_status add_manifest_folders(struct loader *loader, const struct manifest *manifest,
                                      const ks_value *folders, ks_error **err)
{
    if (text_of(folders)) {
        ks_value *path;
        /* From a pack it would start in the player's folder, which is no place to take code from.
         */
        TRY((manifest->read ? scope_text : scope_path)(&(struct scope){manifest}, text_of(folders),
                                                       &path, err));
        if (!manifest->read || path_is_absolute(text_of(path)))
            return list_append(&loader->folders, path);
        ks_value_release(path);
        return ks_error_set(err, KS_CONFIG, NULL, "in a pack, this must be an absolute path");
    }
    for (size_t i = 0; i < ks_value_count(folders); i++)
        TRY(add_manifest_folders(loader, manifest, ks_value_at(folders, i), err));
    return KS_OK;
}

/* Those of the environment, and then of the installation. */
static ks_status add_standard_folders(struct loader *loader)
{
    ks_buffer list = {0};
    if (!process_is_privileged() && process_variable("KEEPSAKE_PLUGIN_PATH", &list))
        ks_buffer_append(&list, &platform.list_separator, 1);
    library_module_folders(&list);

    ks_status status = list.failed ? KS_NO_MEMORY : KS_OK;
    for (size_t start = 0, end = 0; status == KS_OK && end < list.size; end++) {
        if (list.data[end] != platform.list_separator)
            continue;
        if (end > start)
            status = list_format(&loader->folders, "%.*s", (int)(end - start), list.data + start);
        start = end + 1;
    }
    ks_buffer_free(&list);
    return status;
}

ks_status loader_init(struct loader *loader, const struct manifest *manifest,
                      const ks_context_options *options, ks_error **err)
{
    loader->lock = monitor_new();
    if (!loader->lock)
        return KS_NO_MEMORY;
    for (plugin_entry_fn *const *entry = builtin_plugins; *entry; entry++)
        TRY(add_linked(loader, (*entry)(), err));
    for (const ks_plugin *const *linked = options->plugins; linked && *linked; linked++)
        TRY(add_linked(loader, *linked, err));
    if (!libraries_can_load)
        return KS_OK;

    const ks_value *folders = ks_object_get(manifest->root, "plugin_path");
    loader->ignores_plugin_path = folders && options->flags & KS_CONTEXT_UNTRUSTED;
    if (!loader->ignores_plugin_path)
        TRY(ks_error_prefix(err, add_manifest_folders(loader, manifest, folders, err),
                            "%s: /plugin_path", text_of(manifest->label)));
    return add_standard_folders(loader);
}

void loader_free(struct loader *loader)
{
    while (loader->modules) {
        struct module *module = loader->modules;
        loader->modules = module->next;
        module_free(module);
    }
    ks_value_release(loader->folders);
    monitor_free(loader->lock);
}

static ks_status module_load(struct module *module, ks_plugin_kind kind, const char *name,
                             ks_error **err)
{
    TRY(library_open(text_of(module->path), &module->library, err));

    char symbol[LONGEST_SYMBOL];
    snprintf(symbol, sizeof symbol, "keepsake_%s_%s", plugin_kind_name(kind), name);
    for (char *dash; (dash = strchr(symbol, '-'));)
        *dash = '_';
    plugin_entry_fn *entry = library_entry(module->library, symbol);
    if (!entry)
        return ks_error_format(err, KS_CONFIG, NULL,
                               "it is not the %s \"%s\": it does not export %s",
                               plugin_kind_name(kind), name, symbol);

    TRY(module_adopt(module, entry(), err));
    if (module->plugin.kind != kind || strcmp(module->plugin.name, name) != 0)
        return ks_error_format(err, KS_CONFIG, NULL, "it describes itself as the %s \"%s\"",
                               plugin_kind_name(module->plugin.kind), module->plugin.name);
    return KS_OK;
}

static ks_status load_from(struct loader *loader, const char *folder, ks_plugin_kind kind,
                           const char *name, ks_error **err)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return KS_NO_MEMORY;
    ks_buffer path = {0};
    ks_buffer_format(&path, "%s/%s-%s%s", folder, plugin_kind_name(kind), name,
                     platform.module_suffix);
    module->path = text_take(&path);

    ks_status status = module->path ? module_load(module, kind, name, err) : KS_NO_MEMORY;
    if (status == KS_OK) {
        module->next = loader->modules;
        loader->modules = module;
        return KS_OK;
    }
    if (status == KS_CONFIG)
        status = ks_error_prefix(err, status, "cannot use %s", text_of(module->path));
    module_free(module);
    return status;
}

static ks_status find_or_load(struct loader *loader, ks_plugin_kind kind, const char *name,
                              const struct module **module, ks_error **err)
{
    for (*module = loader->modules; *module; *module = (*module)->next)
        if ((*module)->plugin.kind == kind && strcmp((*module)->plugin.name, name) == 0)
            return KS_OK;

    /* The name becomes part of a path, so nothing else may get that far. */
    if (!is_plain_name(name))
        return KS_MISSING;
    ks_status status = KS_MISSING;
    for (size_t i = 0; status == KS_MISSING && i < ks_value_count(loader->folders); i++)
        status = load_from(loader, text_of(ks_value_at(loader->folders, i)), kind, name, err);
    *module = status == KS_OK ? loader->modules : NULL;
    return status;
}

struct search {
    const char *kind;
    ks_value **names;
};

static ks_status add_module_name(void *user, const char *file)
{
    const struct search *search = user;
    size_t length = strlen(file), kind = strlen(search->kind);
    size_t suffix = strlen(platform.module_suffix);
    if (length <= kind + 1 + suffix || memcmp(file, search->kind, kind) != 0 || file[kind] != '-' ||
        strcmp(file + length - suffix, platform.module_suffix) != 0)
        return KS_OK;
    ks_span name = {file + kind + 1, length - kind - 1 - suffix};
    return ks_object_put_span(search->names, name, ks_value_new_null());
}

ks_status loader_names(struct loader *loader, ks_plugin_kind kind, ks_value **names)
{
    *names = ks_value_new_object();
    ks_status status = *names ? KS_OK : KS_NO_MEMORY;

    monitor_enter(loader->lock);
    for (const struct module *module = loader->modules; module; module = module->next)
        if (status == KS_OK && module->plugin.kind == kind)
            status = ks_object_put(names, module->plugin.name, ks_value_new_null());
    monitor_leave(loader->lock);

    struct search search = {plugin_kind_name(kind), names};
    for (size_t i = 0; status == KS_OK && i < ks_value_count(loader->folders); i++)
        status = folder_list(text_of(ks_value_at(loader->folders, i)), add_module_name, &search);
    return status;
}

static ks_status fail_other_kind(struct loader *loader, ks_plugin_kind kind, const char *name,
                                 ks_error **err)
{
    for (ks_plugin_kind other = KS_PLUGIN_BACKEND; other <= KS_PLUGIN_SCHEMA; other++) {
        ks_value *names;
        ks_status status = loader_names(loader, other, &names);
        if (status == KS_OK && other != kind && ks_object_get(names, name))
            status = ks_error_format(err, KS_CONFIG, NULL, "\"%s\" is a %s, not a %s", name,
                                     plugin_kind_name(other), plugin_kind_name(kind));
        ks_value_release(names);
        TRY(status);
    }
    return KS_OK;
}

static ks_status add_advice(const struct loader *loader, ks_plugin_kind kind, const char *name,
                            ks_error **err)
{
    ks_buffer advice = {0};
    ks_buffer_format(&advice, "%s", ks_error_message(err ? *err : NULL));
    if (!libraries_can_load)
        ks_buffer_format(&advice,
                         ". This static build loads no modules: add %s to %s, or pass it in "
                         "ks_context_options.plugins",
                         name, PLUGINS_SETTING);
    for (size_t i = 0; i < ks_value_count(loader->folders); i++) {
        if (i == 0)
            ks_buffer_format(&advice, ". To add it, install %s-%s%s", plugin_kind_name(kind), name,
                             platform.module_suffix);
        ks_buffer_format(&advice, " %s %s", i ? "or" : "in",
                         text_of(ks_value_at(loader->folders, i)));
    }
    if (libraries_can_load && *builtin_plugins)
        ks_buffer_format(&advice, ". If it is one of Keepsake's own, a build can add %s to %s",
                         name, PLUGINS_SETTING);
    if (loader->ignores_plugin_path)
        ks_buffer_format(&advice, ". The manifest is not trusted, so its plugin_path was ignored: "
                                  "the tool obeys it only with -m");
    const char *message = ks_buffer_text(&advice);
    ks_status status = message ? ks_error_set(err, KS_CONFIG, NULL, message) : KS_NO_MEMORY;
    ks_buffer_free(&advice);
    return status;
}

static ks_status fail_missing(struct loader *loader, ks_plugin_kind kind, const char *name,
                              ks_error **err)
{
    TRY(fail_other_kind(loader, kind, name, err));
    ks_value *names;
    ks_status status = loader_names(loader, kind, &names);
    bool has_files = platform.file_backend && ks_object_get(names, platform.file_backend);
    if (status == KS_OK && kind == KS_PLUGIN_BACKEND && has_files)
        status = ks_object_put(&names, "file", ks_value_new_null());
    if (status == KS_OK)
        status = fail_unknown(err, KS_CONFIG, plugin_kind_name(kind), name, names);
    ks_value_release(names);
    return status == KS_CONFIG ? add_advice(loader, kind, name, err) : status;
}

ks_status loader_find(struct loader *loader, ks_plugin_kind kind, const char *name,
                      const struct module **module, ks_error **err)
{
    if (kind == KS_PLUGIN_BACKEND && strcmp(name, "file") == 0)
        name = platform.file_backend;
    if (!name)
        return ks_error_format(err, KS_CONFIG, NULL,
                               "this platform keeps no files: give the store another plugin in "
                               "/platforms/%s/stores",
                               platform.name);
    monitor_enter(loader->lock);
    ks_status status = find_or_load(loader, kind, name, module, err);
    monitor_leave(loader->lock);
    return status == KS_MISSING ? fail_missing(loader, kind, name, err) : status;
}

/* A module that does not load recognises nothing. */
ks_status loader_recognise(struct loader *loader, ks_plugin_kind kind, ks_span bytes,
                           struct matches *matches)
{
    ks_value *names;
    *matches = (struct matches){0};
    ks_status status = loader_names(loader, kind, &names);
    for (size_t i = 0; status != KS_NO_MEMORY && i < ks_value_count(names); i++) {
        const struct module *asked = NULL;
        status = loader_find(loader, kind, key_at(names, i), &asked, NULL);
        ks_match answer = status == KS_OK && asked ? module_recognise(asked, bytes) : KS_MATCH_NO;
        const struct module **first = answer == KS_MATCH_MAYBE ? &matches->maybe : &matches->yes;
        if (answer != KS_MATCH_NO && !*first)
            *first = asked;
    }
    ks_value_release(names);
    return status == KS_NO_MEMORY ? status : KS_OK;
}
