#include "edit.h"

#include "order.h"

#include <string.h>

/* What is left to do below one container. */
struct route {
    const char *path;
    adventure_visit_fn *visit;
    const void *rule;
};

static ks_status report(ks_call *call, const char *change, const struct adventure_place *place,
                        const ks_value *from, const ks_value *to)
{
    ks_buffer pointer = {0};
    adventure_say_place(&pointer, place);
    const char *at = ks_buffer_text(&pointer);
    ks_status status = at ? ks_call_change(call, change, at, from, to) : KS_NO_MEMORY;
    ks_buffer_free(&pointer);
    return status;
}

ks_span adventure_entry_id(const struct adventure_entry *entry)
{
    return entry->place.key.data ? entry->place.key : ks_value_span(entry->value);
}

ks_status adventure_entry_set(struct adventure_entry *entry, ks_value *value)
{
    if (!value)
        return KS_NO_MEMORY;
    ks_value_release(entry->value);
    entry->value = value;
    return KS_OK;
}

ks_status adventure_entry_change(struct adventure_entry *entry, const char *change,
                                 const ks_value *value)
{
    ks_value *old = entry->value;
    entry->value = ks_value_retain(value);
    ks_status status = report(entry->call, change, &entry->place, old, value);
    ks_value_release(old);
    return status;
}

ks_status adventure_entry_rename(struct adventure_entry *entry, ks_value *key)
{
    entry->new_key = key;
    ks_value *old = key ? ks_value_new_text_span(entry->place.key) : NULL;
    ks_status status = old ? report(entry->call, "rename", &entry->place, old, key) : KS_NO_MEMORY;
    ks_value_release(old);
    return status;
}

static struct adventure_entry entry_at(const struct adventure_entry *owner, size_t index)
{
    return (struct adventure_entry){
        .call = owner->call,
        .place = {&owner->place, ks_value_span(ks_object_key(owner->value, index)), index},
        .value = ks_value_retain(ks_value_at(owner->value, index)),
    };
}

/* Where two keys collide the later value takes the earlier place, and the loss is reported. */
static ks_status add(ks_value **container, const struct adventure_entry *entry)
{
    if (!entry->place.key.data)
        return ks_array_append(container, ks_value_retain(entry->value));

    struct adventure_place place = entry->place;
    if (entry->new_key)
        place.key = ks_value_span(entry->new_key);
    const ks_value *lost = ks_object_get_span(*container, place.key);
    ks_status status = lost ? report(entry->call, "drop", &place, lost, NULL) : KS_OK;
    if (status != KS_OK)
        return status;
    return ks_object_put_span(container, place.key, ks_value_retain(entry->value));
}

static ks_status copy_first(const struct adventure_entry *owner, size_t count, ks_value **copy)
{
    bool list = ks_value_kind(owner->value) == KS_KIND_ARRAY;
    *copy = list ? ks_value_new_array() : ks_value_new_object();
    ks_status status = *copy ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; i < count && status == KS_OK; i++) {
        struct adventure_entry entry = entry_at(owner, i);
        status = add(copy, &entry);
        ks_value_release(entry.value);
    }
    return status;
}

/* `copy` stays NULL until an entry changes. */
static ks_status edit_one(const struct adventure_entry *owner, size_t index, struct route route,
                          ks_value **copy)
{
    struct adventure_entry entry = entry_at(owner, index);
    ks_status status = adventure_edit(&entry, route.path, route.visit, route.rule);
    bool changed = entry.new_key || entry.value != ks_value_at(owner->value, index);
    if (status == KS_OK && changed && !*copy)
        status = copy_first(owner, index, copy);
    if (status == KS_OK && *copy && entry.value)
        status = add(copy, &entry);
    ks_value_release(entry.value);
    ks_value_release(entry.new_key);
    return status;
}

static ks_status edit_each(struct adventure_entry *owner, struct route route)
{
    ks_value *copy = NULL;
    ks_status status = KS_OK;
    for (size_t i = 0, count = ks_value_count(owner->value); i < count && status == KS_OK; i++)
        status = edit_one(owner, i, route, &copy);
    if (copy)
        adventure_entry_set(owner, copy);
    return status == KS_OK ? adventure_order_keys(&owner->value) : status;
}

static ks_status edit_member(struct adventure_entry *owner, ks_span name, struct route route)
{
    const ks_value *old = ks_object_get_span(owner->value, name);
    if (!old)
        return KS_OK;

    struct adventure_entry member = {
        .call = owner->call,
        .place = {.parent = &owner->place, .key = name},
        .value = ks_value_retain(old),
    };
    ks_status status = adventure_edit(&member, route.path, route.visit, route.rule);
    if (status == KS_OK && member.value != old)
        return ks_object_put_span(&owner->value, name, member.value);
    ks_value_release(member.value);
    return status;
}

ks_status adventure_edit(struct adventure_entry *entry, const char *path, adventure_visit_fn *visit,
                         const void *rule)
{
    if (!*path)
        return visit(entry, rule);
    ks_span name = {path, strcspn(path, " ")};
    struct route rest = {path + name.size + (path[name.size] == ' '), visit, rule};
    return *path == '*' ? edit_each(entry, rest) : edit_member(entry, name, rest);
}
