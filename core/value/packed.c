/*
 * Packed arrays.
 *
 * ks_value_at() lends an element and cannot fail, so the room for every element's node is part of
 * the array's allocation. Pages that nobody touches cost no memory. The nodes are made a chunk at a
 * time, by whichever thread first reads one. They have no count of their own: a reference to such
 * an *embedded* node is a reference to its array.
 */
#include "packed.h"

#include "base/base.h"
#include "platform/platform.h"

#include <keepsake/compare.h>

#include <stdlib.h>

enum { CHUNK_BYTES = 4096 };
enum { CHUNK_EMPTY, CHUNK_FILLING, CHUNK_READY };

struct named {
    uint64_t bits;
    size_t position; /* In `inner`. */
};

/* This takes the place of the cells. What it points to follows it. */
struct packing {
    ks_packed packed;
    ks_value *block;
    struct named *names; /* In order of their bits, and then of position. */
    shared_u8 *chunks;
    size_t chunk_length;
    char *room;
    size_t node_size; /* For rows, without their cells. 0 if no element needs a node. */

    /* A row that is itself packed has no room, and lends the elements of `whole` from `start`. */
    const ks_value *whole;
    size_t start;
};

static struct packing *packing_of(const ks_value *array)
{
    return (struct packing *)(void *)value_container(array)->cells;
}

const ks_packed *ks_value_packed(const ks_value *value)
{
    return value_has_flag(value, NODE_PACKED) ? &packing_of(value)->packed : NULL;
}

size_t packed_row_start(const ks_packed *rows, size_t index)
{
    if (rows->size)
        return index * rows->size;
    return index ? LOAD_AS(uint32_t, scalar_at(rows, index - 1)) : 0;
}

/* Checking the parts. Each gives what is wrong, or NULL. */

static const char *scalars_fault(const ks_packed *packed)
{
    if (!scalar_is_possible(packed->type, packed->size))
        return "there is no scalar of that type and size";
    if (!packed->inner)
        return NULL;
    bool is_integer = packed->type == KS_TYPE_INT || packed->type == KS_TYPE_UINT;
    if (!is_integer || value_kind(packed->inner) != KS_KIND_OBJECT)
        return "names must be an object, and are only for integers";
    for (size_t i = 0; i < value_count(packed->inner); i++)
        if (!integer_of(value_member(packed->inner, i), packed->type, packed->size, &(uint64_t){0}))
            return "a name stands for no integer of that size";
    return NULL;
}

static const char *records_fault(const ks_packed *packed)
{
    if (value_kind(packed->inner) != KS_KIND_OBJECT || value_count(packed->inner) == 0)
        return "records need an object of columns";
    for (size_t i = 0; i < value_count(packed->inner); i++) {
        const ks_value *column = value_member(packed->inner, i);
        if (value_kind(column) != KS_KIND_ARRAY || value_count(column) != packed->count)
            return "a column does not have one element for each record";
    }
    return NULL;
}

static const char *rows_fault(const ks_packed *packed)
{
    if (value_kind(packed->inner) != KS_KIND_ARRAY)
        return "rows need an array of items";
    size_t items = value_count(packed->inner);
    if (packed->size && packed->count > items / packed->size)
        return "the rows have too few items";
    for (size_t i = 0; !packed->size && i < packed->count; i++)
        if (packed_row_start(packed, i) > packed_row_start(packed, i + 1))
            return "a row ends before it starts";
    return packed_row_start(packed, packed->count) == items ? NULL
                                                            : "the rows and their items end apart";
}

/* The bytes that `data` has for each element. */
static size_t data_size(const ks_packed *packed)
{
    if (packed->type == KS_TYPE_ROW)
        return packed->size ? 0 : sizeof(uint32_t);
    return packed->type == KS_TYPE_STRUCT ? 0 : packed->size;
}

static unsigned height_of(const ks_packed *packed)
{
    if (packed->type == KS_TYPE_STRUCT || packed->type == KS_TYPE_ROW)
        return value_node(packed->inner)->height + (packed->type == KS_TYPE_ROW);
    return 1;
}

static ks_status check(const ks_packed *packed, ks_error **err)
{
    const char *fault = packed->count && data_size(packed) && !packed->data ? "there is no data"
                        : packed->type == KS_TYPE_STRUCT                    ? records_fault(packed)
                        : packed->type == KS_TYPE_ROW                       ? rows_fault(packed)
                                                                            : scalars_fault(packed);
    if (fault)
        return ks_error_format(err, KS_INVALID, NULL, "in a packed array, %s", fault);
    if (packed->count > INT32_MAX || height_of(packed) >= KS_VALUE_MAX_DEPTH)
        return ks_error_set(err, KS_TOO_LARGE, NULL, "a packed array is too long or too deep");
    return KS_OK;
}

/* Making one */

/* The most that ks_value_cost() could give for one scalar. */
static uint64_t scalar_cost(const ks_packed *packed)
{
    uint64_t longest = packed->type == KS_TYPE_CHARS ? packed->size : 0;
    for (size_t i = 0; i < ks_value_count(packed->inner); i++)
        if (value_span(value_key(packed->inner, i)).size > longest)
            longest = value_span(value_key(packed->inner, i)).size;
    bool is_small = packed->type != KS_TYPE_CHARS && packed->size < 4 && !packed->inner;
    return is_small ? CELL_COST : CELL_COST + NODE_COST + longest;
}

/* Another codec loads the elements one by one, so the cost is never less than theirs. */
static uint64_t cost_of(const ks_packed *packed)
{
    const uint64_t empty = CELL_COST + NODE_COST, count = packed->count;
    if (packed->type == KS_TYPE_ROW)
        return count * empty + value_cost(packed->inner);
    if (packed->type != KS_TYPE_STRUCT)
        return empty + count * scalar_cost(packed);
    uint64_t cost = empty + count * empty;
    for (size_t i = 0; i < value_count(packed->inner); i++)
        cost += count * value_cost(value_key(packed->inner, i)) +
                value_cost(value_member(packed->inner, i)) - empty;
    return cost;
}

static uint64_t aligned(uint64_t size)
{
    return (size + NODE_ALIGNMENT - 1) / NODE_ALIGNMENT * NODE_ALIGNMENT;
}

/* The rows of a grid are packed, so that changing one tile unpacks only its own. */
static bool has_packed_rows(const ks_packed *packed)
{
    const ks_packed *items = ks_value_packed(packed->inner);
    return packed->type == KS_TYPE_ROW && packed->size >= FEWEST_PACKED && items &&
           type_is_scalar(items->type);
}

static size_t node_size_of(const ks_packed *packed)
{
    if (has_packed_rows(packed))
        return (size_t)aligned(sizeof(struct value_container) + sizeof(struct packing));
    switch (packed->type) {
    case KS_TYPE_STRUCT:
        return (size_t)aligned(container_size(KS_KIND_OBJECT, value_count(packed->inner)));
    case KS_TYPE_ROW:
        return (size_t)aligned(container_size(KS_KIND_ARRAY, 0));
    case KS_TYPE_CHARS:
        return (size_t)aligned(sizeof(struct value_string) + packed->size + 1);
    case KS_TYPE_FLOAT:
        return sizeof(struct value_number);
    default:
        return packed->size < sizeof(ks_value *) ? 0 : sizeof(struct value_number);
    }
}

/* Where an element's node lies in the room. A cell gets 8 bytes, so that rows stay aligned. */
static uint64_t room_before(const struct packing *packing, size_t index)
{
    const ks_packed *packed = &packing->packed;
    bool has_cells = packed->type == KS_TYPE_ROW && !has_packed_rows(packed);
    uint64_t cells = has_cells ? packed_row_start(packed, index) : 0;
    return (uint64_t)index * packing->node_size + cells * NODE_ALIGNMENT;
}

static int by_bits(const void *a, const void *b)
{
    const struct named *left = a, *right = b;
    if (left->bits != right->bits)
        return left->bits < right->bits ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static size_t name_count(const ks_packed *packed)
{
    return type_is_scalar(packed->type) ? ks_value_count(packed->inner) : 0;
}

static void sort_names(const struct packing *packing)
{
    const ks_packed *packed = &packing->packed;
    for (size_t i = 0; i < name_count(packed); i++) {
        packing->names[i].position = i;
        integer_of(value_member(packed->inner, i), packed->type, packed->size,
                   &packing->names[i].bits);
    }
    qsort(packing->names, name_count(packed), sizeof *packing->names, by_bits);
}

/* The array and all its parts in one allocation, with `copied` bytes for each element's data. */
static struct value_container *allocate(const ks_packed *packed, size_t copied)
{
    struct packing packing = {*packed, .node_size = node_size_of(packed)};
    uint64_t room_size = room_before(&packing, packed->count);
    packing.chunk_length = 1 + (size_t)(CHUNK_BYTES * (uint64_t)packed->count / (room_size + 1));
    size_t chunk_count = room_size ? packed->count / packing.chunk_length + 1 : 0;

    uint64_t names_at = aligned(sizeof(struct value_container) + sizeof packing);
    uint64_t chunks_at = names_at + name_count(packed) * (uint64_t)sizeof *packing.names;
    uint64_t data_at = aligned(chunks_at + chunk_count);
    uint64_t room_at = aligned(data_at + (uint64_t)packed->count * copied);
    uint64_t size = room_at + room_size;
    bool is_possible = size / NODE_ALIGNMENT <= UINT32_MAX && size == (size_t)size;
    char *memory = is_possible ? value_allocate(KS_KIND_ARRAY, (size_t)size) : NULL;
    if (!memory)
        return NULL;

    packing.names = (void *)(memory + names_at);
    packing.chunks = (void *)(memory + chunks_at);
    packing.room = memory + room_at;
    for (size_t i = 0; i < chunk_count; i++)
        shared_u8_init(&packing.chunks[i], CHUNK_EMPTY);
    if (copied) {
        scalars_copy(memory + data_at, copied, packed->data, packed->stride, copied, packed->count);
        packing.packed.data = memory + data_at;
        packing.packed.stride = copied;
    }
    *packing_of((ks_value *)memory) = packing;
    return (struct value_container *)(void *)memory;
}

/* Fill in the header of an array whose packing is in place. */
static void mark_packed(struct value_container *array)
{
    const ks_packed *packed = &packing_of((ks_value *)array)->packed;
    array->node.height = (uint8_t)height_of(packed);
    array->node.flags |= NODE_PACKED | NODE_HOLDS_PACKED;
    if (value_has_flag(packed->inner, NODE_HOLDS_STRUCT))
        array->node.flags |= NODE_HOLDS_STRUCT;
    array->count = array->capacity = (uint32_t)packed->count;
    array->cost = cost_of(packed);
}

ks_status packed_new(const ks_packed *packed, const ks_value *block, ks_value **array,
                     ks_error **err)
{
    *array = NULL;
    TRY(check(packed, err));
    struct value_container *made = allocate(packed, block ? 0 : data_size(packed));
    if (!made)
        return error_no_memory(err);
    mark_packed(made);
    *array = (ks_value *)made;
    packing_of(*array)->block = value_retain(block);
    value_retain(packed->inner);
    sort_names(packing_of(*array));
    return KS_OK;
}

ks_status ks_value_from_packed(const ks_packed *packed, ks_value **array, ks_error **err)
{
    return packed_new(packed, NULL, array, err);
}

void packed_free(struct value_container *array)
{
    const struct packing *packing = packing_of((ks_value *)array);
    ks_value_release((ks_value *)packing->packed.inner);
    ks_value_release(packing->block);
    free(array);
}

/* Reading one */

static void *node_at(const ks_value *array, size_t index)
{
    return packing_of(array)->room + room_before(packing_of(array), index);
}

static void *embed(const ks_value *array, size_t index, ks_kind kind)
{
    struct value_node *node = node_at(array, index);
    size_t distance = (size_t)((char *)node - (const char *)array);
    shared_u32_init(&node->references, (uint32_t)(distance / NODE_ALIGNMENT));
    node->kind = (uint16_t)kind;
    node->height = 0;
    node->flags = NODE_EMBEDDED;
    return node;
}

/* The cells of an embedded container are borrowed from `inner`, which its array holds. */
static void lend(struct value_container *container, size_t cell, const ks_value *item)
{
    container_include(container, item);
    container->cells[cell] = (ks_value *)item;
}

static void make_record(const ks_value *array, const ks_packed *packed, size_t index)
{
    size_t count = value_count(packed->inner);
    struct value_container *record = embed(array, index, KS_KIND_OBJECT);
    container_init(record, count);
    if (value_has_flag(packed->inner, NODE_STRUCT))
        record->node.flags |= NODE_STRUCT | NODE_HOLDS_STRUCT;
    for (size_t i = 0; i < count; i++) {
        lend(record, 2 * i, value_key(packed->inner, i));
        lend(record, 2 * i + 1, value_element(value_member(packed->inner, i), index));
    }
    record->count = (uint32_t)count;
    object_reindex(record);
}

static void make_row(const ks_value *array, const ks_packed *packed, size_t index)
{
    size_t start = packed_row_start(packed, index);
    size_t count = packed_row_start(packed, index + 1) - start;
    struct value_container *row = embed(array, index, KS_KIND_ARRAY);
    container_init(row, count);
    if (packed->size)
        row->node.flags |= NODE_FIXED;
    for (size_t i = 0; i < count; i++)
        lend(row, i, value_element(packed->inner, start + i));
    row->count = (uint32_t)count;
}

static void make_packed_row(const ks_value *array, const ks_packed *packed, size_t index)
{
    const struct packing *items = packing_of(packed->inner);
    struct packing packing = {items->packed, .names = items->names, .whole = packed->inner,
                              .start = packed_row_start(packed, index)};
    packing.packed.data = scalar_at(&items->packed, packing.start);
    packing.packed.count = packed->size;

    struct value_container *row = embed(array, index, KS_KIND_ARRAY);
    *packing_of((ks_value *)row) = packing;
    mark_packed(row);
}

static void make_scalar(const ks_value *array, const ks_packed *packed, size_t index)
{
    const char *from = scalar_at(packed, index);
    if (packed->type == KS_TYPE_CHARS) {
        ks_span text = chars_load(packed->size, from);
        struct value_string *string = embed(array, index, KS_KIND_TEXT);
        string->size = (uint32_t)text.size;
        memcpy(string->data, text.data, text.size);
        string->data[text.size] = '\0';
    } else if (packed->type == KS_TYPE_FLOAT) {
        struct value_number *number = embed(array, index, KS_KIND_F64);
        number->real = float_load(packed->size, from);
    } else {
        uint64_t bits = integer_load(packed->type, packed->size, from);
        bool is_u64 = packed->type == KS_TYPE_UINT && bits > INT64_MAX;
        struct value_number *number = embed(array, index, is_u64 ? KS_KIND_U64 : KS_KIND_I64);
        number->bits = bits;
    }
}

static void make_chunk(const ks_value *array, size_t chunk)
{
    const struct packing *packing = packing_of(array);
    const ks_packed *packed = &packing->packed;
    size_t first = chunk * packing->chunk_length;
    for (size_t i = first; i < first + packing->chunk_length && i < packed->count; i++) {
        if (packed->type == KS_TYPE_STRUCT)
            make_record(array, packed, i);
        else if (has_packed_rows(packed))
            make_packed_row(array, packed, i);
        else if (packed->type == KS_TYPE_ROW)
            make_row(array, packed, i);
        else
            make_scalar(array, packed, i);
    }
}

/* A chunk takes microseconds to make, so a thread that finds another at it just gives way. */
static const ks_value *embedded_element(const ks_value *array, size_t index)
{
    size_t chunk = index / packing_of(array)->chunk_length;
    shared_u8 *state = &packing_of(array)->chunks[chunk];
    while (shared_u8_load(state) != CHUNK_READY) {
        if (shared_u8_replace(state, CHUNK_EMPTY, CHUNK_FILLING)) {
            make_chunk(array, chunk);
            shared_u8_store(state, CHUNK_READY);
        } else {
            thread_yield();
        }
    }
    return node_at(array, index);
}

const ks_value *packed_name(const ks_value *array, uint64_t bits)
{
    const struct packing *packing = packing_of(array);
    size_t count = name_count(&packing->packed), low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (packing->names[middle].bits < bits)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_named = low < count && packing->names[low].bits == bits;
    return is_named ? value_key(packing->packed.inner, packing->names[low].position) : NULL;
}

const ks_value *packed_element(const ks_value *array, size_t index)
{
    const struct packing *packing = packing_of(array);
    const ks_packed *packed = &packing->packed;
    if (packing->whole)
        return packed_element(packing->whole, packing->start + index);
    const ks_value *name = NULL;
    if (name_count(packed))
        name =
            packed_name(array, integer_load(packed->type, packed->size, scalar_at(packed, index)));
    if (name)
        return name;
    /* A bool, or an integer narrower than a pointer, has no node and so takes no allocation. */
    return packing->node_size ? embedded_element(array, index)
                              : scalar_new(packed->type, packed->size, scalar_at(packed, index));
}

bool packed_identical(const ks_value *a, const ks_value *b)
{
    const ks_packed *ours = ks_value_packed(a), *theirs = ks_value_packed(b);
    if (!ours || !theirs || ours->type != theirs->type || ours->count != theirs->count ||
        ours->size != theirs->size)
        return false;
    for (size_t i = 0; data_size(ours) && i < ours->count; i++)
        if (memcmp(scalar_at(ours, i), scalar_at(theirs, i), data_size(ours)) != 0)
            return false;
    /* Of two names for one number the first counts, so their order matters. */
    for (size_t i = 0; i < name_count(ours); i++)
        if (!ks_value_equal(value_key(ours->inner, i), ks_object_key(theirs->inner, i), 0))
            return false;
    return ks_value_equal(ours->inner, theirs->inner, KS_EQUAL_KINDS);
}
