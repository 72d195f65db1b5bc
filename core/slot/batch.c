/* batch.h: one request for several slots. */
#include "slot.h"

#include <stdlib.h>

static ks_status check_atomic(const struct store *store, ks_error **err)
{
    if (store->backend->abilities & KS_BACKEND_ATOMIC)
        return KS_OK;
    const ks_backend_batches *batches = instance_extension(&store->instance, KS_EXTENSION_BATCHES);
    ks_status status =
        batches ? error_ensure(err, batches->check(store->instance.self, err))
                : ks_error_format(err, KS_UNSUPPORTED, NULL, "its backend \"%s\" is not atomic",
                                  store->backend->plugin.name);
    return ks_error_prefix(err, status, "the store \"%s\" cannot commit several slots at once",
                           store->name);
}

static ks_status check_batch(ks_slot *const *slots, size_t count, ks_error **err)
{
    if (count == 0)
        return ks_error_set(err, KS_MISUSE, NULL, "a batch needs at least one slot");
    const struct store *store = slots[0]->wiring.locations->store;
    for (size_t i = 1; i < count; i++)
        if (slots[i]->wiring.locations->store != store)
            return ks_error_format(err, KS_MISUSE, NULL,
                                   "a batch needs one store, and slots \"%s\" and \"%s\" have two",
                                   slots[0]->wiring.slot.text, slots[i]->wiring.slot.text);
    return count > 1 ? check_atomic(store, err) : KS_OK;
}

ks_status ks_batch_commit(ks_slot *const *slots, const ks_value *const *values, size_t count,
                          ks_error **err)
{
    struct request *request;
    TRY(check_batch(slots, count, err));
    TRY(commit_request(slots, values, count, &request, err));
    return request_run(request, err);
}

ks_status ks_batch_commit_async(ks_slot *const *slots, const ks_value *const *values, size_t count,
                                ks_done_fn *done, void *user, ks_error **err)
{
    struct request *request;
    TRY(check_batch(slots, count, err));
    TRY(commit_request(slots, values, count, &request, err));
    return request_queue(request, done, user, err);
}

static ks_status propose_batch(struct request *request, struct write *write, ks_error **err)
{
    ks_value **values = calloc(write->count, sizeof *values);
    if (!values)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < write->count; i++)
        values[i] = ks_value_retain(draft_value(&write->drafts[i]));

    ks_status status = request->batch(request->user, values, write->count, err);
    status = wiring_error(write->drafts->wiring, status, err);
    for (size_t i = 0; i < write->count; i++) {
        if (status == KS_OK)
            status = request_propose(&request->parts[i], write->call, values[i], false, err);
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
    struct request *request = request_new(CHANGE_UPDATE, propose_batch, slots, count);
    if (request) {
        request->batch = update;
        request->user = user;
    }
    return request_run(request, err);
}
