#include "support/fixture.h"
#include "support/sample.h"

#include <keepsake/text.h>

static const char *decoded(const char *text)
{
    ks_buffer bytes = {0};
    ASSERT_OK(ks_base64_decode(ks_span_of(text), &bytes, &failure));
    const char *copy = scratch_format("%s", ks_buffer_text(&bytes));
    ks_buffer_free(&bytes);
    return copy;
}

static void utf8_is_accepted_up_to_each_boundary(void)
{
    ks_span edges = fixture_hex("007f"
                                "c280dfbf"
                                "e0a080ed9fbf"
                                "ee8080efbfbf"
                                "f0908080f48fbfbf");
    CU_ASSERT_EQUAL(ks_utf8_check(edges), edges.size);
    CU_ASSERT_EQUAL(ks_utf8_check((ks_span){0}), 0);
}

static void bad_utf8_is_found_wherever_it_lies(void)
{
    static const char *const bad[] = {"80",       "c0af",     "c1bf",   "e09fbf",  "eda080",
                                      "f08fbfbf", "f4908080", "ff",     "c2",      "e282",
                                      "f09f98",   "c220",     "e28220", "f5808080"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        for (int before = 0; before < 40; before++) {
            const char *bytes = fixture_hex(bad[i]).data;
            const char *last = scratch_format("%*s%s", before, "", bytes);
            const char *within = scratch_format("é%s%40s", last, "");
            CU_ASSERT_EQUAL(ks_utf8_check(ks_span_of(last)), (size_t)before);
            CU_ASSERT_EQUAL(ks_utf8_check(ks_span_of(within)), (size_t)before + 2);
        }
    }
}

static void mended_text_has_one_replacement_for_each_broken_character(void)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"6100c3a9f09f9880", "6100c3a9f09f9880"},
        {"61f09f98", "61efbfbd"},
        {"e28262", "efbfbd62"},
        {"e282e282ac", "efbfbde282ac"},
        {"c0af", "efbfbdefbfbd"},
        {"eda08021", "efbfbdefbfbdefbfbd21"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ks_value *text = ks_value_new_text_mended(fixture_hex(cases[i][0]));
        CU_ASSERT_EQUAL(ks_value_kind(text), KS_KIND_TEXT);
        CU_ASSERT_EQUAL(ks_span_compare(ks_value_span(text), fixture_hex(cases[i][1])), 0);
        ks_value_release(text);
    }
}

static void base64_is_standard_and_padded(void)
{
    static const char *const pairs[][2] = {
        {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}, {"\xfb\xff\xfe", "+//+"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        ks_buffer text = {0};
        CU_ASSERT_EQUAL(ks_base64_encode(ks_span_of(pairs[i][0]), &text), KS_OK);
        ASSERT_TEXT(ks_buffer_text(&text), pairs[i][1]);
        ASSERT_TEXT(decoded(pairs[i][1]), pairs[i][0]);
        ks_buffer_free(&text);
    }
}

static void base64_carries_any_bytes(void)
{
    char bytes[300];
    uint64_t seed = 1;
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (char)sample_next(&seed);
        ks_buffer text = {0}, back = {0};
        CU_ASSERT_EQUAL(ks_base64_encode((ks_span){bytes, size}, &text), KS_OK);
        ASSERT_OK(ks_base64_decode(ks_buffer_span(&text), &back, &failure));
        ASSERT_BYTES(ks_buffer_span(&back), ((ks_span){bytes, size}));
        ks_buffer_free(&text);
        ks_buffer_free(&back);
    }
}

static void pasted_base64_may_have_spaces_and_lack_padding(void)
{
    ASSERT_TEXT(decoded(" Zm9v\r\n\tYg =\f= \n"), "foob");
    ASSERT_TEXT(decoded("Zm9vYg"), "foob");
    ASSERT_TEXT(decoded("Zm9vYmE"), "fooba");
    ASSERT_TEXT(decoded("Zh"), "f");
}

static void damaged_base64_leaves_the_buffer_as_it_was(void)
{
    static const char *const bad[] = {"Z",     "Zg=",  "Zg===", "Zm8==",    "Zm9v====", "=",
                                      "Zm9vY", "Z===", "Zm-_",  "Zg==Zg==", "Zg\v==",   "Zm9vé"};
    ks_buffer bytes = {0};
    ks_buffer_format(&bytes, "kept");
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ASSERT_FAILS(ks_base64_decode(ks_span_of(bad[i]), &bytes, &failure), KS_DAMAGED, "base64");
    ASSERT_TEXT(ks_buffer_text(&bytes), "kept");
    ks_buffer_free(&bytes);
}

static void a_misspelling_leads_to_the_word_that_was_meant(void)
{
    static const char *const words[] = {"store", "codec", "max_bytes", "history", "story", NULL};
    ASSERT_TEXT(ks_text_nearest("histroy", words), "history");
    ASSERT_TEXT(ks_text_nearest("CODEC", words), "codec");
    ASSERT_TEXT(ks_text_nearest("maxBytes", words), "max_bytes");
    ASSERT_TEXT(ks_text_nearest("stoyr", words), "story");
    ASSERT_TEXT(ks_text_nearest(scratch_format("history%5000s", ""), words), "history");
    CU_ASSERT_PTR_NULL(ks_text_nearest("store", (const char *const[]){NULL}));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(utf8_is_accepted_up_to_each_boundary),
        TEST(bad_utf8_is_found_wherever_it_lies),
        TEST(mended_text_has_one_replacement_for_each_broken_character),
        TEST(base64_is_standard_and_padded),
        TEST(base64_carries_any_bytes),
        TEST(pasted_base64_may_have_spaces_and_lack_padding),
        TEST(damaged_base64_leaves_the_buffer_as_it_was),
        TEST(a_misspelling_leads_to_the_word_that_was_meant),
    };
    return SUITE_RUN("text", tests);
}
