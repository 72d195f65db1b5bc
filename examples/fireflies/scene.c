#include "scene.h"

#include "sprites.h"

#include <SDL.h>

enum { LAWN = 0x4c8f52, EARTH = 0xb59a6c, POND = 0x4a84a4, PLANK = 0xa87a4c };
enum { MOONLIGHT = 0x485c98, LAMPLIGHT = 0xe89838, JARLIGHT = 0xa88030, SPARK = 0xd8f860 };

/* The part of a world that is on the screen. */
struct view {
    const struct world *world;
    struct point middle;
};

/* One tile of it. */
struct cell {
    int column, row;
    int x, y;      /* Of its corner, on the screen. */
    uint32_t luck; /* It makes tiles of one kind differ. */
};

static int screen_x(const struct view *view, struct point at)
{
    return WIDTH / 2 + offset(view->middle.x, at.x);
}

static int screen_y(const struct view *view, struct point at)
{
    return HEIGHT / 2 + offset(view->middle.y, at.y);
}

/* Visit the tiles from the top down, with a margin for the trees that lean in. */
static void each_cell(const struct view *view, void (*draw)(const struct view *, struct cell))
{
    int left = view->middle.x / PIXEL - WIDTH / 2, top = view->middle.y / PIXEL - HEIGHT / 2;
    for (int row = top / TILE_SIZE - 1; row * TILE_SIZE < top + HEIGHT + TILE_SIZE; row++) {
        for (int column = left / TILE_SIZE - 1; column * TILE_SIZE <= left + WIDTH; column++) {
            uint32_t luck = scramble((uint32_t)column % MEADOW_SIZE, (uint32_t)row % MEADOW_SIZE);
            draw(view, (struct cell){column, row, column * TILE_SIZE - left, row * TILE_SIZE - top,
                                     luck});
        }
    }
}

/* The ground */

static colour ground_colour(const struct view *view, int column, int row)
{
    enum tile tile = world_tile(view->world, column, row);
    return tile == PATH ? EARTH : tile == WATER || tile == BRIDGE ? POND : LAWN;
}

/* Where two neighbours have another ground, it takes the corner between them. */
static void round_corner(const struct view *view, struct cell cell, int dx, int dy)
{
    static const int widths[] = {6, 4, 3, 2, 1, 1};
    colour other = ground_colour(view, cell.column + dx, cell.row);
    if (other == ground_colour(view, cell.column, cell.row) ||
        other != ground_colour(view, cell.column, cell.row + dy) ||
        other != ground_colour(view, cell.column + dx, cell.row + dy))
        return;
    for (int i = 0; i < (int)SDL_arraysize(widths); i++)
        draw_box((struct box){dx < 0 ? cell.x : cell.x + TILE_SIZE - widths[i],
                              dy < 0 ? cell.y + i : cell.y + TILE_SIZE - 1 - i, widths[i], 1},
                 other);
}

static void draw_specks(struct cell cell, int width, colour ink)
{
    for (uint32_t luck = cell.luck; luck > 0xffff; luck >>= 8)
        draw_tint((struct box){cell.x + (int)(luck % 13), cell.y + (int)(luck / 13 % 15), width, 1},
                  ink, 40);
}

/* Its planks lie across the way that it leads. */
static void draw_bridge(const struct view *view, struct cell cell)
{
    bool leads_down = world_tile(view->world, cell.column - 1, cell.row) == WATER ||
                      world_tile(view->world, cell.column + 1, cell.row) == WATER;
    draw_box((struct box){cell.x, cell.y, TILE_SIZE, TILE_SIZE}, PLANK);
    for (int i = 0; i < TILE_SIZE; i += 4)
        draw_tint(leads_down ? (struct box){cell.x, cell.y + i, TILE_SIZE, 1}
                             : (struct box){cell.x + i, cell.y, 1, TILE_SIZE},
                  NIGHT, 80);
}

static void draw_ground(const struct view *view, struct cell cell)
{
    enum tile tile = world_tile(view->world, cell.column, cell.row);
    draw_box((struct box){cell.x, cell.y, TILE_SIZE, TILE_SIZE},
             ground_colour(view, cell.column, cell.row));
    for (int corner = 0; corner < 4; corner++)
        round_corner(view, cell, corner % 2 ? 1 : -1, corner / 2 ? 1 : -1);

    if (tile == BRIDGE) {
        draw_bridge(view, cell);
    } else if (tile == WATER) {
        draw_specks(cell, (int)((view->world->ticks / 20 + cell.luck) % 5), WHITE);
    } else {
        draw_specks(cell, 2, NIGHT);
    }
    if (tile == TUFT || tile == FLOWERS)
        draw_sprite(cell.x + 6 + (int)(cell.luck % 5), cell.y + 9 + (int)(cell.luck % 7),
                    tile == TUFT ? tuft_sprite : flowers_sprite, cell.luck & 8);
}

/* What stands on it */

static bool is_in_cell(const struct view *view, struct point at, struct cell cell)
{
    int x = screen_x(view, at) - cell.x, y = screen_y(view, at) - cell.y;
    return x >= 0 && x < TILE_SIZE && y >= 0 && y < TILE_SIZE;
}

static void draw_keeper(const struct view *view)
{
    const struct keeper *keeper = &view->world->keeper;
    int x = screen_x(view, keeper->at), y = screen_y(view, keeper->at);
    bool strides = keeper->is_walking && view->world->ticks / 8 % 2;
    draw_tint((struct box){x - 4, y - 1, 9, 2}, NIGHT, 70);
    draw_sprite(x, y - strides, strides ? keeper_striding_sprite : keeper_sprite,
                keeper->faces_left);
}

static void draw_standing(const struct view *view, struct cell cell)
{
    enum tile tile = world_tile(view->world, cell.column, cell.row);
    if (tile == TREE || tile == ROCK)
        draw_sprite(cell.x + 7 + (int)(cell.luck % 3), cell.y + 12 + (int)(cell.luck % 4),
                    tile == TREE ? tree_sprite : rock_sprite, false);
    for (const struct lamp *lamp = view->world->lamps; lamp < view->world->lamps + LAMPS; lamp++)
        if (is_in_cell(view, lamp->at, cell))
            draw_sprite(screen_x(view, lamp->at), screen_y(view, lamp->at), lamp_sprite, false);
    if (is_in_cell(view, view->world->keeper.at, cell))
        draw_keeper(view);
}

/* What shines */

static void let_night_fall(const struct view *view)
{
    const struct world *world = view->world;
    light_add(screen_x(view, world->keeper.at), screen_y(view, world->keeper.at) - 6,
              64 + SDL_min(world_jar(world), JAR_SIZE), JARLIGHT);
    for (const struct lamp *lamp = world->lamps; lamp < world->lamps + LAMPS; lamp++)
        if (lamp->is_lit)
            light_add(screen_x(view, lamp->at), screen_y(view, lamp->at) - 8, 120, LAMPLIGHT);
    light_apply(MOONLIGHT);
}

static void draw_flame(const struct view *view, const struct lamp *lamp)
{
    int x = screen_x(view, lamp->at), y = screen_y(view, lamp->at) - 13;
    draw_glow(x, y - 3, 14, LAMPLIGHT, 90);
    draw_sprite(x, y, flame_sprite, false);
}

/* Each brightens and fades in its own time. */
static void draw_firefly(const struct view *view, const struct firefly *fly)
{
    int x = screen_x(view, fly->at), y = screen_y(view, fly->at) - 8;
    int brightness = 60 + 2 * SDL_abs((int)((view->world->ticks + fly->id * 37U) % 196) - 98);
    draw_glow(x, y, 5, SPARK, brightness / 4);
    draw_glow(x, y, 2, SPARK, brightness);
}

/* A streak that goes once round the keeper. */
static void draw_net(const struct view *view, const struct keeper *keeper)
{
    for (int i = 0; i < 40; i++) {
        float angle = 6.28F * (float)keeper->swing / SWING_TICKS + 0.06F * (float)i;
        int x = screen_x(view, keeper->at) + (int)(SDL_cosf(angle) * (NET_REACH - 3));
        int y = screen_y(view, keeper->at) + (int)(SDL_sinf(angle) * (NET_REACH - 3)) - 8;
        draw_glow(x, y, i == 0 ? 6 : 2, WHITE, 160 - 4 * i);
    }
}

void scene_draw(const struct world *world, struct point middle)
{
    struct view view = {world, middle};
    each_cell(&view, draw_ground);
    each_cell(&view, draw_standing);
    let_night_fall(&view);
    for (int i = 0; i < LAMPS; i++)
        if (world->lamps[i].is_lit)
            draw_flame(&view, &world->lamps[i]);
    for (int i = 0; i < FIREFLIES; i++)
        if (world->fireflies[i].home != IN_JAR)
            draw_firefly(&view, &world->fireflies[i]);
    if (world->keeper.swing > 0)
        draw_net(&view, &world->keeper);
}
