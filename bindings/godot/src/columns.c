#include "columns.h"

/* How one cell lies in memory. The size is 0 for a type that a column cannot hold as bytes. */
static struct tag layout_of(variant_type type)
{
    if (type == TYPE(BOOL))
        return (struct tag){NULL, KS_TYPE_BOOL, 1, 1};
    if (type == TYPE(INT))
        return (struct tag){NULL, KS_TYPE_INT, 8, 1};
    if (type == TYPE(FLOAT))
        return (struct tag){NULL, KS_TYPE_FLOAT, 8, 1};
    return type <= TYPE(COLOR) ? tags[type] : (struct tag){0};
}

/* Consumes `inner`. */
static ks_value *packed_around(ks_value *inner, ks_type type, size_t count, size_t size)
{
    ks_value *array = NULL;
    if (inner)
        ks_value_from_packed(&(ks_packed){type, count, size, .inner = inner}, &array, NULL);
    ks_value_release(inner);
    return array;
}

static ks_value *packed_cells(const struct column *column)
{
    struct tag tag = layout_of(column->type);
    ks_packed packed = {
        tag.scalar, column->count * tag.width, tag.size, column->cells.data, tag.size, NULL};
    ks_value *numbers = NULL;
    if (!column->cells.failed)
        ks_value_from_packed(&packed, &numbers, NULL);
    if (!tag.name)
        return numbers;
    ks_member rows = {tag.name, packed_around(numbers, KS_TYPE_ROW, column->count, tag.width)};
    return packed_around(ks_value_new_members(&rows, 1), KS_TYPE_STRUCT, column->count, 0);
}

ks_value *column_finish(struct column *column)
{
    ks_value *array =
        column->type == TYPE(NIL)
            ? ks_value_new_items((ks_value **)(void *)column->cells.data, column->count)
            : packed_cells(column);
    ks_buffer_free(&column->cells);
    *column = (struct column){0};
    return array;
}

bool column_add_bytes(struct column *column, const variant *source, variant_type type)
{
    struct tag tag = layout_of(type);
    if (tag.size == 0 || (column->count > 0 && column->type != type))
        return false;
    column->type = type;
    column->count++;
    /* If this fails, so does column_finish(). */
    ks_buffer_append(&column->cells, inside(source, type), (size_t)tag.size * tag.width);
    return true;
}

static bool append_value(struct column *column, ks_value *value)
{
    if (!value || ks_buffer_append(&column->cells, &value, sizeof value) != KS_OK) {
        ks_value_release(value);
        return false;
    }
    column->count++;
    return true;
}

static bool turn_into_values(struct column *column)
{
    ks_value *packed = column_finish(column);
    bool is_whole = packed != NULL;
    for (size_t i = 0; is_whole && i < ks_value_count(packed); i++)
        is_whole = append_value(column, ks_value_retain(ks_value_at(packed, i)));
    ks_value_release(packed);
    return is_whole;
}

bool column_add_value(struct column *column, ks_value *value)
{
    if (value && column->type != TYPE(NIL) && !turn_into_values(column)) {
        ks_value_release(value);
        return false;
    }
    return append_value(column, value);
}
