/* The quiz's keys in a save, and the game's own words for what can be wrong with them. */
#ifndef QUIZ_STORED_H
#define QUIZ_STORED_H

#include "common/trail.h"

#define QUIZ_KEY_BATCHES "ai.question_batches"
#define QUIZ_KEY_OLD_BATCHES "claude.question_batches"
#define QUIZ_KEY_PROGRESS "quiz.progress"

#define QUIZ_REASON_UNREADABLE "CARTRIDGE SAVE DATA IS UNREADABLE"
#define QUIZ_REASON_BAD_BATCH "INVALID AI QUESTION BATCH"

/* Fail because the game could not read what is stored at `trail`. */
#define QUIZ_UNREADABLE(err, trail, ...)                                                           \
    ks_error_at(err, KS_INVALID, QUIZ_REASON_UNREADABLE, trail, __VA_ARGS__)

/* Fail because the game would not store what a new batch has at `trail`. */
#define QUIZ_BAD_BATCH(err, trail, ...)                                                            \
    ks_error_at(err, KS_INVALID, QUIZ_REASON_BAD_BATCH, trail, __VA_ARGS__)

/* Whether the game reads `value` as a number from 0 to `most`. It does not read 1.0 as 1. */
static inline bool quiz_stored_count(const ks_value *value, uint64_t most, uint64_t *count)
{
    return ks_value_kind(value) & KS_KINDS_INTEGER && ks_value_to_u64(value, count) &&
           *count <= most;
}

#endif
