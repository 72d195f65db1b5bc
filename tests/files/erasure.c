/* After an erasure, nothing in the store bears the name. */
#include "interrupted.h"

#include <string.h>

static void erase(ks_context *context, const char *pattern)
{
    ASSERT_OK(ks_context_erase(context, pattern, 0, NULL, &failure));
}

static void a_save_goes_with_its_lock_its_turn_its_history_and_its_leftovers(void)
{
    ks_context *context = store_context(PLAIN, "");
    ASSERT_OK(store_set(fixture_slot(context, "game-10"), 1));
    const ks_value *before = snapshot_of("saves");
    ASSERT_OK(store_set(fixture_slot(context, "game-1"), 1));
    scratch_write_text("saves/.keepsake/game-1.sav.turn", "");
    scratch_write_text("saves/.keepsake/game-1.sav.history/.DS_Store", "a file manager's");
    scratch_write_text("saves/.game-1.sav.1f4-7ffe10.keepsake-tmp", "half");

    erase(context, "game-1");
    ASSERT_VALUE(snapshot_of("saves"), before);
}

static void a_pattern_finds_names_of_which_one_file_is_left(void)
{
    scratch_mkdir("saves");
    scratch_mkdir("saves/.keepsake");
    scratch_write_text("saves/.keepsake/notes.lock", "");
    const ks_value *before = snapshot_of("saves");
    scratch_write_text("saves/.keepsake/game-1.sav.lock", "");
    scratch_write_text("saves/.keepsake/game-2.sav.turn", "");
    scratch_mkdir("saves/.keepsake/game-3.sav.history");
    scratch_write_text("saves/.game-4.sav.keepsake-tmp", "half");
    scratch_write_text("saves/.game-5.sav.1f4-7ffe10.keepsake-tmp", "half");

    erase(store_context(PLAIN, ""), "game-*");
    ASSERT_VALUE(snapshot_of("saves"), before);
}

static void erasing_from_a_store_that_does_not_exist_creates_nothing(void)
{
    erase(store_context(PLAIN, ""), "game-1");
    ASSERT_TEXT(scratch_list("."), "");
}

static void the_one_save_beside_a_folder_is_erased_however_long_its_name(void)
{
    const char *folder = memset(scratch_alloc(201), 'm', 200);
    scratch_mkdir(folder);
    ks_context *context = store_context(scratch_format("'beside': '%s'", folder), "");
    ASSERT_OK(store_set(fixture_slot(context, "game-1"), 1));
    erase(context, "*");
    ASSERT_TEXT(scratch_list("."), scratch_format(".keepsake %s", folder));
    ASSERT_TEXT(scratch_list(".keepsake"), "");
}

static void erasing_one_save_of_an_interrupted_batch_keeps_the_others_new(void)
{
    interrupt_a_batch();
    erase(store_context(PLAIN, ""), "game-3");
    ASSERT_TEXT(scratch_list("saves"), ".keepsake game-1.sav game-2.sav");
    CU_ASSERT_EQUAL(store_count_in("saves/game-2.sav"), 2);
    CU_ASSERT_PTR_NULL(strstr(scratch_list("saves/.keepsake"), "game-3"));
    ASSERT_TEXT(scratch_list(BATCH_FOLDER), NULL);
}

static void the_files_of_a_batch_that_was_never_committed_go_too(void)
{
    scratch_mkdir("saves");
    scratch_mkdir("saves/.keepsake");
    scratch_mkdir(BATCH_FOLDER);
    scratch_write_text(BATCH_FOLDER "/1", "{\"count\": 1}");
    erase(store_context(PLAIN, ""), "game-1");
    ASSERT_TEXT(scratch_list("saves/.keepsake"), ".batch.lock");
}

static bool holds(ks_span bytes, const char *text)
{
    for (size_t at = 0, size = strlen(text); at + size <= bytes.size; at++)
        if (!memcmp(bytes.data + at, text, size))
            return true;
    return false;
}

/* An erasure that is killed before its scrub leaves such bytes, and no name to find them by. */
static void an_lmdb_file_is_scrubbed_even_if_it_has_no_such_save(void)
{
    if (!needs("lmdb"))
        return;
    ks_context *context = fixture_context(
        "{'stores': {'db': {'plugin': 'lmdb', 'path': 'saves.lmdb'}},"
        " 'slots': {'game-*': {'store': 'db', 'codec': 'json'}, 'other': {'like': 'game-*'}}}");
    ks_slot *other = fixture_slot(context, "other");
    ASSERT_OK(ks_slot_commit(other, fixture_json("'hush'"), &failure));
    ASSERT_OK(ks_slot_commit(other, fixture_json("1"), &failure));
    CU_ASSERT(holds(scratch_read("saves.lmdb"), "hush"));
    erase(context, "game-*");
    CU_ASSERT_FALSE(holds(scratch_read("saves.lmdb"), "hush"));
}

/* With this many, some keys are also in branch pages, where they outlast their records. */
static void no_page_of_an_lmdb_file_keeps_an_erased_name(void)
{
    enum { SAVES = 400 };
    if (!needs("lmdb"))
        return;
    ks_context *context = fixture_context(
        "{'stores': {'db': {'plugin': 'lmdb', 'path': 'saves.lmdb'}},"
        " 'slots': {'game-*': {'store': 'db', 'codec': 'json', 'name': '${slot}'}}}");
    ks_slot **slots = open_members(context, SAVES);
    ASSERT_OK(ks_batch_update(slots, SAVES, advance_all, NULL, &failure));
    for (int number = 100; number < SAVES; number += 2) {
        const char *name = scratch_format("game-%d", number);
        CU_ASSERT(holds(scratch_read("saves.lmdb"), name));
        erase(context, name);
        CU_ASSERT_FALSE(holds(scratch_read("saves.lmdb"), name));
    }
    CU_ASSERT_EQUAL(store_count(fixture_slot(context, "game-101")), 1);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_save_goes_with_its_lock_its_turn_its_history_and_its_leftovers),
        TEST(a_pattern_finds_names_of_which_one_file_is_left),
        TEST(erasing_from_a_store_that_does_not_exist_creates_nothing),
        TEST(the_one_save_beside_a_folder_is_erased_however_long_its_name),
        TEST(erasing_one_save_of_an_interrupted_batch_keeps_the_others_new),
        TEST(the_files_of_a_batch_that_was_never_committed_go_too),
        TEST(an_lmdb_file_is_scrubbed_even_if_it_has_no_such_save),
        TEST(no_page_of_an_lmdb_file_keeps_an_erased_name),
    };
    return SUITE_RUN("erasure", tests);
}
