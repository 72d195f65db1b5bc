/* The plugins inside the library: those that configure chose for a static build, or else none. */
#ifndef CORE_PLUGIN_BUILTIN_H
#define CORE_PLUGIN_BUILTIN_H

#include "platform/platform.h"

/* Ends with NULL. */
extern plugin_entry_fn *const builtin_plugins[];

#endif
