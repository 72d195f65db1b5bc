/* Three saves in "saves", and a batch of them that stopped half way. It needs no signal or fork. */
#ifndef FILES_INTERRUPTED_H
#define FILES_INTERRUPTED_H

#include "store.h"

#define PLAIN "'root': 'saves', 'timeout_ms': 20"
#define BATCHES PLAIN ", 'batches': true"
#define BATCH_FOLDER "saves/.keepsake/batch"
#define JOURNAL BATCH_FOLDER "/journal"

enum { MEMBERS = 3 };

/* Open "game-1" and the next ones. */
ks_slot **open_members(ks_context *context, size_t count);

/* A ks_batch_fn that makes every count one more than the first was. */
ks_status advance_all(void *user, ks_value **values, size_t count, ks_error **err);

/*
 * Save "game-1" and "game-2" with the count 1. Then commit a batch that gives them and "game-3" the
 * count 2, and that gets no further than the file of "game-1".
 */
void interrupt_a_batch(void);

/* Every name and every byte under a folder, to tell whether anything has changed. */
const ks_value *snapshot_of(const char *folder);

#endif
