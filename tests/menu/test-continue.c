/* Which slots Continue chooses among when it is given no pattern. */
#include "support.h"

#define GAME "{'day': 1, 'gold': 5}"

/* Like the starter manifest, it stores every slot as the saves are. */
static ks_context *starter_game(void)
{
    return release(
        "'save': {'store': 'new', 'codec': 'json', " FRAMED "},"
        "'auto-*': {'like': 'save', 'rotate': 3}, '*': {'like': 'save', 'name': '${slot}'}");
}

static void commit_to(ks_context *game, const char *slot, const char *json)
{
    commit_json(fixture_slot(game, slot), json);
}

static void a_slot_that_is_named_as_other_data_is_never_continued(void)
{
    static const char *const others[] = {"achievements", "user_settings", "world-chunk-3",
                                         "stats2"};
    ks_context *game = starter_game();
    ks_value *found;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        save_json(game, others[i], GAME);
    harm(game, "achievements", CUT_SHORT);
    ASSERT_FAILS(ks_context_latest(game, NULL, &found, &failure), KS_MISSING, "no save");
    commit_to(game, "farm", GAME);
    commit_to(game, "user_settings", GAME);
    ASSERT_TEXT(latest_of(game, NULL), "farm");
    ASSERT_TEXT(latest_of(game, "*"), "user_settings");
}

static void a_slot_that_is_unlike_the_saves_is_never_continued(void)
{
    static const char *const saves[] = {"save", "auto-*", "slot2"};
    ks_context *game = starter_game();
    for (size_t i = 0; i < sizeof saves / sizeof *saves; i++) {
        const char *slot = save_json(game, saves[i], "{'$version': 1, 'day': 1, 'gold': 5}");
        commit_to(game, "bestiary", "{'$version': 1, 'day': 1, 'rats': 3}");
        commit_to(game, "automap", "[1]");
        commit_to(game, "notes", "{}");
        commit_to(game, "wallet", "{'gold': 5}");
        ASSERT_TEXT(latest_of(game, NULL), slot);
    }
}

static void a_slot_that_is_like_the_saves_is_continued(void)
{
    ks_context *game = starter_game();
    save_json(game, "auto-*", "{'day': 9, 'gold': 5, 'pets': [], 'barn': 1, 'well': 2}");
    commit_to(game, "ada", GAME);
    commit_to(game, "bestiary", "{'rats': 3}");
    ASSERT_TEXT(latest_of(game, NULL), "ada");
}

static void a_summary_or_the_last_word_of_its_name_makes_a_saved_game(void)
{
    ks_context *game = starter_game();
    save_json(game, "auto-*", GAME);
    save_titled(game, "my-options", "[1]", "Quay");
    ASSERT_TEXT(latest_of(game, NULL), "my-options");
    commit_to(game, "control-room-save", "2");
    commit_to(game, "save-stats", "2");
    commit_to(game, "save-index", "{'count': 1}");
    ASSERT_TEXT(latest_of(game, NULL), "control-room-save");
}

static void a_game_of_plain_handles_continues_its_newest_slot(void)
{
    ks_context *game = starter_game();
    commit_to(game, "control-room", GAME);
    ASSERT_TEXT(latest_of(game, NULL), "control-room");
    commit_to(game, "ada", GAME);
    ASSERT_TEXT(latest_of(game, NULL), "ada");
}

static void settings_are_left_out_where_no_slot_has_the_time(void)
{
    ks_context *game = menu_game("'history': 1");
    save_json(game, "quick", "1");
    save_json(game, "settings", "2");
    ASSERT_TEXT(latest_of(game, NULL), "quick");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_slot_that_is_named_as_other_data_is_never_continued),
        TEST(a_slot_that_is_unlike_the_saves_is_never_continued),
        TEST(a_slot_that_is_like_the_saves_is_continued),
        TEST(a_summary_or_the_last_word_of_its_name_makes_a_saved_game),
        TEST(a_game_of_plain_handles_continues_its_newest_slot),
        TEST(settings_are_left_out_where_no_slot_has_the_time),
    };
    return STORES_RUN(tests);
}
