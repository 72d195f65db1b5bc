/* Saving by hand: choosing a slot, and typing a title. */
#include "screens.h"

enum { MOST_MANUAL_SAVES = 99 };

static struct list saves;
static const char *target;
static char title[4 * LONGEST_TITLE + 1];

static screen_fn slots_screen;

static void saved(const struct job *job)
{
    if (job->succeeded)
        notice_add(NEWS, NULL, "Saved");
}

static void naming_screen(const struct input *input)
{
    draw_page("Save", "Enter: save    Esc: back");
    if (text_field(input, "Give this save a title", title)) {
        save_game(target, title, saved);
        go_to(play_screen);
    } else if (input->key == SDLK_ESCAPE) {
        go_to(slots_screen);
    }
}

static const char *note(const struct row *row)
{
    return SDL_strcmp(row->slot, MANUAL_SAVES) == 0 ? "Empty slot" : slot_note(row);
}

static void slots_screen(const struct input *input)
{
    draw_page("Save", "Enter: save here    Esc: back");
    int choice = card_list(input, &saves, note);
    if (choice != NO_CHOICE) {
        const struct row *row = &saves.rows[choice];
        target = row->slot;
        SDL_strlcpy(title, row->meta.time ? row->meta.summary.title : "", sizeof title);
        go_to(naming_screen);
    } else if (input->key == SDLK_ESCAPE) {
        go_to(pause_screen);
    }
}

/* The first row stands for the whole family, which Keepsake takes to mean its first free slot. */
static void listed(const struct job *job)
{
    if (!job->succeeded || !is_on(pause_screen))
        return;
    if (saves.count < MOST_MANUAL_SAVES) {
        SDL_memmove(saves.rows + 1, saves.rows, saves.count++ * sizeof *saves.rows);
        saves.rows[0] = (struct row){.slot = MANUAL_SAVES, .meta.summary.title = "+ New save"};
    }
    go_to(slots_screen);
}

void save_open(void)
{
    job_start(&(struct job){LIST_SAVES, MANUAL_SAVES, .list = &saves, .then = listed});
}
