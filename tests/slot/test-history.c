/* History, pins, recovery and former wirings. */
#include "puppet.h"

#include <stdio.h>
#include <string.h>

static void count_to(ks_slot *slot, int first, int last)
{
    for (int n = first; n <= last; n++)
        commit_json(slot, scratch_format("%d", n));
}

static const char *first_warning(ks_slot *slot)
{
    return ks_value_get_text(fixture_keep(ks_slot_take_warnings(slot)), "/0", "");
}

static void history_keeps_the_previous_saves(void)
{
    ks_slot *slot = puppet_slot("'history': 3, 'spread': false");
    count_to(slot, 1, 6);
    ASSERT_TEXT(history_of(slot), "save=5 save=4 save=3");
    count_to(slot, 6, 6);
    count_to(slot, 6, 7);
    ASSERT_TEXT(history_of(slot), "save=6 save=5 save=4");
}

static void every_deliberate_replacement_is_pinned_even_with_no_history(void)
{
    ks_slot *slot = puppet_slot("");
    count_to(slot, 1, 2);
    ASSERT_TEXT(history_of(slot), "");
    ASSERT_OK(ks_slot_reset(slot, fixture_json("3"), &failure));
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 1);
    ASSERT_OK(ks_slot_import(slot, ks_span_of("4"), 0, &failure));
    ASSERT_OK(ks_slot_restore(slot, "1", &failure));
    ASSERT_JSON(ks_slot_value(slot), "2");
    ASSERT_OK(ks_slot_remove(slot, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_TEXT(puppet_read("save"), NULL);
    ASSERT_TEXT(history_of(slot), "remove=2 restore=4 import=3 reset=2");
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_MISSING, "no save to remove");
}

static void a_failed_pin_stops_the_write(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "1");
    puppet.entry_put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_FULL, "");
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_FULL, "");
    puppet.entry_put_fails = KS_OK;
    puppet.get_fails = KS_UNAVAILABLE;
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, "");
    ASSERT_TEXT(puppet_read("save"), "1");
}

static void a_save_too_large_to_load_is_pinned_whole(void)
{
    ks_slot *slot = puppet_slot("'max_bytes': 4");
    puppet_write("save", "123456789");
    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    ASSERT_TEXT(puppet_read("save/000001-reset"), "123456789");
}

static void identical_pins_merge(void)
{
    ks_slot *slot = puppet_slot("");
    static const char *const found[] = {"1", "1", "2", "3", "2", "2"};
    for (size_t i = 0; i < sizeof found / sizeof *found; i++) {
        puppet_write("save", found[i]);
        ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    }
    ASSERT_TEXT(history_of(slot), "reset=2 reset=3 reset=1");
}

static void the_first_write_after_pruning_pins_the_old_bytes(void)
{
    ks_slot *slot = puppet_slot("'history': 1, 'spread': false");
    puppet_write("save", "{'stale':1}");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_slot_changes(slot), "[{'change': 'prune', 'at': '/stale'}]");
    CU_ASSERT_EQUAL(puppet.commits, 0);

    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(ks_slot_changes(slot), "[]");
    count_to(slot, 1, 5);
    ASSERT_TEXT(puppet_read("save/000001-pruned"), "{'stale':1}");
    ASSERT_TEXT(history_of(slot), "save=4 pruned={}");
}

static void restore_takes_the_newest_entry_that_loads(void)
{
    ks_slot *slot = puppet_slot("'history': 2");
    ASSERT_FAILS(ks_slot_restore(slot, NULL, &failure), KS_MISSING, "nothing in its history");
    count_to(slot, 1, 3);
    puppet_write("save/000002-save", "{");
    ASSERT_FAILS(ks_slot_restore(slot, "000002-save", &failure), KS_DAMAGED, "line 1");
    ASSERT_FAILS(ks_slot_restore(slot, "../save", &failure), KS_MISSING, "no entry");
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    ASSERT_TEXT(puppet_read("save"), "1");
}

static void only_a_purge_erases_history(void)
{
    ks_slot *slot = puppet_slot("'history': 2");
    count_to(slot, 1, 3);
    ASSERT_OK(ks_slot_reset(slot, fixture_json("4"), &failure));
    ASSERT_OK(ks_history_purge(slot, &failure));
    ASSERT_TEXT(history_of(slot), "");
    ASSERT_TEXT(puppet_read("save"), "4");
}

static void autosaves_after_a_failed_load_destroy_no_backup(void)
{
    count_to(puppet_slot("'history': 2"), 1, 3);
    puppet_write("save", "{");
    ks_slot *slot = puppet_again();
    for (int i = 0; i < 5; i++)
        ASSERT_FAILS(ks_slot_commit(slot, fixture_json("0"), &failure), KS_PROTECTED, "");
    ASSERT_TEXT(history_of(slot), "save=3 save=2 save=1");
    ASSERT_TEXT(puppet_read("save"), "{");
}

static void a_damaged_save_is_recovered_and_kept(void)
{
    count_to(puppet_slot("'history': 2, 'recover': true"), 1, 3);
    puppet_write("save", "{");
    ks_slot *slot = puppet_again();
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_RECOVERED);
    CU_ASSERT_EQUAL(ks_error_status(ks_slot_problem(slot)), KS_DAMAGED);
    CU_ASSERT_PTR_NOT_NULL(strstr(first_warning(slot), "recovered the earlier save 000003-save"));
    ASSERT_JSON(ks_slot_value(slot), "3");
    ASSERT_TEXT(puppet_read("save"), "{");

    count_to(slot, 10, 15);
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    CU_ASSERT_PTR_NULL(ks_slot_problem(slot));
    ASSERT_TEXT(history_of(slot), "save=14 save=13 damaged=? recovered=3 save=1");
}

static void a_too_new_or_unreachable_save_is_not_recovered(void)
{
    count_to(puppet_slot("'history': 2, 'recover': true"), 1, 3);
    puppet_write("save", "v2");
    ASSERT_REFUSED(puppet_again(), KS_TOO_NEW, "later version");
    puppet.get_fails = KS_UNAVAILABLE;
    ASSERT_REFUSED(puppet_again(), KS_UNAVAILABLE, "");
}

static void recovery_never_reaches_back_past_a_fresh_start(void)
{
    for (int deleted_by_hand = 0; deleted_by_hand < 2; deleted_by_hand++) {
        ks_slot *slot = puppet_slot("'history': 5, 'recover': true");
        count_to(slot, 1, 3);
        if (deleted_by_hand)
            puppet_write("save", NULL);
        ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
        puppet_write("save", "{");
        ASSERT_JSON(ks_slot_value(puppet_again()), "{}");
        puppet_write(deleted_by_hand ? "save/000007-save" : "save/000004-save", "{");
        ASSERT_REFUSED(puppet_again(), KS_DAMAGED, "");
    }
}

static void a_blank_file_is_fresh_only_without_history(void)
{
    puppet_slot("'history': 1");
    puppet_write("save", "");
    ks_slot *slot = puppet_again();
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    count_to(slot, 1, 2);
    ASSERT_TEXT(history_of(slot), "save=1");
    puppet_write("save", "");
    ASSERT_REFUSED(puppet_again(), KS_DAMAGED, "blank");
}

static void a_former_save_loads_and_is_retired_only_once_the_new_is_stored(void)
{
    puppet_slot("'formerly': [{'name': 'oldest'}, {'store': 'old'}]");
    puppet_write("old:save", "{'n':1}");
    ks_slot *slot = puppet_again();
    ASSERT_JSON(ks_slot_value(slot), "{'n': 1}");
    ASSERT_TEXT(ks_value_get_text(ks_slot_changes(slot), "/0/from/store", NULL), "old");
    CU_ASSERT_EQUAL(puppet.commits, 0);

    puppet.garbles = true;
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNAVAILABLE, "");
    ASSERT_TEXT(puppet_read("old:save"), "{'n':1}");
    puppet.garbles = false;
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'n':2}");
    ASSERT_TEXT(puppet_read("old:save"), NULL);
    ASSERT_TEXT(history_of(slot), "adopted={'n':1}");
}

static void a_slot_can_change_its_codec_in_place(void)
{
    ks_slot *slot =
        puppet_slot("'name': 'save', 'filters': ['base64'], 'formerly': {'filters': []}");
    puppet_write("save", "{'n':1}");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_TEXT(puppet_read("save"), "eyJuIjoyfQ==");
    ASSERT_TEXT(history_of(slot), "adopted={'n':1}");
}

static void a_damaged_former_save_is_protected_and_recoverable(void)
{
    puppet_slot("'formerly': {'store': 'old'}");
    puppet_write("old:save", "{");
    puppet_write("old:save/000001-save", "7");
    ks_slot *slot = puppet_again();
    ASSERT_REFUSED(slot, KS_DAMAGED, "");
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    ASSERT_TEXT(puppet_read("save"), "7");
    ASSERT_TEXT(puppet_read("save/000002-restore"), "{");
}

static void a_hidden_former_save_is_reported_and_removed_with_the_slot(void)
{
    puppet_slot("'formerly': {'store': 'old'}");
    puppet_write("save", "2");
    puppet_write("old:save", "1");
    ks_slot *slot = puppet_again();
    CU_ASSERT_PTR_NOT_NULL(strstr(first_warning(slot), "former place"));
    commit_json(slot, "3");
    ASSERT_TEXT(puppet_read("old:save"), "1");

    ASSERT_OK(ks_slot_remove(slot, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(puppet_again()), KS_STATE_MISSING);
    ASSERT_TEXT(puppet_read("old:save/000001-remove"), "1");
}

static void two_names_for_one_store_lose_nothing(void)
{
    ks_context *context = fixture_context(
        "{'stores': {'a': {'plugin': 'file', 'root': '.'}, 'b': {'plugin': 'file', 'root': '.'}},"
        " 'slots': {'save': {'store': 'a', 'codec': 'json', 'formerly': {'store': 'b'}}}}");
    scratch_write_text("save.json", "1");
    commit_json(fixture_slot(context, "save"), "1");
    ASSERT_JSON(ks_slot_value(fixture_slot(context, "save")), "1");
}

static void a_store_that_the_platform_lacks_gives_way_to_the_former_wiring(void)
{
    ks_context *context = puppet_context(
        "'save': {'store': 'absent', 'codec': 'counted', 'formerly': {'store': 'old'}},"
        "'lone': {'store': 'absent', 'codec': 'counted'}");
    ks_slot *slot = puppet_again();
    CU_ASSERT_PTR_NOT_NULL(strstr(first_warning(slot), "uses its former wiring"));
    commit_json(slot, "1");
    ASSERT_TEXT(puppet_read("old:save"), "1");
    ASSERT_FAILS(ks_slot_open(context, "lone", NULL, &slot, &failure), KS_UNSUPPORTED, "absent");
}

static void autosaves_after_a_save_has_vanished_spare_its_last_backup(void)
{
    ks_context *game = fixture_context_for("'codec': 'json', 'name': 'save', 'history': 2");
    count_to(fixture_slot(game, "save"), 1, 4);
    CU_ASSERT_EQUAL(remove(scratch_path("save")), 0);
    ks_slot *slot = fixture_slot(game, "save");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    CU_ASSERT_PTR_NOT_NULL(strstr(first_warning(slot), "an earlier one can be restored"));
    count_to(slot, 11, 14);
    ASSERT_TEXT(history_of(slot), "save=13 save=12 orphaned=4 save=1");

    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_TEXT(first_warning(fixture_slot(game, "save")), "");
}

static void autosaves_after_a_reset_of_a_ruined_save_spare_its_last_backup(void)
{
    count_to(puppet_slot("'history': 2"), 1, 4);
    puppet_write("save", "[ruin");
    ks_slot *slot = puppet_again();
    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    count_to(slot, 11, 14);
    ASSERT_TEXT(history_of(slot), "save=13 save=12 reset=? orphaned=4 save=1");
}

static void a_slot_does_not_adopt_the_former_save_of_the_one_it_is_like(void)
{
    ks_context *game = puppet_context(
        "'save': {'store': 'ram', 'codec': 'counted', 'name': '${slot}',"
        " 'formerly': [{'name': 'first'}, {'store': 'old'}]}, 'other': {'like': 'save'}");
    puppet_write("first", "1");
    puppet_write("old:other", "2");
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "other")), "2");
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "save")), "1");
}

static void a_save_that_vanishes_is_never_begun_again_in_silence(void)
{
    ks_context *game =
        fixture_context_for("'codec': 'json', 'name': 'save', 'history': 2, 'create': true");
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(remove(scratch_path("save")), 0);
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_PTR_NOT_NULL(strstr(first_warning(slot), "has gone since it was loaded"));
    CU_ASSERT_EQUAL(remove(scratch_path("save")), 0);
    CU_ASSERT_PTR_NOT_NULL(strstr(first_warning(fixture_slot(game, "save")), "can be restored"));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(history_keeps_the_previous_saves),
        TEST(every_deliberate_replacement_is_pinned_even_with_no_history),
        TEST(a_failed_pin_stops_the_write),
        TEST(a_save_too_large_to_load_is_pinned_whole),
        TEST(identical_pins_merge),
        TEST(the_first_write_after_pruning_pins_the_old_bytes),
        TEST(restore_takes_the_newest_entry_that_loads),
        TEST(only_a_purge_erases_history),
        TEST(autosaves_after_a_failed_load_destroy_no_backup),
        TEST(a_damaged_save_is_recovered_and_kept),
        TEST(a_too_new_or_unreachable_save_is_not_recovered),
        TEST(recovery_never_reaches_back_past_a_fresh_start),
        TEST(a_blank_file_is_fresh_only_without_history),
        TEST(a_former_save_loads_and_is_retired_only_once_the_new_is_stored),
        TEST(a_slot_can_change_its_codec_in_place),
        TEST(a_damaged_former_save_is_protected_and_recoverable),
        TEST(a_hidden_former_save_is_reported_and_removed_with_the_slot),
        TEST(two_names_for_one_store_lose_nothing),
        TEST(a_store_that_the_platform_lacks_gives_way_to_the_former_wiring),
        TEST(autosaves_after_a_save_has_vanished_spare_its_last_backup),
        TEST(autosaves_after_a_reset_of_a_ruined_save_spare_its_last_backup),
        TEST(a_slot_does_not_adopt_the_former_save_of_the_one_it_is_like),
        TEST(a_save_that_vanishes_is_never_begun_again_in_silence),
    };
    int exit_code = SUITE_RUN("history", tests);
    puppet_close();
    return exit_code;
}
