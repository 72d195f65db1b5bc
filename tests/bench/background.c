/* What a background save costs the game's thread, on a disk whose every sync takes 500 ms. */
#include "work.h"

#include <stdatomic.h>
#include <time.h>

enum { SYNC_MS = 500, FRAME_MS = 16, IDLE_ROUNDS = 5, BUSY_ROUNDS = 21 };

static atomic_bool slow;
static atomic_uint slow_syncs;

static void pause_for(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

/* Stands in for the C library's, in the file backend too. Nothing here need outlive a power cut. */
KS_EXPORT int fsync(int file);
int fsync(int file)
{
    if (slow) {
        slow_syncs++;
        pause_for(SYNC_MS);
    }
    return 0;
}

static void change(void *user)
{
    struct work *work = user;
    const char *place = work_place(work, work->value);
    ASSERT_OK(ks_value_set_u64(&work->value, place, work->round, &failure));
}

static void hand_over(void *user)
{
    struct work *work = user;
    ASSERT_OK(ks_slot_commit_async(work->slot, work->value, NULL, NULL, &failure));
}

static void poll_results(void *user)
{
    struct work *work = user;
    ASSERT_OK(ks_slot_poll(work->slot, &failure));
}

static void play_a_frame(void *work)
{
    pause_for(FRAME_MS);
    poll_results(work);
    change(work);
}

static void play_until_saved(void *user)
{
    struct work *work = user;
    ASSERT_OK(ks_slot_flush(work->slot, KS_WAIT_FOREVER, &failure));
    play_a_frame(work);
}

static void play_and_hand_over(void *work)
{
    play_a_frame(work);
    hand_over(work);
}

struct copying {
    json_t *original, *copy;
};

static void copy_deeply(void *user)
{
    struct copying *copying = user;
    copying->copy = json_deep_copy(copying->original);
}

static void drop_copy(void *user)
{
    struct copying *copying = user;
    json_decref(copying->copy);
}

static void race(size_t size)
{
    struct work work = work_store("json", size);
    work_load(&work);
    work_invent(&work);
    jansson_parse(&work);
    struct copying copying = {work.tree};
    struct contestant deep_copy = {copy_deeply, &copying, drop_copy, true};

    slow = true;
    slow_syncs = 0;
    bench_at_most(work_title("Hand-over to an idle writer against a deep copy", size), 0.01,
                  (struct contestant){hand_over, &work, play_until_saved}, deep_copy, IDLE_ROUNDS);
    bench_at_most(work_title("Hand-over to a busy writer against a deep copy", size), 0.01,
                  (struct contestant){hand_over, &work, play_a_frame}, deep_copy, BUSY_ROUNDS);
    double medians[2];
    bench_race((struct contestant){change, &work, play_and_hand_over}, deep_copy, BUSY_ROUNDS,
               medians);
    bench_report(work_title("First change after a hand-over", size), 1, medians[0] * 1e3, 1, "ms");
    CU_ASSERT(slow_syncs > IDLE_ROUNDS);
    slow = false;

    drop_copy(&copying);
    work_drop(&work);
}

static void benchmark(void)
{
    race(MB);
    race(8 * MB);
}

int main(void)
{
    return bench_main(benchmark);
}
