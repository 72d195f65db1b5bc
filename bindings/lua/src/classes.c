/*
 * The classes that a game has registered. A save holds only their names, so it can give a table no
 * metatable but these. CLASSES maps both a name and a metatable to {name, metatable, transient}.
 * `transient` has what a load gives each field that is not saved: nothing for false, a new table
 * for true, and otherwise that value.
 */
#include "native.h"

enum { NAME = 1, METATABLE, TRANSIENT };

/* Replace the key on top of the stack with its class. If it has none, pop it. */
static bool find_class(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, CLASSES);
    lua_insert(L, -2);
    lua_rawget(L, -2);
    lua_remove(L, -2);
    if (lua_istable(L, -1))
        return true;
    lua_pop(L, 1);
    return false;
}

bool push_class(lua_State *L)
{
    if (!find_class(L))
        return false;
    lua_rawgeti(L, -1, NAME);
    lua_rawgeti(L, -2, TRANSIENT);
    lua_remove(L, -3);
    return true;
}

bool adopt(lua_State *L)
{
    int table = lua_gettop(L), class = table + 1, transient = table + 2;
    lua_pushliteral(L, CLASS_KEY);
    lua_rawget(L, table);
    if (!find_class(L))
        return false;
    lua_rawgeti(L, class, TRANSIENT);
    for (lua_pushnil(L); lua_istable(L, transient) && lua_next(L, transient); lua_pop(L, 1)) {
        if (lua_toboolean(L, -1)) {
            lua_pushvalue(L, -2);
            if (lua_isboolean(L, -2))
                lua_newtable(L);
            else
                lua_pushvalue(L, -2);
            lua_rawset(L, table);
        }
    }
    lua_pushliteral(L, CLASS_KEY);
    lua_pushnil(L);
    lua_rawset(L, table);
    lua_rawgeti(L, class, METATABLE);
    lua_setmetatable(L, table);
    lua_settop(L, table);
    return true;
}

/* A game may load its save before the file that has its classes. */
static void adopt_strays(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, FORMS);
    int forms = lua_gettop(L);
    for (lua_pushnil(L); lua_next(L, forms);) {
        bool is_stray = lua_tointeger(L, -1) & FORM_STRAY;
        lua_pop(L, 1);
        if (is_stray)
            adopt(L);
    }
}

int class_register(lua_State *L)
{
    lua_settop(L, TRANSIENT);
    lua_getfield(L, LUA_REGISTRYINDEX, CLASSES);
    lua_createtable(L, TRANSIENT, 0);
    for (int i = NAME; i <= TRANSIENT; i++) {
        lua_pushvalue(L, i);
        lua_rawseti(L, -2, i);
    }
    for (int i = NAME; i <= METATABLE; i++) {
        lua_pushvalue(L, i);
        lua_pushvalue(L, -2);
        lua_rawset(L, -4);
    }
    adopt_strays(L);
    return 0;
}
