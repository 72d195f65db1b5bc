/* The backend suite: several writers in one process, and several saves in one write. */
#include "checks.h"
#include "processes.h"
#include "threads.h"

#include <keepsake/backend.h>

/* A backend that cannot lock answers KS_CONFLICT, and even a fair one may answer KS_BUSY. */
enum { MOST_CONFLICTS = 1000, MOST_TIMEOUTS = 3 };

static bool spans_contexts(const struct test *test)
{
    return test_declares(test, "exclusion", KS_EXCLUSION_PROCESSES);
}

static ks_slot *open_in(struct test *test, size_t context, size_t save)
{
    ks_slot *slot;
    test_ok(test, test_open(test, test_context(test, context), save, NULL, &slot),
            "opening a slot");
    return slot;
}

void a_stale_commit_is_a_conflict(struct test *test)
{
    const ks_value *winner = test_noise(test, 100, 2);
    ks_slot *first = open_in(test, 0, 0);
    test_ok(test, ks_slot_commit(first, test_noise(test, 100, 1), &test->err), "a commit");
    ks_slot *second = open_in(test, spans_contexts(test), 0);
    test_ok(test, ks_slot_commit(second, winner, &test->err), "another handle's commit");

    test_expect(test, ks_slot_commit(first, test_noise(test, 100, 3), &test->err), KS_CONFLICT,
                "a stale commit");
    test_ok(test, ks_slot_reload(first, &test->err), "a reload");
    test_require(test, ks_value_equal(ks_slot_value(first), winner, KS_EQUAL_DEFAULT),
                 "a handle does not see what another wrote");
}

static void require_both(struct test *test, const ks_value *const values[2], const char *when)
{
    for (size_t save = 0; save < 2; save++)
        test_require(test, ks_value_equal(ks_slot_value(open_in(test, 0, save)), values[save], 0),
                     "%s, one of its saves holds other bytes than it should", when);
}

static ks_status change_none(void *user, ks_value **values, size_t count, ks_error **err)
{
    return KS_OK;
}

bool takes_batches(struct test *test)
{
    if (!offers_extension(test, KS_EXTENSION_BATCHES))
        return ks_value_get_bool(test->declared, "/atomic", false);
    ks_slot *slots[] = {open_in(test, 0, 2), open_in(test, 0, 3)};
    ks_status status = ks_batch_update(slots, 2, change_none, NULL, &test->err);
    if (status != KS_UNSUPPORTED)
        test_ok(test, status, "a batch that changes nothing");
    return status == KS_OK;
}

void a_batch_is_all_or_nothing(struct test *test)
{
    if (!takes_batches(test))
        test_end(test, CONTRACT_SKIPPED, "%s",
                 offers_extension(test, KS_EXTENSION_BATCHES)
                     ? "it takes no batches with these options"
                     : "it declares no atomic batches");
    ks_slot *slots[] = {test_slot(test, 0, "{\"history\":1}"), open_in(test, 0, 1)};
    const ks_value *values[] = {test_noise(test, 100, 1), test_noise(test, 5000, 2)};
    test_ok(test, ks_batch_commit(slots, values, 2, &test->err), "a batch");
    require_both(test, values, "after a batch");

    values[1] = test_noise(test, 100, 3);
    test_ok(test, ks_slot_commit(open_in(test, 0, 1), values[1], &test->err), "a commit");
    const ks_value *stale[] = {test_noise(test, 100, 4), test_noise(test, 100, 5)};
    test_expect(test, ks_batch_commit(slots, stale, 2, &test->err), KS_CONFLICT, "a stale batch");
    require_both(test, values, "after a batch that failed");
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
        test_show_life(worker->contract);
        if (!(status == KS_CONFLICT && ++conflicts < MOST_CONFLICTS) &&
            !(status == KS_BUSY && ++timeouts < MOST_TIMEOUTS))
            return status;
    }
}

void count_on_threads(struct test *test, size_t contexts, unsigned rounds)
{
    struct worker workers[MOST_WORKERS];
    size_t count = contexts * COUNTING_THREADS;
    for (size_t i = 0; i < count; i++) {
        ks_slot *slot = open_in(test, spans_contexts(test) ? i % contexts : 0, 0);
        workers[i] = (struct worker){.step = count_once, .steps = rounds, .slot = slot};
    }
    test_together(test, workers, count, "an update");
}

void require_count(struct test *test, unsigned expected)
{
    unsigned count = (unsigned)ks_value_span(ks_slot_value(open_in(test, 0, 0))).size;
    test_require(test, count == expected, "%u updates that each add 1 ended at %u", expected,
                 count);
    test_end(test, CONTRACT_PASSED, "the count is %u", count);
}

void threads_lose_no_update(struct test *test)
{
    /* The full count is made once: by processes, where they can share the store. */
    unsigned rounds = test_can_fork && spans_contexts(test) ? 10 : COUNTING_ROUNDS;
    count_on_threads(test, TEST_CONTEXTS, rounds);
    require_count(test, TEST_CONTEXTS * COUNTING_THREADS * rounds);
}
