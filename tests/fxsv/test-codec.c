/* The container, with no schema. */
#include "saves.h"

#include <keepsake/text.h>

#include <math.h>
#include <string.h>

enum { MAX_FILE = 8388608, MAX_TEXT = 65536, OVERHEAD_OF_ONE_FIELD = 51 };

static const char *const header = "{'schema_id': 7, 'version': 3, 'generation': 41}";

static const ks_value *every_tag(void)
{
    return fixture_json("{'alive': true, 'gold': 18446744073709551615, 'debt': -42, 'speed': 3.25,"
                        " 'hero': 'Zo\\u00eb', 'map': {'$bytes': 'AAH+/w=='}}");
}

static ks_span sound_file(void)
{
    return encoded(untyped_slot(), every_tag(), header);
}

static ks_status encode_field(ks_slot *slot, const char *key, ks_value *item)
{
    ks_value *object = ks_value_new_members(&(ks_member){key, item}, 1);
    ks_buffer bytes = {0};
    ks_status status = ks_slot_encode(slot, object, NULL, 0, &bytes, &failure);
    ks_buffer_free(&bytes);
    ks_value_release(object);
    return status;
}

static ks_span zeros(size_t size)
{
    return (ks_span){scratch_alloc(size), size};
}

static void a_save_cut_at_any_byte_is_damaged(void)
{
    ks_slot *slot = untyped_slot();
    ks_span file = sound_file();
    for (size_t size = 0; size < file.size; size++) {
        ks_span cut = {file.data, size};
        ASSERT_CLASS(decode(slot, cut, NULL), KS_DAMAGED, size < 44 ? "capacity" : "invalid_data",
                     "offset");
    }
}

static void a_save_with_any_bit_flipped_is_damaged(void)
{
    ks_slot *slot = untyped_slot();
    ks_span file = sound_file();
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        char *flipped = copy_of(file);
        flipped[bit / 8] = (char)(flipped[bit / 8] ^ 1 << bit % 8);
        ASSERT_CLASS(decode(slot, (ks_span){flipped, file.size}, NULL), KS_DAMAGED,
                     bit < 64 ? "unsupported_version" : "invalid_data", "offset");
    }
}

static void an_edit_behind_a_good_checksum_is_refused_or_kept_exactly(void)
{
    ks_slot *slot = untyped_slot();
    ks_span file = sound_file();
    size_t loaded = 0, bits = 8 * (file.size - 8);
    for (size_t bit = 0; bit < bits; bit++) {
        char *edited = copy_of(file);
        edited[bit / 8] = (char)(edited[bit / 8] ^ 1 << bit % 8);
        ks_span resealed = reseal(edited, file.size);
        const ks_value *document;
        if (decode(slot, resealed, &document) != KS_OK)
            continue;
        const char *meta = fixture_show(ks_object_get(document, "meta"));
        ASSERT_BYTES(encoded(slot, ks_object_get(document, "value"), meta), resealed);
        loaded++;
    }
    CU_ASSERT(loaded > 0 && loaded < bits);
}

static void zeroed_foreign_and_later_files_are_told_apart(void)
{
    ks_slot *slot = untyped_slot();
    ks_span file = sound_file();
    ks_span json = ks_span_of("{\"long\": \"enough to be taken for an FXSV header\"}");
    char *later = copy_of(file);
    later[7] = '2';

    ASSERT_CLASS(decode(slot, zeros(175), NULL), KS_DAMAGED, "unsupported_version", "offset 0");
    ASSERT_CLASS(decode(slot, json, NULL), KS_FOREIGN, "unsupported_version", "FXSV0001");
    ASSERT_CLASS(decode(slot, ks_span_of("{}"), NULL), KS_FOREIGN, "capacity", "44 bytes");
    ASSERT_CLASS(decode(slot, reseal(later, file.size), NULL), KS_TOO_NEW, "unsupported_version",
                 "FXSV0002");
}

static void a_bad_field_is_named_with_its_offset(void)
{
    ks_span file = sound_file();
    char *edited = copy_of(file);
    edited[47] = 2;
    ASSERT_CLASS(decode(untyped_slot(), reseal(edited, file.size), NULL), KS_DAMAGED,
                 "invalid_data", "offset 36: the field \"alive\"");
}

static void an_untyped_slot_keeps_the_header_and_every_field(void)
{
    scratch_write(SAVE_FILE, sound_file());
    ks_slot *slot = untyped_slot();
    ASSERT_OK(ks_slot_set(slot, "/alive", ks_value_new_bool(false), &failure));

    ks_value *expected = ks_value_retain(every_tag());
    ASSERT_OK(ks_value_set_bool(&expected, "/alive", false, &failure));
    ASSERT_BYTES(
        scratch_read(SAVE_FILE),
        encoded(slot, fixture_keep(expected), "{'schema_id': 7, 'version': 3, 'generation': 42}"));
}

static void a_reset_keeps_the_type_of_an_untyped_slot(void)
{
    scratch_write(SAVE_FILE, sound_file());
    ks_slot *slot = untyped_slot();
    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    ASSERT_BYTES(
        scratch_read(SAVE_FILE),
        encoded(slot, fixture_json("{}"), "{'schema_id': 7, 'version': 3, 'generation': 1}"));
}

static void a_new_untyped_save_has_an_id_of_its_own(void)
{
    ASSERT_OK(ks_slot_commit(untyped_slot(), every_tag(), &failure));
    ks_span head = {scratch_read(SAVE_FILE).data, 17};
    ASSERT_BYTES(head, ks_span_of("FXSV0001EKASPEEK\1"));
}

static void a_change_of_tag_alone_is_written(void)
{
    ks_slot *slot = untyped_slot();
    ASSERT_OK(ks_slot_set(slot, "/n", ks_value_new_i64(5), &failure));
    ASSERT_OK(ks_slot_set(slot, "/n", ks_value_new_u64(5), &failure));
    CU_ASSERT_EQUAL(ks_value_kind(ks_value_get(ks_slot_value(untyped_slot()), "/n")), KS_KIND_U64);
}

static ks_slot *slot_with_options(const char *options)
{
    return slot_with(scratch_format("'codec': {'plugin': 'fxsv', %s}", options));
}

static void options_declare_a_type(void)
{
    scratch_write(SAVE_FILE, sound_file());
    ASSERT_REJECTED(slot_with_options("'schema_id': 8, 'version': 2"), KS_FOREIGN, "wrong_schema",
                    "0x0000000000000007");
    ASSERT_REJECTED(slot_with_options("'schema_id': 7, 'version': 2"), KS_TOO_NEW,
                    "unsupported_version", "version 3");
    ASSERT_REJECTED(slot_with_options("'max_bytes': 100"), KS_TOO_LARGE, "too_large", "");
    ASSERT_CLASS(decode(slot_with_options("'max_bytes': 100"), sound_file(), NULL), KS_TOO_LARGE,
                 "capacity", "");

    ks_slot *slot = slot_with_options("'schema_id': '0x7', 'version': 4");
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "version"), "3");
    ASSERT_OK(ks_slot_commit(slot, every_tag(), &failure));
    ASSERT_BYTES(
        scratch_read(SAVE_FILE),
        encoded(untyped_slot(), every_tag(), "{'schema_id': 7, 'version': 4, 'generation': 42}"));
}

static void options_out_of_range_are_named(void)
{
    static const char *const wrong[][2] = {
        {"schema_id", "0"},        {"schema_id", "'7'"},
        {"schema_id", "'0x'"},     {"schema_id", "'0x10000000000000000'"},
        {"schema_id", "-1"},       {"version", "0"},
        {"version", "4294967296"}, {"max_bytes", "43"},
        {"max_bytes", "8388609"},
    };
    ks_context *context = fixture_context_for("'codec': 'fxsv'");
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        const char *overrides = scratch_format("{'codec': {'%s': %s}}", wrong[i][0], wrong[i][1]);
        ks_slot_options options = {sizeof options, .overrides = fixture_json(overrides)};
        ks_slot *slot;
        ASSERT_FAILS(ks_slot_open(context, "save", &options, &slot, &failure), KS_CONFIG,
                     wrong[i][0]);
    }
}

static void what_fxsv_cannot_hold_is_refused_by_place(void)
{
    ks_slot *slot = untyped_slot();
    const char *long_key = scratch_format("%065d", 0);
    const struct {
        const char *key;
        ks_value *item;
        const char *words;
    } cases[] = {
        {"bag", ks_value_new_array(), "/bag: FXSV cannot hold a nested"},
        {"hero", ks_value_new_object(), "/hero: FXSV cannot hold a nested"},
        {"pet", ks_value_new_null(), "/pet: FXSV cannot hold null"},
        {"speed", ks_value_new_f64(NAN), "/speed"},
        {"speed", ks_value_new_f64(-INFINITY), "/speed"},
        {"name", ks_value_new_text("caf\xe9"), "/name: FXSV cannot hold text"},
        {"Gold", ks_value_new_u64(1), "/Gold: FXSV cannot hold a key"},
        {"a/b", ks_value_new_u64(1), "/a~1b"},
        {"", ks_value_new_u64(1), "/: FXSV cannot hold a key"},
        {long_key, ks_value_new_u64(1), long_key},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_CLASS(encode_field(slot, cases[i].key, cases[i].item), KS_INVALID, "invalid_data",
                     cases[i].words);
    ASSERT_CLASS(ks_slot_commit(slot, fixture_json("[]"), &failure), KS_INVALID, "invalid_data",
                 "object");
    CU_ASSERT_PTR_NULL(scratch_read(SAVE_FILE).data);
}

static void a_129th_field_is_refused(void)
{
    ks_value *fields = NULL;
    for (int i = 0; i < 128; i++)
        ASSERT_OK(ks_value_set_i64(&fields, scratch_format("/f%d", i), i, &failure));
    ks_slot *slot = untyped_slot();
    ASSERT_OK(ks_slot_commit(slot, fixture_keep(fields), &failure));
    ASSERT_CLASS(ks_slot_set(slot, "/extra", ks_value_new_bool(true), &failure), KS_TOO_LARGE,
                 "capacity", "/extra");
    ASSERT_CLASS(ks_slot_set(slot, "/extra", ks_value_new_text("\xff"), &failure), KS_INVALID,
                 "invalid_data", "/extra");
    ASSERT_VALUE(ks_slot_value(untyped_slot()), fields);
}

static void sizes_are_held_up_to_their_limits(void)
{
    ks_slot *slot = untyped_slot();
    const char *data = zeros(MAX_FILE + 1).data;
    ks_span text = {data, MAX_TEXT}, bytes = {data, MAX_FILE - OVERHEAD_OF_ONE_FIELD};
    ASSERT_OK(encode_field(slot, "t", ks_value_new_text_span(text)));
    ASSERT_OK(encode_field(slot, "b", ks_value_new_bytes(bytes)));
    text.size++;
    bytes.size++;
    ASSERT_CLASS(encode_field(slot, "t", ks_value_new_text_span(text)), KS_TOO_LARGE,
                 "invalid_data", "/t");
    ASSERT_CLASS(encode_field(slot, "b", ks_value_new_bytes(bytes)), KS_TOO_LARGE, "capacity",
                 "/b");
    bytes.size = MAX_FILE - 43;
    ASSERT_CLASS(encode_field(slot, "b", ks_value_new_bytes(bytes)), KS_TOO_LARGE, "invalid_data",
                 "/b");
    ASSERT_CLASS(decode(slot, (ks_span){data, MAX_FILE + 1}, NULL), KS_TOO_LARGE, "capacity", "");
}

/* The codec has a UTF-8 check of its own. Every lead byte meets both sides of every boundary. */
static void text_is_judged_as_the_library_judges_it(void)
{
    static const char seconds[] = "\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0";
    static const char *const tails[] = {"", "\x80", "\xbf\x80", "\x80\xbf", "\x7f", "\x80\xc0"};
    ks_slot *slot = untyped_slot();
    for (int lead = 1; lead < 256; lead++) {
        for (const char *second = seconds; *second; second++) {
            for (size_t i = 0; i < sizeof tails / sizeof *tails; i++) {
                const char *text = scratch_format("%c%c%s", lead, *second, tails[i]);
                bool valid = ks_utf8_check(ks_span_of(text)) == strlen(text);
                CU_ASSERT_EQUAL(encode_field(slot, "t", ks_value_new_text(text)) == KS_OK, valid);
            }
        }
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_save_cut_at_any_byte_is_damaged),
        TEST(a_save_with_any_bit_flipped_is_damaged),
        TEST(an_edit_behind_a_good_checksum_is_refused_or_kept_exactly),
        TEST(zeroed_foreign_and_later_files_are_told_apart),
        TEST(a_bad_field_is_named_with_its_offset),
        TEST(an_untyped_slot_keeps_the_header_and_every_field),
        TEST(a_reset_keeps_the_type_of_an_untyped_slot),
        TEST(a_new_untyped_save_has_an_id_of_its_own),
        TEST(a_change_of_tag_alone_is_written),
        TEST(options_declare_a_type),
        TEST(options_out_of_range_are_named),
        TEST(what_fxsv_cannot_hold_is_refused_by_place),
        TEST(a_129th_field_is_refused),
        TEST(sizes_are_held_up_to_their_limits),
        TEST(text_is_judged_as_the_library_judges_it),
    };
    return SUITE_RUN("fxsv codec", tests);
}
