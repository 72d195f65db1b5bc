/*
 * ks_slot_move(). The save and its history are stored at the new location in one transaction, and
 * only then leave the old. A crash in between leaves them in both.
 */
#include "slot.h"

#include <stdlib.h>
#include <string.h>

/* One entry of the source's history, as the destination will store it. */
struct cargo {
    struct content bytes; /* They do not exist if it stays behind. */
    struct content label;
    bool is_whole; /* The source's entry has nothing that these bytes lack. */
};

struct move {
    const struct wiring *from, *to;
    const struct save *source;
    bool is_verbatim;
    struct content save;
    uint64_t order;
    struct history history;
    struct cargo *cargo;
    struct content orphan;
};

static void move_free(struct move *move)
{
    static const struct content nothing;
    for (size_t i = 0; move->cargo && i < move->history.count; i++) {
        content_assign(&move->cargo[i].bytes, nothing);
        content_assign(&move->cargo[i].label, nothing);
    }
    free(move->cargo);
    history_free(&move->history);
    content_assign(&move->orphan, nothing);
    content_assign(&move->save, nothing);
}

/* Encode `value` for the destination, with what any format would mean by the call's meta. */
static ks_status translate(const struct move *move, ks_call *call, const ks_value *value,
                           struct content *content, ks_error **err)
{
    static const char *const shared[] = {"generation", "time", "order", "summary"};
    ks_value *theirs = ks_value_retain(call->meta), *copy = ks_value_retain(value);
    bool is_same_codec = format_codec(move->from->formats) == format_codec(move->to->formats);
    ks_status status = stamp_meta(move->to, call, is_same_codec ? theirs : NULL, 1);
    for (size_t i = 0; status == KS_OK && i < COUNT(shared); i++)
        if (ks_object_get(theirs, shared[i]))
            status = ks_object_put(&call->meta, shared[i],
                                   ks_value_retain(ks_object_get(theirs, shared[i])));
    ks_buffer bytes = {0};
    if (status == KS_OK)
        status = encode_value(move->to, call, &copy, &bytes, err);
    if (status == KS_OK && !(content->bytes = blob_take(&bytes)))
        status = KS_NO_MEMORY;
    content->exists = status == KS_OK;
    ks_buffer_free(&bytes);
    ks_value_release(theirs);
    ks_value_release(copy);
    return status;
}

static ks_status pack_save(struct move *move, ks_call *call, ks_error **err)
{
    TRY(order_of_save(move->from, &(struct txn){call}, move->source->meta, &move->order, err));
    if (move->is_verbatim)
        content_assign(&move->save, move->source->content);
    value_assign(&call->meta, move->source->meta);
    if (move->order && !ks_object_get(call->meta, "time"))
        TRY(ks_object_put(&call->meta, "time", ks_value_new_i64((int64_t)move->order)));
    return move->is_verbatim ? KS_OK : translate(move, call, move->source->value, &move->save, err);
}

static ks_status pack_bytes(const struct move *move, ks_call *call, const struct entry *entry,
                            struct cargo *cargo, ks_error **err)
{
    struct txn none = {call};
    cargo->is_whole = true;
    if (move->is_verbatim || entry->size == 0)
        return txn_read(&none, entry->location, entry->name.text, entry->size, NULL, &cargo->bytes,
                        err);
    struct backup backup = {0};
    ks_status status = entry_load(move->from, &none, entry, &backup, err);
    cargo->is_whole = !call->changes;
    if (status == KS_OK)
        status = translate(move, call, backup.value, &cargo->bytes, err);
    if (status == KS_OK && !cargo->is_whole)
        status = ks_call_warn_at(call, NULL,
                                 "the entry %s was changed by loading, so its original stays with "
                                 "slot \"%s\"",
                                 entry->name.text, move->from->slot.text);
    backup_clear(&backup);
    return status;
}

static ks_status pack_entry(const struct move *move, ks_call *call, size_t index, ks_error **err)
{
    const struct entry *entry = &move->history.entries[index];
    const struct entry *label = history_label(&move->history, entry);
    struct cargo *cargo = &move->cargo[index];
    ks_status status = pack_bytes(move, call, entry, cargo, err);
    if (status == KS_OK && label)
        status = entry_read(move->from, &(struct txn){call}, label, &cargo->label, err);
    if (status == KS_OK && label && format_secret(move->to->formats))
        status = seal_bytes(move->to, call, &cargo->label.bytes, err);
    /* Other slots that were split from a former save have its history too. */
    cargo->is_whole &= status == KS_OK && !former_is_shared(move->from, entry->location);
    if (status == KS_OK || status == KS_NO_MEMORY || status == KS_BUSY)
        return status;
    content_assign(&cargo->bytes, (struct content){0});
    error_ensure(err, status);
    ks_call_warn_at(call, NULL, "the entry %s stays with slot \"%s\": %s", entry->name.text,
                    move->from->slot.text, ks_error_message(*err));
    return error_clear(err);
}

static ks_status pack(struct move *move, ks_call *call, ks_error **err)
{
    TRY(pack_save(move, call, err));
    TRY(backups_read(move->from, &(struct txn){call}, &move->history, err));
    move->cargo = calloc(move->history.count + 1, sizeof *move->cargo);
    if (!move->cargo)
        return KS_NO_MEMORY;
    struct entry *copy;
    TRY(history_find_copy(&move->history, &(struct txn){call}, move->source->location,
                          move->source->content, &copy, err));
    for (size_t i = 0; i < move->history.count; i++) {
        /* Translated on its own, the second copy might not come out as the save did. */
        if (&move->history.entries[i] == copy) {
            content_assign(&move->cargo[i].bytes, move->save);
            move->cargo[i].is_whole = true;
        } else {
            TRY(pack_entry(move, call, i, err));
        }
    }
    return KS_OK;
}

/*
 * The destination may have had a save before. Recovery must not reach back to that one, and its
 * last backup must outlast the new save's, so a pin goes between the two histories.
 */
static ks_status stage_boundary(struct move *move, struct txn *txn, const struct history *theirs,
                                uint64_t *sequence, ks_error **err)
{
    const struct entry *last = theirs->entries;
    *sequence = theirs->count ? last->sequence : 0;
    if (theirs->count == 0 || is_fresh_start(last->cause))
        return KS_OK;
    if (last->cause == CAUSE_SAVE)
        TRY(txn_read(txn, last->location, last->name.text, last->size, NULL, &move->orphan, err));
    struct name name =
        entry_name(++*sequence, cause_name(CAUSE_IMPORT), move->orphan.exists && last->is_sealed);
    return txn_put(txn, move->to->locations, name.text, blob_span(move->orphan.bytes), err);
}

/* The gaps between sequence numbers stay, since they say how old each backup is. */
static ks_status stage_history(struct move *move, struct txn *txn, const struct history *theirs,
                               ks_error **err)
{
    const struct location *to = move->to->locations;
    uint64_t offset, sequence;
    TRY(stage_boundary(move, txn, theirs, &offset, err));
    sequence = offset;
    for (size_t i = move->history.count; i-- > 0;) {
        const struct entry *entry = &move->history.entries[i];
        const struct cargo *cargo = &move->cargo[i];
        if (!cargo->bytes.exists)
            continue;
        sequence = offset + entry->sequence > sequence ? offset + entry->sequence : sequence + 1;
        struct name name =
            entry_name(sequence, entry_cause(entry), entry->is_sealed && move->is_verbatim);
        TRY(txn_put(txn, to, name.text, blob_span(cargo->bytes.bytes), err));
        name = note_name(NOTE_LABEL, sequence, format_secret(move->to->formats));
        if (cargo->label.exists)
            TRY(txn_put(txn, to, name.text, blob_span(cargo->label.bytes), err));
    }
    struct name order = {""};
    TRY(history_set_note(txn, to, theirs, NOTE_RESTORED, (struct name){""}, err));
    if (order_is_noted(move->to) && move->order)
        order = order_note_name(move->order, blob_span(move->save.bytes), NULL);
    return history_set_note(txn, to, theirs, NOTE_ORDER, order, err);
}

static ks_status not_free(const struct wiring *wiring, ks_error **err)
{
    return ks_error_format(err, KS_CONFLICT, NULL, "slot \"%s\" is not free", wiring->slot.text);
}

static ks_status arrive(struct move *move, struct txn *txn, ks_error **err)
{
    struct history theirs = {0};
    struct save found = {0};
    TRY(wiring_error(move->to, txn_lock(txn, move->to->locations, err), err));
    ks_status status = load_save(move->to, txn, &(struct save){0}, &found);
    if (status == KS_OK && !save_is_absent(&found))
        status = found.content.exists ? not_free(move->to, err) : error_share(err, found.problem);
    save_clear(&found);
    TRY(status);

    status = backups_read(move->to, txn, &theirs, err);
    if (status == KS_OK)
        status = wiring_error(move->to, stage_history(move, txn, &theirs, err), err);
    history_free(&theirs);
    TRY(status);
    status = txn_put(txn, move->to->locations, NULL, blob_span(move->save.bytes), err);
    return wiring_error(move->to, status == KS_OK ? txn_commit(txn, err) : status, err);
}

static ks_status propose_leaving(struct request *request, struct write *write, ks_error **err)
{
    const struct content *moved = request->user;
    if (content_equal(*moved, write->drafts->stored.content))
        return propose_removal(request, write, err);
    TRY(error_share(err,
                    write->drafts->stored.content.bytes ? NULL : write->drafts->stored.problem));
    return ks_error_format(err, KS_CONFLICT, NULL,
                           "slot \"%s\" was saved again during the move, so it stays too",
                           write->drafts->wiring->slot.text);
}

/* Whether the destination has `entry`: as one that was packed, or as the save itself. */
static ks_status has_arrived(const struct move *move, struct txn *txn, const struct entry *entry,
                             ks_span save, bool *arrived, ks_error **err)
{
    for (size_t i = 0; i < move->history.count; i++) {
        const struct entry *packed = &move->history.entries[i];
        *arrived = move->cargo[i].is_whole && packed->location == entry->location &&
                   packed->size == entry->size && !strcmp(packed->name.text, entry->name.text);
        if (*arrived)
            return KS_OK;
    }
    /* Without the pin of its removal, a save whose backups stay would seem to have been lost. */
    *arrived = false;
    for (size_t i = 0; i < move->history.count; i++)
        if (!move->cargo[i].is_whole)
            return KS_OK;
    return txn_holds(txn, entry->location, entry->name.text, save, arrived, err);
}

static ks_status clear_history(const struct move *move, struct txn *txn,
                               const struct location *location, ks_span save, ks_error **err)
{
    struct history history = {0};
    TRY(txn_lock(txn, location, err));
    ks_status status = history_read(&history, txn, location, err);
    for (size_t i = 0; status == KS_OK && i < history.count; i++) {
        const struct entry *entry = &history.entries[i], *label = history_label(&history, entry);
        bool arrived;
        status = has_arrived(move, txn, entry, save, &arrived, err);
        if (status == KS_OK && arrived)
            status = txn_remove(txn, location, entry->name.text, err);
        if (status == KS_OK && arrived && label)
            status = txn_remove(txn, location, label->name.text, err);
    }
    history_free(&history);
    return status == KS_OK ? txn_commit(txn, err) : status;
}

static ks_status clear_histories(const struct move *move, ks_call *call, ks_span save,
                                 ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < move->from->location_count; i++) {
        const struct location *location = &move->from->locations[i];
        bool has_entries = i == 0;
        for (size_t j = 0; j < move->history.count; j++)
            has_entries |= move->history.entries[j].location == location;
        struct txn txn = {call};
        if (has_entries && !former_is_shared(move->from, location))
            status = clear_history(move, &txn, location, save, err);
        txn_end(&txn);
    }
    return wiring_error(move->from, status, err);
}

/* A reload would forget a value that the game has yet to store. */
static ks_status check_saved(ks_slot *slot, ks_error **err)
{
    ks_call call;
    TRY(slot_enter(slot, &call, err));
    return slot_leave(slot, &call, error_share(&call.error, slot->current.unsaved.cause), err);
}

/* A save that was changed, recovered or rolled back is stored again first, with the usual pins. */
static ks_status prepare(ks_slot *from, ks_slot *to, ks_error **err)
{
    if (from->host != to->host)
        return ks_error_set(err, KS_MISUSE, NULL, "a move needs two slots of one context");
    if (!strcmp(text_of(from->wiring.locations->address), text_of(to->wiring.locations->address)))
        return ks_error_set(err, KS_MISUSE, NULL, "a save cannot be moved to its own slot");
    TRY(check_saved(from, err));
    TRY(check_saved(to, err));
    TRY(ks_slot_reload(to, NULL) == KS_NO_MEMORY ? error_no_memory(err) : KS_OK);
    if (to->shown.save.state != KS_STATE_MISSING && to->shown.save.content.exists)
        return not_free(&to->wiring, err);
    TRY(ks_slot_reload(from, err));
    if (from->shown.save.pin || from->shown.save.rollback)
        TRY(request_run(request_new(CHANGE_TAG, propose_tagged, &from, 1), err));
    if (from->shown.save.state == KS_STATE_LOADED)
        return KS_OK;
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save to move",
                           from->wiring.slot.text);
}

static ks_status run_move(struct move *move, ks_slot *from, ks_slot *to, struct content moved,
                          ks_error **err)
{
    ks_call call;
    struct txn txn = {&call};
    move->is_verbatim = loads_verbatim(from, to, blob_span(moved.bytes));
    TRY(slot_enter(from, &call, err));
    ks_status status = pack(move, &call, &call.error);
    if (status == KS_OK)
        status = arrive(move, &txn, &call.error);
    txn_end(&txn);
    TRY(slot_leave(from, &call, status, err));

    TRY(ks_slot_reload(to, err));
    TRY(request_replace(from, propose_leaving, &moved, err));
    TRY(slot_enter(from, &call, err));
    return slot_leave(from, &call,
                      clear_histories(move, &call, blob_span(moved.bytes), &call.error), err);
}

ks_status ks_slot_move(ks_slot *from, ks_slot *to, ks_error **err)
{
    struct save source = {0};
    TRY(prepare(from, to, err));
    save_assign(&source, &from->shown.save);
    struct move move = {&from->wiring, &to->wiring, &source};
    ks_status status = run_move(&move, from, to, source.content, err);
    move_free(&move);
    save_clear(&source);
    return status;
}
