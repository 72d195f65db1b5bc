#include "draft.h"

#include "base/base.h"
#include "convert.h"
#include "judge.h"
#include "overlay.h"

uint64_t generation_of(const ks_value *meta)
{
    return ks_value_get_u64(meta, "/generation", 0);
}

const ks_value *draft_value(const struct draft *draft)
{
    return draft->intent == DRAFT_KEEPS ? draft->stored.value : draft->next.value;
}

struct proposal draft_proposal(const struct draft *draft, const ks_value *value,
                               const ks_value *overlay)
{
    return (struct proposal){value, draft->stored.meta, overlay, generation_of(draft->stored.meta)};
}

static ks_status begin_meta(struct draft *draft, const struct proposal *proposal, ks_error **err)
{
    ks_call *call = &draft->call;
    if (proposal->after == UINT64_MAX) {
        ks_status status = ks_error_set(err, KS_TOO_LARGE, "generation_exhausted",
                                        "its generation can go no higher; only a reset helps");
        return route_blame(draft->wiring->routes, KS_STEP_ENCODE, status, err);
    }
    call->previous_meta = draft->stored.meta;
    value_assign(&call->meta, proposal->carried ? proposal->carried : draft->wiring->no_meta);
    TRY(convert_stamp(call, proposal->after + 1));
    return overlay_apply(proposal->overlay, &call->meta);
}

static bool is_needless(const struct draft *draft, const struct proposal *proposal,
                        const ks_value *value)
{
    bool must_rewrite = draft->stored.in_doubt && draft->stored.state != KS_STATE_MISSING;
    ks_equality equality = draft->wiring->routes->codec.module->codec.equality;
    return proposal->only_if_different && !must_rewrite &&
           ks_value_equal(draft_value(draft), value, equality);
}

static void accept(struct draft *draft, const ks_call *call, const ks_value *value,
                   ks_buffer *bytes, bool is_finished)
{
    verdict_loaded(&draft->next, call, ks_value_retain(value));
    draft->next.place = draft->wiring->routes;
    draft->intent = DRAFT_WRITES;
    draft->is_finished = is_finished;
    draft->accepted++;
    ks_buffer_free(&draft->bytes);
    draft->bytes = *bytes;
    *bytes = (ks_buffer){0};
}

static ks_status encode(struct draft *draft, const ks_value *value, ks_error **err)
{
    /* A wiring that is not exact can refuse only by loading back, so it must go all the way now. */
    bool finish_now = !convert_is_exact(draft->wiring);
    ks_buffer bytes = {0};
    ks_status status = route_encode(draft->wiring->routes, &draft->call, value, &bytes, err);
    if (status == KS_OK && finish_now)
        status = convert_finish(draft->wiring, &draft->call, value, &bytes, err);
    if (status == KS_OK) {
        value_assign(&draft->call.changes, NULL);
        accept(draft, &draft->call, value, &bytes, finish_now);
    }
    ks_buffer_free(&bytes);
    return status;
}

ks_status draft_propose(struct draft *draft, const struct proposal *proposal, ks_error **err)
{
    if (is_needless(draft, proposal, proposal->value))
        return KS_OK;
    TRY(begin_meta(draft, proposal, err));

    ks_value *value = ks_value_retain(proposal->value);
    ks_status status = convert_vet(draft->wiring, &draft->call, &value, err);
    if (status == KS_OK && (value == proposal->value || !is_needless(draft, proposal, value)))
        status = encode(draft, value, err);
    ks_value_release(value);
    return status;
}

ks_status draft_propose_verbatim(struct draft *draft, const ks_call *load, const ks_value *value,
                                 ks_span bytes)
{
    ks_buffer copy = {0};
    TRY(ks_buffer_append(&copy, bytes.data, bytes.size));
    accept(draft, load, value, &copy, true);
    return KS_OK;
}

void draft_propose_removal(struct draft *draft)
{
    verdict_default(&draft->next, draft->wiring, KS_STATE_MISSING, NULL);
    draft->next.place = draft->wiring->routes;
    draft->intent = DRAFT_REMOVES;
}

ks_status draft_finish(struct draft *draft, ks_error **err)
{
    if (draft->intent != DRAFT_WRITES)
        return KS_OK;
    if (!draft->is_finished) {
        value_assign(&draft->call.meta, draft->next.meta);
        TRY(convert_finish(draft->wiring, &draft->call, draft->next.value, &draft->bytes, err));
        value_assign(&draft->next.meta, draft->call.meta);
    }
    draft->next.content = (struct content){true, blob_take(&draft->bytes)};
    return draft->next.content.bytes ? KS_OK : KS_NO_MEMORY;
}

void draft_free(struct draft *draft)
{
    ks_buffer_free(&draft->bytes);
    snapshot_clear(&draft->next);
    snapshot_clear(&draft->stored);
    call_end(&draft->call);
}
