/* Keeping a history as secret as its slot, whose saves may once have been stored in the clear. */
#include "save.h"

#include <stdio.h>

/* Sealing an entry makes it longer than any save. */
static uint64_t entry_limit(const struct wiring *wiring)
{
    return 2 * wiring->max_stored + 65536;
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

ks_status entry_read(const struct wiring *wiring, struct txn *txn, const struct entry *entry,
                     struct content *content, ks_error **err)
{
    TRY(txn_read(txn, entry->location, entry->name.text, entry_limit(wiring), NULL, content, err));
    if (!content->exists)
        return KS_MISSING;
    return entry->is_sealed ? run_secret(wiring, false, txn->call, &content->bytes, err) : KS_OK;
}

ks_status seal_bytes(const struct wiring *wiring, ks_call *call, struct blob **bytes,
                     ks_error **err)
{
    return run_secret(wiring, true, call, bytes, err);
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
    ks_status status = entry_read(wiring, &txn, entry, &content, err);
    value_assign(&call->meta, wiring->no_meta);
    if (status == KS_OK && !is_secret(wiring->formats, call, blob_span(content.bytes))) {
        *sealed = true;
        status = seal_bytes(wiring, call, &content.bytes, err);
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
    for (size_t i = 0; i < history.count + history.note_count; i++) {
        const struct entry *entry =
            i < history.count ? &history.entries[i] : &history.notes[i - history.count];
        if (entry->is_sealed || entry->size == 0 ||
            (!was_ever_plain && entry->cause != CAUSE_ADOPTED))
            continue;
        /* One entry that cannot be read must not leave the others in the clear. */
        ks_status result = seal_entry(wiring, call, entry, sealed, status == KS_OK ? err : NULL);
        status = status == KS_OK ? result : status;
    }
    history_free(&history);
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
            entry_read(wiring, &txn, &history.entries[i], &pinned.content, NULL) == KS_OK)
            status = former_retire(wiring, call, &pinned, err);
        if (status == KS_OK)
            status = txn_exists(&txn, former, NULL, &exists, err);
        *sealed |= !exists;
        save_clear(&pinned);
    }
    history_free(&history);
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
