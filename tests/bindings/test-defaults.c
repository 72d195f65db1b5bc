/* defaults.h: a later release's members arrive, and what the player has used up stays gone. */
#include "support/fixture.h"

static const ks_value *noted(const char *value, const char *defaults, const ks_value *stored)
{
    ks_value *changed = ks_value_retain(fixture_json(value));
    ASSERT_OK(ks_value_note_removed(&changed, fixture_json(defaults), NULL, stored, &failure));
    return fixture_keep(changed);
}

static const ks_value *filled(const ks_value *value, const char *defaults)
{
    ks_value *changed = ks_value_retain(value);
    ASSERT_OK(ks_value_fill_defaults(&changed, fixture_json(defaults), &failure));
    return fixture_keep(changed);
}

static void a_removed_member_stays_removed_and_a_new_one_arrives(void)
{
    const char *played = "{'bag': {'rope': 1}, 'mod': 7}";
    const ks_value *saved = noted(played, "{'bag': {'potion': 3, 'rope': 2}, 'key': true}", NULL);
    ASSERT_JSON(ks_object_get(saved, KS_REMOVED_KEY), "{'bag': {'potion': null}, 'key': null}");
    ASSERT_JSON(filled(saved, "{'bag': {'potion': 3, 'map': 1}, 'key': true, 'pet': {'a': 1}}"),
                "{'bag': {'rope': 1, 'map': 1}, 'mod': 7, 'pet': {'a': 1}}");
    ASSERT_JSON(filled(saved, "{}"), played);

    ks_value *own = ks_value_retain(saved);
    ASSERT_FAILS(ks_value_note_removed(&own, NULL, NULL, NULL, &failure), KS_INVALID, "/$removed");
    ks_value_release(own);
}

static void notes_outlast_a_script_that_lacks_those_defaults(void)
{
    const ks_value *stored = noted("{'bag': {}}", "{'bag': {'potion': 3}, 'key': true}", NULL);
    ASSERT_VALUE(noted("{'bag': {}}", "{}", stored), stored);
    ASSERT_JSON(noted("{'bag': {'potion': 1}}", "{'bag': {'potion': 3}}", stored),
                "{'bag': {'potion': 1}, '$removed': {'key': null}}");
}

static void a_value_that_was_not_filled_in_loses_only_what_it_had(void)
{
    const char *defaults = "{'bag': {'potion': 3, 'map': 1}, 'key': true, 'pet': 1}";
    const ks_value *loaded = fixture_json("{'bag': {'potion': 1}, '$removed': {'key': null}}");
    ks_value *played = ks_value_retain(fixture_json("{'bag': {}}")), *own = ks_value_retain(played);
    ASSERT_OK(ks_value_note_removed(&played, fixture_json(defaults), loaded, loaded, &failure));
    ASSERT_JSON(filled(fixture_keep(played), defaults), "{'bag': {'map': 1}, 'pet': 1}");
    ASSERT_OK(ks_value_note_removed(&own, fixture_json(defaults), NULL, NULL, &failure));
    ASSERT_JSON(filled(fixture_keep(own), defaults), "{'bag': {}}");
}

static void maps_are_gone_through_in_either_form(void)
{
    const char *first = "{'bag': {'$map': [[1, 3], [2, {'n': 1}]]}}";
    const char *second = "{'bag': {'$map': [[1, 3], [2, {'n': 1, 'm': 0}], [4, 4]]}}";
    ASSERT_JSON(filled(noted("{'bag': {'$map': [[9, 9], [2, {'n': 5}]]}}", first, NULL), second),
                "{'bag': {'$map': [[9, 9], [2, {'n': 5, 'm': 0}], [4, 4]]}}");
    ASSERT_JSON(filled(noted("{'bag': {'a': 1}}", first, NULL), second),
                "{'bag': {'$map': [['a', 1], [4, 4]]}}");
    ASSERT_JSON(filled(fixture_json("{'$map': [[1, 1]], '$version': 1}"), "{'x': 1}"),
                "{'$version': 1, '$map': [[1, 1], ['x', 1]]}");
    ASSERT_JSON(filled(fixture_json("{'7': 1}"), "{'$map': [[true, 2]]}"),
                "{'$map': [['7', 1], [true, 2]]}");
}

static void an_instance_of_another_class_is_left_alone(void)
{
    const char *bow = "{'held': {'$class': 'bow', 'range': 9}}";
    const char *sword = "{'held': {'$class': 'sword', 'edge': 5}}";
    ASSERT_JSON(noted(bow, sword, NULL), bow);
    ASSERT_JSON(filled(fixture_json(bow), sword), bow);
    ASSERT_JSON(filled(fixture_json("{'held': {'$class': 'sword', 'n': 1}}"), sword),
                "{'held': {'$class': 'sword', 'n': 1, 'edge': 5}}");
}

static void a_map_is_the_same_after_it_is_opened_and_closed(void)
{
    const ks_value *map = fixture_json("{'$removed': {}, '$map': [[7, 1], ['7', 2], [-1.5, 3], "
                                       "[{'$vector2i': [1, 2]}, 4], ['$removed', 5], ['', 6]]}");
    ks_value *members, *keys = NULL;
    ASSERT_OK(ks_map_open(map, &members, &keys));
    ASSERT_JSON(ks_object_key(members, 2), "'7#1'");
    ASSERT_JSON(ks_object_get(members, "{\"$vector2i\":[1,2]}"), "4");
    ASSERT_OK(ks_map_close(&members, fixture_keep(keys)));
    ASSERT_VALUE(fixture_keep(members), map);
    CU_ASSERT(!ks_value_is_map(fixture_json("{'$map': [[1]]}")));
    CU_ASSERT(!ks_value_is_map(fixture_json("{'$map': [], 'x': 1}")));
}

static void arrays_tags_and_other_kinds_are_left_alone(void)
{
    const char *save = "{'a': [], 'b': 1, 'c': {'$color': [1]}, 'd': {}, 'e': {'$map': [1, []]}}";
    const char *defaults =
        "{'a': [1], 'b': {'x': 1}, 'c': {'x': 1}, 'd': {'$color': [1]}, 'e': {}}";
    ASSERT_JSON(noted(save, defaults, NULL), save);
    ASSERT_JSON(filled(fixture_json(save), defaults), save);
    ASSERT_JSON(filled(fixture_json("{'$version': 1}"), "{'x': 1}"), "{'$version': 1, 'x': 1}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_removed_member_stays_removed_and_a_new_one_arrives),
        TEST(notes_outlast_a_script_that_lacks_those_defaults),
        TEST(a_value_that_was_not_filled_in_loses_only_what_it_had),
        TEST(maps_are_gone_through_in_either_form),
        TEST(an_instance_of_another_class_is_left_alone),
        TEST(a_map_is_the_same_after_it_is_opened_and_closed),
        TEST(arrays_tags_and_other_kinds_are_left_alone),
    };
    return SUITE_RUN("defaults", tests);
}
