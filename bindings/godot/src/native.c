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
    unsigned flags;  /* For build(). */
    variant value;   /* What a load has built, or the function's Callable. */
};

static void kept_free(void *user)
{
    struct kept *kept = user;
    if (kept)
        variant_clear(&kept->value);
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
        call->native->slots.size = 0;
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
    ks_buffer_free(&native->slots);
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

    variant argument;
    ks_status status = build(*value, 0, &argument, err);
    if (status != KS_OK)
        return status;
    variant result = call_named(&kept->value, "call", &argument);
    status = take_answer(&result, value, err);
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

static ks_status save(struct call *call)
{
    ks_context *context = call->native->context;
    ks_save_options options = {.size = sizeof options};
    if (ks_value_count(call->values[3]) > 0)
        options.summary = call->values[3];
    if (!call->numbers[0])
        return ks_context_save(context, call->texts[1], call->values[2], &options, &call->report,
                               &call->error);
    IN_BACKGROUND(ks_context_save_async, context, call->texts[1], call->values[2], &options,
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
    size_t index = 0, count = table->size / sizeof(ks_slot *);
    while (index < count && ((ks_slot **)(void *)table->data)[index])
        index++;
    if (index == count && ks_buffer_append(table, &(ks_slot *){NULL}, sizeof(ks_slot *)) != KS_OK)
        return no_memory(&call->error);
    set_integer(&call->answer, (int64_t)index);
    ks_slot_options options = {.size = sizeof options, .flags = KS_SLOT_DEFERRED};
    return ks_slot_open(call->native->context, call->texts[0], &options,
                        (ks_slot **)(void *)table->data + index, &call->error);
}

static ks_status close_slot(struct call *call)
{
    begin_delivery(call);
    ks_status status = ks_slot_close(*call->slot, &call->error);
    if (status != KS_MISUSE)
        *call->slot = NULL;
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
    return build(value, kept->flags, &kept->value, err);
}

static ks_status load(struct call *call)
{
    struct kept *kept = kept_new(call);
    if (!kept)
        return no_memory(&call->error);
    kept->flags = build_flags(*call->slot);
    if (kept->request)
        return handed(kept,
                      ks_slot_load_async(*call->slot, read_save, slot_done, kept, &call->error));
    ks_status status = ks_slot_load(*call->slot, read_save, kept, &call->error);
    call->answer = kept->value;
    free(kept);
    return status;
}

static ks_status slot_value(struct call *call)
{
    return build(ks_slot_value(*call->slot), build_flags(*call->slot), &call->answer, &call->error);
}

static ks_status describe(struct call *call)
{
    const ks_slot *slot = *call->slot;
    variant *answer = &call->answer;
    variant_new(answer, TYPE(DICTIONARY));
    set_integer(member(answer, "state"), ks_slot_state(slot));
    make_result(member(answer, "problem"), ks_slot_problem(slot), &(variant){0});
    build(ks_slot_rollback(slot), BUILD_LENIENT, member(answer, "rollback"), NULL);
    return build(ks_slot_meta(slot), BUILD_LENIENT, member(answer, "meta"), &call->error);
}

static ks_status take_warnings(struct call *call)
{
    call->report = ks_slot_take_warnings(*call->slot);
    return KS_OK;
}

static ks_status set_summary(struct call *call)
{
    return ks_slot_set_meta(*call->slot, "/summary", ks_value_retain(call->values[1]),
                            &call->error);
}

static ks_status commit(struct call *call)
{
    if (!call->numbers[0])
        return ks_slot_commit(*call->slot, call->values[2], &call->error);
    IN_BACKGROUND(ks_slot_commit_async, *call->slot, call->values[2], slot_done);
}

static ks_status keep_mine(struct call *call)
{
    return ks_slot_keep_mine(*call->slot, &call->error);
}

static ks_status label(struct call *call)
{
    return ks_slot_label(*call->slot, call->texts[1], ks_value_retain(call->values[2]),
                         &call->error);
}

static ks_status history(struct call *call)
{
    return ks_history_list(*call->slot, &call->report, &call->error);
}

static ks_status pin(struct call *call)
{
    return ks_slot_pin(*call->slot, call->texts[1], &call->error);
}

static ks_status unpin(struct call *call)
{
    return ks_slot_unpin(*call->slot, call->texts[1], &call->error);
}

static ks_status restore(struct call *call)
{
    return ks_slot_restore(*call->slot, call->texts[1], &call->error);
}

static ks_status reset(struct call *call)
{
    return ks_slot_reset(*call->slot, call->values[1], &call->error);
}

static ks_status remove_save(struct call *call)
{
    return ks_slot_remove(*call->slot, &call->error);
}

static ks_status resolve(struct call *call)
{
    return ks_slot_resolve(*call->slot, call->texts[1], (ks_choice)call->numbers[2], &call->error);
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
    {"save", "itvv", save, false},
    {"list", "ipi", list, false},
    {"latest", "ip", latest, false},
    {"conflicts", "ip", conflicts, false},
    {"erase", "t", erase, false},
    {"open_slot", "t", open_slot, false},
    {"close_slot", "h", close_slot, false},
    {"load", "ih", load, false},
    {"value", "h", slot_value, false},
    {"describe", "h", describe, false},
    {"take_warnings", "h", take_warnings, false},
    {"set_summary", "hv", set_summary, false},
    {"commit", "ihv", commit, false},
    {"keep_mine", "h", keep_mine, false},
    {"label", "htv", label, false},
    {"history", "h", history, false},
    {"pin", "hp", pin, false},
    {"unpin", "ht", unpin, false},
    {"restore", "hp", restore, false},
    {"reset", "hv", reset, false},
    {"remove", "h", remove_save, false},
    {"resolve", "hpi", resolve, false},
    {0},
};
