/* The title screen, with Continue. */
#include "screens.h"

#include "font.h"

static struct list saves;

static void listed(const struct job *job)
{
    conflicts_open(&saves);
}

void title_open(void)
{
    job_start(&(struct job){LIST_SAVES, ALL_SAVES, .list = &saves, .then = listed});
}

/* The save that Continue will come to: the newest that loads. */
static const struct row *newest_save(void)
{
    for (const struct row *row = saves.rows; row < saves.rows + saves.count; row++)
        if (SDL_strcmp(row->state, "refused") != 0)
            return row;
    return NULL;
}

static void draw_logo(void)
{
    char greeting[128];
    draw_glow(WIDTH / 2, 48, 110, GOLD, 24);
    font_draw(WIDTH / 2 - text_width("Fireflies") * 5 / 2, 22, 5, GOLD, "Fireflies");
    SDL_snprintf(greeting, sizeof greeting, "Good evening, %s", profile_name());
    draw_centred(WIDTH / 2, 68, WHITE, greeting);
}

void title_screen(const struct input *input)
{
    enum { CONTINUE, NEW_GAME, LOAD_GAME, PROFILES, QUIT, CHOICES };
    static const char *const labels[] = {"Continue", "New game", "Load", "Profiles", "Quit"};
    const struct row *newest = newest_save();
    int first = newest ? CONTINUE : NEW_GAME;
    draw_logo();
    int choice = menu(input, WIDTH / 2, 88, labels + first, CHOICES - first);
    if (newest && cursor == CONTINUE)
        draw_card((struct box){WIDTH / 2 - 120, 196, 240, CARD_HEIGHT}, newest, "", false);
    if (choice == NO_CHOICE)
        return;

    switch (first + choice) {
    case CONTINUE:
        load_game(ALL_SAVES);
        break;
    case NEW_GAME:
        world_begin(&game, (uint32_t)SDL_GetPerformanceCounter());
        play_begin();
        break;
    case LOAD_GAME:
        load_open();
        break;
    case PROFILES:
        profiles_open();
        break;
    default:
        quit();
    }
}
