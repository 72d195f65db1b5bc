/*
 * Peak memory, and how time and memory grow with the save.
 *
 * A process's peak never falls, and memory that it has freed hides what it takes next. So each
 * figure comes from a child, and all are taken before the parent holds any save.
 */
#include "work.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALL = 800 * KB, LARGE = 10 * SMALL, WARM_UP = 1 * KB, TURNS = 3 };

struct job {
    const char *what, *wiring;
    void (*prepare)(void *work), (*run)(void *work);
};

static const struct job jobs[] = {
    {"Cold load", "json", work_drop, work_load},
    {"Update", "cartridge", NULL, work_update},
    {"Update with history", "history", NULL, work_update},
    {"New value", "json", work_invent, work_commit},
};

static const struct job bare_parse = {"", "json", work_drop, jansson_load};

static double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (double)usage.ru_maxrss / MB;
#else
    return (double)usage.ru_maxrss * 1024 / MB;
#endif
}

static void begin(const struct job *job, struct work *work)
{
    if (job->prepare != work_drop)
        work_load(work);
}

static void perform(const struct job *job, struct work *work, int turns)
{
    begin(job, work);
    for (int turn = 0; turn < turns; turn++) {
        if (job->prepare)
            job->prepare(work);
        job->run(work);
    }
}

static double store(const struct job *job, size_t size)
{
    return (double)work_store(job->wiring, size).bytes.size;
}

/* A tiny save goes first, so that the program's own pages are not counted. */
static double measure(const struct job *job, size_t size)
{
    struct work tiny = work_store(job->wiring, WARM_UP), work = work_on(job->wiring, size);
    perform(job, &tiny, 1);
    double before = peak_megabytes();
    perform(job, &work, job->prepare == work_drop ? 1 : TURNS);
    return peak_megabytes() - before;
}

static double in_child(double (*task)(const struct job *, size_t), const struct job *job,
                       size_t size)
{
    int ends[2];
    double result = 0;
    CU_ASSERT_FATAL(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        result = task(job, size);
        _exit(write(ends[1], &result, sizeof result) != sizeof result);
    }
    close(ends[1]);
    CU_ASSERT_FATAL(read(ends[0], &result, sizeof result) == sizeof result);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return result;
}

static double peak_of(const struct job *job, size_t size)
{
    in_child(store, job, size);
    return in_child(measure, job, size);
}

static void race_sizes(const struct job *job)
{
    struct work large = work_store(job->wiring, LARGE), small = work_store(job->wiring, SMALL);
    begin(job, &large);
    begin(job, &small);
    bench_at_most(scratch_format("%s, 8 MB against 800 KB", job->what), 13,
                  (struct contestant){job->run, &large, job->prepare},
                  (struct contestant){job->run, &small, job->prepare}, work_rounds(LARGE));
    work_drop(&large);
    work_drop(&small);
}

static void benchmark(void)
{
    for (size_t size = MB; size <= LARGE; size *= 8)
        bench_report(work_title("Peak memory of a cold load against a bare parse", size), 1.3,
                     peak_of(&jobs[0], size), peak_of(&bare_parse, size), "MB");
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        bench_report(scratch_format("%s, peak memory, 8 MB against 800 KB", jobs[i].what), 13,
                     peak_of(&jobs[i], LARGE), peak_of(&jobs[i], SMALL), "MB");
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        race_sizes(&jobs[i]);
}

int main(void)
{
    return bench_main(benchmark);
}
