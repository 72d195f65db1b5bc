/* The picture that each frame is drawn in, pixel by pixel. All drawing is clipped to it. */
#ifndef CANVAS_H
#define CANVAS_H

#include <stdbool.h>
#include <stdint.h>

enum { WIDTH = 480, HEIGHT = 270, THUMBNAIL_WIDTH = 72, THUMBNAIL_HEIGHT = 40 };

typedef uint32_t colour; /* 0xRRGGBB. */

enum {
    NIGHT = 0x0b1020,
    SLATE = 0x35456b,
    GREY = 0x8f9dbd,
    WHITE = 0xeef1f7,
    GOLD = 0xffd866,
    GREEN = 0xa5e887,
    RED = 0xff8a80,
};

struct box {
    int x, y, width, height;
};

struct thumbnail {
    uint8_t rgb[THUMBNAIL_HEIGHT][THUMBNAIL_WIDTH][3];
};

extern colour canvas[HEIGHT][WIDTH];

void draw_pixel(int x, int y, colour ink);
void draw_box(struct box box, colour ink);

/* Mix `ink` into what is there. A `strength` runs from 0 to 256. */
void draw_tint(struct box box, colour ink, int strength);

/* Night falls on all that has been drawn, except where lights have been added since it last did. */
void light_add(int x, int y, int radius, colour ink);
void light_apply(colour moonlight);

/* Brighten a round patch at once. */
void draw_glow(int x, int y, int radius, colour ink, int strength);

/* The middle of the canvas, at half its size. Black is not drawn, so a blank one is clear. */
void thumbnail_take(struct thumbnail *thumbnail);
void thumbnail_draw(int x, int y, const struct thumbnail *thumbnail);

#endif
