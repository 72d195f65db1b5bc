#include "ids.h"
#include "shape.h"

#include <string.h>

enum { DEEPEST_SHAPE = 2 * KS_SAVE_MAX_DEPTH };

/* The keywords from "type" on constrain a value, so they cannot stand beside "$ref". */
static const char *const keywords[] = {
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "$ref",
    "title",
    "description",
    "examples",
    "default",
    "type",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "items",
    "minItems",
    "maxItems",
    "properties",
    "required",
    "additionalProperties",
    "minProperties",
    "maxProperties",
    NULL,
};
enum { FIRST_CONSTRAINT = 9 };

static const char *const unsupported[] = {
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "prefixItems",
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
    "definitions",
    NULL,
};

struct shape_reader {
    struct reader *reader;
    const struct source *root;
    struct source definitions;
    const char **names;
    struct definition {
        const struct shape *shape;
        bool begun;
    } * defined;
    size_t depth;
};

static const struct shape *read_shape(struct shape_reader *shapes, const struct source *source);

static void read_keywords(struct shape_reader *shapes, const struct source *source)
{
    struct reader *reader = shapes->reader;
    for (size_t i = 0; i < ks_value_count(source->value); i++) {
        struct source member = rules_nth(source, i);
        const char *word = member.trail.key.data;
        for (const char *const *refused = unsupported; *refused; refused++)
            if (strcmp(word, *refused) == 0)
                MISTAKE(reader, &member, "the JSON Schema keyword \"%s\" is not supported", word);
        size_t keyword = rules_choose(reader, &member, "keyword", member.trail.key, keywords);
        if (keyword >= FIRST_CONSTRAINT && ks_object_get(source->value, "$ref"))
            MISTAKE(reader, &member, "only \"default\" and remarks can stand beside \"$ref\"");
        if (strcmp(word, "$defs") == 0 && source != shapes->root)
            MISTAKE(reader, &member, "belongs at the top of the shape");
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

static void read_required(struct reader *reader, const struct source *required, struct shape *shape)
{
    const char **names = rules_key_list(reader, shape->listed, 0);
    for (size_t i = 0; i < ks_value_count(required->value); i++) {
        struct source entry = rules_nth(required, i);
        if (!rules_given(reader, &entry, KS_KIND_TEXT, "a member's name"))
            return;
        ks_span name = ks_value_span(entry.value);
        size_t index = shape->listed ? rules_choose(reader, &entry, "property", name, names)
                                     : shape->property_count++;
        shape->properties[index].name = name;
        shape->properties[index].required = true;
    }
}

static void read_members(struct shape_reader *shapes, const struct source *source,
                         struct shape *shape)
{
    struct reader *reader = shapes->reader;
    struct source listed = keyword_for(reader, source, shape, KS_KIND_OBJECT, "properties");
    struct source required = keyword_for(reader, source, shape, KS_KIND_OBJECT, "required");
    size_t room = ks_value_count(listed.value) + ks_value_count(required.value);
    if (!listed.value && !required.value)
        return;
    shape->properties = rules_allocate(reader, room, sizeof *shape->properties);

    if (rules_given(reader, &listed, KS_KIND_OBJECT, "an object"))
        shape->listed = listed.value;
    for (size_t i = 0; i < ks_value_count(shape->listed); i++) {
        struct source member = rules_nth(&listed, i);
        const struct shape *below = read_shape(shapes, &member);
        shape->properties[shape->property_count++] = (struct property){member.trail.key, below};
        shape->fills |= below && (below->fresh || below->fills);
    }
    if (rules_given(reader, &required, KS_KIND_ARRAY, "an array of names"))
        read_required(reader, &required, shape);
}

static const struct shape *read_contents(struct shape_reader *shapes, const struct source *source,
                                         struct shape *shape, ks_kind kind, const char *word)
{
    struct source keyword = keyword_for(shapes->reader, source, shape, kind, word);
    const struct shape *contents = read_shape(shapes, &keyword);
    shape->fills |= contents && contents->fills;
    return contents;
}

static void read_constraints(struct shape_reader *shapes, const struct source *source,
                             struct shape *shape)
{
    struct reader *reader = shapes->reader;
    read_type(reader, source, shape);
    read_choices(reader, source, shape);
    read_bounds(reader, source, shape);
    shape->length =
        read_range(reader, source, shape, KS_KIND_TEXT | KS_KIND_BYTES, "minLength", "maxLength");
    shape->items_count = read_range(reader, source, shape, KS_KIND_ARRAY, "minItems", "maxItems");
    shape->members_count =
        read_range(reader, source, shape, KS_KIND_OBJECT, "minProperties", "maxProperties");
    shape->items = read_contents(shapes, source, shape, KS_KIND_ARRAY, "items");
    shape->others = read_contents(shapes, source, shape, KS_KIND_OBJECT, "additionalProperties");
    read_members(shapes, source, shape);
}

static const struct shape *read_definition(struct shape_reader *shapes, size_t index)
{
    struct definition *definition = &shapes->defined[index];
    struct source source = rules_nth(&shapes->definitions, index);
    if (definition->begun && !definition->shape)
        MISTAKE(shapes->reader, &source, "a shape that contains itself is not supported");
    if (!definition->begun) {
        definition->begun = true;
        definition->shape = read_shape(shapes, &source);
    }
    return definition->shape;
}

static void read_reference(struct shape_reader *shapes, const struct source *reference,
                           struct shape *shape)
{
    static const char prefix[] = "#/$defs/";
    struct reader *reader = shapes->reader;
    if (!rules_given(reader, reference, KS_KIND_TEXT, "a string"))
        return;
    const char *text = ks_value_span(reference->value).data;
    if (strncmp(text, prefix, strlen(prefix)) != 0) {
        MISTAKE(reader, reference, "only \"%sNAME\" is supported", prefix);
        return;
    }
    ks_span name = ks_span_of(text + strlen(prefix));
    size_t index = rules_choose(reader, reference, "definition", name, shapes->names);
    const struct shape *defined = reader->status == KS_OK ? read_definition(shapes, index) : NULL;
    if (defined)
        *shape = *defined;
}

static void read_default(struct reader *reader, const struct source *source, struct shape *shape)
{
    if (!rules_given(reader, source, KS_KINDS_ALL, "a value"))
        return;
    struct run run = {TASK_START, .err = reader->err, .base = rules_trail(source)};
    ks_value *fresh = ks_value_retain(source->value);
    reader->status = rules_fill(&run, shape, &fresh);
    if (reader->status == KS_OK)
        reader->status = rules_validate(&run, shape, run.base, fresh);
    if (reader->status == KS_INVALID)
        reader->status = ks_error_set(reader->err, KS_CONFIG, NULL,
                                      ks_error_message(reader->err ? *reader->err : NULL));
    shape->fresh = rules_keep(reader, fresh);
}

static const struct shape *read_shape(struct shape_reader *shapes, const struct source *source)
{
    struct reader *reader = shapes->reader;
    if (shapes->depth == DEEPEST_SHAPE)
        MISTAKE(reader, source, "is nested too deep");
    if (!rules_given(reader, source, KS_KIND_OBJECT | KS_KIND_BOOL, "an object, true or false"))
        return NULL;
    struct shape *shape = rules_allocate(reader, 1, sizeof *shape);
    if (!shape)
        return NULL;

    bool allowed = true;
    ks_value_to_bool(source->value, &allowed);
    shape->kinds = allowed ? KS_KINDS_ALL : 0;
    struct source reference = rules_member(source, "$ref"), fresh = rules_member(source, "default");
    shapes->depth++;
    read_keywords(shapes, source);
    if (reference.value)
        read_reference(shapes, &reference, shape);
    else
        read_constraints(shapes, source, shape);
    shapes->depth--;
    read_default(reader, &fresh, shape);
    return shape;
}

const struct shape *rules_read_shape(struct reader *reader, const struct source *source)
{
    struct shape_reader shapes = {reader, source, rules_member(source, "$defs")};
    size_t count = ks_value_count(shapes.definitions.value);
    rules_given(reader, &shapes.definitions, KS_KIND_OBJECT, "an object");
    shapes.names = rules_key_list(reader, shapes.definitions.value, 0);
    shapes.defined = rules_allocate(reader, count, sizeof *shapes.defined);

    for (size_t i = 0; i < count && reader->status == KS_OK; i++)
        read_definition(&shapes, i);
    return read_shape(&shapes, source);
}
