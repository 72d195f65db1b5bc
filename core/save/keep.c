/* What a write puts in history: pins, the save that it replaces, and a second copy of its own. */
#include "save.h"

#include "platform/platform.h"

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
    if (!old.cause && keeps_backups && !draft->needs_no_backup)
        old.cause = CAUSE_SAVE;
    /* A blank file holds nothing to keep, and bytes elsewhere that cannot be read stay there. */
    if (old.cause && stored->state != KS_STATE_MISSING &&
        (old.is_the_save || stored->content.bytes))
        old.content = stored->content;
    return old;
}

/* The last backup of a save that has vanished or does not load must outlast the next autosaves. */
static ks_status read_orphan(struct txn *txn, const struct draft *draft,
                             const struct history *history, struct content *orphan, ks_error **err)
{
    content_assign(orphan, (struct content){0});
    if (save_has_value(&draft->stored) || draft->intent == DRAFT_ONLY_PINS || history->count == 0)
        return KS_OK;
    const struct entry *newest = history->entries, *end = newest + history->count;
    while (newest < end && (newest->cause == CAUSE_UNSAVED || newest->cause == CAUSE_HELD))
        newest++;
    if (newest == end || newest->cause != CAUSE_SAVE || newest->is_sealed ||
        newest->location != draft->wiring->locations)
        return KS_OK;
    ks_status status = txn_read(txn, newest->location, newest->name.text, draft->wiring->max_stored,
                                NULL, orphan, err);
    orphan->exists = orphan->bytes;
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
    TRY(read_orphan(&write->txn, draft, history, &draft->orphan, err));
    const struct addition additions[] = {
        {CAUSE_ORPHANED, draft->orphan},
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
    return history_keep(&write->txn, draft->wiring->locations, history, &change, err);
}

static ks_status note_order(struct txn *txn, const struct draft *draft,
                            const struct history *history, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    bool is_due = draft->intent == DRAFT_PUTS && wiring->notes_order;
    uint64_t order = 0;
    if (is_due && draft->keeps_time)
        TRY(history_order(history, txn, wiring->max_stored, &order, err));
    else if (is_due)
        order = order_next(wiring->stores, (uint64_t)clock_unix_ms());
    struct name name =
        order ? order_note_name(order, blob_span(draft->next.content.bytes)) : (struct name){""};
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
                                          : wiring->notes_order || draft->restored;
    return draft->intent == DRAFT_PUTS && is_wanted;
}

ks_status keep_history(struct write *write, struct draft *draft, ks_error **err)
{
    bool keeps_backups = write->keeping >= KEEP_BACKUPS && draft_keeps(draft, KEEP_BACKUPS);
    bool keeps_notes = write->keeping >= KEEP_NOTES && draft_keeps(draft, KEEP_NOTES);
    struct addition replaced = replaced_save(draft, keeps_backups);
    draft->has_pinned = replaced.cause > CAUSE_SAVE || draft->state->lost.exists;
    bool needs_history = draft->has_pinned || keeps_backups || keeps_notes;
    /* An orphan is a pin too, but only the history can say whether there is one. */
    bool may_have_orphan = draft_keeps(draft, KEEP_BACKUPS) && !save_has_value(&draft->stored);
    if (!needs_history && !may_have_orphan)
        return KS_OK;

    struct history history = {0};
    ks_status status = read_history(&write->txn, draft->wiring, &history, err);
    if (status == KS_UNAVAILABLE && !needs_history)
        status = error_clear(err);
    if (status == KS_OK && (draft->has_pinned || keeps_backups || may_have_orphan))
        status = keep_entries(write, draft, &history, replaced, keeps_backups, err);
    if (status == KS_OK && draft->intent != DRAFT_ONLY_PINS && write->keeping >= KEEP_NOTES)
        status = keep_notes(&write->txn, draft, &history, err);
    history_free(&history);
    return format_error(draft->wiring->formats, write->step, status, err);
}
