/* A lens is the class of topic that a question belongs to. Mastery is counted for each. */
#ifndef QUIZ_LENS_H
#define QUIZ_LENS_H

#include <keepsake/value.h>

enum quiz_lens {
    QUIZ_PURPOSE,
    QUIZ_RESPONSIBILITY,
    QUIZ_INTERACTION,
    QUIZ_INVARIANT,
    QUIZ_TRADEOFF,
    QUIZ_NO_LENS,
};

#define QUIZ_LENS_LIST "purpose, responsibility, interaction, invariant or tradeoff"

/* NULL for QUIZ_NO_LENS. */
const char *quiz_lens_name(enum quiz_lens lens);

/* The lens with exactly this name. */
enum quiz_lens quiz_lens_named(ks_span name);

/* The lens that a question's `concept` means, however its author spelled it. */
enum quiz_lens quiz_lens_of_concept(ks_span topic);

#endif
