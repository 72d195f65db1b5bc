#include <keepsake/text.h>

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

/* The length of the multi-byte character that `bytes` begins with; 0 if it is not one. */
static size_t character_length(const unsigned char *bytes, size_t size)
{
    unsigned lead = bytes[0];
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0xc2 || lead > 0xf4 || size < length)
        return 0;

    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

size_t ks_utf8_check(ks_span text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t at = 0;
    while (at < text.size) {
        size_t length = bytes[at] < 0x80 ? ascii_run(bytes + at, text.size - at)
                                         : character_length(bytes + at, text.size - at);
        if (!length)
            break;
        at += length;
    }
    return at;
}
