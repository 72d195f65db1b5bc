/* CBOR to a value. Memory follows the items that are really there, never a declared length. */
#include "codec.h"
#include "token.h"

#include "portable/builder.h"

struct reader {
    ks_span bytes;
    size_t offset;
    struct token token;
    size_t token_offset;
    uint64_t values_left;
    struct builder builder;
    ks_error **err;
};

static ks_status read_value(struct reader *reader, size_t depth);

static ks_status refuse(const struct reader *reader, ks_status status, const char *what)
{
    return ks_error_format(reader->err, status, NULL, "%s, at byte %zu of the CBOR", what,
                           reader->token_offset);
}

static inline ks_status advance(struct reader *reader)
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
static inline ks_status advance_to_item(struct reader *reader)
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

static ks_status count_value(struct reader *reader)
{
    if (reader->values_left-- == 0)
        return refuse(reader, KS_TOO_LARGE, "there are more values than max_values allows");
    return KS_OK;
}

/* Consumes `value`, which is NULL if it could not be made. */
static inline ks_status push(struct reader *reader, ks_value *value)
{
    ks_status status = builder_push(&reader->builder, value);
    return status == KS_OK ? count_value(reader) : status;
}

static ks_status refuse_text(const struct reader *reader)
{
    return refuse(reader, KS_DAMAGED, "text is not UTF-8");
}

/* Finish after the builder has answered `status` for some text. */
static inline ks_status count_text(struct reader *reader, ks_status status)
{
    if (status == KS_DAMAGED)
        return refuse_text(reader);
    return status == KS_OK ? count_value(reader) : status;
}

static ks_status push_string(struct reader *reader, enum token_type type, ks_span content)
{
    if (type == TOKEN_BYTES)
        return push(reader, ks_value_new_bytes(content));
    return count_text(reader, builder_push_text(&reader->builder, content));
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
        else if (type == TOKEN_TEXT && ks_utf8_check(token->content) != token->content.size)
            status = refuse_text(reader);
        else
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
    return push_string(reader, reader->token.type, reader->token.content);
}

static ks_status read_key(struct reader *reader)
{
    const struct token *token = &reader->token;
    if (token->type != TOKEN_TEXT)
        return refuse(reader, token->type == TOKEN_BREAK ? KS_DAMAGED : KS_INVALID,
                      "a map's key is not text");
    if (token->indefinite)
        return read_chunked_string(reader);
    return count_text(reader, builder_push_shared_text(&reader->builder, token->content));
}

static ks_status read_member(struct reader *reader, size_t depth)
{
    ks_status status = read_key(reader);
    if (status == KS_OK)
        status = advance_to_item(reader);
    return status == KS_OK ? read_value(reader, depth) : status;
}

static ks_status close_container(struct reader *reader, struct builder_mark mark, bool is_map)
{
    size_t pushed = builder_count(&reader->builder, mark);
    ks_value *container = builder_close(&reader->builder, mark, is_map);
    ks_status status = push(reader, container);
    if (status == KS_OK && is_map && 2 * ks_value_count(container) != pushed)
        return refuse(reader, KS_DAMAGED, "a map that repeats a key ends");
    return status;
}

static ks_status read_container(struct reader *reader, size_t depth)
{
    const struct token opening = reader->token;
    bool is_map = opening.type == TOKEN_MAP;
    struct builder_mark mark = builder_open(&reader->builder);
    if (depth == KS_SAVE_MAX_DEPTH)
        return refuse(reader, KS_TOO_LARGE, "containers are nested too deep");
    if (opening.number > reader->bytes.size - reader->offset)
        return refuse(reader, KS_DAMAGED, "the data ends inside a container");

    for (uint64_t i = 0; opening.indefinite || i < opening.number; i++) {
        ks_status status = builder_check_cost(&reader->builder, reader->err);
        if (status == KS_OK)
            status = advance_to_item(reader);
        if (status != KS_OK)
            return status;
        if (opening.indefinite && reader->token.type == TOKEN_BREAK)
            break;
        status = is_map ? read_member(reader, depth + 1) : read_value(reader, depth + 1);
        if (status != KS_OK)
            return status;
    }
    return close_container(reader, mark, is_map);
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
    ks_status status = advance_to_item(reader);
    if (status == KS_OK)
        status = read_value(reader, 0);
    if (status != KS_OK || reader->offset == reader->bytes.size)
        return status;
    reader->token_offset = reader->offset;
    return refuse(reader, KS_DAMAGED, "more data follows the value");
}

ks_status cbor_codec_read(ks_span bytes, uint64_t max_values, uint64_t max_cost, ks_value **value,
                          ks_error **err)
{
    struct reader reader = {
        .bytes = bytes, .values_left = max_values, .builder.max_cost = max_cost, .err = err};
    return builder_finish(&reader.builder, read_document(&reader), value, err);
}
