/* A context owns everything else. This folder has the public calls that span its slots. */
#ifndef CORE_CONTEXT_CONTEXT_H
#define CORE_CONTEXT_CONTEXT_H

#include "portable/atomic.h"
#include "slot/slot.h"

/* Each part has its own lock, so a slow dlopen never holds up a frame's poll. */
struct ks_context {
    struct host host;
    struct stores stores;
    struct queue queue;
    shared_u32 holders;      /* The handles that the game has not given up, and polls under way. */
    ks_context *next_parked; /* See lifetime.c. */
};

/* Begin a public call that may reach storage. End it with call_end(). */
ks_status context_enter(ks_context *context, ks_call *call, ks_error **err);

/* A new task, or NULL. `subject` may be NULL. */
struct task *context_task(ks_context *context, task_fn *run, const char *subject, uint32_t flags);

/* The same for one that writes to `subject`, and that no other can stand for. `text` is its value.
 */
struct task *context_write_task(ks_context *context, task_fn *run, const char *subject,
                                const char *text);

/* list.c. Each gives a new value, or NULL, in the form that ks_context_list() has. */
ks_value *describe_save(const struct wiring *wiring, const struct save *save, uint64_t size);
ks_value *describe_problem(const ks_error *problem);

#endif
