/* Finding the mistakes in a layout, before they can reach the game's memory or a save. */
#include "layout.h"

/* The layouts that lead to the one being checked. A tree's layout leads to itself. */
struct chain {
    const struct chain *outer;
    const ks_layout *layout;
};

struct extent {
    size_t offset, size;
};

static struct extent member_of(const ks_field *field)
{
    return (struct extent){field->offset, field_size(field)};
}

static struct extent count_of(const ks_field *field)
{
    return (struct extent){field->count_offset, field_is_list(field) ? field->count_size : 0};
}

static bool overlap(struct extent a, struct extent b)
{
    return a.size && b.size && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

static bool is_within(struct extent extent, const ks_layout *layout)
{
    return extent.size <= layout->struct_size && extent.offset <= layout->struct_size - extent.size;
}

static bool is_integer(ks_type type, size_t size)
{
    return (type == KS_TYPE_INT || type == KS_TYPE_UINT) && scalar_is_possible(type, size);
}

/* Each of these gives what is wrong, or NULL. */

static const char *names_fault(const ks_field *field)
{
    if (!is_integer(field->type, field->size))
        return "has names, but is no integer";
    for (const ks_name *name = field->names; name->name; name++) {
        char stored[sizeof name->number];
        integer_store(field->size, (uint64_t)name->number, stored);
        if (integer_load(field->type, field->size, stored) != (uint64_t)name->number)
            return "is too narrow for one of its names";
    }
    return NULL;
}

static const char *type_fault(const ks_field *field)
{
    if (field->custom)
        return field->custom->save && field->custom->load && field->size
                   ? NULL
                   : "needs a size, and custom functions to save and to load";
    if (field->names)
        return names_fault(field);
    if (!field->type || (field->type == KS_TYPE_STRUCT && !field->layout))
        return "needs .layout if it is a struct, KS_ARRAY or KS_LIST if an array, or else .custom";
    if (field->type == KS_TYPE_STRUCT)
        return field->layout->struct_size == field->size ? NULL : "has another struct's layout";
    if (field->layout)
        return "has a layout, but is no struct";
    if (field->type == KS_TYPE_REST && field_is_array(field))
        return "is for the rest, and cannot be an array";
    bool is_pointer = field->type >= KS_TYPE_TEXT && field->type <= KS_TYPE_REST;
    if (is_pointer ? field->size == sizeof(void *) : scalar_is_possible(field->type, field->size))
        return NULL;
    return "is of no known type and size";
}

static const char *place_fault(const ks_layout *layout, const ks_field *field)
{
    bool is_pointer = field->flags & KS_FIELD_POINTER;
    if (field->flags & ~(uint32_t)KS_FIELD_POINTER)
        return "has an unknown flag";
    if (field->reserved)
        return "sets a member from a later release";
    if (field_is_list(field) ? !is_integer(field->count_type, field->count_size) : is_pointer)
        return "needs an integer to count its items";
    if (field_is_list(field) && !is_pointer && !field->lengths[0])
        return "has no room for items: use KS_POINTER_LIST for a pointer";
    if (!is_within(member_of(field), layout) || !is_within(count_of(field), layout))
        return "lies outside its struct";
    if (overlap(member_of(field), count_of(field)))
        return "overlaps its own count";
    return NULL;
}

static const char *pair_fault(const ks_field *field, const ks_field *other)
{
    if (strcmp(field_key(field), field_key(other)) == 0)
        return "has the key of an earlier field";
    if (overlap(member_of(field), member_of(other)))
        return "overlaps an earlier field: a union needs .custom";
    if (overlap(member_of(field), count_of(other)) || overlap(count_of(field), member_of(other)))
        return "makes a list's count a field too, but a count needs no line of its own";
    if (field_has(field, KS_TYPE_REST) && field_has(other, KS_TYPE_REST))
        return "is a second one for the rest";
    return NULL;
}

/* A sketch of the fields so far. Most fields show at once that they clash with none of them. */
struct earlier {
    size_t end;
    uint8_t keys[4096]; /* A bit for each hash. */
};

static bool may_clash(struct earlier *earlier, const ks_field *field)
{
    struct key key = key_plain(ks_span_of(field_key(field)));
    uint32_t hash = key_hash(&key) % (8 * sizeof earlier->keys);
    bool may = earlier->keys[hash / 8] >> hash % 8 & 1 || field_has(field, KS_TYPE_REST);
    earlier->keys[hash / 8] |= (uint8_t)(1 << hash % 8);

    const struct extent extents[] = {member_of(field), count_of(field)};
    for (size_t i = 0; i < COUNT(extents) && extents[i].size; i++) {
        may |= extents[i].offset < earlier->end;
        if (extents[i].offset + extents[i].size > earlier->end)
            earlier->end = extents[i].offset + extents[i].size;
    }
    return may;
}

static ks_status fields_check(const ks_layout *layout, ks_error **err)
{
    struct earlier earlier = {0};
    EACH_FIELD (field, layout) {
        const char *fault = type_fault(field);
        fault = fault ? fault : place_fault(layout, field);
        if (!fault && may_clash(&earlier, field))
            for (const ks_field *other = layout->fields; !fault && other < field; other++)
                fault = pair_fault(field, other);
        if (fault)
            return ks_error_format(err, KS_MISUSE, NULL, "the field \"%s\" %s", field->name, fault);
    }
    return KS_OK;
}

/* A wrong default in a list's item would otherwise first show when a player loads an old save. */
static ks_status defaults_check(const ks_layout *layout, ks_error **err)
{
    void *staged;
    TRY(stage_struct(layout, NULL, &staged, err));
    staged_discard(layout, staged);
    return KS_OK;
}

static ks_status check(const struct chain *outer, const ks_layout *layout, bool for_load,
                       ks_error **err)
{
    for (const struct chain *link = outer; link; link = link->outer)
        if (link->layout == layout)
            return KS_OK;
    if (!layout || !layout->fields || !layout->struct_size)
        return ks_error_set(err, KS_MISUSE, NULL, "a layout needs a size and fields");
    if (layout->reserved)
        return ks_error_set(err, KS_MISUSE, NULL, "a layout sets a member from a later release");

    if (!for_load)
        TRY(fields_check(layout, err));

    bool has_defaults = false;
    EACH_FIELD (field, layout) {
        if (field_has(field, KS_TYPE_STRUCT))
            TRY(check(&(struct chain){outer, layout}, field->layout, for_load, err));
        has_defaults |= field->initial != NULL;
    }
    return for_load && outer && has_defaults ? defaults_check(layout, err) : KS_OK;
}

ks_status layout_check_fields(const ks_layout *layout, ks_error **err)
{
    return check(NULL, layout, false, err);
}

/* A default may be a value of a layout that is still being checked, so defaults come second. */
ks_status ks_layout_check(const ks_layout *layout, ks_error **err)
{
    TRY(layout_check_fields(layout, err));
    return check(NULL, layout, true, err);
}
