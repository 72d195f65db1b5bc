/* ks_context_save(): saving over a slot, or to a family's oldest or first free member. */
#include "menu.h"

#include "layout/layout.h"
#include "save/sync.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So many wait for one slot, in case the newest cannot be stored. */
enum { MOST_WAITING = 4 };

/* One try at one slot. */
struct attempt {
    struct task *task;
    const struct rank *expected; /* What the slot must still hold; NULL is anything. */
    ks_value *edits;
    struct name slot; /* The last that was tried. */
};

static ks_status check_expected(const struct rank *expected, struct write *write, ks_error **err)
{
    const struct draft *draft = write->drafts;
    uint64_t noted = 0;
    if (!expected || save_is_absent(&draft->stored))
        return KS_OK;
    if (expected->status != KS_MISSING && draft->wiring->notes_order)
        TRY(order_noted(draft->wiring, &write->txn, &noted, err));
    if (expected->status != KS_MISSING && noted <= expected->order &&
        order_of(draft->stored.meta) <= expected->order)
        return KS_OK;
    return ks_error_format(err, KS_CONFLICT, NULL, "slot \"%s\" has just been saved by another",
                           draft->wiring->slot.text);
}

/* A save that is broken gives way, and is pinned. One that another release could load does not. */
static ks_status check_replaceable(struct draft *draft, ks_error **err)
{
    if (draft->stored.state != KS_STATE_REFUSED)
        return KS_OK;
    ks_status problem = ks_error_status(draft->stored.problem);
    if (problem != KS_DAMAGED && problem != KS_INVALID)
        return check_unprotected(draft->wiring, draft->stored.problem, err);
    draft->pin = problem == KS_DAMAGED ? CAUSE_DAMAGED : CAUSE_INVALID;
    return KS_OK;
}

/*
 * With no origin, a struct may be a new game, so it takes over nothing. But it may also have been
 * loaded from the old save, which is then the only place that has a mod's members.
 */
static ks_status mind_unlisted(const struct task *task, struct draft *draft, ks_call *call)
{
    if (task->origin || !save_has_value(&draft->stored) ||
        !drops_unlisted(task->value, draft->next.value, draft->stored.value))
        return KS_OK;
    draft->drops_members = true;
    return ks_call_warn_at(call, NULL,
                           "slot \"%s\": the old save has members that the game does not know, and "
                           "is pinned; a save keeps those only if it is given its origin",
                           draft->wiring->slot.text);
}

/* The old save is another state of the game, so neither its meta nor its members are taken over. */
static ks_status propose_save(struct write *write, void *user, ks_error **err)
{
    const struct attempt *attempt = user;
    const struct task *task = attempt->task;
    struct draft *draft = write->drafts;
    TRY(check_expected(attempt->expected, write, err));
    TRY(check_replaceable(draft, err));
    TRY(draft_mind_unseen(draft, &write->txn));
    /* The game has played on from some other member's save. */
    draft->starts_afresh = is_rotated(draft->wiring);
    struct proposal proposal = {task->value, attempt->edits,
                                .generation = generation_of(draft->stored.meta),
                                .older = task->origin};
    TRY(draft_propose(draft, write->call, &proposal, err));
    TRY(mind_unlisted(task, draft, write->call));
    bool is_kept = !task->summary || format_stores(draft->wiring->formats, "summary");
    if (is_kept)
        TRY(meta_holds(attempt->edits, draft->next.meta, &is_kept));
    return is_kept ? KS_OK
                   : ks_call_warn_at(write->call, NULL, "slot \"%s\" has no room for that summary",
                                     draft->wiring->slot.text);
}

static ks_status save_to(struct attempt *attempt, ks_call *call, const char *slot, ks_error **err)
{
    snprintf(attempt->slot.text, sizeof attempt->slot.text, "%s", slot);
    return task_write(attempt->task, call, slot, NULL, propose_save, attempt, err);
}

static ks_status save_to_free(struct attempt *attempt, ks_call *call, const char *family,
                              ks_error **err)
{
    static const struct rank free_slot = {.status = KS_MISSING};
    ks_value *taken;
    ks_status status =
        slots_matching(attempt->task->stores, call, family, NAMES_OF_SAVES, &taken, err);
    attempt->expected = &free_slot;
    for (uint32_t number = 1; status == KS_OK && !attempt->task->result; number++) {
        struct name slot;
        bool is_member = manifest_member(&call->host->manifest, family, number, &slot);
        if (!is_member && strlen(slot.text) == LONGEST_NAME)
            status =
                ks_error_format(err, KS_FULL, "no_free_slot", "no slot of \"%s\" is free", family);
        else if (is_member && !ks_object_get(taken, slot.text))
            status = save_to(attempt, call, slot.text, err);
        if (status == KS_CONFLICT) /* Another writer has just taken it. */
            status = error_clear(err);
    }
    ks_value_release(taken);
    return status;
}

struct rotation {
    const char *family;
    uint32_t size;
    struct rank *ranks; /* Of the members that may give way. */
    size_t count;
    ks_error *problem; /* Why the first of the others may not. */
};

static bool is_out_of_reach(ks_status status)
{
    return status == KS_UNAVAILABLE || status == KS_BUSY;
}

static ks_status rank_members(struct rotation *rotation, struct stores *stores, ks_call *call,
                              ks_error **err)
{
    rotation->count = 0;
    for (uint32_t number = 1; number <= rotation->size; number++) {
        struct rank *rank = &rotation->ranks[rotation->count];
        struct wiring wiring;
        *rank = (struct rank){.index = number};
        if (!manifest_member(&call->host->manifest, rotation->family, number, &rank->slot))
            continue;
        ks_value *warnings = ks_value_retain(call->warnings);
        ks_status status = wiring_open(&wiring, stores, call, rank->slot.text, NULL, err);
        if (status == KS_OK)
            status = rank_find(rank, &wiring, call, &rotation->problem);
        if (status == KS_OK)
            status = seen_note_first(&wiring, call);
        rank->is_played = status == KS_OK && is_played(&wiring, rank->order);
        wiring_leave(&wiring, call);
        value_assign(&call->warnings, warnings);
        ks_value_release(warnings);
        TRY(status);
        rotation->count += rank->status == KS_OK || rank->status == KS_MISSING ||
                           rank->status == KS_DAMAGED || rank->status == KS_INVALID;
    }
    ranks_sort(rotation->ranks, rotation->count);
    return KS_OK;
}

static ks_status propose_hold(struct write *write, void *user, ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct save *stored = &draft->stored;
    bool *is_held = user;
    *is_held = save_has_value(stored);
    if (*is_held) {
        draft->kept = (struct addition){
            CAUSE_HELD, stored->state == KS_STATE_RECOVERED ? stored->backup : stored->content};
        draft->intent = DRAFT_ONLY_PINS;
        unfit_clear(draft->wiring);
    }
    return KS_OK;
}

/* The game that is being played matters more, and must be able to save in a full store. */
static ks_status hold(struct task *task, ks_call *call, const char *slot, bool *is_held)
{
    ks_error *error = NULL;
    ks_value *warnings = ks_value_retain(call->warnings);
    ks_status status = task_write(task, call, slot, NULL, propose_hold, is_held, &error);
    value_assign(&task->result, NULL);
    value_assign(&call->warnings, warnings);
    if (status != KS_OK && status != KS_NO_MEMORY)
        status = ks_call_warn_at(call, NULL, "a save that was not loaded could not be pinned: %s",
                                 ks_error_message(error));
    ks_value_release(warnings);
    ks_error_free(error);
    return status;
}

/*
 * A game that has not loaded the newest member is a new game, or could not use that save. Its
 * autosaves would soon leave nothing of the other, so that is pinned. It is done now, and not in
 * its turn, which may come in a later launch that cannot tell.
 */
static ks_status hold_unplayed(const struct rotation *rotation, struct task *task, ks_call *call)
{
    bool is_held = false;
    for (size_t i = rotation->count; i-- > 0 && !is_held;) {
        const struct rank *rank = &rotation->ranks[i];
        if (rank->status == KS_MISSING || rank->is_played)
            break;
        TRY(hold(task, call, rank->slot.text, &is_held));
    }
    return KS_OK;
}

/* A write would leave a lock file where a save has since been erased, so look first. */
static ks_status hold_if_unfit(struct task *task, ks_call *call, const char *slot)
{
    struct wiring wiring;
    ks_call look;
    call_begin_trial(&look, call);
    ks_status status = wiring_open(&wiring, task->stores, &look, slot, NULL, NULL);
    bool is_due = status == KS_OK && is_unfit(&wiring) &&
                  order_find(&wiring, &look, &(uint64_t){0}, NULL) != KS_MISSING;
    wiring_leave(&wiring, &look);
    TRY(call_end(&look, status == KS_NO_MEMORY ? status : KS_OK, NULL));
    return is_due ? hold(task, call, slot, &(bool){0}) : KS_OK;
}

/*
 * Once this save is the newest, Continue no longer meets those that did not fit the game's struct,
 * so a later launch could not tell. The target itself is pinned as it is replaced.
 */
static ks_status hold_unfit(struct task *task, ks_call *call)
{
    ks_value *slots = unfit_slots(task->stores);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(slots); i++) {
        const char *slot = text_of(ks_value_at(slots, i));
        if (slot && strcmp(slot, text_of(task->subject)) != 0)
            status = hold_if_unfit(task, call, slot);
    }
    ks_value_release(slots);
    return status;
}

/* Only a load tells that a member is too new, or has just been taken, so each is tried. */
static ks_status save_over_oldest(struct rotation *rotation, struct attempt *attempt, ks_call *call,
                                  bool gives_way, ks_error **err)
{
    bool any_was_taken = false;
    TRY(rank_members(rotation, attempt->task->stores, call, err));
    if (gives_way)
        TRY(hold_unplayed(rotation, attempt->task, call));
    for (size_t i = 0; i < rotation->count; i++) {
        attempt->expected = gives_way ? &rotation->ranks[i] : NULL;
        ks_status status = save_to(attempt, call, rotation->ranks[i].slot.text, err);
        if (status != KS_PROTECTED && !is_out_of_reach(status) && status != KS_CONFLICT)
            return status;
        any_was_taken |= status == KS_CONFLICT;
        error_assign(&rotation->problem, *err);
        error_clear(err);
    }
    if (any_was_taken && gives_way)
        return save_over_oldest(rotation, attempt, call, false, err);
    ks_status status = error_share(err, rotation->problem);
    return ks_error_prefix(err, is_out_of_reach(status) ? status : KS_PROTECTED,
                           "no slot of \"%s\" can be saved over", rotation->family);
}

static ks_status rotate(struct attempt *attempt, ks_call *call, const char *family, uint32_t size,
                        ks_error **err)
{
    struct rotation rotation = {family, size, calloc(size, sizeof *rotation.ranks)};
    ks_status status =
        rotation.ranks ? save_over_oldest(&rotation, attempt, call, true, err) : KS_NO_MEMORY;
    ks_error_free(rotation.problem);
    free(rotation.ranks);
    return status;
}

static uint32_t rotation_size(const struct manifest *manifest, const char *target)
{
    return (uint32_t)ks_value_get_u64(ks_object_get(manifest_slots(manifest), target), "/rotate",
                                      0);
}

/* Whether this saves a game, and not settings or a chunk, that has played on from no save. */
static bool is_new_game(const struct task *task)
{
    bool is_game = task->flags & KS_SAVE_NEW_GAME || task->summary ||
                   contents_by_name(text_of(task->subject)) == CONTENTS_GAME;
    return is_game && !has_played(task->stores);
}

/*
 * A new game may begin with a manual save. Once it is continued from there, nothing shows that the
 * autosaves are another game's, so each rotation is looked at now. A failure stops no save.
 */
static ks_status hold_rotations(struct task *task, ks_call *call)
{
    const ks_value *keys = manifest_slots(&call->host->manifest);
    ks_status status = KS_OK;
    for (size_t i = 0; status != KS_NO_MEMORY && i < ks_value_count(keys); i++) {
        const char *family = key_at(keys, i);
        uint32_t size = rotation_size(&call->host->manifest, family);
        if (size == 0)
            continue;
        struct rotation rotation = {family, size, calloc(size, sizeof *rotation.ranks)};
        status = rotation.ranks ? rank_members(&rotation, task->stores, call, NULL) : KS_NO_MEMORY;
        if (status == KS_OK)
            status = hold_unplayed(&rotation, task, call);
        ks_error_free(rotation.problem);
        free(rotation.ranks);
    }
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status save(struct task *task, ks_call *call, ks_error **err)
{
    const char *target = text_of(task->subject);
    uint32_t size = rotation_size(&call->host->manifest, target);
    struct attempt attempt = {task};
    if (task->flags & KS_SAVE_NEW_GAME)
        played_clear(task->stores);
    ks_status status = hold_unfit(task, call);
    if (status == KS_OK && !size && is_new_game(task))
        status = hold_rotations(task, call);
    if (status == KS_OK && task->summary)
        status = meta_add_edit(&attempt.edits, "/summary", ks_value_retain(task->summary), err);
    if (status == KS_OK)
        status = size                ? rotate(&attempt, call, target, size, err)
                 : is_family(target) ? save_to_free(&attempt, call, target, err)
                                     : save_to(&attempt, call, target, err);
    ks_value_release(attempt.edits);
    error_ensure(err, status);
    unsaved_note(task, call, &attempt.slot, *err);
    return status;
}

static ks_status make_summary(const ks_save_options *options, ks_value **summary, ks_error **err)
{
    *summary = NULL;
    if (!options->summary_layout != !options->summary_struct ||
        (options->summary_struct && options->summary))
        return ks_error_set(err, KS_MISUSE, NULL,
                            "a summary is either a value, or a struct with its layout");
    if (options->summary_struct)
        return ks_value_from_struct(options->summary_layout, options->summary_struct, summary, err);
    *summary = ks_value_retain(options->summary);
    return KS_OK;
}

static ks_status save_task(ks_context *context, const char *target, const ks_value *value,
                           const ks_save_options *given, struct task **task, ks_error **err)
{
    const struct manifest *manifest = &context->host.manifest;
    ks_save_options options;
    *task = NULL;
    TRY(sized_copy(&options, sizeof options, given, err));
    TRY(flags_check(options.flags, KS_SAVE_NEW_GAME, err));
    if (!target || !value)
        return ks_error_set(err, KS_MISUSE, NULL, "a save needs a slot and a value");
    if (is_family(target) && !ks_object_get(manifest_slots(manifest), target))
        return fail_unknown(err, KS_MISUSE, "family", target, manifest_slots(manifest));
    ks_value *summary;
    TRY(make_summary(&options, &summary, err));
    if (!(*task = context_task(context, save, target, options.flags))) {
        ks_value_release(summary);
        return KS_OK;
    }

    /* Past a rotation's size the oldest would be saved over anyway. A new slot never is. */
    uint32_t size = rotation_size(manifest, target);
    (*task)->most_waiting = size > MOST_WAITING          ? size
                            : size || !is_family(target) ? MOST_WAITING
                                                         : 0;
    (*task)->saves = (*task)->goes_by_order = true;
    (*task)->value = ks_value_retain(value);
    (*task)->summary = summary;
    (*task)->origin = ks_value_retain(options.origin);
    return KS_OK;
}

ks_status ks_context_save(ks_context *context, const char *target, const ks_value *value,
                          const ks_save_options *options, ks_value **saved, ks_error **err)
{
    struct task *task;
    if (saved)
        *saved = NULL;
    TRY(save_task(context, target, value, options, &task, err));
    return task_run(task, saved, err);
}

ks_status ks_context_save_async(ks_context *context, const char *target, const ks_value *value,
                                const ks_save_options *options, ks_result_fn *done, void *user,
                                ks_error **err)
{
    struct task *task;
    TRY(save_task(context, target, value, options, &task, err));
    return task_queue(task, done, user, err);
}

ks_status ks_context_save_struct(ks_context *context, const char *target, const ks_layout *layout,
                                 const void *from, const ks_save_options *options, ks_value **saved,
                                 ks_error **err)
{
    ks_value *value;
    if (saved)
        *saved = NULL;
    TRY(ks_value_from_struct(layout, from, &value, err));
    ks_status status = ks_context_save(context, target, value, options, saved, err);
    ks_value_release(value);
    return status;
}

ks_status ks_context_save_struct_async(ks_context *context, const char *target,
                                       const ks_layout *layout, const void *from,
                                       const ks_save_options *options, ks_result_fn *done,
                                       void *user, ks_error **err)
{
    ks_value *value;
    TRY(ks_value_from_struct(layout, from, &value, err));
    ks_status status = ks_context_save_async(context, target, value, options, done, user, err);
    ks_value_release(value);
    return status;
}
