#include "os.h"

#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <wchar.h>

enum { LONGEST_PATH = 32768 };

static bool widen(const char *text, wchar_t wide[LONGEST_PATH])
{
    errno = EINVAL;
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, LONGEST_PATH) > 0;
}

static bool narrow(const wchar_t *wide, ks_buffer *into)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *room = size > 0 ? ks_buffer_reserve(into, (size_t)size) : NULL;
    if (room)
        into->size += (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, -1, room, size, NULL, NULL) - 1;
    return room;
}

char **os_start(char **argv)
{
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);

    /* Like the arguments that they stand for, these live as long as the process. */
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **arguments = wide ? calloc((size_t)count + 1, sizeof *arguments) : NULL;
    for (int i = 0; arguments && i < count; i++) {
        ks_buffer argument = {0};
        if (!narrow(wide[i], &argument))
            return NULL;
        arguments[i] = argument.data;
    }
    LocalFree(wide);
    return arguments;
}

bool os_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

enum path_kind os_path_kind(const char *path)
{
    wchar_t wide[LONGEST_PATH];
    DWORD attributes = widen(path, wide) ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return PATH_ABSENT;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

FILE *os_open(const char *path, const char *mode)
{
    wchar_t wide[LONGEST_PATH];
    return widen(path, wide) ? _wfopen(wide, *mode == 'r' ? L"rb" : L"wb") : NULL;
}

uint64_t os_size(FILE *file)
{
    struct _stat64 found;
    return _fstat64(_fileno(file), &found) == 0 && S_ISREG(found.st_mode) ? found.st_size : 0;
}

static bool create(const wchar_t *path, ks_span bytes)
{
    int file = _wopen(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    if (file < 0)
        return false;
    bool filled = bytes.size <= INT_MAX &&
                  (!bytes.size || _write(file, bytes.data, bytes.size) == (int)bytes.size) &&
                  _commit(file) == 0;
    if (_close(file) == 0 && filled)
        return true;
    DeleteFileW(path);
    return false;
}

bool os_write_whole(const char *path, ks_span bytes, bool replace)
{
    wchar_t target[LONGEST_PATH];
    wchar_t temporary[LONGEST_PATH];
    if (!widen(path, target))
        return false;
    if (!replace)
        return create(target, bytes);
    if (swprintf(temporary, LONGEST_PATH, L"%ls.%lu", target, GetCurrentProcessId()) < 0 ||
        !create(temporary, bytes))
        return false;
    if (MoveFileExW(temporary, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    DeleteFileW(temporary);
    errno = EACCES;
    return false;
}

bool os_absolute(const char *path, ks_buffer *into)
{
    wchar_t wide[LONGEST_PATH];
    wchar_t absolute[LONGEST_PATH];
    if (!widen(path, wide) || _waccess(wide, 0) != 0 || !_wfullpath(absolute, wide, LONGEST_PATH))
        return false;
    for (wchar_t *at = absolute; (at = wcschr(at, L'\\'));)
        *at = L'/';
    return narrow(absolute, into);
}

bool os_make_temporary_folder(ks_buffer *into)
{
    wchar_t parent[MAX_PATH + 1];
    wchar_t path[2 * MAX_PATH];
    errno = ENOENT;
    return GetTempPathW(MAX_PATH + 1, parent) &&
           swprintf(path, 2 * MAX_PATH, L"%lskeepsake-%lu-%lu", parent, GetCurrentProcessId(),
                    GetTickCount()) > 0 &&
           _wmkdir(path) == 0 && narrow(path, into);
}

bool os_remove_tree(const char *path)
{
    wchar_t list[LONGEST_PATH + 1] = {0}; /* A list of paths ends with a second NUL. */
    SHFILEOPSTRUCTW removal = {.wFunc = FO_DELETE, .pFrom = list, .fFlags = FOF_NO_UI};
    return widen(path, list) && SHFileOperationW(&removal) == 0;
}
