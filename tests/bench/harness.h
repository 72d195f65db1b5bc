/*
 * Times a case beside its baseline, taking turns in one process, and prints one line with both
 * medians and the ratio, ending in "met" or "missed". A benchmark runs under bench_main(), with the
 * tests' fixture, and a failed assertion fails it.
 */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "support/fixture.h"
#include "support/sample.h"

struct contestant {
    void (*run)(void *user);
    void *user;
    void (*prepare)(void *user); /* Optional, untimed, before each run. */
    bool own_thread; /* So that its frees do not distort the other's heap, as jansson's do. */
};

/* Run `benchmark` as a test, and return the exit code for main(). */
int bench_main(void (*benchmark)(void));

double bench_seconds(void);

/* The median seconds of each, over `rounds` turns after one to warm up. */
void bench_race(struct contestant ours, struct contestant baseline, size_t rounds,
                double medians[2]);

/* Race them, and report whether ours takes at most `ratio` times as long. */
void bench_at_most(const char *title, double ratio, struct contestant ours,
                   struct contestant baseline, size_t rounds);

/* Race them, and report whether ours is at least `ratio` times faster. */
void bench_faster(const char *title, double ratio, struct contestant ours,
                  struct contestant baseline, size_t rounds);

/* The line of bench_at_most(), for any two figures in the same `unit`. */
void bench_report(const char *title, double ratio, double ours, double baseline, const char *unit);

#endif
