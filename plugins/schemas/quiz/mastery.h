/* Mastery: an object that holds, for each lens, a record of how its questions were answered. */
#ifndef QUIZ_MASTERY_H
#define QUIZ_MASTERY_H

#include "lens.h"

#include <keepsake/pointer.h>

/* What an answer showed. Each is also the counter that it adds to. */
enum quiz_outcome {
    QUIZ_OUTCOME_FIRST_TRY,
    QUIZ_OUTCOME_REDEEMED,
    QUIZ_OUTCOME_MISSED,
    QUIZ_OUTCOME_RELEARNED,
    QUIZ_OUTCOMES,
};

/* Refuse a stored object that the game could not read. The calls below need one that passed. */
ks_status quiz_mastery_check(const ks_trail *trail, const ks_value *mastery, ks_error **err);

/* Give every record all of its fields, as the game does whenever it writes. */
ks_status quiz_mastery_complete(ks_value **mastery);

ks_status quiz_mastery_count(ks_value **mastery, enum quiz_lens lens, enum quiz_outcome outcome);

/* The records with their runes; NULL if memory is short. `outstanding` is indexed by lens. */
ks_value *quiz_mastery_view(const ks_value *mastery, const bool *outstanding);

#endif
