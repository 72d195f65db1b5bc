/* The load menu, and behind each save its backups. */
#include "screens.h"

static struct list saves, backups;
static const struct row *owner; /* The save whose backups are shown. */

static screen_fn load_screen;

static void loaded(const struct job *job)
{
    if (job->succeeded)
        play_begin();
}

void load_game(const char *slot)
{
    job_start(&(struct job){LOAD, slot, .world = &game, .then = loaded});
}

/* Backups */

static void restored(const struct job *job)
{
    if (!job->succeeded)
        return;
    notice_add(NEWS, NULL, "Restored. The save that it replaced is now a backup.");
    load_open();
}

static const char *backup_note(const struct row *backup)
{
    static const struct {
        const char *cause, *note;
    } notes[] = {
        {"save", "Earlier save"}, {"restore", "Before a restore"}, {"conflict", "Cloud conflict"},
        {"copy", "Cloud copy"},   {"rollback", "Undone by cloud"}, {"damaged", "Damaged"},
    };
    for (size_t i = 0; i < SDL_arraysize(notes); i++)
        if (SDL_strcmp(backup->cause, notes[i].cause) == 0)
            return notes[i].note;
    return "Kept for safety";
}

static void backups_screen(const struct input *input)
{
    draw_page("Backups", "Enter: restore    Esc: back");
    int choice = card_list(input, &backups, backup_note);
    if (choice != NO_CHOICE) {
        job_start(
            &(struct job){RESTORE, owner->slot, backups.rows[choice].entry, .then = restored});
    } else if (input->key == SDLK_ESCAPE) {
        go_to(load_screen);
        cursor = (int)(owner - saves.rows);
    }
}

static void backups_listed(const struct job *job)
{
    if (job->succeeded)
        go_to(backups_screen);
}

/* Saves */

const char *slot_note(const struct row *save)
{
    static char note[80];
    const char *dash = SDL_strchr(save->slot, '-');
    bool is_auto = SDL_strncmp(save->slot, AUTOSAVES, SDL_strlen(AUTOSAVES) - 1) == 0;
    SDL_snprintf(note, sizeof note, "%s %s", is_auto ? "Auto" : "Slot", dash ? dash + 1 : "");
    return note;
}

static void load_screen(const struct input *input)
{
    draw_page("Load", "Enter: load    B: backups    Esc: back");
    int choice = card_list(input, &saves, slot_note);
    if (choice != NO_CHOICE) {
        load_game(saves.rows[choice].slot);
    } else if (input->key == SDLK_b && saves.count > 0) {
        owner = &saves.rows[cursor];
        job_start(
            &(struct job){LIST_BACKUPS, owner->slot, .list = &backups, .then = backups_listed});
    } else if (input->key == SDLK_ESCAPE) {
        title_open();
    }
}

static void saves_listed(const struct job *job)
{
    go_to(load_screen);
}

void load_open(void)
{
    job_start(&(struct job){LIST_SAVES, ALL_SAVES, .list = &saves, .then = saves_listed});
}
