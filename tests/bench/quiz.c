/* The quiz's view costs the same for each question, however many the save holds. */
#include "harness.h"
#include "quiz/game.h"

#include <stdio.h>

enum { FEW = 2000, MANY = 20000, PER_BATCH = 10, LEVELS = 7, ROUNDS = 9 };

/* Of every four questions, one is retired, one is missed and two are fresh. */
static void add_question(ks_value **save, ks_value **batch, size_t number)
{
    char stem[96];
    snprintf(stem, sizeof stem, "WHY DOES PART P%zu WAIT FOR THE CLOCK TO SET ITS PACE?", number);
    ASSERT_OK(ks_value_set(batch, "/questions/-", game_new_question(stem), &failure));
    if (number % 4 == 0)
        ASSERT_OK(ks_value_set_text(save, "/quiz.progress/answered_questions/-", stem, &failure));
    if (number % 4 == 1) {
        ASSERT_OK(ks_value_set_text(save, "/quiz.progress/missed_questions/-", stem, &failure));
        const char *attempts = scratch_format("/quiz.progress/question_attempts/%s", stem);
        ASSERT_OK(ks_value_set_i64(save, attempts, 2, &failure));
    }
}

static ks_slot *slot_holding(size_t questions)
{
    ks_value *save = NULL;
    for (size_t first = 0; first < questions; first += PER_BATCH) {
        ks_value *batch = NULL;
        ASSERT_OK(ks_value_set_u64(&batch, "/level", 1 + first % LEVELS, &failure));
        for (size_t i = 0; i < PER_BATCH; i++)
            add_question(&save, &batch, first + i);
        ASSERT_OK(ks_value_set(&save, "/ai.question_batches/-", batch, &failure));
    }
    ASSERT_OK(ks_slot_commit(game_open(NULL), fixture_keep(save), &failure));

    ks_slot *slot = game_open(NULL);
    const ks_value *view = game_view(slot, NULL);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(view, "queue")), questions / 4 * 3);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(view, "journal")), questions / 2);
    return slot;
}

static void make_view(void *slot)
{
    ks_value *view;
    ASSERT_OK(ks_slot_view(slot, NULL, &view, &failure));
    ks_value_release(view);
}

static void benchmark(void)
{
    struct contestant few = {make_view, slot_holding(FEW)};
    struct contestant many = {make_view, slot_holding(MANY)};
    bench_at_most("quiz view, 20,000 questions against 2,000", 1.3 * MANY / FEW, many, few, ROUNDS);
}

int main(void)
{
    return bench_main(benchmark);
}
