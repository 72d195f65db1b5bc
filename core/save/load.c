/* The one load path: find the bytes, decode and validate them, and recover if they are damaged. */
#include "sync.h"

#include <keepsake/compare.h>

#include <stdlib.h>
#include <string.h>

void save_assign(struct save *save, const struct save *from)
{
    error_assign(&save->problem, from->problem);
    value_assign(&save->value, from->value);
    value_assign(&save->meta, from->meta);
    value_assign(&save->changes, from->changes);
    value_assign(&save->provided, from->provided);
    value_assign(&save->rollback, from->rollback);
    content_assign(&save->content, from->content);
    content_assign(&save->backup, from->backup);
    *save = *from;
}

void save_clear(struct save *save)
{
    save_assign(save, &(struct save){0});
}

void save_set_default(struct save *save, const struct wiring *wiring, ks_state state,
                      const ks_error *problem)
{
    save->state = state;
    save->pin = CAUSE_NONE;
    error_assign(&save->problem, problem);
    value_assign(&save->value, wiring->initial);
    value_assign(&save->meta, NULL);
    value_assign(&save->changes, NULL);
    value_assign(&save->rollback, NULL);
}

static enum cause pin_for(const ks_value *changes)
{
    enum cause cause = CAUSE_NONE;
    for (size_t i = 0; i < ks_value_count(changes); i++) {
        const char *change = ks_value_get_text(ks_value_at(changes, i), "/change", "");
        if (strcmp(change, "prune") == 0)
            return CAUSE_PRUNED;
        cause = strcmp(change, "adopt") == 0 ? CAUSE_ADOPTED : CAUSE_MIGRATED;
    }
    return cause;
}

void save_set_value(struct save *save, const ks_call *call, const ks_value *value)
{
    save->state = KS_STATE_LOADED;
    save->pin = pin_for(call->changes);
    value_assign(&save->value, value);
    value_assign(&save->meta, call->meta);
    value_assign(&save->changes, call->changes);
    value_assign(&save->provided, call->provided);
}

bool save_has_value(const struct save *save)
{
    return save->state == KS_STATE_LOADED || save->state == KS_STATE_RECOVERED;
}

bool save_is_absent(const struct save *save)
{
    return save->state == KS_STATE_MISSING ||
           (save->state == KS_STATE_RECOVERED && !save->content.exists);
}

ks_status validate(const struct wiring *wiring, schema_fn *step, ks_call *call, ks_value **value,
                   ks_error **err)
{
    ks_status status =
        step ? error_ensure(err, step(wiring->schema.self, call, value, err)) : KS_OK;
    if (status == KS_OK && !*value)
        status = KS_NO_MEMORY;
    if (status == KS_OK && wiring->check)
        status = CALL_GAME(wiring->check(wiring->check_user, *value, err));
    /* A migration that misses a member must not pass for a missing save. */
    return format_error(wiring->formats, KS_STEP_VALIDATE,
                        status == KS_MISSING ? KS_INVALID : status, err);
}

/* A failed attempt leaves no trace, since another format may yet succeed. */
static ks_status try_format(const struct wiring *wiring, const struct format *format,
                            struct formats candidates, ks_call *call, ks_span bytes,
                            ks_value **value, bool *is_anothers, ks_error **err)
{
    ks_value *warnings = ks_value_retain(call->warnings);
    value_assign(&call->meta, wiring->no_meta);
    value_assign(&call->changes, NULL);

    ks_status status = format_decode(format, candidates, call, bytes, value, is_anothers, err);
    if (status == KS_OK)
        status = validate(wiring, wiring_schema(wiring)->load, call, value, err);
    if (call->lost_a_report)
        status = error_no_memory(err);
    if (status != KS_OK) {
        value_assign(value, NULL);
        value_assign(&call->warnings, warnings);
    }
    ks_value_release(warnings);
    return status;
}

/* Whether a format's answer leaves room for the bytes to be another's. */
static bool is_unrecognised(ks_status status)
{
    return status == KS_FOREIGN || status == KS_DAMAGED || status == KS_TOO_LARGE;
}

/*
 * The first refusal stands unless a later format knows the bytes. Were any "damaged" to replace
 * "foreign", recovery would set aside a save that may be sound.
 */
ks_status load_bytes(const struct wiring *wiring, struct formats candidates, ks_call *call,
                     ks_span bytes, ks_value **value, const struct format **used, ks_error **err)
{
    *value = NULL;
    ks_status answer = KS_FOREIGN;
    bool is_first = true;
    for (const struct format *format = candidates.first;
         format < candidates.end && is_unrecognised(answer); format++) {
        if (candidates.location && format->location != candidates.location)
            continue;
        bool is_anothers;
        ks_error *error = NULL;
        ks_status status =
            try_format(wiring, format, candidates, call, bytes, value, &is_anothers, &error);
        if (is_first || (!is_unrecognised(status) && status != KS_MISSING)) {
            is_first = is_anothers;
            answer = status;
            error_clear(err);
            error_share(err, error);
            if (used)
                *used = format;
        }
        ks_error_free(error);
    }
    return answer;
}

ks_status load_file(const struct wiring *wiring, struct formats candidates, ks_call *call,
                    ks_span bytes, ks_value **value, const struct format **used, ks_error **err)
{
    ks_status status = load_bytes(wiring, candidates, call, bytes, value, used, err);
    if (status != KS_MISSING)
        return status;
    status = ks_error_set(err, KS_DAMAGED, NULL, "the file is blank");
    return format_error(wiring->formats, KS_STEP_DECODE, status, err);
}

static ks_status read_at(const struct wiring *wiring, struct txn *txn,
                         const struct location *location, const struct save *known,
                         struct save *save, ks_error **err)
{
    save->location = location;
    content_assign(&save->content, (struct content){0});
    return txn_read(txn, location, NULL, wiring->max_stored, known->content.bytes, &save->content,
                    err);
}

/* A former location counts only while the present one is known to be empty. */
static ks_status find_bytes(const struct wiring *wiring, struct txn *txn, const struct save *known,
                            struct save *save, ks_error **err)
{
    const struct location *present = wiring->locations;
    TRY(read_at(wiring, txn, present, known, save, err));
    if (save->content.exists || wiring->location_count == 1)
        return KS_OK;

    bool was_removed;
    TRY(txn_exists(txn, present, TOMBSTONE, &was_removed, err));
    for (size_t i = 1; i < wiring->location_count && !was_removed; i++) {
        TRY(read_at(wiring, txn, &wiring->locations[i], known, save, err));
        if (save->content.exists)
            return KS_OK;
    }
    /* A writer may have moved the save to the present location since we looked there. */
    return read_at(wiring, txn, present, known, save, err);
}

/* The newest entry that was once the save itself. Its cause is CAUSE_COUNT if there is none. */
static ks_status last_entry(const struct wiring *wiring, struct txn *txn, struct entry *last,
                            ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    last->cause = CAUSE_COUNT;
    for (size_t i = history.count; i-- > 0;)
        if (history.entries[i].cause != CAUSE_UNSAVED && history.entries[i].cause != CAUSE_COPY)
            *last = history.entries[i];
    history_free(&history);
    return status;
}

/* A file cut to nothing looks just like a fresh one. Only history can tell them apart. */
static ks_status missing_or_damaged(const struct wiring *wiring, struct txn *txn, ks_error **err)
{
    struct entry last;
    error_clear(err);
    TRY(last_entry(wiring, txn, &last, err));
    if (last.cause == CAUSE_COUNT)
        return KS_MISSING;
    ks_status status =
        ks_error_set(err, KS_DAMAGED, NULL, "the save is blank, although it has a history");
    return format_error(wiring->formats, KS_STEP_DECODE, status, err);
}

static ks_value *describe_format(const struct format *format)
{
    ks_member members[] = {
        {"store", ks_value_new_text(format->location->store->name)},
        {"name", ks_value_retain(format->location->name)},
        {"codec", ks_value_new_text(format_codec(format)->plugin.name)},
    };
    return ks_value_new_members(members, COUNT(members));
}

static ks_status note_adoption(const struct wiring *wiring, const struct format *used,
                               ks_call *call)
{
    ks_value *from = describe_format(used), *to = describe_format(wiring->formats);
    ks_status status = from && to ? ks_call_change(call, "adopt", "", from, to) : KS_NO_MEMORY;
    ks_value_release(to);
    ks_value_release(from);
    return status;
}

static size_t count_nuls(const ks_value *value)
{
    ks_span text = text_of(value) ? ks_value_span(value) : ks_span_of("");
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == 0;
    for (size_t i = 0; i < ks_value_count(value); i++)
        count += count_nuls(ks_object_key(value, i)) + count_nuls(ks_value_at(value, i));
    return count;
}

/* Count what a game seldom writes: NULs in text, and a spelling that is not the codec's own. */
static ks_status count_oddities(const struct format *format, const ks_call *call, ks_span bytes,
                                ks_value **value, size_t *count)
{
    ks_call trial;
    ks_buffer again = {0};
    call_begin_trial(&trial, call);
    ks_status status = KS_NO_MEMORY;
    if ((trial.meta = ks_value_new_object()))
        status = format_decode(format, (struct formats){format, format}, &trial, bytes, value,
                               &(bool){0}, &trial.error);
    if (status == KS_OK)
        status = format_encode(format, &trial, *value, &again, &trial.error);
    *count = count_nuls(*value) + (ks_span_compare(ks_buffer_span(&again), bytes) != 0);
    ks_buffer_free(&again);
    return call_end(&trial, status, NULL);
}

/*
 * KS_DAMAGED unless another machine could well have made `save` of `written`. It may have set one
 * number to 0, which changes up to 8 bytes.
 */
static ks_status judge_zeros(const struct format *format, const ks_call *call, ks_span save,
                             ks_span written)
{
    if (count_zeroed(save, written) > sizeof(uint64_t))
        return KS_DAMAGED;
    ks_value *before = NULL, *after = NULL;
    size_t were = 0, are = 0;
    ks_status status = count_oddities(format, call, written, &before, &were);
    if (status == KS_OK)
        status = count_oddities(format, call, save, &after, &are);
    if (status == KS_OK && are > were && !ks_value_equal(before, after, KS_EQUAL_DEFAULT))
        status = KS_DAMAGED;
    ks_value_release(after);
    ks_value_release(before);
    return status;
}

/* Refuse a save that decodes, but is this machine's last write with zeros in place of a part. */
static ks_status check_zeros(const struct wiring *wiring, struct txn *txn,
                             const struct format *format, struct save *save, ks_error **err)
{
    ks_span bytes = blob_span(save->content.bytes);
    if (wiring->retention.newest == 0 || !may_be_zeroed(bytes))
        return KS_OK;
    struct history history = {0};
    struct content written = {0};
    ks_status status = history_read(&history, txn, save->location, NULL);
    bool is_noted = history_notes_save(&history, save->content);
    save->is_last_write = status == KS_OK && (!history_last_write(&history) ||
                                              (is_noted && history_count_orders(&history) == 1));
    if (status == KS_OK && !is_noted)
        status = history_find_unzeroed(&history, txn, bytes, &written, NULL);
    bool is_damaged = false;
    if (status == KS_OK && written.bytes) {
        status = judge_zeros(format, txn->call, bytes, blob_span(written.bytes));
        is_damaged = status == KS_DAMAGED;
    }
    content_assign(&written, (struct content){0});
    history_free(&history);
    if (!is_damaged)
        return status == KS_NO_MEMORY ? error_no_memory(err) : KS_OK;
    error_clear(err);
    status = ks_error_set(err, KS_DAMAGED, NULL, "zeros have replaced a part of the save");
    return format_error(format, KS_STEP_DECODE, status, err);
}

static ks_status load(const struct wiring *wiring, struct txn *txn, const struct save *known,
                      struct save *save, ks_error **err)
{
    ks_call *call = txn->call;
    TRY(format_error(wiring->formats, KS_STEP_READ, find_bytes(wiring, txn, known, save, err),
                     err));
    if (!save->content.exists)
        return KS_MISSING;
    if (save_has_value(known) && known->provided == call->provided &&
        known->location == save->location && content_equal(known->content, save->content)) {
        save_assign(save, known);
        save->is_last_write = false;
        return KS_OK;
    }

    ks_value *value;
    const struct format *used = wiring->formats;
    ks_status status = load_bytes(wiring, wiring_formats(wiring, save->location), call,
                                  blob_span(save->content.bytes), &value, &used, err);
    if (status == KS_OK && used != wiring->formats)
        status = note_adoption(wiring, used, call);
    if (status == KS_OK) {
        save_set_value(save, call, value);
        order_see(wiring->stores, order_of(save->meta));
    }
    ks_value_release(value);
    if (status == KS_OK || status == KS_INVALID)
        TRY(check_zeros(wiring, txn, used, save, err));
    return status == KS_MISSING ? missing_or_damaged(wiring, txn, err) : status;
}

/* The save stays as it is if nothing in history loads. */
static ks_status recover(const struct wiring *wiring, struct txn *txn, struct save *save)
{
    struct backup backup = {0};
    ks_status status = backup_load_newest(wiring, txn, &backup, NULL);
    if (status == KS_OK) {
        save_set_value(save, txn->call, backup.value);
        save->state = KS_STATE_RECOVERED;
        save->pin = CAUSE_DAMAGED;
        content_assign(&save->backup, backup.content);
        status = ks_call_warn_at(txn->call, NULL, "%s; recovered the earlier save %s",
                                 ks_error_message(save->problem), backup.entry.text);
    }
    backup_clear(&backup);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* A missing save is lost if its second copy is still there. Otherwise it was removed, or is new. */
static ks_status recover_if_gone(const struct wiring *wiring, struct txn *txn, struct save *save)
{
    struct entry last;
    ks_status status = last_entry(wiring, txn, &last, NULL);
    bool had_copy = last.cause == CAUSE_SAVE || last.cause == CAUSE_PIN || last.cause == CAUSE_HELD;
    if (!had_copy || last.location != wiring->locations)
        return status == KS_NO_MEMORY ? status : KS_OK;
    status =
        wiring_error(wiring, ks_error_set(&save->problem, KS_MISSING, NULL, "the save has gone"),
                     &save->problem);
    status = status == KS_NO_MEMORY ? status : recover(wiring, txn, save);
    if (save->state != KS_STATE_RECOVERED)
        error_clear(&save->problem);
    return status;
}

/*
 * A handle that held a save must learn whether it was removed, or has been lost. A removal that
 * pinned other bytes may be older than the handle's save, which is then nowhere else.
 */
static ks_status explain_absence(const struct wiring *wiring, struct txn *txn,
                                 const struct save *known, struct save *save)
{
    struct entry last;
    ks_status status = last_entry(wiring, txn, &last, NULL);
    save->was_removed = last.cause == CAUSE_REMOVE;
    if (save->was_removed && known->content.bytes)
        status = txn_holds(txn, last.location, last.name.text, blob_span(known->content.bytes),
                           &save->was_pinned, NULL);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

ks_status load_save(const struct wiring *wiring, struct txn *txn, const struct save *known,
                    struct save *save)
{
    ks_error *problem = NULL;
    ks_status status = load(wiring, txn, known, save, &problem);
    bool held_a_save = known->state != KS_STATE_MISSING && known->state != KS_STATE_UNLOADED;
    if (status == KS_MISSING && held_a_save && explain_absence(wiring, txn, known, save) != KS_OK)
        status = KS_NO_MEMORY;

    if (status == KS_MISSING)
        save_set_default(save, wiring, KS_STATE_MISSING, NULL);
    else if ((status = error_ensure(&problem, status)) != KS_OK)
        save_set_default(save, wiring, KS_STATE_REFUSED, problem);
    ks_error_free(problem);

    if (status == KS_DAMAGED && wiring->recover)
        return recover(wiring, txn, save);
    if (status == KS_MISSING && wiring->recover)
        return recover_if_gone(wiring, txn, save);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* A sync client may have deleted the save. A new game is allowed, but not in silence. */
static ks_status warn_if_vanished(const struct wiring *wiring, struct txn *txn)
{
    struct entry last;
    ks_status status = last_entry(wiring, txn, &last, NULL);
    if (last.cause == CAUSE_COUNT || last.cause == CAUSE_REMOVE)
        return status == KS_NO_MEMORY ? status : KS_OK;
    return ks_call_warn_at(txn->call, NULL,
                           "slot \"%s\": the save is missing, but an earlier one can be restored",
                           wiring->slot.text);
}

/* An older release of the game may have gone on saving there. Only the player can choose. */
static ks_status warn_if_hidden(const struct wiring *wiring, struct txn *txn,
                                const struct location *former)
{
    bool exists = false;
    ks_status status =
        former_is_shared(wiring, former) ? KS_OK : txn_exists(txn, former, NULL, &exists, NULL);
    if (!exists)
        return status == KS_NO_MEMORY ? status : KS_OK;
    return ks_call_warn_at(txn->call, NULL,
                           "slot \"%s\": another save lies at its former place, \"%s\" in the "
                           "store \"%s\"; it is kept, but not used",
                           wiring->slot.text, text_of(former->name), former->store->name);
}

ks_status load_warnings(const struct wiring *wiring, ks_call *call, struct save *save)
{
    struct txn none = {call};
    if (save->state == KS_STATE_REFUSED && !save->content.exists)
        return KS_OK;
    if (save->state == KS_STATE_MISSING)
        TRY(warn_if_vanished(wiring, &none));
    TRY(rollback_notice(wiring, &none, save));
    const struct location *end = wiring->locations + wiring->location_count;
    for (const struct location *former = save->location + 1; former < end; former++)
        TRY(warn_if_hidden(wiring, &none, former));
    return KS_OK;
}
