/*
 * keepsake.native: the C half of the Lua binding, for LuaJIT, Lua 5.1 and Lua 5.4.
 *
 * Almost any function of Lua's may raise an error, which is a longjmp. Two rules make that safe:
 * - Whatever C owns hangs from a `struct call`, which is freed outside the protected call that does
 *   the work. So no local variable may own anything while Lua is called.
 * - A callback from the library enters Lua only through a protected call of its own.
 *
 * Almost any function of Lua's may also run a finalizer, which may close a slot. So fetch a handle
 * after the last use of Lua before the library is called, and retain what the library lends.
 */
#ifndef BINDINGS_LUA_NATIVE_H
#define BINDINGS_LUA_NATIVE_H

#include <keepsake/defaults.h>
#include <keepsake/keepsake.h>
#include <keepsake/text.h>

#include <lauxlib.h>
#include <lua.h>

/* Lua 5.3 gave numbers an integer form. Before that, every number is a double. */
#define HAS_INTEGERS (LUA_VERSION_NUM >= 503)

#ifdef _MSC_VER
#define THREAD_LOCAL __declspec(thread)
#else
#define THREAD_LOCAL _Thread_local
#endif

#define TRY(step)                                                                                  \
    do {                                                                                           \
        ks_status tried = (step);                                                                  \
        if (tried != KS_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Keys in Lua's registry. */
#define FORMS "keepsake.forms"         /* Weak: a table's FORM_* flags. */
#define KINDS "keepsake.kinds"         /* Weak: a table's {key = ks_kind}, where Lua cannot tell. */
#define FUNCTIONS "keepsake.functions" /* The game's functions, by name. */
#define CLASSES "keepsake.classes"     /* See classes.c. */
#define READER "keepsake.reader"       /* The function that reads the manifest from a pack. */
#define SLOT_TYPE "keepsake.slot"

/* The member that the `rules` schema adds to the top of a save. */
#define VERSION_KEY "$version"
#define MAP_TAG "$map"
/* The member that names the class of an instance. */
#define CLASS_KEY "$class"

/* What a table was in the save, so that it can be saved as it came and still be a plain table. */
enum {
    FORM_ARRAY = 1 << 0,    /* An array, even when it is empty. */
    FORM_MAP = 1 << 1,      /* A $map, even when its keys are 1 to n. */
    FORM_VERBATIM = 1 << 2, /* A $map that no table can stand for, and so was left as an object. */
    FORM_KEY = 1 << 3,      /* A key of a $map, such as another engine's vector. */
    FORM_STRAY = 1 << 4,    /* An instance of a class that the game has not registered yet. */
};

/* A background request, from when it is made until Lua has taken its result. */
struct request {
    struct request *next;
    struct session *session;
    lua_Number id;
    ks_value *result;
    ks_error *error;
};

/* Each Lua state has one, with at most one context open. */
struct session {
    ks_context *context;
    ks_value *defaults; /* Of the open slots, by key. It may be NULL. */
    uint64_t closings;  /* Closing frees the slots, so a handle from before the last is dead. */
    bool is_finalized;
    struct request *first, *last; /* Finished requests. */
};

enum { STRING_CACHE_BITS = 9 };

/* What from_lua() owns while it works. */
struct snapshot {
    ks_buffer cells;  /* Of ks_value *: the keys and values of the tables that are under way. */
    ks_buffer shared; /* Of struct shared: the large values, in case they are met again. */
    ks_buffer pointer, path;                   /* A place, for a message. */
    ks_value *strings[1 << STRING_CACHE_BITS]; /* Short strings, by their address in Lua. */
};

/* One call from Lua into the module, or from the library into Lua. */
struct call {
    lua_State *L;
    struct session *session;
    struct call *outer;
    const void *task; /* What the protected function is to do. */
    ks_status status;

    /* All of these are owned. */
    ks_error *error;
    ks_value *value, *summary, *result;
    ks_buffer text;
    struct snapshot *snapshot;
    struct request *request; /* Goes back to the session, unless Lua has taken it. */
};

/*
 * A function of the module. It returns to Lua what it pushes, or else `result`, or else true. After
 * a failure Lua gets nil, the message, the status and the error's detail.
 */
struct operation {
    const char *name;
    ks_status (*run)(struct call *call);
};

/* module.c */

/* The innermost call on this thread; NULL on the writer's. */
struct call *call_current(void);

/* Run `function` protected, as the current call. False if it raised, leaving the error pushed. */
bool call_protected(struct call *call, lua_CFunction function);
void call_free(struct call *call);

/* Push nil, the message, the status and the detail. */
void push_failure(lua_State *L, ks_status status, const ks_error *error);

/* tables.c, context.c and slot.c. Each list ends with a NULL name. */

extern const struct operation table_operations[], context_operations[], slot_operations[];

/* Retain `value` as the default of the slot whose key is at `at`. */
ks_status keep_default(struct call *call, int at, const ks_value *value);

/* arguments.c */

ks_status misuse(struct call *call, const char *message);

/* Nil is NULL. */
ks_status get_text(struct call *call, int at, const char **text);

/* It is borrowed, and stays valid only until Lua is next called. */
ks_status get_context(struct call *call, ks_context **context);

/* The default of the slot whose key is at `at`, or NULL. It is borrowed as the context is. */
const ks_value *default_of(struct call *call, int at);

/* Make `call->value` of a game's data. get_save() also takes the summary or nil that follows. */
ks_status get_data(struct call *call, int at);
ks_status get_save(struct call *call, int at);

/*
 * A call that has a background form ends with the request's number, or with nil for the direct
 * form, which gives NULL. Hand the request to queued() before anything else can fail.
 */
ks_status get_request(struct call *call, int at, struct request **request);
ks_status queued(struct request *request, ks_status status);

/* callbacks.c */

/* NULL if memory is short. It is for request_finish(), or for free() if it is not queued. */
struct request *request_new(struct session *session, lua_Number id);
ks_result_fn request_finish;
ks_done_fn request_finish_on_slot;
struct request *request_take(struct session *session);
void request_put_back(struct request *request);
void request_free(struct request *request);

ks_update_fn run_function; /* Its `user` is the function's name in FUNCTIONS. */
ks_read_fn read_from_pack;

/* origins.c */

/* Where a table came from, which tells what the game has removed from it. Either may be NULL. */
struct origin {
    ks_value *stored;   /* The save. */
    ks_value *defaults; /* What it was filled in from. */
};

void origins_open(lua_State *L);

/* Push the origin at `at`, or for nil there a new one. */
struct origin *push_origin(lua_State *L, int at);
void origin_set(struct origin *origin, const ks_value *stored, const ks_value *defaults);

/* The origin at `at`, which is empty for nil. Its values are borrowed, as the context is. */
struct origin origin_at(lua_State *L, int at);

/* thumbnail.c */

/* For Lua: shrink(pixels, width, height, columns, rows). */
int thumbnail_shrink(lua_State *L);

/* from_lua.c */

/* Make a value of what is at the absolute index `at`. `into` must belong to the call. */
ks_status from_lua(struct call *call, int at, ks_value **into);
void snapshot_free(struct snapshot *snapshot);

/* to_lua.c */

/* Push a game's data, less its version. Something must hold `value` if Lua raises an error. */
void push_data(lua_State *L, const ks_value *value);

/* The same for what the library says of saves, in which a member that is null is left out. */
void push_report(lua_State *L, const ks_value *value);

/* True for "$map", with one `$` or more. */
bool is_map_tag(ks_span name);

/* classes.c */

/*
 * With a metatable on top of the stack, put in its place the name of its class, and then the set of
 * its transient fields or nil. False if it is not registered.
 */
bool push_class(lua_State *L);

/* Make the table on top of the stack an instance of its CLASS_KEY. False if there is none such. */
bool adopt(lua_State *L);

/* For Lua: class(name, metatable, transient). */
int class_register(lua_State *L);

/* integers.c */

enum { LUAJIT_TCDATA = 10 };

/* Any integer from -2^63 to 2^64 - 1. */
struct integer {
    uint64_t bits;
    bool is_negative;
};

/* The integers up to this size are all doubles. */
#define EXACT_LIMIT ((int64_t)1 << 53)

void integers_open(lua_State *L);
bool integer_of_value(const ks_value *value, struct integer *integer);
int integer_compare(struct integer a, struct integer b);

/* Push a number if one holds it; or else LuaJIT's cdata, or a box. */
void push_integer(lua_State *L, struct integer integer);

/* False unless what is at the absolute index `at` is such a cdata or box. */
bool to_wide_integer(lua_State *L, int at, struct integer *integer);

/* For Lua: integer(digits) and use_ffi(istype, int64_t, uint64_t). */
int integer_parse(lua_State *L);
int integers_use_ffi(lua_State *L);

#endif
