/* Clocks, the environment and files on Windows, through its wide API. */
#include "platform.h"

#include "win32.h"

#include <string.h>

enum { READ_SIZE = 64 * 1024 };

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
