#include "guard.h"

#include "context.h"
#include "platform/platform.h"

static _Thread_local enum activity current;

enum activity guard_switch(enum activity activity)
{
    enum activity before = current;
    current = activity;
    return before;
}

static ks_status guard(const ks_context *context, enum activity allowed, ks_error **err)
{
    if (current > allowed)
        return ks_error_set(err, KS_MISUSE, NULL, "storage cannot be reached from a callback");
    if (context->process != process_id())
        return ks_error_set(err, KS_MISUSE, NULL,
                            "this context came through fork(); open a new one in this process");
    return KS_OK;
}

ks_status guard_storage(const ks_context *context, ks_error **err)
{
    return guard(context, ACTIVITY_NONE, err);
}

ks_status guard_queue(const ks_context *context, ks_error **err)
{
    return guard(context, ACTIVITY_DELIVERING, err);
}
