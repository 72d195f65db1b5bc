/* Errors are immutable and reference counted, so one failure can answer many requests. */
#include "base.h"

#include "portable/atomic.h"

#include <keepsake/value.h>

#include <stdlib.h>
#include <string.h>

struct ks_error {
    shared_u32 references;
    ks_status status;
    ks_value *detail;
    const char *reason;
    const char *message;
    char text[];
};

static const struct {
    const char *name;
    const char *meaning;
} statuses[] = {
    [KS_OK] = {"ok", "no error"},
    [KS_MISSING] = {"missing", "there is no such save"},
    [KS_DAMAGED] = {"damaged", "the save is damaged"},
    [KS_TOO_NEW] = {"too_new", "the save comes from a newer version"},
    [KS_FOREIGN] = {"foreign", "the save belongs to another format or game"},
    [KS_INVALID] = {"invalid", "the value was refused"},
    [KS_TOO_LARGE] = {"too_large", "a limit was exceeded"},
    [KS_UNAVAILABLE] = {"unavailable", "storage is unavailable"},
    [KS_FULL] = {"full", "storage is full"},
    [KS_BUSY] = {"busy", "the time limit passed"},
    [KS_CONFLICT] = {"conflict", "someone else changed the save"},
    [KS_PROTECTED] = {"protected", "the save is protected"},
    [KS_UNSYNCED] = {"unsynced", "the save might not survive a power cut"},
    [KS_UNCERTAIN] = {"uncertain", "the save may or may not have been replaced"},
    [KS_NO_MEMORY] = {"no_memory", "out of memory"},
    [KS_CONFIG] = {"config", "the configuration is wrong"},
    [KS_MISUSE] = {"misuse", "the call is wrong"},
    [KS_UNSUPPORTED] = {"unsupported", "the operation is not supported"},
};

static const ks_error no_memory = {.status = KS_NO_MEMORY, .message = "out of memory"};

static bool is_known(ks_status status)
{
    return status >= 0 && (size_t)status < sizeof statuses / sizeof *statuses;
}

const char *ks_status_name(ks_status status)
{
    return is_known(status) ? statuses[status].name : "unknown";
}

ks_status ks_error_status(const ks_error *error)
{
    return error ? error->status : KS_OK;
}

const char *ks_error_reason(const ks_error *error)
{
    return error ? error->reason : NULL;
}

const char *ks_error_message(const ks_error *error)
{
    return error ? error->message : "";
}

const ks_value *ks_error_detail(const ks_error *error)
{
    return error ? error->detail : NULL;
}

void ks_error_free(ks_error *error)
{
    if (!error || error == &no_memory || shared_u32_decrement(&error->references) > 0)
        return;
    ks_value_release(error->detail);
    free(error);
}

static ks_status replace(ks_error **err, const ks_error *error)
{
    ks_status status = error->status;
    ks_error_free(*err);
    *err = (ks_error *)error;
    return status;
}

ks_status error_no_memory(ks_error **err)
{
    return err ? replace(err, &no_memory) : KS_NO_MEMORY;
}

static ks_status build(ks_error **err, ks_status status, const char *reason, const char *message,
                       const ks_value *detail)
{
    if (!err)
        return status;
    if (!message)
        return error_no_memory(err);

    size_t message_size = strlen(message) + 1;
    size_t reason_size = reason ? strlen(reason) + 1 : 0;
    ks_error *error = malloc(sizeof *error + message_size + reason_size);
    if (!error)
        return error_no_memory(err);
    shared_u32_init(&error->references, 1);
    error->status = status;
    error->detail = ks_value_retain(detail);
    error->message = memcpy(error->text, message, message_size);
    error->reason = reason ? memcpy(error->text + message_size, reason, reason_size) : NULL;
    return replace(err, error);
}

static const char *meaning_of(ks_status status)
{
    return is_known(status) ? statuses[status].meaning : "it failed";
}

ks_status ks_error_set(ks_error **err, ks_status status, const char *reason, const char *message)
{
    return build(err, status, reason, message ? message : meaning_of(status), NULL);
}

KS_PRINTF(5, 0)
static ks_status build_at(ks_error **err, ks_status status, const char *reason,
                          const ks_trail *trail, const char *format, va_list arguments)
{
    if (!err)
        return status;
    ks_buffer message = {0};
    buffer_vformat_at(&message, trail, format, arguments);
    status = build(err, status, reason, ks_buffer_text(&message), NULL);
    ks_buffer_free(&message);
    return status;
}

ks_status ks_error_format(ks_error **err, ks_status status, const char *reason, const char *format,
                          ...)
{
    va_list arguments;
    va_start(arguments, format);
    status = build_at(err, status, reason, NULL, format, arguments);
    va_end(arguments);
    return status;
}

ks_status ks_error_at(ks_error **err, ks_status status, const char *reason, const ks_trail *trail,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    status = build_at(err, status, reason, trail, format, arguments);
    va_end(arguments);
    return status;
}

/* The error stays as it was if memory is short: its status has been returned already. */
static void embellish(ks_error **err, const char *reason, const char *message,
                      const ks_value *detail)
{
    ks_error *better = NULL;
    if (build(&better, (*err)->status, reason, message, detail) != KS_NO_MEMORY)
        replace(err, better);
    else
        ks_error_free(better);
}

void ks_error_attach(ks_error **err, const ks_value *detail)
{
    if (err && *err)
        embellish(err, (*err)->reason, (*err)->message, detail);
}

void error_default_reason(ks_error **err, const char *reason)
{
    if (reason && err && *err && !(*err)->reason)
        embellish(err, reason, (*err)->message, (*err)->detail);
}

ks_status error_clear(ks_error **err)
{
    if (err) {
        ks_error_free(*err);
        *err = NULL;
    }
    return KS_OK;
}

ks_status error_ensure(ks_error **err, ks_status status)
{
    if (!err || ks_error_status(*err) == status)
        return status;
    if (status == KS_OK)
        return error_clear(err);
    if (status == KS_NO_MEMORY)
        return error_no_memory(err);
    if (!*err)
        return ks_error_set(err, status, NULL, NULL);
    return build(err, status, (*err)->reason, (*err)->message, (*err)->detail);
}

ks_status ks_error_prefix(ks_error **err, ks_status status, const char *format, ...)
{
    status = error_ensure(err, status);
    if (!err || !*err)
        return status;
    ks_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    ks_buffer_format(&message, ": %s", (*err)->message);
    embellish(err, (*err)->reason, ks_buffer_text(&message), (*err)->detail);
    ks_buffer_free(&message);
    return status;
}

ks_status error_share(ks_error **err, const ks_error *error)
{
    if (!err || !error)
        return ks_error_status(error);
    if (error != &no_memory)
        shared_u32_increment(&((ks_error *)error)->references);
    return replace(err, error);
}

void error_assign(ks_error **variable, const ks_error *error)
{
    if (error_share(variable, error) == KS_OK)
        error_clear(variable);
}

ks_status error_return(ks_error **err, ks_status status, ks_error *error)
{
    if (err) {
        status = error_ensure(&error, status);
        error_share(err, error);
    }
    ks_error_free(error);
    return status;
}
