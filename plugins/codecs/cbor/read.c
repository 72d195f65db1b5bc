/* CBOR to a value. Memory follows the items that are really there, never a declared length. */
#include "codec.h"
#include "token.h"

#include <keepsake/text.h>

#include <stdlib.h>

enum { KNOWN_KEYS = 256, SMALLEST_STACK = 64 };

struct reader {
    ks_span bytes;
    size_t offset;
    struct token token;
    size_t token_offset;
    uint64_t values_left;
    /* Finished values that wait for their container, which is then made in one allocation. */
    ks_value **stack;
    size_t height, capacity;
    /* Saves repeat a few keys many times over, and one value can serve them all. */
    ks_value *known_keys[KNOWN_KEYS];
    ks_error **err;
};

static ks_status read_value(struct reader *reader, size_t depth);

static ks_status refuse(const struct reader *reader, ks_status status, const char *what)
{
    return ks_error_format(reader->err, status, NULL, "%s, at byte %zu of the CBOR", what,
                           reader->token_offset);
}

static ks_status advance(struct reader *reader)
{
    reader->token_offset = reader->offset;
    if (reader->offset == reader->bytes.size)
        return refuse(reader, KS_DAMAGED, "the data ends early");
    ks_span rest = {reader->bytes.data + reader->offset, reader->bytes.size - reader->offset};
    reader->offset += cbor_codec_token(rest, &reader->token);

    if (reader->token.type == TOKEN_CUT_SHORT)
        return refuse(reader, KS_DAMAGED, "the data ends inside an item");
    if (reader->token.type == TOKEN_MALFORMED)
        return refuse(reader, KS_DAMAGED, "an item is of no known type");
    return KS_OK;
}

/* Advance to an item or a break, past any tags that only say "this is CBOR". */
static ks_status advance_to_item(struct reader *reader)
{
    const struct token *token = &reader->token;
    ks_status status = advance(reader);
    while (status == KS_OK && token->type == TOKEN_TAG &&
           token->number == CBOR_CODEC_SELF_DESCRIBED) {
        status = advance(reader);
        if (status == KS_OK && token->type == TOKEN_BREAK)
            return refuse(reader, KS_DAMAGED, "a break follows a tag");
    }
    return status;
}

static bool grow_stack(struct reader *reader)
{
    size_t capacity = reader->capacity ? reader->capacity * 2 : SMALLEST_STACK;
    if (capacity > SIZE_MAX / sizeof *reader->stack)
        return false;
    ks_value **stack = realloc(reader->stack, capacity * sizeof *stack);
    if (!stack)
        return false;
    reader->stack = stack;
    reader->capacity = capacity;
    return true;
}

/* Consumes `value`, which is NULL if it could not be made. */
static ks_status push(struct reader *reader, ks_value *value)
{
    if (!value || (reader->height == reader->capacity && !grow_stack(reader))) {
        ks_value_release(value);
        return KS_NO_MEMORY;
    }
    reader->stack[reader->height++] = value;
    if (reader->values_left-- == 0)
        return refuse(reader, KS_TOO_LARGE, "there are more values than max_values allows");
    return KS_OK;
}

static ks_status check_string(const struct reader *reader)
{
    const struct token *token = &reader->token;
    if (token->type == TOKEN_TEXT && ks_utf8_check(token->content) != token->content.size)
        return refuse(reader, KS_DAMAGED, "text is not UTF-8");
    return KS_OK;
}

static ks_status push_string(struct reader *reader, enum token_type type, ks_span content)
{
    return push(reader,
                type == TOKEN_TEXT ? ks_value_new_text_span(content) : ks_value_new_bytes(content));
}

static ks_status read_chunked_string(struct reader *reader)
{
    const struct token *token = &reader->token;
    enum token_type type = token->type;
    ks_buffer whole = {0};
    ks_status status;
    while ((status = advance(reader)) == KS_OK && token->type != TOKEN_BREAK) {
        if (token->type != type || token->indefinite)
            status = refuse(reader, KS_DAMAGED, "a string holds a chunk of another type");
        else if ((status = check_string(reader)) == KS_OK)
            status = ks_buffer_append(&whole, token->content.data, token->content.size);
        if (status != KS_OK)
            break;
    }
    if (status == KS_OK)
        status = push_string(reader, type, ks_buffer_span(&whole));
    ks_buffer_free(&whole);
    return status;
}

static ks_status read_string(struct reader *reader)
{
    if (reader->token.indefinite)
        return read_chunked_string(reader);
    ks_status status = check_string(reader);
    return status == KS_OK ? push_string(reader, reader->token.type, reader->token.content)
                           : status;
}

/* A collision costs one allocation, so a glance at the key is enough. */
static size_t key_place(ks_span key)
{
    const uint8_t *text = (const uint8_t *)key.data;
    size_t hash = key.size;
    if (key.size)
        hash = ((hash * 31 + text[0]) * 31 + text[key.size / 2]) * 31 + text[key.size - 1];
    return hash % KNOWN_KEYS;
}

static ks_status read_key(struct reader *reader)
{
    const struct token *token = &reader->token;
    if (token->type != TOKEN_TEXT)
        return refuse(reader, token->type == TOKEN_BREAK ? KS_DAMAGED : KS_INVALID,
                      "a map's key is not text");
    if (token->indefinite)
        return read_chunked_string(reader);

    ks_value **known = &reader->known_keys[key_place(token->content)];
    if (*known && ks_span_compare(ks_value_span(*known), token->content) == 0)
        return push(reader, ks_value_retain(*known));

    ks_status status = read_string(reader);
    if (status == KS_OK) {
        ks_value_release(*known);
        *known = ks_value_retain(reader->stack[reader->height - 1]);
    }
    return status;
}

static ks_status read_member(struct reader *reader, size_t depth)
{
    ks_status status = read_key(reader);
    if (status == KS_OK)
        status = advance_to_item(reader);
    return status == KS_OK ? read_value(reader, depth) : status;
}

/* Replace all that lies above `base` on the stack with one array or object. */
static ks_status gather(struct reader *reader, bool is_map, size_t base)
{
    size_t count = (reader->height - base) / (is_map ? 2 : 1);
    ks_value *const *items = reader->stack + base;
    reader->height = base;
    ks_value *whole = is_map ? ks_value_new_pairs(items, count) : ks_value_new_items(items, count);
    bool repeats = whole && ks_value_count(whole) != count;

    ks_status status = push(reader, whole);
    if (status == KS_OK && repeats)
        return refuse(reader, KS_DAMAGED, "a map that repeats a key ends");
    return status;
}

static ks_status read_container(struct reader *reader, size_t depth)
{
    const struct token opening = reader->token;
    bool is_map = opening.type == TOKEN_MAP;
    size_t base = reader->height;
    if (depth == KS_SAVE_MAX_DEPTH)
        return refuse(reader, KS_TOO_LARGE, "containers are nested too deep");
    if (opening.number > reader->bytes.size - reader->offset)
        return refuse(reader, KS_DAMAGED, "the data ends inside a container");

    for (uint64_t i = 0; opening.indefinite || i < opening.number; i++) {
        ks_status status = advance_to_item(reader);
        if (status != KS_OK)
            return status;
        if (opening.indefinite && reader->token.type == TOKEN_BREAK)
            break;
        status = is_map ? read_member(reader, depth + 1) : read_value(reader, depth + 1);
        if (status != KS_OK)
            return status;
    }
    return gather(reader, is_map, base);
}

/* Push the value that the current token begins, inside `depth` containers. */
static ks_status read_value(struct reader *reader, size_t depth)
{
    uint64_t number = reader->token.number;
    switch (reader->token.type) {
    case TOKEN_UNSIGNED:
        return push(reader, number > INT64_MAX ? ks_value_new_u64(number)
                                               : ks_value_new_i64((int64_t)number));
    case TOKEN_NEGATIVE:
        if (number > INT64_MAX)
            return refuse(reader, KS_INVALID, "an integer is below -2^63");
        return push(reader, ks_value_new_i64(-1 - (int64_t)number));
    case TOKEN_FLOAT:
        return push(reader, ks_value_new_f64(reader->token.real));
    case TOKEN_BOOL:
        return push(reader, ks_value_new_bool(number != 0));
    case TOKEN_NULL:
        return push(reader, ks_value_new_null());
    case TOKEN_TEXT:
    case TOKEN_BYTES:
        return read_string(reader);
    case TOKEN_ARRAY:
    case TOKEN_MAP:
        return read_container(reader, depth);
    case TOKEN_TAG:
        return refuse(reader, KS_INVALID, "an item has a tag, which no value can keep");
    case TOKEN_SIMPLE:
        return refuse(reader, KS_INVALID, "a simple value is not false, true or null");
    default:
        return refuse(reader, KS_DAMAGED, "a break stands where a value should");
    }
}

static ks_status read_document(struct reader *reader)
{
    ks_status status = grow_stack(reader) ? advance_to_item(reader) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = read_value(reader, 0);
    if (status != KS_OK || reader->offset == reader->bytes.size)
        return status;
    reader->token_offset = reader->offset;
    return refuse(reader, KS_DAMAGED, "more data follows the value");
}

ks_status cbor_codec_read(ks_span bytes, uint64_t max_values, ks_value **value, ks_error **err)
{
    struct reader reader = {.bytes = bytes, .values_left = max_values, .err = err};
    ks_status status = read_document(&reader);
    *value = status == KS_OK && reader.height ? reader.stack[--reader.height] : NULL;

    while (reader.height)
        ks_value_release(reader.stack[--reader.height]);
    for (size_t i = 0; i < KNOWN_KEYS; i++)
        ks_value_release(reader.known_keys[i]);
    free(reader.stack);
    return status;
}
