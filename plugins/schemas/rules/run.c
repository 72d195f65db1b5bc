#include "run.h"

#include <keepsake/defaults.h>

bool rules_leads_to(const struct pattern *pattern, const ks_trail *base, const ks_trail *trail)
{
    if (!pattern)
        return false;
    for (size_t i = pattern->count; i-- > 0; trail = trail->parent) {
        const struct token *token = &pattern->tokens[i];
        if (trail == base)
            return false;
        if (!token->any && (trail->key.data ? ks_span_compare(trail->key, token->key) != 0
                                            : trail->index != token->index))
            return false;
    }
    return trail == base;
}

bool rules_is_version(const struct run *run, const ks_trail *trail)
{
    return rules_leads_to(run->version_at, run->base, trail);
}

bool rules_reserved(const struct run *run, const ks_trail *trail)
{
    bool is_notes = !run->base && !trail->parent &&
                    ks_span_compare(trail->key, ks_span_of(KS_REMOVED_KEY)) == 0;
    return is_notes || rules_is_version(run, trail) ||
           rules_leads_to(run->sections_at, run->base, trail) ||
           rules_leads_to(run->sections_at, run->base, trail->parent);
}

static bool leads_through(const struct pattern *pattern, const ks_trail *base,
                          const ks_trail *trail)
{
    for (size_t count = 0; pattern && count <= pattern->count; count++)
        if (rules_leads_to(&(struct pattern){NULL, pattern->tokens, count}, base, trail))
            return true;
    return false;
}

unsigned rules_reserved_below(const struct run *run, const ks_trail *trail)
{
    return (leads_through(run->version_at, run->base, trail) ? 1U : 0U) |
           (leads_through(run->sections_at, run->base, trail) ? 2U : 0U);
}

static bool skips_reserved(const void *run, const ks_trail *trail)
{
    return rules_reserved(run, trail);
}

struct visitor rules_visitor(const struct run *run, visit_fn *visit, void *job)
{
    return (struct visitor){visit, job, run, skips_reserved, .enters_maps = true};
}

ks_status rules_walk(const struct run *run, const struct pattern *pattern, size_t count,
                     visit_fn *visit, void *job, ks_value **value)
{
    struct visitor visitor = rules_visitor(run, visit, job);
    return walk_variable(&visitor, pattern->tokens, count, run->base, value);
}

ks_status rules_record(const struct run *run, const char *change, const ks_trail *trail,
                       const char *rest, const ks_value *from, const ks_value *to)
{
    if (run->task != TASK_LOAD)
        return KS_OK;
    ks_value *at = rules_pointer(trail, rest);
    ks_status status =
        at ? ks_call_change(run->call, change, ks_value_span(at).data, from, to) : KS_NO_MEMORY;
    ks_value_release(at);
    return status;
}

bool rules_is_empty_array(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_ARRAY && ks_value_count(value) == 0;
}

/* KS_INVALID unless the part of `pointer` before `slash` leads to an empty array. */
static ks_status make_object(const struct run *run, const ks_trail *trail, ks_value **value,
                             const char *pointer, const char *slash)
{
    ks_value *text = ks_value_new_text_span((ks_span){pointer, (size_t)(slash - pointer)});
    ks_value *object = ks_value_new_object();
    const char *at = ks_value_span(text).data;
    ks_status status = text && object ? KS_INVALID : KS_NO_MEMORY;
    if (status == KS_INVALID && rules_is_empty_array(ks_value_get(*value, at)))
        status = rules_record(run, "convert", trail, at, ks_value_get(*value, at), object);
    if (status == KS_OK)
        status = ks_value_set(value, at, ks_value_retain(object), NULL);
    ks_value_release(object);
    ks_value_release(text);
    return status;
}

/* KS_INVALID unless an empty array stands where `pointer` goes on with a key that is no index. */
static ks_status make_room(const struct run *run, const ks_trail *trail, ks_value **value,
                           const char *pointer)
{
    ks_status status = KS_INVALID;
    for (const char *slash = pointer; *slash && status == KS_INVALID;) {
        ks_span key = {slash + 1, strcspn(slash + 1, "/")};
        if (key_as_index(key) == NOT_AN_INDEX)
            status = make_object(run, trail, value, pointer, slash);
        slash = key.data + key.size;
    }
    return status;
}

ks_status rules_set(const struct run *run, const ks_trail *trail, ks_value **value,
                    const char *pointer, const ks_value *item)
{
    ks_status status = ks_value_set(value, pointer, ks_value_retain(item), NULL);
    if (status == KS_INVALID && (status = make_room(run, trail, value, pointer)) == KS_OK)
        status = ks_value_set(value, pointer, ks_value_retain(item), NULL);
    if (status != KS_INVALID)
        return status;
    return ks_error_at(run->err, KS_INVALID, NULL, trail,
                       "there is no room for %s: what should hold it is not an object", pointer);
}

ks_value *rules_pointer(const ks_trail *trail, const char *rest)
{
    ks_buffer text = {0};
    ks_pointer_append_trail(&text, trail);
    ks_buffer_append(&text, rest, strlen(rest));
    ks_value *pointer = text.failed ? NULL : ks_value_new_text_span(ks_buffer_span(&text));
    ks_buffer_free(&text);
    return pointer;
}

size_t rules_shared_tokens(const struct pattern *a, const struct pattern *b)
{
    size_t shared = 0;
    while (shared < a->count && shared < b->count &&
           ks_span_compare(a->tokens[shared].key, b->tokens[shared].key) == 0)
        shared++;
    return shared;
}

const char *rules_kind_phrase(const ks_value *value)
{
    switch (ks_value_kind(value)) {
    case KS_KIND_NONE:
        return "nothing";
    case KS_KIND_NULL:
        return "null";
    case KS_KIND_BOOL:
        return "a boolean";
    case KS_KIND_TEXT:
        return "a string";
    case KS_KIND_BYTES:
        return "bytes";
    case KS_KIND_ARRAY:
        return "an array";
    case KS_KIND_OBJECT:
        return "an object";
    default:
        return "a number";
    }
}
