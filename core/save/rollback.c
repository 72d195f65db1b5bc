/*
 * Noticing that a sync client has put an older save, or a diverged one, in place of ours. The
 * witnesses are in the history, which is not synced: the second copy of this machine's last write,
 * and the note that has its checksum.
 */
#include "sync.h"

#include "value/lineage.h"

void rollback_clear(struct rollback *rollback)
{
    value_assign(&rollback->meta, NULL);
}

/* One slot's stored save, set against its history. */
struct inquiry {
    const struct wiring *wiring;
    struct txn *txn;
    const struct history *history;
    const struct save *stored;
    bool is_noted;
    size_t notes; /* A write that was cut short leaves two, as does a folder copied over ours. */
};

/* Of several notes, the stored save may have one and the last write another. */
static ks_status find_other_noted(const struct inquiry *inquiry, const struct entry **last,
                                  ks_error **err)
{
    const struct history *history = inquiry->history;
    *last = NULL;
    for (size_t i = 0; i < history->count && !*last; i++) {
        struct content copy = {0};
        ks_status status =
            history->entries[i].cause == CAUSE_SAVE
                ? entry_read(inquiry->wiring, inquiry->txn, &history->entries[i], &copy, err)
                : KS_MISSING;
        if (status == KS_OK && history_notes_save(history, copy) &&
            !content_equal(copy, inquiry->stored->content))
            *last = &history->entries[i];
        content_assign(&copy, (struct content){0});
        TRY(status == KS_UNAVAILABLE || status == KS_NO_MEMORY ? status : error_clear(err));
    }
    return KS_OK;
}

/* How far after `last` there is an entry with the stored save's very bytes; 0 if none is. */
static ks_status find_earlier(const struct inquiry *inquiry, const struct entry *last,
                              size_t *distance, ks_error **err)
{
    const struct entry *end = inquiry->history->entries + inquiry->history->count;
    ks_span bytes = blob_span(inquiry->stored->content.bytes);
    bool is_same = false;
    const struct entry *entry = last;
    while (!is_same && ++entry < end)
        if (entry->size == bytes.size)
            TRY(txn_holds(inquiry->txn, entry->location, entry->name.text, bytes, &is_same, err));
    *distance = is_same ? (size_t)(entry - last) : 0;
    return KS_OK;
}

/* A write adds its second copy before it replaces the save, and may have got no further. */
static enum cause judge_lineage(const struct inquiry *inquiry, const ks_value *meta)
{
    const ks_value *stored = inquiry->stored->meta;
    bool was_cut_short =
        inquiry->notes > 1 && ks_value_equal(ks_value_get(meta, "/ancestors/0"),
                                             ks_object_get(stored, "id"), KS_EQUAL_DEFAULT);
    if (was_cut_short)
        return inquiry->is_noted ? CAUSE_NONE : CAUSE_DISPLACED;
    return CAUSE_ROLLBACK;
}

/* With no ancestry, a save is known to be older if it was ours once, or counts fewer writes. */
static ks_status judge_bytes(const struct inquiry *inquiry, struct rollback *rollback,
                             ks_error **err)
{
    size_t distance;
    TRY(find_earlier(inquiry, rollback->entry, &distance, err));
    uint64_t generation = generation_of(inquiry->stored->meta);
    bool is_older = distance > 0 || (generation > 0 && generation <= generation_of(rollback->meta));
    bool was_cut_short = inquiry->notes > 1 && distance == 1;
    rollback->cause = is_older && !was_cut_short ? CAUSE_ROLLBACK : CAUSE_DISPLACED;
    return KS_OK;
}

/* Set *differs unless the last write has the stored save's value, or is beyond use. */
static ks_status compare_values(const struct inquiry *inquiry, struct rollback *rollback,
                                bool *differs, ks_error **err)
{
    struct backup backup = {0};
    ks_status status = entry_load(inquiry->wiring, inquiry->txn, rollback->entry, &backup, err);
    if (status == KS_OK)
        value_assign(&rollback->meta, inquiry->txn->call->meta);
    *differs = status != KS_DAMAGED && status != KS_MISSING &&
               !ks_value_equal(backup.value, inquiry->stored->value, KS_EQUAL_DEFAULT);
    backup_clear(&backup);
    bool is_unknown = status == KS_UNAVAILABLE || status == KS_BUSY || status == KS_NO_MEMORY;
    return is_unknown ? status : error_clear(err);
}

/* A filter may be set to remember no earlier write, which must not make every save a fork. */
static bool has_ancestry(const ks_value *meta)
{
    return ks_object_get(meta, "id") &&
           (ks_value_get(meta, "/ancestors/0") || ks_value_count(ks_object_get(meta, "runs")) ||
            generation_of(meta) <= 1);
}

static ks_status judge(const struct inquiry *inquiry, struct rollback *rollback, ks_error **err)
{
    const struct entry *last = rollback->entry;
    const ks_value *stored = inquiry->stored->meta;
    TRY(header_meta(inquiry->wiring, inquiry->txn, last->location, last->name.text,
                    &rollback->meta));
    if (lineage_holds(stored, rollback->meta))
        return KS_OK;
    bool differs;
    TRY(compare_values(inquiry, rollback, &differs, err));
    if (!differs || lineage_holds(stored, rollback->meta))
        return KS_OK;
    if (has_ancestry(stored) && has_ancestry(rollback->meta))
        rollback->cause = judge_lineage(inquiry, rollback->meta);
    else if (inquiry->notes > 0 && !inquiry->is_noted) /* Release 1.0 left only earlier saves. */
        return judge_bytes(inquiry, rollback, err);
    return KS_OK;
}

ks_status rollback_find(const struct wiring *wiring, struct txn *txn, const struct history *history,
                        const struct save *stored, struct rollback *rollback, ks_error **err)
{
    *rollback = (struct rollback){.entry = history_last_write(history)};
    if (!rollback->entry || rollback->entry->location != stored->location ||
        stored->state != KS_STATE_LOADED || wiring->retention.newest == 0)
        return KS_OK;
    struct inquiry inquiry = {wiring,
                              txn,
                              history,
                              stored,
                              history_notes_save(history, stored->content),
                              history_count_orders(history)};
    if (inquiry.is_noted && (inquiry.notes == 1 || !ks_object_get(stored->meta, "id")))
        return KS_OK;
    if (inquiry.is_noted)
        TRY(find_other_noted(&inquiry, &rollback->entry, err));

    /* What loading the last write warns of is not about the stored save. */
    ks_value *warnings = ks_value_retain(txn->call->warnings);
    ks_status status = rollback->entry ? judge(&inquiry, rollback, err) : KS_OK;
    value_assign(&txn->call->warnings, warnings);
    ks_value_release(warnings);
    return status;
}

ks_value *describe_conflict(const struct wiring *wiring, const char *where, const char *name,
                            uint64_t size, const ks_value *meta, const ks_value *stored_meta)
{
    ks_member members[] = {
        {"slot", ks_value_new_text(wiring->slot.text)},
        {where, ks_value_new_text(name)},
        {"lineage", ks_value_new_text(ks_lineage_name(ks_lineage_compare(meta, stored_meta)))},
        {"size", ks_value_new_u64(size)},
        {"meta", ks_value_retain(meta ? meta : wiring->no_meta)},
    };
    return ks_value_new_members(members, COUNT(members));
}

static ks_status report(const struct wiring *wiring, ks_call *call, const struct rollback *rollback,
                        struct save *save)
{
    const struct entry *last = rollback->entry;
    save->rollback =
        describe_conflict(wiring, "entry", last->name.text, last->size, rollback->meta, save->meta);
    if (!save->rollback)
        return KS_NO_MEMORY;
    bool has_diverged = ks_lineage_compare(rollback->meta, save->meta) == KS_LINEAGE_DIVERGED;
    return ks_call_warn_at(call, NULL,
                           "slot \"%s\": rollback: the save %s the one that this machine last "
                           "wrote, which is kept as %s",
                           wiring->slot.text, has_diverged ? "has diverged from" : "is older than",
                           last->name.text);
}

ks_status rollback_notice(const struct wiring *wiring, struct txn *txn, struct save *save)
{
    value_assign(&save->rollback, NULL);
    if (save->state != KS_STATE_LOADED || wiring->retention.newest == 0 || save->is_last_write)
        return KS_OK;
    struct history history = {0};
    struct rollback rollback = {0};
    ks_status status = history_read(&history, txn, save->location, NULL);
    if (status == KS_OK)
        status = rollback_find(wiring, txn, &history, save, &rollback, NULL);

    /* A reader takes no lock, so the later write may just have been made by another program. */
    bool is_still_stored = false;
    if (status == KS_OK && rollback.cause == CAUSE_ROLLBACK)
        status = txn_holds(txn, save->location, NULL, blob_span(save->content.bytes),
                           &is_still_stored, NULL);
    if (is_still_stored)
        status = report(wiring, txn->call, &rollback, save);
    rollback_clear(&rollback);
    history_free(&history);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static bool is_noted_by_id(const struct history *history, const ks_value *meta)
{
    for (size_t i = 0; i < history->note_count; i++)
        if (history->notes[i].note == NOTE_ORDER)
            return order_note_has_id(&history->notes[i], meta);
    return false;
}

/* Whether the save is seen to have all that this machine wrote, with nothing decoded. */
static bool is_plainly_current(const struct wiring *wiring, ks_call *call,
                               const struct history *history, const ks_value *header)
{
    const struct entry *last = history_last_write(history);
    if (!last || history_count_orders(history) > 1)
        return !last;
    struct txn none = {call};
    struct content save = {0};
    ks_value *stored = ks_value_retain(header), *written = NULL;
    if (!format_header(wiring->formats))
        txn_read(&none, last->location, NULL, wiring->max_stored, NULL, &save, NULL);
    else if (!stored)
        header_meta(wiring, &none, last->location, NULL, &stored);
    bool is_current =
        save.bytes ? history_notes_save(history, save) : is_noted_by_id(history, stored);
    if (!is_current &&
        header_meta(wiring, &none, last->location, last->name.text, &written) == KS_OK)
        is_current = lineage_holds(stored, written);
    ks_value_release(written);
    ks_value_release(stored);
    content_assign(&save, (struct content){0});
    return is_current;
}

ks_status rollback_look(const struct wiring *wiring, ks_call *call, const ks_value *header,
                        ks_value **rollback)
{
    struct txn none = {call};
    struct history history = {0};
    struct save save = {0};
    *rollback = NULL;
    if (wiring->retention.newest == 0)
        return KS_OK;
    ks_status status = history_read(&history, &none, wiring->locations, NULL);
    if (status == KS_OK && !is_plainly_current(wiring, call, &history, header)) {
        ks_value *warnings = ks_value_retain(call->warnings);
        status = load_save(wiring, &none, &(struct save){0}, &save);
        value_assign(&call->warnings, warnings);
        ks_value_release(warnings);
    }
    if (status == KS_OK)
        status = rollback_notice(wiring, &none, &save);
    *rollback = ks_value_retain(save.rollback);
    save_clear(&save);
    history_free(&history);
    return status == KS_NO_MEMORY ? status : KS_OK;
}
