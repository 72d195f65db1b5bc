/*
 * entropy_read() fills `into` with at most 256 random bytes from the system, if there are any. It
 * tries the sources that libsodium does, in their order, but never ends the process.
 */
#ifndef PORTABLE_ENTROPY_H
#define PORTABLE_ENTROPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32)

#include <windows.h>

#include <ntsecapi.h>

static inline bool entropy_read(uint8_t *into, size_t size)
{
    return RtlGenRandom(into, (ULONG)size);
}

#elif defined(__EMSCRIPTEN__)

#include <unistd.h>

static inline bool entropy_read(uint8_t *into, size_t size)
{
    return getentropy(into, size) == 0;
}

#else

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

/* Older C libraries have no wrapper for getrandom. */
static inline bool entropy_from_kernel(uint8_t *into, size_t size)
{
    long got = -1;
#ifdef SYS_getrandom
    do
        got = syscall(SYS_getrandom, into, size, 0);
    while (got < 0 && errno == EINTR);
#endif
    return got == (long)size;
}

/* A plain file in the device's place would give the same bytes every time. */
static inline bool entropy_from_device(uint8_t *into, size_t size)
{
    int device = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (device < 0)
        return false;
    struct stat about;
    bool filled = fstat(device, &about) == 0 && S_ISCHR(about.st_mode) &&
                  read(device, into, size) == (ssize_t)size;
    close(device);
    return filled;
}

static inline bool entropy_read(uint8_t *into, size_t size)
{
    return entropy_from_kernel(into, size) || entropy_from_device(into, size);
}

#endif

#endif
