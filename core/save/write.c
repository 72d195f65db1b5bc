/* The one write path. take_steps(), near the end, is its table of contents. */
#include "sync.h"

#include "layout/layout.h"
#include "platform/platform.h"

#include <keepsake/compare.h>

#include <stdlib.h>

uint64_t generation_of(const ks_value *meta)
{
    return ks_value_get_u64(meta, "/generation", 0);
}

ks_status stamp_meta(const struct wiring *wiring, ks_call *call, const ks_value *meta,
                     uint64_t generation)
{
    value_assign(&call->meta, meta ? meta : wiring->no_meta);
    TRY(ks_object_put(&call->meta, "generation", ks_value_new_u64(generation)));
    return ks_object_put(&call->meta, "time", ks_value_new_i64(clock_unix_ms()));
}

ks_status check_unprotected(const struct wiring *wiring, const ks_error *problem, ks_error **err)
{
    if (!problem || ks_error_status(problem) == KS_NO_MEMORY)
        return error_share(err, problem);
    const ks_codec *codec = format_codec(wiring->formats);
    const char *reason = codec->reason ? codec->reason(KS_STEP_WRITE, KS_PROTECTED) : NULL;
    ks_status status =
        ks_error_format(err, KS_PROTECTED, reason ? reason : ks_error_reason(problem),
                        "%s; it is kept, not overwritten", ks_error_message(problem));
    if (ks_error_detail(problem))
        ks_error_attach(err, ks_error_detail(problem));
    return status;
}

/* Encoding */

static bool is_exact(const struct wiring *wiring)
{
    uint32_t flags = wiring_schema(wiring)->plugin.flags;
    for (size_t i = 0; i < wiring->formats->count; i++)
        flags &= wiring->formats->stages[i].module->plugin.flags;
    return flags & KS_PLUGIN_EXACT;
}

static ks_status load_back(const struct wiring *wiring, ks_call *call, const ks_value *value,
                           ks_span bytes, ks_error **err)
{
    const struct format *format = wiring->formats;
    ks_value *loaded, *differences = NULL;
    ks_status status =
        load_bytes(wiring, (struct formats){format, format + 1}, call, bytes, &loaded, NULL, err);
    if (status == KS_OK)
        status = ks_value_diff(value, loaded, format_codec(format)->equality, &differences, err);
    else if (status != KS_NO_MEMORY)
        status = ks_error_prefix(err, KS_INVALID, "the new save would not load");
    if (ks_value_count(differences) > 0) {
        status = ks_error_format(err, KS_INVALID, NULL, "\"%s\" would not load back as it is",
                                 ks_value_get_text(differences, "/0/at", ""));
        status = format_error(format, KS_STEP_ENCODE, status, err);
    }
    ks_value_release(differences);
    ks_value_release(loaded);
    return status;
}

/* Run the filters. Unless every plugin refuses what it could not load, see that the bytes do. */
static ks_status wrap(const struct wiring *wiring, ks_call *call, const ks_value *value,
                      ks_buffer *bytes, ks_error **err)
{
    struct formats rivals = wiring_formats(wiring, wiring->locations);
    TRY(format_wrap(wiring->formats, rivals, call, value, bytes, err));
    if (is_exact(wiring))
        return KS_OK;
    ks_call trial;
    call_begin_trial(&trial, call);
    ks_status status = load_back(wiring, &trial, value, ks_buffer_span(bytes), &trial.error);
    return call_end(&trial, status, err);
}

ks_status encode_value(const struct wiring *wiring, ks_call *call, ks_value **value,
                       ks_buffer *bytes, ks_error **err)
{
    format_use(wiring->formats, call);
    TRY(writer_stamp(wiring, call));
    TRY(validate(wiring, wiring_schema(wiring)->save, call, value, err));
    TRY(format_encode(wiring->formats, call, *value, bytes, err));
    return wrap(wiring, call, *value, bytes, err);
}

/* Drafts */

const ks_value *draft_value(const struct draft *draft)
{
    return draft->intent == DRAFT_PUTS ? draft->next.value : draft->previous->value;
}

struct proposal draft_proposal(const struct draft *draft, const ks_value *value,
                               const ks_value *edits)
{
    const ks_value *meta = draft->previous->meta;
    return (struct proposal){value, edits, meta, generation_of(meta), draft_value(draft)};
}

void draft_take_warnings(struct draft *draft, ks_call *call)
{
    warnings_add(draft->warnings, call->warnings);
    value_assign(&call->warnings, NULL);
}

void draft_free(struct draft *draft)
{
    content_assign(&draft->last_write, (struct content){0});
    content_assign(&draft->other, (struct content){0});
    location_close(&draft->copy);
    ks_value_release(draft->second_parent);
    ks_value_release(draft->parent);
    ks_value_release(draft->run);
    ks_buffer_free(&draft->bytes);
    save_clear(&draft->next);
    save_clear(&draft->stored);
}

/* Whether an update must be written even if its value is the one that the draft has. */
static ks_status must_write(const struct draft *draft, const ks_call *call, const ks_value *edits,
                            bool *must)
{
    bool is_put = draft->intent == DRAFT_PUTS;
    bool in_doubt = draft->state->in_doubt && draft->stored.state != KS_STATE_MISSING;
    *must = !is_put && (in_doubt || draft->previous != &draft->stored);
    if (*must || !edits)
        return KS_OK;
    return meta_would_change(call, edits, is_put ? draft->next.meta : draft->stored.meta, must);
}

/*
 * The filters are put off, so that many updates share one run. But a refusal then fails them all,
 * so they run at once if this value could be refused, or would replace one that has passed them.
 */
static bool filters_can_wait(const struct draft *draft, const ks_value *value)
{
    const struct wiring *wiring = draft->wiring;
    return is_exact(wiring) && wiring->format_count == wiring->location_count &&
           ks_value_cost(value) <= memory_limit(wiring->formats->limits[0], 0) &&
           !draft->next.content.bytes;
}

static ks_status encode(struct draft *draft, ks_call *call, const ks_value *value, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    ks_buffer bytes = {0};
    struct blob *wrapped = NULL;
    TRY(runs_stamp(draft, call));
    ks_status status = format_encode(wiring->formats, call, value, &bytes, err);
    if (status == KS_OK && !filters_can_wait(draft, value)) {
        call->previous_meta = draft_parent(draft);
        status = wrap(wiring, call, value, &bytes, err);
        if (status == KS_OK && !(wrapped = blob_take(&bytes)))
            status = KS_NO_MEMORY;
    }
    if (status != KS_OK) {
        ks_buffer_free(&bytes);
        return status;
    }
    value_assign(&call->changes, NULL);
    save_clear(&draft->next);
    save_set_value(&draft->next, call, value);
    draft->next.content = (struct content){true, wrapped};
    ks_buffer_free(&draft->bytes);
    draft->bytes = bytes;
    draft->intent = DRAFT_PUTS;
    draft->base = NULL;
    draft->proposals++;
    return KS_OK;
}

static ks_status propose_meta(const struct draft *draft, ks_call *call,
                              const struct proposal *proposal)
{
    const ks_value *time = ks_object_get(proposal->meta, "time");
    TRY(stamp_meta(draft->wiring, call, proposal->meta, proposal->generation + 1));
    uint64_t now = ks_value_get_u64(call->meta, "/time", 0);
    TRY(meta_apply(proposal->edits, &call->meta));
    if (!draft->keeps_time)
        return order_stamp(draft->wiring, call, now);
    return time ? ks_object_put(&call->meta, "time", ks_value_retain(time)) : KS_OK;
}

static ks_status propose(struct draft *draft, ks_call *call, const struct proposal *proposal,
                         ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    ks_equality equality = format_codec(wiring->formats)->equality;
    bool must = !proposal->only_if_different;
    format_use(wiring->formats, call);
    if (!must)
        TRY(must_write(draft, call, proposal->edits, &must));
    if (!must && ks_value_equal(draft_value(draft), proposal->value, equality))
        return KS_OK;

    if (proposal->generation == UINT64_MAX) {
        ks_status status = ks_error_set(err, KS_TOO_LARGE, "generation_exhausted",
                                        "its generation can go no higher; only a reset helps");
        return format_error(wiring->formats, KS_STEP_ENCODE, status, err);
    }
    TRY(propose_meta(draft, call, proposal));
    call->previous_meta = draft->previous->meta;

    /* The schema may put the value back in the form that is stored. */
    ks_value *value = ks_value_retain(proposal->value);
    ks_status status = validate(wiring, wiring_schema(wiring)->save, call, &value, err);
    if (status == KS_OK &&
        (must || value == proposal->value || !ks_value_equal(draft_value(draft), value, equality)))
        status = encode(draft, call, value, err);
    call->previous_meta = NULL;
    ks_value_release(value);
    return status;
}

/* One pin holds every member that a run of commits drops, since each carries from the last. */
static void note_carried(struct draft *draft, ks_call *call, const ks_value *dropped)
{
    bool was_accounted = draft->state->accounted.exists && draft->proposals == 1 &&
                         content_equal(draft->state->accounted, draft->stored.content);
    draft->is_accounted = was_accounted || dropped;
    if (!dropped || was_accounted)
        return;
    draft->drops_members = true;
    ks_call_warn_at(call, NULL,
                    "slot \"%s\": members that the game does not know could not be kept in "
                    "\"%s\"; the old save is pinned",
                    draft->wiring->slot.text, text_of(dropped));
}

/* Propose a value whose structs have been given the members that only `older` has. */
static ks_status propose_whole(struct draft *draft, ks_call *call, struct proposal proposal,
                               struct carried *carried, ks_error **err)
{
    ks_value *value = ks_value_retain(proposal.value);
    ks_status status = carry_members(&value, proposal.older, carried);
    proposal.value = value;
    if (status == KS_OK)
        status = propose(draft, call, &proposal, err);
    ks_value_release(value);
    return status;
}

ks_status draft_propose(struct draft *draft, ks_call *call, const struct proposal *proposal,
                        ks_error **err)
{
    struct carried carried = {0};
    size_t proposals = draft->proposals;
    ks_status status = propose_whole(draft, call, *proposal, &carried, err);

    /* What the game does not know must not keep it from saving what it does. */
    if (status == KS_TOO_LARGE && carried.count) {
        struct proposal bare = *proposal;
        bare.older = NULL;
        error_clear(err);
        ks_value_release(carried.dropped);
        carried.dropped = ks_value_new_text("");
        status = carried.dropped ? propose_whole(draft, call, bare, &carried, err) : KS_NO_MEMORY;
    }
    if (draft->proposals > proposals && value_has_flag(proposal->value, NODE_HOLDS_STRUCT))
        note_carried(draft, call, carried.dropped);
    else if (draft->proposals > proposals)
        draft->is_accounted = false;
    ks_value_release(carried.dropped);
    return status;
}

ks_status draft_finish(struct draft *draft, ks_call *call, ks_error **err)
{
    struct save *next = &draft->next;
    next->location = draft->wiring->locations;
    if (!next->content.exists || next->content.bytes || draft->intent == DRAFT_NO_WRITE)
        return KS_OK;
    value_assign(&call->meta, next->meta);
    call->previous_meta = draft_parent(draft);
    ks_status status = wrap(draft->wiring, call, next->value, &draft->bytes, err);
    call->previous_meta = NULL;
    TRY(status);
    value_assign(&next->meta, call->meta);
    next->content.bytes = blob_take(&draft->bytes);
    return next->content.bytes ? KS_OK : KS_NO_MEMORY;
}

/* The steps */

/* Everyone locks in sorted order, so two batches cannot wait for each other. */
static ks_status lock(struct write *write, const char **names, ks_error **err)
{
    const struct wiring *first = write->drafts->wiring;
    for (size_t i = 0; i < write->count; i++)
        names[i] = text_of(write->drafts[i].wiring->locations->name);
    qsort(names, write->count, sizeof *names, by_text);
    ks_status status = txn_begin(&write->txn, first->locations->store, names, write->count, err);
    return format_error(first->formats, write->step, status, err);
}

/* A save that does not load can still be replaced. One that may or may not be there cannot. */
static ks_status load(struct write *write, struct draft *draft, ks_error **err)
{
    struct state *state = draft->state;
    struct save *stored = &draft->stored;
    ks_status status = load_save(draft->wiring, &write->txn, &state->save, stored);
    if (status == KS_NO_MEMORY) {
        error_no_memory(&stored->problem);
        save_set_default(stored, draft->wiring, KS_STATE_REFUSED, stored->problem);
        write->call->lost_a_report = false;
    }
    if (stored->state == KS_STATE_REFUSED && !stored->content.exists)
        return error_share(err, stored->problem);

    bool has_vanished = state_has_vanished(state, stored);
    draft->previous = has_vanished ? &state->save : stored;
    state_note_loss(state, stored);
    if (save_has_value(&state->save) && stored->state == KS_STATE_MISSING)
        return ks_call_warn_at(write->call, NULL,
                               "slot \"%s\": the save has gone since it was loaded",
                               draft->wiring->slot.text);
    bool is_known = content_equal(stored->content, state->save.content);
    return is_known ? KS_OK : rollback_notice(draft->wiring, &write->txn, stored);
}

/* Pin the old save if the game could not use it, or may not know of parts that it now drops. */
static ks_status pin_losses(struct draft *draft, ks_call *call, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    if (draft->intent != DRAFT_PUTS || !save_has_value(draft->previous))
        return KS_OK;
    if (!draft->pin && !draft->keeps_time && draft->stored.state == KS_STATE_LOADED &&
        is_unfit(wiring))
        draft->pin = CAUSE_INVALID;
    value_assign(&call->changes, NULL);
    if (wiring->losses)
        TRY(wiring->losses->report(wiring->schema.self, call, draft->previous->value,
                                   draft->next.value, err));
    bool has_losses = call->changes || draft->drops_members;
    if (has_losses && !draft->pin && !draft->stored.pin && !draft->needs_no_backup)
        draft->pin = CAUSE_PRUNED;
    return call->lost_a_report ? KS_NO_MEMORY : KS_OK;
}

static ks_status finish(struct write *write, struct draft *draft, ks_error **err)
{
    TRY(draft_finish(draft, write->call, err));
    return format_error(draft->wiring->formats, KS_STEP_VALIDATE,
                        pin_losses(draft, write->call, err), err);
}

static ks_status stage(struct write *write, struct draft *draft, ks_error **err)
{
    const struct location *present = draft->wiring->locations;
    ks_status status = KS_OK;
    if (draft->needs_tombstone)
        status = txn_put(&write->txn, present, TOMBSTONE, ks_span_of(""), err);
    if (status == KS_OK && draft->intent == DRAFT_REMOVES)
        status = txn_remove(&write->txn, present, NULL, err);
    if (status == KS_OK && draft->intent == DRAFT_PUTS)
        status = txn_put(&write->txn, present, NULL, blob_span(draft->next.content.bytes), err);
    return format_error(draft->wiring->formats, write->step, status, err);
}

static ks_status publish(struct write *write, ks_error **err)
{
    for (size_t i = 0; i < write->count; i++) {
        if (write->drafts[i].intent == DRAFT_NO_WRITE)
            continue;
        ks_status status = txn_commit(&write->txn, err);
        format_error(write->drafts[i].wiring->formats, write->step, status, err);
        return status;
    }
    return KS_OK;
}

static void warn_if_untidy(const struct draft *draft, ks_call *call, const char *what,
                           ks_status status, ks_error **error)
{
    if (error_ensure(error, status) != KS_OK)
        ks_call_warn_at(call, NULL, "slot \"%s\": %s: %s", draft->wiring->slot.text, what,
                        ks_error_message(*error));
    error_clear(error);
}

/* The write has succeeded, so what fails here is only a warning. */
static ks_status tidy(struct write *write, struct draft *draft, ks_error **err)
{
    const struct wiring *wiring = draft->wiring;
    ks_call *call = write->call;
    ks_status status = KS_OK;
    if (draft->intent == DRAFT_PUTS)
        seen_note_write(draft);
    if (draft->needs_tombstone)
        status = formers_remove(wiring, call, &draft->stored, err);
    else if (draft->intent == DRAFT_PUTS && draft->stored.location != wiring->locations)
        status = former_retire(wiring, call, &draft->stored, err);
    warn_if_untidy(draft, call, "its former copy could not be removed", status, err);
    if (draft->copy.name)
        warn_if_untidy(draft, call, "the conflict copy could not be removed",
                       copy_remove(&draft->copy, call, draft->other, err), err);

    if (format_secret(wiring->formats) && (draft->has_pinned || !draft->state->is_sealed)) {
        status = backups_seal(wiring, call, err);
        draft->state->is_sealed = status == KS_OK;
        warn_if_untidy(draft, call, "some of its history could not be sealed", status, err);
    }
    return KS_OK;
}

/* Take one step with every draft. Once they are loaded, those with nothing to write drop out. */
static ks_status each(struct write *write,
                      ks_status (*step)(struct write *, struct draft *, ks_error **),
                      ks_error **err)
{
    for (struct draft *draft = write->drafts; draft < write->drafts + write->count; draft++) {
        if (step != load && draft->intent == DRAFT_NO_WRITE)
            continue;
        ks_status status = step(write, draft, err);
        draft_take_warnings(draft, write->call);
        TRY(status);
    }
    return KS_OK;
}

/* Set *may_keep_less if the failure could be a backup's: no room, or a history out of reach. */
static ks_status store(struct write *write, bool *may_keep_less, ks_error **err)
{
    ks_status status = each(write, keep_history, err); /* The old bytes, and a copy of the new. */
    bool is_out_of_reach = status == KS_UNAVAILABLE;
    if (status == KS_OK)
        status = each(write, stage, err); /* Hand over the new bytes, and read them back. */
    if (status == KS_OK)
        status = publish(write, err); /* Make it all durable, and unlock. */
    *may_keep_less = is_out_of_reach || status == KS_FULL;
    return status;
}

/* With no note that this machine wrote them, a load would take these bytes for damage. */
static bool looks_zeroed(const struct draft *draft)
{
    const struct content *next = &draft->next.content, *stored = &draft->stored.content;
    return next->bytes && stored->bytes && draft_keeps(draft, KEEP_NOTES) &&
           count_zeroed(blob_span(next->bytes), blob_span(stored->bytes)) > 0;
}

/* Leave out the next thing that some draft has and can do without, if there is one. */
static bool keep_less(struct write *write)
{
    for (bool any_has_it = false; write->keeping > KEEP_PINS;) {
        for (size_t i = 0; i < write->count; i++) {
            if (write->keeping == KEEP_NOTES && looks_zeroed(&write->drafts[i]))
                return false;
            any_has_it |= draft_keeps(&write->drafts[i], write->keeping);
        }
        write->keeping--;
        if (any_has_it)
            return true;
    }
    return false;
}

/* A failure may have spoilt the transaction. The drafts suit a new one if nothing has changed. */
static bool lock_again(struct write *write, const char **names)
{
    txn_end(&write->txn);
    bool is_same = lock(write, names, NULL) == KS_OK;
    for (size_t i = 0; is_same && i < write->count; i++) {
        const struct wiring *wiring = write->drafts[i].wiring;
        const struct save *stored = &write->drafts[i].stored;
        struct content seen =
            stored->location == wiring->locations ? stored->content : (struct content){0};
        struct content now = {0};
        ks_status status = txn_read(&write->txn, wiring->locations, NULL, wiring->max_stored,
                                    seen.bytes, &now, NULL);
        is_same = (status == KS_OK || now.exists) && content_equal(now, seen);
        content_assign(&now, (struct content){0});
    }
    return is_same;
}

/* The save matters more than its backups, though not more than a pin. */
static ks_status store_what_fits(struct write *write, const char **names, ks_error **err)
{
    ks_error *first = NULL;
    bool may_keep_less;
    write->keeping = KEEP_BACKUPS;
    ks_status status = store(write, &may_keep_less, &first);
    error_share(err, first);
    while (may_keep_less && keep_less(write) && lock_again(write, names)) {
        error_clear(err);
        status = store(write, &may_keep_less, err);
    }
    bool lacks_order = write->keeping < KEEP_NOTES && write->drafts->wiring->notes_order;
    if (status == KS_OK && first)
        ks_call_warn_at(write->call, NULL,
                        "the game was saved with no backup%s, after this failure: %s",
                        lacks_order ? ", and no record of when" : "", ks_error_message(first));
    ks_error_free(first);
    return status;
}

static ks_status take_steps(struct write *write, const char **names, change_fn *change, void *user,
                            ks_error **err)
{
    for (size_t i = 0; i < write->count; i++)
        order_survey(write->drafts[i].wiring, write->call);
    TRY(lock(write, names, err));  /* Keep other writers out. */
    TRY(each(write, load, err));   /* See what is stored now. */
    TRY(change(write, user, err)); /* Let the caller say what takes its place. */
    TRY(each(write, finish, err)); /* Run any filters that were put off. */
    TRY(store_what_fits(write, names, err));
    return each(write, tidy, err); /* Clear away other copies and plain text. */
}

ks_status write_run(struct write *write, change_fn *change, void *user, ks_error **err)
{
    write->txn = (struct txn){write->call};
    const char **names = calloc(write->count, sizeof *names);
    ks_status status = names ? take_steps(write, names, change, user, err) : KS_NO_MEMORY;
    txn_end(&write->txn);
    draft_take_warnings(write->drafts, write->call);
    free(names);
    error_ensure(err, status);
    return status;
}
