#include "references.h"
#include "ids.h"

/* One reference being followed through one value. */
struct search {
    const struct reference *reference;
    const ks_value *ids[MOST_LISTS];
    const char *absent; /* A list that the game did not provide, and that may hold any id. */
    size_t unlisted;    /* How many ids were in none of the lists. */
    ks_value *first;    /* The first of those. */
};

/* Whether a stale key is pruned by itself, and not with something that holds its object. */
static bool prunes_keys(const struct reference *reference)
{
    return reference->owner > reference->at.count;
}

static bool is_listed(const struct search *search, ks_span id)
{
    for (size_t i = 0; i < search->reference->list_count; i++)
        if (ks_object_get_span(search->ids[i], id))
            return true;
    return false;
}

static ks_status note_stale(const struct run *run, const ks_trail *trail, ks_value *id)
{
    ks_member entry[] = {{"at", rules_pointer(trail, "")}, {"id", id}};
    return ks_array_append(run->stale, ks_value_new_members(entry, 2));
}

static ks_status check_id(const struct run *run, struct search *search, const ks_trail *trail,
                          ks_span id)
{
    if (is_listed(search, id))
        return KS_OK;
    if (search->unlisted++ == 0 && !(search->first = ks_value_new_text_span(id)))
        return KS_NO_MEMORY;
    if (search->absent)
        return KS_OK;
    if (run->task == TASK_LIST_STALE)
        return note_stale(run, trail, ks_value_new_text_span(id));
    if (search->reference->if_stale != STALE_REFUSE)
        return KS_OK;
    return ks_error_at(run->err, KS_INVALID, NULL, trail, "\"%.*s\" is not in the list \"%s\"",
                       rules_quoted_size(id), id.data, search->reference->lists[0].name);
}

static ks_status prune_if_stale(const struct run *run, const struct search *search,
                                size_t unlisted_before, const ks_trail *trail,
                                const ks_value *value, struct edit *edit)
{
    edit->remove = search->unlisted > unlisted_before && !search->absent &&
                   search->reference->if_stale == STALE_PRUNE && run->task != TASK_LIST_STALE;
    return edit->remove ? rules_record(run, "prune", trail, "", value, NULL) : KS_OK;
}

static ks_status visit_key(const struct visitor *visitor, const ks_trail *trail,
                           const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    struct search *search = visitor->job;
    size_t before = search->unlisted;
    ks_status status = check_id(run, search, trail, trail->key);
    if (status != KS_OK || !prunes_keys(search->reference))
        return status;
    return prune_if_stale(run, search, before, trail, value, edit);
}

static ks_status visit_ids(const struct visitor *visitor, const ks_trail *trail,
                           const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    struct search *search = visitor->job;
    if (ks_value_kind(value) == KS_KIND_NULL)
        return KS_OK;
    if (search->reference->keys &&
        (ks_value_kind(value) == KS_KIND_OBJECT || rules_is_empty_array(value))) {
        struct visitor keys = rules_visitor(run, visit_key, search);
        struct opened map;
        ks_status status = map_enter(&map, &value);
        return map_leave(&map, status ? status : walk_children(&keys, trail, value, edit), edit);
    }
    if (search->reference->keys)
        return ks_error_at(run->err, KS_INVALID, NULL, trail,
                           "must be an object with ids as keys, not %s", rules_kind_phrase(value));

    struct digits digits;
    ks_span id = rules_id(value, &digits);
    return id.data ? check_id(run, search, trail, id) : rules_not_an_id(run->err, trail, value);
}

/* Visit what is pruned as a whole if an id within it is stale. */
static ks_status visit_owner(const struct visitor *visitor, const ks_trail *trail,
                             const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    struct search *search = visitor->job;
    const struct reference *reference = search->reference;
    struct visitor ids = rules_visitor(run, visit_ids, search);
    size_t before = search->unlisted;
    ks_status status = walk_tokens(&ids, reference->at.tokens + reference->owner,
                                   reference->at.count - reference->owner, trail, value, edit);
    return status == KS_OK ? prune_if_stale(run, search, before, trail, value, edit) : status;
}

static ks_status warn(const struct run *run, const struct search *search)
{
    const struct reference *reference = search->reference;
    ks_span first = ks_value_span(search->first);
    if (search->absent && run->task == TASK_LOAD)
        return ks_call_warn_at(
            run->call, run->base,
            "the ids at \"%s\" were not checked: the list \"%s\" was not provided",
            reference->at.text, search->absent);
    if (search->absent || reference->if_stale != STALE_PRUNE || run->task == TASK_LIST_STALE)
        return KS_OK;

    const char *fate = run->task == TASK_LOAD ? "pruned" : "the next load will prune";
    if (search->unlisted == 1)
        return ks_call_warn_at(
            run->call, run->base, "%s \"%.*s\" at \"%s\", which is not in the list \"%s\"", fate,
            rules_quoted_size(first), first.data, reference->at.text, reference->lists[0].name);
    return ks_call_warn_at(run->call, run->base,
                           "%s \"%.*s\" and %zu more at \"%s\", which are not in the list \"%s\"",
                           fate, rules_quoted_size(first), first.data, search->unlisted - 1,
                           reference->at.text, reference->lists[0].name);
}

static ks_status follow(const struct run *run, const struct reference *reference, ks_value **value)
{
    struct arena arena = {0};
    struct reader reader = {&arena, run->err};
    struct search search = {reference};
    for (size_t i = 0; i < reference->list_count; i++) {
        const struct list *list = &reference->lists[i];
        search.ids[i] = list->ids ? list->ids : rules_provided_ids(&reader, run->call, list->name);
        if (!search.ids[i])
            search.absent = list->name;
    }

    const struct pattern *at = &reference->at;
    ks_status status = reader.status;
    if (status == KS_OK && prunes_keys(reference))
        status = rules_walk(run, at, at->count, visit_ids, &search, value);
    else if (status == KS_OK)
        status = rules_walk(run, at, reference->owner, visit_owner, &search, value);
    if (status == KS_OK && search.unlisted)
        status = warn(run, &search);
    ks_value_release(search.first);
    rules_arena_free(&arena);
    return status;
}

ks_status rules_follow_references(const struct run *run, const struct references *references,
                                  ks_value **value)
{
    ks_status status = KS_OK;
    for (size_t i = 0; i < references->count && status == KS_OK; i++)
        if (references->each[i].if_stale != STALE_KEEP || run->task == TASK_LIST_STALE)
            status = follow(run, &references->each[i], value);
    return status;
}
