/* history.h: looking into a slot's history, and the deliberate ways to replace a save. */
#include "slot.h"

#include <keepsake/history.h>

#include <string.h>

enum { LONGEST_LABEL = 1024 };

ks_status ks_history_list(ks_slot *slot, ks_value **entries, ks_error **err)
{
    ks_call call;
    *entries = NULL;
    TRY(slot_enter(slot, &call, err));
    return slot_leave(slot, &call, backups_describe(&slot->wiring, &call, entries, &call.error),
                      err);
}

ks_status ks_history_list_async(ks_slot *slot, ks_result_fn *done, void *user, ks_error **err)
{
    struct request *request = request_new(CHANGE_TAG, NULL, &slot, 1);
    if (request) {
        request->list = backups_describe;
        request->listed = done;
    }
    return request_queue(request, NULL, user, err);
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
    queue_wait_for_saves(slot->queue, slot->wiring.slot.text);
    content_assign(&slot->current.lost, (struct content){0}); /* Or closing would pin it. */
    ks_status status = backups_purge(&slot->wiring, &call, &call.error);
    status = format_error(slot->wiring.formats, KS_STEP_WRITE, status, &call.error);
    return slot_leave(slot, &call, status, err);
}

/* The request's `args` hold the label, and so keep it for as long as it is staged. */
static ks_status seal_label(const struct wiring *wiring, ks_call *call, ks_value **label,
                            ks_error **err)
{
    ks_buffer text = {0};
    ks_buffer_append(&text, ks_value_span(*label).data, ks_value_span(*label).size);
    struct blob *bytes = blob_take(&text);
    ks_status status = bytes ? seal_bytes(wiring, call, &bytes, err) : KS_NO_MEMORY;
    ks_value_release(*label);
    *label = status == KS_OK ? ks_value_new_bytes(blob_span(bytes)) : NULL;
    blob_assign(&bytes, NULL);
    return wiring_error(wiring, status == KS_OK && !*label ? KS_NO_MEMORY : status, err);
}

/* The save stays where it is and may yet be overwritten in place, so the pin is a real copy. */
static ks_status propose_pin(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct save *stored = &draft->stored;
    bool is_secret = request->args && format_secret(draft->wiring->formats);
    if (!save_has_value(stored))
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save to pin",
                               draft->wiring->slot.text);
    if (is_secret)
        TRY(seal_label(draft->wiring, write->call, &request->args, err));
    draft->kept = (struct addition){
        CAUSE_PIN,
        stored->state == KS_STATE_RECOVERED ? stored->backup : stored->content,
        .label = request->args ? ks_value_span(request->args) : (ks_span){0},
        .label_is_sealed = is_secret,
    };
    draft->intent = DRAFT_ONLY_PINS;
    return KS_OK;
}

static ks_status pin_request(ks_slot *slot, const char *label, struct request **request,
                             ks_error **err)
{
    ks_value *text = NULL;
    *request = NULL;
    if (label && strlen(label) > LONGEST_LABEL)
        return ks_error_format(err, KS_TOO_LARGE, NULL, "a pin's label may have %d bytes",
                               LONGEST_LABEL);
    if (label && *label && !(text = ks_value_new_text_mended(ks_span_of(label))))
        return error_no_memory(err);
    *request = request_new(CHANGE_TAG, propose_pin, &slot, 1);
    if (*request)
        value_assign(&(*request)->args, text);
    ks_value_release(text);
    return KS_OK;
}

ks_status ks_slot_pin(ks_slot *slot, const char *label, ks_error **err)
{
    struct request *request;
    TRY(pin_request(slot, label, &request, err));
    return request_run(request, err);
}

ks_status ks_slot_pin_async(ks_slot *slot, const char *label, ks_done_fn *done, void *user,
                            ks_error **err)
{
    struct request *request;
    TRY(pin_request(slot, label, &request, err));
    return request_queue(request, done, user, err);
}

ks_status ks_slot_unpin(ks_slot *slot, const char *entry, ks_error **err)
{
    ks_call call;
    TRY(slot_enter(slot, &call, err));
    return slot_leave(slot, &call,
                      backup_unpin(&slot->wiring, &call, entry ? entry : "", &call.error), err);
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
    /* A file with no ancestry of its own is one more edit of the save. */
    if (!ks_object_get(meta, "id"))
        value_assign(&draft->parent, draft->previous->meta);
    value_assign(&draft->second_parent, meta);
    if (draft->stored.state == KS_STATE_REFUSED)
        proposal.generation = generation_of(meta);
    ks_status status = draft_propose(draft, call, &proposal, err);
    ks_value_release(meta);
    return status;
}

/* A player who tries one backup after another pins only the save that they started from. */
ks_status propose_entry(struct write *write, const char *entry, ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct wiring *wiring = draft->wiring;
    TRY(backups_restored(wiring, &write->txn, &draft->stored, &draft->needs_no_backup, err));
    draft->pin = draft->needs_no_backup ? CAUSE_NONE : CAUSE_RESTORE;

    struct backup backup = {0};
    ks_status status =
        entry ? backup_load(wiring, &write->txn, entry, &backup, err)
              : backup_load_previous(wiring, &write->txn, &draft->stored, &backup, err);
    draft->restored = backup.sequence;
    if (status == KS_OK)
        status = propose_loaded(draft, write->call, backup.value, err);
    backup_clear(&backup);
    return status;
}

static ks_status propose_restore(struct request *request, struct write *write, ks_error **err)
{
    return propose_entry(write, ks_value_get_text(request->args, "", NULL), err);
}

static struct request *restore_request(ks_slot *slot, const char *entry)
{
    ks_value *text = entry ? ks_value_new_text_mended(ks_span_of(entry)) : NULL;
    struct request *request =
        text || !entry ? request_new(CHANGE_REPLACE, propose_restore, &slot, 1) : NULL;
    if (request)
        value_assign(&request->args, text);
    ks_value_release(text);
    return request;
}

ks_status ks_slot_restore(ks_slot *slot, const char *entry, ks_error **err)
{
    return request_run(restore_request(slot, entry), err);
}

ks_status ks_slot_restore_async(ks_slot *slot, const char *entry, ks_done_fn *done, void *user,
                                ks_error **err)
{
    return request_queue(restore_request(slot, entry), done, user, err);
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

ks_status propose_removal(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct wiring *wiring = draft->wiring;
    if (!draft->previous->content.exists && !save_has_value(draft->previous))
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
