/* The manifest, its variables, and the plugins that it names. */
#include "puppet.h"

#include <stdlib.h>

#ifdef _WIN32
#define MODULE_SUFFIX ".dll"
#else
#define MODULE_SUFFIX ".so"
#endif

#define STORES "'stores': {'ram': 'memory'}"
#define SLOT(keys) "{" STORES ", 'slots': {'save': {'store': 'ram', " keys "}}}"

#include <string.h>

static ks_status try_manifest(const char *manifest, uint32_t flags)
{
    scratch_write_text("game.json", fixture_quote(manifest));
    ks_context_options options = {sizeof options, flags};
    ks_context *context;
    ks_slot *slot;
    ks_status status = ks_context_open(scratch_path("game.json"), &options, &context, &failure);
    if (status == KS_OK)
        status = ks_slot_open(context, "save", NULL, &slot, &failure);
    ks_context_close(context, NULL);
    return status;
}

static const char *info_of(ks_context *context, const char *slot, const char *pointer)
{
    return ks_value_get_text(ks_slot_info(fixture_slot(context, slot)), pointer, NULL);
}

static void a_manifest_may_have_comments_and_trailing_commas_but_no_other_liberty(void)
{
    ASSERT_OK(try_manifest("// Ours\n" SLOT("'codec': 'json', /* three */ 'history': 3,"), 0));
    ASSERT_FAILS(try_manifest(SLOT("'codec': 'json', 'default': NaN"), 0), KS_CONFIG,
                 "'NaN' is not JSON");
    ASSERT_FAILS(try_manifest("/* a\n b */ {\n/* 'slots': {}}", 0), KS_CONFIG,
                 "game.json: line 3, column 1: the comment is never closed");
}

static void a_mistake_gives_the_file_the_place_and_the_fix(void)
{
    static const char *const cases[][2] = {
        {"{\n'slots': {,}}", "game.json: line 2"},
        {"[]", "game.json: it must be an object"},
        {"{'slot': {}}", "game.json: unknown key \"slot\"; the nearest is \"slots\""},
        {SLOT("'codec': 'json', 'histroy': 3"),
         "game.json: /slots/save: unknown key \"histroy\"; the nearest is \"history\""},
        {SLOT("'history': 3"), "/slots/save: the key \"codec\" is required"},
        {SLOT("'codec': 'json', 'history': -1"), "\"history\" must be a whole number, 0 or more"},
        {SLOT("'codec': 'json', 'max_bytes': 0"), "\"max_bytes\" must be from 1 to"},
        {SLOT("'codec': 'json', 'on_conflict': 'win'"), "\"refuse\" or \"overwrite\""},
        {SLOT("'codec': 'jsno'"), "/slots/save: unknown codec \"jsno\"; the nearest is \"json\""},
        {SLOT("'codec': '../json'"), "unknown codec \"../json\""},
        {SLOT("'codec': 'json\\u0000x'"), "cannot hold NUL"},
        {SLOT("'codec': 'memory'"), "\"memory\" is a backend, not a codec"},
        {SLOT("'codec': {'indent': 2}"), "an object with \"plugin\""},
        {SLOT("'codec': {'plugin': 'json', 'idnent': 2}"),
         "codec \"json\": unknown option \"idnent\"; the nearest is \"indent\""},
        {SLOT("'codec': 'json', 'formerly': [{'store': 'rma'}]"),
         "in formerly/0: unknown store \"rma\"; the nearest is \"ram\""},
        {SLOT("'codec': 'json', 'like': 'save'"), "circle"},
        {SLOT("'codec': 'raw', 'default': 1"), "the default cannot be saved"},
        {SLOT("'codec': 'json', 'name': '${who}'"), "${who} has no value"},
        {SLOT("'codec': 'json', 'name': '${slot'"), "has no \"}\""},
        {"{" STORES ", 'slots': {'Save': {}}}", "\"Save\" cannot name a slot"},
        {"{" STORES ", 'slots': {'s-*': {'store': 'ram', 'codec': 'json', 'name': 'x'}}}",
         "needs ${slot} or ${match}"},
        {"{'platforms': {'widnows': {}}}", "the nearest is \"windows\""},
        {"{'platforms': {'macos': {'slots': {'a': {'store': 'x', 'codec': 'json'}}}}}",
         "with /platforms/macos: /slots/a: unknown store \"x\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(try_manifest(cases[i][0], 0), KS_CONFIG, cases[i][1]);

    ks_context *context;
    ASSERT_FAILS(ks_context_open(scratch_path("none.json"), NULL, &context, &failure), KS_CONFIG,
                 "none.json: ");
}

static void a_manifest_as_an_editor_saves_it_is_the_same_manifest(void)
{
    ASSERT_OK(try_manifest("\xef\xbb\xbf{\r\n'slots': {'save': {'history': 3.0, 'codec': 'json',"
                           "\t'store': 'ram'}},\r\n" STORES "}\r\n",
                           0));
}

static void a_module_that_cannot_be_used_says_why(void)
{
    static const char *const cases[][2] = {
        {"future", "needs plugin ABI 2, and this library has ABI 1"},
        {"impostor", "describes itself as the filter \"impostor\""},
        {"hollow", "a codec needs decode and encode"},
        {"mute", "does not export keepsake_codec_mute"},
    };
    ks_span module = built_read("tests/slot/.libs/misfits" MODULE_SUFFIX);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scratch_write(scratch_format("codec-%s" MODULE_SUFFIX, cases[i][0]), module);
        const char *manifest = scratch_format(
            "{'plugin_path': '.', " STORES ", 'slots': {'save': {'store': 'ram', 'codec': '%s'}}}",
            cases[i][0]);
        ASSERT_FAILS(try_manifest(manifest, 0), KS_CONFIG, cases[i][1]);
        ASSERT_FAILS(try_manifest(manifest, KS_CONTEXT_UNTRUSTED), KS_CONFIG, "unknown codec");
    }
}

static void names_that_some_platform_would_mangle_are_refused(void)
{
    ks_context *context = puppet_context("'*': {'store': 'ram', 'codec': 'counted'}");
    static const char *const names[] = {"", "a:b", "a/b", "..", "con", "lpt9", "a.", "Save"};
    ks_slot *slot;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        ASSERT_FAILS(ks_slot_open(context, names[i], NULL, &slot, &failure), KS_MISUSE,
                     "cannot name a slot");
    CU_ASSERT_EQUAL(puppet.begins, 0);

    context = fixture_context(SLOT("'codec': 'json'"));
    ASSERT_FAILS(ks_slot_open(context, "svae", NULL, &slot, &failure), KS_MISUSE,
                 "the nearest is \"save\"");
}

static void the_most_particular_key_wires_a_slot(void)
{
    ks_context *context =
        fixture_context("{" STORES ", 'slots': {'s*': {'store': 'ram', 'codec': 'json'},"
                        " 'story-*': {'like': 's*', 'name': '${match}.${slot}'},"
                        " 'story-auto': {'like': 'story-*', 'name': null, 'codec': 'cartridge'}}}");
    ASSERT_TEXT(info_of(context, "side", "/name"), "side.json");
    ASSERT_TEXT(info_of(context, "story-2", "/name"), "2.story-2");
    ASSERT_TEXT(info_of(context, "story-auto", "/name"), "story-auto.sav");
}

static void variables_expand_at_first_use_and_stay_text(void)
{
    ks_context *context = fixture_context(
        "{'game': 'moon', " STORES ", 'slots': {'save': {'store': 'ram', 'codec': 'json', 'name':"
        " '${game}-${who:-${env:KEEPSAKE_NOBODY:-guest}}-$${x}'}}}");
    ASSERT_TEXT(info_of(context, "save", "/name"), "moon-guest-${x}");
    ASSERT_OK(ks_context_define(context, "who", "${game}", &failure));
    ASSERT_TEXT(info_of(context, "save", "/name"), "moon-${game}-${x}");
}

static void a_platform_overrides_only_what_it_names(void)
{
    const char *patch = "{'slots': {'save': {'name': 'here', 'schema': null}}}";
    ks_context *context = fixture_context(
        scratch_format("{" STORES ", 'slots': {'save': {'store': 'ram', 'codec': 'json', 'schema':"
                       " 'absent'}}, 'platforms': {'linux': %s, 'macos': %s, 'windows': %s}}",
                       patch, patch, patch));
    ASSERT_TEXT(info_of(context, "save", "/name"), "here");
    ASSERT_TEXT(info_of(context, "save", "/codec"), "json");
}

static void a_game_can_override_options_as_it_opens_a_slot(void)
{
    ks_context *context = fixture_context_for("'codec': 'json'");
    ks_slot_options options = {sizeof options};
    ks_slot *slot;
    options.overrides = fixture_json("{'codec': {'indent': 1}, 'default': [1], 'create': true}");
    ASSERT_OK(ks_slot_open(context, "save", &options, &slot, &failure));
    ASSERT_TEXT(scratch_read("save.json").data, "[\n 1\n]\n");
    options.overrides = fixture_json("{'craete': true}");
    ASSERT_FAILS(ks_slot_open(context, "save", &options, &slot, &failure), KS_CONFIG, "\"create\"");
}

static void a_transient_context_touches_no_store(void)
{
    const char *manifest =
        "{'stores': {'disk': {'plugin': 'file', 'root': '.'}},"
        " 'slots': {'save': {'store': 'disk', 'codec': 'json', 'create': true}}}";
    ASSERT_OK(try_manifest(manifest, KS_CONTEXT_TRANSIENT));
    putenv((char *)"KEEPSAKE_TRANSIENT=1");
    ASSERT_OK(try_manifest(manifest, 0));
    ASSERT_TEXT(scratch_read("save.json").data, NULL);
    putenv((char *)"KEEPSAKE_TRANSIENT=0");
    ASSERT_OK(try_manifest(manifest, 0));
    CU_ASSERT_PTR_NOT_NULL(scratch_read("save.json").data);
}

static void check_reports_every_mistake_and_touches_no_save(void)
{
    ks_context *context = puppet_context("'a': {'store': 'ram', 'codec': 'counted', 'name': 'x', "
                                         "'create': true}, 'b': {'like': 'a'},"
                                         "'c': {'like': 'a', 'name': '${later}'}, 'd-*': {'store': "
                                         "'ram', 'codec': 'raw', 'default': 1}");
    ks_value *report;
    ASSERT_OK(ks_context_check(context, &report, &failure));
    fixture_keep(report);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(report, "errors")), 3);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(report, "warnings")), 2);
    CU_ASSERT_PTR_NOT_NULL(
        strstr(ks_value_get_text(report, "/errors/0", ""),
               "slots \"a\" and \"b\" share one save, \"x\" in the store \"ram\""));
    CU_ASSERT_EQUAL(puppet.begins, 0);
}

static void like_in_overrides_takes_the_other_slots_wiring(void)
{
    ks_context *context =
        puppet_context("'plain': {'store': 'ram', 'codec': 'counted', 'default': 1},"
                       "'framed': {'like': 'plain', 'filters': ['frame'], 'default': 2},"
                       "'save': {'like': 'plain'}");
    ks_slot *slot;
    ks_slot_options options = {sizeof options, .overrides = fixture_json("{'like': 'framed'}")};
    ASSERT_OK(ks_slot_open(context, "save", &options, &slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "2");
    ASSERT_JSON(ks_object_get(ks_slot_info(slot), "filters"), "['frame']");
    ASSERT_JSON(ks_object_get(ks_slot_info(slot), "name"), "'save'");

    options.overrides = fixture_json("{'like': 'framed', 'default': 3}");
    ASSERT_OK(ks_slot_open(context, "save", &options, &slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "3");
    options.overrides = fixture_json("{'like': 'framde'}");
    ASSERT_FAILS(ks_slot_open(context, "save", &options, &slot, &failure), KS_CONFIG, "framde");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_manifest_may_have_comments_and_trailing_commas_but_no_other_liberty),
        TEST(a_mistake_gives_the_file_the_place_and_the_fix),
        TEST(a_manifest_as_an_editor_saves_it_is_the_same_manifest),
        TEST(a_module_that_cannot_be_used_says_why),
        TEST(names_that_some_platform_would_mangle_are_refused),
        TEST(the_most_particular_key_wires_a_slot),
        TEST(variables_expand_at_first_use_and_stay_text),
        TEST(a_platform_overrides_only_what_it_names),
        TEST(a_game_can_override_options_as_it_opens_a_slot),
        TEST(a_transient_context_touches_no_store),
        TEST(check_reports_every_mistake_and_touches_no_save),
        TEST(like_in_overrides_takes_the_other_slots_wiring),
    };
    int exit_code = SUITE_RUN("manifest", tests);
    puppet_close();
    return exit_code;
}
