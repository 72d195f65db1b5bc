/* Loading, committing and updating, and what keeps a save from being lost on the way. */
#include "puppet.h"

#include <math.h>

static void a_missing_save_gives_the_default_and_writes_nothing(void)
{
    ks_slot *slot = puppet_slot("'default': {'n': 7}");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    CU_ASSERT_PTR_NULL(ks_slot_problem(slot));
    ASSERT_JSON(ks_slot_value(slot), "{'n': 7}");
    CU_ASSERT_EQUAL(puppet.commits, 0);
}

static void create_writes_the_default_once(void)
{
    ks_slot *slot = puppet_slot("'default': {'n': 7}, 'create': true");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    ASSERT_TEXT(puppet_read("save"), "{'n':7}");
    puppet_again();
    CU_ASSERT_EQUAL(puppet.commits, 1);

    puppet_write("save", NULL);
    puppet.put_fails = KS_FULL;
    ASSERT_REFUSED(puppet_again(), KS_FULL, "slot \"save\"");
}

static void looking_at_a_slot_does_no_io(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "{'n': 1}");
    unsigned begins = puppet.begins;
    puppet_write("save", "{'n':2}");
    ASSERT_JSON(ks_slot_value(slot), "{'n': 1}");
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 1);
    ASSERT_OK(ks_slot_poll(slot, &failure));
    CU_ASSERT_EQUAL(puppet.begins, begins);
}

static void a_save_that_does_not_load_is_never_overwritten(void)
{
    static const struct {
        const char *text;
        ks_status status;
    } cases[] = {
        {"{'n':", KS_DAMAGED},
        {"v2", KS_TOO_NEW},
        {"{'n':1,'pad':'........'}", KS_TOO_LARGE},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ks_slot *earlier = puppet_slot("'max_bytes': 16, 'on_conflict': 'overwrite'");
        puppet_write("save", cases[i].text);
        ks_slot *slot = puppet_again();
        ASSERT_REFUSED(slot, cases[i].status, "slot \"save\"");
        ASSERT_JSON(ks_slot_value(slot), "{}");
        ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_PROTECTED, "is kept");
        ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_PROTECTED, "is kept");
        ASSERT_FAILS(ks_slot_commit(earlier, fixture_json("{}"), &failure), KS_PROTECTED,
                     "is kept");
        ASSERT_TEXT(puppet_read("save"), cases[i].text);
    }
}

static void an_unreachable_save_does_not_look_empty(void)
{
    commit_json(puppet_slot(""), "{'n': 9}");
    puppet.get_fails = KS_UNAVAILABLE;
    ks_slot *slot = puppet_again();
    ASSERT_REFUSED(slot, KS_UNAVAILABLE, "unavailable");

    puppet.get_fails = KS_OK;
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_PROTECTED, "unavailable");
    ASSERT_TEXT(puppet_read("save"), "{'n':9}");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_TEXT(puppet_read("save"), "{'n':10}");
}

static void a_store_that_fails_to_begin_with_missing_is_not_empty(void)
{
    commit_json(puppet_slot(""), "{'n': 9}");
    puppet.begin_fails = KS_MISSING;
    ASSERT_REFUSED(puppet_again(), KS_UNAVAILABLE, "");
}

static void of_two_instances_the_second_gets_a_conflict(void)
{
    ks_slot *first = puppet_slot(""), *second = puppet_again();
    commit_json(first, "{'by': 1}");
    const ks_value *late = fixture_json("{'by': 2}");
    ASSERT_FAILS(ks_slot_commit(second, late, &failure), KS_CONFLICT, "changed");
    ASSERT_FAILS(ks_slot_commit(second, late, &failure), KS_CONFLICT, "changed");
    ASSERT_TEXT(puppet_read("save"), "{'by':1}");
    ASSERT_VALUE(ks_slot_unsaved(second), late);

    ASSERT_OK(ks_slot_reload(second, &failure));
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(second));
    ASSERT_OK(ks_slot_commit(second, late, &failure));
}

static void an_overwritten_conflict_is_pinned(void)
{
    ks_slot *first = puppet_slot("'on_conflict': 'overwrite'"), *second = puppet_again();
    commit_json(first, "{'by': 1}");
    commit_json(second, "{'by': 2}");
    commit_json(second, "{'by': 3}");
    ASSERT_TEXT(history_of(second), "conflict={'by':1}");
}

static void an_update_starts_from_what_is_stored_now(void)
{
    ks_slot *slot = puppet_slot("");
    puppet_write("save", "{'n':41}");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'n': 42}");
}

static void only_a_commit_writes_an_unchanged_value(void)
{
    ks_slot *slot = puppet_slot("");
    puppet_write("save", "{ 'a': 1, 'b': 2 }");
    ASSERT_OK(ks_slot_set(slot, "", ks_value_retain(fixture_json("{'b':2,'a':1}")), &failure));
    CU_ASSERT_EQUAL(puppet.commits, 0);
    ASSERT_OK(ks_slot_commit(slot, ks_slot_value(slot), &failure));
    CU_ASSERT_EQUAL(puppet.commits, 1);
}

static void stored_bytes_are_decoded_again_only_when_they_change(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "{'n': 1}");
    puppet.decodes = 0;
    for (int i = 0; i < 5; i++)
        ASSERT_OK(ks_slot_set(slot, "/n", ks_value_new_i64(1), &failure));
    CU_ASSERT_EQUAL(puppet.decodes, 0);

    puppet_write("save", "{'n':2}");
    ASSERT_OK(ks_slot_set(slot, "/n", ks_value_new_i64(2), &failure));
    CU_ASSERT_EQUAL(puppet.decodes, 1);
}

static void a_failed_write_keeps_the_last_good_value(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "{'n': 1}");
    puppet.put_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_FULL, "full");
    ASSERT_JSON(ks_slot_value(slot), "{'n': 1}");
    ASSERT_JSON(ks_slot_unsaved(slot), "{'n': 2}");

    puppet.put_fails = KS_OK;
    ASSERT_OK(ks_slot_commit(slot, ks_slot_unsaved(slot), &failure));
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(slot));
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 2);
}

static void bytes_that_read_back_wrong_never_replace_the_save(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "{'n': 1}");
    puppet.garbles = true;
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNAVAILABLE, "other bytes");
    ASSERT_TEXT(puppet_read("save"), "{'n':1}");
}

static void what_would_not_load_is_refused_at_the_write(void)
{
    ks_slot *slot = puppet_slot("'max_bytes': 1000");
    ks_value *deep = ks_value_new_null();
    for (int i = 0; i < KS_SAVE_MAX_DEPTH; i++)
        deep = ks_value_new_items(&deep, 1);

    ASSERT_FAILS(ks_slot_set(slot, "/a", ks_value_new_f64(NAN), &failure), KS_INVALID, "/a");
    ASSERT_FAILS(ks_slot_set(slot, "/b", ks_value_new_text("\xff"), &failure), KS_INVALID, "/b");
    ASSERT_FAILS(ks_slot_set(slot, "/c/-", ks_value_new_bytes(ks_span_of("x")), &failure),
                 KS_INVALID, "/c/0: the codec \"counted\" cannot hold bytes");
    ASSERT_FAILS(ks_slot_set(slot, "/d", deep, &failure), KS_TOO_LARGE, "/d/0/0");
    ASSERT_FAILS(ks_slot_set(slot, "/e", ks_value_new_text(scratch_format("%1000d", 1)), &failure),
                 KS_TOO_LARGE, "limit is 1000");
    ASSERT_FAILS(ks_slot_set(slot, "/stale", ks_value_new_i64(1), &failure), KS_INVALID,
                 "\"/stale\" would not load back");
    CU_ASSERT_EQUAL(puppet.commits, 0);
}

static void after_unsynced_the_slot_has_the_value_and_either_save_is_a_base(void)
{
    for (int survives = 0; survives < 2; survives++) {
        ks_slot *slot = puppet_slot("");
        commit_json(slot, "{'n': 1}");
        puppet.commit_fails = KS_UNSYNCED;
        puppet.commit_lands = survives;
        ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNSYNCED, "power cut");
        ASSERT_JSON(ks_slot_value(slot), "{'n': 2}");
        puppet.commit_fails = KS_OK;
        commit_json(slot, "{'n': 3}");
    }
}

static void after_uncertain_nothing_is_replayed_and_the_next_write_is_not_skipped(void)
{
    for (int landed = 0; landed < 2; landed++) {
        ks_slot *slot = puppet_slot("");
        commit_json(slot, "{'n': 1}");
        puppet.commit_fails = KS_UNCERTAIN;
        puppet.commit_lands = landed;
        ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNCERTAIN, "may or may not");
        ASSERT_JSON(ks_slot_value(slot), "{'n': 1}");
        CU_ASSERT_EQUAL(puppet.commits, 2);

        puppet.commit_fails = KS_OK;
        for (int twice = 0; twice < 2; twice++)
            ASSERT_OK(ks_slot_set(slot, "/n", ks_value_new_i64(1 + landed), &failure));
        CU_ASSERT_EQUAL(puppet.commits, 3);
    }
}

static ks_status at_most_five(void *user, const ks_value *value, ks_error **err)
{
    if (ks_value_get_i64(value, "/n", 0) > 5)
        return ks_error_set(err, KS_INVALID, "too_rich", "no level gives that much");
    return KS_OK;
}

static void a_save_that_fails_the_games_check_is_protected(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "{'n': 6}");
    ASSERT_FAILS(ks_slot_set_check(slot, at_most_five, NULL, &failure), KS_INVALID, "that much");
    ASSERT_REFUSED(slot, KS_INVALID, "that much");
    ASSERT_JSON(ks_slot_value(slot), "{}");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_PROTECTED, "that much");
    ASSERT_TEXT(ks_error_reason(failure), "too_rich");
    ASSERT_FAILS(ks_slot_reload(slot, &failure), KS_INVALID, "that much");

    ASSERT_OK(ks_slot_reset(slot, fixture_json("{'n': 5}"), &failure));
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_INVALID, "that much");
    ASSERT_TEXT(puppet_read("save"), "{'n':5}");
}

static ks_status reenter(void *slot, ks_value **value, ks_error **err)
{
    CU_ASSERT_EQUAL(ks_slot_commit_async(slot, *value, NULL, NULL, NULL), KS_MISUSE);
    CU_ASSERT_EQUAL(ks_slot_close(slot, NULL), KS_MISUSE);
    return ks_slot_reload(slot, err);
}

static void storage_cannot_be_reached_from_a_callback(void)
{
    ks_slot *slot = puppet_slot("");
    ASSERT_FAILS(ks_slot_update(slot, reenter, slot, &failure), KS_MISUSE, "from a callback");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
}

static ks_status pay(void *user, ks_value **values, size_t count, ks_error **err)
{
    ks_status status = ks_value_set_i64(&values[0], "/n", 0, err);
    return status == KS_OK ? ks_value_set(&values[1], "/n", user, err) : status;
}

static void a_batch_changes_all_of_its_slots_or_none(void)
{
    ks_context *context = puppet_context("'*': {'store': 'ram', 'codec': 'counted'}");
    ks_slot *slots[] = {fixture_slot(context, "z"), fixture_slot(context, "a")};
    const ks_value *values[] = {fixture_json("{'n': 5}"), fixture_json("{'n': 0}")};
    ASSERT_OK(ks_batch_commit(slots, values, 2, &failure));
    CU_ASSERT_EQUAL(puppet.commits, 1);

    ASSERT_FAILS(ks_batch_update(slots, 2, pay, ks_value_new_f64(NAN), &failure), KS_INVALID,
                 "slot \"a\"");
    ASSERT_TEXT(puppet_read("z"), "{'n':5}");
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(slots[0]));
    ASSERT_OK(ks_batch_update(slots, 2, pay, ks_value_new_i64(5), &failure));
    ASSERT_JSON(ks_slot_value(slots[1]), "{'n': 5}");

    puppet_write("a", "{'n':6}");
    ASSERT_FAILS(ks_batch_commit(slots, values, 2, &failure), KS_CONFLICT, "slot \"a\"");
    ASSERT_TEXT(puppet_read("z"), "{'n':0}");
}

static void a_batch_needs_different_saves_in_one_atomic_store(void)
{
    const ks_value *values[] = {fixture_json("{}"), fixture_json("{}")};
    ks_context *context = puppet_context("'a': {'store': 'ram', 'codec': 'counted'},"
                                         "'b': {'like': 'a', 'store': 'old'}");
    ks_slot *a = fixture_slot(context, "a"), *b = fixture_slot(context, "b");
    ASSERT_FAILS(ks_batch_commit((ks_slot *[]){a, b}, values, 2, &failure), KS_MISUSE, "one store");
    ASSERT_FAILS(ks_batch_commit((ks_slot *[]){a, a}, values, 2, &failure), KS_MISUSE, "twice");

    context = fixture_context("{'stores': {'disk': {'plugin': 'file', 'root': '.'}},"
                              " 'slots': {'*': {'store': 'disk', 'codec': 'json'}}}");
    ks_slot *files[] = {fixture_slot(context, "a"), fixture_slot(context, "b")};
    ASSERT_FAILS(ks_batch_commit(files, values, 2, &failure), KS_UNSUPPORTED, "\"batches\": true");
}

static void unknown_flags_are_refused(void)
{
    ks_context *context = puppet_context("'save': {'store': 'ram', 'codec': 'counted'}");
    ks_slot *slot;
    ks_slot_options options = {sizeof options, .flags = 1 << 9};
    ASSERT_FAILS(ks_slot_open(context, "save", &options, &slot, &failure), KS_MISUSE, "0x200");
    ASSERT_FAILS(ks_slot_open(context, "save", &(ks_slot_options){0}, &slot, &failure), KS_MISUSE,
                 "sizeof");
    CU_ASSERT_PTR_NULL(slot);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_missing_save_gives_the_default_and_writes_nothing),
        TEST(create_writes_the_default_once),
        TEST(looking_at_a_slot_does_no_io),
        TEST(a_save_that_does_not_load_is_never_overwritten),
        TEST(an_unreachable_save_does_not_look_empty),
        TEST(a_store_that_fails_to_begin_with_missing_is_not_empty),
        TEST(of_two_instances_the_second_gets_a_conflict),
        TEST(an_overwritten_conflict_is_pinned),
        TEST(an_update_starts_from_what_is_stored_now),
        TEST(only_a_commit_writes_an_unchanged_value),
        TEST(stored_bytes_are_decoded_again_only_when_they_change),
        TEST(a_failed_write_keeps_the_last_good_value),
        TEST(bytes_that_read_back_wrong_never_replace_the_save),
        TEST(what_would_not_load_is_refused_at_the_write),
        TEST(after_unsynced_the_slot_has_the_value_and_either_save_is_a_base),
        TEST(after_uncertain_nothing_is_replayed_and_the_next_write_is_not_skipped),
        TEST(a_save_that_fails_the_games_check_is_protected),
        TEST(storage_cannot_be_reached_from_a_callback),
        TEST(a_batch_changes_all_of_its_slots_or_none),
        TEST(a_batch_needs_different_saves_in_one_atomic_store),
        TEST(unknown_flags_are_refused),
    };
    int exit_code = SUITE_RUN("write", tests);
    puppet_close();
    return exit_code;
}
