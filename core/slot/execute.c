#include "execute.h"

#include "base/base.h"
#include "guard.h"
#include "history.h"
#include "judge.h"
#include "slot.h"

static bool is_change(const struct request *request)
{
    return request->kind == REQUEST_COMMIT || request->kind == REQUEST_UPDATE;
}

/* A commit after an update has not seen its result, so it must meet it in storage, as a conflict.
 */
bool execute_together(const struct request *earlier, const struct request *later)
{
    return earlier->count == 1 && later->count == 1 && is_change(earlier) && is_change(later) &&
           earlier->provided == later->provided &&
           !(earlier->kind == REQUEST_UPDATE && later->kind == REQUEST_COMMIT);
}

/* Relate what has just been read to what the handle knew before. */
static void follow(ks_slot *slot, struct snapshot *found)
{
    const struct snapshot *known = &slot->current;
    if (!snapshot_accepts(known, found->content)) {
        found->epoch = ++slot->last_epoch;
        return;
    }
    found->epoch = known->epoch;
    found->in_doubt = known->in_doubt;
    if (known->in_doubt)
        content_assign(&found->alternative, content_equal(known->content, found->content)
                                                ? known->alternative
                                                : known->content);
}

static ks_status check_unprotected(const struct wiring *wiring, const struct snapshot *snapshot,
                                   ks_error **err)
{
    if (snapshot->state != KS_STATE_REFUSED)
        return KS_OK;
    const ks_codec *codec = &wiring->routes->codec.module->codec;
    const ks_error *problem = snapshot->problem;
    const char *reason = codec->reason ? codec->reason(KS_STEP_WRITE, KS_PROTECTED) : NULL;
    ks_status status =
        ks_error_format(err, KS_PROTECTED, reason ? reason : ks_error_reason(problem),
                        "%s; it is kept, not overwritten", ks_error_message(problem));
    if (ks_error_detail(problem))
        ks_error_attach(err, ks_error_detail(problem));
    return status;
}

static ks_status propose_commit(const struct part *part, struct draft *draft, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    const struct snapshot *current = &part->slot->current;
    const struct snapshot *base = part->base.epoch == current->epoch ? current : &part->base;
    /* A reload may have succeeded since, but this value grew from the default. */
    TRY(check_unprotected(wiring, &part->base, err));

    bool conflicts = !snapshot_accepts(base, draft->stored.content);
    if (conflicts && !wiring->overwrites) {
        ks_status status = ks_error_set(
            err, KS_CONFLICT, NULL, "the save has changed since it was loaded; reload, or update");
        return route_blame(wiring->routes, KS_STEP_WRITE, status, err);
    }
    struct proposal proposal = draft_proposal(draft, part->value, part->overlay);
    TRY(draft_propose(draft, &proposal, err));
    draft->next.epoch = base->epoch;
    if (conflicts && !draft->stored.pin)
        draft->pin = CAUSE_CONFLICT;
    return KS_OK;
}

static ks_status propose(struct request *request, struct write *write, ks_error **err)
{
    if (request->kind != REQUEST_COMMIT)
        return request->draft(request, write, err);
    for (size_t i = 0; i < request->count; i++)
        TRY(propose_commit(&request->parts[i], &write->drafts[i], err));
    return KS_OK;
}

static ks_status begin(struct write *write, const struct request *first, ks_step step,
                       ks_error **err)
{
    TRY(write_init(write, first->parts->slot->context, first->provided, first->count, step));
    for (size_t i = 0; i < first->count; i++) {
        const ks_slot *slot = first->parts[i].slot;
        write->drafts[i].wiring = &slot->wiring;
        if (is_change(first))
            TRY(check_unprotected(&slot->wiring, &slot->current, err));
    }
    TRY(write_lock(write, err));
    for (size_t i = 0; i < first->count; i++) {
        ks_slot *slot = first->parts[i].slot;
        struct draft *draft = &write->drafts[i];
        TRY(write_judge(write, draft, &slot->current, err));
        if (is_change(first))
            TRY(check_unprotected(&slot->wiring, &draft->stored, err));
        if (is_change(first) && slot->current.state == KS_STATE_LOADED &&
            draft->stored.state == KS_STATE_MISSING)
            TRY(list_format(&draft->call.warnings,
                            "slot \"%s\": the save has gone since it was loaded",
                            slot->wiring.slot));
        follow(slot, &draft->stored);
    }
    return KS_OK;
}

static bool took_effect(ks_status status)
{
    return status == KS_OK || status == KS_UNSYNCED;
}

/* Move a slot's storage side on, after a write that ended in `status`. */
static void advance(ks_slot *slot, const struct request *last, const struct draft *draft,
                    ks_status status)
{
    struct snapshot *current = &slot->current;
    bool was_sent = draft->intent != DRAFT_KEEPS;
    if (was_sent && took_effect(status)) {
        snapshot_assign(current, &draft->next);
        if (last->kind == REQUEST_REPLACE)
            current->epoch = ++slot->last_epoch;
    } else if ((was_sent && status == KS_UNCERTAIN) || last->kind == REQUEST_UPDATE) {
        snapshot_assign(current, &draft->stored);
    }
    if (was_sent && (status == KS_UNSYNCED || status == KS_UNCERTAIN)) {
        current->in_doubt = true;
        content_assign(&current->alternative,
                       status == KS_UNSYNCED ? draft->stored.content : draft->next.content);
    }
}

/* Each request is proposed alone, so that one that fails takes no other with it. */
static ks_status propose_and_publish(struct request *requests, struct write *write, ks_error **err)
{
    struct request *last = requests;
    bool any_stands = false;
    for (struct request *request = requests; request; request = request->next) {
        any_stands |=
            error_ensure(&request->error, propose(request, write, &request->error)) == KS_OK;
        last = request;
    }
    ks_status status = any_stands ? write_publish(write, err) : KS_INVALID;

    for (size_t i = 0; i < write->count; i++)
        advance(last->parts[i].slot, last, &write->drafts[i], status);
    for (struct request *request = requests; request; request = request->next)
        for (size_t i = 0; i < write->count; i++)
            request->parts[i].settles =
                !request->error && took_effect(status) && write->drafts[i].intent != DRAFT_KEEPS &&
                (request->parts[i].value || request->kind == REQUEST_REPLACE);
    return any_stands ? status : KS_OK;
}

static void add_warnings(struct part *part, const ks_value *warnings)
{
    if (!part->warnings)
        part->warnings = ks_value_retain(warnings);
    else
        for (size_t i = 0; i < ks_value_count(warnings); i++)
            list_append(&part->warnings, ks_value_retain(ks_value_at(warnings, i)));
}

static void execute_write(struct request *requests, ks_step step)
{
    struct write write;
    ks_error *error = NULL;
    ks_status status = begin(&write, requests, step, &error);
    if (status == KS_OK)
        status = propose_and_publish(requests, &write, &error);
    error_ensure(&error, status);

    for (struct request *request = requests; request; request = request->next)
        if (!request->error)
            error_share(&request->error, error);
    for (size_t i = 0; i < write.count; i++)
        add_warnings(&requests->parts[i], write.drafts[i].call.warnings);
    ks_error_free(error);
    write_free(&write);
}

static ks_status propose_default(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    if (draft->stored.content.exists)
        return KS_OK;
    return request_propose_update(request->parts, draft, ks_value_retain(draft->stored.value), true,
                                  err);
}

/* An update that writes the default, unless someone else has just made the save. */
static void create(struct request *request)
{
    ks_slot *slot = request->parts->slot;
    request->kind = REQUEST_UPDATE;
    request->draft = propose_default;
    execute_write(request, KS_STEP_CREATE);
    value_assign(&request->parts->value, NULL);

    ks_status status = ks_error_status(request->error);
    if (status == KS_UNSYNCED) {
        list_format(&request->parts->warnings, "%s", ks_error_message(request->error));
        error_clear(&request->error);
    } else if (status != KS_OK) {
        verdict_default(&slot->current, &slot->wiring, KS_STATE_REFUSED, request->error);
    }
}

static void execute_load(struct request *request)
{
    struct part *part = request->parts;
    ks_slot *slot = part->slot;
    bool is_first = slot->current.state == KS_STATE_UNLOADED;
    struct snapshot found = {0};
    ks_call call;
    call_begin_with(&call, slot->context, KS_PURPOSE_STORAGE, request->provided);

    if (judge_afresh(&slot->wiring, &call, &found) == KS_OK) {
        follow(slot, &found);
        snapshot_assign(&slot->current, &found);
        value_assign(&part->warnings, call.warnings);
        if (found.state == KS_STATE_REFUSED)
            error_share(&request->error, found.problem);
        else if (is_first && slot->wiring.create && !found.content.exists)
            create(request);
        part->settles = !request->error;
    } else {
        error_no_memory(&request->error);
    }
    snapshot_clear(&found);
    call_end(&call);
}

void execute(struct request *requests)
{
    enum activity before = guard_switch(ACTIVITY_WORKING);
    if (requests->kind == REQUEST_LOAD)
        execute_load(requests);
    else
        execute_write(requests, KS_STEP_WRITE);
    guard_switch(before);

    for (struct request *request = requests; request; request = request->next)
        for (size_t i = 0; i < request->count; i++)
            snapshot_assign(&request->parts[i].outcome, &request->parts[i].slot->current);
}
