/*
 * Plain tables to values, in one pass. Each step leaves its value on a stack of cells, which the
 * call owns. Once a table's keys and values are there, they become an object, an array or a $map.
 */
#include "native.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_PER_LEVEL = 12, /* The most that one level of nesting puts on Lua's stack. */
    SHORT_STRING = 40,    /* Every Lua keeps a single copy of a string of up to this size. */
    LARGE_COST = 2048,    /* From this ks_value_cost(), what appears twice is converted once. */
    MAX_COST = 1 << 30,
    MAP_LEVELS = 3, /* A $map is an object, of an array, of arrays. */
};

struct shared {
    ks_value *value;
    int height;
};

struct walk {
    lua_State *L;
    struct snapshot *snapshot;
    ks_error **err;
    int forms, kinds; /* Where those tables are on Lua's stack. */
    int seen;         /* A table there of the large tables and strings: their index in `shared`. */
    bool has_kinds;
    int height; /* How deep the containers of the newest cell go. */
};

/* A table that is under way, and the key that it has got to. NULL is the top of the value. */
struct place {
    const struct place *parent;
    const void *address;
    int table, key; /* On Lua's stack. */
    int depth;
};

/* What a table's keys have been so far. */
struct keys {
    size_t count, texts;
    size_t indices, highest; /* Of the integers from 1. */
    bool is_shuffled;
};

static ks_status add_value(struct walk *walk, int at, const struct place *place, ks_kind kind);

/* Messages */

static bool is_list(lua_State *L, int table)
{
    size_t count = 0;
    lua_Number highest = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++) {
        lua_Number key = lua_type(L, -2) == LUA_TNUMBER ? lua_tonumber(L, -2) : 0;
        highest = key >= 1 && key == floor(key) ? fmax(key, highest) : INFINITY;
    }
    return (lua_Number)count == highest;
}

/* Spell a place as a JSON Pointer and as Lua does. True if they differ in counting from 0 or 1. */
static bool spell(struct walk *walk, const struct place *place)
{
    if (!place)
        return false;
    lua_State *L = walk->L;
    ks_buffer *pointer = &walk->snapshot->pointer, *path = &walk->snapshot->path;
    bool has_index = spell(walk, place->parent);
    int type = lua_type(L, place->key);
    if (type == LUA_TSTRING) {
        ks_span key;
        key.data = lua_tolstring(L, place->key, &key.size);
        key.size = ks_utf8_check(key);
        ks_pointer_append(pointer, key);
        ks_buffer_format(path, "%s%.*s", path->size ? "." : "", (int)key.size, key.data);
    } else if (type == LUA_TNUMBER) {
        bool is_index = is_list(L, place->table);
        ks_buffer_format(pointer, "/%.17g", lua_tonumber(L, place->key) - is_index);
        ks_buffer_format(path, "[%.17g]", lua_tonumber(L, place->key));
        has_index |= is_index;
    } else {
        const char *truth = lua_toboolean(L, place->key) ? "true" : "false";
        const char *word = type == LUA_TBOOLEAN ? truth : lua_typename(L, type);
        ks_buffer_format(pointer, "/%s", word);
        ks_buffer_format(path, "[%s]", word);
    }
    return has_index;
}

static ks_status refuse(struct walk *walk, const struct place *place, ks_status status,
                        const char *why)
{
    bool has_index = spell(walk, place);
    const char *pointer = ks_buffer_text(&walk->snapshot->pointer);
    const char *path = ks_buffer_text(&walk->snapshot->path);
    if (!pointer || !path)
        return KS_NO_MEMORY;
    if (has_index)
        return ks_error_format(walk->err, status, NULL, "%s: %s (in Lua, %s)", pointer, why, path);
    return ks_error_format(walk->err, status, NULL, "%s%s%s", pointer, place ? ": " : "", why);
}

static ks_status refuse_type(struct walk *walk, const struct place *place, int at, const char *role)
{
    const char *why =
        lua_pushfstring(walk->L, "a %s cannot be saved%s", luaL_typename(walk->L, at), role);
    return refuse(walk, place, KS_INVALID, why);
}

static ks_status refuse_depth(struct walk *walk, const struct place *place)
{
    return refuse(walk, place, KS_TOO_LARGE, "the tables are nested too deep to be saved");
}

/* Cells */

static size_t cell_count(const struct snapshot *snapshot)
{
    return snapshot->cells.size / sizeof(ks_value *);
}

static ks_value **cell_at(const struct snapshot *snapshot, size_t index)
{
    return (ks_value **)(void *)snapshot->cells.data + index;
}

static ks_value *newest_cell(const struct walk *walk)
{
    return *cell_at(walk->snapshot, cell_count(walk->snapshot) - 1);
}

/* Take the cells from `first` on. They stay where they are until the next is added. */
static ks_value **take_cells(struct walk *walk, size_t first)
{
    walk->snapshot->cells.size = first * sizeof(ks_value *);
    return cell_at(walk->snapshot, first);
}

/* `value` is consumed, and NULL is a failed allocation. */
static ks_status add_cell(struct walk *walk, ks_value *value)
{
    ks_buffer *cells = &walk->snapshot->cells;
    bool has_room = cells->capacity - cells->size >= sizeof value;
    if (!value || (!has_room && !ks_buffer_reserve(cells, sizeof value))) {
        ks_value_release(value);
        return KS_NO_MEMORY;
    }
    *cell_at(walk->snapshot, cell_count(walk->snapshot)) = value;
    cells->size += sizeof value;
    return KS_OK;
}

/* Large values. Without this, 60 tables that each hold the next twice would never be done. */

static lua_Integer look_up(const struct walk *walk, int table, int key)
{
    lua_pushvalue(walk->L, key);
    lua_rawget(walk->L, table);
    lua_Integer found = lua_tointeger(walk->L, -1);
    lua_pop(walk->L, 1);
    return found;
}

static const struct shared *find_shared(const struct walk *walk, int at)
{
    const ks_buffer *shared = &walk->snapshot->shared;
    lua_Integer number = shared->size ? look_up(walk, walk->seen, at) : 0;
    return number ? (const struct shared *)(void *)shared->data + number - 1 : NULL;
}

/* Note that the newest cell is the value of what is at `at`. */
static ks_status share(struct walk *walk, int at)
{
    ks_buffer *all = &walk->snapshot->shared;
    struct shared shared = {newest_cell(walk), walk->height};
    TRY(ks_buffer_append(all, &shared, sizeof shared));
    ks_value_retain(shared.value);
    lua_pushvalue(walk->L, at);
    lua_pushinteger(walk->L, (lua_Integer)(all->size / sizeof shared));
    lua_rawset(walk->L, walk->seen);
    return KS_OK;
}

/* Scalars */

static ks_value *new_string(ks_span string)
{
    return ks_utf8_check(string) == string.size ? ks_value_new_text_span(string)
                                                : ks_value_new_bytes(string);
}

/* The keys of a save repeat, so this spares most of its allocations. */
static ks_value *new_short_string(struct snapshot *snapshot, ks_span string)
{
    uint64_t hash = (uintptr_t)string.data * UINT64_C(0x9e3779b97f4a7c15);
    ks_value **cached = &snapshot->strings[hash >> (64 - STRING_CACHE_BITS)];
    ks_span old = ks_value_span(*cached);
    if (!old.data || old.size != string.size || memcmp(old.data, string.data, old.size) != 0) {
        ks_value_release(*cached);
        *cached = new_string(string);
    }
    return ks_value_retain(*cached);
}

static ks_status add_string(struct walk *walk, int at, ks_kind kind)
{
    ks_span string;
    string.data = lua_tolstring(walk->L, at, &string.size);
    if (kind == KS_KIND_BYTES)
        return add_cell(walk, ks_value_new_bytes(string));
    if (string.size <= SHORT_STRING)
        return add_cell(walk, new_short_string(walk->snapshot, string));
    if (string.size < LARGE_COST)
        return add_cell(walk, new_string(string));
    const struct shared *shared = find_shared(walk, at);
    TRY(add_cell(walk, shared ? ks_value_retain(shared->value) : new_string(string)));
    return shared ? KS_OK : share(walk, at);
}

static ks_value *new_number(lua_State *L, int at, ks_kind kind)
{
#if HAS_INTEGERS
    (void)kind;
    return lua_isinteger(L, at) ? ks_value_new_i64(lua_tointeger(L, at))
                                : ks_value_new_f64(lua_tonumber(L, at));
#else
    double real = lua_tonumber(L, at);
    bool is_integer = kind != KS_KIND_F64 && fabs(real) <= (double)EXACT_LIMIT &&
                      (double)(int64_t)real == real && (real != 0 || !signbit(real));
    return is_integer ? ks_value_new_i64((int64_t)real) : ks_value_new_f64(real);
#endif
}

/* KS_MISSING, with no error, if it is not something that can be saved. */
static ks_status add_scalar(struct walk *walk, int at, int type, ks_kind kind)
{
    lua_State *L = walk->L;
    struct integer integer;
    walk->height = 0;
    if (type == LUA_TNUMBER)
        return add_cell(walk, new_number(L, at, kind));
    if (type == LUA_TSTRING)
        return add_string(walk, at, kind);
    if (type == LUA_TBOOLEAN)
        return add_cell(walk, ks_value_new_bool(lua_toboolean(L, at)));
    if (type == LUA_TLIGHTUSERDATA && !lua_touserdata(L, at))
        return add_cell(walk, ks_value_new_null());
    if (!to_wide_integer(L, at, &integer))
        return KS_MISSING;
    return add_cell(walk, integer.is_negative || integer.bits <= INT64_MAX
                              ? ks_value_new_i64((int64_t)integer.bits)
                              : ks_value_new_u64(integer.bits));
}

/* Tables, from the pairs of cells that begin at `first` */

/* Lua's order differs from run to run, which a merge would take for a change. */
static int compare_keys(const void *left, const void *right)
{
    const ks_value *a = *(ks_value *const *)left, *b = *(ks_value *const *)right;
    struct integer m, n;
    double x = 0, y = 0;
    bool p = false, q = false;
    if (integer_of_value(a, &m) && integer_of_value(b, &n))
        return integer_compare(m, n);
    if (ks_value_kind(a) != ks_value_kind(b))
        return ks_value_kind(a) < ks_value_kind(b) ? -1 : 1;
    if (ks_value_to_f64(a, &x) && ks_value_to_f64(b, &y))
        return (x > y) - (x < y);
    if (ks_value_to_bool(a, &p) && ks_value_to_bool(b, &q))
        return p - q;
    return ks_span_compare(ks_value_span(a), ks_value_span(b));
}

static void sort_pairs(struct walk *walk, size_t first, size_t count)
{
    qsort(cell_at(walk->snapshot, first), count, 2 * sizeof(ks_value *), compare_keys);
}

static ks_status finish_array(struct walk *walk, size_t first, const struct keys *keys)
{
    if (keys->is_shuffled)
        sort_pairs(walk, first, keys->count);
    ks_value **cells = take_cells(walk, first);
    for (size_t i = 0; i < keys->count; i++) {
        ks_value_release(cells[2 * i]);
        cells[i] = cells[2 * i + 1];
    }
    return add_cell(walk, ks_value_new_items(cells, keys->count));
}

static ks_status finish_map(struct walk *walk, size_t first, size_t count,
                            const struct place *place)
{
    sort_pairs(walk, first, count);
    ks_value **cells = cell_at(walk->snapshot, first);
    for (size_t i = 1; i < count; i++) /* To Lua, 5 and 5LL are two keys. */
        if (ks_value_kind(cells[2 * i]) & KS_KINDS_INTEGER &&
            compare_keys(&cells[2 * i - 2], &cells[2 * i]) == 0)
            return refuse(walk, place, KS_INVALID, "two of its keys are the same integer");
    take_cells(walk, first);
    for (size_t i = 0; i < count; i++)
        cells[i] = ks_value_new_items(&cells[2 * i], 2);
    ks_member map = {MAP_TAG, ks_value_new_items(cells, count)};
    return add_cell(walk, ks_value_new_members(&map, 1));
}

/* Give a key one more `$`. */
static ks_status escape(ks_value **key)
{
    ks_buffer name = {0};
    ks_buffer_format(&name, "$%s", ks_value_span(*key).data);
    ks_value_release(*key);
    *key = name.failed ? NULL : ks_value_new_text_span(ks_buffer_span(&name));
    ks_buffer_free(&name);
    return *key ? KS_OK : KS_NO_MEMORY;
}

static ks_status finish_object(struct walk *walk, int table, size_t first, size_t count)
{
    ks_value **key = cell_at(walk->snapshot, first);
    if (count == 1 && is_map_tag(ks_value_span(*key)) &&
        !(look_up(walk, walk->forms, table) & FORM_VERBATIM))
        TRY(escape(key));
    return add_cell(walk, ks_value_new_pairs(take_cells(walk, first), count));
}

/* `walk->height` is that of the table's deepest member. */
static ks_status finish_table(struct walk *walk, int table, size_t first, const struct keys *keys,
                              const struct place *place)
{
    bool is_object = keys->texts == keys->count;
    bool is_array = keys->indices == keys->count && keys->highest == keys->count;
    if (is_array) {
        lua_Integer form = look_up(walk, walk->forms, table);
        is_object = keys->count == 0 && !(form & (FORM_ARRAY | FORM_MAP));
        is_array = !is_object && !(form & FORM_MAP);
    }
    walk->height += is_object || is_array ? 1 : MAP_LEVELS;
    if (walk->height > KS_SAVE_MAX_DEPTH)
        return refuse_depth(walk, place);
    if (is_object)
        return finish_object(walk, table, first, keys->count);
    return is_array ? finish_array(walk, first, keys) : finish_map(walk, first, keys->count, place);
}

static ks_status add_key(struct walk *walk, const struct place *place, struct keys *keys)
{
    int at = place->key, type = lua_type(walk->L, at);
    /* A table of the game's own is a key by its identity, which no save can keep. */
    ks_status status = type == LUA_TTABLE && look_up(walk, walk->forms, at) & FORM_KEY
                           ? add_value(walk, at, place, KS_KIND_NONE)
                           : add_scalar(walk, at, type, KS_KIND_NONE);
    if (status != KS_OK)
        return status == KS_MISSING ? refuse_type(walk, place->parent, at, " as a key") : status;

    const ks_value *key = newest_cell(walk);
    ks_kind kind = ks_value_kind(key);
    int64_t index;
    keys->count++;
    if (kind == KS_KIND_TEXT) {
        keys->texts++;
    } else if (type == LUA_TNUMBER && ks_value_to_i64(key, &index) && index >= 1 &&
               index <= INT32_MAX) {
        keys->indices++;
        keys->is_shuffled |= (size_t)index != keys->count;
        keys->highest = (size_t)index > keys->highest ? (size_t)index : keys->highest;
    }
    return KS_OK;
}

static bool has_key(lua_State *L, int table, int key)
{
    lua_pushvalue(L, key);
    lua_rawget(L, table);
    bool has = !lua_isnil(L, -1);
    lua_pop(L, 1);
    return has;
}

/*
 * With the table's metatable on top of the stack, add the member that names its class. `transient`
 * becomes the place on the stack of the fields to leave out, if it has any.
 */
static ks_status add_class(struct walk *walk, const struct place *place, struct keys *keys,
                           int *transient)
{
    lua_State *L = walk->L;
    /* It would come back without its methods, and a proxy without its content. */
    if (!push_class(L))
        return refuse(walk, place->parent, KS_INVALID,
                      "a table with a metatable cannot be saved until keepsake.class names it");
    int name = lua_gettop(L) - 1, key = name + 2;
    *transient = lua_isnil(L, name + 1) ? 0 : name + 1;
    lua_pushliteral(L, CLASS_KEY);
    if (has_key(L, place->table, key))
        return refuse(walk, place->parent, KS_INVALID,
                      "its member " CLASS_KEY " is Keepsake's own");
    keys->count = keys->texts = 1;
    TRY(add_string(walk, key, KS_KIND_NONE));
    return add_string(walk, name, KS_KIND_NONE);
}

static ks_status add_pairs(struct walk *walk, struct place *place, struct keys *keys)
{
    lua_State *L = walk->L;
    int kinds = 0, transient = 0, height = 0, top = lua_gettop(L);
    if (lua_getmetatable(L, place->table))
        TRY(add_class(walk, place, keys, &transient));
    if (walk->has_kinds) {
        lua_pushvalue(L, place->table);
        lua_rawget(L, walk->kinds);
        kinds = lua_istable(L, -1) ? lua_gettop(L) : 0;
    }
    lua_pushnil(L);
    place->key = lua_gettop(L);
    for (; lua_next(L, place->table); lua_pop(L, 1)) {
        if (transient && has_key(L, transient, place->key))
            continue;
        ks_kind kind = kinds ? (ks_kind)look_up(walk, kinds, place->key) : KS_KIND_NONE;
        TRY(add_key(walk, place, keys));
        height = walk->height > height ? walk->height : height;
        TRY(add_value(walk, place->key + 1, place, kind));
        height = walk->height > height ? walk->height : height;
    }
    lua_settop(L, top);
    walk->height = height;
    return KS_OK;
}

static ks_status add_table(struct walk *walk, int at, const struct place *parent)
{
    lua_State *L = walk->L;
    const struct shared *shared = find_shared(walk, at);
    if (shared) {
        walk->height = shared->height;
        return add_cell(walk, ks_value_retain(shared->value));
    }

    struct place place = {parent, lua_topointer(L, at), at, 0, parent ? parent->depth + 1 : 1};
    luaL_checkstack(L, STACK_PER_LEVEL, "a save");
    for (const struct place *outer = parent; outer; outer = outer->parent)
        if (outer->address == place.address)
            return refuse(walk, parent, KS_INVALID,
                          "a cycle cannot be saved: this table is inside itself");
    if (place.depth > KS_SAVE_MAX_DEPTH)
        return refuse_depth(walk, parent);

    struct keys keys = {0};
    size_t first = cell_count(walk->snapshot);
    TRY(add_pairs(walk, &place, &keys));
    TRY(finish_table(walk, at, first, &keys, parent));
    uint64_t cost = ks_value_cost(newest_cell(walk));
    if (cost > MAX_COST)
        return refuse(walk, parent, KS_TOO_LARGE,
                      "this is over 1 GiB, counting a table each time that it appears");
    return cost >= LARGE_COST ? share(walk, at) : KS_OK;
}

/* `kind` is what was loaded at this place, if KINDS has a note of it. */
static ks_status add_value(struct walk *walk, int at, const struct place *place, ks_kind kind)
{
    int type = lua_type(walk->L, at);
    if (type == LUA_TTABLE)
        return add_table(walk, at, place);
    ks_status status = add_scalar(walk, at, type, kind);
    return status == KS_MISSING ? refuse_type(walk, place, at, "") : status;
}

ks_status from_lua(struct call *call, int at, ks_value **into)
{
    lua_State *L = call->L;
    if (!call->snapshot)
        call->snapshot = calloc(1, sizeof *call->snapshot);
    if (!call->snapshot || !ks_buffer_reserve(&call->snapshot->cells, sizeof(ks_value *)))
        return KS_NO_MEMORY;

    int top = lua_gettop(L);
    struct walk walk = {L, call->snapshot, &call->error, top + 1, top + 2, top + 3, false, 0};
    luaL_checkstack(L, 3 + STACK_PER_LEVEL, "a save");
    lua_getfield(L, LUA_REGISTRYINDEX, FORMS);
    lua_getfield(L, LUA_REGISTRYINDEX, KINDS);
    lua_newtable(L);
    lua_pushnil(L);
    walk.has_kinds = lua_next(L, walk.kinds) != 0;

    TRY(add_value(&walk, at, NULL, KS_KIND_NONE));
    *into = *take_cells(&walk, 0);
    lua_settop(L, top);
    return KS_OK;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    const struct shared *shared = (const struct shared *)(void *)snapshot->shared.data;
    for (size_t i = 0; i < snapshot->shared.size / sizeof *shared; i++)
        ks_value_release(shared[i].value);
    for (size_t i = 0; i < cell_count(snapshot); i++)
        ks_value_release(*cell_at(snapshot, i));
    for (size_t i = 0; i < sizeof snapshot->strings / sizeof *snapshot->strings; i++)
        ks_value_release(snapshot->strings[i]);
    ks_buffer_free(&snapshot->cells);
    ks_buffer_free(&snapshot->shared);
    ks_buffer_free(&snapshot->pointer);
    ks_buffer_free(&snapshot->path);
    free(snapshot);
}
