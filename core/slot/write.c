#include "write.h"

#include "base/base.h"
#include "former.h"
#include "history.h"
#include "judge.h"

#include <stdlib.h>
#include <string.h>

ks_status write_init(struct write *write, ks_context *context, const ks_value *provided,
                     size_t count, ks_step step)
{
    *write = (struct write){
        .step = step,
        .drafts = calloc(count, sizeof *write->drafts),
        .names = calloc(count, sizeof *write->names),
    };
    if (!write->drafts || !write->names)
        return KS_NO_MEMORY;
    for (; write->count < count; write->count++)
        call_begin_with(&write->drafts[write->count].call, context, KS_PURPOSE_STORAGE, provided);
    return KS_OK;
}

void write_free(struct write *write)
{
    txn_end(&write->txn);
    for (size_t i = 0; i < write->count; i++)
        draft_free(&write->drafts[i]);
    free(write->drafts);
    free(write->names);
}

/* Everyone locks in sorted order, so two batches cannot wait for each other. */
ks_status write_lock(struct write *write, ks_error **err)
{
    const struct route *first = write->drafts->wiring->routes;
    for (size_t i = 0; i < write->count; i++)
        write->names[i] = route_name(write->drafts[i].wiring->routes);
    qsort(write->names, write->count, sizeof *write->names, by_text);
    for (size_t i = 1; i < write->count; i++)
        if (strcmp(write->names[i - 1], write->names[i]) == 0)
            return ks_error_format(err, KS_MISUSE, NULL, "a batch names the save \"%s\" twice",
                                   write->names[i]);

    ks_status status =
        txn_begin(&write->txn, first->store, &write->drafts->call, write->names, write->count, err);
    return route_blame(first, write->step, status, err);
}

ks_status write_judge(struct write *write, struct draft *draft, const struct snapshot *known,
                      ks_error **err)
{
    TRY(judge(draft->wiring, &write->txn, &draft->call, known, &draft->stored));
    bool is_unknown = draft->stored.state == KS_STATE_REFUSED && !draft->stored.content.exists;
    return is_unknown ? error_share(err, draft->stored.problem) : KS_OK;
}

static bool lies_elsewhere(const struct draft *draft)
{
    return draft->stored.place != draft->wiring->routes;
}

static ks_status keep_stored(struct txn *txn, const struct draft *draft, ks_error **err)
{
    const struct snapshot *stored = &draft->stored;
    struct keeping old = {
        .cause = draft->pin ? draft->pin : stored->pin,
        .lies_there = !lies_elsewhere(draft),
        .depth = draft->wiring->history,
    };
    if (!old.cause && old.depth == 0)
        return KS_OK;
    if (!old.cause)
        old.cause = CAUSE_SAVE;
    /* A blank file holds nothing to keep, and bytes elsewhere that cannot be read stay there. */
    if (stored->state != KS_STATE_MISSING && (old.lies_there || stored->content.bytes))
        old.content = stored->content;

    /* The last good save before a loss must outlast the autosaves that follow. */
    struct content orphan = {0};
    if (old.depth > 0 && (stored->state == KS_STATE_MISSING || stored->state == KS_STATE_REFUSED))
        TRY(history_unpinned(draft->wiring, txn, &orphan, err));
    struct keeping keepings[] = {{CAUSE_ORPHANED, orphan}, {CAUSE_RECOVERED, stored->rescue}, old};
    ks_status status =
        history_keep(txn, route_name(draft->wiring->routes), keepings, COUNT(keepings), err);
    content_assign(&orphan, (struct content){0});
    return status;
}

static ks_status stage(struct txn *txn, const struct draft *draft, ks_error **err)
{
    const char *name = route_name(draft->wiring->routes);
    TRY(keep_stored(txn, draft, err));
    if (draft->intent == DRAFT_REMOVES)
        return txn_remove(txn, name, NULL, err);
    return txn_put(txn, name, NULL, blob_span(draft->next.content.bytes), err);
}

ks_status write_publish(struct write *write, ks_error **err)
{
    const struct route *staged = NULL;
    for (struct draft *draft = write->drafts; draft < write->drafts + write->count; draft++) {
        if (draft->intent == DRAFT_KEEPS)
            continue;
        staged = draft->wiring->routes;
        TRY(draft_finish(draft, err));
        TRY(route_blame(staged, write->step, stage(&write->txn, draft, err), err));
    }
    if (!staged)
        return KS_OK;

    ks_status status = txn_commit(&write->txn, err);
    route_blame(staged, write->step, status, err);
    for (size_t i = 0; status == KS_OK && i < write->count; i++)
        if (write->drafts[i].intent == DRAFT_WRITES && lies_elsewhere(&write->drafts[i]))
            former_retire(&write->drafts[i].stored, &write->drafts[i].call);
    return status;
}
