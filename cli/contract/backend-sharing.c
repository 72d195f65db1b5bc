/* The backend suite: several writers in one process, and several saves in one write. */
#include "checks.h"
#include "processes.h"
#include "threads.h"

#include <keepsake/backend.h>

/* A backend that cannot lock answers KS_CONFLICT, and a fair one may still keep a writer waiting.
 */
enum { MOST_CONFLICTS = 1000, MOST_TIMEOUTS = 3 };

static bool spans_contexts(const struct trial *trial)
{
    return trial_declares(trial, "exclusion", KS_EXCLUSION_PROCESSES);
}

static ks_slot *open_in(struct trial *trial, size_t context, size_t save)
{
    ks_slot *slot;
    trial_ok(trial,
             trial_open(trial, trial_context(trial, context), WITH_PLUGIN, save, NULL, &slot),
             "opening a slot");
    return slot;
}

void a_stale_commit_is_a_conflict(struct trial *trial)
{
    const ks_value *winner = trial_noise(trial, 100, 2);
    ks_slot *first = open_in(trial, 0, 0);
    trial_ok(trial, ks_slot_commit(first, trial_noise(trial, 100, 1), &trial->err), "a commit");
    ks_slot *second = open_in(trial, spans_contexts(trial), 0);
    trial_ok(trial, ks_slot_commit(second, winner, &trial->err), "another handle's commit");

    trial_expect(trial, ks_slot_commit(first, trial_noise(trial, 100, 3), &trial->err), KS_CONFLICT,
                 "a stale commit");
    trial_ok(trial, ks_slot_reload(first, &trial->err), "a reload");
    trial_require(trial, ks_value_equal(ks_slot_value(first), winner, KS_EQUAL_DEFAULT),
                  "a handle does not see what another wrote");
}

static void require_both(struct trial *trial, const ks_value *const values[2], const char *when)
{
    for (size_t save = 0; save < 2; save++)
        trial_require(trial,
                      ks_value_equal(ks_slot_value(open_in(trial, 0, save)), values[save], 0),
                      "%s, one of its saves holds other bytes than it should", when);
}

void a_batch_is_all_or_nothing(struct trial *trial)
{
    if (!ks_value_get_bool(trial->declared, "/atomic", false))
        trial_end(trial, CONTRACT_SKIPPED, "it declares no atomic batches");
    ks_slot *slots[] = {trial_slot(trial, 0, "{\"history\":1}"), open_in(trial, 0, 1)};
    const ks_value *values[] = {trial_noise(trial, 100, 1), trial_noise(trial, 5000, 2)};
    trial_ok(trial, ks_batch_commit(slots, values, 2, &trial->err), "a batch");
    require_both(trial, values, "after a batch");

    values[1] = trial_noise(trial, 100, 3);
    trial_ok(trial, ks_slot_commit(open_in(trial, 0, 1), values[1], &trial->err), "a commit");
    const ks_value *stale[] = {trial_noise(trial, 100, 4), trial_noise(trial, 100, 5)};
    trial_expect(trial, ks_batch_commit(slots, stale, 2, &trial->err), KS_CONFLICT,
                 "a stale batch");
    require_both(trial, values, "after a batch that failed");
}

/* The count is the save's length, so that any bytes at all are a count. */
static ks_status add_one(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set(value, "", new_noise(ks_value_span(*value).size + 1, 0), err);
}

static ks_status count_once(struct worker *worker)
{
    for (unsigned conflicts = 0, timeouts = 0;;) {
        ks_status status = ks_slot_update(worker->slot, add_one, NULL, &worker->err);
        trial_show_life(worker->contract);
        if (!(status == KS_CONFLICT && ++conflicts < MOST_CONFLICTS) &&
            !(status == KS_BUSY && ++timeouts < MOST_TIMEOUTS))
            return status;
    }
}

void count_on_threads(struct trial *trial, size_t contexts, unsigned rounds)
{
    struct worker workers[MOST_WORKERS];
    size_t count = contexts * COUNTING_THREADS;
    for (size_t i = 0; i < count; i++) {
        ks_slot *slot = open_in(trial, spans_contexts(trial) ? i % contexts : 0, 0);
        workers[i] = (struct worker){.step = count_once, .steps = rounds, .slot = slot};
    }
    trial_together(trial, workers, count, "an update");
}

void require_count(struct trial *trial, unsigned expected)
{
    unsigned count = (unsigned)ks_value_span(ks_slot_value(open_in(trial, 0, 0))).size;
    trial_require(trial, count == expected, "%u updates that each add 1 ended at %u", expected,
                  count);
    trial_end(trial, CONTRACT_PASSED, "the count is %u", count);
}

void threads_lose_no_update(struct trial *trial)
{
    /* The full count is made once: by processes, where they can share the store. */
    unsigned rounds = trial_can_fork && spans_contexts(trial) ? 10 : COUNTING_ROUNDS;
    count_on_threads(trial, TRIAL_CONTEXTS, rounds);
    require_count(trial, TRIAL_CONTEXTS * COUNTING_THREADS * rounds);
}
