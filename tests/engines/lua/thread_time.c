/* require("thread_time")() is this thread's CPU time in milliseconds. os.clock() counts them all.
 */
#include <lua.h>

#include <time.h>

int luaopen_thread_time(lua_State *L);

static int now(lua_State *L)
{
    struct timespec spent;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    lua_pushnumber(L, (double)spent.tv_sec * 1e3 + (double)spent.tv_nsec / 1e6);
    return 1;
}

int luaopen_thread_time(lua_State *L)
{
    lua_pushcfunction(L, now);
    return 1;
}
