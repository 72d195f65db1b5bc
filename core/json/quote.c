#include "quote.h"

#include "base/base.h"
#include "emit.h"
#include "parser.h"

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

/* The length of the escape at `at`, counting a surrogate pair as one. It may be malformed. */
static size_t escape_length(const char *at, const char *end)
{
    size_t left = (size_t)(end - at), length = left > 1 && at[1] == 'u' ? LONGEST_ESCAPE : 2;
    if (length == LONGEST_ESCAPE && left >= 2 * length && (at[2] == 'd' || at[2] == 'D') &&
        strchr("89abAB", at[3]) && at[length] == '\\')
        length *= 2;
    return length < left ? length : left;
}

/* Have jansson decode the escape at `*at`, and as much after it as it can safely take at once. */
static ks_status unescape(const char **at, const char *end, ks_buffer *into, const char **cause)
{
    char token[PARSER_LONGEST_TOKEN] = "\"";
    size_t size = 1;
    while (*at < end && (**at == '\\' || (!needs_escape(**at) && (unsigned char)**at < 0x80))) {
        size_t length = **at == '\\' ? escape_length(*at, end) : 1;
        if (size + length >= sizeof token)
            break;
        memcpy(token + size, *at, length);
        size += length;
        *at += length;
    }
    token[size++] = '"';

    json_t *string;
    json_error_t found;
    ks_status status = parser_load((ks_span){token, size}, &string, &found);
    if (status == KS_OK)
        status = emit(into, jansson.string_value(string), jansson.string_length(string));
    else
        *cause = parser_says(&found, "invalid Unicode") ? " holds half of a surrogate pair"
                                                        : " holds an invalid escape";
    jansson.delete_tree(string);
    return status;
}

ks_status unquote_text(ks_span token, ks_buffer *scratch, ks_span *text, const char **cause)
{
    const char *at = token.data + 1, *end = token.data + token.size;
    scratch->size = 0;
    for (;;) {
        const char *start = at;
        while (at < end && !needs_escape(*at))
            at++;
        *text = (ks_span){start, (size_t)(at - start)};
        if (at == end || *at != '\\')
            break;
        emit(scratch, text->data, text->size);
        TRY(unescape(&at, end, scratch, cause));
    }
    if (at == end || *at != '"') {
        *cause = at == end     ? NULL
                 : *at == '\n' ? " is not closed on its line"
                               : " holds a control character that is not escaped";
        return KS_DAMAGED;
    }
    if (scratch->size) {
        TRY(emit(scratch, text->data, text->size));
        *text = ks_buffer_span(scratch);
    }
    return KS_OK;
}
