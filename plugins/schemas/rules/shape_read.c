#include "ids.h"
#include "shape_link.h"

#include <math.h>
#include <string.h>

/* The keywords from "type" on constrain a value. */
static const char *const keywords[] = {
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "$ref",
    "title",
    "description",
    "examples",
    "format",
    "deprecated",
    "readOnly",
    "writeOnly",
    "default",
    "type",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "items",
    "prefixItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "required",
    "additionalProperties",
    "minProperties",
    "maxProperties",
    "allOf",
    "anyOf",
    "oneOf",
    NULL,
};
enum { FIRST_CONSTRAINT = 14 };

static const char *const unsupported[] = {
    "not",
    "if",
    "then",
    "else",
    "pattern",
    "additionalItems",
    "contains",
    "minContains",
    "maxContains",
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "unevaluatedItems",
    "unevaluatedProperties",
    NULL,
};

struct shape_reader {
    struct reader *reader;
    struct node **end; /* Of the list of those read, in which each follows those inside it. */
    size_t depth;
};

/* A branch describes its value together with other shapes. */
enum role { ROLE_ALONE, ROLE_BRANCH };

static const struct shape *read_shape(struct shape_reader *shapes, const struct source *source,
                                      enum role role);

/* A copy that outlives the caller, for the trails of the shapes inside it. NULL after a mistake. */
static const struct source *keep_source(struct reader *reader, const struct source *source)
{
    struct source *kept = rules_allocate(reader, 1, sizeof *kept);
    if (kept)
        *kept = *source;
    return kept;
}

static void read_keywords(struct reader *reader, struct node *node)
{
    for (size_t i = 0; i < ks_value_count(node->source.value); i++) {
        struct source member = rules_nth(&node->source, i);
        const char *word = member.trail.key.data;
        for (const char *const *refused = unsupported; *refused; refused++)
            if (strcmp(word, *refused) == 0)
                MISTAKE(reader, &member, "the JSON Schema keyword \"%s\" is not supported", word);
        size_t keyword = rules_choose(reader, &member, "keyword", member.trail.key, keywords);
        node->constrains |= keyword >= FIRST_CONSTRAINT;
    }
}

static void read_type(struct reader *reader, const struct source *source, struct shape *shape)
{
    static const char *const names[] = {"integer", "number", "null",   "boolean", "string",
                                        "bytes",   "array",  "object", NULL};
    static const ks_kind kinds[] = {KS_KINDS_INTEGER, KS_KINDS_NUMBER, KS_KIND_NULL,
                                    KS_KIND_BOOL,     KS_KIND_TEXT,    KS_KIND_BYTES,
                                    KS_KIND_ARRAY,    KS_KIND_OBJECT};
    struct source type = rules_member(source, "type");
    if (!rules_given(reader, &type, KS_KIND_TEXT | KS_KIND_ARRAY, "a type or an array of types"))
        return;

    shape->type = type.value;
    shape->kinds = 0;
    if (ks_value_kind(type.value) == KS_KIND_TEXT)
        shape->kinds = kinds[rules_read_word(reader, &type, names)];
    for (size_t i = 0; i < ks_value_count(type.value); i++) {
        struct source one = rules_nth(&type, i);
        shape->kinds |= kinds[rules_read_word(reader, &one, names)];
    }
    if (!shape->kinds)
        MISTAKE(reader, &type, "must name a type");
    shape->whole = (shape->kinds & KS_KINDS_NUMBER) == KS_KINDS_INTEGER;
    if (shape->whole)
        shape->kinds |= KS_KIND_F64;
}

/* The keyword `word`, which would have no effect unless the type includes one of `kinds`. */
static struct source keyword_for(struct reader *reader, const struct source *source,
                                 const struct shape *shape, ks_kind kinds, const char *word)
{
    struct source keyword = rules_member(source, word);
    if (keyword.value && !(shape->kinds & kinds))
        MISTAKE(reader, &keyword, "does not apply to this \"type\"");
    return keyword;
}

static void read_choices(struct reader *reader, const struct source *source, struct shape *shape)
{
    struct source many = rules_member(source, "enum"), one = rules_member(source, "const");
    if (many.value && one.value)
        MISTAKE(reader, &one, "cannot stand beside \"enum\"");
    if (one.value)
        shape->choices =
            rules_keep(reader, ks_value_new_items((ks_value *[]){ks_value_retain(one.value)}, 1));
    else if (rules_given(reader, &many, KS_KIND_ARRAY, "an array"))
        shape->choices = many.value;
    if (!shape->choices)
        return;

    ks_value *by_id = ks_value_new_object();
    for (size_t i = 0; by_id && i < ks_value_count(shape->choices); i++) {
        const ks_value *choice = ks_value_at(shape->choices, i);
        struct digits digits;
        ks_span id = rules_id(choice, &digits);
        if (id.data && reader->status == KS_OK)
            reader->status = ks_object_put_span(&by_id, id, ks_value_retain(choice));
    }
    shape->choices_by_id = rules_keep(reader, by_id);
}

static void read_bounds(struct reader *reader, const struct source *source, struct shape *shape)
{
    static const struct {
        const char *word, *phrase;
        unsigned orders;
    } forms[] = {
        {"minimum", "at least", ORDER_MORE | ORDER_EQUAL},
        {"exclusiveMinimum", "more than", ORDER_MORE},
        {"maximum", "at most", ORDER_LESS | ORDER_EQUAL},
        {"exclusiveMaximum", "less than", ORDER_LESS},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        struct source limit = keyword_for(reader, source, shape, KS_KINDS_NUMBER, forms[i].word);
        if (!rules_given(reader, &limit, KS_KINDS_NUMBER, "a number"))
            continue;
        const struct bound *lower = shape->bounds;
        if ((forms[i].orders & ORDER_LESS) && (lower->orders & ORDER_MORE) &&
            !(rules_order(limit.value, lower->limit) & lower->orders))
            MISTAKE(reader, &limit, "is below the minimum");
        shape->bounds[shape->bound_count++] =
            (struct bound){limit.value, forms[i].orders, forms[i].phrase};
    }
}

static struct range read_range(struct reader *reader, const struct source *source,
                               const struct shape *shape, ks_kind kinds, const char *least_word,
                               const char *most_word)
{
    struct source least = keyword_for(reader, source, shape, kinds, least_word);
    struct source most = keyword_for(reader, source, shape, kinds, most_word);
    struct range range = {rules_read_whole(reader, &least, 0, UINT64_MAX, 0)};
    range.most = rules_read_whole(reader, &most, range.least, UINT64_MAX, UINT64_MAX);
    return range;
}

static void read_multiple(struct reader *reader, const struct source *source, struct shape *shape)
{
    struct source step = keyword_for(reader, source, shape, KS_KINDS_NUMBER, "multipleOf");
    if (!rules_given(reader, &step, KS_KINDS_NUMBER, "a number"))
        return;
    double real;
    if (ks_value_to_f64(step.value, &real) ? real <= 0 || !isfinite(real)
                                           : ks_value_get_i64(step.value, "", 1) < 0)
        MISTAKE(reader, &step, "must be a finite number above 0");
    shape->multiple_of = step.value;
}

static struct shapes read_list(struct shape_reader *shapes, struct source keyword, enum role role)
{
    struct reader *reader = shapes->reader;
    struct shapes list = {0};
    if (!rules_given(reader, &keyword, KS_KIND_ARRAY, "an array of shapes"))
        return list;
    size_t count = ks_value_count(keyword.value);
    if (count == 0)
        MISTAKE(reader, &keyword, "must have at least one shape");
    const struct source *source = keep_source(reader, &keyword);
    list.each = rules_allocate(reader, count, sizeof(struct shape *));
    while (list.count < count && reader->status == KS_OK) {
        struct source one = rules_nth(source, list.count);
        list.each[list.count++] = read_shape(shapes, &one, role);
    }
    return list;
}

static void read_branches(struct shape_reader *shapes, const struct source *source,
                          struct shape *shape)
{
    shape->all_of = read_list(shapes, rules_member(source, "allOf"), ROLE_BRANCH);
    shape->any_of = read_list(shapes, rules_member(source, "anyOf"), ROLE_BRANCH);
    shape->one_of = read_list(shapes, rules_member(source, "oneOf"), ROLE_BRANCH);
    shape->has_branches = shape->all_of.count || shape->any_of.count || shape->one_of.count;
}

static void read_items(struct shape_reader *shapes, const struct source *source,
                       struct shape *shape)
{
    struct reader *reader = shapes->reader;
    struct source items = keyword_for(reader, source, shape, KS_KIND_ARRAY, "items");
    struct source prefix = keyword_for(reader, source, shape, KS_KIND_ARRAY, "prefixItems");
    struct source unique = keyword_for(reader, source, shape, KS_KIND_ARRAY, "uniqueItems");
    shape->items_count = read_range(reader, source, shape, KS_KIND_ARRAY, "minItems", "maxItems");
    shape->items = read_shape(shapes, &items, ROLE_ALONE);
    shape->prefix = read_list(shapes, prefix, ROLE_ALONE);
    if (rules_given(reader, &unique, KS_KIND_BOOL, "true or false"))
        ks_value_to_bool(unique.value, &shape->unique);
}

/* A name that `properties` lacks is taken for a misspelling, unless another shape may list it. */
static void read_required(struct reader *reader, const struct source *required, struct shape *shape,
                          bool listed_elsewhere)
{
    const char **names = rules_key_list(reader, shape->listed, 0);
    for (size_t i = 0; i < ks_value_count(required->value); i++) {
        struct source entry = rules_nth(required, i);
        if (!rules_given(reader, &entry, KS_KIND_TEXT, "a member's name"))
            return;
        ks_span name = ks_value_span(entry.value);
        bool unlisted =
            !shape->listed || (listed_elsewhere && !ks_object_get_span(shape->listed, name));
        size_t index = unlisted ? shape->property_count++
                                : rules_choose(reader, &entry, "property", name, names);
        shape->properties[index].name = name;
        shape->properties[index].required = true;
    }
}

static void read_properties(struct shape_reader *shapes, const struct source *keyword,
                            struct shape *shape)
{
    if (!rules_given(shapes->reader, keyword, KS_KIND_OBJECT, "an object"))
        return;
    const struct source *source = keep_source(shapes->reader, keyword);
    shape->listed = keyword->value;
    for (size_t i = 0; source && i < ks_value_count(shape->listed); i++) {
        struct source member = rules_nth(source, i);
        shape->properties[shape->property_count++] =
            (struct property){member.trail.key, read_shape(shapes, &member, ROLE_ALONE)};
    }
}

static void read_members(struct shape_reader *shapes, const struct source *source,
                         struct shape *shape, enum role role)
{
    struct reader *reader = shapes->reader;
    struct source listed = keyword_for(reader, source, shape, KS_KIND_OBJECT, "properties");
    struct source required = keyword_for(reader, source, shape, KS_KIND_OBJECT, "required");
    struct source others =
        keyword_for(reader, source, shape, KS_KIND_OBJECT, "additionalProperties");
    shape->members_count =
        read_range(reader, source, shape, KS_KIND_OBJECT, "minProperties", "maxProperties");
    shape->others = read_shape(shapes, &others, ROLE_ALONE);
    if (!listed.value && !required.value)
        return;

    size_t room = ks_value_count(listed.value) + ks_value_count(required.value);
    shape->properties = rules_allocate(reader, room, sizeof *shape->properties);
    read_properties(shapes, &listed, shape);
    if (rules_given(reader, &required, KS_KIND_ARRAY, "an array of names"))
        read_required(reader, &required, shape,
                      role == ROLE_BRANCH || shape->has_branches ||
                          ks_object_get(source->value, "$ref"));
}

static void read_constraints(struct shape_reader *shapes, const struct source *source,
                             struct shape *shape, enum role role)
{
    struct reader *reader = shapes->reader;
    read_type(reader, source, shape);
    read_choices(reader, source, shape);
    read_bounds(reader, source, shape);
    read_multiple(reader, source, shape);
    shape->length =
        read_range(reader, source, shape, KS_KIND_TEXT | KS_KIND_BYTES, "minLength", "maxLength");
    read_branches(shapes, source, shape);
    read_items(shapes, source, shape);
    read_members(shapes, source, shape, role);
}

static void read_definitions(struct shape_reader *shapes, struct source keyword)
{
    struct reader *reader = shapes->reader;
    if (!rules_given(reader, &keyword, KS_KIND_OBJECT, "an object"))
        return;
    if (shapes->depth > 1)
        MISTAKE(reader, &keyword, "belongs at the top of the shape");
    const struct source *source = keep_source(reader, &keyword);
    for (size_t i = 0; source && i < ks_value_count(keyword.value); i++) {
        struct source definition = rules_nth(source, i);
        read_shape(shapes, &definition, ROLE_ALONE);
    }
}

static const struct shape *read_shape(struct shape_reader *shapes, const struct source *source,
                                      enum role role)
{
    struct reader *reader = shapes->reader;
    if (shapes->depth == DEEPEST_SHAPE)
        MISTAKE(reader, source, "is nested too deep");
    if (!rules_given(reader, source, KS_KIND_OBJECT | KS_KIND_BOOL, "an object, true or false"))
        return NULL;
    struct node *node = rules_allocate(reader, 1, sizeof *node);
    if (!node)
        return NULL;

    bool allowed = true;
    ks_value_to_bool(source->value, &allowed);
    node->source = *source;
    node->shape.kinds = allowed ? KS_KINDS_ALL : 0;
    node->shape.given_default = ks_object_get(source->value, "default");
    shapes->depth++;
    read_keywords(reader, node);
    read_definitions(shapes, rules_member(&node->source, "$defs"));
    read_definitions(shapes, rules_member(&node->source, "definitions"));
    read_constraints(shapes, &node->source, &node->shape, role);
    shapes->depth--;

    *shapes->end = node;
    shapes->end = &node->next;
    return &node->shape;
}

const struct shape *rules_read_shape(struct reader *reader, const struct source *source)
{
    struct node *first = NULL;
    const struct shape *shape =
        read_shape(&(struct shape_reader){reader, &first}, source, ROLE_ALONE);
    rules_link_shapes(reader, source, first);
    return shape;
}
