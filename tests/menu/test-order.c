/* Which save is the oldest and which the newest: rotation, free numbers, Continue and labels. */
#include "support.h"

#include <stdio.h>

#define NOTED "'history': 1"
#define RULES_AT(number) "'schema': {'plugin': 'rules', 'version': " #number "}"

/* The order is in a header, or else in history. */
static const char *const wirings[] = {FRAMED, NOTED};

static ks_context *fresh_game(const char *keys)
{
    ks_context *game = menu_game(keys);
    ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
    return menu_game(keys);
}

static void a_rotation_saves_over_its_oldest_member(void)
{
    static const char *const keys[] = {FRAMED, "'history': 0"};
    for (size_t i = 0; i < 2; i++) {
        ks_context *game = fresh_game(keys[i]);
        for (int n = 0; n < 8; n++) {
            game = n == 4 ? menu_game(keys[i]) : game;
            ASSERT_TEXT(save_json(game, "auto-*", scratch_format("%d", n)),
                        scratch_format("auto-%d", n % 3 + 1));
        }
        ASSERT_TEXT(slots_of(game, "auto-*", KS_LIST_NEWEST_FIRST), "auto-2 auto-1 auto-3");
        commit_json(fixture_slot(game, "auto-3"), "8");
        ASSERT_TEXT(save_json(game, "auto-*", "9"), "auto-1");
    }
}

static void a_member_that_is_too_new_is_never_the_victim(void)
{
    if (!needs("rules"))
        return;
    save_json(menu_game(FRAMED ", " RULES_AT(2)), "auto-*", "{'later': true}");
    ks_context *game = menu_game(FRAMED ", " RULES_AT(1));
    for (int n = 0; n < 5; n++)
        ASSERT_TEXT(save_json(game, "auto-*", "{}"), n % 2 ? "auto-3" : "auto-2");
    ASSERT_FAILS(ks_context_save(game, "auto-1", fixture_json("{}"), NULL, NULL, &failure),
                 KS_PROTECTED, "newer than this game");

    game = menu_game(FRAMED ", " RULES_AT(2));
    ASSERT_HOLDS(value_of(game, "auto-1"), "later");
    for (int n = 0; n < 3; n++)
        save_json(game, "auto-*", "{}");
    game = menu_game(FRAMED ", " RULES_AT(1));
    ASSERT_FAILS(ks_context_save(game, "auto-*", fixture_json("{}"), NULL, NULL, &failure),
                 KS_PROTECTED, "no slot of \"auto-*\" can be saved over");
}

static void a_member_that_is_unreachable_is_never_the_victim(void)
{
    if (!needs_files())
        return;
    for (size_t i = 0; i < 2; i++) {
        scratch_mkdir(scratch_format("%zu", i));
        scratch_mkdir(scratch_format("%zu/auto-1", i));
        ks_context *game = release_with(
            scratch_format("'here': %s", store_in(scratch_format("%zu", i))),
            scratch_format("'auto-*': {'store': 'here', 'codec': 'json', 'name': '${slot}',"
                           " 'rotate': 3, %s}",
                           wirings[i]));
        for (int n = 0; n < 4; n++)
            ASSERT_TEXT(save_json(game, "auto-*", "1"), n % 2 ? "auto-3" : "auto-2");
    }
}

static void a_member_that_is_locked_is_passed_over(void)
{
    ks_context *game = puppet_context(
        "'auto-*': {'store': 'ram', 'codec': 'json', 'name': '${slot}', 'rotate': 2}");
    puppet.taken = "auto-1";
    ASSERT_TEXT(save_json(game, "auto-*", "1"), "auto-2");
}

static void a_damaged_member_is_shown_and_blocks_nothing(void)
{
    for (enum harm how = CUT_SHORT; how <= FLIP_LAST_BIT; how++) {
        ks_context *game = fresh_game(FRAMED);
        for (int n = 1; n <= 3; n++)
            save_titled(game, "auto-*", "[0]", "Quay");
        harm(game, "auto-3", how);
        const ks_value *rows = rows_of(game, "auto-*", 0);
        ASSERT_TEXT(ks_value_get_text(rows, "/1/meta/summary/title", NULL), "Quay");
        ASSERT_TEXT(ks_value_get_text(rows, "/2/state", NULL), "refused");
        ASSERT_TEXT(ks_value_get_text(rows, "/2/problem/status", NULL), "damaged");

        ks_value *found;
        ASSERT_OK(ks_context_latest(game, NULL, &found, &failure));
        ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/slot", NULL), "auto-2");
        ASSERT_HOLDS(ks_value_get_text(found, "/warnings/0", ""), "auto-3");

        for (int n = 1; n <= 3; n++)
            save_json(game, "auto-*", "[1]");
        ASSERT_TEXT(value_of(game, "auto-3"), "[1]");
        ASSERT_HOLDS(history_of(fixture_slot(game, "auto-3")), "damaged=?");
    }
}

static void saving_over_a_slot_is_no_conflict_and_takes_nothing_over(void)
{
    ks_context *game = menu_game(FRAMED ", 'history': 3");
    save_titled(game, "quick", "{'a': 1}", "Quay");
    save_json(game, "quick", "{'b': 2}");
    ks_slot *slot = fixture_slot(game, "quick");
    ASSERT_JSON(ks_slot_value(slot), "{'b': 2}");
    CU_ASSERT_PTR_NULL(ks_object_get(ks_slot_meta(slot), "summary"));
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 2);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(ks_slot_meta(slot), "ancestors")), 1);
    ASSERT_TEXT(history_of(slot), "save={'a':1}");
}

struct hero {
    int32_t gold;
};
static const ks_layout hero_layout = KS_LAYOUT(struct hero, KS_FIELD(struct hero, gold));

static void a_struct_keeps_the_unknown_members_of_its_origin_alone(void)
{
    ks_context *game = menu_game("");
    save_json(game, "quick", "{'gold': 1, 'mod': 'mine'}");
    save_json(game, "manual-1", "{'gold': 9, 'other': 'theirs'}");
    ks_value *value;
    ASSERT_OK(ks_value_from_struct(&hero_layout, &(struct hero){2}, &value, &failure));
    ks_save_options options = {sizeof options,
                               .origin = ks_slot_value(fixture_slot(game, "quick"))};
    ASSERT_OK(ks_context_save(game, "manual-1", fixture_keep(value), &options, NULL, &failure));
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "manual-1")), "{'gold': 2, 'mod': 'mine'}");
}

static void a_new_manual_slot_takes_the_first_free_number(void)
{
    ks_context *game = menu_game("");
    for (int n = 1; n <= 5; n++)
        ASSERT_TEXT(save_json(game, "manual-*", "[0]"), scratch_format("manual-%d", n));
    harm(game, "manual-1", CUT_SHORT);
    ASSERT_OK(ks_slot_remove(fixture_slot(game, "manual-4"), &failure));
    ASSERT_TEXT(save_json(game, "manual-*", "1"), "manual-4");
    ASSERT_TEXT(save_json(game, "manual-*", "1"), "manual-6");
}

static void a_wrong_save_says_why_and_writes_nothing(void)
{
    ks_context *game = menu_game("'max_bytes': 4");
    const ks_value *value = fixture_json("1");
    ASSERT_FAILS(ks_context_save(game, "aut*", value, NULL, NULL, &failure), KS_MISUSE, "auto-*");
    ASSERT_FAILS(ks_context_save(game, "quik", value, NULL, NULL, &failure), KS_MISUSE, "quick");
    ASSERT_FAILS(ks_context_save(game, "quick", NULL, NULL, NULL, &failure), KS_MISUSE, "value");
    ASSERT_FAILS(ks_context_save(game, "auto-*", fixture_json("123456"), NULL, NULL, &failure),
                 KS_TOO_LARGE, "limit");
    ASSERT_TEXT(slots_of(game, "auto-*,manual-*", 0), "");
}

static void only_a_family_rotates(void)
{
    ks_context *context;
    ks_context_options options = {
        sizeof options, .manifest_text = fixture_quote(
                            "{'stores': {'m': 'memory'},"
                            " 'slots': {'a': {'store': 'm', 'codec': 'json', 'rotate': 3}}}")};
    ASSERT_FAILS(ks_context_open(NULL, &options, &context, &failure), KS_CONFIG, "for a family");
}

static void continue_finds_the_newest_save_across_families(void)
{
    for (size_t i = 0; i < 2; i++) {
        ks_context *game = fresh_game(wirings[i]);
        static const char *const targets[] = {"quick", "manual-*", "auto-*", "quick", "auto-*"};
        for (size_t n = 0; n < 5; n++) {
            const char *slot = save_json(game, targets[n], "1");
            ASSERT_TEXT(latest_of(game, NULL), slot);
        }
        ASSERT_TEXT(latest_of(game, "manual-*, quick"), "quick");
    }
}

static void continue_is_never_the_settings(void)
{
    ks_context *game = menu_game(FRAMED);
    ks_value *found;
    save_json(game, "settings", "1");
    ASSERT_FAILS(ks_context_latest(game, NULL, &found, &failure), KS_MISSING, "no save");
    save_json(game, "quick", "1");
    save_json(game, "settings", "2");
    ASSERT_TEXT(latest_of(game, NULL), "quick");
    ASSERT_TEXT(latest_of(game, "*"), "settings");
}

static void continue_tells_no_save_from_none_that_loads(void)
{
    ks_context *game = menu_game(FRAMED);
    ks_value *found;
    save_json(game, "quick", "[1]");
    harm(game, "quick", FLIP_LAST_BIT);
    ASSERT_FAILS(ks_context_latest(game, NULL, &found, &failure), KS_DAMAGED, "quick");
}

static void continue_takes_a_save_that_is_recovered(void)
{
    ks_context *game = menu_game(FRAMED ", 'history': 1, 'recover': true");
    save_json(game, "manual-*", "[1]");
    save_json(game, "auto-*", "[2]");
    harm(game, "auto-1", CUT_SHORT);
    ASSERT_TEXT(latest_of(game, NULL), "auto-1");
}

static void continue_does_not_guess_where_no_order_is_kept(void)
{
    ks_context *game = menu_game("'history': 0");
    ks_value *found;
    save_json(game, "manual-*", "1");
    ASSERT_TEXT(latest_of(game, "manual-*"), "manual-1");
    save_json(game, "manual-*", "2");
    ASSERT_FAILS(ks_context_latest(game, "manual-*", &found, &failure), KS_CONFIG, "no record");
}

/* Leave saves as a machine would whose clock has been set back since. */
static void play_in_the_year_3000(const char *keys)
{
    ks_context *game = fresh_game(keys);
    ks_slot *clock = slot_with(game, "settings", FRAMED);
    ASSERT_OK(ks_slot_set_meta(clock, "/time", ks_value_new_i64(32503680000000), &failure));
    commit_json(clock, "0");
    for (int n = 1; n <= 3; n++)
        save_json(game, "auto-*", "0");
    ASSERT_OK(ks_context_erase(game, "settings", 0, NULL, &failure));
}

static void order_survives_a_clock_that_is_set_back(void)
{
    for (size_t i = 0; i < 2; i++) {
        play_in_the_year_3000(wirings[i]);
        commit_json(fixture_slot(menu_game(wirings[i]), "quick"), "1");
        ASSERT_TEXT(latest_of(menu_game(wirings[i]), NULL), "quick");
        for (int n = 0; n < 4; n++) {
            const char *slot = scratch_format("auto-%d", n % 3 + 1);
            ASSERT_TEXT(save_json(menu_game(wirings[i]), "auto-*", "2"), slot);
            ASSERT_TEXT(latest_of(menu_game(wirings[i]), NULL), slot);
        }
    }
}

static void order_survives_in_a_store_of_many_chunks(void)
{
    if (!needs_files())
        return;
    play_in_the_year_3000(FRAMED);
    for (int n = 0; n < 600; n++)
        scratch_write_text(scratch_format("new/model-x%d", n), "0");
    save_json(menu_game(FRAMED), "quick", "1");
    ASSERT_TEXT(latest_of(menu_game(FRAMED), NULL), "quick");
}

static void so_does_that_of_a_save_whose_name_is_no_number(void)
{
    if (!needs_files())
        return;
    ks_slot *ada = fixture_slot(menu_game(FRAMED), "manual-ada");
    ASSERT_OK(ks_slot_set_meta(ada, "/time", ks_value_new_i64(32503680000000), &failure));
    commit_json(ada, "0");
    for (int n = 0; n < 600; n++)
        scratch_write_text(scratch_format("new/model-x%d", n), "0");
    commit_json(fixture_slot(menu_game(FRAMED), "manual-bob"), "1");
    ASSERT_TEXT(latest_of(menu_game(FRAMED), "manual-*"), "manual-bob");
}

static void continue_warns_of_a_save_that_another_program_has_replaced(void)
{
    ks_context *game = menu_game(NOTED);
    save_json(game, "manual-1", "1");
    save_json(game, "manual-2", "2");
    ks_value *found;
    ASSERT_OK(ks_context_latest(game, NULL, &found, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(found), "warnings"), "[]");
    commit_json(slot_with(game, "manual-1", "'history': 0"), "3");
    ASSERT_OK(ks_context_latest(game, NULL, &found, &failure));
    ASSERT_HOLDS(ks_value_get_text(fixture_keep(found), "/warnings/0", ""),
                 "\"manual-1\" was changed");
}

static void a_slip_in_a_pattern_is_no_new_game(void)
{
    static const char *const slips[] = {"autos-*", "Auto-*", "auto-**", "auto-*,quik", "auto-*,"};
    ks_context *game = menu_game(FRAMED);
    save_json(game, "auto-*", "1");
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        ks_value *found;
        ASSERT_FAILS(ks_context_latest(game, slips[i], &found, &failure), KS_MISUSE, "nearest");
        ASSERT_FAILS(ks_context_erase(game, slips[i], 0, NULL, &failure), KS_MISUSE, "nearest");
    }
    ASSERT_TEXT(latest_of(game, "a*,auto-1*,q*"), "auto-1");
}

static void order_spans_the_local_stores(void)
{
    play_in_the_year_3000(FRAMED);
    const char *slots =
        "'auto-*': {'store': 'new', 'codec': 'json', 'name': '${slot}', " FRAMED "},"
        "'quick': {'like': 'auto-*', 'store': 'old'}";
    save_json(release(slots), "quick", "1");
    ASSERT_TEXT(latest_of(release(slots), NULL), "quick");
}

/* A write adds its note, replaces the save, and then removes the old note. */
static void order_survives_a_crash_at_any_step_of_a_write(void)
{
    if (!needs_files())
        return;
    ks_context *game = menu_game("'history': 0");
    for (int day = 1; day <= 3; day++)
        save_json(game, "auto-*", scratch_format("%d", day));
    const char *folder = "new/.keepsake/auto-1.history";
    const char *old_note = scratch_format("%s/%s", folder, scratch_list(folder));
    ks_span old_save = scratch_read("new/auto-1");
    save_json(game, "auto-*", "4");

    scratch_write_text(old_note, "");
    ASSERT_TEXT(latest_of(menu_game("'history': 0"), NULL), "auto-1");
    scratch_write("new/auto-1", old_save);
    ASSERT_TEXT(latest_of(menu_game("'history': 0"), NULL), "auto-3");
    ASSERT_TEXT(save_json(menu_game("'history': 0"), "auto-*", "4"), "auto-1");
}

static void continue_takes_a_plain_slot_that_has_gone_and_is_recovered(void)
{
    if (!needs_files())
        return;
    for (size_t i = 0; i < 2; i++) {
        ks_context *game = fresh_game(scratch_format("%s, 'recover': true", wirings[i]));
        save_json(game, "manual-1", "1");
        save_json(game, "quick", "2");
        CU_ASSERT_EQUAL(remove(scratch_path("new/quick")), 0);
        ASSERT_TEXT(latest_of(game, NULL), "quick");
    }
}

static void the_time_that_a_menu_shows_is_still_the_clocks(void)
{
    play_in_the_year_3000(FRAMED);
    ks_context *game = menu_game(FRAMED);
    save_json(game, "quick", "1");
    CU_ASSERT(ks_value_get_i64(rows_of(game, "quick", 0), "/0/meta/time", INT64_MAX) <
              32000000000000);
}

static void a_migration_leaves_the_order_alone(void)
{
    ks_context *game = menu_game(NOTED);
    save_json(game, "manual-2", "1");
    save_json(game, "manual-1", "1");
    game = menu_game(FRAMED ", 'formerly': {'filters': []}");
    ASSERT_TEXT(latest_of(game, NULL), "manual-1");
    ASSERT_OK(ks_slot_migrate(fixture_slot(game, "manual-1"), &failure));
    ASSERT_OK(ks_slot_migrate(fixture_slot(game, "manual-2"), &failure));
    ASSERT_TEXT(latest_of(game, NULL), "manual-1");
}

static void retitle(ks_slot *slot, const char *title)
{
    ASSERT_OK(ks_slot_write_summary(slot, "/title", ks_value_new_text(title), &failure));
}

static void a_label_moves_no_time_and_costs_no_backup(void)
{
    const char *keys = FRAMED ", 'history': 2, 'recover': true";
    play_in_the_year_3000(keys);
    ks_context *game = menu_game(keys);
    for (int n = 1; n <= 9; n++)
        save_titled(game, "quick", scratch_format("[%d]", n), "Quay");
    save_json(game, "manual-*", "0");
    ks_slot *slot = fixture_slot(game, "quick");
    const ks_value *before = entries_of(slot);
    const ks_value *meta = fixture_keep(ks_value_retain(ks_slot_meta(slot)));

    for (int n = 0; n < 20; n++)
        retitle(slot, scratch_format("Cliff %d", n));
    ASSERT_VALUE(entries_of(slot), before);
    ASSERT_VALUE(ks_object_get(ks_slot_meta(slot), "time"), ks_object_get(meta, "time"));
    ASSERT_TEXT(slots_of(game, "*", KS_LIST_NEWEST_FIRST),
                "manual-1 quick auto-3 auto-2 auto-1 settings");

    harm(game, "quick", CUT_SHORT);
    ASSERT_JSON(ks_value_get(rows_of(game, "quick", 0), "/0/meta/summary"),
                "{'title': 'Cliff 19'}");
}

static void a_handle_carries_on_after_its_own_label(void)
{
    ks_slot *slot = fixture_slot(menu_game(FRAMED), "quick");
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/title", ks_value_new_text("Quay"), &failure));
    commit_json(slot, "1");
    ASSERT_OK(ks_slot_write_summary_async(slot, "/title", ks_value_new_text("Cliff"), NULL, NULL,
                                          &failure));
    commit_json_async(slot, "2");
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "summary"), "{'title': 'Cliff'}");
}

static void a_label_from_another_handle_is_no_conflict(void)
{
    ks_context *game = menu_game(FRAMED);
    ks_slot *playing = fixture_slot(game, "quick");
    commit_json(playing, "1");
    retitle(fixture_slot(game, "quick"), "Cliff");
    commit_json(playing, "2");
    ASSERT_JSON(ks_object_get(ks_slot_meta(playing), "summary"), "{'title': 'Cliff'}");
    save_json(game, "quick", "2");
    ASSERT_FAILS(ks_slot_commit(playing, fixture_json("3"), &failure), KS_CONFLICT, "");
}

static void a_label_hides_no_conflict_and_no_unsaved_value(void)
{
    ks_context *game = menu_game(FRAMED);
    ks_slot *slot = fixture_slot(game, "quick");
    commit_json(slot, "1");
    save_json(game, "quick", "50");
    ASSERT_OK(ks_slot_write_summary_async(slot, "/title", ks_value_new_text("Cliff"), NULL, NULL,
                                          &failure));
    commit_json_async(slot, "2");
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_CONFLICT, "");
    retitle(slot, "Quay");
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_CONFLICT, "");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("3"), &failure), KS_CONFLICT, "");
    ASSERT_TEXT(value_of(game, "quick"), "50");
}

static void a_label_needs_a_save_with_room_for_it(void)
{
    ks_context *game = menu_game(FRAMED);
    ks_slot *slot = fixture_slot(game, "quick");
    ASSERT_FAILS(ks_slot_write_summary(slot, "/a", ks_value_new_i64(1), &failure), KS_MISSING,
                 "no save");
    ASSERT_FAILS(
        ks_slot_write_summary(fixture_slot(game, "settings"), "/a", ks_value_new_i64(1), &failure),
        KS_CONFIG, "room for a summary");
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/ab", ks_value_new_i64(2), &failure));
    ASSERT_FAILS(ks_slot_write_summary(slot, "/a", ks_value_new_i64(1), &failure), KS_MISSING,
                 "no save");
    commit_json(slot, "1");
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "summary"), "{'ab': 2}");
    save_titled(game, "quick", "1", "Quay");
    static const char *const outside[] = {"a", "/summary", "/summary/a"};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        ASSERT_FAILS(ks_slot_write_summary(slot, outside[i], ks_value_new_i64(1), &failure),
                     KS_MISUSE, "did you mean");
    ASSERT_FAILS(
        ks_slot_write_summary_async(slot, "/summary/a", ks_value_new_i64(1), NULL, NULL, &failure),
        KS_MISUSE, "\"/a\"");
    ASSERT_FAILS(ks_slot_write_summary(slot, "/~", ks_value_new_i64(1), &failure), KS_MISUSE, "~");
    ASSERT_OK(ks_slot_write_summary(slot, "/a", ks_value_new_i64(1), &failure));
    ASSERT_OK(ks_slot_write_summary(slot, "/title", ks_value_new_null(), &failure));
    ASSERT_JSON(ks_value_get(rows_of(game, "quick", 0), "/0/meta/summary"), "{'a': 1}");
    ASSERT_OK(ks_slot_write_summary(slot, "", ks_value_retain(fixture_json("{'b': 2}")), &failure));
    ASSERT_JSON(ks_value_get(rows_of(game, "quick", 0), "/0/meta/summary"), "{'b': 2}");
}

static const char *problems_of(ks_context *game)
{
    const ks_value *rows = rows_of(game, "manual-*", 0);
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(rows); i++) {
        const ks_value *row = ks_value_at(rows, i);
        const char *state = ks_value_get_text(row, "/state", "");
        text = scratch_format("%s%s ", text, ks_value_get_text(row, "/problem/status", state));
    }
    return text;
}

static void a_listing_shows_a_save_of_any_size_that_is_too_new(void)
{
    if (!needs("rules"))
        return;
    const char *large = scratch_format("{'text': '%070000d'}", 0);
    for (int version = 1; version <= 2; version++) {
        ks_context *game =
            menu_game(version == 1 ? FRAMED ", " RULES_AT(1) : FRAMED ", " RULES_AT(2));
        save_json(game, "manual-*", "{}");
        save_json(game, "manual-*", large);
        save_titled(game, "manual-*", large, "Quay");
    }
    ks_context *game = menu_game(FRAMED ", " RULES_AT(1));
    ASSERT_TEXT(problems_of(game), "unloaded unloaded unloaded too_new too_new too_new ");
    ASSERT_TEXT(ks_value_get_text(rows_of(game, "manual-6", 0), "/0/meta/summary/title", NULL),
                "Quay");
    game = menu_game(FRAMED ", 'schema': {'plugin': 'rules', 'version': 2, 'oldest': 2}");
    ASSERT_TEXT(problems_of(game), "invalid invalid invalid unloaded unloaded unloaded ");
}

static void a_listing_shows_a_small_save_that_is_invalid(void)
{
    if (!needs("rules"))
        return;
    ks_context *game = menu_game(FRAMED);
    save_json(game, "manual-*", "[]");
    save_json(game, "manual-*", "1");
    game =
        menu_game(FRAMED ", 'schema': {'plugin': 'rules', 'shape': {'type': ['array', 'object']}}");
    ASSERT_TEXT(problems_of(game), "unloaded invalid ");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_rotation_saves_over_its_oldest_member),
        TEST(a_member_that_is_too_new_is_never_the_victim),
        TEST(a_member_that_is_unreachable_is_never_the_victim),
        TEST(a_member_that_is_locked_is_passed_over),
        TEST(a_damaged_member_is_shown_and_blocks_nothing),
        TEST(saving_over_a_slot_is_no_conflict_and_takes_nothing_over),
        TEST(a_struct_keeps_the_unknown_members_of_its_origin_alone),
        TEST(a_new_manual_slot_takes_the_first_free_number),
        TEST(a_wrong_save_says_why_and_writes_nothing),
        TEST(only_a_family_rotates),
        TEST(continue_finds_the_newest_save_across_families),
        TEST(continue_is_never_the_settings),
        TEST(continue_tells_no_save_from_none_that_loads),
        TEST(continue_takes_a_save_that_is_recovered),
        TEST(continue_does_not_guess_where_no_order_is_kept),
        TEST(order_survives_a_clock_that_is_set_back),
        TEST(order_survives_in_a_store_of_many_chunks),
        TEST(so_does_that_of_a_save_whose_name_is_no_number),
        TEST(continue_warns_of_a_save_that_another_program_has_replaced),
        TEST(a_slip_in_a_pattern_is_no_new_game),
        TEST(order_spans_the_local_stores),
        TEST(order_survives_a_crash_at_any_step_of_a_write),
        TEST(continue_takes_a_plain_slot_that_has_gone_and_is_recovered),
        TEST(the_time_that_a_menu_shows_is_still_the_clocks),
        TEST(a_migration_leaves_the_order_alone),
        TEST(a_label_moves_no_time_and_costs_no_backup),
        TEST(a_handle_carries_on_after_its_own_label),
        TEST(a_label_from_another_handle_is_no_conflict),
        TEST(a_label_hides_no_conflict_and_no_unsaved_value),
        TEST(a_label_needs_a_save_with_room_for_it),
        TEST(a_listing_shows_a_save_of_any_size_that_is_too_new),
        TEST(a_listing_shows_a_small_save_that_is_invalid),
    };
    return STORES_RUN(tests);
}
