/* Copies a whole store as bytes, so that even a save that does not load moves with the rest. */
#include "base/base.h"
#include "context.h"
#include "slot/convert.h"
#include "slot/history.h"

#include <keepsake/transfer.h>

#include <string.h>

struct move {
    const char *from_name, *to_name;
    ks_progress_fn *progress;
    void *user;
    struct store *from, *to;
    ks_value *stored; /* What the source holds. */
    ks_value *claims; /* The slot that each of those belongs to. */
    ks_value *warnings;
    uint64_t copied;
    ks_error *stranded; /* Of the first save that could not be read. */
};

/* One save on its way, with its history. */
struct parcel {
    const char *name;
    ks_buffer save;
    ks_value *entries; /* Their bytes, by name. */
    bool left_history;
};

static ks_status claim_for(struct move *move, ks_call *call, const char *key,
                           const ks_value *definition, ks_error **err)
{
    for (size_t i = route_count(definition); i-- > 0;) {
        ks_value *keys;
        ks_status status = route_keys(definition, i, &keys);
        if (status == KS_OK)
            status = claim_names(call->context, key, keys, move->stored, &move->claims, err);
        ks_value_release(keys);
        TRY(status);
    }
    return KS_OK;
}

static bool is_unreadable(ks_status status)
{
    return status == KS_DAMAGED || status == KS_TOO_LARGE || status == KS_MISSING;
}

static ks_status leave_behind(struct move *move, const char *name, const char *entry,
                              ks_status status, ks_error **err)
{
    if (!is_unreadable(status))
        return status;
    error_ensure(err, status);
    status = list_format(&move->warnings, "\"%s\" entry %s cannot be read, and was left behind: %s",
                         name, entry, ks_error_message(*err));
    return error_ensure(err, status);
}

static ks_status pack_history(struct move *move, struct parcel *parcel, struct txn *txn,
                              uint64_t limit, ks_error **err)
{
    struct history history;
    ks_status status = history_read(&history, txn, parcel->name, err);
    for (size_t i = 0; status == KS_OK && i < history.count; i++) {
        const char *entry = history.entries[i].name;
        ks_buffer bytes = {0};
        status = txn_get(txn, &(ks_fetch){parcel->name, entry, limit}, &bytes, err);
        if (status == KS_OK)
            status =
                ks_object_put(&parcel->entries, entry, ks_value_new_bytes(ks_buffer_span(&bytes)));
        status = leave_behind(move, parcel->name, entry, status, err);
        ks_buffer_free(&bytes);
    }
    history_free(&history);
    return status;
}

static ks_status pack(struct move *move, struct parcel *parcel, ks_call *call, uint64_t limit,
                      ks_error **err)
{
    struct txn txn;
    TRY(txn_begin(&txn, move->from, call, NULL, 0, err));
    ks_status status = txn_get(&txn, &(ks_fetch){parcel->name, NULL, limit}, &parcel->save, err);
    if (status == KS_OK)
        status = pack_history(move, parcel, &txn, limit, err);
    txn_end(&txn);
    return status;
}

/* Two histories cannot be merged, so the source's comes only to a place that has none. */
static ks_status unpack_history(struct parcel *parcel, struct txn *txn, ks_error **err)
{
    struct history history;
    ks_status status = history_read(&history, txn, parcel->name, err);
    parcel->left_history = history.count > 0;
    for (size_t i = 0; history.count == 0 && status == KS_OK && i < ks_value_count(parcel->entries);
         i++)
        status = txn_put(txn, parcel->name, key_at(parcel->entries, i),
                         ks_value_span(ks_value_at(parcel->entries, i)), err);
    history_free(&history);
    return status;
}

static ks_status unpack(struct parcel *parcel, struct txn *txn, ks_error **err)
{
    ks_span bytes = ks_buffer_span(&parcel->save);
    bool is_there, exists;
    TRY(txn_holds(txn, parcel->name, NULL, bytes, &is_there, err));
    if (is_there)
        return KS_OK;
    TRY(txn_exists(txn, parcel->name, &exists, err));
    parcel->left_history = exists;
    struct keeping pin = {CAUSE_IMPORT, {.exists = true}, .lies_there = true};
    TRY(exists ? history_keep(txn, parcel->name, &pin, 1, err) : unpack_history(parcel, txn, err));
    TRY(txn_put(txn, parcel->name, NULL, bytes, err));
    return txn_commit(txn, err);
}

static ks_status deliver(struct move *move, struct parcel *parcel, ks_call *call, ks_error **err)
{
    struct txn txn;
    TRY(txn_begin(&txn, move->to, call, &parcel->name, 1, err));
    ks_status status = unpack(parcel, &txn, err);
    txn_end(&txn);
    TRY(status);
    if (parcel->left_history && ks_value_count(parcel->entries) > 0)
        TRY(list_format(&move->warnings,
                        "\"%s\" came without its history, since its new place "
                        "has a past of its own",
                        parcel->name));

    bool arrived = false;
    TRY(txn_begin(&txn, move->to, call, NULL, 0, err));
    status = txn_holds(&txn, parcel->name, NULL, ks_buffer_span(&parcel->save), &arrived, err);
    txn_end(&txn);
    if (status == KS_OK && !arrived)
        return ks_error_set(err, KS_CONFLICT, NULL, "something other than the copy reads back");
    return status;
}

static ks_status try_loading(struct move *move, const struct wiring *wiring, ks_call *call,
                             ks_span bytes)
{
    ks_value *value;
    ks_error *error = NULL;
    ks_status status = convert_load(wiring, call, NULL, bytes, &value, NULL, &error);
    if (status != KS_OK && status != KS_MISSING && status != KS_NO_MEMORY)
        status =
            list_format(&move->warnings, "%s; it was copied as it is", ks_error_message(error));
    ks_value_release(value);
    ks_error_free(error);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* The other saves still go. But this one would be a new game in its new store, so the copy fails.
 */
static ks_status strand(struct move *move, const char *slot, ks_status status, ks_error **err)
{
    if (!move->stranded) {
        ks_error_prefix(err, status,
                        "slot \"%s\" was left behind; restore or reset it, and copy again", slot);
        error_share(&move->stranded, *err);
    }
    return error_clear(err);
}

static ks_status copy_one(struct move *move, const struct wiring *wiring, const char *name,
                          ks_call *call, ks_error **err)
{
    struct parcel parcel = {name, .entries = ks_value_new_object()};
    uint64_t limit =
        wiring->max_stored > DEFAULT_MAX_BYTES ? wiring->max_stored : DEFAULT_MAX_BYTES;
    ks_status status = parcel.entries ? pack(move, &parcel, call, limit, err) : KS_NO_MEMORY;
    if (status == KS_OK) {
        status = deliver(move, &parcel, call, err);
        move->copied++;
        if (status == KS_OK)
            status = try_loading(move, wiring, call, ks_buffer_span(&parcel.save));
    } else if (status == KS_DAMAGED || status == KS_TOO_LARGE) {
        status = strand(move, wiring->slot, status, err);
    } else if (status == KS_MISSING) {
        status = KS_OK; /* It has been removed since the survey. */
    }
    ks_value_release(parcel.entries);
    ks_buffer_free(&parcel.save);
    return ks_error_prefix(err, status, "slot \"%s\"", wiring->slot);
}

static ks_status survey(struct move *move, ks_call *call, ks_error **err)
{
    TRY(store_find(call, move->from_name, &move->from, err));
    TRY(store_find(call, move->to_name, &move->to, err));
    if (move->from == move->to)
        return ks_error_set(err, KS_MISUSE, NULL, "a store cannot be copied to itself");
    TRY(store_list(move->from, call, &move->stored, err));

    move->claims = ks_value_new_object();
    if (!move->claims)
        return KS_NO_MEMORY;
    const ks_value *slots = manifest_slots(&call->context->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(claim_for(move, call, key_at(slots, i), ks_value_at(slots, i), err));
    for (size_t i = 0; i < ks_value_count(move->stored); i++)
        if (!ks_object_get(move->claims, key_at(move->stored, i)))
            TRY(list_format(&move->warnings, "\"%s\" belongs to no slot, and was left behind",
                            key_at(move->stored, i)));
    return KS_OK;
}

static ks_status copy_all(ks_call *call, void *argument, ks_error **err)
{
    struct move *move = argument;
    TRY(survey(move, call, err));
    size_t total = ks_value_count(move->claims);
    for (size_t i = 0; i < total; i++) {
        const char *slot = text_of(ks_value_at(move->claims, i));
        struct wiring wiring;
        ks_status status = wiring_open(&wiring, call, slot, NULL, err);
        if (status == KS_OK)
            status = copy_one(move, &wiring, key_at(move->claims, i), call, err);
        wiring_close(&wiring);
        call->route = NULL;
        TRY(status);
        if (move->progress)
            move->progress(move->user, slot, i + 1, total);
    }
    return error_share(err, move->stranded);
}

ks_status ks_store_copy(ks_context *context, const char *from, const char *to,
                        ks_progress_fn *progress, void *user, ks_value **report, ks_error **err)
{
    *report = NULL;
    struct move move = {from, to, progress, user};
    ks_status status = context_work(context, KS_PURPOSE_STORAGE, copy_all, &move, err);
    ks_member members[] = {{"copied", ks_value_new_u64(move.copied)},
                           {"warnings", list_or_empty(move.warnings)}};
    *report = ks_value_new_members(members, COUNT(members));
    if (status != KS_OK) {
        ks_error_attach(err, *report);
        value_assign(report, NULL);
    } else if (!*report) {
        status = error_no_memory(err);
    }
    ks_error_free(move.stranded);
    ks_value_release(move.warnings);
    ks_value_release(move.claims);
    ks_value_release(move.stored);
    return status;
}
