/*
 * Every rule about what a handle knows.
 *
 * An *epoch* is a series of the handle's own commits. Anything else that changes the save starts a
 * new one. A commit may replace the newest save of the epoch in which the game asked for it, which
 * is why queued commits do not conflict with each other, and why one never erases an update.
 *
 * A handle is *in doubt* when storage may rightly hold either of two saves. It takes both for its
 * own, and its next update writes even if it changes nothing.
 *
 *   Event                       Save          Epoch         Doubt   Unsaved value
 *   --------------------------  ------------  ------------  ------  ---------------------------
 *   reload: the same bytes      as found      kept          kept    forgotten, unless refused
 *   reload: other bytes         as found      new           ends    forgotten, unless refused
 *   commit stored               the new       its base's    ends    forgotten
 *   "keep mine" stored          the new       its base's    ends    forgotten
 *   update stored               the new       new           ends    see is_settled_by_update()
 *   update changes nothing      as found      as a reload   kept    see is_settled_by_update()
 *   reset, restore... stored    the new       new           ends    forgotten
 *   label stored (***)          the new       kept          ends    kept
 *   any of those, unsynced      the new       as above      begins  the new value (**)
 *   any of those, uncertain     as found      as a reload   begins  the new value (**)
 *   commit not stored           kept          kept          kept    the new value (**)
 *   "keep mine" not stored      kept          kept          kept    kept
 *   label not stored; any pin   kept          kept          kept    kept
 *   reset, restore not stored   kept          kept          kept    kept
 *   update not stored           as found (*)  as a reload   kept    its own, but for a commit's
 *
 * (*) Unless the save is refused or has vanished: the handle then keeps what it holds.
 * (**) Only the failure is noted, if the value is invalid or a reset's, restore's or import's.
 * (***) On the handle's own save. A label on any other changes nothing that the handle knows.
 *
 * Whenever the handle finds that storage has lost or damaged its last good save, it keeps those
 * bytes until a write, or closing, has pinned them.
 */
#include "save.h"

#include <keepsake/compare.h>

/* The epoch of a value that was made from the default of a refused save. */
#define NO_EPOCH UINT64_MAX

static const struct content nothing;

static void unsaved_assign(struct unsaved *unsaved, const struct unsaved *from)
{
    error_assign(&unsaved->cause, from->cause);
    value_assign(&unsaved->value, from->value);
    value_assign(&unsaved->edits, from->edits);
    *unsaved = *from;
}

void state_assign(struct state *state, const struct state *from)
{
    save_assign(&state->save, &from->save);
    content_assign(&state->alternative, from->alternative);
    content_assign(&state->last_good, from->last_good);
    content_assign(&state->lost, from->lost);
    content_assign(&state->accounted, from->accounted);
    save_assign(&state->unfit, &from->unfit);
    unsaved_assign(&state->unsaved, &from->unsaved);
    *state = *from;
}

void state_clear(struct state *state)
{
    state_assign(state, &(struct state){0});
}

/* `epoch` is older than the shown one while results that came later are still to be delivered. */
void base_set(struct base *base, const struct state *shown, uint64_t epoch)
{
    base->epoch = epoch;
    base->saw_conflict = ks_error_status(shown->unsaved.cause) == KS_CONFLICT;
    content_assign(&base->content, epoch == shown->epoch ? shown->save.content : nothing);
    error_assign(&base->problem,
                 shown->save.state == KS_STATE_REFUSED ? shown->save.problem : NULL);
}

void base_clear(struct base *base)
{
    content_assign(&base->content, nothing);
    error_clear(&base->problem);
}

static bool is_own(const struct state *state, struct content content)
{
    return content_equal(state->save.content, content) ||
           (state->in_doubt && content_equal(state->alternative, content));
}

/* A label leaves the value and the time as they were, so a commit over it erases no progress. */
static bool is_relabelled(const struct save *own, const struct save *stored)
{
    return own->state == KS_STATE_LOADED && stored->state == KS_STATE_LOADED && !stored->pin &&
           order_of(stored->meta) > 0 && order_of(stored->meta) == order_of(own->meta) &&
           generation_of(stored->meta) > generation_of(own->meta) &&
           ks_value_equal(own->value, stored->value, KS_EQUAL_DEFAULT);
}

bool state_conflicts(const struct state *state, const struct base *base, const struct save *stored)
{
    if (base->epoch != state->epoch)
        return !content_equal(base->content, stored->content);
    return !is_own(state, stored->content) && !is_relabelled(&state->save, stored);
}

bool state_has_vanished(const struct state *state, const struct save *found)
{
    return save_has_value(&state->save) && save_is_absent(found) && !found->was_removed &&
           !is_own(state, found->content);
}

static void set_doubt(struct state *state, bool in_doubt, struct content alternative)
{
    state->in_doubt = in_doubt;
    content_assign(&state->alternative, in_doubt ? alternative : nothing);
}

void state_note_loss(struct state *state, const struct save *found)
{
    bool is_lost =
        save_is_absent(found) ? !found->was_pinned : ks_error_status(found->problem) == KS_DAMAGED;
    if (is_lost && state->last_good.exists)
        content_assign(&state->lost, state->last_good);
    if (is_lost || found->was_pinned)
        content_assign(&state->last_good, nothing);
    /* A drive may have been away, and come back. */
    if (found->was_pinned || content_equal(state->lost, found->content))
        content_assign(&state->lost, nothing);
}

static void set_save(struct state *state, const struct save *save)
{
    save_assign(&state->save, save);
    if (save->state == KS_STATE_LOADED)
        content_assign(&state->last_good, save->content);
}

void state_see(struct state *state, const struct save *found)
{
    state_note_loss(state, found);
    if (!is_own(state, found->content)) {
        state->epoch = ++state->last_epoch;
        set_doubt(state, false, nothing);
    } else if (!content_equal(state->save.content, found->content)) {
        set_doubt(state, true, state->save.content);
    }
    set_save(state, found);
}

void state_after_write(struct state *state, const struct draft *draft, enum change_kind kind,
                       ks_status status)
{
    const struct save *stored = &draft->stored;
    if (kind == CHANGE_TAG && !draft->base)
        return;
    bool was_sent = draft->intent == DRAFT_PUTS || draft->intent == DRAFT_REMOVES;
    if (was_sent && (status == KS_OK || status == KS_UNSYNCED)) {
        content_assign(&state->lost, nothing);
        content_assign(&state->last_good, nothing);
        content_assign(&state->accounted, draft->is_accounted ? draft->next.content : nothing);
        set_save(state, &draft->next);
        state->epoch = draft->base ? draft->base->epoch : ++state->last_epoch;
        set_doubt(state, status == KS_UNSYNCED, stored->content);
        return;
    }
    bool can_follow = draft->previous == stored && stored->state != KS_STATE_REFUSED;
    if (was_sent && status == KS_UNCERTAIN) {
        if (draft->previous == stored)
            state_see(state, stored);
        set_doubt(state, true, draft->next.content);
    } else if (kind == CHANGE_UPDATE && can_follow) {
        state_see(state, stored);
    }
}

void state_forget_unsaved(struct state *state)
{
    unsaved_assign(&state->unsaved, &(struct unsaved){0});
}

/*
 * An update starts from storage, so it lacks whatever a failed commit held. It still answers a
 * conflict that the game had been shown, by building on the other side. And if it writes, it may be
 * the retry of a failed update.
 */
static bool is_settled_by_update(const struct unsaved *unsaved, const struct draft *draft,
                                 const struct base *base)
{
    return (base->saw_conflict && ks_error_status(unsaved->cause) == KS_CONFLICT) ||
           (!unsaved->is_commit && draft->intent == DRAFT_PUTS) ||
           ks_value_equal(unsaved->value, draft->stored.value, KS_EQUAL_DEFAULT) ||
           ks_value_equal(unsaved->value, draft_value(draft), KS_EQUAL_DEFAULT);
}

void state_note_stored(struct state *state, const struct draft *draft, enum change_kind kind,
                       const struct base *base)
{
    if (kind == CHANGE_UPDATE ? is_settled_by_update(&state->unsaved, draft, base)
                              : kind != CHANGE_TAG)
        state_forget_unsaved(state);
}

void state_note_failure(struct state *state, enum change_kind kind, const struct base *base,
                        const ks_value *value, const ks_value *edits, const ks_error *cause)
{
    ks_status status = ks_error_status(cause);
    bool is_commit = kind == CHANGE_COMMIT || kind == CHANGE_KEEP_MINE;
    if ((kind == CHANGE_REPLACE && status != KS_UNSYNCED && status != KS_UNCERTAIN) ||
        (kind == CHANGE_KEEP_MINE && status != KS_UNSYNCED) || (kind == CHANGE_UPDATE && !value) ||
        kind == CHANGE_TAG)
        return;
    if (kind == CHANGE_REPLACE && status == KS_UNSYNCED)
        state_forget_unsaved(state);
    /* Tried again as a commit, a replacement would not pin what it replaces. */
    if (kind == CHANGE_REPLACE || status == KS_INVALID || status == KS_TOO_LARGE)
        value = NULL;
    if (state->unsaved.value && (!value || (state->unsaved.is_commit && !is_commit)))
        return;

    uint64_t epoch = !is_commit ? state->epoch : base->problem ? NO_EPOCH : base->epoch;
    struct unsaved failed = {(ks_error *)cause, (ks_value *)value, (ks_value *)edits, epoch,
                             is_commit && status != KS_UNSYNCED};
    unsaved_assign(&state->unsaved, &failed);
}

/* In another epoch a retry would be accepted, and erase a save that the value was not made from. */
const ks_value *state_retryable(const struct state *state)
{
    bool is_harmless =
        state->save.state == KS_STATE_REFUSED || state->epoch == state->unsaved.epoch;
    return is_harmless ? state->unsaved.value : NULL;
}

ks_status state_check_mine(const struct state *state, ks_error **err)
{
    const struct unsaved *unsaved = &state->unsaved;
    return unsaved->value && unsaved->epoch != NO_EPOCH ? KS_OK : error_share(err, unsaved->cause);
}
