/* The file backend on Linux, macOS and the BSDs. */
#include "common/files/files.h"

static const ks_backend backend = FILES_BACKEND("posix", "One durable file for each save");

KS_PLUGIN_ENTRY(backend, posix, backend)
