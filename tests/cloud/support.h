/* One game on several machines. Each has a folder of its name, and a slot's file is SLOT.sav. */
#ifndef CLOUD_SUPPORT_H
#define CLOUD_SUPPORT_H

#include "slot/stores.h"

#define FRAMED "'filters': ['frame']"
#define BARE "'filters': []"
#define MERGING(rules) FRAMED ", 'schema': {'plugin': 'rules', 'merge': {" rules "}}"

/* Launch the game, whose JSON slots "save" and "story-*" have these keys. */
ks_context *launch(const char *machine, const char *keys);

/* The slot "save" of a new launch. */
ks_slot *launch_slot(const char *machine, const char *keys);

/* Launch, commit `json` to `slot`, and quit. */
void play_in(const char *machine, const char *keys, const char *slot, const char *json);
void play(const char *machine, const char *keys, const char *json);

/* Overwrite a file in place, as a careless client does. */
void copy_file(const char *from, const char *to);

/* That with the file of "save". */
void send_save(const char *from_machine, const char *to_machine);

/* The meta of a framed file. */
const ks_value *meta_of(const char *file);

/* The lineage of one file against another. */
const char *lineage_of(const char *file, const char *other);

/* As in "story-1 diverged story-1-laptop.sav; save ahead entry". */
const char *conflicts_of(ks_context *game, const char *pattern);

/* As in "save story-1". */
const char *slots_listed(ks_context *game);

/* Whether the slot's history has `json` as a pin. */
bool is_pinned(ks_slot *slot, const char *json);

/* A number below `limit`, from a sequence that `*seed` fixes. */
uint32_t roll(uint64_t *seed, uint32_t limit);

#endif
