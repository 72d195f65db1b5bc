/* ks_context_list(): which slots there are, and what each holds, for a load menu. */
#include "context.h"

#include <keepsake/menu.h>

#include <inttypes.h>
#include <stdlib.h>

/* Up to this size, a save costs about as much to read whole as its header does. */
enum { SMALL_SAVE = 64 * 1024 };

/* Whether the filter that has the header finds the rest sound too. */
static bool is_whole(const struct wiring *wiring, ks_call *call)
{
    const struct format *format = wiring->formats;
    struct content content = {0};
    ks_buffer inside = {0};
    ks_status status =
        txn_read(&(struct txn){call}, wiring->locations, NULL, SMALL_SAVE, NULL, &content, NULL);
    ks_span bytes = blob_span(content.bytes);
    call->limit = format->limits[format->count - 2];
    if (status == KS_OK)
        status = filter_run(format_header(format), false, call, &bytes, &inside, NULL);
    ks_buffer_free(&inside);
    content_assign(&content, (struct content){0});
    return status != KS_DAMAGED;
}

/* What the saves of one family have in common if they are of one schema and version. */
static ks_status spell_version(const struct wiring *wiring, const ks_value *meta, ks_buffer *text)
{
    struct name key;
    manifest_find_key(&wiring->stores->host->manifest, wiring->slot.text, &key);
    return ks_buffer_format(text, "%s %" PRIu64 " %" PRIu64, key.text,
                            ks_value_get_u64(meta, "/schema_id", 0),
                            ks_value_get_u64(meta, "/version", 0));
}

/* Whether the schema would give a new save the version that `header` has. */
static bool has_current_version(const struct wiring *wiring, const ks_call *call,
                                const ks_value *header)
{
    ks_call trial;
    ks_value *value = ks_value_retain(wiring->initial);
    call_begin_trial(&trial, call);
    format_use(wiring->formats, &trial);
    value_assign(&trial.meta, wiring->no_meta);
    bool is_current =
        validate(wiring, wiring_schema(wiring)->save, &trial, &value, &trial.error) == KS_OK &&
        ks_value_get_u64(header, "/schema_id", 0) ==
            ks_value_get_u64(trial.meta, "/schema_id", 0) &&
        ks_value_get_u64(header, "/version", 0) == ks_value_get_u64(trial.meta, "/version", 0);
    ks_value_release(value);
    call_end(&trial, KS_OK, NULL);
    return is_current;
}

/* The game may list its saves before it has provided a key, or the function of a migration. */
static bool is_saves_own_fault(ks_status problem)
{
    return problem == KS_TOO_NEW || problem == KS_INVALID || problem == KS_FOREIGN ||
           problem == KS_DAMAGED;
}

/*
 * Fill in `save` if the schema will not have it. A large save is loaded only if it is of another
 * version, and no save of that version has loaded yet. Those that have are the keys of *versions.
 */
static ks_status ask_schema(const struct wiring *wiring, ks_call *call, const ks_value *header,
                            uint64_t size, ks_value **versions, struct save *save)
{
    ks_buffer version = {0};
    ks_status status = spell_version(wiring, header, &version);
    if (status == KS_OK && (size <= SMALL_SAVE || !(ks_object_get(*versions, version.data) ||
                                                    has_current_version(wiring, call, header)))) {
        load_save(wiring, &(struct txn){call}, &(struct save){0}, save);
        call->lost_a_report = false;
    }
    if (save->state == KS_STATE_LOADED)
        status = ks_object_put(versions, version.data, ks_value_new_null());
    if (!is_saves_own_fault(ks_error_status(save->problem)))
        save_clear(save);
    ks_buffer_free(&version);
    return status;
}

/* With no `versions`, the schema is not asked. */
static ks_status examine(const struct wiring *wiring, ks_call *call, uint32_t flags,
                         ks_value **versions, struct save *save, uint64_t *size)
{
    bool has_header = header_read(wiring, call, size);
    ks_value *header = has_header ? ks_value_retain(call->meta) : NULL;
    if (has_header && !(flags & KS_LIST_LOAD) && (*size > SMALL_SAVE || is_whole(wiring, call))) {
        ks_status status = wiring->schema.module && versions
                               ? ask_schema(wiring, call, header, *size, versions, save)
                               : KS_OK;
        if (!save->meta)
            value_assign(&save->meta, header);
        ks_value_release(header);
        return status;
    }
    /* One save that needs more memory than there is must not hide the others. */
    struct txn none = {call};
    ks_status status = load_save(wiring, &none, &(struct save){0}, save);
    call->lost_a_report = false;
    /* The player can still be told which save it is that does not load. */
    if (!save->meta)
        value_assign(&save->meta, header);
    ks_value_release(header);
    if (!save->content.exists)
        TRY(status);

    ks_fetch fetch = {.prefix = true, .size = blob_span(save->content.bytes).size};
    ks_buffer nothing = {0};
    if (save->content.exists && !save->content.bytes)
        txn_get(&none, save->location, &fetch, &nothing, NULL);
    ks_buffer_free(&nothing);
    *size = fetch.size;
    return KS_OK;
}

ks_value *describe_problem(const ks_error *problem)
{
    const char *reason = ks_error_reason(problem);
    ks_member members[] = {
        {"status", ks_value_new_text(ks_status_name(ks_error_status(problem)))},
        {"reason", reason ? ks_value_new_text(reason) : ks_value_new_null()},
        {"message", ks_value_new_text(ks_error_message(problem))},
    };
    return ks_value_new_members(members, COUNT(members));
}

ks_value *describe_save(const struct wiring *wiring, const struct save *save, uint64_t size)
{
    ks_member members[] = {
        {"slot", ks_value_new_text(wiring->slot.text)},
        {"state", ks_value_new_text(ks_state_name(save->state))},
        {"size", ks_value_new_u64(size)},
        {"meta", ks_value_retain(save->meta ? save->meta : wiring->no_meta)},
        {"problem", save->problem ? describe_problem(save->problem) : NULL},
    };
    return ks_value_new_members(members, COUNT(members) - !save->problem);
}

/* A removed slot has the size and the meta of the last save that it held. */
static ks_status examine_removed(const struct wiring *wiring, ks_call *call, struct save *save,
                                 uint64_t *size, bool *is_removed, ks_error **err)
{
    TRY(examine(wiring, call, 0, NULL, save, size));
    struct history history = {0};
    ks_status status =
        save_is_absent(save) ? backups_read(wiring, &(struct txn){call}, &history, err) : KS_OK;
    size_t last = 0;
    while (last < history.count && history.entries[last].size == 0)
        last++;
    *is_removed = last < history.count;
    if (status == KS_OK && *is_removed) {
        *size = history.entries[last].size;
        status = entry_meta(wiring, &(struct txn){call}, &history.entries[last]);
        value_assign(&save->meta, call->meta);
    }
    history_free(&history);
    return status;
}

struct row {
    ks_value *value; /* NULL if the slot is not listed. */
    uint64_t order;
    size_t index;
};

static ks_status fill_row(const struct wiring *wiring, ks_call *call, uint32_t flags,
                          bool is_member, ks_value **versions, struct row *row, ks_error **err)
{
    struct save save = {0};
    uint64_t size = 0;
    bool is_listed = true;
    ks_status status = flags & KS_LIST_REMOVED
                           ? examine_removed(wiring, call, &save, &size, &is_listed, err)
                           : examine(wiring, call, flags, versions, &save, &size);
    /* A removed member's former copy may still be there, for the slots that were split from it. */
    if (!(flags & KS_LIST_REMOVED) && is_member)
        is_listed = save.state != KS_STATE_MISSING || save.content.exists;
    if (status == KS_OK && is_listed && !(row->value = describe_save(wiring, &save, size)))
        status = KS_NO_MEMORY;

    row->order = order_of(save.meta);
    if (status == KS_OK && flags & KS_LIST_NEWEST_FIRST && save.content.exists &&
        order_of_save(wiring, &(struct txn){call}, save.meta, &row->order, NULL) == KS_NO_MEMORY)
        status = KS_NO_MEMORY;
    save_clear(&save);
    return status;
}

static int newest_first(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    if (left->order != right->order)
        return left->order < right->order ? 1 : -1;
    return left->index < right->index ? 1 : -1;
}

static ks_status list_slots(struct stores *stores, ks_call *call, const ks_value *slots,
                            uint32_t flags, ks_value **list, ks_error **err)
{
    size_t count = ks_value_count(slots);
    struct row *rows = calloc(count + 1, sizeof *rows);
    if (!rows)
        return KS_NO_MEMORY;
    ks_value *versions = ks_value_new_object();
    ks_status status = versions ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < count; i++) {
        struct wiring wiring;
        rows[i].index = i;
        status = wiring_open(&wiring, stores, call, key_at(slots, i), NULL, err);
        if (status == KS_OK)
            status =
                fill_row(&wiring, call, flags, ks_value_get_bool(ks_value_at(slots, i), "", false),
                         &versions, &rows[i], err);
        wiring_leave(&wiring, call);
        value_assign(&call->warnings, NULL);
    }
    if (status == KS_OK && flags & KS_LIST_NEWEST_FIRST)
        qsort(rows, count, sizeof *rows, newest_first);
    for (size_t i = 0; i < count; i++) {
        if (status == KS_OK && rows[i].value)
            status = ks_array_append(list, ks_value_retain(rows[i].value));
        ks_value_release(rows[i].value);
    }
    ks_value_release(versions);
    free(rows);
    return status;
}

static ks_status list(struct task *task, ks_call *call, ks_error **err)
{
    TRY(flags_check(task->flags, KS_LIST_LOAD | KS_LIST_REMOVED | KS_LIST_NEWEST_FIRST, err));
    ks_value *slots;
    ks_status status = slots_matching(
        task->stores, call, task->subject ? text_of(task->subject) : "*",
        task->flags & KS_LIST_REMOVED ? NAMES_OF_HISTORIES : NAMES_OF_SAVES, &slots, err);
    if (status == KS_OK && !(task->result = ks_value_new_array()))
        status = KS_NO_MEMORY;
    if (status == KS_OK)
        status = list_slots(task->stores, call, slots, task->flags, &task->result, err);
    ks_value_release(slots);
    return status;
}

ks_status ks_context_list(ks_context *context, const char *pattern, uint32_t flags,
                          ks_value **slots, ks_error **err)
{
    return task_run(context_task(context, list, pattern, flags), slots, err);
}

ks_status ks_context_list_async(ks_context *context, const char *pattern, uint32_t flags,
                                ks_result_fn *done, void *user, ks_error **err)
{
    return task_queue(context_task(context, list, pattern, flags), done, user, err);
}
