/* Numbers and text as they lie in a struct or a packed array. */
#include "packed.h"

#include "base/base.h"
#include "decimal.h"

#include <math.h>

bool scalar_is_possible(ks_type type, size_t size)
{
    switch (type) {
    case KS_TYPE_BOOL:
        return size == 1;
    case KS_TYPE_INT:
    case KS_TYPE_UINT:
        return size == 1 || size == 2 || size == 4 || size == 8;
    case KS_TYPE_FLOAT:
        return size == sizeof(float) || size == sizeof(double);
    default:
        return type == KS_TYPE_CHARS && size > 0 && size <= INT32_MAX;
    }
}

void integer_store(size_t size, uint64_t bits, void *into)
{
    if (size == 1)
        memcpy(into, &(uint8_t){(uint8_t)bits}, 1);
    else if (size == 2)
        memcpy(into, &(uint16_t){(uint16_t)bits}, 2);
    else if (size == 4)
        memcpy(into, &(uint32_t){(uint32_t)bits}, 4);
    else
        memcpy(into, &bits, 8);
}

bool integer_of(const ks_value *value, ks_type type, size_t size, uint64_t *bits)
{
    uint64_t most = integer_most(type, size);
    if (type == KS_TYPE_UINT)
        return ks_value_to_u64(value, bits) && *bits <= most;
    int64_t number, most_signed = (int64_t)most;
    if (!ks_value_to_i64(value, &number))
        return false;
    *bits = (uint64_t)number;
    return number >= -most_signed - 1 && number <= most_signed;
}

double float_load(size_t size, const void *from)
{
    return size == sizeof(float) ? decimal_widen(LOAD_AS(float, from)) : LOAD_AS(double, from);
}

ks_span chars_load(size_t size, const char *from)
{
    const char *end = memchr(from, '\0', size);
    return (ks_span){from, end ? (size_t)(end - from) : size};
}

/* An integer is an i64 if it can be, as when it is read from JSON or CBOR. */
ks_value *scalar_new(ks_type type, size_t size, const void *from)
{
    if (type == KS_TYPE_CHARS)
        return ks_value_new_text_span(chars_load(size, from));
    if (type == KS_TYPE_FLOAT)
        return ks_value_new_f64(float_load(size, from));
    uint64_t bits = integer_load(type, size, from);
    if (type == KS_TYPE_BOOL)
        return ks_value_new_bool(bits != 0);
    return type == KS_TYPE_UINT && bits > INT64_MAX ? ks_value_new_u64(bits)
                                                    : ks_value_new_i64((int64_t)bits);
}

/* With a constant size, each memcpy() is one instruction. */
static inline void copy_each(char *into, size_t into_stride, const char *from, size_t from_stride,
                             size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(into + i * into_stride, from + i * from_stride, size);
}

void scalars_copy(void *into, size_t into_stride, const void *from, size_t from_stride, size_t size,
                  size_t count)
{
    if (count && into_stride == size && from_stride == size)
        memcpy(into, from, count * size);
    else if (size == 1)
        copy_each(into, into_stride, from, from_stride, 1, count);
    else if (size == 2)
        copy_each(into, into_stride, from, from_stride, 2, count);
    else if (size == 4)
        copy_each(into, into_stride, from, from_stride, 4, count);
    else if (size == 8)
        copy_each(into, into_stride, from, from_stride, 8, count);
    else
        copy_each(into, into_stride, from, from_stride, size, count);
}

void ks_packed_copy(const ks_packed *packed, void *into, size_t stride)
{
    scalars_copy(into, stride, packed->data, packed->stride, packed->size, packed->count);
}

/* Extremes */

/* Floats have the order of these keys, and a NaN lies beyond the infinity of its sign. */
static inline uint64_t float_key(size_t size, const char *from)
{
    uint64_t bits = integer_load(KS_TYPE_INT, size, from), top = UINT64_C(1) << 63;
    return bits ^ (top | (0 - (bits >> 63)));
}

static uint64_t characters_in(ks_span text)
{
    uint64_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += ((unsigned char)text.data[i] & 0xc0) != 0x80;
    return count;
}

/* A number that puts the scalars of one type in order. */
static inline uint64_t key_of(ks_type type, size_t size, const char *from)
{
    if (type == KS_TYPE_CHARS)
        return characters_in(chars_load(size, from));
    if (type == KS_TYPE_FLOAT)
        return float_key(size, from);
    return integer_load(type, size, from) ^ (uint64_t)(type == KS_TYPE_INT) << 63;
}

/* The least and the greatest of some scalars. Both are NULL until there is one. */
struct ends {
    const char *least, *greatest;
    uint64_t least_key, greatest_key;
};

static inline void ends_include(struct ends *ends, const char *scalar, uint64_t key)
{
    if (key < ends->least_key || !ends->least) {
        ends->least = scalar;
        ends->least_key = key;
    }
    if (key > ends->greatest_key || !ends->greatest) {
        ends->greatest = scalar;
        ends->greatest_key = key;
    }
}

static inline bool is_nan(ks_type type, size_t size, const char *from)
{
    return type == KS_TYPE_FLOAT &&
           (size == sizeof(float) ? isnan(LOAD_AS(float, from)) : isnan(LOAD_AS(double, from)));
}

static inline struct ends ends_of(const ks_packed *packed, ks_type type, size_t size,
                                  const char **nan)
{
    struct ends ends = {0};
    for (size_t i = 0; i < packed->count; i++) {
        const char *scalar = scalar_at(packed, i);
        if (is_nan(type, size, scalar))
            *nan = scalar;
        else
            ends_include(&ends, scalar, key_of(type, size, scalar));
    }
    return ends;
}

/* Append each name in use, and give the ends of the numbers that have none. */
static ks_status add_names(const ks_value *array, ks_value **extremes, struct ends *ends)
{
    const ks_packed *packed = ks_value_packed(array);
    const ks_value *recent[256] = {0};
    uint64_t recent_bits[COUNT(recent)];
    ks_value *seen = ks_value_new_object();
    ks_status status = seen ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < packed->count; i++) {
        const char *scalar = scalar_at(packed, i);
        uint64_t bits = integer_load(packed->type, packed->size, scalar);
        size_t place = (size_t)(bits % COUNT(recent));
        if (recent[place] && recent_bits[place] == bits)
            continue;
        const ks_value *name = recent[place] = packed_name(array, bits);
        recent_bits[place] = bits;
        if (name)
            status = ks_object_put_span(&seen, value_span(name), ks_value_new_null());
        else
            ends_include(ends, scalar, key_of(packed->type, packed->size, scalar));
    }
    for (size_t i = 0; status == KS_OK && i < value_count(seen); i++)
        status = ks_array_append(extremes, value_retain(value_key(seen, i)));
    ks_value_release(seen);
    return status;
}

ks_value *ks_array_extremes(const ks_value *array)
{
    const ks_packed *packed = ks_value_packed(array);
    ks_value *extremes = packed && type_is_scalar(packed->type) ? ks_value_new_array() : NULL;
    if (!extremes)
        return NULL;

    ks_status status = KS_OK;
    struct ends ends = {0};
    const char *nan = NULL;
    /* The commonest types get loops of their own. */
    if (packed->inner)
        status = add_names(array, &extremes, &ends);
    else if (packed->type == KS_TYPE_UINT && packed->size == 1)
        ends = ends_of(packed, KS_TYPE_UINT, 1, &nan);
    else if (packed->type == KS_TYPE_UINT && packed->size == 2)
        ends = ends_of(packed, KS_TYPE_UINT, 2, &nan);
    else if (packed->type == KS_TYPE_FLOAT && packed->size == 4)
        ends = ends_of(packed, KS_TYPE_FLOAT, 4, &nan);
    else
        ends = ends_of(packed, packed->type, packed->size, &nan);

    const char *found[] = {ends.least, ends.greatest, nan};
    for (size_t i = 0; status == KS_OK && i < COUNT(found); i++)
        if (found[i])
            status = ks_array_append(&extremes, scalar_new(packed->type, packed->size, found[i]));
    if (status != KS_OK)
        value_assign(&extremes, NULL);
    return extremes;
}
