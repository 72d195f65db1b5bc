/* A slot that has moved or changed its format, and a game that has been downgraded. */
#include "stores.h"

#include <stdio.h>

#define MOVED "'history': 3, 'formerly': {'store': 'old'}"

static bool is_stored(const char *keys)
{
    return ks_slot_state(release_slot(keys)) != KS_STATE_MISSING;
}

static ks_context *split_in_two(void)
{
    return release("'a': {'store': 'new', 'codec': 'json', 'formerly': {'name': 'save.json'}},"
                   "'b': {'store': 'new', 'codec': 'json', 'formerly': {'name': 'save.json'}}");
}

static void two_slots_split_from_one_save_both_get_it(void)
{
    commit_json(release_slot(""), "1");
    commit_json(fixture_slot(split_in_two(), "a"), "2");
    ks_context *game = split_in_two();
    ASSERT_TEXT(warnings_of(fixture_slot(game, "a")), "");
    ks_slot *b = fixture_slot(game, "b");
    ASSERT_JSON(ks_slot_value(b), "1");
    commit_json(b, "3");
    CU_ASSERT_FALSE(is_stored(""));
}

static void removing_and_purging_one_heir_leaves_the_save_to_the_other(void)
{
    commit_each(release_slot("'history': 1"), 1, 2);
    ks_context *game = split_in_two();
    ks_slot *a = fixture_slot(game, "a");
    ASSERT_OK(ks_slot_remove(a, &failure));
    ASSERT_OK(ks_history_purge(a, &failure));
    ASSERT_HOLDS(warnings_of(a), "stays");
    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(game, "a")), KS_STATE_MISSING);

    ks_slot *b = fixture_slot(game, "b");
    ASSERT_JSON(ks_slot_value(b), "2");
    commit_json(b, "3");
    ASSERT_TEXT(history_of(b), "adopted=2 save=1");
    CU_ASSERT_FALSE(is_stored(""));
}

static const ks_value *members_of(ks_context *game, const char *family)
{
    ks_value *slots;
    ASSERT_OK(ks_context_list(game, family, 0, &slots, &failure));
    return fixture_keep(slots);
}

static void a_removed_member_is_not_listed_while_its_former_save_waits_for_an_heir(void)
{
    commit_json(release_slot("'store': 'old', 'name': '1'"), "1");
    ks_context *game = release("'a-*': {'store': 'new', 'codec': 'json',"
                               " 'formerly': {'store': 'old', 'name': '${match}'}},"
                               "'b-*': {'like': 'a-*'}");
    ASSERT_OK(ks_slot_remove(fixture_slot(game, "a-1"), &failure));
    ASSERT_JSON(members_of(game, "a-*"), "[]");
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "b-1")), "1");
}

/* Another process adopts the save, while ours is between its present store and the former one. */

static ks_slot *adopter;

static void adopt(void)
{
    CU_ASSERT_EQUAL(ks_slot_migrate(adopter, NULL), KS_OK);
}

static ks_context *racing_an_adoption(void)
{
    commit_json(release_slot("'store': 'old', 'name': 's-1.json'"), "1");
    const char *manifest =
        scratch_format("{'stores': {'new': %s, 'old': %s}, 'slots': {'s-*': {'store': 'new',"
                       " 'codec': 'json', 'formerly': {'store': 'old'}}}}",
                       store_in("new"), store_in("old"));
    adopter = fixture_slot(fixture_context(manifest), "s-1");
    ks_context *game = release("'s-*': {'store': 'new', 'codec': 'json',"
                               " 'formerly': [{'store': 'hooked'}, {'store': 'old'}]}");
    hooked.before_next_read = adopt;
    return game;
}

static void a_load_during_an_adoption_finds_the_save(void)
{
    ASSERT_JSON(ks_slot_value(fixture_slot(racing_an_adoption(), "s-1")), "1");
    ASSERT_TEXT(history_of(adopter), "adopted=1");
}

static void a_listing_during_an_adoption_finds_the_save(void)
{
    ASSERT_TEXT(ks_value_get_text(members_of(racing_an_adoption(), "s-*"), "/0/state", NULL),
                "loaded");
    ASSERT_TEXT(history_of(adopter), "adopted=1");
}

/* Formats */

#define HELLO "{'$bytes': 'aGVsbG8='}"
#define WORLD "{'$bytes': 'd29ybGQ='}"

static ks_slot *wired(const char *format)
{
    return release_slot(
        scratch_format("'name': 'save', 'history': 3, 'recover': true, %s", format));
}

static ks_slot *rewired(const char *from, const char *to)
{
    return wired(scratch_format("%s, 'formerly': {%s}", to, from));
}

static void assert_raw_is_adopted(const char *from, const char *to)
{
    from = scratch_format("'codec': 'raw', 'filters': [%s]", from);
    to = scratch_format("'codec': 'raw', 'filters': [%s]", to);
    commit_json(wired(from), HELLO);
    ks_slot *slot = rewired(from, to);
    ASSERT_JSON(ks_slot_value(slot), HELLO);
    commit_json(slot, WORLD);
    slot = rewired(from, to);
    ASSERT_JSON(ks_slot_value(slot), WORLD);
    ASSERT_TEXT(history_of(slot), scratch_format("adopted=%s", fixture_show(fixture_json(HELLO))));
}

static void raw_that_drops_zstd_loads_the_old_value(void)
{
    if (needs("raw zstd"))
        assert_raw_is_adopted("'zstd'", "");
}

static void raw_that_drops_a_seal_loads_the_old_value(void)
{
    if (needs("raw seal"))
        assert_raw_is_adopted("'seal'", "");
}

static void raw_that_drops_a_strangers_filter_loads_the_old_value(void)
{
    if (needs("raw"))
        assert_raw_is_adopted("'stranger'", "");
}

static void raw_that_drops_an_inner_filter_loads_the_old_value(void)
{
    if (needs("raw zstd frame"))
        assert_raw_is_adopted("'zstd', 'frame'", "'frame'");
}

static void raw_that_reorders_its_filters_loads_the_old_value(void)
{
    if (needs("raw zstd frame"))
        assert_raw_is_adopted("'frame', 'zstd'", "'zstd', 'frame'");
}

static void json_that_was_a_cartridge_loads_the_old_value(void)
{
    commit_json(wired("'codec': 'cartridge'"), "{'gold': 5}");
    ASSERT_JSON(ks_slot_value(rewired("'codec': 'cartridge'", "'codec': 'json'")), "{'gold': 5}");
}

static void a_ruined_save_is_not_taken_for_a_former_raw_one(void)
{
    if (!needs("raw zstd") || !needs_files())
        return;
    const char *from = "'filters': []", *to = "'codec': 'raw', 'filters': ['zstd']";
    ks_slot *slot = rewired(from, to);
    commit_json(slot, HELLO);
    commit_json(slot, WORLD);
    scratch_write("new/save", (ks_span){scratch_read("new/save").data, 10});
    slot = rewired(from, to);
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_RECOVERED);
    ASSERT_JSON(ks_slot_value(slot), WORLD);
}

static void a_former_format_that_cannot_be_told_apart_is_a_manifest_error(void)
{
    static const char *const formers[] = {
        "'codec': 'json'",
        "'filters': ['base64']",
        "'filters': [{'plugin': 'base64', 'prefix': 'save:'}]",
    };
    if (!needs("raw"))
        return;
    for (size_t i = 0; i < sizeof formers / sizeof *formers; i++) {
        ks_context *game = release(scratch_format(
            "'save': {'store': 'new', 'name': 'save', 'codec': 'raw', 'formerly': {%s}}",
            formers[i]));
        ks_slot *slot;
        ks_value *report;
        ASSERT_FAILS(ks_slot_open(game, "save", NULL, &slot, &failure), KS_CONFIG, "misread");
        ASSERT_OK(ks_context_check(game, &report, &failure));
        ASSERT_HOLDS(ks_value_get_text(fixture_keep(report), "/errors/0", ""), "misread");
    }
}

static void a_value_that_would_be_taken_for_a_former_format_is_refused(void)
{
    if (!needs("raw"))
        return;
    ks_slot *slot = rewired("'filters': ['stranger']", "'codec': 'raw'");
    commit_json(slot, HELLO);
    const ks_value *marked = fixture_keep(ks_value_new_bytes(ks_span_of("STRANGE:hello")));
    ASSERT_FAILS(ks_slot_commit(slot, marked, &failure), KS_INVALID, "former wiring");
    ASSERT_JSON(ks_slot_value(release_again()), HELLO);
}

/* The game goes from one release to the next and back, with backups that it could recover. */
static void assert_downgrade_is_foreign(const char *earlier, const char *later)
{
    ks_slot *slot = wired(earlier);
    ASSERT_OK(ks_slot_reset(slot, fixture_json("{'gold': 1}"), &failure));
    commit_json(slot, "{'gold': 2}");
    commit_json(rewired(earlier, later), "{'gold': 999, 'hero': 'Ada of the Nine Lanterns'}");

    slot = wired(earlier);
    fixture_assert_refused(slot, KS_FOREIGN, "", later, __LINE__);
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_PROTECTED, "");
    CU_ASSERT_EQUAL(ks_value_get_i64(ks_slot_value(wired(later)), "/gold", 0), 999);
}

static void a_downgrade_from_base64_is_not_recovered(void)
{
    assert_downgrade_is_foreign("'filters': []", "'filters': ['base64']");
    assert_downgrade_is_foreign("'filters': []",
                                "'filters': [{'plugin': 'base64', 'prefix': 'save1:'}]");
    assert_downgrade_is_foreign("'codec': 'cartridge', 'filters': []",
                                "'codec': 'cartridge', 'filters': ['base64']");
}

static void a_downgrade_from_base64_of_binary_is_not_recovered(void)
{
    if (!needs("zstd cbor"))
        return;
    assert_downgrade_is_foreign("'filters': []", "'filters': ['zstd', 'base64']");
    assert_downgrade_is_foreign("'filters': ['base64']", "'filters': ['zstd', 'base64']");
    assert_downgrade_is_foreign("'codec': 'cbor', 'filters': []",
                                "'codec': 'cbor', 'filters': ['base64']");
}

static void a_downgrade_to_base64_is_not_recovered(void)
{
    assert_downgrade_is_foreign("'filters': ['base64']", "'filters': []");
    assert_downgrade_is_foreign("'filters': ['base64']", "'filters': ['stranger']");
}

static void a_downgrade_from_a_strangers_filter_is_not_recovered(void)
{
    assert_downgrade_is_foreign("'filters': []", "'filters': ['stranger']");
}

static void a_downgrade_from_any_of_our_formats_is_not_recovered(void)
{
    if (!needs("zstd frame seal cbor"))
        return;
    assert_downgrade_is_foreign("'filters': []", "'filters': ['zstd']");
    assert_downgrade_is_foreign("'filters': []", "'filters': ['frame']");
    assert_downgrade_is_foreign("'filters': []", "'filters': ['seal']");
    assert_downgrade_is_foreign("'filters': ['frame']", "'filters': ['stranger', 'frame']");
    assert_downgrade_is_foreign("'codec': 'json'", "'codec': 'cbor'");
    assert_downgrade_is_foreign("'codec': 'cbor'", "'codec': 'json'");
}

static void ordinary_damage_is_still_recovered(void)
{
    static const char *const ruins[] = {"{\"gold\": 9", "garbage", "\xff\xff\xff\xff", "[\"QUJD"};
    if (!needs_files())
        return;
    commit_each(wired("'filters': []"), 1, 2);
    for (size_t i = 0; i < sizeof ruins / sizeof *ruins; i++) {
        scratch_write_text("new/save", ruins[i]);
        CU_ASSERT_EQUAL(ks_slot_state(release_again()), KS_STATE_RECOVERED);
    }
}

/* History and removal */

static void a_move_to_another_store_hides_no_history(void)
{
    commit_each(release_slot("'store': 'old', 'history': 3"), 1, 3);
    ks_slot *slot = release_slot(MOVED);
    commit_each(slot, 4, 5);
    ASSERT_TEXT(history_of(slot), "save=4 adopted=3 save=2 save=1");
    ASSERT_OK(ks_slot_restore(slot, "000001-save", &failure));
    ASSERT_JSON(ks_slot_value(slot), "1");
    ASSERT_OK(ks_slot_restore(slot, "2", &failure));
    ASSERT_JSON(ks_slot_value(slot), "2");
}

static void two_moves_with_new_names_and_formats_hide_no_history(void)
{
    commit_each(release_slot("'name': 'a', 'history': 3"), 1, 2);
    commit_json(release_slot("'name': 'b', 'filters': ['base64'],"
                             " 'formerly': {'name': 'a', 'filters': []}"),
                "3");
    ks_slot *slot = release_slot("'name': 'c', 'filters': ['stranger'], 'formerly': ["
                                 "{'name': 'b', 'filters': ['base64']},"
                                 "{'name': 'a', 'filters': []}]");
    commit_json(slot, "4");
    ASSERT_TEXT(history_of(slot), "adopted=3 adopted=2 save=1");
    ASSERT_OK(ks_history_purge(slot, &failure));
    ASSERT_TEXT(history_of(release_slot("'name': 'a'")), "");
}

static void entries_of_one_number_in_two_places_can_each_be_restored(void)
{
    commit_each(release_slot("'history': 3"), 11, 12);
    commit_each(release_slot("'store': 'old', 'history': 3"), 1, 2);
    ks_slot *slot = release_slot(MOVED);
    ASSERT_TEXT(history_of(slot), "save=11 save=1");
    ASSERT_OK(ks_slot_restore(slot, "former-1-000001-save", &failure));
    ASSERT_JSON(ks_slot_value(slot), "1");
    ASSERT_OK(ks_slot_restore(slot, "000001-save", &failure));
    ASSERT_JSON(ks_slot_value(slot), "11");
}

static void a_removal_that_fails_leaves_the_former_copy(void)
{
    _Atomic ks_status *faults[] = {&puppet.entry_put_fails, &puppet.commit_fails};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        puppet_context("'save': {'store': 'ram', 'codec': 'json', 'formerly': {'store': 'old'}}");
        puppet_write("old:save.json", "1");
        ks_slot *slot = puppet_again();
        *faults[i] = KS_FULL;
        ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_FULL, "");
        *faults[i] = KS_OK;
        ASSERT_JSON(ks_slot_value(puppet_again()), "1");
    }
}

static void a_removal_that_cannot_pin_the_save_leaves_the_hidden_former_copy(void)
{
    if (!needs_files())
        return;
    commit_json(release_slot("'store': 'old'"), "1");
    commit_json(release_slot("'history': 0"), "2");
    scratch_write_text("new/.keepsake/save.json.history", "a file, where the folder should be");
    CU_ASSERT_NOT_EQUAL(ks_slot_remove(release_slot(MOVED), NULL), KS_OK);
    ASSERT_JSON(ks_slot_value(release_again()), "2");
    ASSERT_JSON(ks_slot_value(release_slot("'store': 'old'")), "1");
}

static void a_former_copy_that_cannot_be_removed_does_not_come_back(void)
{
    if (!needs_files())
        return;
    scratch_mkdir("old");
    scratch_write_text("old/save.json", "1");
    scratch_write_text("old/.keepsake", "a file, where the folder of locks should be");
    ks_slot *slot = release_slot(MOVED);
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_HOLDS(warnings_of(slot), "former copy could not be removed");
    CU_ASSERT_FALSE(is_stored(MOVED));

    CU_ASSERT_EQUAL(remove(scratch_path("old/.keepsake")), 0);
    ASSERT_OK(ks_history_purge(release_again(), &failure));
    CU_ASSERT_PTR_NULL(scratch_read("old/save.json").data);
}

static void a_removal_clears_every_former_place_and_can_be_undone(void)
{
    commit_json(release_slot("'store': 'old'"), "1");
    commit_json(release_slot("'name': 'oldest'"), "0");
    ks_slot *slot = release_slot("'formerly': [{'store': 'old'}, {'name': 'oldest'}]");
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_HOLDS(history_of(slot), "remove=1 remove=0");
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), "1");
    CU_ASSERT_FALSE(is_stored("'store': 'old'"));
    CU_ASSERT_FALSE(is_stored("'name': 'oldest'"));
}

/* Copying a store */

static ks_context *stories_in(const char *store)
{
    return release(scratch_format("'s-*': {'store': '%s', 'codec': 'json', 'history': 2}", store));
}

static ks_status copy_old_to_new(void)
{
    ks_value *report;
    ks_status status =
        ks_store_copy(stories_in("old"), "old", "new", NULL, NULL, &report, &failure);
    ks_value_release(report);
    return status;
}

static void a_copy_brings_the_history_of_a_removed_save(void)
{
    ks_slot *slot = fixture_slot(stories_in("old"), "s-1");
    commit_each(slot, 1, 2);
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_OK(copy_old_to_new());
    ASSERT_OK(copy_old_to_new());
    slot = fixture_slot(stories_in("new"), "s-1");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_TEXT(history_of(slot), "remove=2 save=1");
}

static void a_copy_brings_the_history_of_a_vanished_save(void)
{
    if (!needs_files())
        return;
    commit_each(fixture_slot(stories_in("old"), "s-1"), 1, 3);
    CU_ASSERT_EQUAL(remove(scratch_path("old/s-1.json")), 0);
    ASSERT_OK(copy_old_to_new());
    ASSERT_TEXT(history_of(fixture_slot(stories_in("new"), "s-1")), "save=3 save=2 save=1");
}

static void a_copy_carries_on_past_an_unreadable_save_and_then_fails(void)
{
    if (!needs_files())
        return;
    ks_context *game = stories_in("old");
    for (int n = 1; n <= 3; n++)
        commit_each(fixture_slot(game, scratch_format("s-%d", n)), 0, n);
    CU_ASSERT_EQUAL(remove(scratch_path("old/s-2.json")), 0);
    scratch_mkdir("old/s-2.json");
    ASSERT_FAILS(copy_old_to_new(), KS_UNAVAILABLE, "\"s-2\" was left behind");
    ASSERT_JSON(ks_slot_value(fixture_slot(stories_in("new"), "s-1")), "1");
    ASSERT_JSON(ks_slot_value(fixture_slot(stories_in("new"), "s-3")), "3");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(two_slots_split_from_one_save_both_get_it),
        TEST(removing_and_purging_one_heir_leaves_the_save_to_the_other),
        TEST(a_removed_member_is_not_listed_while_its_former_save_waits_for_an_heir),
        TEST(a_load_during_an_adoption_finds_the_save),
        TEST(a_listing_during_an_adoption_finds_the_save),
        TEST(raw_that_drops_zstd_loads_the_old_value),
        TEST(raw_that_drops_a_seal_loads_the_old_value),
        TEST(raw_that_drops_a_strangers_filter_loads_the_old_value),
        TEST(raw_that_drops_an_inner_filter_loads_the_old_value),
        TEST(raw_that_reorders_its_filters_loads_the_old_value),
        TEST(json_that_was_a_cartridge_loads_the_old_value),
        TEST(a_ruined_save_is_not_taken_for_a_former_raw_one),
        TEST(a_former_format_that_cannot_be_told_apart_is_a_manifest_error),
        TEST(a_value_that_would_be_taken_for_a_former_format_is_refused),
        TEST(a_downgrade_from_base64_is_not_recovered),
        TEST(a_downgrade_from_base64_of_binary_is_not_recovered),
        TEST(a_downgrade_to_base64_is_not_recovered),
        TEST(a_downgrade_from_a_strangers_filter_is_not_recovered),
        TEST(a_downgrade_from_any_of_our_formats_is_not_recovered),
        TEST(ordinary_damage_is_still_recovered),
        TEST(a_move_to_another_store_hides_no_history),
        TEST(two_moves_with_new_names_and_formats_hide_no_history),
        TEST(entries_of_one_number_in_two_places_can_each_be_restored),
        TEST(a_removal_that_fails_leaves_the_former_copy),
        TEST(a_removal_that_cannot_pin_the_save_leaves_the_hidden_former_copy),
        TEST(a_former_copy_that_cannot_be_removed_does_not_come_back),
        TEST(a_removal_clears_every_former_place_and_can_be_undone),
        TEST(a_copy_brings_the_history_of_a_removed_save),
        TEST(a_copy_brings_the_history_of_a_vanished_save),
        TEST(a_copy_carries_on_past_an_unreadable_save_and_then_fails),
    };
    return STORES_RUN(tests);
}
