/* background.h: asking the writer, and delivering its results on the game's thread. */
#include "slot.h"

#include "platform/platform.h"

static ks_status check_open(const struct request *request, ks_error **err)
{
    TRY(guard_queue(request->parts->slot->host, err));
    for (size_t i = 0; i < request->count; i++)
        if (request->parts[i].slot->is_closing)
            return ks_error_format(err, KS_MISUSE, NULL, "slot \"%s\" is closing",
                                   request->parts[i].slot->wiring.slot.text);
    return KS_OK;
}

ks_status request_queue(struct request *request, ks_done_fn *done, void *user, ks_error **err)
{
    if (!request)
        return error_no_memory(err);
    ks_status status = check_open(request, err);
    if (status != KS_OK) {
        request_free(request);
        return status;
    }
    request->done = done;
    request->user = user;
    struct job *job;
    ks_slot *slot = request->parts->slot;
    bool is_load = request_is_load(request);
    TRY(job_new(request, &job, err));
    TRY(queue_push(slot->queue, job, err));
    slot->pending_loads += is_load;
    return KS_OK;
}

ks_status ks_slot_commit_async(ks_slot *slot, const ks_value *value, ks_done_fn *done, void *user,
                               ks_error **err)
{
    return ks_batch_commit_async(&slot, &value, 1, done, user, err);
}

ks_status ks_slot_update_async(ks_slot *slot, ks_update_fn *update, ks_done_fn *done, void *user,
                               ks_error **err)
{
    return request_queue(update_request(slot, update, user), done, user, err);
}

ks_status ks_slot_keep_mine_async(ks_slot *slot, ks_done_fn *done, void *user, ks_error **err)
{
    return request_queue(keep_mine_request(slot), done, user, err);
}

ks_status ks_slot_reload_async(ks_slot *slot, ks_done_fn *done, void *user, ks_error **err)
{
    return request_queue(reload_request(slot), done, user, err);
}

size_t ks_slot_pending(const ks_slot *slot)
{
    return slot->pending;
}

/* The first failures that a poll or a flush has met. */
struct failures {
    ks_error *unheard; /* It had no callback. */
    ks_error *heard;
    bool awaits_answer; /* A callback may yet answer a conflict, so that is no failure so far. */
};

static void deliver_one(const struct request *request, struct failures *failures)
{
    for (const struct part *part = request->parts; part < request->parts + request->count; part++) {
        part->slot->pending -= request->done ? 1 : request->repeats;
        if (part->number > part->slot->last_delivered) {
            part->slot->last_delivered = part->number;
            part->slot->base_epoch = part->epoch;
        }
    }
    ks_slot *slot = request->parts->slot;
    if (request->listed && !slot->queue->is_abandoned) {
        request->listed(request->user, request->rows, request->error);
    } else if (request->done) {
        request->done(request->user, slot, request->error);
        bool may_be_answered =
            failures->awaits_answer && ks_error_status(request->error) == KS_CONFLICT;
        if (!failures->heard && !may_be_answered)
            error_share(&failures->heard, request->error);
    } else if (!failures->unheard) {
        error_share(&failures->unheard, request->error);
    } else if (request->error && request->error != failures->unheard) {
        ks_value *warnings = NULL;
        list_format(&warnings, "%s", ks_error_message(request->error));
        warnings_add(&slot->warnings, warnings);
        ks_value_release(warnings);
    }
}

static void deliver_tasks(struct link *tasks, struct failures *failures)
{
    for (struct link *link = tasks->next, *next; link != tasks; link = next) {
        struct task *task = OWNER_OF(link, struct task, link);
        next = link->next;
        bool is_heard = task->done && !task->queue->is_abandoned;
        task_finish(task);
        if (is_heard)
            task->done(task->user, task->result, task->error);
        /* A listing that fails, or finds no save to continue, leaves nothing unsaved. */
        ks_error **first = is_heard ? &failures->heard : &failures->unheard;
        if (!*first && (task->saves || !task->done))
            error_share(first, task->error);
        host_destroy(task->stores->host, task->user);
        task_free(task);
    }
}

/* Returns whether there was anything to deliver. */
static bool deliver(struct host *host, struct queue *queue, ks_slot *slot,
                    struct failures *failures)
{
    struct link taken, tasks;
    queue_take_finished(queue, slot, &taken);
    list_init(&tasks);
    if (!slot)
        queue_take_tasks(queue, &tasks);
    if (taken.next == &taken && tasks.next == &tasks)
        return false;

    ks_call call;
    call_begin(&call, host);
    call.is_delivering = true;
    for (struct link *link = taken.next, *next; link != &taken; link = next) {
        struct request *request = OWNER_OF(link, struct request, link);
        next = link->next;
        request->parts->slot->pending_loads -= request_is_load(request);
        if (queue->is_abandoned)
            request->done = NULL;
        load_finish(request);
        for (size_t i = 0; i < (request->done ? request->repeats : 1); i++)
            deliver_one(request, failures);
        for (size_t i = 0; i < request->count; i++)
            queue_release_replaced(request->parts[i].slot);
        for (size_t i = 0; i < request->repeats; i++)
            host_destroy(host, request->user);
        request_free(request);
    }
    deliver_tasks(&tasks, failures);
    call_end(&call, KS_OK, NULL);
    return true;
}

static ks_status conclude(struct failures *failures, const ks_error *result, ks_error **err)
{
    ks_status status = error_share(err, result);
    ks_error_free(failures->unheard);
    ks_error_free(failures->heard);
    return status;
}

ks_status results_poll(struct host *host, struct queue *queue, ks_slot *slot, ks_error **err)
{
    struct failures failures = {0};
    queue_step(queue);
    deliver(host, queue, slot, &failures);
    return conclude(&failures, failures.unheard, err);
}

static const ks_error *unsaved_cause(struct queue *queue, const ks_slot *slot)
{
    if (slot)
        return slot->shown.unsaved.cause;
    const ks_error *cause = NULL;
    monitor_enter(queue->lock);
    for (struct link *link = queue->slots.next; !cause && link != &queue->slots; link = link->next)
        cause = OWNER_OF(link, ks_slot, in_queue)->shown.unsaved.cause;
    monitor_leave(queue->lock);
    return cause;
}

ks_status results_flush(struct host *host, struct queue *queue, ks_slot *slot, int32_t timeout_ms,
                        ks_error **err)
{
    uint64_t deadline = timeout_ms < 0 ? NO_DEADLINE : clock_now() + (uint64_t)timeout_ms;

    /* A callback may ask for more, but one that retries for ever must not hold us for ever. */
    struct failures failures = {.awaits_answer = true};
    bool is_done, has_delivered;
    do {
        is_done = queue_wait(queue, slot, deadline);
        has_delivered = deliver(host, queue, slot, &failures);
        failures.awaits_answer = false;
    } while (has_delivered && is_done && !failures.unheard && !failures.heard);

    const ks_error *failure = failures.unheard ? failures.unheard : failures.heard;
    if (!failure && !is_done)
        return ks_error_set(err, KS_BUSY, NULL, "the time limit passed with saves still under way");
    TRY(conclude(&failures, failure ? failure : unsaved_cause(queue, slot), err));
    return slot ? KS_OK : unsaved_check(queue, err);
}

ks_status results_drain(struct host *host, struct queue *queue, ks_slot *slot, ks_error **err)
{
    struct failures failures = {0};
    queue_wait(queue, slot, NO_DEADLINE);
    deliver(host, queue, slot, &failures);
    return conclude(&failures, failures.unheard, err);
}
