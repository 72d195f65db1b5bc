/* Clocks, the environment, files and modules on Windows, through its wide API. */
#include "platform.h"

#include "common/wide.h"

#include <string.h>

enum { READ_SIZE = 64 * 1024, LONGEST_PATH = 32768 };

/* Milliseconds from 1601, when Windows starts counting, to 1970. */
#define UNIX_EPOCH INT64_C(11644473600000)

const struct platform platform = {
    .name = "windows",
    .file_backend = "win32",
    .module_suffix = ".dll",
    .separators = "/\\",
    .list_separator = ';',
    .user_data = "${dir:LOCALAPPDATA:-${dir:APPDATA}}",
    .user_config = "${dir:APPDATA}",
};

uint64_t clock_now(void)
{
    return GetTickCount64();
}

int64_t clock_unix_ms(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return ((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) / 10000 - UNIX_EPOCH;
}

uint64_t process_id(void)
{
    return GetCurrentProcessId();
}

/* Windows has no set-user-ID: a process's environment comes from someone with all its rights. */
bool process_is_privileged(void)
{
    return false;
}

static bool ran_out_of_memory(void)
{
    return GetLastError() == ERROR_NOT_ENOUGH_MEMORY;
}

static ks_status system_failure(ks_status status, ks_error **err)
{
    if (ran_out_of_memory())
        return KS_NO_MEMORY;
    char cause[256];
    wide_describe(GetLastError(), cause, sizeof cause);
    return ks_error_set(err, status, NULL, cause);
}

static wchar_t *read_variable(const wchar_t *name)
{
    /* Another thread may lengthen it between measuring and reading. */
    for (DWORD room = MAX_PATH;;) {
        wchar_t *value = wide_allocate(room * sizeof *value);
        if (!value)
            return NULL;
        DWORD length = GetEnvironmentVariableW(name, value, room);
        if (length < room) {
            value[length] = L'\0';
            return value;
        }
        free(value);
        room = length;
    }
}

bool process_variable(const char *name, ks_buffer *into)
{
    wchar_t *wide_name = wide_from_utf8(name);
    wchar_t *wide = wide_name ? read_variable(wide_name) : NULL;
    char *text = wide ? wide_to_utf8(wide) : NULL;
    if (!text && ran_out_of_memory())
        into->failed = true;
    ks_span value = ks_span_of(text);
    ks_buffer_append(into, value.data, value.size);
    free(wide_name);
    free(wide);
    free(text);
    return value.size > 0;
}

bool path_is_absolute(const char *path)
{
    const char *after_drive = path[0] && path[1] == ':' ? path + 2 : path;
    return *after_drive == '/' || *after_drive == '\\';
}

ks_status path_absolute(const char *path, ks_buffer *into, ks_error **err)
{
    wchar_t *wide = wide_path(*path ? path : ".");
    char *full = wide ? wide_path_to_utf8(wide) : NULL;
    ks_status status =
        full ? ks_buffer_format(into, "%s", full) : system_failure(KS_UNAVAILABLE, err);
    free(wide);
    free(full);
    return status;
}

static ks_status read_to_end(HANDLE file, size_t limit, ks_buffer *into, ks_error **err)
{
    for (DWORD count = 0; into->size <= limit; into->size += count) {
        char *room = ks_buffer_reserve(into, READ_SIZE);
        if (!room)
            return KS_NO_MEMORY;
        if (!ReadFile(file, room, READ_SIZE, &count, NULL))
            return system_failure(KS_UNAVAILABLE, err);
        if (count == 0)
            return KS_OK;
    }
    return KS_TOO_LARGE;
}

ks_status file_read(const char *path, size_t limit, ks_buffer *into, ks_error **err)
{
    wchar_t *wide = wide_path(path);
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = wide ? CreateFileW(wide, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL)
                       : INVALID_HANDLE_VALUE;
    wide_free(wide);
    if (file == INVALID_HANDLE_VALUE)
        return system_failure(KS_UNAVAILABLE, err);
    ks_status status = read_to_end(file, limit, into, err);
    CloseHandle(file);
    return status;
}

ks_status folder_list(const char *path, ks_status (*each)(void *user, const char *name), void *user)
{
    WIN32_FIND_DATAW item;
    HANDLE search = wide_search(path, &item);
    if (search == INVALID_HANDLE_VALUE)
        return ran_out_of_memory() ? KS_NO_MEMORY : KS_OK;
    ks_status status;
    do {
        char *name = wide_to_utf8(item.cFileName);
        status = name ? each(user, name) : ran_out_of_memory() ? KS_NO_MEMORY : KS_OK;
        free(name);
    } while (status == KS_OK && FindNextFileW(search, &item));
    FindClose(search);
    return status;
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
