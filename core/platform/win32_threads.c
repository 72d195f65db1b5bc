/* Windows' own threads, so that a game ships no threading DLL for us. */
#include "platform.h"

#include <process.h>
#include <stdlib.h>
#include <windows.h>

struct monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

struct thread {
    HANDLE handle;
    void (*run)(void *argument);
    void *argument;
};

struct monitor *monitor_new(void)
{
    struct monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (struct monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void monitor_free(struct monitor *monitor)
{
    free(monitor);
}

void monitor_enter(struct monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

void monitor_leave(struct monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

void monitor_wake_all(struct monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
}

bool monitor_wait(struct monitor *monitor, uint64_t deadline)
{
    uint64_t now = clock_now();
    if (now >= deadline)
        return false;
    DWORD longest = deadline == NO_DEADLINE ? INFINITE : INFINITE - 1;
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock,
                              deadline - now < longest ? (DWORD)(deadline - now) : longest, 0);
    return true;
}

static unsigned __stdcall thread_main(void *argument)
{
    struct thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

ks_status thread_start(void (*run)(void *argument), void *argument, struct thread **thread)
{
    struct thread *started = malloc(sizeof *started);
    if (!started)
        return KS_NO_MEMORY;
    *started = (struct thread){.run = run, .argument = argument};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number.
    started->handle = (HANDLE)_beginthreadex(NULL, 0, thread_main, started, 0, NULL);
    if (!started->handle) {
        free(started);
        return KS_NO_MEMORY;
    }
    *thread = started;
    return KS_OK;
}

void thread_join(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

void thread_detach(struct thread *thread)
{
    CloseHandle(thread->handle);
    free(thread);
}

void thread_yield(void)
{
    SwitchToThread();
}

void thread_sleep(uint32_t ms)
{
    Sleep(ms);
}

typedef void any_fn(void);

static any_fn *exit_handler;

static any_fn *find_function(const char *library, const char *name)
{
    HMODULE module = GetModuleHandleA(library);
    return module ? (any_fn *)GetProcAddress(module, name) : NULL;
}

/* A C runtime that did not begin the exit runs its handlers once the other threads are gone. */
static void handle_exit_unless_too_late(void)
{
    any_fn *is_too_late = find_function("ntdll.dll", "RtlDllShutdownInProgress");
    if (is_too_late && !((BOOLEAN(WINAPI *)(void))is_too_late)())
        exit_handler();
}

/*
 * In a DLL, atexit() alone is always too late. So give the handler to each C runtime that the game
 * may call exit() in, and stay loaded for as long as they do.
 */
bool threads_at_exit(void (*handler)(void))
{
    static const char *const runtimes[][2] = {{"ucrtbase.dll", "_crt_atexit"},
                                              {"msvcrt.dll", "atexit"},
                                              {"msvcr100.dll", "atexit"},
                                              {"msvcr110.dll", "atexit"},
                                              {"msvcr120.dll", "atexit"}};
    HMODULE self;
    DWORD flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    if (!GetModuleHandleExA(flags, (const char *)&exit_handler, &self))
        return false;
    exit_handler = handler;
    if (self == GetModuleHandleA(NULL))
        return atexit(handler) == 0;
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        any_fn *add = find_function(runtimes[i][0], runtimes[i][1]);
        if (add)
            ((int (*)(any_fn *))add)(handle_exit_unless_too_late);
    }
    return true;
}
