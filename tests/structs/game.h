/* A game that has every kind of field. It asserts nothing, so that any program can link it. */
#ifndef STRUCTS_GAME_H
#define STRUCTS_GAME_H

#include <keepsake/keepsake.h>

enum job { JOB_SMITH = 1, JOB_THIEF = -2, JOB_KING = 70000 };
enum { MOST_FOLK = 300, MAP_ROWS = 20, MAP_COLUMNS = 17 };

struct item {
    char name[12];
    uint8_t count;
};

struct person {
    uint64_t id;
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    float speed;
    double wealth;
    bool is_awake;
    enum job job;
    char name[16];
    char *motto;
    struct item hand;
    float place[3];
    struct item bag[4];
    uint8_t bag_count;
    int16_t *scores;
    int score_count;
    void *sprite; /* Not in the layout. */
};

struct game {
    char title[24];
    struct person hero;
    struct person folk[MOST_FOLK];
    size_t folk_count;
    uint16_t map[MAP_ROWS][MAP_COLUMNS];
    bool seen[MAP_ROWS][MAP_COLUMNS];
    int8_t voxels[16][2][3];
    enum job shifts[16][2];
    double *prices;
    uint32_t price_count;
    ks_value *notes;
    void *window; /* Not in the layout. */
};

extern const ks_layout item_layout, person_layout, game_layout;

/* The same game on every platform, with this many folk. Every unused byte of it is `litter`. */
struct game *game_new(size_t folk, int litter);

/* An empty one, to load into. */
struct game *game_empty(void);
void game_free(struct game *game);

/* Compares member by member, with no help from the library's layouts. */
bool game_equal(const struct game *a, const struct game *b);

#endif
