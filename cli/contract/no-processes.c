/* Where there is no fork(), checks run in the caller's process, and some cannot run at all. */
#include "checks.h"
#include "processes.h"

const bool test_can_fork = false;

void test_isolate(const struct contract *contract, const char *prefix, check_fn *check,
                  struct outcome *outcome)
{
    test_run(contract, prefix, check, outcome);
}

void test_show_life(const struct contract *contract)
{
}

static void skip(struct test *test)
{
    test_end(test, CONTRACT_SKIPPED, "this platform has no fork()");
}

void processes_lose_no_update(struct test *test)
{
    skip(test);
}

void a_killed_writer_leaves_a_whole_save(struct test *test)
{
    skip(test);
}

void a_killed_lock_holder_blocks_nobody(struct test *test)
{
    skip(test);
}

void a_purged_save_leaves_no_bytes_on_the_disk(struct test *test)
{
    skip(test);
}

void an_erased_save_leaves_not_even_its_name(struct test *test)
{
    skip(test);
}
