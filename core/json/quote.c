#include "quote.h"

#include "base/base.h"
#include "emit.h"
#include "parser.h"

#include <keepsake/text.h>

#include <ctype.h>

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

enum half { NO_HALF, FIRST_HALF, SECOND_HALF };

/* Which half of a surrogate pair the escape at `at` is. */
static enum half half_at(const char *at, const char *end)
{
    if (end - at < LONGEST_ESCAPE || at[0] != '\\' || at[1] != 'u' || (at[2] | ' ') != 'd')
        return NO_HALF;
    for (int i = 2; i < LONGEST_ESCAPE; i++)
        if (!isxdigit((unsigned char)at[i]))
            return NO_HALF;
    return at[3] < '8' ? NO_HALF : (at[3] | ' ') < 'c' ? FIRST_HALF : SECOND_HALF;
}

/* The length of the escape at `at`, counting a surrogate pair as one. It may be malformed. */
static size_t escape_length(const char *at, const char *end)
{
    if (half_at(at, end) == FIRST_HALF && half_at(at + LONGEST_ESCAPE, end) == SECOND_HALF)
        return 2 * (size_t)LONGEST_ESCAPE;
    size_t left = (size_t)(end - at), length = left > 1 && at[1] == 'u' ? LONGEST_ESCAPE : 2;
    return length < left ? length : left;
}

/* Have jansson decode the escape at `*at`, and as much after it as it can safely take at once. */
static ks_status unescape(const char **at, const char *end, struct unquoting *string)
{
    char token[PARSER_LONGEST_TOKEN] = "\"";
    size_t size = 1;
    while (*at < end && (**at == '\\' || (!needs_escape(**at) && (unsigned char)**at < 0x80))) {
        size_t length = **at == '\\' ? escape_length(*at, end) : 1;
        if (size + length >= sizeof token)
            break;
        bool mends = string->mends && length == LONGEST_ESCAPE && half_at(*at, end) != NO_HALF;
        memcpy(token + size, mends ? "\\ufffd" : *at, length);
        string->has_mended |= mends;
        size += length;
        *at += length;
    }
    token[size++] = '"';

    json_t *piece;
    json_error_t found;
    ks_status status = parser_load((ks_span){token, size}, &piece, &found);
    if (status == KS_OK)
        status = emit(string->scratch, jansson.string_value(piece), jansson.string_length(piece));
    else
        string->cause = parser_says(&found, "invalid Unicode") ? " holds half of a surrogate pair"
                                                               : " holds an invalid escape";
    jansson.delete_tree(piece);
    return status;
}

ks_status unquote_text(ks_span token, struct unquoting *string)
{
    const char *at = token.data + 1, *end = token.data + token.size;
    ks_buffer *scratch = string->scratch;
    ks_span *text = &string->text;
    scratch->size = 0;
    for (;;) {
        const char *start = at;
        while (at < end && !needs_escape(*at))
            at++;
        *text = (ks_span){start, (size_t)(at - start)};
        if (at == end || *at != '\\')
            break;
        emit(scratch, text->data, text->size);
        TRY(unescape(&at, end, string));
    }
    if (at == end || *at != '"') {
        string->cause = at == end ? NULL
                        : *at == '\n' || *at == '\r'
                            ? " is not closed on its line"
                            : " holds a control character that is not escaped";
        return KS_DAMAGED;
    }
    if (scratch->size) {
        TRY(emit(scratch, text->data, text->size));
        *text = ks_buffer_span(scratch);
    }
    return KS_OK;
}
