#include "support/fixture.h"

#include <pthread.h>
#include <stdio.h>

enum { READERS = 4, ROUNDS = 30, CHESTS = 100, READS = 5 };

struct reader {
    pthread_t thread;
    ks_value *snapshot; /* Released by the reader, which may be its last holder. */
    int64_t round;
    bool consistent;
};

static void fill_chests(ks_value **world, int64_t gold)
{
    char pointer[32];
    for (int chest = 0; chest < CHESTS; chest++) {
        snprintf(pointer, sizeof pointer, "/chests/%d/gold", chest);
        ks_value_set_f64(world, pointer, (double)gold, NULL);
    }
}

static bool chests_hold(const ks_value *world, int64_t gold)
{
    char pointer[32];
    for (int chest = 0; chest < CHESTS; chest++) {
        snprintf(pointer, sizeof pointer, "/chests/%d/gold", chest);
        if (ks_value_get_i64(world, pointer, -1) != gold)
            return false;
    }
    return true;
}

static void *read_and_branch(void *user)
{
    struct reader *reader = user;
    for (int i = 0; i < READS && reader->consistent; i++) {
        ks_value *branch = ks_value_retain(reader->snapshot);
        fill_chests(&branch, 1000 + i);
        reader->consistent =
            chests_hold(reader->snapshot, reader->round) && chests_hold(branch, 1000 + i);
        ks_value_release(branch);
    }
    ks_value_release(reader->snapshot);
    return NULL;
}

static void threads_read_a_snapshot_while_the_game_changes_its_value(void)
{
    ks_value *world = NULL;
    fill_chests(&world, 0);
    for (int64_t round = 0; round < ROUNDS; round++) {
        struct reader readers[READERS];
        for (size_t i = 0; i < READERS; i++) {
            readers[i] = (struct reader){.snapshot = ks_value_retain(world), round, true};
            CU_ASSERT_FATAL(
                !pthread_create(&readers[i].thread, NULL, read_and_branch, &readers[i]));
        }
        fill_chests(&world, round + 1);
        for (size_t i = 0; i < READERS; i++) {
            pthread_join(readers[i].thread, NULL);
            CU_ASSERT_TRUE(readers[i].consistent);
        }
    }
    CU_ASSERT_TRUE(chests_hold(fixture_keep(world), ROUNDS));
}

enum { ROWS = 300, WIDTH = 50 };

static void *read_rows(void *user)
{
    struct reader *reader = user;
    for (size_t i = 0; i < ROWS * WIDTH; i++) {
        ks_value *row = ks_value_retain(ks_value_at(reader->snapshot, i / WIDTH));
        reader->consistent &= ks_value_get_f32(ks_value_at(row, i % WIDTH), "", -1) == (float)i;
        ks_value_release(row);
    }
    ks_value_release(reader->snapshot);
    return NULL;
}

static void threads_may_all_be_first_to_read_a_packed_array(void)
{
    float *numbers = scratch_alloc(ROWS * WIDTH * sizeof *numbers);
    for (size_t i = 0; i < ROWS * WIDTH; i++)
        numbers[i] = (float)i;
    for (int round = 0; round < READS; round++) {
        ks_value *items, *rows;
        struct reader readers[READERS];
        ASSERT_OK(ks_value_from_packed(&(ks_packed){KS_TYPE_FLOAT, ROWS * WIDTH, 4, numbers, 4},
                                       &items, &failure));
        ASSERT_OK(ks_value_from_packed(&(ks_packed){KS_TYPE_ROW, ROWS, WIDTH, .inner = items},
                                       &rows, &failure));
        for (struct reader *reader = readers; reader < readers + READERS; reader++) {
            *reader = (struct reader){.snapshot = ks_value_retain(rows), .consistent = true};
            CU_ASSERT_EQUAL_FATAL(pthread_create(&reader->thread, NULL, read_rows, reader), 0);
        }
        ks_value_release(items);
        ks_value_release(rows);
        for (struct reader *reader = readers; reader < readers + READERS; reader++)
            CU_ASSERT(pthread_join(reader->thread, NULL) == 0 && reader->consistent);
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(threads_read_a_snapshot_while_the_game_changes_its_value),
        TEST(threads_may_all_be_first_to_read_a_packed_array),
    };
    return SUITE_RUN("value threads", tests);
}
