/* What a save menu does across slots: saving in turn, Continue, profiles and erasure. */
#ifndef CORE_MENU_MENU_H
#define CORE_MENU_MENU_H

#include "context/context.h"

/* The variable that says whose saves the slots are. */
#define PROFILE_VARIABLE "profile"

/* A slot's place in the order of saves. */
struct rank {
    struct name slot;
    ks_status status; /* What order_find() answered. */
    uint64_t order;
    size_t index;   /* Of two with one order, the higher index counts as the newer. */
    bool is_played; /* For a rotation: see is_played(). */
    bool is_unsure; /* For Continue: it may be no saved game. */
};

/* latest.c */

/* Fill in `status` and `order`. The first that is neither OK nor missing is kept in *problem. */
ks_status rank_find(struct rank *rank, const struct wiring *wiring, ks_call *call,
                    ks_error **problem);

/* Free slots come first, and then saves from the oldest to the newest. */
void ranks_sort(struct rank *ranks, size_t count);

/* erase.c */

/* Whether erasing `pattern` would find anything. It fails only for memory. */
ks_status has_remains(struct stores *stores, ks_call *call, const char *pattern, bool *remain);

/* profiles.c */

/* The id of the profile that `slot` is the record of; NULL if it is an ordinary slot. */
const char *profile_of(const struct manifest *manifest, const char *slot);

#endif
