/* Reloads, commits and updates: making the request, and carrying out a job of them. */
#include "slot.h"

#include "save/sync.h"

#include <stdlib.h>

#define EACH_REQUEST(request, job)                                                                 \
    for (struct request * (request) = OWNER_OF((job)->requests.next, struct request, link);        \
         &(request)->link != &(job)->requests;                                                     \
         (request) = OWNER_OF((request)->link.next, struct request, link))

#define EACH_PART(part, request)                                                                   \
    for (struct part * (part) = (request)->parts; (part) < (request)->parts + (request)->count;    \
         (part)++)

struct request *request_new(enum change_kind kind, request_fn *propose, ks_slot *const *slots,
                            size_t count)
{
    struct request *request = calloc(1, sizeof *request + count * sizeof *request->parts);
    if (!request)
        return NULL;
    request->kind = kind;
    request->propose = propose;
    request->repeats = 1;
    request->count = count;
    for (size_t i = 0; i < count; i++)
        request->parts[i] = (struct part){request, slots[i]};
    return request;
}

/* All but its result. */
static void request_clear(struct request *request)
{
    EACH_PART (part, request) {
        base_clear(&part->base);
        value_assign(&part->edits, NULL);
        value_assign(&part->value, NULL);
    }
    value_assign(&request->args, NULL);
}

void request_free(struct request *request)
{
    request_clear(request);
    ks_value_release(request->rows);
    ks_error_free(request->error);
    free(request);
}

void job_slots_free(struct job_slot *list)
{
    for (struct job_slot *next; list; list = next) {
        next = list->next;
        state_clear(&list->state);
        ks_value_release(list->warnings);
        free(list);
    }
}

void job_free(struct job *job)
{
    for (struct link *link = job->requests.next, *next; link != &job->requests; link = next) {
        next = link->next;
        request_free(OWNER_OF(link, struct request, link));
    }
    if (job->task)
        task_free(job->task);
    job_slots_free(job->slots);
    ks_value_release(job->names);
    ks_value_release(job->provided);
    free(job);
}

ks_status job_add_name(struct job *job, const ks_slot *slot)
{
    const char *name = text_of(slot->wiring.locations->name);
    if (!job->names && !(job->names = ks_value_new_object()))
        return KS_NO_MEMORY;
    return ks_object_get(job->names, name) ? KS_MISUSE
                                           : ks_object_put(&job->names, name, ks_value_new_null());
}

static ks_status add_part(struct job *job, struct part *part, ks_error **err)
{
    ks_slot *slot = part->slot;
    ks_status status = part->request->count > 1 ? job_add_name(job, slot) : KS_OK;
    if (status == KS_MISUSE)
        return ks_error_format(err, status, NULL, "a batch names the save \"%s\" twice",
                               text_of(slot->wiring.locations->name));
    if (status != KS_OK || !(part->in_job = malloc(sizeof *part->in_job)))
        return error_no_memory(err);
    *part->in_job = (struct job_slot){.next = job->slots,
                                      .job = job,
                                      .slot = slot,
                                      .newest = part,
                                      .kept = {part},
                                      .kept_count = 1};
    job->slots = part->in_job;
    job->slot_count++;

    part->number = ++slot->last_asked;
    part->edits = ks_value_retain(slot->edits);
    base_set(&part->base, &slot->shown, slot->base_epoch);
    return KS_OK;
}

ks_status job_new(struct request *request, struct job **job, ks_error **err)
{
    struct host *host = request->parts->slot->host;
    *job = calloc(1, sizeof **job);
    if (!*job) {
        request_free(request);
        return error_no_memory(err);
    }
    (*job)->provided = host_snapshot(host, &host->provided);
    (*job)->updates = request->kind == CHANGE_UPDATE;
    list_init(&(*job)->requests);
    list_add(&(*job)->requests, &request->link);

    /* Backwards, so that the job's slots end up in the order of the parts. */
    ks_status status = KS_OK;
    for (size_t i = request->count; status == KS_OK && i-- > 0;)
        status = add_part(*job, &request->parts[i], err);
    if (status != KS_OK) {
        job_free(*job);
        *job = NULL;
    }
    return status;
}

/* Carrying out a job */

static ks_status check_save(const struct part *part, const struct save *save, ks_error **err)
{
    bool is_protected = part->request->kind != CHANGE_REPLACE && save->state == KS_STATE_REFUSED;
    return check_unprotected(&part->slot->wiring, is_protected ? save->problem : NULL, err);
}

static ks_status check_part(struct part *part, ks_error **err)
{
    const struct draft *draft = part->in_job->draft;
    TRY(check_save(part, &draft->stored, err));
    if (part->request->kind != CHANGE_COMMIT)
        return KS_OK;

    /* A reload may have succeeded since, but this value was made from the default. */
    TRY(check_unprotected(draft->wiring, part->base.problem, err));
    part->conflicts = state_conflicts(draft->state, &part->base, &draft->stored);
    if (!part->conflicts || draft->wiring->overwrites_conflicts)
        return KS_OK;
    ks_status status = ks_error_set(
        err, KS_CONFLICT, NULL, "the save has changed since it was loaded; reload, or keep yours");
    return format_error(draft->wiring->formats, KS_STEP_WRITE, status, err);
}

/* A commit that overwrites a save unseen descends from the one that its value was made from. */
static const ks_value *parent_of(const struct part *part, const struct base *made_from)
{
    const struct draft *draft = part->in_job->draft;
    const struct state *state = draft->state;
    const ks_value *meta = made_from->epoch == state->epoch ? state->save.meta : made_from->meta;
    return !part->conflicts ? NULL : meta ? meta : draft->wiring->no_meta;
}

static ks_status propose_commit(const struct part *part, const struct base *made_from,
                                ks_call *call, ks_error **err)
{
    struct draft *draft = part->in_job->draft;
    struct proposal proposal = draft_proposal(draft, part->value, part->edits);
    proposal.older = draft->state->save.value;
    value_assign(&draft->parent, parent_of(part, made_from));
    TRY(draft_propose(draft, call, &proposal, err));
    TRY(draft_finish(draft, call, err));
    draft->base = &part->base;
    draft->pin = part->conflicts && !draft->stored.pin ? CAUSE_CONFLICT : CAUSE_NONE;
    return KS_OK;
}

/* Encode the slot's newest commit that has not failed. Returns whether any more failed. */
static bool propose_newest(struct job_slot *slot, ks_call *call)
{
    bool any_failed = false;
    const ks_error *later = NULL;
    for (struct part *part = slot->encoded ? slot->encoded : slot->newest; part;
         part = part->earlier) {
        struct request *request = part->request;
        if (request->kind != CHANGE_COMMIT)
            continue;
        if (!request->error && part != slot->encoded) {
            /* If the queue dropped its value for a newer one, it shares that one's result. */
            if (part->value)
                error_ensure(&request->error,
                             propose_commit(part, &part->base, call, &request->error));
            else
                error_share(&request->error, later);
            draft_take_warnings(slot->draft, call);
            any_failed |= request->error != NULL;
        }
        if (!request->error) {
            slot->encoded = part;
            return any_failed;
        }
        later = request->error;
    }
    slot->draft->intent = DRAFT_NO_WRITE;
    slot->draft->pin = CAUSE_NONE;
    value_assign(&slot->draft->parent, NULL);
    return any_failed;
}

/* The change_fn of a job. Each request fails alone, and takes no other with it. */
static ks_status propose_all(struct write *write, void *user, ks_error **err)
{
    struct job *job = user;
    EACH_REQUEST (request, job)
        EACH_PART (part, request)
            if (!request->error)
                error_ensure(&request->error, check_part(part, &request->error));

    /* A batch that fails in one slot is withdrawn from its others, which then choose again. */
    for (bool any_failed = true; any_failed;) {
        any_failed = false;
        for (struct job_slot *slot = job->slots; slot; slot = slot->next)
            any_failed |= propose_newest(slot, write->call);
    }

    const ks_error *failure = NULL;
    bool any_stands = false;
    EACH_REQUEST (request, job) {
        if (request->propose && !request->error)
            error_ensure(&request->error, request->propose(request, write, &request->error));
        any_stands |= !request->error;
        failure = request->error;
    }
    return any_stands ? KS_OK : error_share(err, failure);
}

/* Fail, with no lock, the requests on a save that is already known to be refused. */
static bool is_worth_locking(struct job *job)
{
    bool any_stands = false;
    EACH_REQUEST (request, job) {
        EACH_PART (part, request)
            if (!request->error)
                check_save(part, &part->slot->current.save, &request->error);
        any_stands |= !request->error;
    }
    return any_stands;
}

static void note_result(struct request *request, const ks_error *shared)
{
    if (!request->error)
        error_share(&request->error, shared);
    EACH_PART (part, request) {
        struct state *state = &part->slot->current;
        if (request->error)
            state_note_failure(state, request->kind, &part->base, part->value, part->edits,
                               request->error);
        else
            state_note_stored(state, part->in_job->draft, request->kind, &part->base);
        if (!request->error && request->kind == CHANGE_COMMIT)
            unsaved_forget(part->slot->queue, text_of(part->slot->wiring.locations->address));
    }
}

static void job_write(struct job *job, ks_call *call, ks_step step)
{
    struct write write = {call, calloc(job->slot_count, sizeof *write.drafts), 0, step};
    for (struct job_slot *in_job = job->slots; in_job && write.drafts; in_job = in_job->next) {
        ks_slot *slot = in_job->slot;
        in_job->draft = &write.drafts[write.count++];
        *in_job->draft = (struct draft){&slot->wiring, &slot->current, &in_job->warnings};
    }
    ks_error *error = NULL;
    ks_status status = !write.drafts           ? error_no_memory(&error)
                       : is_worth_locking(job) ? write_run(&write, propose_all, job, &error)
                                               : KS_PROTECTED;

    enum change_kind last = OWNER_OF(job->requests.previous, struct request, link)->kind;
    for (size_t i = 0; i < write.count; i++)
        state_after_write(write.drafts[i].state, &write.drafts[i], last, status);
    EACH_REQUEST (request, job)
        note_result(request, error);
    for (size_t i = 0; i < write.count; i++)
        draft_free(&write.drafts[i]);
    free(write.drafts);
    ks_error_free(error);
}

static ks_status propose_default(struct request *request, struct write *write, ks_error **err)
{
    const struct save *stored = &write->drafts->stored;
    if (stored->content.exists)
        return KS_OK;
    return request_propose(request->parts, write->call, ks_value_retain(stored->value), true, err);
}

/* An update that writes the default, unless someone else has just made the save. */
static void create(struct job *job, struct request *request, ks_call *call)
{
    ks_slot *slot = job->slots->slot;
    request->kind = CHANGE_UPDATE;
    request->propose = propose_default;
    job_write(job, call, KS_STEP_CREATE);
    state_forget_unsaved(&slot->current);

    if (ks_error_status(request->error) == KS_UNSYNCED) {
        list_format(&job->slots->warnings, "%s", ks_error_message(request->error));
        error_clear(&request->error);
    } else if (request->error) {
        save_set_default(&slot->current.save, &slot->wiring, KS_STATE_REFUSED, request->error);
    }
}

/* A save that the game cannot use is protected like one that does not decode. */
static void convert(struct request *request, struct state *state)
{
    const struct wiring *wiring = &request->parts->slot->wiring;
    struct save *save = &state->save;
    ks_status status = load_convert(request, save, &request->error);
    status = wiring_error(wiring, status == KS_MISSING ? KS_INVALID : status, &request->error);
    save_clear(&state->unfit);
    if (status != KS_OK && save_has_value(save)) {
        unfit_note(wiring, save->meta);
        save_set_default(save, wiring, KS_STATE_REFUSED, request->error);
        save_assign(&state->unfit, save);
    }
}

static void job_load(struct job *job, struct request *request, ks_call *call)
{
    ks_slot *slot = job->slots->slot;
    struct state *state = &slot->current;
    bool is_first = state->save.state == KS_STATE_UNLOADED;
    /* A reload decodes afresh, since the game may have a new function or check for the bytes. */
    struct save found = {0}, known = {state->save.state, .content = state->save.content};
    bool is_load = request_is_load(request);
    ks_status status =
        load_save(&slot->wiring, &(struct txn){call}, is_load ? &state->save : &known, &found);
    if (status == KS_OK)
        status = load_warnings(&slot->wiring, call, &found);
    if (status == KS_OK) {
        if (!is_load && found.content.exists && content_equal(found.content, state->unfit.content))
            save_assign(&found, &state->unfit);
        state_see(state, &found);
        note_load(&slot->wiring, found.meta);
        job->slots->warnings = call->warnings;
        call->warnings = NULL;
        if (found.state == KS_STATE_REFUSED)
            error_share(&request->error, found.problem);
        else if (is_first && slot->wiring.create && !found.content.exists)
            create(job, request, call);
    } else {
        error_no_memory(&request->error);
    }
    if (!request->error && is_load)
        convert(request, state);
    if (!request->error)
        state_forget_unsaved(state);
    save_clear(&found);
}

/*
 * A commit of the unsaved value, as it is by now: later commits may have failed in their turn. It
 * keeps its own base, which the commits queued behind it share, so that they carry on from it.
 */
static ks_status propose_mine(struct request *request, struct write *write, ks_error **err)
{
    struct part *part = request->parts;
    const struct draft *draft = write->drafts;
    const struct unsaved *unsaved = &draft->state->unsaved;
    TRY(state_check_mine(draft->state, err));
    value_assign(&part->value, unsaved->value);
    value_assign(&part->edits, unsaved->edits);
    struct base made_from = {unsaved->epoch, .meta = unsaved->meta};
    part->conflicts = state_conflicts(draft->state, &made_from, &draft->stored);
    return propose_commit(part, &made_from, write->call, err);
}

static void job_list(struct job *job, struct request *request, ks_call *call)
{
    error_ensure(&request->error,
                 request->list(&job->slots->slot->wiring, call, &request->rows, &request->error));
    warnings_add(&job->slots->warnings, call->warnings);
}

void job_run(struct job *job)
{
    struct request *first = OWNER_OF(job->requests.next, struct request, link);
    ks_call call;
    call_begin(&call, job->slots->slot->host);
    value_assign(&call.provided, job->provided);
    if (first->kind == CHANGE_RELOAD)
        job_load(job, first, &call);
    else if (first->list)
        job_list(job, first, &call);
    else if (first->kind != CHANGE_KEEP_MINE || job->slots->slot->current.unsaved.cause)
        job_write(job, &call, KS_STEP_WRITE);
    call_end(&call, KS_OK, NULL);

    for (struct job_slot *in_job = job->slots; in_job; in_job = in_job->next)
        state_assign(&in_job->state, &in_job->slot->current);
    EACH_REQUEST (request, job) {
        request_clear(request);
        EACH_PART (part, request)
            part->epoch = part->slot->current.epoch;
    }
}

/* Nothing may overtake a load, or the game would be given an older save than its handle shows. */
static ks_status check_no_load(const ks_slot *slot, ks_error **err)
{
    if (!slot->pending_loads)
        return KS_OK;
    return ks_error_format(err, KS_BUSY, NULL,
                           "slot \"%s\": a load has yet to be delivered; poll or flush first",
                           slot->wiring.slot.text);
}

ks_status request_run(struct request *request, ks_error **err)
{
    if (!request)
        return error_no_memory(err);
    struct job *job = NULL;
    const ks_slot *first = request->parts->slot;
    ks_status status = guard_direct_call(first->host, first->queue, err);
    EACH_PART (part, request)
        if (status == KS_OK)
            status = check_no_load(part->slot, err);
    if (status == KS_OK)
        status = job_new(request, &job, err);
    else
        request_free(request);
    if (!job)
        return status;

    EACH_PART (part, request) {
        /* A write must not be taken for older than a save that was asked for before it. */
        const struct wiring *wiring = &part->slot->wiring;
        bool takes_order = request->kind != CHANGE_RELOAD && order_is_kept(wiring);
        queue_wait_for_saves(part->slot->queue, takes_order ? NULL : wiring->slot.text);
        if (part->slot->pending)
            queue_catch_up(part->slot);
    }
    job_run(job);
    EACH_PART (part, request) {
        ks_slot *slot = part->slot;
        state_assign(&slot->shown, &slot->current);
        warnings_add(&slot->warnings, part->in_job->warnings);
        slot->last_delivered = part->number;
        slot->base_epoch = part->epoch;
        if (slot->replaced)
            queue_release_replaced(slot);
    }
    load_finish(request);
    status = error_share(err, request->error);
    job_free(job);
    return status;
}

/* The requests themselves */

struct request *reload_request(ks_slot *slot)
{
    return request_new(CHANGE_RELOAD, NULL, &slot, 1);
}

ks_status ks_slot_reload(ks_slot *slot, ks_error **err)
{
    return request_run(reload_request(slot), err);
}

ks_status commit_request(ks_slot *const *slots, const ks_value *const *values, size_t count,
                         struct request **request, ks_error **err)
{
    *request = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            return ks_error_format(err, KS_MISUSE, NULL, "slot \"%s\": there is no value to commit",
                                   slots[i]->wiring.slot.text);
        TRY(check_no_load(slots[i], err)); /* The value was made without that save. */
    }
    *request = request_new(CHANGE_COMMIT, NULL, slots, count);
    for (size_t i = 0; *request && i < count; i++)
        (*request)->parts[i].value = ks_value_retain(values[i]);
    return KS_OK;
}

ks_status ks_slot_commit(ks_slot *slot, const ks_value *value, ks_error **err)
{
    struct request *request;
    TRY(commit_request(&slot, &value, 1, &request, err));
    return request_run(request, err);
}

struct request *keep_mine_request(ks_slot *slot)
{
    return request_new(CHANGE_KEEP_MINE, propose_mine, &slot, 1);
}

ks_status ks_slot_keep_mine(ks_slot *slot, ks_error **err)
{
    return request_run(keep_mine_request(slot), err);
}

ks_status request_propose(struct part *part, ks_call *call, ks_value *value, bool always,
                          ks_error **err)
{
    struct draft *draft = part->in_job->draft;
    struct proposal proposal = draft_proposal(draft, value, part->edits);
    proposal.only_if_different = !always;
    size_t proposals = draft->proposals;
    ks_status status = value ? draft_propose(draft, call, &proposal, err) : KS_NO_MEMORY;
    if (draft->proposals > proposals)
        part->value = ks_value_retain(draft->next.value);
    draft_take_warnings(draft, call);
    ks_value_release(value);
    return status;
}

static ks_status propose_update(struct request *request, struct write *write, ks_error **err)
{
    ks_value *value = ks_value_retain(draft_value(write->drafts));
    ks_status status = CALL_GAME(request->update(request->user, &value, err));
    status = wiring_error(write->drafts->wiring, status, err);
    if (status == KS_OK)
        return request_propose(request->parts, write->call, value, false, err);
    ks_value_release(value);
    return status;
}

struct request *update_request(ks_slot *slot, ks_update_fn *update, void *user)
{
    struct request *request = request_new(CHANGE_UPDATE, propose_update, &slot, 1);
    if (request) {
        request->update = update;
        request->user = user;
    }
    return request;
}

ks_status ks_slot_update(ks_slot *slot, ks_update_fn *update, void *user, ks_error **err)
{
    return request_run(update_request(slot, update, user), err);
}

static ks_status set_member(void *user, ks_value **value, ks_error **err)
{
    const ks_member *member = user;
    return ks_value_set(value, member->key, ks_value_retain(member->value), err);
}

ks_status ks_slot_set(ks_slot *slot, const char *pointer, ks_value *item, ks_error **err)
{
    if (!item)
        return error_no_memory(err);
    ks_status status = ks_slot_update(slot, set_member, &(ks_member){pointer, item}, err);
    ks_value_release(item);
    return status;
}
