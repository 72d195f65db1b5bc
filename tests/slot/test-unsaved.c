/* Values that could not be stored: what flush and close say of them, and how conflicts end. */
#include "puppet.h"

#include <math.h>

static ks_status flush(ks_slot *slot)
{
    return ks_slot_flush(slot, KS_WAIT_FOREVER, &failure);
}

static void ignore(void *user, ks_slot *slot, const ks_error *error)
{
}

static ks_context *family(void)
{
    return puppet_context("'*': {'store': 'ram', 'codec': 'counted'}");
}

static void commit_while_busy(ks_slot *slot, const char *json)
{
    puppet.begin_fails = KS_BUSY;
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json(json), &failure), KS_BUSY, "");
    puppet.begin_fails = KS_OK;
}

/* A slot whose commit of {"n": 1} has met someone else's {"n": 20}. */
static ks_slot *slot_in_conflict(void)
{
    ks_slot *slot = puppet_slot("");
    puppet_write("save", "{'n':20}");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'n': 1}"), &failure), KS_CONFLICT, "");
    return slot;
}

/* Flush and close */

static void an_unrelated_update_does_not_hide_a_failed_commit(void)
{
    ks_slot *slot = puppet_slot("");
    commit_while_busy(slot, "{'gold': 999}");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_FAILS(flush(slot), KS_BUSY, "");
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_BUSY, "");
    ASSERT_TEXT(puppet_read("save"), "{'n':1}");
    ASSERT_TEXT(history_of(puppet_again()), "unsaved={'gold':999}");
}

static void a_background_update_does_not_hide_a_failed_commit(void)
{
    ks_context *context = family();
    ks_slot *slot = fixture_slot(context, "a");
    puppet.begin_fails = KS_BUSY;
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("{'gold': 999}"), ignore, NULL, &failure));
    ASSERT_FAILS(flush(slot), KS_BUSY, "");
    puppet.begin_fails = KS_OK;
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    ASSERT_FAILS(ks_context_flush(context, KS_WAIT_FOREVER, &failure), KS_BUSY, "");
    ASSERT_TEXT(puppet_read("a"), "{'n':1}");
}

static ks_status add_one_to_each(void *user, ks_value **values, size_t count, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = add_one(user, &values[i], err);
    return status;
}

static void a_failed_batch_is_unsaved_in_each_of_its_slots(void)
{
    ks_context *context = family();
    ks_slot *slots[] = {fixture_slot(context, "a"), fixture_slot(context, "b")};
    const ks_value *values[] = {fixture_json("1"), fixture_json("2")};
    puppet.taken = "b";
    ASSERT_FAILS(ks_batch_commit(slots, values, 2, &failure), KS_BUSY, "");
    puppet.taken = NULL;
    ASSERT_OK(ks_batch_update(slots, 2, add_one_to_each, NULL, &failure));
    ASSERT_FAILS(ks_slot_close(slots[0], &failure), KS_BUSY, "");
    ASSERT_FAILS(ks_slot_close(slots[1], &failure), KS_BUSY, "");
    ASSERT_TEXT(history_of(fixture_slot(context, "a")), "unsaved=1");
    ASSERT_TEXT(history_of(fixture_slot(context, "b")), "unsaved=2");
}

static void a_later_commit_settles_a_failed_one(void)
{
    ks_slot *slot = puppet_slot("");
    commit_while_busy(slot, "1");
    commit_json(slot, "2");
    ASSERT_OK(ks_slot_close(slot, &failure));
    ASSERT_TEXT(history_of(puppet_again()), "");
}

static void an_update_that_finds_its_work_done_settles_its_failure(void)
{
    ks_slot *slot = puppet_slot("");
    puppet.put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_set(slot, "/n", ks_value_new_i64(5), &failure), KS_FULL, "");
    puppet.put_fails = KS_OK;
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    ASSERT_FAILS(flush(slot), KS_FULL, "");

    puppet_write("save", "{'n':5}");
    ASSERT_OK(ks_slot_set(slot, "/n", ks_value_new_i64(5), &failure));
    ASSERT_OK(flush(slot));
}

static void closing_on_an_unanswered_conflict_fails_and_pins_mine(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_CONFLICT, "");
    ASSERT_TEXT(puppet_read("save"), "{'n':20}");

    slot = puppet_again();
    ASSERT_TEXT(history_of(slot), "unsaved={'n':1}");
    ASSERT_OK(ks_slot_restore(slot, "1", &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'n': 1}");
}

static void closing_fails_even_if_a_callback_heard_the_conflict(void)
{
    ks_slot *slot = puppet_slot("");
    puppet_write("save", "20");
    for (int i = 1; i <= 10; i++)
        ASSERT_OK(
            ks_slot_commit_async(slot, fixture_keep(ks_value_new_i64(i)), ignore, NULL, &failure));
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_CONFLICT, "");
    ASSERT_TEXT(history_of(puppet_again()), "unsaved=10");
}

static void closing_still_fails_when_there_is_no_room_for_the_pin(void)
{
    ks_slot *slot = slot_in_conflict();
    puppet.entry_put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_CONFLICT, "");
    ASSERT_TEXT(puppet_read("save"), "{'n':20}");
}

static void closing_a_context_pins_every_slot_that_is_not_locked(void)
{
    ks_context *context = family();
    commit_while_busy(fixture_slot(context, "a"), "1");
    commit_while_busy(fixture_slot(context, "b"), "2");
    puppet.taken = "a";
    ASSERT_FAILS(puppet_restart(&context), KS_BUSY, "");
    ASSERT_TEXT(history_of(fixture_slot(context, "a")), "");
    ASSERT_TEXT(history_of(fixture_slot(context, "b")), "unsaved=2");
}

static void recovery_never_takes_an_unsaved_value(void)
{
    ks_slot *slot = puppet_slot("'history': 3, 'recover': true");
    commit_json(slot, "1");
    commit_json(slot, "2");
    commit_while_busy(slot, "3");
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_BUSY, "");
    puppet_write("save", "{");
    slot = puppet_again();
    ASSERT_TEXT(history_of(slot), "unsaved=3 save=2 save=1");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_RECOVERED);
    ASSERT_JSON(ks_slot_value(slot), "2");
}

static void recovery_never_takes_a_held_value(void)
{
    ks_slot *slot = puppet_slot("'history': 3, 'recover': true");
    commit_json(slot, "1");
    commit_json(slot, "2");
    puppet_write("save", "{");
    puppet_write("save/000002-save", NULL);
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_OK(ks_slot_close(slot, &failure));
    slot = puppet_again();
    ASSERT_TEXT(history_of(slot), "held=2 save=1");
    ASSERT_JSON(ks_slot_value(slot), "1");
}

static ks_status use_a_bad_pointer(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "gold", 1, err);
}

static void a_close_that_frees_never_answers_misuse(void)
{
    ks_context *context = family();
    ks_slot *slot = fixture_slot(context, "a");
    ASSERT_OK(ks_slot_update_async(slot, use_a_bad_pointer, NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_INVALID, "gold");

    slot = fixture_slot(context, "a");
    ASSERT_OK(ks_slot_update_async(slot, use_a_bad_pointer, NULL, NULL, &failure));
    ASSERT_FAILS(puppet_restart(&context), KS_INVALID, "gold");
}

static ks_status close_slot(void *slot, ks_value **value, ks_error **err)
{
    return ks_slot_close(slot, err);
}

static void a_close_that_answers_misuse_frees_nothing(void)
{
    ks_slot *slot = puppet_slot("");
    ASSERT_FAILS(ks_slot_update(slot, close_slot, slot, &failure), KS_MISUSE, "from a callback");
    commit_json_async(slot, "1");
    ASSERT_OK(ks_slot_close(slot, &failure));
}

/* Answering a conflict */

static void a_reload_answers_a_conflict(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_OK(ks_slot_close(slot, &failure));
    ASSERT_TEXT(history_of(puppet_again()), "");
}

static void an_update_answers_a_conflict(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_close(slot, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'n':21}");
}

static void an_update_that_prefers_theirs_answers_a_conflict(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_OK(ks_slot_update(slot, leave_alone, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'n': 20}");
    ASSERT_OK(flush(slot));
    ASSERT_OK(ks_slot_close(slot, &failure));
}

static void an_update_asked_for_before_a_conflict_showed_is_no_answer(void)
{
    ks_slot *slot = puppet_slot("");
    puppet_write("save", "{'n':20}");
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("{'n': 1}"), ignore, NULL, &failure));
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_CONFLICT, "");
    ASSERT_TEXT(history_of(puppet_again()), "unsaved={'n':1}");
}

static void keep_mine_stores_mine_and_pins_theirs(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'n':1}");
    commit_json(slot, "{'n': 2}");
    ASSERT_TEXT(history_of(slot), "conflict={'n':20}");
    ASSERT_OK(ks_slot_close(slot, &failure));
}

static void keep_mine_lets_the_autosaves_queued_behind_it_through(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_OK(ks_slot_keep_mine_async(slot, NULL, NULL, &failure));
    commit_json_async(slot, "{'n': 2}");
    ASSERT_OK(flush(slot));
    ASSERT_TEXT(puppet_read("save"), "{'n':2}");
    ASSERT_TEXT(history_of(slot), "conflict={'n':20}");
}

static void keep_mine_ends_a_conflict_with_the_games_own_update(void)
{
    ks_slot *slot = puppet_slot("");
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    commit_json_async(slot, "{'n': 7}");
    ASSERT_FAILS(flush(slot), KS_CONFLICT, "");

    ASSERT_OK(ks_slot_keep_mine_async(slot, NULL, NULL, &failure));
    commit_json_async(slot, "{'n': 8}");
    ASSERT_OK(flush(slot));
    ASSERT_TEXT(puppet_read("save"), "{'n':8}");
    ASSERT_TEXT(history_of(slot), "conflict={'n':1}");
}

static void keep_mine_takes_the_newest_of_several_refused_autosaves(void)
{
    ks_slot *slot = slot_in_conflict();
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("{'n': 2}"), ignore, NULL, &failure));
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'n':2}");
}

static void keep_mine_does_nothing_when_all_is_saved(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "1");
    puppet_write("save", "2");
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_TEXT(puppet_read("save"), "2");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("3"), &failure), KS_CONFLICT, "");
}

static void keep_mine_still_pins_theirs_on_a_second_try(void)
{
    ks_slot *slot = puppet_slot("");
    commit_while_busy(slot, "{'gold': 999}");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    puppet.entry_put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_keep_mine(slot, &failure), KS_FULL, "");
    ASSERT_TEXT(puppet_read("save"), "{'n':1}");
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(slot));

    puppet.entry_put_fails = KS_OK;
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'gold':999}");
    ASSERT_TEXT(history_of(slot), "conflict={'n':1}");
}

static void keep_mine_that_fails_leaves_the_conflict_open_to_an_update(void)
{
    ks_slot *slot = slot_in_conflict();
    puppet.put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_keep_mine(slot, &failure), KS_FULL, "");
    puppet.put_fails = KS_OK;
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_OK(flush(slot));
}

static void keep_mine_that_is_unsynced_is_settled_by_the_next_write(void)
{
    ks_slot *slot = slot_in_conflict();
    puppet.commit_fails = KS_UNSYNCED;
    puppet.commit_lands = true;
    ASSERT_FAILS(ks_slot_keep_mine(slot, &failure), KS_UNSYNCED, "");
    ASSERT_FAILS(flush(slot), KS_UNSYNCED, "");
    puppet.commit_fails = KS_OK;
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_OK(flush(slot));
    ASSERT_TEXT(history_of(slot), "conflict={'n':20}");
}

static void a_reset_that_is_unsynced_is_unsaved_until_the_next_write(void)
{
    ks_slot *slot = slot_in_conflict();
    puppet.commit_fails = KS_UNSYNCED;
    puppet.commit_lands = true;
    ASSERT_FAILS(ks_slot_reset(slot, fixture_json("{'n': 5}"), &failure), KS_UNSYNCED, "");
    ASSERT_FAILS(flush(slot), KS_UNSYNCED, "");
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(slot));
    puppet.commit_fails = KS_OK;
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_OK(flush(slot));
    ASSERT_TEXT(puppet_read("save"), "{'n':6}");
}

static void keep_mine_never_replaces_a_save_that_does_not_load(void)
{
    ks_slot *slot = slot_in_conflict();
    puppet_write("save", "v2");
    ASSERT_FAILS(ks_slot_keep_mine(slot, &failure), KS_PROTECTED, "");
    ASSERT_TEXT(puppet_read("save"), "v2");
    ASSERT_JSON(ks_slot_unsaved(slot), "{'n': 1}");
}

static void keep_mine_never_stores_what_grew_from_a_refusal(void)
{
    commit_json(puppet_slot(""), "5000");
    puppet.get_fails = KS_UNAVAILABLE;
    ks_slot *slot = puppet_again();
    puppet.get_fails = KS_OK;
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    commit_json_async(slot, "1");
    ASSERT_FAILS(flush(slot), KS_PROTECTED, "");
    ASSERT_FAILS(ks_slot_keep_mine(slot, &failure), KS_PROTECTED, "");
    ASSERT_TEXT(puppet_read("save"), "5000");
}

static void keep_mine_repeats_the_failure_of_an_invalid_value(void)
{
    ks_slot *slot = puppet_slot("");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_keep(ks_value_new_f64(NAN)), &failure), KS_INVALID,
                 "");
    ASSERT_FAILS(ks_slot_keep_mine(slot, &failure), KS_INVALID, "");
    ASSERT_FAILS(ks_slot_close(slot, &failure), KS_INVALID, "");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(an_unrelated_update_does_not_hide_a_failed_commit),
        TEST(a_background_update_does_not_hide_a_failed_commit),
        TEST(a_failed_batch_is_unsaved_in_each_of_its_slots),
        TEST(a_later_commit_settles_a_failed_one),
        TEST(an_update_that_finds_its_work_done_settles_its_failure),
        TEST(closing_on_an_unanswered_conflict_fails_and_pins_mine),
        TEST(closing_fails_even_if_a_callback_heard_the_conflict),
        TEST(closing_still_fails_when_there_is_no_room_for_the_pin),
        TEST(closing_a_context_pins_every_slot_that_is_not_locked),
        TEST(recovery_never_takes_an_unsaved_value),
        TEST(recovery_never_takes_a_held_value),
        TEST(a_close_that_frees_never_answers_misuse),
        TEST(a_close_that_answers_misuse_frees_nothing),
        TEST(a_reload_answers_a_conflict),
        TEST(an_update_answers_a_conflict),
        TEST(an_update_that_prefers_theirs_answers_a_conflict),
        TEST(an_update_asked_for_before_a_conflict_showed_is_no_answer),
        TEST(keep_mine_stores_mine_and_pins_theirs),
        TEST(keep_mine_lets_the_autosaves_queued_behind_it_through),
        TEST(keep_mine_ends_a_conflict_with_the_games_own_update),
        TEST(keep_mine_takes_the_newest_of_several_refused_autosaves),
        TEST(keep_mine_does_nothing_when_all_is_saved),
        TEST(keep_mine_still_pins_theirs_on_a_second_try),
        TEST(keep_mine_that_fails_leaves_the_conflict_open_to_an_update),
        TEST(keep_mine_that_is_unsynced_is_settled_by_the_next_write),
        TEST(a_reset_that_is_unsynced_is_unsaved_until_the_next_write),
        TEST(keep_mine_never_replaces_a_save_that_does_not_load),
        TEST(keep_mine_never_stores_what_grew_from_a_refusal),
        TEST(keep_mine_repeats_the_failure_of_an_invalid_value),
    };
    int exit_code = SUITE_RUN("unsaved", tests);
    puppet_close();
    return exit_code;
}
