#include "container.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 4,
    PREFETCH_DISTANCE = 16,
    MOST_BYTES_PER_MEMBER = 32, /* Above two cells and a share of the index. */
};

#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch(address, 1)
#else
#define PREFETCH(address) (void)(address)
#endif

size_t ks_value_count(const ks_value *value)
{
    return value_is_container(value) ? value_count(value) : 0;
}

const ks_value *ks_value_at(const ks_value *container, size_t index)
{
    if (!value_is_container(container) || index >= value_count(container))
        return NULL;
    return value_child(container, index);
}

void cells_release(ks_value *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (value_node(cells[i]))
            ks_value_release(cells[i]);
}

/* A locked increment waits for its cache line, so ask for the lines ahead of time. */
static void cells_retain(ks_value *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count && value_node(cells[i + PREFETCH_DISTANCE]))
            PREFETCH(cells[i + PREFETCH_DISTANCE]);
        value_retain(cells[i]);
    }
}

/* The height is only an upper bound, since the deepest child may have been removed. */
bool container_fits(const ks_value *container, size_t depth)
{
    for (size_t i = 0; depth && i < value_count(container); i++)
        if (!value_fits(ks_value_at(container, i), depth - 1))
            return false;
    return depth > 0;
}

void container_avoid_cycle(const ks_value *container, const ks_value *item)
{
    const struct value_node *node = value_node(item);
    if (item == container && node && !node_is_shared(node))
        value_retain(item);
}

ks_status container_admit(const ks_value *container, ks_kind kind, ks_value *item)
{
    if (!item)
        return KS_NO_MEMORY;
    container_avoid_cycle(container, item);
    ks_status status = KS_OK;
    if (value_kind(container) != kind)
        status = KS_MISUSE;
    else if (!value_fits(item, KS_VALUE_MAX_DEPTH - 1))
        status = KS_TOO_LARGE;
    if (status != KS_OK)
        ks_value_release(item);
    return status;
}

static bool is_possible(size_t capacity)
{
    return capacity <= INT32_MAX && capacity < SIZE_MAX / 2 / MOST_BYTES_PER_MEMBER;
}

size_t container_size(ks_kind kind, size_t capacity)
{
    size_t cells = capacity * sizeof(ks_value *);
    return sizeof(struct value_container) +
           (kind == KS_KIND_OBJECT ? 2 * cells + object_index_size(capacity) : cells);
}

static void set_capacity(struct value_container *container, size_t capacity)
{
    container->capacity = (uint32_t)capacity;
    if (container->node.kind == KS_KIND_OBJECT)
        object_reindex(container);
}

void container_init(struct value_container *container, size_t capacity)
{
    container->node.height = 1;
    container->count = 0;
    container->cost = CELL_COST + NODE_COST;
    set_capacity(container, capacity);
}

struct value_container *container_new(ks_kind kind, size_t capacity)
{
    if (!is_possible(capacity))
        return NULL;
    struct value_container *container = value_allocate(kind, container_size(kind, capacity));
    if (container)
        container_init(container, capacity);
    return container;
}

static struct value_container *unpack(const struct value_container *packed, size_t capacity)
{
    struct value_container *array = container_new(KS_KIND_ARRAY, capacity);
    if (!array)
        return NULL;
    array->node.flags = packed->node.flags & NODE_FIXED;
    for (; array->count < packed->count; array->count++) {
        const ks_value *element = packed_element((const ks_value *)packed, array->count);
        container_include(array, element);
        array->cells[array->count] = value_retain(element);
    }
    return array;
}

struct value_container *container_copy(const struct value_container *original, size_t capacity)
{
    if (original->node.flags & NODE_PACKED)
        return unpack(original, capacity);
    ks_kind kind = original->node.kind;
    struct value_container *copy = value_allocate(kind, container_size(kind, capacity));
    if (!copy)
        return NULL;
    copy->node.height = original->node.height;
    copy->node.flags = original->node.flags & ~NODE_EMBEDDED;
    copy->count = original->count;
    copy->cost = original->cost;
    copy->capacity = original->capacity;
    memcpy(copy->cells, original->cells, container_size(kind, original->capacity) - sizeof *copy);
    cells_retain(copy->cells, copy->count * container_width(copy));
    if (capacity != copy->capacity)
        set_capacity(copy, capacity);
    return copy;
}

static struct value_container *grow(struct value_container *container, size_t capacity)
{
    struct value_container *grown =
        realloc(container, container_size(container->node.kind, capacity));
    if (grown)
        set_capacity(grown, capacity);
    return grown;
}

struct value_container *container_own(ks_value **container, size_t more)
{
    struct value_container *owned = value_container(*container);
    size_t capacity = owned->capacity;
    if (owned->count + more > capacity)
        capacity = capacity < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * capacity;
    if (!is_possible(capacity))
        return NULL;

    if (node_is_shared(&owned->node)) {
        owned = container_copy(owned, capacity);
        if (owned)
            ks_value_release(*container);
    } else if (capacity != owned->capacity) {
        owned = grow(owned, capacity);
    }
    if (owned)
        *container = (ks_value *)owned;
    return owned;
}

ks_status container_replace(ks_value **container, size_t position, ks_value *item)
{
    struct value_container *owned = container_own(container, 0);
    if (!owned) {
        ks_value_release(item);
        return KS_NO_MEMORY;
    }
    ks_value **cell = container_cell(owned, position);
    container_include(owned, item);
    container_drop(owned, *cell);
    *cell = item;
    return KS_OK;
}

ks_status container_remove(ks_value **container, size_t position)
{
    struct value_container *owned = container_own(container, 0);
    if (!owned)
        return KS_NO_MEMORY;
    size_t width = container_width(owned);
    ks_value **cells = owned->cells + position * width;
    for (size_t i = 0; i < width; i++)
        container_drop(owned, cells[i]);
    owned->count--;
    memmove(cells, cells + width, (owned->count - position) * width * sizeof *cells);
    if (owned->node.kind == KS_KIND_OBJECT)
        object_unindex(owned, position);
    return KS_OK;
}
