/* The parts of a screen. Each draws itself, and deals with the frame's input as it does. */
#ifndef WIDGETS_H
#define WIDGETS_H

#include "input.h"
#include "rows.h"

enum { NO_CHOICE = -1, CARD_HEIGHT = THUMBNAIL_HEIGHT + 8 };

void draw_text(int x, int y, colour ink, const char *text);
void draw_centred(int x, int y, colour ink, const char *text);
void draw_panel(struct box box, colour edge);
void draw_footer(const char *text);

/* Dim the meadow, and put a heading above and the keys below. */
void draw_page(const char *heading, const char *keys);

/* A save's picture, title and play time. The `note` goes in a corner. */
void draw_card(struct box box, const struct row *row, const char *note, bool is_selected);

/* The line of a menu or a list that is selected. Each screen begins at 0. */
extern int cursor;

/* These two give the index of the line that was chosen in this frame, or NO_CHOICE. */
int menu(const struct input *input, int x, int y, const char *const *labels, int count);
int card_list(const struct input *input, const struct list *list,
              const char *(*note)(const struct row *row));

/* Edit `text`, which has room for LONGEST_TITLE characters. Returns whether Enter finished it. */
bool text_field(const struct input *input, const char *prompt, char *text);

#endif
