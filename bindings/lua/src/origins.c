/* A userdata that keeps what a table was loaded from, for as long as Lua keeps the table. */
#include "native.h"

#define ORIGIN_TYPE "keepsake.origin"

void origin_set(struct origin *origin, const ks_value *stored, const ks_value *defaults)
{
    struct origin before = *origin;
    *origin = (struct origin){ks_value_retain(stored), ks_value_retain(defaults)};
    ks_value_release(before.stored);
    ks_value_release(before.defaults);
}

static int finalize_origin(lua_State *L)
{
    origin_set(luaL_checkudata(L, 1, ORIGIN_TYPE), NULL, NULL);
    return 0;
}

void origins_open(lua_State *L)
{
    luaL_newmetatable(L, ORIGIN_TYPE);
    lua_pushcfunction(L, finalize_origin);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 1);
}

struct origin *push_origin(lua_State *L, int at)
{
    if (lua_toboolean(L, at)) {
        lua_pushvalue(L, at);
        return luaL_checkudata(L, at, ORIGIN_TYPE);
    }
    struct origin *origin = lua_newuserdata(L, sizeof *origin);
    *origin = (struct origin){0};
    luaL_getmetatable(L, ORIGIN_TYPE);
    lua_setmetatable(L, -2);
    return origin;
}

struct origin origin_at(lua_State *L, int at)
{
    const struct origin *origin = lua_touserdata(L, at);
    return origin ? *origin : (struct origin){0};
}
