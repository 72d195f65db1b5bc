/* Opens everything that the manifest names, to find mistakes before a player does. */
#include "base/base.h"
#include "context.h"
#include "slot/wiring.h"

#include <keepsake/inspect.h>

#include <stdio.h>
#include <string.h>

struct report {
    ks_value *errors;
    ks_value *warnings;
    ks_value *said;   /* Every message so far, as keys, since slots that are alike fail alike. */
    ks_value *owners; /* The slot that keeps each place, by store and stored name. */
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

static ks_status check_store(ks_call *call, const char *name, ks_error **err)
{
    struct store *store;
    TRY(store_find(call, name, &store, err));
    return manifest_blame(&call->context->manifest, "stores", name,
                          instance_check(&store->instance, call, err), err);
}

static ks_status check_owner(struct report *report, ks_call *call, const char *key,
                             const struct route *route)
{
    const struct store *store = route->store;
    bool has_one =
        store->backend->holds_one_save && store->backend->holds_one_save(store->instance.self);
    if (has_one && is_family(key))
        return list_format(&call->faults, "the store \"%s\" holds one save, and \"%s\" is a family",
                           store->name, key);

    ks_buffer text = {0};
    if (has_one)
        ks_buffer_format(&text, "the only one in the store \"%s\"", store->name);
    else
        ks_buffer_format(&text, "\"%s\" in the store \"%s\"", route_name(route), store->name);
    const char *place = ks_buffer_text(&text);
    const char *owner = place ? text_of(ks_object_get(report->owners, place)) : NULL;
    ks_status status = place ? KS_OK : KS_NO_MEMORY;
    if (owner && strcmp(owner, route->slot) != 0)
        status = list_format(&call->warnings, "slots \"%s\" and \"%s\" share one save, %s", owner,
                             route->slot, place);
    else if (place)
        status = ks_object_put(&report->owners, place, ks_value_new_text(route->slot));
    ks_buffer_free(&text);
    return status;
}

static ks_status check_wiring(struct report *report, const struct wiring *wiring, ks_call *call,
                              ks_error **err)
{
    for (size_t i = 0; i < wiring->route_count; i++) {
        const struct route *route = call->route = &wiring->routes[i];
        TRY(instance_check(&route->codec, call, err));
        for (size_t j = 0; j < route->filter_count; j++)
            TRY(instance_check(&route->filters[j], call, err));
        TRY(take_messages(report, call));
    }
    if (wiring->recover && wiring->history == 0)
        TRY(list_format(&call->warnings,
                        "slot \"%s\": \"recover\" has little to fall back on without \"history\"",
                        wiring->slot));
    call->route = wiring->routes;
    return instance_check(&wiring->schema, call, err);
}

static ks_status check_slot(struct report *report, ks_call *call, const char *key, ks_error **err)
{
    /* Any member stands for a family, unless it is a slot in its own right. */
    const struct manifest *manifest = &call->context->manifest;
    char name[LONGEST_SLOT_KEY + 1];
    snprintf(name, sizeof name, "%s", key);
    for (const char *member = "10x_"; is_family(key) && *member; member++) {
        name[strlen(key) - 1] = *member;
        if (is_slot_name(name) && strcmp(manifest_slot_key(manifest, name), key) == 0)
            break;
    }

    struct wiring wiring;
    ks_status status = wiring_open(&wiring, call, name, NULL, err);
    for (size_t i = 0; status == KS_OK && i < wiring.route_count; i++)
        status = check_owner(report, call, key, &wiring.routes[i]);
    if (status == KS_OK)
        status =
            manifest_blame(manifest, "slots", key, check_wiring(report, &wiring, call, err), err);
    wiring_close(&wiring);
    call->route = NULL;
    return status;
}

static ks_status check_all(ks_call *call, void *argument, ks_error **err)
{
    struct report *report = argument;
    if (!report->errors || !report->warnings || !report->said || !report->owners)
        return KS_NO_MEMORY;
    const ks_value *stores = manifest_stores(&call->context->manifest);
    for (size_t i = 0; i < ks_value_count(stores); i++)
        TRY(collect(report, call, check_store(call, key_at(stores, i), err), err));
    const ks_value *slots = manifest_slots(&call->context->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(collect(report, call, check_slot(report, call, key_at(slots, i), err), err));
    return KS_OK;
}

ks_status ks_context_check(ks_context *context, ks_value **report, ks_error **err)
{
    *report = NULL;
    struct report found = {ks_value_new_array(), ks_value_new_array(), ks_value_new_object(),
                           ks_value_new_object()};
    ks_status status = context_work(context, KS_PURPOSE_STORAGE, check_all, &found, err);
    if (status == KS_OK) {
        ks_member members[] = {{"errors", ks_value_retain(found.errors)},
                               {"warnings", ks_value_retain(found.warnings)}};
        *report = ks_value_new_members(members, COUNT(members));
        status = *report ? KS_OK : error_no_memory(err);
    }
    ks_value_release(found.owners);
    ks_value_release(found.said);
    ks_value_release(found.warnings);
    ks_value_release(found.errors);
    return status;
}
