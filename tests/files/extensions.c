/* The file backend's extensions, called as the core calls them. */
#include "store.h"

#include "common/files/files.h"

#include <string.h>

#ifndef _WIN32
#include <unistd.h>
#endif

#define HISTORY "saves/.keepsake/game-1.sav.history"

static const ks_backend backend = FILES_BACKEND("file", "");

static void *open_store(const char *option, const char *folder)
{
    void *store;
    ks_member member = {option, ks_value_new_text(scratch_path(folder))};
    const ks_value *options = fixture_keep(ks_value_new_members(&member, 1));
    ASSERT_OK(backend.plugin.open(NULL, options, &store, &failure));
    return store;
}

static const char *address_and_case(const char *option, const char *folder, bool *ignores_case)
{
    const ks_backend_address *address = backend.find_extension(KS_EXTENSION_ADDRESS);
    void *store = open_store(option, folder);
    ks_buffer text = {0};
    ASSERT_OK(address->get(store, NULL, &text, ignores_case, &failure));
    const char *kept = scratch_format("%s", ks_buffer_text(&text));
    ks_buffer_free(&text);
    backend.plugin.close(store);
    return kept;
}

static const char *address_of(const char *option, const char *folder)
{
    return address_and_case(option, folder, &(bool){false});
}

static void every_spelling_of_a_root_has_one_address_before_and_after_it_is_made(void)
{
    static const char *const spellings[] = {"a/b/", "./a//b/.", "a/c/../b", "a/b/../../a/b"};
    const char *address = scratch_format("%sa/b/", address_of("root", "."));
    for (int made = 0; made < 2; made++) {
        for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
            ASSERT_TEXT(address_of("root", spellings[i]), address);
        ASSERT_TEXT(scratch_list("."), made ? "a" : "");
        ASSERT_OK(store_set(store_slot("'root': 'a/b'", ""), 1));
    }
}

static void beside_has_the_address_of_a_root_and_a_name_that_reach_its_file(void)
{
    const char *address = scratch_format("%smoon.sav", address_of("root", "."));
    ASSERT_TEXT(address_of("beside", "moon/"), address);
    scratch_mkdir("moon");
    ASSERT_TEXT(address_of("beside", "moon/."), address);
}

static void an_address_follows_links_even_to_what_is_not_made_yet(void)
{
#ifdef _WIN32
    suite_skip("links need a privilege on Windows");
#else
    CU_ASSERT_FALSE(symlink("cloud/deep", scratch_path("link")));
    CU_ASSERT_FALSE(symlink("absent/../loop", scratch_path("loop")));
    ASSERT_TEXT(address_of("root", "link/saves"), address_of("root", "cloud/deep/saves"));
    scratch_mkdir("cloud");
    scratch_mkdir("cloud/deep");
    ASSERT_TEXT(address_of("root", "link/../saves"), address_of("root", "cloud/saves"));
    ASSERT_TEXT(address_of("root", "absent/../link"), address_of("root", "cloud/deep"));
    ASSERT_TEXT(address_of("root", "loop"), scratch_format("%sloop/", address_of("root", ".")));
#endif
}

static void an_address_says_whether_case_is_ignored(void)
{
    bool ignores_case = false;
    scratch_write_text("lower", "");
    address_and_case("root", "not/yet", &ignores_case);
    CU_ASSERT_EQUAL(ignores_case, scratch_read("LOWER").data != NULL);
}

static ks_status note_name(void *names, const char *name, uint64_t size)
{
    return ks_object_put(names, name, ks_value_new_i64((int64_t)size));
}

static const ks_value *histories_of(const char *option, const char *folder)
{
    const ks_backend_histories *histories = backend.find_extension(KS_EXTENSION_HISTORIES);
    void *store = open_store(option, folder), *txn;
    ks_value *names = ks_value_new_object();
    ASSERT_OK(backend.begin(store, NULL, NULL, 0, 0, &txn, &failure));
    ASSERT_OK(histories->list(txn, NULL, note_name, &names, &failure));
    backend.abort(txn, NULL);
    backend.plugin.close(store);
    return fixture_keep(names);
}

static void histories_are_the_names_with_an_entry_whether_or_not_they_have_a_save(void)
{
    ASSERT_JSON(histories_of("root", "saves"), "{}");
    ks_context *context = store_context("'root': 'saves'", "'history': 1");
    ks_slot *kept = fixture_slot(context, "game-kept"), *gone = fixture_slot(context, "game-gone");
    ASSERT_OK(store_set(store_slot("'root': 'saves'", "'history': 0"), 1));
    ASSERT_OK(store_set(kept, 1));
    ASSERT_OK(store_set(kept, 2));
    ASSERT_OK(store_set(gone, 1));
    ASSERT_OK(ks_slot_remove(gone, &failure));
    scratch_mkdir(HISTORY);
    scratch_write_text(HISTORY "/notes.txt", "no entry");

    ASSERT_JSON(histories_of("root", "saves"), "{'game-gone.sav': 0, 'game-kept.sav': 0}");
}

static void beside_has_only_its_own_history_however_long_its_name(void)
{
    const char *folder = memset(scratch_alloc(201), 'm', 200);
    scratch_mkdir(folder);
    scratch_mkdir("other");
    ks_slot *slot = store_slot(scratch_format("'beside': '%s'", folder), "");
    ASSERT_OK(store_set(slot, 1));
    ASSERT_OK(ks_slot_remove(slot, &failure));

    ASSERT_JSON(histories_of("beside", folder), scratch_format("{'%s.sav': 0}", folder));
    ASSERT_JSON(histories_of("beside", "other"), "{}");
}

static ks_status scrub(void)
{
    const ks_backend_scrub *extension = backend.find_extension(KS_EXTENSION_SCRUB);
    void *store = open_store("root", "saves");
    const char *names[] = {"never-saved.sav", "game-1.sav"};
    ks_status status = extension->run(store, NULL, names, 2, 0, 20, &failure);
    backend.plugin.close(store);
    return status;
}

static void a_scrub_with_nothing_to_do_creates_nothing(void)
{
    ASSERT_OK(scrub());
    ASSERT_TEXT(scratch_list("."), "");
    scratch_mkdir("saves");
    scratch_write_text("saves/game-1.sav", "{}");
    ASSERT_OK(scrub());
    ASSERT_TEXT(scratch_list("saves"), "game-1.sav");
}

static void a_scrub_leaves_the_save_and_its_entries_and_nothing_else_of_it(void)
{
    ks_slot *slot = store_slot("'root': 'saves'", "'history': 1");
    ASSERT_OK(store_set(slot, 1));
    ASSERT_OK(store_set(slot, 2));
    const char *entries = scratch_list(HISTORY);
    scratch_write_text("saves/.game-1.sav.keepsake-tmp", "half");
    scratch_write_text("saves/.game-1.sav.1f4-7ffe10.keepsake-tmp", "half");
    scratch_write_text(HISTORY "/.9-save.1f4-7ffe10.keepsake-tmp", "half");
    ASSERT_OK(scrub());

    ASSERT_TEXT(scratch_list("saves"), ".keepsake game-1.sav");
    ASSERT_TEXT(scratch_list(HISTORY), entries);
    CU_ASSERT_EQUAL(store_count_in("saves/game-1.sav"), 2);
}

static void a_scrub_removes_an_emptied_history_folder(void)
{
    ASSERT_OK(store_set(store_slot("'root': 'saves'", "'history': 0"), 1));
    scratch_mkdir(HISTORY);
    scratch_write_text(HISTORY "/.9-save.keepsake-tmp", "half");
    ASSERT_OK(scrub());
    ASSERT_TEXT(scratch_list("saves/.keepsake"), "game-1.sav.lock");
}

static void a_scrub_waits_for_a_living_writer(void)
{
    void *store = open_store("root", "saves"), *txn;
    ASSERT_OK(backend.begin(store, NULL, &(const char *){"game-1.sav"}, 1, 0, &txn, &failure));
    ASSERT_OK(backend.put(txn, NULL, "game-1.sav", NULL, ks_span_of("{\"count\": 1}"), &failure));
    ASSERT_FAILS(scrub(), KS_BUSY, "locked");
    ASSERT_OK(backend.commit(txn, NULL, &failure));
    backend.plugin.close(store);
    CU_ASSERT_EQUAL(store_count_in("saves/game-1.sav"), 1);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_spelling_of_a_root_has_one_address_before_and_after_it_is_made),
        TEST(beside_has_the_address_of_a_root_and_a_name_that_reach_its_file),
        TEST(an_address_follows_links_even_to_what_is_not_made_yet),
        TEST(an_address_says_whether_case_is_ignored),
        TEST(histories_are_the_names_with_an_entry_whether_or_not_they_have_a_save),
        TEST(beside_has_only_its_own_history_however_long_its_name),
        TEST(a_scrub_with_nothing_to_do_creates_nothing),
        TEST(a_scrub_leaves_the_save_and_its_entries_and_nothing_else_of_it),
        TEST(a_scrub_removes_an_emptied_history_folder),
        TEST(a_scrub_waits_for_a_living_writer),
    };
    return SUITE_RUN("extensions", tests);
}
