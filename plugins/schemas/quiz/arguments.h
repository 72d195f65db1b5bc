/* Checking what a caller passes to an action or the view. A refusal names the argument. */
#ifndef QUIZ_ARGUMENTS_H
#define QUIZ_ARGUMENTS_H

#include <keepsake/value.h>

enum { QUIZ_MOST_PARAMETERS = 6 };

struct quiz_parameter {
    const char *name;
    ks_kind kinds;
    bool required;
    const char *expected;                 /* Completes "it must be". */
    bool (*accepts)(const ks_value *arg); /* Optional: a closer look at one of the right kind. */
};

struct quiz_signature {
    const char *prefix; /* Of its parameters' names in messages. */
    struct quiz_parameter parameters[QUIZ_MOST_PARAMETERS];
};

ks_status quiz_arguments_check(const ks_value *args, const struct quiz_signature *signature,
                               ks_error **err);

#endif
