/* Kills a busy writer at random moments, on the real disk. */
#include "support/fixture.h"
#include "support/sample.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLS = 1000, SAVE_SIZE = 8 * 1024, LONGEST_WAIT_US = 4000, LARGEST_BATCH = 3 };

static struct {
    atomic_int_fast64_t reported; /* The last save that the writer was told is durable. */
    atomic_bool is_writing;
} * shared;

/* The whole of a save follows from its number, so a mixture of two would show. */
static ks_value *save_numbered(int64_t number)
{
    ks_value *save = sample_save(SAVE_SIZE, (uint64_t)number);
    ks_value_set_i64(&save, "/n", number, NULL);
    return save;
}

static void open_saves(const char *store, ks_slot **slots, size_t count)
{
    const char *manifest = scratch_format("{'stores': {'it': %s}, 'slots': {'save-*': {'store': "
                                          "'it', 'codec': 'json'%s}}}",
                                          store, strstr(store, "lmdb") ? ", 'history': 2" : "");
    ks_context *context = fixture_context(manifest);
    for (size_t i = 0; i < count; i++)
        slots[i] = fixture_slot(context, scratch_format("save-%zu", i));
}

static ks_status commit_all(ks_slot *const *slots, size_t count, const ks_value *save)
{
    const ks_value *saves[LARGEST_BATCH] = {save, save, save};
    return ks_batch_commit(slots, saves, count, NULL);
}

static void write_for_ever(const char *store, size_t count)
{
    ks_slot *slots[LARGEST_BATCH];
    open_saves(store, slots, count);
    for (int64_t number = shared->reported + 1;; number++) {
        ks_value *save = save_numbered(number);
        shared->is_writing = true;
        if (commit_all(slots, count, save) != KS_OK)
            _exit(1);
        shared->reported = number;
        ks_value_release(save);
    }
}

static void kill_a_writer(const char *store, size_t count, uint64_t *seed)
{
    int status = 0;
    shared->is_writing = false;
    pid_t writer = fork();
    if (writer == 0)
        write_for_ever(store, count);
    while (!shared->is_writing)
        CU_ASSERT_FATAL(usleep(50) == 0 && waitpid(writer, NULL, WNOHANG) == 0);
    usleep((useconds_t)sample_below(seed, LONGEST_WAIT_US * count * count));
    kill(writer, SIGKILL);
    CU_ASSERT_FATAL(waitpid(writer, &status, 0) == writer && WIFSIGNALED(status));
}

static void kill_a_thousand_writers(const char *store, size_t count)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_FATAL(shared != MAP_FAILED);
    ks_slot *slots[LARGEST_BATCH];
    open_saves(store, slots, count);
    ASSERT_OK(commit_all(slots, count, fixture_keep(save_numbered(0))));

    uint64_t seed = 1;
    for (int round = 0; round < KILLS; round++) {
        kill_a_writer(store, count, &seed);
        for (size_t i = 0; i < count; i++)
            ASSERT_OK(ks_slot_reload(slots[i], &failure));
        int64_t number = ks_value_get_i64(ks_slot_value(slots[0]), "/n", -1);
        CU_ASSERT_FATAL(number == shared->reported || number == shared->reported + 1);
        ks_value *expected = save_numbered(number);
        for (size_t i = 0; i < count; i++)
            ASSERT_VALUE(ks_slot_value(slots[i]), expected);
        ks_value_release(expected);
        shared->reported = number;
    }
    printf("(%d saves) ", (int)shared->reported);
    CU_ASSERT(shared->reported > 0);
}

static void a_thousand_kills_lose_no_save_in_a_file(void)
{
    kill_a_thousand_writers("{'plugin': 'posix', 'root': '.'}", 1);
}

static void a_thousand_kills_split_no_batch_of_files(void)
{
    kill_a_thousand_writers("{'plugin': 'posix', 'root': '.', 'batches': true}", LARGEST_BATCH);
}

static void a_thousand_kills_lose_no_save_in_lmdb(void)
{
    if (access(TOP_BUILDDIR "/modules/backend-lmdb.la", F_OK) == 0)
        kill_a_thousand_writers("{'plugin': 'lmdb', 'path': 'saves.lmdb'}", 1);
    else
        suite_skip("the lmdb backend is not built");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_thousand_kills_lose_no_save_in_a_file),
        TEST(a_thousand_kills_split_no_batch_of_files),
        TEST(a_thousand_kills_lose_no_save_in_lmdb),
    };
    return SUITE_RUN("kills", tests);
}
