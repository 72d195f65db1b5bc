/* The background writer. Tests hold it still, so none depends on timing. */
#include "puppet.h"

#include <math.h>
#include <string.h>

/* Each request's `user` is its letter. A failure is noted in upper case. */
static char results[32];

static void note(void *letter, ks_slot *slot, const ks_error *error)
{
    results[strlen(results)] = (char)(*(const char *)letter - (error ? 'a' - 'A' : 0));
}

static ks_slot *fresh_slot(const char *keys)
{
    ks_slot *slot = puppet_slot(keys);
    memset(results, 0, sizeof results);
    return slot;
}

static void queue_commit(ks_slot *slot, const char *json, const char *letter)
{
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json(json), note, (void *)letter, &failure));
}

static void queue_update(ks_slot *slot, ks_update_fn *update, const char *letter)
{
    ASSERT_OK(ks_slot_update_async(slot, update, note, (void *)letter, &failure));
}

static ks_status release_and_flush(ks_slot *slot)
{
    puppet.is_held = false;
    return ks_slot_flush(slot, KS_WAIT_FOREVER, &failure);
}

static ks_status poison(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_f64(value, "/x", NAN, err);
}

static void a_stalled_disk_stalls_no_frame_and_saves_coalesce(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_jam(slot, "0");
    for (int frame = 1; frame <= 20; frame++) {
        queue_commit(slot, scratch_format("%d", frame), "c");
        ASSERT_OK(ks_slot_poll(slot, &failure));
    }
    CU_ASSERT_EQUAL(ks_slot_pending(slot), 21);
    ASSERT_FAILS(ks_slot_flush(slot, 5, &failure), KS_BUSY, "time limit");

    ASSERT_OK(release_and_flush(slot));
    CU_ASSERT_EQUAL(strlen(results), 20);
    CU_ASSERT_EQUAL(ks_slot_pending(slot), 0);
    CU_ASSERT_EQUAL(puppet.commits, 2);
    ASSERT_JSON(ks_slot_value(slot), "20");
}

static void the_saved_value_is_a_snapshot(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_jam(slot, "0");
    ks_value *state = ks_value_retain(fixture_json("{'a': {'n': 1}}"));
    ASSERT_OK(ks_slot_commit_async(slot, state, NULL, NULL, &failure));
    ASSERT_OK(ks_value_set_i64(&state, "/a/n", 2, &failure));
    ks_value_release(state);
    ASSERT_OK(release_and_flush(slot));
    ASSERT_TEXT(puppet_read("save"), "{'a':{'n':1}}");
}

static void a_failing_change_is_dropped_alone(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_jam(slot, "{}");
    queue_commit(slot, "{'n': 10}", "a");
    queue_commit(slot, "{'stale': 1}", "b");
    queue_update(slot, add_one, "c");
    queue_update(slot, poison, "d");
    queue_update(slot, add_one, "e");
    ASSERT_FAILS(release_and_flush(slot), KS_INVALID, "/stale");
    ASSERT_TEXT(results, "aBcDe");
    ASSERT_TEXT(puppet_read("save"), "{'n':12}");
    CU_ASSERT_EQUAL(puppet.commits, 2);
}

static void a_commit_never_erases_an_update_that_it_has_not_seen(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_jam(slot, "{}");
    queue_update(slot, add_one, "a");
    queue_commit(slot, "{}", "b");
    ASSERT_FAILS(release_and_flush(slot), KS_CONFLICT, "");
    ASSERT_TEXT(results, "aB");
    ASSERT_TEXT(puppet_read("save"), "{'n':1}");

    queue_update(slot, add_one, "c");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_CONFLICT, "");
    ASSERT_TEXT(puppet_read("save"), "{'n':2}");
}

static void slots_that_take_turns_still_coalesce(void)
{
    ks_context *context = puppet_context("'*': {'store': 'ram', 'codec': 'counted'}");
    ks_slot *a = fixture_slot(context, "a"), *b = fixture_slot(context, "b");
    puppet_jam(a, "{}");
    for (int i = 0; i < 10; i++) {
        ASSERT_OK(ks_slot_update_async(a, add_one, NULL, NULL, &failure));
        ASSERT_OK(ks_slot_update_async(b, add_one, NULL, NULL, &failure));
    }
    puppet.is_held = false;
    ASSERT_OK(ks_context_flush(context, KS_WAIT_FOREVER, &failure));
    CU_ASSERT_EQUAL(puppet.commits, 3);
    ASSERT_JSON(ks_slot_value(b), "{'n': 10}");
}

static void a_direct_call_waits_its_turn_and_runs_no_callback(void)
{
    ks_slot *slot = fresh_slot("");
    queue_commit(slot, "{'n': 1}", "a");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_TEXT(results, "");
    ASSERT_OK(ks_slot_poll(slot, &failure));
    ASSERT_TEXT(results, "a");
    ASSERT_JSON(ks_slot_value(slot), "{'n': 2}");
}

static void a_value_that_was_not_saved_waits_for_a_retry(void)
{
    ks_slot *slot = fresh_slot("");
    puppet.put_fails = KS_FULL;
    queue_commit(slot, "1", "a");
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_FULL, "");
    ASSERT_FAILS(ks_slot_flush(slot, 0, &failure), KS_FULL, "");
    ASSERT_TEXT(results, "A");

    puppet.put_fails = KS_OK;
    ASSERT_OK(ks_slot_commit_async(slot, ks_slot_unsaved(slot), NULL, NULL, &failure));
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    ASSERT_TEXT(puppet_read("save"), "1");
}

static void no_error_is_dropped(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_jam(slot, "{}");
    ASSERT_OK(ks_slot_update_async(slot, poison, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("{'stale': 1}"), NULL, NULL, &failure));
    ASSERT_FAILS(release_and_flush(slot), KS_INVALID, "/x");
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(warnings, "/0", ""), "/stale"));

    ASSERT_OK(ks_slot_update_async(slot, poison, NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_INVALID, "/x");
}

static void quitting_during_an_autosave_finishes_it(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_jam(slot, "1");
    queue_commit(slot, "2", "a");
    puppet.is_held = false;
    ASSERT_OK(ks_slot_close(slot, &failure));
    ASSERT_TEXT(results, "a");
    ASSERT_TEXT(puppet_read("save"), "2");

    ks_context *context = fixture_context_for("'codec': 'json'");
    queue_commit(fixture_slot(context, "save"), "3", "b");
    fixture_close(context);
    ASSERT_TEXT(results, "ab");
    CU_ASSERT_EQUAL(scratch_read("save.json").data[0], '3');
}

static void a_slot_loads_in_the_background(void)
{
    ks_context *context = puppet_context("'save': {'store': 'ram', 'codec': 'counted'}");
    puppet_write("save", "5");
    ks_slot *slot;
    ks_slot_options options = {sizeof options, KS_SLOT_DEFERRED};
    ASSERT_OK(ks_slot_open(context, "save", &options, &slot, &failure));
    CU_ASSERT_EQUAL(puppet.begins, 0);
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_UNLOADED);

    /* An autosave of the default, made before the load came in. */
    ASSERT_OK(ks_slot_commit_async(slot, ks_slot_value(slot), NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_CONFLICT, "");
    ASSERT_JSON(ks_slot_value(slot), "5");
}

static void a_value_grown_from_a_refusal_never_overwrites_the_real_save(void)
{
    commit_json(fresh_slot("'on_conflict': 'overwrite'"), "5");
    puppet.get_fails = KS_UNAVAILABLE;
    ks_slot *slot = puppet_again();
    puppet.get_fails = KS_OK;
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    queue_commit(slot, "{}", "a");
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_PROTECTED, "");
    ASSERT_TEXT(puppet_read("save"), "5");
}

static void retry(void *user, ks_slot *slot, const ks_error *error)
{
    CU_ASSERT_EQUAL(ks_slot_reload(slot, NULL), KS_MISUSE);
    if (error)
        *(ks_status *)user = ks_slot_commit_async(slot, ks_slot_unsaved(slot), retry, user, NULL);
}

static void a_callback_that_retries_for_ever_holds_up_nothing(void)
{
    ks_slot *slot = fresh_slot("");
    ks_status retried = KS_BUSY;
    puppet.put_fails = KS_FULL;
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("1"), retry, &retried, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_FULL, "");
    CU_ASSERT_EQUAL(retried, KS_OK);
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_FULL, "");
    CU_ASSERT_EQUAL(retried, KS_MISUSE);
}

static void a_batch_runs_in_the_background_in_its_turn(void)
{
    ks_context *context = puppet_context("'*': {'store': 'ram', 'codec': 'counted'}");
    ks_slot *slots[] = {fixture_slot(context, "a"), fixture_slot(context, "b")};
    const ks_value *values[] = {fixture_json("1"), fixture_json("2")};
    puppet_jam(slots[1], "0");
    ASSERT_OK(ks_batch_commit_async(slots, values, 2, NULL, NULL, &failure));
    ASSERT_OK(release_and_flush(slots[0]));
    ASSERT_JSON(ks_slot_value(slots[1]), "2");
    ASSERT_OK(ks_slot_flush(slots[1], 0, &failure));
    ASSERT_JSON(ks_slot_value(slots[1]), "2");
}

static void a_retry_cannot_erase_a_save_that_loaded_meanwhile(void)
{
    fresh_slot("");
    puppet_write("save", "5000");
    puppet.get_fails = KS_UNAVAILABLE;
    ks_slot *slot = puppet_again();
    puppet.get_fails = KS_OK;
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_commit_async(slot, ks_slot_value(slot), NULL, NULL, &failure));
    ASSERT_FAILS(release_and_flush(slot), KS_PROTECTED, "");
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(slot));
    ASSERT_FAILS(release_and_flush(slot), KS_PROTECTED, "");
    ASSERT_JSON(ks_slot_value(slot), "5000");
}

static void a_retry_cannot_erase_the_other_side_of_a_conflict(void)
{
    ks_slot *slot = fresh_slot("");
    puppet_write("save", "2");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("1"), &failure), KS_CONFLICT, "");
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_unsaved(slot), &failure), KS_CONFLICT, "");
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(slot));
}

static void an_unsaved_value_outlasts_an_invalid_one_and_a_failed_reload(void)
{
    ks_slot *slot = fresh_slot("");
    commit_json(slot, "0");
    puppet.begin_fails = KS_UNAVAILABLE;
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("1"), &failure), KS_UNAVAILABLE, "");
    puppet.begin_fails = KS_OK;
    ASSERT_FAILS(ks_slot_commit(slot, fixture_keep(ks_value_new_f64(NAN)), &failure), KS_INVALID,
                 "");
    ASSERT_JSON(ks_slot_unsaved(slot), "1");
    puppet.get_fails = KS_UNAVAILABLE;
    ASSERT_FAILS(ks_slot_reload(slot, &failure), KS_UNAVAILABLE, "");
    ASSERT_JSON(ks_slot_unsaved(slot), "1");
}

/* Only the slot holds the value, so a sanitizer sees it if it is freed too soon. */
static void queue_own_text(ks_slot *slot, const char *text)
{
    ks_value *value = ks_value_new_text(text);
    ASSERT_OK(ks_slot_commit_async(slot, value, NULL, NULL, &failure));
    ks_value_release(value);
}

static void what_a_call_borrows_from_its_slot_outlives_its_wait(void)
{
    ks_slot *slot = fresh_slot("");
    puppet.put_fails = KS_FULL;
    ks_value *first = ks_value_new_text("first");
    ASSERT_FAILS(ks_slot_commit(slot, first, &failure), KS_FULL, "");
    ks_value_release(first);
    puppet.put_fails = KS_OK;
    queue_own_text(slot, "second");
    ASSERT_OK(ks_slot_reset(slot, ks_slot_unsaved(slot), &failure));
    ASSERT_TEXT(puppet_read("save"), "'first'");

    ks_buffer bytes = {0};
    queue_own_text(slot, "third");
    ASSERT_OK(ks_slot_encode(slot, ks_slot_value(slot), NULL, 0, &bytes, &failure));
    ASSERT_TEXT(ks_buffer_text(&bytes), "\"first\"");
    ks_buffer_free(&bytes);
}

static void a_migration_never_undoes_a_queued_commit(void)
{
    fresh_slot("'formerly': [{'store': 'old'}]");
    puppet_write("old:save", "5");
    ks_slot *slot = puppet_again();
    queue_commit(slot, "999", "c");
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_TEXT(puppet_read("save"), "999");
}

static void a_failed_update_does_not_displace_a_failed_commit(void)
{
    ks_slot *slot = fresh_slot("");
    puppet.put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'gold': 999}"), &failure), KS_FULL, "");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_FULL, "");
    ASSERT_JSON(ks_slot_unsaved(slot), "{'gold': 999}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_stalled_disk_stalls_no_frame_and_saves_coalesce),
        TEST(the_saved_value_is_a_snapshot),
        TEST(a_failing_change_is_dropped_alone),
        TEST(a_commit_never_erases_an_update_that_it_has_not_seen),
        TEST(slots_that_take_turns_still_coalesce),
        TEST(a_direct_call_waits_its_turn_and_runs_no_callback),
        TEST(a_value_that_was_not_saved_waits_for_a_retry),
        TEST(no_error_is_dropped),
        TEST(quitting_during_an_autosave_finishes_it),
        TEST(a_slot_loads_in_the_background),
        TEST(a_value_grown_from_a_refusal_never_overwrites_the_real_save),
        TEST(a_callback_that_retries_for_ever_holds_up_nothing),
        TEST(a_batch_runs_in_the_background_in_its_turn),
        TEST(a_retry_cannot_erase_a_save_that_loaded_meanwhile),
        TEST(a_retry_cannot_erase_the_other_side_of_a_conflict),
        TEST(an_unsaved_value_outlasts_an_invalid_one_and_a_failed_reload),
        TEST(what_a_call_borrows_from_its_slot_outlives_its_wait),
        TEST(a_migration_never_undoes_a_queued_commit),
        TEST(a_failed_update_does_not_displace_a_failed_commit),
    };
    int exit_code = SUITE_RUN("background", tests);
    puppet_close();
    return exit_code;
}
