/* The one way into a plugin or a game's callback, and what a plugin can ask and say there. */
#include "plugin.h"

#include "platform/platform.h"

#include <string.h>

enum { MOST_CHANGES = 10000 };

static THREAD_LOCAL ks_call *innermost;

ks_value *host_snapshot(struct host *host, ks_value *const *table)
{
    monitor_enter(host->lock);
    ks_value *snapshot = ks_value_retain(*table);
    monitor_leave(host->lock);
    return snapshot;
}

void call_begin(ks_call *call, struct host *host)
{
    *call = (ks_call){
        .host = host,
        .outer = innermost,
        .limit = DEFAULT_MAX_BYTES,
        .memory_limit = LEAST_MEMORY_LIMIT,
        .provided = host_snapshot(host, &host->provided),
    };
    innermost = call;
}

void call_begin_trial(ks_call *trial, const ks_call *like)
{
    call_begin(trial, like->host);
    trial->purpose = like->purpose;
    value_assign(&trial->provided, like->provided);
}

ks_status call_end(ks_call *call, ks_status status, ks_error **err)
{
    innermost = call->outer;
    ks_value_release(call->changes);
    ks_value_release(call->faults);
    ks_value_release(call->warnings);
    ks_value_release(call->meta);
    ks_value_release(call->provided);
    return error_return(err, status, call->error);
}

bool call_is_under_way(const struct host *host)
{
    const ks_call *call = innermost;
    while (call && call->host != host)
        call = call->outer;
    return call;
}

/* A callback may hold the locks of its own context. Any other context is free for it to use. */
static ks_status guard(const struct host *host, bool only_queues, ks_error **err)
{
    for (const ks_call *call = innermost; call; call = call->outer)
        if ((call->host == host || platform.suspends) && !(only_queues && call->is_delivering))
            return ks_error_set(err, KS_MISUSE, NULL, "storage cannot be reached from a callback");
    if (host->process != process_id())
        return ks_error_set(err, KS_MISUSE, NULL,
                            "this context came through fork(); open a new one in this process");
    return KS_OK;
}

ks_status guard_storage(const struct host *host, ks_error **err)
{
    return guard(host, false, err);
}

ks_status guard_queue(const struct host *host, ks_error **err)
{
    return guard(host, true, err);
}

ks_status call_take_document(ks_call *call, ks_value *value, ks_value **document)
{
    ks_member members[] = {
        {"value", value},
        {"meta", ks_value_retain(call->meta)},
        {"changes", list_or_empty(call->changes)},
        {"warnings", list_or_empty(call->warnings)},
    };
    value_assign(&call->warnings, NULL);
    *document = ks_value_new_members(members, COUNT(members));
    return *document ? KS_OK : KS_NO_MEMORY;
}

struct checkpoint call_checkpoint(const ks_call *call)
{
    return (struct checkpoint){ks_value_retain(call->meta), ks_value_retain(call->changes),
                               ks_value_retain(call->warnings)};
}

void call_rewind(ks_call *call, const struct checkpoint *checkpoint)
{
    value_assign(&call->meta, checkpoint->meta);
    value_assign(&call->changes, checkpoint->changes);
    value_assign(&call->warnings, checkpoint->warnings);
}

void checkpoint_clear(struct checkpoint *checkpoint)
{
    value_assign(&checkpoint->meta, NULL);
    value_assign(&checkpoint->changes, NULL);
    value_assign(&checkpoint->warnings, NULL);
}

ks_purpose ks_call_purpose(const ks_call *call)
{
    return call->purpose;
}

ks_value **ks_call_meta(ks_call *call)
{
    return &call->meta;
}

const ks_value *ks_call_previous_meta(const ks_call *call)
{
    return call->previous_meta;
}

ks_plugin_kind ks_call_stores_meta(const ks_call *call, const char *name)
{
    /* A file for a player is the codec's own, with no filters. */
    for (size_t i = 0; i < call->stage_count && (i == 0 || call->purpose == KS_PURPOSE_STORAGE);
         i++)
        if (module_stores_meta(call->stages[i].module, name))
            return call->stages[i].module->plugin.kind;
    return 0;
}

uint64_t ks_call_limit(const ks_call *call)
{
    return call->limit;
}

uint64_t ks_call_memory_limit(const ks_call *call)
{
    return call->memory_limit;
}

const ks_value *ks_call_provided(const ks_call *call, const char *name)
{
    return ks_object_get(call->provided, name);
}

ks_status ks_call_function(ks_call *call, const char *name, ks_value **value, ks_error **err)
{
    struct function function = {0};
    ks_value *functions = host_snapshot(call->host, &call->host->functions);
    ks_span registered = ks_value_span(ks_object_get(functions, name));
    if (registered.data)
        memcpy(&function, registered.data, sizeof function);
    ks_value_release(functions);
    if (!function.run)
        return ks_error_format(err, KS_CONFIG, NULL, "the game has registered no function \"%s\"",
                               name);
    ks_error *error = NULL;
    ks_status status = CALL_GAME(call->host->relay.call
                                     ? call->host->relay.call(call->host, function, value, &error)
                                     : function.run(function.user, value, &error));
    if (status == KS_OK && !*value)
        status = KS_NO_MEMORY;
    return error_return(err, status, error);
}

static ks_status report(ks_call *call, ks_value **list, ks_value *item)
{
    ks_status status = list_append(list, item);
    call->lost_a_report |= status != KS_OK;
    return status;
}

ks_status ks_call_warn(ks_call *call, const char *message)
{
    return report(call, &call->warnings, ks_value_new_text(message));
}

ks_status ks_call_fault(ks_call *call, const char *message)
{
    return report(call, &call->faults, ks_value_new_text(message));
}

KS_PRINTF(4, 0)
static ks_status report_at(ks_call *call, ks_value **list, const ks_trail *trail,
                           const char *format, va_list arguments)
{
    ks_buffer text = {0};
    buffer_vformat_at(&text, trail, format, arguments);
    return report(call, list, text_take(&text));
}

ks_status ks_call_warn_at(ks_call *call, const ks_trail *trail, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_status status = report_at(call, &call->warnings, trail, format, arguments);
    va_end(arguments);
    return status;
}

ks_status ks_call_fault_at(ks_call *call, const ks_trail *trail, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_status status = report_at(call, &call->faults, trail, format, arguments);
    va_end(arguments);
    return status;
}

/* A migration of a million tiles must not take many times the save's memory to describe. */
static ks_status count_change(ks_call *call, const char *change)
{
    size_t index = MOST_CHANGES, count = ks_value_count(call->changes);
    while (index < count &&
           strcmp(ks_value_get_text(ks_value_at(call->changes, index), "/change", ""), change) != 0)
        index++;
    uint64_t more = ks_value_get_u64(ks_value_at(call->changes, index), "/more", 0) + 1;
    ks_member members[] = {{"change", ks_value_new_text(change)},
                           {"at", ks_value_new_text("")},
                           {"more", ks_value_new_u64(more)}};
    ks_value *tally = ks_value_new_members(members, COUNT(members));
    if (index == count)
        return report(call, &call->changes, tally);
    ks_status status = ks_array_replace(&call->changes, index, tally);
    call->lost_a_report |= status != KS_OK;
    return status;
}

ks_status ks_call_change(ks_call *call, const char *change, const char *at, const ks_value *from,
                         const ks_value *to)
{
    if (ks_value_count(call->changes) >= MOST_CHANGES)
        return count_change(call, change);
    ks_member members[4] = {{"change", ks_value_new_text(change)}, {"at", ks_value_new_text(at)}};
    size_t count = 2;
    if (from)
        members[count++] = (ks_member){"from", ks_value_retain(from)};
    if (to)
        members[count++] = (ks_member){"to", ks_value_retain(to)};
    return report(call, &call->changes, ks_value_new_members(members, count));
}
