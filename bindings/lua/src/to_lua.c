/* Values to plain tables. What a table cannot show of a value is noted in FORMS and KINDS. */
#include "native.h"

#include <math.h>
#include <string.h>

/* The most that one level of nesting puts on Lua's stack. */
enum { STACK_PER_LEVEL = 12 };

struct loader {
    lua_State *L;
    int forms, kinds; /* Where those tables are on the stack. */
    bool drops_nulls;
};

static void push_value(const struct loader *loader, const ks_value *value);

bool is_map_tag(ks_span name)
{
    size_t dollars = 0;
    while (dollars < name.size && name.data[dollars] == '$')
        dollars++;
    return dollars > 0 && name.size - dollars == 3 && memcmp(name.data + dollars, "map", 3) == 0;
}

/* Of the table on top of the stack. */
static void set_form(const struct loader *loader, lua_Integer form)
{
    lua_pushvalue(loader->L, -1);
    lua_pushinteger(loader->L, form);
    lua_rawset(loader->L, loader->forms);
}

static void add_form(const struct loader *loader, lua_Integer form)
{
    lua_pushvalue(loader->L, -1);
    lua_rawget(loader->L, loader->forms);
    form |= lua_tointeger(loader->L, -1);
    lua_pop(loader->L, 1);
    set_form(loader, form);
}

/* Whether from_lua() would take it for another kind: bytes for text, or a float for an integer. */
static bool is_ambiguous(const ks_value *value)
{
    int64_t whole;
    ks_kind kind = ks_value_kind(value);
    if (kind == KS_KIND_BYTES)
        return ks_utf8_check(ks_value_span(value)) == ks_value_span(value).size;
    return !HAS_INTEGERS && kind == KS_KIND_F64 && ks_value_to_i64(value, &whole);
}

/* With a table and a key on top of the stack, which stay there. */
static void note_kind(const struct loader *loader, ks_kind kind)
{
    lua_State *L = loader->L;
    int key = lua_gettop(L), table = key - 1;
    lua_pushvalue(L, table);
    lua_rawget(L, loader->kinds);
    if (lua_isnil(L, -1)) {
        lua_newtable(L);
        lua_pushvalue(L, table);
        lua_pushvalue(L, -2);
        lua_rawset(L, loader->kinds);
    }
    lua_pushvalue(L, key);
    lua_pushinteger(L, (lua_Integer)kind);
    lua_rawset(L, -3);
    lua_settop(L, key);
}

/* With a table and a key on top of the stack. It pops the key. */
static void set_member(const struct loader *loader, const ks_value *value)
{
    if (is_ambiguous(value))
        note_kind(loader, ks_value_kind(value));
    push_value(loader, value);
    lua_rawset(loader->L, -3);
}

static void push_span(lua_State *L, ks_span span)
{
    lua_pushlstring(L, span.data, span.size);
}

static bool is_class_key(ks_span key)
{
    return key.size == strlen(CLASS_KEY) && memcmp(key.data, CLASS_KEY, key.size) == 0;
}

/* The table on top of the stack is whole, and has a CLASS_KEY. */
static void finish_instance(const struct loader *loader)
{
    if (!adopt(loader->L))
        add_form(loader, FORM_STRAY);
}

static void push_array(const struct loader *loader, const ks_value *array)
{
    size_t count = ks_value_count(array);
    lua_createtable(loader->L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(loader->L, (lua_Integer)i + 1);
        set_member(loader, ks_value_at(array, i));
    }
    set_form(loader, FORM_ARRAY);
}

static bool is_pair(const ks_value *pair)
{
    double real;
    return ks_value_kind(pair) == KS_KIND_ARRAY && ks_value_count(pair) == 2 &&
           !(ks_value_to_f64(ks_value_at(pair, 0), &real) && isnan(real));
}

/* Whether a table can hold every pair: no key is NaN, and none is another's, as 1.0 is 1's. */
static bool fits_a_table(const struct loader *loader, const ks_value *pairs)
{
    lua_State *L = loader->L;
    bool fits = ks_value_kind(pairs) == KS_KIND_ARRAY;
    lua_newtable(L);
    int seen = lua_gettop(L);
    for (size_t i = 0; fits && i < ks_value_count(pairs); i++) {
        const ks_value *pair = ks_value_at(pairs, i), *key = ks_value_at(pair, 0);
        fits = is_pair(pair);
        if (!fits || ks_value_kind(key) & (KS_KIND_ARRAY | KS_KIND_OBJECT))
            continue;
        push_value(loader, key);
        lua_pushvalue(L, -1);
        lua_rawget(L, seen);
        fits = lua_isnil(L, -1);
        lua_pop(L, 1);
        lua_pushboolean(L, true);
        lua_rawset(L, seen);
    }
    lua_pop(L, 1);
    return fits;
}

static void push_map(const struct loader *loader, const ks_value *pairs)
{
    bool is_instance = false;
    lua_newtable(loader->L);
    for (size_t i = 0; i < ks_value_count(pairs); i++) {
        const ks_value *pair = ks_value_at(pairs, i);
        is_instance |= is_class_key(ks_value_span(ks_value_at(pair, 0)));
        push_value(loader, ks_value_at(pair, 0));
        if (lua_istable(loader->L, -1))
            add_form(loader, FORM_KEY);
        set_member(loader, ks_value_at(pair, 1));
    }
    set_form(loader, FORM_MAP);
    if (is_instance)
        finish_instance(loader);
}

/* An object whose one member is called "$map", "$$map" or the like. */
static void push_tagged(const struct loader *loader, ks_span tag, const ks_value *content)
{
    bool is_escaped = tag.size > strlen(MAP_TAG);
    if (!is_escaped && fits_a_table(loader, content)) {
        push_map(loader, content);
        return;
    }
    lua_newtable(loader->L);
    push_span(loader->L, (ks_span){tag.data + is_escaped, tag.size - is_escaped});
    set_member(loader, content);
    if (!is_escaped)
        set_form(loader, FORM_VERBATIM);
}

static void push_object(const struct loader *loader, const ks_value *object, bool drops_version)
{
    size_t count = ks_value_count(object), kept = count - drops_version;
    bool is_instance = false;
    lua_createtable(loader->L, 0, (int)kept);
    for (size_t i = 0; i < count; i++) {
        ks_span key = ks_value_span(ks_object_key(object, i));
        const ks_value *member = ks_value_at(object, i);
        if (drops_version && ks_span_compare(key, ks_span_of(VERSION_KEY)) == 0)
            continue;
        if (kept == 1 && is_map_tag(key)) {
            lua_pop(loader->L, 1);
            push_tagged(loader, key, member);
        } else if (!loader->drops_nulls || ks_value_kind(member) != KS_KIND_NULL) {
            push_span(loader->L, key);
            set_member(loader, member);
            is_instance |= is_class_key(key);
        }
    }
    if (is_instance)
        finish_instance(loader);
}

static void push_value(const struct loader *loader, const ks_value *value)
{
    lua_State *L = loader->L;
    struct integer integer = {0};
    double real = 0;
    bool truth = false;
    switch (ks_value_kind(value)) {
    case KS_KIND_BOOL:
        ks_value_to_bool(value, &truth);
        lua_pushboolean(L, truth);
        break;
    case KS_KIND_I64:
    case KS_KIND_U64:
        integer_of_value(value, &integer);
        push_integer(L, integer);
        break;
    case KS_KIND_F64:
        ks_value_to_f64(value, &real);
        lua_pushnumber(L, real);
        break;
    case KS_KIND_TEXT:
    case KS_KIND_BYTES:
        push_span(L, ks_value_span(value));
        break;
    case KS_KIND_ARRAY:
        luaL_checkstack(L, STACK_PER_LEVEL, "a save");
        push_array(loader, value);
        break;
    case KS_KIND_OBJECT:
        luaL_checkstack(L, STACK_PER_LEVEL, "a save");
        push_object(loader, value, false);
        break;
    default:
        lua_pushlightuserdata(L, NULL);
    }
}

static void push_top(lua_State *L, const ks_value *value, bool drops_nulls)
{
    luaL_checkstack(L, 2 + STACK_PER_LEVEL, "a save");
    struct loader loader = {L, lua_gettop(L) + 1, lua_gettop(L) + 2, drops_nulls};
    lua_getfield(L, LUA_REGISTRYINDEX, FORMS);
    lua_getfield(L, LUA_REGISTRYINDEX, KINDS);
    if (ks_object_get(value, VERSION_KEY))
        push_object(&loader, value, true);
    else
        push_value(&loader, value);
    lua_replace(L, loader.forms);
    lua_settop(L, loader.forms);
}

void push_data(lua_State *L, const ks_value *value)
{
    push_top(L, value, false);
}

void push_report(lua_State *L, const ks_value *value)
{
    push_top(L, value, true);
}
