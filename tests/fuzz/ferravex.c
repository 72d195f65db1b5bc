/* Each input meets all four types, and its schema id lets it into at most one. */
#include "support/fuzz.h"
#include "support/fxsv.h"

#define TYPED(type) "'codec': 'fxsv', 'schema': {'plugin': 'ferravex', 'type': '" type "'}"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const slots[] = {TYPED("preferences"), TYPED("records"), TYPED("ghost"),
                                        TYPED("orchard")};
    uint8_t *mended = fuzz_fxsv_mend(data, size);
    for (size_t i = 0; mended && i < sizeof slots / sizeof *slots; i++)
        fuzz_slot(slots[i], mended, size);
    free(mended);
    return 0;
}
