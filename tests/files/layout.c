/* What the file backend leaves in a player's folder, on every platform. */
#include "store.h"

#include <string.h>

#define ROOT "'root': 'saves'"

static void reading_creates_nothing(void)
{
    ks_context *context = store_context("'root': 'not/yet'", "'history': 3");
    ks_slot *slot = fixture_slot(context, "game-1");

    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_JSON(store_history(slot), "[]");
    ASSERT_TEXT(scratch_list("."), "");
}

static void the_first_write_makes_the_folders(void)
{
    ASSERT_OK(store_set(store_slot("'root': 'a/b/c/'", ""), 1));

    CU_ASSERT_EQUAL(store_count_in("a/b/c/game-1.sav"), 1);
    ASSERT_TEXT(scratch_list("a/b/c"), ".keepsake game-1.sav");
    ASSERT_TEXT(scratch_list("a/b/c/.keepsake"), "game-1.sav.history game-1.sav.lock");
}

static void history_is_whole_files_in_the_hidden_folder(void)
{
    ks_slot *slot = store_slot(ROOT, "'history': 1, 'spread': false");
    for (int count = 1; count <= 3; count++)
        ASSERT_OK(store_set(slot, count));

    const char *files = "000002-save 000003-save order-";
    CU_ASSERT_NSTRING_EQUAL(scratch_list("saves/.keepsake/game-1.sav.history"), files,
                            strlen(files));
    CU_ASSERT_EQUAL(store_count_in("saves/.keepsake/game-1.sav.history/000002-save"), 2);
    CU_ASSERT_EQUAL(store_count_in("saves/.keepsake/game-1.sav.history/000003-save"), 3);
}

static size_t count_matches(const char *folder, const char *extension)
{
    const char *names = scratch_list(folder);
    size_t count = 0;
    for (size_t size; names && (size = strcspn(names, " ")); names += size + (names[size] != 0)) {
        const char *path = scratch_format("%s/%.*s", folder, (int)size, names);
        count += !strcmp(path + strlen(path) - strlen(extension), extension);
        count += count_matches(path, extension);
    }
    return count;
}

static void a_cloud_sync_pattern_matches_one_file_for_each_slot(void)
{
    enum { SLOTS = 100 };
    ks_context *context = store_context(ROOT, "'history': 2");
    for (int i = 0; i < SLOTS; i++) {
        ks_slot *slot = fixture_slot(context, scratch_format("game-%d", i));
        ASSERT_OK(store_set(slot, 1));
        ASSERT_OK(store_set(slot, 2));
    }
    CU_ASSERT_EQUAL(count_matches("saves", ".sav"), SLOTS);
    CU_ASSERT_EQUAL(count_matches("saves", "-tmp"), 0);
}

static void a_write_clears_its_own_stale_file_and_no_other(void)
{
    scratch_mkdir("saves");
    scratch_write_text("saves/.game-1.sav.keepsake-tmp", "left by a killed writer");
    scratch_write_text("saves/.game-2.sav.keepsake-tmp", "another writer is at work");
    scratch_write_text("saves/.tmpAb12Cd", "another program's");
    ASSERT_OK(store_set(store_slot(ROOT, ""), 1));

    ASSERT_TEXT(scratch_list("saves"), ".game-2.sav.keepsake-tmp .keepsake .tmpAb12Cd game-1.sav");
    CU_ASSERT_EQUAL(store_count_in("saves/game-1.sav"), 1);
}

static void a_write_clears_stale_files_from_its_history_whether_or_not_it_keeps_any(void)
{
    static const char *const keys[] = {"", "'history': 0"};
    const char *stale = "saves/.keepsake/game-1.sav.history/.9-save.keepsake-tmp";
    ASSERT_OK(store_set(store_slot(ROOT, ""), 0));
    for (int i = 0; i < 2; i++) {
        scratch_write_text(stale, "half");
        ASSERT_OK(store_set(store_slot(ROOT, keys[i]), i + 1));
        CU_ASSERT_PTR_NULL(scratch_read(stale).data);
    }
}

static void removing_and_purging_leave_no_stale_bytes(void)
{
    ks_slot *slot = store_slot(ROOT, "'history': 1");
    ASSERT_OK(store_set(slot, 1));
    ASSERT_OK(store_set(slot, 2));
    scratch_write_text("saves/.game-1.sav.keepsake-tmp", "half");
    scratch_write_text("saves/.keepsake/game-1.sav.history/.9-save.keepsake-tmp", "half");
    scratch_write_text("saves/.keepsake/game-1.sav.history/notes.txt", "the player's");
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_OK(ks_history_purge(slot, &failure));

    ASSERT_TEXT(scratch_list("saves"), ".keepsake");
    ASSERT_TEXT(scratch_list("saves/.keepsake/game-1.sav.history"), "notes.txt");
}

static void removing_a_save_whose_first_write_was_killed_leaves_no_stale_bytes(void)
{
    scratch_mkdir("saves");
    scratch_write_text("saves/.game-1.sav.keepsake-tmp", "half");
    scratch_write_text("saves/.game-1.sav.1f4-7ffe10.keepsake-tmp", "half, with no locks");
    ASSERT_FAILS(ks_slot_remove(store_slot(ROOT, ""), &failure), KS_MISSING, "");
    ASSERT_TEXT(scratch_list("saves"), ".keepsake");
}

static void a_removal_leaves_the_staged_file_of_a_save_with_a_longer_name(void)
{
    ASSERT_OK(store_set(store_slot(ROOT, ""), 1));
    scratch_write_text("saves/.keepsake/game-1.sav.1-2.lock", "");
    scratch_write_text("saves/.game-1.sav.1-2.keepsake-tmp", "its writer is at work");
    scratch_write_text("saves/.game-1.sav.old.keepsake-tmp", "so is this one's");
    ASSERT_OK(ks_slot_remove(store_slot(ROOT, ""), &failure));
    ASSERT_TEXT(scratch_list("saves"),
                ".game-1.sav.1-2.keepsake-tmp .game-1.sav.old.keepsake-tmp .keepsake");
}

static void a_save_that_cannot_be_kept_in_history_is_not_replaced(void)
{
    ks_slot *slot = store_slot(ROOT, "'history': 0");
    ASSERT_OK(store_set(slot, 1));
    scratch_write_text("saves/.keepsake/game-1.sav.history", "in the way");

    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, "game-1.sav.history");
    CU_ASSERT_EQUAL(store_count_in("saves/game-1.sav"), 1);
    ASSERT_TEXT(scratch_list("saves"), ".keepsake game-1.sav");
}

static void a_folder_in_place_of_the_save_is_not_a_missing_save(void)
{
    scratch_mkdir("saves");
    scratch_mkdir("saves/game-1.sav");
    ASSERT_REFUSED(store_slot(ROOT, ""), KS_UNAVAILABLE, "not a regular file");
}

static void a_file_in_place_of_the_root_is_not_an_empty_store(void)
{
    scratch_write_text("saves", "");
    ASSERT_REFUSED(store_slot(ROOT, ""), KS_UNAVAILABLE, "saves");
}

static void beside_keeps_one_save_next_to_the_folder(void)
{
    scratch_mkdir("moon.r3");
    ks_context *context = store_context("'beside': 'moon.r3/'", "'history': 1");
    ASSERT_OK(store_set(fixture_slot(context, "game-1"), 1));
    ks_slot *other_name = fixture_slot(
        fixture_context("{'stores': {'disk': {'plugin': 'file', 'beside': 'moon.r3'}}, 'slots':"
                        " {'other': {'store': 'disk', 'codec': 'json', 'history': 1}}}"),
        "other");
    ASSERT_OK(ks_slot_update(other_name, store_increment, NULL, &failure));

    CU_ASSERT_EQUAL(store_count_in("moon.r3.sav"), 2);
    CU_ASSERT_EQUAL(store_previous_count(other_name), 1);
    ASSERT_TEXT(scratch_list("."), ".keepsake moon.r3 moon.r3.sav");
    ASSERT_TEXT(scratch_list("moon.r3"), "");
}

static void beside_a_missing_folder_touches_nothing(void)
{
    scratch_write_text("gone.sav", "{\"count\": 1}");
    ks_slot *slot = store_slot("'beside': 'gone'", "'create': true");

    ASSERT_REFUSED(slot, KS_UNAVAILABLE, "cannot find the folder");
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, "cannot find the folder");
    ASSERT_TEXT(scratch_list("."), "gone.sav");
}

static const char *repeated(char letter, size_t count)
{
    return memset(scratch_alloc(count + 1), letter, count);
}

/* Whichever of opening and writing is the first to refuse. */
static ks_status write_through(ks_context *context, const char *name)
{
    ks_slot *slot;
    ks_status status = ks_slot_open(context, name, NULL, &slot, &failure);
    return status == KS_OK ? ks_slot_reset(slot, NULL, &failure) : status;
}

static void a_store_needs_exactly_one_folder(void)
{
    ASSERT_FAILS(write_through(store_context("'timeout_ms': 1", ""), "game-1"), KS_CONFIG,
                 "exactly one of");
    ASSERT_FAILS(write_through(store_context("'root': '.', 'beside': '.'", ""), "game-1"),
                 KS_CONFIG, "exactly one of");
}

static ks_status write_named(const char *name)
{
    ks_context *context = fixture_context(
        "{'game': 'test', 'stores': {'disk': {'plugin': 'file', " ROOT "}},"
        " 'slots': {'save': {'store': 'disk', 'codec': 'json', 'name': '${title}'}}}");
    ASSERT_OK(ks_context_define(context, "title", name, &failure));
    return write_through(context, "save");
}

static void a_name_that_is_unsafe_anywhere_is_refused_everywhere(void)
{
    static const char *const cases[][2] = {
        {"a/b", "separator"},
        {"a\\b", "separator"},
        {"../up", "separator"},
        {"..", "starts with a dot"},
        {".keepsake", "starts with a dot"},
        {"Act 1: Dawn", "one of :"},
        {"why?", "one of :"},
        {"the end.", "ends with a dot"},
        {"the end ", "or a space"},
        {"two\nlines", "control character"},
#ifndef _WIN32 /* Were the check broken, these would reach real devices. win32.c has them. */
        {"CON", "device"},
        {"nul.sav", "device"},
        {"Com1 .tar.gz", "device"},
        {"lpt\xc2\xb2", "device"},
#endif
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(write_named(cases[i][0]), KS_CONFIG, cases[i][1]);
    ASSERT_FAILS(write_named(repeated('a', 201)), KS_CONFIG, "200 bytes");
    ASSERT_TEXT(scratch_list("."), "");
}

static void a_name_that_only_resembles_an_unsafe_one_is_kept_as_it_is(void)
{
    const char *names[] = {"console", "com10.sav",  "a..b",
                           "100% %s", "Zoë’s 冒険", repeated('a', 200)};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ASSERT_OK(write_named(names[i]));
        CU_ASSERT_PTR_NOT_NULL(scratch_read(scratch_format("saves/%s", names[i])).data);
    }
}

static void round_trip_under(const char *folder)
{
    const char *options = scratch_format("'root': '%s'", folder);
    ks_slot *slot = store_slot(options, "'history': 1");
    ASSERT_OK(store_set(slot, 1));
    ASSERT_OK(store_set(slot, 2));

    CU_ASSERT_EQUAL(store_count_in(scratch_format("%s/game-1.sav", folder)), 2);
    CU_ASSERT_EQUAL(store_count(store_slot(options, "")), 2);
    CU_ASSERT_EQUAL(store_previous_count(slot), 1);
}

static void a_path_may_be_far_longer_than_260_characters(void)
{
    const char *part = repeated('p', 150);
    round_trip_under(scratch_format("%s/%s/%s", part, part, part));
}

static void a_root_may_mix_scripts(void)
{
    round_trip_under("Сохранения/Zoë/冒険🎮");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(reading_creates_nothing),
        TEST(the_first_write_makes_the_folders),
        TEST(history_is_whole_files_in_the_hidden_folder),
        TEST(a_cloud_sync_pattern_matches_one_file_for_each_slot),
        TEST(a_write_clears_its_own_stale_file_and_no_other),
        TEST(a_write_clears_stale_files_from_its_history_whether_or_not_it_keeps_any),
        TEST(removing_and_purging_leave_no_stale_bytes),
        TEST(removing_a_save_whose_first_write_was_killed_leaves_no_stale_bytes),
        TEST(a_removal_leaves_the_staged_file_of_a_save_with_a_longer_name),
        TEST(a_save_that_cannot_be_kept_in_history_is_not_replaced),
        TEST(a_folder_in_place_of_the_save_is_not_a_missing_save),
        TEST(a_file_in_place_of_the_root_is_not_an_empty_store),
        TEST(beside_keeps_one_save_next_to_the_folder),
        TEST(beside_a_missing_folder_touches_nothing),
        TEST(a_store_needs_exactly_one_folder),
        TEST(a_name_that_is_unsafe_anywhere_is_refused_everywhere),
        TEST(a_name_that_only_resembles_an_unsafe_one_is_kept_as_it_is),
        TEST(a_path_may_be_far_longer_than_260_characters),
        TEST(a_root_may_mix_scripts),
    };
    return SUITE_RUN("layout", tests);
}
