/* ks_context_check(): opening all that the manifest names, to find mistakes before a player does.
 */
#include "context.h"

#include <keepsake/inspect.h>

#include <string.h>

struct report {
    ks_value *errors;
    ks_value *warnings;
    ks_value *said; /* Every message so far, as keys, since slots that are alike fail alike. */
    struct stores *stores;
};

/* Repeats within one batch stay: a plugin may say the same of two different entries. */
static ks_status add_new(struct report *report, ks_value **list, ks_value **batch)
{
    size_t first = ks_value_count(*list);
    for (size_t i = 0; i < ks_value_count(*batch); i++) {
        const ks_value *message = ks_value_at(*batch, i);
        if (!ks_object_get_span(report->said, ks_value_span(message)))
            TRY(ks_array_append(list, ks_value_retain(message)));
    }
    value_assign(batch, NULL);
    for (size_t i = first; i < ks_value_count(*list); i++)
        TRY(ks_object_put_span(&report->said, ks_value_span(ks_value_at(*list, i)),
                               ks_value_new_null()));
    return KS_OK;
}

static ks_status take_messages(struct report *report, ks_call *call)
{
    TRY(add_new(report, &report->errors, &call->faults));
    return add_new(report, &report->warnings, &call->warnings);
}

/* Move what the call has gathered, and the failure that it ended in, to the report. */
static ks_status collect(struct report *report, ks_call *call, ks_status status, ks_error **err)
{
    if (status == KS_NO_MEMORY || call->lost_a_report)
        return KS_NO_MEMORY;
    /* The game may define a variable as it runs, so one with no value yet is no mistake. */
    const char *reason = ks_error_reason(*err);
    if (status == KS_UNSUPPORTED || (reason && strcmp(reason, UNDEFINED_VARIABLE) == 0))
        TRY(list_format(&call->warnings, "not checked: %s", ks_error_message(*err)));
    else if (status != KS_OK)
        TRY(list_format(&call->faults, "%s", ks_error_message(*err)));
    error_clear(err);
    return take_messages(report, call);
}

static ks_status check_store(struct stores *stores, ks_call *call, const char *name, ks_error **err)
{
    struct store *store;
    TRY(store_find(stores, call, name, &store, err));
    return manifest_error(&call->host->manifest, "stores", name,
                          instance_check(&store->instance, call, err), err);
}

static ks_status check_wiring(struct report *report, struct wiring *wiring, ks_call *call,
                              const char *key, ks_error **err)
{
    TRY(sharing_check(wiring, report->stores, call, key, true, err));
    for (size_t i = 0; i < wiring->format_count; i++) {
        const struct format *format = &wiring->formats[i];
        format_use(format, call);
        for (size_t j = 0; j < format->count; j++)
            TRY(instance_check(&format->stages[j], call, err));
        TRY(take_messages(report, call));
    }
    if (wiring->recover && wiring->retention.newest == 0)
        TRY(ks_call_warn_at(
            call, NULL, "slot \"%s\": \"recover\" has little to fall back on without \"history\"",
            wiring->slot.text));
    format_use(wiring->formats, call);
    return instance_check(&wiring->schema, call, err);
}

static ks_status check_slot(struct report *report, ks_call *call, const char *key, ks_error **err)
{
    const struct manifest *manifest = &call->host->manifest;
    struct name slot = manifest_any_slot(manifest, key);
    struct wiring wiring;
    ks_status status = wiring_open(&wiring, report->stores, call, slot.text, NULL, err);
    if (status == KS_OK)
        status = manifest_error(manifest, "slots", key,
                                check_wiring(report, &wiring, call, key, err), err);
    wiring_leave(&wiring, call);
    return status;
}

static bool uses_profile(const ks_value *settings)
{
    const char *text = text_of(settings);
    bool uses = text && (strstr(text, "${profile") || strstr(text, ":profile"));
    for (size_t i = 0; i < ks_value_count(settings) && !uses; i++)
        uses = uses_profile(ks_value_at(settings, i));
    return uses;
}

static ks_status check_all(struct report *report, ks_call *call, ks_error **err)
{
    if (!report->errors || !report->warnings || !report->said)
        return KS_NO_MEMORY;
    const struct manifest *manifest = &call->host->manifest;
    if (manifest_profiles(manifest) && !uses_profile(manifest->root))
        TRY(list_format(&report->warnings, "no store or name uses ${profile}, so all the profiles "
                                           "share their saves"));
    const ks_value *stores = manifest_stores(manifest);
    for (size_t i = 0; i < ks_value_count(stores); i++)
        TRY(collect(report, call, check_store(report->stores, call, key_at(stores, i), err), err));
    const ks_value *slots = manifest_slots(manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(collect(report, call, check_slot(report, call, key_at(slots, i), err), err));
    return KS_OK;
}

ks_status ks_context_check(ks_context *context, ks_value **report, ks_error **err)
{
    ks_call call;
    *report = NULL;
    TRY(context_enter(context, &call, err));
    struct report found = {ks_value_new_array(), ks_value_new_array(), ks_value_new_object(),
                           &context->stores};
    ks_status status = check_all(&found, &call, &call.error);
    ks_member members[] = {{"errors", found.errors}, {"warnings", found.warnings}};
    *report = ks_value_new_members(members, COUNT(members));
    if (status != KS_OK)
        value_assign(report, NULL);
    ks_value_release(found.said);
    return call_end(&call, status == KS_OK && !*report ? KS_NO_MEMORY : status, err);
}
