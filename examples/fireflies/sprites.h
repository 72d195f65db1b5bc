/* The game's pictures. Each is rows of letters that name colours, and then NULL. */
#ifndef SPRITES_H
#define SPRITES_H

#include "canvas.h"

typedef const char *const sprite[];

extern sprite keeper_sprite, keeper_striding_sprite, tree_sprite, rock_sprite, lamp_sprite,
    flame_sprite, tuft_sprite, flowers_sprite, jar_sprite, pointer_sprite;

/* It stands on (x, y): that is the middle of its foot. */
void draw_sprite(int x, int y, sprite rows, bool is_mirrored);

#endif
