/* Bringing a state to the game's version, by the steps in its catalogue. */
#ifndef ADVENTURE_MIGRATE_H
#define ADVENTURE_MIGRATE_H

#include "catalogue.h"
#include "edit.h"

enum { ADVENTURE_MAX_STEPS = 1000 };

/* Reports each change to the call. Refuses with "no_migration" before it applies any step. */
ks_status adventure_migrate(struct adventure_catalogue *catalogue, ks_call *call, ks_value **state,
                            ks_error **err);

#endif
