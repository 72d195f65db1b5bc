/* Text, in a small font of ASCII. Any other character of UTF-8 is kept, and drawn as a box. */
#ifndef FONT_H
#define FONT_H

#include "canvas.h"

enum { LINE_HEIGHT = 11 };

int text_width(const char *text);

/* Cut `text` in place, ending it with dots, if it is wider than `width`. */
void text_fit(char *text, int width);

/* Take off the last character, however many bytes it has. */
void text_shorten(char *text);

/* At `scale` times its size, with a shadow. */
void font_draw(int x, int y, int scale, colour ink, const char *text);

#endif
