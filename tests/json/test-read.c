/* What ks_json_read() accepts, what it makes of it, and what it says of the rest. */
#include "support/fixture.h"

#include <float.h>
#include <string.h>

#define SPAN(literal) ((ks_span){literal, sizeof(literal) - 1})

static const ks_json_style with_bytes = {sizeof with_bytes, KS_JSON_BYTES};

static const ks_value *parsed(const char *json, const ks_json_style *style)
{
    ks_value *value;
    ASSERT_OK(ks_json_read(ks_span_of(fixture_quote(json)), style, &value, NULL, &failure));
    return fixture_keep(value);
}

static void assert_damaged(ks_span text, const char *message)
{
    ks_value *value;
    ASSERT_FAILS(ks_json_read(text, &with_bytes, &value, NULL, &failure), KS_DAMAGED, message);
    CU_ASSERT_PTR_NULL(value);
}

static void assert_real(const char *json, double expected)
{
    ASSERT_VALUE(parsed(json, NULL), fixture_keep(ks_value_new_f64(expected)));
}

static const char *repeat(const char *piece, size_t times)
{
    size_t size = strlen(piece);
    char *text = scratch_alloc(size * times + 1);
    for (size_t i = 0; i < size * times; i++)
        text[i] = piece[i % size];
    return text;
}

static const ks_value *repeats_in(const char *json, const ks_value **value)
{
    ks_value *read, *repeated;
    ASSERT_OK(ks_json_read(ks_span_of(fixture_quote(json)), NULL, &read, &repeated, &failure));
    *value = fixture_keep(read);
    return fixture_keep(repeated);
}

static void integers_are_exact_to_64_bits(void)
{
    const ks_value *value = parsed("[9007199254740993, -9223372036854775808, 9223372036854775807,"
                                   " 9223372036854775808, 18446744073709551615]",
                                   NULL);
    CU_ASSERT_EQUAL(ks_value_get_i64(value, "/0", 0), INT64_C(9007199254740993));
    CU_ASSERT_EQUAL(ks_value_get_i64(value, "/1", 0), INT64_MIN);
    CU_ASSERT_EQUAL(ks_value_kind(ks_value_at(value, 2)), KS_KIND_I64);
    CU_ASSERT_EQUAL(ks_value_kind(ks_value_at(value, 3)), KS_KIND_U64);
    CU_ASSERT_EQUAL(ks_value_get_u64(value, "/4", 0), UINT64_MAX);
}

static void every_other_number_is_the_nearest_double(void)
{
    assert_real("-0", -0.0);
    assert_real("1E+2", 100);
    assert_real("18446744073709551616", 0x1p64);
    assert_real("-9223372036854775809", -0x1p63);
    assert_real("1.7976931348623158e308", DBL_MAX);
    assert_real("2.2250738585072011e-308", 0x0.fffffffffffffp-1022);
    assert_real("2.4703282292062328e-324", 0x1p-1074);
    assert_real("2.4703282292062327e-324", 0);
    assert_real("-1e-99999999999999999999999", -0.0);
    assert_real("0e99999999999999999999999", 0);
}

static void a_tie_goes_to_even_unless_a_distant_digit_breaks_it(void)
{
    const char *zeros = repeat("0", 5000);
    assert_real(scratch_format("9007199254740993.%s", zeros), 0x1p53);
    assert_real(scratch_format("9007199254740993.%s1", zeros), 0x1p53 + 2);
    assert_real("9007199254740995.0", 0x1p53 + 4);
    assert_real(scratch_format("0.%s25e5001", zeros), 2.5);
    assert_real(scratch_format("25%se-5001", zeros), 2.5);
    assert_real(scratch_format("4.%se-324", repeat("9", 5000)), 0x1p-1074);
}

static void javascript_numbers_are_doubles_and_whole_ones_are_integers(void)
{
    ks_json_style style = {sizeof style, .numbers = KS_JSON_NUMBERS_JAVASCRIPT};
    ASSERT_JSON(parsed("[12.0, 1e2, -0, 0.5, 9007199254740991, 9007199254740993]", &style),
                "[12, 100, 0, 0.5, 9007199254740991, 9007199254740992.0]");
}

static void nul_and_its_neighbours_survive_in_keys_and_text(void)
{
    const ks_value *value =
        parsed("{'a\\u0000': '\\u00010\\u0000', 'a\\u00010': '\\\\u0000'}", NULL);
    ASSERT_BYTES(ks_value_span(ks_object_get_span(value, SPAN("a\0"))), SPAN("\0010\0"));
    ASSERT_BYTES(ks_value_span(ks_object_get(value, "a\0010")), SPAN("\\u0000"));
}

static void a_fault_is_located_in_the_text_as_it_was_typed(void)
{
    static const char *const cases[][2] = {
        {"", "the text is empty"},
        {" \r\n", "the text is empty"},
        {"[1.25, 3e5,    '\\u0000' 7]", "line 1, column 25: expected ',' or ']', but found '7'"},
        {"{\r\n  'a': 1\r\n  'b': 2}", "line 3, column 3: expected ',' or '}', but found \"b\""},
        {"[\r1,\r]", "line 3, column 1: expected a value, but found ']'"},
        {"\xEF\xBB\xBF['é', x]", "line 1, column 7: 'x' is not JSON"},
        {"{1: 2}", "column 2: expected a key in double quotes, but found '1'"},
        {"{'a': 1,}", "column 9: expected a key in double quotes, but found '}'"},
        {"{'a' 1.5}", "column 6: expected ':' after the key, but found '1.5'"},
        {"1 2", "column 3: found '2' after the end of the document"},
        {"[1, 2", "column 6: the text ends before the document does"},
        {"{} // saved", "column 4: JSON has no comments"},
        {"[1e400]", "column 2: the number '1e400' is too large"},
        {"[1.7976931348623159e308]", "is too large"},
        {"['a\n', 0x]", "column 2: the string \"a... is not closed on its line"},
        {"['a\tb']", "holds a control character that is not escaped"},
        {"['\\x']", "holds an invalid escape"},
        {"['\\ud83d']", "holds half of a surrogate pair"},
        {"['caf\xE9']", "column 6: the byte 0xE9 is not UTF-8"},
        {"{'a': 1,\n 'a': 2}", "line 2, column 2: the key \"a\" is repeated"},
        {"['x', {'$bytes': '!'}]", "column 18: the bytes \"!\" are not base64"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_damaged(ks_span_of(fixture_quote(cases[i][0])), cases[i][1]);
}

static void near_misses_are_not_json(void)
{
    static const char *const words[] = {"01",   "1.",    ".5",      "+1",   "-",
                                        "1e",   "1e+-2", "0x1",     "NaN",  "-Infinity",
                                        "True", "nul",   "true1.5", "1null"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        assert_damaged(ks_span_of(scratch_format("[%s]", words[i])),
                       scratch_format("column 2: '%s' is not", words[i]));
    assert_damaged(SPAN("[1\0]"), "column 3: the byte 0x00");
    assert_damaged(SPAN("\f1"), "column 1: the byte 0x0C");
    assert_damaged(SPAN("\xEF\xBB\xBF\xEF\xBB\xBF{}"), "column 1");
}

static void each_flag_lets_in_only_its_own(void)
{
    static const struct {
        const char *json;
        uint32_t flags;
    } cases[] = {
        {"[1e99999]", KS_JSON_INFINITY},
        {"[1 /**/]", KS_JSON_COMMENTS},
        {"[1,]", KS_JSON_COMMENTS},
        {"[NaN]"},
        {"[Infinity]"},
        {"{1: 2}"},
        {"['\\ud83d']"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (uint32_t flag = KS_JSON_BYTES; flag <= KS_JSON_NOTES; flag <<= 1) {
            ks_value *value;
            ks_json_style style = {sizeof style, flag};
            ks_status status =
                ks_json_read(ks_span_of(fixture_quote(cases[i].json)), &style, &value, NULL, NULL);
            CU_ASSERT_EQUAL(status, flag & (cases[i].flags | KS_JSON_LENIENT) ? KS_OK : KS_DAMAGED);
            ks_value_release(value);
        }
    }
}

static void utf16_is_named_with_or_without_its_mark(void)
{
    assert_damaged(SPAN("\xFF\xFE{\0}\0"), "UTF-16");
    assert_damaged(SPAN("\xFE\xFF\0{\0}"), "UTF-16");
    assert_damaged(SPAN("{\0}\0"), "UTF-16");
    assert_damaged(SPAN("\0\0\0\0"), "the byte 0x00");
}

static void depth_is_refused_at_the_first_bracket_too_many(void)
{
    const char *deepest = scratch_format("%s%s", repeat("[", 127), repeat("]", 127));
    CU_ASSERT_EQUAL(ks_value_count(parsed(deepest, NULL)), 1);
    assert_damaged(ks_span_of(repeat("[", 1000000)), "column 128: nested more than 127 levels");
    CU_ASSERT_EQUAL(ks_value_span(parsed(scratch_format("'%s'", repeat("[", 200)), NULL)).size,
                    200);
}

static void a_repeated_key_keeps_its_first_position_and_last_value(void)
{
    const ks_value *value;
    ASSERT_JSON(
        repeats_in("{'a': 1.5, 'b#1': [0, {'x/': 1, '\\u0078/': 2, 'x/': 3}], 'a': null}", &value),
        "['/b#1/1/x~1', '/a']");
    ASSERT_TEXT(fixture_show(value), "{'a':null,'b#1':[0,{'x/':3}]}");
    ASSERT_JSON(repeats_in("{'a': {'a': 1}}", &value), "[]");
}

static void a_flood_of_repeats_is_cut_short_but_never_at_the_top(void)
{
    const ks_value *value;
    const ks_value *repeated =
        repeats_in(scratch_format("{'%s': [%s 0], 'z': 1, 'z': 2}", repeat("k", 10000),
                                  repeat("{'a':0,'a':1},", 20000)),
                   &value);
    CU_ASSERT_EQUAL(ks_value_count(repeated), 3);
    ASSERT_JSON(ks_value_at(repeated, 2), "'/z'");
    CU_ASSERT_EQUAL(ks_value_count(ks_value_at(value, 0)), 20001);
}

static void only_the_exact_shape_is_bytes(void)
{
    ASSERT_VALUE(parsed("{'$bytes': 'AAH/'}", &with_bytes),
                 fixture_keep(ks_value_new_bytes(SPAN("\0\1\xFF"))));
    ASSERT_VALUE(parsed("{'$$bytes': '!'}", &with_bytes), parsed("{'$bytes': '!'}", NULL));
    const char *others = "[{'$bytes': 1}, {'$bytes': '', 'a': 1}, {'bytes': ''}, {'x$bytes': ''}]";
    ASSERT_VALUE(parsed(others, &with_bytes), parsed(others, NULL));
}

static void escapes_are_decoded_wherever_they_fall_in_a_string(void)
{
    const char *escaped = "\\n\\ud83d\\uDE00\\u00e9é\\\\\\/\\uD83D\\ude00", *plain = "\n😀éé\\/😀";
    for (size_t gap = 0; gap < 20; gap++) {
        const char *json = repeat(scratch_format("%s%s", escaped, repeat("x", gap)), 3);
        ASSERT_TEXT(
            ks_value_span(parsed(scratch_format("'\\t%s'", json), NULL)).data,
            scratch_format("\t%s", repeat(scratch_format("%s%s", plain, repeat("x", gap)), 3)));
    }
}

/* A long document is parsed in slices. The padding moves their border over every token of `json`.
 */
static const char *across_a_border(const char *json, size_t shift)
{
    return scratch_format("{'pad': [%s%s0],\n'it': %s}", repeat("0,", 1340), repeat("[],", shift),
                          json);
}

static void a_long_document_reads_as_its_parts_do(void)
{
    const char *json =
        "{'': [[], {}, [[1]], {'': {'a': null}}], 'b': {'$bytes': 'AQID'}, 'c': 'd'}";
    for (size_t shift = 0; shift < 50; shift++) {
        ASSERT_VALUE(ks_object_get(parsed(across_a_border(json, shift), &with_bytes), "it"),
                     parsed(json, &with_bytes));
        const ks_value *value;
        ASSERT_JSON(repeats_in(across_a_border("[0, {'a': 1, 'b': [2], 'a': 3}]", shift), &value),
                    "['/it/1/a']");
    }
}

static void leniency_holds_anywhere_in_a_long_document(void)
{
    static const ks_json_style style = {sizeof style, KS_JSON_LENIENT};
    const char *json = "[[1,/*]*/],{7:[],//}\n 8:{'a':NaN,},},/**/],";
    for (size_t shift = 0; shift < 50; shift++) {
        ASSERT_JSON(ks_object_get(parsed(across_a_border(json, shift), &style), "it"),
                    "[[1], {'7': [], '8': {'a': null}}]");
        ks_value *value;
        ks_span broken = ks_span_of(fixture_quote(across_a_border("[[1,],/*x*/2 3]", shift)));
        ASSERT_FAILS(ks_json_read(broken, &style, &value, NULL, &failure), KS_DAMAGED,
                     "line 2, column 20: expected ',' or ']', but found '3'");
    }
}

static void a_fault_is_found_anywhere_in_a_long_document(void)
{
    static const char *const cases[][2] = {
        {"[1,]", "line 2, column 10: expected a value, but found ']'"},
        {"[[],,1]", "line 2, column 11: expected a value, but found ','"},
        {"[1 2]", "line 2, column 10: expected ',' or ']', but found '2'"},
        {"[1}", "line 2, column 9: expected ',' or ']', but found '}'"},
        {"{'a':1,}", "line 2, column 14: expected a key"},
        {"{'a':1:2}", "line 2, column 13: expected ',' or '}', but found ':'"},
        {"{'a':1,'a':2}", "line 2, column 14: the key \"a\" is repeated"},
        {"1} {", "line 2, column 10: found '{' after the end"},
        {"{'a':1", "the text ends before the document does"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (size_t shift = 0; shift < 50; shift++)
            assert_damaged(ks_span_of(fixture_quote(across_a_border(cases[i][0], shift))),
                           cases[i][1]);
}

static void a_value_is_refused_only_if_it_costs_more_than_the_limit(void)
{
    static const char *const documents[] = {
        "7",
        "'text'",
        "[[], {}, 0.5, 536870912, {'key': ''}]",
        "{'$bytes': 'AQIDBAUG'}",
        "[1, {'$$bytes': 'x'}]",
    };
    for (size_t i = 0; i < sizeof documents / sizeof *documents; i++) {
        ks_span text = ks_span_of(fixture_quote(documents[i]));
        uint64_t cost = ks_value_cost(parsed(documents[i], &with_bytes));
        ks_value *value;
        ASSERT_OK(ks_json_read_limited(text, &with_bytes, cost, &value, NULL, &failure));
        ks_value_release(value);
        ASSERT_FAILS(ks_json_read_limited(text, &with_bytes, cost - 1, &value, NULL, &failure),
                     KS_TOO_LARGE, "max_bytes");
        CU_ASSERT_PTR_NULL(value);
    }
}

static void a_later_style_is_refused_only_if_it_sets_a_later_member(void)
{
    struct {
        ks_json_style style;
        uint32_t later_member;
    } later = {{sizeof later}};
    ASSERT_JSON(parsed("[1]", &later.style), "[1]");
    ASSERT_JSON(parsed("[1]", &(ks_json_style){0}), "[1]");

    later.later_member = 1;
    ks_value *value;
    ks_json_writer *writer;
    ks_buffer text = {0};
    ASSERT_FAILS(ks_json_read(SPAN("1"), &later.style, &value, NULL, &failure), KS_MISUSE, "newer");
    ASSERT_FAILS(ks_json_write(fixture_json("1"), &later.style, &text, &failure), KS_MISUSE,
                 "newer");
    ASSERT_FAILS(ks_json_writer_open(&later.style, &writer, &failure), KS_MISUSE, "newer");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(integers_are_exact_to_64_bits),
        TEST(every_other_number_is_the_nearest_double),
        TEST(a_tie_goes_to_even_unless_a_distant_digit_breaks_it),
        TEST(javascript_numbers_are_doubles_and_whole_ones_are_integers),
        TEST(nul_and_its_neighbours_survive_in_keys_and_text),
        TEST(a_fault_is_located_in_the_text_as_it_was_typed),
        TEST(near_misses_are_not_json),
        TEST(each_flag_lets_in_only_its_own),
        TEST(utf16_is_named_with_or_without_its_mark),
        TEST(depth_is_refused_at_the_first_bracket_too_many),
        TEST(a_repeated_key_keeps_its_first_position_and_last_value),
        TEST(a_flood_of_repeats_is_cut_short_but_never_at_the_top),
        TEST(only_the_exact_shape_is_bytes),
        TEST(escapes_are_decoded_wherever_they_fall_in_a_string),
        TEST(a_long_document_reads_as_its_parts_do),
        TEST(leniency_holds_anywhere_in_a_long_document),
        TEST(a_fault_is_found_anywhere_in_a_long_document),
        TEST(a_value_is_refused_only_if_it_costs_more_than_the_limit),
        TEST(a_later_style_is_refused_only_if_it_sets_a_later_member),
    };
    return SUITE_RUN("reading JSON", tests);
}
