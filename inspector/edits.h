/*
 * A value as it is edited. Each edit keeps only the item that it displaced, so undo costs no copy
 * of a large array. A `path` is an array of positions, one for each level.
 */
#ifndef INSPECTOR_EDITS_H
#define INSPECTOR_EDITS_H

#include <keepsake/keepsake.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        ks_status tried = (call);                                                                  \
        if (tried != KS_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

struct edits {
    ks_value *original, *value;
    ks_value *log; /* Each edit: its `path` and pointer `at`, and any `key`, `from` and `to`. */
};

void assign(ks_value **variable, ks_value *value);

/* What `path` leads to; NULL if nothing. */
const ks_value *value_at_path(const ks_value *root, const ks_value *path);

/* These borrow their arguments, and change nothing if they fail. */
ks_status edits_begin(struct edits *edits, const ks_value *original);
void edits_end(struct edits *edits);

/*
 * Put `item` at `path`, or with NULL remove what is there. A path just past the end of a container
 * adds to it, and an object then needs a `key`.
 */
ks_status edits_make(struct edits *edits, const ks_value *path, const ks_value *key,
                     const ks_value *item, ks_error **err);
ks_status edits_undo(struct edits *edits);

/* As ks_value_diff() of each edit in turn, with the number of its `edit`. */
ks_status edits_list(const struct edits *edits, ks_equality equality, ks_value **differences,
                     ks_error **err);

#endif
