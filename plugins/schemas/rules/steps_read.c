#include "ids.h"
#include "steps.h"

/* The keys of each change, with its verb first. */
static const char *const *const change_keys[VERB_COUNT] = {
    [VERB_MOVE] = (const char *const[]){"move", "to", "if_taken", NULL},
    [VERB_REMOVE] = (const char *const[]){"remove", NULL},
    [VERB_ADD] = (const char *const[]){"add", "value", NULL},
    [VERB_RENAME_KEYS] = (const char *const[]){"rename_keys", "ids", "if_taken", NULL},
    [VERB_RENAME_VALUES] = (const char *const[]){"rename_values", "ids", NULL},
    [VERB_CONVERT] =
        (const char *const[]){"convert", "multiply", "divide", "offset", "round", NULL},
    [VERB_CALL] = (const char *const[]){"call", "at", NULL},
};

/* A change has no verb. If it has a key that no change takes, report that as the misspelt verb. */
static void explain_missing_verb(struct reader *reader, const struct source *source)
{
    enum { ROOM = 6 * VERB_COUNT };
    const char *every_key[ROOM] = {0};
    size_t count = 0;
    for (size_t verb = 0; verb < VERB_COUNT; verb++)
        for (const char *const *key = change_keys[verb]; *key; key++)
            every_key[count++] = *key;
    rules_read_keys(reader, source, every_key);
    MISTAKE(reader, source,
            "needs one of move, remove, add, rename_keys, rename_values, convert and call");
}

static enum verb read_verb(struct reader *reader, const struct source *source)
{
    size_t found = VERB_COUNT;
    for (size_t verb = 0; verb < VERB_COUNT; verb++) {
        if (!ks_object_get(source->value, change_keys[verb][0]))
            continue;
        if (found != VERB_COUNT)
            MISTAKE(reader, source, "\"%s\" and \"%s\" must be separate changes",
                    change_keys[found][0], change_keys[verb][0]);
        found = verb;
    }
    if (found != VERB_COUNT)
        return (enum verb)found;
    explain_missing_verb(reader, source);
    return VERB_MOVE;
}

static void read_move(struct reader *reader, const struct source *source, struct change *change)
{
    struct source to = rules_needed(reader, source, "to");
    change->to = rules_read_pattern(reader, &to);
    change->walked = rules_shared_tokens(&change->at, &change->to);
    if (change->walked == change->at.count && change->walked == change->to.count)
        MISTAKE(reader, &to, "is the place that it moves from");
    if (change->walked < change->at.wild || change->walked < change->to.wild)
        MISTAKE(reader, &to, "the two pointers of a move must be alike up to their last *");
}

static const ks_value *read_renames(struct reader *reader, const struct source *source)
{
    struct source ids = rules_needed(reader, source, "ids");
    if (!rules_given(reader, &ids, KS_KIND_OBJECT, "an object of \"old id\": \"new id\""))
        return NULL;
    for (size_t i = 0; i < ks_value_count(ids.value); i++) {
        struct source renamed = rules_nth(&ids, i);
        struct digits digits;
        if (!rules_id(renamed.value, &digits).data)
            MISTAKE(reader, &renamed, "must be the new id: a string or a whole number");
    }
    return ids.value;
}

static const ks_value *read_factor(struct reader *reader, const struct source *source,
                                   const char *key)
{
    struct source factor = rules_member(source, key);
    if (rules_given(reader, &factor, KS_KINDS_NUMBER, "a number") &&
        ks_value_get_f64(factor.value, "", 1) == 0)
        MISTAKE(reader, &factor, "must not be zero");
    return factor.value;
}

static struct formula read_formula(struct reader *reader, const struct source *source)
{
    static const char *const roundings[] = {"nearest", "down", "up", NULL};
    struct source offset = rules_member(source, "offset"), round = rules_member(source, "round");
    struct formula formula = {.offset = offset.value};
    formula.multiply = read_factor(reader, source, "multiply");
    formula.divide = read_factor(reader, source, "divide");
    rules_given(reader, &offset, KS_KINDS_NUMBER, "a number");
    if (round.value)
        formula.rounding = ROUND_NEAREST + rules_read_word(reader, &round, roundings);
    else if (!formula.multiply && !formula.divide && !formula.offset)
        MISTAKE(reader, source, "needs one of multiply, divide, offset and round");
    return formula;
}

static void read_operands(struct reader *reader, const struct source *source,
                          const struct source *verb, struct change *change)
{
    switch (change->verb) {
    case VERB_MOVE:
        read_move(reader, source, change);
        break;
    case VERB_REMOVE:
        if (change->at.count == 0)
            MISTAKE(reader, verb, "cannot remove the whole value");
        break;
    case VERB_ADD:
        change->operand = rules_needed(reader, source, "value").value;
        change->walked = change->at.wild;
        if (change->at.wild == change->at.count)
            MISTAKE(reader, verb, "must end in the name of the member to add");
        break;
    case VERB_CONVERT:
        change->formula = read_formula(reader, source);
        break;
    case VERB_CALL:
        change->operand = verb->value;
        rules_given(reader, verb, KS_KIND_TEXT, "a function's name");
        break;
    default:
        change->operand = read_renames(reader, source);
    }
}

static void read_change(struct reader *reader, const struct source *source, struct change *change)
{
    static const char *const policies[] = {"refuse", "keep", "replace", "sum", NULL};
    if (!rules_given(reader, source, KS_KIND_OBJECT, "an object"))
        return;
    change->verb = read_verb(reader, source);
    if (!rules_read_keys(reader, source, change_keys[change->verb]))
        return;

    struct source verb = rules_member(source, change_keys[change->verb][0]);
    struct source at = change->verb == VERB_CALL ? rules_member(source, "at") : verb;
    struct source if_taken = rules_member(source, "if_taken");
    change->at = rules_read_pattern(reader, &at);
    change->walked = change->at.count;
    change->if_taken = (enum if_taken)rules_read_word(reader, &if_taken, policies);
    read_operands(reader, source, &verb, change);
}

static void read_step(struct reader *reader, const struct source *source, uint64_t previous,
                      uint64_t version, struct step *step)
{
    if (!rules_read_keys(reader, source, (const char *const[]){"to", "do", NULL}))
        return;
    struct source to = rules_needed(reader, source, "to");
    step->to = rules_read_whole(reader, &to, 1, UINT32_MAX, 0);
    if (step->to <= previous)
        MISTAKE(reader, &to, "must be above %llu: there is one step for each version, in order",
                (unsigned long long)previous);
    /* Saves in the new form would bear the old number, and later be migrated again. */
    if (step->to > version)
        MISTAKE(reader, &to, "is above \"version\", which is %llu", (unsigned long long)version);

    struct source changes = rules_needed(reader, source, "do");
    if (!rules_given(reader, &changes, KS_KIND_ARRAY, "an array of changes"))
        return;
    step->changes = rules_allocate(reader, ks_value_count(changes.value), sizeof *step->changes);
    while (step->changes && step->count < ks_value_count(changes.value)) {
        struct source change = rules_nth(&changes, step->count);
        read_change(reader, &change, &step->changes[step->count++]);
    }
}

struct chain rules_read_chain(struct reader *reader, const struct source *source, uint64_t version)
{
    struct chain chain = {0};
    if (rules_given(reader, source, KS_KIND_ARRAY, "an array of steps"))
        chain.steps = rules_allocate(reader, ks_value_count(source->value), sizeof *chain.steps);
    for (; chain.steps && chain.count < ks_value_count(source->value); chain.count++) {
        struct source step = rules_nth(source, chain.count);
        uint64_t previous = chain.count ? chain.steps[chain.count - 1].to : 0;
        read_step(reader, &step, previous, version, &chain.steps[chain.count]);
    }
    return chain;
}
