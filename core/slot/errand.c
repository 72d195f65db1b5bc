/*
 * KS_CONTEXT_GAME_THREAD. A script cannot be entered on the writer's thread, so the writer leaves
 * the call of a game's function as an errand, and waits for a thread of the game's to run it.
 */
#include "slot.h"

#include "platform/platform.h"

enum { BRIEF_MS = 3 };

struct errand {
    struct host *host;
    struct function function;
    ks_value **value;
    ks_error **err;
    ks_status status;
    bool is_done;
};

static THREAD_LOCAL const struct queue *served;

void errands_become_writer(const struct queue *queue)
{
    served = queue;
}

static ks_status hand_over(struct host *host, struct function function, ks_value **value,
                           ks_error **err)
{
    struct queue *queue = host->relay.queue;
    if (served != queue)
        return function.run(function.user, value, err);

    if (queue->ending) /* Only the writer sets it. */
        return ks_error_set(err, KS_CONFIG, NULL,
                            "the game has released every handle, so cannot run it");

    struct errand errand = {host, function, value, err};
    monitor_enter(queue->lock);
    queue->errand = &errand;
    monitor_wake_all(queue->lock);
    while (!errand.is_done)
        monitor_wait(queue->lock, NO_DEADLINE);
    monitor_leave(queue->lock);
    return errand.status;
}

void errands_begin(struct host *host, struct queue *queue)
{
    host->relay = (struct relay){hand_over, queue};
}

bool errand_run(struct queue *queue)
{
    struct errand *errand = queue->errand;
    if (!errand)
        return false;
    queue->errand = NULL;
    monitor_leave(queue->lock);
    ks_call call;
    call_begin(&call, errand->host);
    errand->status = errand->function.run(errand->function.user, errand->value, errand->err);
    call_end(&call, KS_OK, NULL);
    monitor_enter(queue->lock);
    errand->is_done = true;
    monitor_wake_all(queue->lock);
    return true;
}

/* A migration may call a function for each of many items, which must not take a frame each. */
void errands_run_briefly(struct queue *queue)
{
    if (!queue->errand)
        return;
    uint64_t deadline = clock_now() + BRIEF_MS, job = queue->running->number;
    errand_run(queue);
    while (queue->running && queue->running->number == job && clock_now() < deadline)
        if (!errand_run(queue))
            monitor_wait(queue->lock, deadline);
}

/* The writer may hold a save's lock while it waits for an errand, so never wait for that lock. */
ks_status guard_direct_call(struct host *host, struct queue *queue, ks_error **err)
{
    TRY(guard_storage(host, err));
    ks_value *functions = host->relay.queue ? host_snapshot(host, &host->functions) : NULL;
    if (ks_value_count(functions) > 0)
        queue_wait_for_earlier(queue);
    ks_value_release(functions);
    return KS_OK;
}
