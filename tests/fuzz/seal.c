#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_slot("'codec': 'raw', 'filters': ['frame', {'plugin': 'seal', 'keys': 'key'}]", data,
              size);
    return fuzz_slot("'codec': 'raw', 'filters': [{'plugin': 'seal', 'keys': 'key'}]", data, size);
}
