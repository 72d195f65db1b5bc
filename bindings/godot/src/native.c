#include "native.h"

#include <stdlib.h>

/* Results */

static variant *member(variant *dictionary, const char *name)
{
    variant key;
    variant_new_text(&key, ks_span_of(name));
    variant *place = godot.dictionary_operator_index(inside(dictionary, TYPE(DICTIONARY)), &key);
    variant_clear(&key);
    return place;
}

static variant *append(variant *array)
{
    void *items = inside(array, TYPE(ARRAY));
    size_t count = size_of(items, TYPE(ARRAY));
    return resize(items, TYPE(ARRAY), count + 1)
               ? godot.array_operator_index(items, (GDExtensionInt)count)
               : NULL;
}

static void set_integer(variant *into, int64_t number)
{
    godot.types[TYPE(INT)].wrap(into, &number);
}

void make_result(variant *into, const ks_error *error, variant *value)
{
    variant_new(into, TYPE(DICTIONARY));
    set_integer(member(into, "status"), ks_error_status(error));
    variant_new_text(member(into, "reason"), ks_span_of(ks_error_reason(error)));
    variant_new_text(member(into, "message"), ks_span_of(ks_error_message(error)));
    build(ks_error_detail(error), BUILD_LENIENT, member(into, "detail"), NULL);
    *member(into, "value") = *value;
    *value = (variant){0};
}

/* What the context keeps of a script's: the `user` of a background request or of a function. */
struct kept {
    struct native *native;
    int64_t request; /* The script's number for it. */
    variant value;   /* What a load has built, or the function's Callable. */

    /* Of a load. */
    int64_t index;
    ks_value *defaults;
    unsigned flags; /* For build(). */
};

static void kept_free(void *user)
{
    struct kept *kept = user;
    if (!kept)
        return;
    variant_clear(&kept->value);
    ks_value_release(kept->defaults);
    free(kept);
}

/* The number of a background request is always its first argument. */
static struct kept *kept_new(const struct call *call)
{
    struct kept *kept = malloc(sizeof *kept);
    if (kept)
        *kept = (struct kept){.native = call->native, .request = call->numbers[0]};
    return kept;
}

/* The context frees `kept` only if the call that was given it succeeded. */
static ks_status handed(struct kept *kept, ks_status status)
{
    if (status != KS_OK)
        kept_free(kept);
    return status;
}

static void print_failure(const ks_error *error)
{
    if (error)
        godot.print_error(ks_error_message(error), "Keepsake", "addons/keepsake", 0, true);
}

/* No script runs here: it gets the results once the library's call has returned. */
static void deliver(struct kept *kept, const ks_error *error)
{
    variant *result = kept->native->delivered ? append(kept->native->delivered) : NULL;
    if (!result) {
        print_failure(error);
        return;
    }
    make_result(result, error, &kept->value);
    set_integer(member(result, "request"), kept->request);
}

static void slot_done(void *user, ks_slot *slot, const ks_error *error)
{
    (void)slot;
    deliver(user, error);
}

static void context_done(void *user, const ks_value *result, const ks_error *error)
{
    struct kept *kept = user;
    ks_error *failure = NULL;
    build(result, BUILD_LENIENT, &kept->value, &failure);
    deliver(kept, error ? error : failure);
    ks_error_free(failure);
}

/* The answer of a method that delivers is the Array of results, even if it fails. */
static void begin_delivery(struct call *call)
{
    variant_new(&call->answer, TYPE(ARRAY));
    call->native->delivered = &call->answer;
}

/* The table of slots */

struct slot *slot_at(const struct native *native, int64_t index)
{
    if ((uint64_t)index >= native->slots.size / sizeof(struct slot))
        return NULL;
    struct slot *slot = (struct slot *)(void *)native->slots.data + index;
    return slot->handle ? slot : NULL;
}

/* Once its handle is closed. `slot` may be NULL. */
static void forget_slot(struct slot *slot)
{
    if (!slot)
        return;
    ks_value_release(slot->initial);
    ks_value_release(slot->defaults);
    *slot = (struct slot){0};
}

static void forget_slots(struct native *native)
{
    for (size_t i = 0; i < native->slots.size / sizeof(struct slot); i++)
        forget_slot(slot_at(native, (int64_t)i));
    ks_buffer_free(&native->slots);
    snapshots_free(&native->snapshots);
}

/* The context */

static ks_status read_file(void *user, const char *path, ks_buffer *into, ks_error **err)
{
    const struct kept *kept = user;
    variant *noted = kept->native->files ? append(kept->native->files) : NULL;
    if (noted)
        variant_new_text(noted, ks_span_of(path));
    return read_godot_file(path, into, err);
}

static ks_status starter(struct call *call)
{
    ks_buffer text = {0};
    ks_status status = ks_starter_manifest(call->texts[0], NULL, &text, &call->error);
    if (status == KS_OK && !variant_new_text(&call->answer, ks_buffer_span(&text)))
        status = no_memory(&call->error);
    ks_buffer_free(&text);
    return status;
}

/* Given a path or a text, and the user folder. It answers with the files that were read. */
static ks_status open_context(struct call *call)
{
    struct native *native = call->native;
    if (native->context)
        return ks_error_set(&call->error, KS_MISUSE, NULL, "Keepsake is open already");
    struct kept *reader = kept_new(call);
    if (!reader)
        return no_memory(&call->error);
    ks_context_options options = {.size = sizeof options,
                                  .flags = KS_CONTEXT_GAME_THREAD,
                                  .manifest_text = call->texts[1],
                                  .user_folder = call->texts[2],
                                  .read = read_file,
                                  .read_user = reader,
                                  .destroy = kept_free};
    variant_new(&call->answer, TYPE(ARRAY));
    native->files = &call->answer;
    ks_status status = ks_context_open(call->texts[0], &options, &native->context, &call->error);
    native->files = NULL;
    return handed(reader, status);
}

static ks_status close_context(struct call *call)
{
    begin_delivery(call);
    ks_status status = ks_context_close(call->native->context, &call->error);
    if (status != KS_MISUSE) {
        call->native->context = NULL;
        forget_slots(call->native);
    }
    return status;
}

void native_end(struct native *native)
{
    ks_error *error = NULL;
    native->is_busy = true;
    ks_context_close(native->context, &error);
    print_failure(error);
    ks_error_free(error);
    forget_slots(native);
}

static ks_status poll_context(struct call *call)
{
    begin_delivery(call);
    return ks_context_poll(call->native->context, &call->error);
}

static ks_status flush(struct call *call)
{
    int64_t asked = call->numbers[0];
    int32_t limit = asked < 0 || asked > INT32_MAX ? KS_WAIT_FOREVER : (int32_t)asked;
    begin_delivery(call);
    return ks_context_flush(call->native->context, limit, &call->error);
}

static ks_status copy(struct call *call)
{
    return build(call->values[0], 0, &call->answer, &call->error);
}

static ks_status provide(struct call *call)
{
    const ks_value *value = ks_value_kind(call->values[1]) == KS_KIND_NULL ? NULL : call->values[1];
    return ks_context_provide(call->native->context, call->texts[0], value, &call->error);
}

/* The game's functions */

static bool get_property(const variant *object, const char *text, variant *into)
{
    GDExtensionBool exists = false;
    handle name = name_new(text);
    godot.variant_get_named(object, &name, into, &exists);
    name_free(&name);
    return exists;
}

/*
 * A function that stops at a script error returns the default of its type, such as an empty
 * Dictionary. So only a KeepsakeResult counts as an answer.
 */
static ks_status take_answer(const variant *result, ks_value **value, ks_error **err)
{
    variant code = {0}, message = {0}, given = {0};
    ks_buffer text = {0};
    ks_value *changed = NULL;
    ks_status status = KS_INVALID;
    if (godot.variant_get_type(result) != TYPE(OBJECT) || !get_property(result, "status", &code) ||
        !get_property(result, "message", &message) || !get_property(result, "value", &given) ||
        godot.variant_get_type(&code) != TYPE(INT)) {
        ks_error_set(err, status, NULL,
                     "the function returned no KeepsakeResult: it may have stopped at a script "
                     "error or an await");
    } else if ((status = (ks_status) * (int64_t *)inside(&code, TYPE(INT))) != KS_OK) {
        append_variant(&text, &message);
        status =
            ks_buffer_text(&text) ? ks_error_set(err, status, NULL, text.data) : no_memory(err);
    } else if ((status = snapshot(&given, &changed, err)) == KS_OK) {
        ks_value_release(*value);
        *value = changed;
    }
    ks_buffer_free(&text);
    variant_clear(&code);
    variant_clear(&message);
    variant_clear(&given);
    return status;
}

/* With no argument if `argument` is NULL. A call that cannot be made gives null. */
static variant call_named(variant *object, const char *text, const variant *argument)
{
    variant result = {0};
    GDExtensionCallError error;
    handle name = name_new(text);
    godot.variant_call(object, &name, (const void *[]){argument}, argument ? 1 : 0, &result,
                       &error);
    name_free(&name);
    return result;
}

static ks_status run_function(void *user, ks_value **value, ks_error **err)
{
    struct kept *kept = user;
    /* An exported release would call a freed object without looking. */
    variant is_valid = call_named(&kept->value, "is_valid", NULL);
    if (godot.variant_get_type(&is_valid) != TYPE(BOOL) ||
        !*(const GDExtensionBool *)inside(&is_valid, TYPE(BOOL)))
        return ks_error_set(err, KS_INVALID, NULL, "the function's object has been freed");

    variant argument = {0}, result = {0};
    ks_status status = build(*value, 0, &argument, err);
    if (status == KS_OK) {
        result = call_named(&kept->value, "call", &argument);
        status = take_answer(&result, value, err);
    }
    variant_clear(&result);
    variant_clear(&argument);
    return status;
}

static ks_status provide_function(struct call *call)
{
    struct kept *kept = kept_new(call);
    if (!kept)
        return no_memory(&call->error);
    godot.variant_new_copy(&kept->value, call->variants[1]);
    return handed(kept, ks_context_provide_function(call->native->context, call->texts[0],
                                                    run_function, kept, &call->error));
}

/* The menu. Each of these runs in the background unless its request's number is 0. */

#define IN_BACKGROUND(function, ...)                                                               \
    struct kept *kept = kept_new(call);                                                            \
    return kept ? handed(kept, function(__VA_ARGS__, kept, &call->error)) : no_memory(&call->error)

static ks_status save_as(struct call *call)
{
    ks_context *context = call->native->context;
    ks_save_options options = {.size = sizeof options,
                               .flags = call->numbers[3] ? KS_SAVE_NEW_GAME : 0};
    if (ks_value_count(call->values[4]) > 0)
        options.summary = call->values[4];
    if (!call->numbers[0])
        return ks_context_save(context, call->texts[2], call->values[1], &options, &call->report,
                               &call->error);
    IN_BACKGROUND(ks_context_save_async, context, call->texts[2], call->values[1], &options,
                  context_done);
}

static ks_status list(struct call *call)
{
    ks_context *context = call->native->context;
    uint32_t flags = (uint32_t)call->numbers[2];
    if (!call->numbers[0])
        return ks_context_list(context, call->texts[1], flags, &call->report, &call->error);
    IN_BACKGROUND(ks_context_list_async, context, call->texts[1], flags, context_done);
}

static ks_status latest(struct call *call)
{
    ks_context *context = call->native->context;
    if (!call->numbers[0])
        return ks_context_latest(context, call->texts[1], &call->report, &call->error);
    IN_BACKGROUND(ks_context_latest_async, context, call->texts[1], context_done);
}

static ks_status conflicts(struct call *call)
{
    ks_context *context = call->native->context;
    if (!call->numbers[0])
        return ks_context_conflicts(context, call->texts[1], &call->report, &call->error);
    IN_BACKGROUND(ks_context_conflicts_async, context, call->texts[1], context_done);
}

static ks_status erase(struct call *call)
{
    return ks_context_erase(call->native->context, call->texts[0], 0, &call->report, &call->error);
}

/* Slots */

/* It reads no storage, and answers with the slot's index. */
static ks_status open_slot(struct call *call)
{
    ks_buffer *table = &call->native->slots;
    int64_t index = 0;
    while (slot_at(call->native, index))
        index++;
    if ((size_t)index == table->size / sizeof(struct slot) &&
        ks_buffer_append(table, &(struct slot){0}, sizeof(struct slot)) != KS_OK)
        return no_memory(&call->error);
    ks_value *empty = ks_value_new_object();
    if (!empty)
        return no_memory(&call->error);
    struct slot *slot = (struct slot *)(void *)table->data + index;
    ks_slot_options options = {.size = sizeof options, .flags = KS_SLOT_DEFERRED};
    ks_status status =
        ks_slot_open(call->native->context, call->texts[0], &options, &slot->handle, &call->error);
    if (status == KS_OK) {
        const ks_value *initial = ks_slot_value(slot->handle);
        slot->initial = ks_value_retain(ks_value_kind(initial) == KS_KIND_NULL ? empty : initial);
        slot->defaults = ks_value_retain(empty);
        set_integer(&call->answer, index);
    }
    ks_value_release(empty);
    return status;
}

static ks_status close_slot(struct call *call)
{
    begin_delivery(call);
    ks_status status = ks_slot_close(call->slot->handle, &call->error);
    if (status != KS_MISUSE)
        forget_slot(call->slot);
    return status;
}

/* With no schema, a `$version` is the game's own. */
static unsigned build_flags(const ks_slot *slot)
{
    const ks_value *schema = ks_object_get(ks_slot_info(slot), "schema");
    return ks_value_kind(schema) == KS_KIND_NULL ? 0 : BUILD_UNVERSIONED;
}

/* For a background load this runs on the writer's thread. If it fails, the save is refused. */
static ks_status read_save(void *user, const ks_value *value, ks_error **err)
{
    struct kept *kept = user;
    variant_clear(&kept->value);
    return build_filled(value, kept->defaults, kept->flags, &kept->value, err);
}

/* The game may have given more defaults since it asked for the load. */
static void load_done(void *user, ks_slot *loaded, const ks_error *error)
{
    struct kept *kept = user;
    const struct slot *slot = slot_at(kept->native, kept->index);
    ks_error *failure = NULL;
    if (!error && slot && slot->defaults != kept->defaults) {
        variant_clear(&kept->value);
        build_filled(ks_slot_value(loaded), slot->defaults, kept->flags, &kept->value, &failure);
    }
    deliver(kept, error ? error : failure);
    ks_error_free(failure);
}

static ks_status load(struct call *call)
{
    struct kept *kept = kept_new(call);
    if (!kept)
        return no_memory(&call->error);
    kept->flags = build_flags(call->slot->handle);
    kept->index = call->numbers[1];
    kept->defaults = ks_value_retain(call->slot->defaults);
    if (kept->request)
        return handed(
            kept, ks_slot_load_async(call->slot->handle, read_save, load_done, kept, &call->error));
    ks_status status = ks_slot_load(call->slot->handle, read_save, kept, &call->error);
    call->answer = kept->value;
    kept->value = (variant){0};
    kept_free(kept);
    return status;
}

static ks_status fresh(struct call *call)
{
    ks_status status = fresh_data(call->slot, &call->values[0], &call->error);
    if (status != KS_OK)
        return status;
    return build(call->values[0], build_flags(call->slot->handle), &call->answer, &call->error);
}

static ks_status more_defaults(struct call *call)
{
    return add_defaults(call->slot, call->values[1], call->variants[2], &call->answer,
                        &call->error);
}

static ks_status describe(struct call *call)
{
    const ks_slot *slot = call->slot->handle;
    variant *answer = &call->answer;
    variant_new(answer, TYPE(DICTIONARY));
    set_integer(member(answer, "state"), ks_slot_state(slot));
    make_result(member(answer, "problem"), ks_slot_problem(slot), &(variant){0});
    build(ks_slot_rollback(slot), BUILD_LENIENT, member(answer, "rollback"), NULL);
    return build(ks_slot_meta(slot), BUILD_LENIENT, member(answer, "meta"), &call->error);
}

static ks_status take_warnings(struct call *call)
{
    call->report = ks_slot_take_warnings(call->slot->handle);
    return KS_OK;
}

static ks_status set_summary(struct call *call)
{
    return ks_slot_set_meta(call->slot->handle, "/summary", ks_value_retain(call->values[1]),
                            &call->error);
}

static ks_status is_current(struct call *call)
{
    bool is_so;
    ks_status status = ks_slot_is_current(call->slot->handle, &is_so, &call->error);
    call->report = ks_value_new_bool(is_so);
    return status;
}

/* Given the data, and the index of its target or -1. It answers with the number of a snapshot. */
static ks_status keep_snapshot(struct call *call)
{
    int64_t number;
    ks_status status = note_removed(call->slot, slot_at(call->native, call->numbers[2]),
                                    &call->values[1], &call->error);
    if (status != KS_OK)
        return status;
    if (!snapshots_add(&call->native->snapshots, call->values[1], &number))
        return no_memory(&call->error);
    set_integer(&call->answer, number);
    return KS_OK;
}

/* Its last argument is the summary: null removes that, and false leaves it. */
static ks_status commit(struct call *call)
{
    ks_slot *slot = call->slot->handle;
    ks_status status =
        ks_value_kind(call->values[3]) == KS_KIND_BOOL
            ? KS_OK
            : ks_slot_set_meta(slot, "/summary", ks_value_retain(call->values[3]), &call->error);
    if (status != KS_OK)
        return status;
    if (!call->numbers[0])
        return ks_slot_commit(slot, call->values[1], &call->error);
    IN_BACKGROUND(ks_slot_commit_async, slot, call->values[1], slot_done);
}

static ks_status keep_mine(struct call *call)
{
    return ks_slot_keep_mine(call->slot->handle, &call->error);
}

static ks_status label(struct call *call)
{
    return ks_slot_write_summary(call->slot->handle, call->texts[1],
                                 ks_value_retain(call->values[2]), &call->error);
}

static ks_status history(struct call *call)
{
    if (!call->numbers[0])
        return ks_history_list(call->slot->handle, &call->report, &call->error);
    IN_BACKGROUND(ks_history_list_async, call->slot->handle, context_done);
}

static ks_status pin(struct call *call)
{
    return ks_slot_pin(call->slot->handle, call->texts[1], &call->error);
}

static ks_status unpin(struct call *call)
{
    return ks_slot_unpin(call->slot->handle, call->texts[1], &call->error);
}

static ks_status restore(struct call *call)
{
    if (!call->numbers[0])
        return ks_slot_restore(call->slot->handle, call->texts[2], &call->error);
    IN_BACKGROUND(ks_slot_restore_async, call->slot->handle, call->texts[2], slot_done);
}

static ks_status reset(struct call *call)
{
    ks_status status = fresh_data(call->slot, &call->values[0], &call->error);
    return status == KS_OK ? ks_slot_reset(call->slot->handle, call->values[0], &call->error)
                           : status;
}

static ks_status remove_save(struct call *call)
{
    return ks_slot_remove(call->slot->handle, &call->error);
}

static ks_status resolve(struct call *call)
{
    ks_choice choice = (ks_choice)call->numbers[3];
    if (!call->numbers[0])
        return ks_slot_resolve(call->slot->handle, call->texts[2], choice, &call->error);
    IN_BACKGROUND(ks_slot_resolve_async, call->slot->handle, call->texts[2], choice, slot_done);
}

const struct method methods[] = {
    {"starter", "t", starter, true},
    {"copy", "v", copy, true},
    {"open", "ppt", open_context, true},
    {"close", "", close_context, true},
    {"poll", "", poll_context, false},
    {"flush", "i", flush, false},
    {"provide", "tv", provide, false},
    {"provide_function", "tV", provide_function, false},
    {"save_as", "istiv", save_as, false},
    {"list", "ipi", list, false},
    {"latest", "ip", latest, false},
    {"conflicts", "ip", conflicts, false},
    {"erase", "t", erase, false},
    {"open_slot", "t", open_slot, false},
    {"close_slot", "h", close_slot, false},
    {"load", "ih", load, false},
    {"fresh", "h", fresh, false},
    {"add_defaults", "hvV", more_defaults, false},
    {"describe", "h", describe, false},
    {"take_warnings", "h", take_warnings, false},
    {"set_summary", "hv", set_summary, false},
    {"is_current", "h", is_current, false},
    {"snapshot", "hvi", keep_snapshot, false},
    {"commit", "ishv", commit, false},
    {"keep_mine", "h", keep_mine, false},
    {"label", "htv", label, false},
    {"history", "ih", history, false},
    {"pin", "hp", pin, false},
    {"unpin", "ht", unpin, false},
    {"restore", "ihp", restore, false},
    {"reset", "h", reset, false},
    {"remove", "h", remove_save, false},
    {"resolve", "ihpi", resolve, false},
    {0},
};
