/*
 * Steps a child through its system calls with ptrace, so that every one is seen, whichever library
 * makes it. Calls that only manage memory, signals or time are let through unseen.
 */
#ifndef FAULTS_TRACER_H
#define FAULTS_TRACER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct tracee {
    pid_t process;
    int exit_code; /* Once it has ended by itself. */

    /* The call that it is about to make. */
    long number;
    uint64_t arguments[6];
};

/* Whether this processor and kernel allow it. */
bool tracer_is_available(void);

/* Run `child` in a new process, which stops once it calls tracer_from_here(). */
void tracer_start(struct tracee *tracee, int (*child)(const void *argument), const void *argument);
void tracer_from_here(void);

/* Run up to the next call. False if the child has ended. */
bool tracer_next(struct tracee *tracee);

/* Then do one of these with that call. */
int64_t tracer_allow(struct tracee *tracee);
void tracer_answer(struct tracee *tracee, int64_t result); /* Without making it. */
void tracer_shorten(struct tracee *tracee);                /* A write, to half its length. */
void tracer_finish(struct tracee *tracee);                 /* Let it run to its end, unwatched. */
void tracer_kill(struct tracee *tracee);

bool tracer_at_write(const struct tracee *tracee);
bool tracer_at_sync(const struct tracee *tracee);
bool tracer_at_rename(const struct tracee *tracee);

/* Whether the call is known to change no file and no folder. */
bool tracer_only_looks(const struct tracee *tracee);

/* Whether it is a write to a file opened with O_DSYNC. */
bool tracer_at_synced_write(const struct tracee *tracee);

/* A path to the open file that is the call's first argument. It lives until the test ends. */
const char *tracer_file(const struct tracee *tracee);

#endif
