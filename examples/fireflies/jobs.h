/* Jobs: what the screens want done with the saves, and telling the player how it went. */
#ifndef JOBS_H
#define JOBS_H

#include "rows.h"
#include "world.h"

enum job_kind {
    SAVE,           /* `world` and `summary`, to `slot`. */
    LOAD,           /* `world`, from `slot`. */
    LIST_SAVES,     /* Of `slot`, into `list`. */
    LIST_BACKUPS,   /* Of `slot`, into `list`. */
    RESTORE,        /* The backup `name` of `slot`. */
    LIST_CONFLICTS, /* Of `slot`, into `list`. */
    RESOLVE,        /* The conflict of `slot` with the file `name`, as `takes_other` says. */
    LIST_PROFILES,  /* Into `list`. */
    ADD_PROFILE,    /* One called `name`. */
    SWITCH_PROFILE, /* To `profile`, or for 0 to the one that was played last. */
};

/* `world` and `list` must outlast the job. The rest is read at once. */
struct job {
    enum job_kind kind;
    const char *slot;
    const char *name;
    uint32_t profile;
    bool takes_other;
    struct world *world;
    const struct summary *summary;
    struct list *list;
    void (*then)(const struct job *job); /* Optional. It runs when the job has ended. */

    /* Filled in by then. */
    bool succeeded;
    struct row result;
};

void job_start(const struct job *job);

/* For saves.c. A `status` is one of Keepsake's names, such as "ok" or "full". */
void job_warn(const struct job *job, const char *message);
void job_end(struct job *job, const char *status, const char *message);

/* How many jobs are under way, how many of those are saves, and how many have ever failed. */
int jobs_pending(void);
int jobs_saving(void);
int jobs_failed(void);

/* A status in a player's words, as in "the disk is full". */
const char *reason_for(const char *status);

#endif
