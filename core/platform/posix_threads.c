#include "platform.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

struct thread {
    pthread_t handle;
    void (*run)(void *argument);
    void *argument;
};

#ifdef HAVE_PTHREAD_CONDATTR_SETCLOCK
#define WAIT_CLOCK CLOCK_MONOTONIC
#else
#define WAIT_CLOCK CLOCK_REALTIME
#endif

static int condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    int failure = pthread_condattr_init(&attributes);
    if (failure)
        return failure;
#ifdef HAVE_PTHREAD_CONDATTR_SETCLOCK
    pthread_condattr_setclock(&attributes, WAIT_CLOCK);
#endif
    failure = pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
    return failure;
}

struct monitor *monitor_new(void)
{
    struct monitor *monitor = malloc(sizeof *monitor);
    if (monitor && pthread_mutex_init(&monitor->mutex, NULL) == 0) {
        if (condition_init(&monitor->changed) == 0)
            return monitor;
        pthread_mutex_destroy(&monitor->mutex);
    }
    free(monitor);
    return NULL;
}

void monitor_free(struct monitor *monitor)
{
    if (!monitor)
        return;
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void monitor_enter(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wake_all(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

bool monitor_wait(struct monitor *monitor, uint64_t deadline)
{
    if (deadline == NO_DEADLINE) {
        pthread_cond_wait(&monitor->changed, &monitor->mutex);
        return true;
    }
    uint64_t now = clock_now();
    if (now >= deadline)
        return false;

    struct timespec until;
    clock_gettime(WAIT_CLOCK, &until);
    uint64_t nanoseconds = (uint64_t)until.tv_nsec + (deadline - now) * 1000000;
    until.tv_sec += (time_t)(nanoseconds / 1000000000);
    until.tv_nsec = (long)(nanoseconds % 1000000000);
    pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &until);
    return true;
}

static void *thread_main(void *argument)
{
    struct thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

/*
 * The game's signals belong on the game's threads. But faults must reach its crash handler. And a
 * garbage collector stops each thread that has run a callback with a signal, and waits for it.
 */
static void signals_to_block(sigset_t *signals)
{
    static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGXCPU};
    sigfillset(signals);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        sigdelset(signals, needed[i]);
#ifdef __linux__
    sigdelset(signals, SIGPWR);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigdelset(signals, number);
#endif
}

ks_status thread_start(void (*run)(void *argument), void *argument, struct thread **thread)
{
    struct thread *started = malloc(sizeof *started);
    if (!started)
        return KS_NO_MEMORY;
    *started = (struct thread){.run = run, .argument = argument};

    sigset_t blocked, before;
    signals_to_block(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&started->handle, NULL, thread_main, started);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (failure) {
        free(started);
        return KS_NO_MEMORY;
    }
    *thread = started;
    return KS_OK;
}

void thread_join(struct thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

void thread_detach(struct thread *thread)
{
    pthread_detach(thread->handle);
    free(thread);
}

void thread_yield(void)
{
    sched_yield();
}

void thread_sleep(uint32_t ms)
{
    nanosleep(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000L}, NULL);
}

static void (*exit_handler)(void);

/* Not atexit(): with some linkers its handler outlives a library that has been unloaded. */
__attribute__((destructor)) static void handle_exit(void)
{
    if (exit_handler)
        exit_handler();
}

bool threads_at_exit(void (*handler)(void))
{
    exit_handler = handler;
    return true;
}
