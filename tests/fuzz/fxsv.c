#include "support/fxsv.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *keys = "'codec': 'fxsv'";
    uint8_t *mended = fuzz_fxsv_mend(data, size);
    if (mended)
        fuzz_slot(keys, mended, size);
    free(mended);
    return fuzz_slot(keys, data, size);
}
