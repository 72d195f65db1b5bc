/* Packed arrays, as the rest of the core sees them. */
#ifndef CORE_VALUE_PACKED_H
#define CORE_VALUE_PACKED_H

#include "container.h"

#include <keepsake/packed.h>

/* A shorter array gains nothing by being packed. */
enum { FEWEST_PACKED = 16 };

/* packed.c */

/*
 * ks_value_from_packed() with no copy, for `data` that lies within the bytes `block`, which are
 * retained. The columns of an array of structs share one block like that. `block` may be NULL.
 */
ks_status packed_new(const ks_packed *packed, const ks_value *block, ks_value **array,
                     ks_error **err);

void packed_free(struct value_container *array);

/* The name that the packed `array` has for this integer; NULL if it has none. */
const ks_value *packed_name(const ks_value *array, uint64_t bits);

/* Where a row starts in `inner`. The row after the last starts at the end. */
size_t packed_row_start(const ks_packed *rows, size_t index);

/* Whether both are packed alike, from the same data. They may be equal even if not. */
bool packed_identical(const ks_value *a, const ks_value *b);

/* repack.c */

/*
 * Pack each array in `*value` as the one at the same place in `like` is packed, where that holds it
 * exactly. The value stays equal to what it was, even after a failure.
 */
ks_status value_repack(ks_value **value, const ks_value *like);

/* scalars.c */

static inline bool type_is_scalar(ks_type type)
{
    return type >= KS_TYPE_BOOL && type <= KS_TYPE_CHARS;
}

/* Whether a scalar of this type can have this size. */
bool scalar_is_possible(ks_type type, size_t size);

static inline const char *scalar_at(const ks_packed *packed, size_t index)
{
    return (const char *)packed->data + index * packed->stride;
}

#define LOAD_AS(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))

/* An integer of any width as 64 bits, with the sign of a KS_TYPE_INT extended. */
static inline uint64_t integer_load(ks_type type, size_t size, const void *from)
{
    uint64_t bits = size == 1   ? LOAD_AS(uint8_t, from)
                    : size == 2 ? LOAD_AS(uint16_t, from)
                    : size == 4 ? LOAD_AS(uint32_t, from)
                                : LOAD_AS(uint64_t, from);
    uint64_t sign = (uint64_t)(type == KS_TYPE_INT) << (8 * size - 1) % 64;
    return (bits ^ sign) - sign;
}

static inline uint64_t integer_most(ks_type type, size_t size)
{
    return UINT64_MAX >> (64 - 8 * size + (type == KS_TYPE_INT));
}

void integer_store(size_t size, uint64_t bits, void *into);

/* Whether `value` is a whole number that fits such an integer, and if so its bits. */
bool integer_of(const ks_value *value, ks_type type, size_t size, uint64_t *bits);

double float_load(size_t size, const void *from);
ks_span chars_load(size_t size, const char *from);

/* One scalar as a new value; NULL if memory is short. */
ks_value *scalar_new(ks_type type, size_t size, const void *from);

void scalars_copy(void *into, size_t into_stride, const void *from, size_t from_stride, size_t size,
                  size_t count);

#endif
