#include <keepsake/text.h>

#include "base/base.h"

#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* What a byte of base64 can be, besides one of the digits 0 to 63. */
enum { DIGITS = 64, SPACE = DIGITS, PADDING, FORBIDDEN };

static void encode_group(const unsigned char bytes[3], char text[4])
{
    uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    text[0] = alphabet[group >> 18];
    text[1] = alphabet[group >> 12 & 63];
    text[2] = alphabet[group >> 6 & 63];
    text[3] = alphabet[group & 63];
}

ks_status ks_base64_encode(ks_span bytes, ks_buffer *into)
{
    size_t whole = bytes.size / 3;
    size_t left = bytes.size % 3;
    size_t size = 4 * (whole + (left != 0));
    char *text = ks_buffer_reserve(into, size);
    if (!text)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < whole; i++)
        encode_group((const unsigned char *)bytes.data + 3 * i, text + 4 * i);
    if (left) {
        unsigned char last[3] = {0};
        memcpy(last, bytes.data + 3 * whole, left);
        encode_group(last, text + 4 * whole);
        memset(text + 4 * whole + left + 1, '=', 3 - left);
    }
    into->size += size;
    return KS_OK;
}

static void classify(unsigned char classes[256])
{
    memset(classes, FORBIDDEN, 256);
    for (int digit = 0; digit < DIGITS; digit++)
        classes[(unsigned char)alphabet[digit]] = (unsigned char)digit;
    classes[' '] = classes['\t'] = classes['\n'] = classes['\f'] = classes['\r'] = SPACE;
    classes['='] = PADDING;
}

static unsigned char *decode_group(uint32_t group, unsigned char *bytes)
{
    bytes[0] = (unsigned char)(group >> 16);
    bytes[1] = (unsigned char)(group >> 8);
    bytes[2] = (unsigned char)group;
    return bytes + 3;
}

ks_status ks_base64_decode(ks_span text, ks_buffer *into, ks_error **err)
{
    unsigned char *bytes = (unsigned char *)ks_buffer_reserve(into, text.size / 4 * 3 + 3);
    if (!bytes)
        return error_no_memory(err);
    unsigned char classes[256];
    classify(classes);

    uint32_t group = 0;
    size_t digits = 0, padding = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = classes[(unsigned char)text.data[i]];
        if (digit < DIGITS && !padding) {
            group = group << 6 | digit;
            if (++digits % 4 == 0)
                bytes = decode_group(group, bytes);
        } else if (digit == PADDING) {
            padding++;
        } else if (digit != SPACE) {
            return ks_error_format(err, KS_DAMAGED, NULL, "byte %zu does not belong in base64", i);
        }
    }

    size_t left = digits % 4;
    if (left == 1 || (padding && padding != (4 - left) % 4))
        return ks_error_set(err, KS_DAMAGED, NULL, "the base64 is cut short or wrongly padded");
    decode_group(group << 6 * (4 - left), bytes);
    into->size += digits / 4 * 3 + left * 3 / 4;
    return KS_OK;
}
