/* context.h: a context's life, and the calls that hand its parts to the layers below. */
#include "context.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

const char *ks_version(void)
{
    return PACKAGE_VERSION;
}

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
    TRY(flags_check(options.flags, KS_CONTEXT_TRANSIENT | KS_CONTEXT_UNTRUSTED, err));

    struct stores *stores = &context->stores;
    TRY(read_transience(&stores->is_transient_by_environment, err));
    options.flags |= stores->is_transient_by_environment ? KS_CONTEXT_TRANSIENT : 0;
    stores->is_transient = options.flags & KS_CONTEXT_TRANSIENT;
    stores->host = &context->host;
    stores->lock = monitor_new();
    TRY(stores->lock ? queue_init(&context->queue) : KS_NO_MEMORY);
    return host_init(&context->host, path, &options, err);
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

ks_status context_enter(ks_context *context, ks_call *call, ks_error **err)
{
    TRY(guard_storage(&context->host, err));
    call_begin(call, &context->host);
    return KS_OK;
}

struct task *context_task(ks_context *context, task_fn *run, const char *subject, uint32_t flags)
{
    struct task *task = malloc(sizeof *task);
    if (!task)
        return NULL;
    *task = (struct task){
        .stores = &context->stores,
        .queue = &context->queue,
        .run = run,
        .subject = subject ? ks_value_new_text(subject) : NULL,
        .flags = flags,
        .provided = host_snapshot(&context->host, &context->host.provided),
        .most_waiting = 1,
    };
    if (task->subject || !subject)
        return task;
    task_free(task);
    return NULL;
}

ks_status ks_context_provide(ks_context *context, const char *name, const ks_value *value,
                             ks_error **err)
{
    struct host *host = &context->host;
    return error_return(err, host_register(host, &host->provided, name, value), NULL);
}

ks_status ks_context_define(ks_context *context, const char *name, const char *text, ks_error **err)
{
    ks_value *value = ks_value_new_text(text);
    if (text && !value)
        return error_no_memory(err);
    ks_status status = ks_context_provide(context, name, value, err);
    ks_value_release(value);
    return status;
}

ks_status ks_context_provide_function(ks_context *context, const char *name, ks_update_fn *function,
                                      void *user, ks_error **err)
{
    struct host *host = &context->host;
    struct function entry = {function, user};
    ks_value *bytes = ks_value_new_bytes((ks_span){(const char *)&entry, sizeof entry});
    ks_status status = bytes ? host_register(host, &host->functions, name, bytes) : KS_NO_MEMORY;
    ks_value_release(bytes);
    return error_return(err, status, NULL);
}

ks_status ks_slot_open(ks_context *context, const char *name, const ks_slot_options *options,
                       ks_slot **slot, ks_error **err)
{
    return slot_open(&context->stores, &context->queue, name, options, slot, err);
}

ks_status ks_context_poll(ks_context *context, ks_error **err)
{
    return results_poll(&context->host, &context->queue, NULL, err);
}

ks_status ks_context_flush(ks_context *context, int32_t timeout_ms, ks_error **err)
{
    return results_flush(&context->host, &context->queue, NULL, timeout_ms, err);
}
