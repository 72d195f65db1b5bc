/* The cloud-conflict prompt: a sync client has left two versions of one save. */
#include "screens.h"

static struct list conflicts;
static const struct list *stored_saves;
static const struct row *other; /* The version that is being asked about. */
static size_t count_before;     /* Of conflicts, if one has just been answered. */

static void resolved(const struct job *job)
{
    count_before = conflicts.count;
    title_open(); /* Which comes to the next conflict. */
}

static void resolve(bool takes_other)
{
    job_start(&(struct job){RESOLVE, other->slot, *other->file ? other->file : NULL,
                            .takes_other = takes_other, .then = resolved});
}

/* NULL if the client has left nothing but the other version. */
static const struct row *stored_save(void)
{
    for (size_t i = 0; i < stored_saves->count; i++)
        if (SDL_strcmp(stored_saves->rows[i].slot, other->slot) == 0)
            return &stored_saves->rows[i];
    return NULL;
}

static const char *version_note(const struct row *row)
{
    if (!*row->lineage)
        return "In use now";
    return *row->file ? "Cloud copy" : "Last saved here";
}

static void conflict_screen(const struct input *input)
{
    static struct list versions;
    versions.count = 0;
    if (stored_save())
        versions.rows[versions.count++] = *stored_save();
    versions.rows[versions.count++] = *other;

    draw_page("Which save will you keep?", "Enter: keep this one    Esc: decide later");
    int choice = card_list(input, &versions, version_note);
    draw_centred(WIDTH / 2, 160, WHITE,
                 SDL_strcmp(other->lineage, "ahead") == 0
                     ? "Cloud sync has put aside a save that is further on."
                     : "This save was played on two computers, and each has progress of its own.");
    draw_centred(WIDTH / 2, 174, GREY, "The one that you do not keep stays among its backups.");
    if (choice != NO_CHOICE)
        resolve(choice == (int)versions.count - 1);
    else if (input->key == SDLK_ESCAPE)
        go_to(title_screen);
}

static void listed(const struct job *job)
{
    bool is_stuck = count_before > 0 && conflicts.count >= count_before;
    count_before = 0;
    other = NULL;
    for (size_t i = 0; i < conflicts.count && !other; i++)
        if (!*conflicts.rows[i].problem.status) /* A copy that does not load is left alone. */
            other = &conflicts.rows[i];

    if (is_stuck)
        notice_add(WARNING, NULL, "A cloud conflict is left for next time");
    if (!other || is_stuck)
        go_to(title_screen);
    else if (SDL_strcmp(other->lineage, "same") == 0 || SDL_strcmp(other->lineage, "behind") == 0)
        resolve(false); /* It has nothing that the save lacks, so there is nothing to ask. */
    else
        go_to(conflict_screen);
}

void conflicts_open(const struct list *saves)
{
    stored_saves = saves;
    job_start(&(struct job){LIST_CONFLICTS, ALL_SAVES, .list = &conflicts, .then = listed});
}
