#include "os.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char **os_start(char **argv)
{
    return argv;
}

bool os_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

enum path_kind os_path_kind(const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return PATH_ABSENT;
    if (S_ISDIR(found.st_mode))
        return PATH_FOLDER;
    return S_ISREG(found.st_mode) ? PATH_FILE : PATH_STREAM;
}

FILE *os_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

uint64_t os_size(FILE *file)
{
    struct stat found;
    return fstat(fileno(file), &found) == 0 && S_ISREG(found.st_mode) ? (uint64_t)found.st_size : 0;
}

/* Fill a file that this process has just made, and close it. */
static bool fill(int descriptor, ks_span bytes)
{
    size_t done = 0;
    while (done < bytes.size) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            break;
        done += written > 0 ? (size_t)written : 0;
    }
    bool filled = done == bytes.size && fsync(descriptor) == 0;
    return close(descriptor) == 0 && filled;
}

static bool discard(const char *path)
{
    int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}

/* The permissions of the file at `path`, or those that a new one would get. */
static mode_t mode_for(const char *path)
{
    struct stat found;
    if (stat(path, &found) == 0)
        return found.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool replace_through(char *temporary, const char *path, ks_span bytes)
{
    int file = mkstemp(temporary);
    if (file < 0)
        return false;
    (void)fchmod(file, mode_for(path)); /* Some file systems have no permissions. */
    if (!fill(file, bytes) || rename(temporary, path) != 0)
        return discard(temporary);

    int folder = open(dirname(temporary), O_RDONLY);
    if (folder < 0)
        return errno == EACCES; /* A drop box can be written to, but not opened. */
    bool synced = fsync(folder) == 0 || errno == EINVAL;
    close(folder);
    return synced;
}

bool os_write_whole(const char *path, ks_span bytes, bool replace)
{
    if (!replace) {
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
        return file >= 0 && (fill(file, bytes) || discard(path));
    }
    char *linked = realpath(path, NULL);
    const char *target = linked ? linked : path;
    ks_buffer temporary = {0};
    ks_buffer_format(&temporary, "%s.XXXXXX", target);
    bool written = ks_buffer_text(&temporary) && replace_through(temporary.data, target, bytes);
    ks_buffer_free(&temporary);
    free(linked);
    return written;
}

bool os_absolute(const char *path, ks_buffer *into)
{
    char *absolute = realpath(path, NULL);
    bool found = absolute && ks_buffer_format(into, "%s", absolute) == KS_OK;
    free(absolute);
    return found && ks_buffer_text(into);
}

bool os_make_temporary_folder(ks_buffer *into)
{
    const char *parent = getenv("TMPDIR");
    ks_buffer_format(into, "%s/keepsake-XXXXXX", parent && *parent ? parent : "/tmp");
    return ks_buffer_text(into) && mkdtemp(into->data);
}

static int remove_one(const char *path, const struct stat *found, int type, struct FTW *walk)
{
    return remove(path);
}

bool os_remove_tree(const char *path)
{
    return nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0;
}
