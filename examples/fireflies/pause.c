/* The pause menu, and leaving a game without losing it. */
#include "screens.h"

static bool quits_after;
static int failed_before;

static void leave(void)
{
    is_playing = false;
    go_to(NULL);
    if (quits_after)
        quit();
    else
        title_open();
}

static void unsaved_screen(const struct input *input)
{
    enum { TRY_AGAIN, KEEP_PLAYING, LEAVE, CHOICES };
    static const char *const labels[] = {"Try again", "Keep playing", "Leave without saving"};
    draw_page("Your game was not saved", "Enter: choose");
    draw_centred(WIDTH / 2, 60, WHITE,
                 "If you leave now, you lose what you did since the last save.");
    int choice = menu(input, WIDTH / 2, 88, labels, CHOICES);
    if (choice == TRY_AGAIN)
        leave_game(quits_after);
    else if (choice == KEEP_PLAYING || input->key == SDLK_ESCAPE)
        go_to(play_screen);
    else if (choice == LEAVE)
        leave();
}

/* Jobs end in order, so this also learns of an earlier save that was still queued, and failed. */
static void saved(const struct job *job)
{
    if (jobs_failed() == failed_before)
        leave();
    else
        go_to(unsaved_screen);
}

static void leaving_screen(const struct input *input)
{
    draw_page("One moment", "");
    draw_centred(WIDTH / 2, HEIGHT / 2 + 24, WHITE, "Your game is being saved.");
}

void leave_game(bool quits)
{
    quits_after = quits;
    if (is_on(leaving_screen))
        return;
    failed_before = jobs_failed();
    go_to(leaving_screen);
    autosave(saved);
}

void pause_screen(const struct input *input)
{
    enum { RESUME, SAVE_GAME, TITLE, QUIT, CHOICES };
    static const char *const labels[] = {"Resume", "Save", "Leave to title", "Quit"};
    draw_page("Paused", "Enter: choose    Esc: resume");
    int choice = menu(input, WIDTH / 2, 88, labels, CHOICES);
    if (choice == RESUME || input->key == SDLK_ESCAPE)
        go_to(play_screen);
    else if (choice == SAVE_GAME)
        save_open();
    else if (choice != NO_CHOICE)
        leave_game(choice == QUIT);
}
