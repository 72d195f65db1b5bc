/* ks_context_rewrite(): a file changed with no manifest must load in the game that wrote it. */
#include "support/fixture.h"

#include <keepsake/filter.h>
#include <keepsake/packed.h>

#include <string.h>

#define ADVENTURE "tests/frozen/1.0/adventure/"

static ks_context *with_key(ks_context *context)
{
    ASSERT_OK(ks_context_define(context, "save_key", "swordfish", &failure));
    return context;
}

static ks_context *stranger(void)
{
    return with_key(fixture_context("{}"));
}

static ks_slot *game(const char *keys)
{
    return fixture_slot(with_key(fixture_context_for(keys)), "save");
}

static ks_span keep(ks_buffer *buffer)
{
    ks_span kept = ks_value_span(fixture_keep(ks_value_new_bytes(ks_buffer_span(buffer))));
    ks_buffer_free(buffer);
    return kept;
}

static ks_span stored(ks_slot *slot, const char *json)
{
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_commit(slot, fixture_json(json), &failure));
    ASSERT_OK(ks_slot_export(slot, KS_AS_STORED, &file, &failure));
    return keep(&file);
}

static const ks_value *recognised(ks_span file)
{
    ks_value *document;
    ASSERT_OK(ks_context_recognise(stranger(), file, &document, &failure));
    return fixture_keep(document);
}

static const ks_value *edited(ks_span file, const char *pointer, const char *json)
{
    ks_value *document = ks_value_retain(recognised(file));
    ASSERT_OK(ks_value_set(&document, scratch_format("/value%s", pointer),
                           ks_value_retain(fixture_json(json)), &failure));
    return fixture_keep(document);
}

static ks_span rewritten(ks_span file, const ks_value *document)
{
    ks_buffer made = {0};
    ASSERT_OK(ks_context_rewrite(stranger(), file, document, 0, &made, &failure));
    return keep(&made);
}

static ks_span changed(ks_span file, const char *pointer, const char *json)
{
    return rewritten(file, edited(file, pointer, json));
}

static void assert_refused(ks_span file, const char *pointer, const char *json, const char *words)
{
    ks_buffer made = {0};
    const ks_value *document = edited(file, pointer, json);
    ASSERT_FAILS(ks_context_rewrite(stranger(), file, document, 0, &made, &failure), KS_INVALID,
                 words);
    CU_ASSERT_EQUAL(made.size, 0);
}

static const ks_value *loaded(ks_slot *slot, ks_span file, uint32_t flags)
{
    ks_value *document;
    ASSERT_OK(ks_slot_decode(slot, file, flags, &document, &failure));
    return fixture_keep(document);
}

static ks_span quoted(const char *json)
{
    return ks_span_of(fixture_quote(json));
}

static void each_wiring_gets_the_bytes_that_its_game_would_write(void)
{
    static const char *const wirings[] = {
        "'codec': 'json'",
        "'codec': {'plugin': 'json', 'indent': 0}",
        "'codec': {'plugin': 'json', 'indent': 4}",
        "'codec': 'cartridge'",
        "'codec': 'cbor', 'filters': ['zstd']",
        "'codec': 'json', 'filters': ['deflate']",
        "'codec': 'json', 'filters': [{'plugin': 'deflate', 'format': 'zlib'}]",
        "'codec': {'plugin': 'fxsv', 'schema_id': 7, 'version': 3}",
        "'codec': 'fxsv', 'filters': [{'plugin': 'base64', 'prefix': 'fxsv1:'}]",
    };
    if (!needs("json cartridge cbor fxsv zstd deflate base64"))
        return;
    for (size_t i = 0; i < sizeof wirings / sizeof *wirings; i++) {
        ks_slot *slot = game(scratch_format("%s, 'name': 'save%zu'", wirings[i], i));
        ks_span file = stored(slot, "{'gold': 1, 'seed': 18446744073709551615}");
        ASSERT_BYTES(changed(file, "/gold", "9007199254740993"),
                     stored(slot, "{'gold': 9007199254740993, 'seed': 18446744073709551615}"));
    }
}

static void a_sealed_frame_keeps_its_meta_and_descends_from_the_old(void)
{
    if (!needs("cbor zstd seal frame rules"))
        return;
    ks_slot *slot = game("'codec': 'cbor', 'filters': ['zstd', 'seal', 'frame'], 'schema':"
                         "{'plugin': 'rules', 'version': 2, 'migrations':"
                         " [{'to': 2, 'do': [{'convert': '/0', 'multiply': 100}]}]}");
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/title", ks_value_new_text("Quay"), &failure));
    ks_span file = stored(slot, "[5, 6]");
    const ks_value *after = loaded(slot, changed(file, "/1", "7"), KS_AS_STORED);
    const ks_value *meta = ks_object_get(after, "meta");
    ASSERT_JSON(ks_object_get(after, "value"), "[5, 7]");
    ASSERT_JSON(ks_object_get(after, "changes"), "[]");
    ASSERT_JSON(ks_object_get(meta, "summary"), "{'title': 'Quay'}");
    ASSERT_JSON(ks_object_get(meta, "generation"), "2");
    ASSERT_VALUE(ks_object_get(meta, "time"), ks_object_get(ks_slot_meta(slot), "time"));
    CU_ASSERT_EQUAL(ks_lineage_compare(meta, ks_slot_meta(slot)), KS_LINEAGE_AHEAD);

    ks_buffer made = {0};
    ASSERT_FAILS(
        ks_context_rewrite(fixture_context("{}"), file, recognised(file), 0, &made, &failure),
        KS_FOREIGN, "needs a key");
}

static ks_lineage lineage_of(ks_span file, ks_span other)
{
    return ks_lineage_compare(ks_object_get(recognised(file), "meta"),
                              ks_object_get(recognised(other), "meta"));
}

static void an_edit_and_the_games_next_write_have_diverged(void)
{
    if (!needs("json frame"))
        return;
    ks_slot *slot = game("'codec': 'json', 'filters': ['frame']");
    ks_span sent = stored(slot, "[1]"), edit = changed(sent, "/0", "2");
    CU_ASSERT_EQUAL(lineage_of(edit, stored(slot, "[3]")), KS_LINEAGE_DIVERGED);
    CU_ASSERT_EQUAL(lineage_of(edit, changed(sent, "/0", "4")), KS_LINEAGE_DIVERGED);
    CU_ASSERT_EQUAL(lineage_of(changed(edit, "/0", "5"), edit), KS_LINEAGE_AHEAD);
}

static void a_seal_keeps_its_format(void)
{
    if (!needs("json seal"))
        return;
    ks_slot *slot = game("'codec': 'json', 'filters': [{'plugin': 'seal', 'oldest_format': 2}]");
    ks_span file = changed(stored(slot, "[1]"), "/0", "2");
    ASSERT_JSON(ks_object_get(loaded(slot, file, KS_AS_STORED), "value"), "[2]");
}

static void an_export_with_a_summary_still_imports(void)
{
    if (!needs("json zstd frame"))
        return;
    ks_slot *slot = game("'codec': 'json', 'filters': ['zstd', 'frame']");
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/day", ks_value_new_i64(3), &failure));
    stored(slot, "[1]");
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_export(slot, 0, &file, &failure));
    const ks_value *after = loaded(slot, changed(keep(&file), "/0", "2"), 0);
    ASSERT_JSON(ks_object_get(after, "value"), "[2]");
    ASSERT_JSON(ks_value_get(after, "/meta/summary"), "{'day': 3}");
}

static void an_envelope_keeps_its_other_members(void)
{
    if (!needs("cartridge"))
        return;
    ks_span file =
        quoted("{\n  'schema_version': 1,\n  'data': {\n    'n': 1\n  },\n  'mod': 'x'\n}\n");
    ASSERT_JSON(ks_value_get(recognised(changed(file, "/n", "2")), "/meta/cartridge/mod"), "'x'");
}

static void an_envelope_keeps_the_order_of_its_keys(void)
{
    if (!needs("cartridge adventure"))
        return;
    ks_span file = quoted("{'schema_version': 1, 'data': {'z': 1, 'a': 2}}");
    ASSERT_BYTES(
        changed(file, "/a", "3"),
        quoted("{\n  'schema_version': 1,\n  'data': {\n    'z': 1,\n    'a': 3\n  }\n}\n"));

    static const char state[] = "{'started':%d,'seen':{'b':1,'7':1},'counters':{},'visited':{},"
                                "'unlocked':[],'hero':{},'actors':{},'props':{},'flags':{},"
                                "'inventory':[],'room':'quay','v':1}";
    file = quoted(scratch_format(state, 0));
    ASSERT_JSON(ks_object_get(recognised(file), "codec"), "'adventure'");
    ASSERT_BYTES(changed(file, "/started", "5"), quoted(scratch_format(state, 5)));
}

static void a_key_that_is_escaped_still_marks_its_format(void)
{
    ks_span file = quoted("{'schema\\u005fversion': 1, 'data': {}}");
    if (needs("cartridge"))
        ASSERT_JSON(ks_object_get(recognised(file), "codec"), "'cartridge'");
}

static void cbor_with_no_tag_gains_none(void)
{
    if (!needs("cbor"))
        return;
    const ks_value *document = fixture_json("{'codec': 'cbor', 'filters': [], 'value': [1, 3]}");
    ASSERT_BYTES(rewritten(fixture_hex("820102"), document), fixture_hex("820103"));
}

static void an_adventure_changes_in_its_state_alone(void)
{
    static const char *const names[] = {ADVENTURE "saves/save.json", ADVENTURE "saves/record.json"};
    if (!needs("adventure"))
        return;
    for (size_t i = 0; i < 2; i++) {
        ks_span file = source_read(names[i]);
        const char *at = strstr(file.data, "1720000000000");
        CU_ASSERT_PTR_NOT_NULL_FATAL(at);
        ASSERT_TEXT(changed(file, "/started", "5").data,
                    scratch_format("%.*s5%s", (int)(at - file.data), file.data, at + 13));
        assert_refused(file, "/inventory", "7", "/inventory");
        assert_refused(file, "/v", "4", "envelope");
    }
}

static void packed_arrays_stay_packed_where_the_new_value_fits(void)
{
    static const struct {
        const char *pointer, *json, *column;
        bool fits;
    } edits[] = {
        {"/folk/1/u8", "200", "u8", true},         {"/folk/1/u8", "256", "u8", false},
        {"/folk/1/u8", "2.0", "u8", false},        {"/folk/1/speed", "0.7", "speed", true},
        {"/folk/1/job", "'thief'", "job", true},   {"/folk/1/speed", "0.123456789", "speed", false},
        {"/folk/1/job", "'cook'", "job", false},   {"/folk/1/name", "'Al'", "name", true},
        {"/folk/1/awake", "true", "awake", true},  {"/folk/1/awake", "null", "awake", false},
        {"/folk/1/place/-", "1.5", "place", true}, {"/folk/1/scores", "[1, 2]", "scores", true},
        {"/folk/1/hand/count", "9", "hand", true}, {"/folk/1/hand/new", "9", "hand", false},
    };
    if (!needs("cbor frame"))
        return;
    ks_span file = source_read("tests/frozen/1.1/packed/saves/big-endian.sav");
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const ks_value *wanted = edited(file, edits[i].pointer, edits[i].json);
        const ks_value *after = recognised(rewritten(file, wanted));
        ASSERT_VALUE(ks_object_get(after, "value"), ks_object_get(wanted, "value"));
        const ks_packed *folk = ks_value_packed(ks_value_get(after, "/value/folk"));
        const ks_value *columns = folk ? folk->inner : NULL;
        CU_ASSERT_PTR_NOT_NULL(ks_value_packed(ks_object_get(columns, "id")));
        CU_ASSERT_EQUAL(ks_value_packed(ks_object_get(columns, edits[i].column)) != NULL,
                        edits[i].fits);
    }
}

static void a_file_that_reading_changes_needs_consent(void)
{
    if (!needs("json"))
        return;
    ks_span file = quoted("{'best': NaN, 'n': 1}");
    assert_refused(file, "/n", "2", "/best is NaN");
    ASSERT_TEXT(ks_error_reason(failure), "lossy");

    ks_buffer made = {0};
    ASSERT_OK(ks_context_rewrite(stranger(), file, edited(file, "/n", "2"), KS_REWRITE_LOSSY, &made,
                                 &failure));
    ASSERT_BYTES(keep(&made), quoted("{'best':null,'n':2}"));
}

static void a_value_that_the_format_cannot_hold_is_refused(void)
{
    if (needs("fxsv"))
        assert_refused(stored(game("'codec': 'fxsv'"), "{'n': 1}"), "/n", "[1]", "/n");
}

static void a_wrong_document_is_misuse(void)
{
    static const char *const documents[] = {
        "{'value': 1}",
        "{'codec': 'json'}",
        "{'codec': 'json', 'filters': [7], 'value': 1}",
    };
    ks_buffer made = {0};
    for (size_t i = 0; needs("json") && i < sizeof documents / sizeof *documents; i++)
        ASSERT_FAILS(ks_context_rewrite(stranger(), quoted("[]"), fixture_json(documents[i]), 0,
                                        &made, &failure),
                     KS_MISUSE, "the document");
}

static ks_status copy(void *self, ks_call *call, ks_span bytes, ks_buffer *into, ks_error **err)
{
    return ks_buffer_append(into, bytes.data, bytes.size);
}

static ks_status spoil(void *self, ks_call *call, ks_span bytes, ks_buffer *into, ks_error **err)
{
    return ks_buffer_append(into, "[0]", 3);
}

static ks_status rewrite_through(const ks_option *options)
{
    ks_filter filter = {
        .plugin = {sizeof filter, KS_ABI, KS_PLUGIN_FILTER, KS_PLUGIN_EXACT, "own", "", options},
        .wrap = spoil,
        .unwrap = copy,
    };
    const ks_plugin *plugins[] = {&filter.plugin, NULL};
    ks_context_options linked = {.size = sizeof linked, .plugins = plugins};
    const ks_value *document = fixture_json("{'codec': 'json', 'filters': ['own'], 'value': [2]}");
    ks_context *context;
    ks_buffer made = {0};
    ASSERT_OK(ks_context_open(NULL, &linked, &context, &failure));
    ks_status status = ks_context_rewrite(context, quoted("[1]"), document, 0, &made, &failure);
    ks_context_close(context, NULL);
    return status;
}

static void a_games_own_plugin_is_not_trusted_to_write_without_its_options(void)
{
    static const ks_option options[] = {{"salt", KS_KIND_TEXT, KS_OPTION_REQUIRED, ""}, {NULL}};
    if (!needs("json"))
        return;
    ASSERT_FAILS(rewrite_through(options), KS_UNSUPPORTED, "own cannot write without its options");
    ASSERT_FAILS(rewrite_through(NULL), KS_INVALID, "would hold another value");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_wiring_gets_the_bytes_that_its_game_would_write),
        TEST(a_sealed_frame_keeps_its_meta_and_descends_from_the_old),
        TEST(an_edit_and_the_games_next_write_have_diverged),
        TEST(a_seal_keeps_its_format),
        TEST(an_export_with_a_summary_still_imports),
        TEST(an_envelope_keeps_its_other_members),
        TEST(an_envelope_keeps_the_order_of_its_keys),
        TEST(a_key_that_is_escaped_still_marks_its_format),
        TEST(cbor_with_no_tag_gains_none),
        TEST(an_adventure_changes_in_its_state_alone),
        TEST(packed_arrays_stay_packed_where_the_new_value_fits),
        TEST(a_file_that_reading_changes_needs_consent),
        TEST(a_value_that_the_format_cannot_hold_is_refused),
        TEST(a_wrong_document_is_misuse),
        TEST(a_games_own_plugin_is_not_trusted_to_write_without_its_options),
    };
    return SUITE_RUN("rewrite", tests);
}
