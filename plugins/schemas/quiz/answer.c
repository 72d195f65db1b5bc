/* The actions `answer` and `reveal`. */
#include "actions.h"
#include "arguments.h"
#include "mastery.h"
#include "progress.h"
#include "text.h"

enum review { FRESH, RETRY, SPACED, REVIEWS };

/* The question that an action is about, and the progress that it changes. */
struct subject {
    const ks_value *stem;
    ks_span identity;
    quiz_standing standing; /* Before the action. */
    struct quiz_progress progress;
};

typedef ks_status change_fn(struct subject *subject, const ks_value *args);

/* REVIEWS if `arg` names none. */
static enum review review_of(const ks_value *arg)
{
    static const char *const names[REVIEWS] = {"fresh", "retry", "spaced"};
    enum review review = FRESH;
    while (arg && review < REVIEWS &&
           ks_span_compare(ks_value_span(arg), ks_span_of(names[review])) != 0)
        review++;
    return review;
}

static bool is_review(const ks_value *arg)
{
    return review_of(arg) != REVIEWS;
}

static bool is_lens_or_null(const ks_value *arg)
{
    return ks_value_kind(arg) == KS_KIND_NULL ||
           quiz_lens_named(ks_value_span(arg)) != QUIZ_NO_LENS;
}

static bool is_index(const ks_value *arg)
{
    uint64_t index;
    return ks_value_to_u64(arg, &index);
}

static const struct quiz_signature answer_signature = {
    "",
    {
        {"question", KS_KIND_TEXT, true, "the question's text"},
        {"correct", KS_KIND_BOOL, true, "true or false"},
        {"concept", KS_KIND_TEXT | KS_KIND_NULL, false, "null, " QUIZ_LENS_LIST, is_lens_or_null},
        {"peeked", KS_KIND_BOOL, false, "true or false"},
        {"review", KS_KIND_TEXT, false, "fresh, retry or spaced", is_review},
        {"pick", KS_KIND_OBJECT | KS_KIND_NULL, false, "null, or an object with index and text"},
    },
};

static const struct quiz_signature pick_signature = {
    "pick/",
    {
        {"index", KS_KINDS_NUMBER, true, "the choice's position, from 0", is_index},
        {"text", KS_KIND_TEXT, true, "the choice's text"},
    },
};

static const struct quiz_signature reveal_signature = {
    "",
    {{"question", KS_KIND_TEXT, true, "the question's text"}},
};

static bool is_match(const struct subject *subject, const ks_value *stem)
{
    return quiz_has_identity(ks_value_span(stem), subject->identity);
}

static quiz_standing find_standing(const struct subject *subject)
{
    quiz_standing standing = 0;
    for (enum quiz_part list = 0; list < QUIZ_LISTS; list++) {
        const ks_value *stems = subject->progress.parts[list];
        for (size_t i = 0; !quiz_is_in(standing, list) && i < ks_value_count(stems); i++)
            if (is_match(subject, ks_value_at(stems, i)))
                standing |= 1U << list;
    }
    return standing;
}

static ks_status join(struct subject *subject, enum quiz_part list)
{
    if (quiz_is_in(subject->standing, list))
        return KS_OK;
    return ks_array_append(&subject->progress.parts[list], ks_value_retain(subject->stem));
}

/* The list is rebuilt in one pass, because it may hold the stem any number of times. */
static ks_status leave(struct subject *subject, enum quiz_part list)
{
    if (!quiz_is_in(subject->standing, list))
        return KS_OK;
    ks_value *stems = subject->progress.parts[list];
    ks_value **others = &subject->progress.parts[list];
    *others = ks_value_new_array();
    ks_status status = *others ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(stems); i++)
        if (!is_match(subject, ks_value_at(stems, i)))
            status = ks_array_append(others, ks_value_retain(ks_value_at(stems, i)));
    ks_value_release(stems);
    return status;
}

static ks_status note(struct subject *subject, enum quiz_part map, ks_value *entry)
{
    return ks_object_put_span(&subject->progress.parts[map], subject->identity, entry);
}

static ks_status note_pick(struct subject *subject, const ks_value *pick)
{
    if (ks_value_kind(pick) != KS_KIND_OBJECT)
        return KS_OK;
    ks_value *index = ks_value_new_u64(ks_value_get_u64(pick, "/index", 0));
    ks_status status = note(subject, QUIZ_PICK_INDEXES, index);
    if (status != KS_OK)
        return status;
    return note(subject, QUIZ_PICK_TEXTS, ks_value_retain(ks_object_get(pick, "text")));
}

static ks_status count_attempt(struct subject *subject, enum review review)
{
    uint32_t attempts =
        quiz_progress_attempts(&subject->progress, subject->identity, review == FRESH);
    return note(subject, QUIZ_ATTEMPTS, ks_value_new_u64(attempts + (attempts < UINT32_MAX)));
}

static ks_status forget_attempts(struct subject *subject)
{
    ks_status status =
        ks_object_remove_span(&subject->progress.parts[QUIZ_ATTEMPTS], subject->identity);
    return status == KS_MISSING ? KS_OK : status;
}

static ks_status move(struct subject *subject, enum quiz_outcome outcome, enum review review)
{
    static const enum quiz_part targets[QUIZ_OUTCOMES] = {
        [QUIZ_OUTCOME_FIRST_TRY] = QUIZ_ANSWERED,
        [QUIZ_OUTCOME_REDEEMED] = QUIZ_ANSWERED,
        [QUIZ_OUTCOME_MISSED] = QUIZ_MISSED,
        [QUIZ_OUTCOME_RELEARNED] = QUIZ_RELEARNED,
    };
    enum quiz_part target = targets[outcome];
    ks_status status = KS_OK;
    for (enum quiz_part list = QUIZ_ANSWERED; status == KS_OK && list <= QUIZ_RELEARNED; list++)
        status = list == target ? join(subject, list) : leave(subject, list);
    if (status != KS_OK)
        return status;
    return target == QUIZ_ANSWERED ? forget_attempts(subject) : count_attempt(subject, review);
}

static enum quiz_outcome outcome_of(const ks_value *args, enum review review)
{
    if (!ks_value_get_bool(args, "/correct", false))
        return QUIZ_OUTCOME_MISSED;
    if (review == RETRY || ks_value_get_bool(args, "/peeked", false))
        return QUIZ_OUTCOME_RELEARNED;
    return review == FRESH ? QUIZ_OUTCOME_FIRST_TRY : QUIZ_OUTCOME_REDEEMED;
}

static ks_status answer(struct subject *subject, const ks_value *args)
{
    enum review review = review_of(ks_object_get(args, "review"));
    enum quiz_outcome outcome = outcome_of(args, review);
    enum quiz_lens lens = quiz_lens_named(ks_value_span(ks_object_get(args, "concept")));
    bool stays_retired = outcome == QUIZ_OUTCOME_RELEARNED && quiz_is_retired(subject->standing);

    ks_status status = leave(subject, QUIZ_PEEKED);
    if (status == KS_OK && outcome == QUIZ_OUTCOME_MISSED)
        status = note_pick(subject, ks_object_get(args, "pick"));
    if (status == KS_OK && !stays_retired)
        status = move(subject, outcome, review);
    if (status == KS_OK && lens != QUIZ_NO_LENS)
        status = quiz_mastery_count(&subject->progress.parts[QUIZ_MASTERY], lens, outcome);
    return status;
}

static ks_status reveal(struct subject *subject, const ks_value *args)
{
    return quiz_is_due(subject->standing) ? join(subject, QUIZ_PEEKED) : KS_OK;
}

/* Progress is written back even for a blank question, which is what the game does. */
static ks_status update(change_fn *change, const ks_value *args, ks_value **save, ks_error **err)
{
    struct subject subject = {.stem = ks_object_get(args, "question")};
    ks_buffer identity = {0};
    ks_status status = quiz_progress_read(*save, &subject.progress, err);
    if (status == KS_OK)
        status = quiz_identify(ks_value_span(subject.stem), &identity);
    if (status == KS_OK && identity.size > 0) {
        subject.identity = ks_buffer_span(&identity);
        subject.standing = find_standing(&subject);
        status = change(&subject, args);
    }
    if (status == KS_OK)
        status = quiz_progress_write(&subject.progress, save);
    ks_buffer_free(&identity);
    quiz_progress_free(&subject.progress);
    return status;
}

ks_status quiz_answer_validate(void *self, ks_call *call, const ks_value *args, ks_error **err)
{
    const ks_value *pick = ks_object_get(args, "pick");
    ks_status status = quiz_arguments_check(args, &answer_signature, err);
    if (status == KS_OK && ks_value_kind(pick) == KS_KIND_OBJECT)
        status = quiz_arguments_check(pick, &pick_signature, err);
    return status;
}

ks_status quiz_answer_run(void *self, ks_call *call, const ks_value *args, ks_value **save,
                          ks_error **err)
{
    return update(answer, args, save, err);
}

ks_status quiz_reveal_validate(void *self, ks_call *call, const ks_value *args, ks_error **err)
{
    return quiz_arguments_check(args, &reveal_signature, err);
}

ks_status quiz_reveal_run(void *self, ks_call *call, const ks_value *args, ks_value **save,
                          ks_error **err)
{
    return update(reveal, args, save, err);
}
