/* A disk that misbehaves on request. It stands in for the C library's write(). */
#ifndef FIREFLIES_DISK_H
#define FIREFLIES_DISK_H

#include <stdbool.h>

/*
 * From now on, writes to files are "sound"; "full"; "stuck" until this is called again; or "fatal",
 * when half of a save is written and the process then gets SIGKILL. False for any other word.
 */
bool disk_becomes(const char *state);

/* Whether a write is being held up. */
bool disk_holds_a_write(void);

#endif
