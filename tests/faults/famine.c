#include "famine.h"

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* These replace the C library's, and run before a sanitizer is ready. */
#define REPLACEMENT __attribute__((visibility("default"), no_sanitize("address", "undefined")))
#define CALLER ((uintptr_t)__builtin_return_address(0))

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __asm__("__interceptor_" #name)
#else
#define REAL(name) __asm__("__libc_" #name)
#endif
void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *block, size_t size) REAL(realloc);

enum { MOST_RANGES = 64 };

static struct range {
    uintptr_t start, size;
} our_code[MOST_RANGES];
static size_t range_count;
static atomic_long countdown; /* The allocation that takes it from 1 to 0 fails. */

static int note_code(struct dl_phdr_info *object, size_t size, void *unused)
{
    bool is_ours =
        strstr(object->dlpi_name, "/libkeepsake.") || strstr(object->dlpi_name, "/keepsake-1/");
    for (size_t i = 0; is_ours && i < object->dlpi_phnum && range_count < MOST_RANGES; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            our_code[range_count++] =
                (struct range){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    return 0;
}

void famine_begin(size_t spared)
{
    range_count = 0;
    dl_iterate_phdr(note_code, NULL);
    countdown = (long)spared + 1;
}

bool famine_end(void)
{
    return atomic_exchange(&countdown, 0) <= 0;
}

__attribute__((no_sanitize("address", "undefined"))) static bool must_fail(uintptr_t caller)
{
    for (size_t i = 0; countdown > 0 && i < range_count; i++) {
        if (caller - our_code[i].start < our_code[i].size && countdown-- == 1) {
            errno = ENOMEM;
            return true;
        }
    }
    return false;
}

REPLACEMENT void *malloc(size_t size)
{
    return must_fail(CALLER) ? NULL : real_malloc(size);
}

REPLACEMENT void *calloc(size_t nmemb, size_t size)
{
    return must_fail(CALLER) ? NULL : real_calloc(nmemb, size);
}

REPLACEMENT void *realloc(void *ptr, size_t size)
{
    return must_fail(CALLER) ? NULL : real_realloc(ptr, size);
}

#ifdef __SANITIZE_ADDRESS__
/* LeakSanitizer excuses what the dynamic linker keeps, but our malloc() hides who the caller is. */
REPLACEMENT const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:ld-linux";
}
#endif
