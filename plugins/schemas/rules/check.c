/* Mistakes that only some saves would meet, found by reading the rules against each other. */
#include "ids.h"
#include "ruleset.h"

#include <inttypes.h>
#include <keepsake/text.h>

struct checker {
    const struct ruleset *rules;
    ks_call *call;
    struct reader reader; /* For its arena, and for its status, which keeps the first failure. */
};

/* Call ks_call_fault_at() or ks_call_warn_at(), unless memory has run short already. */
#define REPORT(checker, report_at, ...)                                                            \
    ((void)((checker)->reader.status ||                                                            \
            ((checker)->reader.status = (report_at)((checker)->call, __VA_ARGS__))))

static void check_gaps(struct checker *checker, const ks_trail *migrations)
{
    const struct versions *versions = &checker->rules->versions;
    uint64_t reached = versions->oldest;
    for (size_t i = 0; versions->current && i <= versions->chain.count; i++) {
        uint64_t next =
            i < versions->chain.count ? versions->chain.steps[i].to : versions->current + 1;
        if (next <= versions->oldest)
            REPORT(checker, ks_call_warn_at, ELEMENT(migrations, i),
                   "never runs: the oldest version that loads is %" PRIu64, versions->oldest);
        else if (next > reached + 1)
            REPORT(checker, ks_call_fault_at, migrations,
                   "there is no step to version %" PRIu64 ", so a save of version %" PRIu64
                   " or older does not load",
                   next - 1, next - 2);
        if (next > reached)
            reached = next;
    }
}

/* Whether `inner` can match something that is at or below a match of `outer`. */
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

/* The pattern that matches the data once the change has run. */
static const struct pattern *result_of(const struct change *change)
{
    return change->verb == VERB_MOVE ? &change->to : &change->at;
}

/* Whether an earlier change of the step has moved or removed what its change `index` acts on. */
static bool is_vacated(const struct step *step, size_t index)
{
    const struct pattern *at = &step->changes[index].at;
    while (index-- > 0) {
        const struct change *earlier = &step->changes[index];
        bool empties = earlier->verb == VERB_MOVE || earlier->verb == VERB_REMOVE;
        if (earlier->verb != VERB_REMOVE && overlap(result_of(earlier), at))
            return false;
        /* In an array, the next element moves up to the index of one that is removed. */
        if (empties && starts_with(at, &earlier->at))
            return earlier->at.count == 0 ||
                   earlier->at.tokens[earlier->at.count - 1].index == NOT_AN_INDEX;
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
    if (token->any && shape->prefix.count)
        return NULL;
    if ((token->any || token->index != NOT_AN_INDEX) && shape_of_item(shape, token->index))
        return shape_of_item(shape, token->index);
    if (token->any)
        return shape->listed ? NULL : shape->others;
    for (size_t i = 0; shape->listed && i < shape->property_count; i++)
        if (ks_span_compare(shape->properties[i].name, token->key) == 0)
            return shape->properties[i].shape;
    return shape->others;
}

/* A pointer that leaves the shape is most likely misspelt. Returns the shape that it leads to. */
static const struct shape *check_pointer(struct checker *checker, const ks_trail *trail,
                                         const struct pattern *pattern)
{
    const struct shape *shape = checker->rules->shape;
    const struct pattern *sections = &checker->rules->sections.at;
    if (sections->text && starts_with(pattern, sections))
        return NULL;
    for (size_t i = 0; shape && i < pattern->count; i++) {
        const struct token *token = &pattern->tokens[i];
        const struct shape *below = shape_below(shape, token);
        if (!(shape->kinds & (KS_KIND_OBJECT | KS_KIND_ARRAY)) ||
            (below && !below->kinds && !shape->listed)) {
            REPORT(checker, ks_call_fault_at, trail, "the shape has no place for \"%s\"",
                   pattern->text);
            return NULL;
        }
        if (!below && shape->has_branches)
            return NULL; /* A branch may list it. */
        if (!token->any && ks_value_count(shape->listed) && (!below || !below->kinds)) {
            const char **names = rules_key_list(&checker->reader, shape->listed, 0);
            REPORT(checker, below ? ks_call_fault_at : ks_call_warn_at, trail,
                   "the shape has no \"%s\" for \"%s\"; did you mean \"%s\"?", token->key.data,
                   pattern->text, ks_text_nearest(token->key.data, names));
            return NULL;
        }
        shape = below;
    }
    return shape;
}

static void check_sections_untouched(struct checker *checker, const ks_trail *trail,
                                     const struct pattern *pattern)
{
    const struct pattern *sections = &checker->rules->sections.at;
    if (sections->text && pattern->count > sections->count && starts_with(pattern, sections) &&
        pattern->tokens[sections->count].any)
        REPORT(checker, ks_call_fault_at, trail,
               "* never matches a section: each has its own rules");
}

static void check_added_value(struct checker *checker, const ks_trail *trail,
                              const struct shape *shape, const ks_value *added)
{
    ks_error *cause = NULL;
    struct run run = {TASK_START, checker->call, &cause, MEMBER(trail, "value")};
    ks_value *value = ks_value_retain(added);
    ks_status status = rules_fill(&run, shape, &value);
    if (status == KS_OK)
        status = rules_validate(&run, shape, run.base, value);
    if (status == KS_INVALID || status == KS_TOO_LARGE)
        REPORT(checker, ks_call_fault_at, NULL, "%s", ks_error_message(cause));
    else if (status != KS_OK)
        checker->reader.status = status;
    ks_value_release(value);
    ks_error_free(cause);
}

static void check_merges(struct checker *checker, const ks_trail *trail, const ks_value *renames)
{
    ks_value *targets = ks_value_new_object();
    for (size_t i = 0; targets && i < ks_value_count(renames); i++) {
        struct digits digits;
        ks_span id = rules_id(ks_value_at(renames, i), &digits);
        if (ks_object_get_span(targets, id))
            REPORT(checker, ks_call_fault_at, trail,
                   "two keys become \"%s\", so a save with both needs \"if_taken\"", id.data);
        else if (checker->reader.status == KS_OK)
            checker->reader.status = ks_object_put_span(&targets, id, ks_value_new_null());
    }
    rules_keep(&checker->reader, targets);
}

static bool may_be_listed(const struct reference *reference, ks_span id)
{
    for (size_t i = 0; i < reference->list_count; i++)
        if (!reference->lists[i].ids || ks_object_get_span(reference->lists[i].ids, id))
            return true;
    return false;
}

static void check_new_ids(struct checker *checker, const ks_trail *trail,
                          const struct change *change)
{
    const struct references *references = &checker->rules->references;
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->each[i];
        if (reference->keys != (change->verb == VERB_RENAME_KEYS) ||
            reference->at.count != change->at.count || !overlap(&reference->at, &change->at))
            continue;
        for (size_t j = 0; j < ks_value_count(change->operand); j++) {
            struct digits digits;
            ks_span id = rules_id(ks_value_at(change->operand, j), &digits);
            if (!may_be_listed(reference, id))
                REPORT(checker, ks_call_fault_at, trail,
                       "the new id \"%s\" is not in the list \"%s\"", id.data,
                       reference->lists[0].name);
        }
    }
}

/*
 * The shape and the lists describe the current version. The result of a change is therefore checked
 * against them only if no later change alters it.
 */
static void check_outcome(struct checker *checker, const ks_trail *trail, size_t step, size_t index)
{
    const unsigned relocating =
        1U << VERB_MOVE | 1U << VERB_REMOVE | 1U << VERB_RENAME_KEYS | 1U << VERB_CALL;
    const struct chain *chain = &checker->rules->versions.chain;
    const struct change *change = &chain->steps[step].changes[index];
    const struct pattern *result = result_of(change);
    if (change->verb == VERB_REMOVE || is_altered_later(chain, step, index, result, relocating))
        return;

    const struct shape *shape = check_pointer(checker, trail, result);
    if (is_altered_later(chain, step, index, result, ~0U))
        return;
    if (change->verb == VERB_ADD)
        check_added_value(checker, trail, shape, change->operand);
    if (change->verb == VERB_RENAME_KEYS || change->verb == VERB_RENAME_VALUES)
        check_new_ids(checker, trail, change);
}

static void check_step(struct checker *checker, const ks_trail *changes, size_t index)
{
    const struct step *step = &checker->rules->versions.chain.steps[index];
    for (size_t i = 0; i < step->count; i++) {
        const struct change *change = &step->changes[i];
        const ks_trail *trail = ELEMENT(changes, i);
        check_sections_untouched(checker, trail, &change->at);
        if (change->verb == VERB_RENAME_KEYS && change->if_taken == TAKEN_REFUSE)
            check_merges(checker, trail, change->operand);
        if (change->verb != VERB_ADD && is_vacated(step, i))
            REPORT(checker, ks_call_fault_at, trail,
                   "nothing is at \"%s\" by now: an earlier change moved or removed it",
                   change->at.text);
        else
            check_outcome(checker, trail, index, i);
    }
}

static void check_version_has_room(struct checker *checker, const ks_trail *trail)
{
    const struct ruleset *rules = checker->rules;
    if (!rules->versions.current || !rules->shape || rules->versions.at.text ||
        (rules->shape->kinds & KS_KIND_OBJECT))
        return;
    if (rules->is_section || !ks_call_stores_meta(checker->call, "version"))
        REPORT(checker, ks_call_fault_at, MEMBER(trail, "shape"),
               "is not an object, so the value has no room for its version");
    else
        REPORT(checker, ks_call_warn_at, MEMBER(trail, "shape"),
               "is not an object, so a save cannot be exported without the filter that holds its "
               "version");
}

ks_status rules_check(const struct ruleset *rules, ks_call *call, const ks_trail *trail)
{
    struct arena arena = {0};
    struct checker checker = {rules, call, {&arena}};
    const ks_trail *migrations = MEMBER(trail, "migrations");
    check_version_has_room(&checker, trail);
    check_gaps(&checker, migrations);
    for (size_t i = 0; i < rules->versions.chain.count; i++)
        check_step(&checker, MEMBER(ELEMENT(migrations, i), "do"), i);
    for (size_t i = 0; i < rules->references.count; i++) {
        const ks_trail *reference = ELEMENT(MEMBER(trail, "references"), i);
        check_sections_untouched(&checker, reference, &rules->references.each[i].at);
        check_pointer(&checker, reference, &rules->references.each[i].at);
    }
    for (size_t i = 0; i < rules->merge.count; i++)
        check_pointer(&checker, MEMBER(trail, "merge"), &rules->merge.each[i].at);
    rules_arena_free(&arena);

    ks_status status = checker.reader.status;
    const ks_trail *sections = MEMBER(MEMBER(trail, "sections"), "rules");
    for (size_t i = 0; i < ks_value_count(rules->sections.names) && status == KS_OK; i++) {
        ks_trail section = ks_trail_child(sections, rules->sections.names, i);
        status = rules_check(&rules->sections.rules[i], call, &section);
    }
    return status;
}
