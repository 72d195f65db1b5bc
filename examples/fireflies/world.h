/* The state of a game, and its rules: catch fireflies, and carry them to the dark lamps. */
#ifndef WORLD_H
#define WORLD_H

#include <stdbool.h>
#include <stdint.h>

enum { TICKS_PER_SECOND = 60, FIREFLIES = 5000, LAMPS = 12, JAR_SIZE = 30, LAMP_COST = 20 };
enum { SWING_TICKS = 14, NET_REACH = 26 };

/* A point counts in 32nds of a pixel. So 16 bits span the meadow, whose edges join up. */
enum { PIXEL = 32, TILE_SIZE = 16, MEADOW_SIZE = 128 };

struct point {
    uint16_t x, y;
};

enum tile { GRASS, TUFT, FLOWERS, PATH, BRIDGE, WATER, TREE, ROCK };
enum home { WILD, IN_JAR, AT_LAMP };

struct firefly {
    uint16_t id;
    enum home home;
    uint8_t lamp; /* Which, if it is at one. */
    struct point at;
    int8_t dx, dy;
};

struct lamp {
    struct point at;
    bool is_lit;
};

struct keeper {
    struct point at;
    bool faces_left;
    bool is_walking; /* These two are not saved. */
    int swing;       /* The ticks that the net's swing has left. */
};

struct world {
    uint32_t ticks;
    uint32_t seed;
    struct keeper keeper;
    struct lamp lamps[LAMPS];
    struct firefly fireflies[FIREFLIES];
    uint8_t tiles[MEADOW_SIZE][MEADOW_SIZE];
    bool was_loaded; /* It came from a save, and not from New game. */
    bool was_saved;
};

struct controls {
    int dx, dy; /* Each -1, 0 or 1. */
    bool swings;
};

/* meadow.c */

void world_begin(struct world *world, uint32_t seed);

/* A number that looks random, and is always the same for these two. */
uint32_t scramble(uint32_t a, uint32_t b);

/* world.c */

/* Returns whether a lamp was lit. */
bool world_tick(struct world *world, struct controls controls);

void world_light(struct world *world, int lamp);

enum tile world_tile(const struct world *world, int column, int row);
int world_jar(const struct world *world);
int world_lamps_lit(const struct world *world);

/* NULL once they are all lit. */
const struct lamp *world_nearest_dark_lamp(const struct world *world);

/* The shorter way from one coordinate to another, in pixels. */
int offset(uint16_t from, uint16_t to);

#endif
