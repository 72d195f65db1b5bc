/* Between structs and values, with no slot. */
#include "game.h"
#include "support/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One count that is saved an item at a time, and one that is packed. */
static const size_t counts[] = {3, 40};
#define EACH_COUNT(count) for (size_t at = 0, count; at < 2 && ((count) = counts[at]); at++)

static const ks_value *value_of(const ks_layout *layout, const void *from)
{
    ks_value *value;
    ASSERT_OK(ks_value_from_struct(layout, from, &value, &failure));
    return fixture_keep(value);
}

/* The same value with nothing packed, as a JSON save would load. */
static const ks_value *unpacked(const ks_value *value)
{
    ks_buffer text = {0};
    ks_value *read;
    ASSERT_OK(ks_json_write(value, NULL, &text, &failure));
    ASSERT_OK(ks_json_read(ks_buffer_span(&text), NULL, &read, NULL, &failure));
    ks_buffer_free(&text);
    return fixture_keep(read);
}

static void every_kind_of_field_comes_back(void)
{
    for (size_t count = 0; count <= MOST_FOLK; count += count < 20 ? 1 : 140) {
        struct game *game = game_new(count, 0xee);
        const ks_value *value = value_of(&game_layout, game);
        CU_ASSERT_EQUAL(ks_value_packed(ks_value_get(value, "/folk")) != NULL, count >= 16);
        const ks_value *forms[] = {value, unpacked(value)};
        ASSERT_VALUE(forms[0], forms[1]);
        CU_ASSERT(ks_value_cost(forms[0]) >= ks_value_cost(forms[1]));
        for (size_t i = 0; i < 2; i++) {
            struct game *loaded = game_empty();
            ASSERT_OK(ks_value_to_struct(forms[i], &game_layout, loaded, &failure));
            CU_ASSERT(game_equal(game, loaded));
            game_free(loaded);
        }
        game_free(game);
    }
}

static void a_struct_is_an_object_of_its_fields(void)
{
    EACH_COUNT (count) {
        struct game *game = game_new(count, 0);
        ASSERT_TEXT(fixture_show(ks_value_get(value_of(&game_layout, game), "/folk/2")),
                    "{'id':2,'i8':127,'u8':255,'i16':32767,'u16':65535,'i32':2147483647,"
                    "'u32':4294967295,'i64':9223372036854775807,'speed':0.2,"
                    "'wealth':0.6666666666666666,'awake':false,'job':'king','name':'Zo\xc3\xab 2',"
                    "'motto':'motto 2','hand':{'name':'axe','count':2},'place':[-0.5,-0.75,-1.0],"
                    "'bag':[{'name':'gem 0','count':2},{'name':'gem 1','count':3}],"
                    "'scores':[-2,-3]}");
        game_free(game);
    }
}

static void a_value_reads_nothing_of_the_game_later(void)
{
    struct game *game = game_new(40, 0), *again = game_new(40, 0);
    const ks_value *value = value_of(&game_layout, game);
    ks_struct_free_fields(&game_layout, game);
    memset(game, 0x55, sizeof *game);
    ASSERT_VALUE(value, unpacked(value_of(&game_layout, again)));
    free(game);
    game_free(again);
}

static void what_a_save_lacks_takes_its_default(void)
{
    struct game *game = game_new(3, 0);
    struct game before = *game;
    ASSERT_OK(
        ks_value_to_struct(fixture_json("{'folk': [{'place': [9], 'bag': [{}]}], 'map': [[5]]}"),
                           &game_layout, game, &failure));
    ASSERT_TEXT(game->title, "");
    ASSERT_TEXT(game->hero.name, "Ada");
    ASSERT_TEXT(game->hero.hand.name, "stick");
    CU_ASSERT(game->hero.i32 == 9 && game->hero.speed == 0.7F && game->hero.is_awake);
    CU_ASSERT(!game->hero.motto && !game->hero.scores && game->hero.score_count == 0);
    const struct person *first = game->folk;
    CU_ASSERT(game->folk_count == 1 && first->i32 == 0 && first->job == JOB_SMITH);
    CU_ASSERT(first->place[0] == 9 && first->place[1] == 2 && first->place[2] == 3);
    CU_ASSERT(first->bag_count == 1 && first->bag->count == 1);
    CU_ASSERT(game->map[0][0] == 5 && game->map[0][1] == 0 && game->map[1][1] == 0);
    ks_struct_free_fields(&game_layout, &before);
    game_free(game);
}

static void a_load_leaves_alone_what_the_layout_does_not_list(void)
{
    struct game *saved = game_new(20, 0xee), *game = game_empty();
    game->window = game->hero.sprite = game->folk[0].sprite = game;
    ASSERT_OK(ks_value_to_struct(value_of(&game_layout, saved), &game_layout, game, &failure));
    CU_ASSERT(game->window == game && game->hero.sprite == game);
    CU_ASSERT_PTR_NULL(game->folk[0].sprite);
    game_free(game);
    game_free(saved);
}

static void numbers_convert_when_they_are_exact(void)
{
    struct person person = {0};
    ASSERT_OK(ks_value_to_struct(
        fixture_json("{'i8': -128.0, 'u64': 1, 'speed': 3, 'wealth': 12, 'job': 70000}"),
        &person_layout, &person, &failure));
    CU_ASSERT(person.i8 == -128 && person.speed == 3 && person.wealth == 12);
    CU_ASSERT_EQUAL(person.job, JOB_KING);
}

static void assert_untouched(const ks_value *value, const char *words)
{
    struct game *game = game_new(2, 0xee), *before = scratch_alloc(sizeof *before);
    memcpy(before, game, sizeof *game);
    ASSERT_FAILS(ks_value_to_struct(value, &game_layout, game, &failure), KS_INVALID, words);
    CU_ASSERT_EQUAL(memcmp((char *)game, (char *)before, sizeof *game), 0);
    game_free(game);
}

static void what_does_not_fit_is_named_and_changes_nothing(void)
{
    static const char *const cases[][3] = {
        {"/folk/1/u8", "256", "the game needs a whole number from 0 to 255, not 256"},
        {"/folk/1/u16", "-1", "the game needs a whole number from 0 to 65535, not -1"},
        {"/folk/1/i8", "-129", "the game needs a whole number from -128 to 127, not -129"},
        {"/folk/1/i32", "1.5", "the game needs a whole number from -2147483648 to 2147483647"},
        {"/folk/1/i64", "9223372036854775808", "the game needs a whole number from -92233720368"},
        {"/folk/1/speed", "1e39", "the game needs a 32-bit float, not 1e+39"},
        {"/folk/1/wealth", "9007199254740993", "the game needs a 64-bit float"},
        {"/folk/1/awake", "1", "the game needs true or false, not 1"},
        {"/folk/1/job", "'wizard'", "the game needs a name that it knows, not \"wizard\""},
        {"/folk/1/name", "'sixteen bytes ..'",
         "the text has 16 bytes, and the game has room for 15"},
        {"/folk/1/name", "null", "the game needs text, not null"},
        {"/folk/1/motto", "'a\\u0000b'", "the game needs text with no NUL"},
        {"/folk/1/hand", "[]", "the game needs an object, not array"},
        {"/folk/1/place", "[1, 2, 3, 4]", "there are 4 items, and the game has room for 3"},
        {"/folk/1/bag", "[{}, {}, {}, {}, {}]", "there are 5 items, and the game has room for 4"},
        {"/folk/2/scores/1", "40000", "the game needs a whole number from -32768"},
        {"/map/19/16", "'x'", "the game needs a whole number from 0 to 65535, not \"x\""},
        {"/prices", "{}", "the game needs an array, not object"},
    };
    struct game *game = game_new(40, 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ks_value *value = ks_value_retain(value_of(&game_layout, game));
        ASSERT_OK(ks_value_set(&value, cases[i][0], ks_value_retain(fixture_json(cases[i][1])),
                               &failure));
        assert_untouched(fixture_keep(value), scratch_format("%s: %s", cases[i][0], cases[i][2]));
    }
    game_free(game);
}

/* The people of another release, in which fields are wider and longer. */
struct wide {
    uint32_t u8;
    uint8_t job;
    char name[42];
    int8_t score_count;
    int32_t scores[3];
};

static const ks_name wide_jobs[] = {{"king", 0}, {"thief", 1}, {"wizard", 2}, {0}};

// clang-format off
static const ks_layout wide_layout = KS_LAYOUT(struct wide,
    KS_FIELD(struct wide, u8),
    KS_FIELD(struct wide, job, .names = wide_jobs),
    KS_FIELD(struct wide, name),
    KS_LIST(struct wide, scores, score_count));
// clang-format on

static const ks_value *as_folk(const struct wide *people, size_t count)
{
    ks_value *folk, *value = NULL;
    ASSERT_OK(ks_value_from_structs(&wide_layout, people, count, &folk, &failure));
    ASSERT_OK(ks_value_set(&value, "/folk", folk, &failure));
    return fixture_keep(value);
}

static void packed_columns_convert_by_name_or_name_the_place(void)
{
    struct wide people[MOST_FOLK + 1] = {[7] = {200, 1, "Bo", .scores = {1, -2}, .score_count = 2}};
    struct game *game = game_empty();
    ASSERT_OK(ks_value_to_struct(as_folk(people, 40), &game_layout, game, &failure));
    const struct person *bo = &game->folk[7];
    CU_ASSERT(bo->u8 == 200 && bo->job == JOB_THIEF && game->folk[8].job == JOB_KING);
    CU_ASSERT(bo->score_count == 2 && bo->scores[1] == -2 && bo->place[2] == 3);
    CU_ASSERT(bo->speed == 0.7F && strcmp(bo->name, "Bo") == 0);
    game_free(game);

    assert_untouched(as_folk(people, MOST_FOLK + 1), "/folk: there are 301 items");
    people[30] = (struct wide){.u8 = 256};
    assert_untouched(as_folk(people, 40), "/folk/30/u8: ");
    people[30] = (struct wide){.job = 2};
    assert_untouched(as_folk(people, 40), "/folk/30/job: the game needs a name that it knows");
    people[30] = (struct wide){.name = "a name of many letters"};
    assert_untouched(as_folk(people, 40), "/folk/30/name: the text has 22 bytes");
    people[30] = (struct wide){.scores = {0, 0, 70000}, .score_count = 3};
    assert_untouched(as_folk(people, 40), "/folk/30/scores/2: ");
}

static void assert_unsaved(struct game *game, const char *words)
{
    ks_value *value;
    ASSERT_FAILS(ks_value_from_struct(&game_layout, game, &value, &failure), KS_INVALID, words);
    CU_ASSERT_PTR_NULL(value);
}

static void a_struct_that_could_not_load_is_not_saved(void)
{
    EACH_COUNT (count) {
        struct game *game = game_new(count, 0);
        struct person *person = &game->folk[2], sound = *person;
        memset(person->name, 'x', sizeof person->name);
        assert_unsaved(game, "/folk/2/name: the text fills its buffer of 16 bytes");
        *person = sound;
        memset(person->bag[1].name, 'x', sizeof person->bag[1].name);
        assert_unsaved(game, "/folk/2/bag/1/name: ");
        *person = sound;
        person->bag_count = 5;
        assert_unsaved(game, "/folk/2/bag: the list's count is 5, but it has room for 4");
        *person = sound;
        person->score_count = -1;
        assert_unsaved(game, "/folk/2/scores: the list's count is -1");
        *person = sound;
        person->scores = NULL;
        assert_unsaved(game, "/folk/2/scores: the list's count is 2, but its pointer is NULL");
        *person = sound;
        game_free(game);
    }
}

static void a_character_that_a_full_buffer_cuts_is_left_out(void)
{
    static const char *const cases[][2] = {
        {"fourteen bytes\xc3", "fourteen bytes"},
        {"twelve bytes\xf0\x9f\x8e", "twelve bytes"},
        {"thirteen byte\xc3\xab", "thirteen byte\xc3\xab"},
        {"eleven byte\xf0\x9f\x8e\xb2", "eleven byte\xf0\x9f\x8e\xb2"},
        {"caf\xe9", "caf\xe9"}, /* Not cut, but another encoding: a codec refuses it. */
    };
    EACH_COUNT (count) {
        struct game *game = game_new(count, 0);
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            snprintf(game->folk[1].name, sizeof game->folk[1].name, "%s", cases[i][0]);
            ASSERT_TEXT(ks_value_get_text(value_of(&game_layout, game), "/folk/1/name", NULL),
                        cases[i][1]);
            ASSERT_TEXT(game->folk[1].name, cases[i][0]);
        }
        game_free(game);
    }
}

static void a_number_with_no_name_is_saved_as_it_is(void)
{
    EACH_COUNT (count) {
        struct game *game = game_new(count, 0), *loaded = game_empty();
        game->folk[1].job = (enum job)5;
        const ks_value *value = value_of(&game_layout, game);
        ASSERT_JSON(ks_value_get(value, "/folk/1/job"), "5");
        ASSERT_OK(ks_value_to_struct(value, &game_layout, loaded, &failure));
        CU_ASSERT(game_equal(game, loaded));
        game_free(loaded);
        game_free(game);
    }
}

static void an_array_of_structs_is_one_call_each_way(void)
{
    struct item items[20] = {[19] = {"last", 9}}, loaded[20] = {{"first"}};
    ks_value *value;
    size_t count = 99;
    ASSERT_OK(ks_value_from_structs(&item_layout, items, 20, &value, &failure));
    ASSERT_FAILS(
        ks_value_to_structs(fixture_keep(value), &item_layout, loaded, 19, &count, &failure),
        KS_INVALID, "there are 20 items, and the game has room for 19");
    CU_ASSERT(count == 99 && strcmp(loaded->name, "first") == 0);
    ASSERT_OK(ks_value_to_structs(value, &item_layout, loaded, 20, &count, &failure));
    CU_ASSERT(count == 20 && memcmp(items, loaded, sizeof items) == 0);
    ASSERT_OK(ks_value_to_structs(fixture_json("{}"), &item_layout, loaded, 20, &count, &failure));
    CU_ASSERT_EQUAL(count, 0);
}

static void a_binding_needs_no_macros(void)
{
    unsigned char memory[12] = {0};
    const ks_field fields[] = {
        {"level", 0, KS_TYPE_UINT, 1, .initial = "3"},
        {"marks",
         1,
         KS_TYPE_INT,
         2,
         {5},
         .count_type = KS_TYPE_UINT,
         .count_offset = 11,
         .count_size = 1},
        {0},
    };
    const ks_layout layout = {sizeof memory, fields};
    ASSERT_OK(ks_value_to_struct(fixture_json("{'marks': [-1, 0]}"), &layout, memory, &failure));
    CU_ASSERT(memory[0] == 3 && memory[1] == 0xff && memory[2] == 0xff && memory[11] == 2);
    ASSERT_JSON(value_of(&layout, memory), "{'level': 3, 'marks': [-1, 0]}");
}

struct sparks {
    float *x;
    char **label;
    uint8_t age[8];
    uint8_t count;
};

// clang-format off
static const ks_layout sparks_layout = KS_LAYOUT(struct sparks,
    KS_POINTER_LIST(struct sparks, x, count),
    KS_POINTER_LIST(struct sparks, label, count),
    KS_LIST(struct sparks, age, count));
// clang-format on

static void lists_that_share_a_count_are_as_long_as_the_longest(void)
{
    struct sparks sparks = {0};
    ASSERT_OK(ks_value_to_struct(fixture_json("{'label': ['a'], 'age': [4, 5]}"), &sparks_layout,
                                 &sparks, &failure));
    ASSERT_JSON(value_of(&sparks_layout, &sparks),
                "{'x': [0.0, 0.0], 'label': ['a', null], 'age': [4, 5]}");
    ks_struct_free_fields(&sparks_layout, &sparks);
    CU_ASSERT(!sparks.x && !sparks.label && !sparks.count);
    ASSERT_FAILS(ks_value_to_struct(fixture_json("{'x': [1, 2, 3, 4, 5, 6, 7, 8, 9]}"),
                                    &sparks_layout, &sparks, &failure),
                 KS_INVALID, "/age: there are 9 items");
}

struct grown {
    uint8_t old[4], added[4], count;
    uint8_t grid[2][3];
};

// clang-format off
static const ks_layout grown_layout = KS_LAYOUT(struct grown,
    KS_LIST(struct grown, old, count),
    KS_LIST(struct grown, added, count, KS_DEFAULT([9, 9, 9])),
    KS_ARRAY_2D(struct grown, grid, KS_DEFAULT([[7, 7, 7], [7, 7, 7]])));
// clang-format on

static void a_default_fills_new_places_and_adds_no_items(void)
{
    struct grown grown;
    ASSERT_OK(ks_value_to_struct(fixture_json("{'old': [1], 'grid': [[1, 2], [3, 4]]}"),
                                 &grown_layout, &grown, &failure));
    ASSERT_JSON(value_of(&grown_layout, &grown),
                "{'old': [1], 'added': [9], 'grid': [[1, 2, 7], [3, 4, 7]]}");
    ASSERT_OK(ks_value_to_struct(NULL, &grown_layout, &grown, &failure));
    CU_ASSERT_EQUAL(grown.count, 3);
}

struct tree {
    int32_t size;
    struct tree *branches;
    size_t count;
};

// clang-format off
static const ks_layout tree_layout = KS_LAYOUT(struct tree,
    KS_FIELD(struct tree, size, KS_DEFAULT(1)),
    KS_POINTER_LIST(struct tree, branches, count, .layout = &tree_layout));
// clang-format on

static void a_layout_may_lead_to_itself_but_a_struct_may_not(void)
{
    struct tree tree = {0}, loop[20] = {0};
    const char *json = "{'size': 2, 'branches': [{'size': 3, 'branches': []}]}";
    ASSERT_OK(ks_value_to_struct(fixture_json(json), &tree_layout, &tree, &failure));
    ASSERT_JSON(value_of(&tree_layout, &tree), json);
    ks_struct_free_fields(&tree_layout, &tree);

    for (size_t count = 1; count <= 20; count += 19) {
        ks_value *value;
        for (size_t i = 0; i < 20; i++)
            loop[i] = (struct tree){0, loop, count};
        ASSERT_FAILS(ks_value_from_struct(&tree_layout, loop, &value, &failure), KS_TOO_LARGE,
                     "point to themselves");
    }
}

static const char *rooms[] = {"hall", "cellar"};

static ks_status save_room(void *user, const void *item, const ks_trail *trail, ks_value **value,
                           ks_error **err)
{
    const char *const *room = *(const char *const *const *)item;
    if (!room)
        return ks_error_at(err, KS_INVALID, NULL, trail, "nowhere");
    *value = ks_value_new_i64(room - (const char *const *)user);
    return KS_OK;
}

static ks_status load_room(void *user, void *item, const ks_value *value, const ks_trail *trail,
                           ks_error **err)
{
    uint64_t index;
    if (!ks_value_to_u64(value, &index) || index > 1)
        return ks_error_at(err, KS_INVALID, NULL, trail, "no such room");
    *(const char *const **)item = (const char *const *)user + index;
    return KS_OK;
}

struct guest {
    const char *const *room;
};

static const ks_custom room_custom = {save_room, load_room, .user = rooms};
static const ks_layout guest_layout =
    KS_LAYOUT(struct guest, KS_FIELD(struct guest, room, .custom = &room_custom));

static void a_custom_field_is_the_games_own_conversion(void)
{
    struct guest guests[20], loaded[20];
    ks_value *value;
    size_t count;
    for (size_t i = 0; i < 20; i++)
        guests[i].room = &rooms[i % 2];
    ASSERT_OK(ks_value_from_structs(&guest_layout, guests, 20, &value, &failure));
    ASSERT_JSON(ks_value_at(fixture_keep(value), 19), "{'room': 1}");
    ASSERT_OK(ks_value_to_structs(value, &guest_layout, loaded, 20, &count, &failure));
    CU_ASSERT_EQUAL(memcmp(guests, loaded, sizeof guests), 0);

    ASSERT_FAILS(ks_value_to_structs(fixture_json("[{'room': 2}]"), &guest_layout, loaded, 20,
                                     &count, &failure),
                 KS_INVALID, "/0/room: no such room");
    guests[17].room = NULL;
    ASSERT_FAILS(ks_value_from_structs(&guest_layout, guests, 20, &value, &failure), KS_INVALID,
                 "/17/room: nowhere");
}

#define PERSON(...) KS_LAYOUT(struct person, __VA_ARGS__)
static const ks_name too_wide[] = {{"far", 300}, {0}};
static const ks_layout careless_item =
    KS_LAYOUT(struct item, KS_FIELD(struct item, count, KS_DEFAULT(256)));

// clang-format off
static const struct {
    ks_layout layout;
    const char *words;
} mistakes[] = {
    {PERSON(KS_FIELD(struct person, hand)), "\"hand\" needs .layout"},
    {PERSON(KS_FIELD(struct person, place)), "KS_ARRAY or KS_LIST if an array"},
    {PERSON(KS_FIELD(struct person, sprite)), "or else .custom"},
    {PERSON(KS_FIELD(struct person, scores, .layout = &item_layout)), "or else .custom"},
    {PERSON(KS_FIELD(struct person, hand, .layout = &wide_layout)), "another struct's layout"},
    {PERSON(KS_FIELD(struct person, i8, .layout = &item_layout)), "is no struct"},
    {PERSON(KS_FIELD(struct person, speed, .names = wide_jobs)), "is no integer"},
    {PERSON(KS_FIELD(struct person, u8, .names = too_wide)), "too narrow for one of its names"},
    {PERSON(KS_FIELD(struct person, i8), KS_FIELD(struct person, u8, .stored_as = "i8")),
     "\"u8\" has the key of an earlier field"},
    {PERSON(KS_FIELD(struct person, i8), KS_FIELD(struct person, i8, .stored_as = "again")),
     "overlaps an earlier field"},
    {PERSON(KS_POINTER_LIST(struct person, scores, score_count),
            KS_FIELD(struct person, score_count)), "a count needs no line of its own"},
    {PERSON(KS_POINTER_LIST(struct person, scores, speed)), "needs an integer to count"},
    {KS_LAYOUT(struct item, KS_FIELD(struct person, name)), "lies outside its struct"},
    {PERSON(KS_FIELD(struct person, job, KS_DEFAULT(JOB_KING))), "the default of the field \"job\""},
    {PERSON(KS_LIST(struct person, bag, bag_count, .layout = &careless_item)),
     "the default of the field \"count\""},
    {KS_LAYOUT(struct guest, KS_FIELD(struct guest, room, .custom = &room_custom, .reserved = "")),
     "from a later release"},
    {{sizeof(struct item), (const ks_field[]){{0}}, ""}, "a layout sets a member from a later"},
};
// clang-format on

static void a_wrong_layout_is_named_before_it_is_used(void)
{
    struct person person = {0};
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        ASSERT_FAILS(ks_value_to_struct(NULL, &mistakes[i].layout, &person, &failure), KS_MISUSE,
                     mistakes[i].words);
    ks_value *value;
    ASSERT_FAILS(ks_value_from_struct(&mistakes->layout, &person, &value, &failure), KS_MISUSE,
                 "\"hand\"");
    ASSERT_FAILS(ks_value_from_struct(NULL, &person, &value, &failure), KS_MISUSE,
                 "a layout needs");
}

static void floats_that_are_no_numbers_come_back(void)
{
    EACH_COUNT (count) {
        struct game *game = game_new(count, 0), *loaded = game_empty();
        game->folk[0].speed = INFINITY;
        game->folk[1].speed = NAN;
        game->folk[2].speed = -0.0F;
        ASSERT_OK(ks_value_to_struct(value_of(&game_layout, game), &game_layout, loaded, &failure));
        CU_ASSERT(isinf(loaded->folk[0].speed) && isnan(loaded->folk[1].speed));
        CU_ASSERT(loaded->folk[2].speed == 0 && signbit(loaded->folk[2].speed));
        game_free(loaded);
        game_free(game);
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_kind_of_field_comes_back),
        TEST(a_struct_is_an_object_of_its_fields),
        TEST(a_value_reads_nothing_of_the_game_later),
        TEST(what_a_save_lacks_takes_its_default),
        TEST(a_load_leaves_alone_what_the_layout_does_not_list),
        TEST(numbers_convert_when_they_are_exact),
        TEST(what_does_not_fit_is_named_and_changes_nothing),
        TEST(packed_columns_convert_by_name_or_name_the_place),
        TEST(a_struct_that_could_not_load_is_not_saved),
        TEST(a_character_that_a_full_buffer_cuts_is_left_out),
        TEST(a_number_with_no_name_is_saved_as_it_is),
        TEST(an_array_of_structs_is_one_call_each_way),
        TEST(a_binding_needs_no_macros),
        TEST(lists_that_share_a_count_are_as_long_as_the_longest),
        TEST(a_default_fills_new_places_and_adds_no_items),
        TEST(a_layout_may_lead_to_itself_but_a_struct_may_not),
        TEST(a_custom_field_is_the_games_own_conversion),
        TEST(a_wrong_layout_is_named_before_it_is_used),
        TEST(floats_that_are_no_numbers_come_back),
    };
    return SUITE_RUN("layout", tests);
}
