/*
 * The library's calls, for the Lua half, which has checked the types of the arguments. Where a call
 * has a background form, its last argument is the request's number, or nil for the direct form.
 */
#include "native.h"

#include <stdlib.h>
#include <string.h>

struct handle {
    ks_slot *slot;
    uint64_t closings;
};

static ks_status misuse(struct call *call, const char *message)
{
    ks_error_set(&call->error, KS_MISUSE, NULL, message);
    return KS_MISUSE;
}

/* Nil is NULL. */
static ks_status get_text(struct call *call, int at, const char **text)
{
    size_t size = 0;
    *text = luaL_optlstring(call->L, at, NULL, &size);
    return *text && strlen(*text) != size ? misuse(call, "a name cannot hold a zero byte") : KS_OK;
}

/* The context and a slot stay valid only until Lua is next called: see native.h. */
static ks_status get_context(struct call *call, ks_context **context)
{
    *context = call->session->context;
    return *context ? KS_OK : misuse(call, "keepsake is closed");
}

static ks_status get_slot(struct call *call, ks_slot **slot)
{
    const struct handle *handle = luaL_checkudata(call->L, 1, SLOT_TYPE);
    *slot = handle->closings == call->session->closings ? handle->slot : NULL;
    return *slot ? KS_OK : misuse(call, "the slot is closed");
}

/* NULL for the direct form. Hand it to queued() before anything else can fail. */
static ks_status get_request(struct call *call, int at, struct request **request)
{
    bool is_direct = lua_isnil(call->L, at);
    *request = is_direct ? NULL : request_new(call->session, lua_tonumber(call->L, at));
    return is_direct || *request ? KS_OK : KS_NO_MEMORY;
}

static ks_status queued(struct request *request, ks_status status)
{
    if (status != KS_OK)
        free(request);
    return status;
}

/* The default of the slot whose key is at `at`, or NULL. It is borrowed as the context is. */
static const ks_value *default_of(struct call *call, int at)
{
    const char *key = lua_tostring(call->L, at);
    return key ? ks_object_get(call->session->defaults, key) : NULL;
}

static ks_status get_data(struct call *call, int at)
{
    TRY(from_lua(call, at, &call->value));
    const char *own = ks_object_get(call->value, VERSION_KEY) ? VERSION_KEY : KS_REMOVED_KEY;
    if (!ks_object_get(call->value, own))
        return KS_OK;
    return ks_error_format(&call->error, KS_INVALID, NULL, "/%s: this member is Keepsake's own",
                           own);
}

/* At `at`: a game's data, and then a summary or nil. */
static ks_status get_save(struct call *call, int at)
{
    TRY(get_data(call, at));
    if (lua_isnil(call->L, at + 1))
        return KS_OK;
    return ks_error_prefix(&call->error, from_lua(call, at + 1, &call->summary), "the summary");
}

/* Values */

/* (key, data or nil) */
static ks_status set_default(struct call *call)
{
    ks_value **defaults = &call->session->defaults;
    const char *key = lua_tostring(call->L, 1);
    if (lua_isnil(call->L, 2))
        return default_of(call, 1) ? ks_object_remove(defaults, key) : KS_OK;
    TRY(get_data(call, 2));
    if (!*defaults && !(*defaults = ks_value_new_object()))
        return KS_NO_MEMORY;
    return ks_object_put(defaults, key, ks_value_retain(call->value));
}

/* (key, data) */
static ks_status is_default(struct call *call)
{
    TRY(get_data(call, 2));
    lua_pushboolean(call->L, ks_value_equal(default_of(call, 1), call->value, KS_EQUAL_DEFAULT));
    return KS_OK;
}

/* (key) */
static ks_status has_default(struct call *call)
{
    lua_pushboolean(call->L, default_of(call, 1) != NULL);
    return KS_OK;
}

/* (key). Gives a copy, or false. */
static ks_status get_default(struct call *call)
{
    call->value = ks_value_retain(default_of(call, 1));
    if (call->value)
        push_data(call->L, call->value);
    else
        lua_pushboolean(call->L, false);
    return KS_OK;
}

/* (table) */
static ks_status mark_array(struct call *call)
{
    lua_getfield(call->L, LUA_REGISTRYINDEX, FORMS);
    lua_pushvalue(call->L, 1);
    lua_pushinteger(call->L, FORM_ARRAY);
    lua_rawset(call->L, -3);
    lua_pop(call->L, 1);
    return KS_OK;
}

/* (table, from). Give the table the members of another, and what is noted of them. */
static ks_status refill(struct call *call)
{
    static const char *const notes[] = {FORMS, KINDS};
    lua_State *L = call->L;
    for (lua_pushnil(L); lua_next(L, 1); lua_rawset(L, 1)) {
        lua_pop(L, 1);
        lua_pushvalue(L, -1);
        lua_pushnil(L);
    }
    for (lua_pushnil(L); lua_next(L, 2); lua_rawset(L, 1)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++) {
        lua_getfield(L, LUA_REGISTRYINDEX, notes[i]);
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 2);
        lua_rawget(L, -3);
        lua_rawset(L, -3);
        lua_pop(L, 1);
    }
    return KS_OK;
}

/* The context */

/* (game, folder, manifest, reader) */
static ks_status open_context(struct call *call)
{
    const char *game, *manifest;
    ks_context_options options = {.size = sizeof options, .flags = KS_CONTEXT_GAME_THREAD};
    TRY(get_text(call, 1, &game));
    TRY(get_text(call, 2, &options.user_folder));
    TRY(get_text(call, 3, &manifest));
    if (!manifest) {
        TRY(ks_starter_manifest(game ? game : "", NULL, &call->text, &call->error));
        options.manifest_text = call->text.data;
    } else if (!lua_isnil(call->L, 4)) {
        lua_pushvalue(call->L, 4);
        lua_setfield(call->L, LUA_REGISTRYINDEX, READER);
        options.read = read_from_pack;
    }
    ks_context *context;
    TRY(ks_context_open(manifest, &options, &context, &call->error));
    if (call->session->context || call->session->is_finalized) {
        ks_context_close(context, NULL);
        return misuse(call, "keepsake is open already, or Lua is closing");
    }
    call->session->context = context;
    return KS_OK;
}

static ks_status close_context(struct call *call)
{
    ks_context *context;
    TRY(get_context(call, &context));
    ks_status status = ks_context_close(context, &call->error);
    if (status != KS_MISUSE) {
        call->session->context = NULL;
        call->session->closings++;
        ks_value_release(call->session->defaults);
        call->session->defaults = NULL;
    }
    return status;
}

/* Store the function at 2 under the name at 1. The table's copy of that name lasts as Lua does. */
static const char *keep_function(lua_State *L)
{
    int top = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    lua_rawset(L, top + 1);
    for (lua_pushnil(L); lua_next(L, top + 1) && !lua_rawequal(L, -2, 1);)
        lua_pop(L, 1);
    const char *name = lua_tostring(L, -2);
    lua_settop(L, top);
    return name;
}

/* (name, function or data or nil) */
static ks_status provide(struct call *call)
{
    const char *name;
    ks_context *context;
    TRY(get_text(call, 1, &name));
    if (lua_isfunction(call->L, 2)) {
        name = keep_function(call->L);
        TRY(get_context(call, &context));
        return ks_context_provide_function(context, name, run_function, (void *)name, &call->error);
    }
    if (!lua_isnil(call->L, 2))
        TRY(from_lua(call, 2, &call->value));
    TRY(get_context(call, &context));
    return ks_context_provide(context, name, call->value, &call->error);
}

static ks_status poll_context(struct call *call)
{
    ks_context *context;
    TRY(get_context(call, &context));
    return ks_context_poll(context, &call->error);
}

/* (milliseconds) */
static ks_status flush_context(struct call *call)
{
    ks_context *context;
    TRY(get_context(call, &context));
    return ks_context_flush(context, (int32_t)lua_tointeger(call->L, 1), &call->error);
}

/* Gives a finished request's number, and then what its direct form would; or false. */
static ks_status next_result(struct call *call)
{
    struct request *request = call->request = request_take(call->session);
    if (!request) {
        lua_pushboolean(call->L, false);
        return KS_OK;
    }
    lua_pushnumber(call->L, request->id);
    if (request->error)
        push_failure(call->L, ks_error_status(request->error), request->error);
    else if (request->result)
        push_report(call->L, request->result);
    else
        lua_pushboolean(call->L, true);
    call->request = NULL;
    request_free(request);
    return KS_OK;
}

/* The menu */

/* (target, data, summary, the target's key, the data's origin, request) */
static ks_status save(struct call *call)
{
    const char *target;
    ks_context *context;
    struct request *request;
    TRY(get_text(call, 1, &target));
    TRY(get_save(call, 2));
    struct origin from = origin_at(call->L, 5);
    TRY(from.defaults
            ? ks_value_note_removed(&call->value, from.defaults, from.stored, &call->error)
            : ks_value_note_removed_since(&call->value, default_of(call, 4), from.stored,
                                          &call->error));
    TRY(get_context(call, &context));
    TRY(get_request(call, 6, &request));
    ks_save_options options = {.size = sizeof options, .summary = call->summary};
    if (!request)
        return ks_context_save(context, target, call->value, &options, &call->result, &call->error);
    return queued(request, ks_context_save_async(context, target, call->value, &options,
                                                 request_finish, request, &call->error));
}

typedef ks_status search_fn(ks_context *, const char *, ks_value **, ks_error **);
typedef ks_status search_async_fn(ks_context *, const char *, ks_result_fn *, void *, ks_error **);

/* (pattern, request) */
static ks_status search(struct call *call, search_fn *direct, search_async_fn *background)
{
    const char *pattern;
    ks_context *context;
    struct request *request;
    TRY(get_text(call, 1, &pattern));
    TRY(get_context(call, &context));
    TRY(get_request(call, 2, &request));
    if (!request)
        return direct(context, pattern, &call->result, &call->error);
    return queued(request, background(context, pattern, request_finish, request, &call->error));
}

static ks_status list_now(ks_context *context, const char *pattern, ks_value **rows, ks_error **err)
{
    return ks_context_list(context, pattern, KS_LIST_NEWEST_FIRST, rows, err);
}

static ks_status list_later(ks_context *context, const char *pattern, ks_result_fn *done,
                            void *user, ks_error **err)
{
    return ks_context_list_async(context, pattern, KS_LIST_NEWEST_FIRST, done, user, err);
}

static ks_status list(struct call *call)
{
    return search(call, list_now, list_later);
}

static ks_status latest(struct call *call)
{
    return search(call, ks_context_latest, ks_context_latest_async);
}

static ks_status conflicts(struct call *call)
{
    return search(call, ks_context_conflicts, ks_context_conflicts_async);
}

/* (pattern) */
static ks_status erase(struct call *call)
{
    const char *pattern;
    ks_context *context;
    TRY(get_text(call, 1, &pattern));
    TRY(get_context(call, &context));
    return ks_context_erase(context, pattern, 0, &call->result, &call->error);
}

/* Slots. The context owns them, so a handle needs no finalizer. It is the first argument. */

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
            ? ks_value_note_removed_since(&call->value, own, from.stored, &call->error)
            : ks_value_note_removed(&call->value, own, ks_slot_value(slot), &call->error));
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
    return ks_slot_label(slot, pointer, ks_value_retain(call->value), &call->error);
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

const struct operation operations[] = {
    {"set_default", set_default},
    {"is_default", is_default},
    {"has_default", has_default},
    {"default", get_default},
    {"mark_array", mark_array},
    {"refill", refill},
    {"open", open_context},
    {"close", close_context},
    {"provide", provide},
    {"poll", poll_context},
    {"flush", flush_context},
    {"next_result", next_result},
    {"save", save},
    {"list", list},
    {"latest", latest},
    {"conflicts", conflicts},
    {"erase", erase},
    {"open_slot", open_slot},
    {"close_slot", close_slot},
    {"flush_slot", flush_slot},
    {"is_current", is_current},
    {"origin", origin},
    {"data", data},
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
