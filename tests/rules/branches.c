/* Shapes with branches, and shapes that contain themselves. */
#include "support.h"

#include <string.h>

#define WEAPON                                                                                     \
    "{'type': 'object', 'required': ['kind', 'edge'], 'properties': {'kind': {'const': 'sword'},"  \
    " 'edge': {'minimum': 1, 'default': 3}}}"
#define POTION                                                                                     \
    "{'type': 'object', 'required': ['kind', 'cures'], 'properties': {'kind': {'const': 'brew'},"  \
    " 'sips': {'default': 2}, 'cures': {'type': 'string'}}}"

static const char bag[] =
    "'shape': {'properties': {'bag': {'items': {'oneOf': [" WEAPON ", " POTION "]}}}}";

static void a_value_gets_the_defaults_of_its_own_branch_alone(void)
{
    ks_slot *slot =
        load_with(bag, "{'bag': [{'kind': 'brew', 'cures': 'flu'}, {'kind': 'sword'}]}");
    ASSERT_JSON(loaded(slot), "{'bag': [{'kind': 'brew', 'cures': 'flu', 'sips': 2},"
                              " {'kind': 'sword', 'edge': 3}]}");
    ASSERT_JSON(ks_slot_changes(slot), "[{'change': 'add', 'at': '/bag/0/sips', 'to': 2},"
                                       " {'change': 'add', 'at': '/bag/1/edge', 'to': 3}]");
}

static void a_branch_that_is_only_tried_leaves_nothing_behind(void)
{
    ks_slot *slot = load_with("'shape': {'anyOf': ["
                              " {'properties': {'a': {'default': 1}}, 'required': ['a', 'b']},"
                              " {'properties': {'c': {'default': 2}}, 'required': ['c']}]}",
                              "{}");
    ASSERT_JSON(loaded(slot), "{'c': 2}");
    ASSERT_JSON(ks_slot_changes(slot), "[{'change': 'add', 'at': '/c', 'to': 2}]");
    ASSERT_TEXT(warnings_of(slot), "[]");
}

static void a_branch_that_fits_already_beats_one_that_could(void)
{
    ks_slot *slot = load_with("'shape': {'oneOf': [{'required': ['hp'], 'properties':"
                              " {'hp': {'default': 1}}}, {'required': ['ghost']}]}",
                              "{'ghost': true}");
    ASSERT_JSON(loaded(slot), "{'ghost': true}");
}

static void a_load_adds_nothing_to_what_a_write_stored(void)
{
    const char *rules = "'shape': {'allOf': ["
                        " {'properties': {'pet': {'properties': {'hp': {'default': 1}}}}},"
                        " {'properties': {'pet': {'default': {}}}}]}";
    ASSERT_OK(ks_slot_commit(fixture_slot(game_with(rules), "save"), fixture_json("{}"), &failure));
    ASSERT_JSON(stored(), "{'pet': {'hp': 1}}");
    ASSERT_JSON(ks_slot_changes(fixture_slot(game_with(rules), "save")), "[]");
}

static void a_default_comes_through_ref_and_all_of_but_not_any_of(void)
{
    ks_slot *slot = load_with(
        "'shape': {'$defs': {'n': {'default': 4}}, 'properties': {"
        " 'a': {'$ref': '#/$defs/n', 'minimum': 1}, 'b': {'allOf': [{'$ref': '#/$defs/n'}]},"
        " 'c': {'anyOf': [{'$ref': '#/$defs/n'}]}, 'd': {'$ref': '#/$defs/n', 'default': 5}}}",
        "{}");
    ASSERT_JSON(loaded(slot), "{'a': 4, 'b': 4, 'd': 5}");
}

static void a_failure_is_told_in_the_terms_of_the_branch_that_was_meant(void)
{
    ks_slot *slot = load_with(bag, "{'bag': [{'kind': 'sword', 'edge': 0}]}");
    ASSERT_REFUSED(slot, KS_INVALID, "/bag/0/edge: must be at least 1, not 0");
    CU_ASSERT_PTR_NULL(strstr(ks_error_message(ks_slot_problem(slot)), "brew"));
    ASSERT_REFUSED(load_with(bag, "{'bag': [{'kind': 'brew'}]}"), KS_INVALID,
                   "/bag/0/cures: is required");
    slot =
        load_with("'shape': {'oneOf': [{'allOf': [{'properties': {'kind': {'const': 'a'}}}]},"
                  " {'allOf': [{'properties': {'kind': {'const': 'b'}, 'n': {'maximum': 9}}}]}]}",
                  "{'kind': 'b', 'n': 1e99999}");
    ASSERT_REFUSED(slot, KS_INVALID, "/n: must be at most 9, not 1e99999");
    CU_ASSERT_PTR_NULL(strstr(ks_error_message(ks_slot_problem(slot)), "kind"));
}

static void a_value_like_no_branch_is_told_of_each(void)
{
    ASSERT_REFUSED(load_with(bag, "{'bag': [{'kind': 'axe'}]}"), KS_INVALID,
                   fixture_quote("/bag/0: fits no shape of 'oneOf':"
                                 " [0] /bag/0/kind: must be one of ['sword'], not 'axe';"
                                 " [1] /bag/0/kind: must be one of ['brew'], not 'axe'"));
    ASSERT_REFUSED(load_with("'shape': {'anyOf': [false, false, false, false, false, false]}", "1"),
                   KS_INVALID, "[3] is not allowed by the shape; and 2 more");
}

static void closed_branches_leave_room_for_the_version(void)
{
    const char *save = "{'$version': 1, 'a': 1}";
    ASSERT_JSON(loaded(load_with("'version': 1, 'shape': {'oneOf': [{'maxProperties': 0},"
                                 " {'properties': {'a': true}, 'additionalProperties': false}]}",
                                 save)),
                save);
}

static void a_member_pruned_from_a_branch_gets_its_default(void)
{
    ks_slot *slot = load_with(
        "'content': {'items': ['fist']}, 'references': [{'values': '/hand/holds', 'in': 'items',"
        " 'if_stale': 'prune'}], 'shape': {'properties': {'hand': {'anyOf': [{'type': 'null'},"
        " {'required': ['holds'], 'properties': {'holds': {'default': 'fist'}}}]}}}",
        "{'hand': {'holds': 'axe'}}");
    ASSERT_JSON(loaded(slot), "{'hand': {'holds': 'fist'}}");
}

static void a_shape_can_contain_itself(void)
{
    const char *tree = "'shape': {'$ref': '#/definitions/box', 'definitions': {'box': {"
                       " 'properties': {'lock': {'$ref': '#/definitions/lock'},"
                       " 'in': {'default': [], 'items': {'$ref': '#'}}}},"
                       " 'lock': {'default': {}, 'properties': {'pins': {'default': 3,"
                       " 'type': 'integer'}}}}}";
    ASSERT_JSON(loaded(load_with(tree, "{'in': [{}]}")),
                "{'lock': {'pins': 3}, 'in': [{'lock': {'pins': 3}, 'in': []}]}");
    ASSERT_REFUSED(load_with(tree, "{'in': [{'in': [{'lock': {'pins': 'x'}}]}]}"), KS_INVALID,
                   "/in/0/in/0/lock/pins: must be of type");
}

/* `inner`, within 120 of `before` and `after`. */
static const char *nested(const char *before, const char *inner, const char *after)
{
    for (int i = 0; i < 120; i++)
        inner = scratch_format("%s%s%s", before, inner, after);
    return inner;
}

/* Both branches descend before either can fail, so there are 2^120 routes to the innermost. */
static void branches_over_a_deep_value_do_not_multiply(void)
{
    static const char *const words[] = {"anyOf", "oneOf"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        const char *rules = scratch_format(
            "'shape': {'type': 'object', '%s': ["
            " {'properties': {'next': {'$ref': '#'}, 'a': {'default': 1}}, 'required': ['a', 'z']},"
            " {'properties': {'next': {'$ref': '#'}, 'b': {'default': 2}}, 'required': ['b']}]}",
            words[i]);
        ks_slot *slot = load_with(rules, nested("{'next': ", "{}", "}"));
        ASSERT_JSON(loaded(slot), nested("{'b': 2, 'next': ", "{'b': 2}", "}"));
        CU_ASSERT_EQUAL(ks_value_count(ks_slot_changes(slot)), 121);
        ASSERT_REFUSED(load_with(rules, nested("{'next': ", "7", "}")), KS_INVALID,
                       "/next/next: must be of type \"object\", not 7");
    }

    const char *twice = "'shape': {'properties': {'n': {'default': 1}}, 'allOf': [{'properties':"
                        " {'next': {'$ref': '#'}}}, {'additionalProperties': {'$ref': '#'}}]}";
    ASSERT_JSON(loaded(load_with(twice, nested("{'next': ", "{}", "}"))),
                nested("{'n': 1, 'next': ", "{'n': 1}", "}"));
}

static void definitions_that_each_use_the_next_twice_do_not_multiply(void)
{
    const char *definitions = "'d60': {'type': 'string'}";
    for (int i = 0; i < 60; i++)
        definitions = scratch_format(
            "'d%d': {'anyOf': [{'$ref': '#/$defs/d%d'}, {'$ref': '#/$defs/d%d'}]}, %s", i, i + 1,
            i + 1, definitions);
    const char *rules =
        scratch_format("'shape': {'$ref': '#/$defs/d0', '$defs': {%s}}", definitions);
    ASSERT_REFUSED(load_with(rules, "1"), KS_INVALID, "must be of type \"string\"");
}

static void too_many_open_shapes_refuse_the_save(void)
{
    const char *shape = "{'items': {'$ref': '#'}}";
    for (int i = 0; i < 10; i++)
        shape = scratch_format("{'anyOf': [%s]}", shape);
    ASSERT_REFUSED(load_with(scratch_format("'shape': %s", shape), nested("[", "", "]")),
                   KS_TOO_LARGE, "nested too deep");
}

static void defaults_that_never_settle_are_refused(void)
{
    ks_slot *slot;
    ks_context *game = game_with("'shape': {'allOf': [{'properties': {'a': {'$ref': '#'}}},"
                                 " {'properties': {'a': {'default': {}}}}]}");
    ASSERT_FAILS(ks_slot_open(game, "save", NULL, &slot, &failure), KS_TOO_LARGE,
                 "keep adding to one another");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_value_gets_the_defaults_of_its_own_branch_alone),
        TEST(a_branch_that_is_only_tried_leaves_nothing_behind),
        TEST(a_branch_that_fits_already_beats_one_that_could),
        TEST(a_load_adds_nothing_to_what_a_write_stored),
        TEST(a_default_comes_through_ref_and_all_of_but_not_any_of),
        TEST(a_failure_is_told_in_the_terms_of_the_branch_that_was_meant),
        TEST(a_value_like_no_branch_is_told_of_each),
        TEST(closed_branches_leave_room_for_the_version),
        TEST(a_member_pruned_from_a_branch_gets_its_default),
        TEST(a_shape_can_contain_itself),
        TEST(branches_over_a_deep_value_do_not_multiply),
        TEST(definitions_that_each_use_the_next_twice_do_not_multiply),
        TEST(too_many_open_shapes_refuse_the_save),
        TEST(defaults_that_never_settle_are_refused),
    };
    return SUITE_RUN("rules: branches", tests);
}
