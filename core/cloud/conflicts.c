/* ks_context_conflicts(): every other version of a save that a player may have to choose from. */
#include "cloud.h"

#include <stdio.h>

/* A copy that does not load can often still say which save it is. */
static ks_status describe_copy(const struct wiring *wiring, ks_call *call,
                               const struct location *location, const ks_value *stored_meta,
                               ks_value **row)
{
    struct txn none = {call};
    struct save copy = {0};
    ks_status status = copy_load(wiring, &none, location, &copy);
    uint64_t size = blob_span(copy.content.bytes).size;
    if (status == KS_OK && copy.problem)
        status = header_meta(wiring, &none, location, NULL, &copy.meta);
    *row = describe_conflict(wiring, "file", text_of(location->name), size, copy.meta, stored_meta);
    if (status == KS_OK && !*row)
        status = KS_NO_MEMORY;
    if (status == KS_OK && copy.problem)
        status = ks_object_put(row, "problem", describe_problem(copy.problem));
    save_clear(&copy);
    return status;
}

static ks_status add_copies(const struct wiring *wiring, ks_call *call, const ks_value *names,
                            ks_value **rows)
{
    ks_value *stored;
    ks_status status = ancestry_read(wiring, call, wiring->locations, &stored);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(names); i++) {
        struct location location;
        ks_value *row = NULL;
        status =
            location_named(&location, wiring->locations->store, text_of(ks_value_at(names, i)));
        if (status == KS_OK)
            status = describe_copy(wiring, call, &location, stored, &row);
        if (status == KS_OK)
            status = ks_array_append(rows, ks_value_retain(row));
        ks_value_release(row);
        location_close(&location);
    }
    ks_value_release(stored);
    return status;
}

static ks_status add_slot(struct task *task, ks_call *call, const char *slot,
                          const ks_value *copies, ks_error **err)
{
    struct wiring wiring;
    ks_value *rollback = NULL;
    ks_status status = wiring_open(&wiring, task->stores, call, slot, NULL, err);
    if (status == KS_OK)
        status = rollback_look(&wiring, call, NULL, &rollback);
    if (status == KS_OK && rollback)
        status = ks_array_append(&task->result, ks_value_retain(rollback));
    if (status == KS_OK && copies)
        status = add_copies(&wiring, call, copies, &task->result);
    ks_value_release(rollback);
    wiring_leave(&wiring, call);
    value_assign(&call->warnings, NULL);
    return status;
}

static ks_status list_conflicts(struct task *task, ks_call *call, ks_error **err)
{
    const char *profiles = manifest_profiles(&call->host->manifest);
    char everything[sizeof "*," + LONGEST_NAME];
    snprintf(everything, sizeof everything, "*,%s", profiles ? profiles : "*");
    const char *pattern = task->subject ? text_of(task->subject) : everything;
    TRY(pattern_check(&call->host->manifest, pattern, err));
    ks_value *slots = NULL, *copies = NULL;
    ks_status status = slots_matching(task->stores, call, pattern, NAMES_OF_SAVES, &slots, err);
    if (status == KS_OK)
        status = copies_matching(task->stores, call, pattern, &copies, &slots, err);
    if (status == KS_OK && !(task->result = ks_value_new_array()))
        status = KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(slots); i++)
        status =
            add_slot(task, call, key_at(slots, i), ks_object_get(copies, key_at(slots, i)), err);
    ks_value_release(copies);
    ks_value_release(slots);
    return status;
}

ks_status ks_context_conflicts(ks_context *context, const char *pattern, ks_value **conflicts,
                               ks_error **err)
{
    return task_run(context_task(context, list_conflicts, pattern, 0), conflicts, err);
}

ks_status ks_context_conflicts_async(ks_context *context, const char *pattern, ks_result_fn *done,
                                     void *user, ks_error **err)
{
    return task_queue(context_task(context, list_conflicts, pattern, 0), done, user, err);
}
