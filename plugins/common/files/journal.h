/*
 * A batch's folder, and the journal in it:
 *
 *     .keepsake/batch/          while it exists, every writer first takes the batch lock
 *     .keepsake/batch/NUMBER    the new bytes of one save or history entry
 *     .keepsake/batch/journal   the steps; once it has this name, the batch is committed
 *     .keepsake/.batch.lock     held by whoever makes or finishes a batch
 *
 * The numbered files outlast the journal, and a step says what its file held before. So anyone can
 * tell from the files alone which steps are still to be taken.
 */
#ifndef COMMON_FILES_JOURNAL_H
#define COMMON_FILES_JOURNAL_H

#include "digest.h"
#include "portable/atomic.h"

/* One file that a batch changes. The text is borrowed. */
struct files_step {
    const char *name;
    const char *entry;  /* NULL for the save. */
    const char *before; /* The digest of what the file held; "" if there was none. */
    const char *after;  /* That of its new bytes; "" if it is to be removed. */
    uint64_t size;      /* Of the new bytes, */
    uint64_t number;    /* and the file that holds them. */
};

enum files_progress {
    FILES_STEP_PENDING,
    FILES_STEP_TAKEN,
    FILES_STEP_OVERTAKEN, /* Another program has put other bytes there since. */
};

struct files_journal {
    char *root;   /* The folder of the saves. */
    char *folder; /* The batch's. */
    char *path;
    ks_value *value; /* NULL until a journal has been read, or given a step. */
};

/* The last journal that a store parsed, so that loading many saves parses it once. */
typedef shared_pointer files_journal_cache;

/* Find the paths for the saves in `root`, which is NULL if memory is short. Always close it. */
ks_status files_journal_open(struct files_journal *journal, const char *root);
void files_journal_close(struct files_journal *journal);

/* Whether the batch's folder exists. It does not, for a user who may not look into `.keepsake`. */
ks_status files_journal_has_folder(const struct files_journal *journal, struct files_io *io,
                                   bool *has_folder);

/*
 * Set `value` to the committed journal, or to NULL if there is none. One that is damaged or too new
 * is KS_UNAVAILABLE. `cache` may be NULL.
 */
ks_status files_journal_read(struct files_journal *journal, struct files_io *io,
                             files_journal_cache *cache);

/* Whether two values that files_journal_read() gave are of one batch. */
bool files_journal_is_same(const ks_value *a, const ks_value *b);

ks_status files_journal_add(struct files_journal *journal, const struct files_step *step);

/* Commit the batch. KS_UNSYNCED if the journal is in place, but may not be durable. */
ks_status files_journal_write(struct files_journal *journal, struct files_io *io);

/* The saves that have steps: how many, and the name at an index. */
size_t files_journal_count(const struct files_journal *journal);
const char *files_journal_name(const struct files_journal *journal, size_t index);

/* The journal's spelling of the save `name`; NULL if it has no steps. */
const char *files_journal_find(const struct files_journal *journal, const char *name);

/* The step at `index` of those for `name`, in the order to take them. False past the last. */
bool files_journal_step(const struct files_journal *journal, const char *name, size_t index,
                        struct files_step *step);

/* These give a path for the caller to free; NULL if memory is short. */
char *files_journal_staged(const struct files_journal *journal, uint64_t number);
char *files_step_path(const struct files_journal *journal, const struct files_step *step);

ks_status files_step_progress(const struct files_journal *journal, struct files_io *io,
                              const struct files_step *step, enum files_progress *progress);

/* KS_UNAVAILABLE unless the step's new bytes, if it has any, are there and whole. */
ks_status files_step_verify(const struct files_journal *journal, struct files_io *io,
                            const struct files_step *step);

#endif
