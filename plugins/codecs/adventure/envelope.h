/* The envelope: what a save says about its state, and whether this game may load it. */
#ifndef ADVENTURE_ENVELOPE_H
#define ADVENTURE_ENVELOPE_H

#include "catalogue.h"
#include "message.h"
#include "world.h"

/* The reason for any save, or state, that has the wrong shape. */
#define ADVENTURE_CORRUPT "corrupt"

/* A catalogue with no root stands for no game at all: only shapes are checked. */
struct adventure_game {
    struct adventure_catalogue catalogue;
    struct adventure_worlds worlds;
};

/* Whether `save` is an envelope, and not a bare state. */
bool adventure_is_envelope(const ks_value *save);

/* Make the checked, migrated and pruned state of `save`, which sits at `trail` in its file. */
ks_status adventure_envelope_load(struct adventure_game *game, ks_call *call, const ks_value *save,
                                  const ks_trail *trail, ks_value **state, ks_error **err);

/* Make an envelope around `state`, unless loading would refuse it. */
ks_status adventure_envelope_make(struct adventure_game *game, ks_call *call, const ks_value *state,
                                  const ks_value *saved_at, ks_value **envelope, ks_error **err);

#endif
