/*
 * The life of a context and its slots: opening, and then closing or releasing.
 *
 * A release only counts, so any thread may make one. The work is left to a thread that is free to
 * touch the handles: one that polls the context, or the one that lets go of the last.
 */
#include "context.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

/* Either guess at a word such as "false" or "true" could cost a player their saves. */
static ks_status read_transience(bool *is_transient, ks_error **err)
{
    ks_buffer setting = {0};
    process_variable("KEEPSAKE_TRANSIENT", &setting);
    const char *text = ks_buffer_text(&setting);
    ks_status status = text ? KS_OK : KS_NO_MEMORY;
    *is_transient = text && strcmp(text, "1") == 0;
    if (text && *text && strcmp(text, "0") != 0 && !*is_transient)
        status = ks_error_format(err, KS_CONFIG, NULL,
                                 "KEEPSAKE_TRANSIENT must be 0 or 1, not \"%s\"", text);
    ks_buffer_free(&setting);
    return status;
}

static ks_status context_init(ks_context *context, const char *path,
                              const ks_context_options *given, ks_error **err)
{
    ks_context_options options;
    TRY(sized_copy(&options, sizeof options, given, err));
    TRY(flags_check(options.flags,
                    KS_CONTEXT_TRANSIENT | KS_CONTEXT_UNTRUSTED | KS_CONTEXT_GAME_THREAD, err));

    struct stores *stores = &context->stores;
    TRY(read_transience(&stores->is_transient_by_environment, err));
    options.flags |= stores->is_transient_by_environment ? KS_CONTEXT_TRANSIENT : 0;
    stores->is_transient = options.flags & KS_CONTEXT_TRANSIENT;
    shared_u32_init(&context->holders, 1);
    stores->host = &context->host;
    stores->lock = monitor_new();
    TRY(stores->lock ? queue_init(&context->queue, &context->host) : KS_NO_MEMORY);
    TRY(host_init(&context->host, path, &options, err));
    if (options.flags & KS_CONTEXT_GAME_THREAD)
        errands_begin(&context->host, &context->queue);
    return KS_OK;
}

static void context_free(ks_context *context)
{
    queue_free(&context->queue);
    stores_free(&context->stores);
    host_free(&context->host);
    free(context);
}

ks_status ks_context_open(const char *path, const ks_context_options *options, ks_context **context,
                          ks_error **err)
{
    *context = calloc(1, sizeof **context);
    if (!*context)
        return error_no_memory(err);

    ks_error *error = NULL;
    ks_status status = context_init(*context, path, options, &error);
    if (status != KS_OK) {
        context_free(*context);
        *context = NULL;
    }
    return error_return(err, status, error);
}

ks_status ks_context_close(ks_context *context, ks_error **err)
{
    if (!context)
        return KS_OK;
    TRY(guard_storage(&context->host, err));
    ks_status status = slots_close(&context->host, &context->queue, err);
    context_free(context);
    return status;
}

ks_status ks_context_pin_unsaved(ks_context *context, ks_error **err)
{
    TRY(guard_storage(&context->host, err));
    return slots_pin_unsaved(&context->queue, err);
}

static ks_context *context_of(struct queue *queue)
{
    return OWNER_OF(queue, ks_context, queue);
}

static void end_on_writer(struct queue *queue)
{
    ks_context_close(context_of(queue), NULL);
}

/* In a browser, which has one thread, those that were released while another call was waiting. */
static ks_context *parked;

static ks_status end_parked(ks_error **err)
{
    ks_context *context = parked;
    parked = context->next_parked;
    return ks_context_close(context, err);
}

ks_status ks_context_release(ks_context *context, ks_error **err)
{
    if (!context || shared_u32_decrement(&context->holders) > 0)
        return KS_OK;
    context->queue.is_abandoned = true;
    if (platform.suspends && guard_storage(&context->host, NULL) != KS_OK) {
        context->next_parked = parked;
        parked = context;
        return KS_OK;
    }
    /* Any other call has a holder, so this is the writer, which cannot wait for itself. */
    if (call_is_under_way(&context->host) && queue_end_when_idle(&context->queue, end_on_writer))
        return KS_OK;
    return ks_context_close(context, err);
}

/* End a call that was a holder. Its own `status` comes before that of ending the context. */
static ks_status let_go(ks_context *context, ks_status status, ks_error **err)
{
    ks_status ended = ks_context_release(context, status == KS_OK ? err : NULL);
    return status == KS_OK ? ended : status;
}

ks_status ks_slot_open(ks_context *context, const char *name, const ks_slot_options *options,
                       ks_slot **slot, ks_error **err)
{
    TRY(slot_open(&context->stores, &context->queue, name, options, slot, err));
    shared_u32_increment(&context->holders);
    return KS_OK;
}

ks_status ks_slot_close(ks_slot *slot, ks_error **err)
{
    if (!slot)
        return KS_OK;
    TRY(guard_storage(slot->host, err));
    ks_context *context = context_of(slot->queue);
    return let_go(context, slot_close(slot, err), err);
}

ks_status ks_slot_release(ks_slot *slot, ks_error **err)
{
    if (!slot)
        return KS_OK;
    ks_context *context = context_of(slot->queue);
    /* After fork() the lock may be held by a thread that is not here. The parent has the saves. */
    if (context->host.process != process_id())
        return guard_storage(&context->host, err);
    slot_release(slot);
    return ks_context_release(context, err);
}

/* Poll, or with a time limit flush. It is a holder, since a callback may release every handle. */
static ks_status deliver(ks_context *context, ks_slot *slot, const int32_t *timeout_ms,
                         ks_error **err)
{
    struct host *host = &context->host;
    struct queue *queue = &context->queue;
    TRY(guard_storage(host, err));
    shared_u32_increment(&context->holders);
    ks_status status = timeout_ms ? results_flush(host, queue, slot, *timeout_ms, err)
                                  : results_poll(host, queue, slot, err);
    ks_error *failure = NULL;
    if (!slot)
        slots_close_released(queue, timeout_ms != NULL, &failure);
    if (status == KS_OK)
        status = error_share(err, failure);
    ks_error_free(failure);
    while (parked && status == KS_OK)
        status = end_parked(err);
    return let_go(context, status, err);
}

ks_status ks_slot_poll(ks_slot *slot, ks_error **err)
{
    return deliver(context_of(slot->queue), slot, NULL, err);
}

ks_status ks_slot_flush(ks_slot *slot, int32_t timeout_ms, ks_error **err)
{
    return deliver(context_of(slot->queue), slot, &timeout_ms, err);
}

ks_status ks_context_poll(ks_context *context, ks_error **err)
{
    return deliver(context, NULL, NULL, err);
}

ks_status ks_context_flush(ks_context *context, int32_t timeout_ms, ks_error **err)
{
    return deliver(context, NULL, &timeout_ms, err);
}
