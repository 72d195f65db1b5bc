#include "text.h"

/* The code point of the three-byte character at `at`; 0 for anything else. */
static unsigned three_byte_character(ks_span text, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)text.data + at;
    if (text.size - at < 3 || (bytes[0] & 0xf0) != 0xe0)
        return 0;
    return (bytes[0] & 0x0fU) << 12 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
}

/* The size in bytes of the white space character at `at`; 0 for anything else. */
static inline size_t space_size(ks_span text, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)text.data + at;
    if (bytes[0] < 0x80)
        return bytes[0] == ' ' || (bytes[0] >= '\t' && bytes[0] <= '\r');
    if (bytes[0] == 0xc2)
        return text.size - at > 1 && (bytes[1] == 0x85 || bytes[1] == 0xa0) ? 2 : 0;
    unsigned point = three_byte_character(text, at);
    bool is_space = point == 0x1680 || (point >= 0x2000 && point <= 0x200a) || point == 0x2028 ||
                    point == 0x2029 || point == 0x202f || point == 0x205f || point == 0x3000;
    return is_space ? 3 : 0;
}

bool quiz_next_word(ks_span *rest, ks_span *word)
{
    size_t start = 0;
    for (size_t size; start < rest->size && (size = space_size(*rest, start));)
        start += size;
    if (start == rest->size)
        return false;
    size_t end = start + 1;
    while (end < rest->size && !space_size(*rest, end))
        end++;
    *word = quiz_slice(*rest, start, end);
    *rest = quiz_slice(*rest, end, rest->size);
    return true;
}

bool quiz_has_word(ks_span text)
{
    ks_span word;
    return quiz_next_word(&text, &word);
}

ks_span quiz_trim(ks_span text)
{
    ks_span trimmed = {0};
    if (quiz_next_word(&text, &trimmed))
        for (ks_span word; quiz_next_word(&text, &word);)
            trimmed.size = (size_t)(word.data + word.size - trimmed.data);
    return trimmed;
}

size_t quiz_length(ks_span text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += ((unsigned char)text.data[i] & 0xc0) != 0x80;
    return length;
}

size_t quiz_line_count(ks_span text, size_t width)
{
    size_t lines = 0;
    size_t open_line = 0;
    for (ks_span word; quiz_next_word(&text, &word);) {
        size_t length = quiz_length(word);
        if (open_line && open_line + 1 + length <= width) {
            open_line += 1 + length;
        } else {
            lines += (length + width - 1) / width;
            open_line = length <= width ? length : 0;
        }
    }
    return lines;
}

bool quiz_same_but_for_case(ks_span a, ks_span b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (quiz_upper(a.data[i]) != quiz_upper(b.data[i]))
            return false;
    return true;
}

ks_status quiz_identify(ks_span text, ks_buffer *identity)
{
    identity->size = 0;
    char *letters = ks_buffer_reserve(identity, text.size);
    if (!letters)
        return KS_NO_MEMORY;
    size_t size = 0;
    for (ks_span word; quiz_next_word(&text, &word);) {
        if (size)
            letters[size++] = ' ';
        for (size_t i = 0; i < word.size; i++)
            letters[size++] = quiz_upper(word.data[i]);
    }
    identity->size = size;
    return KS_OK;
}

bool quiz_has_identity(ks_span text, ks_span identity)
{
    ks_span word, expected;
    while (quiz_next_word(&text, &word))
        if (!quiz_next_word(&identity, &expected) || !quiz_same_but_for_case(word, expected))
            return false;
    return identity.size == 0;
}

/* The ASCII that stands for a typographic character; NULL for any other. */
static const char *plain_form(unsigned point)
{
    if (point == 0x2018 || point == 0x2019 || point == 0x201b || point == 0x2032)
        return "'";
    if (point == 0x201c || point == 0x201d || point == 0x2033)
        return "\"";
    if ((point >= 0x2010 && point <= 0x2015) || point == 0x2212)
        return "-";
    return point == 0x2026 ? "..." : NULL;
}

/* No plain form is longer than the three bytes that it replaces, so this works in place. */
static void simplify_punctuation(ks_buffer *text)
{
    ks_span original = ks_buffer_span(text);
    text->size = 0;
    for (size_t at = 0; at < original.size;) {
        const char *plain = plain_form(three_byte_character(original, at));
        if (!plain) {
            text->data[text->size++] = original.data[at++];
            continue;
        }
        for (at += 3; *plain; plain++)
            text->data[text->size++] = *plain;
    }
}

ks_value *quiz_normalize(ks_span text)
{
    ks_buffer identity = {0};
    ks_value *normal = NULL;
    if (quiz_identify(text, &identity) == KS_OK) {
        simplify_punctuation(&identity);
        normal = ks_value_new_text_span(ks_buffer_span(&identity));
    }
    ks_buffer_free(&identity);
    return normal;
}
