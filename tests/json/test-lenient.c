/* The json codec on files that other programs and people wrote, and on damaged ones. */
#include "support/fixture.h"

#include <math.h>
#include <string.h>

#define SPAN(literal)                                                                              \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char lenient[] = "'codec': {'plugin': 'json', 'indent': 0}";
static const char strict[] = "'codec': {'plugin': 'json', 'indent': 0, 'strict': true}";

/* Each with the warning that it gives, and the text that it is then written as. */
static const struct {
    ks_span file;
    const char *warning, *written;
} ordinary[] = {
    {SPAN("{'best':Infinity,'b':-Infinity}"), "column 9: /best is Infinity",
     "{'best':1e99999,'b':-1e99999}"},
    {SPAN("[-1e400]"), "/0 is too large a number", "[-1e99999]"},
    {SPAN("{'a':[0,\nNaN]}"), "line 2, column 1: /a/1 is NaN", "{'a':[0,null]}"},
    {SPAN("NaN"), "the value is NaN", "null"},
    {SPAN("{'name':'Ada\\ud83d'}"), "/name has half of a surrogate", "{'name':'Ada\uFFFD'}"},
    {SPAN("{'\\uDE00':1}"), "/\uFFFD has half", "{'\uFFFD':1}"},
    {SPAN("['\\ud83d\\ud83d\\ude00\\ude00\\uDBFF\\n\\ud800\\u0041\\ud7ff']"), "/0 has half",
     "['\uFFFD😀\uFFFD\uFFFD\\n\uFFFDA\uD7FF']"},
    {SPAN("{'gold':900}\0\0\0\0"), "column 13: zero bytes", "{'gold':900}"},
    {SPAN("{'gold':900}\n\0\0\r\n"), "line 2, column 1: zero bytes", "{'gold':900}"},
    {SPAN("900\n\0"), "zero bytes", "900"},
    {SPAN("// it's {\r{'a':1// one\r\n,'b'/* *//***/:'//c/*'}//"), "line 1, column 1: comments",
     "{'a':1,'b':'//c/*'}"},
    {SPAN("{'a':[1, ],\n}"), "column 8: trailing commas", "{'a':[1]}"},
    {SPAN("{'items':{7:'lamp',-1:0,2.50:1}}"), "/items/7 has a number for its key",
     "{'items':{'7':'lamp','-1':0,'2.50':1}}"},
};

/* `text` with each ' turned into ". */
static ks_span quoted(ks_span text)
{
    char *copy = memcpy(scratch_alloc(text.size + 1), text.data, text.size);
    for (size_t i = 0; i < text.size; i++)
        if (copy[i] == '\'')
            copy[i] = '"';
    return (ks_span){copy, text.size};
}

static ks_slot *open_as(const char *keys)
{
    return fixture_slot(fixture_context_for(keys), "save");
}

static ks_slot *open_holding(const char *keys, ks_span file)
{
    scratch_write("save.json", quoted(file));
    return open_as(keys);
}

static void assert_warns(const ks_value *warnings, size_t index, const char *words)
{
    const char *warning = ks_value_get_text(ks_value_at(warnings, index), "", "");
    if (!strstr(warning, words))
        ASSERT_TEXT(warning, words);
}

static void assert_warns_and_pins(const char *keys, ks_span file, const char *warning,
                                  const char *written)
{
    ks_slot *slot = open_holding(keys, file);
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_EQUAL(ks_value_count(warnings), 1);
    assert_warns(warnings, 0, warning);
    ASSERT_BYTES(scratch_read("save.json"), quoted(file));

    ks_value *entries;
    ASSERT_OK(ks_slot_commit(slot, ks_slot_value(slot), &failure));
    ASSERT_TEXT(scratch_read("save.json").data, fixture_quote(written));
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    CU_ASSERT_EQUAL(ks_value_count(fixture_keep(entries)), 1);
    CU_ASSERT(ks_value_get_bool(entries, "/0/pinned", false));
    CU_ASSERT_EQUAL(ks_value_get_u64(entries, "/0/size", 0), file.size);
    ASSERT_OK(ks_history_purge(slot, &failure));
    ASSERT_JSON(ks_slot_changes(open_as(keys)), "[]");
}

static void an_ordinary_file_loads_with_a_warning_and_the_next_write_pins_it(void)
{
    for (size_t i = 0; i < COUNT(ordinary); i++)
        assert_warns_and_pins(lenient, ordinary[i].file, ordinary[i].warning, ordinary[i].written);
}

static void a_strict_slot_refuses_each_of_them_and_infinity(void)
{
    for (size_t i = 0; i < COUNT(ordinary); i++)
        ASSERT_REFUSED(open_holding(strict, ordinary[i].file), KS_DAMAGED, "line ");
    ASSERT_REFUSED(open_holding(strict, ks_span_of("[1e99999]")), KS_DAMAGED, "too large");
    ks_slot *slot = open_holding(strict, ks_span_of("{}"));
    ASSERT_FAILS(ks_slot_set(slot, "/x", ks_value_new_f64(INFINITY), &failure), KS_INVALID,
                 "/x is infinite");
}

static void infinity_is_written_and_read_with_no_warning(void)
{
    ks_slot *slot = open_holding(lenient, ks_span_of("{'best':1e99999}"));
    CU_ASSERT_EQUAL(ks_value_get_f64(ks_slot_value(slot), "/best", 0), INFINITY);
    ASSERT_OK(ks_slot_set(slot, "/worst", ks_value_new_f64(-INFINITY), &failure));
    ASSERT_TEXT(scratch_read("save.json").data, "{\"best\":1e99999,\"worst\":-1e99999}");
    CU_ASSERT_PTR_NULL(fixture_keep(ks_slot_take_warnings(slot)));
    ASSERT_JSON(ks_slot_changes(open_as(lenient)), "[]");
}

static void an_integer_past_64_bits_is_never_rounded_in_silence(void)
{
    ks_span file = SPAN("{'a':[-0,18446744073709551615,1e30],'seed':-9223372036854775809}");
    const char *written = "{'a':[-0.0,18446744073709551615,1e+30],'seed':-9.223372036854776e+18}";
    assert_warns_and_pins(lenient, file, "/seed is an integer of more than 64 bits", written);
    assert_warns_and_pins(strict, file, "/seed is an integer of more than 64 bits", written);
}

static void keys_that_become_alike_count_as_repeated(void)
{
    ks_slot *slot = open_holding(lenient, ks_span_of("{'7':1,7:NaN}"));
    ASSERT_JSON(ks_slot_changes(slot),
                "[{'change':'convert','at':'/7'},{'change':'drop','at':'/7'},"
                " {'change':'convert','at':'/7'}]");
}

static void a_flood_of_one_kind_gives_few_warnings_and_hides_no_other(void)
{
    ks_buffer file = {0};
    for (int i = 0; i < 20000; i++)
        ks_buffer_format(&file, "%s%d:[NaN,],/**/", i ? "" : "{", i);
    ks_buffer_format(&file, "'z':1e400}");
    ks_slot *slot = open_holding(lenient, ks_buffer_span(&file));
    ks_buffer_free(&file);

    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_EQUAL(ks_value_count(warnings), 14);
    assert_warns(warnings, 10, "/9/0 is NaN, which is not JSON, and is read as null; any more");
    assert_warns(warnings, 11, "/z is too large");
}

static void what_is_still_refused_has_its_cause_named(void)
{
    static const struct {
        ks_span file;
        const char *cause;
    } cases[] = {
        {SPAN("{'gold':900}00}"),
         "column 13: found '00' after the end of the document; it may be the stale tail"},
        {SPAN("{'gold':900}\n}\n"), "stale tail"},
        {SPAN("[1]amp'}]\0\0"), "stale tail"},
        {SPAN("[1],'b':[2]]"), "stale tail"},
        {SPAN("[1]\0\0 2]"), "the byte 0x00 after the end of the document; it may be the stale"},
        {SPAN("[1]\xA9']"), "stale tail"},
        {SPAN("900\0\0"), "the number '900' may have been cut short"},
        {SPAN("// gold\n900"), "may have been cut short"},
        {SPAN("[1] /* the end"), "column 5: the comment is never closed"},
        {SPAN("[1 /*/]"), "never closed"},
        {SPAN("[1, // a\0\0\0\0\n3]"), "column 9: the byte 0x00"},
        {SPAN("[1, // a\xFF\xFF\n3]"), "column 9: the byte 0xFF"},
        {SPAN("// nothing\n"), "the text ends before the document does"},
        {SPAN("[1/2]"), "'/2' is not JSON"},
        {SPAN("[,]"), "expected a value"},
        {SPAN("[1,/**/,]"), "expected a value"},
        {SPAN("{'a':,}"), "expected a value"},
        {SPAN("{,}"), "expected a key"},
        {SPAN("{7a:1}"), "expected a key"},
        {SPAN("{-Infinity:1}"), "expected a key"},
        {SPAN("{gold:1}"), "'gold' is not JSON"},
        {SPAN("['\\ud83']"), "invalid escape"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        ASSERT_REFUSED(open_holding(lenient, cases[i].file), KS_DAMAGED, cases[i].cause);
}

static void a_gzip_file_is_named_and_is_not_taken_for_damage(void)
{
    scratch_write("save.json", fixture_hex("1f8b0800000000000003abae050043bfa6a302000000"));
    ASSERT_REFUSED(open_as(lenient), KS_FOREIGN, "gzip");
}

static void a_file_that_begins_with_a_comment_is_recognised(void)
{
    static const char *const files[] = {"// Mine\n[1]", "/**/{}",
                                        "{'schema_version':1,'gold':NaN}"};
    for (size_t i = 0; i < COUNT(files); i++) {
        ks_value *document;
        ASSERT_OK(ks_context_recognise(fixture_context("{}"), quoted(ks_span_of(files[i])),
                                       &document, &failure));
        ASSERT_JSON(ks_object_get(fixture_keep(document), "codec"), "'json'");
    }
}

/* NULL if `file` is damaged. */
static const ks_value *decoded(ks_slot *slot, ks_span file)
{
    ks_value *document;
    ks_status status = ks_slot_decode(slot, file, KS_AS_STORED, &document, NULL);
    CU_ASSERT(status == KS_OK || status == KS_DAMAGED);
    return status == KS_OK ? ks_object_get(fixture_keep(document), "value") : NULL;
}

static void assert_whole_or_damaged(ks_slot *slot, ks_span file, const ks_value *whole)
{
    const ks_value *value = decoded(slot, file);
    if (value)
        ASSERT_VALUE(value, whole);
}

static void a_cut_or_zeroed_file_never_loads_as_a_smaller_save(void)
{
    static const char *const saves[] = {
        "{'gold':900,'bag':[1,[22],{'a':'x\\ud83d\\ude00'}],'b':true,'c':-1e99999}",
        "{\n  'a': 1, // one }\n  'b': [2, 3,], /* ] } */\n  7: NaN, // two\n  'z': 0,\n}\n",
        "// {'old': 1}\r[[1], /* [2] */ [3], /* 4 */ 'é//'] /* the end */ // really\r",
        "/* 1 */ 12345.5e10 // 2\n",
        "'text'\n",
        "-Infinity",
    };
    ks_slot *slot = open_as(lenient);
    for (size_t i = 0; i < COUNT(saves); i++) {
        ks_span save = quoted(ks_span_of(saves[i]));
        const ks_value *whole = decoded(slot, save);
        CU_ASSERT_PTR_NOT_NULL_FATAL(whole);
        char *file = scratch_alloc(save.size + 1);
        for (size_t cut = 0; cut <= save.size; cut += SWEEP_STEP) {
            memcpy(file, save.data, save.size);
            assert_whole_or_damaged(slot, (ks_span){file, cut}, whole);
            for (size_t end = cut + 1; end <= save.size + 1; end++) {
                file[end - 1] = '\0';
                assert_whole_or_damaged(slot, (ks_span){file, end}, whole);
                assert_whole_or_damaged(slot, (ks_span){file, save.size}, whole);
            }
        }
    }
}

/* With no zeros after it, the start of a number is a standard document that nothing gives away. */
static void a_number_alone_is_refused_if_zeros_touch_it(void)
{
    char file[] = "-12345.5e10";
    ks_slot *slot = open_as(lenient);
    for (size_t cut = sizeof file; cut-- > 0;) {
        file[cut] = '\0';
        CU_ASSERT_PTR_NULL(decoded(slot, (ks_span){file, sizeof file}));
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(an_ordinary_file_loads_with_a_warning_and_the_next_write_pins_it),
        TEST(a_strict_slot_refuses_each_of_them_and_infinity),
        TEST(infinity_is_written_and_read_with_no_warning),
        TEST(an_integer_past_64_bits_is_never_rounded_in_silence),
        TEST(keys_that_become_alike_count_as_repeated),
        TEST(a_flood_of_one_kind_gives_few_warnings_and_hides_no_other),
        TEST(what_is_still_refused_has_its_cause_named),
        TEST(a_gzip_file_is_named_and_is_not_taken_for_damage),
        TEST(a_file_that_begins_with_a_comment_is_recognised),
        TEST(a_cut_or_zeroed_file_never_loads_as_a_smaller_save),
        TEST(a_number_alone_is_refused_if_zeros_touch_it),
    };
    return SUITE_RUN("lenient json", tests);
}
