/* Migrations: one step for each version, each a list of changes. */
#ifndef RULES_STEPS_H
#define RULES_STEPS_H

#include "number.h"
#include "reader.h"

enum verb {
    VERB_MOVE,
    VERB_REMOVE,
    VERB_ADD,
    VERB_RENAME_KEYS,
    VERB_RENAME_VALUES,
    VERB_CONVERT,
    VERB_CALL,
    VERB_COUNT,
};

/* What to do when a move or a rename finds a value at its destination. */
enum if_taken { TAKEN_REFUSE, TAKEN_KEEP, TAKEN_REPLACE, TAKEN_SUM };

struct change {
    enum verb verb;
    struct pattern at;
    size_t walked;           /* The tokens of `at` that lead to what is visited. */
    struct pattern to;       /* move */
    enum if_taken if_taken;  /* move, rename_keys */
    const ks_value *operand; /* The value to add, the ids to rename, or the function's name. */
    struct formula formula;  /* convert */
};

struct step {
    uint64_t to;
    struct change *changes;
    size_t count;
};

/* In rising order of version. There may be gaps. */
struct chain {
    struct step *steps;
    size_t count;
};

struct chain rules_read_chain(struct reader *reader, const struct source *source, uint64_t version);

ks_status rules_run_change(const struct run *run, struct change *change, ks_value **value);

#endif
