#include "host.h"

#include "portable/wide.h"
#include "scratch.h"

/* Windows has no such place. */
void scratch_in_memory(void)
{
    static const wchar_t under_wine[] = L"Z:\\dev\\shm";
    if (GetFileAttributesW(under_wine) != INVALID_FILE_ATTRIBUTES)
        SetEnvironmentVariableW(L"TMP", under_wine);
}

const char *host_temporary_folder(void)
{
    static unsigned made;
    wchar_t wide[MAX_PATH + 1];
    char *parent = GetTempPathW(MAX_PATH + 1, wide) ? wide_path_to_utf8(wide) : NULL;
    if (!parent)
        return NULL;
    const char *folder = scratch_format("%skeepsake-%lx-%lx-%x", parent, GetCurrentProcessId(),
                                        GetTickCount(), made++);
    free(parent);
    return host_make_folder(folder) ? folder : NULL;
}

bool host_make_folder(const char *path)
{
    wchar_t *wide = wide_path(path);
    bool made = wide && CreateDirectoryW(wide, NULL);
    free(wide);
    return made;
}

static void remove_child(void *folder, const char *name)
{
    host_remove_tree(scratch_format("%s/%s", (const char *)folder, name));
}

bool host_remove_tree(const char *path)
{
    wchar_t *wide = wide_path(path);
    if (!wide)
        return false;
    bool is_folder = GetFileAttributesW(wide) & FILE_ATTRIBUTE_DIRECTORY;
    SetFileAttributesW(wide, FILE_ATTRIBUTE_NORMAL);
    bool removed = is_folder ? host_list(path, remove_child, (void *)path) && RemoveDirectoryW(wide)
                             : DeleteFileW(wide);
    free(wide);
    return removed;
}

FILE *host_open(const char *path, const char *mode)
{
    wchar_t *wide = wide_path(path), *wide_mode = wide_from_utf8(mode);
    FILE *file = wide && wide_mode ? _wfopen(wide, wide_mode) : NULL;
    free(wide);
    free(wide_mode);
    return file;
}

bool host_list(const char *path, void (*each)(void *user, const char *name), void *user)
{
    WIN32_FIND_DATAW item;
    HANDLE search = wide_search(path, &item);
    if (search == INVALID_HANDLE_VALUE)
        return false;
    do {
        char *name = wide_to_utf8(item.cFileName);
        if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            each(user, name);
        free(name);
    } while (FindNextFileW(search, &item));
    return FindClose(search);
}
