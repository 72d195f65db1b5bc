#include "harness.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct turn {
    const struct contestant *contestant;
    double seconds;
};

int bench_main(void (*benchmark)(void))
{
    setvbuf(stdout, NULL, _IONBF, 0);
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_add_test(CU_add_suite_with_setup_and_teardown("b", NULL, NULL, fixture_begin, fixture_end),
                "benchmark", benchmark);
    CU_run_all_tests();
    unsigned failures = CU_get_number_of_failures();
    for (CU_pFailureRecord record = CU_get_failure_list(); record; record = record->pNext)
        printf("%s:%u: %s\n", record->strFileName, record->uiLineNumber, record->strCondition);
    CU_cleanup_registry();
    return failures != 0;
}

double bench_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *take_turn(void *argument)
{
    struct turn *turn = argument;
    const struct contestant *contestant = turn->contestant;
    if (contestant->prepare)
        contestant->prepare(contestant->user);
    double start = bench_seconds();
    contestant->run(contestant->user);
    turn->seconds = bench_seconds() - start;
    return NULL;
}

static double time_once(const struct contestant *contestant)
{
    struct turn turn = {contestant};
    pthread_t thread;
    if (!contestant->own_thread)
        take_turn(&turn);
    else if (pthread_create(&thread, NULL, take_turn, &turn) || pthread_join(thread, NULL))
        abort();
    return turn.seconds;
}

static int by_value(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median(double *times, size_t count)
{
    qsort(times, count, sizeof *times, by_value);
    return times[count / 2];
}

void bench_race(struct contestant ours, struct contestant baseline, size_t rounds,
                double medians[2])
{
    double *times = scratch_alloc(2 * rounds * sizeof *times);
    time_once(&ours);
    time_once(&baseline);
    for (size_t round = 0; round < rounds; round++) {
        times[round] = time_once(&ours);
        times[rounds + round] = time_once(&baseline);
    }
    medians[0] = median(times, rounds);
    medians[1] = median(times + rounds, rounds);
}

void bench_report(const char *title, double ratio, double ours, double baseline, const char *unit)
{
    printf("%s: %.4g %s against %.4g %s, %.3gx (at most %gx): %s\n", title, ours, unit, baseline,
           unit, ours / baseline, ratio, ours <= ratio * baseline ? "met" : "missed");
}

void bench_at_most(const char *title, double ratio, struct contestant ours,
                   struct contestant baseline, size_t rounds)
{
    double medians[2];
    bench_race(ours, baseline, rounds, medians);
    bench_report(title, ratio, medians[0] * 1e3, medians[1] * 1e3, "ms");
}

void bench_faster(const char *title, double ratio, struct contestant ours,
                  struct contestant baseline, size_t rounds)
{
    double medians[2];
    bench_race(ours, baseline, rounds, medians);
    printf("%s: %.4g ms against %.4g ms, %.3gx faster (at least %gx): %s\n", title,
           medians[0] * 1e3, medians[1] * 1e3, medians[1] / medians[0], ratio,
           medians[1] >= ratio * medians[0] ? "met" : "missed");
}
