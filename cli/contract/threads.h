/* Work on several threads at once, where the platform has them. */
#ifndef CONTRACT_THREADS_H
#define CONTRACT_THREADS_H

#include "trial.h"

enum { MOST_WORKERS = 16 };

struct worker {
    ks_status (*step)(struct worker *worker);
    ks_slot *slot;
    const ks_value *value;
    ks_error *err;
    unsigned steps;

    ks_status status;
    const struct contract *contract;
};

/* Take each worker's steps on a thread of its own. All must succeed. Skips if there are no threads.
 */
void trial_together(struct trial *trial, struct worker *workers, size_t count, const char *doing);

#endif
