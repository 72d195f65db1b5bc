/* Filling in the defaults of a shape. */
#include "shape_pass.h"

enum {
    MOST_ROUNDS = 8,
    /* How many branches may be tried with their defaults: these, and more for a larger value. */
    FREE_TRIALS = 65536,
    TRIALS_PER_BYTE = 16,
};

struct filler {
    struct pass pass;
    struct memo filled; /* The result is the filled value, or NULL if it lacked nothing. */
    uint64_t trials_left;
    bool met_branches;
};

/* The job of a visitor of the children of a container that has this shape. */
struct parent {
    struct filler *filler;
    const struct shape *shape;
};

/* `edit` must be empty. */
static ks_status fill(struct filler *filler, const struct shape *shape, const ks_trail *trail,
                      const ks_value *value, struct edit *edit);

static ks_status fill_item(const struct visitor *visitor, const ks_trail *trail,
                           const ks_value *value, struct edit *edit)
{
    const struct parent *array = visitor->job;
    return fill(array->filler, shape_of_item(array->shape, trail->index), trail, value, edit);
}

static ks_status fill_other(const struct visitor *visitor, const ks_trail *trail,
                            const ks_value *value, struct edit *edit)
{
    const struct parent *object = visitor->job;
    if (ks_object_get_span(object->shape->listed, trail->key))
        return KS_OK;
    return fill(object->filler, object->shape->others, trail, value, edit);
}

static ks_status take_default(const struct pass *pass, const struct shape *shape,
                              const ks_trail *trail, struct edit *edit)
{
    if (!shape->fresh) {
        *pass->run->awaited = shape;
        return KS_MISSING;
    }
    edit->value = ks_value_retain(shape->fresh);
    return pass->trying ? KS_OK : rules_record(pass->run, "add", trail, "", NULL, shape->fresh);
}

static ks_status fill_property(struct filler *filler, const struct property *property,
                               const ks_trail *parent, const ks_value *object, struct edit *edit)
{
    const struct shape *shape = property->shape;
    if (!shape || !(shape->given_default || shape->fills))
        return KS_OK;

    ks_trail trail = {parent, property->name};
    const ks_value *member = ks_object_get_span(object, property->name);
    struct edit filled = {0};
    ks_status status = KS_OK;
    if (member)
        status = fill(filler, shape, &trail, member, &filled);
    else if (shape->given_default)
        status = take_default(&filler->pass, shape, &trail, &filled);
    if (status == KS_OK && filled.value)
        return ks_object_put_span(edit_copy(edit, object), property->name, filled.value);
    ks_value_release(filled.value);
    return status;
}

static ks_status fill_children(struct filler *filler, const struct shape *shape,
                               const ks_trail *trail, const ks_value *value, struct edit *edit)
{
    struct parent parent = {filler, shape};
    if (ks_value_kind(value) == KS_KIND_ARRAY) {
        struct visitor items = rules_visitor(filler->pass.run, fill_item, &parent);
        bool is_filled = !shape->prefix.count && rules_column_is_filled(shape->items, value);
        return is_filled ? KS_OK : walk_children(&items, trail, value, edit);
    }

    struct opened map;
    ks_status status = map_enter(&map, &value);
    if (status == KS_OK && shape->others && shape->others->fills) {
        struct visitor others = rules_visitor(filler->pass.run, fill_other, &parent);
        status = walk_children(&others, trail, value, edit);
    }
    for (size_t i = 0; i < shape->property_count && status == KS_OK; i++)
        status = fill_property(filler, &shape->properties[i], trail, value, edit);
    return map_leave(&map, status, edit);
}

/* The value, with whatever `edit` has done to it so far. */
static const ks_value *edited(const ks_value *value, const struct edit *edit)
{
    return edit->value ? edit->value : value;
}

/* fill(), on top of what `edit` holds. */
static ks_status fill_more(struct filler *filler, const struct shape *shape, const ks_trail *trail,
                           const ks_value *value, struct edit *edit)
{
    struct edit more = {0};
    ks_status status = fill(filler, shape, trail, edited(value, edit), &more);
    if (more.value) {
        ks_value_release(edit->value);
        edit->value = more.value;
    }
    return status;
}

/* rules_try() on a copy that has the branch's defaults. */
static ks_status try_filled(struct filler *filler, const struct shape *branch,
                            const ks_trail *trail, const ks_value *value)
{
    if (!branch->fills || !rules_resembles(branch, value))
        return KS_INVALID;
    if (filler->trials_left == 0)
        return KS_TOO_LARGE;
    filler->trials_left--;

    struct edit copy = {0};
    bool was_trying = filler->pass.trying;
    filler->pass.trying = true;
    ks_status status = fill(filler, branch, trail, value, &copy);
    filler->pass.trying = was_trying;
    if (status == KS_OK)
        status = copy.value ? rules_try(&filler->pass, branch, trail, copy.value) : KS_INVALID;
    ks_value_release(copy.value);
    return status;
}

/* Fill from the first branch that the value fits, or else the first that it would then fit. */
static ks_status fill_chosen(struct filler *filler, const struct shapes *branches,
                             const ks_trail *trail, const ks_value *value, struct edit *edit)
{
    if (!shapes_fill(branches))
        return KS_OK;
    const ks_value *now = edited(value, edit);
    const struct shape *branch = NULL;
    ks_status status = KS_INVALID;
    for (size_t i = 0; i < branches->count && status == KS_INVALID; i++)
        status = rules_try(&filler->pass, branch = branches->each[i], trail, now);
    for (size_t i = 0; i < branches->count && status == KS_INVALID; i++)
        status = try_filled(filler, branch = branches->each[i], trail, now);
    if (status == KS_INVALID)
        return KS_OK; /* Validation will say why none fits. */
    return status == KS_OK ? fill_more(filler, branch, trail, value, edit) : status;
}

static ks_status fill_with_branches(struct filler *filler, const struct shape *shape,
                                    const ks_trail *trail, const ks_value *value, struct edit *edit)
{
    filler->met_branches = true;
    filler->pass.branched++;
    ks_status status = fill_children(filler, shape, trail, value, edit);
    if (status == KS_OK)
        status = fill_more(filler, shape->base, trail, value, edit);
    for (size_t i = 0; i < shape->all_of.count && status == KS_OK; i++)
        status = fill_more(filler, shape->all_of.each[i], trail, value, edit);
    if (status == KS_OK)
        status = fill_chosen(filler, &shape->any_of, trail, value, edit);
    if (status == KS_OK)
        status = fill_chosen(filler, &shape->one_of, trail, value, edit);
    filler->pass.branched--;
    return status;
}

static ks_status fill(struct filler *filler, const struct shape *shape, const ks_trail *trail,
                      const ks_value *value, struct edit *edit)
{
    struct pass *pass = &filler->pass;
    if (!shape || !shape->fills || !(ks_value_kind(value) & (KS_KIND_ARRAY | KS_KIND_OBJECT)))
        return KS_OK;
    if (pass->open == MOST_OPEN_SHAPES)
        return KS_TOO_LARGE;

    size_t began = ++pass->steps;
    struct memo_key key = pass_key(pass, shape, trail, value);
    const struct memo_entry *known = key.shape ? rules_memo_find(&filler->filled, key) : NULL;
    /* Outside a trial, additions are made again so that they are reported. */
    if (known && (!known->result || pass->trying)) {
        edit->value = ks_value_retain(known->result);
        return KS_OK;
    }

    pass->open++;
    ks_status status = shape->has_branches ? fill_with_branches(filler, shape, trail, value, edit)
                                           : fill_children(filler, shape, trail, value, edit);
    pass->open--;
    return status == KS_OK ? pass_remember(pass, &filler->filled, key, began, edit->value) : status;
}

static ks_status fill_once(const struct run *run, const struct shape *shape, ks_value **value,
                           bool *again)
{
    struct filler filler = {{run}};
    filler.trials_left = FREE_TRIALS + TRIALS_PER_BYTE * ks_value_cost(*value);
    struct edit edit = {0};
    ks_status status = fill(&filler, shape, run->base, *value, &edit);
    *again = edit.value && filler.met_branches;
    if (edit.value) {
        ks_value_release(*value);
        *value = edit.value;
    }

    rules_memo_free(&filler.filled);
    status = rules_end_pass(&filler.pass, run->base, status);
    if (status == KS_TOO_LARGE && filler.trials_left == 0)
        return ks_error_at(run->err, status, NULL, run->base,
                           "the defaults in the shape's branches combine in too many ways");
    return status;
}

/*
 * What one branch adds can lack the defaults of another, or make another fit. Going on until
 * nothing changes means that a load finds nothing to add to what a write has stored.
 */
ks_status rules_fill(const struct run *run, const struct shape *shape, ks_value **value)
{
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        bool again;
        ks_status status = fill_once(run, shape, value, &again);
        if (status != KS_OK || !again)
            return status;
    }
    return ks_error_at(run->err, KS_TOO_LARGE, NULL, run->base,
                       "the defaults in the shape's branches keep adding to one another");
}
