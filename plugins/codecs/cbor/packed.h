/* How packed arrays are stored. docs/plugins/cbor.md describes each form. */
#ifndef CBOR_PACKED_H
#define CBOR_PACKED_H

#include <keepsake/packed.h>
#include <keepsake/text.h>

enum {
    TAG_NAMED_OBJECT = 27, /* An array of a type's name and then its parts. */
    TAG_MATRIX = 40,       /* RFC 8746: the dimensions, and then the items in row-major order. */

    /* RFC 8746's typed arrays. The low two bits are log2 of the size, less one for a float. */
    TAG_TYPED_FIRST = 64,
    TAG_TYPED_LAST = 87,
    TYPED_FLOAT = 16,
    TYPED_SIGNED = 8,
    TYPED_LITTLE_ENDIAN = 4,
    TYPED_SIZE_BITS = 3,

    /* Bools have no typed array. An array of at least this many is packed as it is read. */
    FEWEST_PACKED_BOOLS = 16,
    STORED_FALSE = 0xf4,
    STORED_TRUE = 0xf5,
};

#define FORM_PREFIX "keepsake/"
#define FORM_RECORDS FORM_PREFIX "records"
#define FORM_ROWS FORM_PREFIX "rows"
#define FORM_NAMES FORM_PREFIX "names"
#define FORM_TEXTS FORM_PREFIX "texts"

static inline bool host_is_little_endian(void)
{
    return *(const char *)&(uint16_t){1};
}

/* Reverse the bytes of each of `count` numbers. */
static inline void swap_each(char *numbers, size_t size, size_t count)
{
    for (char *number = numbers; number < numbers + count * size; number += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            char byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
    }
}

/* Whether `bytes` are texts of `width` bytes each, all UTF-8. No character may span two. */
static inline bool are_texts(ks_span bytes, size_t width)
{
    for (size_t at = 0; at < bytes.size; at += width)
        if ((bytes.data[at] & 0xc0) == 0x80)
            return false;
    return ks_utf8_check(bytes) == bytes.size;
}

#endif
