/* What the codec will not read or write, and what it calls each. */
#include "support.h"

#include <string.h>

struct refusal {
    const char *hex, *words;
};

static const char every_kind[] =
    "{'n': [0, 200, -70000, 18446744073709551615, 0.5, 0.1], 'text': 'caf\\u00e9',"
    " 'bytes': {'$bytes': 'AQID'}, 'more': {'a': null, 'b': true}}";

static void assert_all_refused(const struct refusal *cases, size_t count, ks_status status)
{
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < count; i++)
        ASSERT_FAILS(decode(slot, marked(cases[i].hex)), status, cases[i].words);
}

static void malformed_cbor_is_damaged(void)
{
    static const struct refusal cases[] = {
        {"1c", "no known type, at byte 3"},
        {"f818", "no known type"},
        {"ff", "a break"},
        {"8201ff", "a break"},
        {"bf6161ff", "a break"},
        {"a1ff01", "key"},
        {"7f4161ff", "chunk"},
        {"5f5fffff", "chunk"},
        {"62c328", "UTF-8"},
        {"a161ff01", "UTF-8"},
        {"7f61c361bcff", "UTF-8"},
        {"a2616101616102", "repeats a key"},
        {"0101", "more data follows the value, at byte 4"},
    };
    assert_all_refused(cases, sizeof cases / sizeof *cases, KS_DAMAGED);
}

static void the_mark_may_stand_only_before_an_item(void)
{
    static const struct refusal cases[] = {
        {"9f" MARK "ff", "a break"},
        {"bf" MARK "ff", "a break"},
        {"7f" MARK "6161ff", "chunk"},
        {"5f" MARK "ff", "chunk"},
    };
    assert_all_refused(cases, sizeof cases / sizeof *cases, KS_DAMAGED);
}

static void sound_cbor_that_no_value_can_hold_is_invalid(void)
{
    static const struct refusal cases[] = {
        {"c11a514b67b0", "tag"},
        {"c249010000000000000000", "tag"},
        {"d18101", "tag"},
        {"f7", "simple value"},
        {"f0", "simple value"},
        {"f8ff", "simple value"},
        {"a10102", "key is not text"},
        {"3b8000000000000000", "below -2^63"},
    };
    assert_all_refused(cases, sizeof cases / sizeof *cases, KS_INVALID);
}

/* Trusting any of these counts would end in no_memory, or in a read past the end. */
static void a_declared_length_is_checked_against_what_follows(void)
{
    static const struct refusal cases[] = {
        {"9bffffffffffffffff00", "ends inside"}, {"bbffffffffffffffff00", "ends inside"},
        {"5bffffffffffffffff00", "ends inside"}, {"7bfffffffffffffff700", "ends inside"},
        {"9b000000010000000100", "ends inside"}, {"5b000000010000000100", "ends inside"},
        {"9a7fffffff00", "ends inside"},         {"7a7fffffff00", "ends inside"},
    };
    assert_all_refused(cases, sizeof cases / sizeof *cases, KS_DAMAGED);
}

static void a_nan_of_any_width_keeps_its_sign_and_payload(void)
{
    static const struct {
        const char *hex;
        uint64_t bits;
    } cases[] = {
        {"f97e00", 0x7ff8000000000000},
        {"f9fc01", 0xfff0040000000000},
        {"fa7f800001", 0x7ff0000020000000},
        {"faffc00123", 0xfff8002460000000},
        {"fb7ff0000000000001", 0x7ff0000000000001},
        {"fbfff8000000000123", 0xfff8000000000123},
    };
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double real = 0;
        uint64_t bits;
        ks_value_to_f64(decoded(slot, marked(cases[i].hex)), &real);
        memcpy(&bits, &real, sizeof bits);
        CU_ASSERT_EQUAL(bits, cases[i].bits);
    }
}

static ks_span nested_arrays(size_t depth)
{
    char *bytes = scratch_alloc(depth + 1);
    memset(bytes, 0x81, depth);
    return (ks_span){bytes, depth + 1};
}

static void both_directions_stop_at_the_same_depth(void)
{
    ks_slot *slot = cbor_slot();
    ks_value *deepest = ks_value_retain(decoded(slot, nested_arrays(KS_SAVE_MAX_DEPTH)));
    ASSERT_OK(ks_slot_commit(slot, deepest, &failure));
    ASSERT_FAILS(ks_slot_commit(slot, fixture_keep(ks_value_new_items(&deepest, 1)), &failure),
                 KS_TOO_LARGE, "too deep");
    ASSERT_FAILS(decode(slot, nested_arrays(KS_SAVE_MAX_DEPTH + 1)), KS_TOO_LARGE, "too deep");
    ASSERT_FAILS(decode(slot, nested_arrays(1000000)), KS_TOO_LARGE, "too deep");
}

static void both_directions_count_values_and_keys_alike(void)
{
    ks_slot *slot =
        fixture_slot(fixture_context_for("'codec': {'plugin': 'cbor', 'max_values': 5}"), "save");
    const ks_value *five = fixture_json("{'a': [1, 2]}"), *six = fixture_json("{'a': [1, 2, 3]}");
    ASSERT_VALUE(decoded(slot, encoded(slot, five)), five);
    ASSERT_FAILS(ks_slot_commit(slot, six, &failure), KS_TOO_LARGE, "/a/2: there are more values");
    ASSERT_FAILS(decode(slot, encoded(cbor_slot(), six)), KS_TOO_LARGE, "max_values");

    ASSERT_FAILS(ks_slot_open(fixture_context_for("'codec': {'plugin': 'cbor', 'max_values': 0}"),
                              "save", NULL, &slot, &failure),
                 KS_CONFIG, "max_values");
}

static void a_refused_write_names_the_place_and_keeps_the_save(void)
{
    ks_slot *slot = fixture_slot(fixture_context_for("'codec': 'cbor', 'max_bytes': 13"), "save");
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'a': 'just 6'}"), &failure));
    ASSERT_FAILS(ks_slot_set(slot, "/a", ks_value_new_text("seven 7"), &failure), KS_TOO_LARGE,
                 "/a: the save outgrows max_bytes");
    ASSERT_FAILS(ks_slot_set(slot, "/a", ks_value_new_text("\xff"), &failure), KS_INVALID,
                 "/a: text is not UTF-8");
    ASSERT_JSON(ks_slot_value(cbor_slot()), "{'a': 'just 6'}");
}

static void another_format_is_foreign_and_a_ruined_mark_is_damaged(void)
{
    ks_slot *slot = cbor_slot();
    ASSERT_FAILS(decode(slot, ks_span_of("{\"gold\": 7}")), KS_FOREIGN, "not a CBOR save");
    ASSERT_FAILS(decode(slot, fixture_hex("a10102")), KS_FOREIGN, "not a CBOR save: a map's key");
    ASSERT_FAILS(decode(slot, fixture_hex("00")), KS_DAMAGED, "mark");
    ASSERT_FAILS(decode(slot, fixture_hex("0000000000")), KS_DAMAGED, "");
    ASSERT_FAILS(decode(slot, fixture_hex("d8d9f7a0")), KS_DAMAGED, "mark");
    ASSERT_FAILS(decode(slot, fixture_hex("d9d9f6a0")), KS_DAMAGED, "mark");
}

static void damaged_input_cut_at_any_byte_is_damaged(void)
{
    ks_slot *slot = cbor_slot();
    ks_span save = encoded(slot, fixture_json(every_kind));
    for (size_t size = 0; size < save.size; size++)
        ASSERT_FAILS(decode(slot, (ks_span){save.data, size}), KS_DAMAGED, "");
}

/* CBOR has no checksum, so a flip may well give another sound save. */
static void damaged_input_with_any_bit_flipped_is_refused_or_can_be_saved_again(void)
{
    ks_slot *slot = cbor_slot();
    ks_span save = encoded(slot, fixture_json(every_kind));
    for (size_t bit = 0; bit < 8 * save.size; bit++) {
        uint8_t *bytes = memcpy(scratch_alloc(save.size), save.data, save.size);
        bytes[bit / 8] ^= 1U << bit % 8;
        ks_span flipped = {(const char *)bytes, save.size};
        ks_status status = decode(slot, flipped);
        if (status == KS_OK) {
            const ks_value *value = decoded(slot, flipped);
            ASSERT_VALUE(decoded(slot, encoded(slot, value)), value);
        } else {
            CU_ASSERT(status == KS_DAMAGED || status == KS_INVALID);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(malformed_cbor_is_damaged),
        TEST(the_mark_may_stand_only_before_an_item),
        TEST(sound_cbor_that_no_value_can_hold_is_invalid),
        TEST(a_declared_length_is_checked_against_what_follows),
        TEST(a_nan_of_any_width_keeps_its_sign_and_payload),
        TEST(both_directions_stop_at_the_same_depth),
        TEST(both_directions_count_values_and_keys_alike),
        TEST(a_refused_write_names_the_place_and_keeps_the_save),
        TEST(another_format_is_foreign_and_a_ruined_mark_is_damaged),
        TEST(damaged_input_cut_at_any_byte_is_damaged),
        TEST(damaged_input_with_any_bit_flipped_is_refused_or_can_be_saved_again),
    };
    return SUITE_RUN("cbor refusals", tests);
}
