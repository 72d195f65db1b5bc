#include "mastery.h"

#include "stored.h"

#include <inttypes.h>

/* A record has a counter for each outcome, and then the latest grades as bits, newest lowest. */
enum { RECENT = QUIZ_OUTCOMES, RECENT_LEN, FIELDS };
enum { GRADES_KEPT = 8, GRADES_COUNTED = 5 };

static const struct {
    const char *name;
    uint32_t most;
} fields[FIELDS] = {
    [QUIZ_OUTCOME_FIRST_TRY] = {"first_try", UINT32_MAX},
    [QUIZ_OUTCOME_REDEEMED] = {"redeemed", UINT32_MAX},
    [QUIZ_OUTCOME_MISSED] = {"missed", UINT32_MAX},
    [QUIZ_OUTCOME_RELEARNED] = {"relearned", UINT32_MAX},
    [RECENT] = {"recent", UINT8_MAX},
    [RECENT_LEN] = {"recent_len", UINT8_MAX},
};

struct record {
    uint64_t field[FIELDS];
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static ks_status check_record(const ks_trail *trail, const ks_value *stored, ks_error **err)
{
    if (quiz_lens_named(trail->key) == QUIZ_NO_LENS)
        return QUIZ_UNREADABLE(err, trail->parent, "has \"%s\", which is not " QUIZ_LENS_LIST,
                               trail->key.data);
    if (ks_value_kind(stored) != KS_KIND_OBJECT)
        return QUIZ_UNREADABLE(err, trail, "must be an object");
    for (size_t i = 0; i < FIELDS; i++) {
        const ks_value *value = ks_object_get(stored, fields[i].name);
        uint64_t count;
        if (value && !quiz_stored_count(value, fields[i].most, &count))
            return QUIZ_UNREADABLE(err, MEMBER(trail, fields[i].name),
                                   "must be an integer from 0 to %" PRIu32, fields[i].most);
    }
    return KS_OK;
}

ks_status quiz_mastery_check(const ks_trail *trail, const ks_value *mastery, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(mastery); i++) {
        ks_trail lens = ks_trail_child(trail, mastery, i);
        status = check_record(&lens, ks_value_at(mastery, i), err);
    }
    return status;
}

static struct record read_record(const ks_value *stored)
{
    struct record record = {0};
    for (size_t i = 0; i < FIELDS; i++)
        ks_value_to_u64(ks_object_get(stored, fields[i].name), &record.field[i]);
    return record;
}

/* Fields are set one by one, so that the record's unknown members stay. */
static ks_status write_record(ks_value **mastery, const char *lens, const struct record *record)
{
    const ks_value *stored = ks_object_get(*mastery, lens);
    ks_value *written = stored ? ks_value_retain(stored) : ks_value_new_object();
    ks_status status = written ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < FIELDS; i++)
        status =
            ks_object_put(&written, fields[i].name, ks_value_new_i64((int64_t)record->field[i]));
    if (status == KS_OK)
        return ks_object_put(mastery, lens, written);
    ks_value_release(written);
    return status;
}

ks_status quiz_mastery_complete(ks_value **mastery)
{
    ks_status status = KS_OK;
    for (enum quiz_lens lens = 0; status == KS_OK && lens < QUIZ_NO_LENS; lens++) {
        const ks_value *stored = ks_object_get(*mastery, quiz_lens_name(lens));
        struct record record = read_record(stored);
        if (stored)
            status = write_record(mastery, quiz_lens_name(lens), &record);
    }
    return status;
}

ks_status quiz_mastery_count(ks_value **mastery, enum quiz_lens lens, enum quiz_outcome outcome)
{
    struct record record = read_record(ks_object_get(*mastery, quiz_lens_name(lens)));
    record.field[outcome] = least(record.field[outcome] + 1, UINT32_MAX);
    if (outcome != QUIZ_OUTCOME_RELEARNED) {
        bool grade = outcome != QUIZ_OUTCOME_MISSED;
        record.field[RECENT] = (record.field[RECENT] << 1 | grade) & UINT8_MAX;
        record.field[RECENT_LEN] = least(record.field[RECENT_LEN] + 1, GRADES_KEPT);
    }
    return write_record(mastery, quiz_lens_name(lens), &record);
}

static uint64_t evidence_of(const struct record *record)
{
    return least(record->field[QUIZ_OUTCOME_FIRST_TRY] + record->field[QUIZ_OUTCOME_REDEEMED],
                 UINT32_MAX);
}

static uint64_t successes_among_latest(const struct record *record, uint64_t grades)
{
    uint64_t successes = 0;
    for (uint64_t i = 0; i < grades; i++)
        successes += record->field[RECENT] >> i & 1;
    return successes;
}

/* Successes from before grades were kept. They stand in for the grades that a window lacks. */
static uint64_t ungraded_successes(const struct record *record)
{
    if (record->field[RECENT_LEN] >= GRADES_KEPT)
        return 0;
    uint64_t evidence = evidence_of(record);
    return evidence - least(evidence, successes_among_latest(record, record->field[RECENT_LEN]));
}

/* The runes that recent accuracy allows: one below 60%, and two below 80% or with an open miss. */
static uint64_t runes_allowed(const struct record *record, bool outstanding)
{
    uint64_t window = least(record->field[RECENT_LEN], GRADES_COUNTED);
    uint64_t padding = least(GRADES_COUNTED - window, ungraded_successes(record));
    uint64_t good = successes_among_latest(record, window) + padding;
    uint64_t total = window + padding;
    if (5 * good < 3 * total)
        return 1;
    return 5 * good < 4 * total || outstanding ? 2 : 3;
}

static ks_value *view_record(const struct record *record, bool outstanding)
{
    uint64_t evidence = evidence_of(record);
    int64_t earned = (evidence >= 1) + (evidence >= 3) + (evidence >= 5);
    int64_t runes = (int64_t)least((uint64_t)earned, runes_allowed(record, outstanding));
    ks_member members[] = {
        [FIELDS] = {"evidence", ks_value_new_i64((int64_t)evidence)},
        {"runes", ks_value_new_i64(runes)},
        {"cracked", ks_value_new_i64(earned - runes)},
    };
    for (size_t i = 0; i < FIELDS; i++)
        members[i] = (ks_member){fields[i].name, ks_value_new_i64((int64_t)record->field[i])};
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

ks_value *quiz_mastery_view(const ks_value *mastery, const bool *outstanding)
{
    ks_member members[QUIZ_NO_LENS] = {0};
    size_t count = 0;
    for (enum quiz_lens lens = 0; lens < QUIZ_NO_LENS; lens++) {
        const char *name = quiz_lens_name(lens);
        const ks_value *stored = ks_object_get(mastery, name);
        struct record record = read_record(stored);
        if (stored)
            members[count++] = (ks_member){name, view_record(&record, outstanding[lens])};
    }
    return ks_value_new_members(members, count);
}
