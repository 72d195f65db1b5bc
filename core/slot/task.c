/* Work on a whole context, which can be done at once or by the writer. */
#include "slot.h"

#include "layout/layout.h"

#include <keepsake/compare.h>

#include <stdlib.h>
#include <string.h>

void task_clear(struct task *task)
{
    value_assign(&task->summary, NULL);
    value_assign(&task->origin, NULL);
    value_assign(&task->value, NULL);
}

void task_release(struct task *task)
{
    task_clear(task);
    staged_discard(task->load.layout, task->load.staged);
    ks_value_release(task->subject);
    ks_value_release(task->provided);
    ks_value_release(task->result);
    ks_error_free(task->error);
}

void task_free(struct task *task)
{
    task_release(task);
    free(task);
}

void task_work(struct task *task)
{
    ks_call call;
    call_begin(&call, task->stores->host);
    value_assign(&call.provided, task->provided);
    if (call_end(&call, task->run(task, &call, &call.error), &task->error) != KS_OK)
        value_assign(&task->result, NULL);
    task_clear(task);
}

void task_finish(struct task *task)
{
    if (!task->hand_over || task->queue->is_abandoned || task->hand_over(task) == KS_OK)
        return;
    value_assign(&task->result, NULL);
    error_no_memory(&task->error);
}

ks_status task_write(struct task *task, ks_call *call, const char *slot, const ks_value *overrides,
                     change_fn *change, void *user, ks_error **err)
{
    struct wiring wiring;
    struct state state = {0};
    ks_value *warnings = NULL;
    struct draft draft = {&wiring, &state, &warnings};
    ks_member members[] = {{"slot", ks_value_new_text(slot)}, {"warnings", ks_value_new_array()}};
    ks_value *result = ks_value_new_members(members, COUNT(members));
    if (!result) /* Made first, so that nothing can fail once the save is stored. */
        return KS_NO_MEMORY;
    ks_status status = wiring_open(&wiring, task->stores, call, slot, overrides, err);
    if (status == KS_OK)
        status = write_run(&(struct write){call, &draft, 1, KS_STEP_WRITE}, change, user, err);
    if (warnings)
        ks_object_put(&result, "warnings", warnings);
    value_assign(&task->result, status == KS_OK ? result : NULL);
    ks_value_release(result);
    draft_free(&draft);
    state_clear(&state);
    wiring_leave(&wiring, call);
    return status;
}

bool task_is_awaited(const struct task *task)
{
    return task->done || task->hand_over || host_destroys(task->stores->host, task->user);
}

bool task_is_like(const struct task *task, const struct task *later)
{
    return task->run == later->run && task->flags == later->flags && task->most_waiting &&
           task->provided == later->provided &&
           (task->subject == later->subject ||
            ks_value_equal(task->subject, later->subject, KS_EQUAL_DEFAULT));
}

bool task_saves_to(const struct task *task, const char *name)
{
    const char *target = text_of(task->subject);
    return task->saves &&
           (!name || !strncmp(target, name, is_family(target) ? strlen(target) - 1 : SIZE_MAX));
}

/* An older save that was still queued would otherwise land later, and pass for the newest. */
ks_status task_run(struct task *task, ks_value **result, ks_error **err)
{
    if (result)
        *result = NULL;
    if (!task)
        return error_no_memory(err);
    ks_status status = guard_direct_call(task->stores->host, task->queue, err);
    if (status == KS_OK) {
        if (task->goes_by_order)
            queue_wait_for_earlier(task->queue);
        else
            queue_wait_for_saves(task->queue, NULL);
        task_work(task);
        task_finish(task);
        status = error_share(err, task->error);
    }
    if (result)
        *result = ks_value_retain(task->result);
    task_free(task);
    return status;
}

ks_status task_queue(struct task *task, ks_result_fn *done, void *user, ks_error **err)
{
    if (!task)
        return error_no_memory(err);
    struct job *job = NULL;
    ks_status status = guard_queue(task->stores->host, err);
    if (status == KS_OK && task->queue->is_closing)
        status = ks_error_set(err, KS_MISUSE, NULL, "the context is closing");
    if (status == KS_OK && !(job = malloc(sizeof *job)))
        status = error_no_memory(err);
    if (!job) {
        task_free(task);
        return status;
    }
    task->done = done;
    task->user = user;
    list_init(&task->superseded);
    *job = (struct job){.task = task};
    list_init(&job->requests);
    return queue_push(task->queue, job, err);
}
