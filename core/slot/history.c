#include "history.h"

#include "convert.h"
#include "util.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_PINS_KEPT = 4, MOST_DIGITS = 18, LONGEST_ENTRY = 64 };

static size_t count_digits(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits <= MOST_DIGITS ? digits : 0;
}

static int newest_first(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? 1 : -1;
    return strcmp(left->name, right->name);
}

ks_status history_read(struct history *history, struct txn *txn, const char *name, ks_error **err)
{
    *history = (struct history){0};
    TRY(txn_list(txn, name, &history->listing, err));
    size_t listed = ks_value_count(history->listing);
    history->entries = calloc(listed + 1, sizeof *history->entries);
    if (!history->entries)
        return KS_NO_MEMORY;

    for (size_t i = 0; i < listed; i++) {
        const char *entry = key_at(history->listing, i);
        size_t digits = count_digits(entry);
        uint64_t size = ks_value_get_u64(ks_value_at(history->listing, i), "", 0);
        if (digits > 0 && entry[digits] == '-')
            history->entries[history->count++] =
                (struct entry){entry, entry + digits + 1, strtoull(entry, NULL, 10), size};
    }
    qsort(history->entries, history->count, sizeof *history->entries, newest_first);
    return KS_OK;
}

ks_status history_find(struct history *history, const struct wiring *wiring, struct txn *txn,
                       ks_error **err)
{
    *history = (struct history){0};
    for (size_t i = 0; i < wiring->route_count && history->count == 0; i++) {
        if (!wiring_is_new_place(wiring, i))
            continue;
        const struct route *place = &wiring->routes[i];
        struct txn spare, *reach;
        history_free(history);
        ks_status status = route_reach(place, txn, &spare, &reach, err);
        if (status == KS_OK)
            status = history_read(history, reach, route_name(place), err);
        txn_end(&spare);
        history->place = place;
        TRY(route_blame(place, KS_STEP_READ, status, err));
    }
    return KS_OK;
}

void history_free(struct history *history)
{
    free(history->entries);
    ks_value_release(history->listing);
    *history = (struct history){0};
}

ks_status history_entry(const struct history *history, const char *name, const struct entry **entry,
                        ks_error **err)
{
    bool is_number = *name && name[count_digits(name)] == '\0';
    for (*entry = history->entries; *entry < history->entries + history->count; ++*entry)
        if (is_number ? (*entry)->sequence == strtoull(name, NULL, 10)
                      : strcmp((*entry)->name, name) == 0)
            return KS_OK;
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": its history has no entry \"%s\"",
                           history->place->slot, name);
}

ks_status history_load(const struct history *history, const struct entry *entry,
                       const struct wiring *wiring, struct txn *txn, ks_call *call,
                       ks_value **value, ks_error **err)
{
    *value = NULL;
    ks_fetch fetch = {route_name(history->place), entry->name, wiring->max_stored};
    ks_buffer bytes = {0};
    struct txn spare, *reach;
    ks_status status = route_reach(history->place, txn, &spare, &reach, err);
    if (status == KS_OK)
        status = txn_get(reach, &fetch, &bytes, err);
    txn_end(&spare);

    status = route_blame(history->place, KS_STEP_READ, status, err);
    if (status == KS_OK)
        status = convert_load_file(wiring, call, ks_buffer_span(&bytes), value, NULL, err);
    ks_buffer_free(&bytes);
    return status;
}

static bool is_fresh_start(const char *cause)
{
    return strcmp(cause, CAUSE_RESET) == 0 || strcmp(cause, CAUSE_REMOVE) == 0;
}

ks_status history_load_newest(const struct history *history, bool since_fresh_start,
                              const struct wiring *wiring, struct txn *txn, ks_call *call,
                              ks_value **value, const struct entry **entry, ks_error **err)
{
    *value = NULL;
    for (*entry = history->entries; *entry < history->entries + history->count; ++*entry) {
        if (since_fresh_start && is_fresh_start((*entry)->cause))
            break;
        ks_status status = history_load(history, *entry, wiring, txn, call, value, err);
        /* An entry that merely cannot be reached may be the best: do not settle for an older. */
        if (status == KS_OK || status == KS_UNAVAILABLE || status == KS_BUSY ||
            status == KS_NO_MEMORY)
            return status;
        error_settle(err, KS_OK);
    }
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": nothing in its history loads",
                           wiring->slot);
}

static ks_status is_twin(struct txn *txn, const struct keeping *keeping, const struct entry *entry,
                         bool *twin, ks_error **err)
{
    *twin = false;
    if (!keeping->content.bytes || strcmp(entry->cause, keeping->cause) != 0)
        return KS_OK;
    ks_span bytes = blob_span(keeping->content.bytes);
    return entry->size != bytes.size ? KS_OK
                                     : txn_holds(txn, keeping->name, entry->name, bytes, twin, err);
}

static ks_status add_entry(struct txn *txn, const struct keeping *keeping,
                           const struct history *history, ks_error **err)
{
    char entry[LONGEST_ENTRY + 1];
    snprintf(entry, sizeof entry, "%06" PRIu64 "-%s",
             history->count ? history->entries->sequence + 1 : 1, keeping->cause);
    if (keeping->content.exists && keeping->lies_there)
        return txn_copy(txn, keeping->name, entry, err);
    const struct blob *bytes = keeping->content.bytes;
    return txn_put(txn, keeping->name, entry, bytes ? blob_span(bytes) : ks_span_of(""), err);
}

static ks_status trim_saves(struct txn *txn, const struct keeping *keeping,
                            const struct history *history, ks_error **err)
{
    size_t kept = 1;
    for (size_t i = 0; i < history->count; i++)
        if (strcmp(history->entries[i].cause, CAUSE_SAVE) == 0 && ++kept > keeping->depth)
            TRY(txn_remove(txn, keeping->name, history->entries[i].name, err));
    return KS_OK;
}

/* A cause keeps its oldest pin and its newest few. An earlier twin gives way to the new pin. */
static ks_status trim_pins(struct txn *txn, const struct keeping *keeping,
                           const struct history *history, ks_error **err)
{
    size_t older = 0, kept = 1;
    for (size_t i = 0; i < history->count; i++)
        older += strcmp(history->entries[i].cause, keeping->cause) == 0;
    bool is_only = older == 1;

    for (const struct entry *entry = history->entries; older > 0; entry++) {
        if (strcmp(entry->cause, keeping->cause) != 0)
            continue;
        bool is_oldest = --older == 0, twin;
        TRY(is_twin(txn, keeping, entry, &twin, err));
        if (is_oldest ? twin && is_only : twin || ++kept > NEWEST_PINS_KEPT)
            TRY(txn_remove(txn, keeping->name, entry->name, err));
    }
    return KS_OK;
}

static ks_status keep(struct txn *txn, const struct keeping *keeping, const struct history *history,
                      ks_error **err)
{
    /* With nothing to keep, an empty entry still stops recovery from reaching past a fresh start.
     */
    if (!keeping->content.exists)
        return history->count && !is_fresh_start(history->entries->cause)
                   ? add_entry(txn, keeping, history, err)
                   : KS_OK;

    /* A write that died half way may have kept these bytes already. */
    bool twin = false;
    if (history->count)
        TRY(is_twin(txn, keeping, history->entries, &twin, err));
    if (twin)
        return KS_OK;
    TRY(add_entry(txn, keeping, history, err));
    bool is_pin = strcmp(keeping->cause, CAUSE_SAVE) != 0;
    return (is_pin ? trim_pins : trim_saves)(txn, keeping, history, err);
}

ks_status history_keep(struct txn *txn, const struct keeping *keeping, ks_error **err)
{
    if (!keeping->content.exists && !is_fresh_start(keeping->cause))
        return KS_OK;
    struct history history;
    ks_status status = history_read(&history, txn, keeping->name, err);
    if (status == KS_OK)
        status = keep(txn, keeping, &history, err);
    history_free(&history);
    return status;
}
