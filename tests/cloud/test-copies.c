/* The renamed copies that sync clients leave, and the files that only look like them. */
#include "support.h"

#include "filters/harm.h"

#include <stdio.h>
#include <string.h>

#define SYNCTHING "story-1.sync-conflict-20260102-101010-ABCDEFG.sav"

/* The desk has [2] in story-1, and the laptop [3], both after [1]. */
static void fork_story(const char *keys)
{
    play_in("desk", keys, "story-1", "[1]");
    copy_file("desk/story-1.sav", "first");
    copy_file("first", "laptop/story-1.sav");
    play_in("desk", keys, "story-1", "[2]");
    play_in("laptop", keys, "story-1", "[3]");
}

static void leave_copy(const char *name)
{
    copy_file("laptop/story-1.sav", scratch_format("desk/%s", name));
}

static void assert_each(const char *keys, const char *const *names, const char *lineage)
{
    for (; *names; names++) {
        leave_copy(*names);
        ks_context *game = launch("desk", keys);
        ASSERT_TEXT(conflicts_of(game, NULL),
                    lineage ? scratch_format("story-1 %s %s", lineage, *names) : "");
        if (lineage)
            ASSERT_TEXT(slots_listed(game), "save story-1");
        CU_ASSERT_EQUAL(remove(scratch_path(scratch_format("desk/%s", *names))), 0);
    }
}

static const char *const habits[] = {
    SYNCTHING,
    "story-1-laptop.sav",
    "story-1-DESKTOP-4F7K2.sav",
    "story-1-ORION-2.sav",
    "story-1-Ada's MacBook Pro.sav",
    "story-1 (Ada's conflicted copy 2026-01-02).sav",
    "story-1 (conflicted copy 2026-01-02 101010).sav",
    "story-1 (In Konflikt stehende Kopie von orion 2026-01-02).sav",
    "story-1_conflict-20260102-101010.sav",
    "story-1 (1).sav",
    "story-1 2.sav",
    "story-1[Conflict].sav",
    "story-1.sav.conflict1",
    NULL,
};

static void each_clients_copy_is_found_and_is_no_slot(void)
{
    fork_story(FRAMED);
    assert_each(FRAMED, habits, "diverged");
}

static void with_no_frame_the_names_alone_tell(void)
{
    fork_story(BARE);
    assert_each(BARE, habits, "unknown");
    assert_each(BARE, (const char *[]){"story-1-orion.sav", "story-1-conflict.sav", NULL}, NULL);
}

static void under_an_unknown_name_the_header_tells(void)
{
    fork_story(FRAMED);
    assert_each(FRAMED, (const char *[]){"story-1-orion.sav", "story-1 (orion).sav", NULL},
                "diverged");
}

static void a_duplicate_made_by_hand_is_no_conflict(void)
{
    fork_story(FRAMED);
    assert_each(FRAMED,
                (const char *[]){"story-2.sav", "story-10.sav", "story-1-2.sav",
                                 "story-1 - Copy.sav", "story-1 copy 2.sav", "story-1-backup.sav",
                                 "story-1.sav.bak", "story-1.sav.1", "story-1-OLD.sav",
                                 "story-1 (1).png", NULL},
                NULL);
}

static void a_duplicate_made_by_the_game_is_a_slot_on_every_machine(void)
{
    ks_context *game = launch("desk", FRAMED ", 'history': 0");
    ks_slot *original = fixture_slot(game, "story-1"), *hard = fixture_slot(game, "story-1-hard");
    commit_json(original, "[1]");
    ASSERT_OK(ks_slot_copy(original, hard, &failure));
    ASSERT_OK(ks_slot_copy(original, fixture_slot(game, "story-1-laptop"), &failure));
    ASSERT_TEXT(slots_listed(game), "save story-1 story-1-hard story-1-laptop");
    for (int n = 0; n < 2; n++) {
        commit_json(n ? hard : original, "[2]");
        copy_file("desk/story-1.sav", "laptop/story-1.sav");
        copy_file("desk/story-1-hard.sav", "laptop/story-1-hard.sav");
        ASSERT_TEXT(slots_listed(launch("laptop", FRAMED)), "save story-1 story-1-hard");
        ASSERT_TEXT(conflicts_of(launch("laptop", FRAMED), NULL), "");
        ASSERT_TEXT(conflicts_of(game, NULL), "");
    }
}

static void a_copy_or_a_move_to_a_doubtful_name_is_a_slot_on_every_machine(void)
{
    fork_story(FRAMED);
    ks_context *game = launch("desk", FRAMED);
    ks_slot *original = fixture_slot(game, "story-1");
    ASSERT_OK(ks_slot_copy(original, fixture_slot(game, "story-1-pc"), &failure));
    ASSERT_OK(ks_slot_move(original, fixture_slot(game, "story-1-hard"), &failure));
    copy_file("desk/story-1-pc.sav", "laptop/story-1-pc.sav");
    copy_file("desk/story-1-hard.sav", "laptop/story-1-hard.sav");
    ASSERT_TEXT(slots_listed(launch("laptop", FRAMED)), "save story-1 story-1-hard story-1-pc");
    ASSERT_TEXT(conflicts_of(launch("laptop", FRAMED), NULL), "");
}

static void a_players_old_backup_is_no_conflict(void)
{
    fork_story(FRAMED);
    copy_file("first", "laptop/story-1.sav");
    assert_each(FRAMED, (const char *[]){"story-1-BOSS.sav", "story-1 (boss).sav", NULL}, NULL);
}

static ks_context *launch_as(const char *game, const char *machine)
{
    return fixture_context(scratch_format(
        "{'game': '%s', 'stores': {'disk': {'plugin': 'file', 'root': '%s'}}, 'slots': {'save':"
        " {'store': 'disk', 'codec': 'json', " FRAMED "}}}",
        game, machine));
}

static void another_games_save_is_foreign_and_a_renamed_games_is_not(void)
{
    commit_json(fixture_slot(launch_as("other", "laptop"), "save"), "[9]");
    commit_json(fixture_slot(launch_as("beta", "desk"), "save"), "[1]");
    copy_file("desk/save.json", "desk/save (1).json");
    copy_file("laptop/save.json", "desk/save (2).json");
    ks_context *game = launch_as("final", "desk");
    ks_slot *slot = fixture_slot(game, "save");
    commit_json(slot, "[2]");
    ASSERT_TEXT(conflicts_of(game, NULL), "save behind save (1).json; save foreign save (2).json");
    ASSERT_FAILS(ks_slot_merge(slot, scratch_read("laptop/save.json"), 0, NULL, &failure),
                 KS_FOREIGN, "\"other\"");
}

static void a_slot_with_a_clients_kind_of_name_stays_a_slot(void)
{
    fork_story(FRAMED);
    play_in("laptop", FRAMED, "story-1-desktop", "[4]");
    copy_file("laptop/story-1-desktop.sav", "desk/story-1-desktop.sav");
    ks_context *game = launch("desk", FRAMED);
    ASSERT_TEXT(slots_listed(game), "save story-1 story-1-desktop");
    ASSERT_FAILS(ks_slot_resolve(fixture_slot(game, "story-1"), "story-1-desktop.sav",
                                 KS_CHOICE_KEEP, &failure),
                 KS_MISSING, "no conflict copy");
    ASSERT_FAILS(
        ks_slot_resolve(fixture_slot(game, "story-1"), "../first", KS_CHOICE_KEEP, &failure),
        KS_MISSING, "no conflict copy");
}

static void a_row_has_the_file_its_lineage_and_its_summary(void)
{
    fork_story(FRAMED);
    ks_slot *laptop = fixture_slot(launch("laptop", FRAMED), "story-1");
    ASSERT_OK(ks_slot_write_summary(laptop, "/title", ks_value_new_text("Cliff"), &failure));
    leave_copy(SYNCTHING);
    copy_file("first", "desk/story-1 (1).sav");
    ks_context *game = launch("desk", FRAMED);
    ASSERT_TEXT(conflicts_of(game, "story-1"),
                "story-1 behind story-1 (1).sav; story-1 diverged " SYNCTHING);
    ASSERT_TEXT(conflicts_of(game, "save,story-2"), "");
    ks_value *rows;
    ASSERT_OK(ks_context_conflicts(game, "story-*", &rows, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(rows), "/1/meta/summary/title", ""), "Cliff");
    ASSERT_FAILS(ks_context_conflicts(game, "stroy-1", &rows, &failure), KS_MISUSE, "story-*");
}

static void continue_never_picks_a_copy(void)
{
    fork_story(FRAMED);
    leave_copy("story-1-laptop.sav");
    ks_value *found;
    ASSERT_OK(ks_context_latest(launch("desk", FRAMED), NULL, &found, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/slot", ""), "story-1");
}

static void assert_resolved(const char *keys, ks_choice choice, const char *winner,
                            const char *loser)
{
    fixture_end();
    fixture_begin();
    fork_story(keys);
    copy_file("desk/story-1.sav", "mine");
    leave_copy("story-1-laptop.sav");
    ks_context *game = launch("desk", keys);
    ks_slot *slot = fixture_slot(game, "story-1");
    ASSERT_OK(ks_slot_resolve(slot, "story-1-laptop.sav", choice, &failure));
    ASSERT_JSON(ks_slot_value(slot), winner);
    ASSERT_TEXT(scratch_list("desk"), ".keepsake story-1.sav");
    ASSERT_TEXT(scratch_list("desk/.keepsake"), "story-1.sav.history story-1.sav.lock");
    ASSERT_TEXT(conflicts_of(game, NULL), "");
    if (strcmp(keys, FRAMED) == 0) {
        ASSERT_TEXT(lineage_of("desk/story-1.sav", "mine"), "ahead");
        ASSERT_TEXT(lineage_of("desk/story-1.sav", "laptop/story-1.sav"), "ahead");
    }
    commit_each(slot, 1, 20);
    CU_ASSERT(is_pinned(slot, loser));
}

static void resolving_keeps_the_loser_and_removes_the_copy(void)
{
    assert_resolved(FRAMED, KS_CHOICE_KEEP, "[2]", "[3]");
    assert_resolved(FRAMED, KS_CHOICE_TAKE, "[3]", "[2]");
    assert_resolved(BARE, KS_CHOICE_KEEP, "[2]", "[3]");
    assert_resolved(BARE, KS_CHOICE_TAKE, "[3]", "[2]");
}

static void a_discarded_copy_is_never_what_recovery_brings_back(void)
{
    fork_story(BARE);
    leave_copy(SYNCTHING);
    ASSERT_OK(ks_slot_resolve(fixture_slot(launch("desk", BARE), "story-1"), SYNCTHING,
                              KS_CHOICE_KEEP, &failure));
    scratch_write_text("desk/story-1.sav", "[2");
    ASSERT_JSON(ks_slot_value(fixture_slot(launch("desk", "'recover': true"), "story-1")), "[2]");
}

static void a_copy_stands_in_for_a_save_that_is_damaged_or_gone(void)
{
    fork_story(FRAMED);
    leave_copy(SYNCTHING);
    scratch_write("desk/story-1.sav", (ks_span){scratch_read("first").data, 50});
    ks_slot *slot = fixture_slot(launch("desk", FRAMED), "story-1");
    ASSERT_FAILS(ks_slot_resolve(slot, SYNCTHING, KS_CHOICE_KEEP, &failure), KS_PROTECTED, "");
    ASSERT_FAILS(ks_slot_resolve(slot, SYNCTHING, KS_CHOICE_MERGE, &failure), KS_PROTECTED, "");
    ASSERT_OK(ks_slot_resolve(slot, SYNCTHING, KS_CHOICE_TAKE, &failure));
    ASSERT_JSON(ks_slot_value(slot), "[3]");
    CU_ASSERT(is_pinned(slot, "[2]"));

    copy_file("laptop/story-1.sav", "spare/" SYNCTHING);
    ks_context *spare = launch("spare", FRAMED);
    ks_value *found;
    ASSERT_FAILS(ks_context_latest(spare, NULL, &found, &failure), KS_MISSING,
                 "has a conflict copy");
    ASSERT_TEXT(conflicts_of(spare, NULL), "story-1 unknown " SYNCTHING);
    ASSERT_OK(
        ks_slot_resolve(fixture_slot(spare, "story-1"), SYNCTHING, KS_CHOICE_MERGE, &failure));
    ASSERT_JSON(ks_slot_value(fixture_slot(spare, "story-1")), "[3]");
}

static void a_bad_copy_is_reported_and_left_alone(void)
{
    fork_story(FRAMED);
    ks_span whole = scratch_read("laptop/story-1.sav"), save = scratch_read("desk/story-1.sav");
    const struct {
        ks_span bytes;
        ks_status status;
    } bad[] = {
        {{whole.data, whole.size - 1}, KS_DAMAGED},
        {{"", 0}, KS_DAMAGED},
        {forge_frame(2, "{}", ks_span_of("[]")), KS_TOO_NEW},
        {ks_span_of("another game's save"), KS_FOREIGN},
    };
    ks_context *game = launch("desk", FRAMED);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        scratch_write("desk/story-1-laptop.sav", bad[i].bytes);
        ASSERT_TEXT(conflicts_of(game, NULL),
                    scratch_format("story-1 %s story-1-laptop.sav", ks_status_name(bad[i].status)));
        ASSERT_TEXT(slots_listed(game), "save story-1");
        for (ks_choice choice = KS_CHOICE_KEEP; choice <= KS_CHOICE_MERGE; choice++)
            ASSERT_FAILS(ks_slot_resolve(fixture_slot(game, "story-1"), "story-1-laptop.sav",
                                         choice, &failure),
                         bad[i].status, "story-1-laptop.sav");
        ASSERT_BYTES(scratch_read("desk/story-1-laptop.sav"), bad[i].bytes);
        ASSERT_BYTES(scratch_read("desk/story-1.sav"), save);
    }
}

static void a_merged_copy_does_not_turn_into_a_slot(void)
{
    const char *keys = MERGING("'': 'union'");
    fork_story(keys);
    leave_copy("story-1-orion.sav");
    ks_context *game = launch("desk", keys);
    ASSERT_OK(ks_slot_merge(fixture_slot(game, "story-1"), scratch_read("desk/story-1-orion.sav"),
                            0, NULL, &failure));
    ASSERT_TEXT(slots_listed(game), "save story-1");
    ASSERT_TEXT(conflicts_of(game, NULL), "story-1 behind story-1-orion.sav");
}

static void erasing_a_slot_takes_its_copies(void)
{
    fork_story(FRAMED);
    leave_copy(SYNCTHING);
    leave_copy("story-1-laptop.sav");
    ks_context *game = launch("desk", FRAMED);
    ks_value *report;
    ASSERT_OK(ks_context_erase(game, "story-1", KS_ERASE_DRY_RUN, &report, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(report), "warnings"), "[]");
    ASSERT_TEXT(ks_value_get_text(report, "/erased/0/file", ""), "story-1-laptop.sav");
    ASSERT_TEXT(ks_value_get_text(report, "/erased/1/file", ""), SYNCTHING);
    CU_ASSERT_PTR_NOT_NULL(scratch_read("desk/" SYNCTHING).data);
    ASSERT_OK(ks_context_erase(game, "story-*", KS_ERASE_DRY_RUN, &report, &failure));
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(fixture_keep(report), "erased")), 3);
    ASSERT_OK(ks_context_erase(game, "story-1", 0, NULL, &failure));
    CU_ASSERT_PTR_NULL(strstr(scratch_list("desk"), "story"));
    CU_ASSERT_PTR_NULL(strstr(scratch_list("desk/.keepsake"), "story"));
}

static void count_rows(void *user, const ks_value *result, const ks_error *error)
{
    *(size_t *)user = ks_value_count(result);
}

static void conflicts_are_listed_and_settled_in_the_background(void)
{
    const char *keys = MERGING("'': 'union'");
    fork_story(keys);
    leave_copy(SYNCTHING);
    ks_context *game = launch("desk", keys);
    ks_slot *slot = fixture_slot(game, "story-1");
    size_t before = 0, after = 1;
    ASSERT_OK(ks_context_conflicts_async(game, NULL, count_rows, &before, &failure));
    commit_json_async(slot, "[2, 4]");
    ASSERT_OK(ks_slot_resolve_async(slot, SYNCTHING, KS_CHOICE_MERGE, NULL, NULL, &failure));
    ASSERT_OK(ks_context_conflicts_async(game, "story-1", count_rows, &after, &failure));
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
    CU_ASSERT(before == 1 && after == 0);
    ASSERT_JSON(ks_slot_value(slot), "[2, 3, 4]");
}

static void a_conflict_is_settled_with_no_handle(void)
{
    static const struct {
        ks_choice choice;
        const char *winner, *loser;
    } cases[] = {{KS_CHOICE_KEEP, "[2]", "[3]"}, {KS_CHOICE_TAKE, "[3]", "[2]"}};
    for (size_t i = 0; i < 2; i++) {
        fork_story(FRAMED);
        leave_copy(SYNCTHING);
        ks_context *game = launch("desk", FRAMED);
        ASSERT_FAILS(ks_context_resolve_async(game, "story-1", SYNCTHING, 0, NULL, NULL, &failure),
                     KS_MISUSE, "choice");
        ASSERT_OK(ks_context_resolve_async(game, "story-1", SYNCTHING, cases[i].choice, NULL, NULL,
                                           &failure));
        ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
        ASSERT_TEXT(conflicts_of(game, NULL), "");
        ks_slot *slot = fixture_slot(game, "story-1");
        ASSERT_JSON(ks_slot_value(slot), cases[i].winner);
        CU_ASSERT(is_pinned(slot, cases[i].loser));
    }
}

static void with_no_handle_a_damaged_save_can_be_replaced_but_not_kept(void)
{
    fork_story(FRAMED);
    leave_copy(SYNCTHING);
    scratch_write("desk/story-1.sav", ks_span_of(""));
    ks_context *game = launch("desk", FRAMED);
    ASSERT_OK(
        ks_context_resolve_async(game, "story-1", SYNCTHING, KS_CHOICE_KEEP, NULL, NULL, &failure));
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_PROTECTED, "story-1");
    ASSERT_OK(
        ks_context_resolve_async(game, "story-1", SYNCTHING, KS_CHOICE_TAKE, NULL, NULL, &failure));
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "story-1")), "[3]");
}

static void an_import_to_a_doubtful_name_is_a_slot_on_every_machine(void)
{
    fork_story(FRAMED);
    ASSERT_OK(ks_slot_import(fixture_slot(launch("desk", FRAMED), "story-1-hard"),
                             scratch_read("desk/story-1.sav"), KS_AS_STORED, &failure));
    copy_file("desk/story-1-hard.sav", "laptop/story-1-hard.sav");
    ASSERT_TEXT(slots_listed(launch("laptop", FRAMED)), "save story-1 story-1-hard");
    ASSERT_TEXT(conflicts_of(launch("laptop", FRAMED), NULL), "");
}

static void erasing_a_slot_leaves_whatever_may_be_another(void)
{
    fork_story(FRAMED);
    /* A duplicate that was played on another machine, and one that release 1.0 played. */
    copy_file("first", "laptop/story-1-pc.sav");
    play_in("laptop", FRAMED, "story-1-pc", "[4]");
    copy_file("laptop/story-1-pc.sav", "desk/story-1-pc.sav");
    scratch_write("desk/story-1-laptop.sav",
                  forge_frame(1, "{\"generation\":2,\"written_as\":\"story-1\",\"stamp\":\"1-0\"}",
                              ks_span_of("[5]")));
    copy_file("first", "desk/story-1-boss.sav"); /* A player's own backup. */
    ks_value *report;
    ASSERT_OK(ks_context_erase(launch("desk", FRAMED), "story-1", 0, &report, &failure));
    ASSERT_HOLDS(ks_value_get_text(fixture_keep(report), "/warnings/0", ""), "story-1-laptop");
    ASSERT_TEXT(scratch_list("desk"),
                ".keepsake story-1-boss.sav story-1-laptop.sav story-1-pc.sav");
}

/* Where the file system ignores case, such a file is the save itself, and must not be removed. */
static void a_name_in_capitals_is_a_copy_where_case_matters(void)
{
    play_in("laptop", FRAMED, "story-1", "[3]");
    leave_copy("STORY-1.SAV");
    ks_context *game = launch("desk", FRAMED);
    ks_slot *slot = fixture_slot(game, "story-1");
    if (scratch_read("desk/story-1.sav").data) {
        ASSERT_TEXT(conflicts_of(game, NULL), "");
        ASSERT_FAILS(ks_slot_resolve(slot, "STORY-1.SAV", KS_CHOICE_KEEP, &failure), KS_MISSING,
                     "no conflict copy");
        return;
    }
    ks_value *found;
    ASSERT_FAILS(ks_context_latest(game, NULL, &found, &failure), KS_MISSING, "conflict copy");
    ASSERT_TEXT(conflicts_of(game, NULL), "story-1 unknown STORY-1.SAV");
    ASSERT_OK(ks_slot_resolve(slot, "STORY-1.SAV", KS_CHOICE_TAKE, &failure));
    ASSERT_JSON(ks_slot_value(slot), "[3]");
    ASSERT_TEXT(scratch_list("desk"), ".keepsake story-1.sav");

    leave_copy("Story-1.sav");
    scratch_write_text("desk/Story-Notes.sav", "no save");
    ASSERT_TEXT(conflicts_of(game, NULL), "story-1 behind Story-1.sav");
    ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
    ASSERT_TEXT(scratch_list("desk"), ".keepsake Story-Notes.sav");
}

static ks_context *launch_for(const char *player, const char *keys)
{
    ks_context *game = fixture_context(
        scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': 'desk'}},"
                       " 'slots': {'save': {'store': 'disk', 'codec': 'json', %s}}}",
                       keys));
    ASSERT_OK(ks_context_define(game, "player", player, &failure));
    return game;
}

static void play_as(const char *player, const char *keys, const char *json)
{
    ks_slot *slot = fixture_slot(launch_for(player, keys), "save");
    ASSERT_OK(ks_slot_commit(slot, fixture_json(json), &failure));
}

/* Each has played here, and has also arrived from another machine, with no history or lock. */
static void assert_others_are_left(const char *keys, const char *const *players)
{
    play_as("bob", keys, "[1]");
    for (const char *const *player = players; *player; player++) {
        play_as(*player, keys, "[2]");
        copy_file(scratch_format("desk/save-%s.sav", *player),
                  scratch_format("desk/save-%s-pc.sav", *player));
    }
    ks_context *game = launch_for("bob", keys);
    ASSERT_TEXT(conflicts_of(game, "save"), "");
    ASSERT_OK(ks_context_erase(game, "save", 0, NULL, &failure));
    CU_ASSERT_PTR_NULL(scratch_read("desk/save-bob.sav").data);
    for (const char *const *player = players; *player; player++) {
        CU_ASSERT_PTR_NOT_NULL(scratch_read(scratch_format("desk/save-%s.sav", *player)).data);
        CU_ASSERT_PTR_NOT_NULL(scratch_read(scratch_format("desk/save-%s-pc.sav", *player)).data);
    }
}

#define BY_NAME ", 'name': '${slot}-${name:player}.sav'"

static void another_players_save_is_no_copy(void)
{
    assert_others_are_left(FRAMED BY_NAME, (const char *[]){"bob-smith", "bob_jr", NULL});
}

static void nor_is_it_with_no_frame_and_a_name_of_any_text(void)
{
    assert_others_are_left(BARE ", 'name': '${slot}-${player}.sav'",
                           (const char *[]){"bob-laptop", "bob 2", "bob (1)", NULL});
}

static void a_players_own_copies_are_still_found(void)
{
    play_as("bob", FRAMED BY_NAME, "[1]");
    copy_file("desk/save-bob.sav", "desk/save-bob-laptop.sav");
    play_as("ada", FRAMED BY_NAME, "[2]");
    copy_file("desk/save-ada.sav", "desk/save-bob (1).sav");
    ASSERT_TEXT(conflicts_of(launch_for("bob", FRAMED BY_NAME), "save"),
                "save diverged save-bob (1).sav; save same save-bob-laptop.sav");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_conflict_is_settled_with_no_handle),
        TEST(with_no_handle_a_damaged_save_can_be_replaced_but_not_kept),
        TEST(each_clients_copy_is_found_and_is_no_slot),
        TEST(with_no_frame_the_names_alone_tell),
        TEST(under_an_unknown_name_the_header_tells),
        TEST(a_duplicate_made_by_hand_is_no_conflict),
        TEST(a_duplicate_made_by_the_game_is_a_slot_on_every_machine),
        TEST(a_copy_or_a_move_to_a_doubtful_name_is_a_slot_on_every_machine),
        TEST(a_players_old_backup_is_no_conflict),
        TEST(another_games_save_is_foreign_and_a_renamed_games_is_not),
        TEST(a_slot_with_a_clients_kind_of_name_stays_a_slot),
        TEST(a_row_has_the_file_its_lineage_and_its_summary),
        TEST(continue_never_picks_a_copy),
        TEST(resolving_keeps_the_loser_and_removes_the_copy),
        TEST(a_discarded_copy_is_never_what_recovery_brings_back),
        TEST(a_copy_stands_in_for_a_save_that_is_damaged_or_gone),
        TEST(a_bad_copy_is_reported_and_left_alone),
        TEST(a_merged_copy_does_not_turn_into_a_slot),
        TEST(erasing_a_slot_takes_its_copies),
        TEST(conflicts_are_listed_and_settled_in_the_background),
        TEST(an_import_to_a_doubtful_name_is_a_slot_on_every_machine),
        TEST(erasing_a_slot_leaves_whatever_may_be_another),
        TEST(a_name_in_capitals_is_a_copy_where_case_matters),
        TEST(another_players_save_is_no_copy),
        TEST(nor_is_it_with_no_frame_and_a_name_of_any_text),
        TEST(a_players_own_copies_are_still_found),
    };
    scratch_in_memory();
    return SUITE_RUN("copies", tests);
}
