#include "support.h"

/* Each step leaves a mark that would show if it ran twice. */
#define STEPS                                                                                      \
    "'version': 3, 'migrations': [{'to': 2, 'do': [{'convert': '/n', 'multiply': 10}]},"           \
    " {'to': 3, 'do': [{'convert': '/n', 'offset': 1}]}]"

static void each_save_takes_the_steps_that_it_has_not_had(void)
{
    ASSERT_JSON(loaded(load_with(STEPS, "{'$version': 1, 'n': 1}")), "{'$version': 3, 'n': 11}");
    ASSERT_JSON(loaded(load_with(STEPS, "{'$version': 2.0, 'n': 1}")), "{'$version': 3, 'n': 2}");
    ks_slot *slot = load_with(STEPS, "{'$version': 3, 'n': 1}");
    ASSERT_JSON(loaded(slot), "{'$version': 3, 'n': 1}");
    ASSERT_JSON(ks_slot_changes(slot), "[]");
}

static void a_migration_is_stored_once_and_pins_the_old_save(void)
{
    ks_slot *slot = load_with(STEPS ", 'version_at': '/meta/v'", "{'meta': {'v': 1}, 'n': 1}");
    ASSERT_JSON(stored(), "{'meta': {'v': 1}, 'n': 1}");
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(loaded(slot), "{'meta': {'v': 3}, 'n': 11}");
    ASSERT_JSON(ks_slot_changes(slot), "[]");

    ks_value *history;
    ASSERT_OK(ks_history_list(slot, &history, &failure));
    CU_ASSERT(ks_value_get_bool(fixture_keep(history), "/0/pinned", false));
}

static void an_older_build_leaves_a_newer_save_alone(void)
{
    ASSERT_OK(
        ks_slot_commit(fixture_slot(game_with(STEPS), "save"), fixture_json("{'n': 1}"), &failure));
    ks_span before = scratch_read("save.json");

    ks_slot *slot = fixture_slot(game_with("'version': 2"), "save");
    ASSERT_REFUSED(slot, KS_TOO_NEW, "version 3 is newer than this game's, which is 2");
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_PROTECTED, "");
    ASSERT_FAILS(ks_slot_set(slot, "/n", ks_value_new_i64(0), &failure), KS_PROTECTED, "");
    ASSERT_BYTES(scratch_read("save.json"), before);
}

static void rules_with_no_version_leave_a_later_releases_save_alone(void)
{
    ks_slot *slot = load_with("'shape': true", "{'n': 500, '$version': 2}");
    ASSERT_REFUSED(slot, KS_TOO_NEW, "version 2 is newer");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'n': 501}"), &failure), KS_PROTECTED, "");
    ASSERT_JSON(stored(), "{'n': 500, '$version': 2}");
    ASSERT_REFUSED(load_with("'sections': {'at': '/mods', 'rules': {'fishing': {}}}",
                             "{'mods': {'fishing': {'$version': 2}}}"),
                   KS_TOO_NEW, "/mods/fishing");

    slot = load_with("'shape': true", "{'n': 5, '$version': 1}");
    ASSERT_JSON(loaded(slot), "{'n': 5, '$version': 1}");
    ASSERT_FAILS(ks_slot_set(slot, "/$version", ks_value_new_i64(2), &failure), KS_INVALID,
                 "version 2");
}

static void a_version_that_the_shape_lists_is_the_games_own(void)
{
    ks_slot *slot = load_with("'shape': {'properties': {'$version': true}}", "{'$version': 7}");
    ASSERT_JSON(loaded(slot), "{'$version': 7}");
    ASSERT_OK(ks_slot_set(slot, "/$version", ks_value_new_i64(8), &failure));
}

static void version_1_adopts_the_saves_from_before_it(void)
{
    ASSERT_JSON(loaded(load_with("'version': 1", "{'n': 1}")), "{'n': 1, '$version': 1}");
    ASSERT_JSON(loaded(load_with("'sections': {'at': '/mods', 'rules': {'a': {'version': 1}}}",
                                 "{'mods': {'a': {}}}")),
                "{'mods': {'a': {'$version': 1}}}");

    /* These rules say that a save has its version elsewhere, or that it may be of version 0. */
    const char *others[] = {"'version_at': '/v'", "'oldest': 0",
                            "'migrations': [{'to': 1, 'do': []}]"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        ASSERT_REFUSED(load_with(scratch_format("'version': 1, %s", others[i]), "{'n': 1}"),
                       KS_INVALID, "\"unversioned\"");
}

static void a_save_with_no_version_loads_only_if_it_is_adopted(void)
{
    ASSERT_REFUSED(load_with(STEPS, "{'n': 1}"), KS_INVALID, "\"unversioned\"");
    ASSERT_JSON(loaded(load_with(STEPS ", 'unversioned': 2", "{'n': 1}")),
                "{'$version': 3, 'n': 2}");
    ASSERT_JSON(loaded(load_with("'version': 1, 'unversioned': 0, 'migrations': [{'to': 1, 'do':"
                                 " [{'remove': '/n'}]}]",
                                 "{'n': 1}")),
                "{'$version': 1}");

    ks_slot *slot = load_with(STEPS ", 'unversioned': 3", "{'n': 1}");
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(stored(), "{'$version': 3, 'n': 1}");
}

static void a_version_that_cannot_be_reached_is_refused(void)
{
    const char *gap = "'version': 3, 'migrations': [{'to': 3, 'do': []}]";
    ASSERT_REFUSED(load_with(gap, "{'$version': 1}"), KS_INVALID, "from version 1 to 2");
    ASSERT_JSON(loaded(load_with(gap, "{'$version': 2}")), "{'$version': 3}");
    ASSERT_REFUSED(load_with(STEPS ", 'oldest': 2", "{'$version': 1}"), KS_INVALID, "too old");
    ASSERT_REFUSED(load_with(STEPS, "{'$version': '2'}"), KS_INVALID, "whole number");
    ASSERT_REFUSED(load_with(STEPS, "{'$version': -1}"), KS_INVALID, "whole number");
    ASSERT_REFUSED(load_with(STEPS, "{'$version': 18446744073709551615}"), KS_TOO_NEW, "newer");
}

static void a_value_of_another_version_is_not_written(void)
{
    ks_slot *slot = fixture_slot(game_with(STEPS ", 'version_at': '/v'"), "save");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'v': 1, 'n': 1}"), &failure), KS_INVALID,
                 "only version 3 can be written, but /v");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("[1]"), &failure), KS_INVALID, "no room for /v");
    ASSERT_OK(ks_slot_import(slot, ks_span_of("{\"v\": 1, \"n\": 1}"), 0, &failure));
    ASSERT_JSON(stored(), "{'v': 3, 'n': 11}");
}

static void a_version_is_found_after_the_rules_give_it_a_place(void)
{
    ks_slot *slot =
        load_with(STEPS ", 'version_at': '/v', 'unversioned': 1", "{'$version': 3, 'n': 1}");
    ASSERT_JSON(loaded(slot), "{'v': 3, 'n': 1}");
}

static void the_version_is_not_counted_among_the_members(void)
{
    const char *rules = "'version': 1, 'shape': {'maxProperties': 1}";
    ASSERT_JSON(loaded(load_with(rules, "{'a': 1, '$version': 1}")), "{'a': 1, '$version': 1}");
    ASSERT_REFUSED(load_with(rules, "{'a': 1, 'b': 2, '$version': 1}"), KS_INVALID, "members: 2");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_save_takes_the_steps_that_it_has_not_had),
        TEST(a_migration_is_stored_once_and_pins_the_old_save),
        TEST(an_older_build_leaves_a_newer_save_alone),
        TEST(rules_with_no_version_leave_a_later_releases_save_alone),
        TEST(a_version_that_the_shape_lists_is_the_games_own),
        TEST(version_1_adopts_the_saves_from_before_it),
        TEST(a_save_with_no_version_loads_only_if_it_is_adopted),
        TEST(a_version_that_cannot_be_reached_is_refused),
        TEST(a_value_of_another_version_is_not_written),
        TEST(a_version_is_found_after_the_rules_give_it_a_place),
        TEST(the_version_is_not_counted_among_the_members),
    };
    return SUITE_RUN("rules: versions", tests);
}
