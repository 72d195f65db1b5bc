/* ks_slot_resolve(): keeping, taking or merging the other version of a save. */
#include "cloud.h"

#include <string.h>

const ks_value *ks_slot_rollback(const ks_slot *slot)
{
    return slot->shown.save.rollback;
}

/* The write pins the machine's last write by itself, as any write after a rollback does. */
static ks_status load_last_write(struct write *write, struct save *other, ks_error **err)
{
    struct draft *draft = write->drafts;
    struct backup backup = {0};
    TRY(error_share(err, draft->stored.state == KS_STATE_REFUSED ? draft->stored.problem : NULL));
    TRY(rollback_notice(draft->wiring, &write->txn, &draft->stored));
    const char *entry = ks_value_get_text(draft->stored.rollback, "/entry", NULL);
    if (!entry)
        return ks_error_format(
            err, KS_MISSING, NULL,
            "slot \"%s\" has no rollback to settle; name a conflict copy, or restore a pin",
            draft->wiring->slot.text);
    ks_status status = backup_load(draft->wiring, &write->txn, entry, &backup, err);
    if (status == KS_OK)
        save_set_value(other, write->call, backup.value);
    backup_clear(&backup);
    return status;
}

/* Only what ks_context_conflicts() lists may be removed, and never another slot's save. */
static ks_status check_is_copy(const struct wiring *wiring, ks_call *call, const char *file,
                               ks_error **err)
{
    struct copy_search search = {wiring->stores, wiring->locations->store};
    struct name slot;
    ks_status status = copy_find_slot(&search, call, file, &slot);
    copy_search_end(&search);
    if (status != KS_OK || strcmp(slot.text, wiring->slot.text) == 0)
        return status;
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\" has no conflict copy \"%s\"",
                           wiring->slot.text, file);
}

static ks_status load_other(const char *file, struct write *write, struct save *other,
                            ks_error **err)
{
    struct draft *draft = write->drafts;
    if (!file)
        return load_last_write(write, other, err);
    TRY(check_is_copy(draft->wiring, write->call, file, err));
    TRY(location_named(&draft->copy, draft->wiring->locations->store, file));
    TRY(copy_load(draft->wiring, &write->txn, &draft->copy, other));
    content_assign(&draft->other, other->content);
    return error_share(err, other->problem);
}

/* The save is written again only if that changes what some machine will make of the two. */
static ks_status keep(struct part *part, struct write *write, const struct save *other,
                      ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct save *stored = &draft->stored;
    ks_lineage lineage = ks_lineage_compare(other->meta, stored->meta);
    if (draft->copy.name && lineage != KS_LINEAGE_AHEAD && lineage != KS_LINEAGE_DIVERGED)
        return KS_OK;
    TRY(propose_joined(draft, write->call, stored->value, stored->meta, other, err));
    if (part)
        part_carries_on(part);
    return KS_OK;
}

static ks_status take(struct part *part, struct write *write, const struct save *other,
                      ks_error **err)
{
    write->drafts->pin = write->drafts->stored.pin ? CAUSE_NONE : CAUSE_CONFLICT;
    return propose_joined(write->drafts, write->call, other->value, other->meta, other, err);
}

/* A rollback is over only once there is a new last write. */
static ks_status merge(struct part *part, struct write *write, const struct save *other,
                       ks_error **err)
{
    struct draft *draft = write->drafts;
    TRY(propose_merge(write, other, NULL, err));
    if (draft->copy.name || draft->intent == DRAFT_PUTS)
        return KS_OK;
    return propose_joined(draft, write->call, draft->stored.value, draft->stored.meta, other, err);
}

/* `part` is NULL where there is no handle. */
typedef ks_status choice_fn(struct part *part, struct write *write, const struct save *other,
                            ks_error **err);

/* What each choice does, and what kind of change that is for the handle. */
static const struct choice {
    choice_fn *propose;
    enum change_kind kind;
} choices[] = {
    [KS_CHOICE_KEEP] = {keep, CHANGE_TAG},
    [KS_CHOICE_TAKE] = {take, CHANGE_REPLACE},
    [KS_CHOICE_MERGE] = {merge, CHANGE_MERGE},
};

static ks_status settle(struct part *part, struct write *write, const char *file, ks_choice choice,
                        ks_error **err)
{
    struct draft *draft = write->drafts;
    struct save other = {0};
    ks_status status = load_other(file, write, &other, err);
    if (status == KS_OK)
        status = choices[choice].propose(part, write, &other, err);
    if (status == KS_OK && draft->intent == DRAFT_NO_WRITE)
        draft->intent = DRAFT_ONLY_PINS;
    save_clear(&other);
    return status;
}

static ks_status check_choice(ks_choice choice, ks_error **err)
{
    if (choice < KS_CHOICE_KEEP || choice >= COUNT(choices))
        return ks_error_set(err, KS_MISUSE, NULL, "the choice must be keep, take or merge");
    return KS_OK;
}

/* With a handle */

static ks_status propose_choice(struct request *request, struct write *write, ks_error **err)
{
    return settle(request->parts, write, ks_value_get_text(request->args, "/file", NULL),
                  (ks_choice)ks_value_get_u64(request->args, "/choice", 0), err);
}

static ks_status resolve_request(ks_slot *slot, const char *file, ks_choice choice,
                                 struct request **request, ks_error **err)
{
    *request = NULL;
    TRY(check_choice(choice, err));
    ks_member members[] = {{"choice", ks_value_new_u64(choice)}, {"file", ks_value_new_text(file)}};
    ks_value *args = ks_value_new_members(members, file ? 2 : 1);
    *request = args ? request_new(choices[choice].kind, propose_choice, &slot, 1) : NULL;
    if (*request)
        value_assign(&(*request)->args, args);
    ks_value_release(args);
    return KS_OK;
}

ks_status ks_slot_resolve(ks_slot *slot, const char *file, ks_choice choice, ks_error **err)
{
    struct request *request;
    TRY(resolve_request(slot, file, choice, &request, err));
    return request_run(request, err);
}

ks_status ks_slot_resolve_async(ks_slot *slot, const char *file, ks_choice choice, ks_done_fn *done,
                                void *user, ks_error **err)
{
    struct request *request;
    TRY(resolve_request(slot, file, choice, &request, err));
    return request_queue(request, done, user, err);
}

/* With none */

static ks_status propose_tasks_choice(struct write *write, void *user, ks_error **err)
{
    const struct task *task = user;
    const struct draft *draft = write->drafts;
    if (choices[task->number].kind != CHANGE_REPLACE && draft->stored.state == KS_STATE_REFUSED)
        return check_unprotected(draft->wiring, draft->stored.problem, err);
    return settle(NULL, write, ks_value_get_text(task->value, "", NULL), task->number, err);
}

static ks_status resolve(struct task *task, ks_call *call, ks_error **err)
{
    return task_write(task, call, text_of(task->subject), NULL, propose_tasks_choice, task, err);
}

ks_status ks_context_resolve_async(ks_context *context, const char *name, const char *file,
                                   ks_choice choice, ks_result_fn *done, void *user, ks_error **err)
{
    TRY(check_choice(choice, err));
    struct task *task = context_write_task(context, resolve, name, file);
    if (task)
        task->number = choice;
    return task_queue(task, done, user, err);
}
