/* A context owns everything else. This folder has the public calls that span its slots. */
#ifndef CORE_CONTEXT_CONTEXT_H
#define CORE_CONTEXT_CONTEXT_H

#include "slot/slot.h"

/* Each part has its own lock, so a slow dlopen never holds up a frame's poll. */
struct ks_context {
    struct host host;
    struct stores stores;
    struct queue queue;
};

/* Begin a public call that may reach storage. End it with call_end(). */
ks_status context_enter(ks_context *context, ks_call *call, ks_error **err);

/*
 * For each key of the object `stored` that wiring `number` of the manifest's `key` would use as a
 * stored name, put the slot's name under it in the object *slots.
 */
ks_status find_slots(ks_call *call, const char *key, size_t number, const ks_value *stored,
                     ks_value **slots, ks_error **err);

#endif
