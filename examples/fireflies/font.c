#include "font.h"

#include <string.h>

enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 9, GLYPHS_ACROSS = 12, SPACE_WIDTH = 3, UNKNOWN = 127 };

/* The characters from the space onward, in order. Each is as wide as its ink. */
// clang-format off
static const char *const sheet[] = {
    "     |#    |# #  | # # |  #  |##  #| ##  |#    |  #  |#    |     |     ",
    "     |#    |# #  | # # | ####|##  #|#  # |#    | #   | #   |  #  |  #  ",
    "     |#    |     |#####|# #  |   # |# #  |     |#    |  #  |# # #|  #  ",
    "     |#    |     | # # | ### |  #  | #   |     |#    |  #  | ### |#####",
    "     |#    |     |#####|  # #| #   |# # #|     |#    |  #  |# # #|  #  ",
    "     |     |     | # # |#### |#  ##|#  # |     | #   | #   |  #  |  #  ",
    "     |#    |     | # # |  #  |#  ##| ## #|     |  #  |#    |     |     ",
    "     |     |     |     |     |     |     |     |     |     |     |     ",
    "     |     |     |     |     |     |     |     |     |     |     |     ",

    "     |     |     |   # | ### |  #  | ### | ### |   # |#####|  ## |#####",
    "     |     |     |   # |#   #| ##  |#   #|#   #|  ## |#    | #   |    #",
    "     |     |     |  #  |#   #|  #  |    #|    #| # # |#### |#    |   # ",
    "     |#### |     | ##  |#   #|  #  |  ## |  ## |#  # |    #|#### |  #  ",
    "     |     |     | #   |#   #|  #  | #   |    #|#####|    #|#   #|  #  ",
    "     |     |     |#    |#   #|  #  |#    |#   #|   # |#   #|#   #| #   ",
    " #   |     |#    |#    | ### |#####|#####| ### |   # | ### | ### | #   ",
    " #   |     |     |     |     |     |     |     |     |     |     |     ",
    "#    |     |     |     |     |     |     |     |     |     |     |     ",

    " ### | ### |     |     |   # |     |#    | ### | ### | ### |#### | ### ",
    "#   #|#   #|     |     |  #  |     | #   |#   #|#   #|#   #|#   #|#   #",
    "#   #|#   #|#    | #   | #   |#### |  #  |    #|# ###|#   #|#   #|#    ",
    " ### | ####|     |     |#    |     |   # |   # |# # #|#####|#### |#    ",
    "#   #|    #|     |     | #   |#### |  #  |  #  |# ###|#   #|#   #|#    ",
    "#   #|   # |     |     |  #  |     | #   |     |#    |#   #|#   #|#   #",
    " ### | ##  |#    | #   |   # |     |#    |  #  | ####|#   #|#### | ### ",
    "     |     |     | #   |     |     |     |     |     |     |     |     ",
    "     |     |     |#    |     |     |     |     |     |     |     |     ",

    "#### |#####|#####| ### |#   #|###  |    #|#   #|#    |#   #|#   #| ### ",
    "#   #|#    |#    |#   #|#   #| #   |    #|#  # |#    |## ##|##  #|#   #",
    "#   #|#    |#    |#    |#   #| #   |    #|# #  |#    |# # #|##  #|#   #",
    "#   #|#### |#### |#  ##|#####| #   |    #|##   |#    |# # #|# # #|#   #",
    "#   #|#    |#    |#   #|#   #| #   |#   #|# #  |#    |#   #|#  ##|#   #",
    "#   #|#    |#    |#   #|#   #| #   |#   #|#  # |#    |#   #|#  ##|#   #",
    "#### |#####|#    | ####|#   #|###  | ### |#   #|#####|#   #|#   #| ### ",
    "     |     |     |     |     |     |     |     |     |     |     |     ",
    "     |     |     |     |     |     |     |     |     |     |     |     ",

    "#### | ### |#### | ####|#####|#   #|#   #|#   #|#   #|#   #|#####|###  ",
    "#   #|#   #|#   #|#    |  #  |#   #|#   #|#   #|#   #|#   #|    #|#    ",
    "#   #|#   #|#   #|#    |  #  |#   #|#   #|#   #| # # | # # |   # |#    ",
    "#### |#   #|#### | ### |  #  |#   #|#   #|# # #|  #  |  #  |  #  |#    ",
    "#    |# # #|#  # |    #|  #  |#   #| # # |# # #| # # |  #  | #   |#    ",
    "#    |#  # |#   #|    #|  #  |#   #| # # |## ##|#   #|  #  |#    |#    ",
    "#    | ## #|#   #|#### |  #  | ### |  #  |#   #|#   #|  #  |#####|###  ",
    "     |     |     |     |     |     |     |     |     |     |     |     ",
    "     |     |     |     |     |     |     |     |     |     |     |     ",

    "#    |###  |  #  |     |#    |     |#    |     |   # |     | ##  |     ",
    "#    |  #  | # # |     | #   |     |#    |     |   # |     |#    |     ",
    " #   |  #  |#   #|     |     | ### |###  | ### | ### | ##  |###  | ### ",
    " ##  |  #  |     |     |     |   # |#  # |#    |#  # |#  # |#    |#  # ",
    "  #  |  #  |     |     |     | ### |#  # |#    |#  # |#### |#    |#  # ",
    "   # |  #  |     |     |     |#  # |#  # |#    |#  # |#    |#    |#  # ",
    "   # |###  |     |     |     | ### |###  | ### | ### | ### |#    | ### ",
    "     |     |     |#####|     |     |     |     |     |     |     |   # ",
    "     |     |     |     |     |     |     |     |     |     |     | ##  ",

    "#    |#    |  #  |#    |#    |     |     |     |     |     |     |     ",
    "#    |     |     |#    |#    |     |     |     |     |     |     |     ",
    "###  |#    |  #  |#  # |#    |#### |###  | ##  |###  | ### |# ## | ### ",
    "#  # |#    |  #  |# #  |#    |# # #|#  # |#  # |#  # |#  # |##   |#    ",
    "#  # |#    |  #  |##   |#    |# # #|#  # |#  # |#  # |#  # |#    | ##  ",
    "#  # |#    |  #  |# #  |#    |# # #|#  # |#  # |#  # |#  # |#    |   # ",
    "#  # |#    |  #  |#  # | #   |# # #|#  # | ##  |###  | ### |#    |###  ",
    "     |     |  #  |     |     |     |     |     |#    |   # |     |     ",
    "     |     |##   |     |     |     |     |     |#    |   # |     |     ",

    " #   |     |     |     |     |     |     |  ## |#    |##   |     |     ",
    " #   |     |     |     |     |     |     | #   |#    |  #  |     |#### ",
    "#### |#  # |#   #|#   #|#   #|#  # |#### | #   |#    |  #  | #   |#  # ",
    " #   |#  # |#   #|#   #| # # |#  # |   # |#    |#    |   # |# # #|#  # ",
    " #   |#  # | # # |# # #|  #  |#  # | ##  | #   |#    |  #  |   # |#  # ",
    " #   |#  # | # # |# # #| # # |#  # |#    | #   |#    |  #  |     |#  # ",
    "  ## | ### |  #  | # # |#   #| ### |#### |  ## |#    |##   |     |#### ",
    "     |     |     |     |     |   # |     |     |#    |     |     |     ",
    "     |     |     |     |     | ##  |     |     |     |     |     |     ",
};
// clang-format on

static bool has_ink(int glyph, int x, int y)
{
    int band = (glyph - ' ') / GLYPHS_ACROSS, place = (glyph - ' ') % GLYPHS_ACROSS;
    return sheet[band * GLYPH_HEIGHT + y][place * (GLYPH_WIDTH + 1) + x] == '#';
}

static int glyph_width(int glyph)
{
    for (int x = GLYPH_WIDTH - 1; x >= 0; x--)
        for (int y = 0; y < GLYPH_HEIGHT; y++)
            if (has_ink(glyph, x, y))
                return x + 1;
    return SPACE_WIDTH;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Step past one character, and give its glyph. */
static int next_glyph(const char **text)
{
    int first = (unsigned char)*(*text)++;
    while (continues_character(**text))
        ++*text;
    return first >= ' ' && first < UNKNOWN ? first : UNKNOWN;
}

int text_width(const char *text)
{
    int width = 0;
    while (*text)
        width += glyph_width(next_glyph(&text)) + 1;
    return width;
}

void text_shorten(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && continues_character(text[--length]))
        continue;
    text[length] = '\0';
}

void text_fit(char *text, int width)
{
    if (text_width(text) <= width)
        return;
    while (text_width(text) > width)
        text_shorten(text);
    text_shorten(text); /* With the one that did not fit, these leave room for three dots. */
    text_shorten(text);
    memcpy(text + strlen(text), "...", sizeof "...");
}

static void draw_glyph(int left, int top, int scale, colour ink, int glyph)
{
    for (int y = 0; y < GLYPH_HEIGHT; y++)
        for (int x = 0; x < GLYPH_WIDTH; x++)
            if (has_ink(glyph, x, y))
                draw_box((struct box){left + x * scale, top + y * scale, scale, scale}, ink);
}

void font_draw(int x, int y, int scale, colour ink, const char *text)
{
    int shadow = (scale + 1) / 2;
    while (*text) {
        int glyph = next_glyph(&text);
        draw_glyph(x + shadow, y + shadow, scale, NIGHT, glyph);
        draw_glyph(x, y, scale, ink, glyph);
        x += (glyph_width(glyph) + 1) * scale;
    }
}
