/* Files on Windows. */
#include "os.h"

#include "path.h"
#include "portable/wide.h"

enum {
    LARGEST_TRANSFER = 16 << 20, /* Network drives refuse much larger ones. */
    QUOTA_EXCEEDED = 1295,       /* ERROR_DISK_QUOTA_EXCEEDED, which some headers lack. */
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    KEPT_ATTRIBUTES = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED,
};

#define NT_DELETE_PENDING ((LONG)0xC0000056)

/* In ntdll, but in none of its headers. */
LONG WINAPI RtlGetLastNtStatus(void);

const char files_os_separators[] = "/\\";

enum files_cause files_os_cause(files_code code)
{
    switch (code) {
    case ERROR_SUCCESS:
        return FILES_DONE;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return FILES_ABSENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return FILES_EXISTS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case QUOTA_EXCEEDED:
        return FILES_FULL;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_DELETE_PENDING:
    case ERROR_USER_MAPPED_FILE:
        return FILES_HELD;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return FILES_NO_MEMORY;
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED:
        return FILES_UNSUPPORTED;
    default:
        return FILES_FAILED;
    }
}

/* A file that is on its way out is reported as "access denied", though it is worth waiting for. */
static files_code code_of(bool succeeded)
{
    DWORD error = succeeded ? ERROR_SUCCESS : GetLastError();
    if (error == ERROR_ACCESS_DENIED && RtlGetLastNtStatus() == NT_DELETE_PENDING)
        return ERROR_DELETE_PENDING;
    return (files_code)error;
}

static HANDLE native(files_handle file)
{
    return (HANDLE)file; // NOLINT(performance-no-int-to-ptr): a handle is no address.
}

bool files_os_is_barred(files_code code)
{
    return code == ERROR_ACCESS_DENIED || code == ERROR_DIRECTORY;
}

void files_os_describe(files_code code, char *text, size_t capacity)
{
    wide_describe((DWORD)code, text, capacity);
}

uint64_t files_os_now(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(now.QuadPart / rate.QuadPart * 1000000 +
                      now.QuadPart % rate.QuadPart * 1000000 / rate.QuadPart);
}

void files_os_sleep(uint32_t microseconds)
{
    Sleep((microseconds + 999) / 1000);
}

uint32_t files_os_process(void)
{
    return GetCurrentProcessId();
}

/* Everything is shared: writers are kept apart by locks, and readers need keeping from nobody. */
static files_code open_file(const char *path, DWORD access, DWORD disposition, DWORD flags,
                            files_handle *file)
{
    wchar_t *wide = wide_path(path);
    HANDLE opened = wide ? CreateFileW(wide, access, SHARE_ALL, NULL, disposition, flags, NULL)
                         : INVALID_HANDLE_VALUE;
    files_code code = code_of(opened != INVALID_HANDLE_VALUE);
    *file = (files_handle)opened;
    free(wide);
    return code;
}

static files_code open_anything(const char *path, DWORD access, files_handle *file)
{
    return open_file(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, file);
}

static uint64_t join(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* Three of Windows' structs describe a file, with members of the same names. */
#define INFO_OF(found)                                                                             \
    ((struct files_info){                                                                          \
        .kind =                                                                                    \
            (found).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILES_FOLDER : FILES_REGULAR,    \
        .size = join((found).nFileSizeHigh, (found).nFileSizeLow),                                 \
        .stamp =                                                                                   \
            join((found).ftLastWriteTime.dwHighDateTime, (found).ftLastWriteTime.dwLowDateTime),   \
        .read_only = (found).dwFileAttributes & FILE_ATTRIBUTE_READONLY,                           \
        .mode = (found).dwFileAttributes,                                                          \
    })

static files_code inspect_open(files_handle file, struct files_info *info)
{
    BY_HANDLE_FILE_INFORMATION found = {0};
    files_code code = code_of(GetFileInformationByHandle(native(file), &found));
    *info = INFO_OF(found);
    return code;
}

static files_code inspect_target(const char *path, struct files_info *info)
{
    files_handle file;
    files_code code = open_anything(path, 0, &file);
    if (code)
        return code;
    code = inspect_open(file, info);
    files_os_close(file);
    return code;
}

/* Any reparse point counts as a link. One that is not, such as a cloud file, leads to itself. */
files_code files_os_inspect(const char *path, bool follow, struct files_info *info)
{
    WIN32_FILE_ATTRIBUTE_DATA found = {0};
    wchar_t *wide = wide_path(path);
    files_code code = code_of(wide && GetFileAttributesExW(wide, GetFileExInfoStandard, &found));
    free(wide);
    *info = INFO_OF(found);
    if (!code && found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) {
        info->kind = FILES_LINK;
        code = follow ? inspect_target(path, info) : 0;
    }
    info->path = path;
    return code;
}

files_code files_os_resolve(const char *path, char **resolved)
{
    files_handle file;
    files_code code = open_anything(path, 0, &file);
    if (code)
        return code;
    DWORD count = GetFinalPathNameByHandleW(native(file), NULL, 0, 0) + 1;
    wchar_t *wide = count > 1 ? wide_allocate(count * sizeof *wide) : NULL;
    DWORD length = wide ? GetFinalPathNameByHandleW(native(file), wide, count, 0) : 0;
    if (length >= count)
        SetLastError(ERROR_BAD_PATHNAME); /* It was moved meanwhile. */
    *resolved = length && length < count ? wide_path_to_utf8(wide) : NULL;
    code = code_of(*resolved);
    free(wide);
    files_os_close(file);
    return code;
}

files_code files_os_read_link(const char *path, char **text)
{
    return ERROR_NOT_SUPPORTED;
}

bool files_os_ignores_case(const char *folder)
{
    return true;
}

static files_code list_one(const char *folder, const WIN32_FIND_DATAW *item, bool describe,
                           files_list_fn *each, void *user, bool *go_on)
{
    char *name = wide_to_utf8(item->cFileName);
    if (!name)
        return GetLastError() == ERROR_NO_UNICODE_TRANSLATION ? 0 : code_of(false);
    struct files_info info = INFO_OF(*item);
    if (describe && item->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) {
        char *path = files_path_join(folder, name, "");
        if (!path || inspect_target(path, &info))
            info.kind = FILES_LINK;
        free(path);
    }
    *go_on = each(user, name, describe ? &info : NULL);
    free(name);
    return 0;
}

files_code files_os_list(const char *folder, bool describe, files_list_fn *each, void *user)
{
    WIN32_FIND_DATAW item;
    HANDLE search = wide_search(folder, &item);
    files_code code = code_of(search != INVALID_HANDLE_VALUE);
    if (search == INVALID_HANDLE_VALUE)
        return code;

    for (bool go_on = true; !code && go_on;) {
        code = list_one(folder, &item, describe, each, user, &go_on);
        if (!code && go_on)
            code = code_of(FindNextFileW(search, &item));
    }
    FindClose(search);
    return code == ERROR_NO_MORE_FILES ? 0 : code;
}

files_code files_os_make_folder(const char *path, bool hidden)
{
    wchar_t *wide = wide_path(path);
    files_code code = code_of(wide && CreateDirectoryW(wide, NULL));
    if (!code && hidden && *files_path_name(path) == '.')
        SetFileAttributesW(wide, FILE_ATTRIBUTE_HIDDEN);
    free(wide);
    return code;
}

files_code files_os_remove_folder(const char *path)
{
    wchar_t *wide = wide_path(path);
    files_code code = code_of(wide && RemoveDirectoryW(wide));
    free(wide);
    return code;
}

static files_code try_access(const char *path, DWORD access, bool sync)
{
    files_handle file;
    files_code code = open_anything(path, access, &file);
    if (code)
        return code;
    code = sync ? files_os_sync(file) : 0;
    files_os_close(file);
    return code;
}

files_code files_os_sync_folder(const char *path)
{
    files_code code = try_access(path, FILE_APPEND_DATA, true);
    /* Not every file system or user may. A rename is written through in any case. */
    bool impossible = files_os_cause(code) == FILES_UNSUPPORTED || code == ERROR_ACCESS_DENIED ||
                      code == ERROR_SHARING_VIOLATION || code == ERROR_INVALID_HANDLE ||
                      code == ERROR_INVALID_PARAMETER;
    return impossible ? 0 : code;
}

files_code files_os_open(const char *path, files_handle *file, uint64_t *size)
{
    files_code code = open_file(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN, file);
    if (code)
        return code;
    struct files_info info;
    code = inspect_open(*file, &info);
    if (code)
        files_os_close(*file);
    *size = info.size;
    return code;
}

/* Whether someone has set this access list, so that a new file would not inherit the same. */
static bool is_explicit(PSECURITY_DESCRIPTOR security)
{
    SECURITY_DESCRIPTOR_CONTROL control = 0;
    BOOL is_present = FALSE;
    ACL *list = NULL;
    GetSecurityDescriptorControl(security, &control, &(DWORD){0});
    GetSecurityDescriptorDacl(security, &is_present, &list, &(BOOL){0});
    /* Only with this flag does an entry say whether it was inherited. Explicit ones come first. */
    void *first = NULL;
    bool has_own_entry = control & SE_DACL_AUTO_INHERITED && is_present && list &&
                         GetAce(list, 0, &first) &&
                         !(((ACE_HEADER *)first)->AceFlags & INHERITED_ACE);
    return control & SE_DACL_PROTECTED || has_own_entry;
}

/* Not every file system has access lists, and not every user may set one. */
static void copy_access_list(const char *from, const char *to)
{
    wchar_t *old_name = wide_path(from), *new_name = wide_path(to);
    DWORD size = 0;
    if (old_name && new_name)
        GetFileSecurityW(old_name, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    PSECURITY_DESCRIPTOR security = size ? malloc(size) : NULL;
    if (security && GetFileSecurityW(old_name, DACL_SECURITY_INFORMATION, security, size, &size) &&
        is_explicit(security))
        SetFileSecurityW(new_name, DACL_SECURITY_INFORMATION, security);
    free(security);
    free(old_name);
    free(new_name);
}

files_code files_os_create(const char *path, const struct files_info *like, files_handle *file)
{
    DWORD attributes = like ? like->mode & KEPT_ATTRIBUTES : 0;
    files_code code = open_file(path, GENERIC_WRITE, CREATE_NEW, attributes, file);
    if (!code && like)
        copy_access_list(like->path, path);
    return code;
}

static DWORD portion(size_t size)
{
    return size < LARGEST_TRANSFER ? (DWORD)size : LARGEST_TRANSFER;
}

files_code files_os_read(files_handle file, char *into, size_t size, size_t *moved)
{
    DWORD count = 0;
    files_code code = code_of(ReadFile(native(file), into, portion(size), &count, NULL));
    *moved = count;
    return code;
}

files_code files_os_write(files_handle file, const char *bytes, size_t size, size_t *moved)
{
    DWORD count = 0;
    files_code code = code_of(WriteFile(native(file), bytes, portion(size), &count, NULL));
    *moved = count;
    return !code && !count ? ERROR_DISK_FULL : code;
}

void files_os_start_sync(files_handle file)
{
}

files_code files_os_sync(files_handle file)
{
    return code_of(FlushFileBuffers(native(file)));
}

files_code files_os_close(files_handle file)
{
    return code_of(CloseHandle(native(file)));
}

files_code files_os_extend(const char *path, uint64_t size)
{
    files_handle file;
    files_code code = open_file(path, GENERIC_WRITE, OPEN_EXISTING, 0, &file);
    if (code)
        return code;
    LARGE_INTEGER end = {.QuadPart = (LONGLONG)size};
    code = code_of(SetFilePointerEx(native(file), end, NULL, FILE_BEGIN) &&
                   SetEndOfFile(native(file)));
    files_os_close(file);
    return code;
}

files_code files_os_link(const char *from, const char *to, bool sync)
{
    /* Whoever holds a file holds all its names, so only one that may be deleted gets another. */
    files_code code = try_access(from, GENERIC_WRITE | DELETE, sync);
    if (code)
        return code;
    wchar_t *old_name = wide_path(from), *new_name = old_name ? wide_path(to) : NULL;
    code = code_of(new_name && CreateHardLinkW(new_name, old_name, NULL));
    free(old_name);
    free(new_name);
    return code;
}

/* Tells a real "access denied" from the one that Windows gives while the file is merely open. */
static bool is_forbidden(const char *path)
{
    struct files_info info;
    if (!files_os_inspect(path, false, &info) &&
        info.mode & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY))
        return true;
    files_code code = try_access(path, DELETE, false);
    return code && files_os_cause(code) != FILES_HELD;
}

files_code files_os_rename(const char *from, const char *to)
{
    wchar_t *old_name = wide_path(from), *new_name = old_name ? wide_path(to) : NULL;
    DWORD flags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
    files_code code = code_of(new_name && MoveFileExW(old_name, new_name, flags));
    free(old_name);
    free(new_name);
    return code == ERROR_ACCESS_DENIED && !is_forbidden(to) ? ERROR_SHARING_VIOLATION : code;
}

files_code files_os_remove(const char *path)
{
    wchar_t *wide = wide_path(path);
    files_code code = code_of(wide && DeleteFileW(wide));
    free(wide);
    return code;
}

files_code files_os_set_read_only(const char *path, bool read_only)
{
    wchar_t *wide = wide_path(path);
    DWORD old = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    DWORD wanted =
        read_only ? old | FILE_ATTRIBUTE_READONLY : old & ~(DWORD)FILE_ATTRIBUTE_READONLY;
    files_code code = code_of(old != INVALID_FILE_ATTRIBUTES &&
                              SetFileAttributesW(wide, wanted ? wanted : FILE_ATTRIBUTE_NORMAL));
    free(wide);
    return code;
}

files_code files_os_lock_open(const char *path, files_handle *file)
{
    return open_file(path, GENERIC_READ, OPEN_ALWAYS, 0, file);
}

files_code files_os_lock_try(files_handle file)
{
    DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    return code_of(LockFileEx(native(file), flags, 0, 1, 0, &(OVERLAPPED){0}));
}

void files_os_lock_close(files_handle file)
{
    /* Left to the close, the release may come late. */
    UnlockFileEx(native(file), 0, 1, 0, &(OVERLAPPED){0});
    files_os_close(file);
}

/* On older systems a file removed while open keeps its name, but cannot be opened by it. */
files_code files_os_is_named(files_handle file, const char *path, bool *is_named)
{
    BY_HANDLE_FILE_INFORMATION opened = {0}, named = {0};
    files_handle other;
    *is_named = false;
    files_code code = open_file(path, 0, OPEN_EXISTING, 0, &other);
    if (code)
        return code == ERROR_DELETE_PENDING ? 0 : code;
    code = code_of(GetFileInformationByHandle(native(file), &opened) &&
                   GetFileInformationByHandle(native(other), &named));
    files_os_close(other);
    *is_named = !code && opened.nFileIndexHigh == named.nFileIndexHigh &&
                opened.nFileIndexLow == named.nFileIndexLow;
    return code;
}

bool files_os_lock_is_held(const char *path)
{
    files_handle file;
    if (open_file(path, GENERIC_READ, OPEN_EXISTING, 0, &file))
        return false;
    files_code code =
        code_of(LockFileEx(native(file), LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &(OVERLAPPED){0}));
    files_os_lock_close(file);
    return files_os_cause(code) == FILES_HELD;
}
