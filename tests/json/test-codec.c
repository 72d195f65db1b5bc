/* The json codec, through a slot on real files. */
#include "support/fixture.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static ks_slot *open_with(const char *options)
{
    return fixture_slot(
        fixture_context_for(scratch_format("'codec': {'plugin': 'json' %s}", options)), "save");
}

static ks_slot *open_holding(const char *json)
{
    scratch_write_text("save.json", fixture_quote(json));
    return open_with("");
}

static void assert_file(const char *json)
{
    ASSERT_TEXT(scratch_read("save.json").data, fixture_quote(json));
}

static void a_games_own_file_is_adopted_with_its_key_order(void)
{
    ks_slot *slot = open_holding("{'z': [1], 'a': 2}");
    ASSERT_OK(ks_slot_set(slot, "/m", ks_value_new_bool(true), &failure));
    assert_file("{\n  'z': [\n    1\n  ],\n  'a': 2,\n  'm': true\n}\n");
}

static void options_choose_the_indent_and_the_order(void)
{
    const ks_value *value = fixture_json("{'b': 1, 'a': 2}");
    ASSERT_OK(ks_slot_commit(open_with(", 'indent': 0, 'order': 'sorted'"), value, &failure));
    assert_file("{'a':2,'b':1}");
    ASSERT_OK(ks_slot_commit(open_with(", 'indent': 4.0"), value, &failure));
    assert_file("{\n    'b': 1,\n    'a': 2\n}\n");
}

static void a_wrong_option_says_what_is_allowed(void)
{
    static const char *const cases[][2] = {
        {"'indent': 17", "from 0 to 16"},
        {"'indent': -1", "from 0 to 16"},
        {"'order': 'sort'", "\"kept\" or \"sorted\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ks_context *context =
            fixture_context_for(scratch_format("'codec': {'plugin': 'json', %s}", cases[i][0]));
        ks_slot *slot;
        ASSERT_FAILS(ks_slot_open(context, "save", NULL, &slot, &failure), KS_CONFIG, cases[i][1]);
    }
}

static void large_integers_and_bytes_come_back_exactly(void)
{
    const char *json = "[9007199254740993,-9223372036854775808,9223372036854775807,"
                       "18446744073709551615,1,1.0,-0.0,{'$bytes':'AP8='},{'$$bytes':'AP8='}]";
    ASSERT_OK(ks_slot_commit(open_with(", 'indent': 0"), fixture_json(json), &failure));
    assert_file(json);
    const ks_value *value = ks_slot_value(open_with(""));
    ASSERT_JSON(value, json);
    CU_ASSERT_EQUAL(ks_value_kind(ks_value_at(value, 7)), KS_KIND_BYTES);
    ASSERT_JSON(ks_value_get(value, "/8/$bytes"), "'AP8='");
}

static void one_nan_leaves_the_good_save_in_place(void)
{
    ks_slot *slot = open_holding("{'hero': {'x': 1.5}}");
    ASSERT_FAILS(ks_slot_set(slot, "/hero/x", ks_value_new_f64(NAN), &failure), KS_INVALID,
                 "/hero/x");
    assert_file("{'hero': {'x': 1.5}}");
    ASSERT_JSON(ks_slot_value(slot), "{'hero': {'x': 1.5}}");
}

static void a_byte_order_mark_and_crlf_load_in_a_save_and_a_manifest(void)
{
    scratch_write_text("save.json", "\xEF\xBB\xBF{\r\n\t\"gold\": 3\r\n}\r\n");
    ks_context *context =
        fixture_context("\xEF\xBB\xBF{'stores': {'disk': {'plugin': 'file', 'root': '.'}},\r\n"
                        " 'slots': {'save': {'store': 'disk', 'codec': 'json'}}}\r\n");
    ASSERT_JSON(ks_slot_value(fixture_slot(context, "save")), "{'gold': 3}");
}

static void a_blank_or_utf16_file_is_refused_and_kept(void)
{
    ASSERT_REFUSED(open_holding(""), KS_DAMAGED, "empty");
    ASSERT_REFUSED(open_holding(" \n"), KS_DAMAGED, "empty");

    ks_span wide = fixture_hex("fffe7b007d00");
    scratch_write("save.json", wide);
    ASSERT_FAILS(ks_slot_commit(open_with(""), fixture_json("{}"), &failure), KS_PROTECTED,
                 "UTF-16");
    ASSERT_BYTES(scratch_read("save.json"), wide);
}

static void a_repeated_key_warns_and_its_file_is_pinned(void)
{
    ks_slot *slot = open_holding("{'gold': 1, 'gold': 2}");
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 2}");
    ASSERT_JSON(ks_slot_changes(slot), "[{'change': 'drop', 'at': '/gold'}]");
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(warnings, "/0", ""), "/gold is repeated"));

    ks_value *entries;
    ASSERT_OK(ks_slot_set(slot, "/gold", ks_value_new_i64(3), &failure));
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    CU_ASSERT_EQUAL(ks_value_count(fixture_keep(entries)), 1);
}

/* An unchanged file is not parsed again, so no difference may pass for no change. */
static void one_changed_byte_anywhere_in_a_large_file_is_noticed(void)
{
    enum { SIZE = 3 * 64 * 1024 };
    static const size_t places[] = {2, 64 * 1024 - 1, 64 * 1024, SIZE - 5};
    char *file = memset(scratch_alloc(SIZE + 1), 'a', SIZE);
    snprintf(file + SIZE - 4, 5, "\",0]");
    file[0] = '[';
    file[1] = '"';
    scratch_write_text("save.json", file);
    ks_slot *slot = open_with(", 'indent': 0");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        file[places[i]] = 'b';
        scratch_write_text("save.json", file);
        CU_ASSERT_EQUAL(ks_slot_commit(slot, ks_slot_value(slot), NULL), KS_CONFLICT);
        ASSERT_OK(ks_slot_set(slot, "/1", ks_value_new_u64(i + 1), &failure));
        file[SIZE - 2]++;
        ASSERT_TEXT(scratch_read("save.json").data, file);
    }
}

/* Whatever loads must also save. */
static ks_status load_bytes(ks_slot *slot, ks_span bytes)
{
    ks_value *document;
    ks_buffer again = {0};
    ks_status status = ks_slot_decode(slot, bytes, KS_AS_STORED, &document, NULL);
    if (status == KS_OK)
        ASSERT_OK(ks_slot_encode(slot, ks_object_get(document, "value"), NULL, KS_AS_STORED, &again,
                                 &failure));
    ks_value_release(document);
    ks_buffer_free(&again);
    return status;
}

static void a_save_cut_or_flipped_anywhere_is_damaged_or_sound(void)
{
    char save[] =
        "{\"a\\u0000\": [-1.5e30, null, \"é\\n\"], \"b\": {\"$bytes\": \"AP8=\"}, \"c\": true}";
    size_t size = strlen(save);
    ks_slot *slot = open_with("");
    for (size_t at = 0; at < size; at++) {
        CU_ASSERT_EQUAL(load_bytes(slot, (ks_span){save, at}), KS_DAMAGED);
        char original = save[at];
        for (int bit = 0; bit < 8; bit++) {
            save[at] = (char)(original ^ 1 << bit);
            ks_status status = load_bytes(slot, (ks_span){save, size});
            CU_ASSERT(status == KS_DAMAGED || (status == KS_OK && bit < 7));
        }
        save[at] = original;
    }
}

static void json_is_recognised_without_a_manifest(void)
{
    ks_context *context = fixture_context("{}");
    ks_value *document;
    ASSERT_OK(ks_context_recognise(context, ks_span_of("\xEF\xBB\xBF [1]"), &document, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(document), "codec"), "'json'");
    ASSERT_FAILS(ks_context_recognise(context, fixture_hex("fffe7b007d00"), &document, &failure),
                 KS_DAMAGED, "UTF-16");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_games_own_file_is_adopted_with_its_key_order),
        TEST(options_choose_the_indent_and_the_order),
        TEST(a_wrong_option_says_what_is_allowed),
        TEST(large_integers_and_bytes_come_back_exactly),
        TEST(one_nan_leaves_the_good_save_in_place),
        TEST(a_byte_order_mark_and_crlf_load_in_a_save_and_a_manifest),
        TEST(a_blank_or_utf16_file_is_refused_and_kept),
        TEST(a_repeated_key_warns_and_its_file_is_pinned),
        TEST(one_changed_byte_anywhere_in_a_large_file_is_noticed),
        TEST(a_save_cut_or_flipped_anywhere_is_damaged_or_sound),
        TEST(json_is_recognised_without_a_manifest),
    };
    return SUITE_RUN("json codec", tests);
}
