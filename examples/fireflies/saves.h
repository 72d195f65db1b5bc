/* The game's one door to Keepsake. Screens go through it with job_start(). */
#ifndef SAVES_H
#define SAVES_H

#include "jobs.h"

/* The families of keepsake.json. Saving to one takes its next slot, and loading its newest. */
#define AUTOSAVES "auto-*"
#define MANUAL_SAVES "manual-*"
#define ALL_SAVES AUTOSAVES "," MANUAL_SAVES

/* NULL, or what is wrong with the manifest. Call saves_close() either way. */
const char *saves_open(const char *manifest);

/* Hand over a job. It always comes back through job_end(). */
void saves_start(struct job *job);

/* Call it once a frame. */
void saves_poll(void);

void saves_close(void);

#endif
