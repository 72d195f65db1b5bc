/* Snapshots that wait to be saved, as one does while the picture of its summary is encoded. */
#include "native.h"

static size_t count_of(const ks_buffer *table)
{
    return table->size / sizeof(ks_value *);
}

static ks_value **place_of(ks_buffer *table, size_t index)
{
    return (ks_value **)(void *)table->data + index;
}

bool snapshots_add(ks_buffer *table, const ks_value *value, int64_t *number)
{
    size_t index = 0;
    while (index < count_of(table) && *place_of(table, index))
        index++;
    if (index == count_of(table) &&
        ks_buffer_append(table, (const void *)&(ks_value *){NULL}, sizeof(ks_value *)) != KS_OK)
        return false;
    *place_of(table, index) = ks_value_retain(value);
    *number = (int64_t)index;
    return true;
}

ks_value *snapshots_take(ks_buffer *table, int64_t number)
{
    if ((uint64_t)number >= count_of(table))
        return NULL;
    ks_value *value = *place_of(table, (size_t)number);
    *place_of(table, (size_t)number) = NULL;
    return value;
}

void snapshots_free(ks_buffer *table)
{
    for (size_t i = 0; i < count_of(table); i++)
        ks_value_release(*place_of(table, i));
    ks_buffer_free(table);
}
