/*
 * starve SCRIPT ARGUMENT: a Lua whose memory runs out on request. It has the module linked in, and
 * is built with the sanitizers, which find whatever a longjmp has leaked.
 *
 * starve(n) lets n more allocations succeed, and fails all after them. starve() ends that, and
 * returns whether any failed.
 */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

int luaopen_keepsake_native(lua_State *L);

static lua_Integer allowance = -1;
static bool has_failed;

static void *allocate(void *user, void *block, size_t old_size, size_t size)
{
    (void)user;
    if (size == 0) {
        free(block);
        return NULL;
    }
    if (allowance >= 0 && (!block || size > old_size)) {
        has_failed |= allowance == 0;
        if (allowance == 0)
            return NULL;
        allowance--;
    }
    return realloc(block, size);
}

static int starve(lua_State *L)
{
    allowance = luaL_optinteger(L, 1, -1);
    lua_pushboolean(L, has_failed);
    has_failed = false;
    return 1;
}

int main(int argc, char **argv)
{
    lua_State *L = argc == 3 ? lua_newstate(allocate, NULL) : NULL;
    if (!L)
        return 2;
    luaL_openlibs(L);
    lua_register(L, "starve", starve);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    lua_pushcfunction(L, luaopen_keepsake_native);
    lua_setfield(L, -2, "keepsake.native");

    int failure = luaL_loadfile(L, argv[1]);
    if (!failure) {
        lua_pushstring(L, argv[2]);
        failure = lua_pcall(L, 1, 0, 0);
    }
    if (failure)
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failure;
}
