#include "world.h"

#include <stddef.h>

enum { WALKING_SPEED = 44, FLYING_SPEED = 10, FLEEING_SPEED = 24 }; /* In points a tick. */
enum { SHYNESS = 40, LAMP_REACH = 20, LAMP_ORBIT = 18 };            /* In pixels. */

int offset(uint16_t from, uint16_t to)
{
    return (int16_t)(to / PIXEL * PIXEL - from / PIXEL * PIXEL) / PIXEL;
}

static int distance_squared(struct point a, struct point b)
{
    int dx = offset(a.x, b.x), dy = offset(a.y, b.y);
    return dx * dx + dy * dy;
}

static bool is_within(struct point a, struct point b, int pixels)
{
    return distance_squared(a, b) < pixels * pixels;
}

static struct point moved(struct point at, int dx, int dy)
{
    return (struct point){(uint16_t)(at.x + dx), (uint16_t)(at.y + dy)};
}

enum tile world_tile(const struct world *world, int column, int row)
{
    return world->tiles[(unsigned)row % MEADOW_SIZE][(unsigned)column % MEADOW_SIZE];
}

int world_jar(const struct world *world)
{
    int count = 0;
    for (int i = 0; i < FIREFLIES; i++)
        count += world->fireflies[i].home == IN_JAR;
    return count;
}

int world_lamps_lit(const struct world *world)
{
    int count = 0;
    for (int i = 0; i < LAMPS; i++)
        count += world->lamps[i].is_lit;
    return count;
}

const struct lamp *world_nearest_dark_lamp(const struct world *world)
{
    const struct lamp *nearest = NULL;
    struct point here = world->keeper.at;
    for (const struct lamp *lamp = world->lamps; lamp < world->lamps + LAMPS; lamp++)
        if (!lamp->is_lit &&
            (!nearest || distance_squared(here, lamp->at) < distance_squared(here, nearest->at)))
            nearest = lamp;
    return nearest;
}

/* The keeper */

static void step(struct world *world, int dx, int dy)
{
    struct point to = moved(world->keeper.at, dx, dy);
    enum tile tile = world_tile(world, to.x / PIXEL / TILE_SIZE, to.y / PIXEL / TILE_SIZE);
    if (tile != WATER && tile != TREE && tile != ROCK)
        world->keeper.at = to;
}

/* One axis at a time, so that the keeper slides along a shore. */
static void walk(struct world *world, struct controls controls)
{
    int speed = controls.dx && controls.dy ? WALKING_SPEED * 3 / 4 : WALKING_SPEED;
    step(world, controls.dx * speed, 0);
    step(world, 0, controls.dy * speed);
    world->keeper.is_walking = controls.dx || controls.dy;
    if (controls.dx)
        world->keeper.faces_left = controls.dx < 0;
}

static void swing_net(struct world *world)
{
    int room = JAR_SIZE - world_jar(world);
    for (struct firefly *fly = world->fireflies; fly < world->fireflies + FIREFLIES; fly++) {
        if (room > 0 && fly->home == WILD && is_within(fly->at, world->keeper.at, NET_REACH)) {
            fly->home = IN_JAR;
            room--;
        }
    }
    world->keeper.swing = SWING_TICKS;
}

void world_light(struct world *world, int lamp)
{
    int needed = LAMP_COST;
    for (struct firefly *fly = world->fireflies; fly < world->fireflies + FIREFLIES; fly++) {
        if (needed > 0 && fly->home == IN_JAR) {
            *fly = (struct firefly){fly->id, AT_LAMP, (uint8_t)lamp, world->lamps[lamp].at};
            needed--;
        }
    }
    world->lamps[lamp].is_lit = true;
}

/* The fireflies */

static int8_t steer(int speed, int push, int limit)
{
    speed += push;
    return (int8_t)(speed > limit ? limit : speed < -limit ? -limit : speed);
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

/* They drift at random, shy away from footsteps, and stay by their lamp once they have one. */
static void flit(const struct world *world, struct firefly *fly)
{
    uint32_t whim = scramble(fly->id ^ world->seed, world->ticks);
    int push_x = (int)(whim % 5) - 2, push_y = (int)(whim / 5 % 5) - 2, limit = FLYING_SPEED;
    struct point keeper = world->keeper.at, lamp = world->lamps[fly->lamp % LAMPS].at;
    if (fly->home == AT_LAMP && !is_within(fly->at, lamp, LAMP_ORBIT)) {
        push_x += sign(offset(fly->at.x, lamp.x));
        push_y += sign(offset(fly->at.y, lamp.y));
    } else if (fly->home == WILD && world->keeper.is_walking &&
               is_within(fly->at, keeper, SHYNESS)) {
        push_x += sign(offset(keeper.x, fly->at.x));
        push_y += sign(offset(keeper.y, fly->at.y));
        limit = FLEEING_SPEED;
    }
    fly->dx = steer(fly->dx, push_x, limit);
    fly->dy = steer(fly->dy, push_y, limit);
    fly->at = moved(fly->at, fly->dx, fly->dy);
}

bool world_tick(struct world *world, struct controls controls)
{
    world->ticks++;
    walk(world, controls);
    if (world->keeper.swing > 0)
        world->keeper.swing--;
    else if (controls.swings)
        swing_net(world);
    for (int i = 0; i < FIREFLIES; i++)
        if (world->fireflies[i].home != IN_JAR)
            flit(world, &world->fireflies[i]);

    const struct lamp *lamp = world_nearest_dark_lamp(world);
    if (!lamp || !is_within(lamp->at, world->keeper.at, LAMP_REACH) || world_jar(world) < LAMP_COST)
        return false;
    world_light(world, (int)(lamp - world->lamps));
    return true;
}
