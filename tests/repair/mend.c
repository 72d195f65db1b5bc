/* ks_slot_mend(): changing a save that is refused as invalid. */
#include "support/fixture.h"

#include <string.h>

#define SHAPE                                                                                      \
    "'shape': {'properties': {'gold': {'type': 'integer', 'minimum': 0},"                          \
    "                         'seconds': {'type': 'integer', 'minimum': 0}}}"
#define RULES "'codec': 'json', 'schema': {'plugin': 'rules', " SHAPE "}"
#define SECOND_VERSION                                                                             \
    "'codec': 'json', 'schema': {'plugin': 'rules', 'version': 2, " SHAPE ","                      \
    " 'migrations': [{'to': 2, 'do': [{'move': '/minutes', 'to': '/seconds'},"                     \
    "                                 {'convert': '/seconds', 'multiply': 60}]}]}"

static ks_slot *slot_holding(const char *keys, const char *json)
{
    scratch_write_text("save.json", fixture_quote(json));
    return fixture_slot(fixture_context_for(keys), "save");
}

static ks_status set_places(void *places, ks_value **value, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(places); i++)
        status = ks_value_set(value, ks_value_span(ks_object_key(places, i)).data,
                              ks_value_retain(ks_value_at(places, i)), err);
    return status;
}

static ks_status mend(ks_slot *slot, const char *places)
{
    return ks_slot_mend(slot, set_places, (void *)fixture_json(places), &failure);
}

static void the_result_loads_and_the_original_is_pinned(void)
{
    ks_slot *slot = slot_holding(RULES, "{'gold': -5, 'name': 'Ada'}");
    ASSERT_REFUSED(slot, KS_INVALID, "/gold");
    ASSERT_OK(mend(slot, "{'/gold': 0}"));
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 0, 'name': 'Ada'}");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 0, 'name': 'Ada'}");

    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    const ks_value *oldest = ks_value_at(fixture_keep(entries), ks_value_count(entries) - 1);
    ASSERT_TEXT(ks_value_get_text(oldest, "/cause", ""), "invalid");
    CU_ASSERT(ks_value_get_bool(oldest, "/pinned", false));
    ASSERT_OK(ks_slot_set(slot, "/gold", ks_value_new_i64(1), &failure));
}

static void a_second_fault_is_named_and_nothing_is_written(void)
{
    const char *stored = "{'gold': -5, 'seconds': -1}";
    ks_slot *slot = slot_holding(RULES, stored);
    ASSERT_FAILS(mend(slot, "{'/gold': 0}"), KS_INVALID, "/seconds");
    ASSERT_TEXT(scratch_read("save.json").data, fixture_quote(stored));
    ASSERT_REFUSED(slot, KS_INVALID, "/gold");
    ASSERT_OK(mend(slot, "{'/gold': 0, '/seconds': 7}"));
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 0, 'seconds': 7}");
}

static void a_change_comes_after_the_migration(void)
{
    ks_slot *slot = slot_holding(SECOND_VERSION, "{'$version': 1, 'minutes': -2}");
    ASSERT_REFUSED(slot, KS_INVALID, "/seconds");
    ASSERT_OK(mend(slot, "{'/seconds': 30}"));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'$version': 2, 'seconds': 30}");
}

static void a_change_comes_before_a_migration_that_fails(void)
{
    ks_slot *slot = slot_holding(SECOND_VERSION, "{'$version': 1, 'minutes': 'two'}");
    ASSERT_REFUSED(slot, KS_INVALID, "migrating");
    ASSERT_OK(mend(slot, "{'/minutes': 2}"));
    ASSERT_JSON(ks_slot_value(slot), "{'$version': 2, 'seconds': 120}");
}

static void a_later_version_or_damage_is_left_alone(void)
{
    ks_slot *slot = slot_holding(SECOND_VERSION, "{'$version': 3}");
    ASSERT_FAILS(mend(slot, "{'/$version': 2}"), KS_TOO_NEW, "version 3");
    scratch_write_text("save.json", "{\"gold\": 1");
    ASSERT_FAILS(mend(slot, "{'/gold': 0}"), KS_DAMAGED, "ends before");
    ASSERT_TEXT(scratch_read("save.json").data, "{\"gold\": 1");
}

static void a_missing_save_is_not_made(void)
{
    ks_slot *slot = fixture_slot(fixture_context_for(RULES), "save");
    ASSERT_FAILS(mend(slot, "{'/gold': 0}"), KS_MISSING, "no save");
}

static ks_status needs_a_room(void *user, const ks_value *value, ks_error **err)
{
    return ks_object_get(value, "room") ? KS_OK : ks_error_set(err, KS_INVALID, NULL, "no room");
}

static void the_games_own_check_counts(void)
{
    ks_slot *slot = slot_holding("'codec': 'json'", "{'gold': 1}");
    ASSERT_FAILS(ks_slot_set_check(slot, needs_a_room, NULL, &failure), KS_INVALID, "no room");
    ASSERT_FAILS(mend(slot, "{'/gold': 2}"), KS_INVALID, "no room");
    ASSERT_OK(mend(slot, "{'/room': 'hall'}"));
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 1, 'room': 'hall'}");
}

static void a_save_of_a_former_wiring_moves_as_it_is_mended(void)
{
    scratch_write_text("old.json", "{\"gold\": -5}");
    ks_slot *slot =
        fixture_slot(fixture_context_for(RULES ", 'formerly': [{'name': 'old.json'}]"), "save");
    ASSERT_OK(mend(slot, "{'/gold': 3}"));
    CU_ASSERT_PTR_NOT_NULL(strstr(scratch_read("save.json").data, "3"));
    CU_ASSERT_PTR_NULL(scratch_read("old.json").data);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_result_loads_and_the_original_is_pinned),
        TEST(a_second_fault_is_named_and_nothing_is_written),
        TEST(a_change_comes_after_the_migration),
        TEST(a_change_comes_before_a_migration_that_fails),
        TEST(a_later_version_or_damage_is_left_alone),
        TEST(a_missing_save_is_not_made),
        TEST(the_games_own_check_counts),
        TEST(a_save_of_a_former_wiring_moves_as_it_is_mended),
    };
    return SUITE_RUN("repair: mend", tests);
}
