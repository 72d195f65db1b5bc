#include "skeleton.h"

#include "emit.h"

#include <keepsake/text.h>

/*
 * A slice ends at the first value after SLICE_SIZE bytes. Only malformed text can go on to
 * LONGEST_SLICE without one, and even that is too short to use up the names.
 */
enum { SLICE_SIZE = 8 * 1024, LONGEST_SLICE = 2 * SLICE_SIZE };

enum { WORD, SPACE, MARK, QUOTE, SLASH };

static const unsigned char classes[256] = {
    [' '] = SPACE, ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE, ['"'] = QUOTE, ['{'] = MARK,
    ['}'] = MARK,  ['['] = MARK,   [']'] = MARK,   [','] = MARK,   [':'] = MARK,  ['/'] = SLASH,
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

/* A comment as far as it goes, or else a word that begins with a slash. */
static const char *skip_slashed(const char *at, const char *end)
{
    if (!skeleton_is_comment((ks_span){at, (size_t)(end - at)}))
        return skip(at + 1, end, WORD);
    if (at[1] == '/') {
        while (at < end && *at != '\n' && *at != '\r')
            at++;
        return at;
    }
    for (at += 2; end - at >= 2; at++)
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    return end;
}

static inline ks_span next_token(ks_span source, ks_span previous)
{
    const char *end = source.data + source.size;
    const char *start =
        skip(previous.size ? previous.data + previous.size : source.data, end, SPACE);
    if (start == end)
        return (ks_span){end, 0};
    int class = classes[(unsigned char)*start];
    const char *stop = class == MARK    ? start + 1
                       : class == QUOTE ? skip_string(start, end)
                       : class == SLASH ? skip_slashed(start, end)
                                        : skip(start, end, WORD);
    return (ks_span){start, (size_t)(stop - start)};
}

ks_span skeleton_next_token(ks_span source, ks_span previous)
{
    return next_token(source, previous);
}

/* Damage that wipes out the end of a comment would hide members in it, so it must all be text. */
static bool is_sound_comment(ks_span token)
{
    if (!skeleton_is_comment(token))
        return false;
    bool is_closed = token.data[1] == '/' ||
                     (token.size >= 4 && memcmp(token.data + token.size - 2, "*/", 2) == 0);
    return is_closed && !memchr(token.data, '\0', token.size) && ks_utf8_check(token) == token.size;
}

/* Whether `comma`, which comes after `previous`, is between a value and a closing bracket. */
static bool is_trailing(ks_span source, ks_span previous, ks_span comma)
{
    const char *end = source.data + source.size, *at = skip(comma.data + 1, end, SPACE);
    while (at < end && *at == '/' && skeleton_is_comment((ks_span){at, (size_t)(end - at)}))
        at = skip(skip_slashed(at, end), end, SPACE);
    return at < end && (*at == ']' || *at == '}') && previous.size &&
           !strchr("[{,:", *previous.data);
}

/* The token after `previous` that jansson is to see. */
static inline ks_span next_kept(const struct skeleton *skeleton, ks_span previous,
                                struct left_out *left_out)
{
    for (ks_span token = previous;;) {
        token = next_token(skeleton->source, token);
        if (!token.size || !(skeleton->flags & KS_JSON_COMMENTS))
            return token;
        const char **first;
        if (*token.data == ',' && is_trailing(skeleton->source, previous, token))
            first = &left_out->comma;
        else if (*token.data == '/' && is_sound_comment(token))
            first = &left_out->comment;
        else
            return token;
        if (!*first)
            *first = token.data;
    }
}

static bool can_be_key(const struct skeleton *skeleton, char first)
{
    return first == '"' ||
           (skeleton->flags & KS_JSON_LENIENT && (first == '-' || (first >= '0' && first <= '9')));
}

static inline void put(struct skeleton *skeleton, const char *text)
{
    emit(&skeleton->text, text, strlen(text));
}

static void put_scalar(struct skeleton *skeleton, bool is_key)
{
    char name[] = "\"...\"";
    if (is_key) {
        skeleton_name(name + 1, skeleton->scalars.size / sizeof(ks_span));
        emit(&skeleton->text, name, sizeof name - 1);
    } else {
        put(skeleton, "null ");
    }
    emit(&skeleton->scalars, &skeleton->token, sizeof(ks_span));
}

static void begin_slice(struct skeleton *skeleton)
{
    skeleton->text.size = skeleton->scalars.size = 0;
    for (size_t i = 0; i < skeleton->depth; i++)
        put(skeleton, skeleton->brackets[i] == '{' ? "{\"\":" : "[");
    if (skeleton->token.data)
        put(skeleton, "null ");
    skeleton->resumed = skeleton->token;
    skeleton->resumed_size = skeleton->text.size;
}

static ks_status end_slice(struct skeleton *skeleton)
{
    for (size_t i = skeleton->depth; i > 0 && !skeleton->is_complete; i--)
        put(skeleton, skeleton->brackets[i - 1] == '{' ? "}" : "]");
    return skeleton->text.failed || skeleton->scalars.failed ? KS_NO_MEMORY : KS_OK;
}

ks_status skeleton_next_slice(struct skeleton *skeleton)
{
    begin_slice(skeleton);
    bool expects_key = false, ends_value = false;
    while (skeleton->text.size < (ends_value ? SLICE_SIZE : LONGEST_SLICE) &&
           !skeleton->text.failed) {
        skeleton->token = next_kept(skeleton, skeleton->token, &skeleton->left_out);
        skeleton->is_complete = !skeleton->token.size;
        if (skeleton->is_complete)
            break;

        char first = *skeleton->token.data;
        if (!skeleton->text.size)
            skeleton->has_container = first == '{' || first == '[';
        if (classes[(unsigned char)first] != MARK) {
            ends_value = !expects_key || !can_be_key(skeleton, first);
            put_scalar(skeleton, !ends_value);
        } else {
            ends_value = first == '}' || first == ']';
            emit(&skeleton->text, &first, 1);
        }
        if (first == '{' || first == '[') {
            if (skeleton->depth == skeleton->max_depth)
                return KS_DAMAGED;
            skeleton->brackets[skeleton->depth++] = first;
        } else if ((first == '}' || first == ']') && skeleton->depth) {
            skeleton->depth--;
        }
        expects_key = first == '{' || (first == ',' && skeleton->depth &&
                                       skeleton->brackets[skeleton->depth - 1] == '{');
    }
    return end_slice(skeleton);
}

void skeleton_free(struct skeleton *skeleton)
{
    ks_buffer_free(&skeleton->text);
    ks_buffer_free(&skeleton->scalars);
}

/* The slice has one token for each token of the source that is kept. */
ks_span skeleton_token_at(const struct skeleton *skeleton, size_t size)
{
    ks_span text = ks_buffer_span(&skeleton->text);
    ks_span token = skeleton->resumed, stand_in = {text.data, skeleton->resumed_size};
    do {
        token = next_kept(skeleton, token, &(struct left_out){0});
        stand_in = next_token(text, stand_in);
    } while (stand_in.data + stand_in.size < text.data + size);
    return token;
}
