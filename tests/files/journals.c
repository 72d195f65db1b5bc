/* Journals that are damaged, too new, or made to do harm. */
#include "interrupted.h"

#include "common/files/digest.h"

#include <string.h>

#ifndef _WIN32
#include <unistd.h>
#endif

static void assert_refused_and_unharmed(const char *words)
{
    const ks_value *before = snapshot_of(".");
    ks_context *context = store_context(PLAIN, "");
    ks_slot *slot = fixture_slot(context, "game-2");
    ASSERT_REFUSED(slot, KS_UNAVAILABLE, words);
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, words);
    fixture_close(context);
    ASSERT_VALUE(snapshot_of("."), before);
}

static void assert_finishes(void)
{
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 3));
    CU_ASSERT_EQUAL(store_count_in("saves/game-2.sav"), 2);
    CU_ASSERT_EQUAL(store_count_in("saves/game-3.sav"), 2);
}

static void a_journal_that_is_cut_or_flipped_is_refused_and_loses_nothing(void)
{
    interrupt_a_batch();
    ks_span sound = scratch_read(JOURNAL);
    char *flipped = memcpy(scratch_alloc(sound.size), sound.data, sound.size);
    for (size_t at = 0; at < sound.size; at += at < 40 ? 1 : 37) {
        scratch_write(JOURNAL, (ks_span){sound.data, at});
        assert_refused_and_unharmed("journal is damaged");
        flipped[at] ^= 1;
        scratch_write(JOURNAL, (ks_span){flipped, sound.size});
        assert_refused_and_unharmed("journal is damaged");
        flipped[at] ^= 1;
    }
    scratch_write(JOURNAL, sound);
    assert_finishes();
}

static void moving_a_damaged_batch_away_gives_the_saves_as_they_are(void)
{
    interrupt_a_batch();
    scratch_write_text(JOURNAL, "noise");
    assert_refused_and_unharmed("batch away");
    CU_ASSERT_FALSE(files_os_rename(scratch_path(BATCH_FOLDER), scratch_path("aside")));
    ks_slot *slot = fixture_slot(store_context(PLAIN, ""), "game-2");
    CU_ASSERT_EQUAL(store_count(slot), 1);
    ASSERT_OK(store_set(slot, 3));
}

static void a_journal_of_a_later_release_says_so(void)
{
    interrupt_a_batch();
    scratch_write_text(JOURNAL, "keepsake-batch 2 and anything at all");
    assert_refused_and_unharmed("a later release");
}

/* The file with the new bytes of the save `name`. */
static const char *numbered_file_of(const char *name)
{
    ks_value *journal;
    ASSERT_OK(ks_json_read(ks_span_of(strchr(scratch_read(JOURNAL).data, '\n')), NULL, &journal,
                           NULL, &failure));
    const ks_value *steps = ks_object_get(ks_object_get(fixture_keep(journal), "saves"), name);
    size_t at = 0;
    while (*ks_value_get_text(ks_value_at(steps, at), "/entry", ""))
        at++;
    return scratch_format(BATCH_FOLDER "/%d",
                          (int)ks_value_get_i64(ks_value_at(steps, at), "/file", 0));
}

static void damaged_new_bytes_replace_nothing_and_stop_no_other_save(void)
{
    interrupt_a_batch();
    const char *file = numbered_file_of("game-2.sav");
    ks_span sound = scratch_read(file);
    scratch_write_text(file, "{\"count\": 9}");
    assert_refused_and_unharmed("is damaged");
    ASSERT_OK(store_set(fixture_slot(store_context(PLAIN, ""), "game-other"), 1));

    scratch_write(file, sound);
    assert_finishes();
}

/* A journal with a true checksum, whose one step puts "harm" in a file that does not exist. */
static void forge(const char *name, const char *entry)
{
    const char *body = fixture_quote(scratch_format(
        "{'saves': {'%s': [{'entry': '%s', 'before': '', 'after': '%s', 'file': 1}]}}", name, entry,
        files_digest_bytes(ks_span_of("harm")).text));
    scratch_write_text(BATCH_FOLDER "/1", "harm");
    scratch_write_text(JOURNAL, scratch_format("keepsake-batch 1 %s\n%s",
                                               files_digest_bytes(ks_span_of(body)).text, body));
}

static void no_name_in_a_journal_leads_outside_the_store(void)
{
    static const char *const steps[][2] = {
        {"../outside", ""}, {"..\\\\outside", ""},        {"..", ""},
        {".keepsake", ""},  {"game-2.sav", "../../../x"}, {"", ""},
    };
    interrupt_a_batch();
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        forge(steps[i][0], steps[i][1]);
        assert_refused_and_unharmed("journal is damaged");
    }
    forge("inside", "");
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 3));
    ASSERT_TEXT(scratch_read("saves/inside").data, "harm");
}

#ifndef _WIN32
static void no_link_leads_a_journal_outside_the_store(void)
{
    interrupt_a_batch();
    scratch_mkdir("outside");
    CU_ASSERT_FALSE(symlink("../../outside", scratch_path("saves/.keepsake/far.history")));
    forge("far", "harm");
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 3));

    scratch_mkdir(BATCH_FOLDER);
    CU_ASSERT_FALSE(symlink("../outside/harm", scratch_path("saves/far")));
    forge("far", "");
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 4));
    ASSERT_TEXT(scratch_list("outside"), "");
}

static void a_link_in_place_of_the_batchs_folder_is_not_cleared(void)
{
    ASSERT_OK(store_set(fixture_slot(store_context(PLAIN, ""), "game-2"), 1));
    scratch_mkdir("outside");
    scratch_write_text("outside/1", "precious");
    CU_ASSERT_FALSE(symlink("../../outside", scratch_path(BATCH_FOLDER)));
    scratch_write_text("saves/.keepsake/.batch.lock", "");
    assert_refused_and_unharmed("batch is damaged");
}
#endif

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_journal_that_is_cut_or_flipped_is_refused_and_loses_nothing),
        TEST(moving_a_damaged_batch_away_gives_the_saves_as_they_are),
        TEST(a_journal_of_a_later_release_says_so),
        TEST(damaged_new_bytes_replace_nothing_and_stop_no_other_save),
        TEST(no_name_in_a_journal_leads_outside_the_store),
#ifndef _WIN32
        TEST(no_link_leads_a_journal_outside_the_store),
        TEST(a_link_in_place_of_the_batchs_folder_is_not_cleared),
#endif
    };
    return SUITE_RUN("journals", tests);
}
