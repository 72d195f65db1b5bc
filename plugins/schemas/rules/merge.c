/* What becomes of a place that two machines have both changed. The core does the rest. */
#include "number.h"
#include "ruleset.h"

#include <keepsake/defaults.h>

static const char *const verbs[] = {"union", "max", "min", "sum", "mine", "theirs", NULL};

static void read_rule(struct reader *reader, const struct source *source, const ks_value *pointer,
                      struct merge_rule *rule)
{
    rule->at = rules_read_pattern(reader, &(struct source){pointer, source->trail});
    if (!rules_given(reader, source, KS_KIND_TEXT | KS_KIND_OBJECT,
                     "a rule such as \"max\", or {\"call\": NAME}"))
        return;
    if (ks_value_kind(source->value) == KS_KIND_TEXT) {
        rule->verb = (enum merge_verb)rules_choose(reader, source, "rule",
                                                   ks_value_span(source->value), verbs);
    } else if (rules_read_keys(reader, source, (const char *const[]){"call", NULL})) {
        struct source name = rules_needed(reader, source, "call");
        rules_given(reader, &name, KS_KIND_TEXT, "the name of a function");
        *rule = (struct merge_rule){rule->at, MERGE_CALL, ks_value_span(name.value).data};
    }
}

void rules_read_merge(struct reader *reader, const struct source *source, struct merge_rules *merge)
{
    if (!rules_given(reader, source, KS_KIND_OBJECT, "an object of rules, by JSON Pointer"))
        return;
    merge->each = rules_allocate(reader, ks_value_count(source->value), sizeof *merge->each);
    for (; merge->each && merge->count < ks_value_count(source->value); merge->count++) {
        struct source one = rules_nth(source, merge->count);
        read_rule(reader, &one, ks_object_key(source->value, merge->count),
                  &merge->each[merge->count]);
    }
}

bool rules_can_merge(const struct ruleset *rules)
{
    bool can = rules->merge.count > 0;
    for (size_t i = 0; i < ks_value_count(rules->sections.names); i++)
        can |= rules->sections.rules[i].merge.count > 0;
    return can;
}

/* Finding the rule */

/* Of two patterns for one place, the one that is first to name a step outranks the other's `*`. */
static bool is_closer(const struct pattern *a, const struct pattern *b)
{
    size_t i = 0;
    while (i < a->count && a->tokens[i].any == b->tokens[i].any)
        i++;
    return i < a->count && b->tokens[i].any;
}

static const struct merge_rule *find_rule(const struct ruleset *rules, const ks_trail *base,
                                          const ks_trail *trail)
{
    const struct merge_rule *found = NULL;
    for (size_t i = 0; rules && i < rules->merge.count; i++) {
        const struct merge_rule *rule = &rules->merge.each[i];
        if (rules_leads_to(&rule->at, base, trail) && (!found || is_closer(&rule->at, &found->at)))
            found = rule;
    }
    return found;
}

/* Applying it */

/* Null is how many games say "not yet", as of a best time. */
static const ks_value *unless_null(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_NULL ? NULL : value;
}

static ks_status take(const ks_value *side, ks_value **merged)
{
    *merged = ks_value_retain(side);
    return KS_OK;
}

/* For a place where at most one side has a value. */
static ks_status take_either(const ks_merge_place *place, ks_value **merged)
{
    return take(unless_null(place->mine) || !place->theirs ? place->mine : place->theirs, merged);
}

static ks_status misfit(const struct merge_rule *rule, const ks_merge_place *place, ks_error **err)
{
    return ks_error_format(err, KS_CONFLICT, NULL, "there is no %s of %s and %s", verbs[rule->verb],
                           rules_kind_phrase(place->mine), rules_kind_phrase(place->theirs));
}

static enum order compare(const ks_value *a, const ks_value *b)
{
    ks_kind kinds = ks_value_kind(a) | ks_value_kind(b);
    if (!(kinds & ~KS_KINDS_NUMBER)) {
        enum order order = rules_order(a, b);
        if (order != ORDER_EQUAL) /* Otherwise kinds decide, so that the sides' order does not. */
            return order;
        return ks_value_kind(a) < ks_value_kind(b) ? ORDER_LESS : ORDER_MORE;
    }
    if (kinds == KS_KIND_BOOL)
        return ks_value_get_bool(a, "", false) ? ORDER_MORE : ORDER_LESS;
    if (kinds == KS_KIND_TEXT)
        return ks_span_compare(ks_value_span(a), ks_value_span(b)) < 0 ? ORDER_LESS : ORDER_MORE;
    return ORDER_NONE;
}

static ks_status take_extreme(const struct merge_rule *rule, const ks_merge_place *place,
                              ks_value **merged, ks_error **err)
{
    enum order order = compare(place->mine, place->theirs);
    if (order == ORDER_NONE)
        return misfit(rule, place, err);
    return take((order == ORDER_MORE) == (rule->verb == MERGE_MAX) ? place->mine : place->theirs,
                merged);
}

/* A count that neither side has begun needs no ancestor. */
static bool is_nothing(const ks_value *count)
{
    return !count ||
           (ks_value_kind(count) & KS_KINDS_INTEGER && ks_value_get_u64(count, "", 1) == 0);
}

static ks_status add_up(const struct merge_rule *rule, const ks_merge_place *place,
                        ks_value **merged, ks_error **err)
{
    const ks_value *mine = unless_null(place->mine), *theirs = unless_null(place->theirs);
    const ks_value *ancestor = unless_null(place->ancestor);
    if (!place->has_ancestor && is_nothing(mine) && is_nothing(theirs))
        return take_either(place, merged);
    if (!place->has_ancestor)
        return ks_error_set(err, KS_CONFLICT, NULL,
                            "a sum needs the common ancestor, and none is at hand");
    if (!mine || !theirs)
        return ancestor && (mine || theirs) ? KS_MISSING : take_either(place, merged);
    if ((ks_value_kind(mine) | ks_value_kind(theirs) | ks_value_kind(ancestor)) & ~KS_KINDS_NUMBER)
        return misfit(rule, place, err);
    ks_status status = rules_add_gains(mine, theirs, ancestor, merged);
    return status == KS_INVALID ? ks_error_set(err, KS_CONFLICT, NULL, "the sum is out of range")
                                : status;
}

/* An object, or an array of records that each have an id. */
static bool has_named_parts(const ks_value *value)
{
    bool is_so = ks_value_kind(value) == KS_KIND_ARRAY;
    for (size_t i = 0; is_so && i < ks_value_count(value); i++)
        is_so = ks_value_kind(ks_object_get(ks_value_at(value, i), "id")) &
                (KS_KIND_TEXT | KS_KINDS_INTEGER);
    return is_so || ks_value_kind(value) == KS_KIND_OBJECT;
}

static ks_status unite(const struct merge_rule *rule, const ks_merge_place *place,
                       ks_value **merged, ks_error **err)
{
    ks_kind kinds = ks_value_kind(place->mine) | ks_value_kind(place->theirs);
    if (kinds == KS_KIND_ARRAY)
        return rules_union(place->mine, place->theirs, merged);
    if (kinds & KS_KIND_OBJECT &&
        (rules_is_empty_array(place->mine) || rules_is_empty_array(place->theirs)))
        return take(rules_is_empty_array(place->mine) ? place->theirs : place->mine, merged);
    return misfit(rule, place, err);
}

/* A script's notes of what the game has removed. One about a member that is there does no harm. */
static ks_status unite_notes(const ks_value *mine, const ks_value *theirs, ks_value **notes)
{
    *notes = ks_value_retain(mine ? mine : theirs);
    return *notes ? ks_value_fill_defaults(notes, theirs, NULL) : KS_OK;
}

/* A function that merges the whole save is not shown those notes, and so cannot lose them. */
static ks_value *shown(const ks_merge_place *place, const ks_value *side)
{
    ks_value *value = ks_value_retain(side);
    if (place->at || ks_value_fill_defaults(&value, NULL, NULL) == KS_OK)
        return value;
    ks_value_release(value);
    return NULL;
}

static ks_status put_notes_back(const ks_merge_place *place, ks_value **merged)
{
    ks_value *notes;
    ks_status status = unite_notes(ks_object_get(place->mine, KS_REMOVED_KEY),
                                   ks_object_get(place->theirs, KS_REMOVED_KEY), &notes);
    if (status == KS_OK && notes && ks_value_kind(*merged) == KS_KIND_OBJECT)
        status = ks_object_put(merged, KS_REMOVED_KEY, ks_value_retain(notes));
    ks_value_release(notes);
    return status;
}

static ks_status describe(const ks_merge_place *place, ks_value **sides)
{
    ks_member members[4] = {{"at", rules_pointer(place->at, "")}};
    size_t count = 1;
    if (place->mine)
        members[count++] = (ks_member){"mine", shown(place, place->mine)};
    if (place->theirs)
        members[count++] = (ks_member){"theirs", shown(place, place->theirs)};
    if (place->ancestor)
        members[count++] = (ks_member){"ancestor", shown(place, place->ancestor)};
    *sides = ks_value_new_members(members, count);
    return *sides ? KS_OK : KS_NO_MEMORY;
}

static ks_status call_function(const struct merge_rule *rule, ks_call *call,
                               const ks_merge_place *place, ks_value **merged, ks_error **err)
{
    ks_error *cause = NULL;
    ks_status status = describe(place, merged);
    if (status == KS_OK)
        status = ks_call_function(call, rule->function, merged, &cause);
    if (status == KS_OK && !place->at)
        status = put_notes_back(place, merged);
    const char *why = cause ? ks_error_message(cause) : ks_status_name(status);
    if (status == KS_CONFLICT)
        status = ks_error_set(err, status, NULL, why);
    else if (status != KS_OK && status != KS_NO_MEMORY)
        status = ks_error_at(err, status == KS_CONFIG ? KS_CONFIG : KS_INVALID, NULL, place->at,
                             "calling \"%s\": %s", rule->function, why);
    ks_error_free(cause);
    return status;
}

static ks_status apply(const struct merge_rule *rule, ks_call *call, const ks_merge_place *place,
                       ks_value **merged, ks_error **err)
{
    bool is_same = ks_value_equal(place->mine, place->theirs, KS_EQUAL_KINDS);
    if (rule->verb == MERGE_CALL && (place->has_ancestor || !is_same))
        return call_function(rule, call, place, merged, err);
    if (rule->verb == MERGE_SUM)
        return add_up(rule, place, merged, err);
    if (rule->verb == MERGE_UNION && has_named_parts(place->mine) &&
        has_named_parts(place->theirs) &&
        ks_value_kind(place->mine) == ks_value_kind(place->theirs))
        return KS_MISSING; /* Those are places of their own, which settle_in() keeps. */
    if (rule->verb == MERGE_MINE || is_same)
        return take(place->mine, merged);
    if (rule->verb == MERGE_THEIRS)
        return take(place->theirs, merged);
    if (!unless_null(place->mine) || !unless_null(place->theirs))
        return take_either(place, merged);
    return rule->verb == MERGE_UNION ? unite(rule, place, merged, err)
                                     : take_extreme(rule, place, merged, err);
}

/* `rules` may be NULL, and their pointers start at `base`. */
static ks_status settle_in(const struct ruleset *rules, const ks_trail *base, ks_call *call,
                           const ks_merge_place *place, ks_value **merged, ks_error **err)
{
    const struct merge_rule *rule = find_rule(rules, base, place->at);
    if (rule)
        return apply(rule, call, place, merged, err);
    const struct merge_rule *outer =
        place->at != base ? find_rule(rules, base, place->at->parent) : NULL;
    bool is_kept = outer && outer->verb == MERGE_UNION && (!place->mine || !place->theirs);
    return is_kept ? take_either(place, merged) : KS_MISSING;
}

/* A section that is off was not migrated, so its two sides may not even be of one version. */
static ks_status settle_section(const struct ruleset *outer, const ks_trail *section, ks_call *call,
                                const ks_merge_place *place, ks_value **merged, ks_error **err)
{
    struct arena arena = {0};
    struct reader reader = {&arena, err};
    bool is_known;
    const struct ruleset *rules = rules_of_section(&reader, outer, call, section->key, &is_known);
    ks_status status = reader.status;
    if (status == KS_OK && is_known)
        status = settle_in(rules, section, call, place, merged, err);
    else if (status == KS_OK && ks_value_equal(place->mine, place->theirs, KS_EQUAL_DEFAULT))
        status = take(place->mine, merged);
    else if (status == KS_OK && (place->ancestor || (place->mine && place->theirs)))
        status = ks_error_set(err, KS_CONFLICT, NULL, "the game does not know this section");
    else if (status == KS_OK)
        status = take_either(place, merged);
    rules_arena_free(&arena);
    return status;
}

ks_status rules_settle(const struct ruleset *rules, ks_call *call, const ks_merge_place *place,
                       ks_value **merged, ks_error **err)
{
    const struct pattern *sections = rules->sections.at.text ? &rules->sections.at : NULL;
    if (place->at && !place->at->parent &&
        ks_span_compare(place->at->key, ks_span_of(KS_REMOVED_KEY)) == 0)
        return unite_notes(place->mine, place->theirs, merged);
    if (rules_leads_to(sections, NULL, place->at))
        return KS_MISSING;
    for (const ks_trail *trail = place->at; sections && trail; trail = trail->parent)
        if (rules_leads_to(sections, NULL, trail->parent))
            return settle_section(rules, trail, call, place, merged, err);
    return settle_in(rules, NULL, call, place, merged, err);
}
