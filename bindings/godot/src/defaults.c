#include "defaults.h"

/* No object is filled in from a tagged value, so an empty `*value` is replaced as a whole. */
static ks_status complete(ks_value **value, const ks_value *defaults, ks_error **err)
{
    size_t versions = ks_object_get(*value, "$version") != NULL;
    if (ks_value_kind(*value) != KS_KIND_OBJECT || ks_value_count(*value) > versions)
        return ks_value_fill_defaults(value, defaults, err);
    ks_value_release(*value);
    *value = ks_value_retain(defaults);
    return KS_OK;
}

/* NULL if it has no save. */
static const ks_value *save_of(const struct slot *slot)
{
    ks_state state = ks_slot_state(slot->handle);
    return state == KS_STATE_LOADED || state == KS_STATE_RECOVERED ? ks_slot_value(slot->handle)
                                                                   : NULL;
}

ks_status note_removed(const struct slot *slot, const struct slot *target, ks_value **data,
                       ks_error **err)
{
    if (target && ks_value_count(slot->defaults) == 0)
        return ks_value_note_removed(data, target->defaults, save_of(slot), save_of(slot), err);
    return ks_value_note_removed(data, slot->defaults, NULL, save_of(slot), err);
}

/* Note all that the game has erased since the load, whether or not a default is known for it. */
static ks_status note_erased(const struct slot *slot, ks_value **data, ks_error **err)
{
    const ks_value *save = save_of(slot);
    ks_value *loaded = ks_value_retain(save ? save : slot->defaults);
    ks_status status = ks_value_fill_defaults(&loaded, slot->defaults, err);
    if (status == KS_OK)
        status = ks_value_note_removed(data, loaded, NULL, save, err);
    ks_value_release(loaded);
    return status;
}

ks_status fresh_data(const struct slot *slot, ks_value **data, ks_error **err)
{
    *data = ks_value_retain(slot->initial);
    return complete(data, slot->defaults, err);
}

ks_status build_filled(const ks_value *stored, const ks_value *defaults, unsigned flags,
                       variant *into, ks_error **err)
{
    ks_value *value = ks_value_retain(stored);
    ks_status status = value ? ks_value_fill_defaults(&value, defaults, err) : KS_OK;
    if (status == KS_OK)
        status = build(value, flags, into, err);
    ks_value_release(value);
    return status;
}

ks_status add_defaults(struct slot *slot, const ks_value *given, const variant *data, variant *into,
                       ks_error **err)
{
    ks_value *all = ks_value_retain(slot->defaults), *value = NULL;
    ks_status status = complete(&all, given, err);
    if (status != KS_OK || all == slot->defaults) {
        ks_value_release(all);
        return status;
    }
    status = snapshot(data, &value, err);
    if (status == KS_OK)
        status = note_erased(slot, &value, err);
    if (status == KS_OK)
        status = complete(&value, all, err);
    if (status == KS_OK)
        status = build(value, 0, into, err);
    ks_value_release(value);
    ks_value_release(status == KS_OK ? slot->defaults : all);
    if (status == KS_OK)
        slot->defaults = all;
    return status;
}
