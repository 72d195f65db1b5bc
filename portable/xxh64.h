/* The XXH64 hash, with a seed of 0. It runs at memory speed and needs no library. */
#ifndef PORTABLE_XXH64_H
#define PORTABLE_XXH64_H

#include "endian.h"

#include <keepsake/buffer.h>

#define XXH64_PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define XXH64_PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define XXH64_PRIME_3 UINT64_C(0x165667b19e3779f9)
#define XXH64_PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define XXH64_PRIME_5 UINT64_C(0x27d4eb2f165667c5)

enum { XXH64_STRIPE = 32 };

static inline uint64_t xxh64_rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

/* Compilers turn this expression into one load, which they do not do for load_le()'s loop. */
static inline uint64_t xxh64_word(const uint8_t *at)
{
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
           (uint64_t)at[7] << 56;
}

static inline uint64_t xxh64_round(uint64_t lane, uint64_t word)
{
    return xxh64_rotate(lane + word * XXH64_PRIME_2, 31) * XXH64_PRIME_1;
}

static inline uint64_t xxh64_stripes(const uint8_t *at, size_t count)
{
    uint64_t lanes[] = {XXH64_PRIME_1 + XXH64_PRIME_2, XXH64_PRIME_2, 0, 0 - XXH64_PRIME_1};
    for (; count; count--, at += XXH64_STRIPE) {
        lanes[0] = xxh64_round(lanes[0], xxh64_word(at));
        lanes[1] = xxh64_round(lanes[1], xxh64_word(at + 8));
        lanes[2] = xxh64_round(lanes[2], xxh64_word(at + 16));
        lanes[3] = xxh64_round(lanes[3], xxh64_word(at + 24));
    }
    uint64_t hash = xxh64_rotate(lanes[0], 1) + xxh64_rotate(lanes[1], 7) +
                    xxh64_rotate(lanes[2], 12) + xxh64_rotate(lanes[3], 18);
    for (size_t i = 0; i < 4; i++)
        hash = (hash ^ xxh64_round(0, lanes[i])) * XXH64_PRIME_1 + XXH64_PRIME_4;
    return hash;
}

static inline uint64_t xxh64(ks_span bytes)
{
    const uint8_t *data = (const uint8_t *)bytes.data;
    size_t stripes = bytes.size / XXH64_STRIPE;
    size_t done = stripes * XXH64_STRIPE;
    uint64_t hash = (stripes ? xxh64_stripes(data, stripes) : XXH64_PRIME_5) + bytes.size;

    for (; bytes.size - done >= 8; done += 8) {
        hash ^= xxh64_round(0, xxh64_word(data + done));
        hash = xxh64_rotate(hash, 27) * XXH64_PRIME_1 + XXH64_PRIME_4;
    }
    for (; bytes.size - done >= 4; done += 4) {
        hash ^= load_le(data + done, 4) * XXH64_PRIME_1;
        hash = xxh64_rotate(hash, 23) * XXH64_PRIME_2 + XXH64_PRIME_3;
    }
    for (; done < bytes.size; done++)
        hash = xxh64_rotate(hash ^ data[done] * XXH64_PRIME_5, 11) * XXH64_PRIME_1;

    hash = (hash ^ hash >> 33) * XXH64_PRIME_2;
    hash = (hash ^ hash >> 29) * XXH64_PRIME_3;
    return hash ^ hash >> 32;
}

#endif
