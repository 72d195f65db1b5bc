#include "context.h"

#include "base/base.h"
#include "call.h"
#include "guard.h"
#include "platform/platform.h"
#include "slot/deliver.h"

#include <keepsake/slot.h>

#include <stdlib.h>
#include <string.h>

const char *ks_version(void)
{
    return PACKAGE_VERSION;
}

/* Either guess at a word such as "false" or "true" could cost a player their saves. */
static ks_status choose_transience(ks_context *context, uint32_t flags, ks_error **err)
{
    ks_buffer setting = {0};
    process_variable("KEEPSAKE_TRANSIENT", &setting);
    const char *text = ks_buffer_text(&setting);
    ks_status status = text ? KS_OK : KS_NO_MEMORY;
    context->transient_by_environment = text && strcmp(text, "1") == 0;
    context->transient = context->transient_by_environment || (flags & KS_CONTEXT_TRANSIENT);
    if (text && *text && strcmp(text, "0") != 0 && !context->transient_by_environment)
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

    context->process = process_id();
    TRY(choose_transience(context, options.flags, err));
    TRY(registry_init(&context->registry));
    TRY(stores_init(&context->stores));
    TRY(queue_init(&context->queue));
    TRY(manifest_read(&context->manifest, path, options.manifest_text, err));
    TRY(loader_init(&context->loader, options.plugins, err));
    TRY(manifest_set_search_path(context, !(options.flags & KS_CONTEXT_UNTRUSTED), err));
    return manifest_check_plugins(context, err);
}

static void context_free(ks_context *context)
{
    queue_free(&context->queue);
    stores_free(&context->stores);
    registry_free(&context->registry);
    loader_free(&context->loader);
    manifest_free(&context->manifest);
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
    TRY(guard_storage(context, err));
    ks_status status = deliver_last(context, NULL, err);
    while (context->queue.slots)
        ks_slot_close(context->queue.slots, NULL);
    context_free(context);
    return status;
}

ks_status context_work(ks_context *context, ks_purpose purpose, context_work_fn *work,
                       void *argument, ks_error **err)
{
    TRY(guard_storage(context, err));
    ks_call call;
    ks_error *error = NULL;
    call_begin(&call, context, purpose);
    enum activity before = guard_switch(ACTIVITY_WORKING);
    ks_status status = work(&call, argument, &error);
    guard_switch(before);
    call_end(&call);
    return error_return(err, status, error);
}
