/* What a slot's defaults do to its data, on the way to storage and back. */
#ifndef GODOT_DEFAULTS_H
#define GODOT_DEFAULTS_H

#include "convert.h"

/* An open slot. The values are never NULL. */
struct slot {
    ks_slot *handle;
    ks_value *initial;  /* The manifest's default. */
    ks_value *defaults; /* All that the game has given. */
};

/*
 * Make a snapshot of the slot's data ready to store, by noting which defaults it has lost. If the
 * slot has none, those of `target` count: an open slot where the data is going, or NULL.
 */
ks_status note_removed(const struct slot *slot, const struct slot *target, ks_value **data,
                       ks_error **err);

/* The data of a slot that has no save. The caller releases it, even after a failure. */
ks_status fresh_data(const struct slot *slot, ks_value **data, ks_error **err);

/* build(), of a stored value with its defaults filled in. */
ks_status build_filled(const ks_value *stored, const ks_value *defaults, unsigned flags,
                       variant *into, ks_error **err);

/*
 * Give the slot more defaults. If any is new, `into` receives a copy of `data` that has them, other
 * than those which the game has removed. Otherwise it stays null. A failure changes nothing.
 */
ks_status add_defaults(struct slot *slot, const ks_value *given, const variant *data, variant *into,
                       ks_error **err);

#endif
