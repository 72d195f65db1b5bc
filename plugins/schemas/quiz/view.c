/* The view: what the game derives at a launch, in one walk over the batches. */
#include "actions.h"
#include "arguments.h"
#include "mastery.h"
#include "progress.h"
#include "question.h"
#include "stored.h"
#include "text.h"

#include "common/fnv.h"

#include <keepsake/compare.h>

#include <stdlib.h>

/* Further bits of a quiz_standing. */
enum { ANSWERED_SINCE_LAUNCH = 1 << QUIZ_LISTS, WALKED = 2 << QUIZ_LISTS };

/* A batch that still has questions to ask, as a range of the walk's `queued`. */
struct batch {
    uint32_t level;
    size_t start;
    size_t end;
};

struct walk {
    struct quiz_progress progress;
    ks_value *standings; /* By identity. */
    ks_value *queued;    /* In the order of the walk. */
    ks_value *journal;
    ks_buffer batches; /* Of struct batch. */
    bool outstanding[QUIZ_NO_LENS + 1];
    ks_buffer identity; /* Of the stem last marked. */
};

static bool holds_only_text(const ks_value *array)
{
    for (size_t i = 0; i < ks_value_count(array); i++)
        if (ks_value_kind(ks_value_at(array, i)) != KS_KIND_TEXT)
            return false;
    return true;
}

static const struct quiz_signature signature = {
    "",
    {{"answered", KS_KIND_ARRAY, false, "an array of the questions' texts", holds_only_text}},
};

/* Add `bits` to the standing of `stem`, and give what it was before. */
static ks_status mark(struct walk *walk, const ks_value *stem, unsigned bits, quiz_standing *before)
{
    if (quiz_identify(ks_value_span(stem), &walk->identity) != KS_OK)
        return KS_NO_MEMORY;
    ks_span identity = ks_buffer_span(&walk->identity);
    uint64_t standing = 0;
    ks_value_to_u64(ks_object_get_span(walk->standings, identity), &standing);
    *before = (quiz_standing)standing;
    return ks_object_put_span(&walk->standings, identity, ks_value_new_u64(standing | bits));
}

static ks_status mark_all(struct walk *walk, const ks_value *stems, unsigned bits)
{
    ks_status status = KS_OK;
    quiz_standing before;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(stems); i++)
        status = mark(walk, ks_value_at(stems, i), bits, &before);
    return status;
}

static ks_value *new_concept(enum quiz_lens lens)
{
    return lens == QUIZ_NO_LENS ? ks_value_new_null() : ks_value_new_text(quiz_lens_name(lens));
}

/* The identity picks one of the 24 orders, and each attempt turns it by one slot. */
static ks_value *new_order(ks_span identity, uint32_t attempt)
{
    static const char orders[24][QUIZ_CHOICES + 1] = {
        "0123", "0132", "0213", "0231", "0312", "0321", "1023", "1032",
        "1203", "1230", "1302", "1320", "2013", "2031", "2103", "2130",
        "2301", "2310", "3012", "3021", "3102", "3120", "3201", "3210",
    };
    const char *order = orders[fnv_extend(FNV_START, identity) % 24];
    ks_value *slots[QUIZ_CHOICES];
    for (uint64_t slot = 0; slot < QUIZ_CHOICES; slot++)
        slots[slot] = ks_value_new_i64(order[(slot + attempt) % QUIZ_CHOICES] - '0');
    return ks_value_new_items(slots, QUIZ_CHOICES);
}

static const char *review_of(quiz_standing standing)
{
    if (!quiz_is_due(standing))
        return "fresh";
    return standing & ANSWERED_SINCE_LAUNCH ? "retry" : "spaced";
}

static ks_value *new_queue_entry(const struct walk *walk, const struct quiz_question *question,
                                 quiz_standing standing)
{
    ks_span identity = ks_buffer_span(&walk->identity);
    uint32_t attempt = quiz_progress_attempts(&walk->progress, identity, !quiz_is_due(standing));
    ks_value *texts[QUIZ_CHOICES], *whys[QUIZ_CHOICES];
    for (size_t i = 0; i < QUIZ_CHOICES; i++) {
        texts[i] = ks_value_retain(question->choices[i].text);
        whys[i] = ks_value_retain(question->choices[i].why);
    }
    ks_member members[] = {
        {"question", ks_value_retain(question->stem)},
        {"concept", new_concept(question->lens)},
        {"choices", ks_value_new_items(texts, QUIZ_CHOICES)},
        {"rationales", ks_value_new_items(whys, whys[0] ? QUIZ_CHOICES : 0)},
        {"answer", ks_value_new_i64((int64_t)question->answer)},
        {"review", ks_value_new_text(review_of(standing))},
        {"attempt", ks_value_new_i64(attempt)},
        {"order", new_order(identity, attempt)},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

/* The text is tried first: another batch may have had the same choices in another order. */
static uint64_t find_pick(const struct walk *walk, const struct quiz_question *question)
{
    ks_span identity = ks_buffer_span(&walk->identity);
    const ks_value *text = ks_object_get_span(walk->progress.parts[QUIZ_PICK_TEXTS], identity);
    for (size_t i = 0; i < QUIZ_CHOICES; i++)
        if (ks_value_equal(text, question->choices[i].text, KS_EQUAL_DEFAULT))
            return i;
    uint64_t index = QUIZ_CHOICES;
    ks_value_to_u64(ks_object_get_span(walk->progress.parts[QUIZ_PICK_INDEXES], identity), &index);
    return index;
}

static ks_value *new_pick(const struct walk *walk, const struct quiz_question *question)
{
    uint64_t index = find_pick(walk, question);
    if (index >= QUIZ_CHOICES || index == question->answer)
        return ks_value_new_null();
    const struct quiz_choice *choice = &question->choices[index];
    ks_member members[] = {
        {"text", ks_value_retain(choice->text)},
        {"why", ks_value_new_text_span(quiz_trim(ks_value_span(choice->why)))},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

static ks_value *new_journal_entry(const struct walk *walk, const struct quiz_question *question,
                                   quiz_standing standing)
{
    const struct quiz_choice *right = &question->choices[question->answer];
    bool due = quiz_is_due(standing);
    bool missed = quiz_is_in(standing, QUIZ_MISSED);
    ks_member members[] = {
        {"question", ks_value_retain(question->stem)},
        {"concept", new_concept(question->lens)},
        {"answer_text", ks_value_retain(right->text)},
        {"rationale", right->why ? ks_value_retain(right->why) : ks_value_new_text("")},
        {"outstanding", ks_value_new_bool(missed)},
        {"spaced_check", ks_value_new_bool(due && !missed)},
        {"peeked", ks_value_new_bool(due && quiz_is_in(standing, QUIZ_PEEKED))},
        {"pick", new_pick(walk, question)},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

static ks_status walk_question(struct walk *walk, const ks_value *stored)
{
    struct quiz_question question;
    if (!quiz_question_load(stored, &question))
        return KS_OK;
    quiz_standing standing;
    ks_status status = mark(walk, question.stem, WALKED, &standing);
    if (status != KS_OK || standing & WALKED)
        return status;

    walk->outstanding[question.lens] |= quiz_is_in(standing, QUIZ_MISSED);
    if (quiz_is_due(standing) || quiz_is_retired(standing))
        status = ks_array_append(&walk->journal, new_journal_entry(walk, &question, standing));
    if (status == KS_OK && !quiz_is_retired(standing))
        status = ks_array_append(&walk->queued, new_queue_entry(walk, &question, standing));
    return status;
}

static ks_status walk_batch(struct walk *walk, const ks_value *stored)
{
    const ks_value *questions = ks_object_get(stored, "questions");
    uint64_t level;
    if (!quiz_stored_count(ks_object_get(stored, "level"), UINT32_MAX, &level) || level == 0 ||
        ks_value_kind(questions) != KS_KIND_ARRAY)
        return KS_OK;

    struct batch batch = {(uint32_t)level, .start = ks_value_count(walk->queued)};
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(questions); i++)
        status = walk_question(walk, ks_value_at(questions, i));
    batch.end = ks_value_count(walk->queued);
    if (status == KS_OK && batch.end > batch.start)
        status = ks_buffer_append(&walk->batches, &batch, sizeof batch);
    return status;
}

static ks_status walk_batches(struct walk *walk, const ks_value *batches)
{
    size_t count = ks_value_kind(batches) == KS_KIND_ARRAY ? ks_value_count(batches) : 0;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = walk_batch(walk, ks_value_at(batches, i));
    return status;
}

static ks_status walk_begin(struct walk *walk, const ks_value *save, const ks_value *answered)
{
    *walk = (struct walk){
        .standings = ks_value_new_object(),
        .queued = ks_value_new_array(),
        .journal = ks_value_new_array(),
    };
    bool readable = quiz_progress_check(save, NULL) == KS_OK;
    ks_status status = quiz_progress_read(readable ? save : NULL, &walk->progress, NULL);
    if (!walk->standings || !walk->queued || !walk->journal)
        return KS_NO_MEMORY;
    for (enum quiz_part list = 0; status == KS_OK && list < QUIZ_LISTS; list++)
        status = mark_all(walk, walk->progress.parts[list], 1U << list);
    return status == KS_OK ? mark_all(walk, answered, ANSWERED_SINCE_LAUNCH) : status;
}

static void walk_end(struct walk *walk)
{
    quiz_progress_free(&walk->progress);
    ks_value_release(walk->standings);
    ks_value_release(walk->queued);
    ks_value_release(walk->journal);
    ks_buffer_free(&walk->batches);
    ks_buffer_free(&walk->identity);
}

/* By level, and then as they were stored. */
static int compare_batches(const void *first, const void *second)
{
    const struct batch *a = first, *b = second;
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static ks_status enqueue(ks_value **view, const struct walk *walk, const struct batch *batch)
{
    ks_status status = ks_value_set_i64(view, "/batch_levels/-", batch->level, NULL);
    for (size_t i = batch->start; status == KS_OK && i < batch->end; i++)
        status =
            ks_value_set(view, "/queue/-", ks_value_retain(ks_value_at(walk->queued, i)), NULL);
    int64_t end = (int64_t)ks_value_count(ks_object_get(*view, "queue"));
    return status == KS_OK ? ks_value_set_i64(view, "/batch_ends/-", end, NULL) : status;
}

static ks_status make_view(struct walk *walk, ks_value **view)
{
    ks_member members[] = {
        {"queue", ks_value_new_array()},
        {"batch_ends", ks_value_new_array()},
        {"batch_levels", ks_value_new_array()},
        {"journal", ks_value_retain(walk->journal)},
        {"mastery", quiz_mastery_view(walk->progress.parts[QUIZ_MASTERY], walk->outstanding)},
        {"attempts", ks_value_retain(walk->progress.parts[QUIZ_ATTEMPTS])},
    };
    *view = ks_value_new_members(members, sizeof members / sizeof *members);
    ks_status status = *view ? KS_OK : KS_NO_MEMORY;

    struct batch *batches = (void *)walk->batches.data;
    size_t count = walk->batches.size / sizeof *batches;
    if (count > 1)
        qsort(batches, count, sizeof *batches, compare_batches);
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = enqueue(view, walk, &batches[i]);
    if (status != KS_OK) {
        ks_value_release(*view);
        *view = NULL;
    }
    return status;
}

ks_status quiz_view(void *self, ks_call *call, const ks_value *args, const ks_value *save,
                    ks_value **view, ks_error **err)
{
    ks_status status = quiz_arguments_check(args, &signature, err);
    if (status != KS_OK)
        return status;
    struct walk walk;
    status = walk_begin(&walk, save, ks_object_get(args, "answered"));
    if (status == KS_OK)
        status = walk_batches(&walk, ks_object_get(save, QUIZ_KEY_OLD_BATCHES));
    if (status == KS_OK)
        status = walk_batches(&walk, ks_object_get(save, QUIZ_KEY_BATCHES));
    if (status == KS_OK)
        status = make_view(&walk, view);
    walk_end(&walk);
    return status;
}
