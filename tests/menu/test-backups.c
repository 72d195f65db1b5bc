/* Backups that are there when they are needed: the second copy, the spread, pins and restoring. */
#include "support.h"

#include <stdio.h>
#include <string.h>

#define KEPT "'name': 'save', 'history': 3"

static ks_context *game_with(const char *keys)
{
    return release(scratch_format("'save': {'store': 'new', 'codec': 'json', %s}", keys));
}

static void only_file_stores_keep_backups_by_default(void)
{
    ks_slot *slot = release_slot("");
    commit_each(slot, 1, 4);
    bool is_file = strcmp(ks_value_get_text(ks_slot_info(slot), "/backend", ""), "lmdb") != 0;
    ASSERT_TEXT(history_of(slot), is_file ? "save=3 save=2 save=1" : "");
}

static void a_slot_written_once_is_restored_and_recovered(void)
{
    ks_context *game = game_with(KEPT);
    commit_json(release_again(), "[1]");
    ASSERT_TEXT(history_of(release_again()), "");
    harm(game, "save", CUT_SHORT);
    ASSERT_TEXT(history_of(release_again()), "save=[1]");
    ASSERT_JSON(ks_slot_value(slot_with(game, "save", "'recover': true")), "[1]");
    ASSERT_OK(ks_slot_restore(release_again(), NULL, &failure));
    ASSERT_TEXT(value_of(game, "save"), "[1]");
}

static void the_newest_write_outlasts_an_overwrite_in_place(void)
{
    if (!needs_files())
        return;
    commit_each(release_slot(""), 1, 3);
    ASSERT_OK(ks_slot_pin(release_again(), NULL, &failure));
    release_close();
    FILE *file = fopen(scratch_path("new/save.json"), "r+b");
    CU_ASSERT_FATAL(file && fputc('{', file) == '{' && fclose(file) == 0);
    ASSERT_TEXT(history_of(release_slot("")), "pin=3 save=3 save=2 save=1");
}

static void the_newest_write_is_restored_when_its_file_has_gone(void)
{
    if (!needs_files())
        return;
    commit_each(release_slot(""), 1, 3);
    release_close();
    CU_ASSERT_EQUAL(remove(scratch_path("new/save.json")), 0);
    ks_slot *slot = release_slot("");
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), "3");
}

static ks_slot *recovered_from_deletion(void)
{
    commit_each(release_slot("'recover': true"), 1, 3);
    release_close();
    CU_ASSERT_EQUAL(remove(scratch_path("new/save.json")), 0);
    return release_slot("'recover': true");
}

static void the_newest_write_is_recovered_when_its_file_has_gone(void)
{
    if (!needs_files())
        return;
    ks_slot *slot = recovered_from_deletion();
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_RECOVERED);
    CU_ASSERT_EQUAL(ks_error_status(ks_slot_problem(slot)), KS_MISSING);
    ASSERT_HOLDS(warnings_of(slot), "has gone");
    ASSERT_JSON(ks_slot_value(slot), "3");
    commit_each(slot, 4, 20);
    ASSERT_HOLDS(history_of(slot), "recovered=3");
}

static void a_removed_save_is_not_recovered(void)
{
    if (!needs_files())
        return;
    ASSERT_OK(ks_slot_remove(recovered_from_deletion(), &failure));
    CU_ASSERT_EQUAL(ks_slot_state(release_again()), KS_STATE_MISSING);
    CU_ASSERT_PTR_NULL(ks_slot_problem(release_again()));
    commit_json(release_again(), "4");
    ASSERT_OK(ks_slot_remove(release_again(), &failure));
    CU_ASSERT_EQUAL(ks_slot_state(release_again()), KS_STATE_MISSING);
}

static void a_handle_that_holds_a_newer_save_than_history_builds_on_its_own(void)
{
    ks_slot *slot = puppet_slot("'history': 2, 'recover': true");
    commit_json(slot, "{'n': 1}");
    puppet.entry_put_fails = KS_FULL;
    commit_json(slot, "{'n': 7}");
    puppet.entry_put_fails = KS_OK;
    puppet_write("save", NULL);
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'n':8}");
}

static void a_damaged_second_copy_is_not_trusted_as_the_backup(void)
{
    if (!needs_files())
        return;
    ks_slot *slot = release_slot("");
    commit_json(slot, "11");
    scratch_write_text("new/.keepsake/save.json.history/000001-save", "[[");
    commit_json(slot, "22");
    ASSERT_TEXT(history_of(slot), "save=11 save=?");
}

static void a_save_that_another_program_stored_is_kept_with_the_last_write(void)
{
    ks_context *game = game_with(KEPT);
    commit_json(release_again(), "1");
    commit_json(slot_with(game, "save", "'history': 0"), "2");
    commit_json(release_again(), "3");
    ASSERT_TEXT(history_of(release_again()), "save=2 displaced=1 save=1");
}

static void recovery_never_loads_what_an_import_replaced(void)
{
    ks_context *game = game_with(KEPT ", 'recover': true");
    commit_each(release_again(), 1, 3);
    ASSERT_OK(ks_slot_import(release_again(), ks_span_of("[7]"), 0, &failure));
    harm(game, "save", CUT_SHORT);
    ASSERT_TEXT(value_of(game, "save"), "[7]");

    ks_slot *with_no_copy = slot_with(game, "save", "'history': 0");
    ASSERT_OK(ks_slot_import(with_no_copy, ks_span_of("[8]"), 0, &failure));
    harm(game, "save", CUT_SHORT);
    ASSERT_TEXT(value_of(game, "save"), "?");
}

/* The value of each save is the number of its write, so it tells its own age. */
static void assert_spread(ks_slot *slot, int writes, size_t most)
{
    const ks_value *entries = entries_of(slot);
    size_t backups = 0;
    int covered = 0;
    for (size_t i = 0; i < ks_value_count(entries); i++) {
        if (ks_value_get_bool(ks_value_at(entries, i), "/pinned", true))
            continue;
        ks_value *document;
        const char *entry = ks_value_get_text(ks_value_at(entries, i), "/entry", "");
        ASSERT_OK(ks_history_load(slot, entry, &document, &failure));
        int age = writes - (int)ks_value_get_i64(fixture_keep(document), "/value", 0);
        CU_ASSERT(age > covered && age <= 8 * (covered + 1));
        covered = age;
        backups++;
    }
    CU_ASSERT_EQUAL(covered, writes - 1);
    CU_ASSERT(backups <= most);
}

static void for_any_n_a_backup_is_between_n_and_8n_writes_old(void)
{
    for (int history = 1; history <= 3; history += 2) {
        ks_slot *slot = puppet_slot(scratch_format("'history': %d", history));
        size_t most = (size_t)history;
        for (int writes = 1; writes <= 2100; writes++) {
            commit_each(slot, writes, writes);
            most += (writes & (writes - 1)) == 0;
            if (writes < 300 || writes % 97 == 0)
                assert_spread(slot, writes, most);
        }
    }
}

static void the_spread_holds_among_pins_and_across_launches(void)
{
    for (int writes = 1; writes <= 90; writes++) {
        ks_slot *slot = release_slot(KEPT);
        commit_each(slot, writes, writes);
        if (writes % 7 == 0)
            ASSERT_OK(ks_slot_pin(slot, NULL, &failure));
        assert_spread(slot, writes, 10);
    }
}

static void the_spread_can_be_turned_off_and_is_where_room_is_short(void)
{
    ks_slot *slot = release_slot(KEPT ", 'spread': false");
    commit_each(slot, 1, 20);
    ASSERT_TEXT(history_of(slot), "save=19 save=18 save=17");
    slot = release_slot("'store': 'hooked', 'history': 1");
    commit_each(slot, 1, 20);
    ASSERT_TEXT(history_of(slot), "save=19");
}

static void no_budget_lets_go_of_a_pin_that_was_asked_for(void)
{
    ks_slot *slot = puppet_slot("'history': 1, 'spread': false");
    for (int n = 1; n <= 110; n++) {
        commit_each(slot, n, n);
        ASSERT_OK(ks_slot_pin(slot, scratch_format("boss %d", n), &failure));
    }
    for (int n = 1; n <= 110; n++)
        ASSERT_OK(ks_slot_reset(slot, fixture_json(scratch_format("[%d]", n)), &failure));
    const ks_value *entries = entries_of(slot);
    int pins = 0, resets = 0;
    for (size_t i = ks_value_count(entries); i-- > 0;) {
        const char *cause = ks_value_get_text(ks_value_at(entries, i), "/cause", "");
        resets += !strcmp(cause, "reset");
        if (!strcmp(cause, "pin"))
            ASSERT_TEXT(ks_value_get_text(ks_value_at(entries, i), "/label", NULL),
                        scratch_format("boss %d", ++pins));
    }
    CU_ASSERT_EQUAL(pins, 110);
    CU_ASSERT_EQUAL(resets, 100);
}

static void history_gives_each_entrys_label_time_and_summary(void)
{
    ks_context *game = menu_game(FRAMED ", 'history': 3");
    save_titled(game, "quick", "1", "Quay");
    ks_slot *slot = fixture_slot(game, "quick");
    const ks_value *time = fixture_keep(ks_value_retain(ks_object_get(ks_slot_meta(slot), "time")));
    ASSERT_OK(ks_slot_pin(slot, "../C\xc3\xb4te: \xff", &failure));
    save_titled(game, "quick", "2", "Cliff");
    const ks_value *entries = entries_of(slot);
    ASSERT_JSON(ks_value_get(entries, "/0/summary"), "{'title': 'Quay'}");
    CU_ASSERT_PTR_NULL(ks_value_get(entries, "/0/label"));
    ASSERT_TEXT(ks_value_get_text(entries, "/1/label", NULL), "../C\xc3\xb4te: \xef\xbf\xbd");
    ASSERT_VALUE(ks_value_get(entries, "/1/time"), time);
}

static void a_pin_needs_a_save_and_only_a_pin_is_unpinned(void)
{
    ks_slot *slot = release_slot(KEPT);
    ASSERT_FAILS(ks_slot_pin(slot, NULL, &failure), KS_MISSING, "no save to pin");
    commit_each(slot, 1, 2);
    ASSERT_FAILS(ks_slot_pin(slot, scratch_format("%02000d", 0), &failure), KS_TOO_LARGE, "1024");
    ASSERT_OK(ks_slot_pin(slot, "before the boss", &failure));
    ASSERT_FAILS(ks_slot_unpin(slot, "1", &failure), KS_MISUSE, "not pinned on purpose");
    ASSERT_OK(ks_slot_unpin(slot, "000003-pin", &failure));
    ASSERT_TEXT(history_of(slot), "save=1");
    ASSERT_OK(ks_slot_pin(slot, NULL, &failure));
    CU_ASSERT_PTR_NULL(ks_value_get(entries_of(slot), "/0/label"));
}

static void a_label_is_as_secret_as_its_slot(void)
{
    if (!needs("seal"))
        return;
    ks_slot *slot = release_slot(KEPT);
    commit_json(slot, "1");
    ASSERT_OK(ks_slot_pin(slot, "the butler did it", &failure));
    slot = release_slot(KEPT ", 'filters': ['seal'], 'formerly': {'filters': []}");
    commit_json(slot, "2");
    ASSERT_OK(ks_slot_pin(slot, "the butler did not", &failure));
    ASSERT_HOLDS(fixture_show(entries_of(slot)), "the butler did it");
    ASSERT_HOLDS(fixture_show(entries_of(slot)), "the butler did not");
    release_close();
    ASSERT_TEXT(files_holding(".", "butler"), "");
}

static const char *restored(const char *keys)
{
    ks_slot *slot = release_slot(keys);
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    return fixture_show(ks_slot_value(slot));
}

static void each_bare_restore_goes_further_back(void)
{
    const char *keys = "'history': 9";
    static const char *const played[] = {"1", "2", "3", "2", "4"};
    for (size_t i = 0; i < 5; i++)
        commit_json(release_slot(keys), played[i]);
    ASSERT_OK(ks_slot_pin(release_again(), NULL, &failure));
    for (size_t i = 4; i-- > 0;)
        ASSERT_TEXT(restored(keys), played[i]);
    ASSERT_FAILS(ks_slot_restore(release_again(), NULL, &failure), KS_MISSING, "no earlier save");
    ASSERT_TEXT(history_of(release_again()), "restore=4 pin=4 save=2 save=3 save=2 save=1");

    commit_json(release_again(), "5");
    ASSERT_TEXT(restored(keys), "1");
}

static void bare_restores_walk_through_pins_where_there_are_no_backups(void)
{
    ks_slot *slot = release_slot("'history': 0");
    for (int n = 1; n <= 3; n++)
        ASSERT_OK(ks_slot_reset(slot, fixture_json(scratch_format("%d", n)), &failure));
    ASSERT_TEXT(restored("'history': 0"), "2");
    ASSERT_TEXT(restored("'history': 0"), "1");
}

static void no_room_for_a_backup_does_not_stop_the_save(void)
{
    static const ks_status causes[] = {KS_FULL, KS_UNAVAILABLE};
    for (size_t i = 0; i < 2; i++) {
        ks_slot *slot = puppet_slot("'history': 2");
        commit_json(slot, "{'n': 1}");
        puppet.entry_put_fails = causes[i];
        ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
        ASSERT_HOLDS(warnings_of(slot), "saved with no backup");
        ASSERT_TEXT(puppet_read("save"), "{'n':2}");
        ASSERT_TEXT(history_of(slot), "save={'n':1}");

        puppet.entry_put_fails = KS_OK;
        ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
        ASSERT_TEXT(history_of(slot), "save={'n':2} displaced={'n':1} save={'n':1}");
    }
}

static void no_room_for_a_pin_stops_the_write(void)
{
    ks_slot *slot = puppet_slot("'history': 2");
    commit_each(slot, 1, 2);
    puppet.entry_put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_FULL, "");
    ASSERT_FAILS(ks_slot_pin(slot, NULL, &failure), KS_FULL, "");
    ASSERT_TEXT(puppet_read("save"), "2");
    ASSERT_TEXT(history_of(slot), "save=1");
    ASSERT_OK(ks_slot_flush(slot, 0, &failure));
}

static void no_room_to_pin_the_last_copy_of_a_vanished_save_stops_the_write(void)
{
    commit_json(puppet_slot("'history': 2"), "100");
    puppet_write("save", NULL);
    puppet.entry_put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_commit(puppet_again(), fixture_json("1"), &failure), KS_FULL, "");
}

static void no_room_for_the_save_costs_no_backup(void)
{
    ks_slot *slot = puppet_slot("'history': 2, 'spread': false");
    commit_each(slot, 1, 4);
    puppet.commit_fails = KS_FULL;
    for (int i = 0; i < 10; i++)
        ASSERT_FAILS(ks_slot_commit(slot, fixture_json("5"), &failure), KS_FULL, "");
    ASSERT_TEXT(puppet_read("save"), "4");
    ASSERT_TEXT(history_of(slot), "save=3 save=2");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(only_file_stores_keep_backups_by_default),
        TEST(a_slot_written_once_is_restored_and_recovered),
        TEST(the_newest_write_outlasts_an_overwrite_in_place),
        TEST(the_newest_write_is_restored_when_its_file_has_gone),
        TEST(the_newest_write_is_recovered_when_its_file_has_gone),
        TEST(a_removed_save_is_not_recovered),
        TEST(a_handle_that_holds_a_newer_save_than_history_builds_on_its_own),
        TEST(a_damaged_second_copy_is_not_trusted_as_the_backup),
        TEST(a_save_that_another_program_stored_is_kept_with_the_last_write),
        TEST(recovery_never_loads_what_an_import_replaced),
        TEST(for_any_n_a_backup_is_between_n_and_8n_writes_old),
        TEST(the_spread_holds_among_pins_and_across_launches),
        TEST(the_spread_can_be_turned_off_and_is_where_room_is_short),
        TEST(no_budget_lets_go_of_a_pin_that_was_asked_for),
        TEST(history_gives_each_entrys_label_time_and_summary),
        TEST(a_pin_needs_a_save_and_only_a_pin_is_unpinned),
        TEST(a_label_is_as_secret_as_its_slot),
        TEST(each_bare_restore_goes_further_back),
        TEST(bare_restores_walk_through_pins_where_there_are_no_backups),
        TEST(no_room_for_a_backup_does_not_stop_the_save),
        TEST(no_room_for_a_pin_stops_the_write),
        TEST(no_room_to_pin_the_last_copy_of_a_vanished_save_stops_the_write),
        TEST(no_room_for_the_save_costs_no_backup),
    };
    return STORES_RUN(tests);
}
