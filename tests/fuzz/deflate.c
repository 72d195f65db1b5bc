#include "support/fuzz.h"

/* Every format reads gzip and zlib. This one also takes all other bytes for a raw stream. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_slot(
        "'codec': 'raw', 'filters': [{'plugin': 'deflate', 'format': 'raw'}], 'max_bytes': 65536",
        data, size);
}
