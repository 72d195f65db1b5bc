/* Saving and loading JSON, beside a bare durable write and beside jansson. */
#include "work.h"

#include <stdio.h>

typedef void verdict_fn(const char *title, double ratio, struct contestant ours,
                        struct contestant baseline, size_t rounds);

/* The targets are set for 1 MB. Other sizes are shown for scale. */
static void race(const char *what, size_t size, verdict_fn *verdict, double ratio,
                 struct contestant ours, struct contestant baseline)
{
    if (size == MB) {
        verdict(work_title(what, size), ratio, ours, baseline, work_rounds(size));
        return;
    }
    double medians[2];
    bench_race(ours, baseline, work_rounds(size), medians);
    printf("  %s: %.4g ms against %.4g ms, %.3gx the time\n", work_title(what, size),
           medians[0] * 1e3, medians[1] * 1e3, medians[0] / medians[1]);
}

static void race_updates(size_t size)
{
    struct work plain = work_store("cartridge", size), kept = work_store("history", size);
    struct work other = plain;
    work_load(&plain);
    work_load(&kept);
    struct contestant update = {work_update, &plain};
    race("Update against a bare write", size, bench_at_most, 1.5, update,
         (struct contestant){bare_write, &other});
    race("Update against jansson", size, bench_faster, 10, update,
         (struct contestant){jansson_update, &other, .own_thread = true});
    race("Update with the default backups against none", size, bench_at_most, 1.6,
         (struct contestant){work_update, &kept}, update);
    work_drop(&plain);
    work_drop(&kept);
}

static void race_commits(size_t size)
{
    struct work ours = work_store("json", size), theirs = ours;
    work_load(&ours);
    jansson_parse(&theirs);
    race("New value against jansson", size, bench_faster, 3,
         (struct contestant){work_commit, &ours, work_invent},
         (struct contestant){jansson_commit, &theirs, .own_thread = true});
    work_drop(&ours);
    work_drop(&theirs);
}

/* Our load runs jansson too, so it also gets a thread. */
static void race_loads(size_t size)
{
    struct work save = work_store("json", size);
    race("Cold load against a bare parse", size, bench_at_most, 1.4,
         (struct contestant){work_load, &save, work_drop, true},
         (struct contestant){jansson_parse, &save, work_drop, true});
    work_drop(&save);
}

static void benchmark(void)
{
    static const size_t sizes[] = {10 * KB, MB, 8 * MB};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        race_updates(sizes[i]);
        race_commits(sizes[i]);
        race_loads(sizes[i]);
    }
}

int main(void)
{
    return bench_main(benchmark);
}
