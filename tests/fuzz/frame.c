#include "support/fuzz.h"

#include "portable/endian.h"
#include "portable/xxh64.h"

enum { HEADER_SIZE_AT = 12, HEADER_AT = 32, CHECKSUM_SIZE = 8 };

static const char keys[] = "'codec': 'raw', 'filters': ['frame']";

/* Chance never finds the checksum, so the input is tried with a true one as well. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t head = size < HEADER_AT ? size : HEADER_AT + load_le(data + HEADER_SIZE_AT, 4);
    ks_buffer mended = {0};
    if (head + CHECKSUM_SIZE <= size && ks_buffer_append(&mended, data, size) == KS_OK) {
        store_le(mended.data + head, CHECKSUM_SIZE, xxh64((ks_span){mended.data, head}));
        fuzz_slot(keys, (const uint8_t *)mended.data, size);
    }
    ks_buffer_free(&mended);
    return fuzz_slot(keys, data, size);
}
