/* A save that goes elsewhere: moved with its history, or exported with its summary. */
#include "support.h"

#define SUMMARY "{'title': 'Quay', 'play_time': 61, 'thumbnail': {'$bytes': 'iVBORw=='}}"

static ks_status move(ks_context *game, const char *from, const char *to)
{
    return ks_slot_move(fixture_slot(game, from), fixture_slot(game, to), &failure);
}

static void a_move_takes_history_labels_and_order_along(void)
{
    static const char *const wirings[] = {FRAMED ", 'history': 2", "'history': 2"};
    for (size_t i = 0; i < 2; i++) {
        ks_context *game = menu_game(wirings[i]);
        ks_slot *slot = fixture_slot(game, "manual-1");
        commit_each(slot, 1, 3);
        ASSERT_OK(ks_slot_pin(slot, "boss", &failure));
        save_json(game, "manual-0", "0");
        commit_each(slot, 4, 30);
        save_json(game, "quick", "0");
        const ks_value *entries = entries_of(slot);

        ASSERT_OK(ks_slot_move(slot, fixture_slot(game, "manual-2"), &failure));
        CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
        game = menu_game(wirings[i]);
        ASSERT_TEXT(value_of(game, "manual-2"), "30");
        ASSERT_VALUE(entries_of(fixture_slot(game, "manual-2")), entries);
        ASSERT_TEXT(slots_of(game, "manual-*,quick", KS_LIST_NEWEST_FIRST),
                    "quick manual-2 manual-0");
        ASSERT_TEXT(slots_of(game, "*", KS_LIST_REMOVED), "");
        ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
    }
}

static void a_move_needs_a_save_and_a_free_slot(void)
{
    ks_context *game = menu_game("");
    ASSERT_FAILS(move(game, "manual-1", "manual-2"), KS_MISSING, "no save to move");
    save_json(game, "manual-1", "[1]");
    save_json(game, "manual-2", "[2]");
    ASSERT_FAILS(move(game, "manual-1", "manual-1"), KS_MISUSE, "its own slot");
    ASSERT_FAILS(move(game, "manual-1", "manual-2"), KS_CONFLICT, "not free");
    harm(game, "manual-2", CUT_SHORT);
    ASSERT_FAILS(move(game, "manual-1", "manual-2"), KS_CONFLICT, "not free");
    ASSERT_FAILS(move(game, "manual-2", "manual-3"), KS_DAMAGED, "manual-2");
    ASSERT_TEXT(value_of(game, "manual-1"), "[1]");
}

static void a_move_to_a_removed_slot_keeps_both_histories_apart(void)
{
    ks_context *game = menu_game("'history': 2, 'recover': true");
    commit_each(fixture_slot(game, "manual-2"), 7, 8);
    ASSERT_OK(ks_slot_remove(fixture_slot(game, "manual-2"), &failure));
    commit_each(fixture_slot(game, "manual-1"), 1, 2);
    ASSERT_OK(move(game, "manual-1", "manual-2"));
    ASSERT_TEXT(history_of(fixture_slot(game, "manual-2")), "save=1 remove=8 save=7");
}

static void a_move_crosses_formats_and_stores(void)
{
    if (!needs("seal"))
        return;
    ks_context *game = release(
        "'a': {'store': 'old', 'codec': 'json', 'history': 3, " FRAMED "},"
        "'b': {'store': 'new', 'codec': 'json', 'history': 3, 'filters': ['seal', 'frame']}");
    save_titled(game, "a", "['hush', 1]", "Quay");
    ASSERT_OK(ks_slot_pin(fixture_slot(game, "a"), "hush", &failure));
    save_titled(game, "a", "['hush', 2]", "Cliff");
    const ks_value *before = rows_of(game, "a", 0);
    ASSERT_OK(move(game, "a", "b"));

    const ks_value *after = rows_of(game, "b", 0);
    ASSERT_VALUE(ks_value_get(after, "/0/meta/time"), ks_value_get(before, "/0/meta/time"));
    ASSERT_JSON(ks_value_get(after, "/0/meta/summary"), "{'title': 'Cliff'}");
    ASSERT_TEXT(history_of(fixture_slot(game, "b")), "save=['hush',1] pin=['hush',1]");
    ASSERT_HOLDS(fixture_show(entries_of(fixture_slot(game, "b"))), "'label':'hush'");
    ASSERT_TEXT(history_of(fixture_slot(game, "a")), "");
    release_close();
    ASSERT_TEXT(files_holding("new", "hush"), "");
}

static void an_entry_that_cannot_be_translated_stays_behind(void)
{
    ks_context *game = menu_game(FRAMED);
    save_json(game, "quick", "[1]");
    harm(game, "quick", CUT_SHORT);
    save_json(game, "quick", "[2]");
    ks_slot *from = fixture_slot(game, "quick");
    ASSERT_OK(ks_slot_move(from, fixture_slot(game, "settings"), &failure));
    ASSERT_HOLDS(warnings_of(from), "stays with slot \"quick\"");
    ASSERT_TEXT(history_of(from), "remove=[2] damaged=?");
    ASSERT_TEXT(value_of(game, "settings"), "[2]");
}

static void a_move_from_a_former_location_leaves_nothing_there(void)
{
    commit_each(fixture_slot(menu_game("'store': 'old', 'history': 2"), "manual-1"), 1, 2);
    ks_context *game = menu_game("'history': 2, 'formerly': {'store': 'old'}");
    ASSERT_OK(move(game, "manual-1", "manual-2"));
    ASSERT_TEXT(slots_of(game, "manual-*", 0), "manual-2");
    ASSERT_TEXT(slots_of(game, "manual-*", KS_LIST_REMOVED), "");
    ASSERT_TEXT(history_of(fixture_slot(game, "manual-2")), "adopted=2 save=1");
}

static void a_move_forgets_no_unsaved_value(void)
{
    ks_context *game = menu_game("");
    ks_slot *slot = fixture_slot(game, "quick");
    save_json(game, "quick", "1");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("2"), &failure), KS_CONFLICT, "");
    ASSERT_FAILS(ks_slot_move(slot, fixture_slot(game, "manual-1"), &failure), KS_CONFLICT,
                 "changed");
    ASSERT_JSON(ks_slot_unsaved(slot), "2");
}

static void a_move_that_fails_leaves_the_save_where_it_was(void)
{
    ks_context *game =
        puppet_context("'s-*': {'store': 'ram', 'codec': 'json', 'name': '${slot}', 'history': 2}");
    commit_each(fixture_slot(game, "s-1"), 1, 2);
    puppet.entry_put_fails = KS_FULL;
    ASSERT_FAILS(move(game, "s-1", "s-2"), KS_FULL, "s-2");
    ASSERT_TEXT(slots_of(game, "*", 0), "s-1");
    puppet.entry_put_fails = KS_OK;
    puppet.taken = "s-1";
    ASSERT_FAILS(move(game, "s-1", "s-2"), KS_BUSY, "s-1");
    ASSERT_TEXT(value_of(game, "s-1"), "2");
    ASSERT_TEXT(history_of(fixture_slot(game, "s-1")), "save=1");
}

static ks_span exported(ks_context *game, const char *slot, uint32_t flags)
{
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_export(fixture_slot(game, slot), flags, &file, &failure));
    const ks_value *kept = fixture_keep(ks_value_new_bytes(ks_buffer_span(&file)));
    ks_buffer_free(&file);
    return ks_value_span(kept);
}

static ks_context *game_with_a_summary(const char *keys)
{
    ks_context *game = menu_game(keys);
    ks_save_options options = {sizeof options, .summary = fixture_json(SUMMARY)};
    ASSERT_OK(ks_context_save(game, "quick", fixture_json("[1]"), &options, NULL, &failure));
    return game;
}

static void export_and_import_keep_the_summary(void)
{
    ks_context *game = game_with_a_summary("'filters': ['base64', 'frame']");
    ks_slot *slot;
    ASSERT_OK(ks_family_import(game, "manual-*", 9, exported(game, "quick", 0), &slot, &failure));
    ASSERT_JSON(ks_value_get(rows_of(game, "manual-1", 0), "/0/meta/summary"), SUMMARY);
    ASSERT_TEXT(value_of(game, "manual-1"), "[1]");
}

static void an_export_opens_without_the_key_or_the_frame(void)
{
    if (!needs("seal"))
        return;
    ks_context *game = game_with_a_summary("'filters': ['seal', 'frame']");
    ks_slot *plain = fixture_slot(game, "settings");
    ASSERT_OK(ks_slot_import(plain, exported(game, "quick", 0), 0, &failure));
    ASSERT_JSON(ks_slot_value(plain), "[1]");
    ASSERT_HOLDS(warnings_of(plain), "no room for the file's summary");
}

static void an_export_that_is_bare_or_has_no_summary_is_the_codecs_own_file(void)
{
    ks_context *game = game_with_a_summary(FRAMED);
    save_json(game, "manual-1", "[1]");
    save_json(game, "settings", "[1]");
    ASSERT_BYTES(exported(game, "quick", KS_BARE), exported(game, "settings", KS_AS_STORED));
    ASSERT_BYTES(exported(game, "manual-1", 0), exported(game, "settings", KS_AS_STORED));
}

static void a_damaged_export_is_refused(void)
{
    ks_context *game = game_with_a_summary(FRAMED);
    ks_span file = exported(game, "quick", 0);
    for (file.size--; file.size > 0; file.size--)
        CU_ASSERT_NOT_EQUAL(ks_slot_import(fixture_slot(game, "manual-1"), file, 0, NULL), KS_OK);
    ASSERT_TEXT(value_of(game, "manual-1"), "-");
}

static void raw_bytes_that_look_like_an_export_come_back_whole(void)
{
    ks_context *game = game_with_a_summary(FRAMED);
    const ks_value *bytes = fixture_keep(ks_value_new_bytes(exported(game, "quick", 0)));
    game = menu_game(FRAMED ", 'codec': 'raw'");
    ASSERT_OK(ks_context_save(game, "manual-1", bytes, NULL, NULL, &failure));
    ks_slot *slot = fixture_slot(game, "manual-2");
    ASSERT_OK(ks_slot_import(slot, exported(game, "manual-1", 0), 0, &failure));
    ASSERT_VALUE(ks_slot_value(slot), bytes);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_move_takes_history_labels_and_order_along),
        TEST(a_move_needs_a_save_and_a_free_slot),
        TEST(a_move_to_a_removed_slot_keeps_both_histories_apart),
        TEST(a_move_crosses_formats_and_stores),
        TEST(an_entry_that_cannot_be_translated_stays_behind),
        TEST(a_move_from_a_former_location_leaves_nothing_there),
        TEST(a_move_forgets_no_unsaved_value),
        TEST(a_move_that_fails_leaves_the_save_where_it_was),
        TEST(export_and_import_keep_the_summary),
        TEST(an_export_opens_without_the_key_or_the_frame),
        TEST(an_export_that_is_bare_or_has_no_summary_is_the_codecs_own_file),
        TEST(a_damaged_export_is_refused),
        TEST(raw_bytes_that_look_like_an_export_come_back_whole),
    };
    return STORES_RUN(tests);
}
