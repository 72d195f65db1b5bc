#include "harm.h"

#include <string.h>

enum { LIMIT = 1 << 20, GZIP_HEADER = 10 };

static const char *const formats[] = {"gzip", "zlib", "raw", NULL};
static const char words[] =
    "the lantern is lit, the lantern is lit, the lantern is lit, the gate is shut";

static ks_slot *slot_with(const char *format, int level, int limit)
{
    return fixture_slot(
        fixture_context_for(scratch_format("'codec': 'raw', 'max_bytes': %d, 'filters':"
                                           " [{'plugin': 'deflate', 'format': '%s', 'level': %d}]",
                                           limit, format, level)),
        "save");
}

static ks_slot *slot_of(const char *format)
{
    return slot_with(format, 6, LIMIT);
}

static ks_span zeros(size_t size)
{
    return (ks_span){scratch_alloc(size), size};
}

static ks_span joined(ks_span first, ks_span second)
{
    char *both = scratch_alloc(first.size + second.size + 1);
    memcpy(both, first.data, first.size);
    memcpy(both + first.size, second.data, second.size);
    return (ks_span){both, first.size + second.size};
}

static ks_span packed(const char *format, ks_span plain)
{
    ks_buffer stored = {0};
    ASSERT_OK(ks_slot_encode(slot_with(format, 6, 2 * LIMIT),
                             fixture_keep(ks_value_new_bytes(plain)), NULL, KS_AS_STORED, &stored,
                             &failure));
    ks_span copy = joined(ks_buffer_span(&stored), ks_span_of(""));
    ks_buffer_free(&stored);
    return copy;
}

static ks_slot *opened(const char *format, ks_span stored)
{
    scratch_write("save.sav", stored);
    return slot_of(format);
}

#define ASSERT_OPENS(format, stored, plain)                                                        \
    ASSERT_BYTES(ks_value_span(ks_slot_value(opened(format, stored))), plain)

static void the_header_holds_no_time_name_or_platform(void)
{
    ks_span stored = packed("gzip", ks_span_of(words));
    ASSERT_BYTES(((ks_span){stored.data, GZIP_HEADER}), fixture_hex("1f8b08000000000000ff"));
    ASSERT_BYTES(packed("gzip", ks_span_of(words)), stored);
}

static void gzip_and_zlib_open_under_any_format(void)
{
    for (const char *const *format = formats; *format; format++) {
        ASSERT_OPENS(*format, packed("gzip", ks_span_of(words)), ks_span_of(words));
        ASSERT_OPENS(*format, packed("zlib", ks_span_of(words)), ks_span_of(words));
    }
}

static void the_limit_is_on_the_unpacked_size(void)
{
    for (const char *const *format = formats; *format; format++) {
        ASSERT_OPENS(*format, packed(*format, zeros(LIMIT)), zeros(LIMIT));
        ASSERT_REFUSED(opened(*format, packed(*format, zeros(LIMIT + 1))), KS_TOO_LARGE,
                       "limit of 1048576");
    }
}

static void the_members_of_a_gzip_file_are_joined_under_one_limit(void)
{
    ks_span first = packed("gzip", ks_span_of("ab")), empty = packed("gzip", ks_span_of(""));
    ks_span last = packed("gzip", ks_span_of("cd"));
    ASSERT_OPENS("gzip", joined(joined(first, empty), last), ks_span_of("abcd"));
    ASSERT_REFUSED(opened("gzip", joined(packed("gzip", zeros(LIMIT)), last)), KS_TOO_LARGE,
                   "limit");
    for (size_t kept = 1; kept < last.size; kept++)
        ASSERT_REFUSED(opened("gzip", joined(first, (ks_span){last.data, kept})), KS_DAMAGED,
                       "gzip");
}

static void a_cut_stream_is_damaged(void)
{
    for (const char *const *format = formats; *format; format++) {
        ks_span whole = packed(*format, ks_span_of(words));
        for (size_t kept = 3; kept < whole.size; kept++)
            ASSERT_REFUSED(opened(*format, (ks_span){whole.data, kept}), KS_DAMAGED, "cut short");
    }
}

static void a_stale_tail_is_damage(void)
{
    for (const char *const *format = formats; *format; format++) {
        ks_span whole = packed(*format, ks_span_of(words));
        ASSERT_REFUSED(opened(*format, joined(whole, fixture_hex("000001"))), KS_DAMAGED,
                       "the last 3 of the bytes");
    }
    ks_span one = packed("zlib", ks_span_of(words));
    ASSERT_REFUSED(opened("zlib", joined(one, one)), KS_DAMAGED, "more follows");
}

static void zeros_are_padding_only_after_a_checksum(void)
{
    for (const char *const *format = formats; *format; format++) {
        ks_slot *slot = opened(*format, joined(packed(*format, ks_span_of(words)), zeros(500)));
        if (strcmp(*format, "raw") == 0) {
            ASSERT_REFUSED(slot, KS_DAMAGED, "more follows");
        } else {
            ASSERT_BYTES(ks_value_span(ks_slot_value(slot)), ks_span_of(words));
            CU_ASSERT_PTR_NOT_NULL(strstr(fixture_show(fixture_keep(ks_slot_take_warnings(slot))),
                                          "padded with zeros"));
        }
    }
}

/* The last bytes of gzip are the top of its size, and so are zeros already. */
static void a_zeroed_end_does_not_give_a_smaller_save(void)
{
    for (const char *const *format = formats; *format; format++) {
        ks_span whole = packed(*format, ks_span_of(words));
        for (size_t kept = 0; kept + 3 < whole.size; kept++)
            ASSERT_REFUSED(
                opened(*format, joined((ks_span){whole.data, kept}, zeros(whole.size - kept))),
                KS_DAMAGED, "");
    }
}

/* No checksum covers the time, flags and system in a gzip header, nor the bits that end a byte. */
static void no_flipped_bit_gives_a_wrong_save_under_a_checksum(void)
{
    const ks_value *value = fixture_keep(ks_value_new_bytes(ks_span_of(words)));
    CU_ASSERT(harm_everywhere(slot_of("gzip"), value) < 8 * 8);
    for (int level = 0; level <= 9; level++)
        CU_ASSERT(harm_everywhere(slot_with("zlib", level, LIMIT), value) < 16);
}

static void another_format_is_foreign(void)
{
    ASSERT_REFUSED(opened("gzip", ks_span_of("{\"gold\": 1}")), KS_FOREIGN, "not gzip");
    ASSERT_REFUSED(opened("zlib", ks_span_of("{\"gold\": 1}")), KS_FOREIGN, "not zlib");
    ASSERT_REFUSED(opened("gzip", packed("raw", ks_span_of(words))), KS_FOREIGN, "not gzip");
    ASSERT_REFUSED(opened("zlib", fixture_hex("78bb000000010300")), KS_FOREIGN, "dictionary");
}

static void text_that_begins_like_zlib_is_not_claimed(void)
{
    ks_value *document;
    ASSERT_FAILS(ks_context_recognise(fixture_context("{}"), ks_span_of("HKEY is the gate's key"),
                                      &document, &failure),
                 KS_FOREIGN, "no installed plugin");
}

static void a_wrong_option_is_a_mistake(void)
{
    const char *wrong[][2] = {{"'level': 10", "from 0 to 9"}, {"'format': 'zip'", "\"gzip\""}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        ks_slot *slot;
        ks_context *game = fixture_context_for(
            scratch_format("'codec': 'raw', 'filters': [{'plugin': 'deflate', %s}]", wrong[i][0]));
        ASSERT_FAILS(ks_slot_open(game, "save", NULL, &slot, &failure), KS_CONFIG, wrong[i][1]);
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_header_holds_no_time_name_or_platform),
        TEST(gzip_and_zlib_open_under_any_format),
        TEST(the_limit_is_on_the_unpacked_size),
        TEST(the_members_of_a_gzip_file_are_joined_under_one_limit),
        TEST(a_cut_stream_is_damaged),
        TEST(a_stale_tail_is_damage),
        TEST(zeros_are_padding_only_after_a_checksum),
        TEST(a_zeroed_end_does_not_give_a_smaller_save),
        TEST(no_flipped_bit_gives_a_wrong_save_under_a_checksum),
        TEST(another_format_is_foreign),
        TEST(text_that_begins_like_zlib_is_not_claimed),
        TEST(a_wrong_option_is_a_mistake),
    };
    return SUITE_RUN("deflate", tests);
}
