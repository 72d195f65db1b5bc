/* What one pass has already found out about a part of the value under a shape. */
#ifndef RULES_MEMO_H
#define RULES_MEMO_H

#include <keepsake/value.h>

struct memo_key {
    const struct shape *shape;
    const ks_value *value;
    unsigned place; /* rules_reserved_below(), since one value can be in several places. */
};

struct memo_entry {
    struct memo_key key;
    ks_value *result;
};

/* Start from zeros. It retains each value, so that no other can come to have its address. */
struct memo {
    struct memo_entry *entries;
    size_t count, capacity;
};

/* NULL if nothing was put under `key`. */
const struct memo_entry *rules_memo_find(const struct memo *memo, struct memo_key key);

/* `result` is retained, and may be NULL. A key that is there already keeps its result. */
ks_status rules_memo_put(struct memo *memo, struct memo_key key, const ks_value *result);

void rules_memo_free(struct memo *memo);

#endif
