/* The bytes that ks_json_write() gives in each style, and the values it refuses. */
#include "support/fixture.h"

#include <math.h>

static const ks_json_style exact = {sizeof exact};
static const ks_json_style javascript = {sizeof javascript, .numbers = KS_JSON_NUMBERS_JAVASCRIPT};

static void assert_written(const ks_value *value, ks_json_style style, const char *expected)
{
    ks_buffer text = {0};
    style.size = sizeof style;
    ASSERT_OK(ks_json_write(value, &style, &text, &failure));
    ASSERT_TEXT(ks_buffer_text(&text), fixture_quote(expected));
    ks_buffer_free(&text);
}

static void assert_unwritable(const ks_value *value, ks_json_style style, ks_status status,
                              const char *message)
{
    ks_buffer text = {0};
    ks_buffer_format(&text, "before");
    ASSERT_FAILS(ks_json_write(value, &style, &text, &failure), status, message);
    ASSERT_TEXT(ks_buffer_text(&text), "before");
    ks_buffer_free(&text);
}

static const ks_value *holding(const char *pointer, ks_value *item)
{
    ks_value *root = NULL;
    ASSERT_OK(ks_value_set(&root, pointer, item, &failure));
    return fixture_keep(root);
}

static void each_dialect_lays_out_floats_its_own_way(void)
{
    static const struct {
        double number;
        const char *exact, *javascript;
    } cases[] = {
        {0.0, "0.0", "0"},
        {-0.0, "-0.0", "0"},
        {0.1, "0.1", "0.1"},
        {-12.5, "-12.5", "-12.5"},
        {1e15, "1000000000000000.0", "1000000000000000"},
        {1e16, "1e+16", "10000000000000000"},
        {1e20, "1e+20", "100000000000000000000"},
        {1e21, "1e+21", "1e+21"},
        {1e23, "1e+23", "1e+23"},
        {1e-5, "0.00001", "0.00001"},
        {1.5e-6, "1.5e-6", "0.0000015"},
        {1.25e-7, "1.25e-7", "1.25e-7"},
        {0x1p-44, "5.684341886080802e-14", "5.684341886080802e-14"},
        {0x1p64, "1.8446744073709552e+19", "18446744073709552000"},
        {0x1p-1074, "5e-324", "5e-324"},
        {0x1.fffffffffffffp1023, "1.7976931348623157e+308", "1.7976931348623157e+308"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ks_value *number = fixture_keep(ks_value_new_f64(cases[i].number));
        assert_written(number, exact, cases[i].exact);
        assert_written(number, javascript, cases[i].javascript);
    }
}

static void integers_are_written_whole_or_not_at_all(void)
{
    const char *extremes = "[0,-1,9007199254740993,-9223372036854775808,18446744073709551615]";
    assert_written(fixture_json(extremes), exact, extremes);
    assert_written(fixture_json("[-7, 9007199254740992]"), javascript, "[-7,9007199254740992]");
    assert_unwritable(fixture_json(extremes), javascript, KS_INVALID, "/2 is an integer");
}

static void only_what_must_be_escaped_is(void)
{
    assert_written(fixture_json("'\\u0000\\u001F\\b\\t\\n\\f\\r\\'\\\\\\/\\u007f\\u00e9\\u2028'"),
                   exact, "'\\u0000\\u001f\\b\\t\\n\\f\\r\\'\\\\/\x7F\xC3\xA9\xE2\x80\xA8'");
}

static void an_indent_gives_each_item_a_line(void)
{
    assert_written(fixture_json("{'a': [1, {}, []], 'b': {'$bytes': 'AA=='}}"),
                   (ks_json_style){.flags = KS_JSON_BYTES | KS_JSON_FINAL_NEWLINE, .indent = 1},
                   "{\n 'a': [\n  1,\n  {},\n  []\n ],\n 'b': {\n  '$bytes': 'AA=='\n }\n}\n");
}

static void assert_order(uint32_t order, const char *json, const char *expected)
{
    assert_written(fixture_json(json), (ks_json_style){.order = order}, expected);
}

static void members_come_in_the_order_asked_for(void)
{
    const char *nested = "{'b':{'y':0,'x':0},'a':0}", *wide = "{'😀':0,'Ａ':0,'ab':0,'a':0}";
    assert_order(KS_JSON_ORDER_KEPT, nested, nested);
    assert_order(KS_JSON_ORDER_SORTED, nested, "{'a':0,'b':{'x':0,'y':0}}");
    assert_order(KS_JSON_ORDER_SORTED_BELOW, nested, "{'b':{'x':0,'y':0},'a':0}");
    assert_order(KS_JSON_ORDER_SORTED, wide, "{'a':0,'ab':0,'Ａ':0,'😀':0}");
    assert_order(KS_JSON_ORDER_UTF16, wide, "{'a':0,'ab':0,'😀':0,'Ａ':0}");
    assert_order(KS_JSON_ORDER_JAVASCRIPT,
                 "{'b':0,'4294967295':0,'10':0,'01':0,'4294967294':0,'-1':0,'9':0,'':0,'0':0}",
                 "{'0':0,'9':0,'10':0,'4294967294':0,'b':0,'4294967295':0,'01':0,'-1':0,'':0}");
}

static void an_object_that_looks_like_bytes_gains_a_dollar(void)
{
    ks_json_style style = {.flags = KS_JSON_BYTES};
    assert_written(holding("/$bytes", ks_value_new_text("x")), style, "{'$$bytes':'x'}");
    assert_written(holding("/$$bytes", ks_value_new_text("x")), style, "{'$$$bytes':'x'}");
    assert_written(holding("/$bytes", ks_value_new_i64(1)), style, "{'$bytes':1}");
    assert_written(holding("/$bytes", ks_value_new_text("x")), exact, "{'$bytes':'x'}");
}

static void what_json_cannot_hold_is_refused_by_place(void)
{
    assert_unwritable(holding("/a~1b/-", ks_value_new_f64(NAN)), exact, KS_INVALID,
                      "/a~1b/0 is NaN");
    assert_unwritable(holding("", ks_value_new_f64(-INFINITY)), javascript, KS_INVALID,
                      "the value is infinite");
    assert_unwritable(holding("/name", ks_value_new_text("caf\xE9")), exact, KS_INVALID,
                      "/name is text that is not UTF-8");
    assert_unwritable(holding("/bag/\xED\xA0\x80", ks_value_new_null()), exact, KS_INVALID,
                      "/bag has a key that is not UTF-8");
    assert_unwritable(fixture_json("[{'$bytes': ''}]"), exact, KS_INVALID, "/0 is bytes");
}

static void bytes_count_towards_the_depth_as_they_do_when_read(void)
{
    ks_json_style style = {sizeof style, KS_JSON_BYTES, .max_depth = 2};
    assert_written(fixture_json("[[1], {'$bytes': ''}]"), style, "[[1],{'$bytes':''}]");
    assert_unwritable(fixture_json("[0, [[]]]"), style, KS_TOO_LARGE, "/1/0 is nested more than 2");
    assert_unwritable(fixture_json("[[{'$bytes': ''}]]"), style, KS_TOO_LARGE, "/0/0 is nested");
}

static void a_style_out_of_range_is_misuse(void)
{
    const ks_value *value = fixture_json("1");
    uint32_t size = sizeof(ks_json_style);
    assert_unwritable(value, (ks_json_style){0, .indent = 2}, KS_MISUSE, "size");
    assert_unwritable(value, (ks_json_style){size, .flags = 1 << 30}, KS_MISUSE, "flags");
    assert_unwritable(value, (ks_json_style){size, .indent = 17}, KS_MISUSE, "indent");
    assert_unwritable(value, (ks_json_style){size, .order = 5}, KS_MISUSE, "order");
    assert_unwritable(value, (ks_json_style){size, .numbers = 2}, KS_MISUSE, "numbers");
    assert_unwritable(value, (ks_json_style){size, .max_depth = 256}, KS_MISUSE, "max_depth");
    assert_unwritable(NULL, (ks_json_style){0}, KS_MISUSE, "no value");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_dialect_lays_out_floats_its_own_way),
        TEST(integers_are_written_whole_or_not_at_all),
        TEST(only_what_must_be_escaped_is),
        TEST(an_indent_gives_each_item_a_line),
        TEST(members_come_in_the_order_asked_for),
        TEST(an_object_that_looks_like_bytes_gains_a_dollar),
        TEST(what_json_cannot_hold_is_refused_by_place),
        TEST(bytes_count_towards_the_depth_as_they_do_when_read),
        TEST(a_style_out_of_range_is_misuse),
    };
    return SUITE_RUN("writing JSON", tests);
}
