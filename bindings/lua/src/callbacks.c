/* What the library calls: the end of a request, a game's function, and the reading of a pack. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

struct request *request_new(struct session *session, lua_Number id)
{
    struct request *request = malloc(sizeof *request);
    if (request)
        *request = (struct request){.session = session, .id = id};
    return request;
}

/* This only takes a note. The game's callback runs once the library has returned. */
void request_finish(void *user, const ks_value *result, const ks_error *error)
{
    struct request *request = user;
    struct session *session = request->session;
    request->result = ks_value_retain(result);
    if (error) {
        ks_error_set(&request->error, ks_error_status(error), NULL, ks_error_message(error));
        ks_error_attach(&request->error, ks_error_detail(error));
    }
    *(session->first ? &session->last->next : &session->first) = request;
    session->last = request;
}

void request_finish_on_slot(void *user, ks_slot *slot, const ks_error *error)
{
    (void)slot;
    request_finish(user, NULL, error);
}

struct request *request_take(struct session *session)
{
    struct request *request = session->first;
    if (request)
        session->first = request->next;
    return request;
}

void request_put_back(struct request *request)
{
    struct session *session = request->session;
    request->next = session->first;
    if (!session->first)
        session->last = request;
    session->first = request;
}

void request_free(struct request *request)
{
    ks_value_release(request->result);
    ks_error_free(request->error);
    free(request);
}

/* Unlike lua_tostring(), this converts nothing, and so cannot raise an error. */
static const char *string_or(lua_State *L, int at, const char *fallback)
{
    return lua_type(L, at) == LUA_TSTRING ? lua_tostring(L, at) : fallback;
}

/* Run `function` in the coroutine that has called the library. It leaves its answer in `call`. */
static ks_status enter_lua(struct call *call, lua_CFunction function, ks_error **err)
{
    const struct call *outer = call_current();
    if (!outer)
        return ks_error_set(err, KS_UNSUPPORTED, NULL, "Lua cannot run on the writer's thread");
    call->L = outer->L;
    if (!call_protected(call, function)) {
        ks_error_set(&call->error, call->status, NULL,
                     string_or(call->L, -1, "it raised an error that is not a string"));
        lua_pop(call->L, 1);
    }
    if (call->status == KS_OK)
        return KS_OK;
    return ks_error_set(err, call->status, NULL, ks_error_message(call->error));
}

static int call_function(lua_State *L)
{
    struct call *call = call_current();
    lua_getfield(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_getfield(L, -1, call->task);
    push_data(L, call->value);
    lua_call(L, 1, 3);
    int answer = lua_gettop(L) - 2;
    if (!lua_isnil(L, answer)) {
        call->status = from_lua(call, answer, &call->result);
        return 0;
    }
    /* Some other statuses, such as "damaged", would have a sound save replaced by its backup. */
    bool is_conflict = strcmp(string_or(L, answer + 2, ""), "conflict") == 0;
    call->status = ks_error_set(&call->error, is_conflict ? KS_CONFLICT : KS_INVALID, NULL,
                                string_or(L, answer + 1, "the function returned no value"));
    return 0;
}

/* Put back the version, which push_data() leaves out. */
static ks_status carry_version(const ks_value *from, ks_value **to)
{
    const ks_value *version = ks_object_get(from, VERSION_KEY);
    if (!version || ks_value_kind(*to) != KS_KIND_OBJECT)
        return KS_OK;
    return ks_object_put(to, VERSION_KEY, ks_value_retain(version));
}

ks_status run_function(void *user, ks_value **value, ks_error **err)
{
    struct call call = {.task = user, .value = ks_value_retain(*value)};
    ks_status status = enter_lua(&call, call_function, err);
    if (status == KS_OK)
        status = carry_version(*value, &call.result);
    if (status == KS_OK) {
        ks_value_release(*value);
        *value = ks_value_retain(call.result);
    }
    call_free(&call);
    return status;
}

static int call_reader(lua_State *L)
{
    struct call *call = call_current();
    lua_getfield(L, LUA_REGISTRYINDEX, READER);
    lua_pushstring(L, call->task);
    lua_call(L, 1, 2);
    size_t size;
    const char *bytes = lua_tolstring(L, -2, &size);
    call->status = bytes ? ks_buffer_append(&call->text, bytes, size)
                         : ks_error_set(&call->error, KS_MISSING, NULL, string_or(L, -1, ""));
    return 0;
}

ks_status read_from_pack(void *user, const char *path, ks_buffer *into, ks_error **err)
{
    (void)user;
    struct call call = {.task = path};
    ks_status status = enter_lua(&call, call_reader, err);
    if (status == KS_OK)
        status = ks_buffer_append(into, call.text.data, call.text.size);
    call_free(&call);
    return status;
}
