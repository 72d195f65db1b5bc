/* A mutation almost never keeps an FXSV file's length and checksum right, so these are mended. */
#ifndef FUZZ_FXSV_H
#define FUZZ_FXSV_H

#include "common/fnv.h"
#include "portable/endian.h"

#include <stdlib.h>
#include <string.h>

enum { FUZZ_FXSV_AT_FIELD_BYTES = 28, FUZZ_FXSV_MIN_SIZE = 44 };

/* A mended copy to free; NULL if the input is too short to have a header. */
static inline uint8_t *fuzz_fxsv_mend(const uint8_t *data, size_t size)
{
    uint8_t *file = size >= FUZZ_FXSV_MIN_SIZE ? malloc(size) : NULL;
    if (!file)
        return NULL;
    memcpy(file, data, size);
    store_le(file + FUZZ_FXSV_AT_FIELD_BYTES, 4, size - FUZZ_FXSV_MIN_SIZE);
    store_le(file + size - 8, 8, fnv_extend(FNV_START, (ks_span){(char *)file, size - 8}));
    return file;
}

#endif
