/* The only copy of a save: pins and their budget, saves that vanish, and sealing a history. */
#include "stores.h"

#include "support/host.h"

#include <stdio.h>
#include <string.h>

static void reset_each(ks_slot *slot, int first, int last)
{
    for (int n = first; n <= last; n++)
        ASSERT_OK(ks_slot_reset(slot, fixture_json(scratch_format("%d", n)), &failure));
}

static size_t count_entries(ks_slot *slot)
{
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    return ks_value_count(fixture_keep(entries));
}

static void five_resets_keep_the_save_that_the_player_started_from(void)
{
    ks_slot *slot = release_slot("'history': 0");
    reset_each(slot, 1, 2);
    commit_json(slot, "999");
    reset_each(slot, 3, 7);
    ASSERT_TEXT(history_of(slot), "reset=6 reset=5 reset=4 reset=3 reset=999 reset=1");
}

static void trying_one_backup_after_another_costs_one_pin(void)
{
    ks_slot *slot = release_slot("'history': 9");
    commit_each(slot, 1, 7);
    for (int n = 6; n > 0; n--)
        ASSERT_OK(ks_slot_restore(release_slot("'history': 9"), scratch_format("%d", n), &failure));
    ASSERT_TEXT(history_of(release_again()), "restore=7 save=6 save=5 save=4 save=3 save=2 save=1");
}

static void progress_made_after_a_restore_is_pinned_by_the_next(void)
{
    for (int history = 0; history < 2; history++) {
        ks_slot *slot =
            release_slot(scratch_format("'name': 's%d', 'history': %d", history, history));
        reset_each(slot, 1, 2);
        ASSERT_OK(ks_slot_restore(slot, "1", &failure));
        commit_json(slot, "999");
        ASSERT_OK(ks_slot_restore(slot, "1", &failure));
        ASSERT_HOLDS(history_of(slot), "restore=999");
        ASSERT_HOLDS(history_of(slot), "restore=2");
    }
}

static void past_a_hundred_pins_the_second_oldest_of_the_commonest_goes_with_a_warning(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "-3");
    for (int n = -2; n <= 0; n++)
        ASSERT_OK(ks_slot_import(slot, ks_span_of(scratch_format("%d", n)), 0, &failure));
    reset_each(slot, 1, 97);
    CU_ASSERT_EQUAL(count_entries(slot), 100);
    ASSERT_TEXT(warnings_of(slot), "");

    reset_each(slot, 98, 98);
    CU_ASSERT_EQUAL(count_entries(slot), 100);
    ASSERT_HOLDS(warnings_of(slot), "000005-reset is let go");
    ASSERT_HOLDS(history_of(slot), "reset=2 reset=0 import=-1 import=-2 import=-3");
}

static void pins_fill_at_most_an_eighth_of_a_quota(void)
{
    enum { SIZE = HOOKED_QUOTA / 8 / 4 };
    ks_slot *slot = release_slot("'store': 'hooked'");
    for (int n = 0; n < 10; n++) {
        const char *text = scratch_format("'%0*d'", SIZE - 10, n);
        ASSERT_OK(ks_slot_reset(slot, fixture_json(text), &failure));
        CU_ASSERT_EQUAL(count_entries(slot), (size_t)(n < 4 ? n : 4));
        CU_ASSERT_EQUAL(strstr(warnings_of(slot), "is let go") != NULL, n > 4);
    }
    ASSERT_OK(ks_slot_restore(slot, "000001-reset", &failure));
}

/* Saves that vanish */

#define RICH "{'gold':999}"

static ks_slot *holding_a_vanished_save(const char *keys)
{
    ks_slot *slot = release_slot(keys);
    commit_json(slot, RICH);
    CU_ASSERT(host_remove_tree(scratch_path("new")));
    return slot;
}

static void set_level(ks_slot *slot)
{
    ASSERT_OK(ks_slot_set(slot, "/level", ks_value_new_i64(2), &failure));
}

static void an_update_builds_on_the_save_that_vanished(void)
{
    ks_slot *slot = holding_a_vanished_save("");
    set_level(slot);
    ASSERT_JSON(ks_slot_value(release_slot("")), "{'gold': 999, 'level': 2}");
}

static void a_background_update_builds_on_the_save_that_vanished(void)
{
    ks_slot *slot = holding_a_vanished_save("'create': true");
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    ASSERT_JSON(ks_slot_value(release_slot("")), "{'gold': 999, 'n': 2}");
}

static void an_update_that_changes_nothing_still_puts_a_vanished_save_back(void)
{
    ks_slot *slot = holding_a_vanished_save("");
    ASSERT_OK(ks_slot_set(slot, "/gold", ks_value_new_i64(999), &failure));
    ASSERT_HOLDS(warnings_of(slot), "has gone");
    ASSERT_JSON(ks_slot_value(release_slot("")), RICH);
}

static void a_reset_pins_the_save_that_vanished(void)
{
    ASSERT_OK(ks_slot_reset(holding_a_vanished_save(""), NULL, &failure));
    ASSERT_HOLDS(history_of(release_slot("")), "held=" RICH);
}

static void a_new_game_after_a_reload_pins_the_save_that_vanished(void)
{
    ks_slot *slot = holding_a_vanished_save("");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    set_level(slot);
    ASSERT_TEXT(history_of(release_slot("")), "held=" RICH);
}

static void closing_after_a_reload_pins_the_save_that_vanished(void)
{
    ASSERT_OK(ks_slot_reload(holding_a_vanished_save(""), &failure));
    ks_slot *slot = release_slot("");
    ASSERT_HOLDS(warnings_of(slot), "can be restored");
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), RICH);
}

static void an_update_does_not_bring_back_a_save_that_was_removed(void)
{
    ks_slot *slot = release_slot("");
    for (int round = 0; round < 2; round++) {
        commit_json(slot, RICH);
        ks_slot *other = release_again();
        commit_json(other, "{'gold': 1000}");
        ASSERT_OK(ks_slot_remove(other, &failure));
        set_level(slot);
        ASSERT_JSON(ks_slot_value(slot), "{'level': 2}");
    }
}

static void a_vanished_save_that_is_then_removed_stays_removed(void)
{
    ks_slot *slot = release_slot("");
    commit_json(slot, RICH);
    ks_slot *other = release_again();
    CU_ASSERT(host_remove_tree(scratch_path("new")));
    ASSERT_OK(ks_slot_remove(other, &failure));
    set_level(slot);
    ASSERT_JSON(ks_slot_value(slot), "{'level': 2}");
    ASSERT_HOLDS(history_of(slot), RICH);
}

static void a_save_that_vanishes_after_an_earlier_removal_is_pinned(void)
{
    if (!needs_files())
        return;
    ks_slot *slot = release_slot("");
    commit_json(slot, "{'gold': 1}");
    ASSERT_OK(ks_slot_remove(slot, &failure));
    commit_json(release_slot(""), RICH);

    slot = release_slot("");
    CU_ASSERT_EQUAL(remove(scratch_path("new/save.json")), 0);
    set_level(slot);
    ASSERT_HOLDS(warnings_of(slot), "has gone");
    ASSERT_HOLDS(history_of(slot), "held=" RICH);
}

static void a_save_that_is_ruined_under_a_handle_is_pinned_as_it_was_held(void)
{
    if (!needs_files())
        return;
    ks_slot *slot = release_slot("'history': 0");
    commit_json(slot, RICH);
    scratch_write_text("new/save.json", "{");
    ASSERT_FAILS(ks_slot_reload(slot, &failure), KS_DAMAGED, "");
    ASSERT_TEXT(history_of(release_slot("")), "held=" RICH);
}

/* Adopting a seal */

#define SECRET "open sesame"

struct search {
    const char *folder;
    size_t found;
};

static size_t count_plain_files(const char *name);

static void search_entry(void *user, const char *name)
{
    struct search *search = user;
    search->found += count_plain_files(scratch_format("%s/%s", search->folder, name));
}

/* How many files at or under `name` hold the secret in the clear. */
static size_t count_plain_files(const char *name)
{
    struct search search = {name};
    if (host_list(scratch_path(name), search_entry, &search))
        return search.found;
    ks_span bytes = scratch_read(name);
    for (size_t i = 0; i + strlen(SECRET) <= bytes.size; i++)
        if (memcmp(bytes.data + i, SECRET, strlen(SECRET)) == 0)
            return 1;
    return 0;
}

static const ks_value *secret(int n)
{
    return fixture_json(scratch_format("['" SECRET "', %d]", n));
}

static void play_in_the_clear(const char *keys)
{
    ks_slot *slot = release_slot(scratch_format("'history': 1, %s", keys));
    for (int n = 1; n <= 2; n++)
        ASSERT_OK(ks_slot_reset(slot, secret(n), &failure));
    for (int n = 3; n <= 4; n++)
        ASSERT_OK(ks_slot_commit(slot, secret(n), &failure));
    release_close();
    CU_ASSERT(count_plain_files(".") > 0);
}

static void assert_sealed_and_whole(const char *keys)
{
    static const struct {
        const char *entry;
        int n;
    } kept[] = {{"000001-reset-sealed", 1}, {"3", 3}, {"4", 4}};
    release_close();
    CU_ASSERT_EQUAL(count_plain_files("."), 0);
    ks_slot *slot = release_slot(keys);
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        ASSERT_OK(ks_slot_restore(slot, kept[i].entry, &failure));
        ASSERT_VALUE(ks_slot_value(slot), secret(kept[i].n));
    }
    release_close();
    CU_ASSERT_EQUAL(count_plain_files("."), 0);
}

static void assert_adoption_seals(const char *former, const char *filters)
{
    const char *keys = scratch_format("'filters': [%s], 'formerly': {%s}", filters, former);
    play_in_the_clear(former);
    ks_slot *slot = release_slot(keys);
    ASSERT_OK(ks_slot_commit(slot, secret(5), &failure));
    ASSERT_TEXT(warnings_of(slot), "");
    assert_sealed_and_whole(keys);
}

#define SEALED "'filters': ['seal'], 'formerly': {'filters': []}"

static void adopting_a_seal_leaves_no_plain_text(void)
{
    if (needs("seal"))
        assert_adoption_seals("'filters': []", "'seal'");
}

static void adopting_a_seal_under_a_new_name_leaves_no_plain_text(void)
{
    if (needs("seal"))
        assert_adoption_seals("'name': 'plain', 'filters': []", "'seal'");
}

static void adopting_a_seal_in_a_new_store_leaves_no_plain_text(void)
{
    if (needs("seal"))
        assert_adoption_seals("'store': 'old', 'filters': []", "'seal'");
}

static void adopting_a_seal_inside_a_frame_leaves_no_plain_text(void)
{
    if (needs("seal frame zstd"))
        assert_adoption_seals("'filters': ['frame']",
                              "'zstd', {'plugin': 'seal', 'oldest_format': 2}, 'frame'");
}

static void a_removal_under_a_new_seal_leaves_no_plain_text(void)
{
    if (!needs("seal"))
        return;
    play_in_the_clear("'filters': []");
    ASSERT_OK(ks_slot_remove(release_slot(SEALED), &failure));
    assert_sealed_and_whole(SEALED);
}

static void a_migration_under_a_new_seal_leaves_no_plain_text(void)
{
    if (!needs("seal"))
        return;
    play_in_the_clear("'filters': []");
    ASSERT_OK(ks_slot_migrate(release_slot(SEALED), &failure));
    assert_sealed_and_whole(SEALED);
}

static void recovery_from_a_sealed_entry_leaves_no_plain_text(void)
{
    if (!needs("seal") || !needs_files())
        return;
    play_in_the_clear("'filters': []");
    ASSERT_OK(ks_slot_migrate(release_slot(SEALED), &failure));
    scratch_write("new/save.json", (ks_span){scratch_read("new/save.json").data, 80});
    ks_slot *slot = release_slot(SEALED ", 'recover': true");
    ASSERT_VALUE(ks_slot_value(slot), secret(4));
    ASSERT_OK(ks_slot_commit(slot, secret(5), &failure));
    assert_sealed_and_whole(SEALED);
}

static void one_scrub_serves_a_purge_and_an_erasure(void)
{
    ks_context *game = release("'save-*': {'store': 'hooked', 'codec': 'json'}");
    ks_slot *slot = fixture_slot(game, "save-1");
    commit_json(slot, "1");
    ASSERT_OK(ks_history_purge(slot, &failure));
    CU_ASSERT_EQUAL(hooked.scrubbed_names, 1);
    CU_ASSERT_EQUAL(hooked.scrub_flags, 0);

    commit_json(fixture_slot(game, "save-2"), "2");
    ASSERT_OK(ks_context_erase(game, "save-*", 0, NULL, &failure));
    CU_ASSERT_EQUAL(hooked.scrubs, 2);
    CU_ASSERT_EQUAL(hooked.scrubbed_names, 2);
    CU_ASSERT_EQUAL(hooked.scrub_flags, KS_SCRUB_ERASE);
}

static void a_scrub_that_fails_is_tried_again_until_it_succeeds(void)
{
    if (!needs("seal"))
        return;
    ks_context *game = release("'save': {'store': 'hooked', 'codec': 'json', " SEALED "}");
    ks_slot_options plain = {sizeof plain, .overrides = fixture_json("{'filters': []}")};
    ks_slot *slot;
    ASSERT_OK(ks_slot_open(game, "save", &plain, &slot, &failure));
    commit_json(slot, "1");

    hooked.scrub_fails = KS_BUSY;
    slot = release_again();
    commit_json(slot, "2");
    ASSERT_HOLDS(warnings_of(slot), "could not be sealed");
    hooked.scrub_fails = KS_OK;
    commit_json(release_again(), "3");
    CU_ASSERT_EQUAL(hooked.scrubs, 1);
    commit_json(release_again(), "4");
    CU_ASSERT_EQUAL(hooked.scrubs, 1);
}

static void a_plain_former_copy_that_outlived_its_adoption_goes_with_the_next_write(void)
{
    if (!needs("seal"))
        return;
    const char *keys = "'filters': ['seal'], 'formerly': {'store': 'old', 'filters': []}";
    play_in_the_clear("'store': 'old'");
    ASSERT_OK(ks_slot_migrate(release_slot(keys), &failure));
    /* As if the game had been killed before it could remove the former copy. */
    ASSERT_OK(ks_slot_commit(release_slot("'store': 'old'"), secret(4), &failure));
    ASSERT_OK(ks_slot_commit(release_slot(keys), secret(5), &failure));
    assert_sealed_and_whole(keys);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(five_resets_keep_the_save_that_the_player_started_from),
        TEST(trying_one_backup_after_another_costs_one_pin),
        TEST(progress_made_after_a_restore_is_pinned_by_the_next),
        TEST(past_a_hundred_pins_the_second_oldest_of_the_commonest_goes_with_a_warning),
        TEST(pins_fill_at_most_an_eighth_of_a_quota),
        TEST(an_update_builds_on_the_save_that_vanished),
        TEST(a_background_update_builds_on_the_save_that_vanished),
        TEST(an_update_that_changes_nothing_still_puts_a_vanished_save_back),
        TEST(a_reset_pins_the_save_that_vanished),
        TEST(a_new_game_after_a_reload_pins_the_save_that_vanished),
        TEST(closing_after_a_reload_pins_the_save_that_vanished),
        TEST(an_update_does_not_bring_back_a_save_that_was_removed),
        TEST(a_vanished_save_that_is_then_removed_stays_removed),
        TEST(a_save_that_vanishes_after_an_earlier_removal_is_pinned),
        TEST(a_save_that_is_ruined_under_a_handle_is_pinned_as_it_was_held),
        TEST(adopting_a_seal_leaves_no_plain_text),
        TEST(adopting_a_seal_under_a_new_name_leaves_no_plain_text),
        TEST(adopting_a_seal_in_a_new_store_leaves_no_plain_text),
        TEST(adopting_a_seal_inside_a_frame_leaves_no_plain_text),
        TEST(a_removal_under_a_new_seal_leaves_no_plain_text),
        TEST(a_migration_under_a_new_seal_leaves_no_plain_text),
        TEST(recovery_from_a_sealed_entry_leaves_no_plain_text),
        TEST(one_scrub_serves_a_purge_and_an_erasure),
        TEST(a_scrub_that_fails_is_tried_again_until_it_succeeds),
        TEST(a_plain_former_copy_that_outlived_its_adoption_goes_with_the_next_write),
    };
    return STORES_RUN(tests);
}
