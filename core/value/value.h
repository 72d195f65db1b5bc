/*
 * How values are laid out. ks_value is never defined: a `ks_value *` is a word whose low two bits
 * say whether it holds the value itself (null, a bool, most integers) or points to a node.
 *
 * The accessors here check nothing. They are for loops that have already asked value_kind().
 */
#ifndef CORE_VALUE_VALUE_H
#define CORE_VALUE_VALUE_H

#include "portable/atomic.h"

#include <keepsake/value.h>

enum { TAG_NODE, TAG_I64, TAG_U64, TAG_CONSTANT, TAG_BITS = 2, TAG_MASK = 3 };
enum { CONSTANT_NULL, CONSTANT_FALSE, CONSTANT_TRUE };

enum {
    NODE_PACKED = 1 << 0,   /* An array with no cells. See packed.c. */
    NODE_EMBEDDED = 1 << 1, /* An element of one. `references` is how far back that array lies. */
    NODE_STRUCT = 1 << 2,   /* An object that was made from a struct. See layout/carry.c. */
    NODE_FIXED = 1 << 3,    /* A fixed array, whose items are known by their position. */

    /* It is such a node, or has held one at some depth. */
    NODE_HOLDS_PACKED = 1 << 4,
    NODE_HOLDS_STRUCT = 1 << 5,

    NODE_ALIGNMENT = 8, /* The unit of an embedded node's distance. */
};

/* A node changes only while it has one reference, so readers need no lock. */
struct value_node {
    shared_u32 references;
    uint16_t kind;
    uint8_t height; /* At least the containers open at its deepest point; removal leaves it high. */
    uint8_t flags;
};

struct value_number {
    struct value_node node;
    union {
        uint64_t bits;
        double real;
    };
};

struct value_string {
    struct value_node node;
    uint32_t size;
    char data[];
};

/* An array has one cell per element. An object has a key and a value per member, then its index. */
struct value_container {
    struct value_node node;
    uint32_t count;
    uint32_t capacity;
    uint64_t cost; /* ks_value_cost(), which every change keeps up to date. */
    ks_value *cells[];
};

static inline unsigned value_tag(const ks_value *value)
{
    return (uintptr_t)value & TAG_MASK;
}

static inline uintptr_t value_payload(const ks_value *value)
{
    return (uintptr_t)value >> TAG_BITS;
}

/* NULL for NULL, and for a value that has no node. */
static inline struct value_node *value_node(const ks_value *value)
{
    return value_tag(value) == TAG_NODE ? (struct value_node *)value : NULL;
}

static inline bool value_has_flag(const ks_value *value, unsigned flag)
{
    const struct value_node *node = value_node(value);
    return node && node->flags & flag;
}

/* The node that counts the references to `node`. */
static inline struct value_node *node_owner(struct value_node *node)
{
    if (!(node->flags & NODE_EMBEDDED))
        return node;
    size_t distance = shared_u32_peek(&node->references);
    return (struct value_node *)(void *)((char *)node - distance * NODE_ALIGNMENT);
}

static inline struct value_container *value_container(const ks_value *value)
{
    return (struct value_container *)value;
}

static inline ks_kind value_kind(const ks_value *value)
{
    switch (value_tag(value)) {
    case TAG_NODE:
        return value ? ((const struct value_node *)value)->kind : KS_KIND_NONE;
    case TAG_I64:
        return KS_KIND_I64;
    case TAG_U64:
        return KS_KIND_U64;
    default:
        return value_payload(value) == CONSTANT_NULL ? KS_KIND_NULL : KS_KIND_BOOL;
    }
}

static inline bool value_is_container(const ks_value *value)
{
    return value_kind(value) & (KS_KIND_ARRAY | KS_KIND_OBJECT);
}

static inline bool value_bool(const ks_value *value)
{
    return value_payload(value) == CONSTANT_TRUE;
}

/* The 64 bits of a u64 or an f64. */
static inline uint64_t value_bits(const ks_value *value)
{
    return value_tag(value) ? value_payload(value) : ((const struct value_number *)value)->bits;
}

static inline int64_t value_i64(const ks_value *value)
{
    return value_tag(value) ? (intptr_t)value >> TAG_BITS : (int64_t)value_bits(value);
}

static inline double value_f64(const ks_value *value)
{
    return ((const struct value_number *)value)->real;
}

static inline ks_span value_span(const ks_value *value)
{
    const struct value_string *string = (const struct value_string *)value;
    return (ks_span){string->data, string->size};
}

static inline size_t value_count(const ks_value *container)
{
    return value_container(container)->count;
}

const ks_value *packed_element(const ks_value *array, size_t index);

static inline const ks_value *value_element(const ks_value *array, size_t index)
{
    const struct value_container *elements = value_container(array);
    return elements->node.flags & NODE_PACKED ? packed_element(array, index)
                                              : elements->cells[index];
}

static inline const ks_value *value_key(const ks_value *object, size_t index)
{
    return value_container(object)->cells[2 * index];
}

static inline const ks_value *value_member(const ks_value *object, size_t index)
{
    return value_container(object)->cells[2 * index + 1];
}

/* An array's element, or an object's member. */
static inline const ks_value *value_child(const ks_value *container, size_t index)
{
    return value_container(container)->node.kind == KS_KIND_ARRAY ? value_element(container, index)
                                                                  : value_member(container, index);
}

/* What a 64-bit machine spends on a cell, and on a node with the allocator's overhead. */
enum { CELL_COST = 8, NODE_COST = 32 };

/* ks_value_cost(), inline. Only integers that need no node on a 32-bit machine count as small. */
static inline uint64_t value_cost(const ks_value *value)
{
    const int64_t small = 1 << 29;
    ks_kind kind = value_kind(value);
    if (kind & (KS_KIND_TEXT | KS_KIND_BYTES))
        return CELL_COST + NODE_COST + (uint64_t)value_span(value).size;
    if (kind & (KS_KIND_ARRAY | KS_KIND_OBJECT))
        return value_container(value)->cost;
    bool has_node = kind == KS_KIND_I64   ? value_i64(value) < -small || value_i64(value) >= small
                    : kind == KS_KIND_U64 ? value_bits(value) >= (uint64_t)small
                                          : kind == KS_KIND_F64;
    return value ? CELL_COST + (has_node ? NODE_COST : 0) : 0;
}

/* ks_value_retain(), inline. */
static inline ks_value *value_retain(const ks_value *value)
{
    struct value_node *node = value_node(value);
    if (node)
        shared_u32_increment(&node_owner(node)->references);
    return (ks_value *)value;
}

/* A node of `size` bytes with one reference, the rest unset; NULL if memory is short. */
void *value_allocate(ks_kind kind, size_t size);

/* Text or bytes of `size` bytes, which the caller fills in; NULL if memory is short. */
struct value_string *value_allocate_string(ks_kind kind, size_t size);

#endif
