/*
 * "Save and quit" is often a background save and then exit(). That would end the writer with the
 * save still queued, so exit() waits for the writer of each context that is open.
 */
#include "context.h"

#include "platform/platform.h"

/* The writer may need something that exit() has stopped, such as a script's runtime. */
enum { PATIENCE_MS = 30000 };

static ks_context *open_contexts;
static bool is_handler_added;

/* The process that holds the lock, or 0. A child of fork() takes it over from its parent. */
static shared_u64 holder;

static void lock(void)
{
    for (uint64_t self = process_id();; thread_yield()) {
        uint64_t seen = shared_u64_load(&holder);
        if (seen != self && shared_u64_replace(&holder, seen, self))
            return;
    }
}

static void unlock(void)
{
    shared_u64_store(&holder, 0);
}

/* The guard leaves out a parent's context, and one whose locks this thread may be holding. */
static void wait_for_writers(void)
{
    lock();
    for (ks_context *context = open_contexts; context; context = context->next_open)
        if (guard_queue(&context->host, NULL) == KS_OK)
            queue_wait_at_exit(&context->queue, clock_now() + PATIENCE_MS);
    unlock();
}

void exit_watch(ks_context *context)
{
    lock();
    if (!is_handler_added)
        is_handler_added = threads_at_exit(wait_for_writers);
    context->next_open = open_contexts;
    open_contexts = context;
    unlock();
}

void exit_forget(ks_context *context)
{
    lock();
    ks_context **link = &open_contexts;
    while (*link && *link != context)
        link = &(*link)->next_open;
    if (*link)
        *link = context->next_open;
    unlock();
}
