/*
 * Looking at a packed array a column at a time, with no element made. These say only that there is
 * nothing to do. In any doubt, the ordinary walk follows, and finds the place.
 */
#include "shape_pass.h"

#include <keepsake/packed.h>

#include <string.h>

static bool is_within(struct range range, size_t count)
{
    return count >= range.least && count <= range.most;
}

static bool each_fits(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                      const ks_value *array)
{
    for (size_t i = 0; i < ks_value_count(array); i++)
        if (rules_try(pass, shape, trail, ks_value_at(array, i)) != KS_OK)
            return false;
    return true;
}

/* Whatever lies between two scalars that fit a type and a range fits them too. */
static bool scalars_fit(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                        const ks_value *column)
{
    const ks_packed *packed = ks_value_packed(column);
    if (shape->multiple_of || (shape->whole && packed->type == KS_TYPE_FLOAT))
        return false;
    ks_value *extremes = ks_array_extremes(column);
    /* Names are all listed there, but numbers with no name come last, and stand for others. */
    const ks_value *last = ks_value_at(extremes, ks_value_count(extremes) - 1);
    bool are_all = packed->inner && ks_value_kind(last) == KS_KIND_TEXT;
    bool fit = extremes && (are_all || !shape->choices) && each_fits(pass, shape, trail, extremes);
    ks_value_release(extremes);
    return fit;
}

static bool records_fit(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                        const ks_value *columns)
{
    bool fit = is_within(shape->members_count, ks_value_count(columns));
    for (size_t i = 0; fit && i < shape->property_count; i++) {
        const struct property *property = &shape->properties[i];
        const ks_value *column = ks_object_get_span(columns, property->name);
        fit =
            column ? rules_column_fits(pass, property->shape, trail, column) : !property->required;
    }
    for (size_t i = 0; fit && i < ks_value_count(columns); i++)
        if (!ks_object_get_span(shape->listed, ks_value_span(ks_object_key(columns, i))))
            fit = rules_column_fits(pass, shape->others, trail, ks_value_at(columns, i));
    return fit;
}

static bool rows_fit(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                     const ks_packed *rows)
{
    bool fit = !shape->unique && !shape->prefix.count &&
               (!rows->size || is_within(shape->items_count, rows->size));
    uint32_t start = 0, end;
    for (size_t i = 0; fit && !rows->size && i < rows->count; i++, start = end) {
        memcpy(&end, (const char *)rows->data + i * rows->stride, sizeof end);
        fit = is_within(shape->items_count, end - start);
    }
    return fit && rules_column_fits(pass, shape->items, trail, rows->inner);
}

bool rules_column_fits(struct pass *pass, const struct shape *shape, const ks_trail *trail,
                       const ks_value *column)
{
    const ks_packed *packed = ks_value_packed(column);
    if (!shape || !packed)
        return !shape || each_fits(pass, shape, trail, column);
    if (shape->has_branches)
        return false;
    if (packed->type <= KS_TYPE_CHARS)
        return scalars_fit(pass, shape, trail, column);
    if (shape->choices)
        return false;
    if (packed->type == KS_TYPE_ROW)
        return shape->kinds & KS_KIND_ARRAY && rows_fit(pass, shape, trail, packed);
    return shape->kinds & KS_KIND_OBJECT && records_fit(pass, shape, trail, packed->inner);
}

static bool records_are_filled(const struct shape *shape, const ks_value *columns)
{
    bool filled = true;
    for (size_t i = 0; filled && i < shape->property_count; i++) {
        const struct shape *member = shape->properties[i].shape;
        const ks_value *column = ks_object_get_span(columns, shape->properties[i].name);
        filled =
            column ? rules_column_is_filled(member, column) : !member || !member->given_default;
    }
    for (size_t i = 0; filled && i < ks_value_count(columns); i++)
        if (!ks_object_get_span(shape->listed, ks_value_span(ks_object_key(columns, i))))
            filled = rules_column_is_filled(shape->others, ks_value_at(columns, i));
    return filled;
}

bool rules_column_is_filled(const struct shape *shape, const ks_value *column)
{
    const ks_packed *packed = ks_value_packed(column);
    if (!shape || !shape->fills || (packed && packed->type <= KS_TYPE_CHARS))
        return true;
    if (!packed || shape->has_branches)
        return false;
    if (packed->type == KS_TYPE_ROW)
        return !shape->prefix.count && rules_column_is_filled(shape->items, packed->inner);
    return records_are_filled(shape, packed->inner);
}
