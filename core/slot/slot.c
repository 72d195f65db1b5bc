/* A handle's life, and what it shows. */
#include "slot.h"

#include "base/base.h"
#include "context.h"
#include "convert.h"
#include "deliver.h"
#include "draft.h"
#include "guard.h"
#include "judge.h"
#include "overlay.h"

#include <stdlib.h>

/* A game that never takes its warnings must not grow without bound. */
enum { MOST_WARNINGS = 100 };

static void slot_free(ks_slot *slot)
{
    snapshot_clear(&slot->current);
    snapshot_clear(&slot->shown);
    wiring_close(&slot->wiring);
    ks_error_free(slot->unsaved_cause);
    ks_value_release(slot->unsaved);
    ks_value_release(slot->warnings);
    ks_value_release(slot->overlay);
    ks_value_release(slot->info);
    free(slot);
}

struct opening {
    const char *name;
    const ks_value *overrides;
};

static ks_status wire(ks_slot *slot, ks_call *call, void *argument, ks_error **err)
{
    const struct opening *opening = argument;
    TRY(wiring_open(&slot->wiring, call, opening->name, opening->overrides, err));
    verdict_default(&slot->current, &slot->wiring, KS_STATE_UNLOADED, NULL);
    snapshot_assign(&slot->shown, &slot->current);
    if (slot->context->transient_by_environment)
        TRY(ks_call_warn(call, "KEEPSAKE_TRANSIENT is set, so nothing will be kept"));
    slot->info = wiring_describe(&slot->wiring);
    return slot->info ? KS_OK : KS_NO_MEMORY;
}

static ks_status slot_init(ks_slot *slot, const char *name, const ks_slot_options *given,
                           ks_error **err)
{
    ks_slot_options options;
    TRY(sized_copy(&options, sizeof options, given, err));
    TRY(flags_check(options.flags, KS_SLOT_DEFERRED, err));
    struct opening opening = {name ? name : "", options.overrides};
    TRY(slot_work(slot, KS_PURPOSE_STORAGE, wire, &opening, err));
    if (options.flags & KS_SLOT_DEFERRED)
        return KS_OK;
    return ks_slot_reload(slot, NULL) == KS_NO_MEMORY ? KS_NO_MEMORY : KS_OK;
}

ks_status ks_slot_open(ks_context *context, const char *name, const ks_slot_options *options,
                       ks_slot **slot, ks_error **err)
{
    *slot = calloc(1, sizeof **slot);
    if (!*slot)
        return error_no_memory(err);
    (*slot)->context = context;

    ks_error *error = NULL;
    ks_status status = slot_init(*slot, name, options, &error);
    if (status == KS_OK) {
        queue_add_slot(&context->queue, *slot);
    } else {
        slot_free(*slot);
        *slot = NULL;
    }
    return error_return(err, status, error);
}

ks_status ks_slot_close(ks_slot *slot, ks_error **err)
{
    if (!slot)
        return KS_OK;
    TRY(guard_storage(slot->context, err));
    ks_status status = deliver_last(slot->context, slot, err);
    queue_remove_slot(&slot->context->queue, slot);
    slot_free(slot);
    return status;
}

struct errand {
    ks_slot *slot;
    slot_work_fn *work;
    void *argument;
};

static ks_status run_errand(ks_call *call, void *argument, ks_error **err)
{
    const struct errand *errand = argument;
    queue_catch_up(&call->context->queue, errand->slot);
    ks_status status = errand->work(errand->slot, call, errand->argument, err);
    slot_warn(errand->slot, call->warnings);
    return status;
}

ks_status slot_work(ks_slot *slot, ks_purpose purpose, slot_work_fn *work, void *argument,
                    ks_error **err)
{
    struct errand errand = {slot, work, argument};
    return context_work(slot->context, purpose, run_errand, &errand, err);
}

const ks_value *ks_slot_value(const ks_slot *slot)
{
    return slot->shown.value;
}

ks_state ks_slot_state(const ks_slot *slot)
{
    return slot->shown.state;
}

const ks_error *ks_slot_problem(const ks_slot *slot)
{
    return slot->shown.problem;
}

const ks_value *ks_slot_meta(const ks_slot *slot)
{
    return slot->shown.meta ? slot->shown.meta : slot->wiring.no_meta;
}

uint64_t ks_slot_generation(const ks_slot *slot)
{
    return generation_of(slot->shown.meta);
}

const ks_value *ks_slot_changes(const ks_slot *slot)
{
    return slot->shown.changes ? slot->shown.changes : slot->wiring.no_changes;
}

const ks_value *ks_slot_unsaved(const ks_slot *slot)
{
    return slot->unsaved;
}

const ks_value *ks_slot_info(const ks_slot *slot)
{
    return slot->info;
}

const char *ks_state_name(ks_state state)
{
    static const char *const names[] = {"unloaded", "missing", "loaded", "recovered", "refused"};
    return state < COUNT(names) ? names[state] : "unknown";
}

static bool has_warning(const ks_slot *slot, const ks_value *warning)
{
    for (size_t i = 0; i < ks_value_count(slot->warnings); i++)
        if (ks_value_equal(ks_value_at(slot->warnings, i), warning, KS_EQUAL_DEFAULT))
            return true;
    return false;
}

void slot_warn(ks_slot *slot, const ks_value *warnings)
{
    if (!slot->warnings) {
        slot->warnings = ks_value_retain(warnings);
        return;
    }
    for (size_t i = 0; i < ks_value_count(warnings); i++) {
        const ks_value *warning = ks_value_at(warnings, i);
        if (ks_value_count(slot->warnings) < MOST_WARNINGS && !has_warning(slot, warning))
            ks_array_append(&slot->warnings, ks_value_retain(warning));
    }
}

ks_value *ks_slot_take_warnings(ks_slot *slot)
{
    ks_value *warnings = slot->warnings;
    slot->warnings = NULL;
    return warnings;
}

ks_status ks_slot_set_meta(ks_slot *slot, const char *pointer, ks_value *item, ks_error **err)
{
    return overlay_add(&slot->overlay, pointer, item, err);
}

struct check {
    ks_check_fn *run;
    void *user;
};

static ks_status install_check(ks_slot *slot, ks_call *call, void *argument, ks_error **err)
{
    const struct check *check = argument;
    slot->wiring.check = check->run;
    slot->wiring.check_user = check->user;
    if (slot->current.state != KS_STATE_LOADED && slot->current.state != KS_STATE_RECOVERED)
        return KS_OK;

    ks_status status = convert_check(&slot->wiring, slot->current.value, err);
    if (status != KS_OK) {
        verdict_default(&slot->current, &slot->wiring, KS_STATE_REFUSED, *err);
        snapshot_assign(&slot->shown, &slot->current);
    }
    return status;
}

ks_status ks_slot_set_check(ks_slot *slot, ks_check_fn *check, void *user, ks_error **err)
{
    return slot_work(slot, KS_PURPOSE_STORAGE, install_check, &(struct check){check, user}, err);
}
