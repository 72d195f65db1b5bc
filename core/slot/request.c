#include "request.h"

#include "context.h"
#include "execute.h"
#include "guard.h"
#include "slot.h"
#include "util.h"

#include <stdlib.h>

struct request *request_new(enum request_kind kind, request_fn *draft, ks_slot *const *slots,
                            size_t count)
{
    struct request *request = calloc(1, sizeof *request + count * sizeof *request->parts);
    if (!request)
        return NULL;
    request->kind = kind;
    request->draft = draft;
    request->count = count;
    for (size_t i = 0; i < count; i++)
        request->parts[i].slot = slots[i];
    return request;
}

void request_free(struct request *request)
{
    for (struct part *part = request->parts; part < request->parts + request->count; part++) {
        snapshot_clear(&part->base);
        snapshot_clear(&part->outcome);
        ks_value_release(part->overlay);
        ks_value_release(part->value);
        ks_value_release(part->warnings);
    }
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

static void show_part(const struct part *part, const ks_error *error)
{
    ks_slot *slot = part->slot;
    snapshot_assign(&slot->shown, &part->outcome);
    if (part->settles) {
        value_assign(&slot->unsaved, NULL);
        error_settle(&slot->unsaved_cause, KS_OK);
    } else if (error && part->value) {
        value_assign(&slot->unsaved, part->value);
        error_share(&slot->unsaved_cause, error);
    }
}

void request_show(struct request *request)
{
    for (struct part *part = request->parts; part < request->parts + request->count; part++) {
        if (part->number > part->slot->last_shown) {
            part->slot->last_shown = part->number;
            show_part(part, request->error);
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
