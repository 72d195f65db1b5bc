#include "disk.h"

#include <keepsake/context.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum state { SOUND, FULL, STUCK, FATAL, STATES };

/* Anything smaller is a note or a profile. */
enum { SMALLEST_SAVE = 10000 };

static _Atomic enum state state;
static atomic_bool holds_a_write;
static atomic_bool is_closing;
static pthread_t game_thread;
static ssize_t (*real_write)(int, const void *, size_t);

__attribute__((constructor)) static void begin(void)
{
    game_thread = pthread_self();
    *(void **)&real_write = dlsym(RTLD_NEXT, "write");
}

bool disk_becomes(const char *name)
{
    static const char *const names[] = {"sound", "full", "stuck", "fatal"};
    for (enum state each = SOUND; each < STATES; each++) {
        if (strcmp(name, names[each]) == 0) {
            state = each;
            return true;
        }
    }
    return false;
}

bool disk_holds_a_write(void)
{
    return holds_a_write;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
ks_status __real_ks_context_close(ks_context *context, ks_error **err);
ks_status __wrap_ks_context_close(ks_context *context, ks_error **err);

/* The last frame is over by now, and closing pins whatever could not be saved. */
ks_status __wrap_ks_context_close(ks_context *context, ks_error **err)
{
    is_closing = true;
    return __real_ks_context_close(context, err);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) ssize_t write(int file, const void *bytes, size_t size)
{
    struct stat about;
    if (file <= STDERR_FILENO || fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return real_write(file, bytes, size);
    if (pthread_equal(pthread_self(), game_thread) && !is_closing) {
        fputs("the game wrote a file on its own thread\n", stderr);
        abort();
    }

    while (state == STUCK) {
        holds_a_write = true;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    holds_a_write = false;
    if (state == FULL) {
        errno = ENOSPC;
        return -1;
    }
    if (state == FATAL && size >= SMALLEST_SAVE) {
        fprintf(stderr, "killed after %zd of %zu bytes\n", real_write(file, bytes, size / 2), size);
        kill(getpid(), SIGKILL);
    }
    return real_write(file, bytes, size);
}
