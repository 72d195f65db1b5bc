#include "support.h"

ks_slot *cbor_slot(void)
{
    return fixture_slot(fixture_context_for("'codec': 'cbor'"), "save");
}

ks_span encoded(ks_slot *slot, const ks_value *value)
{
    ks_buffer bytes = {0};
    ASSERT_OK(ks_slot_encode(slot, value, NULL, 0, &bytes, &failure));
    const ks_value *kept = fixture_keep(ks_value_new_bytes(ks_buffer_span(&bytes)));
    ks_buffer_free(&bytes);
    return ks_value_span(kept);
}

const ks_value *decoded(ks_slot *slot, ks_span bytes)
{
    ks_value *document;
    ASSERT_OK(ks_slot_decode(slot, bytes, 0, &document, &failure));
    return ks_object_get(fixture_keep(document), "value");
}

ks_status decode(ks_slot *slot, ks_span bytes)
{
    ks_value *document;
    ks_status status = ks_slot_decode(slot, bytes, 0, &document, &failure);
    ks_value_release(document);
    return status;
}

ks_span marked(const char *hex)
{
    return fixture_hex(scratch_format(MARK "%s", hex));
}
