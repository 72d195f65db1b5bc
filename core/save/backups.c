/* A slot's history as saves: describing its entries, and finding and loading one. */
#include "save.h"

#include <keepsake/compare.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A former store that is out of reach must not hide the newer entries. */
ks_status backups_read(const struct wiring *wiring, struct txn *txn, struct history *history,
                       ks_error **err)
{
    for (size_t i = 0; i < wiring->location_count; i++) {
        ks_error *error = NULL;
        ks_status status = history_read(history, txn, &wiring->locations[i], &error);
        status = format_error(wiring->formats, KS_STEP_READ, status, &error);
        if (status != KS_OK && status != KS_NO_MEMORY && history->count > 0)
            status = ks_call_warn_at(txn->call, NULL, "%s; its history there is left out",
                                     ks_error_message(error));
        TRY(error_return(err, status, error));
    }
    return KS_OK;
}

/*
 * The name that a game knows an entry by. Numbering carries on when a slot moves, but an older
 * release may have written to the former location since, and then two entries could share a name.
 */
struct known_name {
    char text[sizeof "former-2147483647-" + LONGEST_NAME];
};

static struct known_name name_of(const struct wiring *wiring, const struct history *history,
                                 size_t index)
{
    const struct entry *entry = &history->entries[index];
    struct known_name name;
    snprintf(name.text, sizeof name.text, "%s", entry->name.text);
    for (const struct entry *newer = history->entries; newer->location != entry->location; newer++)
        if (newer->sequence == entry->sequence)
            snprintf(name.text, sizeof name.text, "former-%d-%s",
                     (int)(entry->location - wiring->locations), entry->name.text);
    return name;
}

void backup_clear(struct backup *backup)
{
    value_assign(&backup->value, NULL);
    content_assign(&backup->content, (struct content){0});
}

/* The present location's pins may have come from anywhere. */
static struct formats formats_of(const struct wiring *wiring, const struct entry *entry)
{
    struct formats formats = wiring_formats(wiring, entry->location);
    if (entry->location == wiring->locations && entry->cause != CAUSE_SAVE)
        formats.location = NULL;
    /* An adopted save was in one of the former formats. */
    if (entry->cause == CAUSE_ADOPTED && wiring->format_count > 1 && !formats.location)
        formats.first++;
    return formats;
}

ks_status entry_load(const struct wiring *wiring, struct txn *txn, const struct entry *entry,
                     struct backup *backup, ks_error **err)
{
    backup_clear(backup);
    backup->entry = entry->name;
    backup->sequence = entry->sequence;
    ks_status status = entry_read(wiring, txn, entry, &backup->content, err);
    TRY(format_error(wiring->formats, KS_STEP_READ, status, err));

    ks_span bytes = blob_span(backup->content.bytes);
    struct formats formats = formats_of(wiring, entry);
    status = load_file(wiring, formats, txn->call, bytes, &backup->value, NULL, err);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    /* The manifest may have changed since, making the wiring of that time a former one. */
    formats = wiring_formats(wiring, NULL);
    bool loads = wiring->format_count > 1 &&
                 load_file(wiring, formats, txn->call, bytes, &backup->value, NULL, NULL) == KS_OK;
    return loads ? error_clear(err) : status;
}

/* Describing */

ks_status entry_meta(const struct wiring *wiring, struct txn *txn, const struct entry *entry)
{
    ks_call *call = txn->call;
    TRY(header_meta(wiring, txn, entry->location, entry->name.text, &call->meta));
    if (call->meta)
        return KS_OK;
    bool may_have_meta = false;
    for (size_t i = 0; i < wiring->format_count; i++)
        may_have_meta |= format_stores(&wiring->formats[i], "time") ||
                         format_stores(&wiring->formats[i], "summary");
    struct backup backup = {0};
    ks_value *warnings = ks_value_retain(call->warnings);
    ks_status status = may_have_meta ? entry_load(wiring, txn, entry, &backup, NULL) : KS_MISSING;
    if (status != KS_OK)
        value_assign(&call->meta, wiring->no_meta);
    value_assign(&call->warnings, warnings);
    ks_value_release(warnings);
    backup_clear(&backup);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* A label that cannot be read, for want of a key say, does not hide its entry. */
static ks_status add_label(const struct wiring *wiring, ks_call *call, const struct entry *note,
                           ks_value **row)
{
    struct content text = {0};
    ks_status status = entry_read(wiring, &(struct txn){call}, note, &text, NULL);
    if (status == KS_OK)
        status = ks_object_put(row, "label", ks_value_new_text_mended(blob_span(text.bytes)));
    content_assign(&text, (struct content){0});
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status describe(const struct wiring *wiring, ks_call *call, const struct history *history,
                          size_t index, ks_value **row)
{
    const struct entry *entry = &history->entries[index], *label = history_label(history, entry);
    struct known_name name = name_of(wiring, history, index);
    ks_member members[] = {
        {"entry", ks_value_new_text(name.text)},
        {"sequence", ks_value_new_u64(entry->sequence)},
        {"cause", ks_value_new_text_span(entry_cause(entry))},
        {"pinned", ks_value_new_bool(entry->cause != CAUSE_SAVE)},
        {"size", ks_value_new_u64(entry->size)},
    };
    if (!(*row = ks_value_new_members(members, COUNT(members))))
        return KS_NO_MEMORY;
    if (label)
        TRY(add_label(wiring, call, label, row));
    TRY(entry_meta(wiring, &(struct txn){call}, entry));
    static const char *const shown[] = {"time", "summary"};
    for (size_t i = 0; i < COUNT(shown); i++)
        if (ks_object_get(call->meta, shown[i]))
            TRY(ks_object_put(row, shown[i], ks_value_retain(ks_object_get(call->meta, shown[i]))));
    return KS_OK;
}

/* While the save is as it was written, its second copy is no earlier save. */
static ks_status hide_copy(const struct wiring *wiring, ks_call *call,
                           const struct location *location, struct history *history)
{
    struct txn none = {call};
    struct content save = {0};
    struct entry *copy = NULL;
    ks_status status = txn_read(&none, location, NULL, wiring->max_stored, NULL, &save, NULL);
    if (status == KS_OK)
        status = history_find_copy(history, &none, location, save, &copy, NULL);
    if (copy)
        copy->is_surplus = true;
    content_assign(&save, (struct content){0});
    return status == KS_NO_MEMORY ? status : KS_OK;
}

ks_status backups_describe(const struct wiring *wiring, ks_call *call, ks_value **entries,
                           ks_error **err)
{
    struct history history = {0};
    *entries = ks_value_new_array();
    ks_status status =
        *entries ? backups_read(wiring, &(struct txn){call}, &history, err) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < history.count; i++) {
        const struct entry *entry = &history.entries[i];
        ks_value *row = NULL;
        if (i == 0 || entry->location != entry[-1].location)
            status = hide_copy(wiring, call, entry->location, &history);
        if (status == KS_OK && !entry->is_surplus)
            status = describe(wiring, call, &history, i, &row);
        if (status == KS_OK && row)
            status = ks_array_append(entries, ks_value_retain(row));
        ks_value_release(row);
    }
    if (status != KS_OK)
        value_assign(entries, NULL);
    history_free(&history);
    return status;
}

/* Finding one by name */

static ks_status find_entry(const struct wiring *wiring, struct txn *txn, const char *name,
                            struct history *history, size_t *index, ks_error **err)
{
    TRY(backups_read(wiring, txn, history, err));
    bool is_number = *name && name[strspn(name, "0123456789")] == '\0';
    for (*index = 0; *index < history->count; ++*index) {
        struct known_name known = name_of(wiring, history, *index);
        if (is_number ? history->entries[*index].sequence == strtoull(name, NULL, 10)
                      : strcmp(known.text, name) == 0)
            return KS_OK;
    }
    ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": its history has no entry \"%s\"",
                    wiring->slot.text, name);
    return KS_MISSING;
}

ks_status backup_load(const struct wiring *wiring, struct txn *txn, const char *name,
                      struct backup *backup, ks_error **err)
{
    struct history history = {0};
    size_t index;
    ks_status status = find_entry(wiring, txn, name, &history, &index, err);
    if (status == KS_OK)
        status = entry_load(wiring, txn, &history.entries[index], backup, err);
    history_free(&history);
    return status;
}

static ks_status remove_pin(struct txn *txn, const struct history *history,
                            const struct entry *entry, ks_error **err)
{
    const struct entry *label = history_label(history, entry);
    if (entry->cause != CAUSE_PIN)
        return ks_error_format(err, KS_MISUSE, NULL, "%s was not pinned on purpose",
                               entry->name.text);
    TRY(txn_lock(txn, entry->location, err));
    TRY(txn_remove(txn, entry->location, entry->name.text, err));
    if (label)
        TRY(txn_remove(txn, entry->location, label->name.text, err));
    return txn_commit(txn, err);
}

ks_status backup_unpin(const struct wiring *wiring, ks_call *call, const char *name, ks_error **err)
{
    struct history history = {0};
    struct txn txn = {call};
    size_t index;
    ks_status status = find_entry(wiring, &txn, name, &history, &index, err);
    if (status == KS_OK)
        status =
            wiring_error(wiring, remove_pin(&txn, &history, &history.entries[index], err), err);
    txn_end(&txn);
    history_free(&history);
    return status;
}

/* Finding the one to go back to */

/* An entry that merely cannot be reached may be the best one, so a search must not pass over it. */
static bool ends_search(ks_status status)
{
    return status == KS_OK || status == KS_UNAVAILABLE || status == KS_BUSY ||
           status == KS_NO_MEMORY;
}

/*
 * A value that was never saved may have been made from the default, while the save did not load.
 * What another handle held may be older than the backups before it, and a copy was never the save.
 * A save that zeros have damaged may still decode.
 */
static bool can_stand_in(const struct entry *entry, const struct save *restoring)
{
    if (entry->cause == CAUSE_DAMAGED)
        return false;
    if (entry->cause == CAUSE_UNSAVED)
        return restoring && !restoring->problem;
    return restoring || (entry->cause != CAUSE_HELD && entry->cause != CAUSE_COPY);
}

static bool is_same_save(const struct backup *backup, const struct save *save)
{
    return save && save->state == KS_STATE_LOADED &&
           ks_value_equal(backup->value, save->value, KS_EQUAL_DEFAULT);
}

/* Search from entry `first` on, to restore over the save `restoring`, or for NULL to recover. */
static ks_status search(const struct wiring *wiring, struct txn *txn, const struct history *history,
                        size_t first, const struct save *restoring, struct backup *backup,
                        ks_error **err)
{
    bool has_none_earlier = first > 0;
    for (size_t i = first; i < history->count; i++) {
        const struct entry *entry = &history->entries[i];
        if (!restoring && is_fresh_start(entry->cause))
            break;
        if (!can_stand_in(entry, restoring))
            continue;
        ks_status status = entry_load(wiring, txn, entry, backup, err);
        if (ends_search(status) && (status != KS_OK || !is_same_save(backup, restoring)))
            return status;
        has_none_earlier |= status == KS_OK;
        error_clear(err);
    }
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": %s", wiring->slot.text,
                           has_none_earlier ? "there is no earlier save to go back to"
                                            : "nothing in its history loads");
}

ks_status backup_load_newest(const struct wiring *wiring, struct txn *txn, struct backup *backup,
                             ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    if (status == KS_OK)
        status = search(wiring, txn, &history, 0, NULL, backup, err);
    history_free(&history);
    return status;
}

/*
 * How many entries there are, up to and with the one that `stored` was restored from; 0 if it was
 * not. A write that keeps no backups leaves the note behind, so the values must agree too.
 */
static size_t count_restored(const struct wiring *wiring, struct txn *txn,
                             const struct history *history, const struct save *stored)
{
    uint64_t sequence = stored->pin ? 0 : history_note(history, NOTE_RESTORED);
    struct backup backup = {0};
    ks_value *warnings = ks_value_retain(txn->call->warnings);
    size_t count = 0;
    for (size_t i = 0; sequence && !count && i < history->count; i++)
        if (history->entries[i].sequence == sequence &&
            entry_load(wiring, txn, &history->entries[i], &backup, NULL) == KS_OK &&
            is_same_save(&backup, stored))
            count = i + 1;
    value_assign(&txn->call->warnings, warnings);
    ks_value_release(warnings);
    backup_clear(&backup);
    return count;
}

ks_status backup_load_previous(const struct wiring *wiring, struct txn *txn,
                               const struct save *stored, struct backup *backup, ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    if (status == KS_OK)
        status = search(wiring, txn, &history, count_restored(wiring, txn, &history, stored),
                        stored, backup, err);
    history_free(&history);
    return status;
}

ks_status backups_restored(const struct wiring *wiring, struct txn *txn, const struct save *stored,
                           bool *is_restored, ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    *is_restored = status == KS_OK && count_restored(wiring, txn, &history, stored) > 0;
    history_free(&history);
    return status;
}
