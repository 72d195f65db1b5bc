/* What the codec writes is standard CBOR, and it reads what other encoders write. */
#include "support.h"

#include "support/sample.h"

#include <math.h>
#include <string.h>

#ifdef __ELF__
/* This takes the place of libcbor's own, and writes every NaN alike as 0.12 and later do. */
__attribute__((weak, visibility("default"))) size_t
cbor_encode_double(double real, unsigned char *into, size_t room);

size_t cbor_encode_double(double real, unsigned char *into, size_t room)
{
    uint64_t bits = 0x7ff8000000000000;
    if (!isnan(real))
        memcpy(&bits, &real, sizeof bits);
    into[0] = 0xfb;
    for (size_t i = 1; i <= sizeof bits; i++)
        into[i] = (unsigned char)(bits >> (64 - 8 * i));
    return 1 + sizeof bits;
}
#endif

struct example {
    const char *json, *hex;
};

/* Examples of RFC 8949, appendix A, that are spelt as the codec spells them. */
static const struct example written[] = {
    {"0", "00"},
    {"23", "17"},
    {"24", "1818"},
    {"100", "1864"},
    {"1000", "1903e8"},
    {"1000000", "1a000f4240"},
    {"1000000000000", "1b000000e8d4a51000"},
    {"18446744073709551615", "1bffffffffffffffff"},
    {"-1", "20"},
    {"-100", "3863"},
    {"-1000", "3903e7"},
    {"1.1", "fb3ff199999999999a"},
    {"100000.0", "fa47c35000"},
    {"3.4028234663852886e+38", "fa7f7fffff"},
    {"1.0e+300", "fb7e37e43c8800759c"},
    {"-4.1", "fbc010666666666666"},
    {"false", "f4"},
    {"true", "f5"},
    {"null", "f6"},
    {"{'$bytes': ''}", "40"},
    {"{'$bytes': 'AQIDBA=='}", "4401020304"},
    {"''", "60"},
    {"'IETF'", "6449455446"},
    {"'\\u00fc'", "62c3bc"},
    {"'\\u6c34'", "63e6b0b4"},
    {"'\\ud800\\udd51'", "64f0908591"},
    {"[]", "80"},
    {"[1, [2, 3], [4, 5]]", "8301820203820405"},
    {"[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25]",
     "98190102030405060708090a0b0c0d0e0f101112131415161718181819"},
    {"{}", "a0"},
    {"{'a': 1, 'b': [2, 3]}", "a26161016162820203"},
    {"['a', {'b': 'c'}]", "826161a161626163"},
};

static void assert_all_read(const struct example *examples, size_t count)
{
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < count; i++) {
        ASSERT_JSON(decoded(slot, marked(examples[i].hex)), examples[i].json);
        ASSERT_JSON(decoded(slot, fixture_hex(scratch_format("81%s", examples[i].hex))),
                    scratch_format("[%s]", examples[i].json));
    }
}

static const ks_value *float_of(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return fixture_keep(ks_value_new_f64(real));
}

static void the_standards_examples_are_written_byte_for_byte(void)
{
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < sizeof written / sizeof *written; i++)
        ASSERT_BYTES(encoded(slot, fixture_json(written[i].json)), marked(written[i].hex));
}

static void they_are_read_after_the_mark_or_in_a_bare_array(void)
{
    assert_all_read(written, sizeof written / sizeof *written);
}

static void half_floats_and_long_heads_are_read(void)
{
    static const struct example examples[] = {
        {"0.0", "f90000"},
        {"-0.0", "f98000"},
        {"1.5", "f93e00"},
        {"65504.0", "f97bff"},
        {"5.960464477539063e-8", "f90001"},
        {"-4.0", "f9c400"},
        {"1", "1b0000000000000001"},
        {"['a']", "9a00000001780161"},
        {"[1]", "81" MARK "01"},
    };
    assert_all_read(examples, sizeof examples / sizeof *examples);
    ASSERT_VALUE(decoded(cbor_slot(), marked("f97c00")), float_of(0x7ff0000000000000));
}

static void indefinite_lengths_are_read(void)
{
    static const struct example examples[] = {
        {"{'$bytes': 'AQIDBAU='}", "5f42010243030405ff"},
        {"'streaming'", "7f657374726561646d696e67ff"},
        {"''", "7fff"},
        {"[]", "9fff"},
        {"[1, [2, 3], [4, 5]]", "9f018202039f0405ffff"},
        {"[1, [2, 3], [4, 5]]", "83019f0203ff820405"},
        {"{'a': 1, 'b': [2, 3]}", "bf61610161629f0203ffff"},
        {"{'Fun': true, 'Amt': -2}", "bf6346756ef563416d7421ff"},
        {"{'ab': 1}", "a17f61616162ff01"},
    };
    assert_all_read(examples, sizeof examples / sizeof *examples);
}

static void integers_keep_all_64_bits_and_never_become_floats(void)
{
    ks_slot *slot = cbor_slot();
    const ks_value *value = fixture_json("[9007199254740993, 9223372036854775807,"
                                         " -9223372036854775808, 9223372036854775808, 1, 1.0]");
    const ks_value *loaded = decoded(slot, encoded(slot, value));
    CU_ASSERT(ks_value_equal(loaded, value, KS_EQUAL_KINDS));

    loaded = decoded(slot, encoded(slot, fixture_keep(ks_value_new_u64(7))));
    CU_ASSERT(ks_value_equal(loaded, fixture_keep(ks_value_new_i64(7)), KS_EQUAL_KINDS));
}

static void nan_infinities_and_negative_zero_keep_every_bit(void)
{
    static const uint64_t floats[] = {
        0x8000000000000000, /* -0 */
        0x7ff0000000000000, /* Infinity */
        0xfff0000000000000, /* -Infinity */
        0x7ff8000000000000, /* NaN */
        0xfff8000000000123, /* NaN, with a sign and a payload */
        0x0000000000000001, /* The smallest double */
        0x36a0000000000000, /* The smallest single */
        0x47efffffe0000001, /* Just past the largest single */
    };
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < sizeof floats / sizeof *floats; i++)
        ASSERT_VALUE(decoded(slot, encoded(slot, float_of(floats[i]))), float_of(floats[i]));
    ASSERT_BYTES(encoded(slot, float_of(floats[0])), marked("fa80000000"));
    ASSERT_BYTES(encoded(slot, float_of(floats[3])), marked("fb7ff8000000000000"));
    ASSERT_BYTES(encoded(slot, float_of(floats[4])), marked("fbfff8000000000123"));
}

static void keys_keep_their_order_and_their_nuls(void)
{
    /* The keys of five letters differ only where the reader's cache of keys does not look. */
    const ks_value *value = fixture_json("[{'z': 1, 'a\\u0000b': 2, 'a': '\\u0000', '': 4},"
                                         " {'axbxc': 1, 'aybyc': 2}, {'aybyc': 3, 'axbxc': 4}]");
    ks_slot *slot = cbor_slot();
    ASSERT_TEXT(fixture_show(decoded(slot, encoded(slot, value))), fixture_show(value));
}

static void a_large_save_loads_as_it_was_saved(void)
{
    const ks_value *value = fixture_keep(sample_save(1 << 20, 1));
    ASSERT_OK(ks_slot_commit(cbor_slot(), value, &failure));
    ASSERT_VALUE(ks_slot_value(cbor_slot()), value);
    ASSERT_BYTES(scratch_read("save.sav"), encoded(cbor_slot(), value));
}

static void a_json_save_is_adopted_where_it_lies(void)
{
    scratch_write_text("save.dat", "{\"gold\": 7}");
    ks_slot *slot = fixture_slot(
        fixture_context_for("'name': 'save.dat', 'codec': 'cbor', 'formerly': [{'codec': 'json'}]"),
        "save");
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_BYTES(scratch_read("save.dat"), marked("a164676f6c6407"));
}

static void json_that_is_also_cbor_is_adopted_as_json(void)
{
    scratch_write_text("save.dat", "8\n");
    ks_context *game =
        fixture_context_for("'name': 'save.dat', 'codec': 'cbor', 'formerly': [{'codec': 'json'}]");
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "save")), "8");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_standards_examples_are_written_byte_for_byte),
        TEST(they_are_read_after_the_mark_or_in_a_bare_array),
        TEST(half_floats_and_long_heads_are_read),
        TEST(indefinite_lengths_are_read),
        TEST(integers_keep_all_64_bits_and_never_become_floats),
        TEST(nan_infinities_and_negative_zero_keep_every_bit),
        TEST(keys_keep_their_order_and_their_nuls),
        TEST(a_large_save_loads_as_it_was_saved),
        TEST(a_json_save_is_adopted_where_it_lies),
        TEST(json_that_is_also_cbor_is_adopted_as_json),
    };
    return SUITE_RUN("cbor format", tests);
}
