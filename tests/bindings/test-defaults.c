/* defaults.h: a later release's members arrive, and what the player has used up stays gone. */
#include "support/fixture.h"

typedef ks_status defaults_fn(ks_value **value, const ks_value *defaults, ks_error **err);

static const ks_value *after(defaults_fn *call, const ks_value *value, const char *defaults)
{
    ks_value *changed = ks_value_retain(value);
    ASSERT_OK(call(&changed, defaults ? fixture_json(defaults) : NULL, &failure));
    return fixture_keep(changed);
}

static void a_removed_member_stays_removed_and_a_new_one_arrives(void)
{
    const ks_value *played = fixture_json("{'bag': {'rope': 1}, 'mod': 7}");
    const ks_value *saved =
        after(ks_value_note_removed, played, "{'bag': {'po/tion': 3, 'rope': 2}, 'key': true}");
    ASSERT_JSON(saved, "{'bag': {'rope': 1}, 'mod': 7,"
                       " '$removed': {'/bag/po~1tion': true, '/key': true}}");
    ASSERT_JSON(after(ks_value_fill_defaults, saved,
                      "{'bag': {'po/tion': 3, 'rope': 2, 'map': 1}, 'key': true, 'pet': {'a': 1}}"),
                "{'bag': {'rope': 1, 'map': 1}, 'mod': 7, 'pet': {'a': 1}}");
    ASSERT_VALUE(after(ks_value_fill_defaults, saved, NULL), played);

    ks_value *own = ks_value_retain(saved);
    ASSERT_FAILS(ks_value_note_removed(&own, NULL, &failure), KS_INVALID, "/$removed");
    ks_value_release(own);
}

static void a_save_that_lacks_nothing_is_not_touched(void)
{
    const ks_value *save = fixture_json("{'bag': {'rope': 0}}");
    CU_ASSERT_PTR_EQUAL(after(ks_value_note_removed, save, "{'bag': {'rope': 2}}"), save);
    CU_ASSERT_PTR_EQUAL(after(ks_value_fill_defaults, save, "{'bag': {'rope': 2}}"), save);
}

static void arrays_tags_and_other_kinds_are_left_alone(void)
{
    const ks_value *save = fixture_json("{'a': [], 'b': 1, 'c': {'$map': []}, 'd': {}}");
    const char *defaults = "{'a': [1], 'b': {'x': 1}, 'c': {'x': 1}, 'd': {'$map': [[1, 2]]}}";
    ASSERT_VALUE(after(ks_value_note_removed, save, defaults), save);
    ASSERT_VALUE(after(ks_value_fill_defaults, save, defaults), save);

    save = fixture_json("{'$map': [], '$version': 1}");
    ASSERT_VALUE(after(ks_value_fill_defaults, save, "{'x': 1}"), save);
    ASSERT_JSON(after(ks_value_fill_defaults, fixture_json("{'$version': 1}"), "{'x': 1}"),
                "{'$version': 1, 'x': 1}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_removed_member_stays_removed_and_a_new_one_arrives),
        TEST(a_save_that_lacks_nothing_is_not_touched),
        TEST(arrays_tags_and_other_kinds_are_left_alone),
    };
    return SUITE_RUN("defaults", tests);
}
