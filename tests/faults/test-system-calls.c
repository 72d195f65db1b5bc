/* Breaks a write at each of its system calls in turn, and looks at what is left. */
#include "platter.h"
#include "story.h"
#include "tracer.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* Two folders deep, so that a first save has parents to make. */
#define FILES "{'plugin': 'posix', 'root': '${tree}/game/saves'}"
#define BATCHES "{'plugin': 'posix', 'root': '${tree}/saves', 'batches': true}"
#define LMDB "{'plugin': 'lmdb', 'path': '${tree}/game/saves.lmdb'}"

static const struct story stories[] = {
    {FILES, 0, 0, COMMIT},
    {FILES, 0, 1, COMMIT},
    {FILES, DEFAULT_HISTORY, 5, COMMIT},
    {FILES, DEFAULT_HISTORY, 0, COMMIT},
    {FILES, 0, 1, RESET},
    {FILES, DEFAULT_HISTORY, 1, RESET},
    {FILES, 0, 1, REMOVE},
    {FILES, DEFAULT_HISTORY, 1, REMOVE},
    {LMDB, 0, 0, COMMIT},
    {LMDB, 2, 3, BATCH},
    {BATCHES, 0, 0, BATCH},
    {BATCHES, DEFAULT_HISTORY, 5, BATCH},
};

enum { STORY_COUNT = sizeof stories / sizeof *stories };

/* Beside the values of errno. */
enum { SHORT_WRITE = -1, KILL = -2 };

enum omission { NOTHING, FILE_SYNCS, FOLDER_SYNCS };

struct stage {
    const struct story *story;
    const char *tree;
    bool goes_on; /* The child is the writer after the one that did the deed. */
};

static int act(const void *argument)
{
    const struct stage *stage = argument;
    return (stage->goes_on ? story_go_on : story_act)(stage->story, stage->tree, tracer_from_here);
}

static bool can_trace(void)
{
    bool can = tracer_is_available();
    if (!can)
        suite_skip("ptrace is not allowed here");
    return can;
}

/* The endings that a write may have, given what it reported and the fault that it met. */
static unsigned allowed_by(int status, int fault)
{
    if (status == KS_OK || status == KS_UNSYNCED)
        return ENDING_NEW | (fault > 0 ? ENDING_NEW_ALONE : 0);
    return status == KS_UNCERTAIN || status == KILL ? ENDING_OLD | ENDING_NEW : ENDING_OLD;
}

/* Returns what the write reported, or KILL. `struck` is the call that met the fault, if any did. */
static int run_with_fault(const struct stage *stage, size_t index, int fault, long *struck)
{
    struct tracee tracee;
    *struck = -1;
    tracer_start(&tracee, act, stage);
    for (size_t call = 0; tracer_next(&tracee);) {
        if ((fault == SHORT_WRITE && !tracer_at_write(&tracee)) || call++ != index) {
            tracer_allow(&tracee);
            continue;
        }
        *struck = tracee.number;
        if (fault == KILL) {
            tracer_kill(&tracee);
            return KILL;
        }
        if (fault == SHORT_WRITE)
            tracer_shorten(&tracee);
        else
            tracer_answer(&tracee, -fault);
        tracer_finish(&tracee);
        break;
    }
    return tracee.exit_code;
}

/* The next writer leaves an interrupted batch as readers saw it, and needs no journal after. */
static bool stays_so(const struct story *story, const char *tree, enum ending ending)
{
    return story->deed != BATCH ||
           (story_go_on(story, tree, NULL) == KS_OK &&
            !scratch_list(scratch_format("%s/saves/.keepsake/batch", tree)) &&
            story_ending(story, tree) == ending);
}

static size_t sweep_story(const struct story *story, int fault)
{
    for (size_t index = 0;; index++) {
        struct stage stage = {story, story_prepare(story)};
        long struck;
        int status = run_with_fault(&stage, index, fault, &struck);
        enum ending ending = story_ending(story, stage.tree);
        bool is_sound = ending & allowed_by(status, struck < 0 ? 0 : fault) &&
                        stays_so(story, stage.tree, ending);
        /* Nothing that the fault left behind, such as a lock, may stop the next attempt. */
        struct story again = *story;
        again.was_killed = status == KILL;
        if (is_sound && ending == ENDING_OLD)
            is_sound = story_act(story, stage.tree, NULL) == KS_OK &&
                       story_ending(&again, stage.tree) == ENDING_NEW;
        if (!is_sound)
            printf("\n    story %td, step %zu (system call %ld): status %d, ending %d",
                   story - stories, index, struck, status, ending);
        CU_ASSERT(is_sound);
        if (struck < 0) {
            CU_ASSERT_EQUAL(status, KS_OK);
            return index;
        }
    }
}

static void sweep(int fault)
{
    if (!can_trace())
        return;
    size_t faults = 0;
    for (size_t i = 0; i < STORY_COUNT; i++) {
        faults += sweep_story(&stories[i], fault);
        fixture_end();
        fixture_begin();
    }
    printf("(%zu faults) ", faults);
    CU_ASSERT(faults >= (fault == SHORT_WRITE ? 4 : 50));
}

static void no_space_at_any_call_loses_nothing(void)
{
    sweep(ENOSPC);
}

static void an_io_error_at_any_call_loses_nothing(void)
{
    sweep(EIO);
}

static void an_interruption_at_any_call_loses_nothing(void)
{
    sweep(EINTR);
}

static void a_short_write_loses_nothing(void)
{
    sweep(SHORT_WRITE);
}

static void a_kill_at_any_call_loses_nothing(void)
{
    sweep(KILL);
}

static void a_full_disk_says_so_ten_saves_running_and_changes_nothing(void)
{
    if (!can_trace())
        return;
    struct stage stage = {&stories[2], story_prepare(&stories[2])};
    for (int save = 0; save < 10; save++) {
        struct tracee tracee;
        tracer_start(&tracee, act, &stage);
        while (tracer_next(&tracee)) {
            if (save % 2 ? tracer_at_write(&tracee) : tracer_at_sync(&tracee))
                tracer_answer(&tracee, -ENOSPC);
            else
                tracer_allow(&tracee);
        }
        CU_ASSERT_EQUAL(tracee.exit_code, KS_FULL);
        CU_ASSERT_EQUAL(story_ending(stage.story, stage.tree), ENDING_OLD);
    }
}

/* How many of the trees that a power cut could leave now have an ending other than these. */
static unsigned count_losses(const struct story *story, unsigned allowed)
{
    unsigned losses = 0;
    for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
        const char *tree = story_tree();
        choices = platter_cut(tree, choice);
        enum ending ending = story_ending(story, tree);
        losses += !(ending & allowed) || !stays_so(story, tree, ending);
    }
    return losses;
}

static bool is_omitted(const struct tracee *tracee, enum omission omission)
{
    struct stat about;
    return tracer_at_sync(tracee) && stat(tracer_file(tracee), &about) == 0 &&
           omission == (S_ISDIR(about.st_mode) ? FOLDER_SYNCS : FILE_SYNCS);
}

/* Make the call, and tell the model of the disk if it was a sync. */
static void follow(struct tracee *tracee, enum omission omission)
{
    bool syncs = tracer_at_sync(tracee) || tracer_at_synced_write(tracee);
    if (is_omitted(tracee, omission))
        tracer_answer(tracee, 0);
    else if (tracer_allow(tracee) >= 0 && syncs)
        platter_sync(tracer_file(tracee));
}

static unsigned cut_the_power_during(const struct stage *stage, enum omission omission)
{
    struct tracee tracee;
    unsigned losses = 0;
    tracer_start(&tracee, act, stage);
    while (tracer_next(&tracee)) {
        bool may_change = !tracer_only_looks(&tracee);
        follow(&tracee, omission);
        if (may_change)
            losses += count_losses(stage->story, ENDING_OLD | ENDING_NEW);
    }
    CU_ASSERT_EQUAL(tracee.exit_code, KS_OK);
    return losses + count_losses(stage->story, ENDING_NEW);
}

static void start_afresh(void)
{
    platter_end();
    fixture_end();
    fixture_begin();
}

static unsigned cut_the_power_everywhere(const struct story *story, enum omission omission)
{
    struct stage stage = {story, story_prepare(story)};
    platter_begin(stage.tree);
    unsigned losses = cut_the_power_during(&stage, omission);
    start_afresh();
    return losses;
}

static void a_power_cut_at_any_call_loses_nothing(void)
{
    for (size_t i = 0; i < STORY_COUNT && can_trace(); i++) {
        unsigned losses = cut_the_power_everywhere(&stories[i], NOTHING);
        if (losses)
            printf("\n    story %zu: %u losses", i, losses);
        CU_ASSERT_EQUAL(losses, 0);
    }
}

static void the_power_cut_catches_a_backend_that_omits_either_sync(void)
{
    if (!can_trace())
        return;
    CU_ASSERT(cut_the_power_everywhere(&stories[1], FILE_SYNCS) > 0);
    CU_ASSERT(cut_the_power_everywhere(&stories[1], FOLDER_SYNCS) > 0);
}

/* Kill a batch just after the rename at `index`. False if it makes no more than that. */
static bool kill_after_rename(struct stage *stage, size_t index, bool is_modelled)
{
    struct tracee tracee;
    tracer_start(&tracee, act, stage);
    stage->goes_on = true;
    for (size_t renames = 0; tracer_next(&tracee);) {
        bool is_last = tracer_at_rename(&tracee) && renames++ == index;
        if (is_modelled)
            follow(&tracee, NOTHING);
        else
            tracer_allow(&tracee);
        if (is_last) {
            tracer_kill(&tracee);
            return true;
        }
    }
    return false;
}

static const struct story killed_batch = {BATCHES, 1, 1, BATCH};

/* The first rename is the journal's, and the rest are its steps. */
static void a_power_cut_while_a_killed_batch_is_finished_loses_nothing(void)
{
    size_t renames = 0;
    for (bool was_killed = can_trace(); was_killed; renames += 2) {
        struct stage stage = {&killed_batch, story_prepare(&killed_batch)};
        platter_begin(stage.tree);
        was_killed = kill_after_rename(&stage, renames, true);
        CU_ASSERT(was_killed || renames > 2);
        if (was_killed)
            CU_ASSERT_EQUAL(cut_the_power_during(&stage, NOTHING), 0);
        start_afresh();
    }
}

static void a_fault_while_a_killed_batch_is_finished_loses_nothing(void)
{
    static const int faults[] = {EIO, KILL};
    for (size_t i = 0; i < sizeof faults / sizeof *faults && can_trace(); i++) {
        long struck = 0;
        for (size_t index = 0; struck >= 0; index++) {
            struct stage stage = {&killed_batch, story_prepare(&killed_batch)};
            CU_ASSERT_FATAL(kill_after_rename(&stage, 0, false));
            run_with_fault(&stage, index, faults[i], &struck);
            enum ending ending = story_ending(stage.story, stage.tree);
            CU_ASSERT(ending & allowed_by(KS_OK, struck < 0 ? 0 : faults[i]));
            CU_ASSERT(stays_so(stage.story, stage.tree, ending));
        }
        fixture_end();
        fixture_begin();
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(no_space_at_any_call_loses_nothing),
        TEST(an_io_error_at_any_call_loses_nothing),
        TEST(an_interruption_at_any_call_loses_nothing),
        TEST(a_short_write_loses_nothing),
        TEST(a_kill_at_any_call_loses_nothing),
        TEST(a_full_disk_says_so_ten_saves_running_and_changes_nothing),
        TEST(a_power_cut_at_any_call_loses_nothing),
        TEST(the_power_cut_catches_a_backend_that_omits_either_sync),
        TEST(a_power_cut_while_a_killed_batch_is_finished_loses_nothing),
        TEST(a_fault_while_a_killed_batch_is_finished_loses_nothing),
    };
    scratch_in_memory();
    return SUITE_RUN("system-calls", tests);
}
