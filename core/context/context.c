/* context.h: what the game gives a context, and the ways into it for the calls that span slots. */
#include "context.h"

#include <stdlib.h>

const char *ks_version(void)
{
    return PACKAGE_VERSION;
}

ks_status context_enter(ks_context *context, ks_call *call, ks_error **err)
{
    TRY(guard_direct_call(&context->host, &context->queue, err));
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

struct task *context_write_task(ks_context *context, task_fn *run, const char *subject,
                                const char *text)
{
    struct task *task = context_task(context, run, subject ? subject : "", 0);
    if (!task)
        return NULL;
    task->saves = true;
    task->most_waiting = 0;
    if (!text || (task->value = ks_value_new_text(text)))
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
