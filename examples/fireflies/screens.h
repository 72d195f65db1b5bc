/* The screens. Each is a function that draws one frame and answers its input. */
#ifndef SCREENS_H
#define SCREENS_H

#include "jobs.h"
#include "notices.h"
#include "saves.h"
#include "widgets.h"

typedef void screen_fn(const struct input *input);

/* screens.c */

void screens_begin(void);

/* Returns false once the game is over and nothing is left to save. */
bool screens_frame(struct input input);

void go_to(screen_fn *screen); /* NULL shows only the meadow. */
bool is_on(screen_fn *screen);
void quit(void);

/* title.c */

/* Read the profile's saves afresh. Then show any cloud conflict, and then the title screen. */
void title_open(void);
screen_fn title_screen;

/* profiles.c */

/* Take up a profile, or for 0 the one that was played last. With none, ask for a name. */
void profile_choose(uint32_t id);
void profiles_open(void);
const char *profile_name(void);

/* conflicts.c */

/* Ask about the first conflict of these saves, or with none go to the title screen. */
void conflicts_open(const struct list *saves);

/* load_menu.c */

void load_open(void);
void load_game(const char *slot);

/* Which slot a save is in, as in "Slot 2". It lasts until the next call. */
const char *slot_note(const struct row *save);

/* play.c */

extern struct world game;
extern bool is_playing; /* Otherwise the game is not in use, and a load may replace it. */

void play_begin(void);
screen_fn play_screen;
void save_game(const char *slot, const char *title, void (*then)(const struct job *job));
void autosave(void (*then)(const struct job *job));

/* pause.c */

screen_fn pause_screen;

/* Save, and go to the title screen or quit. If it cannot be saved, ask first. */
void leave_game(bool quits);

/* save_menu.c */

void save_open(void);

#endif
