#include "canvas.h"

#include <SDL.h>

colour canvas[HEIGHT][WIDTH];
static colour lights[HEIGHT][WIDTH];

/* Colours */

static colour rgb(unsigned r, unsigned g, unsigned b)
{
    return SDL_min(r, 255) << 16 | SDL_min(g, 255) << 8 | SDL_min(b, 255);
}

static unsigned red(colour ink)
{
    return ink >> 16;
}

static unsigned green(colour ink)
{
    return ink >> 8 & 255;
}

static unsigned blue(colour ink)
{
    return ink & 255;
}

static colour dimmed(colour ink, int strength)
{
    return ((ink & 0xff00ff) * (unsigned)strength >> 8 & 0xff00ff) |
           ((ink & 0x00ff00) * (unsigned)strength >> 8 & 0x00ff00);
}

static colour sum(colour a, colour b)
{
    return rgb(red(a) + red(b), green(a) + green(b), blue(a) + blue(b));
}

/* Shapes */

static struct box clipped(struct box box)
{
    int left = SDL_max(box.x, 0), right = SDL_min(box.x + box.width, WIDTH);
    int top = SDL_max(box.y, 0), bottom = SDL_min(box.y + box.height, HEIGHT);
    return (struct box){left, top, right - left, bottom - top};
}

void draw_pixel(int x, int y, colour ink)
{
    if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT)
        canvas[y][x] = ink;
}

void draw_box(struct box box, colour ink)
{
    box = clipped(box);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            canvas[y][x] = ink;
}

void draw_tint(struct box box, colour ink, int strength)
{
    box = clipped(box);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            canvas[y][x] = dimmed(canvas[y][x], 256 - strength) + dimmed(ink, strength);
}

/* Light */

static void add_disc(colour (*picture)[WIDTH], int middle_x, int middle_y, int radius, colour ink)
{
    struct box box =
        clipped((struct box){middle_x - radius, middle_y - radius, 2 * radius, 2 * radius});
    int falloff = (256 << 16) / (radius * radius);
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x; x < box.x + box.width; x++) {
            int dx = x - middle_x, dy = y - middle_y;
            int nearness = 256 - ((dx * dx + dy * dy) * falloff >> 16);
            if (nearness > 0)
                picture[y][x] = sum(picture[y][x], dimmed(ink, nearness * nearness >> 8));
        }
    }
}

void light_add(int x, int y, int radius, colour ink)
{
    add_disc(lights, x, y, radius, ink);
}

void light_apply(colour moonlight)
{
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            colour ink = canvas[y][x], light = sum(lights[y][x], moonlight);
            canvas[y][x] = rgb(red(ink) * red(light) >> 8, green(ink) * green(light) >> 8,
                               blue(ink) * blue(light) >> 8);
        }
    }
    SDL_zeroa(lights);
}

void draw_glow(int x, int y, int radius, colour ink, int strength)
{
    add_disc(canvas, x, y, radius, dimmed(ink, strength));
}

/* Thumbnails */

void thumbnail_take(struct thumbnail *thumbnail)
{
    for (int y = 0; y < THUMBNAIL_HEIGHT; y++) {
        for (int x = 0; x < THUMBNAIL_WIDTH; x++) {
            int left = WIDTH / 2 - THUMBNAIL_WIDTH + 2 * x;
            int top = HEIGHT / 2 - THUMBNAIL_HEIGHT - 8 + 2 * y;
            colour ink = 0;
            for (int i = 0; i < 4; i++)
                ink += dimmed(canvas[top + i / 2][left + i % 2], 64);
            thumbnail->rgb[y][x][0] = (uint8_t)red(ink);
            thumbnail->rgb[y][x][1] = (uint8_t)green(ink);
            thumbnail->rgb[y][x][2] = (uint8_t)blue(ink);
        }
    }
}

void thumbnail_draw(int x, int y, const struct thumbnail *thumbnail)
{
    for (int row = 0; row < THUMBNAIL_HEIGHT; row++) {
        for (int column = 0; column < THUMBNAIL_WIDTH; column++) {
            const uint8_t *pixel = thumbnail->rgb[row][column];
            colour ink = rgb(pixel[0], pixel[1], pixel[2]);
            if (ink)
                draw_pixel(x + column, y + row, ink);
        }
    }
}
