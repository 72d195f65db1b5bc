#include "diagnose.h"

#include "base/base.h"

#include <keepsake/text.h>

#include <stdio.h>
#include <string.h>

enum { LONGEST_EXCERPT = 32 };

/* jansson's complaints by how they begin, and our words on each side of the token at fault. */
static const struct wording {
    const char *theirs, *before, *after;
} wordings[] = {
    {"duplicate object key", "the key ", " is repeated"},
    {"end of file expected", "found ", " after the end of the document"},
    {"string or '}' expected", "expected a key in double quotes, but found ", ""},
    {"':' expected", "expected ':' after the key, but found ", ""},
    {"'}' expected", "expected ',' or '}', but found ", ""},
    {"']' expected", "expected ',' or ']', but found ", ""},
    {"unexpected token", "expected a value, but found ", ""},
    {"unexpected newline", "the string ", " is not closed on its line"},
    {"control character", "the string ", " holds a control character that is not escaped"},
    {"invalid escape", "the string ", " holds an invalid escape"},
    {"invalid Unicode", "the string ", " holds half of a surrogate pair"},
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

/* Columns count characters. A line ends at LF, CR LF or CR. */
static ks_status refuse_at(ks_span source, const char *place, const char *cause, ks_error **err)
{
    size_t line = 1, column = 1;
    const char *last = source.data + source.size - 1;
    for (const char *at = source.data; at < place; at++) {
        bool line_end = *at == '\n' || (*at == '\r' && (at == last || at[1] != '\n'));
        line += line_end;
        column = line_end ? 1 : column + !is_continuation(*at);
    }
    return ks_error_format(err, KS_DAMAGED, NULL, "line %zu, column %zu: %s", line, column, cause);
}

static ks_status refuse_byte(ks_span source, const char *place, const char *why, ks_error **err)
{
    char cause[80];
    snprintf(cause, sizeof cause, "the byte 0x%02X %s", (unsigned char)*place, why);
    return refuse_at(source, place, cause, err);
}

static ks_status refuse_encoding(ks_span source, ks_error **err)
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

static ks_status refuse_token(ks_span source, ks_span token, const char *before, const char *after,
                              ks_error **err)
{
    ks_span excerpt = excerpt_of(token);
    const char *quote = *token.data == '"' ? "" : "'";
    char cause[160];
    snprintf(cause, sizeof cause, "%s%s%.*s%s%s%s", before, quote, (int)excerpt.size, excerpt.data,
             excerpt.size < token.size ? "..." : "", quote, after);
    return refuse_at(source, token.data, cause, err);
}

ks_status diagnose_opening(ks_span source, ks_error **err)
{
    if (!source.size || !mask_next_token(source, (ks_span){0}).size)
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

static ks_status diagnose_word(ks_span source, ks_span word, const char *why, ks_error **err)
{
    size_t printable = excerpt_of(word).size;
    if (printable < word.size && is_control(word.data[printable]))
        return refuse_byte(source, word.data + printable, "cannot appear in JSON", err);
    if (!printable)
        return refuse_encoding(source, err);
    if (*word.data == '/')
        return refuse_at(source, word.data, "JSON has no comments", err);
    return refuse_token(source, word, "", why, err);
}

ks_status diagnose_mask(const struct mask *mask, ks_error **err)
{
    char cause[64];
    switch (mask->fault) {
    case MASK_TOO_DEEP:
        snprintf(cause, sizeof cause, "nested more than %u levels deep",
                 (unsigned)mask->style->max_depth);
        return refuse_at(mask->source, mask->token.data, cause, err);
    case MASK_HUGE_NUMBER:
        return refuse_token(mask->source, mask->token, "the number ", " is too large", err);
    case MASK_BAD_NUMBER:
        return diagnose_word(mask->source, mask->token, " is not a JSON number", err);
    default:
        return diagnose_word(mask->source, mask->token, " is not JSON", err);
    }
}

/* Running the pass again, as far as jansson had read, finds the token in the source. */
static ks_status trace_back(const struct mask *mask, size_t position, ks_span *token)
{
    struct mask again = {mask->source, mask->style, mask->number_keys};
    ks_status status = mask_run(&again, position);
    *token = again.token;
    mask_free(&again);
    return status;
}

ks_status diagnose_syntax(const struct mask *mask, const json_error_t *found, ks_error **err)
{
    ks_span source = mask->source, token;
    if (json_error_code(found) == json_error_invalid_utf8)
        return refuse_encoding(source, err);
    if (json_error_code(found) == json_error_premature_end_of_input) {
        return mask->fault ? diagnose_mask(mask, err)
                           : refuse_at(source, source.data + source.size,
                                       "the text ends before the document does", err);
    }
    if (trace_back(mask, (unsigned)found->position, &token) != KS_OK || !token.size)
        return error_no_memory(err);

    const struct wording *words = wordings;
    while (strncmp(found->text, words->theirs, strlen(words->theirs)) != 0)
        words++;
    return refuse_token(source, token, words->before, words->after, err);
}

ks_status diagnose_base64(ks_span source, size_t nth, ks_error **err)
{
    ks_span token = {0};
    do
        token = mask_next_token(source, token);
    while (*token.data != '"' || --nth);
    return refuse_token(source, token, "the bytes ", " are not base64", err);
}
