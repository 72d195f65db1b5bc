#include "container.h"

#include "base/base.h"

ks_value *ks_value_new_array(void)
{
    return (ks_value *)container_new(KS_KIND_ARRAY, 0);
}

static void push(struct value_container *array, ks_value *item)
{
    container_include(array, item);
    array->cells[array->count++] = item;
}

ks_value *ks_value_new_items(ks_value *const *items, size_t count)
{
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++)
        valid = items[i] && value_fits(items[i], KS_VALUE_MAX_DEPTH - 1);
    struct value_container *array = valid ? container_new(KS_KIND_ARRAY, count) : NULL;
    if (!array) {
        cells_release(items, count);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        push(array, items[i]);
    return (ks_value *)array;
}

ks_status array_add(ks_value **array, ks_value *item)
{
    struct value_container *owned = container_own(array, 1);
    if (!owned) {
        ks_value_release(item);
        return KS_NO_MEMORY;
    }
    push(owned, item);
    return KS_OK;
}

ks_status ks_array_append(ks_value **array, ks_value *item)
{
    TRY(container_admit(*array, KS_KIND_ARRAY, item));
    return array_add(array, item);
}

ks_status ks_array_insert(ks_value **array, size_t index, ks_value *item)
{
    TRY(container_admit(*array, KS_KIND_ARRAY, item));
    size_t count = value_count(*array);
    if (index > count) {
        ks_value_release(item);
        return KS_MISSING;
    }
    TRY(array_add(array, item));
    ks_value **cell = container_cell(value_container(*array), index);
    memmove(cell + 1, cell, (count - index) * sizeof *cell);
    *cell = item;
    return KS_OK;
}

ks_status ks_array_replace(ks_value **array, size_t index, ks_value *item)
{
    TRY(container_admit(*array, KS_KIND_ARRAY, item));
    if (index >= value_count(*array)) {
        ks_value_release(item);
        return KS_MISSING;
    }
    return container_replace(array, index, item);
}

ks_status ks_array_remove(ks_value **array, size_t index)
{
    if (value_kind(*array) != KS_KIND_ARRAY)
        return KS_MISUSE;
    return index < value_count(*array) ? container_remove(array, index) : KS_MISSING;
}
