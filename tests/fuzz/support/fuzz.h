/*
 * Each C file in tests/fuzz is one libFuzzer target, and tests/fuzz/seeds/<target>/ starts its
 * corpus. `.ci/run fuzz` builds and runs them all.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <keepsake/keepsake.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A slot in memory with these keys (with ' for "). Each string of keys is opened once. */
ks_slot *fuzz_slot_for(const char *slot_keys);

/*
 * Load the input as stored bytes, in a slot of these keys. Whatever loads must also
 * save, and load again as the same value. Returns 0, as libFuzzer asks.
 */
int fuzz_slot(const char *slot_keys, const uint8_t *data, size_t size);

#endif
