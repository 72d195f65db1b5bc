#include "support.h"

#define FISHING                                                                                    \
    "{'version': 2, 'migrations': [{'to': 2, 'do': [{'convert': '/caught', 'multiply': 10}]}],"    \
    " 'shape': {'properties': {'caught': {'minimum': 0}, 'rod': {'default': 'cane'}}}}"
#define SECTIONS "'sections': {'at': '/mods', 'enabled': 'mods', 'rules': {'fishing': " FISHING "}}"

static ks_slot *open_with_mods(const char *rules, const char *mods)
{
    ks_context *game = game_with(rules);
    provide(game, "mods", mods);
    return fixture_slot(game, "save");
}

static void a_section_has_a_version_of_its_own(void)
{
    store("{'$version': 7, 'mods': {'fishing': {'$version': 1, 'caught': 2}}}");
    ks_slot *slot = open_with_mods("'version': 7, " SECTIONS, "['fishing', 'plain']");
    ASSERT_JSON(
        loaded(slot),
        "{'$version': 7, 'mods': {'fishing': {'$version': 2, 'caught': 20, 'rod': 'cane'}}}");
    ASSERT_JSON(ks_value_at(ks_slot_changes(slot), 0),
                "{'change': 'migrate', 'at': '/mods/fishing', 'from': 1, 'to': 2}");
    ASSERT_FAILS(ks_slot_set(slot, "/mods/fishing/caught", ks_value_new_i64(-1), &failure),
                 KS_INVALID, "/mods/fishing/caught: must be at least 0");
}

static void a_new_section_is_stamped_when_it_is_written(void)
{
    ks_slot *slot = open_with_mods(SECTIONS, "['fishing']");
    ASSERT_OK(ks_slot_set(slot, "/mods/fishing/caught", ks_value_new_i64(1), &failure));
    ASSERT_JSON(stored(), "{'mods': {'fishing': {'$version': 2, 'caught': 1, 'rod': 'cane'}}}");
}

static void a_section_with_a_default_is_made(void)
{
    ks_slot *slot = load_with("'sections': {'at': '/a/b', 'rules': {'pets': {'version': 4,"
                              " 'shape': {'default': {}, 'properties': {'n': {'default': 0}}}}}}",
                              "{}");
    ASSERT_JSON(loaded(slot), "{'a': {'b': {'pets': {'$version': 4, 'n': 0}}}}");
    CU_ASSERT_EQUAL(ks_value_count(ks_slot_changes(slot)), 1);
}

static void a_newer_section_is_too_new_only_while_it_is_known(void)
{
    store("{'mods': {'fishing': {'$version': 3}}}");
    ASSERT_REFUSED(open_with_mods(SECTIONS, "['fishing']"), KS_TOO_NEW, "/mods/fishing: version 3");
    ASSERT_VALUE(loaded(open_with_mods(SECTIONS, "[]")), stored());
}

static void a_mod_switched_off_and_on_keeps_its_data(void)
{
    const char *data = "{'$version':2,'rod':'old','seed':18446744073709551615,'n':1.0}";
    const char *release_2 =
        "'version': 2, 'migrations': [{'to': 2, 'do': [{'remove': '/*/*/seed'},"
        " {'convert': '/*/fishing/n', 'multiply': 2}, {'add': '/mods/*/x', 'value': 1}]}],"
        " 'content': {'rods': []}, 'shape': {'additionalProperties': {'maxProperties': 0}},"
        " 'references': [{'values': '/*/*/rod', 'in': 'rods', 'if_stale': 'prune'}], " SECTIONS;
    ASSERT_OK(ks_slot_set(open_with_mods("'version': 1, " SECTIONS, "['fishing']"), "/mods/fishing",
                          ks_value_retain(fixture_json(data)), &failure));

    ASSERT_OK(ks_slot_set(open_with_mods(release_2, "[]"), "/day", ks_value_new_i64(2), &failure));
    CU_ASSERT_EQUAL(ks_value_get_i64(stored(), "/$version", 0), 2);

    const ks_value *value = loaded(open_with_mods(release_2, "['fishing']"));
    ASSERT_TEXT(fixture_show(ks_value_get(value, "/mods/fishing")), data);
}

static void a_section_enabled_during_play_needs_a_reload(void)
{
    store("{'mods': {'fishing': {'$version': 1, 'caught': 2}}}");
    ks_context *game = game_with(SECTIONS);
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_VALUE(loaded(slot), stored());
    ASSERT_HOLDS(warnings_of(slot), "/mods: no section was migrated");

    provide(game, "mods", "['fishing']");
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_INVALID,
                 "/mods/fishing: only version 2 can be written");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_value_get(loaded(slot), "/mods/fishing/caught"), "20");
}

static void a_mod_can_bring_its_own_rules(void)
{
    const char *rules = "'content': {'fish': ['cod']}, 'sections': {'at': '/m', 'enabled': 'mods'}";
    store("{'m': {'a': {'$version': 1, 'caught': 2}, 'b': ['cod', 'eel', 'gone'], 'c': 1}}");
    ks_slot *slot = open_with_mods(
        rules, "{'a': " FISHING ", 'c': true, 'b': {'content': {'more': ['eel']},"
               " 'references': [{'values': '/*', 'in': ['fish', 'more'], 'if_stale': 'prune'}]}}");
    ASSERT_JSON(loaded(slot), "{'m': {'a': {'$version': 2, 'caught': 20, 'rod': 'cane'},"
                              " 'b': ['cod', 'eel'], 'c': 1}}");

    ks_context *game = game_with(rules);
    ks_slot *opened = fixture_slot(game, "save");
    provide(game, "mods", "{'a': {'verison': 1}}");
    ASSERT_FAILS(ks_slot_reload(opened, &failure), KS_CONFIG,
                 "/provided/mods/a/verison: unknown key \"verison\"; did you mean \"version\"?");
}

static void unknown_sections_are_listed_and_purged(void)
{
    store("{'mods': {'a': 1, 'plain': 2, 'b': 3, 'c': 4}}");
    ks_slot *slot = open_with_mods(SECTIONS, "['plain']");
    ks_value *view;
    ASSERT_OK(ks_slot_view(slot, NULL, &view, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(view), "unknown_sections"), "['a', 'b', 'c']");

    ASSERT_OK(ks_slot_act(slot, "purge", fixture_json("{'sections': ['b']}"), &failure));
    ASSERT_JSON(stored(), "{'mods': {'a': 1, 'plain': 2, 'c': 4}}");
    ASSERT_OK(ks_slot_act(slot, "purge", NULL, &failure));
    ASSERT_JSON(stored(), "{'mods': {'plain': 2}}");
}

static void a_doubtful_purge_removes_nothing(void)
{
    const char *wrong[][2] = {
        {"{'sections': ['a', 'plain']}", "/mods/plain: is a known section"},
        {"{'sections': ['a', 'z']}", "no section \"z\""},
        {"{'section': ['a']}", "\"sections\", an array"},
        {"{'sections': 'a'}", "\"sections\", an array"},
    };
    ks_slot *unaware = load_with(SECTIONS, "{'mods': {'a': 1, 'plain': 2}}");
    ASSERT_FAILS(ks_slot_act(unaware, "purge", NULL, &failure), KS_INVALID, "was not provided");

    ks_slot *slot = open_with_mods(SECTIONS, "['plain']");
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_FAILS(ks_slot_act(slot, "purge", fixture_json(wrong[i][0]), &failure), KS_INVALID,
                     wrong[i][1]);
    ASSERT_JSON(stored(), "{'mods': {'a': 1, 'plain': 2}}");
}

static ks_status forget_mods(void *user, ks_value **value, ks_error **err)
{
    return ks_value_unset(value, "/mods", err);
}

static void a_migration_that_drops_an_unknown_section_warns(void)
{
    const char *changes[] = {"{'remove': '/mods'}", "{'remove': '/mods/a'}", "{'call': 'forget'}"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        store("{'$version': 1, 'mods': {'a': 1, 'plain': 2}}");
        ks_context *game = game_with(scratch_format(
            "'version': 2, 'migrations': [{'to': 2, 'do': [%s]}], " SECTIONS, changes[i]));
        provide(game, "mods", "['plain']");
        ASSERT_OK(ks_context_provide_function(game, "forget", forget_mods, NULL, &failure));
        ks_slot *slot = fixture_slot(game, "save");
        ASSERT_JSON(fixture_keep(ks_slot_take_warnings(slot)),
                    "['/mods/a: the unknown section \\'a\\' was dropped']");
    }
}

static void a_migration_that_renames_an_unknown_section_does_not_warn(void)
{
    store("{'$version': 1, 'mods': {'a': 1}}");
    ks_slot *slot = open_with_mods("'version': 2, 'migrations': [{'to': 2, 'do':"
                                   " [{'rename_keys': '/mods', 'ids': {'a': 'b'}}]}], " SECTIONS,
                                   "[]");
    ASSERT_JSON(ks_value_get(loaded(slot), "/mods"), "{'b': 1}");
    ASSERT_TEXT(warnings_of(slot), "[]");
}

static void an_empty_array_serves_as_no_sections_or_an_empty_one(void)
{
    const char *rules = "'sections': {'at': '/mods', 'rules': {'a': {'version': 1,"
                        " 'unversioned': 1, 'shape': {'default': {}}}}}";
    ASSERT_JSON(loaded(load_with(rules, "{'mods': []}")), "{'mods': {'a': {'$version': 1}}}");
    ASSERT_JSON(loaded(load_with(rules, "{'mods': {'a': []}}")),
                "{'mods': {'a': {'$version': 1}}}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_section_has_a_version_of_its_own),
        TEST(a_new_section_is_stamped_when_it_is_written),
        TEST(a_section_with_a_default_is_made),
        TEST(a_newer_section_is_too_new_only_while_it_is_known),
        TEST(a_mod_switched_off_and_on_keeps_its_data),
        TEST(a_section_enabled_during_play_needs_a_reload),
        TEST(a_mod_can_bring_its_own_rules),
        TEST(unknown_sections_are_listed_and_purged),
        TEST(a_doubtful_purge_removes_nothing),
        TEST(a_migration_that_drops_an_unknown_section_warns),
        TEST(a_migration_that_renames_an_unknown_section_does_not_warn),
        TEST(an_empty_array_serves_as_no_sections_or_an_empty_one),
    };
    return SUITE_RUN("rules: sections", tests);
}
