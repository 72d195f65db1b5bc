/* Describing what a JSON value must look like, and validating one. */
#ifndef ADVENTURE_SHAPE_H
#define ADVENTURE_SHAPE_H

#include "edit.h"

struct adventure_field {
    const char *name;
    const struct adventure_shape *shape;
    bool optional;
};

struct adventure_shape {
    ks_kind kinds;
    const char *expected;                   /* Completes "must be". */
    bool (*accepts)(const ks_value *value); /* Optional: a test beyond the kind. */
    const struct adventure_shape *each;     /* Of a list's elements, or of a map's values. */
    const struct adventure_field *fields;   /* Of a record. Ends with a NULL name. */
    bool strict;                            /* The record may hold no other key. */
    bool any_key;                           /* The map's keys need not be ids. */
};

/* How to refuse a value that has the wrong shape. */
struct adventure_refusal {
    ks_status status;
    const char *reason;
    const char *subject; /* Begins the message, as in "the save". */
    ks_error **err;
};

/* `trail` is where `value` sits in the subject. Allocates only to refuse. */
ks_status adventure_shape_check(const struct adventure_shape *shape, const ks_value *value,
                                const ks_trail *trail, const struct adventure_refusal *refusal);

/* Whether adventure_shape_check() would accept `value`. Allocates nothing. */
bool adventure_shape_fits(const struct adventure_shape *shape, const ks_value *value);

/* The field of a record that is called `key`; NULL if there is none. `shape` may be NULL. */
const struct adventure_field *adventure_shape_field(const struct adventure_shape *shape,
                                                    ks_span key);

/* Order the keys of a checked value: integer-like ones, then its fields as listed, then others. */
ks_status adventure_shape_arrange(const struct adventure_shape *shape, ks_value **value);

#endif
