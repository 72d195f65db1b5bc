#include "shape_link.h"

#include <ctype.h>
#include <stdlib.h>

struct linker {
    struct reader *reader;
    const struct source *root;
    struct node *first;
    struct node **nodes;
    const ks_value *places; /* The pointer of each shape in the rules, with its index in `nodes`. */
};

static struct node *node_of(const struct shape *shape)
{
    return (struct node *)shape;
}

static void index_places(struct linker *linker)
{
    struct reader *reader = linker->reader;
    size_t count = 0;
    for (struct node *node = linker->first; node; node = node->next)
        count++;
    linker->nodes = rules_allocate(reader, count, sizeof(struct node *));

    ks_value *places = ks_value_new_object();
    size_t index = 0;
    for (struct node *node = linker->first; node && reader->status == KS_OK; node = node->next) {
        ks_value *pointer = rules_pointer(rules_trail(&node->source), "");
        reader->status = places && pointer ? ks_object_put_span(&places, ks_value_span(pointer),
                                                                ks_value_new_u64(index))
                                           : KS_NO_MEMORY;
        linker->nodes[index++] = node;
        ks_value_release(pointer);
    }
    linker->places = rules_keep(reader, places);
}

/* The node whose pointer is in `place`, which is freed; NULL if there is none. */
static struct node *node_at(struct linker *linker, ks_buffer *place)
{
    uint64_t index;
    if (place->failed)
        linker->reader->status = KS_NO_MEMORY;
    bool found = ks_value_to_u64(ks_object_get_span(linker->places, ks_buffer_span(place)), &index);
    ks_buffer_free(place);
    return found ? linker->nodes[index] : NULL;
}

static void append_without_percents(ks_buffer *into, const char *text)
{
    for (; *text; text++) {
        char byte = *text;
        if (byte == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            byte = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
        ks_buffer_append(into, &byte, 1);
    }
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static struct node *find_target(struct linker *linker, const char *text)
{
    ks_buffer place = {0};
    ks_pointer_append_trail(&place, rules_trail(linker->root));
    /* Release 1.0 took the name as it stood, with no escapes. */
    const char *name = after(text, "#/$defs/");
    struct source definitions = rules_member(linker->root, "$defs");
    if (name && ks_object_get(definitions.value, name)) {
        ks_pointer_append(&place, ks_span_of("$defs"));
        ks_pointer_append(&place, ks_span_of(name));
    } else {
        append_without_percents(&place, text + 1);
    }
    return node_at(linker, &place);
}

static void explain_no_target(struct linker *linker, const struct source *reference,
                              const char *text)
{
    struct reader *reader = linker->reader;
    const char *modern = after(text, "#/$defs/");
    const char *name = modern ? modern : after(text, "#/definitions/");
    struct source definitions = rules_member(linker->root, modern ? "$defs" : "definitions");
    if (name)
        rules_choose(reader, reference, "definition", ks_span_of(name),
                     rules_key_list(reader, definitions.value, 0));
    MISTAKE(reader, reference, "there is no shape at \"%s\"", text);
}

static void resolve_reference(struct linker *linker, struct node *node)
{
    struct reader *reader = linker->reader;
    struct source reference = rules_member(&node->source, "$ref");
    if (!rules_given(reader, &reference, KS_KIND_TEXT, "a string"))
        return;
    const char *text = ks_value_span(reference.value).data;
    if (strcmp(text, "#") != 0 && !after(text, "#/"))
        MISTAKE(reader, &reference, "must be a place in this shape, such as \"#/$defs/NAME\"");
    if (!linker->places)
        index_places(linker);
    if (reader->status != KS_OK)
        return;

    struct node *target = find_target(linker, text);
    if (!target) {
        explain_no_target(linker, &reference, text);
        return;
    }
    node->shape.base = target->shape.target = &target->shape;
    node->shape.has_branches = true;
}

static void inherit_default(struct shape *shape, const struct shape *from)
{
    if (from && !shape->given_default)
        shape->given_default = from->given_default;
}

/* Visit the shapes that apply to the same value as this one, which must not lead back to it. */
static void link_node(struct reader *reader, struct node *node, size_t depth)
{
    if (node->linking == BEGUN)
        MISTAKE(reader, &node->source,
                "leads back to itself by \"$ref\" without entering a member or an item");
    if (depth == DEEPEST_SHAPE)
        MISTAKE(reader, &node->source, "is nested too deep");
    if (node->linking == DONE || reader->status != KS_OK)
        return;

    node->linking = BEGUN;
    struct shape *shape = &node->shape;
    const struct shape *base = shape->base;
    if (base)
        link_node(reader, node_of(base), depth + 1);
    const struct shapes *lists[] = {&shape->all_of, &shape->any_of, &shape->one_of, NULL};
    for (const struct shapes **list = lists; *list; list++)
        for (size_t i = 0; i < (*list)->count; i++)
            link_node(reader, node_of((*list)->each[i]), depth + 1);
    node->linking = DONE;

    /* A bare reference becomes a copy of its target, and so costs nothing to follow. */
    if (base && !node->constrains) {
        const ks_value *own_default = shape->given_default;
        *shape = *base;
        shape->given_default = own_default;
    }
    inherit_default(shape, base);
    for (size_t i = 0; i < shape->all_of.count; i++)
        inherit_default(shape, shape->all_of.each[i]);
}

static bool has_default_below(const struct shape *shape)
{
    for (size_t i = 0; i < shape->property_count; i++) {
        const struct shape *member = shape->properties[i].shape;
        if (member && (member->given_default || member->fills))
            return true;
    }
    const struct shape *lone[] = {shape->items, shape->others, shape->base};
    for (size_t i = 0; i < sizeof lone / sizeof *lone; i++)
        if (lone[i] && lone[i]->fills)
            return true;
    return shapes_fill(&shape->prefix) || shapes_fill(&shape->all_of) ||
           shapes_fill(&shape->any_of) || shapes_fill(&shape->one_of);
}

static void mark_those_that_fill(struct node *first)
{
    for (bool again = true; again;) {
        again = false;
        for (struct node *node = first; node; node = node->next)
            if (!node->shape.fills && has_default_below(&node->shape))
                node->shape.fills = again = true;
    }
}

/* Make `fresh`, after that of each shape whose default goes into it. */
static void complete_default(struct reader *reader, struct node *node, size_t depth)
{
    struct shape *shape = &node->shape;
    struct source source = rules_member(&node->source, "default");
    if (node->completing == BEGUN)
        MISTAKE(reader, &node->source, "has a default that would contain itself without end");
    if (depth == DEEPEST_SHAPE)
        MISTAKE(reader, &node->source, "has a default that is nested too deep");
    if (!shape->given_default || node->completing == DONE || reader->status != KS_OK)
        return;

    node->completing = BEGUN;
    const struct shape *awaited = NULL;
    struct run run = {TASK_START, NULL, reader->err, rules_trail(&source), .awaited = &awaited};
    ks_value *fresh = ks_value_retain(shape->given_default);
    ks_status status = KS_MISSING;
    while (status == KS_MISSING && reader->status == KS_OK) {
        status = rules_fill(&run, shape, &fresh);
        if (status == KS_MISSING)
            complete_default(reader, node_of(awaited), depth + 1);
    }
    if (status == KS_OK)
        status = rules_validate(&run, shape, run.base, fresh);
    if (status == KS_INVALID || status == KS_TOO_LARGE)
        status = ks_error_set(reader->err, KS_CONFIG, NULL,
                              ks_error_message(reader->err ? *reader->err : NULL));
    if (reader->status == KS_OK)
        reader->status = status;
    shape->fresh = rules_keep(reader, fresh);
    node->completing = DONE;
}

void rules_link_shapes(struct reader *reader, const struct source *root, struct node *first)
{
    struct linker linker = {reader, root, first};
    for (struct node *node = first; node; node = node->next)
        resolve_reference(&linker, node);
    for (struct node *node = first; node; node = node->next)
        link_node(reader, node, 0);
    if (reader->status == KS_OK)
        mark_those_that_fill(first);
    for (struct node *node = first; node; node = node->next)
        complete_default(reader, node, 0);
}
