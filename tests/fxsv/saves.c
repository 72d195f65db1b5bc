#include "saves.h"

#include "common/fnv.h"
#include "portable/endian.h"

#include <string.h>

ks_slot *slot_with(const char *keys)
{
    return fixture_slot(fixture_context_for(keys), "save");
}

ks_slot *untyped_slot(void)
{
    return slot_with("'codec': 'fxsv'");
}

ks_slot *typed_slot(const char *type)
{
    return slot_with(
        scratch_format("'codec': 'fxsv', 'schema': {'plugin': 'ferravex', 'type': '%s'}", type));
}

ks_span encoded(ks_slot *slot, const ks_value *value, const char *meta)
{
    ks_buffer bytes = {0};
    ASSERT_OK(ks_slot_encode(slot, value, fixture_json(meta), KS_AS_STORED, &bytes, &failure));
    ks_span kept = {copy_of(ks_buffer_span(&bytes)), bytes.size};
    ks_buffer_free(&bytes);
    return kept;
}

ks_status decode(ks_slot *slot, ks_span bytes, const ks_value **document)
{
    ks_value *decoded;
    bool filtered = ks_value_get(ks_slot_info(slot), "/filters/0") != NULL;
    ks_status status = ks_slot_decode(slot, bytes, filtered ? KS_AS_STORED : 0, &decoded, &failure);
    if (document)
        *document = fixture_keep(decoded);
    else
        ks_value_release(decoded);
    return status;
}

char *copy_of(ks_span bytes)
{
    char *copy = scratch_alloc(bytes.size + 1);
    return bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

ks_span reseal(char *file, size_t size)
{
    store_le(file + size - 8, 8, fnv_extend(FNV_START, (ks_span){file, size - 8}));
    return (ks_span){file, size};
}

const char *newest_cause(ks_slot *slot)
{
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    return ks_value_get_text(fixture_keep(entries), "/0/cause", NULL);
}
