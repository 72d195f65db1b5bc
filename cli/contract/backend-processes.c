/* The backend suite: writers in other processes, and their sudden death. */
#include "checks.h"
#include "child.h"
#include "processes.h"

#include <keepsake/backend.h>
#include <time.h>
#include <unistd.h>

enum { KILLS = 20, SAVE_SIZE = 50 * 1000, MILLION = 1000 * 1000 };

static void nap(long microseconds)
{
    nanosleep(&(struct timespec){microseconds / MILLION, microseconds % MILLION * 1000}, NULL);
}

static long microseconds_since(struct timespec then)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (long)(now.tv_sec - then.tv_sec) * MILLION + (now.tv_nsec - then.tv_nsec) / 1000;
}

static void require_shared_by_processes(struct trial *trial)
{
    if (!trial_declares(trial, "exclusion", KS_EXCLUSION_PROCESSES))
        trial_end(trial, CONTRACT_SKIPPED, "it declares no exclusion among processes");
}

/* The store is closed first: a child must not inherit its locks, maps or connections. */
static struct child *start(struct trial *trial, check_fn *work)
{
    trial_reopen(trial);
    struct child *child = child_start(trial->contract, trial->prefix, work);
    trial_require(trial, child, "cannot fork");
    return child;
}

static void adopt(struct trial *trial, const struct outcome *outcome)
{
    if (outcome->verdict != CONTRACT_PASSED)
        trial_end(trial, outcome->verdict, "%s", outcome->detail);
}

static void count(struct trial *trial)
{
    count_on_threads(trial, 1, COUNTING_ROUNDS);
}

void processes_lose_no_update(struct trial *trial)
{
    require_shared_by_processes(trial);
    struct child *children[COUNTING_PROCESSES];
    struct outcome outcomes[COUNTING_PROCESSES];
    for (size_t i = 0; i < COUNTING_PROCESSES; i++)
        children[i] = start(trial, count);
    for (size_t i = 0; i < COUNTING_PROCESSES; i++)
        child_finish(children[i], false, &outcomes[i]);
    for (size_t i = 0; i < COUNTING_PROCESSES; i++)
        adopt(trial, &outcomes[i]);
    require_count(trial, COUNTING_PROCESSES * COUNTING_THREADS * COUNTING_ROUNDS);
}

/* Returns how many microseconds that took. */
static long await_progress(struct trial *trial, const struct child *child, unsigned from)
{
    struct timespec began;
    clock_gettime(CLOCK_MONOTONIC, &began);
    while (child->progress == from && !child_has_ended(child)) {
        trial_show_life(trial->contract);
        nap(100);
    }
    return microseconds_since(began);
}

/*
 * Run `work` in a child, and kill it once it makes progress. A `phase` above 0 times one more step,
 * and aims at that fraction of the next, so that kills cover a write however long it takes.
 */
static unsigned run_and_kill(struct trial *trial, check_fn *work, double phase)
{
    struct child *child = start(trial, work);
    await_progress(trial, child, 0);
    if (phase > 0)
        nap((long)(phase * (double)await_progress(trial, child, child->progress)));
    struct outcome outcome;
    unsigned progress = child_finish(child, true, &outcome);
    adopt(trial, &outcome);
    return progress;
}

static ks_status await_death(void *child, ks_value **value, ks_error **err)
{
    ((struct child *)child)->progress = 1;
    pause();
    return KS_INVALID;
}

static void hold_the_lock(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    trial_ok(trial, ks_slot_update(slot, await_death, child_of(trial), &trial->err), "an update");
}

void a_killed_lock_holder_blocks_nobody(struct trial *trial)
{
    require_shared_by_processes(trial);
    run_and_kill(trial, hold_the_lock, 0);
    trial_ok(trial,
             ks_slot_commit(trial_slot(trial, 0, NULL), trial_noise(trial, 1, 1), &trial->err),
             "a commit after the kill");
}

static size_t saves_written_together(const struct trial *trial)
{
    return ks_value_get_bool(trial->declared, "/atomic", false) ? 2 : 1;
}

/* A write's number can be read from its size. */
static ks_value *new_write(unsigned number)
{
    return new_noise(SAVE_SIZE + number, number);
}

static unsigned stored_number(struct trial *trial, ks_slot *slot)
{
    if (ks_slot_state(slot) == KS_STATE_MISSING)
        return 0;
    size_t size = ks_value_span(ks_slot_value(slot)).size;
    unsigned number = size > SAVE_SIZE ? (unsigned)(size - SAVE_SIZE) : 0;
    trial_require(trial,
                  ks_value_equal(ks_slot_value(slot), trial_keep(trial, new_write(number)), 0),
                  "a kill left a save that is neither old nor new. %s",
                  ks_error_message(ks_slot_problem(slot)));
    return number;
}

/* It stops by itself only if the process that should kill it has gone. */
static void write_until_killed(struct trial *trial)
{
    ks_slot *slots[] = {trial_slot(trial, 0, "{\"history\":1}"), trial_slot(trial, 1, NULL)};
    pid_t parent = getppid();
    for (unsigned number = stored_number(trial, slots[0]) + 1; getppid() == parent; number++) {
        ks_value *value = new_write(number);
        const ks_value *values[] = {value, value};
        ks_status status = KS_NO_MEMORY;
        if (value && saves_written_together(trial) == 2)
            status = ks_batch_commit(slots, values, 2, &trial->err);
        else if (value)
            status = ks_slot_commit(slots[0], value, &trial->err);
        ks_value_release(value);
        trial_ok(trial, status, "a commit");
        child_of(trial)->progress = number;
    }
}

static ks_status change_nothing(void *user, ks_value **value, ks_error **err)
{
    return KS_OK;
}

void a_killed_writer_leaves_a_whole_save(struct trial *trial)
{
    if (!trial_declares(trial, "durability", KS_DURABILITY_CRASH))
        trial_end(trial, CONTRACT_SKIPPED, "it does not declare that saves survive a crash");
    for (int kill = 0; kill < KILLS; kill++) {
        unsigned reported = run_and_kill(trial, write_until_killed, (double)kill / KILLS);
        /* A server may still be finishing the dead writer's commit, so wait for its lock. */
        ks_slot *slot = trial_slot(trial, 0, NULL);
        trial_ok(trial, ks_slot_update(slot, change_nothing, NULL, &trial->err), "an update");
        unsigned found = stored_number(trial, slot);
        trial_require(trial, found == reported || found == reported + 1,
                      "write %u was reported as saved, but a kill left write %u", reported, found);
        if (saves_written_together(trial) == 2)
            trial_require(trial, stored_number(trial, trial_slot(trial, 1, NULL)) == found,
                          "a kill left half of a batch");
    }
}
