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

static bool is_listed(const struct search *search, ks_span id)
{
    for (size_t i = 0; i < search->reference->list_count; i++)
        if (ks_object_get_span(search->ids[i], id))
            return true;
    return false;
}

static ks_status note_stale(const struct run *run, const struct place *place, ks_value *id)
{
    ks_member entry[] = {{"at", rules_pointer(place, "")}, {"id", id}};
    return ks_array_append(run->stale, ks_value_new_members(entry, 2));
}

static ks_status judge(const struct run *run, struct search *search, const struct place *place,
                       ks_span id)
{
    if (is_listed(search, id))
        return KS_OK;
    if (search->unlisted++ == 0 && !(search->first = ks_value_new_text_span(id)))
        return KS_NO_MEMORY;
    if (search->absent)
        return KS_OK;
    if (run->task == TASK_SURVEY)
        return note_stale(run, place, ks_value_new_text_span(id));
    if (search->reference->if_stale != STALE_REFUSE)
        return KS_OK;
    return rules_fail(run->err, KS_INVALID, place, "\"%s\" is not in the list \"%s\"", id.data,
                      search->reference->lists[0].name);
}

static ks_status prune_if_stale(const struct run *run, const struct search *search,
                                size_t unlisted_before, const struct place *place,
                                const ks_value *value, struct edit *edit)
{
    edit->remove = search->unlisted > unlisted_before && !search->absent &&
                   search->reference->if_stale == STALE_PRUNE && run->task != TASK_SURVEY;
    return edit->remove ? rules_record(run, "prune", place, "", value, NULL) : KS_OK;
}

static ks_status visit_key(const struct run *run, void *job, const struct place *place,
                           const ks_value *value, struct edit *edit)
{
    struct search *search = job;
    size_t before = search->unlisted;
    ks_status status = judge(run, search, place, place->key);
    if (status != KS_OK || search->reference->owner <= search->reference->at.count)
        return status;
    return prune_if_stale(run, search, before, place, value, edit);
}

static ks_status visit_ids(const struct run *run, void *job, const struct place *place,
                           const ks_value *value, struct edit *edit)
{
    struct search *search = job;
    if (ks_value_kind(value) == KS_KIND_NULL)
        return KS_OK;
    if (search->reference->keys && ks_value_kind(value) == KS_KIND_OBJECT)
        return rules_visit_children(run, visit_key, job, place, value, edit);
    if (search->reference->keys)
        return rules_fail(run->err, KS_INVALID, place, "must be an object with ids as keys, not %s",
                          rules_kind_phrase(value));

    struct digits digits;
    ks_span id = rules_id(value, &digits);
    return id.data ? judge(run, search, place, id) : rules_not_an_id(run->err, place, value);
}

static ks_status visit_owner(const struct run *run, void *job, const struct place *place,
                             const ks_value *value, struct edit *edit)
{
    struct search *search = job;
    const struct reference *reference = search->reference;
    struct walk inside = {&reference->at, reference->owner, reference->at.count, visit_ids, job};
    size_t before = search->unlisted;
    ks_status status = rules_walk(run, &inside, place, value, edit);
    return status == KS_OK ? prune_if_stale(run, search, before, place, value, edit) : status;
}

static ks_status warn(const struct run *run, const struct search *search)
{
    const struct reference *reference = search->reference;
    const char *first = ks_value_span(search->first).data;
    if (search->absent && run->task == TASK_LOAD)
        return rules_tell(ks_call_warn, run->call, run->base,
                          "the ids at \"%s\" were not checked: the list \"%s\" was not provided",
                          reference->at.text, search->absent);
    if (search->absent || reference->if_stale != STALE_PRUNE || run->task == TASK_SURVEY)
        return KS_OK;

    const char *fate = run->task == TASK_LOAD ? "pruned" : "the next load will prune";
    if (search->unlisted == 1)
        return rules_tell(ks_call_warn, run->call, run->base,
                          "%s \"%s\" at \"%s\", which is not in the list \"%s\"", fate, first,
                          reference->at.text, reference->lists[0].name);
    return rules_tell(ks_call_warn, run->call, run->base,
                      "%s \"%s\" and %zu more at \"%s\", which are not in the list \"%s\"", fate,
                      first, search->unlisted - 1, reference->at.text, reference->lists[0].name);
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

    struct walk walk = {&reference->at, 0, reference->owner, visit_owner, &search};
    if (reference->owner > reference->at.count)
        walk = (struct walk){&reference->at, 0, reference->at.count, visit_ids, &search};
    ks_status status = reader.status;
    if (status == KS_OK)
        status = rules_visit_whole(run, rules_walk, &walk, value);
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
        if (references->each[i].if_stale != STALE_KEEP || run->task == TASK_SURVEY)
            status = follow(run, &references->each[i], value);
    return status;
}
