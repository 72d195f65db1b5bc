/* A rename that takes two steps, acted out: the old save has gone, and the new one is still staged.
 */
#include "store.h"

#include "common/files/lock.h"

#define PATIENT "'root': '.', 'timeout_ms': 60000"
#define IMPATIENT "'root': '.', 'timeout_ms': 20"
#define SAVE "game-1.sav"
#define STAGED ".game-1.sav.keepsake-tmp"

struct writer {
    const char *staged, *save;
    files_handle lock;
    ks_slot *thread; /* Its background updates are a second thread on every platform. */
};

static struct writer *lock_as_a_writer(const char *staged, const char *save)
{
    struct writer *writer = scratch_alloc(sizeof *writer);
    *writer = (struct writer){scratch_path(staged), scratch_path(save)};
    ASSERT_OK(files_lock(&(struct files_io){&failure}, writer->save, &writer->lock));
    return writer;
}

static ks_status rename_soon(void *user, ks_value **value, ks_error **err)
{
    struct writer *writer = user;
    files_os_sleep(200 * 1000);
    return files_os_rename(writer->staged, writer->save) ? KS_UNAVAILABLE : KS_OK;
}

static struct writer *begin_gap(const char *staged, const char *save)
{
    struct writer *writer = lock_as_a_writer(staged, save);
    scratch_write_text(staged, "{\"count\": 2}");
    writer->thread = store_slot("'root': 'elsewhere'", "");
    ASSERT_OK(ks_slot_update_async(writer->thread, rename_soon, NULL, writer, &failure));
    return writer;
}

static void end_gap(struct writer *writer)
{
    ASSERT_OK(ks_slot_flush(writer->thread, 60000, &failure));
    files_os_lock_close(writer->lock);
}

static const ks_value *listing(const char *options)
{
    ks_value *slots;
    ASSERT_OK(ks_context_list(store_context(options, ""), NULL, 0, &slots, &failure));
    return fixture_keep(slots);
}

static void a_load_in_the_gap_waits_for_the_new_save(void)
{
    struct writer *writer = begin_gap(STAGED, SAVE);
    CU_ASSERT_EQUAL(store_count(store_slot(PATIENT, "")), 2);
    end_gap(writer);
}

static void a_listing_in_the_gap_has_the_save_once(void)
{
    ASSERT_OK(store_set(fixture_slot(store_context(PATIENT, ""), "game-2"), 1));
    struct writer *writer = begin_gap(STAGED, SAVE);
    const ks_value *slots = listing(PATIENT);
    CU_ASSERT_EQUAL(ks_value_count(slots), 2);
    ASSERT_TEXT(ks_value_get_text(slots, "/0/slot", ""), "game-1");
    end_gap(writer);
}

static void a_load_beside_a_folder_waits_too(void)
{
    scratch_mkdir("moon");
    struct writer *writer = begin_gap(".moon.sav.keepsake-tmp", "moon.sav");
    CU_ASSERT_EQUAL(store_count(store_slot("'beside': 'moon', 'timeout_ms': 60000", "")), 2);
    end_gap(writer);
}

static void a_gap_that_outlasts_the_time_limit_is_busy_and_not_missing(void)
{
    struct writer *writer = lock_as_a_writer(STAGED, SAVE);
    scratch_write_text(STAGED, "{}");
    ASSERT_REFUSED(store_slot(IMPATIENT, ""), KS_BUSY, "still replacing");
    files_os_lock_close(writer->lock);
}

/* Any wait would end in `busy`, since the lock is never released meanwhile. */
static void a_missing_save_whose_lock_is_held_is_missing(void)
{
    struct writer *writer = lock_as_a_writer(STAGED, SAVE);
    CU_ASSERT_EQUAL(ks_slot_state(store_slot(IMPATIENT, "")), KS_STATE_MISSING);
    ASSERT_JSON(listing(IMPATIENT), "[]");
    files_os_lock_close(writer->lock);
}

static ks_status look_for_staged(void *is_absent, ks_value **value, ks_error **err)
{
    *(bool *)is_absent = !scratch_read(STAGED).data;
    return KS_OK;
}

static void a_killed_writers_file_holds_up_no_reader(void)
{
    scratch_write_text(STAGED, "half");
    ks_slot *slot = store_slot(IMPATIENT, "");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_TEXT(scratch_list("."), STAGED);

    files_os_lock_close(lock_as_a_writer(STAGED, SAVE)->lock);
    CU_ASSERT_EQUAL(ks_slot_state(store_slot(IMPATIENT, "")), KS_STATE_MISSING);
    ASSERT_JSON(listing(IMPATIENT), "[]");
    ASSERT_TEXT(scratch_list(".keepsake"), SAVE ".lock");

    /* Under the next writer's lock it would look like a rename, so that writer removes it first. */
    bool is_absent = false;
    ASSERT_OK(ks_slot_update(slot, look_for_staged, &is_absent, &failure));
    CU_ASSERT(is_absent);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_load_in_the_gap_waits_for_the_new_save),
        TEST(a_listing_in_the_gap_has_the_save_once),
        TEST(a_load_beside_a_folder_waits_too),
        TEST(a_gap_that_outlasts_the_time_limit_is_busy_and_not_missing),
        TEST(a_missing_save_whose_lock_is_held_is_missing),
        TEST(a_killed_writers_file_holds_up_no_reader),
    };
    return SUITE_RUN("gaps", tests);
}
