/* The shape of a value, in JSON Schema's words: its types, ranges, members and defaults. */
#ifndef RULES_SHAPE_H
#define RULES_SHAPE_H

#include "number.h"
#include "reader.h"

struct bound {
    const ks_value *limit;
    unsigned orders;    /* The enum order bits that a number may have towards the limit. */
    const char *phrase; /* Such as "at least". */
};

struct range {
    uint64_t least, most;
};

struct property {
    ks_span name;
    const struct shape *shape;
    bool required;
};

struct shapes {
    const struct shape **each;
    size_t count;
};

/* A NULL shape allows anything. Shapes form a graph, in which a cycle always enters a container. */
struct shape {
    ks_kind kinds;
    bool whole;                    /* A float must have no fraction. */
    const ks_value *type;          /* As written, for messages. */
    const ks_value *given_default; /* Its own, or that of `base` or `all_of`. */
    const ks_value *fresh;         /* The default, with the defaults below it filled in. */
    bool fills;                    /* Something below has a default. */

    const ks_value *choices;       /* The array of `enum` or `const`. */
    const ks_value *choices_by_id; /* Those of them that are ids. */
    struct bound bounds[4];
    size_t bound_count;
    const ks_value *multiple_of;
    struct range length, items_count, members_count;
    bool unique;

    struct shapes prefix;       /* prefixItems */
    const struct shape *items;  /* The items after those. */
    const struct shape *others; /* additionalProperties */
    const ks_value *listed;     /* The object of `properties`, in the order of those below. */
    struct property *properties;
    size_t property_count;

    /* Branches are the shapes that apply to the same value as this one. */
    bool has_branches;
    const struct shape *base; /* What "$ref" leads to, if other keywords stand beside it. */
    struct shapes all_of, any_of, one_of;
    const struct shape *target; /* For the target of a "$ref", and for its copies: that target. */
};

static inline const struct shape *shape_of_item(const struct shape *array, size_t index)
{
    return index < array->prefix.count ? array->prefix.each[index] : array->items;
}

static inline bool shapes_fill(const struct shapes *shapes)
{
    for (size_t i = 0; i < shapes->count; i++)
        if (shapes->each[i]->fills)
            return true;
    return false;
}

const struct shape *rules_read_shape(struct reader *reader, const struct source *source);

/*
 * Add the members that `value` lacks and that have a default. While the shape is being read, this
 * answers KS_MISSING, and sets the run's `awaited`, for a default that is not complete yet.
 */
ks_status rules_fill(const struct run *run, const struct shape *shape, ks_value **value);

ks_status rules_validate(const struct run *run, const struct shape *shape, const ks_trail *trail,
                         const ks_value *value);

#endif
