/* The calls of layout.h that take a slot, and the loads that they stand on. */
#include "slot.h"

#include "layout/layout.h"

ks_status ks_slot_commit_struct(ks_slot *slot, const ks_layout *layout, const void *from,
                                ks_error **err)
{
    ks_value *value;
    ks_error *error = NULL;
    ks_status status = ks_value_from_struct(layout, from, &value, &error);
    status = wiring_error(&slot->wiring, status, &error);
    if (status == KS_OK)
        status = ks_slot_commit(slot, value, &error);
    ks_value_release(value);
    return error_return(err, status, error);
}

ks_status ks_slot_commit_struct_async(ks_slot *slot, const ks_layout *layout, const void *from,
                                      ks_done_fn *done, void *user, ks_error **err)
{
    ks_value *value;
    ks_error *error = NULL;
    ks_status status = ks_value_from_struct(layout, from, &value, &error);
    status = wiring_error(&slot->wiring, status, &error);
    if (status == KS_OK)
        status = ks_slot_commit_async(slot, value, done, user, &error);
    ks_value_release(value);
    return error_return(err, status, error);
}

ks_status load_convert(struct request *request, const struct save *save, ks_error **err)
{
    const ks_value *value = save_has_value(save) ? save->value : unless_blank(save->value);
    struct load *load = &request->load;
    return CALL_GAME(load->layout ? stage_struct(load->layout, value, &load->staged, err)
                                  : load->read(request->user, value, err));
}

void load_finish(struct request *request)
{
    struct load *load = &request->load;
    if (load->staged && !request->error && !request->parts->slot->queue->is_abandoned)
        staged_place(load->layout, load->staged, load->into);
    else
        staged_discard(load->layout, load->staged);
    load->staged = NULL;
}

static struct request *load_request(ks_slot *slot, struct load load, void *user)
{
    struct request *request = reload_request(slot);
    if (request) {
        request->load = load;
        request->user = user;
    }
    return request;
}

static ks_status read_check(ks_check_fn *read, ks_error **err)
{
    return read ? KS_OK : ks_error_set(err, KS_MISUSE, NULL, "a load needs a function to read");
}

ks_status ks_slot_load(ks_slot *slot, ks_check_fn *read, void *user, ks_error **err)
{
    TRY(read_check(read, err));
    return request_run(load_request(slot, (struct load){.read = read}, user), err);
}

ks_status ks_slot_load_async(ks_slot *slot, ks_check_fn *read, ks_done_fn *done, void *user,
                             ks_error **err)
{
    TRY(read_check(read, err));
    return request_queue(load_request(slot, (struct load){.read = read}, user), done, user, err);
}

ks_status ks_slot_load_struct(ks_slot *slot, const ks_layout *layout, void *into, ks_error **err)
{
    TRY(ks_layout_check(layout, err));
    return request_run(load_request(slot, (struct load){NULL, layout, into}, NULL), err);
}

ks_status ks_slot_load_struct_async(ks_slot *slot, const ks_layout *layout, void *into,
                                    ks_done_fn *done, void *user, ks_error **err)
{
    TRY(ks_layout_check(layout, err));
    return request_queue(load_request(slot, (struct load){NULL, layout, into}, user), done, user,
                         err);
}
