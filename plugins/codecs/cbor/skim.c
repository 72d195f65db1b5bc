/* Telling CBOR that has no mark from other bytes, by going over its items without keeping any. */
#include "codec.h"
#include "token.h"

#include <keepsake/text.h>

static bool skim_item(ks_span *rest, const struct token *token, size_t depth);

static bool take_token(ks_span *rest, struct token *token)
{
    size_t size = rest->size ? cbor_codec_token(*rest, token) : 0;
    *rest = (ks_span){rest->data + size, rest->size - size};
    return size > 0;
}

static bool skim_next(ks_span *rest, size_t depth)
{
    struct token token;
    return take_token(rest, &token) && skim_item(rest, &token, depth);
}

/* The items of a container, or the chunks of a string. */
static bool skim_parts(ks_span *rest, const struct token *opening, size_t depth)
{
    bool is_map = opening->type == TOKEN_MAP;
    for (uint64_t i = 0; opening->indefinite || i < opening->number; i++) {
        struct token part;
        if (!take_token(rest, &part))
            return false;
        if (opening->indefinite && part.type == TOKEN_BREAK)
            break;
        bool fits =
            opening->type == TOKEN_ARRAY || part.type == (is_map ? TOKEN_TEXT : opening->type);
        if (!fits || !skim_item(rest, &part, depth) || (is_map && !skim_next(rest, depth)))
            return false;
    }
    return true;
}

static bool skim_item(ks_span *rest, const struct token *token, size_t depth)
{
    if (depth > KS_VALUE_MAX_DEPTH)
        return false;
    switch (token->type) {
    case TOKEN_TEXT:
    case TOKEN_BYTES:
        if (token->indefinite)
            return skim_parts(rest, token, depth + 1);
        return token->type == TOKEN_BYTES || ks_utf8_check(token->content) == token->content.size;
    case TOKEN_ARRAY:
    case TOKEN_MAP:
        return skim_parts(rest, token, depth + 1);
    case TOKEN_TAG:
        return skim_next(rest, depth + 1);
    default:
        return token->type != TOKEN_BREAK && token->type != TOKEN_SIMPLE;
    }
}

bool cbor_codec_is_one_item(ks_span bytes)
{
    return skim_next(&bytes, 0) && bytes.size == 0;
}
