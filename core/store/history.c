/* A save's history as storage holds it: the names of its entries and notes, and listing them. */
#include "store.h"

#include "portable/xxh64.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18 };

/* These are stored, so they never change. */
static const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_SAVE] = "save",           [CAUSE_PIN] = "pin",           [CAUSE_ADOPTED] = "adopted",
    [CAUSE_CONFLICT] = "conflict",   [CAUSE_DAMAGED] = "damaged",   [CAUSE_HELD] = "held",
    [CAUSE_IMPORT] = "import",       [CAUSE_INVALID] = "invalid",   [CAUSE_MIGRATED] = "migrated",
    [CAUSE_ORPHANED] = "orphaned",   [CAUSE_PRUNED] = "pruned",     [CAUSE_REMOVE] = "remove",
    [CAUSE_RECOVERED] = "recovered", [CAUSE_RESET] = "reset",       [CAUSE_RESTORE] = "restore",
    [CAUSE_UNSAVED] = "unsaved",     [CAUSE_COPY] = "copy",         [CAUSE_DISPLACED] = "displaced",
    [CAUSE_MERGE] = "merge",         [CAUSE_ROLLBACK] = "rollback",
};

static const char *const note_names[NOTE_COUNT] = {
    [NOTE_LABEL] = "label-",
    [NOTE_BASE] = "base-",
    [NOTE_ORDER] = "order-",
    [NOTE_RESTORED] = "restored-",
};

ks_span cause_name(enum cause cause)
{
    return ks_span_of(cause_names[cause]);
}

ks_span entry_cause(const struct entry *entry)
{
    ks_span cause = ks_span_of(strchr(entry->name.text, '-') + 1);
    cause.size -= entry->is_sealed ? strlen(SEALED_SUFFIX) : 0;
    return cause;
}

struct name entry_name(uint64_t sequence, ks_span cause, bool is_sealed)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%06" PRIu64 "-%.*s%s", sequence, (int)cause.size,
             cause.data, is_sealed ? SEALED_SUFFIX : "");
    return name;
}

struct name note_name(enum note note, uint64_t number, bool is_sealed)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%06" PRIu64 "%s", note_names[note], number,
             is_sealed ? SEALED_SUFFIX : "");
    return name;
}

static struct name with_checksum(struct name name, ks_span bytes)
{
    size_t length = strlen(name.text);
    snprintf(name.text + length, sizeof name.text - length, "-%016" PRIx64, xxh64(bytes));
    return name;
}

struct name order_note_name(uint64_t order, ks_span save, const ks_value *meta)
{
    const ks_value *id = ks_object_get(meta, "id");
    struct name name = with_checksum(note_name(NOTE_ORDER, order, false), save);
    return text_of(id) ? with_checksum(name, ks_value_span(id)) : name;
}

static bool order_note_is_for(const struct entry *note, ks_span save)
{
    struct name name = order_note_name(note->sequence, save, NULL);
    return strncmp(note->name.text, name.text, strlen(name.text)) == 0;
}

bool order_note_has_id(const struct entry *note, const ks_value *meta)
{
    const ks_value *id = ks_object_get(meta, "id");
    struct name end = with_checksum((struct name){""}, ks_value_span(id));
    return text_of(id) && strcmp(strrchr(note->name.text, '-'), end.text) == 0;
}

/* Read the number at `text`, and return what follows it; NULL if there is no number. */
static const char *parse_number(const char *text, uint64_t *number)
{
    size_t digits = strspn(text, "0123456789");
    *number = strtoull(text, NULL, 10);
    return digits > 0 && digits <= MOST_DIGITS ? text + digits : NULL;
}

static bool parse_entry(struct entry *entry)
{
    const char *rest = parse_number(entry->name.text, &entry->sequence);
    if (!rest || *rest != '-')
        return false;
    const char *last = strrchr(rest + 1, '-');
    entry->is_sealed = last && strcmp(last, SEALED_SUFFIX) == 0;
    for (enum cause cause = CAUSE_SAVE; cause < CAUSE_COUNT && !entry->cause; cause++)
        if (ks_span_compare(entry_cause(entry), cause_name(cause)) == 0)
            entry->cause = cause;
    return true;
}

static bool parse_note(struct entry *entry)
{
    for (entry->note = NOTE_LABEL; entry->note < NOTE_COUNT; entry->note++) {
        size_t length = strlen(note_names[entry->note]);
        if (strncmp(entry->name.text, note_names[entry->note], length) != 0)
            continue;
        const char *rest = parse_number(entry->name.text + length, &entry->sequence);
        entry->is_sealed = rest && strcmp(rest, SEALED_SUFFIX) == 0;
        return rest && (!*rest || *rest == '-');
    }
    return false;
}

struct reading {
    const struct location *location;
    ks_buffer entries;
    ks_buffer notes;
};

static ks_status parse(void *user, const char *name, uint64_t size)
{
    struct reading *reading = user;
    struct entry entry = {reading->location, .size = size};
    if (strlen(name) > LONGEST_NAME)
        return KS_OK;
    snprintf(entry.name.text, sizeof entry.name.text, "%s", name);
    if (parse_entry(&entry))
        return ks_buffer_append(&reading->entries, &entry, sizeof entry);
    return parse_note(&entry) ? ks_buffer_append(&reading->notes, &entry, sizeof entry) : KS_OK;
}

static int newest_first(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? 1 : -1;
    return strcmp(left->name.text, right->name.text);
}

static ks_buffer as_buffer(struct entry *entries, size_t count)
{
    return (ks_buffer){(char *)entries, count * sizeof *entries, count * sizeof *entries};
}

/* Take back the array that as_buffer() lent, and what was added to it if that is `whole`. */
static void take_back(ks_buffer buffer, bool whole, struct entry **entries, size_t *count)
{
    size_t added = whole ? buffer.size / sizeof **entries - *count : 0;
    *entries = (struct entry *)(void *)buffer.data;
    if (added > 0)
        qsort(*entries + *count, added, sizeof **entries, newest_first);
    *count += added;
}

ks_status history_read(struct history *history, struct txn *txn, const struct location *location,
                       ks_error **err)
{
    struct reading reading = {location, as_buffer(history->entries, history->count),
                              as_buffer(history->notes, history->note_count)};
    ks_status status = txn_list(txn, location, parse, &reading, err);
    take_back(reading.entries, status == KS_OK, &history->entries, &history->count);
    take_back(reading.notes, status == KS_OK, &history->notes, &history->note_count);
    return status;
}

void history_free(struct history *history)
{
    free(history->entries);
    free(history->notes);
    *history = (struct history){0};
}

uint64_t history_note(const struct history *history, enum note note)
{
    for (size_t i = 0; i < history->note_count; i++)
        if (history->notes[i].note == note)
            return history->notes[i].sequence;
    return 0;
}

const struct entry *history_label(const struct history *history, const struct entry *entry)
{
    for (size_t i = 0; entry->cause == CAUSE_PIN && i < history->note_count; i++) {
        const struct entry *note = &history->notes[i];
        if (note->note == NOTE_LABEL && note->sequence == entry->sequence &&
            note->location == entry->location)
            return note;
    }
    return NULL;
}

ks_status history_find_copy(const struct history *history, struct txn *txn,
                            const struct location *location, struct content save,
                            struct entry **copy, ks_error **err)
{
    size_t i = 0;
    while (i < history->count &&
           (history->entries[i].location != location || history->entries[i].cause != CAUSE_SAVE))
        i++;
    ks_span bytes = blob_span(save.bytes);
    bool is_copy = false;
    *copy = NULL;
    if (i < history->count && save.bytes && history->entries[i].size == bytes.size)
        TRY(txn_holds(txn, location, history->entries[i].name.text, bytes, &is_copy, err));
    *copy = is_copy ? &history->entries[i] : NULL;
    return KS_OK;
}

/* These can be added with no write. So can a sync client's copy of an entry, which has no cause. */
static bool leaves_save_alone(enum cause cause)
{
    return cause == CAUSE_PIN || cause == CAUSE_UNSAVED || cause == CAUSE_HELD ||
           cause == CAUSE_COPY || cause == CAUSE_NONE;
}

const struct entry *history_last_write(const struct history *history)
{
    size_t i = 0;
    while (i < history->count && leaves_save_alone(history->entries[i].cause))
        i++;
    return i < history->count && history->entries[i].cause == CAUSE_SAVE ? &history->entries[i]
                                                                         : NULL;
}

size_t history_count_orders(const struct history *history)
{
    size_t count = 0;
    for (size_t i = 0; i < history->note_count; i++)
        count += history->notes[i].note == NOTE_ORDER;
    return count;
}

bool history_notes_save(const struct history *history, struct content save)
{
    for (size_t i = 0; i < history->note_count; i++)
        if (history->notes[i].note == NOTE_ORDER &&
            order_note_is_for(&history->notes[i], blob_span(save.bytes)))
            return true;
    return false;
}

/*
 * A write adds its note before it replaces the save, and removes the old note afterwards. So after
 * a crash there are two, and only the save's bytes tell whether the write took place.
 */
ks_status history_order(const struct history *history, struct txn *txn, uint64_t limit,
                        uint64_t *order, ks_error **err)
{
    const struct entry *note = NULL;
    struct content save = {0};
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < history->note_count; i++) {
        const struct entry *older = &history->notes[i];
        if (older->note != NOTE_ORDER || (note && older->location != note->location))
            continue;
        if (note && !save.exists)
            status = txn_read(txn, note->location, NULL, limit, NULL, &save, err);
        if (note && order_note_is_for(note, blob_span(save.bytes)))
            break;
        note = older;
    }
    *order = note ? note->sequence : 0;
    content_assign(&save, (struct content){0});
    return status == KS_DAMAGED || status == KS_TOO_LARGE ? error_clear(err) : status;
}

ks_status history_set_note(struct txn *txn, const struct location *location,
                           const struct history *history, enum note note, struct name name,
                           ks_error **err)
{
    bool is_there = false;
    for (size_t i = 0; i < history->note_count; i++) {
        const struct entry *old = &history->notes[i];
        if (old->note != note || old->location != location)
            continue;
        if (strcmp(old->name.text, name.text) == 0)
            is_there = true;
        else
            TRY(txn_remove(txn, location, old->name.text, err));
    }
    if (is_there || !*name.text)
        return KS_OK;
    return txn_put(txn, location, name.text, ks_span_of(""), err);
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
