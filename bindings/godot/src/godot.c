#include "godot.h"

#include <stdio.h>

struct godot godot;

/* Godot knows a method by its name and a hash of its signature, which later releases keep. */
#define HASH_SIZE 3173160232
#define HASH_RESIZE 848867239
#define HASH_KEYS_OR_VALUES 4144163970
#define HASH_FILE_EXISTS 2323990056
#define HASH_GET_FILE_AS_BYTES 659035735

/* In the order of their types, from PACKED_BYTE_ARRAY. */
static const char *const packed_names[] = {"byte",   "int32",   "int64",   "float32", "float64",
                                           "string", "vector2", "vector3", "color",   "vector4"};

/* C lets any function pointer pass through this type. */
typedef void any_function(void);

bool godot_find_interface(GDExtensionInterfaceGetProcAddress find)
{
    bool is_whole = true;
#define FIND(type, name)                                                                           \
    is_whole &= (godot.name = (GDExtension##type)(any_function *)find(#name)) != NULL;
    GODOT_FUNCTIONS(FIND)
#undef FIND
    for (size_t i = 0; i < COUNT(packed_names); i++) {
        struct type_functions *type = &godot.types[TYPE(PACKED_BYTE_ARRAY) + i];
        char name[64];
        snprintf(name, sizeof name, "packed_%s_array_operator_index", packed_names[i]);
        type->element = (void *(*)(void *, GDExtensionInt))(any_function *)find(name);
        snprintf(name, sizeof name, "packed_%s_array_operator_index_const", packed_names[i]);
        type->element_const =
            (const void *(*)(const void *, GDExtensionInt))(any_function *)find(name);
        is_whole &= type->element && type->element_const;
    }
    return is_whole;
}

static GDExtensionPtrBuiltInMethod builtin(variant_type type, const char *text, GDExtensionInt hash)
{
    handle name = name_new(text);
    GDExtensionPtrBuiltInMethod method = godot.variant_get_ptr_builtin_method(type, &name, hash);
    name_free(&name);
    return method;
}

static GDExtensionMethodBindPtr file_method(const char *text, GDExtensionInt hash)
{
    handle class = name_new("FileAccess"), name = name_new(text);
    GDExtensionMethodBindPtr method = godot.classdb_get_method_bind(&class, &name, hash);
    name_free(&name);
    name_free(&class);
    return method;
}

bool godot_find_methods(void)
{
    bool is_whole = true;
    for (variant_type i = TYPE(BOOL); i <= TYPE(PACKED_VECTOR4_ARRAY); i++) {
        struct type_functions *type = &godot.types[i];
        type->wrap = godot.get_variant_from_type_constructor(i);
        type->inside = godot.variant_get_ptr_internal_getter(i);
        type->destroy = godot.variant_get_ptr_destructor(i);
        if (i >= TYPE(DICTIONARY))
            is_whole &= (type->size = builtin(i, "size", HASH_SIZE)) != NULL;
        if (i >= TYPE(ARRAY))
            is_whole &= (type->resize = builtin(i, "resize", HASH_RESIZE)) != NULL;
    }
    godot.new_array = godot.variant_get_ptr_constructor(TYPE(ARRAY), 0);
    godot.dictionary_keys = builtin(TYPE(DICTIONARY), "keys", HASH_KEYS_OR_VALUES);
    godot.dictionary_values = builtin(TYPE(DICTIONARY), "values", HASH_KEYS_OR_VALUES);
    godot.file_exists = file_method("file_exists", HASH_FILE_EXISTS);
    godot.get_file_as_bytes = file_method("get_file_as_bytes", HASH_GET_FILE_AS_BYTES);
    return is_whole && godot.dictionary_keys && godot.dictionary_values && godot.file_exists &&
           godot.get_file_as_bytes;
}

void *variant_new(variant *into, variant_type type)
{
    GDExtensionCallError error;
    godot.variant_construct(type, into, NULL, 0, &error);
    return inside(into, type);
}

void variant_clear(variant *value)
{
    godot.variant_destroy(value);
    *value = (variant){0};
}

size_t size_of(const void *container, variant_type type)
{
    int64_t size = 0;
    godot.types[type].size((void *)container, NULL, &size, 0);
    return (size_t)size;
}

bool resize(void *container, variant_type type, size_t size)
{
    int64_t wanted = (int64_t)size, error = 0;
    godot.types[type].resize(container, (const void *[]){&wanted}, &error, 1);
    return error == 0;
}

handle name_new(const char *text)
{
    handle name;
    godot.string_name_new_with_utf8_chars(&name, text);
    return name;
}

void name_free(handle *name)
{
    godot.types[TYPE(STRING_NAME)].destroy(name);
}

void append_string(ks_buffer *into, const void *string)
{
    size_t length = (size_t)godot.string_to_utf32_chars(string, NULL, 0);
    unsigned char *start = length ? (unsigned char *)ks_buffer_reserve(into, 4 * length) : NULL;
    if (!start)
        return;
    const char32_t *points = godot.string_operator_index_const(string, 0);
    unsigned char *out = start;
    for (size_t i = 0; i < length; i++) {
        char32_t point = points[i];
        if (point < 0x80) {
            *out++ = (unsigned char)point;
        } else if (point > 0x10ffff) {
            *out++ = 0xff;
        } else {
            int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
            *out++ = (unsigned char)(0xff80 >> more | point >> 6 * more);
            while (more-- > 0)
                *out++ = 0x80 | (point >> 6 * more & 0x3f);
        }
    }
    into->size += (size_t)(out - start);
}

void append_variant(ks_buffer *into, const variant *value)
{
    handle string = {0};
    godot.variant_stringify(value, &string);
    append_string(into, &string);
    godot.types[TYPE(STRING)].destroy(&string);
}

static bool fill_with_valid(void *string, ks_span text)
{
    const unsigned char *in = (const unsigned char *)text.data;
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += (in[i] & 0xc0) != 0x80;
    if (length == 0)
        return true;
    if (godot.string_resize(string, (GDExtensionInt)length + 1) != 0)
        return false;
    char32_t *out = godot.string_operator_index(string, 0);
    for (size_t i = 0; i < length; i++) {
        int more = *in < 0x80 ? 0 : *in < 0xe0 ? 1 : *in < 0xf0 ? 2 : 3;
        out[i] = *in++ & (more ? 0x3f >> more : 0x7f);
        while (more-- > 0)
            out[i] = out[i] << 6 | (*in++ & 0x3f);
    }
    out[length] = 0;
    return true;
}

bool string_fill(void *string, ks_span text)
{
    if (ks_utf8_check(text) == text.size)
        return fill_with_valid(string, text);
    /* No save holds such text, but a message or a file's name may. */
    ks_value *mended = ks_value_new_text_mended(text);
    bool is_filled = mended && fill_with_valid(string, ks_value_span(mended));
    ks_value_release(mended);
    return is_filled;
}

bool variant_new_text(variant *into, ks_span text)
{
    return string_fill(variant_new(into, TYPE(STRING)), text);
}

ks_status read_godot_file(const char *path, ks_buffer *into, ks_error **err)
{
    handle name;
    GDExtensionBool exists = false;
    godot.string_new_with_utf8_chars(&name, path);
    const void *arguments[] = {&name};
    godot.object_method_bind_ptrcall(godot.file_exists, NULL, arguments, &exists);
    if (exists) {
        const variant_type type = TYPE(PACKED_BYTE_ARRAY);
        variant file;
        void *bytes = variant_new(&file, type);
        godot.object_method_bind_ptrcall(godot.get_file_as_bytes, NULL, arguments, bytes);
        size_t size = size_of(bytes, type);
        if (size)
            ks_buffer_append(into, godot.types[type].element_const(bytes, 0), size);
        variant_clear(&file);
    }
    godot.types[TYPE(STRING)].destroy(&name);
    if (!exists)
        return ks_error_set(err, KS_MISSING, NULL, "the game has no such file");
    return into->failed ? no_memory(err) : KS_OK;
}
