/* ks_store_copy(): a whole store as bytes, so that even a save that does not load moves. */
#include "context.h"

#include <keepsake/transfer.h>

#include <stdlib.h>
#include <string.h>

struct store_copy {
    struct stores *stores;
    ks_call *call;
    struct store *from, *to;
    ks_value *saves; /* The names that the source has saves under, as keys. */
    ks_value *slots; /* The slot of each of those, and of each history there. */
    ks_value *warnings;
    uint64_t copied;
    ks_error *left_behind; /* Why the copy is not whole, although it went on. */
};

/* One save on its way. */
struct in_transit {
    struct location from, to;
    struct content save;
    ks_value *entries; /* The bytes of its history, by name, newest first. */
};

static bool is_unreadable(ks_status status)
{
    return status == KS_DAMAGED || status == KS_TOO_LARGE || status == KS_UNAVAILABLE;
}

/* The other saves still go. But these would be new games in their new store, so the copy fails. */
static ks_status leave_behind(struct store_copy *copy, ks_error **err)
{
    ks_status status = KS_OK;
    if (copy->left_behind)
        status = list_format(&copy->warnings, "%s", ks_error_message(*err));
    else
        error_share(&copy->left_behind, *err);
    error_clear(err);
    return status;
}

static ks_status read_entry(struct store_copy *copy, struct in_transit *item, struct txn *txn,
                            const char *entry, uint64_t limit, ks_error **err)
{
    ks_buffer bytes = {0};
    ks_status status =
        txn_get(txn, &item->from, &(ks_fetch){.entry = entry, .limit = limit}, &bytes, err);
    if (status == KS_OK)
        status = ks_object_put(&item->entries, entry, ks_value_new_bytes(ks_buffer_span(&bytes)));
    else if (is_unreadable(status))
        status =
            list_format(&copy->warnings, "\"%s\" entry %s cannot be read, and was left behind: %s",
                        text_of(item->from.name), entry, ks_error_message(*err));
    ks_buffer_free(&bytes);
    return error_ensure(err, status == KS_MISSING ? KS_OK : status);
}

static ks_status read_save(struct store_copy *copy, struct in_transit *item, struct txn *txn,
                           const struct wiring *wiring, ks_error **err)
{
    uint64_t limit =
        wiring->max_stored > DEFAULT_MAX_BYTES ? wiring->max_stored : DEFAULT_MAX_BYTES;
    TRY(txn_begin(txn, copy->from, NULL, 0, err));
    TRY(txn_read(txn, &item->from, NULL, limit, NULL, &item->save, err));
    struct history history = {0};
    ks_status status = history_read(&history, txn, &item->from, err);
    if (is_unreadable(status)) {
        ks_error_prefix(err, status, "the history of slot \"%s\" was left behind",
                        wiring->slot.text);
        status = leave_behind(copy, err);
    }
    for (size_t i = 0; status == KS_OK && i < history.count; i++)
        status = read_entry(copy, item, txn, history.entries[i].name.text, 2 * limit, err);
    for (size_t i = 0; status == KS_OK && i < history.note_count; i++)
        status = read_entry(copy, item, txn, history.notes[i].name.text, 2 * limit, err);
    history_free(&history);
    if (status == KS_OK && wiring->location_count > 1)
        status = read_entry(copy, item, txn, TOMBSTONE, 0, err);
    return status;
}

/* Two histories cannot be merged, so the source's comes only to a location that is unused. */
static ks_status stage_history(struct store_copy *copy, const struct in_transit *item,
                               struct txn *txn, bool has_save, bool *staged, ks_error **err)
{
    if (ks_value_count(item->entries) == 0)
        return KS_OK;
    struct history history = {0};
    ks_status status = history_read(&history, txn, &item->to, err);
    bool is_unused = !has_save && history.count == 0;
    history_free(&history);
    TRY(status);
    if (is_unused) {
        *staged = true;
        for (size_t i = 0; i < ks_value_count(item->entries); i++)
            TRY(txn_put(txn, &item->to, key_at(item->entries, i),
                        ks_value_span(ks_value_at(item->entries, i)), err));
        return KS_OK;
    }
    bool was_copied;
    TRY(txn_holds(txn, &item->to, key_at(item->entries, 0),
                  ks_value_span(ks_value_at(item->entries, 0)), &was_copied, err));
    if (was_copied)
        return KS_OK;
    return list_format(&copy->warnings,
                       "\"%s\" came without its history, since its new place has a past of its own",
                       text_of(item->to.name));
}

static ks_status write_save(struct store_copy *copy, const struct in_transit *item, struct txn *txn,
                            ks_error **err)
{
    ks_span bytes = blob_span(item->save.bytes);
    bool has_save, is_there = !item->save.exists, staged = false;
    TRY(txn_lock(txn, &item->to, err));
    TRY(txn_exists(txn, &item->to, NULL, &has_save, err));
    if (has_save && !is_there)
        TRY(txn_holds(txn, &item->to, NULL, bytes, &is_there, err));
    TRY(stage_history(copy, item, txn, has_save, &staged, err));
    if (is_there)
        return staged ? txn_commit(txn, err) : KS_OK;

    if (has_save)
        TRY(history_pin(txn, &item->to, CAUSE_IMPORT, err));
    TRY(txn_put(txn, &item->to, NULL, bytes, err));
    TRY(txn_commit(txn, err));
    TRY(txn_holds(txn, &item->to, NULL, bytes, &is_there, err));
    return is_there
               ? KS_OK
               : ks_error_set(err, KS_CONFLICT, NULL, "something other than the copy reads back");
}

static ks_status try_loading(struct store_copy *copy, const struct wiring *wiring, ks_span bytes)
{
    ks_value *value;
    ks_error *error = NULL;
    ks_value *warnings = ks_value_retain(copy->call->warnings);
    ks_status status =
        load_bytes(wiring, wiring_formats(wiring, NULL), copy->call, bytes, &value, NULL, &error);
    if (status != KS_OK && status != KS_MISSING)
        status =
            list_format(&copy->warnings, "%s; it was copied as it is", ks_error_message(error));
    value_assign(&copy->call->warnings, warnings);
    ks_value_release(warnings);
    ks_value_release(value);
    ks_error_free(error);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status copy_one(struct store_copy *copy, const struct wiring *wiring,
                          const ks_value *name, ks_error **err)
{
    struct in_transit item = {{copy->from, (ks_value *)name},
                              {copy->to, (ks_value *)name},
                              .entries = ks_value_new_object()};
    struct txn txn = {copy->call};
    ks_status status = item.entries ? read_save(copy, &item, &txn, wiring, err) : KS_NO_MEMORY;
    txn_end(&txn);
    if (is_unreadable(status)) {
        ks_error_prefix(err, status,
                        "slot \"%s\" was left behind; restore or reset it, and copy again",
                        wiring->slot.text);
        status = leave_behind(copy, err);
    } else if (status == KS_OK && (item.save.exists || ks_value_count(item.entries) > 0)) {
        status = write_save(copy, &item, &txn, err);
        txn_end(&txn);
        copy->copied += status == KS_OK && item.save.exists;
        if (status == KS_OK && item.save.exists)
            status = try_loading(copy, wiring, blob_span(item.save.bytes));
    }
    ks_value_release(item.entries);
    content_assign(&item.save, (struct content){0});
    return wiring_error(wiring, status, err);
}

static ks_status list_source(struct store_copy *copy, bool of_histories, ks_value **names,
                             ks_error **err)
{
    enum names_of which = of_histories ? NAMES_OF_HISTORIES : NAMES_OF_SAVES;
    ks_status status = store_list(copy->from, copy->call, which, names, err);
    if (status == KS_DAMAGED)
        return leave_behind(copy, err);
    if (status != KS_UNSUPPORTED || !of_histories)
        return status;
    /* Without the backend's help, only a plain slot's history can be looked for. */
    const ks_value *slots = manifest_slots(&copy->call->host->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        struct name slot;
        struct scope scope = pattern_scope(copy->call, key_at(slots, i), &slot);
        ks_value *name = NULL;
        status = is_family(scope.key)
                     ? KS_OK
                     : stored_name(copy->call, &scope, ks_value_at(slots, i), &name, err);
        if (name)
            status = ks_object_put(names, text_of(name), ks_value_new_null());
        ks_value_release(name);
        TRY(status);
    }
    return KS_OK;
}

/* Former wirings go first, so that a present one that has the same name wins it. */
static ks_status find_all_slots(struct store_copy *copy, const ks_value *names, ks_error **err)
{
    const ks_value *slots = manifest_slots(&copy->call->host->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++)
        for (size_t number = definition_count(ks_value_at(slots, i)); --number > 0;)
            TRY(find_slots(copy->call, key_at(slots, i), number, names, &copy->slots, err));
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(find_slots(copy->call, key_at(slots, i), 0, names, &copy->slots, err));
    return KS_OK;
}

static ks_status plan(struct store_copy *copy, const char *from, const char *to, ks_error **err)
{
    TRY(store_find(copy->stores, copy->call, from, &copy->from, err));
    TRY(store_find(copy->stores, copy->call, to, &copy->to, err));
    if (store_is_same(copy->from, copy->to))
        return ks_error_set(err, KS_MISUSE, NULL, "a store cannot be copied to itself");
    TRY(list_source(copy, false, &copy->saves, err));

    ks_value *names = ks_value_retain(copy->saves);
    ks_status status = list_source(copy, true, &names, err);
    if (status == KS_OK)
        status = find_all_slots(copy, names, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(names); i++)
        if (!ks_object_get(copy->slots, key_at(names, i)))
            status = list_format(&copy->warnings, "\"%s\" belongs to no slot, and was left behind",
                                 key_at(names, i));
    ks_value_release(names);
    return status;
}

static ks_status copy_all(struct store_copy *copy, ks_progress_fn *progress, void *user,
                          ks_error **err)
{
    if (copy->to->holds_one_save && ks_value_count(copy->slots) > 1)
        return ks_error_format(err, KS_MISUSE, NULL,
                               "the store \"%s\" holds one save, and \"%s\" has several",
                               copy->to->name, copy->from->name);
    uint64_t done = 0, total = 0;
    for (size_t i = 0; i < ks_value_count(copy->slots); i++)
        total += ks_object_get(copy->saves, key_at(copy->slots, i)) != NULL;
    for (size_t i = 0; i < ks_value_count(copy->slots); i++) {
        const char *slot = text_of(ks_value_at(copy->slots, i));
        struct wiring wiring;
        ks_status status = wiring_open(&wiring, copy->stores, copy->call, slot, NULL, err);
        if (status == KS_OK)
            status = copy_one(copy, &wiring, ks_object_key(copy->slots, i), err);
        wiring_leave(&wiring, copy->call);
        TRY(status);
        if (progress && ks_object_get(copy->saves, key_at(copy->slots, i)))
            progress(user, slot, ++done, total);
    }
    return error_share(err, copy->left_behind);
}

ks_status ks_store_copy(ks_context *context, const char *from, const char *to,
                        ks_progress_fn *progress, void *user, ks_value **report, ks_error **err)
{
    ks_call call;
    *report = NULL;
    TRY(context_enter(context, &call, err));
    struct store_copy copy = {&context->stores, &call, .saves = ks_value_new_object(),
                              .slots = ks_value_new_object()};
    ks_status status = plan(&copy, from, to, &call.error);
    if (status == KS_OK)
        status = copy_all(&copy, progress, user, &call.error);
    warnings_add(&copy.warnings, call.warnings);

    ks_member members[] = {{"copied", ks_value_new_u64(copy.copied)},
                           {"warnings", list_or_empty(copy.warnings)}};
    *report = ks_value_new_members(members, COUNT(members));
    status = error_ensure(&call.error, status == KS_OK && !*report ? KS_NO_MEMORY : status);
    if (status != KS_OK) {
        ks_error_attach(&call.error, *report);
        value_assign(report, NULL);
    }
    ks_error_free(copy.left_behind);
    ks_value_release(copy.warnings);
    ks_value_release(copy.slots);
    ks_value_release(copy.saves);
    return call_end(&call, status, err);
}
