#include "shape.h"

static ks_status refuse(const struct adventure_refusal *refusal,
                        const struct adventure_place *place, const char *verb, const char *object)
{
    if (!refusal->err)
        return refusal->status;
    ks_buffer text = {0};
    ks_buffer_format(&text, "%s%s", refusal->subject, place->parent ? "'s " : "");
    adventure_say_place(&text, place);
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
                              const struct adventure_place *parent,
                              const struct adventure_refusal *refusal)
{
    ks_status status = KS_OK;
    for (const struct adventure_field *field = shape->fields; field->name && !status; field++) {
        struct adventure_place place = {.parent = parent, .key = ks_span_of(field->name)};
        const ks_value *member = ks_object_get_span(record, place.key);
        if (member)
            status = adventure_shape_check(field->shape, member, &place, refusal);
        else if (!field->optional)
            status = refuse(refusal, &place, "is", "missing");
    }
    return status;
}

static ks_status check_entries(const struct adventure_shape *shape, const ks_value *container,
                               const struct adventure_place *parent,
                               const struct adventure_refusal *refusal)
{
    ks_status status = KS_OK;
    for (size_t i = 0, count = ks_value_count(container); i < count && status == KS_OK; i++) {
        struct adventure_place place = {parent, ks_value_span(ks_object_key(container, i)), i};
        if (shape->strict && !adventure_shape_field(shape, place.key))
            status = refuse(refusal, &place, "is", "not part of the format");
        else if (place.key.data && place.key.size == 0 && !shape->any_key)
            status = refuse(refusal, parent, "has", "an empty key");
        else if (shape->each)
            status = adventure_shape_check(shape->each, ks_value_at(container, i), &place, refusal);
    }
    return status;
}

ks_status adventure_shape_check(const struct adventure_shape *shape, const ks_value *value,
                                const struct adventure_place *place,
                                const struct adventure_refusal *refusal)
{
    if (!(ks_value_kind(value) & shape->kinds) || (shape->accepts && !shape->accepts(value)))
        return refuse(refusal, place, "must be", shape->expected);
    ks_status status = shape->fields ? check_fields(shape, value, place, refusal) : KS_OK;
    if (status == KS_OK && (shape->each || shape->strict))
        status = check_entries(shape, value, place, refusal);
    return status;
}

bool adventure_shape_fits(const struct adventure_shape *shape, const ks_value *value)
{
    struct adventure_refusal silently = {.status = KS_INVALID};
    return adventure_shape_check(shape, value, &(struct adventure_place){0}, &silently) == KS_OK;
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

static ks_status arrange_child(struct adventure_entry *child, const void *rule)
{
    const struct adventure_shape *parent = rule;
    if (ks_value_count(child->value) == 0)
        return KS_OK;
    if (parent && parent->each)
        return adventure_shape_arrange(parent->each, child);
    const struct adventure_field *field = adventure_shape_field(parent, child->place.key);
    return adventure_shape_arrange(field ? field->shape : NULL, child);
}

ks_status adventure_shape_arrange(const struct adventure_shape *shape,
                                  struct adventure_entry *entry)
{
    ks_status status = KS_OK;
    if (shape && shape->fields && !fields_lead(shape->fields, entry->value))
        status = adventure_entry_set(entry, with_fields_first(shape->fields, entry->value));
    return status == KS_OK ? adventure_edit(entry, "*", arrange_child, shape) : status;
}
