/* Validating a value against a shape. */
#include "ids.h"
#include "repeats.h"
#include "shape_pass.h"

#include <keepsake/json.h>
#include <keepsake/packed.h>

/* KS_INVALID, with a printf message unless the shape is only being tried. */
#define REFUSE(pass, trail, ...)                                                                   \
    ((pass)->trying ? KS_INVALID                                                                   \
                    : ks_error_at((pass)->run->err, KS_INVALID, NULL, trail, __VA_ARGS__))

static ks_status validate(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                          const ks_value *value);

/* A short value as JSON, and any other as `otherwise`. */
static const char *show(ks_buffer *text, const ks_value *value, const char *otherwise)
{
    enum { LONGEST_SHOWN = 200 };
    ks_json_style style = {.size = sizeof style, .flags = KS_JSON_INFINITY};
    ks_status status = ks_json_write(value, &style, text, NULL);
    text->failed |= status == KS_NO_MEMORY;
    const char *shown = ks_buffer_text(text);
    return shown && status == KS_OK && text->size <= LONGEST_SHOWN ? shown : otherwise;
}

static ks_status refuse(struct pass *pass, const ks_trail *trail, const char *phrase,
                        const ks_value *wanted, const ks_value *value)
{
    if (pass->trying)
        return KS_INVALID;
    ks_buffer left = {0}, right = {0};
    const char *rule = show(&left, wanted, "those that the shape lists");
    const char *found = rules_kind_phrase(value);
    if (ks_value_count(value) == 0)
        found = show(&right, value, found);

    ks_status status = KS_NO_MEMORY;
    if (!left.failed && !right.failed)
        status = REFUSE(pass, trail, "%smust be %s %s, not %s", trail ? "" : "the value ", phrase,
                        rule, found);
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

static ks_status validate_count(struct pass *pass, const ks_trail *trail, struct range range,
                                size_t count, const char *things)
{
    if (count >= range.least && count <= range.most)
        return KS_OK;
    bool few = count < range.least;
    return REFUSE(pass, trail, "has too %s %s: %zu, where the %s is %llu", few ? "few" : "many",
                  things, count, few ? "least" : "most",
                  (unsigned long long)(few ? range.least : range.most));
}

static ks_status validate_text(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                               ks_span text)
{
    if (shape->length.least == 0 && shape->length.most >= text.size)
        return KS_OK;
    size_t characters = 0;
    for (size_t i = 0; i < text.size; i++)
        characters += ((unsigned char)text.data[i] & 0xc0) != 0x80;
    return validate_count(pass, trail, shape->length, characters, "characters");
}

static ks_status validate_number(struct pass *pass, const struct shape *shape,
                                 const ks_trail *trail, const ks_value *number)
{
    if (shape->whole && !rules_is_whole(number))
        return refuse(pass, trail, "of type", shape->type, number);
    for (size_t i = 0; i < shape->bound_count; i++) {
        const struct bound *bound = &shape->bounds[i];
        if (!(rules_order(number, bound->limit) & bound->orders))
            return refuse(pass, trail, bound->phrase, bound->limit, number);
    }
    if (shape->multiple_of && !rules_is_multiple(number, shape->multiple_of))
        return refuse(pass, trail, "a multiple of", shape->multiple_of, number);
    return KS_OK;
}

static ks_status validate_unique(struct pass *pass, const ks_trail *trail, const ks_value *array)
{
    struct repeat repeat;
    ks_status status = rules_find_repeat(array, &repeat);
    if (status != KS_INVALID)
        return status;
    return REFUSE(pass, ELEMENT(trail, repeat.second),
                  "must be unique, but is the same as item %zu", repeat.first);
}

static ks_status validate_array(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                                const ks_value *array)
{
    size_t count = ks_value_count(array);
    ks_status status = validate_count(pass, trail, shape->items_count, count, "items");
    bool all_fit = ks_value_packed(array) && !shape->prefix.count &&
                   !rules_reserved_below(pass->run, trail) &&
                   rules_column_fits(pass, shape->items, ELEMENT(trail, 0), array);
    for (size_t i = 0; !all_fit && i < count && shape_of_item(shape, i) && status == KS_OK; i++)
        status = validate(pass, shape_of_item(shape, i), ELEMENT(trail, i), ks_value_at(array, i));
    return status == KS_OK && shape->unique ? validate_unique(pass, trail, array) : status;
}

static ks_status validate_member_count(struct pass *pass, struct range range, const ks_trail *trail,
                                       const ks_value *object)
{
    size_t count = ks_value_count(object), own = 0;
    if (range.least == 0 && range.most >= count)
        return KS_OK;
    for (size_t i = 0; i < count; i++) {
        ks_trail here = ks_trail_child(trail, object, i);
        own += !rules_is_version(pass->run, &here);
    }
    return validate_count(pass, trail, range, own, "members");
}

static ks_status validate_object(struct pass *pass, const struct shape *shape,
                                 const ks_trail *trail, const ks_value *object)
{
    size_t count = ks_value_count(object), listed = 0;
    ks_status status = validate_member_count(pass, shape->members_count, trail, object);
    for (size_t i = 0; i < shape->property_count && status == KS_OK; i++) {
        const struct property *property = &shape->properties[i];
        ks_trail here = {trail, property->name};
        const ks_value *member = ks_object_get_span(object, property->name);
        listed += member && property->shape;
        if (member)
            status = validate(pass, property->shape, &here, member);
        else if (property->required)
            status = REFUSE(pass, &here, "is required, but missing");
    }
    for (size_t i = 0; shape->others && listed < count && i < count && status == KS_OK; i++) {
        ks_trail here = ks_trail_child(trail, object, i);
        if (!ks_object_get_span(shape->listed, here.key) && !rules_reserved(pass->run, &here))
            status = validate(pass, shape->others, &here, ks_value_at(object, i));
    }
    return status;
}

static ks_status validate_table(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                                const ks_value *table)
{
    struct opened map;
    ks_status status = map_enter(&map, &table);
    if (status == KS_OK)
        status = validate_object(pass, shape, trail, table);
    return map_leave(&map, status, NULL);
}

static ks_status validate_itself(struct pass *pass, const struct shape *shape,
                                 const ks_trail *trail, const ks_value *value)
{
    ks_kind kind = ks_value_kind(value);
    if (!shape->kinds)
        return REFUSE(pass, trail, "is not allowed by the shape");
    if (!(kind & shape->kinds))
        return refuse(pass, trail, "of type", shape->type, value);
    if (shape->choices && !is_a_choice(shape, value))
        return refuse(pass, trail, "one of", shape->choices, value);

    switch (kind) {
    case KS_KIND_OBJECT:
        return validate_table(pass, shape, trail, value);
    case KS_KIND_ARRAY:
        return validate_array(pass, shape, trail, value);
    case KS_KIND_TEXT:
        return validate_text(pass, shape, trail, ks_value_span(value));
    case KS_KIND_BYTES:
        return validate_count(pass, trail, shape->length, ks_value_span(value).size, "bytes");
    default:
        return kind & KS_KINDS_NUMBER ? validate_number(pass, shape, trail, value) : KS_OK;
    }
}

ks_status rules_try(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                    const ks_value *value)
{
    bool was_trying = pass->trying;
    pass->trying = true;
    ks_status status = validate(pass, shape, trail, value);
    pass->trying = was_trying;
    return status;
}

static bool differs_from_const(const struct shape *shape, const ks_value *value)
{
    return shape && value && ks_value_count(shape->choices) == 1 && !is_a_choice(shape, value);
}

bool rules_resembles(const struct shape *shape, const ks_value *value)
{
    for (; shape; shape = shape->base) {
        if (!(ks_value_kind(value) & shape->kinds) || differs_from_const(shape, value))
            return false;
        for (size_t i = 0; i < shape->property_count; i++) {
            const struct property *property = &shape->properties[i];
            if (differs_from_const(property->shape, ks_object_get_span(value, property->name)))
                return false;
        }
        for (size_t i = 0; i < shape->all_of.count; i++)
            if (!rules_resembles(shape->all_of.each[i], value))
                return false;
    }
    return true;
}

/* Say what is wrong under each branch, or under each that the value resembles. */
static ks_status list_failures(struct pass *pass, const struct shapes *branches, const char *word,
                               bool only_resembled, const ks_trail *trail, const ks_value *value)
{
    enum { MOST_LISTED = 4 };
    ks_buffer list = {0};
    size_t count = 0;
    pass->listing = true;
    for (size_t i = 0; i < branches->count && !list.failed; i++) {
        if ((only_resembled && !rules_resembles(branches->each[i], value)) || ++count > MOST_LISTED)
            continue;
        list.failed = validate(pass, branches->each[i], trail, value) == KS_NO_MEMORY;
        ks_buffer_format(&list, "%s[%zu] %s", count > 1 ? "; " : "", i,
                         ks_error_message(*pass->run->err));
    }
    pass->listing = false;
    if (count > MOST_LISTED)
        ks_buffer_format(&list, "; and %zu more", count - MOST_LISTED);

    const char *text = ks_buffer_text(&list);
    ks_status status = text ? REFUSE(pass, trail, "%sfits no shape of \"%s\": %s",
                                     trail ? "" : "the value ", word, text)
                            : KS_NO_MEMORY;
    ks_buffer_free(&list);
    return status;
}

/* No branch fits. If the value resembles just one, that was meant, and its failure says it all. */
static ks_status explain_none(struct pass *pass, const struct shapes *branches, const char *word,
                              const ks_trail *trail, const ks_value *value)
{
    if (pass->trying || !pass->run->err)
        return KS_INVALID;
    size_t resembled = 0, first = 0;
    for (size_t i = 0; i < branches->count; i++)
        if (rules_resembles(branches->each[i], value) && resembled++ == 0)
            first = i;
    /* Lists within lists would grow with the power of the depth. */
    if (resembled == 1 || pass->listing)
        return validate(pass, branches->each[first], trail, value);
    return list_failures(pass, branches, word, resembled > 0, trail, value);
}

/* Advance `index` to the next branch that the value fits. KS_INVALID if there is none. */
static ks_status find_fitting(struct pass *pass, const struct shapes *branches, size_t *index,
                              const ks_trail *trail, const ks_value *value)
{
    for (; *index < branches->count; ++*index) {
        ks_status status = rules_try(pass, branches->each[*index], trail, value);
        if (status != KS_INVALID)
            return status;
    }
    return KS_INVALID;
}

static ks_status validate_any_of(struct pass *pass, const struct shapes *branches,
                                 const ks_trail *trail, const ks_value *value)
{
    ks_status status = find_fitting(pass, branches, &(size_t){0}, trail, value);
    return status == KS_INVALID ? explain_none(pass, branches, "anyOf", trail, value) : status;
}

static ks_status validate_one_of(struct pass *pass, const struct shapes *branches,
                                 const ks_trail *trail, const ks_value *value)
{
    size_t first = 0;
    ks_status status = find_fitting(pass, branches, &first, trail, value);
    if (status != KS_OK)
        return status == KS_INVALID ? explain_none(pass, branches, "oneOf", trail, value) : status;

    size_t second = first + 1;
    status = find_fitting(pass, branches, &second, trail, value);
    if (status != KS_OK)
        return status == KS_INVALID ? KS_OK : status;
    return REFUSE(pass, trail, "%smust fit only one shape of \"oneOf\", but fits [%zu] and [%zu]",
                  trail ? "" : "the value ", first, second);
}

static ks_status validate_with_branches(struct pass *pass, const struct shape *shape,
                                        const ks_trail *trail, const ks_value *value)
{
    pass->branched++;
    ks_status status = validate_itself(pass, shape, trail, value);
    if (status == KS_OK)
        status = validate(pass, shape->base, trail, value);
    for (size_t i = 0; i < shape->all_of.count && status == KS_OK; i++)
        status = validate(pass, shape->all_of.each[i], trail, value);
    if (status == KS_OK && shape->any_of.count)
        status = validate_any_of(pass, &shape->any_of, trail, value);
    if (status == KS_OK && shape->one_of.count)
        status = validate_one_of(pass, &shape->one_of, trail, value);
    pass->branched--;
    return status;
}

static ks_status validate(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                          const ks_value *value)
{
    if (!shape)
        return KS_OK;
    if (pass->open == MOST_OPEN_SHAPES)
        return KS_TOO_LARGE;

    size_t began = ++pass->steps;
    struct memo_key key = pass_key(pass, shape, trail, value);
    const struct memo_entry *known = key.shape ? rules_memo_find(&pass->fits, key) : NULL;
    /* Outside a trial, a failure is found again for its message. */
    if (known && (known->result || pass->trying))
        return known->result ? KS_OK : KS_INVALID;

    pass->open++;
    ks_status status = shape->has_branches ? validate_with_branches(pass, shape, trail, value)
                                           : validate_itself(pass, shape, trail, value);
    pass->open--;
    if (status != KS_OK && status != KS_INVALID)
        return status;
    ks_status kept = pass_remember(pass, &pass->fits, key, began, status == KS_OK ? value : NULL);
    return kept == KS_OK ? status : kept;
}

ks_status rules_end_pass(struct pass *pass, const ks_trail *trail, ks_status status)
{
    rules_memo_free(&pass->fits);
    if (status != KS_TOO_LARGE)
        return status;
    return ks_error_at(pass->run->err, status, NULL, trail,
                       "the value, or its shape, is nested too deep");
}

ks_status rules_validate(const struct run *run, const struct shape *shape, const ks_trail *trail,
                         const ks_value *value)
{
    struct pass pass = {run};
    return rules_end_pass(&pass, trail, validate(&pass, shape, trail, value));
}
