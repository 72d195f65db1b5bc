/* What a write puts in history: pins, the save that it replaces, and a second copy of its own. */
#include "sync.h"

#include "platform/platform.h"

/* Whether the write begins a run, in a slot whose schema could merge from what it replaces. */
static bool keeps_base(const struct draft *draft)
{
    const struct wiring *wiring = draft->wiring;
    return draft->place == 1 && draft->stored.state == KS_STATE_LOADED && wiring->merge &&
           wiring->merge->has_rules(wiring->schema.self);
}

/* What the write is about to replace, and why that is to be kept. With no cause, it is not. */
static struct addition replaced_save(const struct draft *draft, bool keeps_backups)
{
    const struct save *stored = &draft->stored;
    if (draft->intent == DRAFT_ONLY_PINS)
        return draft->kept;
    struct addition old = {
        .cause = draft->pin ? draft->pin : stored->pin,
        .is_the_save = stored->location == draft->wiring->locations,
    };
    if (!old.cause && keeps_backups && (!draft->needs_no_backup || keeps_base(draft)))
        old.cause = CAUSE_SAVE;
    /* A blank file holds nothing to keep, and bytes elsewhere that cannot be read stay there. */
    if (old.cause && stored->state != KS_STATE_MISSING &&
        (old.is_the_save || stored->content.bytes))
        old.content = stored->content;
    return old;
}

/* Whatever ruined the save may have ruined its second copy. Move *last to a backup that is not. */
static ks_status pass_over_damage(const struct wiring *wiring, struct txn *txn,
                                  const struct history *history, const struct entry **last)
{
    const struct entry *end = history->entries + history->count;
    struct backup backup = {0};
    ks_value *warnings = ks_value_retain(txn->call->warnings);
    ks_status status = KS_DAMAGED;
    for (const struct entry *entry = *last;
         status == KS_DAMAGED && entry < end && !is_fresh_start(entry->cause); entry++)
        if (entry->cause == CAUSE_SAVE &&
            (status = entry_load(wiring, txn, entry, &backup, NULL)) != KS_DAMAGED)
            *last = entry;
    value_assign(&txn->call->warnings, warnings);
    ks_value_release(warnings);
    backup_clear(&backup);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* The last write must outlast the next autosaves, unless the stored save has all that it had. */
static ks_status read_last_write(struct write *write, struct draft *draft,
                                 const struct history *history, enum cause *cause, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    const struct entry *last = history_last_write(history);
    *cause = CAUSE_ORPHANED;
    content_assign(&draft->last_write, (struct content){0});
    if (draft->intent == DRAFT_ONLY_PINS)
        return KS_OK;
    if (save_has_value(&draft->stored)) {
        struct rollback rollback;
        ks_status status =
            rollback_find(wiring, &write->txn, history, &draft->stored, &rollback, err);
        bool has_room = write->keeping == KEEP_BACKUPS;
        *cause = rollback.cause;
        last = *cause == CAUSE_ROLLBACK || (*cause && has_room) ? rollback.entry : NULL;
        rollback_clear(&rollback);
        TRY(status == KS_UNAVAILABLE && !has_room ? error_clear(err) : status);
    } else if (last) {
        TRY(pass_over_damage(wiring, &write->txn, history, &last));
    }
    if (!last || last->is_sealed || last->location != wiring->locations)
        return KS_OK;
    ks_status status = txn_read(&write->txn, last->location, last->name.text, wiring->max_stored,
                                NULL, &draft->last_write, err);
    draft->last_write.exists = draft->last_write.bytes;
    return status == KS_DAMAGED || status == KS_TOO_LARGE ? error_clear(err) : status;
}

/* Where the slot has just moved, its entries are numbered on from those that it had before. */
static ks_status read_history(struct txn *txn, const struct wiring *wiring, struct history *history,
                              ks_error **err)
{
    TRY(history_read(history, txn, wiring->locations, err));
    for (size_t i = 1; history->count == 0 && i < wiring->location_count; i++)
        if (history_read(history, txn, &wiring->locations[i], NULL) == KS_NO_MEMORY)
            return KS_NO_MEMORY;
    return KS_OK;
}

static ks_status keep_entries(struct write *write, struct draft *draft, struct history *history,
                              struct addition replaced, bool keeps_backups, ks_error **err)
{
    bool replaces = draft->intent != DRAFT_ONLY_PINS;
    enum cause cause;
    TRY(read_last_write(write, draft, history, &cause, err));
    const struct addition additions[] = {
        {cause, draft->last_write},
        {CAUSE_COPY, draft->other},
        {CAUSE_RECOVERED, replaces ? draft->stored.backup : (struct content){0}},
        {CAUSE_HELD, draft->state->lost},
        replaced,
    };
    struct history_change change = {additions, COUNT(additions),
                                    .retention = draft->wiring->retention};
    if (replaces && (replaced.cause || keeps_backups))
        change.replaced = draft->stored.content;
    if (draft->intent == DRAFT_PUTS && keeps_backups)
        change.copy = draft->next.content;
    change.keeps_base = change.copy.exists && keeps_base(draft);
    return history_keep(&write->txn, draft->wiring->locations, history, &change, err);
}

static ks_status note_order(struct txn *txn, const struct draft *draft,
                            const struct history *history, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    uint64_t order = order_of(draft->next.meta);
    bool is_due = draft->intent == DRAFT_PUTS && order_is_noted(wiring);
    if (is_due && wiring->notes_order && draft->keeps_time)
        TRY(history_order(history, txn, wiring->max_stored, &order, err));
    else if (is_due && wiring->notes_order)
        order = order_next(wiring->stores, (uint64_t)clock_unix_ms());
    struct name name =
        is_due ? order_note_name(order, blob_span(draft->next.content.bytes), draft->next.meta)
               : (struct name){""};
    return history_set_note(txn, wiring->locations, history, NOTE_ORDER, name, err);
}

static ks_status keep_notes(struct txn *txn, const struct draft *draft,
                            const struct history *history, ks_error **err)
{
    TRY(note_order(txn, draft, history, err));
    if (draft->keeps_time)
        return KS_OK;
    struct name name =
        draft->restored ? note_name(NOTE_RESTORED, draft->restored, false) : (struct name){""};
    return history_set_note(txn, draft->wiring->locations, history, NOTE_RESTORED, name, err);
}

bool draft_keeps(const struct draft *draft, enum keeping what)
{
    const struct wiring *wiring = draft->wiring;
    bool is_wanted = what == KEEP_BACKUPS ? wiring->retention.newest > 0
                                          : order_is_noted(wiring) || draft->restored;
    return draft->intent == DRAFT_PUTS && is_wanted;
}

ks_status keep_history(struct write *write, struct draft *draft, ks_error **err)
{
    bool keeps_backups = write->keeping >= KEEP_BACKUPS && draft_keeps(draft, KEEP_BACKUPS);
    bool keeps_notes = write->keeping >= KEEP_NOTES && draft_keeps(draft, KEEP_NOTES);
    struct addition replaced = replaced_save(draft, keeps_backups);
    draft->has_pinned =
        replaced.cause > CAUSE_SAVE || draft->state->lost.exists || draft->other.exists;
    bool needs_history = draft->has_pinned || keeps_backups || keeps_notes;
    /* The last write may need a pin too, but only the history can say. */
    bool may_pin = draft_keeps(draft, KEEP_BACKUPS);
    if (!needs_history && !may_pin)
        return KS_OK;

    struct history history = {0};
    ks_status status = read_history(&write->txn, draft->wiring, &history, err);
    if (status == KS_UNAVAILABLE && !needs_history)
        status = error_clear(err);
    if (status == KS_OK && (draft->has_pinned || may_pin))
        status = keep_entries(write, draft, &history, replaced, keeps_backups, err);
    if (status == KS_OK && draft->intent != DRAFT_ONLY_PINS && write->keeping >= KEEP_NOTES)
        status = keep_notes(&write->txn, draft, &history, err);
    history_free(&history);
    return format_error(draft->wiring->formats, write->step, status, err);
}
