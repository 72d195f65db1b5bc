#include "widgets.h"

#include "font.h"
#include "jobs.h"
#include "sprites.h"

#include <time.h>

enum { MENU_LINES = 8, MENU_STEP = 18, MENU_WIDTH = 150, LIST_CARDS = 4, LIST_WIDTH = 340 };

int cursor;

void draw_text(int x, int y, colour ink, const char *text)
{
    font_draw(x, y, 1, ink, text);
}

void draw_centred(int x, int y, colour ink, const char *text)
{
    draw_text(x - text_width(text) / 2, y, ink, text);
}

static void draw_fitted(int x, int y, int width, colour ink, const char *text)
{
    char fitted[160];
    SDL_utf8strlcpy(fitted, text, sizeof fitted);
    text_fit(fitted, width);
    draw_text(x, y, ink, fitted);
}

void draw_panel(struct box box, colour edge)
{
    draw_tint((struct box){box.x + 1, box.y + 1, box.width - 2, box.height - 2}, 0x141c36, 244);
    draw_box((struct box){box.x + 1, box.y, box.width - 2, 1}, edge);
    draw_box((struct box){box.x + 1, box.y + box.height - 1, box.width - 2, 1}, edge);
    draw_box((struct box){box.x, box.y + 1, 1, box.height - 2}, edge);
    draw_box((struct box){box.x + box.width - 1, box.y + 1, 1, box.height - 2}, edge);
}

void draw_footer(const char *text)
{
    draw_tint((struct box){0, HEIGHT - 17, WIDTH, 17}, NIGHT, 170);
    draw_centred(WIDTH / 2, HEIGHT - 12, GREY, text);
}

void draw_page(const char *heading, const char *keys)
{
    draw_tint((struct box){0, 0, WIDTH, HEIGHT}, NIGHT, 150);
    font_draw(WIDTH / 2 - text_width(heading), 14, 2, GOLD, heading);
    draw_footer(keys);
}

/* Cards */

static void draw_date(int x, int y, int64_t milliseconds)
{
    char text[32];
    time_t seconds = (time_t)(milliseconds / 1000);
    const struct tm *local = localtime(&seconds);
    if (milliseconds && local && strftime(text, sizeof text, "%d %b %Y, %H:%M", local))
        draw_text(x, y, GREY, text);
}

static void draw_progress(int x, int y, const struct summary *summary)
{
    char text[64];
    unsigned seconds = summary->play_time;
    SDL_snprintf(text, sizeof text, "%u:%02u:%02u played   %d/%d lamps", seconds / 3600,
                 seconds / 60 % 60, seconds % 60, summary->lamps_lit, LAMPS);
    draw_text(x, y, GREY, text);
}

static void draw_problem(int x, int y, const struct problem *problem)
{
    char text[64];
    SDL_strlcpy(text, reason_for(problem->status), sizeof text);
    *text = (char)SDL_toupper(*text);
    draw_text(x, y, RED, text);
}

void draw_card(struct box box, const struct row *row, const char *note, bool is_selected)
{
    const struct summary *summary = &row->meta.summary;
    int x = box.x + THUMBNAIL_WIDTH + 11, right = box.x + box.width - 6;
    draw_panel(box, is_selected ? GOLD : SLATE);
    draw_tint((struct box){box.x + 4, box.y + 4, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT}, SLATE, 110);
    draw_sprite(box.x + 4 + THUMBNAIL_WIDTH / 2, box.y + 29, jar_sprite, false);
    thumbnail_draw(box.x + 4, box.y + 4, &summary->thumbnail);
    draw_fitted(x, box.y + 7, right - x - text_width(note), is_selected ? GOLD : WHITE,
                *summary->title ? summary->title : "Untitled");
    draw_text(right - text_width(note), box.y + 7, GREY, note);
    if (row->meta.time && *summary->title)
        draw_progress(x, box.y + 20, summary);

    if (SDL_strcmp(row->state, "recovered") == 0)
        draw_text(x, box.y + 32, GOLD, "Damaged, but its backup loads");
    else if (*row->problem.status)
        draw_problem(x, box.y + 32, &row->problem);
    else
        draw_date(x, box.y + 32, row->meta.time);
}

/* Choosing */

static int choose(const struct input *input, int count)
{
    if (count == 0)
        return NO_CHOICE;
    cursor = (cursor + count + (input->key == SDLK_DOWN) - (input->key == SDLK_UP)) % count;
    return input->key == SDLK_RETURN ? cursor : NO_CHOICE;
}

/* The first line to show, so that the cursor is in sight. */
static int first_shown(int count, int room)
{
    return SDL_max(0, SDL_min(cursor - room + 2, count - room));
}

int menu(const struct input *input, int x, int y, const char *const *labels, int count)
{
    int choice = choose(input, count), first = first_shown(count, MENU_LINES);
    int shown = SDL_min(count, MENU_LINES), left = x - MENU_WIDTH / 2;
    draw_panel((struct box){left, y, MENU_WIDTH, shown * MENU_STEP + 10}, SLATE);
    for (int i = first; i < first + shown; i++) {
        int top = y + 10 + (i - first) * MENU_STEP;
        if (i == cursor) {
            draw_tint((struct box){left + 4, top - 5, MENU_WIDTH - 8, MENU_STEP}, SLATE, 150);
            draw_sprite(left + 14, top + 7, pointer_sprite, false);
        }
        draw_fitted(left + 23, top, MENU_WIDTH - 30, i == cursor ? GOLD : WHITE, labels[i]);
    }
    return choice;
}

int card_list(const struct input *input, const struct list *list,
              const char *(*note)(const struct row *row))
{
    enum { LEFT = (WIDTH - LIST_WIDTH) / 2, TOP = 40, STEP = CARD_HEIGHT + 4 };
    int count = (int)list->count, choice = choose(input, count);
    int first = first_shown(count, LIST_CARDS);
    for (int i = first; i < count && i < first + LIST_CARDS; i++)
        draw_card((struct box){LEFT, TOP + (i - first) * STEP, LIST_WIDTH, CARD_HEIGHT},
                  &list->rows[i], note(&list->rows[i]), i == cursor);

    struct box bar = {LEFT + LIST_WIDTH + 5, TOP, 2, LIST_CARDS * STEP - 4};
    if (count > LIST_CARDS) {
        draw_box(bar, SLATE);
        draw_box((struct box){bar.x, TOP + bar.height * first / count, bar.width,
                              bar.height * LIST_CARDS / count},
                 GOLD);
    } else if (count == 0) {
        draw_centred(WIDTH / 2, HEIGHT / 2 - 8, WHITE, "There is nothing here yet.");
    }
    return choice;
}

/* Typing */

bool text_field(const struct input *input, const char *prompt, char *text)
{
    if (input->key == SDLK_BACKSPACE)
        text_shorten(text);
    if (SDL_utf8strlen(text) + SDL_utf8strlen(input->text) <= LONGEST_TITLE)
        SDL_strlcat(text, input->text, 4 * LONGEST_TITLE + 1);

    struct box box = {WIDTH / 2 - 156, 116, 312, 32};
    draw_centred(WIDTH / 2, box.y - 16, WHITE, prompt);
    draw_panel(box, GOLD);
    font_draw(box.x + 10, box.y + 9, 2, WHITE, text);
    if (SDL_GetTicks64() % 1000 < 600)
        draw_box((struct box){box.x + 11 + 2 * text_width(text), box.y + 7, 2, 18}, GOLD);
    return input->key == SDLK_RETURN && *text;
}
