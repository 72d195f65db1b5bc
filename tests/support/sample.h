/* Seeded data, the same on every platform. */
#ifndef SUPPORT_SAMPLE_H
#define SUPPORT_SAMPLE_H

#include <keepsake/value.h>

/* The next number of the sequence that began with this seed. */
uint64_t sample_next(uint64_t *seed);

/* A number from 0 to bound - 1. */
size_t sample_below(uint64_t *seed, size_t bound);

/*
 * A new, game-like save: {"player": {"gold", "name"}, "entities": [...]}, of text, integers and
 * floats of full precision. As indented JSON it takes about `size` bytes.
 */
ks_value *sample_save(size_t size, uint64_t seed);

#endif
