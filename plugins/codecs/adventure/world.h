/* Which shuffle of the game's content is being played, and whether a save belongs to it. */
#ifndef ADVENTURE_WORLD_H
#define ADVENTURE_WORLD_H

#include <keepsake/call.h>

/* What a game registers with ks_context_provide() to switch worlds. */
#define ADVENTURE_PROVIDED_WORLD "adventure_world"

struct adventure_worlds {
    ks_value *option;         /* The world chosen for this slot; may be NULL. */
    const ks_value *listed;   /* The catalogue's; may be NULL. */
    const ks_value *manifest; /* The catalogue's; may be NULL. */
    ks_value *story;          /* Worked out on first use. */
};

/* `catalogue` is checked, and must outlive `worlds`. `option` may be NULL. */
ks_status adventure_worlds_open(struct adventure_worlds *worlds, const ks_value *catalogue,
                                const ks_value *option, ks_error **err);
void adventure_worlds_close(struct adventure_worlds *worlds);

/* Make the world that a save written now belongs to. */
ks_status adventure_world_current(struct adventure_worlds *worlds, ks_call *call, ks_value **world,
                                  ks_error **err);

/* Refuse a save from another world, attaching that world. `saved` is NULL for schema 3. */
ks_status adventure_world_check_save(struct adventure_worlds *worlds, ks_call *call,
                                     const ks_value *saved, ks_error **err);

#endif
