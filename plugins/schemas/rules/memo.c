#include "memo.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

/* The entry of `key`, or the empty one where it belongs. */
static struct memo_entry *probe(const struct memo *memo, struct memo_key key)
{
    const uint64_t spread = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = ((uintptr_t)key.shape * spread + (uintptr_t)key.value) * spread;
    for (size_t i = (size_t)(hash >> 32);; i++) {
        struct memo_entry *entry = &memo->entries[i & (memo->capacity - 1)];
        if (!entry->key.shape || (entry->key.shape == key.shape && entry->key.value == key.value &&
                                  entry->key.place == key.place))
            return entry;
    }
}

const struct memo_entry *rules_memo_find(const struct memo *memo, struct memo_key key)
{
    const struct memo_entry *entry = memo->count ? probe(memo, key) : NULL;
    return entry && entry->key.shape ? entry : NULL;
}

static bool grow(struct memo *memo)
{
    struct memo grown = {NULL, memo->count, memo->capacity ? 2 * memo->capacity : FIRST_CAPACITY};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < memo->capacity; i++)
        if (memo->entries[i].key.shape)
            *probe(&grown, memo->entries[i].key) = memo->entries[i];
    free(memo->entries);
    *memo = grown;
    return true;
}

ks_status rules_memo_put(struct memo *memo, struct memo_key key, const ks_value *result)
{
    if (memo->count >= memo->capacity / 2 && !grow(memo))
        return KS_NO_MEMORY;
    struct memo_entry *entry = probe(memo, key);
    if (!entry->key.shape) {
        ks_value_retain(key.value);
        *entry = (struct memo_entry){key, ks_value_retain(result)};
        memo->count++;
    }
    return KS_OK;
}

void rules_memo_free(struct memo *memo)
{
    for (size_t i = 0; i < memo->capacity; i++) {
        ks_value_release((ks_value *)memo->entries[i].key.value);
        ks_value_release(memo->entries[i].result);
    }
    free(memo->entries);
}
