/* The learner's progress, out of a save and back into it. */
#ifndef QUIZ_PROGRESS_H
#define QUIZ_PROGRESS_H

#include <keepsake/value.h>

enum quiz_part {
    /* Arrays of stems, as they were spelled. */
    QUIZ_ANSWERED,
    QUIZ_MISSED,
    QUIZ_RELEARNED,
    QUIZ_PEEKED,
    QUIZ_LISTS,
    /* Objects, by identity. */
    QUIZ_ATTEMPTS = QUIZ_LISTS,
    QUIZ_PICK_INDEXES,
    QUIZ_PICK_TEXTS,
    /* An object, by lens. */
    QUIZ_MASTERY,
    QUIZ_PARTS,
};

/* Holds a reference to each part. One that the save lacks is empty. */
struct quiz_progress {
    ks_value *parts[QUIZ_PARTS];
};

/* Which lists hold a stem: bit 1 << QUIZ_MISSED, and so on. */
typedef unsigned quiz_standing;

static inline bool quiz_is_in(quiz_standing standing, enum quiz_part list)
{
    return standing >> list & 1;
}

/* It will be asked again. */
static inline bool quiz_is_due(quiz_standing standing)
{
    return quiz_is_in(standing, QUIZ_MISSED) || quiz_is_in(standing, QUIZ_RELEARNED);
}

static inline bool quiz_is_retired(quiz_standing standing)
{
    return quiz_is_in(standing, QUIZ_ANSWERED) && !quiz_is_due(standing);
}

/* KS_INVALID, naming the pointer, if the game could not read the progress in `save`. */
ks_status quiz_progress_check(const ks_value *save, ks_error **err);

/* Check and read it; a NULL `save` has none. Free `progress` whatever the result. */
ks_status quiz_progress_read(const ks_value *save, struct quiz_progress *progress, ks_error **err);

/* Store it in the game's form, keeping whatever members the game does not know. */
ks_status quiz_progress_write(struct quiz_progress *progress, ks_value **save);

void quiz_progress_free(struct quiz_progress *progress);

/* The attempts at a question so far. One that is not fresh has had one, recorded or not. */
uint32_t quiz_progress_attempts(const struct quiz_progress *progress, ks_span identity, bool fresh);

#endif
