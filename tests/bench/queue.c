/* What the background queue costs as commits pile up, and as slots multiply. */
#include "harness.h"

enum { SAVE_SIZE = 6000000, COMMITS = 200, FEW_SLOTS = 2000, MANY_SLOTS = 20000, ROUNDS = 7 };

static const char manifest[] =
    "{'stores': {'disk': {'plugin': 'file', 'root': '.'}, 'ram': 'memory'},"
    " 'slots': {'save': {'store': 'disk', 'codec': 'json'},"
    "           'chunk-*': {'store': 'ram', 'codec': 'json'}}}";

struct work {
    ks_context *context;
    ks_slot **slots;
    size_t slot_count, commits;
    ks_value *value;
};

static struct work work_new(const char *family, size_t slot_count, size_t commits, size_t size)
{
    struct work work = {fixture_context(manifest), scratch_alloc(slot_count * sizeof(ks_slot *)),
                        slot_count, commits, sample_save(size, 1)};
    for (size_t i = 0; i < slot_count; i++)
        work.slots[i] =
            fixture_slot(work.context, family ? scratch_format("%s-%zu", family, i) : "save");
    return work;
}

static void commit_and_flush(void *user)
{
    struct work *work = user;
    for (size_t i = 0; i < work->commits; i++) {
        int64_t gold = ks_value_get_i64(work->value, "/player/gold", 0);
        ASSERT_OK(ks_value_set_i64(&work->value, "/player/gold", gold + 1, &failure));
        for (size_t j = 0; j < work->slot_count; j++)
            ASSERT_OK(ks_slot_commit_async(work->slots[j], work->value, NULL, NULL, &failure));
    }
    ASSERT_OK(ks_context_flush(work->context, KS_WAIT_FOREVER, &failure));
}

static void race(const char *title, double ratio, struct work ours, struct work baseline)
{
    bench_at_most(title, ratio, (struct contestant){commit_and_flush, &ours},
                  (struct contestant){commit_and_flush, &baseline}, ROUNDS);
    ks_value_release(ours.value);
    ks_value_release(baseline.value);
}

static void benchmark(void)
{
    struct work one = work_new(NULL, 1, 1, SAVE_SIZE), many = one;
    many.commits = COMMITS;
    many.value = ks_value_retain(one.value);
    race("200 queued commits of 6 MB against one", 5, many, one);
    race("A queued commit to each of 20,000 slots against 2,000", 20,
         work_new("chunk", MANY_SLOTS, 1, 0), work_new("chunk", FEW_SLOTS, 1, 0));
}

int main(void)
{
    return bench_main(benchmark);
}
