/* What base64 recognises: its own saves, which recovery must spare, and never ordinary damage. */
#include "support/fixture.h"
#include "support/sample.h"

#include <keepsake/filter.h>

#include <string.h>

const ks_plugin *base64_under_test(void);

static ks_match recognise(ks_span bytes)
{
    return ((const ks_filter *)base64_under_test())->recognise(bytes);
}

static void assert_match(ks_span bytes, ks_match expected)
{
    if (recognise(bytes) != expected)
        ASSERT_BYTES(bytes, ks_span_of(expected ? "(recognised)" : "(not recognised)"));
}

static ks_span stored(const char *keys, const ks_value *value)
{
    ks_context *context = fixture_context_for(keys);
    ks_buffer bytes = {0};
    ASSERT_OK(
        ks_slot_encode(fixture_slot(context, "save"), value, NULL, KS_AS_STORED, &bytes, &failure));
    const ks_value *kept = fixture_keep(ks_value_new_bytes(ks_buffer_span(&bytes)));
    ks_buffer_free(&bytes);
    fixture_close(context);
    return ks_value_span(kept);
}

/* A prefix may begin as JSON does, so the claim must be stronger than the json codec's. */
static void json_of_any_length_is_recognised_behind_any_prefix(void)
{
    static const char *const prefixes[] = {
        "",
        "fxsv1:",
        "save",
        "v2",
        "a",
        "abc",
        "x=",
        "==",
        "{",
        "[save]",
        "{\\'data\\':\\'",
        "\\n",
        "sauvegard\xc3\xa9",
        "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef",
    };
    const ks_value *values = fixture_json(
        "[{}, [], '', 0, 7, -12, 1.5e300, true, false, null, 'a', [1], {'a': 1}, {'ab': 1},"
        " {'abc': 1}, [[]], {'\\u00e9': '\\n'}, {'$bytes': 'AAEC'}]");
    const ks_value *large = fixture_keep(sample_save(10000, 1));
    for (size_t p = 0; p < sizeof prefixes / sizeof *prefixes; p++) {
        for (int indent = 0; indent <= 2; indent += 2) {
            const char *keys =
                scratch_format("'codec': {'plugin': 'json', 'indent': %d}, 'filters':"
                               " [{'plugin': 'base64', 'prefix': '%s'}]",
                               indent, prefixes[p]);
            for (size_t v = 0; v < ks_value_count(values); v++)
                assert_match(stored(keys, ks_value_at(values, v)), KS_MATCH_YES);
            assert_match(stored(keys, large), KS_MATCH_YES);
        }
    }
}

static void other_formats_in_base64_are_recognised(void)
{
    static const char *const saves[] = {
        "iUtTRg0KGgoBAAAAAgAAAA==",       /* The start of a frame */
        "game:KLUv/SQCEQAAe33RlPJ6",      /* zstd */
        "2dn3oA==",                       /* CBOR */
        "2dn3oWRnb2xkGQPo\r\nZG5hbWU=\n", /* Another tool's lines */
    };
    for (size_t i = 0; i < sizeof saves / sizeof *saves; i++)
        assert_match(ks_span_of(saves[i]), KS_MATCH_MAYBE);
}

static void words_numbers_and_runs_of_one_byte_are_not_recognised(void)
{
    static const char *const texts[] = {
        "",
        "\n",
        "====",
        "oops",
        "garbage",
        "not a save at all",
        "Hello World",
        "level2=",
        "Supercalifragilisticexpialidocious",
        "one\ntwo\nThree\nfour\nfive\nsix6\n",
        "12345678901234567890",
        "d41d8cd98f00b204e9800998ecf8427e",
        "1e299",
        "true",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_match(ks_span_of(texts[i]), KS_MATCH_NO);
    assert_match((ks_span){0}, KS_MATCH_NO);

    char run[100];
    for (int byte = 0; byte < 256; byte++) {
        memset(run, byte, sizeof run);
        for (size_t size = 1; size <= sizeof run; size++)
            assert_match((ks_span){run, size}, KS_MATCH_NO);
    }
}

static void json_that_is_cut_or_overwritten_is_not_recognised(void)
{
    const ks_value *values[] = {
        fixture_keep(sample_save(1000, 1)),
        fixture_json("{'picture': {'$bytes': 'iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAYAAAAf8/9hAAAA'}}"),
        fixture_json("[12345678901234567890, 'Player1OfTheNorthernWastes']"),
    };
    for (size_t v = 0; v < sizeof values / sizeof(const ks_value *); v++) {
        ks_span sound = stored("'codec': {'plugin': 'json', 'indent': 0}", values[v]);
        for (size_t size = 0; size <= sound.size; size++)
            assert_match((ks_span){sound.data, size}, KS_MATCH_NO);

        static const char fillers[] = {0, 'X', ' ', '\xff'};
        for (size_t f = 0; f < sizeof fillers; f++) {
            char *harmed = memcpy(scratch_alloc(sound.size), sound.data, sound.size);
            for (size_t at = 0; at < sound.size; at++) {
                harmed[at] = fillers[f];
                assert_match((ks_span){harmed, sound.size}, KS_MATCH_NO);
            }
        }
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(json_of_any_length_is_recognised_behind_any_prefix),
        TEST(other_formats_in_base64_are_recognised),
        TEST(words_numbers_and_runs_of_one_byte_are_not_recognised),
        TEST(json_that_is_cut_or_overwritten_is_not_recognised),
    };
    return SUITE_RUN("base64 recognition", tests);
}
