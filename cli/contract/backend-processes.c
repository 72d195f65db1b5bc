/* The backend suite: writers in other processes, and their sudden death. */
#include "checks.h"
#include "child.h"
#include "processes.h"

#include <dirent.h>
#include <keepsake/backend.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    KILLS = 20,
    KILLS_BEFORE_PURGES = 4,
    TRACE_SIZE = 32,
    SAVE_SIZE = 50 * 1000,
    MILLION = 1000 * 1000
};

static void nap(long microseconds)
{
    nanosleep(&(struct timespec){microseconds / MILLION, microseconds % MILLION * 1000}, NULL);
}

static long microseconds_since(struct timespec then)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (long)(now.tv_sec - then.tv_sec) * MILLION + (now.tv_nsec - then.tv_nsec) / 1000;
}

static void require_shared_by_processes(struct test *test)
{
    if (!test_declares(test, "exclusion", KS_EXCLUSION_PROCESSES))
        test_end(test, CONTRACT_SKIPPED, "it declares no exclusion among processes");
}

/* The store is closed first: a child must not inherit its locks, maps or connections. */
static struct child *start(struct test *test, check_fn *work)
{
    test_reopen(test);
    struct child *child = child_start(test->contract, test->prefix, work);
    test_require(test, child, "cannot fork");
    return child;
}

static void adopt(struct test *test, const struct outcome *outcome)
{
    if (outcome->verdict != CONTRACT_PASSED)
        test_end(test, outcome->verdict, "%s", outcome->detail);
}

static void count(struct test *test)
{
    count_on_threads(test, 1, COUNTING_ROUNDS);
}

void processes_lose_no_update(struct test *test)
{
    require_shared_by_processes(test);
    struct child *children[COUNTING_PROCESSES];
    struct outcome outcomes[COUNTING_PROCESSES];
    for (size_t i = 0; i < COUNTING_PROCESSES; i++)
        children[i] = start(test, count);
    for (size_t i = 0; i < COUNTING_PROCESSES; i++)
        child_finish(children[i], false, &outcomes[i]);
    for (size_t i = 0; i < COUNTING_PROCESSES; i++)
        adopt(test, &outcomes[i]);
    require_count(test, COUNTING_PROCESSES * COUNTING_THREADS * COUNTING_ROUNDS);
}

/* Returns how many microseconds that took. */
static long await_progress(struct test *test, const struct child *child, unsigned from)
{
    struct timespec began;
    clock_gettime(CLOCK_MONOTONIC, &began);
    while (child->progress == from && !child_has_ended(child)) {
        test_show_life(test->contract);
        nap(100);
    }
    return microseconds_since(began);
}

/*
 * Run `work` in a child, and kill it once it makes progress. A `phase` above 0 times one more step,
 * and aims at that fraction of the next, so that kills cover a write however long it takes.
 */
static unsigned run_and_kill(struct test *test, check_fn *work, double phase)
{
    struct child *child = start(test, work);
    await_progress(test, child, 0);
    if (phase > 0)
        nap((long)(phase * (double)await_progress(test, child, child->progress)));
    struct outcome outcome;
    unsigned progress = child_finish(child, true, &outcome);
    adopt(test, &outcome);
    return progress;
}

static ks_status await_death(void *child, ks_value **value, ks_error **err)
{
    ((struct child *)child)->progress = 1;
    pause();
    return KS_INVALID;
}

static void hold_the_lock(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    test_ok(test, ks_slot_update(slot, await_death, child_of(test), &test->err), "an update");
}

void a_killed_lock_holder_blocks_nobody(struct test *test)
{
    require_shared_by_processes(test);
    run_and_kill(test, hold_the_lock, 0);
    test_ok(test, ks_slot_commit(test_slot(test, 0, NULL), test_noise(test, 1, 1), &test->err),
            "a commit after the kill");
}

/* No other check, and no other run in the same store, writes the same bytes. */
static uint64_t seed_of(const struct test *test, unsigned number)
{
    uint64_t seed = number;
    for (const char *at = test->prefix; *at; at++)
        seed = seed * 1000003 + (unsigned char)*at;
    return seed;
}

/* A write's number can be read from its size. */
static ks_value *new_write(const struct test *test, unsigned number)
{
    return new_noise(SAVE_SIZE + number, seed_of(test, number));
}

static unsigned stored_number(struct test *test, ks_slot *slot)
{
    if (ks_slot_state(slot) == KS_STATE_MISSING)
        return 0;
    size_t size = ks_value_span(ks_slot_value(slot)).size;
    unsigned number = size > SAVE_SIZE ? (unsigned)(size - SAVE_SIZE) : 0;
    test_require(test,
                 ks_value_equal(ks_slot_value(slot), test_keep(test, new_write(test, number)), 0),
                 "a kill left a save that is neither old nor new. %s",
                 ks_error_message(ks_slot_problem(slot)));
    return number;
}

/* It stops by itself only if the process that should kill it has gone. */
static void write_until_killed(struct test *test)
{
    ks_slot *slots[] = {test_slot(test, 0, "{\"history\":1}"), test_slot(test, 1, NULL)};
    bool in_batches = takes_batches(test);
    pid_t parent = getppid();
    for (unsigned number = stored_number(test, slots[0]) + 1; getppid() == parent; number++) {
        ks_value *value = new_write(test, number);
        const ks_value *values[] = {value, value};
        ks_status status = KS_NO_MEMORY;
        if (value && in_batches)
            status = ks_batch_commit(slots, values, 2, &test->err);
        else if (value)
            status = ks_slot_commit(slots[0], value, &test->err);
        ks_value_release(value);
        test_ok(test, status, "a commit");
        child_of(test)->progress = number;
    }
}

static ks_status change_nothing(void *user, ks_value **value, ks_error **err)
{
    return KS_OK;
}

void a_killed_writer_leaves_a_whole_save(struct test *test)
{
    if (!test_declares(test, "durability", KS_DURABILITY_CRASH))
        test_end(test, CONTRACT_SKIPPED, "it does not declare that saves survive a crash");
    bool in_batches = takes_batches(test);
    for (int kill = 0; kill < KILLS; kill++) {
        unsigned reported = run_and_kill(test, write_until_killed, (double)kill / KILLS);
        /* A server may still be finishing the dead writer's commit, so wait for its lock. */
        ks_slot *slot = test_slot(test, 0, NULL);
        test_ok(test, ks_slot_update(slot, change_nothing, NULL, &test->err), "an update");
        unsigned found = stored_number(test, slot);
        test_require(test, found == reported || found == reported + 1,
                     "write %u was reported as saved, but a kill left write %u", reported, found);
        if (in_batches)
            test_require(test, stored_number(test, test_slot(test, 1, NULL)) == found,
                         "a kill left half of a batch");
    }
}

/* The file is read in pieces, each of which starts with the end of the one before. */
static bool file_holds(const char *path, ks_span trace)
{
    char piece[16 * 1024];
    FILE *file = fopen(path, "rb");
    bool found = false;
    for (size_t kept = 0, size; file && !found; kept = trace.size) {
        size = kept + fread(piece + kept, 1, sizeof piece - kept, file);
        found = memmem(piece, size, trace.data, trace.size);
        if (size < sizeof piece)
            break;
        memcpy(piece, piece + size - trace.size, trace.size);
    }
    if (file)
        fclose(file);
    return found;
}

/* The file at or under `path` whose bytes or whose path hold `trace`; NULL if there is none. */
static const char *find_trace(struct test *test, const char *path, ks_span trace)
{
    struct stat about;
    if (memmem(path, strlen(path), trace.data, trace.size))
        return path;
    if (lstat(path, &about) == 0 && S_ISREG(about.st_mode))
        return file_holds(path, trace) ? path : NULL;
    DIR *folder = lstat(path, &about) == 0 && S_ISDIR(about.st_mode) ? opendir(path) : NULL;
    const char *found = NULL;
    for (const struct dirent *item; folder && !found && (item = readdir(folder));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            found = find_trace(test, test_format(test, "%s/%s", path, item->d_name), trace);
    if (folder)
        closedir(folder);
    test_show_life(test->contract);
    return found;
}

static const char *require_path(struct test *test)
{
    const char *option = store_path_option(test);
    if (!option || !test_declares(test, "durability", KS_DURABILITY_CRASH))
        test_end(test, CONTRACT_SKIPPED, "it has no root or path whose files could be searched");
    const char *path = ks_value_get_text(ks_value_get(test->manifest, "/stores/store"), option, "");
    return *path == '/' ? path : test_format(test, "%s/%s", test->contract->folder, path);
}

void a_purged_save_leaves_no_bytes_on_the_disk(struct test *test)
{
    require_extension(test, KS_EXTENSION_SCRUB);
    const char *path = require_path(test);
    for (int kill = 0; kill < KILLS_BEFORE_PURGES; kill++) {
        unsigned reported =
            run_and_kill(test, write_until_killed, (double)kill / KILLS_BEFORE_PURGES);
        backend_tidy(test);
        /* The write that was killed, the save, and its history. */
        for (unsigned number = reported + 1; number > 0 && number + 2 > reported; number--) {
            ks_span trace = ks_value_span(test_noise(test, TRACE_SIZE, seed_of(test, number)));
            const char *found = find_trace(test, path, trace);
            test_require(test, !found, "after a removal and a purge, %s holds the save's bytes",
                         found);
        }
    }
}

void an_erased_save_leaves_not_even_its_name(struct test *test)
{
    require_extension(test, KS_EXTENSION_SCRUB);
    const char *path = require_path(test);
    const char *family = test_format(test, "%s-*", test->prefix);
    ks_span name = ks_span_of(test_format(test, "%s-1", test->prefix));
    for (int kill = 0; kill < KILLS_BEFORE_PURGES; kill++) {
        run_and_kill(test, write_until_killed, (double)kill / KILLS_BEFORE_PURGES);
        /* Then only the backend can still know of the names. */
        if (kill % 2)
            backend_tidy(test);
        test_ok(test, ks_context_erase(test->context, family, 0, NULL, &test->err), "an erasure");
        const char *found = find_trace(test, path, name);
        test_require(test, !found, "after an erasure, %s bears the save's name", found);
    }
}
