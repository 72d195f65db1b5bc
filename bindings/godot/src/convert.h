/* Between Variants and Keepsake's values. docs/godot.md lists the tagged forms. */
#ifndef GODOT_CONVERT_H
#define GODOT_CONVERT_H

#include "godot.h"

/* How a type that JSON lacks is stored: as an object of one member, whose name is the tag. */
struct tag {
    const char *name;
    ks_type scalar; /* What the type is made of; 0 unless that is numbers. */
    uint8_t size;   /* Of one such number. */
    uint8_t width;  /* The numbers in one value, or in one element of a packed array. */
};

/* By type. The name is NULL for a type that needs no tag, or cannot be saved. */
extern const struct tag tags[TYPE(VARIANT_MAX)];

/*
 * Godot's int cannot hold an integer of 2^63 or more. The game gets a Dictionary with this one key,
 * whose value is the negative int of the same bits. That is stored as the integer again.
 */
#define LARGE_INTEGER_KEY "$uint64"

/* The type whose tag is `key`, or would be with fewer `$` in front. NIL if there is none. */
variant_type tag_type(ks_span key);

/*
 * Take a snapshot of `source`. Only the thread that owns `source` may call this.
 * A cycle or a live object is KS_INVALID, and the message names its place.
 */
ks_status snapshot(const variant *source, ks_value **value, ks_error **err);

enum {
    /* Leave out the `$version` at the top. */
    BUILD_UNVERSIONED = 1 << 0,
    /* For reports: a damaged tagged value becomes null. */
    BUILD_LENIENT = 1 << 1,
};

/*
 * Build `value` in `into`, which holds nothing yet, and is null after a failure. It makes no
 * Object, so any thread may call it. What Godot cannot hold is KS_INVALID, naming its place.
 */
ks_status build(const ks_value *value, unsigned flags, variant *into, ks_error **err);

#endif
