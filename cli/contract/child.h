/* A check running in a forked process. */
#ifndef CONTRACT_CHILD_H
#define CONTRACT_CHILD_H

#include "test.h"

#include <stdatomic.h>
#include <sys/types.h>

/* It lies in memory that both processes share. */
struct child {
    struct outcome outcome; /* First, so that child_of() can find the rest. */
    bool finished;
    atomic_uint progress; /* The check's to raise. */
    pid_t pid;
};

/* NULL, with errno set, if no process could be made. */
struct child *child_start(const struct contract *contract, const char *prefix, check_fn *check);

/* In the forked process, its own record. */
struct child *child_of(const struct test *test);

/* Whether it has ended, without waiting. */
bool child_has_ended(const struct child *child);

/*
 * Wait for it, killing it first if `kill_it`, and free it. Any other death is a failure.
 * Returns its last progress.
 */
unsigned child_finish(struct child *child, bool kill_it, struct outcome *outcome);

#endif
