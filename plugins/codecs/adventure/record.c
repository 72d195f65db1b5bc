#include "record.h"

#include "grammar.h"

static bool is_given(const ks_value *value)
{
    return value && ks_value_kind(value) != KS_KIND_NULL;
}

const char *adventure_record_key(const ks_value *record)
{
    if (!ks_object_get(record, "meta"))
        return NULL;
    if (is_given(ks_object_get(record, "envelope")))
        return "envelope";
    return ks_object_get(record, "state") ? "state" : NULL;
}

/* Whether `object` has a member, other than a null, whose key is none of `keys`. */
static bool has_other_member(const ks_value *object, const char *const *keys)
{
    for (size_t i = 0; i < ks_value_count(object); i++) {
        const char *const *key = keys;
        while (*key && !adventure_is(ks_object_key(object, i), *key))
            key++;
        if (!*key && is_given(ks_value_at(object, i)))
            return true;
    }
    return false;
}

ks_status adventure_record_report_unlisted(ks_call *call, const ks_value *record, const char *key)
{
    static const char *const meta_keys[] = {"at", "room", "roomName", "v", "revision", NULL};
    if (!has_other_member(record, (const char *const[]){"meta", key, NULL}) &&
        !has_other_member(ks_object_get(record, "meta"), meta_keys))
        return KS_OK;
    return adventure_report_conversion(call, "record with other members", "record");
}

/* `at` and `room_name` are consumed. */
static ks_value *summary_of(const ks_value *state, ks_value *at, ks_value *room_name,
                            const ks_value *revision)
{
    ks_member members[] = {
        {"at", at},
        {"room", ks_value_retain(ks_object_get(state, "room"))},
        {"roomName", room_name},
        {"v", ks_value_retain(ks_object_get(state, "v"))},
    };
    ks_value *summary = ks_value_new_members(members, sizeof members / sizeof *members);
    if (!summary || !revision)
        return summary;

    ks_member parts[] = {
        {"rev", ks_value_new_i64(adventure_count(ks_object_get(revision, "rev")))},
        {"fingerprint", ks_value_retain(ks_object_get(revision, "fingerprint"))},
    };
    ks_value *plain = ks_value_new_members(parts, sizeof parts / sizeof *parts);
    if (ks_object_put(&summary, "revision", plain) == KS_OK)
        return summary;
    ks_value_release(summary);
    return NULL;
}

ks_value *adventure_summary(const struct adventure_catalogue *catalogue, const ks_value *state,
                            const ks_value *at, const ks_value *revision)
{
    const ks_value *id = ks_object_get(state, "room");
    const ks_value *room = ks_object_get_span(catalogue->rooms, ks_value_span(id));
    const ks_value *name = ks_object_get(room, "name");
    return summary_of(state, at ? ks_value_retain(at) : ks_value_new_i64(0),
                      ks_value_retain(name ? name : id), revision);
}

static ks_value *as_number(const ks_value *stored)
{
    enum { COST_OF_A_NUMBER = 40 };
    ks_value *parsed = NULL;
    if (ks_value_kind(stored) == KS_KIND_TEXT &&
        ks_json_read_limited(ks_value_span(stored), &adventure_json, COST_OF_A_NUMBER, &parsed,
                             NULL, NULL) == KS_NO_MEMORY)
        return NULL;
    const ks_value *value = parsed ? parsed : stored;
    bool numeric = ks_value_kind(value) & KS_KINDS_NUMBER;
    ks_value *number = numeric ? ks_value_retain(value) : ks_value_new_i64(0);
    ks_value_release(parsed);
    return number;
}

static ks_value *as_text(const ks_value *stored)
{
    if (ks_value_kind(stored) == KS_KIND_TEXT)
        return ks_value_retain(stored);
    ks_buffer text = {0};
    adventure_say(&text, "%", stored, NULL);
    return adventure_take_text(&text);
}

ks_value *adventure_summary_stored(const ks_value *meta, const ks_value *state)
{
    const ks_value *name = ks_object_get(meta, "roomName");
    const ks_value *revision = ks_object_get(meta, "revision");
    return summary_of(state, as_number(ks_object_get(meta, "at")),
                      as_text(is_given(name) ? name : ks_object_get(state, "room")),
                      adventure_shape_fits(&adventure_revision_shape, revision) ? revision : NULL);
}
