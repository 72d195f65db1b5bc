/* Whoever lacks the key can rewrite the frame around a seal, and must gain nothing by it. */
#include "harm.h"

#include "portable/endian.h"

#include <sodium.h>
#include <string.h>

#define KEY "swordfish"
#define FRAMED "'filters': ['seal', 'frame']"
#define NO_SCHEMA "'history': 1"
#define TIMES_100(at, more)                                                                        \
    "'schema': {'plugin': 'rules', 'version': 2, " more                                            \
    " 'migrations': [{'to': 2, 'do': [{'convert': '" at "', 'multiply': 100}]}]}"
#define ARRAY_RULES TIMES_100("/0", "'unversioned': 1,")

enum { FORMAT_AT = 8, KEY_ID_AT = 36, CHECKSUM_AT = 52, BODY_AT = 68, TAG_SIZE = 16 };

static ks_slot *game(const char *filters, const char *more)
{
    ks_context *context =
        fixture_context_for(scratch_format("'codec': 'json', %s, %s", filters, more));
    ASSERT_OK(ks_context_define(context, "save_key", KEY, &failure));
    return fixture_slot(context, "save");
}

static void save(ks_slot *slot, const char *json)
{
    ASSERT_OK(ks_slot_commit(slot, fixture_json(json), &failure));
}

/* The seal inside the stored frame. */
static ks_span stored_seal(void)
{
    ks_span frame = scratch_read("save.json");
    size_t head = 40 + (size_t)load_le(frame.data + 12, 4);
    return (ks_span){frame.data + head, frame.size - head};
}

static uint64_t format_of(ks_span seal)
{
    return load_le(seal.data + FORMAT_AT, 4);
}

static void store_in_frame(const char *header, ks_span seal)
{
    scratch_write("save.json", forge_frame(1, fixture_quote(header), seal));
}

/* A seal made by the documented layout alone, with a nonce of zeros. */
static ks_span seal_of(uint32_t format, ks_span plain)
{
    size_t size = BODY_AT + plain.size + TAG_SIZE;
    uint8_t *seal = scratch_alloc(size), hashed[KEY_ID_AT + sizeof KEY - 1], derived[48];
    snprintf((char *)seal, 9, "\x89SEL\r\n\x1a\n");
    store_le(seal + FORMAT_AT, 4, format);
    memcpy(hashed, seal, KEY_ID_AT);
    memcpy(hashed + KEY_ID_AT, KEY, sizeof KEY - 1);
    crypto_generichash(derived, sizeof derived, hashed, sizeof hashed, NULL, 0);
    memcpy(seal + KEY_ID_AT, derived + 32, 16);
    crypto_generichash(seal + CHECKSUM_AT, 16, seal, CHECKSUM_AT, NULL, 0);
    crypto_aead_xchacha20poly1305_ietf_encrypt(seal + BODY_AT, NULL, (const uint8_t *)plain.data,
                                               plain.size, seal, BODY_AT, NULL, seal + 12, derived);
    return (ks_span){(const char *)seal, size};
}

static void editing_or_stripping_the_frames_version_replays_no_migration(void)
{
    static const char *const headers[] = {
        "{'version': 1}", "{}", "{'version': 3}", "{'version': 'two'}", "{'version': null}",
    };
    save(game(FRAMED, ARRAY_RULES), "[5]");
    ks_span seal = stored_seal();
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        store_in_frame(headers[i], seal);
        ks_slot *slot = game(FRAMED, ARRAY_RULES);
        ASSERT_JSON(ks_slot_value(slot), "[5]");
        ASSERT_JSON(ks_slot_changes(slot), "[]");
    }
}

static void adding_a_version_skips_no_migration_of_an_unversioned_save(void)
{
    save(game(FRAMED, NO_SCHEMA), "[5]");
    store_in_frame("{'version': 2}", stored_seal());
    ASSERT_JSON(ks_slot_value(game(FRAMED, ARRAY_RULES)), "[500]");
    ASSERT_JSON(ks_slot_value(game(FRAMED, TIMES_100("/0", ""))), "[500]");
}

static void an_object_is_no_more_steered_than_an_array(void)
{
    const char *rules = TIMES_100("/gold", "'unversioned': 1,");
    save(game(FRAMED, NO_SCHEMA), "{'gold': 5}");
    store_in_frame("{'version': 2}", stored_seal());
    ks_slot *slot = game(FRAMED, rules);
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 500, '$version': 2}");

    ASSERT_OK(ks_slot_migrate(slot, &failure));
    store_in_frame("{'version': 3}", stored_seal());
    ASSERT_JSON(ks_slot_value(game(FRAMED, rules)), "{'gold': 500, '$version': 2}");
}

static void the_generation_time_and_schema_id_are_the_sealed_ones(void)
{
    ks_slot *slot = game(FRAMED, NO_SCHEMA);
    save(slot, "1");
    save(slot, "2");
    store_in_frame("{'generation': 18446744073709551615, 'time': 1, 'schema_id': 7}",
                   stored_seal());

    ks_slot *again = game(FRAMED, NO_SCHEMA);
    CU_ASSERT_EQUAL(ks_slot_generation(again), 2);
    ASSERT_VALUE(ks_object_get(ks_slot_meta(again), "time"),
                 ks_object_get(ks_slot_meta(slot), "time"));
    CU_ASSERT_PTR_NULL(ks_object_get(ks_slot_meta(again), "schema_id"));
    save(again, "3");
    CU_ASSERT_EQUAL(ks_slot_generation(again), 3);
}

static void a_schema_id_cannot_be_stripped(void)
{
    ks_slot *slot = game(FRAMED, NO_SCHEMA);
    ASSERT_OK(ks_slot_set_meta(slot, "/schema_id", ks_value_new_i64(7), &failure));
    save(slot, "1");
    store_in_frame("{}", stored_seal());
    ASSERT_JSON(ks_object_get(ks_slot_meta(game(FRAMED, NO_SCHEMA)), "schema_id"), "7");
}

static void cutting_off_the_frame_does_not_pass_for_an_unversioned_former_save(void)
{
    const char *more = ARRAY_RULES ", 'formerly': [{'filters': ['seal']}]";
    save(game("'filters': ['seal']", NO_SCHEMA), "[5]");
    ks_slot *slot = game(FRAMED, more);
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "[500]");

    scratch_write("save.json", stored_seal());
    ASSERT_REFUSED(game(FRAMED, more), KS_FOREIGN, "");
}

static void a_frame_inside_the_seal_keeps_its_version_and_cannot_be_shadowed(void)
{
    const char *inside = "'filters': ['frame', 'seal']";
    save(game(inside, ARRAY_RULES), "[5]");
    ks_slot *slot = game(inside, ARRAY_RULES);
    ASSERT_JSON(ks_slot_value(slot), "[5]");
    ASSERT_JSON(ks_slot_changes(slot), "[]");

    const char *both = "'filters': ['frame', 'seal', 'frame']";
    ASSERT_OK(ks_slot_remove(slot, &failure));
    save(game(both, NO_SCHEMA), "[5]");
    store_in_frame("{'version': 2}", stored_seal());
    ASSERT_JSON(ks_slot_value(game(both, ARRAY_RULES)), "[500]");
}

static void the_format_cannot_be_lowered_without_the_key(void)
{
    save(game(FRAMED, ARRAY_RULES), "[5]");
    ks_span seal = stored_seal();
    CU_ASSERT_EQUAL(format_of(seal), 2);
    uint8_t *forged = memcpy(scratch_alloc(seal.size), seal.data, seal.size);
    store_le(forged + FORMAT_AT, 4, 1);
    crypto_generichash(forged + CHECKSUM_AT, 16, forged, CHECKSUM_AT, NULL, 0);
    store_in_frame("{'version': 1}", (ks_span){(const char *)forged, seal.size});
    ASSERT_REFUSED(game(FRAMED, ARRAY_RULES), KS_FOREIGN, "another key");

    store_in_frame("{}", seal_of(3, ks_span_of("[5]")));
    ASSERT_REFUSED(game(FRAMED, ARRAY_RULES), KS_TOO_NEW, "format 3");
}

static void a_seal_with_no_frame_stays_format_1(void)
{
    save(game("'filters': ['seal']", NO_SCHEMA), "[5]");
    CU_ASSERT_EQUAL(format_of(scratch_read("save.json")), 1);
    ASSERT_JSON(ks_slot_changes(game("'filters': ['seal']", NO_SCHEMA)), "[]");
}

static void format_1_in_a_frame_opens_and_migrating_seals_its_meta(void)
{
    store_in_frame("{'version': 2, 'generation': 8, 'time': 99}", seal_of(1, ks_span_of("[5]")));
    ks_slot *slot = game(FRAMED, ARRAY_RULES);
    ASSERT_JSON(ks_slot_value(slot), "[5]");
    ASSERT_OK(ks_slot_migrate(slot, &failure));

    store_in_frame("{'version': 1}", stored_seal());
    slot = game(FRAMED, ARRAY_RULES);
    ASSERT_JSON(ks_slot_value(slot), "[5]");
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "time"), "99");
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 9);
}

static void oldest_format_2_neither_reads_nor_writes_format_1(void)
{
    const char *strict = "'filters': [{'plugin': 'seal', 'oldest_format': 2}]";
    save(game(strict, NO_SCHEMA), "[5]");
    CU_ASSERT_EQUAL(format_of(scratch_read("save.json")), 2);
    ASSERT_JSON(ks_slot_value(game(strict, NO_SCHEMA)), "[5]");

    scratch_write("save.json", seal_of(1, ks_span_of("[5]")));
    ASSERT_REFUSED(game(strict, NO_SCHEMA), KS_INVALID, "oldest_format");

    ks_slot *slot;
    ks_context *wrong =
        fixture_context_for("'codec': 'json', 'filters': [{'plugin': 'seal', 'oldest_format': 3}]");
    ASSERT_FAILS(ks_slot_open(wrong, "save", NULL, &slot, &failure), KS_CONFIG, "1 or 2");
}

static void the_trailer_is_as_documented_and_a_malformed_one_is_damage(void)
{
    store_in_frame("{}", seal_of(2, (ks_span){"[5]{\"version\":2}\x0d\0\0\0", 20}));
    ASSERT_JSON(ks_slot_value(game(FRAMED, ARRAY_RULES)), "[5]");

    static const ks_span malformed[] = {
        {"", 0}, {"[5]", 3}, {"[5]\0\0\0\0", 7}, {"[5]\4\0\0\0", 7}, {"[5][]\2\0\0\0", 9},
    };
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        store_in_frame("{}", seal_of(2, malformed[i]));
        ASSERT_REFUSED(game(FRAMED, ARRAY_RULES), KS_DAMAGED, "sealed meta");
    }
}

static void the_trailer_does_not_count_against_max_bytes_and_has_its_own_limit(void)
{
    ks_slot *slot = game(FRAMED, "'max_bytes': 5");
    save(slot, "1234");
    ASSERT_JSON(ks_slot_value(game(FRAMED, "'max_bytes': 5")), "1234");
    ASSERT_REFUSED(game(FRAMED, "'max_bytes': 4"), KS_TOO_LARGE, "the limit is 4");

    ks_value *long_text = ks_value_new_text(scratch_format("%5000d", 1));
    ASSERT_OK(ks_slot_set_meta(slot, "/version", long_text, &failure));
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("1"), &failure), KS_TOO_LARGE, "meta");
}

static void every_cut_and_flipped_bit_of_format_2_is_damage(void)
{
    ks_slot *slot = game("'filters': ['frame', 'seal']", NO_SCHEMA);
    CU_ASSERT_EQUAL(harm_everywhere(slot, fixture_json("[5]")), 0);
}

static void a_framed_seal_is_shown_with_no_manifest(void)
{
    save(game(FRAMED, ARRAY_RULES), "[5]");
    store_in_frame("{'version': 1}", stored_seal());
    ks_context *context = fixture_context("{}");
    ks_value *document;
    ASSERT_OK(ks_context_define(context, "save_key", KEY, &failure));
    ASSERT_OK(ks_context_recognise(context, scratch_read("save.json"), &document, &failure));
    ASSERT_JSON(ks_value_get(fixture_keep(document), "/meta/version"), "2");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(editing_or_stripping_the_frames_version_replays_no_migration),
        TEST(adding_a_version_skips_no_migration_of_an_unversioned_save),
        TEST(an_object_is_no_more_steered_than_an_array),
        TEST(the_generation_time_and_schema_id_are_the_sealed_ones),
        TEST(a_schema_id_cannot_be_stripped),
        TEST(cutting_off_the_frame_does_not_pass_for_an_unversioned_former_save),
        TEST(a_frame_inside_the_seal_keeps_its_version_and_cannot_be_shadowed),
        TEST(the_format_cannot_be_lowered_without_the_key),
        TEST(a_seal_with_no_frame_stays_format_1),
        TEST(format_1_in_a_frame_opens_and_migrating_seals_its_meta),
        TEST(oldest_format_2_neither_reads_nor_writes_format_1),
        TEST(the_trailer_is_as_documented_and_a_malformed_one_is_damage),
        TEST(the_trailer_does_not_count_against_max_bytes_and_has_its_own_limit),
        TEST(every_cut_and_flipped_bit_of_format_2_is_damage),
        TEST(a_framed_seal_is_shown_with_no_manifest),
    };
    return SUITE_RUN("sealed meta", tests);
}
