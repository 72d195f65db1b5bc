#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_slot("'codec': 'raw', 'filters': ['zstd'], 'max_bytes': 65536", data, size);
}
