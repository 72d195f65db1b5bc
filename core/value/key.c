#include "key.h"

#include <time.h>

/* The byte of the name that is spelled at *at, which moves past it. */
static char next_byte(const struct key *key, size_t *at)
{
    char byte = key->spelling.data[(*at)++];
    if (key->escaped && byte == '~')
        return key->spelling.data[(*at)++] == '1' ? '/' : '~';
    return byte;
}

bool key_matches_escaped(const struct key *key, ks_span name)
{
    size_t size = 0;
    for (size_t at = 0; at < key->spelling.size; size++)
        if (size == name.size || next_byte(key, &at) != name.data[size])
            return false;
    return size == name.size;
}

ks_value *key_to_text(const struct key *key)
{
    if (!key->escaped)
        return ks_value_new_text_span(key->spelling);
    size_t size = 0;
    for (size_t at = 0; at < key->spelling.size; size++)
        next_byte(key, &at);
    struct value_string *text = value_allocate_string(KS_KIND_TEXT, size);
    for (size_t at = 0, i = 0; text && i < size; i++)
        text->data[i] = next_byte(key, &at);
    return (ks_value *)text;
}

/* A seed that differs in each run, so that nobody can craft a save whose keys all collide. */
static uintptr_t hash_seed(void)
{
    static shared_uintptr chosen;
    uintptr_t known = shared_uintptr_peek(&chosen);
    if (known)
        return known;
    uintptr_t addresses = (uintptr_t)&chosen * 31 + (uintptr_t)&known;
    uintptr_t clocks = (uintptr_t)time(NULL) * 1000003 + (uintptr_t)clock();
    uintptr_t fresh = (addresses ^ clocks) | 1;
    return shared_uintptr_replace(&chosen, 0, fresh) ? fresh : shared_uintptr_load(&chosen);
}

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void sip_round(uint64_t v[4])
{
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void sip_absorb(uint64_t v[4], uint64_t word)
{
    v[3] ^= word;
    sip_round(v);
    v[0] ^= word;
}

/* SipHash-1-3. */
uint32_t key_hash(const struct key *key)
{
    uint64_t k = hash_seed();
    uint64_t v[4] = {k ^ 0x736f6d6570736575, ~k ^ 0x646f72616e646f6d, k ^ 0x6c7967656e657261,
                     ~k ^ 0x7465646279746573};
    uint64_t word = 0;
    uint64_t size = 0;
    for (size_t at = 0; at < key->spelling.size;) {
        word |= (uint64_t)(unsigned char)next_byte(key, &at) << size % 8 * 8;
        if (++size % 8 == 0) {
            sip_absorb(v, word);
            word = 0;
        }
    }
    sip_absorb(v, word | size << 56);
    v[2] ^= 0xff;
    for (int round = 0; round < 3; round++)
        sip_round(v);
    return (uint32_t)(v[0] ^ v[1] ^ v[2] ^ v[3]);
}
