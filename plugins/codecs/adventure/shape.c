#include "shape.h"

static ks_status refuse(const struct adventure_refusal *refusal, const ks_trail *trail,
                        const char *verb, const char *object)
{
    if (!refusal->err)
        return refusal->status;
    ks_buffer text = {0};
    ks_buffer_format(&text, "%s%s", refusal->subject, trail ? "'s " : "");
    adventure_say_pointer(&text, trail);
    ks_buffer_format(&text, " %s %s", verb, object);
    return adventure_fail(refusal->err, refusal->status, refusal->reason, &text);
}

const struct adventure_field *adventure_shape_field(const struct adventure_shape *shape,
                                                    ks_span key)
{
    if (!shape || !shape->fields)
        return NULL;
    for (const struct adventure_field *field = shape->fields; field->name; field++)
        if (ks_span_compare(key, ks_span_of(field->name)) == 0)
            return field;
    return NULL;
}

static ks_status check_fields(const struct adventure_shape *shape, const ks_value *record,
                              const ks_trail *parent, const struct adventure_refusal *refusal)
{
    ks_status status = KS_OK;
    for (const struct adventure_field *field = shape->fields; field->name && !status; field++) {
        ks_trail trail = {.parent = parent, .key = ks_span_of(field->name)};
        const ks_value *member = ks_object_get_span(record, trail.key);
        if (member)
            status = adventure_shape_check(field->shape, member, &trail, refusal);
        else if (!field->optional)
            status = refuse(refusal, &trail, "is", "missing");
    }
    return status;
}

static ks_status check_entries(const struct adventure_shape *shape, const ks_value *container,
                               const ks_trail *parent, const struct adventure_refusal *refusal)
{
    ks_status status = KS_OK;
    for (size_t i = 0, count = ks_value_count(container); i < count && status == KS_OK; i++) {
        ks_trail trail = ks_trail_child(parent, container, i);
        if (shape->strict && !adventure_shape_field(shape, trail.key))
            status = refuse(refusal, &trail, "is", "not part of the format");
        else if (trail.key.data && trail.key.size == 0 && !shape->any_key)
            status = refuse(refusal, parent, "has", "an empty key");
        else if (shape->each)
            status = adventure_shape_check(shape->each, ks_value_at(container, i), &trail, refusal);
    }
    return status;
}

ks_status adventure_shape_check(const struct adventure_shape *shape, const ks_value *value,
                                const ks_trail *trail, const struct adventure_refusal *refusal)
{
    if (!(ks_value_kind(value) & shape->kinds) || (shape->accepts && !shape->accepts(value)))
        return refuse(refusal, trail, "must be", shape->expected);
    ks_status status = shape->fields ? check_fields(shape, value, trail, refusal) : KS_OK;
    if (status == KS_OK && (shape->each || shape->strict))
        status = check_entries(shape, value, trail, refusal);
    return status;
}

bool adventure_shape_fits(const struct adventure_shape *shape, const ks_value *value)
{
    struct adventure_refusal silently = {.status = KS_INVALID};
    return adventure_shape_check(shape, value, NULL, &silently) == KS_OK;
}

static bool fields_lead(const struct adventure_field *fields, const ks_value *record)
{
    size_t next = 0;
    for (const struct adventure_field *field = fields; field->name; field++) {
        ks_span name = ks_span_of(field->name);
        if (ks_object_get_span(record, name) &&
            ks_span_compare(name, ks_value_span(ks_object_key(record, next++))) != 0)
            return false;
    }
    return true;
}

static ks_value *with_fields_first(const struct adventure_field *fields, const ks_value *record)
{
    ks_value *copy = ks_value_new_object();
    ks_status status = copy ? KS_OK : KS_NO_MEMORY;
    for (const struct adventure_field *field = fields; field->name && status == KS_OK; field++) {
        const ks_value *member = ks_object_get(record, field->name);
        if (member)
            status = ks_object_put(&copy, field->name, ks_value_retain(member));
    }
    for (size_t i = 0; i < ks_value_count(record) && status == KS_OK; i++)
        status = ks_object_put_span(&copy, ks_value_span(ks_object_key(record, i)),
                                    ks_value_retain(ks_value_at(record, i)));
    if (status == KS_OK)
        return copy;
    ks_value_release(copy);
    return NULL;
}

static ks_status arrange_child(const struct visitor *visitor, const ks_trail *trail,
                               const ks_value *value, struct edit *edit)
{
    const struct adventure_shape *parent = visitor->context;
    if (ks_value_count(value) == 0)
        return KS_OK;
    if (parent && parent->each)
        return adventure_shape_arrange(parent->each, edit_copy(edit, value));
    const struct adventure_field *field = adventure_shape_field(parent, trail->key);
    return adventure_shape_arrange(field ? field->shape : NULL, edit_copy(edit, value));
}

ks_status adventure_shape_arrange(const struct adventure_shape *shape, ks_value **value)
{
    if (shape && shape->fields && !fields_lead(shape->fields, *value)) {
        ks_value *arranged = with_fields_first(shape->fields, *value);
        if (!arranged)
            return KS_NO_MEMORY;
        ks_value_release(*value);
        *value = arranged;
    }
    ks_status status = adventure_walk("/*", arrange_child, shape, NULL, value);
    return status == KS_OK ? adventure_order_keys(value) : status;
}
