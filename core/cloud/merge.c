/* ks_slot_merge(): finding where two saves parted, and storing what they make together. */
#include "cloud.h"

#include "value/lineage.h"
#include "value/packed.h"

struct merge {
    const struct wiring *wiring;
    const struct save *mine, *theirs;
    struct backup ancestor;
    ks_value *value; /* NULL if mine has all of theirs already. */
    ks_value *unsettled;
};

static void merge_clear(struct merge *merge)
{
    backup_clear(&merge->ancestor);
    ks_value_release(merge->unsettled);
    ks_value_release(merge->value);
}

/* An earlier ancestor will not do: what both sides inherited since would count as changed twice. */
static ks_status find_ancestor(struct merge *merge, struct txn *txn, ks_error **err)
{
    ks_call *call = txn->call;
    const ks_value *mine = merge->mine->meta, *theirs = merge->theirs->meta;
    struct history history = {0};
    ks_value *warnings = ks_value_retain(call->warnings);
    ks_status status =
        lineage_is_shared(mine, theirs) ? backups_read(merge->wiring, txn, &history, err) : KS_OK;
    for (size_t i = 0; status == KS_OK && i < history.count && !merge->ancestor.value; i++) {
        status = entry_meta(merge->wiring, txn, &history.entries[i]);
        if (status == KS_OK && lineage_forks_at(call->meta, mine, theirs) &&
            entry_load(merge->wiring, txn, &history.entries[i], &merge->ancestor, NULL) ==
                KS_NO_MEMORY)
            status = KS_NO_MEMORY;
    }
    value_assign(&call->warnings, warnings);
    ks_value_release(warnings);
    history_free(&history);
    return status;
}

static ks_status find_value(struct merge *merge, struct txn *txn, ks_error **err)
{
    const struct save *mine = merge->mine, *theirs = merge->theirs;
    ks_lineage lineage = ks_lineage_compare(theirs->meta, mine->meta);
    if (!save_has_value(mine) || lineage == KS_LINEAGE_AHEAD)
        value_assign(&merge->value, theirs->value);
    if (merge->value || lineage == KS_LINEAGE_BEHIND || lineage == KS_LINEAGE_SAME)
        return KS_OK;

    TRY(find_ancestor(merge, txn, err));
    ks_merge_place top = {NULL, mine->value, theirs->value, merge->ancestor.value,
                          merge->ancestor.value != NULL};
    TRY(combine(merge->wiring, txn->call, &top, &merge->value, &merge->unsettled, err));
    if (!merge->unsettled)
        TRY(value_repack(&merge->value, mine->value));
    /* With no ancestry to record, a merge that changes no value has nothing to write. */
    if (lineage == KS_LINEAGE_UNKNOWN &&
        ks_value_equal(merge->value, mine->value, KS_EQUAL_DEFAULT))
        value_assign(&merge->value, NULL);
    return KS_OK;
}

static ks_status describe(const struct merge *merge, ks_value **report, ks_error **err)
{
    const struct save *mine = merge->mine;
    ks_value *differences;
    TRY(ks_value_diff(mine->value, merge->value ? merge->value : mine->value,
                      format_codec(merge->wiring->formats)->equality, &differences, err));
    ks_lineage lineage = ks_lineage_compare(merge->theirs->meta, mine->meta);
    ks_member members[] = {
        {"lineage", ks_value_new_text(ks_lineage_name(lineage))},
        {"ancestor", merge->ancestor.value ? ks_value_new_text(merge->ancestor.entry.text)
                                           : ks_value_new_null()},
        {"differences", differences},
        {"unsettled", list_or_empty(merge->unsettled)},
    };
    *report = ks_value_new_members(members, COUNT(members));
    return *report ? KS_OK : KS_NO_MEMORY;
}

static ks_status refuse(const struct merge *merge, const ks_value *report, ks_error **err)
{
    const ks_value *first = ks_value_at(merge->unsettled, 0);
    ks_status status =
        ks_error_format(err, KS_CONFLICT, "unsettled", "slot \"%s\": cannot merge \"%s\"%s: %s",
                        merge->wiring->slot.text, ks_value_get_text(first, "/at", ""),
                        ks_value_count(merge->unsettled) > 1 ? " and other places" : "",
                        ks_value_get_text(first, "/why", ""));
    ks_error_attach(err, report);
    return status;
}

/* Leave the merge's value, and a new *report unless that is NULL. */
static ks_status work_out(struct merge *merge, struct txn *txn, ks_value **report, ks_error **err)
{
    ks_value *made = NULL;
    if (merge->mine->state == KS_STATE_REFUSED)
        return check_unprotected(merge->wiring, merge->mine->problem, err);
    TRY(find_value(merge, txn, err));
    if (report || merge->unsettled)
        TRY(describe(merge, &made, err));
    ks_status status = merge->unsettled ? refuse(merge, made, err) : KS_OK;
    if (report)
        value_assign(report, made);
    ks_value_release(made);
    return status;
}

/* The menu shows what the later of the two showed. */
static const ks_value *later_meta(const struct save *mine, const struct save *theirs)
{
    bool is_theirs = !save_has_value(mine) || lineage_holds(theirs->meta, mine->meta) ||
                     order_of(theirs->meta) > order_of(mine->meta);
    return is_theirs ? theirs->meta : mine->meta;
}

ks_status propose_joined(struct draft *draft, ks_call *call, const ks_value *value,
                         const ks_value *meta, const struct save *other, ks_error **err)
{
    struct proposal proposal = {value, .meta = meta,
                                .generation = generation_of(draft->previous->meta)};
    if (generation_of(other->meta) > proposal.generation)
        proposal.generation = generation_of(other->meta);
    order_see(draft->wiring->stores, order_of(other->meta));
    draft->keeps_time = true; /* Or an old autosave would become the one that Continue loads. */
    value_assign(&draft->second_parent, other->meta);
    return draft_propose(draft, call, &proposal, err);
}

ks_status propose_merge(struct write *write, const struct save *theirs, ks_value **report,
                        ks_error **err)
{
    struct draft *draft = write->drafts;
    struct merge merge = {draft->wiring, draft->previous, theirs};
    ks_status status = work_out(&merge, &write->txn, report, err);
    if (status == KS_OK && merge.value) {
        draft->pin = draft->stored.pin ? CAUSE_NONE : CAUSE_MERGE;
        status = propose_joined(draft, write->call, merge.value, later_meta(merge.mine, theirs),
                                theirs, err);
    }
    merge_clear(&merge);
    return status;
}

/* An export is pinned as the slot would store it, since history holds no other kind of bytes. */
static ks_status load_export(const struct wiring *wiring, ks_call *call, ks_span bytes,
                             struct save *theirs, ks_buffer *stored, ks_error **err)
{
    ks_value *value;
    call->purpose = KS_PURPOSE_TRANSFER;
    ks_status status = export_load(wiring, call, bytes, &value, NULL, err);
    call->purpose = KS_PURPOSE_STORAGE;
    TRY(status);
    save_set_value(theirs, call, value);
    status = stamp_meta(wiring, call, theirs->meta, 1);
    if (status == KS_OK)
        status = encode_value(wiring, call, &value, stored, err);
    ks_value_release(value);
    return status;
}

static ks_status load_theirs(const struct wiring *wiring, ks_call *call, ks_span bytes,
                             struct save *theirs, ks_error **err)
{
    ks_value *value;
    ks_buffer stored = {0};
    ks_status status =
        load_file(wiring, wiring_formats(wiring, NULL), call, bytes, &value, NULL, err);
    if (status == KS_OK) {
        save_set_value(theirs, call, value);
        ks_buffer_append(&stored, bytes.data, bytes.size);
    } else if (status == KS_FOREIGN) {
        error_clear(err);
        status = load_export(wiring, call, bytes, theirs, &stored, err);
    }
    theirs->content = (struct content){true, blob_take(&stored)};
    ks_value_release(value);
    TRY(status);
    return theirs->content.bytes ? copy_check_game(wiring, call, theirs->meta, err) : KS_NO_MEMORY;
}

/* All that a write would do, but with no lock, which would create a store that never was. */
static ks_status rehearse(const struct wiring *wiring, ks_call *call, const struct save *theirs,
                          ks_value **report, ks_error **err)
{
    struct txn none = {call};
    struct save mine = {0};
    struct merge merge = {wiring, &mine, theirs};
    ks_buffer bytes = {0};
    ks_status status = load_save(wiring, &none, &(struct save){0}, &mine);
    if (status == KS_OK)
        status = work_out(&merge, &none, report, err);
    if (status == KS_OK && merge.value)
        status = stamp_meta(wiring, call, later_meta(&mine, theirs), 1);
    if (status == KS_OK && merge.value)
        status = encode_value(wiring, call, &merge.value, &bytes, err);
    ks_buffer_free(&bytes);
    merge_clear(&merge);
    save_clear(&mine);
    return status;
}

struct merging {
    struct save theirs;
    ks_value *report;
};

static ks_status propose_bytes(struct request *request, struct write *write, ks_error **err)
{
    struct merging *merging = request->user;
    content_assign(&write->drafts->other, merging->theirs.content);
    return propose_merge(write, &merging->theirs, &merging->report, err);
}

static ks_status run_merge(ks_slot *slot, struct merging *merging, ks_error **err)
{
    struct request *request = request_new(CHANGE_MERGE, propose_bytes, &slot, 1);
    if (request)
        request->user = merging;
    return request_run(request, err);
}

ks_status ks_slot_merge(ks_slot *slot, ks_span bytes, uint32_t flags, ks_value **report,
                        ks_error **err)
{
    ks_call call;
    struct merging merging = {0};
    if (report)
        *report = NULL;
    TRY(flags_check(flags, KS_MERGE_DRY_RUN, err));
    TRY(slot_enter(slot, &call, err));
    ks_status status = load_theirs(&slot->wiring, &call, bytes, &merging.theirs, &call.error);
    if (status == KS_OK && flags & KS_MERGE_DRY_RUN)
        status = rehearse(&slot->wiring, &call, &merging.theirs, &merging.report, &call.error);
    status = slot_leave(slot, &call, status, err);
    if (status == KS_OK && !(flags & KS_MERGE_DRY_RUN))
        status = run_merge(slot, &merging, err);
    if (status == KS_OK && report)
        *report = ks_value_retain(merging.report);
    ks_value_release(merging.report);
    save_clear(&merging.theirs);
    return status;
}
