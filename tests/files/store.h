/* A counter in a save, which is all that these suites need of a game. */
#ifndef FILES_STORE_H
#define FILES_STORE_H

#include "support/fixture.h"

/* A context with a file store of these options. Its "game-*", or one "game-1", has these keys. */
ks_context *store_context(const char *store_options, const char *slot_keys);

/* Its slot "game-1", which is stored as game-1.sav. */
ks_slot *store_slot(const char *store_options, const char *slot_keys);

ks_status store_set(ks_slot *slot, int64_t count);
int64_t store_count(const ks_slot *slot);

/* The count that the file `name` holds; -1 if it holds none. */
int64_t store_count_in(const char *name);

/* A ks_update_fn that adds one. */
ks_status store_increment(void *user, ks_value **value, ks_error **err);

const ks_value *store_history(ks_slot *slot);

/* The count in the slot's newest history entry. */
int64_t store_previous_count(ks_slot *slot);

#endif
