/* Ids in a save that must be in the game's lists of content. */
#ifndef RULES_REFERENCES_H
#define RULES_REFERENCES_H

#include "reader.h"

enum { MOST_LISTS = 8 };

enum if_stale { STALE_KEEP, STALE_PRUNE, STALE_REFUSE };

struct list {
    const char *name;
    const ks_value *ids; /* NULL if the game provides it. */
};

/* The lists that references may name. A section's come before those of the whole save. */
struct content {
    const char **names; /* Ends with NULL. */
    const ks_value **ids;
    size_t count;
};

struct reference {
    struct pattern at; /* Where the ids are: its values, or the keys of its objects. */
    bool keys;
    enum if_stale if_stale;
    /* How many tokens of `at` lead to what is pruned. One more than it has means the key itself. */
    size_t owner;
    struct list lists[MOST_LISTS];
    size_t list_count;
};

struct references {
    struct content content;
    struct reference *each;
    size_t count;
};

/* Read the members `content`, `provided` and `references` of `rules`. */
void rules_read_references(struct reader *reader, const struct source *rules,
                           const struct content *outer, struct references *references);

/* Keep, prune or refuse each stale id; or, for TASK_LIST_STALE, list it. */
ks_status rules_follow_references(const struct run *run, const struct references *references,
                                  ks_value **value);

#endif
