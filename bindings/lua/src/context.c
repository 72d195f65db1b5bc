/* The operations on the context, which include the save menu. */
#include "native.h"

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

/* (target, data, summary, the target's key, the data's origin, is_new_game, request) */
static ks_status save(struct call *call)
{
    const char *target;
    ks_context *context;
    struct request *request;
    TRY(get_text(call, 1, &target));
    TRY(get_save(call, 2));
    struct origin from = origin_at(call->L, 5);
    TRY(from.defaults
            ? ks_value_note_removed(&call->value, from.defaults, NULL, from.stored, &call->error)
            : ks_value_note_removed(&call->value, default_of(call, 4), from.stored, from.stored,
                                    &call->error));
    TRY(get_context(call, &context));
    TRY(get_request(call, 7, &request));
    ks_save_options options = {.size = sizeof options,
                               .flags = lua_toboolean(call->L, 6) ? KS_SAVE_NEW_GAME : 0,
                               .summary = call->summary};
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

const struct operation context_operations[] = {
    {"open", open_context},   {"close", close_context}, {"provide", provide},
    {"poll", poll_context},   {"flush", flush_context}, {"next_result", next_result},
    {"save", save},           {"list", list},           {"latest", latest},
    {"conflicts", conflicts}, {"erase", erase},         {NULL, NULL},
};
