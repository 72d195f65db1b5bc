/* ks_context_latest() and ks_context_load_struct(): finding the newest save that loads. */
#include "menu.h"

#include "layout/layout.h"
#include "save/sync.h"

#include <stdlib.h>

ks_status rank_find(struct rank *rank, const struct wiring *wiring, ks_call *call,
                    ks_error **problem)
{
    ks_error *error = NULL;
    rank->status = order_find(wiring, call, &rank->order, &error);
    if (rank->status != KS_MISSING && error_ensure(&error, rank->status) != KS_OK && !*problem)
        error_share(problem, error);
    ks_error_free(error);
    return rank->status == KS_NO_MEMORY ? KS_NO_MEMORY : KS_OK;
}

static int oldest_first(const void *a, const void *b)
{
    const struct rank *left = a, *right = b;
    if ((left->status == KS_MISSING) != (right->status == KS_MISSING))
        return left->status == KS_MISSING ? -1 : 1;
    if (left->status != KS_MISSING && left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

void ranks_sort(struct rank *ranks, size_t count)
{
    qsort(ranks, count, sizeof *ranks, oldest_first);
}

struct search {
    struct task *task;
    bool needs_time;    /* Only slots whose format has the time count. */
    struct rank *ranks; /* Of the saves that may load. */
    size_t count;
    struct name unordered; /* A slot that has a save, and keeps no order. */
    ks_error *problem;     /* Of the first save that was passed over. */
    ks_value *warnings;
    ks_value *model; /* The value of a saved game, once one has been looked for and found. */
    bool has_sought_model;
};

/* `problem` is consumed. */
static ks_status pass_over(struct search *search, ks_error *problem)
{
    ks_status status =
        list_format(&search->warnings, "%s; it was passed over", ks_error_message(problem));
    if (!search->problem)
        error_share(&search->problem, problem);
    ks_error_free(problem);
    return status;
}

/* Where some slots are made for a menu, the others are settings and the like. */
static ks_status any_has_time(struct stores *stores, ks_call *call, bool *has_time)
{
    const struct manifest *manifest = &call->host->manifest;
    const ks_value *keys = manifest_slots(manifest);
    for (size_t i = 0; i < ks_value_count(keys) && !*has_time; i++) {
        struct wiring wiring;
        struct name slot = manifest_any_slot(manifest, key_at(keys, i));
        if (profile_of(manifest, slot.text))
            continue;
        ks_status status = wiring_open(&wiring, stores, call, slot.text, NULL, NULL);
        *has_time = status == KS_OK && format_stores(wiring.formats, "time");
        wiring_leave(&wiring, call);
        if (status == KS_NO_MEMORY)
            return status;
    }
    return KS_OK;
}

/* Such a slot may have held the newest save, whichever is newest now. The call has its header. */
static ks_status warn_if_replaced(struct search *search, const struct wiring *wiring, ks_call *call)
{
    bool is_stale;
    ks_value *rollback = NULL;
    TRY(order_is_stale(wiring, call, &is_stale));
    if (is_stale || format_stores(wiring->formats, "time"))
        TRY(rollback_look(wiring, call, format_header(wiring->formats) ? call->meta : NULL,
                          &rollback));
    bool is_explained = rollback;
    ks_value_release(rollback);
    if (!is_stale || is_explained)
        return KS_OK;
    return list_format(&search->warnings,
                       "slot \"%s\" was changed by another program, and may be newer than it seems",
                       wiring->slot.text);
}

static ks_status add_rank(struct search *search, const struct wiring *wiring, ks_call *call)
{
    if (search->needs_time && !format_stores(wiring->formats, "time"))
        return KS_OK;
    struct rank *rank = &search->ranks[search->count];
    ks_error *problem = NULL;
    *rank = (struct rank){wiring->slot, .index = search->count};
    ks_status status = rank_find(rank, wiring, call, &problem);
    enum contents contents =
        search->task->subject ? CONTENTS_GAME : contents_of(wiring, call->meta);
    if (contents == CONTENTS_OTHER) {
        ks_error_free(problem);
        return status;
    }
    rank->is_unsure = contents == CONTENTS_UNKNOWN;
    if (problem)
        TRY(pass_over(search, problem));
    if (rank->status == KS_OK)
        TRY(warn_if_replaced(search, wiring, call));
    if (rank->status == KS_OK && !order_is_kept(wiring))
        search->unordered = wiring->slot;
    search->count += rank->status == KS_OK;
    return status;
}

static ks_status rank_all(struct search *search, ks_call *call, const ks_value *slots,
                          ks_error **err)
{
    search->ranks = calloc(ks_value_count(slots) + 1, sizeof *search->ranks);
    ks_status status = search->ranks ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(slots); i++) {
        struct wiring wiring;
        status = wiring_open(&wiring, search->task->stores, call, key_at(slots, i), NULL, err);
        if (status == KS_OK)
            status = add_rank(search, &wiring, call);
        wiring_leave(&wiring, call);
    }
    TRY(status);
    warnings_add(&search->warnings, call->warnings);
    if (search->count > 1 && *search->unordered.text)
        return ks_error_format(
            err, KS_CONFIG, NULL,
            "slot \"%s\" keeps no record of when it was saved; give it a "
            "\"history\" or a filter with a header, or leave it out of the pattern",
            search->unordered.text);
    ranks_sort(search->ranks, search->count);
    return KS_OK;
}

/* A save that does not fit the game's struct is refused, like one that does not decode. */
static ks_status stage(struct load *load, const struct wiring *wiring, struct save *save)
{
    ks_error *error = NULL;
    ks_status status = CALL_GAME(stage_struct(load->layout, save->value, &load->staged, &error));
    status = wiring_error(wiring, status == KS_MISSING ? KS_INVALID : status, &error);
    if (status == KS_OK) {
        note_load(wiring, save->meta);
    } else {
        unfit_note(wiring, save->meta);
        save_set_default(save, wiring, KS_STATE_REFUSED, error);
    }
    ks_error_free(error);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* Find the newest save that is surely a saved game, and loads. */
static ks_status seek_model(struct search *search, const ks_call *like)
{
    ks_call call;
    ks_status status = KS_OK;
    search->has_sought_model = true;
    call_begin_trial(&call, like);
    for (size_t i = search->count; i-- > 0 && status == KS_OK && !search->model;) {
        if (search->ranks[i].is_unsure)
            continue;
        struct wiring wiring;
        struct save save = {0};
        status = wiring_open(&wiring, search->task->stores, &call, search->ranks[i].slot.text, NULL,
                             NULL);
        if (status == KS_OK)
            status = load_save(&wiring, &(struct txn){&call}, &(struct save){0}, &save);
        if (status == KS_OK && save_has_value(&save))
            value_assign(&search->model, save.value);
        save_clear(&save);
        wiring_leave(&wiring, &call);
    }
    return call_end(&call, status, NULL);
}

/* A save that is unlike the `model`, which may be NULL, is left out. */
static ks_status try_save(struct search *search, const struct wiring *wiring, ks_call *call,
                          const ks_value *model)
{
    struct save save = {0};
    value_assign(&call->warnings, NULL);
    ks_status status = load_save(wiring, &(struct txn){call}, &(struct save){0}, &save);
    struct load *load = &search->task->load;
    if (model && save_has_value(&save) && !values_resemble(save.value, model))
        save_clear(&save);
    if (status == KS_OK && load->layout && save_has_value(&save))
        status = stage(load, wiring, &save);
    ks_error *problem = NULL;
    if (status == KS_OK && save.state == KS_STATE_REFUSED) {
        error_share(&problem, save.problem);
        status = pass_over(search, problem);
    } else if (status == KS_OK && save_has_value(&save)) {
        warnings_add(&search->warnings, call->warnings);
        search->task->result = describe_save(wiring, &save, blob_span(save.content.bytes).size);
        status = search->task->result ? KS_OK : KS_NO_MEMORY;
        if (status == KS_OK && load->layout)
            status = ks_object_put(&search->task->result, "value", ks_value_retain(save.value));
    }
    save_clear(&save);
    return status;
}

/* Whatever hints that the player does have a save must not pass for a new game in silence. */
static ks_status find_none(struct search *search, ks_call *call, ks_error **err)
{
    const struct task *task = search->task;
    ks_value *copies, *slots = ks_value_new_object();
    ks_status status = copies_matching(
        task->stores, call, task->subject ? text_of(task->subject) : "*", &copies, &slots, NULL);
    if (status == KS_OK && ks_value_count(slots) > 0)
        status =
            list_format(&search->warnings, "slot \"%s\" has a conflict copy", key_at(slots, 0));
    ks_value_release(copies);
    ks_value_release(slots);
    const char *hint = ks_value_get_text(search->warnings, "/0", NULL);
    return status == KS_NO_MEMORY
               ? status
               : ks_error_format(err, KS_MISSING, NULL, "there is no save to continue%s%s",
                                 hint ? ", but " : "", hint ? hint : "");
}

static ks_status load_newest(struct search *search, ks_call *call, ks_error **err)
{
    struct task *task = search->task;
    size_t next = search->count;
    while (next > 0 && !task->result) {
        struct wiring wiring;
        const struct rank *rank = &search->ranks[--next];
        if (rank->is_unsure && !search->has_sought_model)
            TRY(seek_model(search, call));
        ks_status status = wiring_open(&wiring, task->stores, call, rank->slot.text, NULL, err);
        if (status == KS_OK)
            status = try_save(search, &wiring, call, rank->is_unsure ? search->model : NULL);
        wiring_leave(&wiring, call);
        TRY(status);
    }
    if (!task->result)
        return search->problem ? error_share(err, search->problem) : find_none(search, call, err);
    if (next > 0 && search->ranks[next].order == 0)
        TRY(list_format(&search->warnings, "no save records when it was made, so \"%s\" is a guess",
                        search->ranks[next].slot.text));
    return ks_object_put(&task->result, "warnings", list_or_empty(search->warnings));
}

static ks_status find_latest(struct task *task, ks_call *call, ks_error **err)
{
    struct search search = {task};
    ks_value *slots = NULL;
    /* A game that asks for the newest save is at its title screen, and may start a new game. */
    if (!task->load.layout)
        played_clear(task->stores);
    ks_status status = task->subject
                           ? pattern_check(&call->host->manifest, text_of(task->subject), err)
                           : any_has_time(task->stores, call, &search.needs_time);
    if (status == KS_OK)
        status = slots_matching(task->stores, call, task->subject ? text_of(task->subject) : "*",
                                NAMES_OF_SAVES, &slots, err);
    if (status == KS_OK)
        status = rank_all(&search, call, slots, err);
    if (status == KS_OK)
        status = load_newest(&search, call, err);
    ks_value_release(slots);
    ks_value_release(search.model);
    ks_value_release(search.warnings);
    ks_error_free(search.problem);
    free(search.ranks);
    return status;
}

ks_status ks_context_latest(ks_context *context, const char *pattern, ks_value **found,
                            ks_error **err)
{
    struct task *task = context_task(context, find_latest, pattern, 0);
    if (task)
        task->goes_by_order = true;
    return task_run(task, found, err);
}

ks_status ks_context_latest_async(ks_context *context, const char *pattern, ks_result_fn *done,
                                  void *user, ks_error **err)
{
    return task_queue(context_task(context, find_latest, pattern, 0), done, user, err);
}

static ks_status place_struct(struct task *task)
{
    if (!task->error) {
        staged_place(task->load.layout, task->load.staged, task->load.into);
        task->load.staged = NULL;
    }
    return KS_OK;
}

static struct task *load_task(ks_context *context, const char *pattern, const ks_layout *layout,
                              void *into)
{
    struct task *task = context_task(context, find_latest, pattern, 0);
    if (task) {
        task->load = (struct load){NULL, layout, into};
        task->hand_over = place_struct;
        task->goes_by_order = true;
        task->most_waiting = 0;
    }
    return task;
}

ks_status ks_context_load_struct(ks_context *context, const char *pattern, const ks_layout *layout,
                                 void *into, ks_value **found, ks_error **err)
{
    if (found)
        *found = NULL;
    TRY(ks_layout_check(layout, err));
    return task_run(load_task(context, pattern, layout, into), found, err);
}

ks_status ks_context_load_struct_async(ks_context *context, const char *pattern,
                                       const ks_layout *layout, void *into, ks_result_fn *done,
                                       void *user, ks_error **err)
{
    TRY(ks_layout_check(layout, err));
    return task_queue(load_task(context, pattern, layout, into), done, user, err);
}
