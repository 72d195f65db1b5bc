#include "diagnose.h"

#include "skeleton.h"

#include <keepsake/text.h>

#include <stdio.h>
#include <string.h>

enum { LONGEST_EXCERPT = 32, LONGEST_CAUSE = 200 };

/* jansson's complaints by how they begin, and our words on each side of the token at fault. */
static const struct wording {
    const char *theirs, *before, *after;
} wordings[] = {
    {"end of file expected", "found ", " after the end of the document"},
    {"string or '}' expected", "expected a key in double quotes, but found ", ""},
    {"':' expected", "expected ':' after the key, but found ", ""},
    {"'}' expected", "expected ',' or '}', but found ", ""},
    {"']' expected", "expected ',' or ']', but found ", ""},
    {"unexpected token", "expected a value, but found ", ""},
    {"", "did not expect ", ""},
};

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7F;
}

struct position diagnose_position(ks_span source, const char *at)
{
    size_t line = 1, column = 1;
    const char *last = source.data + source.size - 1;
    for (const char *byte = source.data; byte < at; byte++) {
        bool line_end = *byte == '\n' || (*byte == '\r' && (byte == last || byte[1] != '\n'));
        line += line_end;
        column = line_end ? 1 : column + !is_continuation(*byte);
    }
    return (struct position){line, column};
}

static ks_status refuse_at(ks_span source, const char *fault, const char *cause, ks_error **err)
{
    struct position at = diagnose_position(source, fault);
    return ks_error_format(err, KS_DAMAGED, NULL, "line %zu, column %zu: %s", at.line, at.column,
                           cause);
}

static ks_status refuse_byte(ks_span source, const char *fault, const char *why, ks_error **err)
{
    char cause[LONGEST_CAUSE];
    snprintf(cause, sizeof cause, "the byte 0x%02X %s", (unsigned char)*fault, why);
    return refuse_at(source, fault, cause, err);
}

ks_status diagnose_encoding(ks_span source, ks_error **err)
{
    return refuse_byte(source, source.data + ks_utf8_check(source), "is not UTF-8", err);
}

/* The start of `token`, as far as it is fit to print. */
static ks_span excerpt_of(ks_span token)
{
    ks_span excerpt = {token.data, 0};
    while (excerpt.size < token.size && excerpt.size < LONGEST_EXCERPT &&
           !is_control(token.data[excerpt.size]))
        excerpt.size++;
    excerpt.size = ks_utf8_check(excerpt);
    return excerpt;
}

ks_status diagnose_token(ks_span source, ks_span token, const char *before, const char *after,
                         ks_error **err)
{
    ks_span excerpt = excerpt_of(token);
    const char *quote = *token.data == '"' ? "" : "'";
    char cause[LONGEST_CAUSE];
    snprintf(cause, sizeof cause, "%s%s%.*s%s%s%s", before, quote, (int)excerpt.size, excerpt.data,
             excerpt.size < token.size ? "..." : "", quote, after);
    return refuse_at(source, token.data, cause, err);
}

ks_status diagnose_opening(ks_span source, ks_error **err)
{
    if (!source.size || !skeleton_next_token(source, (ks_span){0}).size)
        return ks_error_set(err, KS_DAMAGED, NULL, "line 1, column 1: the text is empty");
    if (source.size < 4)
        return KS_OK;
    const char *at = source.data;
    bool marked = memcmp(at, "\xFF\xFE", 2) == 0 || memcmp(at, "\xFE\xFF", 2) == 0;
    bool every_other_is_zero = !at[0] != !at[1] && !at[0] == !at[2] && !at[1] == !at[3];
    if (marked || every_other_is_zero)
        return refuse_at(source, at, "the text looks like UTF-16; save it as UTF-8", err);
    return KS_OK;
}

ks_status diagnose_word(ks_span source, ks_span word, const char *why, ks_error **err)
{
    size_t printable = excerpt_of(word).size;
    if (printable < word.size && is_control(word.data[printable]))
        return refuse_byte(source, word.data + printable, "cannot appear in JSON", err);
    if (!printable)
        return diagnose_encoding(source, err);
    return diagnose_token(source, word, "", why, err);
}

ks_status diagnose_comment(ks_span source, ks_span comment, bool is_allowed, ks_error **err)
{
    if (!is_allowed)
        return refuse_at(source, comment.data, "JSON has no comments", err);
    const char *zero = memchr(comment.data, '\0', comment.size);
    if (zero)
        return refuse_byte(source, zero, "cannot appear in JSON", err);
    if (ks_utf8_check(comment) < comment.size)
        return diagnose_encoding(source, err);
    return refuse_at(source, comment.data, "the comment is never closed", err);
}

ks_status diagnose_tail(ks_span source, ks_span token, ks_error **err)
{
    static const char hint[] = " after the end of the document; it may be the stale tail of a "
                               "longer file that was written over";
    const char *end = source.data + source.size, *at = token.data;
    while (at < end && !*at)
        at++;
    if (at == end)
        return refuse_at(source, token.data, "zero bytes follow the document", err);
    if (excerpt_of(token).size)
        return diagnose_token(source, token, "found ", hint, err);
    char cause[LONGEST_CAUSE];
    snprintf(cause, sizeof cause, "found the byte 0x%02X%s", (unsigned char)*token.data, hint);
    return refuse_at(source, token.data, cause, err);
}

ks_status diagnose_depth(ks_span source, ks_span bracket, size_t max_depth, ks_error **err)
{
    char cause[64];
    snprintf(cause, sizeof cause, "nested more than %u levels deep", (unsigned)max_depth);
    return refuse_at(source, bracket.data, cause, err);
}

ks_status diagnose_early_end(ks_span source, ks_error **err)
{
    return refuse_at(source, source.data + source.size, "the text ends before the document does",
                     err);
}

ks_status diagnose_syntax(ks_span source, ks_span token, const char *complaint, ks_error **err)
{
    const struct wording *words = wordings;
    while (strncmp(complaint, words->theirs, strlen(words->theirs)) != 0)
        words++;
    return diagnose_token(source, token, words->before, words->after, err);
}
