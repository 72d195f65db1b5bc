/* Turns the calls that would deadlock or corrupt into KS_MISUSE. */
#ifndef CORE_GUARD_H
#define CORE_GUARD_H

#include <keepsake/error.h>

/* What the calling thread is in the middle of. */
enum activity {
    ACTIVITY_NONE,
    ACTIVITY_DELIVERING, /* In a ks_done_fn: it may queue requests. */
    ACTIVITY_WORKING,    /* In any other callback, perhaps holding a lock. */
};

/* Returns the activity to switch back to. */
enum activity guard_switch(enum activity activity);

/* May this thread reach storage, or wait for the writer? */
ks_status guard_storage(const ks_context *context, ks_error **err);

/* May this thread queue a request? */
ks_status guard_queue(const ks_context *context, ks_error **err);

#endif
