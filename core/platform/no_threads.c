/* One thread: a lock has nobody to keep out, and waiting could only last for ever. */
#include "platform.h"

#include <stdlib.h>

struct monitor *monitor_new(void)
{
    return malloc(1);
}

void monitor_free(struct monitor *monitor)
{
    free(monitor);
}

void monitor_enter(struct monitor *monitor)
{
}

void monitor_leave(struct monitor *monitor)
{
}

void monitor_wake_all(struct monitor *monitor)
{
}

bool monitor_wait(struct monitor *monitor, uint64_t deadline)
{
    return false;
}

ks_status thread_start(void (*run)(void *argument), void *argument, struct thread **thread)
{
    return KS_UNSUPPORTED;
}

void thread_join(struct thread *thread)
{
}

void thread_detach(struct thread *thread)
{
}

void thread_yield(void)
{
}

void thread_sleep(uint32_t ms)
{
}

bool threads_at_exit(void (*handler)(void))
{
    return true;
}
