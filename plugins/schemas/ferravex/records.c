/* The record book: the best score and time for each pair of id and context. */
#include "type.h"

#include <stdio.h>

enum { MAX_ENTRIES = 24, MAX_ID = 48 };

struct entry {
    ks_span id;
    uint64_t context;
    uint64_t score;
    uint64_t time_us; /* 0 if it was never finished. */
    uint64_t runs;
};

/* The keys of the entry at one index. */
struct keys {
    char id[32], context[32], score[32], time[32], runs[32];
};

static struct keys keys_of(size_t index)
{
    struct keys keys;
    snprintf(keys.id, sizeof keys.id, "id.%zu", index);
    snprintf(keys.context, sizeof keys.context, "context.%zu", index);
    snprintf(keys.score, sizeof keys.score, "score.%zu", index);
    snprintf(keys.time, sizeof keys.time, "time.%zu", index);
    snprintf(keys.runs, sizeof keys.runs, "runs.%zu", index);
    return keys;
}

static struct entry entry_at(const ks_value *book, size_t index)
{
    struct keys keys = keys_of(index);
    return (struct entry){
        .id = ks_value_span(ks_object_get(book, keys.id)),
        .context = ferravex_field(book, keys.context),
        .score = ferravex_field(book, keys.score),
        .time_us = ferravex_field(book, keys.time),
        .runs = ferravex_field(book, keys.runs),
    };
}

static bool same_contest(const struct entry *a, const struct entry *b)
{
    return a->context == b->context && ks_span_compare(a->id, b->id) == 0;
}

static ks_value *initial(void)
{
    const ks_member fields[] = {{"count", ks_value_new_u64(0)}};
    return FERRAVEX_OBJECT(fields);
}

static ks_span read_id(struct ferravex_form *form, const char *key)
{
    ks_span id = ks_value_span(ferravex_member(form, key, KS_KIND_TEXT));
    ferravex_require(form, fxsv_is_name(id, MAX_ID), key, "must be 1 to 48 of a-z 0-9 _ . -");
    return id;
}

static ks_status refuse_full_book(ks_error **err)
{
    return ks_error_format(err, KS_TOO_LARGE, FXSV_CAPACITY,
                           "/count: a record book holds at most %d entries", MAX_ENTRIES);
}

static void read_fields(struct ferravex_form *form, uint64_t version)
{
    uint64_t count = ferravex_u64(form, "count", 0, UINT64_MAX);
    if (count > MAX_ENTRIES) {
        ferravex_note(form, refuse_full_book(form->err));
        return;
    }
    struct entry entries[MAX_ENTRIES];
    for (size_t i = 0; i < count; i++) {
        struct keys keys = keys_of(i);
        entries[i].id = read_id(form, keys.id);
        entries[i].context = ferravex_u64(form, keys.context, 0, UINT64_MAX);
        ferravex_u64(form, keys.score, 0, UINT64_MAX);
        ferravex_u64(form, keys.time, 0, FERRAVEX_WEEK_US);
        ferravex_u64(form, keys.runs, 1, UINT64_MAX);
        for (size_t earlier = 0; earlier < i; earlier++)
            ferravex_require(form, !same_contest(&entries[earlier], &entries[i]), keys.id,
                             "repeats the id and context of an earlier entry");
    }
}

static ks_value *view_entry(struct entry entry)
{
    const ks_member members[] = {
        {"id", ks_value_new_text_span(entry.id)},
        {"context", ferravex_new_decimal(entry.context)},
        {"score", ferravex_new_decimal(entry.score)},
        {"fastest_us", entry.time_us ? ferravex_new_decimal(entry.time_us) : ks_value_new_null()},
        {"runs", ferravex_new_decimal(entry.runs)},
    };
    return FERRAVEX_OBJECT(members);
}

static ks_value *view(const ks_value *book)
{
    ks_value *entries = ks_value_new_array();
    for (size_t i = 0; i < ferravex_field(book, "count"); i++)
        ferravex_append(&entries, view_entry(entry_at(book, i)));
    const ks_member members[] = {{"entries", entries}};
    return FERRAVEX_OBJECT(members);
}

/* One attempt, as the entry that it would make in an empty book. It borrows from `args`. */
static ks_status read_attempt(const ks_value *args, struct entry *attempt, ks_error **err)
{
    struct ferravex_form form = ferravex_form_begin(args, FERRAVEX_FROM_VALUE, NULL, err);
    *attempt = (struct entry){.id = read_id(&form, "id"), .runs = 1};
    attempt->context = ferravex_decimal(&form, "context", 0, UINT64_MAX);
    attempt->score = ferravex_decimal(&form, "score", 0, UINT64_MAX);
    if (ks_value_kind(ks_object_get(args, "time_us")) & ~KS_KIND_NULL)
        attempt->time_us = ferravex_decimal(&form, "time_us", 1, FERRAVEX_WEEK_US);
    else
        ferravex_keep(&form, "time_us", ks_value_new_null());
    ferravex_refuse_others(&form);
    return ferravex_form_end(&form, NULL);
}

ks_status ferravex_validate_attempt(const ks_value *args, ks_error **err)
{
    struct entry attempt;
    return read_attempt(args, &attempt, err);
}

static ks_status put_entry(ks_value **book, size_t index, const struct entry *entry)
{
    struct keys keys = keys_of(index);
    ks_status status = ks_object_put(book, keys.id, ks_value_new_text_span(entry->id));
    if (status == KS_OK)
        status = ks_object_put(book, keys.context, ks_value_new_u64(entry->context));
    if (status == KS_OK)
        status = ks_object_put(book, keys.score, ks_value_new_u64(entry->score));
    if (status == KS_OK)
        status = ks_object_put(book, keys.time, ks_value_new_u64(entry->time_us));
    if (status == KS_OK)
        status = ks_object_put(book, keys.runs, ks_value_new_u64(entry->runs));
    return status;
}

static ks_status improve(ks_value **book, size_t index, const struct entry *best,
                         struct entry attempt, ks_error **err)
{
    if (best->runs == UINT64_MAX)
        return ks_error_format(err, KS_TOO_LARGE, FXSV_CAPACITY,
                               "/runs.%zu: no more runs can be counted", index);
    attempt.runs = best->runs + 1;
    if (best->score > attempt.score)
        attempt.score = best->score;
    if (best->time_us && (!attempt.time_us || best->time_us < attempt.time_us))
        attempt.time_us = best->time_us;
    return put_entry(book, index, &attempt);
}

ks_status ferravex_record(const ks_value *args, ks_value **book, ks_error **err)
{
    struct entry attempt;
    ks_status status = read_attempt(args, &attempt, err);
    if (status != KS_OK)
        return status;

    size_t count = (size_t)ferravex_field(*book, "count");
    for (size_t i = 0; i < count; i++) {
        struct entry best = entry_at(*book, i);
        if (same_contest(&best, &attempt))
            return improve(book, i, &best, attempt, err);
    }
    if (count == MAX_ENTRIES)
        return refuse_full_book(err);
    status = put_entry(book, count, &attempt);
    return status == KS_OK ? ks_object_put(book, "count", ks_value_new_u64(count + 1)) : status;
}

const struct ferravex_type ferravex_records = {
    .name = "records",
    .schema_id = UINT64_C(0x46585245434f5244), /* FXRECORD */
    .version = 1,
    .max_bytes = 16384,
    .initial = initial,
    .read = read_fields,
    .view = view,
};
