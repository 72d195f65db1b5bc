/* slot.h: a handle's life, and what it shows. Its reloads and writes are in request.c. */
#include "slot.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

static void slot_free(ks_slot *slot)
{
    job_slots_free(slot->replaced);
    state_clear(&slot->current);
    state_clear(&slot->shown);
    host_destroy(slot->host, slot->wiring.check_user);
    wiring_close(&slot->wiring);
    ks_value_release(slot->warnings);
    ks_value_release(slot->edits);
    ks_value_release(slot->overrides);
    ks_value_release(slot->info);
    free(slot);
}

static ks_value *name_of(const struct instance *instance)
{
    return instance->module ? ks_value_new_text(instance->module->plugin.name)
                            : ks_value_new_null();
}

static ks_value *action_names(const ks_action *action)
{
    ks_value *names = ks_value_new_array();
    for (; names && action && action->name; action++)
        if (ks_array_append(&names, ks_value_new_text(action->name)) != KS_OK)
            value_assign(&names, NULL);
    return names;
}

static ks_value *describe(const struct wiring *wiring)
{
    const struct format *format = wiring->formats;
    const struct store *store = wiring->locations->store;
    ks_value *filters[MOST_FILTERS] = {0};
    for (size_t i = 1; i < format->count; i++)
        filters[i - 1] = name_of(&format->stages[i]);

    ks_member members[] = {
        {"slot", ks_value_new_text(wiring->slot.text)},
        {"store", ks_value_new_text(store->name)},
        {"name", ks_value_retain(wiring->locations->name)},
        {"backend", name_of(&store->instance)},
        {"codec", name_of(format->stages)},
        {"filters", ks_value_new_items(filters, format->count - 1)},
        {"schema", name_of(&wiring->schema)},
        {"actions", action_names(wiring_schema(wiring)->actions)},
        {"equality", ks_value_new_u64(format_codec(format)->equality)},
        {"max_bytes", ks_value_new_u64(format->limits[0])},
        {"transient", ks_value_new_bool(store->backend->durability == KS_DURABILITY_NONE)},
    };
    return ks_value_new_members(members, COUNT(members));
}

static ks_status wire(ks_slot *slot, struct stores *stores, ks_call *call, const char *name,
                      const ks_value *overrides, ks_error **err)
{
    TRY(wiring_open(&slot->wiring, stores, call, name ? name : "", overrides, err));
    save_set_default(&slot->current.save, &slot->wiring, KS_STATE_UNLOADED, NULL);
    state_assign(&slot->shown, &slot->current);
    if (stores->is_transient_by_environment)
        TRY(ks_call_warn(call, "KEEPSAKE_TRANSIENT is set, so nothing will be kept"));
    slot->overrides = ks_value_retain(overrides);
    slot->info = describe(&slot->wiring);
    return slot->info ? KS_OK : KS_NO_MEMORY;
}

static ks_status slot_init(ks_slot *slot, struct stores *stores, const char *name,
                           const ks_slot_options *given, ks_error **err)
{
    ks_slot_options options;
    ks_call call;
    TRY(sized_copy(&options, sizeof options, given, err));
    TRY(flags_check(options.flags, KS_SLOT_DEFERRED, err));
    TRY(slot_enter(slot, &call, err));
    TRY(slot_leave(slot, &call, wire(slot, stores, &call, name, options.overrides, &call.error),
                   err));
    if (options.flags & KS_SLOT_DEFERRED)
        return KS_OK;
    return ks_slot_reload(slot, NULL) == KS_NO_MEMORY ? error_no_memory(err) : KS_OK;
}

ks_status slot_open(struct stores *stores, struct queue *queue, const char *name,
                    const ks_slot_options *options, ks_slot **slot, ks_error **err)
{
    ks_slot *opened = calloc(1, sizeof *opened);
    *slot = NULL;
    if (!opened)
        return error_no_memory(err);
    opened->host = stores->host;
    opened->queue = queue;
    list_init(&opened->finished);

    ks_status status = slot_init(opened, stores, name, options, err);
    if (status != KS_OK) {
        slot_free(opened);
        return status;
    }
    monitor_enter(queue->lock);
    list_add(&queue->slots, &opened->in_queue);
    monitor_leave(queue->lock);
    *slot = opened;
    return KS_OK;
}

static bool has_unsaved_value(const struct state *state)
{
    /* After KS_UNSYNCED the value is in storage already. */
    return state->unsaved.value && !state->unsaved.is_pinned &&
           ks_error_status(state->unsaved.cause) != KS_UNSYNCED;
}

static bool has_something_to_pin(const ks_slot *slot)
{
    return has_unsaved_value(&slot->current) || slot->current.lost.exists;
}

/* A value that could never be stored must not keep lost bytes from being pinned. */
static ks_status propose_pins(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct state *state = draft->state;
    const ks_value *meta = state->save.meta;
    struct proposal unsaved = {state->unsaved.value, state->unsaved.edits, meta,
                               generation_of(meta), state->save.value};
    ks_status status =
        has_unsaved_value(state) ? draft_propose(draft, write->call, &unsaved, err) : KS_OK;
    if (status == KS_OK)
        status = draft_finish(draft, write->call, err);
    if (status != KS_OK && !state->lost.exists)
        return status;
    if (status != KS_OK)
        save_clear(&draft->next);
    draft->kept = (struct addition){CAUSE_UNSAVED, draft->next.content};
    draft->intent = DRAFT_ONLY_PINS;
    return error_clear(err);
}

/* The value stays unsaved, so that the game can still store it. */
static void pin_unsaved(ks_slot *slot, ks_error **failure)
{
    struct state before = {0};
    state_assign(&before, &slot->current);
    before.unsaved.is_pinned =
        request_replace(slot, propose_pins, NULL, *failure ? NULL : failure) == KS_OK;
    state_assign(&slot->current, &before);
    state_assign(&slot->shown, &before);
    state_clear(&before);
}

ks_status slots_pin_unsaved(struct queue *queue, ks_error **err)
{
    ks_error *failure = NULL;
    queue_wait_for_earlier(queue);
    for (struct link *link = queue->slots.next; link != &queue->slots; link = link->next) {
        ks_slot *slot = OWNER_OF(link, ks_slot, in_queue);
        if (has_unsaved_value(&slot->current))
            pin_unsaved(slot, &failure);
    }
    unsaved_pin(queue, &failure);
    return error_return(err, ks_error_status(failure), failure);
}

/* Pin what only the handle has, and free it. `*failure` keeps the first thing that went wrong. */
static void close_slot(ks_slot *slot, ks_error **failure)
{
    if (!*failure)
        error_share(failure, slot->current.unsaved.cause);
    if (has_something_to_pin(slot))
        request_replace(slot, propose_pins, NULL, *failure ? NULL : failure);

    monitor_enter(slot->queue->lock);
    list_remove(&slot->in_queue);
    slot->queue->released_slots -= slot->is_released;
    monitor_leave(slot->queue->lock);
    slot_free(slot);
}

static void close_each(struct link *slots, ks_error **failure)
{
    for (struct link *link = slots->next, *next; link != slots; link = next) {
        next = link->next;
        close_slot(OWNER_OF(link, ks_slot, in_queue), failure);
    }
}

/* From a close, KS_MISUSE means that nothing was freed. */
static ks_status end_close(ks_error *failure, ks_error **err)
{
    if (ks_error_status(failure) == KS_MISUSE)
        ks_error_prefix(&failure, KS_INVALID, "a request was wrong");
    return error_return(err, ks_error_status(failure), failure);
}

ks_status slot_close(ks_slot *slot, ks_error **err)
{
    ks_error *failure = NULL;
    slot->is_closing = true;
    results_drain(slot->host, slot->queue, slot, &failure);
    close_slot(slot, &failure);
    return end_close(failure, err);
}

void slot_release(ks_slot *slot)
{
    monitor_enter(slot->queue->lock);
    slot->is_released = true;
    slot->queue->released_slots++;
    monitor_leave(slot->queue->lock);
}

void slots_close_released(struct queue *queue, bool may_wait, ks_error **failure)
{
    struct link idle;
    list_init(&idle);
    monitor_enter(queue->lock);
    for (struct link *link = queue->slots.next, *next;
         queue->released_slots && link != &queue->slots; link = next) {
        const ks_slot *slot = OWNER_OF(link, ks_slot, in_queue);
        next = link->next;
        if (slot->is_released && !slot->pending && (may_wait || !has_something_to_pin(slot))) {
            list_remove(link);
            list_add(&idle, link);
        }
    }
    monitor_leave(queue->lock);
    close_each(&idle, failure);
}

ks_status slots_close(struct host *host, struct queue *queue, ks_error **err)
{
    ks_error *failure = NULL;
    queue->is_closing = true;
    for (struct link *link = queue->slots.next; link != &queue->slots; link = link->next)
        OWNER_OF(link, ks_slot, in_queue)->is_closing = true;
    results_drain(host, queue, NULL, &failure);
    close_each(&queue->slots, &failure);
    unsaved_close(queue, &failure);
    return end_close(failure, err);
}

/* Otherwise the handle would take its save for lost, and pin it. */
static void forget_save(ks_slot *slot)
{
    struct state *state = &slot->current;
    queue_catch_up(slot);
    uint64_t epoch = state->last_epoch + 1;
    state_clear(state);
    slot->base_epoch = state->epoch = state->last_epoch = epoch;
    save_set_default(&state->save, &slot->wiring, KS_STATE_MISSING, NULL);
    state_assign(&slot->shown, state);
    value_assign(&slot->edits, NULL);
    queue_release_replaced(slot);
}

void slots_forget(struct queue *queue, const ks_value *addresses)
{
    for (struct link *link = queue->slots.next; link != &queue->slots; link = link->next) {
        ks_slot *slot = OWNER_OF(link, ks_slot, in_queue);
        if (ks_object_get(addresses, text_of(slot->wiring.locations->address)))
            forget_save(slot);
    }
    for (size_t i = 0; i < ks_value_count(addresses); i++)
        unsaved_forget(queue, key_at(addresses, i));
}

ks_status slot_enter(ks_slot *slot, ks_call *call, ks_error **err)
{
    TRY(guard_direct_call(slot->host, slot->queue, err));
    if (slot->pending)
        queue_catch_up(slot);
    call_begin(call, slot->host);
    return KS_OK;
}

ks_status slot_leave(ks_slot *slot, ks_call *call, ks_status status, ks_error **err)
{
    warnings_add(&slot->warnings, call->warnings);
    if (!call->outer)
        queue_release_replaced(slot);
    return call_end(call, status, err);
}

const ks_value *ks_slot_value(const ks_slot *slot)
{
    return slot->shown.save.value;
}

ks_state ks_slot_state(const ks_slot *slot)
{
    return slot->shown.save.state;
}

const ks_error *ks_slot_problem(const ks_slot *slot)
{
    return slot->shown.save.problem;
}

const ks_value *ks_slot_meta(const ks_slot *slot)
{
    return slot->shown.save.meta ? slot->shown.save.meta : slot->wiring.no_meta;
}

uint64_t ks_slot_generation(const ks_slot *slot)
{
    return generation_of(slot->shown.save.meta);
}

const ks_value *ks_slot_changes(const ks_slot *slot)
{
    return slot->shown.save.changes ? slot->shown.save.changes : slot->wiring.no_changes;
}

const ks_value *ks_slot_unsaved(const ks_slot *slot)
{
    return state_retryable(&slot->shown);
}

const ks_value *ks_slot_info(const ks_slot *slot)
{
    return slot->info;
}

ks_status ks_slot_is_current(const ks_slot *slot, bool *is_current, ks_error **err)
{
    const struct wiring *own = &slot->wiring;
    struct wiring now;
    ks_call call;
    *is_current = false;
    TRY(guard_storage(slot->host, err));
    call_begin(&call, slot->host);
    ks_status status =
        wiring_open(&now, own->stores, &call, own->slot.text, slot->overrides, &call.error);
    *is_current = status == KS_OK &&
                  strcmp(text_of(now.locations->address), text_of(own->locations->address)) == 0;
    wiring_leave(&now, &call);
    return call_end(&call, status == KS_NO_MEMORY ? status : error_clear(&call.error), err);
}

const char *ks_state_name(ks_state state)
{
    static const char *const names[] = {"unloaded", "missing", "loaded", "recovered", "refused"};
    return state < COUNT(names) ? names[state] : "unknown";
}

ks_value *ks_slot_take_warnings(ks_slot *slot)
{
    ks_value *warnings = slot->warnings;
    slot->warnings = NULL;
    return warnings;
}

/* It leaves the storage side alone, so it need not wait for the writer. */
ks_status ks_slot_set_meta(ks_slot *slot, const char *pointer, ks_value *item, ks_error **err)
{
    ks_call call;
    call_begin(&call, slot->host);
    format_use(slot->wiring.formats, &call);
    bool removes = ks_value_kind(item) == KS_KIND_NULL;
    ks_status status = meta_add_edit(&slot->edits, pointer, item, &call.error);
    if (status == KS_OK && !removes && !meta_is_stored(&call, pointer))
        status = ks_call_warn_at(&call, NULL,
                                 "slot \"%s\": neither its codec nor a filter has room for \"%s\" "
                                 "in meta, so that will not be stored",
                                 slot->wiring.slot.text, pointer);
    return slot_leave(slot, &call, status, err);
}

ks_status ks_slot_set_check(ks_slot *slot, ks_check_fn *check, void *user, ks_error **err)
{
    ks_call call;
    ks_status status = slot_enter(slot, &call, err);
    host_destroy(slot->host, status == KS_OK ? slot->wiring.check_user : user);
    TRY(status);
    slot->wiring.check = check;
    slot->wiring.check_user = user;
    struct save *save = &slot->current.save;
    status = save_has_value(save) ? validate(&slot->wiring, NULL, &call, &save->value, &call.error)
                                  : KS_OK;
    if (status != KS_OK) {
        save_set_default(save, &slot->wiring, KS_STATE_REFUSED, call.error);
        state_assign(&slot->shown, &slot->current);
    }
    return slot_leave(slot, &call, status, err);
}
