/*
 * The last resort for queued saves, when exit() is reached with Lua still open: by a host, through
 * the FFI, or through a copy of os.exit from before it was wrapped. Lua cannot be entered here.
 */
#include "native.h"

#include <stdio.h>

static void flush_at_exit(void);

#ifdef _WIN32

#include <windows.h>

static SRWLOCK mutex = SRWLOCK_INIT;
#define LOCK() AcquireSRWLockExclusive(&mutex)
#define UNLOCK() ReleaseSRWLockExclusive(&mutex)

typedef void any_fn(void);

static any_fn *find_function(const char *library, const char *name)
{
    HMODULE module = GetModuleHandleA(library);
    return module ? (any_fn *)GetProcAddress(module, name) : NULL;
}

/* A runtime that did not begin the exit runs its handlers once the writer's thread is gone. */
static void flush_unless_too_late(void)
{
    any_fn *is_too_late = find_function("ntdll.dll", "RtlDllShutdownInProgress");
    if (is_too_late && !((BOOLEAN(WINAPI *)(void))is_too_late)())
        flush_at_exit();
}

/*
 * Windows ends the writer's thread before it runs a DLL's own exit handlers. So give the handler to
 * each C runtime that Lua or its host may call exit() in, and stay loaded for as long as they do.
 */
static void add_exit_handler(void)
{
    static const char *const runtimes[][2] = {{"ucrtbase.dll", "_crt_atexit"},
                                              {"msvcrt.dll", "atexit"},
                                              {"msvcr100.dll", "atexit"},
                                              {"msvcr110.dll", "atexit"},
                                              {"msvcr120.dll", "atexit"}};
    static HMODULE self;
    DWORD flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    if (self || !GetModuleHandleExA(flags, (const char *)&self, &self))
        return;
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        any_fn *add = find_function(runtimes[i][0], runtimes[i][1]);
        if (add)
            ((int (*)(any_fn *))add)(flush_unless_too_late);
    }
}

#else

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#define LOCK() pthread_mutex_lock(&mutex)
#define UNLOCK() pthread_mutex_unlock(&mutex)

/* Unlike a handler of atexit(), a destructor is safe in a module that Lua may unload. */
__attribute__((destructor)) static void flush_on_unloading(void)
{
    flush_at_exit();
}

static void add_exit_handler(void)
{
}

#endif

static struct session *watched;
static THREAD_LOCAL char this_thread; /* Its address tells the threads apart. */

void exit_watch(struct session *session)
{
    LOCK();
    add_exit_handler();
    if (!session->thread) {
        session->next_watched = watched;
        watched = session;
    }
    session->thread = &this_thread;
    UNLOCK();
}

void exit_forget(struct session *session)
{
    LOCK();
    struct session **link = &watched;
    while (*link && *link != session)
        link = &(*link)->next_watched;
    if (*link)
        *link = session->next_watched;
    UNLOCK();
}

static void flush_session(const struct session *session)
{
    ks_error *error = NULL;
    ks_status status = ks_context_flush(session->context, KS_WAIT_FOREVER, &error);
    const ks_error *failure = status == KS_MISUSE ? NULL : error; /* As in a child of fork(). */
    for (const struct request *done = session->first; done && !failure; done = done->next)
        failure = done->error;
    if (failure)
        fprintf(stderr, "keepsake: %s\n", ks_error_message(failure));
    ks_error_free(error);
}

/* Another thread may be in the middle of a call on its own session. */
static void flush_at_exit(void)
{
    LOCK();
    for (const struct session *session = watched; session; session = session->next_watched)
        if (session->thread == &this_thread && session->context)
            flush_session(session);
    UNLOCK();
}
