#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include "manifest/manifest.h"
#include "plugin/loader.h"
#include "registry.h"
#include "slot/queue.h"
#include "store.h"

#include <keepsake/context.h>

/* Each part guards itself, so a slow dlopen never holds up a frame's poll. */
struct ks_context {
    uint64_t process;
    bool transient;
    bool transient_by_environment;
    struct manifest manifest;
    struct loader loader;
    struct registry registry;
    struct stores stores;
    struct queue queue;
};

/* Run a public call on the whole context, with a ks_call for its plugins and an empty error. */
typedef ks_status context_work_fn(ks_call *call, void *argument, ks_error **err);
ks_status context_work(ks_context *context, ks_purpose purpose, context_work_fn *work,
                       void *argument, ks_error **err);

#endif
