/* Batches on plain files, while they run and after they are interrupted. */
#include "interrupted.h"

#include "common/files/os.h"

#include <string.h>

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#define PATIENT "'root': 'saves', 'timeout_ms': 60000"

static int64_t count_of(const char *options, const char *slot)
{
    return store_count(fixture_slot(store_context(options, ""), slot));
}

static void assert_files_hold(int64_t first, int64_t second, int64_t third)
{
    CU_ASSERT_EQUAL(store_count_in("saves/game-1.sav"), first);
    CU_ASSERT_EQUAL(store_count_in("saves/game-2.sav"), second);
    CU_ASSERT_EQUAL(store_count_in("saves/game-3.sav"), third);
    ASSERT_TEXT(scratch_list("saves"), ".keepsake game-1.sav game-2.sav game-3.sav");
    ASSERT_TEXT(scratch_list(BATCH_FOLDER), NULL);
}

static void without_the_option_a_batch_names_it_and_writes_nothing(void)
{
    ks_slot **slots = open_members(store_context(PLAIN, ""), MEMBERS);
    ASSERT_FAILS(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure), KS_UNSUPPORTED,
                 "\"batches\": true");
    ASSERT_TEXT(scratch_list("."), "");
}

static void the_option_is_refused_for_a_store_of_one_save(void)
{
    ks_slot *slot;
    ASSERT_FAILS(ks_slot_open(store_context("'beside': '.', 'batches': true", ""), "game-1", NULL,
                              &slot, &failure),
                 KS_CONFIG, "needs \"root\"");
}

static void a_batch_leaves_ordinary_saves_with_real_second_copies(void)
{
    ks_slot **slots = open_members(store_context(BATCHES, ""), MEMBERS);
    for (int round = 0; round < 2; round++)
        ASSERT_OK(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure));
    assert_files_hold(2, 2, 2);
    CU_ASSERT_EQUAL(store_previous_count(slots[2]), 1);

    scratch_write_text("saves/game-3.sav", "written in place");
    CU_ASSERT_EQUAL(store_previous_count(store_slot(PLAIN, "")), 1);
    CU_ASSERT_EQUAL(store_previous_count(fixture_slot(store_context(PLAIN, ""), "game-3")), 2);
}

static void a_batch_keeps_the_saves_that_had_no_backup_yet(void)
{
    scratch_mkdir("saves");
    scratch_write_text("saves/game-1.sav", "{\"count\": 7}");
    ks_slot **slots = open_members(store_context(BATCHES, ""), MEMBERS);
    ASSERT_OK(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure));
    assert_files_hold(8, 8, 8);
    CU_ASSERT_EQUAL(store_previous_count(slots[0]), 7);
}

static void assert_reads_as_new(const char *options)
{
    ks_context *context = store_context(options, "");
    ks_slot **slots = open_members(context, MEMBERS);
    ks_value *listed;
    for (size_t i = 0; i < MEMBERS; i++)
        CU_ASSERT_EQUAL(store_count(slots[i]), 2);
    CU_ASSERT_EQUAL(store_previous_count(slots[1]), 1);
    ASSERT_OK(ks_context_list(context, NULL, 0, &listed, &failure));
    CU_ASSERT_EQUAL(ks_value_count(fixture_keep(listed)), MEMBERS);
}

static void every_reader_sees_an_interrupted_batch_as_new_and_changes_nothing(void)
{
    interrupt_a_batch();
    const ks_value *before = snapshot_of("saves");
    assert_reads_as_new(BATCHES);
    assert_reads_as_new(PLAIN);
    ASSERT_VALUE(snapshot_of("saves"), before);
}

static void a_copy_of_the_store_has_the_whole_batch_and_its_history(void)
{
    interrupt_a_batch();
    ks_context *context = fixture_context(
        "{'stores': {'disk': {'plugin': 'file', 'root': 'saves'},"
        "            'copy': {'plugin': 'file', 'root': 'copy'}},"
        " 'slots': {'game-*': {'store': 'disk', 'codec': 'json', 'name': '${slot}.sav'}}}");
    ks_value *report;
    ASSERT_OK(ks_store_copy(context, "disk", "copy", NULL, NULL, &report, &failure));
    fixture_keep(report);
    assert_reads_as_new("'root': 'copy'");
    CU_ASSERT_EQUAL(store_count_in("copy/.keepsake/game-3.sav.history/000001-save"), 2);
}

static void a_writer_of_one_save_finishes_the_batch_even_without_the_option(void)
{
    interrupt_a_batch();
    ks_slot *slot = fixture_slot(store_context(PLAIN, ""), "game-2");
    ASSERT_OK(ks_slot_update(slot, store_increment, NULL, &failure));
    assert_files_hold(2, 3, 2);
    CU_ASSERT_EQUAL(store_previous_count(slot), 2);
}

static void the_next_batch_finishes_the_last(void)
{
    interrupt_a_batch();
    ks_slot **slots = open_members(store_context(BATCHES, ""), 2);
    ASSERT_OK(ks_batch_update(slots, 2, advance_all, NULL, &failure));
    assert_files_hold(3, 3, 2);
}

static void a_purge_finishes_the_batch_that_it_must_clear_away(void)
{
    interrupt_a_batch();
    ASSERT_OK(ks_history_purge(fixture_slot(store_context(PLAIN, ""), "game-other"), &failure));
    assert_files_hold(2, 2, 2);
}

static void bytes_that_another_program_put_there_since_are_read_and_kept(void)
{
    interrupt_a_batch();
    /* The first of these is also a second name of the batch's own file. */
    scratch_write_text("saves/game-1.sav", "{\"count\": 10}");
    scratch_write_text("saves/game-2.sav", "{\"count\": 20}");
    scratch_write_text("saves/.keepsake/game-2.sav.history/000002-save", "{\"count\": 19}");
    CU_ASSERT_EQUAL(count_of(PLAIN, "game-1"), 10);
    CU_ASSERT_EQUAL(count_of(PLAIN, "game-2"), 20);

    ks_slot *slot = fixture_slot(store_context(PLAIN, ""), "game-3");
    ASSERT_OK(ks_slot_update(slot, store_increment, NULL, &failure));
    assert_files_hold(10, 20, 3);
    CU_ASSERT_EQUAL(store_count_in("saves/.keepsake/game-2.sav.history/000002-save"), 19);
    CU_ASSERT(strstr(fixture_show(fixture_keep(ks_slot_take_warnings(slot))), "game-2.sav") !=
              NULL);
}

static void a_save_that_is_blanked_meanwhile_can_be_restored_as_the_batch_had_it(void)
{
    interrupt_a_batch();
    scratch_write_text("saves/game-2.sav", "");
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 3));
    ks_slot *slot = fixture_slot(store_context(PLAIN, ""), "game-2");
    ASSERT_OK(ks_slot_restore(slot, "000000-conflict", &failure));
    CU_ASSERT_EQUAL(store_count(slot), 2);
}

static void a_backup_that_cannot_be_made_holds_up_no_batch(void)
{
    ks_slot **slots =
        open_members(store_context(BATCHES, "'history': 1, 'spread': false"), MEMBERS);
    for (int round = 0; round < 2; round++)
        ASSERT_OK(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure));
    scratch_mkdir("saves/.keepsake/game-2.sav.history/.000003-save.keepsake-tmp");
    ASSERT_OK(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure));
    CU_ASSERT(strstr(fixture_show(fixture_keep(ks_slot_take_warnings(*slots))),
                     "left some history as it was") != NULL);
    assert_files_hold(3, 3, 3);
}

static void a_save_lost_in_a_two_step_rename_comes_back_new(void)
{
    interrupt_a_batch();
    CU_ASSERT_FALSE(files_os_remove(scratch_path("saves/game-2.sav")));
    assert_reads_as_new(PLAIN);
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 3));
    assert_files_hold(3, 2, 2);
}

static ks_status meddle(void *user, ks_value **values, size_t count, ks_error **err)
{
    scratch_write_text("saves/game-2.sav", "{\"count\": 20}");
    return advance_all(NULL, values, count, err);
}

static void a_save_that_another_program_changes_during_a_batch_is_a_conflict(void)
{
    ks_slot **slots = open_members(store_context(BATCHES, ""), MEMBERS);
    ASSERT_OK(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure));
    ASSERT_FAILS(ks_batch_update(slots, MEMBERS, meddle, NULL, &failure), KS_CONFLICT, "game-2");
    assert_files_hold(1, 20, 1);
}

static ks_status write_alone(void *slot, ks_value **values, size_t count, ks_error **err)
{
    ASSERT_FAILS(store_set(slot, 20), KS_BUSY, "locked");
    return advance_all(NULL, values, count, err);
}

static void a_running_batch_keeps_out_a_writer_without_the_option(void)
{
    ks_slot **slots = open_members(store_context(BATCHES, ""), MEMBERS);
    ASSERT_OK(ks_batch_update(slots, MEMBERS, write_alone, store_slot(PLAIN, ""), &failure));
    assert_files_hold(1, 1, 1);
}

static ks_status increment_each(void *user, ks_value **values, size_t count, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = store_increment(NULL, &values[i], err);
    return status;
}

static void batches_and_single_writers_lose_no_update(void)
{
    enum { ROUNDS = 30 };
    ks_slot **slots = open_members(store_context(PATIENT ", 'batches': true", ""), MEMBERS);
    ks_slot *first = store_slot(PATIENT, "");
    ks_slot *last = fixture_slot(store_context(PATIENT, ""), "game-3");
    for (int round = 0; round < ROUNDS; round++) {
        ASSERT_OK(ks_slot_update_async(first, store_increment, NULL, NULL, &failure));
        ASSERT_OK(ks_slot_update_async(last, store_increment, NULL, NULL, &failure));
        ASSERT_OK(ks_batch_update(slots, MEMBERS, increment_each, NULL, &failure));
    }
    ASSERT_OK(ks_slot_flush(first, KS_WAIT_FOREVER, &failure));
    ASSERT_OK(ks_slot_flush(last, KS_WAIT_FOREVER, &failure));
    assert_files_hold(ROUNDS + ROUNDS, ROUNDS, ROUNDS + ROUNDS);
}

static void commit_soon(ks_slot *const *slots, size_t count, int64_t number, ks_done_fn *done,
                        void *user)
{
    const ks_value *value = fixture_json(scratch_format("{'count': %d}", (int)number));
    const ks_value *values[MEMBERS] = {value, value, value};
    ASSERT_OK(ks_batch_commit_async(slots, values, count, done, user, &failure));
}

static void note_done(void *is_done, ks_slot *slot, const ks_error *error)
{
    ASSERT_TEXT(ks_error_message(error), "");
    *(bool *)is_done = true;
}

/* The first save's file changes first, so without the journal the last would lag behind it. */
static void a_reader_never_sees_half_of_a_running_batch(void)
{
    ks_slot **writers = open_members(store_context(PATIENT ", 'batches': true", ""), MEMBERS);
    ks_slot **readers = open_members(store_context(PATIENT, ""), MEMBERS);
    bool *is_done = scratch_alloc(sizeof *is_done);
    for (int round = 1; round <= 30; round++) {
        *is_done = false;
        commit_soon(writers, MEMBERS, round, note_done, is_done);
        while (!*is_done) {
            ASSERT_OK(ks_slot_reload(readers[0], &failure));
            ASSERT_OK(ks_slot_reload(readers[2], &failure));
            CU_ASSERT_FATAL(store_count(readers[2]) >= store_count(readers[0]));
            ASSERT_OK(ks_slot_poll(*writers, &failure));
        }
    }
}

static void overlapping_background_batches_all_arrive(void)
{
    ks_slot **slots = open_members(store_context(PATIENT ", 'batches': true", ""), MEMBERS);
    for (int round = 1; round <= 20; round++)
        commit_soon(slots + round % 2, 2, round, NULL, NULL);
    for (size_t i = 0; i < MEMBERS; i++)
        ASSERT_OK(ks_slot_flush(slots[i], KS_WAIT_FOREVER, &failure));
    assert_files_hold(20, 20, 19);
}

#ifndef _WIN32
static void a_batch_may_have_more_saves_than_a_process_may_have_open_files(void)
{
    enum { SAVES = 300 };
    struct rlimit usual;
    CU_ASSERT_FALSE_FATAL(getrlimit(RLIMIT_NOFILE, &usual));
    ks_slot **slots = open_members(store_context(BATCHES, ""), SAVES);
    CU_ASSERT_FALSE_FATAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max}));
    CU_ASSERT_EQUAL(ks_batch_update(slots, SAVES, advance_all, NULL, &failure), KS_OK);
    CU_ASSERT_FALSE(setrlimit(RLIMIT_NOFILE, &usual));
    CU_ASSERT_EQUAL(store_count_in("saves/game-300.sav"), 1);
    CU_ASSERT_EQUAL(store_count_in("saves/.keepsake/game-300.sav.history/000001-save"), 1);
}

static void set_folder_modes(mode_t mode)
{
    static const char *const folders[] = {".", "saves", "saves/.keepsake", BATCH_FOLDER};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        CU_ASSERT_FALSE(chmod(scratch_path(folders[i]), mode));
}

static void a_reader_who_may_not_write_sees_the_batch_as_new(void)
{
    enum { NOBODY = 65534 };
    interrupt_a_batch();
    set_folder_modes(0555);
    pid_t child = fork();
    if (child == 0) {
        /* Opened first, since the other user may not be able to reach the plugins. */
        ks_slot *slot = fixture_slot(store_context(PLAIN, ""), "game-3");
        _exit((geteuid() == 0 && setuid(NOBODY)) || ks_slot_reload(slot, NULL) != KS_OK ||
              store_count(slot) != 2 || store_set(slot, 3) != KS_UNAVAILABLE);
    }
    int outcome = -1;
    CU_ASSERT(waitpid(child, &outcome, 0) == child && outcome == 0);
    set_folder_modes(0755);
}

static void a_save_made_read_only_since_holds_up_the_batch_until_it_is_writable(void)
{
    interrupt_a_batch();
    CU_ASSERT_FALSE(chmod(scratch_path("saves/game-2.sav"), 0444));
    ASSERT_FAILS(store_set(store_slot(PLAIN, ""), 3), KS_UNAVAILABLE, "read-only");
    CU_ASSERT_EQUAL(store_count_in("saves/game-2.sav"), 1);
    CU_ASSERT_FALSE(chmod(scratch_path("saves/game-2.sav"), 0644));
    ASSERT_OK(store_set(store_slot(PLAIN, ""), 3));
    assert_files_hold(3, 2, 2);
}

static void a_link_to_a_save_of_the_batch_reads_it_as_new_and_finishes_it(void)
{
    interrupt_a_batch();
    CU_ASSERT_FALSE(symlink("saves/game-2.sav", scratch_path("game-1.sav")));
    ks_slot *link = store_slot("'root': '.'", "");
    CU_ASSERT_EQUAL(store_count(link), 2);
    ASSERT_OK(ks_slot_update(link, store_increment, NULL, &failure));
    assert_files_hold(2, 3, 2);
}

static void a_batch_refuses_a_save_that_is_a_link(void)
{
    scratch_mkdir("saves");
    scratch_write_text("elsewhere", "{}");
    CU_ASSERT_FALSE(symlink("../elsewhere", scratch_path("saves/game-2.sav")));
    ks_slot **slots = open_members(store_context(BATCHES, ""), MEMBERS);
    ASSERT_FAILS(ks_batch_update(slots, MEMBERS, advance_all, NULL, &failure), KS_UNSUPPORTED,
                 "game-2.sav is a link");
    ASSERT_TEXT(scratch_list("saves"), ".keepsake game-2.sav");
}
#endif

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(without_the_option_a_batch_names_it_and_writes_nothing),
        TEST(the_option_is_refused_for_a_store_of_one_save),
        TEST(a_batch_leaves_ordinary_saves_with_real_second_copies),
        TEST(a_batch_keeps_the_saves_that_had_no_backup_yet),
        TEST(every_reader_sees_an_interrupted_batch_as_new_and_changes_nothing),
        TEST(a_copy_of_the_store_has_the_whole_batch_and_its_history),
        TEST(a_writer_of_one_save_finishes_the_batch_even_without_the_option),
        TEST(the_next_batch_finishes_the_last),
        TEST(a_purge_finishes_the_batch_that_it_must_clear_away),
        TEST(bytes_that_another_program_put_there_since_are_read_and_kept),
        TEST(a_save_that_is_blanked_meanwhile_can_be_restored_as_the_batch_had_it),
        TEST(a_backup_that_cannot_be_made_holds_up_no_batch),
        TEST(a_save_lost_in_a_two_step_rename_comes_back_new),
        TEST(a_save_that_another_program_changes_during_a_batch_is_a_conflict),
        TEST(a_running_batch_keeps_out_a_writer_without_the_option),
        TEST(batches_and_single_writers_lose_no_update),
        TEST(a_reader_never_sees_half_of_a_running_batch),
        TEST(overlapping_background_batches_all_arrive),
#ifndef _WIN32
        TEST(a_batch_may_have_more_saves_than_a_process_may_have_open_files),
        TEST(a_reader_who_may_not_write_sees_the_batch_as_new),
        TEST(a_save_made_read_only_since_holds_up_the_batch_until_it_is_writable),
        TEST(a_link_to_a_save_of_the_batch_reads_it_as_new_and_finishes_it),
        TEST(a_batch_refuses_a_save_that_is_a_link),
#endif
    };
    return SUITE_RUN("batches", tests);
}
