/* Emptying a large object one key at a time, beside filling it. */
#include "harness.h"

#include <stdio.h>

enum { KEYS = 20000, ROUNDS = 5 };

struct work {
    ks_value *object;
    char keys[KEYS][16];
    size_t order[KEYS];
};

static void fill(void *user)
{
    struct work *work = user;
    ks_value_release(work->object);
    work->object = ks_value_new_object();
    for (size_t i = 0; i < KEYS; i++)
        ks_object_put(&work->object, work->keys[i], ks_value_new_u64(i));
    CU_ASSERT_EQUAL(ks_value_count(work->object), KEYS);
}

static void empty(void *user)
{
    struct work *work = user;
    for (size_t i = 0; i < KEYS; i++)
        ks_object_remove(&work->object, work->keys[work->order[i]]);
    CU_ASSERT_EQUAL(ks_value_count(work->object), 0);
}

static void race(const char *how, double ratio, struct work *work)
{
    bench_at_most(scratch_format("Removing 20,000 keys %s, against adding them", how), ratio,
                  (struct contestant){empty, work, fill}, (struct contestant){fill, work}, ROUNDS);
}

static void benchmark(void)
{
    struct work *work = scratch_alloc(sizeof *work);
    for (size_t i = 0; i < KEYS; i++) {
        snprintf(work->keys[i], sizeof work->keys[i], "key%zu", i);
        work->order[i] = i;
    }
    race("from the front", 50, work);

    for (size_t i = 0; i < KEYS; i++)
        work->order[i] = KEYS - 1 - i;
    race("from the back", 5, work);

    uint64_t seed = 1;
    for (size_t i = 1; i < KEYS; i++) {
        size_t other = sample_below(&seed, i + 1), moved = work->order[other];
        work->order[other] = work->order[i];
        work->order[i] = moved;
    }
    race("at random", 30, work);
    ks_value_release(work->object);
}

int main(void)
{
    return bench_main(benchmark);
}
