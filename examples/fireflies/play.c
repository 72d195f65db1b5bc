/* The game itself, and when it saves. */
#include "screens.h"

#include "scene.h"
#include "sprites.h"

enum { AUTOSAVE_TICKS = 20 * TICKS_PER_SECOND };

struct world game;
bool is_playing;
static int unsaved_ticks;

void play_begin(void)
{
    is_playing = true;
    unsaved_ticks = 0;
    game.keeper.swing = 0;
    go_to(play_screen);
}

void save_game(const char *slot, const char *title, void (*then)(const struct job *job))
{
    struct summary summary = {.play_time = game.ticks / TICKS_PER_SECOND,
                              .lamps_lit = (uint8_t)world_lamps_lit(&game)};
    SDL_strlcpy(summary.title, title, sizeof summary.title);
    scene_draw(&game, game.keeper.at); /* Afresh, so that no menu is in the picture. */
    thumbnail_take(&summary.thumbnail);
    job_start(&(struct job){SAVE, slot, .world = &game, .summary = &summary, .then = then});
}

/* After a failure the player has been told, and the next autosave tries again. */
void autosave(void (*then)(const struct job *job))
{
    unsaved_ticks = 0;
    save_game(AUTOSAVES, "Autosave", then);
}

/* Three dots that lead from the keeper toward the lamp. */
static void draw_compass(const struct lamp *lamp)
{
    float dx = (float)offset(game.keeper.at.x, lamp->at.x);
    float dy = (float)offset(game.keeper.at.y, lamp->at.y);
    float distance = SDL_sqrtf(dx * dx + dy * dy);
    for (int i = 0; i < 3 && distance > 70; i++) {
        float reach = (float)(34 + 7 * i) / distance;
        int x = WIDTH / 2 + (int)(dx * reach), y = HEIGHT / 2 - 8 + (int)(dy * reach);
        draw_box((struct box){x - 1, y - 1, 4 - i, 4 - i}, RED);
    }
}

static const char *advice(int jar)
{
    if (world_lamps_lit(&game) == LAMPS)
        return "Every lamp is lit. Stay as long as you like.";
    if (jar >= LAMP_COST)
        return "Follow the red dots to a dark lamp";
    return "Arrows: walk    Space: catch fireflies    Esc: pause";
}

static void draw_status(void)
{
    enum { BAR = 60 };
    char text[32];
    int jar = SDL_min(world_jar(&game), JAR_SIZE);
    draw_panel((struct box){6, 6, 180, 21}, SLATE);
    draw_sprite(16, 21, jar_sprite, false);
    draw_box((struct box){25, 14, BAR, 5}, SLATE);
    draw_box((struct box){25, 14, BAR * jar / JAR_SIZE, 5}, jar >= LAMP_COST ? GOLD : GREEN);
    draw_box((struct box){25 + BAR * LAMP_COST / JAR_SIZE, 12, 1, 9}, WHITE);
    SDL_snprintf(text, sizeof text, "%d", jar);
    draw_text(91, 13, WHITE, text);
    SDL_snprintf(text, sizeof text, "%d/%d lamps", world_lamps_lit(&game), LAMPS);
    draw_text(122, 13, GOLD, text);

    draw_footer(advice(jar));
    if (jar >= LAMP_COST && world_nearest_dark_lamp(&game))
        draw_compass(world_nearest_dark_lamp(&game));
}

void play_screen(const struct input *input)
{
    for (int i = 0; i < input->ticks; i++) {
        bool lit_a_lamp = world_tick(&game, input->controls);
        if (lit_a_lamp)
            notice_add(NEWS, NULL, "The lamp is lit!");
        if (lit_a_lamp || ++unsaved_ticks == AUTOSAVE_TICKS)
            autosave(NULL);
    }
    draw_status();
    if (input->key == SDLK_ESCAPE)
        go_to(pause_screen);
}
