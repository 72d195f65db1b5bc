#include "game.h"

#include <string.h>

#define UNREADABLE "CARTRIDGE SAVE DATA IS UNREADABLE"

static void run_step(ks_slot *slot, const ks_value *step)
{
    ks_span before = scratch_read(GAME_SAVE);
    const char *reason = ks_value_get_text(step, "/error", NULL);
    ks_status status = ks_slot_act(slot, ks_value_get_text(step, "/action", ""),
                                   ks_object_get(step, "args"), &failure);
    if (!reason) {
        ASSERT_OK(status);
        return;
    }
    CU_ASSERT_NOT_EQUAL(status, KS_OK);
    ASSERT_TEXT(ks_error_reason(failure), reason);
    ASSERT_BYTES(scratch_read(GAME_SAVE), before);
}

static void run_vector(const ks_value *vector)
{
    ks_span file = ks_value_span(ks_object_get(vector, "file"));
    if (file.data)
        scratch_write(GAME_SAVE, file);
    ks_slot *slot = game_open(NULL);
    const ks_value *steps = ks_object_get(vector, "steps");
    for (size_t i = 0; i < ks_value_count(steps); i++)
        run_step(slot, ks_value_at(steps, i));

    const ks_value *departure = ks_object_get(vector, "keepsake");
    const ks_value *expected = departure ? departure : ks_object_get(vector, "expect");
    ASSERT_BYTES(scratch_read(GAME_SAVE), ks_value_span(ks_object_get(expected, "file")));
    const char *refusal = ks_value_get_text(expected, "/view/error", NULL);
    ks_slot *next_launch = game_open(NULL);
    ASSERT_TEXT(ks_error_reason(ks_slot_problem(next_launch)), refusal);
    if (!refusal) {
        ASSERT_VALUE(game_view(slot, NULL), ks_object_get(expected, "view"));
        ASSERT_VALUE(game_view(next_launch, NULL), ks_object_get(expected, "view"));
    }
}

static void every_vector_gives_the_games_bytes_and_view(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("cartridge/quiz.jsonl", run_vector), 69);
}

static void append(ks_slot *slot, const char *stem)
{
    const ks_value *batch = fixture_keep(game_new_batch(1, game_new_question(stem)));
    ASSERT_OK(ks_slot_act(slot, "append-batch", batch, &failure));
}

static const ks_value *progress(ks_slot *slot, const char *pointer)
{
    return ks_value_get(ks_object_get(ks_slot_value(slot), "quiz.progress"), pointer);
}

static void what_the_quiz_does_not_know_survives_every_action(void)
{
    ks_slot *slot = game_open("{'art.skin':[1.0,{'\\u0000':null}], 'claude.question_batches':7,"
                              " 'ai.question_batches':['torn'], 'quiz.progress':{'streak':[4],"
                              " 'mastery':{'tradeoff':{'best_ms':9},'purpose':{'note':''}}}}");
    const ks_value *before = fixture_keep(ks_value_retain(ks_slot_value(slot)));
    append(slot, "WHY WAIT?");
    ASSERT_OK(
        game_act(slot, "answer", "{'question':'WHY WAIT?','correct':false,'concept':'purpose'}"));
    ASSERT_OK(game_act(slot, "reveal", "{'question':'WHY WAIT?'}"));

    ks_value *differences;
    ASSERT_OK(ks_value_diff(before, ks_slot_value(game_open(NULL)), KS_EQUAL_DEFAULT, &differences,
                            &failure));
    CU_ASSERT_TRUE(ks_value_count(fixture_keep(differences)) > 0);
    for (size_t i = 0; i < ks_value_count(differences); i++)
        CU_ASSERT_PTR_NULL(ks_object_get(ks_value_at(differences, i), "from"));
}

static void check_unreadable(const char *stored, const char *pointer)
{
    ks_slot *slot = game_open(scratch_format("{'quiz.progress':%s}", stored));
    CU_ASSERT_PTR_NOT_NULL(
        strstr(fixture_show(fixture_keep(ks_slot_take_warnings(slot))), pointer));
    ks_span before = scratch_read(GAME_SAVE);
    ASSERT_FAILS(game_act(slot, "answer", "{'question':'A','correct':true}"), KS_INVALID, pointer);
    ASSERT_FAILS(game_act(slot, "reveal", "{'question':''}"), KS_INVALID, pointer);
    ASSERT_TEXT(ks_error_reason(failure), UNREADABLE);
    ASSERT_BYTES(scratch_read(GAME_SAVE), before);

    append(slot, "A");
    ASSERT_JSON(progress(game_open(NULL), ""), stored);
    ASSERT_JSON(ks_value_get(game_view(slot, NULL), "/queue/0/review"), "'fresh'");
}

static void unreadable_progress_reads_as_empty_warns_and_is_never_replaced(void)
{
    check_unreadable("[]", "/quiz.progress: must");
    check_unreadable("{'answered_questions':['A',1]}", "/answered_questions/1");
    check_unreadable("{'answered_questions':['A'],'peeked_questions':{}}", "/peeked_questions");
    check_unreadable("{'question_attempts':{'A/B':4294967296}}", "/question_attempts/A~1B");
    check_unreadable("{'question_attempts':{'A':1.0}}", "/question_attempts/A");
    check_unreadable("{'missed_picks':{'A':-1}}", "/missed_picks/A");
    check_unreadable("{'missed_pick_choices':{'A':null}}", "/missed_pick_choices/A");
    check_unreadable("{'missed_questions':['A'],'mastery':{'Purpose':{}}}", "Purpose");
    check_unreadable("{'mastery':{'purpose':[1]}}", "/mastery/purpose");
    check_unreadable("{'mastery':{'purpose':{'missed':-0}}}", "/mastery/purpose/missed");
}

static void sound_progress_gives_no_warning(void)
{
    ks_slot *slot = game_open("{'quiz.progress':{'missed_picks':{'A':18446744073709551615}}}");
    ASSERT_OK(game_act(slot, "answer", "{'question':'A','correct':true}"));
    CU_ASSERT_PTR_NULL(fixture_keep(ks_slot_take_warnings(slot)));
}

static void stems_answered_since_launch_come_back_as_retries(void)
{
    ks_slot *slot = game_open("{'quiz.progress':{'missed_questions':['A B','C'],"
                              " 'relearned_questions':['D']}}");
    static const char *const cases[][2] = {
        {"A B", "retry"}, {"C", "spaced"}, {"D", "retry"}, {"E", "fresh"}};
    for (size_t i = 0; i < 4; i++)
        append(slot, cases[i][0]);
    const ks_value *view = game_view(slot, "{'answered':[' a  b','D','E','UNKNOWN']}");
    for (size_t i = 0; i < 4; i++)
        ASSERT_TEXT(ks_value_get_text(view, scratch_format("/queue/%zu/review", i), ""),
                    cases[i][1]);
    ASSERT_JSON(ks_value_get(view, "/queue/0/attempt"), "1");
    ASSERT_JSON(ks_value_get(game_view(slot, NULL), "/queue/0/review"), "'spaced'");
}

static void an_answer_needs_only_its_question_and_whether_it_was_right(void)
{
    ks_slot *slot = game_open(NULL);
    ASSERT_OK(game_act(slot, "answer", "{'question':'A','correct':true}"));
    ASSERT_OK(game_act(slot, "answer", "{'question':'B','correct':false}"));
    ASSERT_JSON(progress(slot, ""),
                "{'answered_questions':['A'],'missed_questions':['B'],"
                "'relearned_questions':[],'mastery':{},'question_attempts':{'B':1}}");
}

static void a_stem_with_nul_or_a_slash_is_one_key(void)
{
    ks_slot *slot = game_open(NULL);
    ASSERT_OK(game_act(slot, "answer",
                       "{'question':'a/~\\u0000b','correct':false,"
                       " 'pick':{'index':2.0,'text':'T'}}"));
    ASSERT_JSON(progress(game_open(NULL), "/missed_picks"), "{'A/~\\u0000B':2}");
}

static void a_wrong_argument_is_named_and_changes_nothing(void)
{
    static const char *const cases[][3] = {
        {"answer", "{'correct':true}", "\"question\" is missing"},
        {"answer", "{'question':'A'}", "\"correct\" is missing"},
        {"answer", "{'question':'A','corect':true}", "\"corect\"; the nearest is \"correct\""},
        {"answer", "{'question':'A','correct':1}", "\"correct\" is wrong"},
        {"answer", "{'question':'A','correct':true,'peeked':'no'}", "\"peeked\""},
        {"answer", "{'question':'A','correct':true,'concept':'speed'}", "\"concept\""},
        {"answer", "{'question':'A','correct':true,'review':'again'}", "\"review\""},
        {"answer", "{'question':'A','correct':false,'pick':2}", "\"pick\""},
        {"answer", "{'question':'A','correct':false,'pick':{'index':1}}", "\"pick/text\""},
        {"answer", "{'question':'A','correct':false,'pick':{'index':-1,'text':''}}", "pick/index"},
        {"reveal", "{'question':null}", "\"question\""},
        {"reveal", "{'question':'A','correct':true}", "\"correct\""},
        {"append-batch", "{'questions':[]}", "\"level\" is missing"},
        {"append-batch", "{'level':4294967296,'questions':[]}", "\"level\""},
        {"append-batch", "{'level':1.5,'questions':[]}", "\"level\""},
        {"append-batch", "{'level':1,'questions':{}}", "\"questions\""},
        {"append-batch", "{'level':1,'questions':[],'normalise':true}", "is \"normalize\""},
    };
    ks_slot *slot = game_open("{}");
    ks_span before = scratch_read(GAME_SAVE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(game_act(slot, cases[i][0], cases[i][1]), KS_INVALID, cases[i][2]);
        ASSERT_TEXT(ks_error_reason(failure), NULL);
    }
    ASSERT_FAILS(ks_slot_act(slot, "answer", fixture_keep(game_new_answer("\xff", true)), &failure),
                 KS_INVALID, "\"question\" is not UTF-8");
    ASSERT_BYTES(scratch_read(GAME_SAVE), before);

    ks_value *view;
    ASSERT_FAILS(ks_slot_view(slot, fixture_json("{'answered':[1]}"), &view, &failure), KS_INVALID,
                 "\"answered\"");
}

static void a_working_copy_takes_answers_without_touching_the_save(void)
{
    ks_slot *slot = game_open("{}");
    ks_value *copy = ks_value_retain(ks_slot_value(slot));
    ASSERT_FAILS(ks_slot_apply(slot, "answer", NULL, &copy, &failure), KS_INVALID, "\"question\"");
    ASSERT_OK(
        ks_slot_apply(slot, "answer", fixture_keep(game_new_answer("A", true)), &copy, &failure));
    ASSERT_JSON(ks_value_get(fixture_keep(copy), "/quiz.progress/answered_questions"), "['A']");
    ASSERT_JSON(ks_slot_value(game_open(NULL)), "{}");
}

static void a_save_that_is_no_object_is_refused(void)
{
    scratch_write_text("save.json", "[]");
    ks_context *context = fixture_context_for("'codec':'json','schema':'quiz'");
    ASSERT_REFUSED(fixture_slot(context, "save"), KS_INVALID, "must be an object");
}

/* Adds the failure's reason, or "ok", to an array. */
static void note_result(void *user, ks_slot *slot, const ks_error *error)
{
    ks_value **results = user;
    ks_value_set_text(results, "/-", error ? ks_error_reason(error) : "ok", NULL);
}

static void background_answers_are_applied_in_order(void)
{
    ks_slot *slot = game_open(NULL);
    for (const char *grade = "0110100111"; *grade; grade++) {
        const ks_value *answer = fixture_keep(game_new_answer("A", *grade == '1'));
        ASSERT_OK(ks_slot_act_async(slot, "answer", answer, NULL, NULL, &failure));
    }
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    ASSERT_JSON(
        progress(game_open(NULL), "/mastery/purpose"),
        "{'first_try':6,'redeemed':0,'missed':4,'relearned':0,'recent':167,'recent_len':8}");
}

static void a_background_answer_that_fails_reaches_the_game_and_fails_alone(void)
{
    ks_slot *slot = game_open("{'quiz.progress':null}");
    const ks_value *answer = fixture_keep(game_new_answer("A", true));
    const ks_value *batch = fixture_keep(game_new_batch(1, game_new_question("A")));
    ks_value *results = NULL;
    ASSERT_OK(ks_slot_act_async(slot, "answer", answer, note_result, &results, &failure));
    ASSERT_OK(ks_slot_act_async(slot, "append-batch", batch, note_result, &results, &failure));
    ASSERT_OK(ks_slot_act_async(slot, "answer", answer, NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_INVALID, "/quiz.progress");
    ASSERT_JSON(fixture_keep(results), "['" UNREADABLE "','ok']");
    ASSERT_JSON(ks_object_get(game_view(game_open(NULL), NULL), "batch_ends"), "[1]");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_vector_gives_the_games_bytes_and_view),
        TEST(what_the_quiz_does_not_know_survives_every_action),
        TEST(unreadable_progress_reads_as_empty_warns_and_is_never_replaced),
        TEST(sound_progress_gives_no_warning),
        TEST(stems_answered_since_launch_come_back_as_retries),
        TEST(an_answer_needs_only_its_question_and_whether_it_was_right),
        TEST(a_stem_with_nul_or_a_slash_is_one_key),
        TEST(a_wrong_argument_is_named_and_changes_nothing),
        TEST(a_working_copy_takes_answers_without_touching_the_save),
        TEST(a_save_that_is_no_object_is_refused),
        TEST(background_answers_are_applied_in_order),
        TEST(a_background_answer_that_fails_reaches_the_game_and_fails_alone),
    };
    return SUITE_RUN("quiz", tests);
}
