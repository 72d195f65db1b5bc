/*
 * "Save and quit" is often a background save and then exit(). That would end the writer with the
 * save still queued, so exit() waits for each writer.
 *
 * It never waits for a function of the game's, whose data may be gone by now. A writer that comes
 * to one is held there, so that the wait for other writers cannot let it store nonsense.
 *
 * It takes no lock of a queue's, because games call exit() from signal handlers.
 */
#include "plugin.h"

#include "platform/platform.h"

enum { PATIENCE_MS = 30000, NAP_MS = 1 };

enum { PLAYING, WAITING, WAITED };
static shared_u8 phase;

static struct watch *watches;
static bool is_handler_added;
static THREAD_LOCAL struct watch *own_watch; /* NULL but on a writer. */

/* The process that holds the lock of the list, or 0. A child of fork() takes it from its parent. */
static shared_u64 holder;

static void lock(void)
{
    for (uint64_t self = process_id();; thread_sleep(NAP_MS)) {
        uint64_t seen = shared_u64_load(&holder);
        if (seen != self && shared_u64_replace(&holder, seen, self))
            return;
    }
}

static void unlock(void)
{
    shared_u64_store(&holder, 0);
}

/* The guard leaves out a parent's writer, and one that may need a lock which this thread holds. */
static void wait_for(const struct watch *watch)
{
    if (guard_queue(watch->host, NULL) != KS_OK)
        return;
    uint64_t deadline = clock_now() + PATIENCE_MS;
    while (shared_u8_load(&watch->is_busy) && !shared_u32_load(&watch->game_calls) &&
           clock_now() < deadline)
        thread_sleep(NAP_MS);
}

static void wait_for_writers(void)
{
    lock();
    shared_u8_store(&phase, WAITING);
    for (const struct watch *watch = watches; watch; watch = watch->next)
        wait_for(watch);
    shared_u8_store(&phase, WAITED);
    unlock();
}

void exit_watch(struct watch *watch)
{
    lock();
    if (!is_handler_added)
        is_handler_added = threads_at_exit(wait_for_writers);
    watch->next = watches;
    watches = watch;
    unlock();
}

void exit_forget(struct watch *watch)
{
    lock();
    struct watch **link = &watches;
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link)
        *link = watch->next;
    unlock();
}

void exit_become_writer(struct watch *watch)
{
    own_watch = watch;
}

void exit_wait_if_begun(const struct watch *watch)
{
    if (shared_u8_load(&phase) != PLAYING)
        wait_for(watch);
}

static void hold_while_exit_waits(void)
{
    while (shared_u8_load(&phase) == WAITING)
        thread_sleep(NAP_MS);
}

void game_enter(void)
{
    if (!own_watch)
        return;
    shared_u32_increment(&own_watch->game_calls);
    hold_while_exit_waits();
}

ks_status game_leave(ks_status status)
{
    if (own_watch) {
        hold_while_exit_waits();
        shared_u32_decrement(&own_watch->game_calls);
    }
    return status;
}
