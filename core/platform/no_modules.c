/* A static build loads no code, so it has no search path and links no dynamic loader. */
#include "platform.h"

const bool libraries_can_load = false;

bool process_is_privileged(void)
{
    return false;
}

void library_module_folders(ks_buffer *into)
{
}

ks_status library_open(const char *path, void **library, ks_error **err)
{
    return KS_MISSING;
}

plugin_entry_fn *library_entry(void *library, const char *symbol)
{
    return NULL;
}

void library_close(void *library)
{
}
