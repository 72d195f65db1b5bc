/* 64-bit FNV-1a. It goes a byte at a time, so use it only where a format prescribes it. */
#ifndef COMMON_FNV_H
#define COMMON_FNV_H

#include <keepsake/buffer.h>

#define FNV_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t fnv_step(uint64_t hash, uint8_t byte)
{
    return (hash ^ byte) * UINT64_C(0x100000001b3);
}

static inline uint64_t fnv_extend(uint64_t hash, ks_span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = fnv_step(hash, (uint8_t)bytes.data[i]);
    return hash;
}

#endif
