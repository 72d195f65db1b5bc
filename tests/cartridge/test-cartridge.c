/* The cartridge codec, through a slot on real files. */
#include "support/fixture.h"

#include <math.h>
#include <string.h>

#define EMPTY_SAVE "{\n  \"schema_version\": 1,\n  \"data\": {}\n}\n"
#define CORRUPT "CARTRIDGE SAVE IS CORRUPT"
#define UNSUPPORTED "UNSUPPORTED CARTRIDGE SAVE"

static ks_slot *open_save(void)
{
    return fixture_slot(fixture_context_for("'codec': 'cartridge', 'create': true"), "save");
}

static ks_slot *open_holding(const char *json)
{
    scratch_write_text("save.sav", fixture_quote(json));
    return open_save();
}

static ks_status set_key(ks_slot *slot, ks_span key, ks_span json)
{
    ks_value *item;
    ASSERT_OK(ks_json_read(json, NULL, &item, NULL, &failure));
    ks_buffer pointer = {0};
    ks_pointer_append(&pointer, key);
    ks_status status = ks_slot_set(slot, ks_buffer_text(&pointer), item, &failure);
    ks_buffer_free(&pointer);
    return status;
}

static ks_span span_at(const ks_value *value, const char *key)
{
    return ks_value_span(ks_object_get(value, key));
}

static void run_vector(const ks_value *vector)
{
    const char *hex = ks_value_get_text(vector, "/file_hex", NULL);
    ks_span before = hex ? fixture_hex(hex) : span_at(vector, "file");
    if (before.data)
        scratch_write("save.sav", before);
    const ks_value *departure = ks_object_get(vector, "keepsake");
    const ks_value *expected = departure ? departure : ks_object_get(vector, "expect");
    const char *error = ks_value_get_text(expected, "/error", NULL);

    ks_slot *slot = open_save();
    ASSERT_TEXT(ks_error_reason(ks_slot_problem(slot)), error);
    ks_status status = set_key(slot, span_at(vector, "set_key"), span_at(vector, "set_json"));
    CU_ASSERT_EQUAL(status, error ? KS_PROTECTED : KS_OK);
    ASSERT_TEXT(ks_error_reason(failure), error);
    ASSERT_BYTES(scratch_read("save.sav"), error ? before : span_at(expected, "file"));
}

static void every_envelope_vector_holds_byte_for_byte(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("cartridge/envelope.jsonl", run_vector), 64);
}

static void opening_creates_the_empty_save_but_leaves_a_blank_one(void)
{
    ASSERT_JSON(ks_slot_value(open_save()), "{}");
    ASSERT_TEXT(scratch_read("save.sav").data, EMPTY_SAVE);

    ASSERT_OK(ks_history_purge(open_save(), &failure));
    CU_ASSERT_PTR_NULL(ks_slot_problem(open_holding("\xEF\xBB\xBF\r\n")));
    ASSERT_TEXT(scratch_read("save.sav").data, "\xEF\xBB\xBF\r\n");
}

static void damaged_foreign_and_newer_saves_are_told_apart(void)
{
    static const struct {
        const char *file;
        ks_status status;
        const char *reason, *words;
    } cases[] = {
        {"{'schema_version': 1,\n 'data': {,}}", KS_DAMAGED, CORRUPT, "line 2, column 11"},
        {"{'schema_version': -0}", KS_DAMAGED, CORRUPT, "/schema_version must be digits"},
        {"{'schema_version': 1e0}", KS_DAMAGED, CORRUPT, "/schema_version must be digits"},
        {"{'data': {}}", KS_DAMAGED, CORRUPT, "/schema_version is missing"},
        {"{'schema_version': 2, 'data': {}, 'd\\u0061ta': {}}", KS_DAMAGED, CORRUPT,
         "/data is repeated"},
        {"{'level': 3}", KS_FOREIGN, CORRUPT, "no cartridge save"},
        {"{'schema_version': 0}", KS_FOREIGN, UNSUPPORTED, "is 0"},
        {"{'schema_version': 2}", KS_TOO_NEW, UNSUPPORTED, "is 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ks_slot *slot = open_holding(cases[i].file);
        ASSERT_REFUSED(slot, cases[i].status, cases[i].words);
        ASSERT_TEXT(ks_error_reason(ks_slot_problem(slot)), cases[i].reason);
    }
}

static void a_folder_in_place_of_the_save_could_not_be_read(void)
{
    scratch_mkdir("save.sav");
    ASSERT_TEXT(ks_error_reason(ks_slot_problem(open_save())), "COULD NOT READ CARTRIDGE SAVE");
}

static ks_status refuse(void *user, const ks_value *value, ks_error **err)
{
    return ks_error_set(err, KS_INVALID, NULL, "/quiz.progress is no object");
}

static void data_that_its_owner_refuses_is_unreadable(void)
{
    ASSERT_FAILS(ks_slot_set_check(open_holding(EMPTY_SAVE), refuse, NULL, &failure), KS_INVALID,
                 "/quiz.progress");
    ASSERT_TEXT(ks_error_reason(failure), "CARTRIDGE SAVE DATA IS UNREADABLE");
}

static void a_conflict_could_not_be_written(void)
{
    ks_slot *slot = open_save();
    ASSERT_OK(ks_slot_set(open_save(), "/a", ks_value_new_i64(1), &failure));
    CU_ASSERT_EQUAL(ks_slot_commit(slot, fixture_json("{'b': 2}"), &failure), KS_CONFLICT);
    ASSERT_TEXT(ks_error_reason(failure), "COULD NOT WRITE CARTRIDGE SAVE");
}

static ks_value *nested(int depth)
{
    return depth ? ks_value_new_items((ks_value *[]){nested(depth - 1)}, 1) : ks_value_new_null();
}

static void assert_unserializable(const char *pointer, ks_value *item, ks_status status,
                                  const char *words)
{
    ASSERT_FAILS(ks_slot_set(open_save(), pointer, item, &failure), status, words);
    ASSERT_TEXT(ks_error_reason(failure), "COULD NOT SERIALIZE CARTRIDGE SAVE");
    ASSERT_TEXT(scratch_read("save.sav").data, EMPTY_SAVE);
}

static void what_would_not_load_could_not_be_serialized(void)
{
    assert_unserializable("/hero/x", ks_value_new_f64(NAN), KS_INVALID, "/hero/x");
    assert_unserializable("/best", ks_value_new_f64(INFINITY), KS_INVALID, "/best");
    assert_unserializable("/icon", ks_value_new_bytes(ks_span_of("x")), KS_INVALID, "/icon");
    assert_unserializable("/name", ks_value_new_text("caf\xE9"), KS_INVALID, "/name");
    assert_unserializable("", ks_value_new_array(), KS_INVALID, "must be an object");
    assert_unserializable("/deep", nested(126), KS_TOO_LARGE, "/deep/0");
    ASSERT_OK(ks_slot_set(open_save(), "/deep", nested(125), &failure));
    CU_ASSERT_EQUAL(ks_slot_state(open_save()), KS_STATE_LOADED);
}

static void unknown_members_are_in_meta_and_outlive_every_write(void)
{
    ks_slot *slot = open_holding(
        "{'z': {'b': 1, 'a': 2}, 'schema_version': 1, 'data\\u0000': 1, 'data\\u0000': 0}");
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "cartridge"),
                "{'z': {'b': 1, 'a': 2}, 'data\\u0000': 0}");
    ASSERT_OK(ks_slot_set(slot, "/k", ks_value_new_i64(1), &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{}"), &failure));
    ASSERT_TEXT(scratch_read("save.sav").data,
                fixture_quote("{\n  'schema_version': 1,\n  'data': {},\n  'data\\u0000': 0,\n"
                              "  'z': {\n    'a': 2,\n    'b': 1\n  }\n}\n"));
}

static void meta_cannot_replace_the_envelope(void)
{
    ks_slot *slot = open_save();
    ASSERT_OK(ks_slot_set_meta(slot, "/cartridge/schema_version", ks_value_new_i64(2), &failure));
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_INVALID, "/cartridge");
}

static void a_repeated_key_warns(void)
{
    ks_slot *slot = open_holding("{'schema_version': 1, 'data': {'data': 1, 'data': 2}}");
    ASSERT_JSON(ks_slot_value(slot), "{'data': 2}");
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(warnings, "/0", ""), "/data/data is repeated"));
}

static void what_the_json_codec_forgives_is_still_corrupt(void)
{
    static const char *const data[] = {"{'a': 1e99999}", "{'a': NaN}", "{'a': '\\ud83d'}",
                                       "{'a': 1,}",      "{/**/}",     "{7: 1}"};
    for (size_t i = 0; i < sizeof data / sizeof *data; i++)
        ASSERT_REFUSED(open_holding(scratch_format("{'schema_version': 1, 'data': %s}", data[i])),
                       KS_DAMAGED, "line 1");
}

static bool loads(ks_slot *slot, ks_span bytes)
{
    ks_value *document;
    ks_status status = ks_slot_decode(slot, bytes, KS_AS_STORED, &document, &failure);
    if (status != KS_OK)
        ASSERT_TEXT(ks_error_reason(failure), status == KS_DAMAGED ? CORRUPT : UNSUPPORTED);
    ks_value_release(document);
    return status == KS_OK;
}

static void a_save_cut_or_flipped_anywhere_loads_or_gives_the_games_reason(void)
{
    char save[] = "{\"schema_version\": 1, \"data\": {\"a\": [1.5, \"é\"], \"b\": null}}";
    ks_slot *slot = open_save();
    for (size_t at = 0; at < sizeof save - 1; at++) {
        CU_ASSERT(at == 0 || !loads(slot, (ks_span){save, at}));
        for (unsigned flip = 1; flip <= 0x80; flip *= 2) {
            ((unsigned char *)save)[at] ^= flip;
            bool in_header = at < strlen("{\"schema_version\": 1,");
            CU_ASSERT(!loads(slot, (ks_span){save, sizeof save - 1}) || !in_header);
            ((unsigned char *)save)[at] ^= flip;
        }
    }
}

static bool is_recognised(const char *json)
{
    ks_value *document;
    ks_status status = ks_context_recognise(fixture_context("{}"), ks_span_of(fixture_quote(json)),
                                            &document, &failure);
    if (status != KS_OK)
        return ks_error_reason(failure) != NULL;
    return strcmp(ks_value_get_text(fixture_keep(document), "/codec", ""), "cartridge") == 0;
}

static void a_cartridge_save_is_told_from_other_json(void)
{
    CU_ASSERT(is_recognised("{'data': {}, 'schema_version': 1}"));
    CU_ASSERT(is_recognised("{'schema_version': 2}"));
    CU_ASSERT(is_recognised("\xEF\xBB\xBF{\r\n 'schema_version': 1, 'da"));
    CU_ASSERT_FALSE(is_recognised("{'schema_version': 3, 'level': 1}"));
    CU_ASSERT_FALSE(is_recognised("{'data': {'schema_version': 1}}"));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_envelope_vector_holds_byte_for_byte),
        TEST(opening_creates_the_empty_save_but_leaves_a_blank_one),
        TEST(damaged_foreign_and_newer_saves_are_told_apart),
        TEST(a_folder_in_place_of_the_save_could_not_be_read),
        TEST(data_that_its_owner_refuses_is_unreadable),
        TEST(a_conflict_could_not_be_written),
        TEST(what_would_not_load_could_not_be_serialized),
        TEST(unknown_members_are_in_meta_and_outlive_every_write),
        TEST(meta_cannot_replace_the_envelope),
        TEST(a_repeated_key_warns),
        TEST(what_the_json_codec_forgives_is_still_corrupt),
        TEST(a_save_cut_or_flipped_anywhere_loads_or_gives_the_games_reason),
        TEST(a_cartridge_save_is_told_from_other_json),
    };
    return SUITE_RUN("cartridge codec", tests);
}
