/* Integers that no Lua number holds: LuaJIT has cdata for them, and other Luas get a box. */
#include "native.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BOX_TYPE "keepsake.integer"
#define FFI "keepsake.ffi"

/* The elements of the table FFI. */
enum { FFI_ISTYPE = 1, FFI_INT64, FFI_UINT64 };

bool integer_of_value(const ks_value *value, struct integer *integer)
{
    int64_t number;
    if (!(ks_value_kind(value) & KS_KINDS_INTEGER))
        return false;
    if (ks_value_to_i64(value, &number)) {
        *integer = (struct integer){(uint64_t)number, number < 0};
        return true;
    }
    integer->is_negative = false;
    return ks_value_to_u64(value, &integer->bits);
}

int integer_compare(struct integer a, struct integer b)
{
    if (a.is_negative != b.is_negative)
        return a.is_negative ? -1 : 1;
    return (a.bits > b.bits) - (a.bits < b.bits);
}

static bool fits_a_number(struct integer integer)
{
    uint64_t magnitude = integer.is_negative ? 0 - integer.bits : integer.bits;
    if (HAS_INTEGERS && sizeof(lua_Integer) == sizeof(int64_t))
        return integer.is_negative || magnitude <= INT64_MAX;
    return magnitude <= (HAS_INTEGERS ? INT32_MAX : (uint64_t)EXACT_LIMIT);
}

void push_integer(lua_State *L, struct integer integer)
{
    if (fits_a_number(integer)) {
        if (HAS_INTEGERS)
            lua_pushinteger(L, (lua_Integer)(int64_t)integer.bits);
        else
            lua_pushnumber(L, (lua_Number)(int64_t)integer.bits);
        return;
    }
    lua_getfield(L, LUA_REGISTRYINDEX, FFI);
    if (lua_istable(L, -1)) {
        /* LuaJIT's C API cannot make a cdata, but it does give the address of one's content. */
        bool is_signed = integer.is_negative || integer.bits <= INT64_MAX;
        lua_rawgeti(L, -1, is_signed ? FFI_INT64 : FFI_UINT64);
        lua_call(L, 0, 1);
        memcpy((void *)lua_topointer(L, -1), &integer.bits, sizeof integer.bits);
    } else {
        *(struct integer *)lua_newuserdata(L, sizeof integer) = integer;
        luaL_getmetatable(L, BOX_TYPE);
        lua_setmetatable(L, -2);
    }
    lua_remove(L, -2);
}

static bool is_ctype(lua_State *L, int at, int ctype)
{
    int top = lua_gettop(L);
    bool is_so = false;
    lua_getfield(L, LUA_REGISTRYINDEX, FFI);
    if (lua_istable(L, -1)) {
        lua_rawgeti(L, top + 1, FFI_ISTYPE);
        lua_rawgeti(L, top + 1, ctype);
        lua_pushvalue(L, at);
        lua_call(L, 2, 1);
        is_so = lua_toboolean(L, -1);
    }
    lua_settop(L, top);
    return is_so;
}

bool to_wide_integer(lua_State *L, int at, struct integer *integer)
{
    if (lua_type(L, at) == LUAJIT_TCDATA) {
        bool is_signed = is_ctype(L, at, FFI_INT64);
        if (!is_signed && !is_ctype(L, at, FFI_UINT64))
            return false;
        memcpy(&integer->bits, lua_topointer(L, at), sizeof integer->bits);
        integer->is_negative = is_signed && integer->bits > INT64_MAX;
        return true;
    }
    if (lua_type(L, at) != LUA_TUSERDATA || !lua_getmetatable(L, at))
        return false;
    luaL_getmetatable(L, BOX_TYPE);
    bool is_box = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    if (is_box)
        *integer = *(const struct integer *)lua_touserdata(L, at);
    return is_box;
}

static struct integer check_box(lua_State *L, int at)
{
    return *(const struct integer *)luaL_checkudata(L, at, BOX_TYPE);
}

static int box_to_string(lua_State *L)
{
    struct integer integer = check_box(L, 1);
    char digits[24];
    snprintf(digits, sizeof digits, "%s%" PRIu64, integer.is_negative ? "-" : "",
             integer.is_negative ? 0 - integer.bits : integer.bits);
    lua_pushstring(L, digits);
    return 1;
}

static int box_equals(lua_State *L)
{
    struct integer a, b;
    lua_pushboolean(L, to_wide_integer(L, 1, &a) && to_wide_integer(L, 2, &b) &&
                           integer_compare(a, b) == 0);
    return 1;
}

static int box_is_less(lua_State *L)
{
    lua_pushboolean(L, integer_compare(check_box(L, 1), check_box(L, 2)) < 0);
    return 1;
}

static int box_is_at_most(lua_State *L)
{
    lua_pushboolean(L, integer_compare(check_box(L, 1), check_box(L, 2)) <= 0);
    return 1;
}

/* A box has no arithmetic, so that nothing rounds it unseen. */
void integers_open(lua_State *L)
{
    static const luaL_Reg methods[] = {{"__tostring", box_to_string},
                                       {"__eq", box_equals},
                                       {"__lt", box_is_less},
                                       {"__le", box_is_at_most}};
    luaL_newmetatable(L, BOX_TYPE);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        lua_pushcfunction(L, methods[i].func);
        lua_setfield(L, -2, methods[i].name);
    }
    lua_pop(L, 1);
}

int integer_parse(lua_State *L)
{
    size_t size;
    luaL_checktype(L, 1, LUA_TSTRING); /* A number may have been rounded already. */
    const char *text = lua_tolstring(L, 1, &size);
    bool has_sign = text[0] == '-';
    uint64_t magnitude = 0, limit = has_sign ? (uint64_t)INT64_MAX + 1 : UINT64_MAX;
    luaL_argcheck(L, size > has_sign, 1, "no digits");
    for (size_t i = has_sign; i < size; i++) {
        unsigned digit = (unsigned char)text[i] - (unsigned)'0';
        luaL_argcheck(L, digit <= 9, 1, "not a decimal integer");
        luaL_argcheck(L, magnitude <= (limit - digit) / 10, 1, "more than 64 bits");
        magnitude = magnitude * 10 + digit;
    }
    push_integer(L, (struct integer){has_sign ? 0 - magnitude : magnitude, has_sign && magnitude});
    return 1;
}

int integers_use_ffi(lua_State *L)
{
    lua_settop(L, FFI_UINT64);
    lua_createtable(L, FFI_UINT64, 0);
    for (int i = FFI_ISTYPE; i <= FFI_UINT64; i++) {
        lua_pushvalue(L, i);
        lua_rawseti(L, -2, i);
    }
    lua_setfield(L, LUA_REGISTRYINDEX, FFI);
    return 0;
}
