#include "progress.h"

#include "mastery.h"
#include "stored.h"

static bool is_text(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_TEXT;
}

static bool is_u32(const ks_value *value)
{
    uint64_t count;
    return quiz_stored_count(value, UINT32_MAX, &count);
}

static bool is_u64(const ks_value *value)
{
    uint64_t count;
    return quiz_stored_count(value, UINT64_MAX, &count);
}

static const struct part {
    const char *name;
    ks_kind kind;
    bool written_empty;
    bool (*accepts)(const ks_value *entry);
    const char *expected;
} parts[QUIZ_PARTS] = {
    [QUIZ_ANSWERED] = {"answered_questions", KS_KIND_ARRAY, true, is_text, "text"},
    [QUIZ_MISSED] = {"missed_questions", KS_KIND_ARRAY, true, is_text, "text"},
    [QUIZ_RELEARNED] = {"relearned_questions", KS_KIND_ARRAY, true, is_text, "text"},
    [QUIZ_PEEKED] = {"peeked_questions", KS_KIND_ARRAY, false, is_text, "text"},
    [QUIZ_ATTEMPTS] = {"question_attempts", KS_KIND_OBJECT, false, is_u32,
                       "an integer from 0 to 4294967295"},
    [QUIZ_PICK_INDEXES] = {"missed_picks", KS_KIND_OBJECT, false, is_u64,
                           "an integer of at least 0"},
    [QUIZ_PICK_TEXTS] = {"missed_pick_choices", KS_KIND_OBJECT, false, is_text, "text"},
    [QUIZ_MASTERY] = {"mastery", KS_KIND_OBJECT, true},
};

static ks_status check_part(const struct part *part, const ks_trail *trail, const ks_value *stored,
                            ks_error **err)
{
    if (stored && ks_value_kind(stored) != part->kind)
        return QUIZ_UNREADABLE(err, trail, "must be an %s", ks_kind_name(part->kind));
    if (part == &parts[QUIZ_MASTERY])
        return quiz_mastery_check(trail, stored, err);
    for (size_t i = 0, count = ks_value_count(stored); i < count; i++) {
        if (!part->accepts(ks_value_at(stored, i))) {
            ks_trail entry = ks_trail_child(trail, stored, i);
            return QUIZ_UNREADABLE(err, &entry, "must be %s", part->expected);
        }
    }
    return KS_OK;
}

ks_status quiz_progress_check(const ks_value *save, ks_error **err)
{
    const ks_trail *trail = MEMBER(NULL, QUIZ_KEY_PROGRESS);
    const ks_value *stored = ks_object_get(save, QUIZ_KEY_PROGRESS);
    if (stored && ks_value_kind(stored) != KS_KIND_OBJECT)
        return QUIZ_UNREADABLE(err, trail, "must be an object");
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < QUIZ_PARTS; i++)
        status = check_part(&parts[i], MEMBER(trail, parts[i].name),
                            ks_object_get(stored, parts[i].name), err);
    return status;
}

static ks_value *retain_or_empty(const ks_value *stored, ks_kind kind)
{
    if (stored)
        return ks_value_retain(stored);
    return kind == KS_KIND_ARRAY ? ks_value_new_array() : ks_value_new_object();
}

ks_status quiz_progress_read(const ks_value *save, struct quiz_progress *progress, ks_error **err)
{
    *progress = (struct quiz_progress){0};
    const ks_value *stored = ks_object_get(save, QUIZ_KEY_PROGRESS);
    ks_status status = quiz_progress_check(save, err);
    for (size_t i = 0; status == KS_OK && i < QUIZ_PARTS; i++) {
        progress->parts[i] = retain_or_empty(ks_object_get(stored, parts[i].name), parts[i].kind);
        if (!progress->parts[i])
            status = KS_NO_MEMORY;
    }
    return status;
}

static ks_status write_part(ks_value **stored, const struct part *part, const ks_value *value)
{
    if (part->written_empty || ks_value_count(value) > 0)
        return ks_object_put(stored, part->name, ks_value_retain(value));
    ks_status status = ks_object_remove(stored, part->name);
    return status == KS_MISSING ? KS_OK : status;
}

ks_status quiz_progress_write(struct quiz_progress *progress, ks_value **save)
{
    ks_value *stored = retain_or_empty(ks_object_get(*save, QUIZ_KEY_PROGRESS), KS_KIND_OBJECT);
    ks_status status =
        stored ? quiz_mastery_complete(&progress->parts[QUIZ_MASTERY]) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < QUIZ_PARTS; i++)
        status = write_part(&stored, &parts[i], progress->parts[i]);
    if (status == KS_OK)
        return ks_object_put(save, QUIZ_KEY_PROGRESS, stored);
    ks_value_release(stored);
    return status;
}

void quiz_progress_free(struct quiz_progress *progress)
{
    for (size_t i = 0; i < QUIZ_PARTS; i++)
        ks_value_release(progress->parts[i]);
}

uint32_t quiz_progress_attempts(const struct quiz_progress *progress, ks_span identity, bool fresh)
{
    uint64_t attempts = 0;
    ks_value_to_u64(ks_object_get_span(progress->parts[QUIZ_ATTEMPTS], identity), &attempts);
    return attempts || fresh ? (uint32_t)attempts : 1;
}
