/* One pass of a shape over a value: what validating and filling in defaults share. */
#ifndef RULES_SHAPE_PASS_H
#define RULES_SHAPE_PASS_H

#include "memo.h"
#include "shape.h"

enum {
    /* Shapes that may be open at once, which bounds the stack: 8 for each level of a save. */
    MOST_OPEN_SHAPES = 1024,
    /* Fewer steps are done again. That keeps the memo small, and costs only a constant factor. */
    STEPS_WORTH_REMEMBERING = 64,
};

/*
 * Branches can bring one part of the value to one shape by many routes, and their number can double
 * with each level. Routes meet only at the target of a `$ref`, so results are remembered there.
 */
struct pass {
    const struct run *run;
    bool trying;      /* Within a branch that is only tried, which reports nothing. */
    bool listing;     /* Within a message that gives the failure of several branches. */
    size_t open;      /* How many shapes the pass is within. */
    size_t branched;  /* How many of those have branches. */
    size_t steps;     /* Shapes visited, where one that is remembered counts once. */
    struct memo fits; /* The result is the value if it fits, and otherwise NULL. */
};

/* Where a result is remembered. Its `shape` is NULL if no other route can lead here. */
static inline struct memo_key pass_key(const struct pass *pass, const struct shape *shape,
                                       const ks_trail *trail, const ks_value *value)
{
    if (!pass->branched || !shape->target)
        return (struct memo_key){0};
    return (struct memo_key){shape->target, value, rules_reserved_below(pass->run, trail)};
}

/* Remember a result that was begun at step `began`, if that is worth it. */
static inline ks_status pass_remember(struct pass *pass, struct memo *memo, struct memo_key key,
                                      size_t began, const ks_value *result)
{
    if (!key.shape || pass->steps - began < STEPS_WORTH_REMEMBERING)
        return KS_OK;
    pass->steps = began;
    return rules_memo_put(memo, key, result);
}

/* KS_OK if the value fits, and KS_INVALID, with no message, if it does not. */
ks_status rules_try(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                    const ks_value *value);

/* Whether the value has the shape's type, and no member that differs from its `const`. */
bool rules_resembles(const struct shape *shape, const ks_value *value);

/* Whether every element of `column` surely fits, or surely lacks no default. False in any doubt. */
bool rules_column_fits(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                       const ks_value *column);
bool rules_column_is_filled(const struct shape *shape, const ks_value *column);

/* Free the pass, and give a KS_TOO_LARGE its message. */
ks_status rules_end_pass(struct pass *pass, const ks_trail *trail, ks_status status);

#endif
