/* Whose data there is, and destroying it: removed slots, erasure and profiles. */
#include "support.h"

#include <stdio.h>

static const char *erased_by(ks_context *game, const char *pattern, uint32_t flags)
{
    ks_value *report;
    ASSERT_OK(ks_context_erase(game, pattern, flags, &report, &failure));
    const ks_value *erased = ks_object_get(fixture_keep(report), "erased");
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(erased); i++)
        text = scratch_format("%s%s%s", text, i ? " " : "",
                              ks_value_get_text(ks_value_at(erased, i), "/slot", ""));
    return text;
}

static void slots_that_only_history_holds_are_listed_with_their_titles(void)
{
    ks_context *game = menu_game(FRAMED);
    save_titled(game, "manual-1", "1", "Quay");
    save_titled(game, "manual-2", "2", "Cliff");
    save_json(game, "quick", "3");
    ASSERT_OK(ks_slot_remove(fixture_slot(game, "manual-2"), &failure));
    ASSERT_OK(ks_slot_remove(fixture_slot(game, "quick"), &failure));
    ASSERT_TEXT(slots_of(game, NULL, KS_LIST_REMOVED), "manual-2 quick");
    const ks_value *rows = rows_of(game, "manual-*", KS_LIST_REMOVED);
    ASSERT_TEXT(ks_value_get_text(rows, "/0/state", NULL), "missing");
    ASSERT_TEXT(ks_value_get_text(rows, "/0/meta/summary/title", NULL), "Cliff");
}

static void erasure_leaves_neither_the_data_nor_the_names(void)
{
    commit_json(fixture_slot(menu_game("'store': 'old', 'history': 2"), "manual-9"), "'hush'");
    const char *keys = "'history': 2, 'formerly': {'store': 'old'}";
    ks_context *game = menu_game(keys);
    for (int n = 1; n <= 3; n++) {
        ks_slot *slot = fixture_slot(game, scratch_format("manual-%d", n));
        commit_json(slot, "['hush']");
        ASSERT_OK(ks_slot_pin(slot, "hush", &failure));
        commit_json(slot, "['hush', 2]");
        if (n >= 2)
            ASSERT_OK(ks_slot_remove(slot, &failure));
        if (n == 3)
            ASSERT_OK(ks_history_purge(slot, &failure));
    }
    commit_each(fixture_slot(game, "quick"), 1, 2);

    ASSERT_TEXT(erased_by(game, "manual-*", KS_ERASE_DRY_RUN), "manual-1 manual-2 manual-9");
    ASSERT_TEXT(value_of(game, "manual-1"), "['hush',2]");
    ASSERT_TEXT(erased_by(game, "manual-*", 0), "manual-1 manual-2 manual-9");
    ASSERT_TEXT(history_of(fixture_slot(game, "quick")), "save=1");
    release_close();
    ASSERT_TEXT(files_holding(".", "hush"), "");
    ASSERT_TEXT(files_holding(".", "manual-"), "");
}

static void neither_a_handle_nor_a_queued_save_brings_erased_data_back(void)
{
    ks_context *game = menu_game("'history': 2");
    ks_slot *slot = fixture_slot(game, "quick");
    commit_json(slot, "'hush'");
    commit_json_async(slot, "['hush']");
    ASSERT_OK(
        ks_context_save_async(game, "auto-*", fixture_json("'hush'"), NULL, NULL, NULL, &failure));
    ASSERT_TEXT(erased_by(game, "*", 0), "auto-1 quick");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_OK(ks_context_poll(game, &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    commit_json(slot, "1");
    release_close();
    ASSERT_TEXT(files_holding(".", "hush"), "");
}

static void a_stray_folder_in_a_history_is_erased_with_it(void)
{
    if (!needs_files())
        return;
    ks_context *game = menu_game("");
    save_json(game, "manual-1", "1");
    scratch_mkdir("new/.keepsake/manual-1.history/@previews");
    scratch_write_text("new/.keepsake/manual-1.history/@previews/a", "hush");
    erased_by(game, "manual-*", 0);
    ASSERT_TEXT(files_holding(".", "hush"), "");
}

static void erasing_nothing_creates_nothing(void)
{
    ASSERT_FAILS(ks_context_erase(menu_game(""), NULL, 0, NULL, &failure), KS_MISUSE, "a pattern");
    ASSERT_TEXT(erased_by(menu_game("'formerly': {'store': 'old'}"), "*", 0), "");
    release_close();
    ASSERT_TEXT(scratch_list("."), "");
}

static void a_slot_that_cannot_be_erased_spares_no_other(void)
{
    ks_context *game =
        puppet_context("'s-*': {'store': 'ram', 'codec': 'json', 'name': '${slot}'}");
    for (int n = 1; n <= 3; n++)
        save_json(game, "s-*", "1");
    puppet.taken = "s-2";
    ASSERT_FAILS(ks_context_erase(game, "*", 0, NULL, &failure), KS_BUSY, "s-2");
    ASSERT_JSON(ks_value_get(ks_error_detail(failure), "/erased"),
                "[{'slot': 's-1'}, {'slot': 's-3'}]");
    ASSERT_TEXT(slots_of(game, "*", 0), "s-2");
}

static void a_former_save_goes_only_with_every_slot_that_was_split_from_it(void)
{
    commit_json(release_slot("'name': 'all'"), "'hush'");
    const char *split = "'a': {'store': 'new', 'codec': 'json', 'formerly': {'name': 'all'}},"
                        "'b': {'store': 'new', 'codec': 'json', 'formerly': {'name': 'all'}}";
    ks_context *game = release(split);
    erased_by(game, "a", 0);
    ASSERT_TEXT(value_of(game, "a"), "-");
    ASSERT_TEXT(value_of(game, "b"), "'hush'");
    erased_by(game, "*", 0);
    release_close();
    ASSERT_TEXT(files_holding(".", "hush"), "");
}

/* Profiles */

static ks_context *family_game(void)
{
    return fixture_context(scratch_format(
        "{'profiles': 'profile-*', 'stores': {'shared': %s, 'own': %s}, 'slots': {"
        " 'profile-*': {'store': 'shared', 'codec': 'json', 'name': '${slot}'},"
        " 'settings': {'store': 'shared', 'codec': 'json'},"
        " 'keys': {'store': 'shared', 'codec': 'json', 'name': 'keys-of-${profile}'},"
        " 'save-*': {'store': 'own', 'codec': 'json', 'history': 2}}}",
        store_in("shared"), store_in("players/${profile}")));
}

static uint32_t add_player(ks_context *game, const char *name, const char *json)
{
    uint32_t id;
    ASSERT_OK(ks_profile_create(game, name, &id, &failure));
    ASSERT_OK(ks_profile_switch(game, id, &failure));
    save_json(game, "save-*", json);
    save_json(game, "keys", json);
    return id;
}

static const ks_value *profiles_of(ks_context *game)
{
    ks_value *profiles;
    ASSERT_OK(ks_profile_list(game, &profiles, &failure));
    return fixture_keep(profiles);
}

static void each_profile_has_its_own_saves_and_the_last_is_remembered(void)
{
    ks_context *game = family_game();
    ASSERT_FAILS(ks_profile_switch(game, KS_PROFILE_LAST, &failure), KS_MISSING, "no profile");
    add_player(game, "Ada", "1");
    add_player(game, "Bo", "2");
    add_player(game, "Ada", "3");
    ASSERT_OK(ks_profile_switch(game, 2, &failure));
    ASSERT_OK(ks_profile_rename(game, 3, "Cy", &failure));
    ASSERT_FAILS(ks_profile_switch(game, 4, &failure), KS_MISSING, "no profile 4");
    ASSERT_FAILS(ks_profile_rename(game, 4, "Di", &failure), KS_MISSING, "no profile 4");
    fixture_close(game);

    game = family_game();
    ASSERT_OK(ks_profile_switch(game, KS_PROFILE_LAST, &failure));
    ASSERT_TEXT(value_of(game, "save-1"), "2");
    ASSERT_JSON(profiles_of(game), "[{'id': 2, 'name': 'Bo', 'current': true},"
                                   " {'id': 3, 'name': 'Cy', 'current': false},"
                                   " {'id': 1, 'name': 'Ada', 'current': false}]");
    ASSERT_TEXT(slots_of(game, NULL, 0), "keys save-1 settings");
}

static void a_name_that_a_player_types_is_only_data(void)
{
    static const char *const names[] = {"../..", "a:b/c\\d", "x.", "ADA", "ada", "${game}", ""};
    ks_context *game = family_game();
    for (size_t i = 0; i < 7; i++) {
        add_player(game, names[i], "1");
        ASSERT_TEXT(ks_value_get_text(profiles_of(game), "/0/name", NULL), names[i]);
    }
    ASSERT_TEXT(scratch_list("players"), "1 2 3 4 5 6 7");
    add_player(game, "cut \xc3", "1");
    ASSERT_TEXT(ks_value_get_text(profiles_of(game), "/0/name", NULL), "cut \xef\xbf\xbd");
}

static void erasing_a_profile_takes_all_of_its_own_and_nothing_shared(void)
{
    ks_context *game = family_game();
    add_player(game, "Ada", "1");
    uint32_t id = add_player(game, "hush", "'hush'");
    save_json(game, "save-*", "'hush'");
    ASSERT_OK(ks_slot_remove(fixture_slot(game, "save-2"), &failure));
    save_json(game, "settings", "7");
    ASSERT_OK(ks_profile_erase(game, id, 0, NULL, &failure));

    ASSERT_JSON(profiles_of(game), "[{'id': 1, 'name': 'Ada', 'current': false}]");
    ASSERT_FAILS(ks_context_save(game, "save-1", fixture_json("0"), NULL, NULL, &failure),
                 KS_CONFIG, "profile");
    ASSERT_OK(ks_profile_switch(game, KS_PROFILE_LAST, &failure));
    ASSERT_TEXT(value_of(game, "save-1"), "1");
    ASSERT_TEXT(value_of(game, "keys"), "1");
    ASSERT_TEXT(value_of(game, "settings"), "7");
    fixture_close(game);
    ASSERT_TEXT(files_holding(".", "hush"), "");
}

static void erasing_every_slot_spares_the_other_profiles(void)
{
    ks_context *game = family_game();
    add_player(game, "Ada", "1");
    add_player(game, "Bo", "2");
    ASSERT_TEXT(erased_by(game, "*", 0), "keys save-1");
    CU_ASSERT_EQUAL(ks_value_count(profiles_of(game)), 2);
    ASSERT_TEXT(erased_by(game, "profile-*", 0), "keys save-1 profile-1 profile-2");
}

static void everything_can_be_erased_with_no_current_profile(void)
{
    ks_context *game = family_game();
    add_player(game, "Ada", "1");
    save_json(game, "settings", "7");
    ASSERT_OK(ks_context_define(game, "profile", NULL, &failure));
    ASSERT_FAILS(ks_context_erase(game, "*", 0, NULL, &failure), KS_CONFIG, "profile");
    ASSERT_TEXT(erased_by(game, "*,profile-*", 0), "keys save-1 profile-1 settings");
}

static void a_profile_stays_listed_while_one_of_its_saves_cannot_be_erased(void)
{
    if (!needs_files())
        return;
    ks_context *game = family_game();
    add_player(game, "Ada", "1");
    save_json(game, "save-*", "2");
    CU_ASSERT_EQUAL(remove(scratch_path("players/1/.keepsake/save-1.json.lock")), 0);
    scratch_mkdir("players/1/.keepsake/save-1.json.lock");
    CU_ASSERT_NOT_EQUAL(ks_profile_erase(game, 1, 0, NULL, NULL), KS_OK);
    ASSERT_TEXT(slots_of(game, "save-*,profile-*", 0), "profile-1 save-1");
}

static void a_new_player_inherits_no_saves(void)
{
    ks_context *game = family_game();
    ASSERT_OK(ks_context_define(game, "profile", "1", &failure));
    save_json(game, "save-1", "1");
    CU_ASSERT_EQUAL(add_player(game, "Bo", "2"), 2);
}

static void a_profile_whose_record_is_damaged_or_gone_keeps_its_saves(void)
{
    ks_context *game = family_game();
    add_player(game, "Ada", "1");
    add_player(game, "Bo", "2");
    ASSERT_OK(ks_history_purge(fixture_slot(game, "profile-1"), &failure));
    harm(game, "profile-1", CUT_SHORT);
    ASSERT_TEXT(ks_value_get_text(profiles_of(game), "/1/problem/status", NULL), "damaged");
    ASSERT_OK(ks_profile_switch(game, 1, &failure));
    ASSERT_TEXT(value_of(game, "save-1"), "1");

    ASSERT_OK(ks_slot_remove(fixture_slot(game, "profile-2"), &failure));
    CU_ASSERT_EQUAL(add_player(game, "Cy", "3"), 3);
}

static void a_queued_save_stays_with_the_profile_that_asked(void)
{
    ks_context *game = family_game();
    add_player(game, "Ada", "1");
    add_player(game, "Bo", "2");
    for (int n = 0; n < 4; n++)
        ASSERT_OK(
            ks_context_save_async(game, "save-1", fixture_json("22"), NULL, NULL, NULL, &failure));
    ASSERT_OK(ks_context_define(game, "profile", "1", &failure));
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
    ASSERT_TEXT(value_of(game, "save-1"), "1");
}

static void profiles_need_a_family_in_the_manifest(void)
{
    ks_value *profiles;
    ASSERT_FAILS(ks_profile_list(menu_game(""), &profiles, &failure), KS_CONFIG, "\"profiles\"");
    ks_context *context;
    ks_context_options options = {
        sizeof options,
        .manifest_text = fixture_quote("{'profiles': 'a', 'stores': {'m': 'memory'},"
                                       " 'slots': {'a': {'store': 'm', 'codec': 'json'}}}")};
    ASSERT_FAILS(ks_context_open(NULL, &options, &context, &failure), KS_CONFIG, "name a family");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(slots_that_only_history_holds_are_listed_with_their_titles),
        TEST(erasure_leaves_neither_the_data_nor_the_names),
        TEST(neither_a_handle_nor_a_queued_save_brings_erased_data_back),
        TEST(a_stray_folder_in_a_history_is_erased_with_it),
        TEST(erasing_nothing_creates_nothing),
        TEST(a_slot_that_cannot_be_erased_spares_no_other),
        TEST(a_former_save_goes_only_with_every_slot_that_was_split_from_it),
        TEST(each_profile_has_its_own_saves_and_the_last_is_remembered),
        TEST(a_name_that_a_player_types_is_only_data),
        TEST(erasing_a_profile_takes_all_of_its_own_and_nothing_shared),
        TEST(erasing_every_slot_spares_the_other_profiles),
        TEST(everything_can_be_erased_with_no_current_profile),
        TEST(a_profile_stays_listed_while_one_of_its_saves_cannot_be_erased),
        TEST(a_new_player_inherits_no_saves),
        TEST(a_profile_whose_record_is_damaged_or_gone_keeps_its_saves),
        TEST(a_queued_save_stays_with_the_profile_that_asked),
        TEST(profiles_need_a_family_in_the_manifest),
    };
    return STORES_RUN(tests);
}
