/*
 * Saves with no handle that have failed. As with a handle's commit, every flush fails until the
 * game has saved again, and closing pins the value. The queue keeps at most one for each target.
 */
#include "slot.h"

#include "platform/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct failed_save {
    struct link link;
    struct task task;  /* Its `error` is the cause. It has no value if there is nothing to pin. */
    ks_value *home;    /* The address of the target's first slot, which tells profiles apart. */
    struct name slot;  /* The one whose history is to have the value, */
    ks_value *address; /* and its address. Either address is NULL if it could not be found. */
};

#define EACH_FAILED(failed, list)                                                                  \
    for (struct failed_save * (failed) = OWNER_OF((list)->next, struct failed_save, link), *after; \
         &(failed)->link != (list) &&                                                              \
         (after = OWNER_OF((failed)->link.next, struct failed_save, link));                        \
         (failed) = after)

static void free_each(struct link *list)
{
    EACH_FAILED (failed, list) {
        task_release(&failed->task);
        ks_value_release(failed->home);
        ks_value_release(failed->address);
        free(failed);
    }
}

static void move_to(struct link *list, struct failed_save *failed)
{
    list_remove(&failed->link);
    list_add(list, &failed->link);
}

/* A new reference, for the call's profile. */
static ks_value *address_of(struct stores *stores, const ks_call *call, const char *slot)
{
    ks_call own;
    struct wiring wiring;
    call_begin_trial(&own, call);
    wiring_open(&wiring, stores, &own, slot, NULL, NULL);
    ks_value *address = wiring.location_count ? ks_value_retain(wiring.locations->address) : NULL;
    wiring_leave(&wiring, &own);
    call_end(&own, KS_OK, NULL);
    return address;
}

static struct name first_slot(const struct manifest *manifest, const char *target)
{
    struct name slot;
    if (!is_family(target))
        snprintf(slot.text, sizeof slot.text, "%s", target);
    else if (!manifest_member(manifest, target, 1, &slot))
        return manifest_any_slot(manifest, target);
    return slot;
}

static bool is_refusal(ks_status status)
{
    return status == KS_INVALID || status == KS_TOO_LARGE;
}

/* A wrong call loses no progress. Nor does a value that its caller is at once told is wrong. */
static bool is_worth_keeping(const struct task *task, ks_status status)
{
    bool is_direct = !task->job;
    return status != KS_MISUSE && !(is_direct && (is_refusal(status) || status == KS_CONFIG));
}

static struct failed_save *failed_new(const struct task *task, const ks_call *call,
                                      const struct name *slot, const ks_value *home,
                                      const ks_error *cause)
{
    struct failed_save *failed = malloc(sizeof *failed);
    if (!failed)
        return NULL;
    *failed = (struct failed_save){
        .task = {.stores = task->stores,
                 .subject = ks_value_retain(task->subject),
                 .provided = ks_value_retain(task->provided)},
        .home = ks_value_retain(home),
        .slot = *slot,
        .address = address_of(task->stores, call, slot->text),
    };
    ks_status status = error_share(&failed->task.error, cause);
    /* An unsynced value is in storage already, and no erasure would find one with no address. */
    if (failed->address && !is_refusal(status) && status != KS_UNSYNCED) {
        value_assign(&failed->task.value, task->value);
        value_assign(&failed->task.summary, task->summary);
        value_assign(&failed->task.origin, task->origin);
    }
    return failed;
}

static bool has_target(const struct failed_save *failed, const struct task *task,
                       const ks_value *home)
{
    return strcmp(text_of(failed->task.subject), text_of(task->subject)) == 0 &&
           (!failed->home || !home || strcmp(text_of(failed->home), text_of(home)) == 0);
}

/* Let `task` take the place of earlier saves. `added` is its record, or NULL if it was stored. */
static void supersede(const struct task *task, const ks_value *home, struct failed_save *added)
{
    struct queue *queue = task->queue;
    struct link spent;
    list_init(&spent);
    /* A value that was refused must not displace one that can still be pinned. */
    bool gives_way =
        added && !added->task.value && ks_error_status(added->task.error) != KS_UNSYNCED;
    bool is_needless = false;
    monitor_enter(queue->lock);
    EACH_FAILED (failed, &queue->failed_saves) {
        if (!has_target(failed, task, home))
            continue;
        if (gives_way && failed->task.value)
            is_needless = true;
        else
            move_to(&spent, failed);
    }
    if (added)
        list_add(is_needless ? &spent : &queue->failed_saves, &added->link);
    monitor_leave(queue->lock);
    free_each(&spent);
}

ks_status unsaved_check(struct queue *queue, ks_error **err)
{
    monitor_enter(queue->lock);
    struct link *first = queue->failed_saves.next;
    ks_status status =
        first == &queue->failed_saves
            ? KS_OK
            : error_share(err, OWNER_OF(first, struct failed_save, link)->task.error);
    monitor_leave(queue->lock);
    return status;
}

void unsaved_note(const struct task *task, const ks_call *call, const struct name *tried,
                  const ks_error *cause)
{
    if (cause ? !is_worth_keeping(task, ks_error_status(cause))
              : unsaved_check(task->queue, NULL) == KS_OK)
        return;
    struct name first = first_slot(&call->host->manifest, text_of(task->subject));
    ks_value *home = address_of(task->stores, call, first.text);
    struct failed_save *added =
        cause ? failed_new(task, call, *tried->text ? tried : &first, home, cause) : NULL;
    if (added || !cause)
        supersede(task, home, added);
    ks_value_release(home);
}

ks_status unsaved_add_slots(struct queue *queue, const struct manifest *manifest,
                            const char *pattern, ks_value **slots)
{
    ks_status status = KS_OK;
    monitor_enter(queue->lock);
    EACH_FAILED (failed, &queue->failed_saves)
        if (status == KS_OK)
            status = slot_add_if_covered(manifest, pattern, failed->slot.text, slots);
    monitor_leave(queue->lock);
    return status;
}

void unsaved_forget(struct queue *queue, const char *address)
{
    struct link spent;
    list_init(&spent);
    monitor_enter(queue->lock);
    EACH_FAILED (failed, &queue->failed_saves)
        if (failed->address && strcmp(text_of(failed->address), address) == 0)
            move_to(&spent, failed);
    monitor_leave(queue->lock);
    free_each(&spent);
}

static ks_status propose_pin(struct write *write, void *user, ks_error **err)
{
    const struct task *task = user;
    struct draft *draft = write->drafts;
    ks_value *edits = NULL;
    ks_status status = task->summary
                           ? meta_add_edit(&edits, "/summary", ks_value_retain(task->summary), err)
                           : KS_OK;
    struct proposal proposal = {task->value, edits, .generation = generation_of(draft->stored.meta),
                                .older = task->origin};
    draft->starts_afresh = true;
    if (status == KS_OK)
        status = draft_propose(draft, write->call, &proposal, err);
    ks_value_release(edits);
    TRY(status);
    TRY(draft_finish(draft, write->call, err));
    draft->kept = (struct addition){CAUSE_UNSAVED, draft->next.content};
    draft->intent = DRAFT_ONLY_PINS;
    return KS_OK;
}

void unsaved_pin(struct queue *queue, ks_error **failure)
{
    EACH_FAILED (failed, &queue->failed_saves) {
        struct task *task = &failed->task;
        if (!task->value)
            continue;
        ks_call call;
        call_begin(&call, task->stores->host);
        value_assign(&call.provided, task->provided);
        ks_status status =
            task_write(task, &call, failed->slot.text, NULL, propose_pin, task, &call.error);
        if (call_end(&call, status, *failure ? NULL : failure) == KS_OK)
            value_assign(&task->value, NULL);
    }
}

void unsaved_close(struct queue *queue, ks_error **failure)
{
    struct link all;
    list_init(&all);
    unsaved_check(queue, *failure ? NULL : failure);
    unsaved_pin(queue, failure);
    list_take(&all, &queue->failed_saves);
    free_each(&all);
}
