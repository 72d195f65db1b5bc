/*
 * ks_json_salvage(): find where the last whole value ends, close the brackets that are open there,
 * and leave it to the ordinary reader to judge whether that text is JSON.
 */
#include "base/base.h"
#include "skeleton.h"

#include <string.h>

struct whole_part {
    size_t size;
    size_t depth;
    char closers[KS_VALUE_MAX_DEPTH];
};

static bool is_closed_string(ks_span token)
{
    if (token.size < 2 || token.data[token.size - 1] != '"')
        return false;
    size_t backslashes = 0;
    while (token.data[token.size - 2 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 0;
}

/* Whether a scalar has its true end. A number that touches the end may have had more digits. */
static bool is_whole_scalar(ks_span text, ks_span token)
{
    ks_span next = skeleton_next_token(text, token);
    if (next.size)
        return strchr(",]}/", *next.data);
    if (*token.data == '"')
        return is_closed_string(token);
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (ks_span_compare(token, ks_span_of(words[i])) == 0)
            return true;
    return token.data + token.size < text.data + text.size;
}

/* `text` has no zero byte. */
static void find_whole_part(ks_span text, struct whole_part *whole)
{
    bool expects_value = false;
    for (ks_span token = {0}; (token = skeleton_next_token(text, token)).size;) {
        char first = *token.data;
        bool opens = first == '{' || first == '[', closes = first == '}' || first == ']';
        if (skeleton_is_comment(token))
            continue;
        if (opens ? whole->depth == COUNT(whole->closers) : !whole->depth)
            return;
        if (opens)
            whole->closers[whole->depth++] = first == '{' ? '}' : ']';
        whole->depth -= closes;

        bool is_separator = first == ',' || first == ':';
        if (opens || closes || (expects_value && !is_separator && is_whole_scalar(text, token)))
            whole->size = (size_t)(token.data + token.size - text.data);
        if (!whole->depth)
            return;
        expects_value = first == ':' || first == '[' ||
                        (first == ',' && whole->closers[whole->depth - 1] == ']');
    }
}

/* A cut leaves at most a comma, a key, a colon and part of a value, and no string spans lines. */
static bool is_left_by_a_cut(ks_span rest)
{
    enum { MOST_TOKENS = 4 };
    size_t count = 0;
    for (ks_span token = {0}; (token = skeleton_next_token(rest, token)).size;)
        if (!skeleton_is_comment(token) &&
            (++count > MOST_TOKENS || memchr(token.data, '\n', token.size)))
            return false;
    return true;
}

ks_status ks_json_salvage(ks_span text, ks_buffer *into, size_t *kept, size_t *open, ks_error **err)
{
    const char *zero = text.size ? memchr(text.data, '\0', text.size) : NULL;
    size_t size = zero ? (size_t)(zero - text.data) : text.size;
    size_t mark = size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    struct whole_part whole = {0};
    if (size > mark)
        find_whole_part((ks_span){text.data + mark, size - mark}, &whole);
    *kept = whole.size ? mark + whole.size : 0;
    *open = whole.depth;
    if (!whole.size)
        return ks_error_set(err, KS_DAMAGED, NULL,
                            "the text does not begin as a JSON array or object");

    if (whole.depth && !is_left_by_a_cut((ks_span){text.data + *kept, size - *kept}))
        return ks_error_set(err, KS_DAMAGED, NULL, "the text has a mistake before its end");

    if (!ks_buffer_reserve(into, *kept + whole.depth))
        return error_no_memory(err);
    ks_buffer_append(into, text.data, *kept);
    while (whole.depth)
        ks_buffer_append(into, &whole.closers[--whole.depth], 1);
    return KS_OK;
}
