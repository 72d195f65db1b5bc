#include "harm.h"

#include "portable/endian.h"
#include "portable/xxh64.h"

#include <string.h>

static bool survives(ks_slot *slot, ks_span bytes, const ks_value *value)
{
    ks_value *document;
    ks_status status = ks_slot_decode(slot, bytes, KS_AS_STORED, &document, &failure);
    if (status == KS_OK)
        ASSERT_VALUE(ks_object_get(fixture_keep(document), "value"), value);
    else
        ASSERT_FAILS(status, KS_DAMAGED, "");
    return status == KS_OK;
}

size_t harm_everywhere(ks_slot *slot, const ks_value *value)
{
    ks_buffer stored = {0};
    ASSERT_OK(ks_slot_encode(slot, value, NULL, KS_AS_STORED, &stored, &failure));
    CU_ASSERT(survives(slot, ks_buffer_span(&stored), value));

    size_t survivors = 0;
    uint8_t *bytes = (uint8_t *)stored.data;
    for (size_t at = 0; at < stored.size; at++) {
        survivors += survives(slot, (ks_span){stored.data, at}, value);
        for (unsigned bit = 0; bit < 8; bit++) {
            bytes[at] ^= 1U << bit;
            survivors += survives(slot, ks_buffer_span(&stored), value);
            bytes[at] ^= 1U << bit;
        }
    }
    ks_buffer_free(&stored);
    return survivors;
}

ks_span forge_frame(uint32_t format, const char *header, ks_span payload)
{
    size_t head = 32 + strlen(header), size = head + 8 + payload.size;
    char *frame = scratch_alloc(size);
    snprintf(frame, 9, "\x89KSF\r\n\x1a\n");
    store_le(frame + 8, 4, format);
    store_le(frame + 12, 4, strlen(header));
    store_le(frame + 16, 8, payload.size);
    store_le(frame + 24, 8, xxh64(payload));
    snprintf(frame + 32, size - 32, "%s", header);
    store_le(frame + head, 8, xxh64((ks_span){frame, head}));
    memcpy(frame + head + 8, payload.data, payload.size);
    return (ks_span){frame, size};
}
