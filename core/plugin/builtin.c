#include "builtin.h"

#define DECLARE(plugin) plugin_entry_fn keepsake_##plugin;
#define LIST(plugin) keepsake_##plugin,

/* configure writes this list into config.h. */
BUILTIN_PLUGINS(DECLARE)

plugin_entry_fn *const builtin_plugins[] = {BUILTIN_PLUGINS(LIST) NULL};
