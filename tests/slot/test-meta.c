/* ks_slot_set_meta(): what it accepts is stored, or the game is told at once. */
#include "puppet.h"

#include <math.h>
#include <string.h>

static ks_context *context;

static ks_slot *framed_slot(void)
{
    context = puppet_context("'*': {'store': 'ram', 'codec': 'counted', 'filters': ['frame']}");
    return fixture_slot(context, "save");
}

static ks_status set_meta(ks_slot *slot, const char *pointer, const char *json)
{
    return ks_slot_set_meta(slot, pointer, ks_value_retain(fixture_json(json)), &failure);
}

static const ks_value *stored_summary(void)
{
    return ks_object_get(ks_slot_meta(fixture_slot(context, "save")), "summary");
}

static const char *take_warning(ks_slot *slot)
{
    return ks_value_get_text(fixture_keep(ks_slot_take_warnings(slot)), "/0", "");
}

static void what_each_write_sets_itself_is_refused(void)
{
    static const char *const pointers[] = {"/generation", "/generation/x", "/id",
                                           "/id/x",       "/ancestors",    "/ancestors/0"};
    ks_slot *slot = framed_slot();
    for (size_t i = 0; i < sizeof pointers / sizeof *pointers; i++) {
        ASSERT_FAILS(set_meta(slot, pointers[i], "7"), KS_INVALID, pointers[i]);
        ASSERT_FAILS(set_meta(slot, pointers[i], "null"), KS_INVALID, pointers[i]);
    }
    commit_json(slot, "1");
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 1);
}

static void the_time_must_be_a_number(void)
{
    ks_slot *slot = framed_slot();
    ASSERT_OK(set_meta(slot, "/time", "1234"));
    ASSERT_FAILS(set_meta(slot, "/time", "'noon'"), KS_INVALID, "number");
    ASSERT_FAILS(set_meta(slot, "/time/hour", "12"), KS_INVALID, "number");
    commit_json(slot, "1");
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "time"), "1234");
}

static void appending_at_every_write_is_refused(void)
{
    ks_slot *slot = framed_slot();
    ASSERT_OK(set_meta(slot, "/summary/tags", "['a']"));
    ASSERT_FAILS(set_meta(slot, "/summary/tags/-", "'b'"), KS_INVALID, "append");
    ASSERT_FAILS(set_meta(slot, "/summary/tags/-/name", "'b'"), KS_INVALID, "append");
    ASSERT_OK(set_meta(slot, "/summary/a-", "1"));
    commit_json(slot, "1");
    ASSERT_JSON(stored_summary(), "{'tags': ['a'], 'a-': 1}");
}

static void removing_an_item_does_not_take_another_at_every_write(void)
{
    ks_slot *slot = framed_slot();
    ASSERT_OK(set_meta(slot, "/summary", "{'tags': ['a', 'b', 'c'], 'title': 'x'}"));
    commit_json(slot, "1");

    slot = fixture_slot(context, "save");
    ASSERT_OK(set_meta(slot, "/summary/tags/0", "null"));
    ASSERT_OK(set_meta(slot, "/summary/title", "null"));
    commit_json(slot, "2");
    commit_json(slot, "3");
    ASSERT_JSON(stored_summary(), "{'tags': [null, 'b', 'c']}");
}

static void a_title_cut_inside_a_character_is_refused_and_saving_goes_on(void)
{
    ks_slot *slot = framed_slot();
    ASSERT_OK(set_meta(slot, "/summary/title", "'Inn'"));
    ASSERT_FAILS(ks_slot_set_meta(slot, "/summary/title", ks_value_new_text("Caf\xc3"), &failure),
                 KS_INVALID, "UTF-8");
    ASSERT_FAILS(set_meta(slot, "/summary/caf\xc3", "1"), KS_INVALID, "UTF-8");
    commit_json(slot, "1");
    ASSERT_JSON(stored_summary(), "{'title': 'Inn'}");
}

static void a_mended_title_is_stored(void)
{
    ks_slot *slot = framed_slot();
    ks_value *title = ks_value_new_text_mended(ks_span_of("Caf\xc3"));
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/title", title, &failure));
    commit_json(slot, "1");
    ASSERT_JSON(stored_summary(), "{'title': 'Caf\\ufffd'}");
}

static void a_number_that_json_lacks_is_refused_and_saving_goes_on(void)
{
    ks_slot *slot = framed_slot();
    ASSERT_FAILS(ks_slot_set_meta(slot, "/summary/share", ks_value_new_f64(NAN), &failure),
                 KS_INVALID, "/summary/share");
    ASSERT_FAILS(ks_slot_set_meta(slot, "/time", ks_value_new_f64(INFINITY), &failure), KS_INVALID,
                 "/time");
    commit_json(slot, "1");
}

static void a_malformed_call_changes_nothing(void)
{
    ks_slot *slot = framed_slot();
    ASSERT_FAILS(set_meta(slot, "summary", "1"), KS_MISUSE, "");
    ASSERT_FAILS(set_meta(slot, NULL, "1"), KS_MISUSE, "");
    ASSERT_FAILS(set_meta(slot, "", "{}"), KS_INVALID, "");
    ASSERT_FAILS(ks_slot_set_meta(slot, "/summary", NULL, &failure), KS_NO_MEMORY, "");
    commit_json(slot, "1");
    CU_ASSERT_PTR_NULL(stored_summary());
}

static void meta_that_has_no_room_is_warned_of_at_once(void)
{
    ks_slot *slot = puppet_slot("");
    ASSERT_OK(set_meta(slot, "/summary/title", "'Inn'"));
    CU_ASSERT_PTR_NOT_NULL(strstr(take_warning(slot), "/summary/title"));

    slot = framed_slot();
    ASSERT_OK(set_meta(slot, "/summary/title", "'Inn'"));
    ASSERT_TEXT(take_warning(slot), "");
    ASSERT_OK(set_meta(slot, "/title", "'Inn'"));
    CU_ASSERT_PTR_NOT_NULL(strstr(take_warning(slot), "/title"));
}

static void meta_that_has_no_room_forces_no_write(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "1");
    ASSERT_OK(set_meta(slot, "/summary/title", "'Inn'"));
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    CU_ASSERT_EQUAL(puppet.commits, 1);
}

static void an_unchanged_update_stores_new_meta_once(void)
{
    ks_slot *slot = framed_slot();
    commit_json(slot, "1");
    ASSERT_OK(set_meta(slot, "/summary/title", "'Inn'"));
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    CU_ASSERT_EQUAL(puppet.commits, 2);
    ASSERT_JSON(stored_summary(), "{'title': 'Inn'}");
}

static ks_status leave_all_alone(void *user, ks_value **values, size_t count, ks_error **err)
{
    return KS_OK;
}

static void unchanged_background_and_batch_updates_store_new_meta(void)
{
    ks_slot *slot = framed_slot(), *both[] = {fixture_slot(context, "other"), slot};
    puppet_jam(slot, "1");
    commit_json_async(slot, "2");
    ASSERT_OK(set_meta(slot, "/summary/title", "'Inn'"));
    ASSERT_OK(ks_slot_update_async(slot, leave_alone, NULL, NULL, &failure));
    puppet.is_held = false;
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    ASSERT_JSON(stored_summary(), "{'title': 'Inn'}");

    ASSERT_OK(set_meta(slot, "/summary/title", "null"));
    ASSERT_OK(ks_batch_update(both, 2, leave_all_alone, NULL, &failure));
    ASSERT_JSON(stored_summary(), "{}");
    ASSERT_TEXT(puppet_read("other"), NULL);
}

static void merged_commits_store_the_meta_of_the_one_that_is_stored(void)
{
    ks_slot *slot = framed_slot();
    puppet_jam(slot, "0");
    for (int i = 1; i <= 10; i++) {
        ASSERT_OK(set_meta(slot, "/summary/level", scratch_format("%d", i)));
        commit_json_async(slot, i < 10 ? "1" : "{'stale': 1}");
    }
    puppet.is_held = false;
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_INVALID, "/stale");
    ASSERT_JSON(stored_summary(), "{'level': 9}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(what_each_write_sets_itself_is_refused),
        TEST(the_time_must_be_a_number),
        TEST(appending_at_every_write_is_refused),
        TEST(removing_an_item_does_not_take_another_at_every_write),
        TEST(a_title_cut_inside_a_character_is_refused_and_saving_goes_on),
        TEST(a_mended_title_is_stored),
        TEST(a_number_that_json_lacks_is_refused_and_saving_goes_on),
        TEST(a_malformed_call_changes_nothing),
        TEST(meta_that_has_no_room_is_warned_of_at_once),
        TEST(meta_that_has_no_room_forces_no_write),
        TEST(an_unchanged_update_stores_new_meta_once),
        TEST(unchanged_background_and_batch_updates_store_new_meta),
        TEST(merged_commits_store_the_meta_of_the_one_that_is_stored),
    };
    int exit_code = SUITE_RUN("meta", tests);
    puppet_close();
    return exit_code;
}
