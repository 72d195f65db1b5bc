/* A sync client puts an older save, or a diverged one, in place of this machine's. */
#include "support.h"

#include <stdio.h>
#include <string.h>

/* Save gold 1, 2 and 3000, and copy the first file back. */
static ks_slot *rolled_back(const char *keys)
{
    play("desk", keys, "{'gold': 1}");
    send_save("desk", "cloud");
    play("desk", keys, "{'gold': 2}");
    play("desk", keys, "{'gold': 3000}");
    send_save("cloud", "desk");
    return launch_slot("desk", keys);
}

static void assert_quiet(ks_slot *slot)
{
    CU_ASSERT_PTR_NULL(ks_slot_rollback(slot));
    ASSERT_TEXT(warnings_of(slot), "");
}

static void assert_noticed_and_pinned(const char *keys, const char *lineage)
{
    ks_slot *slot = rolled_back(keys);
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 1}");
    ASSERT_HOLDS(warnings_of(slot), "is older than the one that this machine last wrote");
    ASSERT_TEXT(ks_value_get_text(ks_slot_rollback(slot), "/lineage", ""), lineage);
    ASSERT_TEXT(ks_value_get_text(ks_slot_rollback(slot), "/entry", ""), "000003-save");
    commit_each(slot, 1, 40);
    CU_ASSERT(is_pinned(slot, "{'gold': 3000}"));
    assert_quiet(slot);
    assert_quiet(launch_slot("desk", keys));
}

static void a_rollback_loads_warns_and_is_pinned_by_the_next_write(void)
{
    assert_noticed_and_pinned(FRAMED, "ahead");
}

static void with_no_frame_the_bytes_tell_a_rollback(void)
{
    assert_noticed_and_pinned(BARE, "unknown");
}

static void a_frame_inside_a_seal_tells_a_rollback(void)
{
    if (!needs("seal"))
        return;
    const char *keys = "'filters': ['frame', 'seal']";
    const char *json[] = {"1", "2", NULL};
    ks_slot *slot = NULL;
    for (size_t i = 0; i < 3; i++) {
        ks_context *game = launch("desk", keys);
        ASSERT_OK(
            ks_context_define(game, "save_key", "0123456789abcdef0123456789abcdef", &failure));
        slot = fixture_slot(game, "save");
        if (json[i])
            commit_json(slot, json[i]);
        send_save(i ? "cloud" : "desk", i ? "desk" : "cloud");
    }
    ASSERT_TEXT(ks_value_get_text(ks_slot_rollback(slot), "/lineage", ""), "ahead");
}

static void one_call_takes_the_last_write_back(void)
{
    ks_slot *slot = rolled_back(FRAMED);
    ASSERT_OK(ks_slot_resolve(slot, NULL, KS_CHOICE_TAKE, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 3000}");
    CU_ASSERT_PTR_NULL(ks_slot_rollback(slot));
    CU_ASSERT(is_pinned(slot, "{'gold': 1}"));
    ASSERT_TEXT(lineage_of("desk/save.sav", "cloud/save.sav"), "ahead");
    ASSERT_FAILS(ks_slot_resolve(slot, NULL, KS_CHOICE_TAKE, &failure), KS_MISSING, "no rollback");
    ASSERT_FAILS(ks_slot_resolve(slot, NULL, 0, &failure), KS_MISUSE, "choice");
}

static void a_player_who_meant_it_is_not_asked_again(void)
{
    const char *keys[] = {FRAMED, BARE};
    for (size_t i = 0; i < 2; i++) {
        fixture_end();
        fixture_begin();
        ks_slot *slot = rolled_back(keys[i]);
        ASSERT_OK(ks_slot_resolve_async(slot, NULL, KS_CHOICE_KEEP, NULL, NULL, &failure));
        ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
        CU_ASSERT_PTR_NULL(ks_slot_rollback(slot));
        assert_quiet(launch_slot("desk", keys[i]));
        ASSERT_JSON(ks_slot_value(slot), "{'gold': 1}");
        commit_each(slot, 1, 9);
        CU_ASSERT(is_pinned(slot, "{'gold': 3000}"));
    }
}

static void a_diverged_save_is_reported_with_the_other_summary(void)
{
    play("desk", FRAMED, "1");
    send_save("desk", "laptop");
    ks_slot *slot = launch_slot("desk", FRAMED);
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/title", ks_value_new_text("Keep"), &failure));
    commit_json(slot, "2");
    play("laptop", FRAMED, "3");
    send_save("laptop", "desk");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_HOLDS(warnings_of(slot), "has diverged from");
    ASSERT_TEXT(ks_value_get_text(ks_slot_rollback(slot), "/meta/summary/title", ""), "Keep");
    ASSERT_TEXT(conflicts_of(launch("desk", FRAMED), NULL), "save diverged entry");
}

static void a_newer_save_from_the_other_machine_raises_nothing(void)
{
    for (int turn = 0; turn < 6; turn++) {
        const char *here = turn % 2 ? "laptop" : "desk", *there = turn % 2 ? "desk" : "laptop";
        ks_slot *slot = launch_slot(here, FRAMED);
        assert_quiet(slot);
        commit_each(slot, 100 * turn, 100 * turn + 70);
        assert_quiet(slot);
        CU_ASSERT(!strstr(history_of(slot), "rollback") && !strstr(history_of(slot), "displaced"));
        send_save(here, there);
    }
    ASSERT_TEXT(conflicts_of(launch("desk", FRAMED), NULL), "");
}

static void with_no_ancestry_an_unknown_save_raises_nothing_and_loses_nothing(void)
{
    const char *keys[] = {BARE, "'filters': [{'plugin': 'frame', 'ancestors': 0}]"};
    for (size_t i = 0; i < 2; i++) {
        fixture_end();
        fixture_begin();
        play("desk", keys[i], "[1]");
        play("desk", keys[i], "[2]");
        send_save("desk", "laptop");
        play("laptop", keys[i], "[3]");
        send_save("laptop", "desk");
        ks_slot *slot = launch_slot("desk", keys[i]);
        assert_quiet(slot);
        commit_each(slot, 1, 40);
        CU_ASSERT(is_pinned(slot, "[2]"));
    }
}

static void saving_an_earlier_value_again_is_no_rollback(void)
{
    play("desk", BARE, "1");
    play("desk", BARE, "2");
    play("desk", BARE, "1");
    ks_slot *slot = launch_slot("desk", BARE);
    assert_quiet(slot);
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    assert_quiet(launch_slot("desk", BARE));
}

static void a_history_from_the_first_release_is_no_witness(void)
{
    scratch_mkdir("desk");
    scratch_mkdir("desk/.keepsake");
    scratch_mkdir("desk/.keepsake/save.sav.history");
    scratch_write_text("desk/.keepsake/save.sav.history/000001-save", "1");
    scratch_write_text("desk/.keepsake/save.sav.history/000002-save", "2");
    scratch_write_text("desk/save.sav", "1");
    assert_quiet(launch_slot("desk", BARE));
}

static void deliberate_steps_back_are_no_rollback(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_each(slot, 1, 1);
    ks_span first = scratch_read("desk/save.sav");
    commit_each(slot, 2, 3);
    ASSERT_OK(ks_slot_import(slot, first, KS_AS_STORED, &failure));
    assert_quiet(launch_slot("desk", FRAMED));
    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    assert_quiet(launch_slot("desk", FRAMED));
    ASSERT_OK(ks_slot_remove(slot, &failure));
    scratch_write("desk/save.sav", first);
    assert_quiet(launch_slot("desk", FRAMED));
}

/* Its second copy and its note are in place, and the save and the old note are as they were. */
static void a_write_that_was_cut_short_is_no_rollback(void)
{
    const char *keys[] = {FRAMED, BARE}, *folder = "desk/.keepsake/save.sav.history";
    for (size_t i = 0; i < 2; i++) {
        fixture_end();
        fixture_begin();
        play("desk", keys[i], "1");
        const char *note = scratch_format("%s/%s", folder, strstr(scratch_list(folder), "order-"));
        send_save("desk", "before");
        play("desk", keys[i], "2");
        send_save("before", "desk");
        scratch_write_text(note, "");
        assert_quiet(launch_slot("desk", keys[i]));
    }
}

static void every_kind_of_write_pins_the_last_one(void)
{
    for (int kind = 0; kind < 6; kind++) {
        fixture_end();
        fixture_begin();
        ks_slot *slot = rolled_back(FRAMED);
        ks_context *game = launch("desk", FRAMED);
        ASSERT_OK(ks_slot_pin(slot, "a pin is no write", &failure));
        ASSERT_OK(
            kind == 0   ? ks_slot_set(slot, "/gold", ks_value_new_i64(5), &failure)
            : kind == 1 ? ks_slot_reset(slot, NULL, &failure)
            : kind == 2 ? ks_slot_remove(slot, &failure)
            : kind == 3 ? ks_slot_write_summary(slot, "/title", ks_value_new_text("A"), &failure)
            : kind == 4 ? ks_slot_restore(slot, "2", &failure)
                        : ks_context_save(game, "save", fixture_json("5"), NULL, NULL, &failure));
        CU_ASSERT(is_pinned(slot, "{'gold': 3000}"));
    }
}

static void every_way_to_start_anew_pins_a_save_that_was_deleted(void)
{
    for (int kind = 0; kind < 6; kind++) {
        fixture_end();
        fixture_begin();
        play("desk", BARE, "1000");
        play("desk", BARE, "3000");
        play_in("desk", BARE, "story-1", "5");
        CU_ASSERT_EQUAL(remove(scratch_path("desk/save.sav")), 0);
        ks_context *game = launch("desk", kind == 0 ? "'create': true" : BARE);
        ks_slot *slot = fixture_slot(game, "save"), *other = fixture_slot(game, "story-1");
        ASSERT_HOLDS(warnings_of(slot), "an earlier one can be restored");
        ASSERT_OK(kind == 1 ? ks_slot_reset(slot, NULL, &failure)
                  : kind == 2
                      ? ks_context_save(game, "save", fixture_json("5"), NULL, NULL, &failure)
                  : kind == 3 ? ks_slot_copy(other, slot, &failure)
                  : kind == 4 ? ks_slot_move(other, slot, &failure)
                              : KS_OK);
        slot = launch_slot("desk", BARE);
        commit_each(slot, 1, 60);
        CU_ASSERT(is_pinned(slot, "3000"));
    }
}

static void where_the_second_copy_is_ruined_too_the_backup_before_it_is_pinned(void)
{
    for (int is_deleted = 0; is_deleted < 2; is_deleted++) {
        fixture_end();
        fixture_begin();
        commit_each(launch_slot("desk", BARE), 2998, 3000);
        scratch_write_text("desk/.keepsake/save.sav.history/000003-save", "[ruin");
        scratch_write_text("desk/save.sav", "[ruin");
        if (is_deleted)
            CU_ASSERT_EQUAL(remove(scratch_path("desk/save.sav")), 0);
        ks_slot *slot = launch_slot("desk", BARE);
        if (!is_deleted)
            ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
        commit_each(slot, 1, 60);
        ASSERT_HOLDS(history_of(slot), "orphaned=2999");
    }
}

static void a_rollback_under_a_running_game_is_reported_by_its_update(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_json(slot, "{'n': 1}");
    send_save("desk", "cloud");
    commit_json(slot, "{'n': 50}");
    send_save("cloud", "desk");
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    CU_ASSERT_PTR_NOT_NULL(ks_slot_rollback(slot));
    ASSERT_HOLDS(warnings_of(slot), "rollback");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT(is_pinned(slot, "{'n': 50}"));
}

static void saving_over_what_arrived_during_play_loses_it_on_neither_machine(void)
{
    play("desk", FRAMED, "1");
    send_save("desk", "laptop");
    copy_file("desk/save.sav", "shared");
    ks_context *game = launch("desk", FRAMED);
    ks_slot *slot = fixture_slot(game, "save");
    play("laptop", FRAMED, "3000");
    send_save("laptop", "desk");
    ASSERT_OK(ks_slot_write_summary(slot, "/title", ks_value_new_text("Unseen still"), &failure));
    for (int n = 0; n < 9; n++)
        ASSERT_OK(ks_context_save(game, "save", fixture_json("2"), NULL, NULL, &failure));
    CU_ASSERT(is_pinned(slot, "3000"));
    ASSERT_TEXT(lineage_of("desk/save.sav", "shared"), "ahead");
    send_save("desk", "laptop");
    CU_ASSERT_PTR_NOT_NULL(ks_slot_rollback(launch_slot("laptop", FRAMED)));
}

static void saving_over_what_was_there_at_launch_raises_nothing(void)
{
    play("laptop", FRAMED, "1");
    send_save("laptop", "desk");
    ks_context *game = launch("desk", FRAMED);
    ASSERT_OK(ks_context_save(game, "save", fixture_json("2"), NULL, NULL, &failure));
    ASSERT_OK(ks_context_save(game, "save", fixture_json("4"), NULL, NULL, &failure));
    ASSERT_TEXT(history_of(fixture_slot(game, "save")), "save=2 save=1");
    send_save("desk", "laptop");
    assert_quiet(launch_slot("laptop", FRAMED));
}

static void a_move_takes_the_pin_of_a_rollback_along(void)
{
    rolled_back(FRAMED);
    ks_context *game = launch("desk", FRAMED);
    ks_slot *moved = fixture_slot(game, "story-1");
    ASSERT_OK(ks_slot_move(fixture_slot(game, "save"), moved, &failure));
    CU_ASSERT(is_pinned(moved, "{'gold': 3000}"));
}

static void continue_warns_of_a_slot_that_was_the_newest(void)
{
    play_in("desk", FRAMED, "story-1", "1");
    copy_file("desk/story-1.sav", "stale");
    play_in("desk", FRAMED, "story-2", "2");
    play_in("desk", FRAMED, "story-1", "3");
    copy_file("stale", "desk/story-1.sav");
    ks_value *found, *rows;
    ks_context *game = launch("desk", FRAMED);
    ASSERT_OK(ks_context_latest(game, NULL, &found, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/slot", ""), "story-2");
    ASSERT_HOLDS(ks_value_get_text(found, "/warnings/0", ""), "\"story-1\": rollback");
    ASSERT_OK(ks_context_list(game, "story-*", KS_LIST_NEWEST_FIRST, &rows, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(rows), "/0/slot", ""), "story-2");
}

static void a_last_write_that_is_too_new_is_reported_and_kept(void)
{
    const char *old = FRAMED ", 'schema': {'plugin': 'rules', 'version': 1}";
    play("desk", old, "{'n': 1}");
    send_save("desk", "cloud");
    play("desk",
         FRAMED
         ", 'schema': {'plugin': 'rules', 'version': 2, 'migrations': [{'to': 2, 'do': []}]}",
         "{'n': 2}");
    send_save("cloud", "desk");
    ks_slot *slot = launch_slot("desk", old);
    CU_ASSERT_PTR_NOT_NULL(ks_slot_rollback(slot));
    ASSERT_FAILS(ks_slot_resolve(slot, NULL, KS_CHOICE_TAKE, &failure), KS_TOO_NEW, "");
    commit_json(slot, "{'n': 3}");
    ASSERT_HOLDS(history_of(slot), "rollback=?");
}

static bool case_matters(void)
{
    scratch_mkdir("probe");
    if (scratch_list("PROBE"))
        suite_skip("this file system ignores letter case");
    return !scratch_list("PROBE");
}

static void a_folder_in_another_case_is_found(void)
{
    if (!case_matters())
        return;
    play("Studio/Game/saves", FRAMED, "1");
    CU_ASSERT_EQUAL(rename(scratch_path("Studio"), scratch_path("studio")), 0);
    CU_ASSERT_EQUAL(rename(scratch_path("studio/Game"), scratch_path("studio/GAME")), 0);
    scratch_mkdir("Studio");
    ks_slot *slot = launch_slot("Studio/Game/saves", FRAMED);
    ASSERT_JSON(ks_slot_value(slot), "1");
    ASSERT_HOLDS(warnings_of(slot), "studio/GAME/saves is used in its place");
    commit_json(slot, "2");
    ASSERT_TEXT(scratch_list("Studio"), "");
    ASSERT_JSON(ks_slot_value(launch_slot("Studio/Game/saves", FRAMED)), "2");
}

static void an_empty_folder_beside_its_twin_is_no_silent_new_game(void)
{
    if (!case_matters())
        return;
    play("game", FRAMED, "1");
    scratch_mkdir("Game");
    ks_slot *slot = launch_slot("Game", FRAMED);
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_HOLDS(warnings_of(slot), "game, whose name differs only in letter case");
    ks_value *found;
    ASSERT_FAILS(ks_context_latest(launch("Game", FRAMED), "story-*", &found, &failure), KS_MISSING,
                 "letter case");
    commit_json(slot, "2");
    play_in("game", FRAMED, "story-1", "3");
    ASSERT_HOLDS(warnings_of(fixture_slot(launch("Game", FRAMED), "story-1")), "letter case");
    ASSERT_JSON(ks_slot_value(launch_slot("game", FRAMED)), "1");
    ASSERT_JSON(ks_slot_value(launch_slot("Game", FRAMED)), "2");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_rollback_loads_warns_and_is_pinned_by_the_next_write),
        TEST(with_no_frame_the_bytes_tell_a_rollback),
        TEST(a_frame_inside_a_seal_tells_a_rollback),
        TEST(one_call_takes_the_last_write_back),
        TEST(a_player_who_meant_it_is_not_asked_again),
        TEST(a_diverged_save_is_reported_with_the_other_summary),
        TEST(a_newer_save_from_the_other_machine_raises_nothing),
        TEST(with_no_ancestry_an_unknown_save_raises_nothing_and_loses_nothing),
        TEST(saving_an_earlier_value_again_is_no_rollback),
        TEST(a_history_from_the_first_release_is_no_witness),
        TEST(deliberate_steps_back_are_no_rollback),
        TEST(a_write_that_was_cut_short_is_no_rollback),
        TEST(every_kind_of_write_pins_the_last_one),
        TEST(every_way_to_start_anew_pins_a_save_that_was_deleted),
        TEST(where_the_second_copy_is_ruined_too_the_backup_before_it_is_pinned),
        TEST(a_rollback_under_a_running_game_is_reported_by_its_update),
        TEST(saving_over_what_arrived_during_play_loses_it_on_neither_machine),
        TEST(saving_over_what_was_there_at_launch_raises_nothing),
        TEST(a_move_takes_the_pin_of_a_rollback_along),
        TEST(continue_warns_of_a_slot_that_was_the_newest),
        TEST(a_last_write_that_is_too_new_is_reported_and_kept),
        TEST(a_folder_in_another_case_is_found),
        TEST(an_empty_folder_beside_its_twin_is_no_silent_new_game),
    };
    scratch_in_memory();
    return SUITE_RUN("rollback", tests);
}
