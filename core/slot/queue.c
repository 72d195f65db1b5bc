/*
 * The writer's thread and its queue.
 *
 * However fast a game commits, the queue stays small. A commit joins the job that is waiting for
 * its slot, where only a few commits keep their values. A slot has one result to show, the newest.
 * And requests that are alike, with nothing left to tell them apart, are folded into one.
 */
#include "slot.h"

#include "platform/platform.h"
#include "portable/xxh64.h"

#include <string.h>

/* Each update of a job is encoded, so this bounds the time to the next durable save. */
enum { MOST_UPDATES = 256 };

/* A slot with this many jobs joins the last, even if that overtakes another slot's save. */
enum { MOST_JOBS = 4 };

/* How far back to look for a finished request to fold into. */
enum { MOST_PASSED = 16 };

static struct request *first_request(const struct job *job)
{
    return OWNER_OF(job->requests.next, struct request, link);
}

/* Whether the game has a callback or a destructor that waits for it. */
static bool is_awaited(const struct request *request)
{
    return request->done || host_destroys(request->parts->slot->host, request->user);
}

static bool are_alike(const struct request *a, const struct request *b)
{
    if (a->list || b->list)
        return false;
    bool alike = !request_is_load(a) && !request_is_load(b) && a->count == b->count &&
                 a->done == b->done && (a->user == b->user || (!is_awaited(a) && !is_awaited(b))) &&
                 ks_error_status(a->error) == ks_error_status(b->error) &&
                 strcmp(ks_error_message(a->error), ks_error_message(b->error)) == 0;
    for (size_t i = 0; alike && i < a->count; i++)
        alike = a->parts[i].slot == b->parts[i].slot;
    return alike;
}

/* Joining a job */

/* A commit after an update has not seen its result, so must meet it in storage, as a conflict. */
static bool can_join(const struct job *job, const struct job *later)
{
    const struct request *first = first_request(job), *request = first_request(later);
    if (job->provided != later->provided)
        return false;
    if (request->kind == CHANGE_COMMIT)
        return first->kind == CHANGE_COMMIT && job->updates == 0;
    return request->kind == CHANGE_UPDATE && job->slot_count == 1 && job->updates < MOST_UPDATES &&
           (first->kind == CHANGE_COMMIT || first->kind == CHANGE_UPDATE);
}

static bool is_in(const struct job *job, const ks_slot *slot)
{
    return slot->waiting && slot->waiting->job == job;
}

/* Only the newest job that any of its slots waits for can take it, and keep each slot's order. */
static struct job *job_to_join(const struct queue *queue, const struct job *later)
{
    struct job *job = NULL;
    for (const struct job_slot *slot = later->slots; slot; slot = slot->next)
        if (slot->slot->waiting && (!job || slot->slot->waiting->job->number > job->number))
            job = slot->slot->waiting->job;
    if (!job || !can_join(job, later))
        return NULL;
    /* Continue goes by the order of the writes, so that must be the order of asking. */
    if (job->number < queue->last_saving && later->slots->slot->jobs < MOST_JOBS)
        return NULL;

    for (const struct job_slot *slot = later->slots; slot; slot = slot->next) {
        if (is_in(job, slot->slot))
            continue;
        if (job->slot_count == 1 && !job->names && job_add_name(job, job->slots->slot) != KS_OK)
            value_assign(&job->names, NULL);
        if (!job->names || job_add_name(job, slot->slot) != KS_OK)
            return NULL;
    }
    return job;
}

/* Once a commit and the one before it have both given up their values, one can stand for both. */
static void fold_superseded(struct request *request)
{
    struct request *before = request->parts->earlier ? request->parts->earlier->request : NULL;
    bool folds = before && are_alike(before, request);
    for (size_t i = 0; folds && i < request->count; i++) {
        const struct part *part = &request->parts[i], *earlier = &before->parts[i];
        folds = part->earlier == earlier && !part->value && !earlier->value &&
                part->base.epoch == earlier->base.epoch &&
                part->base.problem == earlier->base.problem;
    }
    if (!folds)
        return;
    for (size_t i = 0; i < request->count; i++)
        request->parts[i].earlier = before->parts[i].earlier;
    request->repeats += before->repeats;
    list_remove(&before->link);
    request_free(before);
}

/* The value that a commit gives up goes to `spare`, to be freed once the lock is let go. */
static void keep_commit(struct job_slot *slot, struct part *part, struct job_slot *spare)
{
    if (slot->kept_count == KEPT_COMMITS) {
        struct part *superseded = slot->kept[1];
        memmove(slot->kept + 1, slot->kept + 2, (--slot->kept_count - 1) * sizeof *slot->kept);
        spare->state.unsaved = (struct unsaved){NULL, superseded->value, superseded->edits};
        superseded->value = superseded->edits = NULL;
        fold_superseded(superseded->request);
    }
    slot->kept[slot->kept_count++] = part;
}

static void add_slot(struct job *job, struct job_slot *slot)
{
    slot->job = job;
    slot->slot->waiting = slot;
    slot->slot->jobs++;
}

/* Move the request of `later` to `job`, leaving `later` what there is to free. */
static void join(struct job *job, struct job *later)
{
    struct request *request = first_request(later);
    list_remove(&request->link);
    list_add(&job->requests, &request->link);
    job->updates += later->updates;
    for (struct job_slot **link = &later->slots, *slot; (slot = *link);) {
        if (is_in(job, slot->slot)) {
            struct part *part = slot->newest;
            part->in_job = slot->slot->waiting;
            part->earlier = part->in_job->newest;
            part->in_job->newest = part;
            if (request->kind == CHANGE_COMMIT)
                keep_commit(part->in_job, part, slot);
            link = &slot->next;
        } else {
            *link = slot->next;
            slot->next = job->slots;
            job->slots = slot;
            job->slot_count++;
            add_slot(job, slot);
        }
    }
}

static struct link *bucket_of(struct queue *queue, const struct task *task)
{
    return &queue->waiting_tasks[xxh64(ks_value_span(task->subject)) % COUNT(queue->waiting_tasks)];
}

/*
 * If too many tasks like `task` are waiting, the oldest gives way to the next, and shares its
 * result. Returns the job that it had, for the caller to free.
 */
static struct job *supersede(struct queue *queue, const struct task *task)
{
    struct task *oldest = NULL, *next = NULL;
    struct link *bucket = bucket_of(queue, task);
    size_t count = 0;
    for (struct link *link = bucket->next; link != bucket; link = link->next) {
        struct task *other = OWNER_OF(link, struct task, link);
        if (other->job->number < queue->last_looking || !task_is_like(other, task))
            continue;
        if (++count == 1)
            oldest = other;
        else if (count == 2)
            next = other;
    }
    if (!next || count <= task->most_waiting)
        return NULL;

    struct job *job = oldest->job;
    list_remove(&job->link);
    list_remove(&oldest->link);
    queue->saving_tasks -= oldest->saves;
    list_take(&next->superseded, &oldest->superseded);
    if (task_is_awaited(oldest)) {
        task_clear(oldest);
        list_add(&next->superseded, &oldest->link);
        job->task = NULL;
    }
    return job;
}

/* Put a job at the end of the queue. Returns one that this makes needless, or NULL. */
static struct job *add_job(struct queue *queue, struct job *job)
{
    struct task *task = job->task;
    job->number = ++queue->last_job;
    list_add(&queue->waiting, &job->link);
    for (struct job_slot *slot = job->slots; slot; slot = slot->next)
        add_slot(job, slot);
    if (!task) {
        enum change_kind kind = first_request(job)->kind;
        if (kind == CHANGE_RELOAD || kind == CHANGE_TAG)
            queue->last_looking = job->number;
        return NULL;
    }
    if (task->load.layout)
        queue->last_looking = job->number;
    task->job = job;
    list_add(bucket_of(queue, task), &task->link);
    queue->saving_tasks += task->saves;
    queue->last_saving = task->saves ? job->number : queue->last_saving;
    return task->most_waiting ? supersede(queue, task) : NULL;
}

/* Finishing one */

/*
 * The slot's latest finished request that is like `request`, as `known` is. Results with no
 * callback have no order that a game could see, so the search goes past a few of those.
 */
static struct request *last_alike(const ks_slot *slot, const struct request *request,
                                  const struct request *known)
{
    struct link *link = slot->finished.previous;
    for (size_t i = 0; i < MOST_PASSED && link != &slot->finished; i++, link = link->previous) {
        struct request *before = OWNER_OF(link, struct part, in_finished)->request;
        if (before == known || are_alike(before, request))
            return before;
        if (before->done || request->done)
            break;
    }
    return NULL;
}

/* Fold a finished request into an earlier one, if the game could not tell their results apart. */
static bool fold_finished(const struct request *request)
{
    struct request *before = last_alike(request->parts->slot, request, NULL);
    bool folds = before;
    for (size_t i = 0; folds && i < request->count; i++)
        folds = last_alike(request->parts[i].slot, request, before) == before &&
                (!request->done || before->parts[i].epoch == request->parts[i].epoch);
    if (!folds)
        return false;
    for (size_t i = 0; i < request->count; i++) {
        before->parts[i].number = request->parts[i].number;
        before->parts[i].epoch = request->parts[i].epoch;
    }
    before->repeats += request->repeats;
    return true;
}

static void spend(struct queue *queue, struct job_slot *slot)
{
    slot->next = queue->spent;
    queue->spent = slot;
}

static void finish_task(struct queue *queue, struct task *task)
{
    for (struct link *link = task->superseded.next; link != &task->superseded; link = link->next) {
        value_assign(&OWNER_OF(link, struct task, link)->result, task->result);
        error_assign(&OWNER_OF(link, struct task, link)->error, task->error);
    }
    list_take(&queue->finished_tasks, &task->superseded);
    queue->saving_tasks -= task->saves;
    if (task_is_awaited(task) || task->error)
        list_add(&queue->finished_tasks, &task->link);
    else
        task_free(task);
}

static void finish(struct queue *queue, struct job *job)
{
    if (job->task)
        finish_task(queue, job->task);
    job->task = NULL;
    for (struct link *link = job->requests.next, *next; link != &job->requests; link = next) {
        struct request *request = OWNER_OF(link, struct request, link);
        next = link->next;
        if (fold_finished(request))
            continue;
        list_remove(link);
        list_add(&queue->finished, link);
        for (size_t i = 0; i < request->count; i++)
            list_add(&request->parts[i].slot->finished, &request->parts[i].in_finished);
    }
    for (struct job_slot *result; (result = job->slots);) {
        struct job_slot *unseen = result->slot->ready;
        job->slots = result->next;
        if (unseen) {
            warnings_add(&unseen->warnings, result->warnings);
            value_assign(&result->warnings, unseen->warnings);
            spend(queue, unseen);
        }
        result->slot->ready = result;
        result->slot->jobs--;
    }
}

/* These two are called with the lock held, and let go of it while they work. */

static void free_spent(struct queue *queue)
{
    struct job_slot *spent = queue->spent;
    queue->spent = NULL;
    monitor_leave(queue->lock);
    job_slots_free(spent);
    monitor_enter(queue->lock);
}

static void run_next(struct queue *queue)
{
    struct job *job = OWNER_OF(queue->waiting.next, struct job, link);
    list_remove(&job->link);
    for (struct job_slot *slot = job->slots; slot; slot = slot->next)
        if (slot->slot->waiting == slot)
            slot->slot->waiting = NULL;
    if (job->task)
        list_remove(&job->task->link);
    queue->running = job;
    monitor_leave(queue->lock);
    if (job->task)
        task_work(job->task);
    else
        job_run(job);
    monitor_enter(queue->lock);
    queue->running = NULL;
    finish(queue, job);
    job_free(job);
    monitor_wake_all(queue->lock);
    if (queue->spent)
        free_spent(queue);
}

static bool has_jobs(const struct queue *queue)
{
    return queue->waiting.next != &queue->waiting;
}

static void writer_main(void *argument)
{
    struct queue *queue = argument;
    errands_become_writer(queue);
    exit_become_writer(&queue->watch);
    monitor_enter(queue->lock);
    while (!queue->is_stopping) {
        shared_u8_store(&queue->watch.is_busy, has_jobs(queue));
        if (queue->spent)
            free_spent(queue);
        else if (has_jobs(queue))
            run_next(queue);
        else if (queue->ending)
            break;
        else
            monitor_wait(queue->lock, NO_DEADLINE);
    }
    monitor_leave(queue->lock);
    if (queue->ending) {
        thread_detach(queue->writer);
        queue->writer = NULL;
        queue->ending(queue);
    }
}

bool queue_end_when_idle(struct queue *queue, void (*ending)(struct queue *queue))
{
    monitor_enter(queue->lock);
    bool has_writer = queue->writer;
    queue->ending = ending;
    monitor_wake_all(queue->lock);
    monitor_leave(queue->lock);
    return has_writer;
}

ks_status queue_init(struct queue *queue, const struct host *host)
{
    queue->watch.host = host;
    exit_watch(&queue->watch);
    list_init(&queue->slots);
    list_init(&queue->waiting);
    list_init(&queue->finished);
    list_init(&queue->finished_tasks);
    list_init(&queue->failed_saves);
    for (size_t i = 0; i < COUNT(queue->waiting_tasks); i++)
        list_init(&queue->waiting_tasks[i]);
    queue->lock = monitor_new();
    return queue->lock ? KS_OK : KS_NO_MEMORY;
}

void queue_free(struct queue *queue)
{
    exit_forget(&queue->watch);
    if (queue->writer) {
        monitor_enter(queue->lock);
        queue->is_stopping = true;
        monitor_wake_all(queue->lock);
        monitor_leave(queue->lock);
        thread_join(queue->writer);
    }
    job_slots_free(queue->spent);
    monitor_free(queue->lock);
}

ks_status queue_push(struct queue *queue, struct job *job, ks_error **err)
{
    monitor_enter(queue->lock);
    ks_status status = queue->writer ? KS_OK : thread_start(writer_main, queue, &queue->writer);
    bool is_taken = status == KS_OK || status == KS_UNSUPPORTED;
    for (struct job_slot *slot = job->slots; is_taken && slot; slot = slot->next)
        slot->slot->pending++;

    struct job *joined = is_taken ? job_to_join(queue, job) : NULL, *needless = NULL;
    if (joined)
        join(joined, job);
    else if (is_taken)
        needless = add_job(queue, job);
    if (queue->writer)
        shared_u8_store(&queue->watch.is_busy, true);
    monitor_leave(queue->lock);

    if (needless)
        job_free(needless);
    if (joined || !is_taken)
        job_free(job);
    else
        monitor_wake_all(queue->lock);
    exit_wait_if_begun(&queue->watch);
    return is_taken ? KS_OK : ks_error_set(err, status, NULL, "cannot start the writer's thread");
}

static bool has_work(const struct queue *queue, const ks_slot *slot)
{
    return slot ? slot->jobs > 0 : has_jobs(queue) || queue->running;
}

/* With the lock held. Do the work that is left to a waiting thread, or else sleep. */
static bool pass_time(struct queue *queue, uint64_t deadline)
{
    if (!queue->writer)
        run_next(queue);
    else if (!errand_run(queue))
        return monitor_wait(queue->lock, deadline);
    return clock_now() < deadline;
}

bool queue_wait(struct queue *queue, const ks_slot *slot, uint64_t deadline)
{
    monitor_enter(queue->lock);
    for (bool in_time = true; in_time && has_work(queue, slot);)
        in_time = pass_time(queue, deadline);
    bool is_done = !has_work(queue, slot);
    monitor_leave(queue->lock);
    return is_done;
}

static const struct job *oldest_job(const struct queue *queue)
{
    return queue->running    ? queue->running
           : has_jobs(queue) ? OWNER_OF(queue->waiting.next, struct job, link)
                             : NULL;
}

/* With the lock held. What is queued meanwhile is not waited for. */
static void wait_for_job(struct queue *queue, uint64_t number)
{
    for (const struct job *job; (job = oldest_job(queue)) && job->number <= number;)
        pass_time(queue, NO_DEADLINE);
}

static bool saves_to(const struct job *job, const char *name)
{
    return job && job->task && task_saves_to(job->task, name);
}

static uint64_t last_save_to(const struct queue *queue, const char *name)
{
    for (struct link *link = queue->waiting.previous; link != &queue->waiting;
         link = link->previous)
        if (saves_to(OWNER_OF(link, struct job, link), name))
            return OWNER_OF(link, struct job, link)->number;
    return saves_to(queue->running, name) ? queue->running->number : 0;
}

void queue_wait_for_saves(struct queue *queue, const char *name)
{
    monitor_enter(queue->lock);
    if (queue->saving_tasks > 0)
        wait_for_job(queue, last_save_to(queue, name));
    monitor_leave(queue->lock);
}

void queue_wait_for_earlier(struct queue *queue)
{
    monitor_enter(queue->lock);
    wait_for_job(queue, queue->last_job);
    monitor_leave(queue->lock);
}

void queue_step(struct queue *queue)
{
    monitor_enter(queue->lock);
    if (queue->writer)
        errands_run_briefly(queue);
    else if (has_jobs(queue))
        run_next(queue);
    monitor_leave(queue->lock);
}

/* Showing the results */

/* With the lock held. The two states change places, so nothing is freed. */
static void show(ks_slot *slot)
{
    struct job_slot *result = slot->ready;
    if (!result)
        return;
    struct state before = slot->shown;
    slot->shown = result->state;
    result->state = before;
    warnings_add(&slot->warnings, result->warnings);
    result->next = slot->replaced;
    slot->replaced = result;
    slot->ready = NULL;
}

void queue_take_finished(struct queue *queue, ks_slot *slot, struct link *taken)
{
    list_init(taken);
    monitor_enter(queue->lock);
    struct link *list = slot ? &slot->finished : &queue->finished;
    while (list->next != list) {
        struct request *request = slot ? OWNER_OF(list->next, struct part, in_finished)->request
                                       : OWNER_OF(list->next, struct request, link);
        list_remove(&request->link);
        list_add(taken, &request->link);
        for (size_t i = 0; i < request->count; i++) {
            list_remove(&request->parts[i].in_finished);
            show(request->parts[i].slot);
        }
    }
    monitor_leave(queue->lock);
}

void queue_take_tasks(struct queue *queue, struct link *taken)
{
    monitor_enter(queue->lock);
    list_take(taken, &queue->finished_tasks);
    monitor_leave(queue->lock);
}

void queue_catch_up(ks_slot *slot)
{
    queue_wait(slot->queue, slot, NO_DEADLINE);
    monitor_enter(slot->queue->lock);
    show(slot);
    monitor_leave(slot->queue->lock);
    slot->last_delivered = slot->last_asked;
    slot->base_epoch = slot->shown.epoch;
}

void queue_release_replaced(ks_slot *slot)
{
    struct queue *queue = slot->queue;
    if (!slot->replaced)
        return;
    monitor_enter(queue->lock);
    for (struct job_slot *old; (old = slot->replaced);) {
        slot->replaced = old->next;
        spend(queue, old);
    }
    if (!queue->writer)
        free_spent(queue);
    monitor_leave(queue->lock);
    monitor_wake_all(queue->lock);
}
