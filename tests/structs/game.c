#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ks_name jobs[] = {{"smith", JOB_SMITH}, {"thief", JOB_THIEF}, {"king", JOB_KING}, {0}};

// clang-format off
const ks_layout item_layout = KS_LAYOUT(struct item,
    KS_FIELD(struct item, name, KS_DEFAULT("stick")),
    KS_FIELD(struct item, count, KS_DEFAULT(1)));

const ks_layout person_layout = KS_LAYOUT(struct person,
    KS_FIELD(struct person, id),
    KS_FIELD(struct person, i8),
    KS_FIELD(struct person, u8),
    KS_FIELD(struct person, i16),
    KS_FIELD(struct person, u16),
    KS_FIELD(struct person, i32),
    KS_FIELD(struct person, u32),
    KS_FIELD(struct person, i64),
    KS_FIELD(struct person, speed, KS_DEFAULT(0.7)),
    KS_FIELD(struct person, wealth),
    KS_FIELD(struct person, is_awake, .stored_as = "awake", KS_DEFAULT(true)),
    KS_FIELD(struct person, job, .names = jobs, KS_DEFAULT("smith")),
    KS_FIELD(struct person, name),
    KS_FIELD(struct person, motto),
    KS_FIELD(struct person, hand, .layout = &item_layout),
    KS_ARRAY(struct person, place, KS_DEFAULT([1, 2, 3])),
    KS_LIST(struct person, bag, bag_count, .layout = &item_layout),
    KS_POINTER_LIST(struct person, scores, score_count));

const ks_layout game_layout = KS_LAYOUT(struct game,
    KS_FIELD(struct game, title),
    KS_FIELD(struct game, hero, .layout = &person_layout, KS_DEFAULT({"name": "Ada", "i32": 9})),
    KS_LIST(struct game, folk, folk_count, .layout = &person_layout),
    KS_ARRAY_2D(struct game, map),
    KS_ARRAY_2D(struct game, seen),
    KS_ARRAY_3D(struct game, voxels),
    KS_ARRAY_2D(struct game, shifts, .names = jobs),
    KS_POINTER_LIST(struct game, prices, price_count),
    KS_FIELD(struct game, notes));
// clang-format on

static void *allocate(size_t size)
{
    void *memory = calloc(1, size + 1);
    if (!memory)
        abort();
    return memory;
}

static enum job job_for(size_t number)
{
    return (enum job)jobs[number % 3].number;
}

/* Odd and even people lie at the two ends of each range. */
static void person_fill(struct person *person, unsigned n)
{
    bool is_low = n % 2;
    person->id = n % 5 ? n : UINT64_MAX - n;
    person->i8 = is_low ? INT8_MIN : INT8_MAX;
    person->u8 = is_low ? 0 : UINT8_MAX;
    person->i16 = is_low ? INT16_MIN : INT16_MAX;
    person->u16 = is_low ? 1 : UINT16_MAX;
    person->i32 = is_low ? INT32_MIN : INT32_MAX;
    person->u32 = is_low ? 2 : UINT32_MAX;
    person->i64 = is_low ? INT64_MIN : INT64_MAX;
    person->speed = (float)n / 10;
    person->wealth = n / 3.0;
    person->is_awake = is_low;
    person->job = job_for(n);
    snprintf(person->name, sizeof person->name, "Zo\xc3\xab %u", n);
    person->motto = is_low ? NULL : allocate(20);
    if (person->motto)
        snprintf(person->motto, 20, "motto %u", n);
    snprintf(person->hand.name, sizeof person->hand.name, "axe");
    person->hand.count = (uint8_t)n;
    for (unsigned i = 0; i < 3; i++)
        person->place[i] = (float)(n + i) / -4;
    person->bag_count = (uint8_t)(n % 5);
    for (unsigned i = 0; i < person->bag_count; i++) {
        snprintf(person->bag[i].name, sizeof person->bag[i].name, "gem %u", i);
        person->bag[i].count = (uint8_t)(n + i);
    }
    person->score_count = (int)(n % 3);
    person->scores = allocate(n % 3 * sizeof *person->scores);
    for (int i = 0; i < person->score_count; i++)
        person->scores[i] = (int16_t)(-(int)n - i);
}

struct game *game_new(size_t folk, int litter)
{
    struct game *game = memset(game_empty(), litter, sizeof *game);
    snprintf(game->title, sizeof game->title, "Lantern");
    person_fill(&game->hero, 4);
    game->folk_count = folk;
    for (unsigned i = 0; i < folk; i++)
        person_fill(&game->folk[i], i);
    for (unsigned i = 0; i < MAP_ROWS * MAP_COLUMNS; i++) {
        game->map[i / MAP_COLUMNS][i % MAP_COLUMNS] = (uint16_t)(i * 191);
        game->seen[i / MAP_COLUMNS][i % MAP_COLUMNS] = i % 7 < 3;
    }
    for (int i = 0; i < 16 * 6; i++) {
        game->voxels[i / 6][i / 3 % 2][i % 3] = (int8_t)(i - 50);
        game->shifts[i / 6][i % 2] = job_for((size_t)i);
    }
    game->price_count = 20;
    game->prices = allocate(game->price_count * sizeof *game->prices);
    for (unsigned i = 0; i < game->price_count; i++)
        game->prices[i] = i / 7.0;
    game->notes = ks_value_new_text("free-form");
    return game;
}

struct game *game_empty(void)
{
    return allocate(sizeof(struct game));
}

void game_free(struct game *game)
{
    ks_struct_free_fields(&game_layout, game);
    free(game);
}

static bool item_equal(const struct item *a, const struct item *b)
{
    return strcmp(a->name, b->name) == 0 && a->count == b->count;
}

static bool person_equal(const struct person *a, const struct person *b)
{
    bool equal = a->id == b->id && a->i8 == b->i8 && a->u8 == b->u8 && a->i16 == b->i16 &&
                 a->u16 == b->u16 && a->i32 == b->i32 && a->u32 == b->u32 && a->i64 == b->i64 &&
                 a->speed == b->speed && a->wealth == b->wealth && a->is_awake == b->is_awake &&
                 a->job == b->job && strcmp(a->name, b->name) == 0 &&
                 (a->motto && b->motto ? strcmp(a->motto, b->motto) == 0 : a->motto == b->motto) &&
                 item_equal(&a->hand, &b->hand) && a->bag_count == b->bag_count &&
                 a->score_count == b->score_count;
    for (int i = 0; equal && i < 3; i++)
        equal = a->place[i] == b->place[i];
    for (int i = 0; equal && i < a->bag_count; i++)
        equal = item_equal(&a->bag[i], &b->bag[i]);
    for (int i = 0; equal && i < a->score_count; i++)
        equal = a->scores[i] == b->scores[i];
    return equal;
}

bool game_equal(const struct game *a, const struct game *b)
{
    bool equal = strcmp(a->title, b->title) == 0 && person_equal(&a->hero, &b->hero) &&
                 a->folk_count == b->folk_count && memcmp(a->map, b->map, sizeof a->map) == 0 &&
                 memcmp(a->seen, b->seen, sizeof a->seen) == 0 &&
                 memcmp(a->voxels, b->voxels, sizeof a->voxels) == 0 &&
                 memcmp(a->shifts, b->shifts, sizeof a->shifts) == 0 &&
                 a->price_count == b->price_count &&
                 ks_value_equal(a->notes, b->notes, KS_EQUAL_DEFAULT);
    for (size_t i = 0; equal && i < a->folk_count; i++)
        equal = person_equal(&a->folk[i], &b->folk[i]);
    for (size_t i = 0; equal && i < a->price_count; i++)
        equal = a->prices[i] == b->prices[i];
    return equal;
}
