/* libcbor's streaming decoder, turned from callbacks into one token at a time. */
#ifndef CBOR_CODEC_TOKEN_H
#define CBOR_CODEC_TOKEN_H

#include <keepsake/buffer.h>

enum token_type {
    TOKEN_CUT_SHORT,
    TOKEN_MALFORMED,
    TOKEN_UNSIGNED, /* `number` */
    TOKEN_NEGATIVE, /* -1 - `number` */
    TOKEN_FLOAT,    /* `real` */
    TOKEN_BOOL,     /* `number` */
    TOKEN_NULL,
    TOKEN_SIMPLE, /* `undefined`, or one that has no name */
    TOKEN_TEXT,   /* `content`, unless indefinite */
    TOKEN_BYTES,  /* `content`, unless indefinite */
    TOKEN_ARRAY,  /* `number` items, unless indefinite */
    TOKEN_MAP,    /* `number` pairs, unless indefinite */
    TOKEN_TAG,    /* `number` */
    TOKEN_BREAK,
};

struct token {
    enum token_type type;
    bool indefinite; /* Its parts follow, up to a TOKEN_BREAK. */
    uint64_t number;
    double real;
    ks_span content;
};

/* Read the token that begins `bytes`, taking no memory, and return how many bytes it fills. */
size_t cbor_codec_token(ks_span bytes, struct token *token);

#endif
