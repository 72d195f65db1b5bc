/* What the menus show of profiles, saves, backups and conflicts. */
#ifndef ROWS_H
#define ROWS_H

#include "canvas.h"

#include <stddef.h>

enum { LONGEST_TITLE = 24, MOST_ROWS = 200 };

/* It is stored in front of each save, so that a menu need not load the world. */
struct summary {
    char title[4 * LONGEST_TITLE + 1]; /* A character of UTF-8 has up to four bytes. */
    uint32_t play_time;                /* In seconds. */
    uint8_t lamps_lit;
    struct thumbnail thumbnail;
};

struct meta {
    int64_t time; /* In milliseconds since 1970. */
    struct summary summary;
};

struct problem {
    char status[16]; /* Such as "damaged". Empty if all is well. */
};

/* One line of a menu. What does not apply to it is empty. */
struct row {
    /* A profile's. */
    uint32_t id;
    char name[1025];
    bool current;

    /* A save's. */
    char slot[65];
    char state[16];
    struct meta meta;
    struct problem problem;

    /* A backup's. */
    char entry[128];
    char cause[32];

    /* A conflict's. It has no file if the other version is this computer's last save. */
    char file[1024];
    char lineage[16];
};

struct list {
    struct row rows[MOST_ROWS];
    size_t count;
};

#endif
