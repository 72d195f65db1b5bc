/* The filter, beyond its vectors. */
#include "saves.h"

static ks_slot *behind(const char *prefix, const char *keys)
{
    return slot_with(
        scratch_format("'filters': [{'plugin': 'base64', 'prefix': '%s'}], %s", prefix, keys));
}

static void cut_and_zeroed_text_is_damaged_and_other_text_is_foreign(void)
{
    ks_slot *slot = behind("fxsv1:", "'codec': 'fxsv'");
    ks_span text = encoded(slot, fixture_json("{'g': 12}"), "{}");
    ks_span zeroed = {scratch_alloc(text.size), text.size};
    CU_ASSERT_EQUAL(text.data[text.size - 1], '=');
    /* Padding is optional, so losing the last byte alone loses nothing. */
    for (size_t size = 0; size < text.size - 1; size++)
        ASSERT_FAILS(decode(slot, (ks_span){text.data, size}, NULL), KS_DAMAGED, "");
    ASSERT_CLASS(decode(slot, zeroed, NULL), KS_DAMAGED, "unavailable", "fxsv1:");
    ASSERT_CLASS(decode(slot, ks_span_of("fxin1:S2Vl"), NULL), KS_FOREIGN, "unavailable", "fxsv1:");
}

static void length_is_counted_as_a_browser_counts_it(void)
{
    const char *keys = "'name': 'item', 'codec': 'raw', 'max_bytes': 3";
    scratch_write_text("item", "p:S2V\xe2\x82\xac");
    ASSERT_REJECTED(behind("p:", keys), KS_DAMAGED, "unavailable", "");
    scratch_write_text("item", "p:S2V\xf0\x9f\x92\xbe");
    ASSERT_REJECTED(behind("p:", keys), KS_TOO_LARGE, "too_large", "3 bytes");
}

static void a_typed_limit_applies_to_the_decoded_bytes(void)
{
    ks_slot *slot = behind("fxsv1:", "'codec': {'plugin': 'fxsv', 'max_bytes': 59}");
    ASSERT_OK(ks_slot_set(slot, "/g", ks_value_new_u64(12), &failure));
    CU_ASSERT_EQUAL(scratch_read(SAVE_FILE).size, 6 + 80);
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_REJECTED(behind("fxsv1:", "'codec': {'plugin': 'fxsv', 'max_bytes': 58}"), KS_TOO_LARGE,
                    "too_large", "58 bytes");
}

static void an_empty_save_is_written_only_without_a_prefix(void)
{
    const ks_value *empty = fixture_json("{'$bytes': ''}");
    ASSERT_CLASS(ks_slot_commit(behind("p:", "'codec': 'raw'"), empty, &failure), KS_INVALID,
                 "unavailable", "empty");
    ks_slot *slot = slot_with("'codec': 'raw', 'filters': ['base64']");
    ASSERT_OK(ks_slot_commit(slot, empty, &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
}

static void an_unknown_file_is_recognised_behind_any_prefix(void)
{
    static const char *const prefixes[] = {
        "",
        "fxsv1:",
        "my game, v2: ",
        "data:application/octet-stream;base64,",
        "save",
        "v2",
        "sauvegard\xc3\xa9",
        "game.v1=",
        "SAVE ",
        "FXSV1:",
        "{save}",
    };
    const ks_value *value = fixture_json("{'gold': 12}");
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        ks_span text = encoded(behind(prefixes[i], "'codec': 'fxsv'"), value, "{}");
        ks_value *document;
        ASSERT_OK(ks_context_recognise(fixture_context("{}"), text, &document, &failure));
        ASSERT_VALUE(ks_object_get(fixture_keep(document), "value"), value);
        ASSERT_JSON(ks_object_get(document, "filters"), "['base64']");
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(cut_and_zeroed_text_is_damaged_and_other_text_is_foreign),
        TEST(length_is_counted_as_a_browser_counts_it),
        TEST(a_typed_limit_applies_to_the_decoded_bytes),
        TEST(an_empty_save_is_written_only_without_a_prefix),
        TEST(an_unknown_file_is_recognised_behind_any_prefix),
    };
    return SUITE_RUN("base64", tests);
}
