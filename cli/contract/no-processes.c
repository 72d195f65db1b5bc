/* Where there is no fork(), checks run in the caller's process, and some cannot run at all. */
#include "checks.h"
#include "processes.h"

const bool trial_can_fork = false;

void trial_isolate(const struct contract *contract, const char *prefix, check_fn *check,
                   struct outcome *outcome)
{
    trial_run(contract, prefix, check, outcome);
}

void trial_show_life(const struct contract *contract)
{
}

static void skip(struct trial *trial)
{
    trial_end(trial, CONTRACT_SKIPPED, "this platform has no fork()");
}

void processes_lose_no_update(struct trial *trial)
{
    skip(trial);
}

void a_killed_writer_leaves_a_whole_save(struct trial *trial)
{
    skip(trial);
}

void a_killed_lock_holder_blocks_nobody(struct trial *trial)
{
    skip(trial);
}
