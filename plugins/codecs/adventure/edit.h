/* Changing the entries of a state in one pass, copying only the containers that change. */
#ifndef ADVENTURE_EDIT_H
#define ADVENTURE_EDIT_H

#include "message.h"

#include <keepsake/call.h>

struct adventure_entry {
    ks_call *call;
    struct adventure_place place;
    ks_value *value;   /* Owned. NULL once the entry is removed. */
    ks_value *new_key; /* Owned. NULL unless the entry is renamed. */
};

typedef ks_status adventure_visit_fn(struct adventure_entry *entry, const void *rule);

/*
 * Visit whatever `path` leads to below `entry`. It is member names between spaces, where * is each
 * entry of a list or map: "players * used *". Only an entry that a * reached may be removed or
 * renamed. Maps come out in JavaScript's order.
 */
ks_status adventure_edit(struct adventure_entry *entry, const char *path, adventure_visit_fn *visit,
                         const void *rule);

/* What the entry goes by: its key in a map, and its text in a list. */
ks_span adventure_entry_id(const struct adventure_entry *entry);

/* Give the entry `value`, which is consumed. */
ks_status adventure_entry_set(struct adventure_entry *entry, ks_value *value);

/* Give the entry a snapshot of `value`, or remove it for NULL, and report that as `change`. */
ks_status adventure_entry_change(struct adventure_entry *entry, const char *change,
                                 const ks_value *value);

/* Give the entry `key`, which is consumed, and report that. */
ks_status adventure_entry_rename(struct adventure_entry *entry, ks_value *key);

#endif
