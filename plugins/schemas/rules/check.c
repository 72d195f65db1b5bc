/* Mistakes that only some saves would meet, found by reading the rules against each other. */
#include "ids.h"
#include "ruleset.h"

#include <inttypes.h>
#include <keepsake/text.h>

struct audit {
    const struct ruleset *rules;
    ks_call *call;
    struct reader reader; /* Lends memory, and keeps the first failure to get it. */
};

#define TELL(audit, listener, ...)                                                                 \
    ((void)((audit)->reader.status ||                                                              \
            ((audit)->reader.status = rules_tell(listener, (audit)->call, __VA_ARGS__))))

static void check_gaps(struct audit *audit, const struct place *migrations)
{
    const struct versions *versions = &audit->rules->versions;
    uint64_t reached = versions->oldest;
    for (size_t i = 0; versions->current && i <= versions->chain.count; i++) {
        uint64_t next =
            i < versions->chain.count ? versions->chain.steps[i].to : versions->current + 1;
        if (next <= versions->oldest)
            TELL(audit, ks_call_warn, ELEMENT(migrations, i),
                 "never runs: the oldest version that loads is %" PRIu64, versions->oldest);
        else if (next > reached + 1)
            TELL(audit, ks_call_fault, migrations,
                 "there is no step to version %" PRIu64 ", so a save of version %" PRIu64
                 " or older does not load",
                 next - 1, next - 2);
        if (next > reached)
            reached = next;
    }
}

/* Whether some place that `inner` matches is at or below one that `outer` matches. */
static bool reaches_into(const struct pattern *outer, const struct pattern *inner)
{
    for (size_t i = 0; i < outer->count; i++)
        if (i == inner->count ||
            !(outer->tokens[i].any || inner->tokens[i].any ||
              ks_span_compare(outer->tokens[i].key, inner->tokens[i].key) == 0))
            return false;
    return true;
}

static bool overlap(const struct pattern *a, const struct pattern *b)
{
    return reaches_into(a, b) || reaches_into(b, a);
}

static bool starts_with(const struct pattern *pattern, const struct pattern *prefix)
{
    return rules_shared_tokens(pattern, prefix) == prefix->count;
}

/* Where the data is that a change leaves behind. */
static const struct pattern *result_of(const struct change *change)
{
    return change->verb == VERB_MOVE ? &change->to : &change->at;
}

/* Whether the step has emptied the place of its change `index` by the time that it comes. */
static bool is_vacated(const struct step *step, size_t index)
{
    const struct pattern *at = &step->changes[index].at;
    while (index-- > 0) {
        const struct change *earlier = &step->changes[index];
        bool empties = earlier->verb == VERB_MOVE || earlier->verb == VERB_REMOVE;
        if (earlier->verb != VERB_REMOVE && overlap(result_of(earlier), at))
            return false;
        /* The next element takes the place of one that is removed. */
        if (empties && starts_with(at, &earlier->at))
            return earlier->at.count == 0 ||
                   earlier->at.tokens[earlier->at.count - 1].index == SIZE_MAX;
    }
    return false;
}

/* Whether a change after the given one could alter what is at `pattern`, by one of `verbs`. */
static bool is_altered_later(const struct chain *chain, size_t step, size_t index,
                             const struct pattern *pattern, unsigned verbs)
{
    for (index++; step < chain->count; step++, index = 0) {
        for (; index < chain->steps[step].count; index++) {
            const struct change *later = &chain->steps[step].changes[index];
            if ((verbs & 1U << later->verb) && overlap(&later->at, pattern))
                return true;
        }
    }
    return false;
}

static const struct shape *shape_below(const struct shape *shape, const struct token *token)
{
    if (shape->items && (token->any || token->index != SIZE_MAX))
        return shape->items;
    if (token->any)
        return shape->listed ? NULL : shape->others;
    for (size_t i = 0; shape->listed && i < shape->property_count; i++)
        if (ks_span_compare(shape->properties[i].name, token->key) == 0)
            return shape->properties[i].shape;
    return shape->others;
}

/* A pointer that leaves the shape is most likely misspelt. Returns the shape that it leads to. */
static const struct shape *check_pointer(struct audit *audit, const struct place *place,
                                         const struct pattern *pattern)
{
    const struct shape *shape = audit->rules->shape;
    const struct pattern *sections = &audit->rules->sections.at;
    if (sections->text && starts_with(pattern, sections))
        return NULL;
    for (size_t i = 0; shape && i < pattern->count; i++) {
        const struct token *token = &pattern->tokens[i];
        const struct shape *below = shape_below(shape, token);
        if (!(shape->kinds & (KS_KIND_OBJECT | KS_KIND_ARRAY)) ||
            (below && !below->kinds && !shape->listed)) {
            TELL(audit, ks_call_fault, place, "the shape has no place for \"%s\"", pattern->text);
            return NULL;
        }
        if (!token->any && ks_value_count(shape->listed) && (!below || !below->kinds)) {
            const char **names = rules_key_list(&audit->reader, shape->listed, 0);
            TELL(audit, below ? ks_call_fault : ks_call_warn, place,
                 "the shape has no \"%s\" for \"%s\"; did you mean \"%s\"?", token->key.data,
                 pattern->text, ks_text_nearest(token->key.data, names));
            return NULL;
        }
        shape = below;
    }
    return shape;
}

static void check_sections_untouched(struct audit *audit, const struct place *place,
                                     const struct pattern *pattern)
{
    const struct pattern *sections = &audit->rules->sections.at;
    if (sections->text && pattern->count > sections->count && starts_with(pattern, sections) &&
        pattern->tokens[sections->count].any)
        TELL(audit, ks_call_fault, place, "* never matches a section: each has its own rules");
}

static void check_added_value(struct audit *audit, const struct place *place,
                              const struct shape *shape, const ks_value *added)
{
    ks_error *cause = NULL;
    struct run run = {TASK_START, audit->call, &cause, MEMBER(place, "value")};
    ks_value *value = ks_value_retain(added);
    ks_status status = rules_fill(&run, shape, &value);
    if (status == KS_OK)
        status = rules_validate(&run, shape, run.base, value);
    if (status == KS_INVALID)
        TELL(audit, ks_call_fault, NULL, "%s", ks_error_message(cause));
    else if (status != KS_OK)
        audit->reader.status = status;
    ks_value_release(value);
    ks_error_free(cause);
}

static void check_merges(struct audit *audit, const struct place *place, const ks_value *renames)
{
    ks_value *targets = ks_value_new_object();
    for (size_t i = 0; targets && i < ks_value_count(renames); i++) {
        struct digits digits;
        ks_span id = rules_id(ks_value_at(renames, i), &digits);
        if (ks_object_get_span(targets, id))
            TELL(audit, ks_call_fault, place,
                 "two keys become \"%s\", so a save with both needs \"if_taken\"", id.data);
        else if (audit->reader.status == KS_OK)
            audit->reader.status = ks_object_put_span(&targets, id, ks_value_new_null());
    }
    rules_keep(&audit->reader, targets);
}

static bool may_be_listed(const struct reference *reference, ks_span id)
{
    for (size_t i = 0; i < reference->list_count; i++)
        if (!reference->lists[i].ids || ks_object_get_span(reference->lists[i].ids, id))
            return true;
    return false;
}

static void check_new_ids(struct audit *audit, const struct place *place,
                          const struct change *change)
{
    const struct references *references = &audit->rules->references;
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->each[i];
        if (reference->keys != (change->verb == VERB_RENAME_KEYS) ||
            reference->at.count != change->at.count || !overlap(&reference->at, &change->at))
            continue;
        for (size_t j = 0; j < ks_value_count(change->operand); j++) {
            struct digits digits;
            ks_span id = rules_id(ks_value_at(change->operand, j), &digits);
            if (!may_be_listed(reference, id))
                TELL(audit, ks_call_fault, place, "the new id \"%s\" is not in the list \"%s\"",
                     id.data, reference->lists[0].name);
        }
    }
}

/* The shape and the lists describe the current version, so only last words are held to them. */
static void check_outcome(struct audit *audit, const struct place *place, size_t step, size_t index)
{
    const unsigned relocating =
        1U << VERB_MOVE | 1U << VERB_REMOVE | 1U << VERB_RENAME_KEYS | 1U << VERB_CALL;
    const struct chain *chain = &audit->rules->versions.chain;
    const struct change *change = &chain->steps[step].changes[index];
    const struct pattern *result = result_of(change);
    if (change->verb == VERB_REMOVE || is_altered_later(chain, step, index, result, relocating))
        return;

    const struct shape *shape = check_pointer(audit, place, result);
    if (is_altered_later(chain, step, index, result, ~0U))
        return;
    if (change->verb == VERB_ADD)
        check_added_value(audit, place, shape, change->operand);
    if (change->verb == VERB_RENAME_KEYS || change->verb == VERB_RENAME_VALUES)
        check_new_ids(audit, place, change);
}

static void check_step(struct audit *audit, const struct place *changes, size_t index)
{
    const struct step *step = &audit->rules->versions.chain.steps[index];
    for (size_t i = 0; i < step->count; i++) {
        const struct change *change = &step->changes[i];
        const struct place *place = ELEMENT(changes, i);
        check_sections_untouched(audit, place, &change->at);
        if (change->verb == VERB_RENAME_KEYS && change->if_taken == TAKEN_REFUSE)
            check_merges(audit, place, change->operand);
        if (change->verb != VERB_ADD && is_vacated(step, i))
            TELL(audit, ks_call_fault, place,
                 "nothing is at \"%s\" by now: an earlier change moved or removed it",
                 change->at.text);
        else
            check_outcome(audit, place, index, i);
    }
}

static void check_version_has_room(struct audit *audit, const struct place *place)
{
    const struct ruleset *rules = audit->rules;
    if (!rules->versions.current || !rules->shape || rules->versions.at.text ||
        (rules->shape->kinds & KS_KIND_OBJECT))
        return;
    if (rules->is_section || !ks_call_stores_meta(audit->call, "version"))
        TELL(audit, ks_call_fault, MEMBER(place, "shape"),
             "is not an object, so the value has no room for its version");
    else
        TELL(audit, ks_call_warn, MEMBER(place, "shape"),
             "is not an object, so a save cannot be exported without the filter that holds its "
             "version");
}

ks_status rules_check(const struct ruleset *rules, ks_call *call, const struct place *place)
{
    struct arena arena = {0};
    struct audit audit = {rules, call, {&arena}};
    const struct place *migrations = MEMBER(place, "migrations");
    check_version_has_room(&audit, place);
    check_gaps(&audit, migrations);
    for (size_t i = 0; i < rules->versions.chain.count; i++)
        check_step(&audit, MEMBER(ELEMENT(migrations, i), "do"), i);
    for (size_t i = 0; i < rules->references.count; i++) {
        const struct place *reference = ELEMENT(MEMBER(place, "references"), i);
        check_sections_untouched(&audit, reference, &rules->references.each[i].at);
        check_pointer(&audit, reference, &rules->references.each[i].at);
    }
    rules_arena_free(&arena);

    ks_status status = audit.reader.status;
    const struct place *sections = MEMBER(MEMBER(place, "sections"), "rules");
    for (size_t i = 0; i < ks_value_count(rules->sections.names) && status == KS_OK; i++) {
        struct place section = rules_child_place(sections, rules->sections.names, i);
        status = rules_check(&rules->sections.rules[i], call, &section);
    }
    return status;
}
