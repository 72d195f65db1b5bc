/* The lmdb backend on Windows. */
#include "system.h"

#include "portable/wide.h"

enum {
    LARGEST_TRANSFER = 16 << 20,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
};

const bool system_replaces_open_files = false;

static files_code code_of(bool succeeded)
{
    return succeeded ? 0 : (files_code)GetLastError();
}

static uint64_t join(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static HANDLE open_file(const char *path, DWORD access)
{
    wchar_t *wide = wide_path(path);
    HANDLE file = wide ? CreateFileW(wide, access, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL)
                       : INVALID_HANDLE_VALUE;
    wide_free(wide);
    return file;
}

files_code system_try_writing(const char *path)
{
    HANDLE file = open_file(path, GENERIC_WRITE);
    return code_of(file != INVALID_HANDLE_VALUE && CloseHandle(file));
}

files_code system_stamp(const char *path, struct file_stamp *stamp)
{
    HANDLE file = open_file(path, 0);
    if (file == INVALID_HANDLE_VALUE)
        return code_of(false);

    BY_HANDLE_FILE_INFORMATION found = {0};
    files_code code = code_of(GetFileInformationByHandle(file, &found));
    CloseHandle(file);
    *stamp = (struct file_stamp){
        .device = found.dwVolumeSerialNumber,
        .number = join(found.nFileIndexHigh, found.nFileIndexLow),
        .size = join(found.nFileSizeHigh, found.nFileSizeLow),
        .changed = join(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime),
    };
    return code;
}

static DWORD portion(size_t size)
{
    return size < LARGEST_TRANSFER ? (DWORD)size : LARGEST_TRANSFER;
}

static OVERLAPPED position(uint64_t offset)
{
    OVERLAPPED at = {0};
    at.Offset = (DWORD)offset;
    at.OffsetHigh = (DWORD)(offset >> 32);
    return at;
}

files_code system_read_at(files_handle file, uint64_t offset, void *into, size_t size,
                          size_t *moved)
{
    HANDLE handle = (HANDLE)file; // NOLINT(performance-no-int-to-ptr): a handle is no address.
    OVERLAPPED at = position(offset);
    DWORD count = 0;
    files_code code = code_of(ReadFile(handle, into, portion(size), &count, &at));
    *moved = count;
    return code == ERROR_HANDLE_EOF ? 0 : code;
}

files_code system_write_at(MDB_env *env, uint64_t offset, const void *bytes, size_t size,
                           size_t *moved)
{
    HANDLE file = INVALID_HANDLE_VALUE;
    OVERLAPPED at = position(offset);
    DWORD count = 0;
    mdb_env_get_fd(env, &file);
    files_code code = code_of(WriteFile(file, bytes, portion(size), &count, &at));
    *moved = count;
    return !code && !count ? ERROR_DISK_FULL : code;
}

/* LMDB widens the path and hands it to Windows as it is, so it can take the long form. */
int system_open_env(MDB_env *env, const char *path, unsigned flags)
{
    wchar_t *wide = wide_path(path);
    char *long_form = wide ? wide_to_utf8(wide) : NULL;
    int code = long_form ? mdb_env_open(env, long_form, flags, 0) : code_of(false);
    free(long_form);
    free(wide);
    return code;
}
