/*
 * From a value to a Variant. Each function is given a null Variant to build in, and after a failure
 * leaves it whole enough to destroy.
 */
#include "convert.h"

#include <string.h>

enum { KEY_MEMOS = 256 };

struct builder {
    unsigned flags;
    ks_error **err;
    /* Records repeat their keys, which can share one String. */
    struct key_memo {
        ks_span text;
        variant string;
    } keys[KEY_MEMOS];
};

static ks_status build_any(struct builder *builder, const ks_value *value, const ks_trail *trail,
                           variant *into);

static ks_status made(const struct builder *builder, bool is_made)
{
    return is_made ? KS_OK : no_memory(builder->err);
}

static ks_status refuse(const struct builder *builder, const ks_trail *trail, const char *expected)
{
    return ks_error_at(builder->err, KS_INVALID, NULL, trail, "must be %s", expected);
}

static const variant *key_string(struct builder *builder, ks_span text)
{
    size_t hash = 0;
    for (size_t i = 0; i < text.size; i++)
        hash = hash * 31 + (unsigned char)text.data[i];
    struct key_memo *memo = &builder->keys[hash % KEY_MEMOS];
    if (memo->text.data && ks_span_compare(memo->text, text) == 0)
        return &memo->string;
    variant_clear(&memo->string);
    bool is_made = variant_new_text(&memo->string, text);
    memo->text = is_made ? text : (ks_span){0};
    return is_made ? &memo->string : NULL;
}

static bool read_number(const ks_value *item, const struct tag *tag, void *into, size_t index)
{
    if (tag->scalar == KS_TYPE_FLOAT)
        return tag->size == 4 ? ks_value_to_f32(item, (float *)into + index)
                              : ks_value_to_f64(item, (double *)into + index);
    if (tag->size == 8)
        return ks_value_to_i64(item, (int64_t *)into + index);
    int64_t number;
    if (!ks_value_to_i64(item, &number) || number < INT32_MIN || number > INT32_MAX)
        return false;
    ((int32_t *)into)[index] = (int32_t)number;
    return true;
}

static ks_status read_numbers(const struct builder *builder, const ks_value *array,
                              const struct tag *tag, const ks_trail *trail, void *into)
{
    const ks_packed *packed = ks_value_packed(array);
    if (packed && packed->type == tag->scalar && packed->size == tag->size && !packed->inner) {
        ks_packed_copy(packed, into, tag->size);
        return KS_OK;
    }
    for (size_t i = 0, count = ks_value_count(array); i < count; i++)
        if (!read_number(ks_value_at(array, i), tag, into, i))
            return ks_error_at(builder->err, KS_INVALID, NULL, &(ks_trail){trail, .index = i},
                               "must be %s of %d bits",
                               tag->scalar == KS_TYPE_FLOAT ? "a float" : "an integer",
                               8 * tag->size);
    return KS_OK;
}

static ks_status build_numbers(const struct builder *builder, const ks_value *array,
                               variant_type type, const ks_trail *trail, variant *into)
{
    const struct tag *tag = &tags[type];
    size_t count = ks_value_count(array);
    bool is_packed = type > TYPE(PACKED_BYTE_ARRAY);
    if (is_packed ? count % tag->width != 0 : count != tag->width)
        return ks_error_at(builder->err, KS_INVALID, NULL, trail, "must have %s%d numbers, not %zu",
                           is_packed ? "a multiple of " : "", tag->width, count);
    void *data = variant_new(into, type);
    if (count == 0)
        return KS_OK;
    if (is_packed && !resize(data, type, count / tag->width))
        return no_memory(builder->err);
    return read_numbers(builder, array, tag, trail,
                        is_packed ? godot.types[type].element(data, 0) : data);
}

static ks_status build_strings(const struct builder *builder, const ks_value *array,
                               const ks_trail *trail, variant *into)
{
    const variant_type type = TYPE(PACKED_STRING_ARRAY);
    size_t count = ks_value_count(array);
    void *strings = variant_new(into, type);
    ks_status status = made(builder, resize(strings, type, count));
    for (size_t i = 0; status == KS_OK && i < count; i++) {
        const ks_value *item = ks_value_at(array, i);
        if (ks_value_kind(item) != KS_KIND_TEXT)
            return refuse(builder, &(ks_trail){trail, .index = i}, "text");
        void *string = godot.types[type].element(strings, (GDExtensionInt)i);
        status = made(builder, string_fill(string, ks_value_span(item)));
    }
    return status;
}

/* A StringName or a NodePath. */
static ks_status build_name(const struct builder *builder, const ks_value *text, variant_type type,
                            const ks_trail *trail, variant *into)
{
    if (ks_value_kind(text) != KS_KIND_TEXT)
        return refuse(builder, trail, "text");
    variant string;
    GDExtensionCallError error;
    bool is_made = variant_new_text(&string, ks_value_span(text));
    godot.variant_construct(type, into, (const void *[]){&string}, 1, &error);
    variant_clear(&string);
    return made(builder, is_made);
}

static ks_status build_pair(struct builder *builder, const ks_value *pair, const ks_trail *trail,
                            void *dictionary)
{
    if (ks_value_kind(pair) != KS_KIND_ARRAY || ks_value_count(pair) != 2)
        return refuse(builder, trail, "an array of a key and a value");
    variant key = {0}, *member = NULL;
    size_t before = size_of(dictionary, TYPE(DICTIONARY));
    ks_status status = build_any(builder, ks_value_at(pair, 0), &(ks_trail){.parent = trail}, &key);
    if (status == KS_OK)
        member = godot.dictionary_operator_index(dictionary, &key);
    variant_clear(&key);
    if (status != KS_OK)
        return status;
    if (size_of(dictionary, TYPE(DICTIONARY)) == before)
        return refuse(builder, trail, "the only pair with its key");
    return build_any(builder, ks_value_at(pair, 1), &(ks_trail){trail, .index = 1}, member);
}

static ks_status build_tagged(struct builder *builder, const ks_value *content, variant_type type,
                              const ks_trail *trail, variant *into)
{
    if (type == TYPE(STRING_NAME) || type == TYPE(NODE_PATH))
        return build_name(builder, content, type, trail, into);
    if (ks_value_kind(content) != KS_KIND_ARRAY)
        return refuse(builder, trail, "an array");
    if (type == TYPE(PACKED_STRING_ARRAY))
        return build_strings(builder, content, trail, into);
    if (type != TYPE(DICTIONARY))
        return build_numbers(builder, content, type, trail, into);

    void *dictionary = variant_new(into, type);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(content); i++)
        status = build_pair(builder, ks_value_at(content, i), &(ks_trail){trail, .index = i},
                            dictionary);
    return status;
}

static bool is_version(ks_span key)
{
    return ks_span_compare(key, ks_span_of("$version")) == 0;
}

static ks_status build_object(struct builder *builder, const ks_value *object,
                              const ks_trail *trail, variant *into)
{
    size_t count = ks_value_count(object);
    bool has_version = !trail && ks_object_get(object, "$version");
    bool is_escaped = false;
    if (count - has_version == 1) {
        size_t index = has_version && is_version(ks_value_span(ks_object_key(object, 0)));
        ks_trail only = ks_trail_child(trail, object, index);
        variant_type type = tag_type(only.key);
        is_escaped = type != TYPE(NIL) && only.key.data[1] == '$';
        if (type != TYPE(NIL) && !is_escaped) {
            ks_status status = build_tagged(builder, ks_value_at(object, index), type, &only, into);
            if (status != KS_INVALID || !(builder->flags & BUILD_LENIENT))
                return status;
            variant_clear(into);
            return KS_OK;
        }
    }

    void *dictionary = variant_new(into, TYPE(DICTIONARY));
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++) {
        ks_trail child = ks_trail_child(trail, object, i);
        ks_span text = child.key;
        if (has_version && (is_escaped || builder->flags & BUILD_UNVERSIONED) && is_version(text))
            continue;
        const variant *key =
            key_string(builder, (ks_span){text.data + is_escaped, text.size - is_escaped});
        if (!key)
            return no_memory(builder->err);
        variant *member = godot.dictionary_operator_index(dictionary, key);
        variant_clear(member); /* Two keys that are not UTF-8 can be mended into one. */
        status = build_any(builder, ks_value_at(object, i), &child, member);
    }
    return status;
}

static ks_status build_array(struct builder *builder, const ks_value *value, const ks_trail *trail,
                             variant *into)
{
    size_t count = ks_value_count(value);
    void *array = variant_new(into, TYPE(ARRAY));
    ks_status status = made(builder, resize(array, TYPE(ARRAY), count));
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = build_any(builder, ks_value_at(value, i), &(ks_trail){trail, .index = i},
                           godot.array_operator_index(array, (GDExtensionInt)i));
    return status;
}

static ks_status build_bytes(const struct builder *builder, ks_span bytes, variant *into)
{
    const variant_type type = TYPE(PACKED_BYTE_ARRAY);
    void *array = variant_new(into, type);
    if (!resize(array, type, bytes.size))
        return no_memory(builder->err);
    if (bytes.size)
        memcpy(godot.types[type].element(array, 0), bytes.data, bytes.size);
    return KS_OK;
}

static ks_status build_large_integer(struct builder *builder, uint64_t bits, variant *into)
{
    void *dictionary = variant_new(into, TYPE(DICTIONARY));
    const variant *key = key_string(builder, ks_span_of(LARGE_INTEGER_KEY));
    if (key)
        godot.types[TYPE(INT)].wrap(godot.dictionary_operator_index(dictionary, key), &bits);
    return made(builder, key != NULL);
}

static ks_status build_any(struct builder *builder, const ks_value *value, const ks_trail *trail,
                           variant *into)
{
    bool truth = false;
    int64_t integer = 0;
    uint64_t large = 0;
    double real = 0;
    switch (ks_value_kind(value)) {
    case KS_KIND_BOOL:
        ks_value_to_bool(value, &truth);
        godot.types[TYPE(BOOL)].wrap(into, &(GDExtensionBool){truth});
        return KS_OK;
    case KS_KIND_I64:
    case KS_KIND_U64:
        if (ks_value_to_i64(value, &integer)) {
            godot.types[TYPE(INT)].wrap(into, &integer);
            return KS_OK;
        }
        ks_value_to_u64(value, &large);
        return build_large_integer(builder, large, into);
    case KS_KIND_F64:
        ks_value_to_f64(value, &real);
        godot.types[TYPE(FLOAT)].wrap(into, &real);
        return KS_OK;
    case KS_KIND_TEXT:
        return made(builder, variant_new_text(into, ks_value_span(value)));
    case KS_KIND_BYTES:
        return build_bytes(builder, ks_value_span(value), into);
    case KS_KIND_ARRAY:
        return build_array(builder, value, trail, into);
    case KS_KIND_OBJECT:
        return build_object(builder, value, trail, into);
    default:
        return KS_OK;
    }
}

ks_status build(const ks_value *value, unsigned flags, variant *into, ks_error **err)
{
    struct builder builder = {.flags = flags, .err = flags & BUILD_LENIENT ? NULL : err};
    *into = (variant){0};
    ks_status status = build_any(&builder, value, NULL, into);
    for (size_t i = 0; i < KEY_MEMOS; i++)
        variant_clear(&builder.keys[i].string);
    if (status == KS_OK)
        return KS_OK;
    variant_clear(into);
    return status == KS_NO_MEMORY ? no_memory(err) : status;
}
