#include "mask.h"

#include "emit.h"
#include "number.h"

#include <string.h>

enum { WORD, SPACE, MARK, QUOTE };

static const unsigned char classes[256] = {
    [' '] = SPACE, ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE, ['"'] = QUOTE, ['{'] = MARK,
    ['}'] = MARK,  ['['] = MARK,   [']'] = MARK,   [','] = MARK,   [':'] = MARK,
};

static const char *skip(const char *at, const char *end, int class)
{
    while (at < end && classes[(unsigned char)*at] == class)
        at++;
    return at;
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && at + 1 < end;
    }
    return end;
}

ks_span mask_next_token(ks_span source, ks_span previous)
{
    const char *end = source.data + source.size;
    const char *start =
        skip(previous.data ? previous.data + previous.size : source.data, end, SPACE);
    if (start == end)
        return (ks_span){end, 0};
    int class = classes[(unsigned char)*start];
    const char *stop = class == MARK    ? start + 1
                       : class == QUOTE ? skip_string(start, end)
                                        : skip(start, end, WORD);
    return (ks_span){start, (size_t)(stop - start)};
}

static ks_status stop(struct mask *mask, enum mask_fault fault)
{
    mask->fault = fault;
    return KS_DAMAGED;
}

static ks_status mask_mark(struct mask *mask)
{
    char mark = *mask->token.data;
    if ((mark == '{' || mark == '[') && ++mask->depth > mask->style->max_depth)
        return stop(mask, MASK_TOO_DEEP);
    if ((mark == '}' || mark == ']') && mask->depth)
        mask->depth--;
    return emit(&mask->text, &mark, 1);
}

static ks_status mask_string(struct mask *mask)
{
    const char *copied = mask->token.data, *end = copied + mask->token.size, *at = copied;
    while ((at = memchr(at, '\\', (size_t)(end - at))) && end - at >= 6) {
        if (memcmp(at, "\\u000", 5) == 0 && (at[5] == '0' || at[5] == '1')) {
            emit(&mask->text, copied, (size_t)(at - copied));
            emit(&mask->text, "\\u0001", 6);
            copied = at + 5;
            mask->escaped = true;
        }
        at += 2;
    }
    if (!mask->number_keys)
        return emit(&mask->text, copied, (size_t)(end - copied));

    ks_span next = mask_next_token(mask->source, mask->token);
    bool is_key = next.size && *next.data == ':';
    ks_status status = emit(&mask->text, copied, (size_t)(end - copied) - is_key);
    return is_key ? ks_buffer_format(&mask->text, "%c%zx\"", MASK_SERIAL, mask->text.size) : status;
}

/* Two words in a row must stay two. */
static ks_status put_word(struct mask *mask, const char *word, size_t size)
{
    ks_buffer *text = &mask->text;
    if (text->size && classes[(unsigned char)text->data[text->size - 1]] == WORD)
        emit(text, " ", 1);
    return emit(text, word, size);
}

static ks_status set_aside(struct mask *mask, ks_value *value)
{
    if (value && emit(&mask->set_aside, &value, sizeof value) == KS_OK)
        return put_word(mask, "null", 4);
    ks_value_release(value);
    return KS_NO_MEMORY;
}

static ks_status mask_number(struct mask *mask)
{
    ks_value *number = NULL;
    ks_status status = number_parse(mask->token, mask->style->numbers, &number);
    if (status == KS_INVALID || status == KS_TOO_LARGE)
        return stop(mask, status == KS_INVALID ? MASK_BAD_NUMBER : MASK_HUGE_NUMBER);
    return set_aside(mask, number);
}

static bool is(ks_span token, const char *word)
{
    return ks_span_compare(token, ks_span_of(word)) == 0;
}

static ks_status mask_word(struct mask *mask)
{
    ks_span word = mask->token;
    if (*word.data == '-' || (*word.data >= '0' && *word.data <= '9'))
        return mask_number(mask);
    if (is(word, "null"))
        return set_aside(mask, ks_value_new_null());
    if (is(word, "true") || is(word, "false"))
        return put_word(mask, word.data, word.size);
    return stop(mask, MASK_BAD_WORD);
}

ks_status mask_run(struct mask *mask, size_t enough)
{
    ks_status status = ks_buffer_reserve(&mask->text, 0) ? KS_OK : KS_NO_MEMORY;
    while (status == KS_OK && mask->text.size < enough) {
        mask->token = mask_next_token(mask->source, mask->token);
        if (!mask->token.size)
            break;
        int class = classes[(unsigned char)*mask->token.data];
        status = class == MARK    ? mask_mark(mask)
                 : class == QUOTE ? mask_string(mask)
                                  : mask_word(mask);
    }
    return status;
}

ks_value *mask_take(struct mask *mask)
{
    return ((ks_value **)mask->set_aside.data)[mask->taken++];
}

void mask_free(struct mask *mask)
{
    while (mask->taken < mask->set_aside.size / sizeof(ks_value *))
        ks_value_release(mask_take(mask));
    ks_buffer_free(&mask->set_aside);
    ks_buffer_free(&mask->text);
}
