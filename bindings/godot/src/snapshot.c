/*
 * From a Variant to a value. This is all that a background save costs the game's thread.
 *
 * A function here returns a new reference, or NULL after a failure. If that left no error, memory
 * was short.
 */
#include "columns.h"

#include <stdlib.h>
#include <string.h>

/* In the units of ks_value_cost(). It stops data that is shared many times over from running on. */
#define COST_LIMIT ((uint64_t)1 << 30)

enum {
    CONTAINER_COST = 40,
    MEMO_BITS = 9,
    FEWEST_RECORDS = 32,
    MOST_COLUMNS = 256,
    COST_WORTH_A_MEMO = 8192, /* A cheaper container is converted again wherever it appears. */
};

/* What some of Godot's shared data became. A later entry may take its place. */
struct memo {
    const void *shared;
    ks_value *value;
};

/* An open container, and the child that is being converted. */
struct place {
    const struct place *parent;
    const void *shared;
    const variant *key; /* NULL in an Array. */
    size_t index;
    unsigned depth;
};

struct walk {
    ks_error *error;
    uint64_t cost;
    ks_buffer text;
    ks_buffer stack; /* The children of every open container, as ks_value pointers. */
    ks_value *tag_names[TYPE(VARIANT_MAX)];
    struct memo texts[1 << MEMO_BITS], containers[1 << MEMO_BITS];
};

static ks_value *convert(struct walk *walk, const variant *source, const struct place *place);

static void append_place(ks_buffer *pointer, const struct place *place)
{
    if (!place)
        return;
    append_place(pointer, place->parent);
    if (!place->key) {
        ks_buffer_format(pointer, "/%zu", place->index);
        return;
    }
    ks_buffer key = {0};
    append_variant(&key, place->key);
    ks_pointer_append(pointer, ks_buffer_span(&key));
    ks_buffer_free(&key);
}

static ks_value *refuse(struct walk *walk, const struct place *place, ks_status status,
                        const char *subject, const char *complaint)
{
    ks_buffer pointer = {0};
    append_place(&pointer, place);
    const char *at = ks_buffer_text(&pointer);
    if (at)
        ks_error_format(&walk->error, status, NULL, "%s%s%s %s", at, *at ? ": " : "", subject,
                        complaint);
    ks_buffer_free(&pointer);
    return NULL;
}

static struct memo *memo_for(struct memo *table, const void *shared)
{
    return &table[(uint64_t)(uintptr_t)shared * 0x9e3779b97f4a7c15 >> (64 - MEMO_BITS)];
}

static void remember(struct memo *memo, const void *shared, const ks_value *value)
{
    ks_value_release(memo->value);
    *memo = (struct memo){shared, ks_value_retain(value)};
}

static bool push(struct walk *walk, ks_value *item)
{
    ks_buffer *stack = &walk->stack;
    bool has_room = stack->capacity - stack->size >= sizeof item;
    if (!item || (!has_room && !ks_buffer_reserve(stack, sizeof item))) {
        ks_value_release(item);
        return false;
    }
    memcpy(stack->data + stack->size, &item, sizeof item);
    stack->size += sizeof item;
    return true;
}

/* Take the last `count` items off the stack. They are the caller's, and last until a push. */
static ks_value **pop(struct walk *walk, size_t count)
{
    walk->stack.size -= count * sizeof(ks_value *);
    return count ? (ks_value **)(void *)(walk->stack.data + walk->stack.size) : NULL;
}

static ks_value *tagged(struct walk *walk, variant_type type, ks_value *content)
{
    if (!walk->tag_names[type])
        walk->tag_names[type] = ks_value_new_text(tags[type].name);
    return ks_value_new_pairs((ks_value *[]){ks_value_retain(walk->tag_names[type]), content}, 1);
}

static ks_value *take_text(struct walk *walk)
{
    ks_value *text = walk->text.failed ? NULL : ks_value_new_text_span(ks_buffer_span(&walk->text));
    walk->text.size = 0;
    return text;
}

/* Of a String, StringName or NodePath. Records repeat their keys, so most are in the memo. */
static ks_value *text_of(struct walk *walk, const variant *source, variant_type type)
{
    const handle *text = inside(source, type);
    struct memo *memo = memo_for(walk->texts, text->shared);
    if (memo->value && memo->shared == text->shared)
        return ks_value_retain(memo->value);
    if (type == TYPE(STRING))
        append_string(&walk->text, text);
    else
        append_variant(&walk->text, source);
    ks_value *value = take_text(walk);
    remember(memo, text->shared, value);
    return value;
}

/* A packed array is one allocation, and leaves the search for a float's digits to the writer. */
static ks_value *numbers_of(struct walk *walk, const void *data, size_t count, variant_type type)
{
    const struct tag *tag = &tags[type];
    ks_packed packed = {tag->scalar, count * tag->width, tag->size, data, tag->size, NULL};
    ks_value *numbers;
    ks_value_from_packed(&packed, &numbers, &walk->error);
    return tagged(walk, type, numbers);
}

static ks_value *strings_of(struct walk *walk, const handle *strings, size_t count)
{
    uint64_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        append_string(&walk->text, &strings[i]);
        cost += walk->text.size;
        if (!push(walk, take_text(walk)))
            return NULL;
        if (cost > COST_LIMIT) /* What there is so far is enough for convert() to refuse it. */
            count = i + 1;
    }
    return ks_value_new_items(pop(walk, count), count);
}

static ks_value *packed_of(struct walk *walk, const void *array, variant_type type)
{
    size_t count = size_of(array, type);
    const void *data = count ? godot.types[type].element_const(array, 0) : NULL;
    if (type == TYPE(PACKED_BYTE_ARRAY))
        return ks_value_new_bytes((ks_span){data, count});
    if (type == TYPE(PACKED_STRING_ARRAY))
        return tagged(walk, type, strings_of(walk, data, count));
    return numbers_of(walk, data, count, type);
}

static const variant *element(const handle *array, size_t index)
{
    return godot.array_operator_index_const(array, (GDExtensionInt)index);
}

/* To a Dictionary a StringName is the same key as its String. */
static bool is_text(variant_type type)
{
    return type == TYPE(STRING) || type == TYPE(STRING_NAME);
}

/* Godot's iterator would look each key up twice, so copying the keys and values out is quicker. */
struct members {
    handle keys, values;
    size_t count;
};

static struct members members_new(handle *dictionary)
{
    struct members members;
    godot.new_array(&members.keys, NULL);
    godot.new_array(&members.values, NULL);
    godot.dictionary_keys(dictionary, NULL, &members.keys, 0);
    godot.dictionary_values(dictionary, NULL, &members.values, 0);
    members.count = size_of(&members.keys, TYPE(ARRAY));
    return members;
}

static void members_free(struct members *members)
{
    godot.types[TYPE(ARRAY)].destroy(&members->keys);
    godot.types[TYPE(ARRAY)].destroy(&members->values);
}

static bool is_open(const void *shared, const struct place *place)
{
    while (place && place->shared != shared)
        place = place->parent;
    return place != NULL;
}

/* One member of each of a run of records. */
struct field {
    ks_value *name;
    const void *shared; /* That of the first record's key. */
    struct column column;
};

/* The first record names the fields. */
static bool has_fields(struct walk *walk, const struct members *record, struct field *fields)
{
    bool is_alike = true;
    for (size_t i = 0; is_alike && i < record->count; i++) {
        const variant *key = element(&record->keys, i);
        variant_type type = godot.variant_get_type(key);
        if (!is_text(type))
            return false;
        const void *shared = ((const handle *)inside(key, type))->shared;
        if (!fields[i].name)
            fields[i] = (struct field){.name = text_of(walk, key, type), .shared = shared};
        if (shared == fields[i].shared)
            continue;
        ks_value *name = text_of(walk, key, type);
        is_alike = ks_value_equal(name, fields[i].name, KS_EQUAL_DEFAULT);
        ks_value_release(name);
    }
    return is_alike;
}

static bool add_record(struct walk *walk, const struct members *record, struct field *fields,
                       struct place *place)
{
    for (size_t i = 0; i < record->count; i++) {
        const variant *cell = element(&record->values, i);
        struct column *column = &fields[i].column;
        size_t before = column->cells.size;
        if (column_add_bytes(column, cell, godot.variant_get_type(cell))) {
            walk->cost += CONTAINER_COST + column->cells.size - before;
            continue;
        }
        place->key = element(&record->keys, i);
        if (!column_add_value(column, convert(walk, cell, place)))
            return false;
    }
    return true;
}

/* Consumes the fields. */
static ks_value *records_from(struct field *fields, size_t width, size_t count)
{
    ks_value *columns = ks_value_new_object(), *records = NULL;
    bool is_whole = columns != NULL;
    for (size_t i = 0; i < width; i++) {
        ks_value *column = column_finish(&fields[i].column);
        if (is_whole && fields[i].name)
            is_whole = ks_object_put_span(&columns, ks_value_span(fields[i].name), column) == KS_OK;
        else
            ks_value_release(column);
        is_whole = is_whole && fields[i].name;
        ks_value_release(fields[i].name);
    }
    if (is_whole)
        ks_value_from_packed(&(ks_packed){KS_TYPE_STRUCT, count, .inner = columns}, &records, NULL);
    ks_value_release(columns);
    free(fields);
    return records;
}

/* How many members every element has, if they may be worth packing; otherwise 0. */
static size_t common_width(const handle *array, size_t count)
{
    size_t width = 0;
    for (size_t i = 0; count >= FEWEST_RECORDS && i < count; i++) {
        const variant *item = element(array, i);
        if (godot.variant_get_type(item) != TYPE(DICTIONARY))
            return 0;
        size_t size = size_of(inside(item, TYPE(DICTIONARY)), TYPE(DICTIONARY));
        /* An object of one member may need a `$`. */
        if (size < 2 || size > MOST_COLUMNS || (width && size != width))
            return 0;
        width = size;
    }
    return width;
}

/* Pack the Array's first elements while they are alike, and leave `place->index` after them. */
static ks_value *records_of(struct walk *walk, const handle *array, size_t count, size_t width,
                            struct place *place)
{
    struct field *fields = calloc(width, sizeof *fields);
    if (!fields)
        return NULL;

    bool is_sound = true;
    for (; is_sound && place->index < count; place->index++) {
        handle *dictionary = inside(element(array, place->index), TYPE(DICTIONARY));
        if (place->depth >= KS_SAVE_MAX_DEPTH || walk->cost > COST_LIMIT ||
            is_open(dictionary->shared, place))
            break; /* convert() will say why. */
        struct members record = members_new(dictionary);
        struct place inner = {place, dictionary->shared, .depth = place->depth + 1};
        bool is_alike = has_fields(walk, &record, fields);
        is_sound = !is_alike || add_record(walk, &record, fields, &inner);
        members_free(&record);
        if (!is_alike)
            break;
    }
    ks_value *records = records_from(fields, width, place->index);
    if (is_sound && place->index > 0)
        return records;
    ks_value_release(records);
    return is_sound ? ks_value_new_array() : NULL;
}

static ks_value *array_of(struct walk *walk, const handle *array, struct place *place)
{
    size_t count = size_of(array, TYPE(ARRAY)), width = common_width(array, count);
    if (width) {
        ks_value *records = records_of(walk, array, count, width, place);
        if (!records || place->index == count)
            return records;
        bool is_whole = true;
        for (size_t i = 0; is_whole && i < place->index; i++)
            is_whole = push(walk, ks_value_retain(ks_value_at(records, i)));
        ks_value_release(records);
        if (!is_whole)
            return NULL;
    }
    for (; place->index < count; place->index++)
        if (!push(walk, convert(walk, element(array, place->index), place)))
            return NULL;
    return ks_value_new_items(pop(walk, count), count);
}

/* A game's own object that looks like a tagged value gains a `$`. */
static ks_value *object_of(struct walk *walk, ks_value **pairs, size_t count)
{
    ks_span key = count == 1 ? ks_value_span(pairs[0]) : (ks_span){0};
    int64_t bits = 0;
    if (key.size && ks_span_compare(key, ks_span_of(LARGE_INTEGER_KEY)) == 0 &&
        ks_value_kind(pairs[1]) == KS_KIND_I64 && ks_value_to_i64(pairs[1], &bits) && bits < 0) {
        ks_value_release(pairs[0]);
        ks_value_release(pairs[1]);
        return ks_value_new_u64((uint64_t)bits);
    }
    if (tag_type(key) != TYPE(NIL)) {
        ks_buffer_append(&walk->text, "$", 1);
        ks_buffer_append(&walk->text, key.data, key.size);
        ks_value_release(pairs[0]);
        pairs[0] = take_text(walk);
    }
    return ks_value_new_pairs(pairs, count);
}

static ks_value *map_of(struct walk *walk, ks_value **pairs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pairs[i] = ks_value_new_items(&pairs[2 * i], 2);
    return tagged(walk, TYPE(DICTIONARY), ks_value_new_items(pairs, count));
}

static ks_value *members_of(struct walk *walk, const struct members *members, struct place *place)
{
    bool is_map = false;
    for (size_t i = 0; i < members->count; i++) {
        const variant *key = element(&members->keys, i);
        variant_type type = godot.variant_get_type(key);
        is_map |= !is_text(type);
        /* A key that is a container may not be fit to print, so its position stands for it. */
        place->key = type == TYPE(ARRAY) || type == TYPE(DICTIONARY) ? NULL : key;
        place->index = i;
        ks_value *name = is_text(type) ? text_of(walk, key, type) : convert(walk, key, place);
        walk->cost += is_text(type) ? ks_value_cost(name) : 0;
        if (!push(walk, name) || !push(walk, convert(walk, element(&members->values, i), place)))
            return NULL;
    }
    return (is_map ? map_of : object_of)(walk, pop(walk, 2 * members->count), members->count);
}

static ks_value *dictionary_of(struct walk *walk, handle *dictionary, struct place *place)
{
    struct members members = members_new(dictionary);
    ks_value *value = members_of(walk, &members, place);
    members_free(&members);
    return value;
}

static ks_value *container_of(struct walk *walk, handle *container, variant_type type,
                              const struct place *parent)
{
    const char *subject = type == TYPE(ARRAY) ? "this Array" : "this Dictionary";
    struct place place = {parent, container->shared, .depth = parent ? parent->depth + 1 : 1};
    if (is_open(place.shared, parent))
        return refuse(walk, parent, KS_INVALID, subject, "contains itself, which is a cycle");
    if (place.depth > KS_SAVE_MAX_DEPTH)
        return refuse(walk, parent, KS_TOO_LARGE, subject, "is nested too deep");

    struct memo *memo = memo_for(walk->containers, place.shared);
    if (memo->shared == place.shared) {
        walk->cost += ks_value_cost(memo->value);
        return ks_value_retain(memo->value);
    }
    uint64_t before = walk->cost;
    walk->cost += CONTAINER_COST;
    ks_value *value = type == TYPE(ARRAY) ? array_of(walk, container, &place)
                                          : dictionary_of(walk, container, &place);
    /* A map takes three levels, and a memo any number, so a value can pass its own limit first. */
    if (!value && !walk->error)
        return refuse(walk, parent, KS_TOO_LARGE, subject, "is nested too deep, or out of memory");
    if (value && walk->cost - before >= COST_WORTH_A_MEMO)
        remember(memo, place.shared, value);
    return value;
}

static ks_value *leaf_of(struct walk *walk, const variant *source, variant_type type,
                         const struct place *place)
{
    static const char live[] = "cannot be saved, since it lasts only while the game runs";
    switch (type) {
    case TYPE(NIL):
        return ks_value_new_null();
    case TYPE(BOOL):
        return ks_value_new_bool(*(const GDExtensionBool *)inside(source, type));
    case TYPE(INT):
        return ks_value_new_i64(*(const int64_t *)inside(source, type));
    case TYPE(FLOAT):
        return ks_value_new_f64(*(const double *)inside(source, type));
    case TYPE(STRING):
        append_string(&walk->text, inside(source, type));
        return take_text(walk);
    case TYPE(STRING_NAME):
    case TYPE(NODE_PATH):
        return tagged(walk, type, text_of(walk, source, type));
    case TYPE(OBJECT):
        return refuse(walk, place, KS_INVALID, "an Object",
                      "cannot be saved: save its properties, or an id");
    case TYPE(CALLABLE):
        return refuse(walk, place, KS_INVALID, "a Callable", live);
    case TYPE(SIGNAL):
        return refuse(walk, place, KS_INVALID, "a Signal", live);
    case TYPE(RID):
        return refuse(walk, place, KS_INVALID, "an RID", live);
    default:
        if (type > TYPE(PACKED_VECTOR4_ARRAY))
            return refuse(walk, place, KS_UNSUPPORTED, "this type", "is newer than the add-on");
        if (type >= TYPE(PACKED_BYTE_ARRAY))
            return packed_of(walk, inside(source, type), type);
        return numbers_of(walk, inside(source, type), 1, type);
    }
}

static ks_value *convert(struct walk *walk, const variant *source, const struct place *place)
{
    variant_type type = godot.variant_get_type(source);
    ks_value *value;
    if (type == TYPE(ARRAY) || type == TYPE(DICTIONARY)) {
        value = container_of(walk, inside(source, type), type, place);
    } else {
        value = leaf_of(walk, source, type, place);
        walk->cost += ks_value_cost(value);
    }
    if (!value || walk->cost <= COST_LIMIT)
        return value;
    ks_value_release(value);
    return refuse(walk, place, KS_TOO_LARGE, "the data",
                  "would take over 1 GiB to load, counting what is shared each time it appears");
}

static void walk_free(struct walk *walk)
{
    while (walk->stack.size > 0)
        ks_value_release(*pop(walk, 1));
    for (size_t i = 0; i < COUNT(walk->tag_names); i++)
        ks_value_release(walk->tag_names[i]);
    for (size_t i = 0; i < COUNT(walk->texts); i++) {
        ks_value_release(walk->texts[i].value);
        ks_value_release(walk->containers[i].value);
    }
    ks_buffer_free(&walk->stack);
    ks_buffer_free(&walk->text);
    ks_error_free(walk->error);
}

ks_status snapshot(const variant *source, ks_value **value, ks_error **err)
{
    struct walk walk = {0};
    *value = convert(&walk, source, NULL);
    ks_status status = KS_OK;
    if (walk.error)
        status = ks_error_set(err, ks_error_status(walk.error), NULL, ks_error_message(walk.error));
    else if (!*value)
        status = no_memory(err);
    walk_free(&walk);
    return status;
}
