#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_slot("'codec': 'raw', 'max_bytes': 256,"
                     " 'filters': [{'plugin': 'base64', 'prefix': 'fxsv1:'}]",
                     data, size);
}
