/* Who is playing: choosing a profile, and naming a new one. */
#include "screens.h"

static struct list profiles;
static char new_name[4 * LONGEST_TITLE + 1];

static screen_fn profiles_screen;

static const struct row *current_profile(void)
{
    for (const struct row *row = profiles.rows; row < profiles.rows + profiles.count; row++)
        if (row->current)
            return row;
    return NULL;
}

/* A profile whose own file is damaged has lost its name, but not its saves. */
static const char *name_of(const struct row *profile)
{
    return profile && *profile->name ? profile->name : "stranger";
}

const char *profile_name(void)
{
    return name_of(current_profile());
}

static void added(const struct job *job)
{
    if (job->succeeded)
        profile_choose(job->result.id);
}

static void name_screen(const struct input *input)
{
    bool can_go_back = current_profile();
    draw_page("New profile",
              can_go_back ? "Enter: begin    Esc: back" : "Enter: begin    Esc: quit");
    if (text_field(input, "What is your name?", new_name))
        job_start(&(struct job){ADD_PROFILE, .name = new_name, .then = added});
    else if (input->key == SDLK_ESCAPE && can_go_back)
        go_to(profiles_screen);
    else if (input->key == SDLK_ESCAPE)
        quit();
}

static void ask_for_name(void)
{
    *new_name = '\0';
    go_to(name_screen);
}

static void listed(const struct job *job)
{
    if (current_profile())
        title_open();
    else
        ask_for_name();
}

/* Even a switch that could not be stored has happened, so the list is what tells. */
static void switched(const struct job *job)
{
    job_start(&(struct job){LIST_PROFILES, .list = &profiles, .then = listed});
}

void profile_choose(uint32_t id)
{
    job_start(&(struct job){SWITCH_PROFILE, .profile = id, .then = switched});
}

static void profiles_screen(const struct input *input)
{
    const char *labels[MOST_ROWS + 1];
    int count = (int)profiles.count;
    for (int i = 0; i < count; i++)
        labels[i] = name_of(&profiles.rows[i]);
    labels[count] = "+ New profile";

    draw_page("Who is playing?", "Enter: choose    Esc: back");
    int choice = menu(input, WIDTH / 2, 72, labels, count + (count < MOST_ROWS));
    if (choice == count)
        ask_for_name();
    else if (choice != NO_CHOICE)
        profile_choose(profiles.rows[choice].id);
    else if (input->key == SDLK_ESCAPE)
        go_to(title_screen);
}

void profiles_open(void)
{
    go_to(profiles_screen);
}
