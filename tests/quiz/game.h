/* The quiz game's side of a test: one cartridge, opened through conf/cartridge.json. */
#ifndef QUIZ_GAME_H
#define QUIZ_GAME_H

#include "support/fixture.h"

#define GAME_CARTRIDGE "moon"
#define GAME_SAVE GAME_CARTRIDGE ".sav"

/* Make the cartridge's folder, unless it is there. */
void game_insert_cartridge(void);

/* The slot in a new context, on a save whose data is this JSON; for NULL, on whatever is there. */
ks_slot *game_open(const char *data);

/* Run an action, leaving any error in `failure`. */
ks_status game_act(ks_slot *slot, const char *action, const char *args);

/* The view, for arguments that may be NULL. It lives until the test ends. */
const ks_value *game_view(ks_slot *slot, const char *args);

/* These return new values, and may be called on any thread. */
ks_value *game_new_question(const char *stem);
ks_value *game_new_batch(int64_t level, ks_value *question);
ks_value *game_new_answer(const char *stem, bool correct);

#endif
