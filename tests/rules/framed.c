/* A frame shows the version, and an exported file, a copy or a former wiring may have no frame. */
#include "support.h"

static ks_slot *framed(const char *name, const char *more_rules)
{
    return fixture_slot(fixture_context_for(scratch_format(
                            "'name': '%s', 'codec': 'json', 'filters': ['frame'],"
                            " 'formerly': [{'name': 'save.json', 'codec': 'json', 'filters': []}],"
                            " 'schema': {'plugin': 'rules', 'unversioned': 1, %s}",
                            name, more_rules)),
                        "save");
}

static const char release_2[] =
    "'version': 2, 'migrations': [{'to': 2, 'do': [{'convert': '/n', 'multiply': 10}]}]";

static void both_the_frame_and_the_value_hold_the_version(void)
{
    ASSERT_OK(ks_slot_commit(framed("a", "'version': 1"), fixture_json("{'n': 1}"), &failure));
    ks_slot *slot = framed("a", release_2);
    ASSERT_JSON(loaded(slot), "{'n': 10, '$version': 2}");
    ASSERT_OK(ks_slot_migrate(slot, &failure));

    slot = framed("a", release_2);
    ASSERT_JSON(loaded(slot), "{'n': 10, '$version': 2}");
    CU_ASSERT_EQUAL(ks_value_get_i64(ks_slot_meta(slot), "/version", 0), 2);
    ASSERT_REFUSED(framed("a", "'version': 1"), KS_TOO_NEW, "version 2");
}

static void an_exported_save_is_not_migrated_again(void)
{
    ks_slot *slot = framed("a", release_2);
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'n': 10}"), &failure));
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_export(slot, 0, &file, &failure));
    ASSERT_JSON(fixture_json(ks_buffer_text(&file)), "{'n': 10, '$version': 2}");

    ASSERT_OK(ks_slot_import(framed("b", release_2), ks_buffer_span(&file), 0, &failure));
    ASSERT_JSON(loaded(framed("b", release_2)), "{'n': 10, '$version': 2}");
    ASSERT_FAILS(ks_slot_import(framed("c", "'version': 1"), ks_buffer_span(&file), 0, &failure),
                 KS_TOO_NEW, "version 2");
    ks_buffer_free(&file);
}

static void a_save_from_a_former_wiring_is_migrated_once(void)
{
    const char *saves[] = {"{'n': 1}", "{'n': 1, '$version': 1}", "{'n': 10, '$version': 2}"};
    for (size_t i = 0; i < sizeof saves / sizeof *saves; i++) {
        const char *name = scratch_format("copy-%zu", i);
        store(saves[i]);
        ASSERT_OK(ks_slot_migrate(framed(name, release_2), &failure));
        ks_slot *slot = framed(name, release_2);
        ASSERT_JSON(loaded(slot), "{'n': 10, '$version': 2}");
        ASSERT_JSON(ks_slot_changes(slot), "[]");
    }
}

static void version_at_gives_the_same_value_with_a_frame_and_without(void)
{
    const char *rules = scratch_format("%s, 'version_at': '/v'", release_2);
    store("{'n': 1, 'v': 1}");
    ks_slot *slot = framed("a", rules);
    ASSERT_JSON(loaded(slot), "{'n': 10, 'v': 2}");
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(loaded(framed("a", rules)), "{'n': 10, 'v': 2}");
}

static void check_warns_of_a_save_that_could_not_be_exported(void)
{
    ks_context *game = fixture_context_for(
        "'codec': 'json', 'filters': ['frame'], 'default': [],"
        " 'schema': {'plugin': 'rules', 'version': 1, 'shape': {'type': 'array'}}");
    ks_value *report;
    ASSERT_OK(ks_context_check(game, &report, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(report), "errors"), "[]");
    ASSERT_HOLDS(fixture_show(report), "cannot be exported");
}

static void a_save_is_copied_between_a_frame_and_none(void)
{
    ks_slot *plain = load_with(release_2, "{'n': 1, '$version': 1}");
    ks_slot *slot = fixture_slot(
        fixture_context_for(scratch_format(
            "'name': 'a', 'codec': 'json', 'filters': ['frame'], 'schema': {'plugin': 'rules', %s}",
            release_2)),
        "save");
    ASSERT_OK(ks_slot_copy(plain, slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'n': 10, '$version': 2}");
    ASSERT_OK(ks_slot_copy(slot, plain, &failure));
    ASSERT_JSON(stored(), "{'n': 10, '$version': 2}");
}

/* Or whoever can edit a frame could have a sealed save's gold multiplied again. */
static void the_version_inside_outranks_the_frames(void)
{
    ks_slot *forger = fixture_slot(
        fixture_context_for("'name': 'a', 'codec': 'json', 'filters': ['frame']"), "save");
    ASSERT_OK(ks_slot_set_meta(forger, "/version", ks_value_new_i64(1), &failure));
    ASSERT_OK(ks_slot_commit(forger, fixture_json("{'n': 10, '$version': 2}"), &failure));
    ASSERT_JSON(loaded(framed("a", release_2)), "{'n': 10, '$version': 2}");
}

static void a_value_with_no_room_for_a_version_relies_on_its_frame(void)
{
    const char *list = "'shape': {'type': 'array', 'default': []}, 'version': 2, 'migrations': "
                       "[{'to': 2, 'do': [{'convert': '/*', 'multiply': 10}]}]";
    store("[1]");
    ASSERT_OK(ks_slot_migrate(framed("a", list), &failure));
    ASSERT_JSON(loaded(framed("a", list)), "[10]");
}

static ks_slot *release(const char *rules)
{
    const char *wiring = scratch_format(
        "'codec': 'json', 'filters': ['frame'], 'schema': {'plugin': 'rules', %s}", rules);
    return fixture_slot(fixture_context_for(wiring), "save");
}

static const char no_version[] = "'shape': true";

static void a_release_that_adds_a_version_migrates_earlier_saves_once(void)
{
    ASSERT_OK(ks_slot_commit(release(no_version), fixture_json("{'n': 5}"), &failure));
    ks_slot *slot = release(release_2);
    ASSERT_JSON(loaded(slot), "{'n': 50, '$version': 2}");
    ASSERT_OK(ks_slot_migrate(slot, &failure));

    ASSERT_REFUSED(release(no_version), KS_TOO_NEW, "version 2");
    ASSERT_JSON(loaded(release(release_2)), "{'n': 50, '$version': 2}");
}

static void rules_with_no_version_heed_the_frame_of_an_array(void)
{
    ASSERT_OK(ks_slot_commit(release(release_2), fixture_json("[50]"), &failure));
    ASSERT_REFUSED(release(no_version), KS_TOO_NEW, "version 2");
}

static void a_version_in_only_the_frame_or_only_the_value_is_the_games_own(void)
{
    ks_slot *slot = release(no_version);
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'$version': 7}"), &failure));
    ASSERT_JSON(loaded(release(no_version)), "{'$version': 7}");
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_export(slot, 0, &file, &failure));
    ks_buffer_free(&file);

    ASSERT_OK(ks_slot_set_meta(slot, "/version", ks_value_new_i64(1042), &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'n': 1}"), &failure));
    ASSERT_JSON(loaded(release(no_version)), "{'n': 1}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(both_the_frame_and_the_value_hold_the_version),
        TEST(an_exported_save_is_not_migrated_again),
        TEST(a_save_from_a_former_wiring_is_migrated_once),
        TEST(version_at_gives_the_same_value_with_a_frame_and_without),
        TEST(check_warns_of_a_save_that_could_not_be_exported),
        TEST(a_save_is_copied_between_a_frame_and_none),
        TEST(the_version_inside_outranks_the_frames),
        TEST(a_value_with_no_room_for_a_version_relies_on_its_frame),
        TEST(a_release_that_adds_a_version_migrates_earlier_saves_once),
        TEST(rules_with_no_version_heed_the_frame_of_an_array),
        TEST(a_version_in_only_the_frame_or_only_the_value_is_the_games_own),
    };
    return SUITE_RUN("rules: framed", tests);
}
