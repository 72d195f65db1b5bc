/* Bringing the writer's results to the game's thread. Here a NULL slot means every slot. */
#include "deliver.h"

#include "base/base.h"
#include "context.h"
#include "guard.h"
#include "platform/platform.h"
#include "request.h"
#include "slot.h"

struct delivery {
    ks_error *unheard; /* The first failure that had no callback. */
    ks_error *heard;   /* The first that had one. */
};

static void deliver_one(struct request *request, struct delivery *delivery)
{
    ks_slot *slot = request->parts->slot;
    request_show(request);
    for (size_t i = 0; i < request->count; i++)
        request->parts[i].slot->pending--;

    if (request->done) {
        enum activity before = guard_switch(ACTIVITY_DELIVERING);
        request->done(request->user, slot, request->error);
        guard_switch(before);
        if (!delivery->heard)
            error_share(&delivery->heard, request->error);
    } else if (!delivery->unheard) {
        error_share(&delivery->unheard, request->error);
    } else if (request->error && request->error != delivery->unheard) {
        ks_value *warnings = NULL;
        list_format(&warnings, "%s", ks_error_message(request->error));
        slot_warn(slot, warnings);
        ks_value_release(warnings);
    }
}

/* Returns whether there was anything to deliver. */
static bool deliver(struct queue *queue, const ks_slot *slot, struct delivery *delivery)
{
    struct request *requests = queue_take_finished(queue, slot);
    for (struct request *request = requests; request; request = request->next)
        deliver_one(request, delivery);
    queue_discard(queue, requests);
    return requests != NULL;
}

static ks_status conclude(struct delivery *delivery, const ks_error *verdict, ks_error **err)
{
    ks_status status = error_share(err, verdict);
    ks_error_free(delivery->unheard);
    ks_error_free(delivery->heard);
    return status;
}

static ks_status poll_results(ks_context *context, const ks_slot *slot, ks_error **err)
{
    TRY(guard_storage(context, err));
    struct delivery delivery = {0};
    queue_lend_a_hand(&context->queue);
    deliver(&context->queue, slot, &delivery);
    return conclude(&delivery, delivery.unheard, err);
}

static const ks_error *unsaved_cause(struct queue *queue, const ks_slot *slot)
{
    if (slot)
        return slot->unsaved_cause;
    monitor_enter(queue->lock);
    for (slot = queue->slots; slot && !slot->unsaved_cause;)
        slot = slot->next;
    monitor_leave(queue->lock);
    return slot ? slot->unsaved_cause : NULL;
}

static ks_status flush(ks_context *context, const ks_slot *slot, int32_t timeout_ms, ks_error **err)
{
    TRY(guard_storage(context, err));
    struct queue *queue = &context->queue;
    uint64_t deadline = timeout_ms < 0 ? NO_DEADLINE : clock_now() + (uint64_t)timeout_ms;

    /* A callback may ask for more. One that retries a failure for ever must not hold us for ever.
     */
    struct delivery delivery = {0};
    bool is_done;
    do
        is_done = queue_wait(queue, slot, deadline);
    while (deliver(queue, slot, &delivery) && is_done && !delivery.unheard && !delivery.heard);

    const ks_error *verdict = delivery.unheard ? delivery.unheard : delivery.heard;
    if (!verdict && !is_done)
        return ks_error_set(err, KS_BUSY, NULL, "the time limit passed with saves still under way");
    return conclude(&delivery, verdict ? verdict : unsaved_cause(queue, slot), err);
}

ks_status deliver_last(ks_context *context, ks_slot *slot, ks_error **err)
{
    if (slot)
        slot->is_closing = true;
    else
        for (ks_slot *each = context->queue.slots; each; each = each->next)
            each->is_closing = true;

    struct delivery delivery = {0};
    queue_wait(&context->queue, slot, NO_DEADLINE);
    deliver(&context->queue, slot, &delivery);
    return conclude(&delivery, delivery.unheard, err);
}

size_t ks_slot_pending(const ks_slot *slot)
{
    return slot->pending;
}

ks_status ks_slot_poll(ks_slot *slot, ks_error **err)
{
    return poll_results(slot->context, slot, err);
}

ks_status ks_slot_flush(ks_slot *slot, int32_t timeout_ms, ks_error **err)
{
    return flush(slot->context, slot, timeout_ms, err);
}

ks_status ks_context_poll(ks_context *context, ks_error **err)
{
    return poll_results(context, NULL, err);
}

ks_status ks_context_flush(ks_context *context, int32_t timeout_ms, ks_error **err)
{
    return flush(context, NULL, timeout_ms, err);
}
