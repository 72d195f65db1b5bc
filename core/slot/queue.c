#include "queue.h"

#include "base/base.h"
#include "execute.h"
#include "platform/platform.h"
#include "slot.h"

static void list_reset(struct request_list *list)
{
    *list = (struct request_list){.end = &list->first};
}

/* Append a whole chain. */
static void list_extend(struct request_list *list, struct request *requests)
{
    *list->end = requests;
    while (*list->end)
        list->end = &(*list->end)->next;
}

static struct request *list_unlink(struct request_list *list, struct request **link)
{
    struct request *request = *link;
    *link = request->next;
    if (!*link)
        list->end = link;
    request->next = NULL;
    return request;
}

static void free_all(struct request *requests)
{
    while (requests) {
        struct request *next = requests->next;
        request_free(requests);
        requests = next;
    }
}

static bool involves(const struct request *request, const ks_slot *slot)
{
    for (size_t i = 0; i < request->count; i++)
        if (!slot || request->parts[i].slot == slot)
            return true;
    return false;
}

/* The oldest request, and those after it on the same slot that can share its write. */
static struct request *take_group(struct request_list *waiting)
{
    struct request *group = list_unlink(waiting, &waiting->first), *last = group;
    const ks_slot *slot = group->parts->slot;
    size_t others = slot->queued - 1;
    for (struct request **link = &waiting->first; others > 0 && *link;) {
        if (!involves(*link, slot)) {
            link = &(*link)->next;
        } else if (execute_together(last, *link)) {
            last = last->next = list_unlink(waiting, link);
            others--;
        } else {
            break;
        }
    }
    return group;
}

/* These two are called with the lock held, and let go of it while they work. */

static void work_once(struct queue *queue)
{
    struct request *group = take_group(&queue->waiting);
    queue->is_working = true;
    monitor_leave(queue->lock);
    execute(group);
    monitor_enter(queue->lock);
    queue->is_working = false;

    for (const struct request *request = group; request; request = request->next)
        for (size_t i = 0; i < request->count; i++)
            request->parts[i].slot->queued--;
    list_extend(&queue->finished, group);
    monitor_wake_all(queue->lock);
}

static void free_spent(struct queue *queue)
{
    struct request *spent = queue->spent.first;
    list_reset(&queue->spent);
    monitor_leave(queue->lock);
    free_all(spent);
    monitor_enter(queue->lock);
}

static void writer_main(void *argument)
{
    struct queue *queue = argument;
    monitor_enter(queue->lock);
    while (!queue->is_stopping || queue->spent.first) {
        if (queue->spent.first)
            free_spent(queue);
        else if (queue->waiting.first)
            work_once(queue);
        else
            monitor_wait(queue->lock, NO_DEADLINE);
    }
    monitor_leave(queue->lock);
}

ks_status queue_init(struct queue *queue)
{
    list_reset(&queue->waiting);
    list_reset(&queue->finished);
    list_reset(&queue->spent);
    queue->lock = monitor_new();
    return queue->lock ? KS_OK : KS_NO_MEMORY;
}

void queue_free(struct queue *queue)
{
    if (queue->writer) {
        monitor_enter(queue->lock);
        queue->is_stopping = true;
        monitor_wake_all(queue->lock);
        monitor_leave(queue->lock);
        thread_join(queue->writer);
    }
    monitor_free(queue->lock);
}

ks_status queue_push(struct queue *queue, struct request *request, ks_error **err)
{
    monitor_enter(queue->lock);
    ks_status status = queue->writer ? KS_OK : thread_start(writer_main, queue, &queue->writer);
    bool is_taken = status == KS_OK || status == KS_UNSUPPORTED;
    if (is_taken) {
        for (size_t i = 0; i < request->count; i++) {
            request->parts[i].slot->queued++;
            request->parts[i].slot->pending++;
        }
        list_extend(&queue->waiting, request);
    }
    monitor_leave(queue->lock);
    monitor_wake_all(queue->lock);
    return is_taken ? KS_OK : ks_error_set(err, status, NULL, "cannot start the writer's thread");
}

static bool has_work(const struct queue *queue, const ks_slot *slot)
{
    return slot ? slot->queued > 0 : queue->waiting.first || queue->is_working;
}

bool queue_wait(struct queue *queue, const ks_slot *slot, uint64_t deadline)
{
    monitor_enter(queue->lock);
    for (bool in_time = true; in_time && has_work(queue, slot);) {
        if (queue->writer) {
            in_time = monitor_wait(queue->lock, deadline);
        } else {
            work_once(queue);
            in_time = clock_now() < deadline;
        }
    }
    bool is_done = !has_work(queue, slot);
    monitor_leave(queue->lock);
    return is_done;
}

void queue_lend_a_hand(struct queue *queue)
{
    monitor_enter(queue->lock);
    if (!queue->writer && queue->waiting.first)
        work_once(queue);
    monitor_leave(queue->lock);
}

struct request *queue_take_finished(struct queue *queue, const ks_slot *slot)
{
    struct request_list taken;
    list_reset(&taken);
    monitor_enter(queue->lock);
    size_t wanted = slot ? slot->pending - slot->queued : SIZE_MAX;
    for (struct request **link = &queue->finished.first; wanted > 0 && *link;) {
        if (involves(*link, slot)) {
            list_extend(&taken, list_unlink(&queue->finished, link));
            wanted--;
        } else {
            link = &(*link)->next;
        }
    }
    monitor_leave(queue->lock);
    return taken.first;
}

void queue_discard(struct queue *queue, struct request *requests)
{
    if (!requests)
        return;
    monitor_enter(queue->lock);
    list_extend(&queue->spent, requests);
    if (!queue->writer)
        free_spent(queue);
    monitor_leave(queue->lock);
    monitor_wake_all(queue->lock);
}

void queue_catch_up(struct queue *queue, const ks_slot *slot)
{
    if (slot->pending == 0)
        return;
    queue_wait(queue, slot, NO_DEADLINE);
    monitor_enter(queue->lock);
    for (struct request *request = queue->finished.first; request; request = request->next)
        if (involves(request, slot))
            request_show(request);
    monitor_leave(queue->lock);
}

void queue_add_slot(struct queue *queue, ks_slot *slot)
{
    monitor_enter(queue->lock);
    slot->next = queue->slots;
    slot->link = &queue->slots;
    if (slot->next)
        slot->next->link = &slot->next;
    queue->slots = slot;
    monitor_leave(queue->lock);
}

void queue_remove_slot(struct queue *queue, ks_slot *slot)
{
    monitor_enter(queue->lock);
    *slot->link = slot->next;
    if (slot->next)
        slot->next->link = slot->link;
    monitor_leave(queue->lock);
}
