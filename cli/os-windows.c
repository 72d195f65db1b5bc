#include "os.h"

#include "portable/wide.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <wchar.h>

static wchar_t *widen(const char *path)
{
    wchar_t *wide = wide_path(path);
    if (!wide)
        errno = GetLastError() == ERROR_NOT_ENOUGH_MEMORY ? ENOMEM : EINVAL;
    return wide;
}

/* `wide` is overwritten. */
static bool append_path(wchar_t *wide, ks_buffer *into)
{
    char *path = wide_path_to_utf8(wide);
    bool appended = path && ks_buffer_format(into, "%s", path) == KS_OK;
    free(path);
    return appended;
}

char **os_start(char **argv)
{
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);

    /* Like the arguments that they stand for, these live as long as the process. */
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    static char **arguments;
    arguments = wide ? calloc((size_t)count + 1, sizeof *arguments) : NULL;
    bool converted = arguments;
    for (int i = 0; converted && i < count; i++) {
        arguments[i] = wide_to_utf8(wide[i]);
        converted = arguments[i];
    }
    LocalFree(wide);
    return converted ? arguments : NULL;
}

bool os_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE),
                          &mode);
}

enum path_kind os_path_kind(const char *path)
{
    wchar_t *wide = widen(path);
    DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    free(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return PATH_ABSENT;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

FILE *os_open(const char *path, const char *mode)
{
    wchar_t *wide = widen(path);
    FILE *file = wide ? _wfopen(wide, *mode == 'r' ? L"rb" : L"wb") : NULL;
    free(wide);
    return file;
}

uint64_t os_size(FILE *file)
{
    struct _stat64 found;
    return _fstat64(_fileno(file), &found) == 0 && (found.st_mode & _S_IFMT) == _S_IFREG
               ? found.st_size
               : 0;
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

static bool replace_through(const wchar_t *temporary, const wchar_t *target, ks_span bytes)
{
    if (!create(temporary, bytes))
        return false;
    if (MoveFileExW(temporary, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    DeleteFileW(temporary);
    errno = EACCES;
    return false;
}

bool os_write_whole(const char *path, ks_span bytes, bool replace)
{
    ks_buffer name = {0};
    ks_buffer_format(&name, "%s.%lu", path, GetCurrentProcessId());
    wchar_t *target = widen(path);
    wchar_t *temporary = target && !name.failed ? widen(name.data) : NULL;
    bool written =
        temporary && (replace ? replace_through(temporary, target, bytes) : create(target, bytes));
    free(temporary);
    free(target);
    ks_buffer_free(&name);
    return written;
}

bool os_absolute(const char *path, ks_buffer *into)
{
    wchar_t *wide = widen(path);
    bool found = wide && _waccess(wide, 0) == 0 && append_path(wide, into);
    free(wide);
    return found;
}

bool os_make_temporary_folder(ks_buffer *into)
{
    wchar_t parent[MAX_PATH + 1];
    wchar_t path[2 * MAX_PATH];
    errno = ENOENT;
    return GetTempPathW(MAX_PATH + 1, parent) &&
           swprintf(path, 2 * MAX_PATH, L"%lskeepsake-%lu-%lu", parent, GetCurrentProcessId(),
                    GetTickCount()) > 0 &&
           _wmkdir(path) == 0 && append_path(path, into);
}

bool os_remove_tree(const char *path)
{
    /* The shell takes a list of plain paths, which ends with a second NUL. */
    wchar_t list[MAX_PATH + 1] = {0};
    wchar_t *wide = wide_from_utf8(path);
    SHFILEOPSTRUCTW removal = {.wFunc = FO_DELETE, .pFrom = list, .fFlags = FOF_NO_UI};
    bool removed = wide && _wfullpath(list, wide, MAX_PATH) && SHFileOperationW(&removal) == 0;
    free(wide);
    return removed;
}
