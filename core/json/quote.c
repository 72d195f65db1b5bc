#include "quote.h"

#include "emit.h"

#include <keepsake/text.h>

enum { LONGEST_ESCAPE = 6 };

static bool needs_escape(unsigned char byte)
{
    return byte < ' ' || byte == '"' || byte == '\\';
}

/* Whether eight bytes are all ASCII that needs no escape. Any other sets some high bit. */
static bool is_plain(uint64_t word)
{
    const uint64_t each = UINT64_MAX / 0xFF;
    uint64_t quotes = word ^ each * '"', backslashes = word ^ each * '\\';
    return !((word | (word - each * ' ') | (quotes - each) | (backslashes - each)) & each * 0x80);
}

/* Copy text that is all plain, as most is, by the word. The last word may overlap. */
static bool copy_if_plain(char *out, ks_span text)
{
    uint64_t word;
    if (text.size < sizeof word) {
        word = UINT64_MAX / 0xFF * ' ';
        for (size_t i = 0; i < text.size; i++)
            word = word << 8 | (unsigned char)(out[i] = text.data[i]);
        return is_plain(word);
    }
    size_t last = text.size - sizeof word;
    for (size_t at = 0; at < text.size; at += sizeof word) {
        at = at < last ? at : last;
        memcpy(&word, text.data + at, sizeof word);
        memcpy(out + at, &word, sizeof word);
        if (!is_plain(word))
            return false;
    }
    return true;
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

static ks_status quote_bytewise(ks_buffer *into, ks_span text)
{
    if (ks_utf8_check(text) != text.size)
        return KS_INVALID;
    emit(into, "\"", 1);
    for (size_t i = 0; i < text.size; i++) {
        char *out = emit_room(into, LONGEST_ESCAPE + text.size - i);
        if (!out)
            return KS_NO_MEMORY;
        while (i < text.size && !needs_escape((unsigned char)text.data[i]))
            *out++ = text.data[i++];
        emit_up_to(into, i < text.size ? put_escape(out, (unsigned char)text.data[i]) : out);
    }
    return emit(into, "\"", 1);
}

ks_status quote_text(ks_buffer *into, ks_span text)
{
    char *out = emit_room(into, text.size + 2);
    if (!out)
        return KS_NO_MEMORY;
    if (!copy_if_plain(out + 1, text))
        return quote_bytewise(into, text);
    out[0] = out[text.size + 1] = '"';
    into->size += text.size + 2;
    return KS_OK;
}
