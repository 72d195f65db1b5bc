/* What the operations take from Lua's stack. The Lua half has checked the types. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

ks_status misuse(struct call *call, const char *message)
{
    ks_error_set(&call->error, KS_MISUSE, NULL, message);
    return KS_MISUSE;
}

ks_status get_text(struct call *call, int at, const char **text)
{
    size_t size = 0;
    *text = luaL_optlstring(call->L, at, NULL, &size);
    return *text && strlen(*text) != size ? misuse(call, "a name cannot hold a zero byte") : KS_OK;
}

ks_status get_context(struct call *call, ks_context **context)
{
    *context = call->session->context;
    return *context ? KS_OK : misuse(call, "keepsake is closed");
}

ks_status get_request(struct call *call, int at, struct request **request)
{
    bool is_direct = lua_isnil(call->L, at);
    *request = is_direct ? NULL : request_new(call->session, lua_tonumber(call->L, at));
    return is_direct || *request ? KS_OK : KS_NO_MEMORY;
}

ks_status queued(struct request *request, ks_status status)
{
    if (status != KS_OK)
        free(request);
    return status;
}

const ks_value *default_of(struct call *call, int at)
{
    const char *key = lua_tostring(call->L, at);
    return key ? ks_object_get(call->session->defaults, key) : NULL;
}

ks_status get_data(struct call *call, int at)
{
    TRY(from_lua(call, at, &call->value));
    const char *own = ks_object_get(call->value, VERSION_KEY) ? VERSION_KEY : KS_REMOVED_KEY;
    if (!ks_object_get(call->value, own))
        return KS_OK;
    return ks_error_format(&call->error, KS_INVALID, NULL, "/%s: this member is Keepsake's own",
                           own);
}

ks_status get_save(struct call *call, int at)
{
    TRY(get_data(call, at));
    if (lua_isnil(call->L, at + 1))
        return KS_OK;
    return ks_error_prefix(&call->error, from_lua(call, at + 1, &call->summary), "the summary");
}
