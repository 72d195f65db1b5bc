/* The orders in which an object's members can be written. */
#include "write.h"

#include "portable/key-order.h"

#include <stdlib.h>

typedef int comparison(const void *a, const void *b);

static int by_utf8(const void *a, const void *b)
{
    const struct ranked_key *left = a, *right = b;
    return ks_span_compare(left->key, right->key);
}

/* The two encodings disagree only on U+E000 to U+FFFF, which UTF-16 puts after everything else. */
static int utf16_rank(char byte)
{
    unsigned char lead = (unsigned char)byte;
    return lead == 0xEE || lead == 0xEF ? lead + 0x100 : lead;
}

static int by_utf16(const void *a, const void *b)
{
    const struct ranked_key *left = a, *right = b;
    for (size_t i = 0; i < left->key.size && i < right->key.size; i++)
        if (left->key.data[i] != right->key.data[i])
            return utf16_rank(left->key.data[i]) - utf16_rank(right->key.data[i]);
    return by_utf8(a, b);
}

static int by_javascript(const void *a, const void *b)
{
    const struct ranked_key *left = a, *right = b;
    uint64_t first = javascript_key_rank(left->key, left->index);
    uint64_t second = javascript_key_rank(right->key, right->index);
    return (first > second) - (first < second);
}

void order_keys(const ks_value *object, uint32_t order, struct ranked_key *keys)
{
    comparison *compare = order == KS_JSON_ORDER_JAVASCRIPT ? by_javascript
                          : order == KS_JSON_ORDER_UTF16    ? by_utf16
                                                            : by_utf8;
    size_t count = ks_value_count(object);
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        keys[i] = (struct ranked_key){ks_value_span(ks_object_key(object, i)), i};
        in_order = in_order && (i == 0 || compare(&keys[i - 1], &keys[i]) < 0);
    }
    if (!in_order)
        qsort(keys, count, sizeof *keys, compare);
}
