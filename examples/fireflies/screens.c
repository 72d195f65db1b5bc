/* What every frame has in common: the meadow, then the screen, then the notices. */
#include "screens.h"

#include "font.h"
#include "scene.h"

enum { BACKDROP_SEED = 7, BACKDROP_LAMP = 5 };

static struct world backdrop; /* What is behind the menus while there is no game. */
static screen_fn *current;
static bool is_quitting;

void go_to(screen_fn *screen)
{
    current = screen;
    cursor = 0;
}

bool is_on(screen_fn *screen)
{
    return current == screen;
}

void quit(void)
{
    is_quitting = true;
}

void screens_begin(void)
{
    world_begin(&backdrop, BACKDROP_SEED);
    for (int i = 0; i < LAMP_COST; i++)
        backdrop.fireflies[i].home = IN_JAR;
    world_light(&backdrop, BACKDROP_LAMP);
    backdrop.keeper.at.x -= 8 * PIXEL;
    profile_choose(0);
}

static void draw_backdrop(int ticks)
{
    struct point middle = backdrop.keeper.at;
    middle.x += 178 * PIXEL;
    middle.y -= 20 * PIXEL;
    for (int i = 0; i < ticks; i++)
        world_tick(&backdrop, (struct controls){0});
    scene_draw(&backdrop, middle);
}

/* A menu's job is mentioned only if it is slow, or the label would flicker. */
static void draw_activity(void)
{
    static Uint64 idle_at;
    const char *label = jobs_saving() ? "Saving..." : "Please wait...";
    if (!jobs_pending())
        idle_at = SDL_GetTicks64();
    else if (jobs_saving() || SDL_GetTicks64() - idle_at > 200)
        draw_text(WIDTH - 8 - text_width(label), 8, WHITE, label);
}

bool screens_frame(struct input input)
{
    if (input.closes_window && is_playing)
        leave_game(true);
    else if (input.closes_window)
        quit();

    /* Play never waits for a job. A menu takes no keys until it has the answer to its last. */
    if (is_quitting || jobs_pending() > jobs_saving())
        input.key = 0;

    if (is_playing)
        scene_draw(&game, game.keeper.at);
    else
        draw_backdrop(input.ticks);
    if (current)
        current(&input);
    notices_draw();
    draw_activity();
    return !is_quitting || jobs_pending();
}
