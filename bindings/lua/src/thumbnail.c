/* Scaling a screenshot down, which in Lua would take half a frame. */
#include "native.h"

#include <string.h>

enum { CHANNELS = 4, PNG_FILTER_SUB = 1 };

struct picture {
    const uint8_t *pixels;
    size_t width, height, columns, rows; /* Before and after. */
};

/* Each pixel is the mean of four samples, so the time does not grow with the screen. */
static void sample(const struct picture *picture, size_t x, size_t y, uint8_t mean[CHANNELS])
{
    unsigned sums[CHANNELS] = {0};
    for (size_t down = 1; down < 4; down += 2)
        for (size_t across = 1; across < 4; across += 2) {
            size_t row = (4 * y + down) * picture->height / (4 * picture->rows);
            size_t column = (4 * x + across) * picture->width / (4 * picture->columns);
            for (size_t i = 0; i < CHANNELS; i++)
                sums[i] += picture->pixels[(row * picture->width + column) * CHANNELS + i];
        }
    for (size_t i = 0; i < CHANNELS; i++)
        mean[i] = (uint8_t)((sums[i] + 2) / 4);
}

/* It takes RGBA bytes, and gives a PNG's lines: each pixel as its difference from the last. */
int thumbnail_shrink(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TLIGHTUSERDATA);
    struct picture picture = {lua_touserdata(L, 1), (size_t)luaL_checkinteger(L, 2),
                              (size_t)luaL_checkinteger(L, 3), (size_t)luaL_checkinteger(L, 4),
                              (size_t)luaL_checkinteger(L, 5)};
    size_t size = picture.rows * (1 + picture.columns * CHANNELS);
    uint8_t *lines = lua_newuserdata(L, size), *next = lines;
    for (size_t y = 0; y < picture.rows; y++) {
        uint8_t pixel[CHANNELS], last[CHANNELS] = {0};
        *next++ = PNG_FILTER_SUB;
        for (size_t x = 0; x < picture.columns; x++) {
            sample(&picture, x, y, pixel);
            for (size_t i = 0; i < CHANNELS; i++)
                *next++ = (uint8_t)(pixel[i] - last[i]);
            memcpy(last, pixel, sizeof last);
        }
    }
    lua_pushlstring(L, (const char *)lines, size);
    return 1;
}
