/*
 * What jansson is given to parse: the document's punctuation, with `null` for each scalar and a
 * short serial name for each key. The real tokens are set aside, because jansson would refuse large
 * integers and NUL in a key, lose -0 and repeated keys, follow the locale, and corrupt a long token
 * when memory is short. Comments and trailing commas, where the style allows them, are left out.
 *
 * jansson's tree takes several times the memory of a value, so the skeleton comes in slices of a
 * few kilobytes. A slice ends after some value, and closes the containers that are open there. The
 * next one opens them again, and has a `null` where that value was:
 *
 *     {"a": [1, 2], "b": 3}   may become   {"aaa":[null]}   and   {"":[null,null],"baa":null}
 */
#ifndef CORE_JSON_SKELETON_H
#define CORE_JSON_SKELETON_H

#include <keepsake/json.h>

enum { SKELETON_NAME_SIZE = 3 };

/* Set the first three members and zero the rest. */
struct skeleton {
    ks_span source;
    size_t max_depth;
    uint32_t flags; /* Of the style. */

    ks_span token;                     /* The last that was taken from the source. */
    size_t depth;                      /* How many containers are open after it. */
    char brackets[KS_VALUE_MAX_DEPTH]; /* What opened each of them. */
    bool has_container;                /* Whether the document began with a bracket. */
    bool is_complete;                  /* Whether the source has ended. */
    struct left_out {
        const char *comment, *comma; /* The first of each, or NULL. */
    } left_out;

    /* The current slice. */
    ks_buffer text;
    ks_buffer scalars;   /* A ks_span in the source for each of its keys and scalars. */
    ks_span resumed;     /* The token after which it begins. `data` is NULL for the first slice. */
    size_t resumed_size; /* Of the text that opens containers again. */
};

/* Make the next slice. KS_DAMAGED means that `token` opens one container too many. */
ks_status skeleton_next_slice(struct skeleton *skeleton);

void skeleton_free(struct skeleton *skeleton);

/* The name that stands for the key at `index` among the scalars of a slice. */
static inline void skeleton_name(char name[SKELETON_NAME_SIZE], size_t index)
{
    for (size_t i = 0; i < SKELETON_NAME_SIZE; i++, index /= 16)
        name[i] = (char)('a' + index % 16);
}

/* The string, word, comment or punctuation mark that follows `previous`; empty at the end. */
ks_span skeleton_next_token(ks_span source, ks_span previous);

/* Whether `token` begins as a comment does. */
static inline bool skeleton_is_comment(ks_span token)
{
    return token.size >= 2 && token.data[0] == '/' &&
           (token.data[1] == '/' || token.data[1] == '*');
}

/* The token of the source that the slice's text has reached after `size` bytes. */
ks_span skeleton_token_at(const struct skeleton *skeleton, size_t size);

#endif
