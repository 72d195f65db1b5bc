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
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\" has had no rollback",
                               draft->wiring->slot.text);
    ks_status status = backup_load(draft->wiring, &write->txn, entry, &backup, err);
    if (status == KS_OK)
        save_set_value(other, write->call, backup.value);
    backup_clear(&backup);
    return status;
}

/* Only what ks_context_conflicts() lists may be removed, and never another slot's save. */
static ks_status check_is_copy(const ks_slot *slot, ks_call *call, const char *file, ks_error **err)
{
    const struct wiring *wiring = &slot->wiring;
    ks_value *copies = ks_value_new_object();
    bool is_copy = false;
    ks_status status = copies_list(wiring->stores, call, wiring->locations->store, &copies, err);
    const ks_value *own = ks_object_get(copies, wiring->slot.text);
    for (size_t i = 0; i < ks_value_count(own); i++)
        is_copy |= strcmp(text_of(ks_value_at(own, i)), file) == 0;
    ks_value_release(copies);
    if (status != KS_OK || is_copy)
        return status;
    return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\" has no conflict copy \"%s\"",
                           wiring->slot.text, file);
}

static ks_status load_other(const struct request *request, struct write *write, struct save *other,
                            ks_error **err)
{
    struct draft *draft = write->drafts;
    const char *file = text_of(request->args);
    if (!file)
        return load_last_write(write, other, err);
    TRY(check_is_copy(request->parts->slot, write->call, file, err));
    TRY(location_named(&draft->copy, draft->wiring->locations->store, file));
    TRY(copy_load(draft->wiring, &write->txn, &draft->copy, other));
    content_assign(&draft->other, other->content);
    return error_share(err, other->problem);
}

/* The save is written again only if that changes what some machine will make of the two. */
static ks_status keep(struct request *request, struct write *write, const struct save *other,
                      ks_error **err)
{
    struct draft *draft = write->drafts;
    const struct save *stored = &draft->stored;
    ks_lineage lineage = ks_lineage_compare(other->meta, stored->meta);
    if (draft->copy.name && lineage != KS_LINEAGE_AHEAD && lineage != KS_LINEAGE_DIVERGED)
        return KS_OK;
    draft->keeps_time = true;
    TRY(propose_joined(draft, write->call, stored->value, stored->meta, other, err));
    part_carries_on(request->parts);
    return KS_OK;
}

static ks_status take(struct request *request, struct write *write, const struct save *other,
                      ks_error **err)
{
    write->drafts->pin = write->drafts->stored.pin ? CAUSE_NONE : CAUSE_CONFLICT;
    return propose_joined(write->drafts, write->call, other->value, other->meta, other, err);
}

/* A rollback is over only once there is a new last write. */
static ks_status merge(struct request *request, struct write *write, const struct save *other,
                       ks_error **err)
{
    struct draft *draft = write->drafts;
    TRY(propose_merge(write, other, NULL, err));
    if (draft->copy.name || draft->intent == DRAFT_PUTS)
        return KS_OK;
    return propose_joined(draft, write->call, draft->stored.value, draft->stored.meta, other, err);
}

static ks_status propose_choice(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    struct save other = {0};
    ks_status status = load_other(request, write, &other, err);
    if (status == KS_OK)
        status = (request->kind == CHANGE_TAG       ? keep
                  : request->kind == CHANGE_REPLACE ? take
                                                    : merge)(request, write, &other, err);
    if (status == KS_OK && draft->intent == DRAFT_NO_WRITE)
        draft->intent = DRAFT_ONLY_PINS;
    save_clear(&other);
    return status;
}

static ks_status resolve_request(ks_slot *slot, const char *file, ks_choice choice,
                                 struct request **request, ks_error **err)
{
    static const enum change_kind kinds[] = {[KS_CHOICE_KEEP] = CHANGE_TAG,
                                             [KS_CHOICE_TAKE] = CHANGE_REPLACE,
                                             [KS_CHOICE_MERGE] = CHANGE_UPDATE};
    *request = NULL;
    if (choice < KS_CHOICE_KEEP || choice >= COUNT(kinds))
        return ks_error_set(err, KS_MISUSE, NULL, "the choice must be keep, take or merge");
    ks_value *name = ks_value_new_text(file);
    if (file && !name)
        return error_no_memory(err);
    *request = request_new(kinds[choice], propose_choice, &slot, 1);
    if (*request) {
        value_assign(&(*request)->args, name);
        (*request)->stands_alone = true;
    }
    ks_value_release(name);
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
