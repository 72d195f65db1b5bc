/*
 * The one write path. Lock, and judge what is stored; let the caller fill in the drafts; put the
 * old bytes in history, stage the new and read them back; publish.
 */
#ifndef CORE_SLOT_WRITE_H
#define CORE_SLOT_WRITE_H

#include "draft.h"

struct write {
    struct txn txn;
    ks_step step; /* What the format calls a failure of storage here. */
    struct draft *drafts;
    size_t count;
    const char **names;
};

/* Make a draft for each of `count` slots. Each then needs its wiring. */
ks_status write_init(struct write *write, ks_context *context, const ks_value *provided,
                     size_t count, ks_step step);

ks_status write_lock(struct write *write, ks_error **err);

/* Fill a draft's `stored`. It fails if storage cannot say what it holds. */
ks_status write_judge(struct write *write, struct draft *draft, const struct snapshot *known,
                      ks_error **err);

ks_status write_publish(struct write *write, ks_error **err);

/* Unlock and free, after any of the above. */
void write_free(struct write *write);

#endif
