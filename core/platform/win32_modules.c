#include "platform.h"

#include "win32.h"

#include <string.h>

enum { LONGEST_PATH = 32768 };

const bool libraries_can_load = true;

/* Windows has no set-user-ID: a process's environment comes from someone with all its rights. */
bool process_is_privileged(void)
{
    return false;
}

static char *own_path(void)
{
    HMODULE self;
    DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    wchar_t *wide = wide_allocate(LONGEST_PATH * sizeof *wide);
    bool found = wide && GetModuleHandleExW(flags, (const void *)&platform, &self) &&
                 GetModuleFileNameW(self, wide, LONGEST_PATH);
    char *path = found ? wide_path_to_utf8(wide) : NULL;
    wide_free(wide);
    return path;
}

/* A game ships them beside the library. `make install` puts it in bin/, and them under lib/. */
void library_module_folders(ks_buffer *into)
{
    char *path = own_path();
    if (path) {
        *strrchr(path, '/') = '\0';
        ks_buffer_format(into, "%s/keepsake-1;%s/../lib/keepsake-1;", path, path);
    } else if (ran_out_of_memory()) {
        into->failed = true;
    }
    free(path);
}

/* The DLLs that it needs come from beside it or the game, and never from the current folder. */
static ks_status load(const wchar_t *path, void **library, ks_error **err)
{
    DWORD dialogs;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &dialogs);
    HMODULE module = LoadLibraryExW(
        path, NULL, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    ks_status status = KS_OK;
    if (!module && GetLastError() == ERROR_MOD_NOT_FOUND)
        status = ks_error_set(err, KS_CONFIG, NULL,
                              "a DLL that it needs is neither beside it nor beside the program");
    else if (!module)
        status = system_failure(KS_CONFIG, err);
    SetThreadErrorMode(dialogs, NULL);
    *library = module;
    return status;
}

ks_status library_open(const char *path, void **library, ks_error **err)
{
    wchar_t *wide = wide_path(path);
    if (!wide)
        return ran_out_of_memory() ? KS_NO_MEMORY : KS_MISSING;
    bool exists = GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES;
    ks_status status = exists ? load(wide, library, err) : KS_MISSING;
    free(wide);
    return status;
}

plugin_entry_fn *library_entry(void *library, const char *symbol)
{
    return (plugin_entry_fn *)(void (*)(void))GetProcAddress(library, symbol);
}

void library_close(void *library)
{
    FreeLibrary(library);
}
