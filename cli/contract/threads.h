/* Work on several threads at once, where the platform has them. */
#ifndef CONTRACT_THREADS_H
#define CONTRACT_THREADS_H

#include "test.h"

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

/* Run each worker on a thread of its own; all must succeed. With no threads it is skipped. */
void test_together(struct test *test, struct worker *workers, size_t count, const char *doing);

#endif
