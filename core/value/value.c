/* Scalars, and the reference counting of every value. */
#include "decimal.h"
#include "packed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ks_value *immediate(unsigned tag, uintptr_t payload)
{
    return (ks_value *)(payload << TAG_BITS | tag); /* NOLINT(performance-no-int-to-ptr) */
}

void *value_allocate(ks_kind kind, size_t size)
{
    struct value_node *node = malloc(size);
    if (!node)
        return NULL;
    shared_u32_init(&node->references, 1);
    node->kind = (uint16_t)kind;
    node->height = 0;
    node->flags = 0;
    return node;
}

struct value_string *value_allocate_string(ks_kind kind, size_t size)
{
    if (size >= UINT32_MAX - sizeof(struct value_string))
        return NULL;
    struct value_string *string = value_allocate(kind, sizeof *string + size + 1);
    if (!string)
        return NULL;
    string->size = (uint32_t)size;
    string->data[size] = '\0';
    return string;
}

static ks_value *new_number(ks_kind kind, uint64_t bits)
{
    struct value_number *number = value_allocate(kind, sizeof *number);
    if (number)
        number->bits = bits;
    return (ks_value *)number;
}

static ks_value *new_string(ks_kind kind, ks_span content)
{
    struct value_string *string = value_allocate_string(kind, content.size);
    if (string && content.size)
        memcpy(string->data, content.data, content.size);
    return (ks_value *)string;
}

ks_value *ks_value_new_null(void)
{
    return immediate(TAG_CONSTANT, CONSTANT_NULL);
}

ks_value *ks_value_new_bool(bool truth)
{
    return immediate(TAG_CONSTANT, truth ? CONSTANT_TRUE : CONSTANT_FALSE);
}

ks_value *ks_value_new_i64(int64_t number)
{
    if (number >= INTPTR_MIN / (1 << TAG_BITS) && number <= INTPTR_MAX >> TAG_BITS)
        return immediate(TAG_I64, (uintptr_t)number);
    return new_number(KS_KIND_I64, (uint64_t)number);
}

ks_value *ks_value_new_u64(uint64_t number)
{
    if (number <= UINTPTR_MAX >> TAG_BITS)
        return immediate(TAG_U64, (uintptr_t)number);
    return new_number(KS_KIND_U64, number);
}

ks_value *ks_value_new_f64(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return new_number(KS_KIND_F64, bits);
}

ks_value *ks_value_new_f32(float number)
{
    return ks_value_new_f64(decimal_widen(number));
}

ks_value *ks_value_new_text(const char *text)
{
    return text ? new_string(KS_KIND_TEXT, ks_span_of(text)) : NULL;
}

ks_value *ks_value_new_text_span(ks_span text)
{
    return new_string(KS_KIND_TEXT, text);
}

ks_value *ks_value_new_bytes(ks_span bytes)
{
    return new_string(KS_KIND_BYTES, bytes);
}

ks_value *ks_value_retain(const ks_value *value)
{
    return value_retain(value);
}

void ks_value_release(ks_value *value)
{
    struct value_node *node = value_node(value);
    if (!node)
        return;
    node = node_owner(node);
    /* A sole reference cannot race with another, so it skips the costly atomic decrement. */
    if (node_is_shared(node) && shared_u32_decrement(&node->references) > 0)
        return;
    struct value_container *container = (struct value_container *)node;
    if (node->flags & NODE_PACKED) {
        packed_free(container);
        return;
    }
    if (node->kind & (KS_KIND_ARRAY | KS_KIND_OBJECT))
        cells_release(container->cells, container->count * container_width(container));
    free(node);
}

const char *ks_kind_name(ks_kind kind)
{
    static const char *const names[] = {"null", "bool",  "i64",   "u64",   "f64",
                                        "text", "bytes", "array", "object"};
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
        if (kind == 1U << bit)
            return names[bit];
    return "nothing";
}

ks_kind ks_value_kind(const ks_value *value)
{
    return value_kind(value);
}

uint64_t ks_value_cost(const ks_value *value)
{
    return value_cost(value);
}

bool ks_value_to_bool(const ks_value *value, bool *truth)
{
    if (value_kind(value) != KS_KIND_BOOL)
        return false;
    *truth = value_bool(value);
    return true;
}

/* The range comes first, because a cast from outside it is undefined. NaN is in no range. */
static bool is_i64(double real)
{
    return real >= -0x1p63 && real < 0x1p63 && (double)(int64_t)real == real;
}

static bool is_u64(double real)
{
    return real >= 0 && real < 0x1p64 && (double)(uint64_t)real == real;
}

bool ks_value_to_i64(const ks_value *value, int64_t *number)
{
    ks_kind kind = value_kind(value);
    if (kind == KS_KIND_I64)
        *number = value_i64(value);
    else if (kind == KS_KIND_U64 && value_bits(value) <= INT64_MAX)
        *number = (int64_t)value_bits(value);
    else if (kind == KS_KIND_F64 && is_i64(value_f64(value)))
        *number = (int64_t)value_f64(value);
    else
        return false;
    return true;
}

bool ks_value_to_u64(const ks_value *value, uint64_t *number)
{
    ks_kind kind = value_kind(value);
    if (kind == KS_KIND_U64)
        *number = value_bits(value);
    else if (kind == KS_KIND_I64 && value_i64(value) >= 0)
        *number = (uint64_t)value_i64(value);
    else if (kind == KS_KIND_F64 && is_u64(value_f64(value)))
        *number = (uint64_t)value_f64(value);
    else
        return false;
    return true;
}

static bool fits_a_double(uint64_t magnitude)
{
    double real = (double)magnitude;
    return real < 0x1p64 && (uint64_t)real == magnitude;
}

static uint64_t magnitude_of(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

bool ks_value_to_f64(const ks_value *value, double *number)
{
    ks_kind kind = value_kind(value);
    if (kind == KS_KIND_F64)
        *number = value_f64(value);
    else if (kind == KS_KIND_I64 && fits_a_double(magnitude_of(value_i64(value))))
        *number = (double)value_i64(value);
    else if (kind == KS_KIND_U64 && fits_a_double(value_bits(value)))
        *number = (double)value_bits(value);
    else
        return false;
    return true;
}

bool ks_value_to_f32(const ks_value *value, float *number)
{
    /* From halfway between the greatest float and 2^128, a number would round to infinity. */
    double real;
    if (!ks_value_to_f64(value, &real) || (isfinite(real) && fabs(real) >= 0x1.ffffffp127))
        return false;
    *number = (float)real;
    return true;
}

ks_span ks_value_span(const ks_value *value)
{
    return value_kind(value) & (KS_KIND_TEXT | KS_KIND_BYTES) ? value_span(value) : (ks_span){0};
}
