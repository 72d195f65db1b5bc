#include <keepsake/text.h>

#include "base/base.h"

#include <string.h>

/* The length of the run of ASCII that `bytes` begins with. */
static size_t ascii_run(const unsigned char *bytes, size_t size)
{
    size_t at = 0;
    for (uint64_t words[2]; size - at >= sizeof words; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        if ((words[0] | words[1]) & 0x8080808080808080)
            break;
    }
    while (at < size && bytes[at] < 0x80)
        at++;
    return at;
}

/* Whether `bytes` begins with a whole multi-byte character. `*length` covers what there is of it.
 */
static inline bool take_character(const unsigned char *bytes, size_t size, size_t *length)
{
    unsigned lead = bytes[0];
    size_t whole = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    *length = 1;
    if (lead < 0xc2 || lead > 0xf4 || size < 2 || bytes[1] < lowest || bytes[1] > highest)
        return false;
    for (*length = 2; *length < whole; ++*length)
        if (*length == size || (bytes[*length] & 0xc0) != 0x80)
            return false;
    return true;
}

size_t ks_utf8_check(ks_span text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t at = 0;
    for (size_t length; at < text.size; at += length) {
        if (bytes[at] < 0x80)
            length = ascii_run(bytes + at, text.size - at);
        else if (!take_character(bytes + at, text.size - at, &length))
            break;
    }
    return at;
}

ks_value *ks_value_new_text_mended(ks_span text)
{
    ks_buffer mended = {0};
    while (text.size) {
        size_t length = ks_utf8_check(text);
        if (length) {
            ks_buffer_append(&mended, text.data, length);
        } else {
            take_character((const unsigned char *)text.data, text.size, &length);
            ks_buffer_append(&mended, "\xEF\xBF\xBD", 3);
        }
        text = (ks_span){text.data + length, text.size - length};
    }
    return text_take(&mended);
}
