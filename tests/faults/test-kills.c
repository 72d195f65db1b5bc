/* Kills a busy writer at random moments, on the real disk. */
#include "support/fixture.h"
#include "support/sample.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLS = 1000, SAVE_SIZE = 8 * 1024, LONGEST_WAIT_US = 4000 };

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

static ks_slot *open_save(const char *store)
{
    const char *manifest = scratch_format(
        "{'stores': {'it': %s}, 'slots': {'save': {'store': 'it', 'codec': 'json', 'history': 2}}}",
        store);
    return fixture_slot(fixture_context(manifest), "save");
}

static void write_for_ever(const char *store)
{
    ks_slot *slot = open_save(store);
    for (int64_t number = shared->reported + 1;; number++) {
        ks_value *save = save_numbered(number);
        shared->is_writing = true;
        if (ks_slot_commit(slot, save, NULL) != KS_OK)
            _exit(1);
        shared->reported = number;
        ks_value_release(save);
    }
}

static void kill_a_writer(const char *store, uint64_t *seed)
{
    int status = 0;
    shared->is_writing = false;
    pid_t writer = fork();
    if (writer == 0)
        write_for_ever(store);
    while (!shared->is_writing)
        CU_ASSERT_FATAL(usleep(50) == 0 && waitpid(writer, NULL, WNOHANG) == 0);
    usleep((useconds_t)sample_below(seed, LONGEST_WAIT_US));
    kill(writer, SIGKILL);
    CU_ASSERT_FATAL(waitpid(writer, &status, 0) == writer && WIFSIGNALED(status));
}

static void kill_a_thousand_writers(const char *store)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_FATAL(shared != MAP_FAILED);
    ks_slot *slot = open_save(store);
    ASSERT_OK(ks_slot_commit(slot, fixture_keep(save_numbered(0)), &failure));

    uint64_t seed = 1;
    for (int round = 0; round < KILLS; round++) {
        kill_a_writer(store, &seed);
        ASSERT_OK(ks_slot_reload(slot, &failure));
        int64_t number = ks_value_get_i64(ks_slot_value(slot), "/n", -1);
        CU_ASSERT_FATAL(number == shared->reported || number == shared->reported + 1);
        ks_value *expected = save_numbered(number);
        ASSERT_VALUE(ks_slot_value(slot), expected);
        ks_value_release(expected);
        shared->reported = number;
    }
    printf("(%d saves) ", (int)shared->reported);
    CU_ASSERT(shared->reported > 0);
}

static void a_thousand_kills_lose_no_save_in_a_file(void)
{
    kill_a_thousand_writers("{'plugin': 'posix', 'root': '.'}");
}

static void a_thousand_kills_lose_no_save_in_lmdb(void)
{
    if (access(TOP_BUILDDIR "/modules/backend-lmdb.la", F_OK) == 0)
        kill_a_thousand_writers("{'plugin': 'lmdb', 'path': 'saves.lmdb'}");
    else
        suite_skip("the lmdb backend is not built");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_thousand_kills_lose_no_save_in_a_file),
        TEST(a_thousand_kills_lose_no_save_in_lmdb),
    };
    return SUITE_RUN("kills", tests);
}
