/* Keys that are array indexes, and the order in which JavaScript lists an object's keys. */
#ifndef PORTABLE_KEY_ORDER_H
#define PORTABLE_KEY_ORDER_H

#include <keepsake/buffer.h>

#define NOT_AN_INDEX UINT32_MAX

/* The number that `key` spells in plain decimal, if it is below 2^32 - 1; or else NOT_AN_INDEX. */
static inline uint32_t key_as_index(ks_span key)
{
    if (key.size == 0 || (key.size > 1 && key.data[0] == '0'))
        return NOT_AN_INDEX;
    uint64_t number = 0;
    for (size_t i = 0; i < key.size; i++) {
        unsigned digit = (unsigned)(key.data[i] - '0');
        number = number * 10 + digit;
        if (digit > 9 || number >= NOT_AN_INDEX)
            return NOT_AN_INDEX;
    }
    return (uint32_t)number;
}

/*
 * Sort an object's members by this to get JavaScript's order: indexes come first, ascending, and
 * the other keys follow by their `position` in the object.
 */
static inline uint64_t javascript_key_rank(ks_span key, size_t position)
{
    uint32_t index = key_as_index(key);
    return index != NOT_AN_INDEX ? index : (uint64_t)NOT_AN_INDEX + position;
}

#endif
