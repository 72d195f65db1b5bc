/* The file backend on Windows. */
#include "common/files/files.h"

static const ks_backend backend = FILES_BACKEND("win32", "One durable file for each save");

KS_PLUGIN_ENTRY(backend, win32, backend)
