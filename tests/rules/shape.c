#include "support.h"
#include "support/sample.h"

#include <math.h>

static const char player[] =
    "'shape': {'type': 'object', 'required': ['name'], 'properties': {"
    " 'name': {'type': 'string'},"
    " 'gold': {'type': 'integer', 'minimum': 0, 'default': 5},"
    " 'video': {'default': {}, 'properties': {'gamma': {'default': 1.5}}},"
    " 'pet': {'properties': {'hunger': {'default': 0}}},"
    " 'party': {'items': {'properties': {'hp': {'default': 10}}}},"
    " 'towns': {'additionalProperties': {'properties': {'seen': {'default': false}}}}}}";

static void a_missing_save_is_made_of_the_defaults(void)
{
    ks_slot *slot = fixture_slot(
        game_with("'shape': {'properties': {'gold': {'default': 5}, 'pet': {'properties':"
                  " {'hunger': {'default': 0}}}}}"),
        "save");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 5}");
}

static void a_required_member_is_left_for_the_game_to_set(void)
{
    ks_slot *slot = fixture_slot(game_with(player), "save");
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_INVALID,
                 "/name: is required");
    ASSERT_OK(ks_slot_set(slot, "/name", ks_value_new_text("Ada"), &failure));
    ASSERT_JSON(stored(), "{'name': 'Ada', 'gold': 5, 'video': {'gamma': 1.5}}");
}

static void the_slots_own_default_is_completed(void)
{
    ks_context *game =
        fixture_context_for(scratch_format("'codec': 'json', 'default': {'name': 'A'}, 'schema': "
                                           "{'plugin': 'rules', 'version': 2, %s}",
                                           player));
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "save")),
                "{'name': 'A', 'gold': 5, 'video': {'gamma': 1.5}, '$version': 2}");
}

static void an_old_save_gains_the_members_that_it_lacks(void)
{
    ks_slot *slot = load_with(player, "{'name': 'A', 'video': {}, 'extra': [1],"
                                      " 'party': [{'hp': 3}, {}, null], 'towns': {'a/b': {}}}");
    ASSERT_JSON(loaded(slot), "{'name': 'A', 'gold': 5, 'video': {'gamma': 1.5}, 'extra': [1],"
                              " 'party': [{'hp': 3}, {'hp': 10}, null],"
                              " 'towns': {'a/b': {'seen': false}}}");
    ASSERT_JSON(ks_slot_changes(slot),
                "[{'change': 'add', 'at': '/gold', 'to': 5},"
                " {'change': 'add', 'at': '/video/gamma', 'to': 1.5},"
                " {'change': 'add', 'at': '/party/1/hp', 'to': 10},"
                " {'change': 'add', 'at': '/towns/a~1b/seen', 'to': false}]");
}

static const struct rule {
    const char *shape, *good, *bad, *words;
} rules[] = {
    {"{'type': 'integer'}", "12.0", "12.5", "/x: must be of type \"integer\", not 12.5"},
    {"{'type': 'integer'}", "18446744073709551615", "'1'", "not \"1\""},
    {"{'type': ['number', 'integer']}", "0.5", "true", "not true"},
    {"{'type': ['string', 'null']}", "null", "[1]", "not an array"},
    {"{'type': 'boolean'}", "false", "0", "not 0"},
    {"{'type': 'bytes', 'maxLength': 2}", "{'$bytes': 'AAA='}", "{'$bytes': 'AAAA'}",
     "too many bytes"},
    {"{'enum': ['a', 7, [1]]}", "7.0", "'7'", "must be one of [\"a\",7,[1]]"},
    {"{'enum': ['7', 7, [1]]}", "'7'", "[2]", "must be one of"},
    {"{'const': {'a': 1}}", "{'a': 1}", "{'a': 2}", "must be one of"},
    {"{'minimum': 0}", "-0.0", "-1", "must be at least 0, not -1"},
    {"{'exclusiveMinimum': 0}", "1e-300", "0", "more than 0"},
    {"{'maximum': 9007199254740992}", "9007199254740992", "9007199254740993", "at most"},
    {"{'minimum': -9223372036854775807}", "-9223372036854775807", "-9223372036854775808", "least"},
    {"{'maximum': 18446744073709551615}", "18446744073709551615", "18446744073709551616.0", "most"},
    {"{'exclusiveMaximum': 1.5}", "1", "1.5", "less than 1.5"},
    {"{'maxLength': 2}", "'\xc3\xa9\xf0\x9f\x8e\xae'", "'abc'", "too many characters: 3"},
    {"{'minLength': 2}", "'ab'", "'\xc3\xa9'", "too few characters: 1"},
    {"{'minItems': 1, 'maxItems': 2}", "[1, 2]", "[1, 2, 3]", "too many items"},
    {"{'minProperties': 1}", "{'a': 1}", "{}", "too few members"},
    {"{'items': {'type': 'string'}}", "['a']", "['a', 1]", "/x/1: must be"},
    {"{'required': ['a']}", "{'a': null}", "{'b': 1}", "/x/a: is required"},
    {"{'properties': {'a': true}, 'additionalProperties': false}", "{'a': 1}", "{'a': 1, 'b~': 1}",
     "/x/b~0: is not allowed"},
    {"{'required': ['a'], 'additionalProperties': {'type': 'null'}}", "{'a': null}", "{'a': 1}",
     "/x/a: must be"},
    {"{'$ref': '#/$defs/counts'}", "[1]", "[0]", "/x/0: must be at least 1"},
    {"{'$ref': '#/$defs/count', 'maximum': 2}", "2", "0", "/x: must be at least 1"},
    {"{'$ref': '#/$defs/count', 'maximum': 2}", "1", "3", "/x: must be at most 2"},
    {"{'$ref': '#/$defs/counts/items'}", "1", "0", "at least 1"},
    {"{'$ref': '#/$defs/a~1b~0c%25%20d'}", "null", "0", "of type"},
    {"{'$ref': '#/$defs/a/b~c% d'}", "null", "0", "of type"},
    {"{'format': 'date', 'deprecated': true, 'type': 'string'}", "'soon'", "0", "of type"},
    {"{'multipleOf': 0.01}", "0.07", "0.075", "must be a multiple of 0.01, not 0.075"},
    {"{'multipleOf': 0.1}", "-1e300", "0.30000000000000004", "a multiple"},
    {"{'multipleOf': 2.5}", "10", "11", "a multiple"},
    {"{'multipleOf': 100}", "0", "50.0", "a multiple"},
    {"{'multipleOf': 3}", "18446744073709551615", "18446744073709551614", "a multiple"},
    {"{'multipleOf': 1e-323}", "2e-323", "5e-324", "a multiple"},
    {"{'uniqueItems': true}", "[1, '1', true, [1], {'1': 1}, null, 0, false]", "[1, 2, 1.0]",
     "/x/2: must be unique, but is the same as item 0"},
    {"{'uniqueItems': true}", "[9007199254740993, 9007199254740992.0]", "[0, -0.0]", "unique"},
    {"{'uniqueItems': true}", "[[1, 2], [2, 1]]", "[{'a': 1, 'b': -2}, {'b': -2.0, 'a': 1}]",
     "unique"},
    {"{'uniqueItems': false, 'maxItems': 2}", "[1, 1]", "[1, 1, 1]", "too many"},
    {"{'prefixItems': [{'type': 'string'}], 'items': {'minimum': 1}}", "['a', 1]", "['a', 0]",
     "/x/1: must be at least 1"},
    {"{'prefixItems': [true, {'type': 'null'}], 'items': false}", "[1]", "[1, null, 2]",
     "/x/2: is not allowed"},
    {"{'allOf': [{'minimum': 1}, {'maximum': 2}]}", "2", "3", "/x: must be at most 2"},
    {"{'anyOf': [{'type': 'null'}, {'type': 'integer', 'minimum': 1}]}", "null", "0",
     "/x: must be at least 1"},
    {"{'oneOf': [{'minimum': 1}, {'maximum': 2}]}", "3", "2", "but fits [0] and [1]"},
};

static void each_keyword_holds_at_a_load_and_at_a_write(void)
{
    for (const struct rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++) {
        const char *shape = scratch_format(
            "'shape': {'properties': {'x': %s}, '$defs': {'counts': {'items': {'$ref':"
            " '#/$defs/count'}}, 'count': {'minimum': 1}, 'a/b~c%% d': {'type': 'null'}}}",
            rule->shape);
        const char *good = scratch_format("{'x': %s}", rule->good);
        const char *bad = scratch_format("{'x': %s}", rule->bad);
        ASSERT_REFUSED(load_with(shape, bad), KS_INVALID, rule->words);

        ks_slot *slot = load_with(shape, good);
        ASSERT_JSON(loaded(slot), good);
        ASSERT_FAILS(ks_slot_commit(slot, fixture_json(bad), &failure), KS_INVALID, rule->words);
        ASSERT_JSON(stored(), good);
    }
}

static void nan_is_within_no_bound(void)
{
    ks_slot *slot = load_with("'shape': {'properties': {'x': {'minimum': 0}}}", "{}");
    ASSERT_FAILS(ks_slot_set(slot, "/x", ks_value_new_f64(NAN), &failure), KS_INVALID,
                 "/x: must be at least 0");
}

static void a_closed_shape_leaves_room_for_the_version_and_the_sections(void)
{
    ks_slot *slot = load_with("'version': 1, 'sections': {'at': '/mods'},"
                              " 'shape': {'additionalProperties': false}",
                              "{'$version': 1, 'mods': {'fishing': 1}}");
    ASSERT_JSON(loaded(slot), "{'$version': 1, 'mods': {'fishing': 1}}");
    ASSERT_FAILS(ks_slot_set(slot, "/other", ks_value_new_null(), &failure), KS_INVALID, "/other");
}

static void a_write_shares_all_that_it_does_not_change(void)
{
    ks_slot *slot = fixture_slot(
        game_with("'version': 1, 'shape': {'properties': {'day': {'default': 1},"
                  " 'entities': {'items': {'type': 'object', 'additionalProperties': true}}}}"),
        "save");
    const ks_value *world = fixture_keep(sample_save(50000, 1));
    ASSERT_OK(ks_slot_commit(slot, world, &failure));
    const ks_value *completed = fixture_keep(ks_value_retain(ks_slot_value(slot)));
    CU_ASSERT_PTR_NULL(ks_value_get(world, "/day"));
    ASSERT_JSON(ks_value_get(completed, "/day"), "1");
    CU_ASSERT_PTR_EQUAL(ks_value_get(completed, "/entities"), ks_value_get(world, "/entities"));

    ASSERT_OK(ks_slot_commit(slot, completed, &failure));
    CU_ASSERT_PTR_EQUAL(ks_slot_value(slot), completed);
}

static void the_shape_can_be_a_file(void)
{
    scratch_write_text("shape.json", "\xef\xbb\xbf{\r\n\"properties\": {\"a\": {\"default\": 1}}}");
    ASSERT_JSON(loaded(load_with("'shape': 'shape.json'", "{}")), "{'a': 1}");
}

static void the_whole_shape_can_be_true(void)
{
    ASSERT_JSON(loaded(load_with("'shape': true", "[1]")), "[1]");
}

static void each_leading_item_has_its_own_defaults(void)
{
    ASSERT_JSON(loaded(load_with("'shape': {'prefixItems': [{'properties': {'a': {'default': 1}}}],"
                                 " 'items': {'properties': {'b': {'default': 2}}}}",
                                 "[{}, {}]")),
                "[{'a': 1}, {'b': 2}]");
}

static void one_repeat_is_found_among_many_items(void)
{
    ks_slot *slot = fixture_slot(game_with("'shape': {'uniqueItems': true}"), "save");
    ks_value *items = ks_value_new_array();
    for (int i = 0; i < 200000; i++)
        ks_array_append(&items,
                        ks_value_new_members((ks_member[]){{"id", ks_value_new_i64(i)}}, 1));
    ASSERT_OK(ks_slot_commit(slot, fixture_keep(items), &failure));
    ASSERT_FAILS(ks_slot_set(slot, "/199999/id", ks_value_new_f64(70), &failure), KS_INVALID,
                 "/199999: must be unique, but is the same as item 70");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_missing_save_is_made_of_the_defaults),
        TEST(a_required_member_is_left_for_the_game_to_set),
        TEST(the_slots_own_default_is_completed),
        TEST(an_old_save_gains_the_members_that_it_lacks),
        TEST(each_keyword_holds_at_a_load_and_at_a_write),
        TEST(nan_is_within_no_bound),
        TEST(a_closed_shape_leaves_room_for_the_version_and_the_sections),
        TEST(a_write_shares_all_that_it_does_not_change),
        TEST(the_shape_can_be_a_file),
        TEST(the_whole_shape_can_be_true),
        TEST(each_leading_item_has_its_own_defaults),
        TEST(one_repeat_is_found_among_many_items),
    };
    return SUITE_RUN("rules: shape", tests);
}
