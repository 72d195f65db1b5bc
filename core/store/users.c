/*
 * Which slots the manifest wires to a location. An index keeps the question cheap however many
 * slots there are: "plain" has the users of each address, and "families" one pattern for each of a
 * family's wirings. Variables can move any of them, so a new definition makes a new index.
 */
#include "store.h"

#include "platform/platform.h"

static ks_value *new_user(const char *slot, const char *key, bool is_former)
{
    ks_member members[] = {
        {"slot", ks_value_new_text(slot)},
        {"key", ks_value_new_text(key)},
        {"former", ks_value_new_bool(is_former)},
    };
    return ks_value_new_members(members, COUNT(members));
}

/* In a family's entry, the pattern of its members' addresses stands in place of the slot. */
static ks_status add_user(ks_value **index, const char *key, const ks_value *address,
                          bool is_former)
{
    if (is_family(key))
        return ks_value_set(index, "/families/-", new_user(text_of(address), key, is_former), NULL);
    ks_buffer pointer = {0};
    ks_buffer_format(&pointer, "/plain");
    ks_pointer_append(&pointer, ks_value_span(address));
    ks_status status = ks_buffer_format(&pointer, "/-");
    if (status == KS_OK)
        status = ks_value_set(index, pointer.data, new_user(key, key, is_former), NULL);
    ks_buffer_free(&pointer);
    return status;
}

/* A wiring that cannot be opened yet stores nothing, and says why when its own slot is opened. */
static ks_status add_slot(ks_value **index, struct stores *stores, ks_call *call, const char *key,
                          const ks_value *definition)
{
    struct name slot;
    struct scope scope = pattern_scope(call, key, &slot);
    bool is_former = false;
    for (size_t i = 0; i < definition_count(definition); i++) {
        struct location location = {0};
        ks_value *keys;
        ks_status status = definition_keys(definition, i, &keys);
        if (status == KS_OK)
            status = location_open(&location, stores, call, &scope, keys, NULL);
        if (status == KS_OK)
            status = add_user(index, key, location.address, is_former);
        location_close(&location);
        ks_value_release(keys);
        if (status == KS_NO_MEMORY)
            return status;
        is_former |= status != KS_UNSUPPORTED;
    }
    return KS_OK;
}

static ks_status make_index(struct stores *stores, const ks_value *provided, ks_value **index)
{
    /* A call of its own, so that other slots' warnings are not taken for this one's. */
    ks_call call;
    call_begin(&call, stores->host);
    value_assign(&call.provided, provided);
    const ks_value *slots = manifest_slots(&stores->host->manifest);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(slots); i++)
        status = add_slot(index, stores, &call, key_at(slots, i), ks_value_at(slots, i));
    return call_end(&call, status, NULL);
}

static ks_status find_index(struct stores *stores, const ks_value *provided, ks_value **index)
{
    monitor_enter(stores->lock);
    *index = stores->users_provided == provided ? ks_value_retain(stores->users) : NULL;
    monitor_leave(stores->lock);
    if (*index)
        return KS_OK;

    TRY(make_index(stores, provided, index));
    monitor_enter(stores->lock);
    value_assign(&stores->users, *index);
    value_assign(&stores->users_provided, provided);
    monitor_leave(stores->lock);
    return KS_OK;
}

ks_status location_users(struct stores *stores, ks_call *call, const struct location *location,
                         ks_value **users)
{
    ks_value *index;
    ks_status status = find_index(stores, call->provided, &index);
    const char *address = text_of(location->address);
    *users = ks_value_retain(ks_object_get(ks_object_get(index, "plain"), address));

    const ks_value *families = ks_object_get(index, "families");
    for (size_t i = 0; status == KS_OK && i < ks_value_count(families); i++) {
        const ks_value *family = ks_value_at(families, i);
        const char *key = text_of(ks_object_get(family, "key"));
        const char *pattern = text_of(ks_object_get(family, "slot"));
        struct name slot;
        if (manifest_find_slot(&stores->host->manifest, key, pattern, address, &slot))
            status = list_append(
                users, new_user(slot.text, key, ks_value_get_bool(family, "/former", false)));
    }
    ks_value_release(index);
    return status;
}
