/* action.h: a schema's actions and its view. */
#include "slot.h"

#include <keepsake/action.h>

#include <string.h>

/* These calls leave the storage side alone, so they need not wait for the writer. */
static void begin(ks_slot *slot, ks_call *call)
{
    call_begin(call, slot->host);
    format_use(slot->wiring.formats, call);
    call->meta = ks_value_retain(ks_slot_meta(slot));
}

static ks_status check_args(const struct wiring *wiring, const ks_value **args, ks_error **err)
{
    if (!*args)
        *args = wiring->no_meta;
    if (ks_value_kind(*args) == KS_KIND_OBJECT)
        return KS_OK;
    return ks_error_set(err, KS_INVALID, NULL, "the arguments must be an object");
}

static ks_status fail_action(const struct wiring *wiring, const char *name, ks_error **err)
{
    ks_value *names = ks_value_new_object();
    ks_status status = names ? KS_OK : KS_NO_MEMORY;
    const ks_action *action = wiring_schema(wiring)->actions;
    for (; status == KS_OK && action && action->name; action++)
        status = ks_object_put(&names, action->name, ks_value_new_null());
    if (status == KS_OK)
        status = fail_unknown(err, KS_MISUSE, "action", name, names);
    ks_value_release(names);
    return status;
}

/* Find the action and have it check its arguments. NULL after a failure, which the call holds. */
static const ks_action *find_action(const struct wiring *wiring, ks_call *call, const char *name,
                                    const ks_value **args)
{
    ks_error **err = &call->error;
    const ks_action *action = wiring_schema(wiring)->actions;
    while (action && action->name && strcmp(action->name, name) != 0)
        action++;
    if (!action || !action->name) {
        wiring_error(wiring, fail_action(wiring, name, err), err);
        return NULL;
    }
    ks_status status = check_args(wiring, args, err);
    if (status == KS_OK && action->vet)
        status = action->vet(wiring->schema.self, call, *args, err);
    return wiring_error(wiring, status, err) == KS_OK ? action : NULL;
}

/* Make a new `*result` from `start`. */
static ks_status run(const struct wiring *wiring, const ks_action *action, ks_call *call,
                     const ks_value *args, const ks_value *start, ks_value **result, ks_error **err)
{
    *result = ks_value_retain(action->flags & KS_ACTION_RESETS ? wiring->initial : start);
    format_use(wiring->formats, call);
    ks_status status =
        action->run ? action->run(wiring->schema.self, call, args, result, err) : KS_OK;
    if (status == KS_OK && !*result)
        status = KS_NO_MEMORY;
    if (status != KS_OK)
        value_assign(result, NULL);
    return format_error(wiring->formats, KS_STEP_VALIDATE, status, err);
}

static ks_status propose_action(struct request *request, struct write *write, ks_error **err)
{
    const ks_action *action = request->action;
    const struct draft *draft = write->drafts;
    ks_call *call = write->call;
    ks_value *value;
    value_assign(&call->meta,
                 draft->previous->meta ? draft->previous->meta : draft->wiring->no_meta);
    TRY(run(draft->wiring, action, call, request->args, draft_value(draft), &value, err));
    if (request->kind == CHANGE_UPDATE)
        return request_propose(request->parts, call, value, action->flags & KS_ACTION_ALWAYS_WRITES,
                               err);
    ks_status status = request_reset(request->parts, call, value, err);
    ks_value_release(value);
    return status;
}

static ks_status action_request(ks_slot *slot, const char *name, const ks_value *args,
                                struct request **request, ks_error **err)
{
    ks_call call;
    begin(slot, &call);
    const ks_action *action = find_action(&slot->wiring, &call, name, &args);
    bool resets = action && action->flags & KS_ACTION_RESETS;
    *request = action
                   ? request_new(resets ? CHANGE_REPLACE : CHANGE_UPDATE, propose_action, &slot, 1)
                   : NULL;
    if (*request) {
        (*request)->action = action;
        (*request)->args = ks_value_retain(args);
    }
    return slot_leave(slot, &call, ks_error_status(call.error), err);
}

ks_status ks_slot_act(ks_slot *slot, const char *action, const ks_value *args, ks_error **err)
{
    struct request *request;
    TRY(action_request(slot, action, args, &request, err));
    return request_run(request, err);
}

ks_status ks_slot_act_async(ks_slot *slot, const char *action, const ks_value *args,
                            ks_done_fn *done, void *user, ks_error **err)
{
    struct request *request;
    TRY(action_request(slot, action, args, &request, err));
    return request_queue(request, done, user, err);
}

ks_status ks_slot_apply(ks_slot *slot, const char *action, const ks_value *args, ks_value **value,
                        ks_error **err)
{
    ks_call call;
    ks_value *result = NULL;
    begin(slot, &call);
    const ks_action *found = find_action(&slot->wiring, &call, action, &args);
    if (found && run(&slot->wiring, found, &call, args, *value, &result, &call.error) == KS_OK)
        value_assign(value, result);
    ks_value_release(result);
    return slot_leave(slot, &call, ks_error_status(call.error), err);
}

static ks_status make_view(const struct wiring *wiring, ks_call *call, const ks_value *args,
                           const ks_value *value, ks_value **view, ks_error **err)
{
    TRY(check_args(wiring, &args, err));
    ks_value *made = NULL;
    if (wiring_schema(wiring)->view)
        TRY(wiring_schema(wiring)->view(wiring->schema.self, call, args, value, &made, err));
    else
        made = ks_value_retain(value);
    *view = made;
    return made ? KS_OK : KS_NO_MEMORY;
}

ks_status ks_slot_view(ks_slot *slot, const ks_value *args, ks_value **view, ks_error **err)
{
    ks_call call;
    *view = NULL;
    begin(slot, &call);
    ks_status status =
        make_view(&slot->wiring, &call, args, ks_slot_value(slot), view, &call.error);
    return slot_leave(slot, &call, wiring_error(&slot->wiring, status, &call.error), err);
}
