/* What arrays and objects have in common: room, copying on write, and the limit on depth. */
#ifndef CORE_VALUE_CONTAINER_H
#define CORE_VALUE_CONTAINER_H

#include "key.h"
#include "value.h"

#define NO_POSITION SIZE_MAX

/* Whether a change must be made to a copy. Packed arrays and their elements never change. */
static inline bool node_is_shared(const struct value_node *node)
{
    return node->flags & (NODE_PACKED | NODE_EMBEDDED) || shared_u32_load(&node->references) != 1;
}

/* Cells per element or member. */
static inline size_t container_width(const struct value_container *container)
{
    return container->node.kind == KS_KIND_OBJECT ? 2 : 1;
}

/* Where the value of an element or member is kept, in a container that is not packed. */
static inline ks_value **container_cell(struct value_container *container, size_t position)
{
    return &container->cells[(position + 1) * container_width(container) - 1];
}

/* Add `item`, which is known to fit, to the cost, the height and the flags of `container`. */
static inline void container_include(struct value_container *container, const ks_value *item)
{
    container->cost += value_cost(item);
    const struct value_node *node = value_node(item);
    if (!node || !node->height)
        return;
    container->node.flags |= node->flags & (NODE_HOLDS_PACKED | NODE_HOLDS_STRUCT);
    if (node->height >= container->node.height)
        container->node.height = node->height + (node->height < KS_VALUE_MAX_DEPTH);
}

/* Release a key or a value that is leaving `container`, and take it off the cost. */
static inline void container_drop(struct value_container *container, ks_value *item)
{
    container->cost -= value_cost(item);
    ks_value_release(item);
}

void cells_release(ks_value *const *cells, size_t count);

/* Whether a value opens at most `depth` containers at once. */
bool container_fits(const ks_value *container, size_t depth);

static inline bool value_fits(const ks_value *value, size_t depth)
{
    const struct value_node *node = value_node(value);
    return !node || node->height <= depth || container_fits(value, depth);
}

/*
 * If a container is put inside itself without being retained first, retain it. It then counts as
 * shared, so it is copied and no cycle forms.
 */
void container_avoid_cycle(const ks_value *container, const ks_value *item);

/* Check that `item` may go into `container`, which should be a `kind`. Releases it if not. */
ks_status container_admit(const ks_value *container, ks_kind kind, ks_value *item);

/* The bytes of an array or object with room for `capacity`, and how such a node is emptied. */
size_t container_size(ks_kind kind, size_t capacity);
void container_init(struct value_container *container, size_t capacity);

/* An empty array or object; NULL if memory is short. */
struct value_container *container_new(ks_kind kind, size_t capacity);

/* An ordinary copy that shares its children, with as much room or more; NULL if memory is short. */
struct value_container *container_copy(const struct value_container *original, size_t capacity);

/* Make *container the caller's alone, with room for `more`; NULL, and no change, on failure. */
struct value_container *container_own(ks_value **container, size_t more);

/* Change an existing position. `item` is consumed, and is known to fit. */
ks_status container_replace(ks_value **container, size_t position, ks_value *item);
ks_status container_remove(ks_value **container, size_t position);

/* Add to the end. `item` is consumed and is known to fit, and the object lacks `key`. */
ks_status array_add(ks_value **array, ks_value *item);
ks_status object_add(ks_value **object, const struct key *key, ks_value *item);

/* The position of a member, or NO_POSITION. */
size_t object_find(const ks_value *object, const struct key *key);

/* The bytes that follow the cells of an object with room for `capacity` members. */
size_t object_index_size(size_t capacity);

/* Rebuild the index after the capacity has changed. */
void object_reindex(struct value_container *object);

/* Bring the index up to date after the member at `position` has been removed. */
void object_unindex(struct value_container *object, size_t position);

#endif
