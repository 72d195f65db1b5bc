/* The deliberate ways to replace a save. Each is a write that pins whatever it finds. */
#include "replace.h"

#include "base/base.h"
#include "convert.h"
#include "former.h"
#include "history.h"
#include "slot.h"

#include <keepsake/history.h>
#include <keepsake/transfer.h>

static ks_status run_replacement(ks_slot *slot, request_fn *draft, const void *argument,
                                 ks_error **err)
{
    struct request *request = request_new(REQUEST_REPLACE, draft, &slot, 1);
    if (request)
        request->user = (void *)argument;
    return request_run(request, err);
}

ks_status replace_by_reset(const struct part *part, struct draft *draft, const ks_value *value,
                           ks_error **err)
{
    draft->pin = CAUSE_RESET;
    return draft_propose(draft, &(struct proposal){value, .overlay = part->overlay}, err);
}

static ks_status draft_reset(struct request *request, struct write *write, ks_error **err)
{
    return replace_by_reset(request->parts, write->drafts, request->user, err);
}

ks_status ks_slot_reset(ks_slot *slot, const ks_value *value, ks_error **err)
{
    return run_replacement(slot, draft_reset, value ? value : slot->wiring.initial, err);
}

/*
 * Propose a save that has just loaded from elsewhere. It brings its own meta, and not the game's,
 * which describes another state. Its generation counts on from the stored one, if there is one.
 */
static ks_status propose_loaded(struct draft *draft, const ks_value *value, ks_error **err)
{
    ks_value *meta = ks_value_retain(draft->call.meta);
    struct proposal proposal = draft_proposal(draft, value, NULL);
    proposal.carried = meta;
    if (draft->stored.state == KS_STATE_REFUSED)
        proposal.after = generation_of(meta);
    ks_status status = draft_propose(draft, &proposal, err);
    ks_value_release(meta);
    return status;
}

static ks_status draft_restore(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    struct recalled recalled = {0};
    draft->pin = CAUSE_RESTORE;
    ks_status status = history_recall(draft->wiring, &write->txn, request->user, &recalled, err);
    if (status == KS_OK)
        status = propose_loaded(draft, recalled.value, err);
    recalled_clear(&recalled);
    return status;
}

ks_status ks_slot_restore(ks_slot *slot, const char *entry, ks_error **err)
{
    return run_replacement(slot, draft_restore, entry, err);
}

struct import {
    ks_span bytes;
    uint32_t flags;
};

static ks_status draft_import(struct request *request, struct write *write, ks_error **err)
{
    const struct import *import = request->user;
    struct draft *draft = write->drafts;
    bool as_stored = import->flags & KS_AS_STORED;
    ks_value *value;
    const struct route *used;
    draft->pin = CAUSE_IMPORT;
    draft->call.purpose = as_stored ? KS_PURPOSE_STORAGE : KS_PURPOSE_TRANSFER;
    ks_status status =
        convert_load_file(draft->wiring, &draft->call, import->bytes, &value, &used, err);
    draft->call.purpose = KS_PURPOSE_STORAGE;
    TRY(status);

    if (import->flags & KS_IF_FREE && draft->stored.state != KS_STATE_MISSING)
        status =
            ks_error_format(err, KS_CONFLICT, NULL, "slot \"%s\" is not free", draft->wiring->slot);
    else if (as_stored && used == draft->wiring->routes)
        status = draft_propose_verbatim(draft, &draft->call, value, import->bytes);
    else
        status = propose_loaded(draft, value, err);
    ks_value_release(value);
    return status;
}

ks_status ks_slot_import(ks_slot *slot, ks_span bytes, uint32_t flags, ks_error **err)
{
    TRY(flags_check(flags, KS_AS_STORED | KS_IF_FREE, err));
    return run_replacement(slot, draft_import, &(struct import){bytes, flags}, err);
}

static ks_status evict_formers(ks_slot *slot, ks_call *call, void *evicted, ks_error **err)
{
    return former_evict_all(&slot->wiring, call, evicted, err);
}

static ks_status draft_removal(struct request *request, struct write *write, ks_error **err)
{
    struct draft *draft = write->drafts;
    const bool *evicted = request->user;
    if (!draft->stored.content.exists && !*evicted)
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save to remove",
                               draft->wiring->slot);
    draft->pin = CAUSE_REMOVE;
    draft_propose_removal(draft);
    return KS_OK;
}

ks_status ks_slot_remove(ks_slot *slot, ks_error **err)
{
    bool evicted;
    TRY(slot_work(slot, KS_PURPOSE_STORAGE, evict_formers, &evicted, err));
    return run_replacement(slot, draft_removal, &evicted, err);
}
