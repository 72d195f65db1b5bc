#include "platform.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_GETAUXVAL
#include <sys/auxv.h>
#endif

const bool libraries_can_load = true;

bool process_is_privileged(void)
{
#ifdef HAVE_GETAUXVAL
    return getauxval(AT_SECURE) != 0;
#else
    return issetugid() != 0;
#endif
}

void library_module_folders(ks_buffer *into)
{
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(&platform, &library) && realpath(library.dli_fname, path))
        ks_buffer_format(into, "%.*s/keepsake-1:", (int)(strrchr(path, '/') - path), path);
}

ks_status library_open(const char *path, void **library, ks_error **err)
{
    if (access(path, F_OK) != 0)
        return KS_MISSING;
    /* Never unmapped: a plugin's own libraries may have left handlers for a thread's exit. */
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return *library ? KS_OK : ks_error_set(err, KS_CONFIG, NULL, dlerror());
}

plugin_entry_fn *library_entry(void *library, const char *symbol)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    union {
        void *address;
        plugin_entry_fn *function;
    } entry = {dlsym(library, symbol)};
    return entry.function;
}

void library_close(void *library)
{
    dlclose(library);
}
