/* history.h: looking into a slot's history, and the deliberate ways to replace a save. */
#include "slot.h"

#include <keepsake/history.h>

ks_status ks_history_list(ks_slot *slot, ks_value **entries, ks_error **err)
{
    ks_call call;
    *entries = NULL;
    TRY(slot_enter(slot, &call, err));
    return slot_leave(slot, &call, backups_describe(&slot->wiring, &call, entries, &call.error),
                      err);
}

ks_status ks_history_load(ks_slot *slot, const char *entry, ks_value **document, ks_error **err)
{
    ks_call call;
    struct backup backup = {0};
    *document = NULL;
    TRY(slot_enter(slot, &call, err));
    ks_status status =
        backup_load(&slot->wiring, &(struct txn){&call}, entry ? entry : "", &backup, &call.error);
    if (status == KS_OK)
        status = call_take_document(&call, ks_value_retain(backup.value), document);
    backup_clear(&backup);
    return slot_leave(slot, &call, status, err);
}

ks_status ks_history_purge(ks_slot *slot, ks_error **err)
{
    ks_call call;
    TRY(slot_enter(slot, &call, err));
    content_assign(&slot->current.lost, (struct content){0}); /* Or closing would pin it. */
    ks_status status = backups_purge(&slot->wiring, &call, &call.error);
    status = format_error(slot->wiring.formats, KS_STEP_WRITE, status, &call.error);
    return slot_leave(slot, &call, status, err);
}

ks_status request_replace(ks_slot *slot, request_fn *change, const void *user, ks_error **err)
{
    struct request *request = request_new(CHANGE_REPLACE, change, &slot, 1);
    if (request)
        request->user = (void *)user;
    return request_run(request, err);
}

/* It brings its own meta, since the game's describes another state. The generation counts on. */
ks_status propose_loaded(struct draft *draft, ks_call *call, const ks_value *value, ks_error **err)
{
    ks_value *meta = ks_value_retain(call->meta);
    struct proposal proposal = draft_proposal(draft, value, NULL);
    proposal.meta = meta;
    if (draft->stored.state == KS_STATE_REFUSED)
        proposal.generation = generation_of(meta);
    ks_status status = draft_propose(draft, call, &proposal, err);
    ks_value_release(meta);
    return status;
}

/* A player who tries one backup after another pins only the save that they started from. */
static ks_status propose_restore(struct request *request, struct write *write, ks_error **err)
{
    const char *entry = request->user;
    struct draft *draft = write->drafts;
    const struct wiring *wiring = draft->wiring;
    TRY(backups_restored(wiring, &write->txn, &draft->stored, &draft->needs_no_backup, err));
    draft->pin = draft->needs_no_backup ? CAUSE_NONE : CAUSE_RESTORE;

    struct backup backup = {0};
    ks_status status =
        entry ? backup_load(wiring, &write->txn, entry, &backup, err)
              : backup_load_newest(wiring, &write->txn, &draft->stored, FOR_RESTORE, &backup, err);
    if (status == KS_OK)
        status = propose_loaded(draft, write->call, backup.value, err);
    backup_clear(&backup);
    return status;
}

ks_status ks_slot_restore(ks_slot *slot, const char *entry, ks_error **err)
{
    return request_replace(slot, propose_restore, entry, err);
}

ks_status request_reset(struct part *part, ks_call *call, const ks_value *value, ks_error **err)
{
    struct draft *draft = part->in_job->draft;
    draft->pin = CAUSE_RESET;
    return draft_propose(draft, call, &(struct proposal){value, part->edits}, err);
}

static ks_status propose_reset(struct request *request, struct write *write, ks_error **err)
{
    return request_reset(request->parts, write->call, request->user, err);
}

ks_status ks_slot_reset(ks_slot *slot, const ks_value *value, ks_error **err)
{
    return request_replace(slot, propose_reset, value ? value : slot->wiring.initial, err);
}

static ks_status propose_removal(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct wiring *wiring = draft->wiring;
    if (!draft->previous->content.exists)
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save to remove",
                               wiring->slot.text);
    ks_status status = formers_exist(wiring, &write->txn, &draft->needs_tombstone, err);
    TRY(format_error(wiring->formats, KS_STEP_WRITE, status, err));
    save_set_default(&draft->next, wiring, KS_STATE_MISSING, NULL);
    draft->pin = CAUSE_REMOVE;
    draft->intent = DRAFT_REMOVES;
    return KS_OK;
}

ks_status ks_slot_remove(ks_slot *slot, ks_error **err)
{
    return request_replace(slot, propose_removal, NULL, err);
}
