/* The only way into jansson. */
#ifndef CORE_JSON_PARSER_H
#define CORE_JSON_PARSER_H

#include <keepsake/buffer.h>

#include <jansson.h>

/*
 * jansson's lexer starts with room for a token this long. It does not notice when it fails to get
 * more, and then drops characters or overruns its buffer. So no token may be longer.
 */
enum { PARSER_LONGEST_TOKEN = 15 };

/* Call these, never json_*(): a game's own JSON code may well define the same names. */
extern struct jansson {
    json_t *(*loadb)(const char *text, size_t size, size_t flags, json_error_t *error);
    void (*delete_tree)(json_t *tree);
    size_t (*array_size)(const json_t *array);
    json_t *(*array_get)(const json_t *array, size_t index);
    size_t (*object_size)(const json_t *object);
    json_t *(*object_getn)(const json_t *object, const char *key, size_t size);
    const char *(*string_value)(const json_t *string);
    size_t (*string_length)(const json_t *string);
} jansson;

/* Parse a skeleton or one short string. With KS_DAMAGED, `found` says why. */
ks_status parser_load(ks_span text, json_t **tree, json_error_t *found);

/* Whether jansson's message begins with `words`. */
bool parser_says(const json_error_t *found, const char *words);

#endif
