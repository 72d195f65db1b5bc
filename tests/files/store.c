#include "store.h"

#include <string.h>

ks_context *store_context(const char *store_options, const char *slot_keys)
{
    return fixture_context(scratch_format(
        "{'game': 'test', 'stores': {'disk': {'plugin': 'file', %s}},"
        " 'slots': {'%s': {'store': 'disk', 'codec': 'json', 'name': '${slot}.sav'%s%s}}}",
        store_options, strstr(store_options, "beside") ? "game-1" : "game-*",
        *slot_keys ? ", " : "", slot_keys));
}

ks_slot *store_slot(const char *store_options, const char *slot_keys)
{
    return fixture_slot(store_context(store_options, slot_keys), "game-1");
}

ks_status store_set(ks_slot *slot, int64_t count)
{
    return ks_slot_set(slot, "/count", ks_value_new_i64(count), &failure);
}

int64_t store_count(const ks_slot *slot)
{
    return ks_value_get_i64(ks_slot_value(slot), "/count", -1);
}

int64_t store_count_in(const char *name)
{
    ks_value *value;
    if (ks_json_read(scratch_read(name), NULL, &value, NULL, NULL) != KS_OK)
        return -1;
    return ks_value_get_i64(fixture_keep(value), "/count", -1);
}

ks_status store_increment(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "/count", ks_value_get_i64(*value, "/count", 0) + 1, err);
}

const ks_value *store_history(ks_slot *slot)
{
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    return fixture_keep(entries);
}

int64_t store_previous_count(ks_slot *slot)
{
    ks_value *document;
    const char *entry = ks_value_get_text(store_history(slot), "/0/entry", "none");
    ASSERT_OK(ks_history_load(slot, entry, &document, &failure));
    return ks_value_get_i64(fixture_keep(document), "/value/count", -1);
}
