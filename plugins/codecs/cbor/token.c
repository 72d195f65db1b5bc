#include "token.h"

#include <cbor.h>
#include <math.h>
#include <string.h>

/* libcbor 0.9 widened the lengths that its callbacks receive. */
#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t declared_length;
#else
typedef uint64_t declared_length;
#endif

/* Define a callback that fills in the token, from no argument or from one called `given`. */
#define ON(event, ...)                                                                             \
    static void on_##event(void *token)                                                            \
    {                                                                                              \
        *(struct token *)token = (struct token){__VA_ARGS__};                                      \
    }
#define ON_GIVEN(event, given_type, ...)                                                           \
    static void on_##event(void *token, given_type given)                                          \
    {                                                                                              \
        *(struct token *)token = (struct token){__VA_ARGS__};                                      \
    }

ON_GIVEN(uint8, uint8_t, TOKEN_UNSIGNED, .number = given)
ON_GIVEN(uint16, uint16_t, TOKEN_UNSIGNED, .number = given)
ON_GIVEN(uint32, uint32_t, TOKEN_UNSIGNED, .number = given)
ON_GIVEN(uint64, uint64_t, TOKEN_UNSIGNED, .number = given)
ON_GIVEN(negint8, uint8_t, TOKEN_NEGATIVE, .number = given)
ON_GIVEN(negint16, uint16_t, TOKEN_NEGATIVE, .number = given)
ON_GIVEN(negint32, uint32_t, TOKEN_NEGATIVE, .number = given)
ON_GIVEN(negint64, uint64_t, TOKEN_NEGATIVE, .number = given)
ON_GIVEN(single, float, TOKEN_FLOAT, .real = given)
ON_GIVEN(double, double, TOKEN_FLOAT, .real = given)
ON_GIVEN(boolean, bool, TOKEN_BOOL, .number = given)
ON_GIVEN(array, declared_length, TOKEN_ARRAY, .number = given)
ON_GIVEN(map, declared_length, TOKEN_MAP, .number = given)
ON_GIVEN(tag, uint64_t, TOKEN_TAG, .number = given)
ON(null, TOKEN_NULL)
ON(undefined, TOKEN_SIMPLE)
ON(indefinite_text, TOKEN_TEXT, .indefinite = true)
ON(indefinite_bytes, TOKEN_BYTES, .indefinite = true)
ON(indefinite_array, TOKEN_ARRAY, .indefinite = true)
ON(indefinite_map, TOKEN_MAP, .indefinite = true)
ON(break, TOKEN_BREAK)

static void on_text(void *token, cbor_data data, declared_length size)
{
    *(struct token *)token =
        (struct token){TOKEN_TEXT, .content = {(const char *)data, (size_t)size}};
}

static void on_bytes(void *token, cbor_data data, declared_length size)
{
    *(struct token *)token =
        (struct token){TOKEN_BYTES, .content = {(const char *)data, (size_t)size}};
}

static const struct cbor_callbacks callbacks = {
    .uint8 = on_uint8,
    .uint16 = on_uint16,
    .uint32 = on_uint32,
    .uint64 = on_uint64,
    .negint8 = on_negint8,
    .negint16 = on_negint16,
    .negint32 = on_negint32,
    .negint64 = on_negint64,
    .float2 = on_single,
    .float4 = on_single,
    .float8 = on_double,
    .boolean = on_boolean,
    .null = on_null,
    .undefined = on_undefined,
    .string = on_text,
    .string_start = on_indefinite_text,
    .byte_string = on_bytes,
    .byte_string_start = on_indefinite_bytes,
    .array_start = on_array,
    .indef_array_start = on_indefinite_array,
    .map_start = on_map,
    .indef_map_start = on_indefinite_map,
    .tag = on_tag,
    .indef_break = on_break,
};

/* libcbor also refuses the well-formed tags and simple values that it has no name for. */
static enum token_type type_of_refused(ks_span bytes)
{
    const uint8_t *head = (const uint8_t *)bytes.data;
    if (head[0] >= 0xc0 && head[0] <= 0xd7)
        return TOKEN_TAG;
    bool is_short_simple = head[0] >= 0xe0 && head[0] <= 0xf3;
    bool is_long_simple = head[0] == 0xf8 && bytes.size > 1 && head[1] >= 32;
    return is_short_simple || is_long_simple ? TOKEN_SIMPLE : TOKEN_MALFORMED;
}

/* libcbor, and any widening of a float, may rewrite a NaN. So its sign and payload are copied. */
static void copy_nan(ks_span stored, double *real)
{
    uint64_t bits = 0, sign = (uint8_t)stored.data[0] >> 7;
    for (size_t i = 0; i < stored.size; i++)
        bits = bits << 8 | (uint8_t)stored.data[i];
    unsigned payload_width = stored.size == 2 ? 10 : stored.size == 4 ? 23 : 52;
    uint64_t payload = bits & ((UINT64_C(1) << payload_width) - 1);
    bits = sign << 63 | UINT64_C(0x7ff) << 52 | payload << (52 - payload_width);
    memcpy(real, &bits, sizeof bits);
}

size_t cbor_codec_token(ks_span bytes, struct token *token)
{
    struct cbor_decoder_result result =
        cbor_stream_decode((cbor_data)bytes.data, bytes.size, &callbacks, token);
    if (result.status == CBOR_DECODER_FINISHED) {
        if (token->type == TOKEN_FLOAT && isnan(token->real))
            copy_nan((ks_span){bytes.data + 1, result.read - 1}, &token->real);
        return result.read;
    }
    bool is_cut = result.status == CBOR_DECODER_NEDATA;
    *token = (struct token){is_cut ? TOKEN_CUT_SHORT : type_of_refused(bytes)};
    return 0;
}
