/* ks_context_recognise(): whose a file is, and what is wrong with it. */
#include "support/fixture.h"

#include <string.h>

static ks_span joined(const char *start, size_t size, ks_span file, size_t skipped)
{
    ks_buffer made = {0};
    ks_buffer_append(&made, start, size);
    ks_buffer_append(&made, file.data + skipped, file.size - skipped);
    ks_span kept = ks_value_span(fixture_keep(ks_value_new_bytes(ks_buffer_span(&made))));
    ks_buffer_free(&made);
    return kept;
}

static ks_span stored(const char *keys)
{
    ks_context *context = fixture_context_for(keys);
    ASSERT_OK(ks_context_define(context, "save_key", "swordfish", &failure));
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_encode(fixture_slot(context, "save"), fixture_json("{'gold': 900}"), NULL,
                             KS_AS_STORED, &file, &failure));
    ks_span kept = joined("", 0, ks_buffer_span(&file), 0);
    ks_buffer_free(&file);
    return kept;
}

static const ks_value *recognised(const char *json, uint32_t flags)
{
    ks_value *document;
    ASSERT_OK(ks_context_recognise_with(fixture_context("{}"), ks_span_of(fixture_quote(json)),
                                        flags, &document, &failure));
    return fixture_keep(document);
}

static void assert_refused(ks_span file, ks_status status, const char *cause)
{
    ks_value *document;
    ASSERT_FAILS(ks_context_recognise(fixture_context("{}"), file, &document, &failure), status,
                 cause);
}

static void json_that_no_cartridge_wrote_is_read_whole(void)
{
    static const char *const files[] = {
        "{'schema_version': 1, 'data': {'z': 1, 'a': 2}, 'gold': 7}",
        "{'schema_version': '1.2', 'data': {}}",
        "{'schema_version': 1, 'data': [1]}",
        "{'schema_version': 0, 'data': {}}",
    };
    if (!needs("cartridge json"))
        return;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const ks_value *document = recognised(files[i], 0);
        ASSERT_JSON(ks_object_get(document, "codec"), "'json'");
        ASSERT_JSON(ks_object_get(document, "envelope"), "'cartridge'");
        ASSERT_JSON(ks_object_get(document, "value"), files[i]);
        CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(document, "/warnings/0", ""), "cartridge"));
    }
}

static void a_later_envelope_is_too_new_unless_it_is_read_plainly(void)
{
    static const char file[] = "{'schema_version': 2, 'data': {'gold': 1}, 'more': 1}";
    if (!needs("cartridge json"))
        return;
    assert_refused(ks_span_of(fixture_quote(file)), KS_TOO_NEW, "only 1 is known");
    ASSERT_JSON(ks_object_get(recognised(file, KS_RECOGNISE_PLAIN), "value"), file);
}

static void the_rest_of_an_adventures_record_is_in_meta(void)
{
    if (!needs("adventure"))
        return;
    ks_span record = source_read("tests/frozen/1.0/adventure/saves/record.json");
    ks_span file = joined("{\"thumb\":7,", 11, record, 1);
    ks_value *document;
    ASSERT_OK(ks_context_recognise(fixture_context("{}"), file, &document, &failure));
    ASSERT_JSON(ks_value_get(fixture_keep(document), "/meta/record/thumb"), "7");
}

static void a_mark_with_one_wrong_byte_is_damage(void)
{
    static const char *const slots[][2] = {
        {"'codec': 'json', 'filters': ['frame']", "as frame"},
        {"'codec': 'json', 'filters': ['seal']", "as seal"},
        {"'codec': 'json', 'filters': ['zstd']", "as zstd"},
        {"'codec': 'json', 'filters': ['deflate']", "as deflate"},
        {"'codec': 'cbor'", "as cbor"},
        {"'codec': {'plugin': 'fxsv', 'schema_id': 1, 'version': 1}", "as fxsv"},
    };
    if (!needs("json cbor fxsv frame seal zstd deflate"))
        return;
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        ks_span file = stored(slots[i][0]);
        assert_refused(joined(&(char){(char)(file.data[0] ^ 1)}, 1, file, 1), KS_DAMAGED,
                       slots[i][1]);
    }
}

static void a_mark_that_is_cut_or_was_taken_for_text_says_so(void)
{
    if (!needs("json frame"))
        return;
    ks_span file = stored("'codec': 'json', 'filters': ['frame']");
    for (size_t size = 3; size < 8; size++)
        assert_refused((ks_span){file.data, size}, KS_DAMAGED, "cut short");
    assert_refused(joined("\x89KSF\n\x1a\n", 7, file, 8), KS_DAMAGED, "line ends");
    assert_refused(joined("\x89KSF\r\n\x1a\r\n", 9, file, 8), KS_DAMAGED, "line ends");
    assert_refused(joined("\x89KSF\r\r\n\x1a\r\n", 10, file, 8), KS_DAMAGED, "line ends");
    assert_refused(joined("\xc2\x89", 2, file, 1), KS_DAMAGED, "UTF-8");
    assert_refused(joined("\xef\xbf\xbd", 3, file, 1), KS_DAMAGED, "UTF-8");
    assert_refused(joined("\x89PNG", 4, file, 4), KS_FOREIGN, "no installed plugin");
    assert_refused(joined("\x89PNG\n\x1a\n", 7, file, 8), KS_FOREIGN, "no installed plugin");
}

static void zeros_are_damage_in_any_format(void)
{
    static const char zeros[64];
    ks_span file = ks_span_of("{\"name\": \"Ada Lovelace\", \"gold\": 900}");
    assert_refused((ks_span){zeros, sizeof zeros}, KS_DAMAGED, "every byte of the file is zero");
    assert_refused(joined(zeros, 16, file, 16), KS_DAMAGED, "first 16 bytes are zero");
    assert_refused((ks_span){zeros, 0}, KS_FOREIGN, "empty");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(json_that_no_cartridge_wrote_is_read_whole),
        TEST(a_later_envelope_is_too_new_unless_it_is_read_plainly),
        TEST(the_rest_of_an_adventures_record_is_in_meta),
        TEST(a_mark_with_one_wrong_byte_is_damage),
        TEST(a_mark_that_is_cut_or_was_taken_for_text_says_so),
        TEST(zeros_are_damage_in_any_format),
    };
    return SUITE_RUN("recognise", tests);
}
