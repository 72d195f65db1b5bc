/* Which questions may be stored, and what their author is told about the others. */
#include "game.h"

#include <string.h>

static ks_slot *slot;

/* Try a batch whose second question has `value` at `pointer`, with no I/O. */
static ks_status offer(const char *pointer, const ks_value *value, bool normalize)
{
    ks_value *question = game_new_question("WHY WAIT?");
    ks_value *batch = game_new_batch(1, ks_value_retain(question));
    ASSERT_OK(ks_value_set(&question, pointer, ks_value_retain(value), &failure));
    ASSERT_OK(ks_value_set(&batch, "/questions/-", question, &failure));
    ASSERT_OK(ks_value_set_bool(&batch, "/normalize", normalize, &failure));
    ks_value *save = ks_value_new_object();
    ks_status status = ks_slot_apply(slot, "append-batch", fixture_keep(batch), &save, &failure);
    ks_value_release(save);
    return status;
}

static ks_status offer_text(const char *pointer, const char *text)
{
    return offer(pointer, fixture_keep(ks_value_new_text(text)), false);
}

static void a_refused_question_is_named_with_its_fault(void)
{
    static const char *const cases[][3] = {
        {"", "[]", "/questions/1: must be an object"},
        {"/q", "1", "/questions/1/q: must be text"},
        {"/q", "' '", "/q: is missing or blank"},
        {"/q", "'CAF\\u00c9?'", "/q: must be printable ASCII, and character 4"},
        {"/q", "'So, how  many?'", "/q: is trivia: \"how  many\""},
        {"/concept", "'speed'", "/concept: must be purpose, responsibility"},
        {"/concept", "3", "/concept: must be text"},
        {"/answer", "4", "/answer: must be 0, 1, 2 or 3"},
        {"/choices/-", "'E'", "/choices: must be an array of exactly 4"},
        {"/choices/1", "'BARE'", "/choices/1: must be an object with"},
        {"/choices/1", "{'text':'B'}", "/choices/1/why: is missing"},
        {"/choices/1/why", "null", "/choices/1/why: must be text"},
        {"/choices/2/text", "' the clock'", "/choices/2/text: repeats choice 0"},
        {"/choices/2/text", "'A                               '", "is longer than 31"},
        {"/choices/3/why", "'SEE (src/io).'", "/choices/3/why: cites a location: \"(src/io).\""},
    };
    slot = game_open(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(offer(cases[i][0], fixture_json(cases[i][1]), false), KS_INVALID, cases[i][2]);
        ASSERT_TEXT(ks_error_reason(failure), "INVALID AI QUESTION BATCH");
    }
}

static void a_question_is_validated_after_it_is_normalised(void)
{
    slot = game_open(NULL);
    ASSERT_OK(offer("/choices/0/text",
                    fixture_json("'\\u2018A\\u2019\\u3000                           B'"), true));
    ASSERT_FAILS(
        offer("/choices/0/text", fixture_json("'ABCDEFGHIJKLMNOPQRSTUVWXYZABC\\u2026'"), true),
        KS_INVALID, "longer than 31");
}

static void a_vast_word_is_refused_by_its_length(void)
{
    enum { SIZE = 1000000 };
    char *word = scratch_alloc(SIZE + 1);
    for (size_t i = 0; i < SIZE; i++)
        word[i] = i ? '-' : '.';
    slot = game_open(NULL);
    ASSERT_FAILS(offer_text("/q", word), KS_INVALID, "takes 32259 lines of 31");
    ASSERT_FAILS(offer_text("/choices/0/why", word), KS_INVALID, "takes 29412 lines of 34");
}

static void whole_floats_are_stored_as_the_integers_that_the_game_reads(void)
{
    ks_value *batch = game_new_batch(1, game_new_question("WHY WAIT?"));
    ASSERT_OK(ks_value_set_f64(&batch, "/level", 2.0, &failure));
    ASSERT_OK(ks_value_set_f64(&batch, "/questions/0/answer", 3.0, &failure));
    ASSERT_OK(ks_slot_act(game_open(NULL), "append-batch", fixture_keep(batch), &failure));
    const ks_value *view = game_view(game_open(NULL), NULL);
    ASSERT_JSON(ks_value_get(view, "/batch_levels"), "[2]");
    ASSERT_JSON(ks_value_get(view, "/queue/0/answer"), "3");
}

/* Put each entry of a list in the manual between `before` and `after`, and count them. */
static size_t offer_list(const char *list, const char *before, const char *after, bool trivia)
{
    const char *row = strstr(source_read("docs/plugins/quiz.md").data, list);
    if (!row)
        return 0;
    size_t count = 0;
    for (const char *entry = row + strlen(list); entry[-1] != '|'; count++) {
        entry += strspn(entry, " ");
        int size = (int)strcspn(entry, ",|");
        int shown = size - (entry[size] == '|');
        const char *stem = scratch_format("%s%.*s%s", before, shown, entry, after);
        if (trivia)
            ASSERT_FAILS(offer_text("/q", stem), KS_INVALID, "is trivia");
        else
            ASSERT_OK(offer_text("/q", stem));
        entry += size + 1;
    }
    return count;
}

static void every_word_that_the_manual_lists_counts_and_only_as_a_whole(void)
{
    slot = game_open(NULL);
    CU_ASSERT_EQUAL(offer_list("| Extensions | ", "why io.", "?", true), 60);
    CU_ASSERT_EQUAL(offer_list("| Extensions | ", "why io.", "Z?", false), 60);
    CU_ASSERT_EQUAL(offer_list("| Technologies | ", "why ", "?", false), 8);
    CU_ASSERT_EQUAL(offer_list("| Dot files | ", "why .", "?", true), 12);
    CU_ASSERT_EQUAL(offer_list("| Folders | ", "why ", "/io?", true), 30);
    CU_ASSERT_EQUAL(offer_list("| Folders | ", "why ", "Z/io?", false), 30);
    CU_ASSERT_EQUAL(offer_list("| Nouns | ", "which big ", "?", true), 10);
    CU_ASSERT_EQUAL(offer_list("| Phrases | ", "so ", "?", true), 95);
    CU_ASSERT_EQUAL(offer_list("| Phrases | ", "so ", "Z?", false), 95);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_refused_question_is_named_with_its_fault),
        TEST(a_question_is_validated_after_it_is_normalised),
        TEST(a_vast_word_is_refused_by_its_length),
        TEST(whole_floats_are_stored_as_the_integers_that_the_game_reads),
        TEST(every_word_that_the_manual_lists_counts_and_only_as_a_whole),
    };
    return SUITE_RUN("quiz questions", tests);
}
