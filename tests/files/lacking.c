/* File systems that lack locks, links or a one-step rename, played by our own system calls. */
#include "store.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define ROOT "'root': '.', 'timeout_ms': 60000"

static enum { NOTHING, LOCKS, HARD_LINKS, ONE_STEP_RENAME } lacking;
static int renames_to_fail; /* Of a save. Each fails after its first step. */

KS_EXPORT int flock(int fd, int operation)
{
    union {
        void *address;
        int (*call)(int, int);
    } real = {dlsym(RTLD_NEXT, "flock")};
    if (lacking != LOCKS)
        return real.call(fd, operation);
    errno = ENOLCK;
    return -1;
}

KS_EXPORT int link(const char *from, const char *to)
{
    if (lacking != HARD_LINKS)
        return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
    errno = EPERM;
    return -1;
}

KS_EXPORT int rename(const char *old, const char *new)
{
    if (lacking == ONE_STEP_RENAME) {
        unlink(new);
        nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
    }
    if (!renames_to_fail || strstr(new, ".history/"))
        return renameat(AT_FDCWD, old, AT_FDCWD, new);
    renames_to_fail--;
    errno = EIO;
    return -1;
}

static void with_no_locks_a_removal_clears_what_killed_writers_left(void)
{
    lacking = LOCKS;
    ks_slot *slot = store_slot(ROOT, "");
    for (int round = 0; round < 2; round++) {
        scratch_write_text(".game-1.sav.1f4-7ffe10.keepsake-tmp", "half");
        ASSERT_OK(store_set(slot, 1));
        CU_ASSERT(ks_value_count(fixture_keep(ks_slot_take_warnings(slot))) > 0);
        /* It may be a living writer's, so a mere write leaves it. */
        ASSERT_TEXT(scratch_list("."), ".game-1.sav.1f4-7ffe10.keepsake-tmp .keepsake game-1.sav");
        ASSERT_OK(ks_slot_remove(slot, &failure));
        ASSERT_TEXT(scratch_list("."), ".keepsake");
    }
}

static ks_status change_nothing(void *user, ks_value **values, size_t count, ks_error **err)
{
    return KS_OK;
}

static void with_no_locks_a_batch_is_refused(void)
{
    lacking = LOCKS;
    ks_context *context = store_context(ROOT ", 'batches': true", "");
    ks_slot *slots[] = {fixture_slot(context, "game-1"), fixture_slot(context, "game-2")};
    ASSERT_FAILS(ks_batch_update(slots, 2, change_nothing, NULL, &failure), KS_UNSUPPORTED,
                 "needs locks");
}

static void with_no_hard_links_a_batch_copies_its_files(void)
{
    lacking = HARD_LINKS;
    ks_context *context = store_context(ROOT ", 'batches': true", "");
    ks_slot *slots[] = {fixture_slot(context, "game-1"), fixture_slot(context, "game-2")};
    const ks_value *values[] = {fixture_json("{'count': 1}"), fixture_json("{'count': 2}")};
    ASSERT_OK(ks_batch_commit(slots, values, 2, &failure));
    CU_ASSERT_EQUAL(store_count_in("game-2.sav"), 2);
    ASSERT_TEXT(scratch_list(".keepsake/batch"), NULL);
}

static void count_done(void *done, ks_slot *slot, const ks_error *error)
{
    CU_ASSERT_EQUAL(ks_error_status(error), KS_OK);
    ++*(int *)done;
}

static void look_during_writes(void)
{
    ks_context *readers = store_context(ROOT, "");
    ks_slot *writer = store_slot(ROOT, ""), *reader = fixture_slot(readers, "game-1");
    lacking = ONE_STEP_RENAME;
    int *done = scratch_alloc(sizeof *done);
    for (int asked = 0; *done < 40;) {
        if (asked == *done && ++asked)
            ASSERT_OK(ks_slot_update_async(writer, store_increment, count_done, done, &failure));
        ks_value *slots = NULL;
        if (asked % 2) {
            ASSERT_OK(ks_slot_reload(reader, &failure));
            CU_ASSERT_EQUAL(ks_slot_state(reader), KS_STATE_LOADED);
        } else {
            ASSERT_OK(ks_context_list(readers, NULL, 0, &slots, &failure));
            CU_ASSERT_EQUAL(ks_value_count(slots), 1);
        }
        ks_value_release(slots);
        ASSERT_OK(ks_slot_poll(writer, &failure));
    }
}

static void a_save_is_never_missing_during_two_step_renames(void)
{
    scratch_write_text("game-1.sav", "{}");
    look_during_writes();
}

static void a_linked_save_is_never_out_of_reach_during_two_step_renames(void)
{
    scratch_mkdir("cloud");
    scratch_write_text("cloud/real.sav", "{}");
    CU_ASSERT_EQUAL_FATAL(symlink("cloud/real.sav", scratch_path("game-1.sav")), 0);
    look_during_writes();
}

static void a_rename_that_fails_halfway_is_finished(void)
{
    scratch_write_text("game-1.sav", "{\"count\": 1}");
    lacking = ONE_STEP_RENAME;
    renames_to_fail = 1;
    ASSERT_OK(store_set(store_slot(ROOT, ""), 2));
    CU_ASSERT_EQUAL(store_count_in("game-1.sav"), 2);
}

static void a_rename_that_cannot_be_finished_is_uncertain_and_keeps_the_history(void)
{
    scratch_write_text("game-1.sav", "{\"count\": 1}");
    lacking = ONE_STEP_RENAME;
    renames_to_fail = 2;
    ASSERT_FAILS(store_set(store_slot(ROOT, "'history': 1"), 2), KS_UNCERTAIN, "game-1.sav");
    CU_ASSERT_EQUAL(store_count_in(".keepsake/game-1.sav.history/000001-save"), 1);
    CU_ASSERT_EQUAL(store_previous_count(store_slot(ROOT, "'history': 1")), 2);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(with_no_locks_a_removal_clears_what_killed_writers_left),
        TEST(with_no_locks_a_batch_is_refused),
        TEST(with_no_hard_links_a_batch_copies_its_files),
        TEST(a_save_is_never_missing_during_two_step_renames),
        TEST(a_linked_save_is_never_out_of_reach_during_two_step_renames),
        TEST(a_rename_that_fails_halfway_is_finished),
        TEST(a_rename_that_cannot_be_finished_is_uncertain_and_keeps_the_history),
    };
    return SUITE_RUN("lacking", tests);
}
