/* The part of Godot's C interface that the extension uses, and a few helpers over it. */
#ifndef GODOT_GODOT_H
#define GODOT_GODOT_H

#include <gdextension_interface.h> /* make-package has Godot write this. */
#include <keepsake/keepsake.h>
#include <keepsake/text.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

typedef GDExtensionVariantType variant_type;

/* A Variant of a 64-bit, single-precision build. All zeros is null, which needs no destructor. */
typedef struct {
    uint64_t opaque[3];
} variant;

/* A String, StringName, NodePath, Array or Dictionary. Copies of one have the same `shared`. */
typedef struct {
    const void *shared;
} handle;

#define GODOT_FUNCTIONS(X)                                                                         \
    X(InterfaceArrayOperatorIndex, array_operator_index)                                           \
    X(InterfaceArrayOperatorIndexConst, array_operator_index_const)                                \
    X(InterfaceClassdbConstructObject2, classdb_construct_object2)                                 \
    X(InterfaceClassdbGetMethodBind, classdb_get_method_bind)                                      \
    X(InterfaceClassdbRegisterExtensionClass4, classdb_register_extension_class4)                  \
    X(InterfaceClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)       \
    X(InterfaceClassdbUnregisterExtensionClass, classdb_unregister_extension_class)                \
    X(InterfaceDictionaryOperatorIndex, dictionary_operator_index)                                 \
    X(InterfaceGetVariantFromTypeConstructor, get_variant_from_type_constructor)                   \
    X(InterfaceGetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                      \
    X(InterfaceObjectMethodBindPtrcall, object_method_bind_ptrcall)                                \
    X(InterfaceObjectSetInstance, object_set_instance)                                             \
    X(InterfacePrintError, print_error)                                                            \
    X(InterfaceStringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                        \
    X(InterfaceStringNewWithUtf8Chars, string_new_with_utf8_chars)                                 \
    X(InterfaceStringOperatorIndex, string_operator_index)                                         \
    X(InterfaceStringOperatorIndexConst, string_operator_index_const)                              \
    X(InterfaceStringResize, string_resize)                                                        \
    X(InterfaceStringToUtf32Chars, string_to_utf32_chars)                                          \
    X(InterfaceVariantCall, variant_call)                                                          \
    X(InterfaceVariantConstruct, variant_construct)                                                \
    X(InterfaceVariantDestroy, variant_destroy)                                                    \
    X(InterfaceVariantGetNamed, variant_get_named)                                                 \
    X(InterfaceVariantGetPtrBuiltinMethod, variant_get_ptr_builtin_method)                         \
    X(InterfaceVariantGetPtrConstructor, variant_get_ptr_constructor)                              \
    X(InterfaceVariantGetPtrDestructor, variant_get_ptr_destructor)                                \
    X(InterfaceVariantGetType, variant_get_type)                                                   \
    X(InterfaceVariantNewCopy, variant_new_copy)                                                   \
    X(InterfaceVariantStringify, variant_stringify)

/* What is looked up for each type of Variant. A member is NULL where the type has no such thing. */
struct type_functions {
    GDExtensionVariantFromTypeConstructorFunc wrap;
    GDExtensionVariantGetInternalPtrFunc inside;
    GDExtensionPtrDestructor destroy;
    GDExtensionPtrBuiltInMethod size, resize;
    /* Of a packed array. Unlike the second, the first gives it a copy of shared elements. */
    void *(*element)(void *array, GDExtensionInt index);
    const void *(*element_const)(const void *array, GDExtensionInt index);
};

/* Filled in once, before any other thread starts. */
extern struct godot {
#define MEMBER(type, name) GDExtension##type name;
    GODOT_FUNCTIONS(MEMBER)
#undef MEMBER
    struct type_functions types[TYPE(VARIANT_MAX)];
    GDExtensionPtrConstructor new_array;
    GDExtensionPtrBuiltInMethod dictionary_keys, dictionary_values;
    GDExtensionMethodBindPtr file_exists, get_file_as_bytes;
} godot;

/* Both are false if this Godot lacks something. The second needs the engine's classes. */
bool godot_find_interface(GDExtensionInterfaceGetProcAddress find);
bool godot_find_methods(void);

/* The int, String, Array or whatever else is in `value`, which must be of `type`. */
static inline void *inside(const variant *value, variant_type type)
{
    return godot.types[type].inside((variant *)value);
}

/* Make `into`, which holds nothing yet, an empty `type`, and return what is inside it. */
void *variant_new(variant *into, variant_type type);

/* Destroy `value`, and leave it null. */
void variant_clear(variant *value);

/* Of an Array, a Dictionary or a packed array. */
size_t size_of(const void *container, variant_type type);
bool resize(void *container, variant_type type, size_t size);

handle name_new(const char *text);
void name_free(handle *name);

/* Append a String as UTF-8. A code point that Unicode lacks gives bytes that no save accepts. */
void append_string(ks_buffer *into, const void *string);

/* Append what str() gives. */
void append_variant(ks_buffer *into, const variant *value);

/* Fill an empty String. Godot's own decoder would stop at a NUL, and drop a byte order mark. */
bool string_fill(void *string, ks_span text);

/* Make `into`, which holds nothing yet, a String. */
bool variant_new_text(variant *into, ks_span text);

/* Append a file's bytes, through FileAccess. Any thread may call it. */
ks_status read_godot_file(const char *path, ks_buffer *into, ks_error **err);

static inline ks_status no_memory(ks_error **err)
{
    ks_error_set(err, KS_NO_MEMORY, NULL, "out of memory");
    return KS_NO_MEMORY;
}

#endif
