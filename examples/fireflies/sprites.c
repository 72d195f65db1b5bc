#include "sprites.h"

#include <string.h>

// clang-format off
static const colour palette[128] = {
    ['l'] = 0x7cc25e, ['g'] = 0x4a9a4f, ['G'] = 0x2b6a48, ['d'] = 0x3a7447, /* Leaves. */
    ['w'] = 0x9a6b44, ['W'] = 0x5e3f30,                                     /* Wood. */
    ['o'] = 0xb4b8c4, ['O'] = 0x757c92, ['k'] = 0x2a2a3c,                   /* Stone and iron. */
    ['h'] = 0xe8c878, ['H'] = 0xb08a48, ['s'] = 0xf5c9a0,                   /* Straw and skin. */
    ['r'] = 0xd8554a, ['R'] = 0x9c3640,                                     /* A red coat. */
    ['y'] = 0xffd866, ['f'] = 0xfffbe6, ['p'] = 0xf29ac8, ['j'] = 0xa8d8e8, /* Bright things. */
};

sprite keeper_sprite = {
    "    hhhh    ",
    "   hhhhhh   ",
    "   rrrrrr   ",
    " hhhhhhhhhh ",
    "  HHHHHHHH  ",
    "   Wsssss   ",
    "   Wsksks   ",
    "    ssss    ",
    "   rrrrrr   ",
    "  rrRrrrrs  ",
    "  rrRrrrr k ",
    "  rsRrrrrjyj",
    "   RRRRRRjyj",
    "    k  k jjj",
    "    k  k    ",
    "    WW WW   ",
    NULL,
};

sprite keeper_striding_sprite = {
    "    hhhh    ",
    "   hhhhhh   ",
    "   rrrrrr   ",
    " hhhhhhhhhh ",
    "  HHHHHHHH  ",
    "   Wsssss   ",
    "   Wsksks   ",
    "    ssss    ",
    "   rrrrrr   ",
    "  rrRrrrrs  ",
    "  rrRrrrr k ",
    "  rsRrrrrjyj",
    "   RRRRRRjyj",
    "   k    kjjj",
    "  k     k   ",
    "  WW    WW  ",
    NULL,
};

sprite tree_sprite = {
    "       llll      ",
    "     llllllgg    ",
    "   lllllllgggg   ",
    "  lllllllgglggg  ",
    "  llllglggggggG  ",
    " lllggggggggggGG ",
    " llgglllggggGgGG ",
    "lllgllllgggggGGGG",
    "llgggllggggggGGGG",
    "lggggggggglgGGgGG",
    "gggglgggggggGGGGG",
    "GgggggggggggGGGGG",
    "GgggGgggGggGGGGGG",
    " GggggggGGGGGGGG ",
    " GGGggGGGGGGGGGG ",
    "  GGGGGGGGGGGGG  ",
    "    GGGWWWGGG    ",
    "       wWW       ",
    "       wwW       ",
    "     ddwwWdd     ",
    "    ddwwwWWdd    ",
    "     ddddddd     ",
    NULL,
};

sprite rock_sprite = {
    "   oooo     ",
    "  ooooooO   ",
    " ooooooOOO  ",
    " oooOoOOOOO ",
    "ooooOOOOOOO ",
    "oOOOOOOOOOOd",
    " dddddddddd ",
    NULL,
};

sprite lamp_sprite = {
    "    k    ",
    "   kkk   ",
    " kkkkkkk ",
    "kkkkkkkkk",
    " kOOOOOk ",
    " kOoOOOk ",
    " kOoOOOk ",
    " kOOOOOk ",
    " kOOOOOk ",
    "  kkkkk  ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "   kOk   ",
    "  kkOkk  ",
    " oooooOO ",
    "oooooOOOO",
    NULL,
};

sprite flame_sprite = {
    "yyyyy",
    "yfffy",
    "yfffy",
    "yfffy",
    "yyyyy",
    NULL,
};

sprite tuft_sprite = {
    "  l   l ",
    "l l  l  ",
    " ll ll l",
    " gg ggg ",
    NULL,
};

sprite flowers_sprite = {
    " p        ",
    "pyp     f ",
    " p     fyf",
    " g      f ",
    " g  p   g ",
    "   pyp  g ",
    "    p     ",
    "    g     ",
    NULL,
};

sprite jar_sprite = {
    " wwwww ",
    " wwwww ",
    "  j j  ",
    " j   j ",
    "j  y  j",
    "j    yj",
    "j y   j",
    "j   y j",
    " jjjjj ",
    NULL,
};

sprite pointer_sprite = {
    "y   ",
    "yy  ",
    "yyy ",
    "yyyy",
    "yyy ",
    "yy  ",
    "y   ",
    NULL,
};
// clang-format on

void draw_sprite(int x, int y, sprite rows, bool is_mirrored)
{
    int width = (int)strlen(rows[0]), height = 0;
    while (rows[height])
        height++;
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            char letter = rows[row][is_mirrored ? width - 1 - column : column];
            if (letter != ' ')
                draw_pixel(x - width / 2 + column, y - height + row, palette[(int)letter]);
        }
    }
}
