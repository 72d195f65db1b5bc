/* Reading a history. retention.c adds to one. */
#include "history.h"

#include "base/base.h"
#include "convert.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18 };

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

bool is_fresh_start(const char *cause)
{
    return strcmp(cause, CAUSE_RESET) == 0 || strcmp(cause, CAUSE_REMOVE) == 0;
}

void recalled_clear(struct recalled *recalled)
{
    value_assign(&recalled->name, NULL);
    value_assign(&recalled->value, NULL);
    content_assign(&recalled->content, (struct content){0});
}

static ks_status load(const struct wiring *wiring, struct txn *txn, const struct route *place,
                      const char *entry, struct recalled *recalled, ks_error **err)
{
    ks_buffer bytes = {0};
    struct txn spare, *reach;
    ks_status status = route_reach(place, txn, &spare, &reach, err);
    if (status == KS_OK)
        status =
            txn_get(reach, &(ks_fetch){route_name(place), entry, wiring->max_stored}, &bytes, err);
    txn_end(&spare);

    recalled_clear(recalled);
    recalled->name = ks_value_new_text(entry);
    recalled->content = (struct content){true, blob_take(&bytes)};
    TRY(route_blame(place, KS_STEP_READ, status, err));
    if (!recalled->name || !recalled->content.bytes)
        return KS_NO_MEMORY;
    return convert_load_file(wiring, txn->call, blob_span(recalled->content.bytes),
                             &recalled->value, NULL, err);
}

static ks_status load_named(const struct wiring *wiring, struct txn *txn,
                            const struct history *history, const char *name,
                            struct recalled *recalled, ks_error **err)
{
    bool is_number = *name && name[count_digits(name)] == '\0';
    for (size_t i = 0; i < history->count; i++) {
        const struct entry *entry = &history->entries[i];
        if (is_number ? entry->sequence == strtoull(name, NULL, 10) : !strcmp(entry->name, name))
            return load(wiring, txn, history->place, entry->name, recalled, err);
    }
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": its history has no entry \"%s\"",
                           wiring->slot, name);
}

static ks_status load_newest(const struct wiring *wiring, struct txn *txn,
                             const struct history *history, struct recalled *recalled,
                             ks_error **err)
{
    for (size_t i = 0; i < history->count; i++) {
        ks_status status =
            load(wiring, txn, history->place, history->entries[i].name, recalled, err);
        /* An entry that merely cannot be reached may be the best: do not settle for an older. */
        if (status == KS_OK || status == KS_UNAVAILABLE || status == KS_BUSY ||
            status == KS_NO_MEMORY)
            return status;
        error_clear(err);
    }
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": nothing in its history loads",
                           wiring->slot);
}

ks_status history_recall(const struct wiring *wiring, struct txn *txn, const char *name,
                         struct recalled *recalled, ks_error **err)
{
    struct history history;
    ks_status status = history_find(&history, wiring, txn, err);
    if (status == KS_OK)
        status = name ? load_named(wiring, txn, &history, name, recalled, err)
                      : load_newest(wiring, txn, &history, recalled, err);
    history_free(&history);
    return status;
}

ks_status history_recover(const struct wiring *wiring, struct txn *txn, struct recalled *recalled,
                          ks_error **err)
{
    struct history history;
    ks_status status = history_find(&history, wiring, txn, err);
    for (size_t i = 0; i < history.count; i++)
        if (is_fresh_start(history.entries[i].cause))
            history.count = i;
    if (status == KS_OK)
        status = load_newest(wiring, txn, &history, recalled, err);
    history_free(&history);
    return status;
}

ks_status history_unpinned(const struct wiring *wiring, struct txn *txn, struct content *content,
                           ks_error **err)
{
    struct history history;
    ks_buffer bytes = {0};
    ks_fetch newest = {route_name(wiring->routes), .limit = wiring->max_stored};
    ks_status status = history_read(&history, txn, newest.name, err);
    if (status == KS_OK && history.count && strcmp(history.entries->cause, CAUSE_SAVE) == 0) {
        newest.entry = history.entries->name;
        status = txn_get(txn, &newest, &bytes, err);
        if (status == KS_OK)
            *content = (struct content){true, blob_take(&bytes)};
    }
    ks_buffer_free(&bytes);
    history_free(&history);
    if (status == KS_MISSING || status == KS_DAMAGED || status == KS_TOO_LARGE)
        return error_clear(err);
    return content->exists && !content->bytes ? KS_NO_MEMORY : status;
}
