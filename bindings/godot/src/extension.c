/* The entry point: it registers KeepsakeNative, and checks the arguments of each call. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

static const char class_name[] = "KeepsakeNative", parent_name[] = "RefCounted";
static GDExtensionClassLibraryPtr library;
static bool is_registered;

static ks_status misuse(struct call *call, const char *message)
{
    return ks_error_set(&call->error, KS_MISUSE, NULL, message);
}

static ks_status take_text(struct call *call, size_t index, bool is_optional, ks_buffer *text)
{
    append_variant(text, call->variants[index]);
    if (!ks_buffer_text(text))
        return no_memory(&call->error);
    if (strlen(text->data) != text->size)
        return misuse(call, "a name cannot hold a NUL");
    call->texts[index] = is_optional && text->size == 0 ? NULL : text->data;
    return KS_OK;
}

static ks_status take_argument(struct call *call, size_t index, char letter, ks_buffer *text)
{
    const variant *argument = call->variants[index];
    if (letter == 'V')
        return KS_OK;
    if (letter == 'v')
        return snapshot(argument, &call->values[index], &call->error);
    if (letter == 't' || letter == 'p')
        return take_text(call, index, letter == 'p', text);

    if (godot.variant_get_type(argument) != TYPE(INT))
        return misuse(call, "an argument must be an int");
    call->numbers[index] = *(const int64_t *)inside(argument, TYPE(INT));
    if (letter == 'i')
        return KS_OK;
    if (letter == 's') {
        call->values[index] = snapshots_take(&call->native->snapshots, call->numbers[index]);
        return call->values[index] ? KS_OK : misuse(call, "there is no such snapshot");
    }
    call->slot = slot_at(call->native, call->numbers[index]);
    return call->slot ? KS_OK : misuse(call, "the slot is not open");
}

static ks_status run(const struct method *method, struct call *call, size_t count)
{
    struct native *native = call->native;
    if (count != strlen(method->signature))
        return misuse(call, "the number of arguments is wrong");
    if (native->is_busy)
        return misuse(call, "a migration or merge function cannot use Keepsake");
    if (!native->context && !method->needs_no_context)
        return misuse(call, "Keepsake is closed");

    ks_buffer texts[MAX_ARGUMENTS] = {0};
    ks_status status = KS_OK;
    native->is_busy = true;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = take_argument(call, i, method->signature[i], &texts[i]);
    if (status == KS_OK)
        status = method->run(call);
    if (status == KS_OK && call->report)
        status = build(call->report, BUILD_LENIENT, &call->answer, &call->error);
    native->delivered = NULL;
    native->is_busy = false;

    ks_value_release(call->report);
    for (size_t i = 0; i < count; i++) {
        ks_buffer_free(&texts[i]);
        ks_value_release(call->values[i]);
    }
    return status;
}

static void call_method(void *method, void *instance, const GDExtensionConstVariantPtr *arguments,
                        GDExtensionInt count, void *result, GDExtensionCallError *error)
{
    struct call call = {.native = instance, .variants = (const variant *const *)arguments};
    ks_status status = run(method, &call, (size_t)count);
    make_result(result, status == KS_OK ? NULL : call.error, &call.answer);
    ks_error_free(call.error);
    error->error = GDEXTENSION_CALL_OK;
}

static GDExtensionObjectPtr create_instance(void *user, GDExtensionBool notify)
{
    (void)user;
    (void)notify; /* Neither this class nor RefCounted acts on NOTIFICATION_POSTINITIALIZE. */
    struct native *native = calloc(1, sizeof *native);
    if (!native)
        return NULL;
    handle class = name_new(class_name), parent = name_new(parent_name);
    GDExtensionObjectPtr object = godot.classdb_construct_object2(&parent);
    godot.object_set_instance(object, &class, native);
    name_free(&parent);
    name_free(&class);
    return object;
}

static void free_instance(void *user, void *instance)
{
    (void)user;
    native_end(instance);
    free(instance);
}

/* Godot calls a method of any number of arguments with Variants, so one entry serves them all. */
static void register_method(const handle *class, const struct method *method)
{
    handle name = name_new(method->name), no_name = {0}, no_hint = {0};
    GDExtensionPropertyInfo result = {TYPE(DICTIONARY), &no_name, &no_name, 0, &no_hint, 0};
    GDExtensionClassMethodInfo info = {
        .name = &name,
        .method_userdata = (void *)method,
        .call_func = call_method,
        .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        .has_return_value = true,
        .return_value_info = &result,
    };
    godot.classdb_register_extension_class_method(library, class, &info);
    name_free(&name);
}

static void initialize(void *user, GDExtensionInitializationLevel level)
{
    (void)user;
    if (level != GDEXTENSION_INITIALIZATION_SCENE || !godot_find_methods())
        return;
    handle class = name_new(class_name), parent = name_new(parent_name);
    GDExtensionClassCreationInfo4 info = {
        .is_exposed = true,
        .create_instance_func = create_instance,
        .free_instance_func = free_instance,
    };
    godot.classdb_register_extension_class4(library, &class, &parent, &info);
    for (const struct method *method = methods; method->name; method++)
        register_method(&class, method);
    is_registered = true;
    name_free(&parent);
    name_free(&class);
}

static void deinitialize(void *user, GDExtensionInitializationLevel level)
{
    (void)user;
    if (level != GDEXTENSION_INITIALIZATION_SCENE || !is_registered)
        return;
    handle class = name_new(class_name);
    godot.classdb_unregister_extension_class(library, &class);
    is_registered = false;
    name_free(&class);
}

EXPORTED GDExtensionBool keepsake_godot_entry(GDExtensionInterfaceGetProcAddress find,
                                              GDExtensionClassLibraryPtr loaded,
                                              GDExtensionInitialization *initialization)
{
    library = loaded;
    *initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL,
                                                  initialize, deinitialize};
    return godot_find_interface(find);
}
