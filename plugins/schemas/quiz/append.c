/* The action `append-batch`. */
#include "actions.h"
#include "arguments.h"
#include "question.h"
#include "stored.h"
#include "text.h"

static bool is_u32(const ks_value *arg)
{
    uint64_t number;
    return ks_value_to_u64(arg, &number) && number <= UINT32_MAX;
}

static const struct quiz_signature signature = {
    "",
    {
        {"level", KS_KINDS_NUMBER, true, "a whole number from 1 to 4294967295", is_u32},
        {"questions", KS_KIND_ARRAY, true, "an array of questions"},
        {"normalize", KS_KIND_BOOL, false, "true or false"},
    },
};

static ks_value *new_text(const ks_value *text, bool normalize)
{
    if (!text)
        return ks_value_new_text("");
    return normalize ? quiz_normalize(ks_value_span(text)) : ks_value_retain(text);
}

static ks_value *new_choice(const struct quiz_choice *choice, bool normalize)
{
    if (!choice->explained)
        return new_text(choice->text, normalize);
    ks_member members[] = {
        {"text", new_text(choice->text, normalize)},
        {"why", new_text(choice->why, normalize)},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

/* The question as it would be stored, without the members that the game does not know. */
static ks_value *new_question(const struct quiz_question *question, bool normalize)
{
    ks_value *choices[QUIZ_CHOICES];
    for (size_t i = 0; i < QUIZ_CHOICES; i++)
        choices[i] = new_choice(&question->choices[i], normalize);
    const char *lens = normalize ? quiz_lens_name(question->lens) : NULL;
    ks_member members[] = {
        {"q", new_text(question->stem, normalize)},
        {"concept", lens ? ks_value_new_text(lens) : new_text(question->topic, false)},
        {"choices", ks_value_new_items(choices, QUIZ_CHOICES)},
        {"answer", ks_value_new_i64((int64_t)question->answer)},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

/* A question is validated after it is normalised, because that changes its length. */
static ks_status add_question(ks_value **questions, const ks_value *given, bool normalize,
                              ks_error **err)
{
    size_t position = ks_value_count(*questions);
    const ks_trail *trail = ELEMENT(MEMBER(NULL, "questions"), position);
    struct quiz_question question;
    ks_status status = quiz_question_read(given, trail, &question, err);
    if (status == KS_OK)
        status = ks_array_append(questions, new_question(&question, normalize));
    if (status == KS_OK)
        status = quiz_question_read(ks_value_at(*questions, position), trail, &question, err);
    return status == KS_OK ? quiz_question_check_storable(&question, err) : status;
}

static ks_status make_batch(const ks_value *args, ks_value **batch, ks_error **err)
{
    int64_t level = ks_value_get_i64(args, "/level", 0);
    const ks_value *given = ks_object_get(args, "questions");
    bool normalize = ks_value_get_bool(args, "/normalize", false);
    if (level == 0)
        return QUIZ_BAD_BATCH(err, MEMBER(NULL, "level"), "must be at least 1");
    if (ks_value_count(given) == 0)
        return QUIZ_BAD_BATCH(err, MEMBER(NULL, "questions"), "is empty");

    ks_value *questions = ks_value_new_array();
    ks_status status = questions ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(given); i++)
        status = add_question(&questions, ks_value_at(given, i), normalize, err);
    if (status != KS_OK) {
        ks_value_release(questions);
        return status;
    }
    ks_member members[] = {{"level", ks_value_new_i64(level)}, {"questions", questions}};
    *batch = ks_value_new_members(members, sizeof members / sizeof *members);
    return *batch ? KS_OK : KS_NO_MEMORY;
}

ks_status quiz_append_validate(void *self, ks_call *call, const ks_value *args, ks_error **err)
{
    ks_value *batch = NULL;
    ks_status status = quiz_arguments_check(args, &signature, err);
    if (status == KS_OK)
        status = make_batch(args, &batch, err);
    ks_value_release(batch);
    return status;
}

ks_status quiz_append_run(void *self, ks_call *call, const ks_value *args, ks_value **save,
                          ks_error **err)
{
    const ks_value *batches = ks_object_get(*save, QUIZ_KEY_BATCHES);
    if (batches && ks_value_kind(batches) != KS_KIND_ARRAY)
        return QUIZ_UNREADABLE(err, MEMBER(NULL, QUIZ_KEY_BATCHES), "must be an array");
    ks_value *batch = NULL;
    ks_status status = make_batch(args, &batch, err);
    return status == KS_OK ? ks_value_set(save, "/" QUIZ_KEY_BATCHES "/-", batch, err) : status;
}
