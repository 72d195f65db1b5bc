/* The typed saves, beyond their vectors. */
#include "saves.h"

#include <math.h>

static ks_status act(ks_slot *slot, const char *action, const char *args)
{
    return ks_slot_act(slot, action, fixture_json(args), &failure);
}

static const char *checkpoint_with(const char *towers)
{
    return scratch_format("{'present': true, 'context': '9', 'money': 40, 'lives': 10, 'wave': 0,"
                          " 'kills': 0, 'fired': 0, 'escaped': 0, 'selected': 0, 'time': 1.5,"
                          " 'towers': %s}",
                          towers);
}

static const char *tower(int kind, int level, const char *cooldown, const char *aim_x)
{
    return scratch_format("[{'kind': %d, 'level': %d, 'cooldown': %s, 'aim_x': %s, 'aim_y': 0}]",
                          kind, level, cooldown, aim_x);
}

/* Version 1 of the preferences, with a field that no version lists. */
static ks_span old_preferences(void)
{
    ks_value *fields =
        ks_value_retain(fixture_json("{'master': 0.5, 'muted': true, 'pet': 'cat'}"));
    ASSERT_OK(ks_value_set_u64(&fields, "/quality", 2, &failure));
    return encoded(untyped_slot(), fixture_keep(fields),
                   "{'schema_id': 5068889694885270321, 'version': 1, 'generation': 5}");
}

static void a_number_of_any_kind_that_fits_takes_the_listed_tag(void)
{
    ks_slot *slot = typed_slot("preferences");
    ASSERT_OK(ks_slot_set(slot, "/quality", ks_value_new_f64(2), &failure));
    ASSERT_OK(ks_slot_set(slot, "/master", ks_value_new_i64(1), &failure));

    const ks_value *stored = ks_slot_value(untyped_slot());
    CU_ASSERT_EQUAL(ks_value_kind(ks_object_get(stored, "quality")), KS_KIND_U64);
    ASSERT_JSON(ks_object_get(stored, "master"), "1.0");
    CU_ASSERT(ks_value_equal(ks_slot_value(slot), stored, KS_EQUAL_KINDS));
}

static void a_number_that_does_not_fit_is_refused(void)
{
    ks_slot *slot = typed_slot("preferences");
    const ks_member wrong[] = {
        {"/quality", ks_value_new_f64(1.5)},  {"/quality", ks_value_new_i64(-1)},
        {"/quality", ks_value_new_text("1")}, {"/master", ks_value_new_f64(NAN)},
        {"/master", ks_value_new_f64(1e300)}, {"/muted", ks_value_new_u64(1)},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_CLASS(ks_slot_set(slot, wrong[i].key, wrong[i].value, &failure), KS_INVALID,
                     "invalid_data", wrong[i].key);
    CU_ASSERT_PTR_NULL(scratch_read(SAVE_FILE).data);
}

static void a_real_is_narrowed_before_a_write_tests_it(void)
{
    ks_slot *slot = typed_slot("preferences");
    ASSERT_OK(act(slot, "set", "{'master': 1.00000001, 'ui': -1e-60, 'music': 0.1}"));
    ASSERT_JSON(ks_value_get(ks_slot_value(slot), "/master"), "1.0");
    ASSERT_JSON(ks_value_get(ks_slot_value(slot), "/ui"), "-0.0");
    ASSERT_JSON(ks_value_get(ks_slot_value(slot), "/music"), "0.10000000149011612");
}

static void setting_what_is_in_effect_writes_nothing(void)
{
    ks_slot *slot = typed_slot("preferences");
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(ks_slot_set(slot, "/master", ks_value_new_f64(0.1), &failure));
        ASSERT_OK(ks_slot_set(slot, "/quality", ks_value_new_i64(2), &failure));
    }
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 2);
}

static void a_field_that_would_not_be_stored_is_refused(void)
{
    ASSERT_CLASS(act(typed_slot("preferences"), "set", "{'volume': 1}"), KS_INVALID, "invalid_data",
                 "/volume");
    ASSERT_CLASS(ks_slot_set(typed_slot("records"), "/id.0", ks_value_new_text("a"), &failure),
                 KS_INVALID, "invalid_data", "/id.0");
    ASSERT_CLASS(ks_slot_set(typed_slot("orchard"), "/money", ks_value_new_u64(5), &failure),
                 KS_INVALID, "invalid_data", "/money");
}

static void a_migration_is_reported_and_pins_what_it_drops(void)
{
    scratch_write(SAVE_FILE, old_preferences());
    ks_slot *slot = typed_slot("preferences");
    ASSERT_JSON(ks_slot_changes(slot), "[{'change': 'migrate', 'at': '', 'from': 1, 'to': 2},"
                                       " {'change': 'drop', 'at': '/pet', 'from': 'cat'},"
                                       " {'change': 'add', 'at': '/effects', 'to': 1.0},"
                                       " {'change': 'add', 'at': '/ambience', 'to': 1.0},"
                                       " {'change': 'add', 'at': '/music', 'to': 1.0},"
                                       " {'change': 'add', 'at': '/ui', 'to': 1.0}]");
    ASSERT_BYTES(scratch_read(SAVE_FILE), old_preferences());

    ASSERT_OK(ks_slot_migrate(slot, &failure));
    CU_ASSERT_EQUAL(scratch_read(SAVE_FILE).size, 175);
    CU_ASSERT_PTR_NOT_NULL(newest_cause(slot));
    ASSERT_JSON(ks_slot_changes(typed_slot("preferences")), "[]");
}

static void a_u64_argument_is_decimal_text_or_a_number(void)
{
    static const char *const wrong[] = {
        "''", "'-1'", "'+1'", "' 1'", "'1.0'", "'0x1'", "'18446744073709551616'",
        "-1", "1.5",  "null"};
    ks_slot *slot = typed_slot("records");
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_CLASS(
            act(slot, "record", scratch_format("{'id': 'a', 'context': 1, 'score': %s}", wrong[i])),
            KS_INVALID, "invalid_data", "/score");

    ASSERT_OK(act(slot, "record", "{'id': 'a', 'context': 1, 'score': 12.0, 'time_us': 30}"));
    ASSERT_OK(act(slot, "record", "{'id': 'a', 'context': '1', 'score': '7'}"));
    ASSERT_JSON(ks_slot_value(slot), "{'count': 1, 'id.0': 'a', 'context.0': 1, 'score.0': 12,"
                                     " 'time.0': 30, 'runs.0': 2}");
}

static void wrong_actions_and_arguments_are_named(void)
{
    ASSERT_FAILS(act(typed_slot("records"), "set", "{}"), KS_MISUSE, "\"record\"");
    ASSERT_FAILS(act(typed_slot("ghost"), "record", "{}"), KS_MISUSE, "\"set\"");
    ASSERT_FAILS(act(typed_slot("ghost"), "reset", "{'hz': 20}"), KS_INVALID, "/hz");
    ASSERT_FAILS(act(typed_slot("ghost"), "set", "{'context': '1', 'poses': []}"), KS_INVALID,
                 "/time_us: is missing");
    ASSERT_FAILS(act(typed_slot("ghost"), "set", "{'context': 1, 'time_us': 1, 'poses': [[1, 2]]}"),
                 KS_INVALID, "pose 0");
    ASSERT_FAILS(
        act(typed_slot("records"), "record", "{'id': 'a', 'context': 1, 'score': 1, 'time': 5}"),
        KS_INVALID, "/time");
}

static void a_checkpoint_that_would_not_load_is_not_written(void)
{
    const char *const wrong[] = {
        "[]",
        "[null, null, null, null, null, null, null, null, null]",
        "[7]",
        tower(0, 0, "0", "0"),
        tower(257, 0, "0", "0"),
        tower(1, 3, "0", "0"),
        tower(1, 0, "-0.5", "0"),
        tower(1, 0, "0", "1.01"),
        tower(1, 0, "0", "1e39"),
    };
    ks_slot *slot = typed_slot("orchard");
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_CLASS(act(slot, "set", checkpoint_with(wrong[i])), KS_INVALID, "invalid_data",
                     "/towers");

    ASSERT_OK(act(slot, "set", checkpoint_with(tower(2, 2, "1", "1.004"))));
    ASSERT_CLASS(ks_slot_set(slot, "/selected", ks_value_new_u64(1), &failure), KS_INVALID,
                 "invalid_data", "/selected");
    ASSERT_CLASS(ks_slot_set(slot, "/lives", ks_value_new_u64(0), &failure), KS_INVALID,
                 "invalid_data", "/lives");
    CU_ASSERT_EQUAL(ks_slot_generation(typed_slot("orchard")), 1);
}

static void clearing_present_ends_a_checkpoint(void)
{
    ks_slot *slot = typed_slot("orchard");
    ASSERT_OK(act(slot, "set", checkpoint_with("[null]")));
    ASSERT_OK(ks_slot_set(slot, "/present", ks_value_new_bool(false), &failure));
    ASSERT_JSON(ks_slot_value(untyped_slot()), "{'present': false}");
}

static void a_typed_save_can_live_in_a_codec_without_tags(void)
{
    const char *keys = "'codec': 'json', 'schema': {'plugin': 'ferravex', 'type': 'preferences'}";
    ASSERT_OK(act(slot_with(keys), "set", "{'quality': 3}"));
    ks_slot *reopened = slot_with(keys);
    ASSERT_JSON(ks_value_get(ks_slot_value(reopened), "/quality"), "3");
    ASSERT_JSON(ks_slot_changes(reopened), "[]");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_number_of_any_kind_that_fits_takes_the_listed_tag),
        TEST(a_number_that_does_not_fit_is_refused),
        TEST(a_real_is_narrowed_before_a_write_tests_it),
        TEST(setting_what_is_in_effect_writes_nothing),
        TEST(a_field_that_would_not_be_stored_is_refused),
        TEST(a_migration_is_reported_and_pins_what_it_drops),
        TEST(a_u64_argument_is_decimal_text_or_a_number),
        TEST(wrong_actions_and_arguments_are_named),
        TEST(a_checkpoint_that_would_not_load_is_not_written),
        TEST(clearing_present_ends_a_checkpoint),
        TEST(a_typed_save_can_live_in_a_codec_without_tags),
    };
    return SUITE_RUN("ferravex", tests);
}
