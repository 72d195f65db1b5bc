#include "walk.h"

bool rules_reserved(const struct run *run, const struct place *place)
{
    return (run->version_at && rules_place_is(place, run->base, run->version_at)) ||
           (run->sections_at && (rules_place_is(place, run->base, run->sections_at) ||
                                 rules_place_is(place->parent, run->base, run->sections_at)));
}

ks_status rules_record(const struct run *run, const char *change, const struct place *place,
                       const char *rest, const ks_value *from, const ks_value *to)
{
    if (run->task != TASK_LOAD)
        return KS_OK;
    ks_value *at = rules_pointer(place, rest);
    ks_status status =
        at ? ks_call_change(run->call, change, ks_value_span(at).data, from, to) : KS_NO_MEMORY;
    ks_value_release(at);
    return status;
}

ks_status rules_set(const struct run *run, const struct place *place, ks_value **value,
                    const char *pointer, const ks_value *item)
{
    ks_status status = ks_value_set(value, pointer, ks_value_retain(item), NULL);
    if (status != KS_INVALID)
        return status;
    return rules_fail(run->err, KS_INVALID, place,
                      "there is no room for %s: what should hold it is not an object", pointer);
}

ks_value **rules_draft(struct edit *edit, const ks_value *value)
{
    if (!edit->value)
        edit->value = ks_value_retain(value);
    return &edit->value;
}

/* Removing children one by one would be quadratic, so a changed container is made anew. */
struct rebuild {
    const ks_value *original;
    size_t done;     /* How many of its children are accounted for. */
    ks_buffer parts; /* References: values, each after its key if it has one. */
};

static void add_part(struct rebuild *rebuild, const ks_value *part)
{
    if (part && ks_buffer_append(&rebuild->parts, &part, sizeof part) == KS_OK)
        ks_value_retain(part);
}

static void add_child(struct rebuild *rebuild, const ks_value *child)
{
    add_part(rebuild, ks_object_key(rebuild->original, rebuild->done));
    add_part(rebuild, child);
}

static void keep_children_before(struct rebuild *rebuild, size_t end)
{
    for (; rebuild->done < end; rebuild->done++)
        add_child(rebuild, ks_value_at(rebuild->original, rebuild->done));
}

static ks_status finish_rebuild(struct rebuild *rebuild, ks_status status, struct edit *edit)
{
    keep_children_before(rebuild, ks_value_count(rebuild->original));
    ks_value **parts = (ks_value **)(void *)rebuild->parts.data;
    size_t count = rebuild->parts.size / sizeof *parts;

    if (status != KS_OK || rebuild->parts.failed) {
        for (size_t i = 0; i < count; i++)
            ks_value_release(parts[i]);
    } else if (ks_value_kind(rebuild->original) == KS_KIND_ARRAY) {
        edit->value = ks_value_new_items(parts, count);
    } else {
        edit->value = ks_value_new_pairs(parts, count / 2);
    }
    ks_buffer_free(&rebuild->parts);
    return status == KS_OK && !edit->value ? KS_NO_MEMORY : status;
}

ks_status rules_visit_children(const struct run *run, visit_fn *visit, void *job,
                               const struct place *place, const ks_value *container,
                               struct edit *edit)
{
    struct rebuild rebuild = {container};
    ks_status status = KS_OK;
    for (size_t i = 0, count = ks_value_count(container); i < count && status == KS_OK; i++) {
        struct place here = rules_child_place(place, container, i);
        struct edit child = {0};
        if (!rules_reserved(run, &here))
            status = visit(run, job, &here, ks_value_at(container, i), &child);
        if (!child.value && !child.remove)
            continue;
        keep_children_before(&rebuild, i);
        if (!child.remove)
            add_child(&rebuild, child.value);
        rebuild.done++;
        ks_value_release(child.value);
    }
    return rebuild.done ? finish_rebuild(&rebuild, status, edit) : status;
}

static ks_status apply_to_child(ks_value **container, const struct token *token,
                                const struct edit *edit)
{
    if (ks_value_kind(*container) == KS_KIND_ARRAY)
        return edit->remove
                   ? ks_array_remove(container, token->index)
                   : ks_array_replace(container, token->index, ks_value_retain(edit->value));
    return edit->remove ? ks_object_remove_span(container, token->key)
                        : ks_object_put_span(container, token->key, ks_value_retain(edit->value));
}

ks_status rules_walk(const struct run *run, void *job, const struct place *place,
                     const ks_value *value, struct edit *edit)
{
    struct walk rest = *(const struct walk *)job;
    if (rest.first == rest.end)
        return rest.visit(run, rest.job, place, value, edit);
    const struct token *token = &rest.pattern->tokens[rest.first++];
    if (token->any)
        return rules_visit_children(run, rules_walk, &rest, place, value, edit);

    const ks_value *child = rules_child(value, token);
    if (!child)
        return KS_OK;
    struct edit below = {0};
    ks_status status = rules_walk(run, &rest, &(struct place){place, token->key}, child, &below);
    if (status == KS_OK && (below.value || below.remove))
        status = apply_to_child(rules_draft(edit, value), token, &below);
    ks_value_release(below.value);
    return status;
}

ks_status rules_visit_whole(const struct run *run, visit_fn *visit, void *job, ks_value **value)
{
    struct edit edit = {0};
    ks_status status = visit(run, job, run->base, *value, &edit);
    if (edit.value) {
        ks_value_release(*value);
        *value = edit.value;
    }
    return status;
}
