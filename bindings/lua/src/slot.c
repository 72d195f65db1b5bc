/* The operations on a slot, whose handle is the first argument. */
#include "native.h"

/* The context owns its slots, so this needs no finalizer. */
struct handle {
    ks_slot *slot;
    uint64_t closings;
};

/* It is borrowed as the context is. */
static ks_status get_slot(struct call *call, ks_slot **slot)
{
    const struct handle *handle = luaL_checkudata(call->L, 1, SLOT_TYPE);
    *slot = handle->closings == call->session->closings ? handle->slot : NULL;
    return *slot ? KS_OK : misuse(call, "the slot is closed");
}

/* (name, is_deferred) */
static ks_status open_slot(struct call *call)
{
    const char *name;
    ks_context *context;
    ks_slot_options options = {.size = sizeof options,
                               .flags = lua_toboolean(call->L, 2) ? KS_SLOT_DEFERRED : 0};
    struct handle *handle = lua_newuserdata(call->L, sizeof *handle);
    luaL_getmetatable(call->L, SLOT_TYPE);
    lua_setmetatable(call->L, -2);
    TRY(get_text(call, 1, &name));
    TRY(get_context(call, &context));
    handle->closings = call->session->closings;
    return ks_slot_open(context, name, &options, &handle->slot, &call->error);
}

static ks_status close_slot(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    ks_status status = ks_slot_close(slot, &call->error);
    if (status != KS_MISUSE)
        ((struct handle *)lua_touserdata(call->L, 1))->slot = NULL;
    return status;
}

static ks_status flush_slot(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return ks_slot_flush(slot, KS_WAIT_FOREVER, &call->error);
}

static ks_status is_current(struct call *call)
{
    ks_slot *slot;
    bool is_so;
    TRY(get_slot(call, &slot));
    TRY(ks_slot_is_current(slot, &is_so, &call->error));
    lua_pushboolean(call->L, is_so);
    return KS_OK;
}

/* (handle, key, an origin to use again or nil) */
static ks_status origin(struct call *call)
{
    ks_slot *slot;
    struct origin *into = push_origin(call->L, 3);
    TRY(get_slot(call, &slot));
    ks_state held = ks_slot_state(slot);
    bool has_save = held == KS_STATE_LOADED || held == KS_STATE_RECOVERED;
    origin_set(into, has_save ? ks_slot_value(slot) : NULL, default_of(call, 2));
    return KS_OK;
}

/* (handle, key) */
static ks_status data(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    call->value = ks_value_retain(ks_slot_value(slot));
    TRY(ks_value_fill_defaults(&call->value, default_of(call, 2), &call->error));
    push_data(call->L, call->value);
    return KS_OK;
}

/* Fill `call->value` in from the defaults `all`, but not with what the game has removed from it. */
static ks_status fill_again(struct call *call, const ks_value *all)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    ks_value *had = ks_value_retain(ks_slot_value(slot));
    ks_status status = ks_value_fill_defaults(&had, default_of(call, 2), &call->error);
    if (status == KS_OK)
        status = ks_value_note_removed(&call->value, had, NULL, ks_slot_value(slot), &call->error);
    ks_value_release(had);
    TRY(status);
    return ks_value_fill_defaults(&call->value, all, &call->error);
}

/* (handle, key, a further default, data). Gives the data with what that adds, or false. */
static ks_status add_default(struct call *call)
{
    TRY(get_data(call, 3));
    const ks_value *before = default_of(call, 2);
    call->result = ks_value_retain(before ? before : call->value);
    TRY(ks_value_fill_defaults(&call->result, call->value, &call->error));
    if (call->result == before) {
        lua_pushboolean(call->L, false);
        return KS_OK;
    }
    ks_value_release(call->value);
    call->value = NULL;
    TRY(ks_error_prefix(&call->error, get_data(call, 4), "it cannot be added to the slot's data"));
    TRY(fill_again(call, call->result));
    push_data(call->L, call->value);
    return keep_default(call, 2, call->result);
}

static ks_status state(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    lua_pushstring(call->L, ks_state_name(ks_slot_state(slot)));
    return KS_OK;
}

/* Fails as the load did, if that had a problem. */
static ks_status problem(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    const ks_error *error = ks_slot_problem(slot);
    return error ? ks_error_set(&call->error, ks_error_status(error), NULL, ks_error_message(error))
                 : KS_OK;
}

/* `value` is consumed. NULL gives false. */
static ks_status report(struct call *call, ks_value *value)
{
    call->result = value ? value : ks_value_new_bool(false);
    return KS_OK;
}

static ks_status meta(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return report(call, ks_value_retain(ks_slot_meta(slot)));
}

static ks_status rollback(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return report(call, ks_value_retain(ks_slot_rollback(slot)));
}

static ks_status warnings(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return report(call, ks_slot_take_warnings(slot));
}

/* (handle, request) */
static ks_status history(struct call *call)
{
    ks_slot *slot;
    struct request *request;
    TRY(get_slot(call, &slot));
    TRY(get_request(call, 2, &request));
    if (!request)
        return ks_history_list(slot, &call->result, &call->error);
    return queued(request, ks_history_list_async(slot, request_finish, request, &call->error));
}

/* (handle, data, summary, key, the data's origin, request) */
static ks_status commit(struct call *call)
{
    ks_slot *slot;
    struct request *request;
    TRY(get_save(call, 2));
    TRY(get_slot(call, &slot));
    struct origin from = origin_at(call->L, 5);
    const ks_value *own = default_of(call, 4);
    TRY(from.stored && !from.defaults
            ? ks_value_note_removed(&call->value, own, from.stored, from.stored, &call->error)
            : ks_value_note_removed(&call->value, own, NULL, ks_slot_value(slot), &call->error));
    if (call->summary)
        TRY(ks_slot_set_meta(slot, "/summary", ks_value_retain(call->summary), &call->error));
    TRY(get_request(call, 6, &request));
    if (!request)
        return ks_slot_commit(slot, call->value, &call->error);
    return queued(request, ks_slot_commit_async(slot, call->value, request_finish_on_slot, request,
                                                &call->error));
}

/* (handle, is_kept). Later writes have the stored summary, or none, and not the last one given. */
static ks_status forget_summary(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    const ks_value *kept =
        lua_toboolean(call->L, 2) ? ks_object_get(ks_slot_meta(slot), "summary") : NULL;
    return ks_slot_set_meta(slot, "/summary", kept ? ks_value_retain(kept) : ks_value_new_null(),
                            &call->error);
}

/* (handle, request) */
static ks_status reload(struct call *call)
{
    ks_slot *slot;
    struct request *request;
    TRY(get_slot(call, &slot));
    TRY(get_request(call, 2, &request));
    if (!request)
        return ks_slot_reload(slot, &call->error);
    return queued(request,
                  ks_slot_reload_async(slot, request_finish_on_slot, request, &call->error));
}

static ks_status keep_mine(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return ks_slot_keep_mine(slot, &call->error);
}

/* (handle, key) */
static ks_status reset(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return ks_slot_reset(slot, default_of(call, 2), &call->error);
}

static ks_status remove_save(struct call *call)
{
    ks_slot *slot;
    TRY(get_slot(call, &slot));
    return ks_slot_remove(slot, &call->error);
}

typedef ks_status text_fn(ks_slot *, const char *, ks_error **);
typedef ks_status text_async_fn(ks_slot *, const char *, ks_done_fn *, void *, ks_error **);

/* (handle, text or nil, request) */
static ks_status with_text(struct call *call, text_fn *direct, text_async_fn *background)
{
    const char *text;
    ks_slot *slot;
    struct request *request;
    TRY(get_text(call, 2, &text));
    TRY(get_slot(call, &slot));
    TRY(get_request(call, 3, &request));
    if (!request)
        return direct(slot, text, &call->error);
    return queued(request, background(slot, text, request_finish_on_slot, request, &call->error));
}

static ks_status restore(struct call *call)
{
    return with_text(call, ks_slot_restore, ks_slot_restore_async);
}

static ks_status pin(struct call *call)
{
    return with_text(call, ks_slot_pin, ks_slot_pin_async);
}

/* (handle, entry) */
static ks_status unpin(struct call *call)
{
    const char *entry;
    ks_slot *slot;
    TRY(get_text(call, 2, &entry));
    TRY(get_slot(call, &slot));
    return ks_slot_unpin(slot, entry, &call->error);
}

/* (handle, pointer, data) */
static ks_status label(struct call *call)
{
    const char *pointer;
    ks_slot *slot;
    TRY(get_text(call, 2, &pointer));
    TRY(from_lua(call, 3, &call->value));
    TRY(get_slot(call, &slot));
    return ks_slot_write_summary(slot, pointer, ks_value_retain(call->value), &call->error);
}

/* (handle, choice, file or nil, request) */
static ks_status resolve(struct call *call)
{
    static const char *const names[] = {"keep", "take", "merge", NULL};
    static const ks_choice choices[] = {KS_CHOICE_KEEP, KS_CHOICE_TAKE, KS_CHOICE_MERGE};
    const char *file;
    ks_slot *slot;
    struct request *request;
    ks_choice choice = choices[luaL_checkoption(call->L, 2, NULL, names)];
    TRY(get_text(call, 3, &file));
    TRY(get_slot(call, &slot));
    TRY(get_request(call, 4, &request));
    if (!request)
        return ks_slot_resolve(slot, file, choice, &call->error);
    return queued(request, ks_slot_resolve_async(slot, file, choice, request_finish_on_slot,
                                                 request, &call->error));
}

const struct operation slot_operations[] = {
    {"open_slot", open_slot},
    {"close_slot", close_slot},
    {"flush_slot", flush_slot},
    {"is_current", is_current},
    {"origin", origin},
    {"data", data},
    {"add_default", add_default},
    {"state", state},
    {"problem", problem},
    {"meta", meta},
    {"rollback", rollback},
    {"warnings", warnings},
    {"history", history},
    {"commit", commit},
    {"forget_summary", forget_summary},
    {"reload", reload},
    {"keep_mine", keep_mine},
    {"reset", reset},
    {"remove", remove_save},
    {"restore", restore},
    {"pin", pin},
    {"unpin", unpin},
    {"label", label},
    {"resolve", resolve},
    {NULL, NULL},
};
