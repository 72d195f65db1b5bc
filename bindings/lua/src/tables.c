/* The operations on a game's tables, and on the defaults that fill them in. */
#include "native.h"

ks_status keep_default(struct call *call, int at, const ks_value *value)
{
    ks_value **defaults = &call->session->defaults;
    if (!*defaults && !(*defaults = ks_value_new_object()))
        return KS_NO_MEMORY;
    return ks_object_put(defaults, lua_tostring(call->L, at), ks_value_retain(value));
}

/* (key, data or nil) */
static ks_status set_default(struct call *call)
{
    const char *key = lua_tostring(call->L, 1);
    if (lua_isnil(call->L, 2))
        return default_of(call, 1) ? ks_object_remove(&call->session->defaults, key) : KS_OK;
    TRY(get_data(call, 2));
    return keep_default(call, 1, call->value);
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

/* (data). Gives a copy, and an origin that has the data as its default. */
static ks_status copy(struct call *call)
{
    TRY(get_data(call, 1));
    push_data(call->L, call->value);
    origin_set(push_origin(call->L, 2), NULL, call->value);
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

const struct operation table_operations[] = {
    {"set_default", set_default},
    {"has_default", has_default},
    {"default", get_default},
    {"copy", copy},
    {"mark_array", mark_array},
    {"refill", refill},
    {NULL, NULL},
};
