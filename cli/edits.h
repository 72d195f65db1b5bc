/* The changes to a save that a command line asks for. */
#ifndef CLI_EDITS_H
#define CLI_EDITS_H

#include "tool.h"

/* Start from all zeros, and release `list`. */
struct edits {
    ks_value *list;  /* Of [pointer, item], or [pointer] for a removal. NULL if there are none. */
    bool keep_kinds; /* A number takes the kind of the one that it replaces, if it fits. */
};

ks_status check_pointer(struct tool *tool, const char *pointer);

/* Add the `words`, which are pairs of POINTER and JSON and end with NULL, and then each --unset. */
ks_status edits_read(struct tool *tool, char **words, struct edits *edits);

ks_status edits_add_removal(struct tool *tool, const char *pointer, struct edits *edits);

/* Suit them to the format of the slot that they are for. */
void edits_suit(const struct tool *tool, const ks_slot *slot, struct edits *edits);

/* Its `user` is a struct edits. */
ks_update_fn edits_apply;

#endif
