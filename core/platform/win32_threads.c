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
