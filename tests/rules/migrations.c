#include "support.h"

static const char *one_step(const char *changes)
{
    return scratch_format("'version': 2, 'unversioned': 1, 'migrations': [{'to': 2, 'do': [%s]}]",
                          changes);
}

static const ks_value *without_version(const ks_slot *slot)
{
    ks_value *value = ks_value_retain(loaded(slot));
    CU_ASSERT_EQUAL(ks_value_get_i64(value, "/$version", 0), 2);
    ks_value_unset(&value, "/$version", NULL);
    return fixture_keep(value);
}

#define ASSERT_MIGRATES(changes, before, after)                                                    \
    ASSERT_JSON(without_version(load_with(one_step(changes), before)), after)
#define ASSERT_STOPS(changes, before, words)                                                       \
    ASSERT_REFUSED(load_with(one_step(changes), before), KS_INVALID, words)

static void notes_of_removed_defaults_follow_a_move_and_a_renaming(void)
{
    ASSERT_MIGRATES(
        "{'move': '/bag', 'to': '/p/bag'}, {'rename_keys': '/p/bag', 'ids': {'a': 'b'}}",
        "{'bag': {}, '$removed': {'bag': {'a': null}}}",
        "{'p': {'bag': {}}, '$removed': {'p': {'bag': {'b': null}}}}");
    ASSERT_MIGRATES("{'move': '/a', 'to': '/b'}, {'convert': '/*', 'multiply': 2}",
                    "{'c': 1, '$removed': {'a': null, 'b': null}}",
                    "{'c': 2, '$removed': {'a': null, 'b': null}}");
}

static void a_move_takes_a_value_to_its_new_place(void)
{
    ASSERT_MIGRATES("{'move': '/gold', 'to': '/player/gold'}", "{'gold': 3}",
                    "{'player': {'gold': 3}}");
    ASSERT_MIGRATES("{'move': '/gold', 'to': '/player/gold'}", "{'other': 3}", "{'other': 3}");
    ASSERT_MIGRATES("{'move': '/p/*/hp', 'to': '/p/*/s/health'}", "{'p': [{'hp': 1}, {}, 7]}",
                    "{'p': [{'s': {'health': 1}}, {}, 7]}");
    ASSERT_MIGRATES("{'move': '/a~1b', 'to': '/bag/-'}", "{'a/b': 2, 'bag': [1]}",
                    "{'bag': [1, 2]}");
    ASSERT_MIGRATES("{'move': '/p/0', 'to': '/leader'}", "{'p': [1, 2]}",
                    "{'p': [2], 'leader': 1}");
}

static void every_change_goes_through_a_map_by_its_keys(void)
{
    const char *levels = "{'l': {'$map': [[1, {'n': 1}], [3, {'n': 2}]]}}";
    ASSERT_MIGRATES("{'move': '/l/*/n', 'to': '/l/*/m'}, {'convert': '/l/3/m', 'multiply': 5}",
                    levels, "{'l': {'$map': [[1, {'m': 1}], [3, {'m': 10}]]}}");
    ASSERT_MIGRATES("{'move': '/l/1/n', 'to': '/l/-4/n'}, {'remove': '/l/1'}", levels,
                    "{'l': {'$map': [[3, {'n': 2}], [-4, {'n': 1}]]}}");
    ASSERT_MIGRATES("{'add': '/l/3/n', 'value': 0}, {'add': '/l/best', 'value': 0},"
                    "{'rename_keys': '/l', 'ids': {'1': 2}}",
                    levels, "{'l': {'$map': [[2, {'n': 1}], [3, {'n': 2}], ['best', 0]]}}");
    ASSERT_STOPS("{'move': '/l/1', 'to': '/l/3'}", levels, "/l/3: is already taken");
    ASSERT_MIGRATES("{'move': '/gold', 'to': '/coins'}",
                    "{'$map': [[1, 'sword'], ['gold', 500]], '$version': 1}",
                    "{'$map': [[1, 'sword'], ['coins', 500]]}");
    ASSERT_MIGRATES("{'move': '/l/1', 'to': '/first'}", "{'l': {'$map': [[1, 2], ['a', 3]]}}",
                    "{'l': {'a': 3}, 'first': 2}");
}

static void a_shape_and_a_reference_go_through_a_map_too(void)
{
    const char *rules = "'version': 2, 'content': {'ids': [1, 'gold']}, 'references': [{'keys': "
                        "'/bag', 'in': 'ids', 'if_stale': 'prune'}], 'shape': {'properties': {"
                        "'bag': {'properties': {'gold': {'default': 0}}, "
                        "'additionalProperties': {'minimum': 1}}}}";
    ASSERT_JSON(
        without_version(load_with(rules, "{'$version': 2, 'bag': {'$map': [[1, 1], [2, 1]]}}")),
        "{'bag': {'$map': [[1, 1], ['gold', 0]]}}");
    ASSERT_REFUSED(load_with(rules, "{'$version': 2, 'bag': {'$map': [[1, 0]]}}"), KS_INVALID,
                   "/bag/1: must be at least 1");
}

static void a_move_can_wrap_and_unwrap(void)
{
    ASSERT_MIGRATES("{'move': '/bag/*', 'to': '/bag/*/id'}", "{'bag': ['a', 'b']}",
                    "{'bag': [{'id': 'a'}, {'id': 'b'}]}");
    ASSERT_MIGRATES("{'move': '', 'to': '/old'}", "{'$version': 1, 'a': 1}", "{'old': {'a': 1}}");
    ASSERT_MIGRATES("{'move': '', 'to': '/scores'}", "[1, 2]", "{'scores': [1, 2]}");
    ASSERT_MIGRATES("{'move': '/gold/n', 'to': '/gold'}", "{'gold': {'n': 3}}", "{'gold': 3}");
    ASSERT_STOPS("{'move': '/gold/n', 'to': '/gold'}", "{'gold': {'n': 3, 'bank': 9}}",
                 "/gold: is already taken");
}

static void a_collision_refuses_the_save_unless_the_change_settles_it(void)
{
    ASSERT_STOPS("{'move': '/a', 'to': '/b'}", "{'a': 1, 'b': 1}",
                 "migrating to version 2: /b: is already taken");
    ASSERT_STOPS("{'move': '/a', 'to': '/b/c'}", "{'a': 1, 'b': 2}", "no room for /b/c");
    ASSERT_STOPS("{'rename_keys': '/i', 'ids': {'a': 'b'}}", "{'i': {'a': 1, 'b': 2}}",
                 "/i/b: is already taken");
    ASSERT_STOPS("{'move': '/a', 'to': '/b', 'if_taken': 'sum'}", "{'a': 1, 'b': 'x'}",
                 "no exact sum");
    ASSERT_MIGRATES("{'move': '/a', 'to': '/b', 'if_taken': 'sum'}", "{'a': 1, 'b': 2}",
                    "{'b': 3}");
    ASSERT_MIGRATES("{'rename_keys': '', 'ids': {'a': 'c', 'b': 'c'}, 'if_taken': 'sum'}",
                    "{'a': 1, 'b': 2, 'c': 4}", "{'c': 7}");
}

static void keep_and_replace_do_not_depend_on_the_order_of_members(void)
{
    const char *keep = "{'rename_keys': '', 'ids': {'a': 'b'}, 'if_taken': 'keep'}";
    const char *replace = "{'rename_keys': '', 'ids': {'a': 'b'}, 'if_taken': 'replace'}";
    ASSERT_MIGRATES(keep, "{'a': 1, 'b': 2}", "{'b': 2}");
    ASSERT_MIGRATES(keep, "{'b': 2, 'a': 1}", "{'b': 2}");
    ASSERT_MIGRATES(replace, "{'a': 1, 'b': 2}", "{'b': 1}");
    ASSERT_MIGRATES(replace, "{'b': 2, 'a': 1}", "{'b': 1}");
}

static void a_value_that_loses_a_collision_is_reported(void)
{
    ks_slot *slot = load_with(one_step("{'move': '/a', 'to': '/b', 'if_taken': 'replace'}"),
                              "{'a': 1, 'b': 2}");
    ASSERT_HOLDS(warnings_of(slot), "/b: two values met here");
    ASSERT_JSON(ks_value_at(ks_slot_changes(slot), 2), "{'change': 'drop', 'at': '/b', 'from': 2}");
}

static void remove_and_add_reach_every_match(void)
{
    ASSERT_MIGRATES("{'remove': '/p/*/tmp'}, {'remove': '/log/*'}, {'remove': '/none/x'}",
                    "{'p': {'a': {'tmp': 1, 'b': 2}, 'c': {}}, 'log': [1, 2]}",
                    "{'p': {'a': {'b': 2}, 'c': {}}, 'log': []}");
    ASSERT_MIGRATES("{'add': '/p/*/mind/mood', 'value': 'calm'}",
                    "{'p': [{}, {'mind': {'mood': 'sad'}}, null, {'mind': null}]}",
                    "{'p': [{'mind': {'mood': 'calm'}}, {'mind': {'mood': 'sad'}}, null,"
                    " {'mind': null}]}");
    ASSERT_MIGRATES("{'add': '/p/0/mood', 'value': 1}, {'add': '/p/-', 'value': 2}", "{'p': []}",
                    "{'p': [2]}");
}

static void renames_happen_at_once_and_keep_the_order(void)
{
    ks_slot *slot =
        load_with(one_step("{'rename_keys': '/i', 'ids': {'a': 'b', 'b': 'a', '7': 8}}"),
                  "{'i': {'a': 1, 'z': 0, 'b': 2, '7': 3}}");
    ASSERT_TEXT(fixture_show(ks_value_get(loaded(slot), "/i")), "{'b':1,'z':0,'a':2,'8':3}");
    ASSERT_MIGRATES("{'rename_values': '/v/*', 'ids': {'a': 'b', 'b': 'c', '7': 'seven'}}",
                    "{'v': ['a', 'b', 7, 7.0, null, 'z']}",
                    "{'v': ['b', 'c', 'seven', 'seven', null, 'z']}");
}

static void a_change_that_meets_the_wrong_kind_refuses_the_save(void)
{
    ASSERT_STOPS("{'rename_values': '/v', 'ids': {'a': 'b'}}", "{'v': ['a']}", "ends in /*");
    ASSERT_STOPS("{'rename_keys': '/v', 'ids': {'a': 'b'}}", "{'v': ['a']}", "/v: is an array");
    ASSERT_STOPS("{'convert': '/v', 'multiply': 2}", "{'v': '1'}", "/v: is a string");
}

static const struct conversion {
    const char *terms, *before, *after; /* A NULL `after` is a refusal. */
} conversions[] = {
    {"'multiply': 1000", "12", "12000"},
    {"'multiply': 1000.0", "12", "12000"},
    {"'multiply': 1000", "0.5", "500.0"},
    {"'multiply': 1000", "null", "null"},
    {"'divide': 1000", "2000", "2"},
    {"'divide': 1000", "1500", "1.5"},
    {"'multiply': 9, 'divide': 5, 'offset': 32", "-40", "-40"},
    {"'multiply': -1", "0", "0"},
    {"'offset': 5", "-5", "0"},
    {"'multiply': 0.5, 'round': 'nearest'", "5", "3"},
    {"'multiply': 0.5, 'round': 'nearest'", "-5", "-2"},
    {"'divide': 2, 'round': 'nearest'", "5", "3"},
    {"'divide': 2, 'round': 'nearest'", "-5", "-2"},
    {"'divide': 2, 'round': 'down'", "-5", "-3"},
    {"'divide': -2, 'round': 'up'", "5", "-2"},
    {"'divide': 2, 'round': 'up'", "5", "3"},
    {"'round': 'up'", "-0.5", "0"},
    {"'round': 'down'", "1e300", NULL},
    {"'multiply': 1e300", "1e300", NULL},
    {"'multiply': 2", "9007199254740993", "18014398509481986"},
    {"'multiply': 2", "9223372036854775807", "18446744073709551614"},
    {"'multiply': 2, 'divide': 3", "18446744073709551615", "12297829382473034410"},
    {"'divide': 10, 'round': 'down'", "18446744073709551615", "1844674407370955161"},
    {"'multiply': -1", "-9223372036854775808", "9223372036854775808"},
    {"'multiply': -1", "9223372036854775808", "-9223372036854775808"},
    {"'offset': 1", "18446744073709551615", NULL},
    {"'offset': -1", "-9223372036854775808", NULL},
    {"'multiply': 2", "18446744073709551615", NULL},
    {"'multiply': 0.5", "9007199254740993", NULL},
    {"'divide': 2", "9007199254740993", NULL},
};

static void a_conversion_is_exact_or_refused(void)
{
    for (size_t i = 0; i < sizeof conversions / sizeof *conversions; i++) {
        const char *change = scratch_format("{'convert': '/n', %s}", conversions[i].terms);
        const char *before = scratch_format("{'n': %s}", conversions[i].before);
        if (conversions[i].after)
            ASSERT_MIGRATES(change, before, scratch_format("{'n': %s}", conversions[i].after));
        else
            ASSERT_STOPS(change, before, "/n: would overflow or lose digits");
    }
}

#define EXTREMES                                                                                   \
    "[9007199254740993, -9223372036854775808, 9223372036854775807, 18446744073709551615, 1, 1.0]"

static void integers_of_64_bits_pass_through_every_change(void)
{
    ASSERT_MIGRATES("{'move': '/a', 'to': '/o/a'}, {'rename_keys': '/o', 'ids': {'a': 'b'}},"
                    "{'convert': '/o/b/*', 'multiply': 1}, {'add': '/c', 'value': " EXTREMES "},"
                    "{'rename_values': '/o/b/*', 'ids': {'9007199254740992': 0}},"
                    "{'rename_values': '/id', 'ids': {'18446744073709551615': 9007199254740993}}",
                    "{'a': " EXTREMES ", 'id': 18446744073709551615}",
                    "{'o': {'b': " EXTREMES "}, 'c': " EXTREMES ", 'id': 9007199254740993}");
}

static void every_effect_is_listed(void)
{
    ks_slot *slot = load_with(
        one_step("{'move': '/a', 'to': '/b'}, {'remove': '/c'}, {'add': '/d', 'value': 4},"
                 "{'rename_keys': '/k', 'ids': {'x': 'y'}}, {'convert': '/b', 'multiply': 2},"
                 "{'rename_values': '/v', 'ids': {'x': 'y'}}"),
        "{'a': 1, 'c': 3, 'k': {'x': 0}, 'v': 'x'}");
    ASSERT_JSON(ks_slot_changes(slot),
                "[{'change': 'migrate', 'at': '', 'from': 1, 'to': 2},"
                " {'change': 'move', 'at': '/a', 'from': '/a', 'to': '/b'},"
                " {'change': 'drop', 'at': '/c', 'from': 3},"
                " {'change': 'add', 'at': '/d', 'to': 4},"
                " {'change': 'rename', 'at': '/k/x', 'from': 'x', 'to': 'y'},"
                " {'change': 'convert', 'at': '/b', 'from': 1, 'to': 2},"
                " {'change': 'rename', 'at': '/v', 'from': 'x', 'to': 'y'}]");
}

static ks_status level_from_xp(void *user, ks_value **hero, ks_error **err)
{
    int64_t level = ks_value_get_i64(*hero, "/xp", 0) / 100;
    ks_status status = ks_value_unset(hero, "/xp", err);
    return status == KS_OK ? ks_value_set_i64(hero, "/level", level, err) : status;
}

static ks_slot *load_with_function(const char *json)
{
    ks_context *game = game_with(one_step("{'call': 'level', 'at': '/party/*'}"));
    ASSERT_OK(ks_context_provide_function(game, "level", level_from_xp, NULL, &failure));
    store(json);
    return fixture_slot(game, "save");
}

static void a_function_does_what_data_cannot(void)
{
    ks_slot *slot = load_with_function("{'party': [{'xp': 250}]}");
    ASSERT_JSON(without_version(slot), "{'party': [{'level': 2}]}");
    ASSERT_HOLDS(fixture_show(ks_slot_changes(slot)), "'at':'/party/0/level','to':2");
}

static ks_status start_afresh(void *user, ks_value **save, ks_error **err)
{
    bool saw = ks_object_get(*save, "$removed") != NULL;
    ks_member members[] = {{"saw", ks_value_new_bool(saw)}};
    return ks_value_set(save, "", ks_value_new_members(members, 1), err);
}

static void a_function_neither_sees_nor_loses_the_notes_of_removed_defaults(void)
{
    ks_context *game = game_with(one_step("{'call': 'afresh', 'at': '/in'}, {'call': 'afresh'}"));
    ASSERT_OK(ks_context_provide_function(game, "afresh", start_afresh, NULL, &failure));
    store("{'in': {'$removed': 1}, '$removed': {'key': null}}");
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_JSON(without_version(slot), "{'saw': false, '$removed': {'key': null}}");
    ASSERT_HOLDS(fixture_show(ks_slot_changes(slot)), "'at':'/in/saw','to':true");
}

static void a_function_that_misses_a_place_does_not_make_the_save_missing(void)
{
    ASSERT_REFUSED(load_with_function("{'party': [{}]}"), KS_INVALID,
                   "/party/0: calling \"level\"");
}

static void a_save_that_needs_an_unregistered_function_is_protected(void)
{
    ks_slot *slot = load_with(one_step("{'call': 'level'}"), "{'a': 1}");
    ASSERT_REFUSED(slot, KS_CONFIG, "level");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_PROTECTED, "");
}

static void after_a_failing_step_the_file_is_unchanged_and_the_next_load_works(void)
{
    const char *renames = "{'rename_values': '/home', 'ids': {'hut': 'cabin'}},"
                          "{'rename_keys': '/built', 'ids': {'hut': 'cabin'}}";
    const char *old = "{'home': 'hut', 'built': {'hut': 1, 'cabin': 2}}";
    ks_slot *slot = load_with(one_step(renames), old);
    ASSERT_REFUSED(slot, KS_INVALID, "/built/cabin");
    ASSERT_JSON(ks_slot_value(slot), "{'$version': 2}");
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_PROTECTED, "");
    ASSERT_BYTES(scratch_read("save.json"), ks_span_of(fixture_quote(old)));

    store("{'home': 'hut', 'built': {'hut': 1}}");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(without_version(slot), "{'home': 'cabin', 'built': {'cabin': 1}}");
}

static void a_product_may_pass_64_bits_on_its_way(void)
{
    const char *rules =
        "'version': 2, 'unversioned': 1, 'migrations': [{'to': 2, 'do': [{'convert': '/*', "
        "'multiply': 1000000000, 'divide': 30000000000, 'round': 'down'}]}]";
    ASSERT_JSON(loaded(load_with(rules, "{'a': 29000000000, 'b': 18446744073709551615}")),
                "{'a': 966666666, 'b': 614891469123651720, '$version': 2}");
}

static void changes_past_ten_thousand_are_counted(void)
{
    ks_buffer save = {0};
    ks_buffer_format(&save, "{'tiles': [0");
    for (int i = 1; i < 12000; i++)
        ks_buffer_format(&save, ", 0");
    ks_buffer_format(&save, "], 'old': 1}");
    ks_slot *slot = load_with("'version': 2, 'unversioned': 1, 'migrations': [{'to': 2, 'do': "
                              "[{'convert': '/tiles/*', 'offset': 1}, {'remove': '/old'}]}]",
                              ks_buffer_text(&save));
    ks_buffer_free(&save);
    const ks_value *changes = ks_slot_changes(slot);
    CU_ASSERT_EQUAL(ks_value_count(changes), 10002);
    ASSERT_JSON(ks_value_at(changes, 10000), "{'change': 'convert', 'at': '', 'more': 2001}");
    ASSERT_JSON(ks_value_at(changes, 10001), "{'change': 'drop', 'at': '', 'more': 1}");
}

static void an_empty_array_serves_as_an_empty_object(void)
{
    ASSERT_MIGRATES("{'rename_keys': '/i/*', 'ids': {'a': 'b'}}", "{'i': [[], {'a': 1}]}",
                    "{'i': [{}, {'b': 1}]}");
    ASSERT_MIGRATES("{'add': '/p/q/r', 'value': 1}", "{'p': []}", "{'p': {'q': {'r': 1}}}");
    ASSERT_MIGRATES("{'move': '/a', 'to': '/p/0/a'}", "{'a': 1, 'p': [[]]}", "{'p': [{'a': 1}]}");
    ASSERT_STOPS("{'add': '/p/q', 'value': 1}", "{'p': [1]}", "no room for /p/q");
    ASSERT_STOPS("{'move': '/a', 'to': '/p/3'}", "{'a': 1, 'p': []}", "no room for /p/3");

    ks_slot *slot = load_with(one_step("{'add': '/p/q', 'value': 1}"), "{'p': []}");
    ASSERT_JSON(ks_value_at(ks_slot_changes(slot), 1),
                "{'change': 'convert', 'at': '/p', 'from': [], 'to': {}}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(notes_of_removed_defaults_follow_a_move_and_a_renaming),
        TEST(a_move_takes_a_value_to_its_new_place),
        TEST(every_change_goes_through_a_map_by_its_keys),
        TEST(a_shape_and_a_reference_go_through_a_map_too),
        TEST(a_move_can_wrap_and_unwrap),
        TEST(a_collision_refuses_the_save_unless_the_change_settles_it),
        TEST(keep_and_replace_do_not_depend_on_the_order_of_members),
        TEST(a_value_that_loses_a_collision_is_reported),
        TEST(remove_and_add_reach_every_match),
        TEST(renames_happen_at_once_and_keep_the_order),
        TEST(a_change_that_meets_the_wrong_kind_refuses_the_save),
        TEST(a_conversion_is_exact_or_refused),
        TEST(integers_of_64_bits_pass_through_every_change),
        TEST(every_effect_is_listed),
        TEST(a_function_does_what_data_cannot),
        TEST(a_function_neither_sees_nor_loses_the_notes_of_removed_defaults),
        TEST(a_function_that_misses_a_place_does_not_make_the_save_missing),
        TEST(a_save_that_needs_an_unregistered_function_is_protected),
        TEST(after_a_failing_step_the_file_is_unchanged_and_the_next_load_works),
        TEST(a_product_may_pass_64_bits_on_its_way),
        TEST(changes_past_ten_thousand_are_counted),
        TEST(an_empty_array_serves_as_an_empty_object),
    };
    return SUITE_RUN("rules: migrations", tests);
}
