/* A game with a save menu, on the stores of slot/stores.h. */
#ifndef MENU_SUPPORT_H
#define MENU_SUPPORT_H

#include "slot/stores.h"

#define FRAMED "'filters': ['frame']"

/*
 * Start a release with the JSON slots "auto-*", which rotates through 3, "manual-*" and "quick".
 * They have these `keys` too, and their files are named for the slot alone. "settings" has neither.
 */
ks_context *menu_game(const char *keys);

/* ks_context_save() of `json`, which gives the slot. */
const char *save_json(ks_context *game, const char *target, const char *json);
const char *save_titled(ks_context *game, const char *target, const char *json, const char *title);

/* The slot that ks_context_latest() finds. */
const char *latest_of(ks_context *game, const char *pattern);

const ks_value *rows_of(ks_context *game, const char *pattern, uint32_t flags);

/* The slots of those rows, as in "auto-1 auto-2". */
const char *slots_of(ks_context *game, const char *pattern, uint32_t flags);

/* What a slot holds, as compact JSON; "-" if it has no save, and "?" if that does not load. */
const char *value_of(ks_context *game, const char *slot);

const ks_value *entries_of(ks_slot *slot);

/* A handle with these slot keys overridden. */
ks_slot *slot_with(ks_context *game, const char *slot, const char *overrides);

/* Change a slot's stored bytes as a failing disk would, leaving its history alone. */
enum harm { CUT_SHORT, FLIP_LAST_BIT };
void harm(ks_context *game, const char *slot, enum harm harm);

/* The files under `folder` whose name or bytes hold `words`, as in "new/a new/b". */
const char *files_holding(const char *folder, const char *words);

#endif
