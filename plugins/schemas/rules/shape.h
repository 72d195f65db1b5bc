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

/* A NULL shape allows anything. */
struct shape {
    ks_kind kinds;
    bool whole;            /* A float must have no fraction. */
    const ks_value *type;  /* As written, for messages. */
    const ks_value *fresh; /* The default, with the defaults below it filled in. */
    bool fills;            /* Something below has a default. */

    const ks_value *choices;       /* The array of `enum` or `const`. */
    const ks_value *choices_by_id; /* Those of them that are ids. */
    struct bound bounds[4];
    size_t bound_count;
    struct range length, items_count, members_count;

    const struct shape *items;
    const struct shape *others; /* additionalProperties */
    const ks_value *listed;     /* The object of `properties`, in the order of those below. */
    struct property *properties;
    size_t property_count;
};

const struct shape *rules_read_shape(struct reader *reader, const struct source *source);

/* Add the members that `value` lacks and that have a default. */
ks_status rules_fill(const struct run *run, const struct shape *shape, ks_value **value);

ks_status rules_validate(const struct run *run, const struct shape *shape, const ks_trail *trail,
                         const ks_value *value);

#endif
