/* Unaligned little-endian integers, as every binary format here stores them. */
#ifndef PORTABLE_ENDIAN_H
#define PORTABLE_ENDIAN_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t load_le(const void *from, size_t width)
{
    const uint8_t *bytes = from;
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number |= (uint64_t)bytes[i] << (8 * i);
    return number;
}

static inline void store_le(void *to, size_t width, uint64_t number)
{
    uint8_t *bytes = to;
    for (size_t i = 0; i < width; i++)
        bytes[i] = (uint8_t)(number >> (8 * i));
}

#endif
