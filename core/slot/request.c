#include "request.h"

#include "base/base.h"
#include "context.h"
#include "execute.h"
#include "guard.h"
#include "slot.h"

#include <stdlib.h>

#define NO_EPOCH UINT64_MAX

struct request *request_new(enum request_kind kind, request_fn *draft, ks_slot *const *slots,
                            size_t count)
{
    struct request *request = calloc(1, sizeof *request + count * sizeof *request->parts);
    if (!request)
        return NULL;
    request->kind = kind;
    request->draft = draft;
    request->count = count;
    request->provided = registry_values(&slots[0]->context->registry);
    for (size_t i = 0; i < count; i++)
        request->parts[i].slot = slots[i];
    return request;
}

void request_free(struct request *request)
{
    for (struct part *part = request->parts; part < request->parts + request->count; part++) {
        snapshot_clear(&part->base);
        snapshot_clear(&part->outcome);
        snapshot_clear(&part->displaced);
        ks_value_release(part->displaced_unsaved);
        ks_value_release(part->overlay);
        ks_value_release(part->value);
        ks_value_release(part->warnings);
    }
    ks_value_release(request->provided);
    ks_value_release(request->args);
    ks_error_free(request->error);
    free(request);
}

/* The base is fixed here, before any earlier request's result can move it. */
static void fix_bases(struct request *request)
{
    for (struct part *part = request->parts; part < request->parts + request->count; part++) {
        part->number = ++part->slot->last_asked;
        part->overlay = ks_value_retain(part->slot->overlay);
        snapshot_assign(&part->base, &part->slot->shown);
    }
}

ks_status request_run(struct request *request, ks_error **err)
{
    if (!request)
        return error_no_memory(err);
    ks_context *context = request->parts->slot->context;
    ks_status status = guard_storage(context, err);
    if (status == KS_OK) {
        fix_bases(request);
        for (size_t i = 0; i < request->count; i++)
            queue_catch_up(&context->queue, request->parts[i].slot);
        execute(request);
        request_show(request);
        status = error_share(err, request->error);
    }
    request_free(request);
    return status;
}

static ks_status check_open(const struct request *request, ks_error **err)
{
    for (size_t i = 0; i < request->count; i++)
        if (request->parts[i].slot->is_closing)
            return ks_error_format(err, KS_MISUSE, NULL, "slot \"%s\" is closing",
                                   request->parts[i].slot->wiring.slot);
    return KS_OK;
}

ks_status request_queue(struct request *request, ks_done_fn *done, void *user, ks_error **err)
{
    if (!request)
        return error_no_memory(err);
    request->done = done;
    request->user = user;
    ks_context *context = request->parts->slot->context;
    ks_status status = guard_queue(context, err);
    if (status == KS_OK)
        status = check_open(request, err);
    if (status == KS_OK) {
        fix_bases(request);
        status = queue_push(&context->queue, request, err);
    }
    if (status != KS_OK)
        request_free(request);
    return status;
}

static void note_failure(const struct request *request, const struct part *part)
{
    ks_slot *slot = part->slot;
    ks_status status = ks_error_status(request->error);
    bool is_commit = request->kind == REQUEST_COMMIT;
    bool can_be_retried = status != KS_INVALID && status != KS_TOO_LARGE;
    /* An update grew from storage, so it lacks all that a failed commit held. */
    if (slot->unsaved && (!can_be_retried || (slot->unsaved_is_commit && !is_commit)))
        return;

    const struct snapshot *origin = is_commit ? &part->base : &part->outcome;
    error_share(&slot->unsaved_cause, request->error);
    value_assign(&slot->unsaved, can_be_retried ? part->value : NULL);
    slot->unsaved_epoch = origin->state == KS_STATE_REFUSED ? NO_EPOCH : origin->epoch;
    slot->unsaved_is_commit = is_commit;
}

static void show_part(const struct request *request, struct part *part)
{
    ks_slot *slot = part->slot;
    snapshot_assign(&part->displaced, &slot->shown);
    value_assign(&part->displaced_unsaved, slot->unsaved);
    snapshot_assign(&slot->shown, &part->outcome);
    if (part->settles)
        error_clear(&slot->unsaved_cause);
    else if (request->error && part->value)
        note_failure(request, part);

    /* A retry would now be accepted, and would erase a save that the value did not grow from. */
    bool is_stale =
        slot->shown.state != KS_STATE_REFUSED && slot->shown.epoch != slot->unsaved_epoch;
    if (part->settles || is_stale)
        value_assign(&slot->unsaved, NULL);
}

void request_show(struct request *request)
{
    for (struct part *part = request->parts; part < request->parts + request->count; part++) {
        if (part->number > part->slot->last_shown) {
            part->slot->last_shown = part->number;
            show_part(request, part);
        }
        slot_warn(part->slot, part->warnings);
        value_assign(&part->warnings, NULL);
    }
}

ks_status request_propose_update(struct part *part, struct draft *draft, ks_value *value,
                                 bool always, ks_error **err)
{
    if (!value)
        return KS_NO_MEMORY;
    struct proposal proposal = draft_proposal(draft, value, part->overlay);
    proposal.only_if_different = !always;
    size_t accepted = draft->accepted;
    ks_status status = draft_propose(draft, &proposal, err);
    if (draft->accepted > accepted) {
        draft->next.epoch = ++part->slot->last_epoch;
        part->value = ks_value_retain(draft->next.value);
    }
    ks_value_release(value);
    return status;
}
