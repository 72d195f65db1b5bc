/* The calls with which a game's screens need no handle: structs, backups and profiles. */
#include "support.h"

struct hero {
    uint8_t hp;
};

static const ks_layout hero_layout = KS_LAYOUT(struct hero, KS_FIELD(struct hero, hp));

struct heard {
    unsigned count;
    ks_status status;
    const ks_value *result;
};

static void hear(void *user, const ks_value *result, const ks_error *error)
{
    struct heard *heard = user;
    CU_ASSERT(!result != !error);
    *heard = (struct heard){heard->count + 1, ks_error_status(error),
                            result ? fixture_keep(ks_value_retain(result)) : NULL};
}

static void flush(ks_context *game)
{
    puppet.is_held = false;
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
}

static ks_context *game_of_puppets(void)
{
    return puppet_context("'save': {'store': 'ram', 'codec': 'counted', 'name': '${slot}'},"
                          "'manual-*': {'like': 'save', 'history': 3}");
}

static void a_struct_and_its_summary_are_saved_as_they_were_at_the_call(void)
{
    ks_context *game = menu_game(FRAMED);
    struct hero hero = {1}, shown = {2};
    ks_save_options options = {sizeof options, .origin = fixture_json("{'hp': 9, 'mod': 5}"),
                               .summary_layout = &hero_layout, .summary_struct = &shown};
    ASSERT_OK(ks_context_save_struct_async(game, "quick", &hero_layout, &hero, &options, NULL, NULL,
                                           &failure));
    hero.hp = shown.hp = 0;
    flush(game);
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "quick")), "{'hp': 1, 'mod': 5}");
    ASSERT_JSON(ks_value_get(rows_of(game, "quick", 0), "/0/meta/summary"), "{'hp': 2}");

    options.summary_layout = NULL;
    ASSERT_FAILS(
        ks_context_save_struct(game, "quick", &hero_layout, &hero, &options, NULL, &failure),
        KS_MISUSE, "with its layout");
    ASSERT_OK(ks_context_save_struct(game, "quick", &hero_layout, &hero, NULL, NULL, &failure));
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "quick")), "{'hp': 0}");
}

static void a_load_takes_one_slot_or_the_newest_of_several(void)
{
    ks_context *game = menu_game(FRAMED);
    struct hero hero = {0};
    ks_value *found;
    ASSERT_FAILS(ks_context_load_struct(game, "manual-1", &hero_layout, &hero, &found, &failure),
                 KS_MISSING, "no save");
    save_json(game, "manual-1", "{'hp': 1}");
    save_json(game, "auto-*", "{'hp': 2, 'mod': true}");
    ASSERT_OK(ks_context_load_struct(game, "manual-1", &hero_layout, &hero, NULL, &failure));
    CU_ASSERT_EQUAL(hero.hp, 1);
    ASSERT_OK(ks_context_load_struct(game, NULL, &hero_layout, &hero, &found, &failure));
    CU_ASSERT_EQUAL(hero.hp, 2);
    ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/slot", NULL), "auto-1");
    ASSERT_JSON(ks_value_get(found, "/value"), "{'hp': 2, 'mod': true}");
}

static void a_save_that_does_not_fit_is_passed_over_and_changes_nothing(void)
{
    ks_context *game = menu_game(FRAMED);
    struct hero hero = {7};
    ks_value *found;
    save_json(game, "auto-*", "{'hp': 1}");
    save_json(game, "auto-*", "{'hp': 300}");
    ASSERT_FAILS(ks_context_load_struct(game, "auto-2", &hero_layout, &hero, NULL, &failure),
                 KS_INVALID, "slot \"auto-2\": /hp");
    CU_ASSERT_EQUAL(hero.hp, 7);
    ASSERT_OK(ks_context_load_struct(game, "auto-*", &hero_layout, &hero, &found, &failure));
    CU_ASSERT_EQUAL(hero.hp, 1);
    ASSERT_HOLDS(ks_value_get_text(fixture_keep(found), "/warnings/0", ""), "passed over");
}

static void a_load_says_that_it_was_recovered(void)
{
    ks_context *game = menu_game(FRAMED ", 'recover': true");
    struct hero hero = {0};
    ks_value *found;
    save_json(game, "quick", "{'hp': 4}");
    harm(game, "quick", FLIP_LAST_BIT);
    ASSERT_OK(ks_context_load_struct(game, "quick", &hero_layout, &hero, &found, &failure));
    CU_ASSERT_EQUAL(hero.hp, 4);
    ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/state", NULL), "recovered");
    CU_ASSERT_EQUAL(ks_value_count(ks_value_get(found, "/warnings")), 1);
}

static void a_background_load_changes_the_struct_only_when_it_is_delivered(void)
{
    ks_context *game = menu_game(FRAMED);
    struct hero hero = {0};
    save_json(game, "quick", "{'hp': 4}");
    ASSERT_OK(
        ks_context_load_struct_async(game, "quick", &hero_layout, &hero, NULL, NULL, &failure));
    latest_of(game, "quick"); /* It waits for the load, and delivers nothing. */
    CU_ASSERT_EQUAL(hero.hp, 0);
    ASSERT_OK(ks_context_poll(game, &failure));
    CU_ASSERT_EQUAL(hero.hp, 4);
}

static void each_queued_load_gets_the_save_before_it(void)
{
    ks_context *game = game_of_puppets();
    struct hero heroes[10] = {0};
    puppet_jam(puppet_again(), "0");
    for (int n = 0; n < 10; n++) {
        const ks_value *value = fixture_json(scratch_format("{'hp': %d}", n + 1));
        ASSERT_OK(ks_context_save_async(game, "manual-1", value, NULL, NULL, NULL, &failure));
        ASSERT_OK(ks_context_load_struct_async(game, "manual-1", &hero_layout, &heroes[n], NULL,
                                               NULL, &failure));
    }
    ASSERT_OK(ks_context_latest_async(game, "manual-1", NULL, NULL, &failure));
    flush(game);
    for (int n = 0; n < 10; n++)
        CU_ASSERT_EQUAL(heroes[n].hp, n + 1);
}

static void backups_are_listed_and_restored_in_the_background(void)
{
    ks_context *game = menu_game(FRAMED ", 'history': 3");
    struct heard listed = {0}, restored = {0};
    save_titled(game, "quick", "1", "Quay");
    save_titled(game, "quick", "2", "Cliff");
    ASSERT_OK(ks_context_history_async(game, "quick", hear, &listed, &failure));
    flush(game);
    ASSERT_TEXT(ks_value_get_text(listed.result, "/0/summary/title", NULL), "Quay");

    const char *entry = ks_value_get_text(listed.result, "/0/entry", NULL);
    ASSERT_OK(ks_context_restore_async(game, "quick", entry, hear, &restored, &failure));
    ASSERT_TEXT(value_of(game, "quick"), "1");
    flush(game);
    ASSERT_JSON(restored.result, "{'slot': 'quick', 'warnings': []}");
    ASSERT_HOLDS(history_of(fixture_slot(game, "quick")), "restore=2");
}

static void a_restore_replaces_a_damaged_save_and_a_failed_one_fails_the_flush(void)
{
    ks_context *game = menu_game(FRAMED ", 'history': 3");
    struct heard heard = {0};
    save_json(game, "quick", "1");
    harm(game, "quick", CUT_SHORT);
    ASSERT_OK(ks_context_restore_async(game, "quick", "99", hear, &heard, &failure));
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_MISSING, "no entry");
    ASSERT_TEXT(value_of(game, "quick"), "?");
    ASSERT_OK(ks_context_restore_async(game, "quick", NULL, hear, &heard, &failure));
    ASSERT_OK(ks_context_history_async(game, NULL, hear, &heard, &failure));
    flush(game);
    ASSERT_TEXT(value_of(game, "quick"), "1");
    CU_ASSERT_EQUAL(heard.status, KS_MISUSE);
}

static ks_context *game_with_profiles(void)
{
    return fixture_context(
        "{'profiles': 'profile-*', 'stores': {'shared': {'plugin': 'file', 'root': '.'},"
        " 'own': {'plugin': 'file', 'root': '${profile}'}}, 'slots': {"
        " 'profile-*': {'store': 'shared', 'codec': 'json'},"
        " 'quick': {'store': 'own', 'codec': 'json'}}}");
}

static ks_slot *play_as(ks_context *game, const char *account, const char *first, const char *last)
{
    ASSERT_OK(ks_context_define(game, "account", account, &failure));
    ks_slot *slot = fixture_slot(game, "quick");
    ASSERT_OK(ks_slot_commit(slot, fixture_json(first), &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json(last), &failure));
    return slot;
}

static ks_context *game_with_accounts(void)
{
    return fixture_context("{'stores': {'own': {'plugin': 'file', 'root': '${name:account}'}},"
                           " 'slots': {'quick': {'store': 'own', 'codec': 'json', 'history': 3}}}");
}

static bool is_current(const ks_slot *slot)
{
    bool is_so;
    ASSERT_OK(ks_slot_is_current(slot, &is_so, &failure));
    return is_so;
}

static void a_handles_backups_are_its_own_after_the_account_changes(void)
{
    ks_context *game = game_with_accounts();
    ks_slot *ada = play_as(game, "ada", "1", "2"), *bob = play_as(game, "bob", "300", "400");
    struct heard before = {0}, after = {0};
    const ks_value *entries = entries_of(ada);
    ASSERT_OK(ks_history_list_async(ada, hear, &before, &failure));
    ASSERT_OK(ks_slot_restore_async(ada, NULL, NULL, NULL, &failure));
    ASSERT_OK(ks_history_list_async(ada, hear, &after, &failure));
    ASSERT_OK(ks_history_list_async(ada, hear, &after, &failure));
    ASSERT_JSON(ks_slot_value(ada), "2");
    ASSERT_OK(ks_slot_flush(ada, KS_WAIT_FOREVER, &failure));
    ASSERT_VALUE(before.result, entries);
    ASSERT_VALUE(after.result, entries_of(ada));
    CU_ASSERT(before.count == 1 && after.count == 2 && ks_slot_pending(ada) == 0);
    ASSERT_JSON(ks_slot_value(ada), "1");
    ASSERT_OK(ks_slot_commit(ada, fixture_json("5"), &failure));
    ASSERT_TEXT(value_of(game, "quick"), "400");

    CU_ASSERT(!is_current(ada) && is_current(bob));
    ASSERT_OK(ks_context_define(game, "account", NULL, &failure));
    CU_ASSERT(!is_current(ada) && !is_current(bob));
    ASSERT_OK(ks_context_define(game, "account", "ada", &failure));
    CU_ASSERT(is_current(ada) && !is_current(bob));
}

static void a_commit_that_has_not_seen_a_restore_is_a_conflict(void)
{
    ks_slot *slot = play_as(game_with_accounts(), "ada", "1", "2");
    ASSERT_OK(ks_slot_restore_async(slot, "99", NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_MISSING, "no entry");
    ASSERT_OK(ks_slot_restore_async(slot, NULL, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("3"), NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_CONFLICT, "");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "1");
}

static void each_queued_profile_is_made_and_listed(void)
{
    ks_context *game = game_with_profiles();
    struct heard last = {0}, made = {0}, listed = {0};
    ASSERT_OK(ks_profile_switch_async(game, KS_PROFILE_LAST, hear, &last, &failure));
    for (int n = 0; n < 3; n++)
        ASSERT_OK(ks_profile_create_async(game, "Ada", hear, &made, &failure));
    ASSERT_FAILS(ks_profile_create_async(game, NULL, hear, &made, &failure), KS_MISUSE, "name");
    ASSERT_OK(ks_profile_list_async(game, hear, &listed, &failure));
    flush(game);
    CU_ASSERT_EQUAL(last.status, KS_MISSING);
    CU_ASSERT_EQUAL(made.count, 3);
    ASSERT_JSON(made.result, "{'id': 3}");
    CU_ASSERT_EQUAL(ks_value_count(listed.result), 3);
}

static void a_switch_takes_effect_when_it_is_delivered(void)
{
    ks_context *game = game_with_profiles();
    struct heard heard = {0};
    uint32_t ada, bo;
    ASSERT_OK(ks_profile_create(game, "Ada", &ada, &failure));
    ASSERT_OK(ks_profile_create(game, "Bo", &bo, &failure));
    ASSERT_OK(ks_profile_switch(game, ada, &failure));
    ASSERT_OK(ks_profile_switch_async(game, bo, NULL, NULL, &failure));
    save_json(game, "quick", "1"); /* It waits for the switch, and is still Ada's. */
    flush(game);
    ASSERT_TEXT(value_of(game, "quick"), "-");

    game = game_with_profiles();
    ASSERT_OK(ks_profile_switch_async(game, KS_PROFILE_LAST, hear, &heard, &failure));
    flush(game);
    ASSERT_JSON(heard.result, "{'id': 2}");
    ASSERT_OK(ks_profile_switch(game, ada, &failure));
    ASSERT_TEXT(value_of(game, "quick"), "1");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_struct_and_its_summary_are_saved_as_they_were_at_the_call),
        TEST(a_load_takes_one_slot_or_the_newest_of_several),
        TEST(a_save_that_does_not_fit_is_passed_over_and_changes_nothing),
        TEST(a_load_says_that_it_was_recovered),
        TEST(a_background_load_changes_the_struct_only_when_it_is_delivered),
        TEST(each_queued_load_gets_the_save_before_it),
        TEST(backups_are_listed_and_restored_in_the_background),
        TEST(a_restore_replaces_a_damaged_save_and_a_failed_one_fails_the_flush),
        TEST(a_handles_backups_are_its_own_after_the_account_changes),
        TEST(a_commit_that_has_not_seen_a_restore_is_a_conflict),
        TEST(each_queued_profile_is_made_and_listed),
        TEST(a_switch_takes_effect_when_it_is_delivered),
    };
    int exit_code = SUITE_RUN("screens", tests);
    puppet_close();
    return exit_code;
}
