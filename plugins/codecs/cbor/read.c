/* CBOR to a value. Memory follows the items that are really there, never a declared length. */
#include "codec.h"
#include "packed.h"
#include "token.h"

#include "portable/builder.h"

/*
 * A packed array costs what its elements would if all were read, though it takes only its bytes.
 * So that a large map loads however well it compresses, each byte excuses this much of that cost.
 */
enum { CREDIT_PER_PACKED_BYTE = 64 };

struct reader {
    ks_span bytes;
    size_t offset;
    struct token token;
    size_t token_offset;
    uint64_t values_left;
    uint64_t credit;
    struct builder builder;
    ks_error **err;
    bool is_cut;                /* The bytes have run out. */
    struct cbor_extent *extent; /* NULL unless this is a salvage. */
};

static ks_status read_value(struct reader *reader, size_t depth);

static ks_status refuse(const struct reader *reader, ks_status status, const char *what)
{
    return ks_error_format(reader->err, status, NULL, "%s, at byte %zu of the CBOR", what,
                           reader->token_offset);
}

static ks_status refuse_end(struct reader *reader, const char *what)
{
    reader->is_cut = true;
    return refuse(reader, KS_DAMAGED, what);
}

static inline ks_status advance(struct reader *reader)
{
    reader->token_offset = reader->offset;
    if (reader->offset == reader->bytes.size)
        return refuse_end(reader, "the data ends early");
    ks_span rest = {reader->bytes.data + reader->offset, reader->bytes.size - reader->offset};
    reader->offset += cbor_codec_token(rest, &reader->token);

    if (reader->token.type == TOKEN_CUT_SHORT)
        return refuse_end(reader, "the data ends inside an item");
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

/* Packed arrays. Each is checked against the bytes that are there before it takes any memory. */

/* Only packed arrays can spend the credit, so ordinary values keep to the limit. */
static void excuse(struct reader *reader, const ks_packed *packed, uint64_t cost_before)
{
    struct builder *builder = &reader->builder;
    uint64_t added = builder->cost > cost_before ? builder->cost - cost_before : 0;
    reader->credit += CREDIT_PER_PACKED_BYTE * (uint64_t)packed->count * packed->stride;
    uint64_t excused = added < reader->credit ? added : reader->credit;
    reader->credit -= excused;
    builder->max_cost += excused;
}

/* Push a packed array in place of its parts, which are all that was pushed since `mark`. */
static ks_status push_packed(struct reader *reader, struct builder_mark mark, ks_packed packed)
{
    ks_value *array;
    ks_status status = ks_value_from_packed(&packed, &array, reader->err);
    if (status == KS_INVALID)
        return ks_error_prefix(reader->err, KS_DAMAGED, "at byte %zu of the CBOR",
                               reader->token_offset);
    TRY(status);
    uint64_t cost_before = reader->builder.cost;
    builder_discard(&reader->builder, mark);
    TRY(push(reader, array));
    excuse(reader, &packed, cost_before);
    return builder_check_cost(&reader->builder, reader->err);
}

static ks_status refuse_parts(const struct reader *reader)
{
    return refuse(reader, KS_DAMAGED, "a packed array has the wrong parts");
}

static ks_status expect(struct reader *reader, enum token_type type)
{
    TRY(advance(reader));
    return reader->token.type == type && !reader->token.indefinite ? KS_OK : refuse_parts(reader);
}

/* Push the next item, which stays on the stack while `*part` borrows it. */
static ks_status read_part(struct reader *reader, size_t depth, const ks_value **part)
{
    TRY(advance_to_item(reader));
    TRY(read_value(reader, depth));
    *part = builder_top(&reader->builder);
    return KS_OK;
}

static bool is_typed_array(const struct token *token)
{
    return token->type == TOKEN_TAG && token->number >= TAG_TYPED_FIRST &&
           token->number <= TAG_TYPED_LAST;
}

/* Describe the typed array whose tag is the current token. Free `swapped` once it has been used. */
static ks_status read_numbers(struct reader *reader, ks_packed *numbers, ks_buffer *swapped)
{
    if (!is_typed_array(&reader->token))
        return refuse_parts(reader);
    unsigned tag = (unsigned)reader->token.number;
    bool is_float = tag & TYPED_FLOAT, is_little = tag & TYPED_LITTLE_ENDIAN;
    size_t size = (size_t)(is_float ? 2 : 1) << (tag & TYPED_SIZE_BITS);
    if (is_float ? size == 2 || size == 16 : size == 1 && is_little && tag & TYPED_SIGNED)
        return refuse(reader, KS_INVALID, "a typed array has numbers of a kind that no value has");
    TRY(expect(reader, TOKEN_BYTES));
    ks_span bytes = reader->token.content;
    if (bytes.size % size)
        return refuse(reader, KS_DAMAGED, "a typed array ends inside a number");

    ks_type type = is_float ? KS_TYPE_FLOAT : tag & TYPED_SIGNED ? KS_TYPE_INT : KS_TYPE_UINT;
    *numbers = (ks_packed){type, bytes.size / size, size, bytes.data, size};
    if (size == 1 || !bytes.size || is_little == host_is_little_endian())
        return KS_OK;
    TRY(ks_buffer_append(swapped, bytes.data, bytes.size));
    swap_each(swapped->data, size, numbers->count);
    numbers->data = swapped->data;
    return KS_OK;
}

/* Push the array that has these dimensions left, in as many rows as the earlier ones make. */
static ks_status read_dimensions(struct reader *reader, uint64_t left, uint64_t rows, bool is_first,
                                 size_t depth)
{
    struct builder_mark mark = builder_open(&reader->builder);
    const ks_value *items;
    TRY(expect(reader, TOKEN_UNSIGNED));
    uint64_t length = reader->token.number;
    if (length > INT32_MAX || rows * length > INT32_MAX || (!length && !is_first))
        return refuse(reader, KS_DAMAGED, "a matrix has an impossible dimension");
    if (depth == KS_SAVE_MAX_DEPTH)
        return refuse(reader, KS_TOO_LARGE, "containers are nested too deep");

    TRY(left > 1 ? read_dimensions(reader, left - 1, rows * length, false, depth + 1)
                 : read_part(reader, depth, &items));
    items = builder_top(&reader->builder);
    if (is_first)
        return KS_OK;
    return push_packed(reader, mark,
                       (ks_packed){KS_TYPE_ROW, (size_t)rows, (size_t)length, .inner = items});
}

static ks_status read_matrix(struct reader *reader, size_t depth)
{
    TRY(expect(reader, TOKEN_ARRAY));
    if (reader->token.number != 2)
        return refuse_parts(reader);
    TRY(expect(reader, TOKEN_ARRAY));
    if (reader->token.number < 2)
        return refuse(reader, KS_INVALID, "a matrix has fewer than two dimensions");
    return read_dimensions(reader, reader->token.number, 1, true, depth);
}

/* These four describe the array that the parts after its name make. */

static ks_status read_records(struct reader *reader, size_t depth, ks_packed *records)
{
    TRY(expect(reader, TOKEN_MAP));
    TRY(read_value(reader, depth));
    const ks_value *columns = builder_top(&reader->builder);
    *records =
        (ks_packed){KS_TYPE_STRUCT, ks_value_count(ks_value_at(columns, 0)), .inner = columns};
    return KS_OK;
}

static ks_status read_rows(struct reader *reader, size_t depth, ks_packed *rows, ks_buffer *swapped)
{
    TRY(advance(reader));
    uint64_t length = reader->token.type == TOKEN_UNSIGNED ? reader->token.number : 0;
    if (!length)
        TRY(read_numbers(reader, rows, swapped));
    if (length ? length > INT32_MAX : rows->type != KS_TYPE_UINT || rows->size != sizeof(uint32_t))
        return refuse_parts(reader);
    TRY(read_part(reader, depth + 1, &rows->inner));
    rows->type = KS_TYPE_ROW;
    rows->size = (size_t)length;
    if (length)
        rows->count = ks_value_count(rows->inner) / rows->size;
    return KS_OK;
}

static ks_status read_names(struct reader *reader, size_t depth, ks_packed *names,
                            ks_buffer *swapped)
{
    TRY(advance(reader));
    TRY(read_numbers(reader, names, swapped));
    TRY(expect(reader, TOKEN_MAP));
    TRY(read_value(reader, depth));
    names->inner = builder_top(&reader->builder);
    return KS_OK;
}

static ks_status read_texts(struct reader *reader, ks_packed *texts)
{
    TRY(expect(reader, TOKEN_UNSIGNED));
    uint64_t width = reader->token.number;
    TRY(expect(reader, TOKEN_BYTES));
    ks_span bytes = reader->token.content;
    if (!width || width > INT32_MAX || bytes.size % width)
        return refuse_parts(reader);
    *texts = (ks_packed){KS_TYPE_CHARS, bytes.size / (size_t)width, (size_t)width, bytes.data,
                         (size_t)width};
    return are_texts(bytes, texts->size) ? KS_OK : refuse_text(reader);
}

static bool is_form(ks_span name, const char *form)
{
    return ks_span_compare(name, ks_span_of(form)) == 0;
}

static ks_status refuse_tag(const struct reader *reader)
{
    return refuse(reader, KS_INVALID, "an item has a tag, which no value can keep");
}

static ks_status read_form(struct reader *reader, size_t depth, ks_packed *packed,
                           ks_buffer *swapped)
{
    const struct token *token = &reader->token;
    TRY(advance(reader));
    uint64_t parts = token->type == TOKEN_ARRAY ? token->number : 0;
    if (parts)
        TRY(advance(reader));
    ks_span name = token->content;
    if (!parts || token->type != TOKEN_TEXT || name.size < strlen(FORM_PREFIX) ||
        !is_form((ks_span){name.data, strlen(FORM_PREFIX)}, FORM_PREFIX))
        return refuse_tag(reader);

    if (is_form(name, FORM_RECORDS))
        return parts == 2 ? read_records(reader, depth, packed) : refuse_parts(reader);
    if (is_form(name, FORM_ROWS))
        return parts == 3 ? read_rows(reader, depth, packed, swapped) : refuse_parts(reader);
    if (is_form(name, FORM_NAMES))
        return parts == 3 ? read_names(reader, depth, packed, swapped) : refuse_parts(reader);
    if (is_form(name, FORM_TEXTS))
        return parts == 3 ? read_texts(reader, packed) : refuse_parts(reader);
    return refuse(reader, KS_TOO_NEW, "an array is packed in a form that this release lacks");
}

static ks_status read_tagged(struct reader *reader, size_t depth)
{
    uint64_t tag = reader->token.number;
    if (tag != TAG_NAMED_OBJECT && tag != TAG_MATRIX && !is_typed_array(&reader->token))
        return refuse_tag(reader);
    if (depth == KS_SAVE_MAX_DEPTH)
        return refuse(reader, KS_TOO_LARGE, "containers are nested too deep");
    if (tag == TAG_MATRIX)
        return read_matrix(reader, depth);

    struct builder_mark mark = builder_open(&reader->builder);
    ks_packed packed = {0};
    ks_buffer swapped = {0};
    ks_status status = tag == TAG_NAMED_OBJECT ? read_form(reader, depth, &packed, &swapped)
                                               : read_numbers(reader, &packed, &swapped);
    if (status == KS_OK)
        status = push_packed(reader, mark, packed);
    ks_buffer_free(&swapped);
    return status;
}

static bool are_bools(const char *bytes, size_t count)
{
    size_t i = 0;
    while (i < count && ((uint8_t)bytes[i] | 1) == STORED_TRUE)
        i++;
    return i == count;
}

static ks_status read_bools(struct reader *reader, size_t count)
{
    ks_buffer bools = {0};
    ks_status status = ks_buffer_append(&bools, reader->bytes.data + reader->offset, count);
    for (size_t i = 0; i < bools.size; i++)
        bools.data[i] &= 1;
    reader->offset += count;
    if (status == KS_OK)
        status = push_packed(reader, builder_open(&reader->builder),
                             (ks_packed){KS_TYPE_BOOL, count, 1, bools.data, 1});
    ks_buffer_free(&bools);
    return status;
}

/* Ordinary items */

/*
 * In a salvage, the bytes have run out in an item that began at `item` on the stack and at
 * `offset`. Drop it, unless it is a container that has been closed in this way, and close the one
 * around it.
 */
static ks_status close_cut(struct reader *reader, struct builder_mark mark, bool is_map,
                           struct builder_mark item, size_t offset)
{
    if (reader->extent->open++ == 0) {
        builder_discard(&reader->builder, item);
        reader->extent->kept = offset;
    }
    ks_status status = close_container(reader, mark, is_map);
    reader->is_cut = status == KS_OK;
    return status == KS_OK ? KS_DAMAGED : status;
}

static ks_status read_container(struct reader *reader, size_t depth)
{
    const struct token opening = reader->token;
    bool is_map = opening.type == TOKEN_MAP;
    bool may_fit = opening.number <= reader->bytes.size - reader->offset;
    struct builder_mark mark = builder_open(&reader->builder);
    if (depth == KS_SAVE_MAX_DEPTH)
        return refuse(reader, KS_TOO_LARGE, "containers are nested too deep");
    if (!may_fit && !reader->extent)
        return refuse(reader, KS_DAMAGED, "the data ends inside a container");
    if (may_fit && !is_map && opening.number >= FEWEST_PACKED_BOOLS &&
        are_bools(reader->bytes.data + reader->offset, (size_t)opening.number))
        return read_bools(reader, (size_t)opening.number);

    for (uint64_t i = 0; opening.indefinite || i < opening.number; i++) {
        struct builder_mark item = builder_open(&reader->builder);
        size_t offset = reader->offset;
        ks_status status = builder_check_cost(&reader->builder, reader->err);
        if (status == KS_OK)
            status = advance_to_item(reader);
        if (status == KS_OK && opening.indefinite && reader->token.type == TOKEN_BREAK)
            break;
        if (status == KS_OK)
            status = is_map ? read_member(reader, depth + 1) : read_value(reader, depth + 1);
        if (status != KS_OK)
            return reader->extent && reader->is_cut && status == KS_DAMAGED
                       ? close_cut(reader, mark, is_map, item, offset)
                       : status;
    }
    return close_container(reader, mark, is_map);
}

/* A packed array is whole or lost, so the containers among its parts do not count as cut ones. */
static ks_status read_packed(struct reader *reader, size_t depth)
{
    ks_status status = read_tagged(reader, depth);
    if (reader->extent)
        reader->extent->open = 0;
    return status;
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
        return read_packed(reader, depth);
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

ks_status cbor_codec_salvage(ks_span bytes, uint64_t max_values, uint64_t max_cost,
                             struct cbor_extent *extent, ks_value **value, ks_error **err)
{
    struct reader reader = {.bytes = bytes,
                            .values_left = max_values,
                            .builder.max_cost = max_cost,
                            .err = err,
                            .extent = extent};
    *extent = (struct cbor_extent){0};
    ks_status status = advance_to_item(&reader);
    if (status == KS_OK)
        status = read_value(&reader, 0);
    if (status == KS_OK)
        extent->kept = reader.offset;
    if (status == KS_DAMAGED && reader.is_cut && extent->open)
        status = KS_OK;
    return builder_finish(&reader.builder, status, value, err);
}
