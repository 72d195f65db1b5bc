/*
 * The shape of a question, and which questions the game will play or store. A refusal is
 * KS_INVALID, and its message gives the pointer within the batch.
 */
#ifndef QUIZ_QUESTION_H
#define QUIZ_QUESTION_H

#include "lens.h"

#include <keepsake/pointer.h>

enum { QUIZ_CHOICES = 4 };

struct quiz_choice {
    const ks_value *text;
    const ks_value *why; /* NULL if it has none. */
    bool explained;      /* It is an object, and not bare text. */
};

/* Borrows the value that it was read from, and its trail. */
struct quiz_question {
    const ks_trail *trail; /* Where it is in its batch, for messages. */
    const ks_value *stem;
    const ks_value *topic; /* NULL if it has none. */
    enum quiz_lens lens;
    struct quiz_choice choices[QUIZ_CHOICES];
    size_t answer;
};

/* Read a question that a caller gave, checking only its shape. */
ks_status quiz_question_read(const ks_value *value, const ks_trail *trail,
                             struct quiz_question *question, ks_error **err);

/* Whether a question that has been read may be added to a save. */
ks_status quiz_question_check_storable(const struct quiz_question *question, ks_error **err);

/* Read a question from a save; false if the game would skip it. */
bool quiz_question_load(const ks_value *value, struct quiz_question *question);

#endif
