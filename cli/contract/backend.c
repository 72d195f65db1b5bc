/* The backend suite: what one writer can see. */
#include "checks.h"

#include <keepsake/backend.h>
#include <string.h>

static void commit(struct test *test, ks_slot *slot, const ks_value *value)
{
    test_ok(test, ks_slot_commit(slot, value, &test->err), "a commit");
}

void require_stored(struct test *test, size_t save, const ks_value *expected)
{
    ks_slot *slot = test_slot(test, save, NULL);
    ks_state state = ks_slot_state(slot);
    test_require(test, state == (expected ? KS_STATE_LOADED : KS_STATE_MISSING),
                 "a save that should be %s is %s. %s", expected ? "there" : "missing",
                 ks_state_name(state), ks_error_message(ks_slot_problem(slot)));
    test_require(test, !expected || ks_value_equal(ks_slot_value(slot), expected, 0),
                 "%s came back as %s", test_show(test, expected),
                 test_show(test, ks_slot_value(slot)));
}

void require_history(struct test *test, ks_slot *slot, const ks_value *const *expected,
                     size_t count)
{
    ks_value *entries;
    test_ok(test, ks_history_list(slot, &entries, &test->err), "listing history");
    test_keep(test, entries);
    test_require(test, ks_value_count(entries) == count, "history should hold %u, but is %s",
                 (unsigned)count, test_show(test, entries));
    for (size_t i = 0; i < count; i++) {
        ks_value *document;
        const char *entry = ks_value_get_text(ks_value_at(entries, i), "/entry", "");
        test_ok(test, ks_history_load(slot, entry, &document, &test->err), "loading history");
        test_keep(test, document);
        test_require(test, ks_value_equal(ks_object_get(document, "value"), expected[i], 0),
                     "the history entry %s holds other bytes than it was given", entry);
    }
}

void backend_tidy(struct test *test)
{
    for (size_t save = 0; save < TEST_SAVES; save++) {
        ks_slot *slot = test_slot(test, save, NULL);
        if (ks_slot_state(slot) != KS_STATE_MISSING)
            test_ok(test, ks_slot_remove(slot, &test->err), "removing the check's save");
        ks_value *entries;
        test_ok(test, ks_history_list(slot, &entries, &test->err), "listing history");
        if (ks_value_count(test_keep(test, entries)))
            test_ok(test, ks_history_purge(slot, &test->err), "purging the check's history");
    }
}

/* A save under a name made up just now must be someone else's, and then no check may write. */
static void a_save_never_written_is_missing(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    test_require(test,
                 !ks_value_get_bool(ks_slot_info(slot), "/transient", false) ||
                     !test_declares(test, "durability", KS_DURABILITY_EXIT),
                 "KEEPSAKE_TRANSIENT is set, so the backend would never be reached");
    require_stored(test, 0, NULL);
    require_history(test, slot, NULL, 0);
    test_require(test, !ks_value_count(test_list(test)), "it lists saves that were never written");
}

static void any_bytes_come_back(struct test *test)
{
    static const size_t sizes[] = {1, 4096, 300 * 1000, 255, 0, 65537};
    ks_slot *slot = test_slot(test, 0, NULL);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const ks_value *bytes = test_noise(test, sizes[i], i);
        commit(test, slot, bytes);
        require_stored(test, 0, bytes);
    }
}

static void a_save_outlives_its_context(struct test *test)
{
    if (!test_declares(test, "durability", KS_DURABILITY_EXIT))
        test_end(test, CONTRACT_SKIPPED, "it declares no durability");
    const ks_value *bytes = test_noise(test, 1000, 1);
    commit(test, test_slot(test, 0, NULL), bytes);
    test_reopen(test);
    require_stored(test, 0, bytes);
}

static void saves_are_kept_apart_and_listed(struct test *test)
{
    for (size_t save = 0; save < TEST_SAVES; save++) {
        ks_slot *slot = test_slot(test, save, "{\"history\":1}");
        commit(test, slot, test_noise(test, 5, save));
        commit(test, slot, test_noise(test, 10 + save, save));
    }
    const ks_value *slots = test_list(test);
    test_require(test, ks_value_count(slots) == TEST_SAVES, "%d saves are listed as %s", TEST_SAVES,
                 test_show(test, slots));
    for (size_t save = 0; save < TEST_SAVES; save++) {
        const ks_value *row = ks_value_at(slots, save);
        const ks_value *earlier = test_noise(test, 5, save);
        test_require(test, ks_value_get_u64(row, "/size", 0) == 10 + save,
                     "a save of %u bytes is listed as %s", (unsigned)(10 + save),
                     test_show(test, row));
        require_stored(test, save, test_noise(test, 10 + save, save));
        require_history(test, test_slot(test, save, NULL), &earlier, 1);
    }
}

static void a_removed_save_is_gone_but_pinned(struct test *test)
{
    const ks_value *bytes = test_noise(test, 100, 1);
    ks_slot *slot = test_slot(test, 0, NULL);
    commit(test, slot, bytes);
    commit(test, test_slot(test, 1, NULL), bytes);
    test_ok(test, ks_slot_remove(slot, &test->err), "a removal");
    test_expect(test, ks_slot_remove(slot, &test->err), KS_MISSING, "a second removal");

    require_stored(test, 0, NULL);
    require_stored(test, 1, bytes);
    require_history(test, slot, &bytes, 1);
    test_require(test, ks_value_count(test_list(test)) == 1, "a removed save is still listed");
}

static void history_is_kept_trimmed_and_purged(struct test *test)
{
    const ks_value *saves[5];
    ks_slot *slot = test_slot(test, 0, "{\"history\":2,\"spread\":false}");
    for (size_t i = COUNT(saves); i-- > 0;) {
        saves[i] = test_noise(test, 100, i);
        commit(test, slot, saves[i]);
    }
    require_history(test, slot, saves + 1, 2);
    test_ok(test, ks_slot_restore(slot, NULL, &test->err), "a restore");
    test_ok(test, ks_history_purge(slot, &test->err), "a purge");
    require_history(test, slot, NULL, 0);
    require_stored(test, 0, saves[1]);
}

static ks_status give_up(void *user, ks_value **value, ks_error **err)
{
    return ks_error_set(err, KS_INVALID, NULL, "the game gave up");
}

static void an_abandoned_write_changes_nothing(struct test *test)
{
    const ks_value *bytes = test_noise(test, 100, 1);
    ks_slot *slot = test_slot(test, 0, "{\"history\":2}");
    test_expect(test, ks_slot_update(slot, give_up, NULL, &test->err), KS_INVALID, "an update");
    require_stored(test, 0, NULL);
    commit(test, slot, bytes);
    test_expect(test, ks_slot_update(slot, give_up, NULL, &test->err), KS_INVALID, "an update");
    require_stored(test, 0, bytes);
    require_history(test, slot, NULL, 0);
}

static void a_save_past_the_limit_is_refused_and_kept(struct test *test)
{
    test_change_slots(test, "/history", test_json(test, "0"));
    const ks_value *bytes = test_noise(test, 1001, 1);
    commit(test, test_slot(test, 0, "{\"max_bytes\":1001}"), bytes);
    ks_slot *exact = test_slot(test, 0, "{\"max_bytes\":1001}");
    test_require(test, ks_slot_state(exact) == KS_STATE_LOADED, "a save at the limit is refused");

    ks_slot *slot = test_slot(test, 0, "{\"max_bytes\":1000}");
    test_expect(test, ks_slot_reload(slot, &test->err), KS_TOO_LARGE, "a load past the limit");
    test_expect(test, ks_slot_commit(slot, test_noise(test, 1, 1), &test->err), KS_PROTECTED,
                "a commit over it");
    require_stored(test, 0, bytes);
    test_ok(test, ks_slot_reset(slot, NULL, &test->err), "a reset over it");
    require_history(test, exact, &bytes, 1);
}

/* A listing reads only the start of a framed save. */
static void the_start_of_a_save_can_be_read_alone(struct test *test)
{
    if (!test_has_plugin(test, "filter", "frame"))
        test_end(test, CONTRACT_SKIPPED, "the frame filter is not installed");
    test_change_slots(test, "/filters", test_json(test, "[\"frame\"]"));
    ks_slot *slot = test_slot(test, 0, NULL);
    test_ok(test, ks_slot_set_meta(slot, "/summary", ks_value_new_text("cave"), &test->err),
            "setting a summary");
    commit(test, slot, test_noise(test, 200 * 1000, 1));

    const ks_value *slots = test_list(test);
    test_require(test,
                 strcmp(ks_value_get_text(slots, "/0/meta/summary", ""), "cave") == 0 &&
                     ks_value_get_u64(slots, "/0/size", 0) > 200 * 1000,
                 "a framed save is listed as %s", test_show(test, slots));
}

/* False if the codec cannot be used as it is given, which is no fault of the backend's. */
static bool store_with(struct test *test, const ks_value *keys)
{
    ks_slot *slot;
    if (test_open(test, test->context, 0, keys, &slot) != KS_OK)
        return false;
    const ks_value *sample = test_sample(test, slot, 1);
    if (!sample)
        return false;
    const char *codec = ks_value_get_text(ks_slot_info(slot), "/codec", "");
    test_ok(test, ks_slot_commit(slot, sample, &test->err), codec);
    test_ok(test, test_open(test, test->context, 0, keys, &slot), codec);
    test_require(test, ks_value_equal(ks_slot_value(slot), sample, KS_EQUAL_NUMBERS),
                 "with the codec %s, %s came back as %s", codec, test_show(test, sample),
                 test_show(test, ks_slot_value(slot)));
    backend_tidy(test);
    return true;
}

static void it_serves_every_codec(struct test *test)
{
    const ks_value *all = codec_keys(test);
    const char *used = "";
    const char *left = "";
    for (size_t i = 0; i < ks_value_count(all); i++) {
        const ks_value *keys = ks_value_at(all, i);
        const char **list = store_with(test, keys) ? &used : &left;
        *list = test_format(test, "%s %s", *list, codec_name(keys));
    }
    test_end(test, CONTRACT_PASSED, "with%s%s%s", used,
             *left ? "; skipped for want of options:" : "", left);
}

const struct check backend_checks[] = {
    GATE(a_save_never_written_is_missing),
    CHECK(any_bytes_come_back),
    CHECK(a_save_outlives_its_context),
    CHECK(saves_are_kept_apart_and_listed),
    CHECK(a_removed_save_is_gone_but_pinned),
    CHECK(history_is_kept_trimmed_and_purged),
    CHECK(an_abandoned_write_changes_nothing),
    CHECK(a_save_past_the_limit_is_refused_and_kept),
    CHECK(the_start_of_a_save_can_be_read_alone),
    CHECK(it_serves_every_codec),
    CHECK(a_stale_commit_is_a_conflict),
    CHECK(a_batch_is_all_or_nothing),
    CHECK(threads_lose_no_update),
    CHECK(processes_lose_no_update),
    CHECK(a_killed_lock_holder_blocks_nobody),
    CHECK(a_killed_writer_leaves_a_whole_save),
    CHECK(one_store_has_one_address),
    CHECK(two_stores_have_two_addresses),
    CHECK(it_serves_a_save_menu),
    CHECK(the_history_of_a_removed_save_is_found),
    CHECK(a_scrub_harms_no_save_and_no_other_history),
    CHECK(a_purged_save_leaves_no_bytes_on_the_disk),
    CHECK(an_erasure_harms_no_other_save_and_frees_the_name),
    CHECK(an_erased_save_leaves_not_even_its_name),
    {0},
};
