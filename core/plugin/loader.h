/* Finds plugins by kind and name: the game's own, then the built-in, then modules on the path. */
#ifndef CORE_PLUGIN_LOADER_H
#define CORE_PLUGIN_LOADER_H

#include "module.h"

struct loader {
    struct monitor *lock;
    struct module *modules;
    ks_value *folders; /* In the order searched. Fixed once the context is open. */
    bool ignores_plugin_path;
};

ks_status loader_init(struct loader *loader, const ks_plugin *const *linked, ks_error **err);
void loader_free(struct loader *loader);

/* Add the folders of the environment and of the installation to the search path. */
ks_status loader_add_standard_folders(struct loader *loader);

/* The module lives as long as the loader. Fails with KS_CONFIG, saying what to fix. */
ks_status loader_find(struct loader *loader, ks_plugin_kind kind, const char *name,
                      const struct module **module, ks_error **err);

/* A new object whose keys name every plugin of `kind` that there is. None is loaded. */
ks_status loader_names(struct loader *loader, ks_plugin_kind kind, ks_value **names);

#endif
