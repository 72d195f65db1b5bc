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

static const char *const choice_places[QUIZ_CHOICES] = {"/choices/0", "/choices/1", "/choices/2",
                                                        "/choices/3"};

/* A place within a question is `part` and then `member`; either may be "". */
struct place {
    const struct quiz_question *question;
    const char *part;
    const char *member;
};

#define REFUSE(place, err, format, ...)                                                            \
    ks_error_format(err, KS_INVALID, QUIZ_REASON_BAD_BATCH, "/questions/%zu%s%s " format,          \
                    (place).question->position, (place).part, (place).member, __VA_ARGS__)

static ks_status refuse(struct place place, const char *fault, ks_error **err)
{
    return REFUSE(place, err, "%s", fault);
}

static struct place member_of(const struct quiz_question *question, const char *member)
{
    return (struct place){question, "", member};
}

static struct place in_choice(const struct quiz_question *question, size_t i, const char *member)
{
    return (struct place){question, choice_places[i], question->choices[i].explained ? member : ""};
}

static bool is_text(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_TEXT;
}

static ks_status read_choices(const ks_value *choices, struct quiz_question *question,
                              ks_error **err)
{
    if (ks_value_kind(choices) != KS_KIND_ARRAY || ks_value_count(choices) != QUIZ_CHOICES)
        return refuse(member_of(question, "/choices"), "must be an array of exactly 4", err);
    for (size_t i = 0; i < QUIZ_CHOICES; i++) {
        const ks_value *value = ks_value_at(choices, i);
        struct quiz_choice *choice = &question->choices[i];
        choice->explained = ks_value_kind(value) == KS_KIND_OBJECT;
        choice->text = choice->explained ? ks_object_get(value, "text") : value;
        choice->why = ks_object_get(value, "why");
        if (!is_text(choice->text))
            return refuse(in_choice(question, i, "/text"), "must be text", err);
        if (choice->why && !is_text(choice->why))
            return refuse(in_choice(question, i, "/why"), "must be text", err);
    }
    return KS_OK;
}

ks_status quiz_question_read(const ks_value *value, size_t position, struct quiz_question *question,
                             ks_error **err)
{
    *question = (struct quiz_question){position, .stem = ks_object_get(value, "q")};
    if (ks_value_kind(value) != KS_KIND_OBJECT)
        return refuse(member_of(question, ""), "must be an object", err);
    if (!is_text(question->stem))
        return refuse(member_of(question, "/q"), "must be text", err);

    const ks_value *topic = ks_object_get(value, "concept");
    question->topic = ks_value_kind(topic) == KS_KIND_NULL ? NULL : topic;
    if (question->topic && !is_text(topic))
        return refuse(member_of(question, "/concept"), "must be text", err);
    question->lens = quiz_lens_of_concept(ks_value_span(topic));

    uint64_t answer;
    if (!ks_value_to_u64(ks_object_get(value, "answer"), &answer) || answer >= QUIZ_CHOICES)
        return refuse(member_of(question, "/answer"), "must be 0, 1, 2 or 3", err);
    question->answer = (size_t)answer;
    return read_choices(ks_object_get(value, "choices"), question, err);
}

static ks_status check_text(ks_span text, const struct box *box, struct place place, ks_error **err)
{
    size_t lines = quiz_line_count(text, box->width);
    if (lines == 0)
        return refuse(place, "is missing or blank", err);
    if (lines > box->lines)
        return REFUSE(place, err, "takes %zu lines of %zu characters, and there is room for %zu",
                      lines, box->width, box->lines);
    ks_span found = box->find_forbidden(text);
    if (found.size)
        return REFUSE(place, err, "%s: \"%.*s\"", box->forbidden, (int)found.size, found.data);
    return KS_OK;
}

static ks_status check_choice(const struct quiz_question *question, size_t i, ks_error **err)
{
    struct place place = in_choice(question, i, "/text");
    ks_span text = ks_value_span(question->choices[i].text);
    if (quiz_length(text) > choice_box.width)
        return REFUSE(place, err, "is longer than %zu characters", choice_box.width);
    ks_span trimmed = quiz_trim(text);
    for (size_t j = 0; j < i; j++)
        if (quiz_same_but_for_case(trimmed, quiz_trim(ks_value_span(question->choices[j].text))))
            return REFUSE(place, err, "repeats choice %zu", j);
    return check_text(text, &choice_box, place, err);
}

static ks_status check_well_formed(const struct quiz_question *question, ks_error **err)
{
    ks_span stem = ks_value_span(question->stem);
    ks_status status = check_text(stem, &stem_box, member_of(question, "/q"), err);
    for (size_t i = 0; status == KS_OK && i < QUIZ_CHOICES; i++)
        status = check_choice(question, i, err);
    return status;
}

static ks_status check_why(const struct quiz_question *question, size_t i, ks_error **err)
{
    struct place place = in_choice(question, i, "/why");
    if (!question->choices[i].explained)
        return refuse(place, "must be an object with \"text\" and \"why\"", err);
    return check_text(ks_value_span(question->choices[i].why), &why_box, place, err);
}

static ks_status check_complete(const struct quiz_question *question, ks_error **err)
{
    if (question->lens == QUIZ_NO_LENS)
        return refuse(member_of(question, "/concept"), "must be " QUIZ_LENS_LIST, err);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < QUIZ_CHOICES; i++)
        status = check_why(question, i, err);
    return status;
}

static ks_status check_ascii(const ks_value *value, struct place place, ks_error **err)
{
    ks_span text = ks_value_span(value);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return REFUSE(place, err, "must be printable ASCII, and character %zu is not", i + 1);
    return KS_OK;
}

ks_status quiz_question_check_storable(const struct quiz_question *question, ks_error **err)
{
    ks_status status = check_ascii(question->stem, member_of(question, "/q"), err);
    for (size_t i = 0; status == KS_OK && i < QUIZ_CHOICES; i++) {
        status = check_ascii(question->choices[i].text, in_choice(question, i, "/text"), err);
        if (status == KS_OK)
            status = check_ascii(question->choices[i].why, in_choice(question, i, "/why"), err);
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
           quiz_question_read(value, 0, question, NULL) == KS_OK &&
           check_well_formed(question, NULL) == KS_OK &&
           (is_plain(question) || check_complete(question, NULL) == KS_OK);
}
