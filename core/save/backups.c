/* A slot's history as saves: finding and loading an entry, sealing them, and erasing them. */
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
struct label {
    char text[sizeof "former-2147483647-" + LONGEST_NAME];
};

static struct label label_of(const struct wiring *wiring, const struct history *history,
                             size_t index)
{
    const struct entry *entry = &history->entries[index];
    struct label label;
    snprintf(label.text, sizeof label.text, "%s", entry->name.text);
    for (const struct entry *newer = history->entries; newer->location != entry->location; newer++)
        if (newer->sequence == entry->sequence)
            snprintf(label.text, sizeof label.text, "former-%d-%s",
                     (int)(entry->location - wiring->locations), entry->name.text);
    return label;
}

static ks_value *describe(const struct entry *entry, const char *label)
{
    ks_member members[] = {
        {"entry", ks_value_new_text(label)},
        {"sequence", ks_value_new_u64(entry->sequence)},
        {"cause", ks_value_new_text_span(entry_cause(entry))},
        {"pinned", ks_value_new_bool(entry->cause != CAUSE_SAVE)},
        {"size", ks_value_new_u64(entry->size)},
    };
    return ks_value_new_members(members, COUNT(members));
}

ks_status backups_describe(const struct wiring *wiring, ks_call *call, ks_value **entries,
                           ks_error **err)
{
    struct history history = {0};
    *entries = ks_value_new_array();
    ks_status status =
        *entries ? backups_read(wiring, &(struct txn){call}, &history, err) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < history.count; i++) {
        struct label label = label_of(wiring, &history, i);
        status = ks_array_append(entries, describe(&history.entries[i], label.text));
    }
    if (status != KS_OK)
        value_assign(entries, NULL);
    free(history.entries);
    return status;
}

void backup_clear(struct backup *backup)
{
    value_assign(&backup->value, NULL);
    content_assign(&backup->content, (struct content){0});
}

/* Sealing an entry makes it longer than any save. */
static uint64_t entry_limit(const struct wiring *wiring)
{
    return 2 * wiring->max_stored + 65536;
}

/* The present location's pins may have come from anywhere. */
static struct formats formats_of(const struct wiring *wiring, const struct entry *entry)
{
    struct formats formats = wiring_formats(wiring, entry->location);
    if (entry->location == wiring->locations && entry->cause != CAUSE_SAVE)
        formats.location = NULL;
    formats.first += entry->cause == CAUSE_ADOPTED && wiring->format_count > 1 && !formats.location;
    return formats;
}

/* Run the secret filter alone, of the first format that has one. */
static ks_status run_secret(const struct wiring *wiring, bool seals, ks_call *call,
                            struct blob **bytes, ks_error **err)
{
    const struct format *format = wiring->formats;
    while (!format_secret(format))
        if (++format == wiring->formats + wiring->format_count)
            return ks_error_set(err, KS_FOREIGN, NULL, "the entry is sealed, and the slot is not");

    ks_span span = blob_span(*bytes);
    ks_buffer made = {0};
    format_use(format, call);
    call->limit = entry_limit(wiring);
    value_assign(&call->meta, wiring->no_meta);
    TRY(filter_run(&format->stages[format_secret(format)], seals, call, &span, &made, err));
    blob_assign(bytes, NULL);
    *bytes = blob_take(&made);
    return *bytes ? KS_OK : KS_NO_MEMORY;
}

static ks_status read_entry(const struct wiring *wiring, struct txn *txn, const struct entry *entry,
                            struct content *content, ks_error **err)
{
    TRY(txn_read(txn, entry->location, entry->name.text, entry_limit(wiring), NULL, content, err));
    if (!content->exists)
        return KS_MISSING;
    return entry->is_sealed ? run_secret(wiring, false, txn->call, &content->bytes, err) : KS_OK;
}

static ks_status load_entry(const struct wiring *wiring, struct txn *txn, const struct entry *entry,
                            struct backup *backup, ks_error **err)
{
    backup_clear(backup);
    backup->entry = entry->name;
    ks_status status = read_entry(wiring, txn, entry, &backup->content, err);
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

ks_status backup_load(const struct wiring *wiring, struct txn *txn, const char *name,
                      struct backup *backup, ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    bool is_number = *name && name[strspn(name, "0123456789")] == '\0';
    size_t i = 0;
    for (; i < history.count; i++) {
        struct label label = label_of(wiring, &history, i);
        if (is_number ? history.entries[i].sequence == strtoull(name, NULL, 10)
                      : strcmp(label.text, name) == 0)
            break;
    }
    if (status == KS_OK && i < history.count)
        status = load_entry(wiring, txn, &history.entries[i], backup, err);
    else if (status == KS_OK)
        status =
            ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": its history has no entry \"%s\"",
                            wiring->slot.text, name);
    free(history.entries);
    return status;
}

/* An entry that merely cannot be reached may be the best one, so a search must not pass over it. */
static bool ends_search(ks_status status)
{
    return status == KS_OK || status == KS_UNAVAILABLE || status == KS_BUSY ||
           status == KS_NO_MEMORY;
}

/*
 * A value that was never saved may have been made from the default, while the save did not load.
 * And what another handle held may be older than the backups before it.
 */
static bool can_stand_in(const struct entry *entry, const struct save *stored, enum backup_use use)
{
    if (entry->cause == CAUSE_UNSAVED)
        return use == FOR_RESTORE && !stored->problem;
    return use == FOR_RESTORE || entry->cause != CAUSE_HELD;
}

ks_status backup_load_newest(const struct wiring *wiring, struct txn *txn,
                             const struct save *stored, enum backup_use use, struct backup *backup,
                             ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    bool is_over = status != KS_OK;
    for (size_t i = 0; !is_over && i < history.count; i++) {
        const struct entry *entry = &history.entries[i];
        if (use == FOR_RECOVERY && is_fresh_start(entry->cause))
            break;
        if (!can_stand_in(entry, stored, use))
            continue;
        error_clear(err);
        status = load_entry(wiring, txn, entry, backup, err);
        is_over = ends_search(status);
    }
    free(history.entries);
    return is_over
               ? status
               : ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": nothing in its history loads",
                                 wiring->slot.text);
}

/*
 * The newest entry is a restore's pin until some later write adds one. With no ordinary entries to
 * tell, any entry that matches is a pin, and so keeps the value as well as a new pin would.
 */
ks_status backups_restored(const struct wiring *wiring, struct txn *txn, const struct save *stored,
                           bool *is_restored, ks_error **err)
{
    struct history history = {0};
    struct backup backup = {0};
    ks_value *warnings = ks_value_retain(txn->call->warnings);
    ks_status status = backups_read(wiring, txn, &history, err);
    bool may_be = stored->state == KS_STATE_LOADED && !stored->pin && history.count > 0 &&
                  history.entries->cause == CAUSE_RESTORE;
    *is_restored = false;
    for (size_t i = 0; status == KS_OK && may_be && !*is_restored && i < history.count; i++)
        *is_restored = load_entry(wiring, txn, &history.entries[i], &backup, NULL) == KS_OK &&
                       ks_value_equal(backup.value, stored->value, KS_EQUAL_DEFAULT);
    value_assign(&txn->call->warnings, warnings);
    ks_value_release(warnings);
    backup_clear(&backup);
    free(history.entries);
    return status;
}

/* Whether a load would bring `bytes` to the secret filter, and it would know them. */
static bool is_secret(const struct format *format, ks_call *call, ks_span bytes)
{
    size_t secret = format_secret(format), index = format->count - 1;
    ks_buffer held = {0};
    bool is_known;
    call->limit = format->limits[index];
    while (!(is_known = module_recognise(format->stages[secret].module, bytes) == KS_MATCH_YES) &&
           index > secret &&
           filter_run(&format->stages[index], false, call, &bytes, &held, NULL) == KS_OK)
        index--;
    ks_buffer_free(&held);
    return is_known;
}

static ks_status replace_entry(struct txn *txn, const struct entry *entry, ks_span sealed,
                               ks_error **err)
{
    char name[sizeof entry->name.text + sizeof SEALED_SUFFIX];
    snprintf(name, sizeof name, "%s" SEALED_SUFFIX, entry->name.text);
    bool exists; /* A purge may have come between. */
    TRY(txn_lock(txn, entry->location, err));
    TRY(txn_exists(txn, entry->location, entry->name.text, &exists, err));
    if (!exists)
        return KS_OK;
    TRY(txn_put(txn, entry->location, UNSCRUBBED, ks_span_of(""), err));
    TRY(txn_put(txn, entry->location, name, sealed, err));
    TRY(txn_remove(txn, entry->location, entry->name.text, err));
    return txn_commit(txn, err);
}

/* The very bytes are sealed, and not their value, so that a pin stays the original. */
static ks_status seal_entry(const struct wiring *wiring, ks_call *call, const struct entry *entry,
                            bool *sealed, ks_error **err)
{
    struct txn txn = {call};
    struct content content = {0};
    ks_status status = read_entry(wiring, &txn, entry, &content, err);
    value_assign(&call->meta, wiring->no_meta);
    if (status == KS_OK && !is_secret(wiring->formats, call, blob_span(content.bytes))) {
        *sealed = true;
        status = run_secret(wiring, true, call, &content.bytes, err);
        if (status == KS_OK)
            status = replace_entry(&txn, entry, blob_span(content.bytes), err);
    }
    txn_end(&txn);
    content_assign(&content, (struct content){0});
    return status == KS_MISSING ? error_clear(err) : status;
}

static ks_status seal_location(const struct wiring *wiring, ks_call *call,
                               const struct location *location, bool was_ever_plain, bool *sealed,
                               ks_error **err)
{
    struct history history = {0};
    ks_status status = history_read(&history, &(struct txn){call}, location, err);
    for (size_t i = 0; i < history.count; i++) {
        const struct entry *entry = &history.entries[i];
        if (entry->is_sealed || entry->size == 0 ||
            (!was_ever_plain && entry->cause != CAUSE_ADOPTED))
            continue;
        /* One entry that cannot be read must not leave the others in the clear. */
        ks_status result = seal_entry(wiring, call, entry, sealed, status == KS_OK ? err : NULL);
        status = status == KS_OK ? result : status;
    }
    free(history.entries);
    return status;
}

/* A write that was killed while it adopted a save has left the plain copy, as well as its pin. */
static ks_status retire_pinned(const struct wiring *wiring, ks_call *call,
                               const struct location *former, bool *sealed, ks_error **err)
{
    struct txn txn = {call};
    struct history history = {0};
    bool exists;
    TRY(txn_exists(&txn, former, NULL, &exists, err));
    ks_status status = exists ? history_read(&history, &txn, wiring->locations, err) : KS_OK;
    for (size_t i = 0; status == KS_OK && exists && i < history.count; i++) {
        struct save pinned = {.location = former};
        if (history.entries[i].cause != CAUSE_SAVE &&
            read_entry(wiring, &txn, &history.entries[i], &pinned.content, NULL) == KS_OK)
            status = former_retire(wiring, call, &pinned, err);
        if (status == KS_OK)
            status = txn_exists(&txn, former, NULL, &exists, err);
        *sealed |= !exists;
        save_clear(&pinned);
    }
    free(history.entries);
    return status;
}

ks_status backups_seal(const struct wiring *wiring, ks_call *call, ks_error **err)
{
    bool was_ever_plain = false, sealed = false;
    for (size_t i = 1; i < wiring->format_count; i++)
        was_ever_plain |= !format_secret(&wiring->formats[i]);
    for (size_t i = 0; i < wiring->location_count; i++) {
        const struct location *location = &wiring->locations[i];
        bool is_needed;
        TRY(former_is_needed(wiring, &(struct txn){call}, location, &is_needed, err));
        if (!is_needed && i > 0)
            TRY(retire_pinned(wiring, call, location, &sealed, err));
        if (!is_needed)
            TRY(seal_location(wiring, call, location, was_ever_plain, &sealed, err));
        if (!sealed)
            TRY(txn_exists(&(struct txn){call}, location, UNSCRUBBED, &sealed, err));
    }
    for (size_t i = 0; sealed && i < wiring->location_count; i++)
        TRY(location_scrub(&wiring->locations[i], call, err));
    for (size_t i = 0; sealed && i < wiring->location_count; i++)
        TRY(history_unmark(&wiring->locations[i], call, UNSCRUBBED, err));
    return KS_OK;
}

/* Count the entries at `location`. With `erase`, lock it and remove them too. */
static ks_status sweep(const struct location *location, ks_call *call, bool erase, size_t *count,
                       ks_error **err)
{
    struct history history = {0};
    struct txn txn = {call};
    ks_status status = erase ? txn_lock(&txn, location, err) : KS_OK;
    if (status == KS_OK)
        status = history_read(&history, &txn, location, err);
    for (size_t i = 0; erase && status == KS_OK && i < history.count; i++)
        status = txn_remove(&txn, location, history.entries[i].name.text, err);
    if (erase && status == KS_OK)
        status = txn_commit(&txn, err);
    txn_end(&txn);
    *count = history.count;
    free(history.entries);
    return status;
}

/* Look before locking, and again after, since a backend only warns of an entry that stays. */
static ks_status purge_location(const struct wiring *wiring, ks_call *call,
                                const struct location *location, ks_error **err)
{
    bool is_needed;
    TRY(former_is_needed(wiring, &(struct txn){call}, location, &is_needed, err));
    if (is_needed)
        return ks_call_warn_at(call, NULL,
                               "slot \"%s\": its former save \"%s\" stays, with its history, until "
                               "the other slots that were split from it are saved or removed",
                               wiring->slot.text, text_of(location->name));
    size_t count;
    TRY(sweep(location, call, false, &count, err));
    if (count > 0) {
        TRY(sweep(location, call, true, &count, err));
        TRY(sweep(location, call, false, &count, err));
    }
    if (count > 0)
        return ks_error_set(err, KS_UNAVAILABLE, NULL, "some of its history remains");
    TRY(location_scrub(location, call, err));
    return history_unmark(location, call, UNSCRUBBED, err);
}

ks_status backups_purge(const struct wiring *wiring, ks_call *call, ks_error **err)
{
    bool is_half_removed;
    TRY(txn_exists(&(struct txn){call}, wiring->locations, TOMBSTONE, &is_half_removed, err));
    if (is_half_removed)
        TRY(formers_remove(wiring, call, NULL, err));
    for (size_t i = 0; i < wiring->location_count; i++)
        TRY(purge_location(wiring, call, &wiring->locations[i], err));
    return KS_OK;
}
