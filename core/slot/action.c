/* A schema's actions and view. */
#include "base/base.h"
#include "guard.h"
#include "replace.h"
#include "slot.h"

#include <keepsake/action.h>

#include <string.h>

/* A call on the game's thread. It leaves the storage side alone, so it need not wait for it. */
struct visit {
    ks_slot *slot;
    ks_call call;
    enum activity before;
    ks_error *error;
};

static void visit_begin(struct visit *visit, ks_slot *slot)
{
    *visit = (struct visit){slot, .before = guard_switch(ACTIVITY_WORKING)};
    call_begin(&visit->call, slot->context, KS_PURPOSE_STORAGE);
    visit->call.route = slot->wiring.routes;
    visit->call.meta = ks_value_retain(ks_slot_meta(slot));
}

static ks_status visit_end(struct visit *visit, ks_status status, ks_error **err)
{
    slot_warn(visit->slot, visit->call.warnings);
    call_end(&visit->call);
    guard_switch(visit->before);
    return error_return(err, status, visit->error);
}

/* A wrong call says nothing about the save, so it does not take the format's reason for one. */
static ks_status blame_call(const struct wiring *wiring, ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "slot \"%s\"", wiring->slot);
}

static ks_status check_args(const struct wiring *wiring, const ks_value **args, ks_error **err)
{
    if (!*args)
        *args = wiring->no_meta;
    if (ks_value_kind(*args) == KS_KIND_OBJECT)
        return KS_OK;
    return blame_call(wiring,
                      ks_error_set(err, KS_INVALID, NULL, "the arguments must be an object"), err);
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
    return blame_call(wiring, status, err);
}

static ks_status find_and_vet(struct visit *visit, const char *name, const ks_value **args,
                              const ks_action **found)
{
    const struct wiring *wiring = &visit->slot->wiring;
    const ks_action *action = wiring_schema(wiring)->actions;
    while (action && action->name && strcmp(action->name, name) != 0)
        action++;
    *found = action && action->name ? action : NULL;
    if (!*found)
        return fail_action(wiring, name, &visit->error);

    TRY(check_args(wiring, args, &visit->error));
    if (!action->vet)
        return KS_OK;
    return blame_call(wiring, action->vet(wiring->schema.self, &visit->call, *args, &visit->error),
                      &visit->error);
}

/* Make a new `*result` from `start`. */
static ks_status run(const struct wiring *wiring, const ks_action *action, ks_call *call,
                     const ks_value *args, const ks_value *start, ks_value **result, ks_error **err)
{
    *result = ks_value_retain(action->flags & KS_ACTION_RESETS ? wiring->initial : start);
    call->route = wiring->routes;
    ks_status status =
        action->run ? action->run(wiring->schema.self, call, args, result, err) : KS_OK;
    if (status == KS_OK && !*result)
        status = KS_NO_MEMORY;
    if (status != KS_OK)
        value_assign(result, NULL);
    return route_blame(wiring->routes, KS_STEP_VALIDATE, status, err);
}

static ks_status draft_action(struct request *request, struct write *write, ks_error **err)
{
    const ks_action *action = request->action;
    struct draft *draft = write->drafts;
    ks_value *value;
    value_assign(&draft->call.meta,
                 draft->stored.meta ? draft->stored.meta : draft->wiring->no_meta);
    TRY(run(draft->wiring, action, &draft->call, request->args, draft_value(draft), &value, err));
    if (request->kind == REQUEST_UPDATE)
        return request_propose_update(request->parts, draft, value,
                                      action->flags & KS_ACTION_ALWAYS_WRITES, err);
    ks_status status = replace_by_reset(request->parts, draft, value, err);
    ks_value_release(value);
    return status;
}

static ks_status action_request(ks_slot *slot, const char *name, const ks_value *args,
                                struct request **request, ks_error **err)
{
    struct visit visit;
    const ks_action *action;
    *request = NULL;
    visit_begin(&visit, slot);
    ks_status status = find_and_vet(&visit, name, &args, &action);
    if (status == KS_OK && action) {
        bool resets = action->flags & KS_ACTION_RESETS;
        *request = request_new(resets ? REQUEST_REPLACE : REQUEST_UPDATE, draft_action, &slot, 1);
    }
    if (*request) {
        (*request)->action = action;
        (*request)->args = ks_value_retain(args);
    }
    return visit_end(&visit, status, err);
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
    struct visit visit;
    const ks_action *found;
    ks_value *result = NULL;
    visit_begin(&visit, slot);
    ks_status status = find_and_vet(&visit, action, &args, &found);
    if (status == KS_OK && found)
        status = run(&slot->wiring, found, &visit.call, args, *value, &result, &visit.error);
    if (result)
        value_assign(value, result);
    ks_value_release(result);
    return visit_end(&visit, status, err);
}

static ks_status make_view(struct visit *visit, const ks_value *args, ks_value **view)
{
    const struct wiring *wiring = &visit->slot->wiring;
    const ks_value *value = ks_slot_value(visit->slot);
    TRY(check_args(wiring, &args, &visit->error));
    ks_value *made = NULL;
    if (wiring_schema(wiring)->view)
        TRY(blame_call(wiring,
                       wiring_schema(wiring)->view(wiring->schema.self, &visit->call, args, value,
                                                   &made, &visit->error),
                       &visit->error));
    else
        made = ks_value_retain(value);
    *view = made;
    return made ? KS_OK : KS_NO_MEMORY;
}

ks_status ks_slot_view(ks_slot *slot, const ks_value *args, ks_value **view, ks_error **err)
{
    struct visit visit;
    *view = NULL;
    visit_begin(&visit, slot);
    ks_status status = make_view(&visit, args, view);
    return visit_end(&visit, status, err);
}
