/* A save's earlier bytes: listing them, adding to them, and deciding which to let go. */
#include "store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A slot's budget for pins. In a store with a quota, they may fill only a part of it. */
enum { MOST_PINS = 100, MOST_PIN_BYTES = 512 * 1024 * 1024, PARTS_OF_QUOTA = 8 };
enum { MOST_DIGITS = 18 };

/* These are stored, so they never change. */
static const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_SAVE] = "save",         [CAUSE_ADOPTED] = "adopted",     [CAUSE_CONFLICT] = "conflict",
    [CAUSE_DAMAGED] = "damaged",   [CAUSE_HELD] = "held",           [CAUSE_IMPORT] = "import",
    [CAUSE_MIGRATED] = "migrated", [CAUSE_ORPHANED] = "orphaned",   [CAUSE_PRUNED] = "pruned",
    [CAUSE_REMOVE] = "remove",     [CAUSE_RECOVERED] = "recovered", [CAUSE_RESET] = "reset",
    [CAUSE_RESTORE] = "restore",   [CAUSE_UNSAVED] = "unsaved",
};

bool is_fresh_start(enum cause cause)
{
    return cause == CAUSE_RESET || cause == CAUSE_REMOVE;
}

ks_span entry_cause(const struct entry *entry)
{
    ks_span cause = ks_span_of(strchr(entry->name.text, '-') + 1);
    cause.size -= entry->is_sealed ? strlen(SEALED_SUFFIX) : 0;
    return cause;
}

static ks_status parse_entry(void *entries, const char *name, uint64_t size)
{
    size_t digits = strspn(name, "0123456789");
    if (digits == 0 || digits > MOST_DIGITS || name[digits] != '-' || strlen(name) > LONGEST_NAME)
        return KS_OK;
    struct entry entry = {.sequence = strtoull(name, NULL, 10), .size = size};
    snprintf(entry.name.text, sizeof entry.name.text, "%s", name);
    const char *last = strrchr(name + digits + 1, '-');
    entry.is_sealed = last && strcmp(last, SEALED_SUFFIX) == 0;
    ks_span spelt = entry_cause(&entry);
    for (enum cause cause = CAUSE_SAVE; cause < CAUSE_COUNT && !entry.cause; cause++)
        if (ks_span_compare(spelt, ks_span_of(cause_names[cause])) == 0)
            entry.cause = cause;
    return ks_buffer_append(entries, &entry, sizeof entry);
}

static int newest_first(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? 1 : -1;
    return strcmp(left->name.text, right->name.text);
}

ks_status history_read(struct history *history, struct txn *txn, const struct location *location,
                       ks_error **err)
{
    size_t first = history->count, size = first * sizeof *history->entries;
    ks_buffer entries = {(char *)history->entries, size, size};
    ks_status status = txn_list(txn, location, parse_entry, &entries, err);
    history->entries = (struct entry *)(void *)entries.data;
    if (status != KS_OK || entries.size == size)
        return status;

    history->count = entries.size / sizeof *history->entries;
    for (size_t i = first; i < history->count; i++)
        history->entries[i].location = location;
    qsort(history->entries + first, history->count - first, sizeof *history->entries, newest_first);
    return KS_OK;
}

/* The state of one history_keep(). */
struct keeper {
    struct txn *txn;
    const struct location *location;
    struct entry *entries; /* Those at the location, newest first. */
    size_t count;
    uint64_t last_sequence;
    enum cause last_cause; /* CAUSE_COUNT while there is no entry. */
    size_t added[CAUSE_COUNT];
    uint64_t added_pin_bytes;
};

static ks_status add_entry(struct keeper *keeper, const struct addition *addition, ks_error **err)
{
    struct name entry;
    snprintf(entry.text, sizeof entry.text, "%06" PRIu64 "-%s", ++keeper->last_sequence,
             cause_names[addition->cause]);
    ks_span bytes = blob_span(addition->content.bytes);
    keeper->last_cause = addition->cause;
    keeper->added[addition->cause]++;
    keeper->added_pin_bytes += addition->cause == CAUSE_SAVE ? 0 : bytes.size;
    if (addition->content.exists && addition->is_the_save)
        return txn_copy(keeper->txn, keeper->location, entry.text, err);
    return txn_put(keeper->txn, keeper->location, entry.text, bytes, err);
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

static ks_status add(struct keeper *keeper, const struct addition *addition, ks_error **err)
{
    /* A write that died half way may have kept these bytes already. */
    bool identical = false;
    if (keeper->count > 0 && keeper->entries->sequence == keeper->last_sequence)
        TRY(is_identical(keeper, addition, keeper->entries, &identical, err));
    if (identical)
        return KS_OK;

    TRY(add_entry(keeper, addition, err));
    for (size_t i = 0; addition->cause != CAUSE_SAVE && i < keeper->count; i++) {
        TRY(is_identical(keeper, addition, &keeper->entries[i], &identical, err));
        if (identical)
            TRY(drop_entry(keeper, &keeper->entries[i], err));
    }
    return KS_OK;
}

static ks_status trim_saves(struct keeper *keeper, uint32_t saves_kept, ks_error **err)
{
    size_t saves = keeper->added[CAUSE_SAVE];
    for (size_t i = 0; saves > 0 && i < keeper->count; i++)
        if (keeper->entries[i].cause == CAUSE_SAVE && ++saves > saves_kept)
            TRY(drop_entry(keeper, &keeper->entries[i], err));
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
        if (entry->cause <= CAUSE_SAVE || entry->is_surplus)
            continue;
        bytes += entry->size;
        if (++counts[entry->cause] == 2)
            second_oldest[entry->cause] = entry;
    }

    enum cause commonest = CAUSE_NONE;
    for (enum cause cause = CAUSE_SAVE + 1; cause < CAUSE_COUNT; cause++) {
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

ks_status history_keep(struct txn *txn, const struct location *location, struct history *history,
                       const struct addition *additions, size_t count, uint32_t saves_kept,
                       ks_error **err)
{
    struct keeper keeper = {txn, location, history->entries, .last_cause = CAUSE_COUNT};
    if (history->count > 0) {
        keeper.last_sequence = history->entries->sequence;
        keeper.last_cause = history->entries->cause;
    }
    while (keeper.count < history->count && history->entries[keeper.count].location == location)
        keeper.count++;

    for (const struct addition *addition = additions; addition < additions + count; addition++) {
        if (addition->content.exists)
            TRY(add(&keeper, addition, err));
        /* With nothing to keep, an empty entry still tells recovery where to stop. */
        else if (is_fresh_start(addition->cause) && keeper.last_cause != CAUSE_COUNT &&
                 keeper.last_cause != addition->cause)
            TRY(add_entry(&keeper, addition, err));
    }
    TRY(trim_saves(&keeper, saves_kept, err));
    return trim_pins(&keeper, err);
}

ks_status history_pin(struct txn *txn, const struct location *location, enum cause cause,
                      ks_error **err)
{
    struct history history = {0};
    struct addition pin = {cause, {.exists = true}, .is_the_save = true};
    ks_status status = history_read(&history, txn, location, err);
    if (status == KS_OK)
        status = history_keep(txn, location, &history, &pin, 1, 0, err);
    free(history.entries);
    return status;
}

ks_status history_unmark(const struct location *location, ks_call *call, const char *mark,
                         ks_error **err)
{
    struct txn txn = {call};
    bool exists;
    TRY(txn_exists(&txn, location, mark, &exists, err));
    if (!exists)
        return KS_OK;
    ks_status status = txn_lock(&txn, location, err);
    if (status == KS_OK)
        status = txn_remove(&txn, location, mark, err);
    if (status == KS_OK)
        status = txn_commit(&txn, err);
    txn_end(&txn);
    return status;
}
