#include "quote.h"

#include <keepsake/text.h>

static bool needs_escape(unsigned char byte)
{
    return byte < ' ' || byte == '"' || byte == '\\';
}

static char *put_escape(char *out, unsigned char byte)
{
    static const char letters['\\' + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\t'] = 't',
        ['\n'] = 'n', ['\f'] = 'f',  ['\r'] = 'r',
    };
    *out++ = '\\';
    if (letters[byte]) {
        *out++ = letters[byte];
        return out;
    }
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[byte >> shift & 0xF];
    return out;
}

ks_status quote_text(ks_buffer *into, ks_span text)
{
    enum { LONGEST_ESCAPE = 6 };
    char *out = ks_buffer_reserve(into, text.size + 2);
    if (!out)
        return KS_NO_MEMORY;
    *out++ = '"';
    unsigned all_bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        all_bits |= byte;
        if (!needs_escape(byte)) {
            *out++ = (char)byte;
            continue;
        }
        into->size = (size_t)(out - into->data);
        if (!(out = ks_buffer_reserve(into, LONGEST_ESCAPE + text.size - i)))
            return KS_NO_MEMORY;
        out = put_escape(out, byte);
    }
    *out++ = '"';
    into->size = (size_t)(out - into->data);
    return all_bits < 0x80 || ks_utf8_check(text) == text.size ? KS_OK : KS_INVALID;
}
