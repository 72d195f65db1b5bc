/* Making a new world: ponds and woods, a path that joins the lamps, and the fireflies. */
#include "world.h"

#include <string.h>

enum { PATCH = 8, PATCHES = MEADOW_SIZE / PATCH, LAMP_COLUMNS = 4 };

uint32_t scramble(uint32_t a, uint32_t b)
{
    uint32_t mixed = a * 0x9e3779b1U + b;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
    mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35U;
    return mixed ^ mixed >> 16;
}

static int corner_height(uint32_t seed, int x, int y)
{
    return (int)(scramble(seed, (uint32_t)(y % PATCHES * PATCHES + x % PATCHES)) % 100);
}

/* From 0 to 99. Each patch of tiles slopes between the random heights of its corners. */
static int height(uint32_t seed, int column, int row)
{
    int x = column / PATCH, y = row / PATCH, across = column % PATCH, down = row % PATCH;
    int top = corner_height(seed, x, y) * (PATCH - across) + corner_height(seed, x + 1, y) * across;
    int bottom = corner_height(seed, x, y + 1) * (PATCH - across) +
                 corner_height(seed, x + 1, y + 1) * across;
    return (top * (PATCH - down) + bottom * down) / (PATCH * PATCH);
}

static enum tile wild_tile(uint32_t seed, int column, int row)
{
    int ground = height(seed, column, row);
    uint32_t luck = scramble(seed + 1, (uint32_t)(row * MEADOW_SIZE + column)) % 100;
    if (ground < 27)
        return WATER;
    if (luck < (ground > 64 ? 38U : 3U))
        return TREE;
    return luck > 98 ? ROCK : luck > 90 ? FLOWERS : luck > 68 ? TUFT : GRASS;
}

static void pave(struct world *world, int column, int row)
{
    uint8_t *tile = &world->tiles[row][column];
    *tile = *tile == WATER || *tile == BRIDGE ? BRIDGE : PATH;
}

static int tile_of(uint16_t coordinate)
{
    return coordinate / PIXEL / TILE_SIZE;
}

static void lay_path(struct world *world, struct point from, struct point to)
{
    int column = tile_of(from.x), row = tile_of(from.y);
    for (; column != tile_of(to.x); column += column < tile_of(to.x) ? 1 : -1)
        pave(world, column, row);
    for (; row != tile_of(to.y); row += row < tile_of(to.y) ? 1 : -1)
        pave(world, column, row);
}

/* Each stands in a paved square, somewhere in its own part of the meadow. */
static void place_lamp(struct world *world, int index)
{
    uint32_t luck = scramble(world->seed + 2, (uint32_t)index);
    int column = 16 + index % LAMP_COLUMNS * 26 + (int)(luck % 12);
    int row = 24 + index / LAMP_COLUMNS * 26 + (int)(luck / 12 % 12);
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            pave(world, column + x, row + y);
    world->lamps[index].at = (struct point){(uint16_t)((column * TILE_SIZE + 8) * PIXEL),
                                            (uint16_t)((row * TILE_SIZE + 8) * PIXEL)};
}

void world_begin(struct world *world, uint32_t seed)
{
    memset(world, 0, sizeof *world);
    world->seed = seed;
    for (int row = 0; row < MEADOW_SIZE; row++)
        for (int column = 0; column < MEADOW_SIZE; column++)
            world->tiles[row][column] = wild_tile(seed, column, row);

    for (int i = 0; i < LAMPS; i++) {
        place_lamp(world, i);
        if (i % LAMP_COLUMNS > 0)
            lay_path(world, world->lamps[i - 1].at, world->lamps[i].at);
        if (i >= LAMP_COLUMNS)
            lay_path(world, world->lamps[i - LAMP_COLUMNS].at, world->lamps[i].at);
    }
    for (int i = 0; i < FIREFLIES; i++) {
        uint32_t luck = scramble(seed + 3, (uint32_t)i);
        world->fireflies[i] =
            (struct firefly){.id = (uint16_t)i, .at = {(uint16_t)luck, (uint16_t)(luck >> 16)}};
    }
    world->keeper.at = world->lamps[LAMP_COLUMNS + 1].at;
    world->keeper.at.x -= TILE_SIZE * PIXEL;
    world->keeper.at.y += 6 * PIXEL;
}
