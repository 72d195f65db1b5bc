#include "steps.h"
#include "ids.h"

#include <keepsake/defaults.h>

static bool is_null(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_NULL;
}

static ks_status sum(const struct run *run, const char *at, const ks_value *held,
                     const ks_value *arriving, ks_value **total)
{
    ks_status status = KS_INVALID;
    if ((ks_value_kind(held) & KS_KINDS_NUMBER) && (ks_value_kind(arriving) & KS_KINDS_NUMBER))
        status = rules_compute(&(struct formula){.offset = arriving}, held, total);
    if (status == KS_INVALID)
        return ks_error_format(run->err, status, NULL,
                               "%s: %s and %s meet here, and have no exact sum", at,
                               rules_kind_phrase(held), rules_kind_phrase(arriving));
    return status == KS_OK ? ks_call_change(run->call, "convert", at, held, *total) : status;
}

/* Two values that would have the same pointer, which is `rest` below `trail`. */
struct collision {
    const ks_trail *trail;
    const char *rest;
    const ks_value *held, *arriving;
};

static ks_status resolve_collision(const struct run *run, enum if_taken policy,
                                   const struct collision *both, ks_value **winner)
{
    ks_value *pointer = rules_pointer(both->trail, both->rest);
    if (!pointer)
        return KS_NO_MEMORY;
    const char *at = ks_value_span(pointer).data;
    ks_status status;
    if (policy == TAKEN_REFUSE) {
        status = ks_error_format(run->err, KS_INVALID, NULL,
                                 "%s: is already taken, and the change has no \"if_taken\"", at);
    } else if (policy == TAKEN_SUM) {
        status = sum(run, at, both->held, both->arriving, winner);
    } else {
        bool keep = policy == TAKEN_KEEP;
        *winner = ks_value_retain(keep ? both->held : both->arriving);
        status = ks_call_change(run->call, "drop", at, keep ? both->arriving : both->held, NULL);
        if (status == KS_OK)
            status = ks_call_warn_at(
                run->call, NULL, "%s: two values met here in a migration, and one was dropped", at);
    }
    ks_value_release(pointer);
    return status;
}

static ks_status record_move(const struct run *run, const ks_trail *trail, const char *from,
                             const char *to)
{
    ks_value *source = rules_pointer(trail, from), *target = rules_pointer(trail, to);
    ks_status status =
        source && target ? rules_record(run, "move", trail, from, source, target) : KS_NO_MEMORY;
    ks_value_release(source);
    ks_value_release(target);
    return status;
}

/* Below what a change visits: the tokens of a pattern that were not walked, which hold no `*`. */
struct path {
    const struct token *tokens;
    size_t count;
};

static struct path rest_of(const struct change *change, const struct pattern *pattern)
{
    return (struct path){pattern->tokens + change->walked, pattern->count - change->walked};
}

static ks_status retain_visited(const struct visitor *visitor, const ks_trail *trail,
                                const ks_value *value, struct edit *edit)
{
    *(ks_value **)visitor->job = ks_value_retain(value);
    return KS_OK;
}

static ks_status take_visited(const struct visitor *visitor, const ks_trail *trail,
                              const ks_value *value, struct edit *edit)
{
    edit->remove = true;
    return retain_visited(visitor, trail, value, edit);
}

/* `*found` is a new reference, or NULL. With `rest`, which gets what is left, it is taken out. */
static ks_status find(struct path path, const ks_value *value, ks_value **found, ks_value **rest)
{
    struct visitor visitor = {rest ? take_visited : retain_visited, (void *)found,
                              .enters_maps = true};
    struct edit edit = {0};
    *found = NULL;
    ks_status status = walk_tokens(&visitor, path.tokens, path.count, NULL, value, &edit);
    if (rest)
        *rest = edit.value;
    return status;
}

struct placing {
    const char *pointer;
    const ks_value *item;
    bool is_done;
};

static ks_status place_in_map(const struct visitor *visitor, const ks_trail *trail,
                              const ks_value *value, struct edit *edit)
{
    struct placing *placing = visitor->job;
    struct opened map;
    ks_status status = map_enter(&map, &value);
    placing->is_done = map.members;
    if (placing->is_done)
        status = rules_set(visitor->context, trail, edit_copy(edit, value), placing->pointer,
                           placing->item);
    return map_leave(&map, status, edit);
}

/* A pointer does not lead through a map, so it is followed from the last one on the way. */
static ks_status place(const struct run *run, const ks_trail *trail, ks_value **value,
                       struct path path, const ks_value *item)
{
    struct placing placing = {.item = item};
    struct visitor visitor = rules_visitor(run, place_in_map, &placing);
    for (size_t depth = path.count; depth-- > 0;) {
        placing.pointer = path.tokens[depth].rest;
        ks_status status = walk_variable(&visitor, path.tokens, depth, trail, value);
        if (status != KS_OK || placing.is_done)
            return status;
    }
    return rules_set(run, trail, value, path.tokens->rest, item);
}

static ks_status arrive(const struct run *run, const struct change *change, const ks_trail *trail,
                        ks_value **value, const ks_value *moved)
{
    struct path to = rest_of(change, &change->to);
    ks_value *held, *winner = NULL;
    ks_status status = find(to, *value, &held, NULL);
    /* A value may replace the container that it has just left empty. */
    bool taken = held && (to.count || ks_value_count(held) > 0);
    if (status == KS_OK && taken)
        status =
            resolve_collision(run, change->if_taken,
                              &(struct collision){trail, to.tokens->rest, held, moved}, &winner);
    if (status == KS_OK)
        status = place(run, trail, value, to, taken ? winner : moved);
    ks_value_release(winner);
    ks_value_release(held);
    return status;
}

static ks_status move(const struct visitor *visitor, const ks_trail *trail, const ks_value *value,
                      struct edit *edit)
{
    const struct run *run = visitor->context;
    const struct change *change = visitor->job;
    struct path from = rest_of(change, &change->at), to = rest_of(change, &change->to);
    ks_value *moved;
    ks_status status = find(from, value, &moved, &edit->value);
    if (status == KS_OK && moved)
        status = record_move(run, trail, from.tokens->rest, to.tokens->rest);
    if (status == KS_OK && moved)
        status = arrive(run, change, trail, &edit->value, moved);
    ks_value_release(moved);
    return status;
}

static ks_status drop(const struct visitor *visitor, const ks_trail *trail, const ks_value *value,
                      struct edit *edit)
{
    edit->remove = true;
    return rules_record(visitor->context, "drop", trail, "", value, NULL);
}

/* Whether the target of an `add` is missing. One below a null or a missing element is not. */
static ks_status lacks_target(struct path path, const ks_value *value, bool *lacks)
{
    *lacks = false;
    if (path.count == 0 || is_null(value))
        return KS_OK;
    ks_value *child;
    ks_status status = find((struct path){path.tokens, 1}, value, &child, NULL);
    if (!child)
        *lacks = ks_value_kind(value) != KS_KIND_ARRAY || path.tokens->index == NOT_AN_INDEX;
    else if (status == KS_OK)
        status = lacks_target((struct path){path.tokens + 1, path.count - 1}, child, lacks);
    ks_value_release(child);
    return status;
}

static ks_status add(const struct visitor *visitor, const ks_trail *trail, const ks_value *value,
                     struct edit *edit)
{
    const struct run *run = visitor->context;
    const struct change *change = visitor->job;
    struct path at = rest_of(change, &change->at);
    bool lacks;
    ks_status status = lacks_target(at, value, &lacks);
    if (status != KS_OK || !lacks)
        return status;
    status = place(run, trail, edit_copy(edit, value), at, change->operand);
    return status == KS_OK ? rules_record(run, "add", trail, at.tokens->rest, NULL, change->operand)
                           : status;
}

/* Add the member `index` of `object` to `renamed`, under its new key if it has one. */
static ks_status rename_key(const struct run *run, const struct change *change,
                            const ks_trail *trail, const ks_value *object, size_t index,
                            ks_value **renamed)
{
    ks_trail old = ks_trail_child(trail, object, index), now = old;
    const ks_value *member = ks_value_at(object, index);
    const ks_value *new_id = ks_object_get_span(change->operand, old.key);
    struct digits digits;
    ks_status status = KS_OK;
    if (new_id) {
        now.key = rules_id(new_id, &digits);
        status = rules_record(run, "rename", &old, "", ks_object_key(object, index), new_id);
    }

    const ks_value *earlier = ks_object_get_span(*renamed, now.key);
    ks_value *winner = earlier ? NULL : ks_value_retain(member);
    /* The member that keeps its key counts as the one held, even if it comes later. */
    struct collision both = {&now, "", new_id ? earlier : member, new_id ? member : earlier};
    if (status == KS_OK && earlier)
        status = resolve_collision(run, change->if_taken, &both, &winner);
    if (status == KS_OK)
        return ks_object_put_span(renamed, now.key, winner);
    ks_value_release(winner);
    return status;
}

static bool has_any_key(const ks_value *object, const ks_value *keys)
{
    for (size_t i = 0; i < ks_value_count(object); i++)
        if (ks_object_get_span(keys, ks_value_span(ks_object_key(object, i))))
            return true;
    return false;
}

static ks_status rename_keys(const struct visitor *visitor, const ks_trail *trail,
                             const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    const struct change *change = visitor->job;
    if (rules_is_empty_array(value)) {
        edit->value = ks_value_new_object();
        return edit->value ? rules_record(run, "convert", trail, "", value, edit->value)
                           : KS_NO_MEMORY;
    }
    if (!(ks_value_kind(value) & (KS_KIND_OBJECT | KS_KIND_NULL)))
        return ks_error_at(run->err, KS_INVALID, NULL, trail, "is %s, which has no keys to rename",
                           rules_kind_phrase(value));
    struct opened map;
    ks_status status = map_enter(&map, &value);
    if (has_any_key(value, change->operand) && !(edit->value = ks_value_new_object()))
        status = KS_NO_MEMORY;
    for (size_t i = 0; edit->value && i < ks_value_count(value) && status == KS_OK; i++)
        status = rename_key(run, change, trail, value, i, &edit->value);
    return map_leave(&map, status, edit);
}

static ks_status rename_value(const struct visitor *visitor, const ks_trail *trail,
                              const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    const struct change *change = visitor->job;
    struct digits digits;
    ks_span id = rules_id(value, &digits);
    if (!id.data)
        return is_null(value) ? KS_OK : rules_not_an_id(run->err, trail, value);
    edit->value = ks_value_retain(ks_object_get_span(change->operand, id));
    return edit->value ? rules_record(run, "rename", trail, "", value, edit->value) : KS_OK;
}

static ks_status convert(const struct visitor *visitor, const ks_trail *trail,
                         const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    const struct change *change = visitor->job;
    if (is_null(value))
        return KS_OK;
    if (!(ks_value_kind(value) & KS_KINDS_NUMBER))
        return ks_error_at(run->err, KS_INVALID, NULL, trail, "is %s, not a number to convert",
                           rules_kind_phrase(value));

    ks_status status = rules_compute(&change->formula, value, &edit->value);
    if (status == KS_INVALID)
        return ks_error_at(run->err, status, NULL, trail,
                           "would overflow or lose digits if converted");
    if (status != KS_OK || ks_value_equal(value, edit->value, KS_EQUAL_DEFAULT))
        return status;
    return rules_record(run, "convert", trail, "", value, edit->value);
}

static ks_status record_differences(const struct run *run, const ks_trail *trail,
                                    const ks_value *before, const ks_value *after)
{
    ks_value *differences;
    ks_status status = ks_value_diff(before, after, KS_EQUAL_DEFAULT, &differences, NULL);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(differences); i++) {
        const ks_value *difference = ks_value_at(differences, i);
        const ks_value *from = ks_object_get(difference, "from");
        const ks_value *to = ks_object_get(difference, "to");
        status = rules_record(run,
                              from && to ? "convert"
                              : to       ? "add"
                                         : "drop",
                              trail, ks_value_get_text(difference, "/at", ""), from, to);
    }
    ks_value_release(differences);
    return status;
}

static ks_status call_function(const struct visitor *visitor, const ks_trail *trail,
                               const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    const char *name = ks_value_span(((const struct change *)visitor->job)->operand).data;
    ks_error *cause = NULL;
    /* The function is not shown a script's notes of what was removed, and so cannot lose them. */
    const ks_value *notes = run->base || trail ? NULL : ks_object_get(value, KS_REMOVED_KEY);
    ks_value **given = edit_copy(edit, value);
    ks_status status = notes ? ks_object_remove(given, KS_REMOVED_KEY) : KS_OK;
    if (status == KS_OK)
        status = ks_call_function(run->call, name, given, &cause);
    if (status == KS_OK && notes && ks_value_kind(*given) == KS_KIND_OBJECT)
        status = ks_object_put(given, KS_REMOVED_KEY, ks_value_retain(notes));
    if (status == KS_OK && edit->value) {
        status = record_differences(run, trail, value, edit->value);
    } else if (status != KS_NO_MEMORY) {
        /* Passing on its KS_MISSING or KS_DAMAGED would make an intact save count as lost. */
        const char *why = cause ? ks_error_message(cause) : ks_status_name(status);
        status = ks_error_at(run->err, status == KS_CONFIG ? KS_CONFIG : KS_INVALID, NULL, trail,
                             "calling \"%s\": %s", name, status ? why : "it left no value");
    }
    ks_error_free(cause);
    return status;
}

/* A script's notes of what the game has removed are laid out as the save is, so they move too. */
static ks_status move_notes(const struct run *run, struct change *change, visit_fn *visit,
                            ks_value **value)
{
    ks_value *notes = run->base ? NULL : ks_value_retain(ks_object_get(*value, KS_REMOVED_KEY));
    if (!notes)
        return KS_OK;
    ks_trail base = {.key = ks_span_of(KS_REMOVED_KEY)};
    struct run inner = {run->task, run->call, .base = &base};
    ks_status status = rules_walk(&inner, &change->at, change->walked, visit, change, &notes);
    if (status == KS_OK)
        status = ks_object_put(value, KS_REMOVED_KEY, ks_value_retain(notes));
    ks_value_release(notes);
    return status == KS_INVALID ? KS_OK : status; /* No save is refused for its notes. */
}

ks_status rules_run_change(const struct run *run, struct change *change, ks_value **value)
{
    static visit_fn *const visitors[VERB_COUNT] = {
        [VERB_MOVE] = move,
        [VERB_REMOVE] = drop,
        [VERB_ADD] = add,
        [VERB_RENAME_KEYS] = rename_keys,
        [VERB_RENAME_VALUES] = rename_value,
        [VERB_CONVERT] = convert,
        [VERB_CALL] = call_function,
    };
    visit_fn *visit = visitors[change->verb];
    ks_status status = rules_walk(run, &change->at, change->walked, visit, change, value);
    if (status == KS_OK && (change->verb == VERB_MOVE || change->verb == VERB_RENAME_KEYS))
        status = move_notes(run, change, visit, value);
    return status;
}
