/* ks_slot_write_summary(): storing a save again with another summary, and nothing else changed. */
#include "slot.h"

#include <string.h>

/* A save from a format with no time takes the one that its history noted, to keep its turn. */
static ks_status add_noted_time(struct write *write, ks_value **meta, ks_error **err)
{
    uint64_t order = 0;
    if (!ks_object_get(*meta, "time"))
        TRY(order_noted(write->drafts->wiring, &write->txn, &order, err));
    return order ? ks_object_put(meta, "time", ks_value_new_i64((int64_t)order)) : KS_OK;
}

ks_status propose_again(struct write *write, const ks_value *edits, ks_error **err)
{
    struct draft *draft = write->drafts;
    struct proposal proposal = draft_proposal(draft, draft->stored.value, edits);
    ks_value *meta = ks_value_retain(proposal.meta);
    ks_status status = add_noted_time(write, &meta, err);
    proposal.meta = meta;
    proposal.only_if_different = !draft->stored.pin && !draft->stored.rollback;
    draft->keeps_time = true;
    if (status == KS_OK)
        status = draft_propose(draft, write->call, &proposal, err);
    draft_take_warnings(draft, write->call);
    ks_value_release(meta);
    return status;
}

void part_carries_on(struct part *part)
{
    struct draft *draft = part->in_job->draft;
    part->base.epoch = draft->state->epoch;
    if (!state_conflicts(draft->state, &part->base, &draft->stored))
        draft->base = &part->base;
}

ks_status propose_tagged(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    if (!save_has_value(&draft->stored))
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save to label",
                               draft->wiring->slot.text);
    draft->needs_no_backup = true;
    TRY(propose_again(write, request->args, err));
    bool is_kept = true;
    if (draft->intent == DRAFT_PUTS)
        TRY(meta_holds(request->args, draft->next.meta, &is_kept));
    if (!is_kept)
        return ks_error_format(err, KS_CONFIG, NULL,
                               "slot \"%s\": its codec has no room for \"%s\"",
                               draft->wiring->slot.text, key_at(request->args, 0));
    part_carries_on(request->parts);
    return KS_OK;
}

/* Whether one of `edits` is at `pointer`, or around it, or inside it. */
static bool touches(const ks_value *edits, const char *pointer)
{
    for (size_t i = 0; i < ks_value_count(edits); i++) {
        const char *edit = key_at(edits, i);
        size_t shared = strlen(edit) < strlen(pointer) ? strlen(edit) : strlen(pointer);
        if (!strncmp(edit, pointer, shared) && strchr("/", edit[shared]) &&
            strchr("/", pointer[shared]))
            return true;
    }
    return false;
}

/* ks_slot_set_meta() starts one level further out, so its pointers are an easy mistake here. */
static ks_status check_pointer(const char *pointer, ks_error **err)
{
    size_t skip = strlen("/summary");
    if (strncmp(pointer, "/summary", skip) == 0 && (!pointer[skip] || pointer[skip] == '/'))
        return ks_error_format(err, KS_MISUSE, NULL,
                               "the pointer starts at the summary; did you mean \"%s\"?",
                               pointer + skip);
    if (*pointer && *pointer != '/')
        return ks_error_format(err, KS_MISUSE, NULL,
                               "\"%s\" is no JSON Pointer; did you mean \"/%s\"?", pointer,
                               pointer);
    return KS_OK;
}

static ks_status make_edits(ks_slot *slot, const char *pointer, const ks_value *item,
                            ks_value **edits, ks_error **err)
{
    TRY(check_pointer(pointer, err));
    if (!format_stores(slot->wiring.formats, "summary"))
        return ks_error_set(err, KS_CONFIG, NULL,
                            "neither its codec nor a filter has room for a summary");
    ks_buffer place = {0};
    ks_status status = ks_buffer_format(&place, "/summary%s", pointer);
    if (status == KS_OK)
        status = meta_add_edit(edits, place.data, ks_value_retain(item), err);
    /* What the handle sets at every write must not bring the old text back. */
    if (status == KS_OK && touches(slot->edits, place.data))
        status = meta_add_edit(&slot->edits, place.data, ks_value_retain(item), err);
    ks_buffer_free(&place);
    return status;
}

static ks_status summary_request(ks_slot *slot, const char *pointer, ks_value *item,
                                 struct request **request, ks_error **err)
{
    ks_value *edits = NULL;
    ks_error *error = NULL;
    ks_status status = item ? make_edits(slot, pointer, item, &edits, &error) : KS_NO_MEMORY;
    *request = status == KS_OK ? request_new(CHANGE_TAG, propose_tagged, &slot, 1) : NULL;
    if (*request)
        value_assign(&(*request)->args, edits);
    ks_value_release(edits);
    ks_value_release(item);
    status = wiring_error(&slot->wiring, status, &error);
    return error_return(err, status, error);
}

ks_status ks_slot_write_summary(ks_slot *slot, const char *pointer, ks_value *item, ks_error **err)
{
    struct request *request;
    TRY(summary_request(slot, pointer, item, &request, err));
    return request_run(request, err);
}

ks_status ks_slot_write_summary_async(ks_slot *slot, const char *pointer, ks_value *item,
                                      ks_done_fn *done, void *user, ks_error **err)
{
    struct request *request;
    TRY(summary_request(slot, pointer, item, &request, err));
    return request_queue(request, done, user, err);
}
