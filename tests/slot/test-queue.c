/* What a game that commits faster than storage can write costs. These count, and never time. */
#include "puppet.h"

#include <keepsake/codec.h>

#include <math.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { MANY = 200, FRAMES = 5000, KEPT = 5, MOST_UPDATES = 256 };

static ks_context *context;
static ks_slot *slots[3];

/* A request's `user` is its entry here. */
static struct result {
    size_t calls, turn;
    ks_status status;
} results[MANY];
static size_t turns;

static void note(void *user, ks_slot *slot, const ks_error *error)
{
    struct result *result = user;
    *result = (struct result){result->calls + 1, turns++, ks_error_status(error)};
}

/* Open the slots "a", "b" and "c", with the writer stuck in a commit to another. */
static void begin(void)
{
    context = puppet_context("'*': {'store': 'ram', 'codec': 'counted'}");
    for (size_t i = 0; i < 3; i++)
        slots[i] = fixture_slot(context, scratch_format("%c", (int)('a' + i)));
    memset(results, 0, sizeof results);
    turns = 0;
    puppet_jam(fixture_slot(context, "jam"), "0");
}

/* Let the writer go and wait for it. The counts leave out the commit that it was stuck in. */
static ks_status finish(void)
{
    puppet.is_held = false;
    ks_status status = ks_context_flush(context, KS_WAIT_FOREVER, &failure);
    puppet.encodes--;
    puppet.commits--;
    return status;
}

static const ks_value *number(size_t n)
{
    return fixture_keep(ks_value_new_u64(n));
}

static const ks_value *invalid(void)
{
    return fixture_keep(ks_value_new_f64(NAN));
}

static void commit(ks_slot *slot, const ks_value *value, struct result *result)
{
    ASSERT_OK(ks_slot_commit_async(slot, value, result ? note : NULL, result, &failure));
}

/* Commit to `pair[0]` and `pair[1]`. */
static void commit_both(ks_slot *const *pair, const ks_value *first, const ks_value *second,
                        struct result *result)
{
    const ks_value *values[] = {first, second};
    ASSERT_OK(ks_batch_commit_async(pair, values, 2, result ? note : NULL, result, &failure));
}

/* How many of them something else holds too, which shows in a change making a copy. */
static size_t count_held(ks_value **arrays, size_t count)
{
    size_t held = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t before = (uintptr_t)arrays[i];
        ASSERT_OK(ks_array_replace(&arrays[i], 0, ks_value_new_null()));
        held += (uintptr_t)arrays[i] != before;
        ks_value_release(arrays[i]);
    }
    return held;
}

static ks_value *new_array(size_t n)
{
    return ks_value_new_items((ks_value *[]){ks_value_new_u64(n)}, 1);
}

static void only_the_newest_queued_commit_is_encoded(void)
{
    begin();
    for (size_t i = 0; i < MANY; i++)
        commit(slots[0], number(i), &results[i]);
    CU_ASSERT_EQUAL(ks_slot_pending(slots[0]), MANY);
    ASSERT_OK(finish());
    CU_ASSERT_EQUAL(puppet.encodes, 1);
    ASSERT_TEXT(puppet_read("a"), "199");
    for (size_t i = 0; i < MANY; i++)
        CU_ASSERT(results[i].calls == 1 && results[i].turn == i && results[i].status == KS_OK);
}

static void superseded_commits_let_go_of_their_values(void)
{
    ks_value *values[MANY];
    begin();
    for (size_t i = 0; i < MANY; i++)
        commit(slots[0], values[i] = new_array(i), &results[i]);
    CU_ASSERT_EQUAL(count_held(values, MANY), KEPT);
    ASSERT_OK(finish());
}

static void providing_the_same_value_again_does_not_stop_merging(void)
{
    begin();
    for (size_t i = 0; i < MANY; i++) {
        ASSERT_OK(ks_context_define(context, "profile", "ada", &failure));
        commit(slots[0], number(i), NULL);
    }
    ASSERT_OK(finish());
    CU_ASSERT_EQUAL(puppet.encodes, 1);
}

static void a_failing_commit_falls_back_to_the_one_before(void)
{
    begin();
    for (size_t i = 0; i < MANY; i++)
        commit(slots[0], i < MANY - 3 ? number(i) : invalid(), &results[i]);
    ASSERT_FAILS(finish(), KS_INVALID, "");
    CU_ASSERT_EQUAL(puppet.encodes, 4);
    ASSERT_TEXT(puppet_read("a"), "196");
    for (size_t i = 0; i < MANY; i++)
        CU_ASSERT_EQUAL(results[i].status, i < MANY - 3 ? KS_OK : KS_INVALID);
}

static void after_four_failures_the_oldest_commit_is_stored(void)
{
    begin();
    for (size_t i = 0; i < MANY; i++)
        commit(slots[0], i < MANY - 4 ? number(i) : invalid(), &results[i]);
    ASSERT_FAILS(finish(), KS_INVALID, "");
    ASSERT_TEXT(puppet_read("a"), "0");
    for (size_t i = 0; i < MANY; i++)
        CU_ASSERT_EQUAL(results[i].status, i == 0 ? KS_OK : KS_INVALID);
}

static void merged_commits_all_hear_that_their_write_failed(void)
{
    begin();
    puppet.taken = "a";
    for (size_t i = 0; i < MANY; i++)
        commit(slots[0], number(i), &results[i % 50 == 0]);
    ASSERT_FAILS(finish(), KS_BUSY, "");
    CU_ASSERT(results[0].calls == MANY - 4 && results[0].status == KS_BUSY);
    CU_ASSERT(results[1].calls == 4 && results[1].status == KS_BUSY);
    CU_ASSERT_EQUAL(ks_slot_pending(slots[0]), 0);
    ASSERT_JSON(ks_slot_unsaved(slots[0]), "199");
}

static void queued_batches_share_one_write(void)
{
    ks_value *values[2 * MANY];
    begin();
    for (size_t i = 0; i < MANY; i++)
        commit_both(slots, values[i] = new_array(i), values[MANY + i] = new_array(i + 1), results);
    CU_ASSERT_EQUAL(count_held(values, 2 * (size_t)MANY), 2 * KEPT);
    ASSERT_OK(finish());
    CU_ASSERT(puppet.commits == 1 && puppet.encodes == 2);
    CU_ASSERT_EQUAL(results->calls, MANY);
    CU_ASSERT_EQUAL(ks_slot_pending(slots[1]), 0);
    ASSERT_TEXT(puppet_read("a"), "[199]");
    ASSERT_TEXT(puppet_read("b"), "[200]");
}

static void overlapping_batches_and_commits_share_one_write(void)
{
    begin();
    for (size_t i = 0; i < MANY; i++) {
        commit(slots[0], number(i), &results[0]);
        commit_both(slots, number(1000 + i), number(1000 + i), &results[1]);
        commit_both(slots + 1, number(2000 + i), number(2000 + i), &results[2]);
    }
    ASSERT_OK(finish());
    CU_ASSERT(puppet.commits == 1 && puppet.encodes == 3);
    for (size_t i = 0; i < 3; i++)
        CU_ASSERT(results[i].calls == MANY && ks_slot_pending(slots[i]) == 0);
    ASSERT_TEXT(puppet_read("a"), "1199");
    ASSERT_TEXT(puppet_read("b"), "2199");
}

static void a_batch_that_fails_in_one_slot_is_withdrawn_from_all(void)
{
    for (size_t bad = 0; bad < 2; bad++) {
        begin();
        commit_both(slots, number(1), number(1), &results[0]);
        commit_both(slots, bad ? number(2) : invalid(), bad ? invalid() : number(2), &results[1]);
        commit(slots[2], number(3), &results[2]);
        ASSERT_FAILS(finish(), KS_INVALID, "");
        CU_ASSERT(!results[0].status && results[1].status == KS_INVALID && !results[2].status);
        ASSERT_TEXT(puppet_read("a"), "1");
        ASSERT_TEXT(puppet_read("b"), "1");
    }
}

static void a_batch_in_conflict_takes_no_other_commit_with_it(void)
{
    begin();
    puppet_write("b", "20");
    commit(slots[0], number(1), &results[0]);
    commit_both(slots, number(2), number(2), &results[1]);
    ASSERT_FAILS(finish(), KS_CONFLICT, "");
    CU_ASSERT(results[0].status == KS_OK && results[1].status == KS_CONFLICT);
    ASSERT_TEXT(puppet_read("a"), "1");
    ASSERT_TEXT(puppet_read("b"), "20");
}

static void batches_of_two_handles_on_one_save_do_not_merge(void)
{
    begin();
    ks_slot *pair[] = {slots[0], NULL};
    ks_slot_options deferred = {sizeof deferred, KS_SLOT_DEFERRED};
    ASSERT_OK(ks_slot_open(context, "b", &deferred, &pair[1], &failure));
    commit_both(slots, number(1), number(1), &results[0]);
    commit_both(pair, number(2), number(2), &results[1]);
    ASSERT_FAILS(finish(), KS_CONFLICT, "");
    CU_ASSERT(results[0].status == KS_OK && results[1].status == KS_CONFLICT);
    ASSERT_TEXT(puppet_read("b"), "1");
}

static void a_long_run_of_updates_is_made_durable_as_it_goes(void)
{
    begin();
    for (size_t i = 0; i < 3 * MOST_UPDATES + 1; i++)
        ASSERT_OK(ks_slot_update_async(slots[0], add_one, note, results, &failure));
    ASSERT_OK(finish());
    CU_ASSERT_EQUAL(puppet.commits, 4);
    CU_ASSERT_EQUAL(results->calls, 3 * MOST_UPDATES + 1);
    ASSERT_TEXT(puppet_read("a"), "{'n':769}");
}

/* Without polling: the writer takes jobs in turn, so it reaches this one after all the others. */
static void wait_for_the_writer(void)
{
    ASSERT_OK(ks_slot_reload_async(slots[2], NULL, NULL, &failure));
    ASSERT_OK(ks_slot_flush(slots[2], KS_WAIT_FOREVER, &failure));
}

static void a_game_that_never_polls_holds_no_old_values(void)
{
    ks_value *values[MANY];
    begin();
    puppet.is_held = false;
    for (size_t i = 0; i < MANY; i++) {
        commit(slots[0], values[i] = new_array(i), &results[i]);
        wait_for_the_writer();
    }
    CU_ASSERT_EQUAL(count_held(values, MANY), 1);
    ASSERT_OK(finish());
    CU_ASSERT_EQUAL(turns, MANY);
}

/* 0 if there is no telling, as under a sanitizer. */
static size_t heap_in_use(void)
{
#ifdef __GLIBC__
    return mallinfo2().uordblks;
#else
    return 0;
#endif
}

/* A request that is kept takes over 100 bytes, so this sees even one in ten. */
static void assert_heap_is_steady(void (*play_a_frame)(const ks_value *value))
{
    const ks_value *value = number(1);
    for (size_t i = 0; i < MANY; i++)
        play_a_frame(value);
    size_t before = heap_in_use();
    for (size_t i = 0; i < FRAMES; i++)
        play_a_frame(value);
    CU_ASSERT(heap_in_use() < before + 10 * (size_t)FRAMES);
    ASSERT_OK(finish());
    CU_ASSERT(ks_slot_pending(slots[0]) == 0 && ks_slot_pending(slots[1]) == 0);
    if (!before)
        suite_skip("the size of the heap cannot be read here");
}

static void autosave(const ks_value *value)
{
    commit(slots[0], value, results);
}

static void memory_is_steady_while_storage_is_stuck(void)
{
    begin();
    assert_heap_is_steady(autosave);
}

static void autosave_and_wait(const ks_value *value)
{
    autosave(value);
    wait_for_the_writer();
}

static void memory_is_steady_if_the_game_never_polls(void)
{
    begin();
    puppet.is_held = false;
    assert_heap_is_steady(autosave_and_wait);
    CU_ASSERT_EQUAL(results->calls, FRAMES + MANY);
}

static void save_in_three_ways_and_wait(const ks_value *value)
{
    commit(slots[0], value, NULL);
    commit_both(slots, value, value, NULL);
    commit(slots[1], value, NULL);
    wait_for_the_writer();
}

static void memory_is_steady_if_unpolled_commits_and_batches_take_turns(void)
{
    begin();
    puppet.is_held = false;
    assert_heap_is_steady(save_in_three_ways_and_wait);
}

static void results_that_waited_for_a_poll_come_in_order(void)
{
    static const size_t users[] = {0, 0, 1, 0, 0, 1, 1};
    begin();
    puppet.is_held = false;
    for (size_t i = 0; i < 7; i++) {
        commit(slots[0], i == 6 ? invalid() : number(i), &results[users[i]]);
        wait_for_the_writer();
    }
    CU_ASSERT_EQUAL(turns, 0);
    ASSERT_OK(ks_slot_poll(slots[0], &failure));
    CU_ASSERT(results[0].calls == 4 && results[0].turn == 4 && results[0].status == KS_OK);
    CU_ASSERT(results[1].calls == 3 && results[1].turn == 6 && results[1].status == KS_INVALID);
    ASSERT_JSON(ks_slot_value(slots[0]), "5");
}

static void a_commit_after_a_late_poll_builds_on_all_that_was_delivered(void)
{
    begin();
    puppet.is_held = false;
    for (size_t i = 0; i < 3; i++) {
        ASSERT_OK(ks_slot_update_async(slots[0], add_one, NULL, NULL, &failure));
        ASSERT_OK(ks_slot_reload_async(slots[0], i == 1 ? note : NULL, results, &failure));
        wait_for_the_writer();
    }
    ASSERT_OK(ks_slot_poll(slots[0], &failure));
    ASSERT_JSON(ks_slot_value(slots[0]), "{'n': 3}");
    commit(slots[0], number(4), NULL);
    ASSERT_OK(finish());
}

/* Callbacks and other contexts */

static ks_status save_elsewhere(void *other, ks_value **value, ks_error **err)
{
    ks_status status = ks_slot_update_async(other, add_one, NULL, NULL, err);
    return status == KS_OK ? ks_slot_update(other, add_one, NULL, err) : status;
}

static void flush_elsewhere(void *other, ks_slot *slot, const ks_error *error)
{
    CU_ASSERT_EQUAL(ks_slot_flush(other, KS_WAIT_FOREVER, NULL), KS_OK);
}

static ks_slot *slot_of_another_context(void)
{
    return fixture_slot(fixture_context_for("'codec': 'json'"), "save");
}

static void a_callback_may_use_another_context(void)
{
    ks_slot *slot = puppet_slot(""), *other = slot_of_another_context();
    ASSERT_OK(ks_slot_update(slot, save_elsewhere, other, &failure));
    ASSERT_OK(ks_slot_update_async(slot, save_elsewhere, flush_elsewhere, other, &failure));
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    ASSERT_JSON(ks_slot_value(other), "{'n': 4}");
    CU_ASSERT_EQUAL(ks_slot_pending(other), 0);
}

static ks_status come_back(void *pair, ks_value **value, ks_error **err)
{
    ks_slot **ends = pair;
    return ks_slot_update(ends[1], save_elsewhere, ends[0], err);
}

static void a_callback_cannot_come_back_through_another_context(void)
{
    ks_slot *ends[] = {puppet_slot(""), slot_of_another_context()};
    ASSERT_FAILS(ks_slot_update(ends[0], come_back, ends, &failure), KS_MISUSE, "from a callback");
}

static ks_slot *journal;

static ks_status encode_and_log(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                                ks_error **err)
{
    ks_status status = ks_slot_commit(journal, value, err);
    return status == KS_OK ? ks_json_write(value, NULL, into, err) : status;
}

static ks_status decode(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err)
{
    return ks_json_read(bytes, NULL, value, NULL, err);
}

static void a_plugin_may_use_another_context_but_not_its_own(void)
{
    static const ks_codec codec = {
        .plugin = {sizeof codec, KS_ABI, KS_PLUGIN_CODEC, .name = "logged"},
        .decode = decode,
        .encode = encode_and_log,
    };
    ks_context_options options = {
        .size = sizeof options,
        .manifest_text = fixture_quote("{'stores': {'ram': 'memory'},"
                                       " 'slots': {'*': {'store': 'ram', 'codec': 'logged'}}}"),
        .plugins = (const ks_plugin *const[]){&codec.plugin, NULL},
    };
    ks_context *own;
    journal = puppet_slot("");
    ASSERT_OK(ks_context_open(NULL, &options, &own, &failure));
    ks_slot *slot = fixture_slot(own, "a");
    commit_json(slot, "1");
    ASSERT_TEXT(puppet_read("save"), "1");

    journal = fixture_slot(own, "b");
    ASSERT_FAILS(ks_slot_commit(slot, number(2), &failure), KS_MISUSE, "from a callback");
    ASSERT_FAILS(ks_context_close(own, &failure), KS_INVALID, "from a callback");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(only_the_newest_queued_commit_is_encoded),
        TEST(superseded_commits_let_go_of_their_values),
        TEST(providing_the_same_value_again_does_not_stop_merging),
        TEST(a_failing_commit_falls_back_to_the_one_before),
        TEST(after_four_failures_the_oldest_commit_is_stored),
        TEST(merged_commits_all_hear_that_their_write_failed),
        TEST(queued_batches_share_one_write),
        TEST(overlapping_batches_and_commits_share_one_write),
        TEST(a_batch_that_fails_in_one_slot_is_withdrawn_from_all),
        TEST(a_batch_in_conflict_takes_no_other_commit_with_it),
        TEST(batches_of_two_handles_on_one_save_do_not_merge),
        TEST(a_long_run_of_updates_is_made_durable_as_it_goes),
        TEST(wait_for_the_writer),
        TEST(a_game_that_never_polls_holds_no_old_values),
        TEST(memory_is_steady_while_storage_is_stuck),
        TEST(memory_is_steady_if_the_game_never_polls),
        TEST(memory_is_steady_if_unpolled_commits_and_batches_take_turns),
        TEST(results_that_waited_for_a_poll_come_in_order),
        TEST(a_commit_after_a_late_poll_builds_on_all_that_was_delivered),
        TEST(a_callback_may_use_another_context),
        TEST(a_callback_cannot_come_back_through_another_context),
        TEST(a_plugin_may_use_another_context_but_not_its_own),
    };
    int exit_code = SUITE_RUN("queue", tests);
    puppet_close();
    return exit_code;
}
