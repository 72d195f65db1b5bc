/* The everyday requests: load, commit and update, of one slot or of a batch. */
#include "base/base.h"
#include "request.h"
#include "slot.h"

#include <stdlib.h>

static struct request *load_request(ks_slot *slot)
{
    return request_new(REQUEST_LOAD, NULL, &slot, 1);
}

ks_status ks_slot_reload(ks_slot *slot, ks_error **err)
{
    return request_run(load_request(slot), err);
}

ks_status ks_slot_reload_async(ks_slot *slot, ks_done_fn *done, void *user, ks_error **err)
{
    return request_queue(load_request(slot), done, user, err);
}

static ks_status check_batch(ks_slot *const *slots, size_t count, ks_error **err)
{
    if (count == 0)
        return ks_error_set(err, KS_MISUSE, NULL, "a batch needs at least one slot");
    const struct store *store = slots[0]->wiring.routes->store;
    for (size_t i = 1; i < count; i++)
        if (slots[i]->wiring.routes->store != store)
            return ks_error_format(err, KS_MISUSE, NULL,
                                   "a batch needs one store, and slots \"%s\" and \"%s\" have two",
                                   slots[0]->wiring.slot, slots[i]->wiring.slot);
    if (count > 1 && !(store->backend->abilities & KS_BACKEND_ATOMIC))
        return ks_error_format(err, KS_UNSUPPORTED, NULL,
                               "the store \"%s\" cannot commit several slots at once: its backend "
                               "\"%s\" is not atomic",
                               store->name, store->backend->plugin.name);
    return KS_OK;
}

static ks_status commit_request(ks_slot *const *slots, const ks_value *const *values, size_t count,
                                struct request **request, ks_error **err)
{
    *request = NULL;
    TRY(check_batch(slots, count, err));
    for (size_t i = 0; i < count; i++)
        if (!values[i])
            return ks_error_format(err, KS_MISUSE, NULL, "slot \"%s\": there is no value to commit",
                                   slots[i]->wiring.slot);
    *request = request_new(REQUEST_COMMIT, NULL, slots, count);
    for (size_t i = 0; *request && i < count; i++)
        (*request)->parts[i].value = ks_value_retain(values[i]);
    return KS_OK;
}

ks_status ks_batch_commit(ks_slot *const *slots, const ks_value *const *values, size_t count,
                          ks_error **err)
{
    struct request *request;
    TRY(commit_request(slots, values, count, &request, err));
    return request_run(request, err);
}

ks_status ks_batch_commit_async(ks_slot *const *slots, const ks_value *const *values, size_t count,
                                ks_done_fn *done, void *user, ks_error **err)
{
    struct request *request;
    TRY(commit_request(slots, values, count, &request, err));
    return request_queue(request, done, user, err);
}

ks_status ks_slot_commit(ks_slot *slot, const ks_value *value, ks_error **err)
{
    return ks_batch_commit(&slot, &value, 1, err);
}

ks_status ks_slot_commit_async(ks_slot *slot, const ks_value *value, ks_done_fn *done, void *user,
                               ks_error **err)
{
    return ks_batch_commit_async(&slot, &value, 1, done, user, err);
}

/* The game's own failure is passed on in its own words, with no format's reason. */
static ks_status blame_update(const struct draft *draft, ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "slot \"%s\"", draft->wiring->slot);
}

static ks_status draft_update(struct request *request, struct write *write, ks_error **err)
{
    ks_value *value = ks_value_retain(draft_value(write->drafts));
    ks_status status =
        blame_update(write->drafts, request->update(request->user, &value, err), err);
    if (status == KS_OK)
        return request_propose_update(request->parts, write->drafts, value, false, err);
    ks_value_release(value);
    return status;
}

static struct request *update_request(ks_slot *slot, ks_update_fn *update, void *user)
{
    struct request *request = request_new(REQUEST_UPDATE, draft_update, &slot, 1);
    if (request) {
        request->update = update;
        request->user = user;
    }
    return request;
}

ks_status ks_slot_update(ks_slot *slot, ks_update_fn *update, void *user, ks_error **err)
{
    return request_run(update_request(slot, update, user), err);
}

ks_status ks_slot_update_async(ks_slot *slot, ks_update_fn *update, ks_done_fn *done, void *user,
                               ks_error **err)
{
    return request_queue(update_request(slot, update, user), done, user, err);
}

struct setting {
    const char *pointer;
    const ks_value *item;
};

static ks_status set_place(void *user, ks_value **value, ks_error **err)
{
    const struct setting *setting = user;
    return ks_value_set(value, setting->pointer, ks_value_retain(setting->item), err);
}

ks_status ks_slot_set(ks_slot *slot, const char *pointer, ks_value *item, ks_error **err)
{
    if (!item)
        return error_no_memory(err);
    ks_status status = ks_slot_update(slot, set_place, &(struct setting){pointer, item}, err);
    ks_value_release(item);
    return status;
}

static ks_status draft_batch(struct request *request, struct write *write, ks_error **err)
{
    ks_value **values = calloc(write->count, sizeof *values);
    if (!values)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < write->count; i++)
        values[i] = ks_value_retain(draft_value(&write->drafts[i]));

    ks_status status = request->batch(request->user, values, write->count, err);
    status = blame_update(write->drafts, status, err);
    for (size_t i = 0; i < write->count; i++) {
        if (status == KS_OK)
            status = request_propose_update(&request->parts[i], &write->drafts[i], values[i], false,
                                            err);
        else
            ks_value_release(values[i]);
    }
    /* Half of a batch is nothing that the game should retry. */
    for (size_t i = 0; status != KS_OK && i < write->count; i++)
        value_assign(&request->parts[i].value, NULL);
    free(values);
    return status;
}

ks_status ks_batch_update(ks_slot *const *slots, size_t count, ks_batch_fn *update, void *user,
                          ks_error **err)
{
    TRY(check_batch(slots, count, err));
    struct request *request = request_new(REQUEST_UPDATE, draft_batch, slots, count);
    if (request) {
        request->batch = update;
        request->user = user;
    }
    return request_run(request, err);
}
