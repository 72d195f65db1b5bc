/* repair.h: mending a slot's save, and salvaging a file. */
#include "slot.h"

#include "save/repair.h"

#include <keepsake/repair.h>

/* The stored bytes as a value, with their meta in the call. */
static ks_status decode_stored(const struct draft *draft, ks_call *call, ks_value **value,
                               ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    const struct save *stored = &draft->stored;
    if (stored->state == KS_STATE_MISSING)
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save to mend",
                               wiring->slot.text);
    if (!stored->content.bytes || ks_error_status(stored->problem) == KS_DAMAGED)
        return error_share(err, stored->problem);
    return load_unchecked(wiring, wiring_formats(wiring, stored->location), call,
                          blob_span(stored->content.bytes), value, NULL, err);
}

static ks_status propose_mended(struct request *request, struct write *write, ks_error **err)
{
    const struct mending *mending = request->user;
    struct draft *draft = write->drafts;
    ks_value *value = NULL;
    ks_status status = decode_stored(draft, write->call, &value, err);
    if (status == KS_OK)
        status = mend_value(draft->wiring, write->call, *mending, &value, err);
    draft->pin = CAUSE_INVALID;
    if (status == KS_OK)
        status = propose_loaded(draft, write->call, value, err);
    ks_value_release(value);
    return status;
}

ks_status ks_slot_mend(ks_slot *slot, ks_update_fn *update, void *user, ks_error **err)
{
    if (!update)
        return ks_error_set(err, KS_MISUSE, NULL, "there is no function to mend the save with");
    return request_replace(slot, propose_mended, &(struct mending){update, user}, err);
}

ks_status ks_slot_salvage(ks_slot *slot, ks_span bytes, ks_update_fn *update, void *user,
                          ks_buffer *into, ks_value **report, ks_error **err)
{
    ks_call call;
    ks_buffer rescued = {0};
    ks_value *made = NULL;
    if (report)
        *report = NULL;
    TRY(slot_enter(slot, &call, err));
    ks_status status = salvage_bytes(&slot->wiring, &call, bytes, (struct mending){update, user},
                                     &rescued, &made, &call.error);
    if (status == KS_OK)
        status = ks_buffer_append(into, rescued.data, rescued.size);
    if (status == KS_OK && report)
        value_assign(report, made);
    ks_value_release(made);
    ks_buffer_free(&rescued);
    value_assign(&call.warnings, NULL); /* They are about the file, and not the slot. */
    return slot_leave(slot, &call, status, err);
}
