/* Files on Linux, macOS and the BSDs. */
#include "os.h"

#include "path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#elif defined(__APPLE__)
#include <copyfile.h>
#endif

/* macOS refuses to move more than 2 GiB in one call. */
enum { LARGEST_TRANSFER = 1 << 30, PERMISSION_BITS = 07777 };

/* Store a system call's result, calling again if a signal interrupts it. */
#define UNINTERRUPTED(result, call)                                                                \
    do                                                                                             \
        (result) = (call);                                                                         \
    while ((result) < 0 && errno == EINTR)

/* The same, as the rest of a function that returns a files_code. */
#define RETURN_CODE(call)                                                                          \
    do {                                                                                           \
        int outcome;                                                                               \
        UNINTERRUPTED(outcome, call);                                                              \
        return outcome < 0 ? errno : 0;                                                            \
    } while (0)

const char files_os_separators[] = "/";

enum files_cause files_os_cause(files_code code)
{
    static const struct {
        files_code code;
        enum files_cause cause;
    } causes[] = {
        {0, FILES_DONE},
        {ENOENT, FILES_ABSENT},
        {EEXIST, FILES_EXISTS},
        {ENOSPC, FILES_FULL},
        {EDQUOT, FILES_FULL},
        {EWOULDBLOCK, FILES_HELD},
        {ENOMEM, FILES_NO_MEMORY},
        {ENOSYS, FILES_UNSUPPORTED},
        {ENOTSUP, FILES_UNSUPPORTED},
        {EOPNOTSUPP, FILES_UNSUPPORTED},
        {EINVAL, FILES_UNSUPPORTED},
        {ENOLCK, FILES_UNSUPPORTED},
    };
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].code == code)
            return causes[i].cause;
    return FILES_FAILED;
}

bool files_os_is_barred(files_code code)
{
    return code == EACCES || code == ENOTDIR;
}

void files_os_describe(files_code code, char *text, size_t capacity)
{
    snprintf(text, capacity, "%s", strerror(code));
}

uint64_t files_os_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void files_os_sleep(uint32_t microseconds)
{
    struct timespec pause = {microseconds / 1000000, (long)(microseconds % 1000000) * 1000};
    nanosleep(&pause, NULL);
}

uint32_t files_os_process(void)
{
    return (uint32_t)getpid();
}

static files_code inspect_at(int folder, const char *path, bool follow, struct files_info *info)
{
    struct stat found;
    int result;
    UNINTERRUPTED(result, fstatat(folder, path, &found, follow ? 0 : AT_SYMLINK_NOFOLLOW));
    if (result < 0)
        return errno;
    enum files_kind kind = S_ISREG(found.st_mode)   ? FILES_REGULAR
                           : S_ISDIR(found.st_mode) ? FILES_FOLDER
                           : S_ISLNK(found.st_mode) ? FILES_LINK
                                                    : FILES_SPECIAL;
    *info = (struct files_info){
        .kind = kind,
        .size = (uint64_t)found.st_size,
        .stamp =
            ((uint64_t)found.st_mtime << 32 ^ (uint64_t)found.st_ino) + (uint64_t)found.st_size,
        .read_only = !(found.st_mode & S_IWUSR),
        .mode = found.st_mode & PERMISSION_BITS,
        .owner = found.st_uid,
        .group = found.st_gid,
    };
    return 0;
}

files_code files_os_inspect(const char *path, bool follow, struct files_info *info)
{
    files_code code = inspect_at(AT_FDCWD, path, follow, info);
    info->path = path;
    return code;
}

files_code files_os_resolve(const char *path, char **resolved)
{
    *resolved = realpath(path, NULL);
    return *resolved ? 0 : errno;
}

files_code files_os_read_link(const char *path, char **text)
{
    char found[PATH_MAX];
    ssize_t size;
    UNINTERRUPTED(size, readlink(path, found, sizeof found));
    *text = size < 0 ? NULL : strndup(found, (size_t)size);
    return *text ? 0 : errno;
}

static files_code list_open(DIR *listing, bool describe, files_list_fn *each, void *user)
{
    for (;;) {
        errno = 0;
        const struct dirent *item = readdir(listing);
        if (!item)
            return errno;
        struct files_info info;
        files_code code = describe ? inspect_at(dirfd(listing), item->d_name, true, &info) : 0;
        if (code)
            code = inspect_at(dirfd(listing), item->d_name, false, &info);
        if (code == ENOENT)
            continue;
        if (code || !each(user, item->d_name, describe ? &info : NULL))
            return code;
    }
}

files_code files_os_list(const char *folder, bool describe, files_list_fn *each, void *user)
{
    DIR *listing;
    do
        listing = opendir(folder);
    while (!listing && errno == EINTR);
    if (!listing)
        return errno;
    files_code code = list_open(listing, describe, each, user);
    closedir(listing);
    return code;
}

/* O_NONBLOCK means nothing to a regular file, and keeps a FIFO in its place from hanging us. */
static files_code open_file(const char *path, int flags, mode_t mode, files_handle *file)
{
    int opened;
    UNINTERRUPTED(opened, open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, mode));
    *file = opened;
    return opened < 0 ? errno : 0;
}

bool files_os_ignores_case(const char *folder)
{
#if defined(_PC_CASE_SENSITIVE)
    return pathconf(folder, _PC_CASE_SENSITIVE) == 0;
#elif defined(__linux__)
    /* Older kernels' headers lack FS_CASEFOLD_FL and EXFAT_SUPER_MAGIC. */
    enum { CASEFOLD_FLAG = 0x40000000, EXFAT_MAGIC = 0x2011bab0 };
    files_handle file;
    if (open_file(folder, O_RDONLY | O_DIRECTORY, 0, &file))
        return false;
    struct statfs system = {0};
    int flags[2] = {0}; /* The request is declared for a long, but fills an int. */
    fstatfs((int)file, &system);
    ioctl((int)file, FS_IOC_GETFLAGS, flags);
    files_os_close(file);
    return flags[0] & CASEFOLD_FLAG || system.f_type == MSDOS_SUPER_MAGIC ||
           system.f_type == EXFAT_MAGIC;
#else
    return false;
#endif
}

/* Only the superuser may give a file away, but its owner may still choose its group. */
static bool give_to(int file, const struct files_info *like)
{
    return !fchown(file, like->owner, like->group) || !fchown(file, (uid_t)-1, like->group);
}

/* After one write under sudo, the player must still be able to keep locks and history. */
static void leave_to_parents_owner(const char *path)
{
    files_handle folder;
    if (geteuid() != 0 || open_file(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0, &folder))
        return;
    struct files_info parent = {0};
    if (!inspect_at((int)folder, "..", true, &parent))
        give_to((int)folder, &parent);
    files_os_close(folder);
}

/* Whether `folder` is `path`, or a folder on the way to it. */
static bool leads_to(const char *folder, const char *path)
{
    for (;;) {
        folder += strspn(folder, "/");
        path += strspn(path, "/");
        size_t size = strcspn(folder, "/");
        if (!size || size != strcspn(path, "/") || memcmp(folder, path, size) != 0)
            return !size;
        folder += size;
        path += size;
    }
}

/* The XDG specification has the folders of a user's data made private. */
static bool is_base_folder(const char *path)
{
    static const char *const defaults[] = {"/.local", "/.local/share", "/.config"};
    static const char *const variables[] = {"XDG_DATA_HOME", "XDG_CONFIG_HOME"};
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++)
        if (files_name_stem(path, defaults[i]).size)
            return true;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *base = getenv(variables[i]);
        if (base && *base == '/' && leads_to(path, base))
            return true;
    }
    return false;
}

files_code files_os_make_folder(const char *path, bool hidden)
{
    int result;
    UNINTERRUPTED(result, mkdir(path, is_base_folder(path) ? 0700 : 0777));
    if (result < 0)
        return errno;
    if (hidden)
        leave_to_parents_owner(path);
    return 0;
}

files_code files_os_remove_folder(const char *path)
{
    RETURN_CODE(rmdir(path));
}

static files_code sync_path(const char *path, int flags)
{
    files_handle file;
    files_code code = open_file(path, O_RDONLY | flags, 0, &file);
    if (code)
        return code;
    code = files_os_sync(file);
    files_os_close(file);
    return code;
}

files_code files_os_sync_folder(const char *path)
{
    files_code code = sync_path(path, O_DIRECTORY);
    /* Some file systems cannot sync a folder, and nobody can sync one that they may not read. */
    bool impossible = files_os_cause(code) == FILES_UNSUPPORTED || code == EBADF || code == EACCES;
    return impossible ? 0 : code;
}

static files_code measure(files_handle file, struct stat *found)
{
    RETURN_CODE(fstat((int)file, found));
}

files_code files_os_open(const char *path, files_handle *file, uint64_t *size)
{
    files_code code = open_file(path, O_RDONLY, 0, file);
    if (code)
        return code;
    struct stat found;
    code = measure(*file, &found);
    if (code)
        files_os_close(*file);
    else
        *size = (uint64_t)found.st_size;
    return code;
}

static files_code set_mode(files_handle file, mode_t mode)
{
    RETURN_CODE(fchmod((int)file, mode));
}

/* FAT and its kind have no permissions to keep, and not every user may set them all. */
static files_code unless_refused(files_code code)
{
    return code == EPERM || code == EACCES || files_os_cause(code) == FILES_UNSUPPORTED ? 0 : code;
}

#if defined(__linux__)
#define ACCESS_LIST "system.posix_acl_access"

/* The kernel's own attributes, such as a hash of the old bytes, would be wrong for the new file. */
static bool is_kept_attribute(const char *name)
{
    return !strncmp(name, "user.", strlen("user.")) || !strcmp(name, ACCESS_LIST) ||
           !strcmp(name, "system.nfs4_acl") || !strcmp(name, "security.selinux");
}

static files_code copy_attribute(const char *from, int to, const char *name, char *value)
{
    ssize_t result;
    UNINTERRUPTED(result, getxattr(from, name, value, XATTR_SIZE_MAX));
    size_t size = (size_t)result;
    if (result >= 0)
        UNINTERRUPTED(result, fsetxattr(to, name, value, size, 0));
    return result < 0 && errno != ENODATA ? unless_refused(errno) : 0;
}

static files_code copy_attributes(const char *from, int to)
{
    /* The folder may have given the new file an access list that the old one does not have. */
    fremovexattr(to, ACCESS_LIST);
    char *names = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    if (!names)
        return ENOMEM;
    ssize_t size;
    UNINTERRUPTED(size, listxattr(from, names, XATTR_LIST_MAX));
    files_code code = size < 0 && errno != ENOENT ? unless_refused(errno) : 0;
    for (ssize_t at = 0; !code && at < size; at += (ssize_t)strlen(names + at) + 1)
        if (is_kept_attribute(names + at))
            code = copy_attribute(from, to, names + at, names + XATTR_LIST_MAX);
    free(names);
    return code;
}
#elif defined(__APPLE__)
static files_code copy_attributes(const char *from, int to)
{
    files_handle old;
    if (open_file(from, O_RDONLY, 0, &old))
        return 0;
    files_code code = fcopyfile((int)old, to, NULL, COPYFILE_ACL | COPYFILE_XATTR) < 0 ? errno : 0;
    files_os_close(old);
    return unless_refused(code);
}
#else
static files_code copy_attributes(const char *from, int to)
{
    return 0;
}
#endif

/* The mode comes last, since an access list sets it too. */
static files_code copy_permissions(files_handle file, const struct files_info *like)
{
    struct stat made;
    files_code code = copy_attributes(like->path, (int)file);
    if (!code)
        code = measure(file, &made);
    if (code)
        return code;
    if (made.st_uid != like->owner || made.st_gid != like->group)
        give_to((int)file, like);
    mode_t mode = like->mode | S_IWUSR;
    return (made.st_mode & PERMISSION_BITS) == mode ? 0 : unless_refused(set_mode(file, mode));
}

files_code files_os_create(const char *path, const struct files_info *like, files_handle *file)
{
    mode_t mode = like ? (like->mode & 0777) | S_IWUSR : 0666;
    files_code code = open_file(path, O_WRONLY | O_CREAT | O_EXCL, mode, file);
    if (code || !like)
        return code;
    code = copy_permissions(*file, like);
    if (code) {
        files_os_close(*file);
        files_os_remove(path);
    }
    return code;
}

files_code files_os_read(files_handle file, char *into, size_t size, size_t *moved)
{
    ssize_t result;
    UNINTERRUPTED(result, read((int)file, into, size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER));
    *moved = result < 0 ? 0 : (size_t)result;
    return result < 0 ? errno : 0;
}

files_code files_os_write(files_handle file, const char *bytes, size_t size, size_t *moved)
{
    ssize_t result;
    UNINTERRUPTED(result,
                  write((int)file, bytes, size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER));
    *moved = result < 0 ? 0 : (size_t)result;
    return result < 0 ? errno : result == 0 ? ENOSPC : 0;
}

/* Since it does not wait, it leaves any failure of the disk for fsync() to report. */
void files_os_start_sync(files_handle file)
{
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range((int)file, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

files_code files_os_sync(files_handle file)
{
#ifdef F_FULLFSYNC
    /* On macOS only this reaches past the drive's cache, but not every file system has it. */
    int result;
    UNINTERRUPTED(result, fcntl((int)file, F_FULLFSYNC));
    if (result == 0)
        return 0;
    if (errno != ENOTTY && files_os_cause(errno) != FILES_UNSUPPORTED)
        return errno;
#endif
    RETURN_CODE(fsync((int)file));
}

files_code files_os_close(files_handle file)
{
    /* An interrupted close has still closed it, and the number may be another thread's by now. */
    return close((int)file) < 0 && errno != EINTR ? errno : 0;
}

files_code files_os_extend(const char *path, uint64_t size)
{
    RETURN_CODE(truncate(path, (off_t)size));
}

files_code files_os_link(const char *from, const char *to, bool sync)
{
    files_code code = sync ? sync_path(from, 0) : 0;
    if (code)
        return code;
    RETURN_CODE(link(from, to));
}

files_code files_os_rename(const char *from, const char *to)
{
    RETURN_CODE(rename(from, to));
}

files_code files_os_remove(const char *path)
{
    RETURN_CODE(unlink(path));
}

files_code files_os_set_read_only(const char *path, bool read_only)
{
    return ENOTSUP;
}

/*
 * A forked child shares its parent's locks, and would keep them if the parent were killed. So the
 * process lists its open lock files, and a child closes them.
 */
static struct {
    pthread_mutex_t mutex;
    atomic_uint forks;
    int *files;
    size_t count;
} open_locks = {PTHREAD_MUTEX_INITIALIZER};

static void before_fork(void)
{
    pthread_mutex_lock(&open_locks.mutex);
}

static void after_fork(void)
{
    open_locks.forks++;
    pthread_mutex_unlock(&open_locks.mutex);
}

static void in_child(void)
{
    while (open_locks.count)
        close(open_locks.files[--open_locks.count]);
    after_fork();
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, in_child);
}

/* `forks` is the count from before `file` was opened. EINTR if a child may have got it since. */
static files_code list_lock(int file, unsigned forks)
{
    pthread_mutex_lock(&open_locks.mutex);
    int *files = realloc(open_locks.files, (open_locks.count + 1) * sizeof *files);
    files_code code = !files ? ENOMEM : open_locks.forks != forks ? EINTR : 0;
    if (files)
        open_locks.files = files;
    if (!code)
        files[open_locks.count++] = file;
    pthread_mutex_unlock(&open_locks.mutex);
    return code;
}

static files_code open_lock_file(const char *path, files_handle *file)
{
    files_code code = open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666, file);
    /* It is another user's, or on a read-only disk. Only NFS needs it writable to lock it. */
    if ((code == EACCES || code == EROFS) && !open_file(path, O_RDONLY | O_NOFOLLOW, 0, file))
        return 0;
    return code;
}

files_code files_os_lock_open(const char *path, files_handle *file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    for (;;) {
        unsigned forks = open_locks.forks;
        files_code code = open_lock_file(path, file);
        if (code)
            return code;
        code = list_lock((int)*file, forks);
        if (code)
            files_os_close(*file);
        if (code != EINTR)
            return code;
    }
}

static files_code try_lock(files_handle file, int kind)
{
    RETURN_CODE(flock((int)file, kind | LOCK_NB));
}

/* Unlike a lock by fcntl(), this one belongs to the handle, so it excludes other threads too. */
files_code files_os_lock_try(files_handle file)
{
    return try_lock(file, LOCK_EX);
}

/* Closing alone would leave the lock with a child that has not yet closed its copy. */
static void unlock_and_close(files_handle file)
{
    flock((int)file, LOCK_UN);
    files_os_close(file);
}

void files_os_lock_close(files_handle file)
{
    pthread_mutex_lock(&open_locks.mutex);
    size_t at = 0;
    while (at < open_locks.count && open_locks.files[at] != file)
        at++;
    bool is_open = at < open_locks.count; /* In a child that goes on with the write, it is not. */
    if (is_open)
        open_locks.files[at] = open_locks.files[--open_locks.count];
    if (!open_locks.count) {
        free(open_locks.files);
        open_locks.files = NULL;
    }
    pthread_mutex_unlock(&open_locks.mutex);
    if (is_open)
        unlock_and_close(file);
}

static files_code measure_named(const char *path, struct stat *found)
{
    RETURN_CODE(lstat(path, found));
}

files_code files_os_is_named(files_handle file, const char *path, bool *is_named)
{
    struct stat opened, named;
    files_code code = measure(file, &opened);
    if (!code)
        code = measure_named(path, &named);
    *is_named = !code && opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
    return code;
}

bool files_os_lock_is_held(const char *path)
{
    files_handle file;
    if (open_file(path, O_RDONLY | O_NOFOLLOW, 0, &file))
        return false;
    files_code code = try_lock(file, LOCK_SH);
    unlock_and_close(file);
    return files_os_cause(code) == FILES_HELD;
}
