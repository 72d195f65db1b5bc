/* Drawing a world. */
#ifndef SCENE_H
#define SCENE_H

#include "world.h"

/* Fill the canvas with the meadow, with `middle` in the middle. */
void scene_draw(const struct world *world, struct point middle);

#endif
