/* What the player has done since the last frame. */
#ifndef INPUT_H
#define INPUT_H

#include "world.h"

#include <SDL.h>

struct input {
    SDL_Keycode key; /* The one that was pressed, or 0. */
    char text[SDL_TEXTINPUTEVENT_TEXT_SIZE];
    struct controls controls;
    bool closes_window;
    int ticks; /* How many the world is due to take. */
};

struct input input_read(void);

#endif
