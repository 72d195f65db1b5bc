/* The module's entry, and the protected call in which each of its operations runs. */
#include "native.h"

#include <string.h>

#define MODULE "keepsake.native"

static THREAD_LOCAL struct call *current;

struct call *call_current(void)
{
    return current;
}

bool call_protected(struct call *call, lua_CFunction function)
{
    call->outer = current;
    current = call;
#if LUA_VERSION_NUM == 501
    int failure = lua_cpcall(call->L, function, NULL); /* Pushing a function could raise. */
#else
    lua_pushcfunction(call->L, function);
    int failure = lua_pcall(call->L, 0, 0, 0);
#endif
    current = call->outer;
    if (failure)
        call->status = failure == LUA_ERRMEM ? KS_NO_MEMORY : KS_INVALID;
    return !failure;
}

void call_free(struct call *call)
{
    ks_error_free(call->error);
    ks_value_release(call->value);
    ks_value_release(call->summary);
    ks_value_release(call->result);
    ks_buffer_free(&call->text);
    snapshot_free(call->snapshot);
    if (call->request)
        request_put_back(call->request);
}

void push_failure(lua_State *L, ks_status status, const ks_error *error)
{
    lua_pushnil(L);
    lua_pushstring(L, error ? ks_error_message(error) : ks_status_name(status));
    lua_pushstring(L, ks_status_name(status));
    if (ks_error_detail(error))
        push_report(L, ks_error_detail(error));
}

static int run_operation(lua_State *L)
{
    struct call *call = current;
    const struct operation *operation = call->task;
    enum { MAX_ARGUMENTS = 7 };
    lua_settop(L, MAX_ARGUMENTS);
    luaL_checkstack(L, LUA_MINSTACK, NULL);

    ks_status status = operation->run(call);
    if (status != KS_OK) {
        lua_settop(L, MAX_ARGUMENTS);
        push_failure(L, status, call->error);
    } else if (lua_gettop(L) == MAX_ARGUMENTS) {
        if (call->result)
            push_report(L, call->result);
        else
            lua_pushboolean(L, true);
    }
    return lua_gettop(L) - MAX_ARGUMENTS;
}

/* Its upvalues are the session, the operation and run_operation(). */
static int dispatch(lua_State *L)
{
    struct call call = {.L = L,
                        .session = lua_touserdata(L, lua_upvalueindex(1)),
                        .outer = current,
                        .task = lua_touserdata(L, lua_upvalueindex(2))};
    lua_pushvalue(L, lua_upvalueindex(3));
    lua_insert(L, 1);
    current = &call;
    int failure = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    current = call.outer;
    call_free(&call);
    return failure ? lua_error(L) : lua_gettop(L);
}

/* The writer must have ended before Lua unloads the module, whatever became of the Lua half. */
static int finalize_session(lua_State *L)
{
    struct session *session = lua_touserdata(L, 1);
    struct call call = {.L = L, .session = session, .outer = current};
    current = &call;
    ks_context_close(session->context, NULL);
    current = call.outer;
    ks_value_release(session->defaults);
    while (session->first)
        request_free(request_take(session));
    *session = (struct session){.closings = session->closings + 1, .is_finalized = true};
    return 0;
}

static void push_session(lua_State *L)
{
    memset(lua_newuserdata(L, sizeof(struct session)), 0, sizeof(struct session));
    lua_newtable(L);
    lua_pushcfunction(L, finalize_session);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
}

static void register_table(lua_State *L, const char *key, const char *mode)
{
    lua_newtable(L);
    lua_newtable(L);
    lua_pushstring(L, mode);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, key);
}

static void add_operations(lua_State *L, int session, const struct operation *operation)
{
    for (; operation->name; operation++) {
        lua_pushvalue(L, session);
        *(struct operation *)lua_newuserdata(L, sizeof *operation) = *operation;
        lua_pushcfunction(L, run_operation);
        lua_pushcclosure(L, dispatch, 3);
        lua_setfield(L, -2, operation->name);
    }
}

static void push_module(lua_State *L)
{
    register_table(L, FORMS, "k");
    register_table(L, KINDS, "k");
    register_table(L, FUNCTIONS, "");
    register_table(L, CLASSES, "");
    luaL_newmetatable(L, SLOT_TYPE);
    integers_open(L);
    origins_open(L);
    push_session(L);
    int session = lua_gettop(L);

    lua_newtable(L);
    add_operations(L, session, table_operations);
    add_operations(L, session, context_operations);
    add_operations(L, session, slot_operations);
    lua_pushcfunction(L, thumbnail_shrink);
    lua_setfield(L, -2, "shrink");
    lua_pushcfunction(L, class_register);
    lua_setfield(L, -2, "class");
    lua_pushcfunction(L, integer_parse);
    lua_setfield(L, -2, "integer");
    lua_pushcfunction(L, integers_use_ffi);
    lua_setfield(L, -2, "use_ffi");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    lua_pushstring(L, ks_version());
    lua_setfield(L, -2, "version");
}

KS_FUNCTIONS_EXPORT int luaopen_keepsake_native(lua_State *L);

/* A game that reloads its scripts gets the same table again, with its saves still under way. */
int luaopen_keepsake_native(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, MODULE);
    if (lua_isnil(L, -1)) {
        push_module(L);
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, MODULE);
    }
    return 1;
}
