/* Clocks, the environment and files, as every POSIX-like system has them. */
#include "platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

const struct platform platform = {
    .module_suffix = ".so",
    .separators = "/",
    .list_separator = ':',
#if defined(__EMSCRIPTEN__)
    /* Its files last only as long as the page: enough for a manifest, and no place for saves. */
    .name = "web",
    .user_data = "/",
    .user_config = "/",
    .suspends = true,
#elif defined(__APPLE__)
    .name = "macos",
    .file_backend = "posix",
    .user_data = "${dir:HOME}/Library/Application Support",
    .user_config = "${dir:HOME}/Library/Application Support",
#else
    .name = "linux",
    .file_backend = "posix",
    .user_data = "${dir:XDG_DATA_HOME:-${dir:HOME}/.local/share}",
    .user_config = "${dir:XDG_CONFIG_HOME:-${dir:HOME}/.config}",
#endif
};

static int64_t milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

uint64_t clock_now(void)
{
    return (uint64_t)milliseconds(CLOCK_MONOTONIC);
}

int64_t clock_unix_ms(void)
{
    return milliseconds(CLOCK_REALTIME);
}

uint64_t process_id(void)
{
    return (uint64_t)getpid();
}

bool process_variable(const char *name, ks_buffer *into)
{
    ks_span value = ks_span_of(getenv(name));
    ks_buffer_append(into, value.data, value.size);
    return value.size > 0;
}

bool path_is_absolute(const char *path)
{
    return path[0] == '/';
}

static ks_status system_failure(ks_error **err)
{
    return ks_error_set(err, KS_UNAVAILABLE, NULL, strerror(errno));
}

ks_status path_absolute(const char *path, ks_buffer *into, ks_error **err)
{
    if (path_is_absolute(path))
        return ks_buffer_format(into, "%s", path);
    char current[PATH_MAX];
    if (!getcwd(current, sizeof current))
        return system_failure(err);
    return ks_buffer_format(into, "%s/%s", current, path);
}

static ks_status read_to_end(int file, size_t limit, ks_buffer *into, ks_error **err)
{
    while (into->size <= limit) {
        char *room = ks_buffer_reserve(into, READ_SIZE);
        if (!room)
            return KS_NO_MEMORY;
        ssize_t count = read(file, room, READ_SIZE);
        if (count == 0)
            return KS_OK;
        if (count > 0)
            into->size += (size_t)count;
        else if (errno != EINTR)
            return system_failure(err);
    }
    return KS_TOO_LARGE;
}

ks_status file_read(const char *path, size_t limit, ks_buffer *into, ks_error **err)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return system_failure(err);
    ks_status status = read_to_end(file, limit, into, err);
    close(file);
    return status;
}

ks_status folder_list(const char *path, ks_status (*each)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return KS_OK;
    ks_status status = KS_OK;
    for (const struct dirent *entry; status == KS_OK && (entry = readdir(folder));)
        status = each(user, entry->d_name);
    closedir(folder);
    return status;
}
