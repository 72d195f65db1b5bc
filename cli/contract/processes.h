/* Keeping a plugin's crashes and hangs away from the caller, where there is fork(). */
#ifndef CONTRACT_PROCESSES_H
#define CONTRACT_PROCESSES_H

#include "test.h"

extern const bool test_can_fork;

/* test_run(), in a process of its own if there can be one. */
void test_isolate(const struct contract *contract, const char *prefix, check_fn *check,
                  struct outcome *outcome);

/* Say that a call has returned, from any thread. A process that stays silent is ended as hung. */
void test_show_life(const struct contract *contract);

#endif
