/* The lmdb backend on Linux, macOS and the BSDs. */
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/* macOS refuses to move more than 2 GiB in one call. */
enum { LARGEST_TRANSFER = 1 << 30, FILE_MODE = 0666 };

const bool system_replaces_open_files = true;

files_code system_stamp(const char *path, struct file_stamp *stamp)
{
    struct stat found;
    while (stat(path, &found) < 0)
        if (errno != EINTR)
            return errno;
    *stamp = (struct file_stamp){
        .device = (uint64_t)found.st_dev,
        .number = (uint64_t)found.st_ino,
        .size = (uint64_t)found.st_size,
        .changed = (uint64_t)found.st_ctim.tv_sec * 1000000000 + (uint64_t)found.st_ctim.tv_nsec,
    };
    return 0;
}

static size_t portion(size_t size)
{
    return size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER;
}

files_code system_read_at(files_handle file, uint64_t offset, void *into, size_t size,
                          size_t *moved)
{
    ssize_t result;
    do
        result = pread((int)file, into, portion(size), (off_t)offset);
    while (result < 0 && errno == EINTR);
    *moved = result < 0 ? 0 : (size_t)result;
    return result < 0 ? errno : 0;
}

files_code system_write_at(MDB_env *env, uint64_t offset, const void *bytes, size_t size,
                           size_t *moved)
{
    int file = -1;
    ssize_t result;
    mdb_env_get_fd(env, &file);
    do
        result = pwrite(file, bytes, portion(size), (off_t)offset);
    while (result < 0 && errno == EINTR);
    *moved = result < 0 ? 0 : (size_t)result;
    return result < 0 ? errno : result == 0 ? ENOSPC : 0;
}

files_code system_try_writing(const char *path)
{
    int file;
    while ((file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) < 0)
        if (errno != EINTR)
            return errno;
    close(file);
    return 0;
}

int system_open_env(MDB_env *env, const char *path, unsigned flags)
{
    int file = -1;
    int code = mdb_env_open(env, path, flags, FILE_MODE);
    if (!code)
        code = mdb_env_get_fd(env, &file);
    /* LMDB sets this on its other descriptor, but not on the one that it hands out. */
    if (!code && fcntl(file, F_SETFD, FD_CLOEXEC) < 0)
        code = errno;
    return code;
}
