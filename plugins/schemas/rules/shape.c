#include "shape.h"
#include "ids.h"

#include <keepsake/json.h>

static ks_status fill(const struct run *run, const struct shape *shape, const ks_trail *trail,
                      const ks_value *value, struct edit *edit);

static ks_status fill_item(const struct visitor *visitor, const ks_trail *trail,
                           const ks_value *value, struct edit *edit)
{
    const struct shape *array = visitor->job;
    return fill(visitor->context, array->items, trail, value, edit);
}

static ks_status fill_other(const struct visitor *visitor, const ks_trail *trail,
                            const ks_value *value, struct edit *edit)
{
    const struct shape *object = visitor->job;
    if (ks_object_get_span(object->listed, trail->key))
        return KS_OK;
    return fill(visitor->context, object->others, trail, value, edit);
}

static ks_status fill_property(const struct run *run, const struct property *property,
                               const ks_trail *parent, const ks_value *object, struct edit *edit)
{
    const struct shape *shape = property->shape;
    if (!shape || !(shape->fresh || shape->fills))
        return KS_OK;

    ks_trail trail = {parent, property->name};
    const ks_value *member = ks_object_get_span(object, property->name);
    struct edit filled = {0};
    ks_status status = KS_OK;
    if (member) {
        status = fill(run, shape, &trail, member, &filled);
    } else if (shape->fresh) {
        filled.value = ks_value_retain(shape->fresh);
        status = rules_record(run, "add", &trail, "", NULL, shape->fresh);
    }
    if (status == KS_OK && filled.value)
        return ks_object_put_span(edit_copy(edit, object), property->name, filled.value);
    ks_value_release(filled.value);
    return status;
}

static ks_status fill(const struct run *run, const struct shape *shape, const ks_trail *trail,
                      const ks_value *value, struct edit *edit)
{
    if (!shape || !shape->fills)
        return KS_OK;
    if (ks_value_kind(value) == KS_KIND_ARRAY) {
        struct visitor items = rules_visitor(run, fill_item, (void *)shape);
        return walk_children(&items, trail, value, edit);
    }
    if (ks_value_kind(value) != KS_KIND_OBJECT)
        return KS_OK;

    ks_status status = KS_OK;
    if (shape->others && shape->others->fills) {
        struct visitor others = rules_visitor(run, fill_other, (void *)shape);
        status = walk_children(&others, trail, value, edit);
    }
    for (size_t i = 0; i < shape->property_count && status == KS_OK; i++)
        status = fill_property(run, &shape->properties[i], trail, value, edit);
    return status;
}

ks_status rules_fill(const struct run *run, const struct shape *shape, ks_value **value)
{
    struct edit edit = {0};
    ks_status status = fill(run, shape, run->base, *value, &edit);
    if (edit.value) {
        ks_value_release(*value);
        *value = edit.value;
    }
    return status;
}

/* A short value as JSON, and any other as `otherwise`. */
static const char *show(ks_buffer *text, const ks_value *value, const char *otherwise)
{
    enum { LONGEST_SHOWN = 200 };
    ks_status status = ks_json_write(value, NULL, text, NULL);
    text->failed |= status == KS_NO_MEMORY;
    const char *shown = ks_buffer_text(text);
    return shown && status == KS_OK && text->size <= LONGEST_SHOWN ? shown : otherwise;
}

static ks_status refuse(const struct run *run, const ks_trail *trail, const char *phrase,
                        const ks_value *wanted, const ks_value *value)
{
    ks_buffer left = {0}, right = {0};
    const char *rule = show(&left, wanted, "those that the shape lists");
    const char *found = rules_kind_phrase(value);
    if (ks_value_count(value) == 0)
        found = show(&right, value, found);

    ks_status status = KS_NO_MEMORY;
    if (!left.failed && !right.failed)
        status = ks_error_at(run->err, KS_INVALID, NULL, trail, "%smust be %s %s, not %s",
                             trail ? "" : "the value ", phrase, rule, found);
    ks_buffer_free(&left);
    ks_buffer_free(&right);
    return status;
}

static bool is_a_choice(const struct shape *shape, const ks_value *value)
{
    struct digits digits;
    ks_span id = rules_id(value, &digits);
    if (id.data &&
        ks_value_equal(value, ks_object_get_span(shape->choices_by_id, id), KS_EQUAL_NUMBERS))
        return true;
    for (size_t i = 0; i < ks_value_count(shape->choices); i++)
        if (ks_value_equal(value, ks_value_at(shape->choices, i), KS_EQUAL_NUMBERS))
            return true;
    return false;
}

static ks_status validate_count(const struct run *run, const ks_trail *trail, struct range range,
                                size_t count, const char *things)
{
    if (count >= range.least && count <= range.most)
        return KS_OK;
    bool few = count < range.least;
    return ks_error_at(run->err, KS_INVALID, NULL, trail,
                       "has too %s %s: %zu, where the %s is %llu", few ? "few" : "many", things,
                       count, few ? "least" : "most",
                       (unsigned long long)(few ? range.least : range.most));
}

static ks_status validate_text(const struct run *run, const struct shape *shape,
                               const ks_trail *trail, ks_span text)
{
    if (shape->length.least == 0 && shape->length.most >= text.size)
        return KS_OK;
    size_t characters = 0;
    for (size_t i = 0; i < text.size; i++)
        characters += ((unsigned char)text.data[i] & 0xc0) != 0x80;
    return validate_count(run, trail, shape->length, characters, "characters");
}

static ks_status validate_number(const struct run *run, const struct shape *shape,
                                 const ks_trail *trail, const ks_value *number)
{
    if (shape->whole && !rules_is_whole(number))
        return refuse(run, trail, "of type", shape->type, number);
    for (size_t i = 0; i < shape->bound_count; i++) {
        const struct bound *bound = &shape->bounds[i];
        if (!(rules_order(number, bound->limit) & bound->orders))
            return refuse(run, trail, bound->phrase, bound->limit, number);
    }
    return KS_OK;
}

static ks_status validate_array(const struct run *run, const struct shape *shape,
                                const ks_trail *trail, const ks_value *array)
{
    size_t count = ks_value_count(array);
    ks_status status = validate_count(run, trail, shape->items_count, count, "items");
    for (size_t i = 0; shape->items && i < count && status == KS_OK; i++)
        status = rules_validate(run, shape->items, ELEMENT(trail, i), ks_value_at(array, i));
    return status;
}

static ks_status validate_member_count(const struct run *run, struct range range,
                                       const ks_trail *trail, const ks_value *object)
{
    size_t count = ks_value_count(object), own = 0;
    if (range.least == 0 && range.most >= count)
        return KS_OK;
    for (size_t i = 0; i < count; i++) {
        ks_trail here = ks_trail_child(trail, object, i);
        own += !rules_is_version(run, &here);
    }
    return validate_count(run, trail, range, own, "members");
}

static ks_status validate_object(const struct run *run, const struct shape *shape,
                                 const ks_trail *trail, const ks_value *object)
{
    size_t count = ks_value_count(object), listed = 0;
    ks_status status = validate_member_count(run, shape->members_count, trail, object);
    for (size_t i = 0; i < shape->property_count && status == KS_OK; i++) {
        const struct property *property = &shape->properties[i];
        ks_trail here = {trail, property->name};
        const ks_value *member = ks_object_get_span(object, property->name);
        listed += member && shape->listed;
        if (member)
            status = rules_validate(run, property->shape, &here, member);
        else if (property->required)
            status = ks_error_at(run->err, KS_INVALID, NULL, &here, "is required, but missing");
    }
    for (size_t i = 0; shape->others && listed < count && i < count && status == KS_OK; i++) {
        ks_trail here = ks_trail_child(trail, object, i);
        if (!ks_object_get_span(shape->listed, here.key) && !rules_reserved(run, &here))
            status = rules_validate(run, shape->others, &here, ks_value_at(object, i));
    }
    return status;
}

ks_status rules_validate(const struct run *run, const struct shape *shape, const ks_trail *trail,
                         const ks_value *value)
{
    if (!shape)
        return KS_OK;
    ks_kind kind = ks_value_kind(value);
    if (!shape->kinds)
        return ks_error_at(run->err, KS_INVALID, NULL, trail, "is not allowed by the shape");
    if (!(kind & shape->kinds))
        return refuse(run, trail, "of type", shape->type, value);
    if (shape->choices && !is_a_choice(shape, value))
        return refuse(run, trail, "one of", shape->choices, value);

    switch (kind) {
    case KS_KIND_OBJECT:
        return validate_object(run, shape, trail, value);
    case KS_KIND_ARRAY:
        return validate_array(run, shape, trail, value);
    case KS_KIND_TEXT:
        return validate_text(run, shape, trail, ks_value_span(value));
    case KS_KIND_BYTES:
        return validate_count(run, trail, shape->length, ks_value_span(value).size, "bytes");
    default:
        return kind & KS_KINDS_NUMBER ? validate_number(run, shape, trail, value) : KS_OK;
    }
}
