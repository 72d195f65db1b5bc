/*
 * Adding to a history, and deciding what it lets go.
 *
 * Each write leaves a second copy of its own bytes as the newest CAUSE_SAVE entry. The next write
 * finds the backup of what it replaces already there, so a save is written twice and no more.
 */
#include "store.h"

#include <string.h>

/* A slot's budget for pins. In a store with a quota, they may fill only a part of it. */
enum { MOST_PINS = 100, MOST_PIN_BYTES = 512 * 1024 * 1024, PARTS_OF_QUOTA = 8 };

/*
 * A spread backup is at most this many times as old as the next newer one. Ages are counted in
 * sequence numbers, which pins use up too, so this is half of what the manual promises.
 */
enum { WIDEST_GAP = 4 };

/* Machines part where one of them is launched, so a merge most often needs one of these. */
enum { MOST_BASES = 8 };

bool is_fresh_start(enum cause cause)
{
    return cause == CAUSE_RESET || cause == CAUSE_REMOVE || cause == CAUSE_IMPORT;
}

/* The state of one history_keep(). */
struct keeper {
    struct txn *txn;
    const struct location *location;
    const struct history *history;
    struct entry *entries; /* Those at the location, newest first. */
    size_t count;
    struct entry *old_copy; /* The second copy that is to go, until its removal is staged. */
    uint64_t last_sequence;
    uint64_t new_base;     /* The sequence of the base that this change adds, or 0. */
    enum cause last_cause; /* CAUSE_COUNT while there is no entry. */
    size_t added[CAUSE_COUNT];
    uint64_t added_pin_bytes;
};

/* An older release may have purged a pin, and left the label that bore its number. */
static ks_status add_label(struct keeper *keeper, const struct addition *pin, ks_error **err)
{
    struct entry entry = {keeper->location, .cause = CAUSE_PIN, .sequence = keeper->last_sequence};
    const struct entry *stale = history_label(keeper->history, &entry);
    struct name name = note_name(NOTE_LABEL, entry.sequence, pin->label_is_sealed);
    if (stale && (!pin->label.data || stale->is_sealed != pin->label_is_sealed))
        TRY(txn_remove(keeper->txn, keeper->location, stale->name.text, err));
    return pin->label.data ? txn_put(keeper->txn, keeper->location, name.text, pin->label, err)
                           : KS_OK;
}

static ks_status add_entry(struct keeper *keeper, const struct addition *addition, ks_error **err)
{
    struct name name = entry_name(++keeper->last_sequence, cause_name(addition->cause), false);
    ks_span bytes = blob_span(addition->content.bytes);
    keeper->last_cause = addition->cause;
    keeper->added[addition->cause]++;
    keeper->added_pin_bytes += addition->cause > CAUSE_PIN ? bytes.size : 0;
    if (keeper->old_copy && strcmp(keeper->old_copy->name.text, name.text) == 0)
        keeper->old_copy = NULL;
    if (addition->cause == CAUSE_PIN)
        TRY(add_label(keeper, addition, err));
    if (addition->content.exists && addition->is_the_save)
        return txn_copy(keeper->txn, keeper->location, name.text, err);
    return txn_put(keeper->txn, keeper->location, name.text, bytes, err);
}

static ks_status drop_entry(struct keeper *keeper, struct entry *entry, ks_error **err)
{
    entry->is_surplus = true;
    return txn_remove(keeper->txn, keeper->location, entry->name.text, err);
}

static ks_status is_identical(struct keeper *keeper, const struct addition *addition,
                              const struct entry *entry, bool *identical, ks_error **err)
{
    ks_span bytes = blob_span(addition->content.bytes);
    *identical = false;
    if (!addition->content.bytes || entry->cause != addition->cause || entry->size != bytes.size)
        return KS_OK;
    return txn_holds(keeper->txn, keeper->location, entry->name.text, bytes, identical, err);
}

/* Identical pins merge, unless the game asked for each. */
static ks_status add_pin(struct keeper *keeper, const struct addition *pin, ks_error **err)
{
    /* A write that died half way may have kept these bytes already. */
    bool identical = false;
    if (keeper->count > 0 && keeper->entries->sequence == keeper->last_sequence)
        TRY(is_identical(keeper, pin, keeper->entries, &identical, err));
    if (identical)
        return KS_OK;

    TRY(add_entry(keeper, pin, err));
    for (size_t i = 0; i < keeper->count; i++) {
        TRY(is_identical(keeper, pin, &keeper->entries[i], &identical, err));
        if (identical)
            TRY(drop_entry(keeper, &keeper->entries[i], err));
    }
    return KS_OK;
}

/* With nothing to keep, an empty entry still tells recovery where to stop. */
static bool needs_empty_entry(const struct keeper *keeper, enum cause cause)
{
    enum cause last = keeper->last_cause;
    return is_fresh_start(cause) && last != CAUSE_COUNT && last != cause &&
           !(cause == CAUSE_IMPORT && is_fresh_start(last));
}

static ks_status add(struct keeper *keeper, const struct addition *addition, ks_error **err)
{
    if (addition->content.exists && addition->cause > CAUSE_PIN)
        return add_pin(keeper, addition, err);
    if (addition->content.exists || needs_empty_entry(keeper, addition->cause))
        return add_entry(keeper, addition, err);
    return KS_OK;
}

/* Whether one of the base notes that are to stay is for `entry`. */
static bool is_base(const struct keeper *keeper, const struct entry *entry)
{
    size_t kept = keeper->new_base > 0;
    for (size_t i = 0; i < keeper->history->note_count && kept < MOST_BASES; i++) {
        const struct entry *note = &keeper->history->notes[i];
        kept += note->note == NOTE_BASE;
        if (note->note == NOTE_BASE && note->sequence == entry->sequence)
            return true;
    }
    return entry->sequence == keeper->new_base;
}

/* The replaced save is the entry just before the new second copy. */
static ks_status add_base(struct keeper *keeper, ks_error **err)
{
    uint64_t sequence = keeper->last_sequence - 1;
    if (sequence == 0 || history_note(keeper->history, NOTE_BASE) >= sequence)
        return KS_OK;
    keeper->new_base = sequence;
    size_t kept = 1;
    for (size_t i = 0; i < keeper->history->note_count; i++) {
        const struct entry *note = &keeper->history->notes[i];
        if (note->note == NOTE_BASE && note->location == keeper->location && ++kept > MOST_BASES)
            TRY(txn_remove(keeper->txn, keeper->location, note->name.text, err));
    }
    struct name name = note_name(NOTE_BASE, sequence, false);
    return txn_put(keeper->txn, keeper->location, name.text, ks_span_of(""), err);
}

/* The next backup after `entries[index]`; NULL if that is the oldest. */
static const struct entry *older_backup(const struct keeper *keeper, size_t index)
{
    while (++index < keeper->count)
        if (keeper->entries[index].cause == CAUSE_SAVE)
            return &keeper->entries[index];
    return NULL;
}

/*
 * Beyond the newest few, a backup goes once its neighbours are close enough in age to do without
 * it. Two ages only come closer as both grow, so a gap that is narrow enough stays so.
 */
static ks_status trim_saves(struct keeper *keeper, struct retention retention, ks_error **err)
{
    size_t kept = keeper->added[CAUSE_SAVE] - 1; /* The second copy is not one of the `newest`. */
    uint64_t newer_age = kept;
    for (size_t i = 0; i < keeper->count; i++) {
        struct entry *entry = &keeper->entries[i];
        if (entry->cause != CAUSE_SAVE || entry->is_surplus)
            continue;
        const struct entry *older = older_backup(keeper, i);
        bool is_needed =
            !older || keeper->last_sequence - older->sequence > WIDEST_GAP * (newer_age + 1);
        if (kept++ < retention.newest || (retention.spreads && is_needed) || is_base(keeper, entry))
            newer_age = keeper->last_sequence - entry->sequence;
        else
            TRY(drop_entry(keeper, entry, err));
    }
    return KS_OK;
}

/*
 * The pin that must go, if the budget is spent: the oldest but one of the commonest cause. So each
 * cause keeps its oldest and its newest, and a flood of one never pushes out the others.
 */
static struct entry *surplus_pin(const struct keeper *keeper)
{
    const ks_backend_quota *quota =
        instance_extension(&keeper->location->store->instance, KS_EXTENSION_QUOTA);
    size_t counts[CAUSE_COUNT] = {0}, pins = 0;
    struct entry *second_oldest[CAUSE_COUNT] = {0};
    uint64_t bytes = keeper->added_pin_bytes;
    for (size_t i = keeper->count; i-- > 0;) {
        struct entry *entry = &keeper->entries[i];
        if (entry->cause <= CAUSE_PIN || entry->is_surplus)
            continue;
        bytes += entry->size;
        if (++counts[entry->cause] == 2)
            second_oldest[entry->cause] = entry;
    }

    enum cause commonest = CAUSE_NONE;
    for (enum cause cause = CAUSE_PIN + 1; cause < CAUSE_COUNT; cause++) {
        counts[cause] += keeper->added[cause];
        pins += counts[cause];
        if (counts[cause] > 2 && counts[cause] > counts[commonest])
            commonest = cause;
    }
    bool is_spent = pins > MOST_PINS || bytes > MOST_PIN_BYTES ||
                    (quota && bytes > quota->bytes / PARTS_OF_QUOTA);
    return is_spent ? second_oldest[commonest] : NULL;
}

static ks_status trim_pins(struct keeper *keeper, ks_error **err)
{
    for (struct entry *entry; keeper->added_pin_bytes > 0 && (entry = surplus_pin(keeper));) {
        TRY(drop_entry(keeper, entry, err));
        TRY(ks_call_warn_at(keeper->txn->call, NULL,
                            "\"%s\" has more pins than its budget allows, so %s is let go",
                            text_of(keeper->location->name), entry->name.text));
    }
    return KS_OK;
}

/* Whether the change keeps nothing but the replaced save, as an ordinary backup. */
static bool is_ordinary(const struct history_change *change)
{
    bool has_backup = false;
    for (size_t i = 0; i < change->count; i++) {
        const struct addition *addition = &change->additions[i];
        if (addition->content.exists && addition->cause != CAUSE_SAVE)
            return false;
        has_backup |= addition->content.exists;
    }
    return has_backup;
}

/*
 * Whatever takes the place of the second copy takes its number too, if that is the last. A copy at
 * a former location is not this transaction's to remove.
 */
static void retire_copy(struct keeper *keeper, struct entry *copy)
{
    keeper->old_copy = copy->location == keeper->location ? copy : NULL;
    copy->is_surplus = true;
    if (copy == keeper->entries && copy->sequence > 0 &&
        (keeper->history->count == 1 || copy[1].sequence < copy->sequence))
        keeper->last_sequence--;
}

static ks_status add_all(struct keeper *keeper, const struct history_change *change,
                         struct entry *copy, ks_error **err)
{
    bool is_backed_up = copy && keeper->count > 0 && copy == keeper->entries && is_ordinary(change);
    if (is_backed_up && content_equal(change->copy, change->replaced))
        return KS_OK;
    if (copy && !is_backed_up)
        retire_copy(keeper, copy);
    for (size_t i = 0; !is_backed_up && i < change->count; i++)
        TRY(add(keeper, &change->additions[i], err));
    TRY(add(keeper, &(struct addition){CAUSE_SAVE, change->copy}, err));
    return keeper->old_copy ? drop_entry(keeper, keeper->old_copy, err) : KS_OK;
}

ks_status history_keep(struct txn *txn, const struct location *location, struct history *history,
                       const struct history_change *change, ks_error **err)
{
    struct keeper keeper = {txn, location, history, history->entries, .last_cause = CAUSE_COUNT};
    if (history->count > 0) {
        keeper.last_sequence = history->entries->sequence;
        keeper.last_cause = history->entries->cause;
    }
    while (keeper.count < history->count && history->entries[keeper.count].location == location)
        keeper.count++;

    struct entry *copy = NULL;
    if (history->count > 0)
        TRY(history_find_copy(history, txn, history->entries->location, change->replaced, &copy,
                              err));
    TRY(add_all(&keeper, change, copy, err));
    if (change->keeps_base && keeper.added[CAUSE_SAVE] > 0)
        TRY(add_base(&keeper, err));
    /* A write that only exchanges one second copy for another costs no backup. */
    size_t exchanged = copy && copy->is_surplus;
    if (keeper.added[CAUSE_SAVE] > exchanged)
        TRY(trim_saves(&keeper, change->retention, err));
    return trim_pins(&keeper, err);
}

ks_status history_pin(struct txn *txn, const struct location *location, enum cause cause,
                      ks_error **err)
{
    struct history history = {0};
    struct addition pin = {cause, {.exists = true}, .is_the_save = true};
    ks_status status = history_read(&history, txn, location, err);
    if (status == KS_OK)
        status = history_keep(txn, location, &history, &(struct history_change){&pin, 1}, err);
    history_free(&history);
    return status;
}
