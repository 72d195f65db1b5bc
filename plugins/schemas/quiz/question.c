#include "question.h"

#include "stored.h"
#include "text.h"
#include "trivia.h"

/* The room that one text of a question has on the screen, and what it must not say. */
struct box {
    size_t lines;
    size_t width;
    ks_span (*find_forbidden)(ks_span text);
    const char *forbidden;
};

static const struct box stem_box = {4, 31, quiz_find_trivia, "is trivia"};
static const struct box choice_box = {1, 31, quiz_find_trivia, "is trivia"};
static const struct box why_box = {3, 34, quiz_find_location, "cites a location"};

/* The trail to the choice `i`, or to its member `name` if the choice is an object. */
#define CHOICE(question, i) ELEMENT(MEMBER((question)->trail, "choices"), i)
#define IN_CHOICE(question, i, name)                                                               \
    ((question)->choices[i].explained ? MEMBER(CHOICE(question, i), name) : CHOICE(question, i))

static bool is_text(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_TEXT;
}

static ks_status read_choices(const ks_value *choices, struct quiz_question *question,
                              ks_error **err)
{
    if (ks_value_kind(choices) != KS_KIND_ARRAY || ks_value_count(choices) != QUIZ_CHOICES)
        return QUIZ_BAD_BATCH(err, MEMBER(question->trail, "choices"),
                              "must be an array of exactly 4");
    for (size_t i = 0; i < QUIZ_CHOICES; i++) {
        const ks_value *value = ks_value_at(choices, i);
        struct quiz_choice *choice = &question->choices[i];
        choice->explained = ks_value_kind(value) == KS_KIND_OBJECT;
        choice->text = choice->explained ? ks_object_get(value, "text") : value;
        choice->why = ks_object_get(value, "why");
        if (!is_text(choice->text))
            return QUIZ_BAD_BATCH(err, IN_CHOICE(question, i, "text"), "must be text");
        if (choice->why && !is_text(choice->why))
            return QUIZ_BAD_BATCH(err, IN_CHOICE(question, i, "why"), "must be text");
    }
    return KS_OK;
}

ks_status quiz_question_read(const ks_value *value, const ks_trail *trail,
                             struct quiz_question *question, ks_error **err)
{
    *question = (struct quiz_question){trail, .stem = ks_object_get(value, "q")};
    if (ks_value_kind(value) != KS_KIND_OBJECT)
        return QUIZ_BAD_BATCH(err, trail, "must be an object");
    if (!is_text(question->stem))
        return QUIZ_BAD_BATCH(err, MEMBER(question->trail, "q"), "must be text");

    const ks_value *topic = ks_object_get(value, "concept");
    question->topic = ks_value_kind(topic) == KS_KIND_NULL ? NULL : topic;
    if (question->topic && !is_text(topic))
        return QUIZ_BAD_BATCH(err, MEMBER(question->trail, "concept"), "must be text");
    question->lens = quiz_lens_of_concept(ks_value_span(topic));

    uint64_t answer;
    if (!ks_value_to_u64(ks_object_get(value, "answer"), &answer) || answer >= QUIZ_CHOICES)
        return QUIZ_BAD_BATCH(err, MEMBER(question->trail, "answer"), "must be 0, 1, 2 or 3");
    question->answer = (size_t)answer;
    return read_choices(ks_object_get(value, "choices"), question, err);
}

static ks_status check_text(ks_span text, const struct box *box, const ks_trail *trail,
                            ks_error **err)
{
    size_t lines = quiz_line_count(text, box->width);
    if (lines == 0)
        return QUIZ_BAD_BATCH(err, trail, "is missing or blank");
    if (lines > box->lines)
        return QUIZ_BAD_BATCH(err, trail,
                              "takes %zu lines of %zu characters, and there is room for %zu", lines,
                              box->width, box->lines);
    ks_span found = box->find_forbidden(text);
    if (found.size)
        return QUIZ_BAD_BATCH(err, trail, "%s: \"%.*s\"", box->forbidden, (int)found.size,
                              found.data);
    return KS_OK;
}

static ks_status check_choice(const struct quiz_question *question, size_t i, ks_error **err)
{
    const ks_trail *trail = IN_CHOICE(question, i, "text");
    ks_span text = ks_value_span(question->choices[i].text);
    if (quiz_length(text) > choice_box.width)
        return QUIZ_BAD_BATCH(err, trail, "is longer than %zu characters", choice_box.width);
    ks_span trimmed = quiz_trim(text);
    for (size_t j = 0; j < i; j++)
        if (quiz_same_but_for_case(trimmed, quiz_trim(ks_value_span(question->choices[j].text))))
            return QUIZ_BAD_BATCH(err, trail, "repeats choice %zu", j);
    return check_text(text, &choice_box, trail, err);
}

static ks_status check_well_formed(const struct quiz_question *question, ks_error **err)
{
    ks_span stem = ks_value_span(question->stem);
    ks_status status = check_text(stem, &stem_box, MEMBER(question->trail, "q"), err);
    for (size_t i = 0; status == KS_OK && i < QUIZ_CHOICES; i++)
        status = check_choice(question, i, err);
    return status;
}

static ks_status check_why(const struct quiz_question *question, size_t i, ks_error **err)
{
    const ks_trail *trail = IN_CHOICE(question, i, "why");
    if (!question->choices[i].explained)
        return QUIZ_BAD_BATCH(err, trail, "must be an object with \"text\" and \"why\"");
    return check_text(ks_value_span(question->choices[i].why), &why_box, trail, err);
}

static ks_status check_complete(const struct quiz_question *question, ks_error **err)
{
    if (question->lens == QUIZ_NO_LENS)
        return QUIZ_BAD_BATCH(err, MEMBER(question->trail, "concept"), "must be " QUIZ_LENS_LIST);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < QUIZ_CHOICES; i++)
        status = check_why(question, i, err);
    return status;
}

static ks_status check_ascii(const ks_value *value, const ks_trail *trail, ks_error **err)
{
    ks_span text = ks_value_span(value);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return QUIZ_BAD_BATCH(err, trail, "must be printable ASCII, and character %zu is not",
                                  i + 1);
    return KS_OK;
}

ks_status quiz_question_check_storable(const struct quiz_question *question, ks_error **err)
{
    ks_status status = check_ascii(question->stem, MEMBER(question->trail, "q"), err);
    for (size_t i = 0; status == KS_OK && i < QUIZ_CHOICES; i++) {
        status = check_ascii(question->choices[i].text, IN_CHOICE(question, i, "text"), err);
        if (status == KS_OK)
            status = check_ascii(question->choices[i].why, IN_CHOICE(question, i, "why"), err);
    }
    if (status == KS_OK)
        status = check_well_formed(question, err);
    return status == KS_OK ? check_complete(question, err) : status;
}

/* The game still plays bare choices, although it will not store any more of them. */
static bool is_plain(const struct quiz_question *question)
{
    for (size_t i = 0; i < QUIZ_CHOICES; i++)
        if (question->choices[i].explained)
            return false;
    return !question->topic || question->lens != QUIZ_NO_LENS;
}

bool quiz_question_load(const ks_value *value, struct quiz_question *question)
{
    uint64_t answer;
    return quiz_stored_count(ks_object_get(value, "answer"), UINT64_MAX, &answer) &&
           quiz_question_read(value, NULL, question, NULL) == KS_OK &&
           check_well_formed(question, NULL) == KS_OK &&
           (is_plain(question) || check_complete(question, NULL) == KS_OK);
}
