/* Storing what loading changed. */
#include "base/base.h"
#include "overlay.h"
#include "request.h"
#include "slot.h"

#include <keepsake/transfer.h>

/* It is still the player's save of that day, so it keeps its time and takes none of today's meta.
 */
static ks_status draft_migration(struct request *request, struct write *write, ks_error **err)
{
    struct part *part = request->parts;
    const struct snapshot *stored = &write->drafts->stored;
    if (ks_value_count(stored->changes) == 0)
        return KS_OK;
    const ks_value *time = ks_object_get(stored->meta, "time");
    value_assign(&part->overlay, NULL);
    if (time)
        TRY(overlay_add(&part->overlay, "/time", ks_value_retain(time), err));
    return request_propose_update(part, write->drafts, ks_value_retain(stored->value), true, err);
}

static ks_status pass_on_refusal(ks_slot *slot, ks_call *call, void *unused, ks_error **err)
{
    return slot->shown.state == KS_STATE_REFUSED ? error_share(err, slot->shown.problem) : KS_OK;
}

ks_status ks_slot_migrate(ks_slot *slot, ks_error **err)
{
    TRY(slot_work(slot, KS_PURPOSE_STORAGE, pass_on_refusal, NULL, err));
    /* Look before locking, which would create a store that never was. */
    if (ks_value_count(slot->shown.changes) == 0)
        return KS_OK;
    return request_run(request_new(REQUEST_UPDATE, draft_migration, &slot, 1), err);
}
