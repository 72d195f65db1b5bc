/* Structs in slots: each codec, the background, and three releases of one game. */
#include "game.h"
#include "support/fixture.h"

#include <string.h>

/* Run a test for each codec that is built, in a fresh folder. */
static void with_each_codec(void (*test)(const char *codec))
{
    test("'name': 'save', 'codec': 'json'");
    fixture_end();
    fixture_begin();
    if (needs("cbor"))
        test("'name': 'save', 'codec': 'cbor'");
}

static ks_slot *slot_with(const char *codec, const char *more)
{
    return fixture_slot(fixture_context_for(scratch_format("%s%s", codec, more)), "save");
}

static ks_slot *deferred_slot(const char *codec)
{
    ks_slot *slot;
    ks_slot_options options = {sizeof options, KS_SLOT_DEFERRED};
    ASSERT_OK(ks_slot_open(fixture_context_for(codec), "save", &options, &slot, &failure));
    return slot;
}

static void save_and_load(const char *codec)
{
    struct game *game = game_new(MOST_FOLK, 0xee), *loaded = game_empty();
    ASSERT_OK(ks_slot_commit_struct(slot_with(codec, ""), &game_layout, game, &failure));
    ASSERT_OK(ks_slot_load_struct(deferred_slot(codec), &game_layout, loaded, &failure));
    CU_ASSERT(game_equal(game, loaded));

    /* Neither padding, nor what follows a NUL or a list's end, nor an address is stored. */
    ks_span first = scratch_read("save");
    game_free(game);
    game = game_new(MOST_FOLK, 0x11);
    ASSERT_OK(ks_slot_commit_struct(slot_with(codec, ""), &game_layout, game, &failure));
    ASSERT_BYTES(scratch_read("save"), first);
    game_free(loaded);
    game_free(game);
}

static void a_game_comes_back_and_only_its_fields_are_stored(void)
{
    with_each_codec(save_and_load);
}

static void a_missing_save_gives_the_defaults(void)
{
    struct game *game = game_empty();
    ks_slot *slot = slot_with("'codec': 'json'", ", 'default': {'title': 'New'}");
    ASSERT_OK(ks_slot_load_struct(slot, &game_layout, game, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_TEXT(game->title, "New");
    ASSERT_TEXT(game->hero.name, "Ada");
    game_free(game);
}

static void a_save_that_does_not_fit_is_not_overwritten(void)
{
    const char *stored = "{\"count\": 1000}";
    struct item item = {"mine", 2};
    scratch_write_text("save.json", stored);
    ks_slot *slot = slot_with("'codec': 'json'", "");
    ASSERT_FAILS(ks_slot_load_struct(slot, &item_layout, &item, &failure), KS_INVALID,
                 "slot \"save\": /count: the game needs");
    ASSERT_TEXT(item.name, "mine");
    ASSERT_REFUSED(slot, KS_INVALID, "/count");
    ASSERT_FAILS(ks_slot_reload(slot, &failure), KS_INVALID, "/count");
    ASSERT_FAILS(ks_slot_commit_struct(slot, &item_layout, &item, &failure), KS_PROTECTED,
                 "/count");
    ASSERT_TEXT(scratch_read("save.json").data, stored);

    ks_value *fresh, *old;
    ASSERT_OK(ks_value_from_struct(&item_layout, &item, &fresh, &failure));
    ASSERT_OK(ks_slot_reset(slot, fixture_keep(fresh), &failure));
    ASSERT_OK(ks_history_load(slot, "1", &old, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(old), "value"), "{'count': 1000}");
}

static void a_damaged_save_leaves_the_struct_alone(void)
{
    struct item item = {"mine", 2};
    scratch_write_text("save.json", "{\"count\": 1");
    ASSERT_FAILS(
        ks_slot_load_struct(slot_with("'codec': 'json'", ""), &item_layout, &item, &failure),
        KS_DAMAGED, "slot \"save\"");
    CU_ASSERT(item.count == 2 && strcmp(item.name, "mine") == 0);
}

struct arrival {
    struct game *game;
    size_t folk_seen;
    ks_status status, saved;
};

static void on_loaded(void *user, ks_slot *slot, const ks_error *error)
{
    struct arrival *arrival = user;
    arrival->folk_seen = arrival->game->folk_count;
    arrival->status = ks_error_status(error);
    arrival->saved =
        ks_slot_commit_struct_async(slot, &game_layout, arrival->game, NULL, NULL, NULL);
}

static void load_in_background(const char *codec)
{
    struct game *game = game_new(40, 0);
    ks_slot *slot = slot_with(codec, "");
    ASSERT_OK(ks_slot_commit_struct_async(slot, &game_layout, game, NULL, NULL, &failure));
    game->folk[0].i8 = 0; /* Too late for that save. */
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    game->folk[0].i8 = INT8_MAX;

    struct arrival arrival = {game_empty()};
    ASSERT_OK(
        ks_slot_load_struct_async(slot, &game_layout, arrival.game, on_loaded, &arrival, &failure));
    /* This waits for the writer, but delivers nothing. */
    ASSERT_OK(ks_slot_set_check(slot, NULL, NULL, &failure));
    CU_ASSERT_EQUAL(arrival.game->folk_count, 0);
    ASSERT_FAILS(ks_slot_commit_struct(slot, &game_layout, arrival.game, &failure), KS_BUSY,
                 "a load has yet to be delivered");
    ASSERT_FAILS(ks_slot_reload(slot, &failure), KS_BUSY, "a load has yet to be delivered");

    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    CU_ASSERT(arrival.status == KS_OK && arrival.folk_seen == 40 && arrival.saved == KS_OK);
    CU_ASSERT(game_equal(game, arrival.game));
    game_free(arrival.game);
    game_free(game);
}

static void a_background_load_reaches_the_game_only_at_a_poll(void)
{
    with_each_codec(load_in_background);
}

static void background_loads_are_each_delivered(void)
{
    struct item items[3] = {0};
    scratch_write_text("save.json", "{\"count\": 7}");
    ks_slot *slot = deferred_slot("'codec': 'json'");
    for (size_t i = 0; i < 3; i++)
        ASSERT_OK(ks_slot_load_struct_async(slot, &item_layout, &items[i], NULL, NULL, &failure));
    ASSERT_OK(ks_slot_close(slot, &failure));
    CU_ASSERT(items[0].count == 7 && items[1].count == 7 && items[2].count == 7);

    scratch_write_text("save.json", "{\"count\": -1}");
    slot = deferred_slot("'codec': 'json'");
    ASSERT_OK(ks_slot_load_struct_async(slot, &item_layout, items, NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_INVALID, "/count");
    CU_ASSERT_EQUAL(items->count, 7);
    ASSERT_FAILS(ks_slot_commit_struct(slot, &item_layout, items, &failure), KS_PROTECTED,
                 "/count");
}

static ks_status read_gold(void *user, const ks_value *value, ks_error **err)
{
    return ks_value_to_i64(ks_value_get(value, "/gold"), user) ? KS_OK : KS_MISSING;
}

static void a_games_own_reading_protects_a_save_too(void)
{
    int64_t gold = 0;
    scratch_write_text("save.json", "{\"gold\": 5}");
    ks_slot *slot = slot_with("'codec': 'json'", "");
    ASSERT_OK(ks_slot_load(slot, read_gold, &gold, &failure));
    CU_ASSERT_EQUAL(gold, 5);
    scratch_write_text("save.json", "{\"coins\": 6}");
    ASSERT_FAILS(ks_slot_load(slot, read_gold, &gold, &failure), KS_INVALID, "slot \"save\"");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_REFUSED);
    ASSERT_OK(ks_slot_load_struct(slot, &item_layout, &(struct item){0}, &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_FAILS(ks_slot_load(slot, NULL, NULL, &failure), KS_MISUSE, "needs a function");
}

/* Release 2 adds a field. Release 3 renames one, widens two, and numbers its enum afresh. */
struct beast_1 {
    uint32_t id;
    uint8_t hp;
    int16_t coins;
    float speed;
    uint8_t kind;
};

struct beast_2 {
    struct beast_1 old;
    uint8_t level;
};

struct beast_3 {
    int64_t coins;
    double speed;
    uint32_t id;
    uint16_t kind;
    uint8_t health, level;
};

static const ks_name kinds_1[] = {{"rat", 0}, {"bat", 1}, {0}};
static const ks_name kinds_3[] = {{"bat", 0}, {"cat", 1}, {"rat", 300}, {0}};

// clang-format off
#define FIELDS_1 KS_FIELD(struct beast_1, id), KS_FIELD(struct beast_1, hp), \
    KS_FIELD(struct beast_1, coins), KS_FIELD(struct beast_1, speed), \
    KS_FIELD(struct beast_1, kind, .names = kinds_1)
static const ks_layout layout_1 = KS_LAYOUT(struct beast_1, FIELDS_1);
static const ks_layout layout_2 = KS_LAYOUT(struct beast_2, FIELDS_1,
    KS_FIELD(struct beast_2, level, KS_DEFAULT(1)));
static const ks_layout layout_3 = KS_LAYOUT(struct beast_3,
    KS_FIELD(struct beast_3, id),
    KS_FIELD(struct beast_3, health),
    KS_FIELD(struct beast_3, coins),
    KS_FIELD(struct beast_3, speed),
    KS_FIELD(struct beast_3, kind, .names = kinds_3),
    KS_FIELD(struct beast_3, level, KS_DEFAULT(1)));

enum { BEASTS = 50 };
#define LAIR(n) \
    struct lair_##n { struct beast_##n beasts[BEASTS]; int count; }; \
    static const ks_layout lair_##n = \
        KS_LAYOUT(struct lair_##n, KS_LIST(struct lair_##n, beasts, count, .layout = &layout_##n))
LAIR(1);
LAIR(2);
LAIR(3);
// clang-format on

#define RULES_1 ", 'schema': {'plugin': 'rules', 'version': 1}"
#define RULES_3                                                                                    \
    ", 'schema': {'plugin': 'rules', 'version': 2, 'migrations': "                                 \
    "[{'to': 2, 'do': [{'move': '/beasts/*/hp', 'to': '/beasts/*/health'}]}]}"

static void play_three_releases(const char *codec)
{
    struct lair_1 first = {.count = BEASTS};
    for (int i = 0; i < BEASTS; i++)
        first.beasts[i] = (struct beast_1){i, 200, (int16_t)-i, 0.7F, i % 2};
    ASSERT_OK(ks_slot_commit_struct(slot_with(codec, RULES_1), &lair_1, &first, &failure));

    struct lair_2 second;
    ks_slot *slot = slot_with(codec, RULES_1);
    ASSERT_OK(ks_slot_load_struct(slot, &lair_2, &second, &failure));
    CU_ASSERT(second.count == BEASTS && second.beasts[9].old.hp == 200 &&
              second.beasts[9].level == 1);
    second.beasts[9].level = 5;
    ASSERT_OK(ks_slot_commit_struct(slot, &lair_2, &second, &failure));

    /* The player goes back to release 1 for a while, which must not cost the levels. */
    slot = slot_with(codec, RULES_1);
    ASSERT_OK(ks_slot_load_struct(slot, &lair_1, &first, &failure));
    first.beasts[0] = first.beasts[--first.count];
    ASSERT_OK(ks_slot_commit_struct(slot, &lair_1, &first, &failure));

    struct lair_3 third;
    slot = slot_with(codec, RULES_3);
    ASSERT_OK(ks_slot_load_struct(slot, &lair_3, &third, &failure));
    struct beast_3 *beast = &third.beasts[9];
    CU_ASSERT(third.count == BEASTS - 1 && beast->health == 200 && beast->level == 5);
    CU_ASSERT(beast->coins == -9 && beast->speed == 0.7);
    CU_ASSERT(beast->kind == 0 && third.beasts[8].kind == 300);
    beast->coins = INT64_MAX;
    ASSERT_OK(ks_slot_commit_struct(slot, &lair_3, &third, &failure));
    CU_ASSERT_PTR_NOT_NULL(ks_value_packed(ks_value_get(ks_slot_value(slot), "/beasts")));
    ASSERT_JSON(ks_value_get(ks_slot_value(slot_with(codec, RULES_3)), "/beasts/9"),
                "{'id': 9, 'health': 200, 'coins': 9223372036854775807, 'speed': 0.7,"
                " 'kind': 'bat', 'level': 5}");
    ASSERT_FAILS(ks_slot_load_struct(slot_with(codec, RULES_1), &lair_1, &first, &failure),
                 KS_TOO_NEW, "version");
}

static void one_struct_goes_through_three_releases(void)
{
    with_each_codec(play_three_releases);
}

static void check_a_tenth(const char *codec)
{
    struct lair_1 lair = {{[20].speed = 0.1F}, BEASTS};
    ks_slot *slot = slot_with(codec, ", 'schema': {'plugin': 'rules', 'shape': {'properties':"
                                     " {'beasts': {'items': {'properties':"
                                     " {'speed': {'maximum': 0.1}}}}}}}");
    ASSERT_OK(ks_slot_commit_struct(slot, &lair_1, &lair, &failure));
    lair.beasts[20].speed = 0.10000001F;
    ASSERT_FAILS(ks_slot_commit_struct(slot, &lair_1, &lair, &failure), KS_INVALID,
                 "/beasts/20/speed: must be at most 0.1, not 0.10000001");
}

static void a_float_meets_the_bound_that_it_is_written_as(void)
{
    with_each_codec(check_a_tenth);
}

static void refuse_latin_1(const char *codec)
{
    struct game *game = game_new(40, 0);
    memcpy(game->folk[33].bag[2].name, "caf\xe9", 5);
    ASSERT_FAILS(ks_slot_commit_struct(slot_with(codec, ""), &game_layout, game, &failure),
                 KS_INVALID, "/folk/33/bag/2/name");
    game_free(game);
}

static void text_that_is_not_utf8_is_refused_at_its_place(void)
{
    with_each_codec(refuse_latin_1);
}

static struct land {
    uint8_t tiles[4096][4096];
    float heights[2048][4096];
} land;

static const ks_layout land_layout =
    KS_LAYOUT(struct land, KS_ARRAY_2D(struct land, tiles), KS_ARRAY_2D(struct land, heights));

static void a_large_map_is_saved_and_changed_however_well_it_compresses(void)
{
    if (!needs("cbor zstd frame"))
        return;
    const char *codec = "'codec': 'cbor', 'filters': ['zstd', 'frame']";
    land.heights[2047][4095] = 0.5F;
    ASSERT_OK(ks_slot_commit_struct(slot_with(codec, ""), &land_layout, &land, &failure));
    ASSERT_OK(ks_slot_set(slot_with(codec, ""), "/tiles/5/7", ks_value_new_i64(9), &failure));
    land.heights[2047][4095] = 0;
    ASSERT_OK(ks_slot_load_struct(slot_with(codec, ""), &land_layout, &land, &failure));
    CU_ASSERT(land.tiles[5][7] == 9 && land.heights[2047][4095] == 0.5F);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_game_comes_back_and_only_its_fields_are_stored),
        TEST(a_missing_save_gives_the_defaults),
        TEST(a_save_that_does_not_fit_is_not_overwritten),
        TEST(a_damaged_save_leaves_the_struct_alone),
        TEST(a_background_load_reaches_the_game_only_at_a_poll),
        TEST(background_loads_are_each_delivered),
        TEST(a_games_own_reading_protects_a_save_too),
        TEST(one_struct_goes_through_three_releases),
        TEST(a_float_meets_the_bound_that_it_is_written_as),
        TEST(text_that_is_not_utf8_is_refused_at_its_place),
        TEST(a_large_map_is_saved_and_changed_however_well_it_compresses),
    };
    return SUITE_RUN("structs in slots", tests);
}
