/* What an engine needs to open a context: a manifest in its pack, or none, and its own folder. */
#include "support/fixture.h"

#include <keepsake/filter.h>

#include <string.h>

#define SHAPE "{'properties': {'gold': {'type': 'integer', 'default': 7}}}"

static const ks_value *pack; /* Each file's text, by its path. */
static const char *asked;    /* The paths that were read, in order. */
static int destroyed;
static ks_context *context;

static ks_status read_pack(void *user, const char *path, ks_buffer *into, ks_error **err)
{
    CU_ASSERT_PTR_EQUAL(user, &pack);
    asked = scratch_format("%s%s%s", asked, *asked ? " " : "", path);
    const ks_value *file = ks_object_get(pack, path);
    if (!file)
        return ks_error_set(err, KS_MISSING, NULL, "the pack has no such file");
    return ks_buffer_append(into, ks_value_span(file).data, ks_value_span(file).size);
}

static void count(void *user)
{
    destroyed++;
}

static ks_context_options engine(void)
{
    pack = fixture_json("{}");
    asked = "";
    destroyed = 0;
    return (ks_context_options){.size = sizeof(ks_context_options),
                                .user_folder = scratch_path("user"),
                                .read = read_pack,
                                .read_user = &pack,
                                .destroy = count};
}

static void add_file(const char *path, const char *json)
{
    ks_value *more = ks_value_retain(pack);
    ASSERT_OK(ks_object_put(&more, path, ks_value_new_text(fixture_quote(json))));
    pack = fixture_keep(more);
}

static void add_manifest(const char *path, const char *root, const char *shape)
{
    add_file(path, scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}},"
                                  " 'slots': {'*': {'store': 'disk', 'codec': 'json', 'schema':"
                                  " {'plugin': 'rules', 'shape': '%s'}}}}",
                                  root, shape));
}

static void a_manifest_and_its_shape_come_from_the_pack_before_any_slot_opens(void)
{
    if (!needs("json rules"))
        return;
    ks_context_options options = engine();
    add_manifest("res://data/keepsake.json", "saves", "shape.json");
    add_file("res://data/shape.json", SHAPE);
    ASSERT_OK(ks_context_open("res://data/keepsake.json", &options, &context, &failure));
    ASSERT_TEXT(asked, "res://data/keepsake.json res://data/shape.json");

    ks_slot *slot = fixture_slot(context, "hero");
    ASSERT_JSON(ks_slot_value(slot), "{'gold': 7}");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'gold': 'x'}"), &failure), KS_INVALID, "gold");
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'gold': 8}"), &failure));
    CU_ASSERT_PTR_NOT_NULL(scratch_read("user/saves/hero.json").data);
    ASSERT_TEXT(asked, "res://data/keepsake.json res://data/shape.json");
    CU_ASSERT_EQUAL(destroyed, 0);
    ASSERT_OK(ks_context_close(context, &failure));
    CU_ASSERT_EQUAL(destroyed, 1);
}

static void names_start_at_the_manifests_folder_in_the_pack(void)
{
    static const char *const cases[][3] = {
        {"keepsake.json", "shape.json", "shape.json"},
        {"a/keepsake.json", "./b/shape.json", "a/b/shape.json"},
        {"a/keepsake.json", "../shape.json", "shape.json"},
        {"../keepsake.json", "../shape.json", "../../shape.json"},
        {"res://keepsake.json", "shape.json", "res://shape.json"},
        {"res://keepsake.json", "../shape.json", "res://../shape.json"},
        {"res://a/b/keepsake.json", ".././../c/shape.json", "res://c/shape.json"},
        {"res://a/keepsake.json", "mod://shape.json", "mod://shape.json"},
        {"/a/keepsake.json", "/shape.json", "/shape.json"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases && needs("json rules"); i++) {
        ks_context_options options = engine();
        add_manifest(cases[i][0], "saves", cases[i][1]);
        add_file(cases[i][2], SHAPE);
        ASSERT_OK(ks_context_open(cases[i][0], &options, &context, &failure));
        ASSERT_OK(ks_context_close(context, &failure));
    }
}

static void a_name_with_a_variable_is_read_when_its_slot_opens(void)
{
    if (!needs("json rules"))
        return;
    ks_context_options options = engine();
    add_manifest("res://keepsake.json", "${user_config}", "${slot}.json");
    add_file("res://hero.json", SHAPE);
    ASSERT_OK(ks_context_open("res://keepsake.json", &options, &context, &failure));
    ASSERT_JSON(ks_slot_value(fixture_slot(context, "hero")), "{'gold': 7}");
    ks_slot *slot;
    ASSERT_FAILS(ks_slot_open(context, "map", NULL, &slot, &failure), KS_CONFIG,
                 "res://map.json: the pack has no such file");
    ASSERT_OK(ks_context_close(context, &failure));
}

static ks_status open_label(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    ASSERT_JSON(ks_object_get(options, "table"), "[1, 2]");
    ASSERT_TEXT(ks_value_get_text(options, "/log", ""), scratch_path("user/log.txt"));
    return ks_error_set(err, KS_CONFIG, NULL, "opened");
}

static ks_status pass(void *self, ks_call *call, ks_span bytes, ks_buffer *into, ks_error **err)
{
    return ks_buffer_append(into, bytes.data, bytes.size);
}

static void a_plugin_that_knows_nothing_of_packs_gets_its_file_and_its_path(void)
{
    static const ks_option table[] = {
        {"table", KS_KIND_ARRAY, KS_OPTION_JSON_FILE}, {"log", KS_KIND_TEXT, KS_OPTION_PATH}, {0}};
    static const ks_filter filter = {.plugin = {sizeof filter, KS_ABI, KS_PLUGIN_FILTER,
                                                .name = "label", .options = table,
                                                .open = open_label},
                                     .wrap = pass,
                                     .unwrap = pass};
    if (!needs("json"))
        return;
    ks_context_options options = engine();
    options.plugins = (const ks_plugin *const[]){&filter.plugin, NULL};
    options.manifest_text = fixture_quote(
        "{'stores': {'ram': 'memory'}, 'slots': {'a': {'store': 'ram', 'codec': 'json',"
        " 'filters': [{'plugin': 'label', 'table': 't.json', 'log': 'log.txt'}]}}}");
    add_file("t.json", "[1, 2]");
    ks_slot *slot;
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    ASSERT_FAILS(ks_slot_open(context, "a", NULL, &slot, &failure), KS_CONFIG, "opened");
    ASSERT_OK(ks_context_close(context, &failure));
}

static void a_file_that_is_missing_or_wrong_is_named_and_nothing_is_destroyed(void)
{
    if (!needs("json rules"))
        return;
    ks_context_options options = engine();
    ASSERT_FAILS(ks_context_open("res://k.json", &options, &context, &failure), KS_CONFIG,
                 "res://k.json: the pack has no such file");
    add_manifest("res://k.json", "saves", "shape.json");
    ASSERT_FAILS(ks_context_open("res://k.json", &options, &context, &failure), KS_CONFIG,
                 "in \"shape\": res://shape.json: the pack has no such file");
    add_file("res://shape.json", "[]");
    ASSERT_FAILS(ks_context_open("res://k.json", &options, &context, &failure), KS_CONFIG,
                 "res://shape.json: \"shape\" must be");
    CU_ASSERT_EQUAL(destroyed, 0);
}

static void saves_never_go_to_a_path_that_only_the_engine_understands(void)
{
    if (!needs("json rules"))
        return;
    ks_context_options options = engine();
    ks_slot *slot;
    add_file("shape.json", SHAPE);
    add_manifest("k.json", "user://saves", "shape.json");
    ASSERT_OK(ks_context_open("k.json", &options, &context, &failure));
    ASSERT_FAILS(ks_slot_open(context, "a", NULL, &slot, &failure), KS_CONFIG, "${user_data}");
    ASSERT_OK(ks_context_close(context, &failure));

    ks_context_options as_text = {
        .size = sizeof as_text,
        .user_folder = options.user_folder,
        .manifest_text = fixture_quote("{'stores': {'s': {'plugin': 'file', 'root': 'user://s'}},"
                                       " 'slots': {'a': {'store': 's', 'codec': 'json'}}}")};
    ASSERT_OK(ks_context_open(NULL, &as_text, &context, &failure));
    ASSERT_FAILS(ks_slot_open(context, "a", NULL, &slot, &failure), KS_CONFIG, "${user_data}");
    ASSERT_OK(ks_context_close(context, &failure));

    options.user_folder = NULL;
    add_manifest("k.json", "saves", "shape.json");
    ASSERT_OK(ks_context_open("k.json", &options, &context, &failure));
    ASSERT_FAILS(ks_slot_open(context, "a", NULL, &slot, &failure), KS_CONFIG, "${user_data}");
    ASSERT_OK(ks_context_close(context, &failure));

    options.user_folder = "user://";
    ASSERT_FAILS(ks_context_open("k.json", &options, &context, &failure), KS_MISUSE, "absolute");
}

static void open_starter(void)
{
    ks_buffer text = {0};
    ASSERT_OK(ks_starter_manifest("Star \"Fall\"!", NULL, &text, &failure));
    ks_context_options options = {
        .size = sizeof options, .manifest_text = text.data, .user_folder = scratch_path("user")};
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    ks_buffer_free(&text);
}

static void the_starter_saves_any_slot_in_the_engines_folder(void)
{
    static const char *const names[] = {"progress", "save", "save-1", "settings", "s", "auto-2"};
    if (!needs("json cbor zstd frame rules"))
        return;
    open_starter();
    for (size_t i = 0; i < 6; i++)
        ASSERT_OK(
            ks_slot_commit(fixture_slot(context, names[i]), fixture_json("{'a': 1}"), &failure));
    ASSERT_OK(ks_context_close(context, &failure));
    ASSERT_TEXT(scratch_list("user"), "star-fall");

    open_starter();
    for (size_t i = 0; i < 6; i++)
        ASSERT_JSON(ks_object_get(ks_slot_value(fixture_slot(context, names[i])), "a"), "1");
    ks_value *answer;
    ASSERT_OK(ks_context_list(context, "*", 0, &answer, &failure));
    CU_ASSERT_EQUAL(ks_value_count(fixture_keep(answer)), 6);
    ASSERT_OK(ks_context_latest(context, NULL, &answer, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(answer), "/slot", ""), "auto-2");
    ASSERT_OK(ks_context_erase(context, "*", 0, NULL, &failure));
    ASSERT_FAILS(ks_context_latest(context, "*", &answer, &failure), KS_MISSING, "");
    ASSERT_OK(ks_context_close(context, &failure));
}

/* A game with no manifest of its own finds its players' saves only while these stay as they are. */
static void the_starter_keeps_its_wiring(void)
{
    ks_buffer text = {0};
    ks_value *manifest;
    ASSERT_OK(ks_starter_manifest("a", NULL, &text, &failure));
    ASSERT_OK(ks_json_read(ks_buffer_span(&text), NULL, &manifest, NULL, &failure));
    ks_buffer_free(&text);
    ASSERT_JSON(
        fixture_keep(manifest),
        "{'game': 'a', 'stores': {'disk': {'plugin': 'file', 'root': '${user_data}/${game}'}},"
        " 'slots': {'save': {'store': 'disk', 'codec': 'cbor', 'filters': ['zstd', 'frame'],"
        "  'schema': {'plugin': 'rules', 'version': 1}, 'history': 3, 'recover': true},"
        "  'save-*': {'like': 'save'}, 'auto-*': {'like': 'save', 'rotate': 3},"
        "  'settings': {'store': 'disk', 'codec': 'json', 'schema': 'rules', 'history': 1,"
        "  'recover': true},"
        "  '*': {'like': 'save'}}, 'platforms': {'web': {'stores':"
        "  {'disk': {'plugin': 'indexeddb', 'database': '${game}'}}}}}");
}

static const char *folder_for(const char *title)
{
    ks_buffer text = {0};
    ks_value *manifest;
    ASSERT_OK(ks_starter_manifest(title, NULL, &text, &failure));
    ASSERT_OK(ks_json_read(ks_buffer_span(&text), NULL, &manifest, NULL, &failure));
    ks_buffer_free(&text);
    return ks_value_get_text(fixture_keep(manifest), "/game", "");
}

static void titles_that_differ_only_in_what_a_folder_drops_stay_apart(void)
{
    ASSERT_TEXT(folder_for("Ведьма 2"), "2-9bd9ce02");
    ASSERT_TEXT(folder_for("勇者 2"), "2-631afd6f");
    ASSERT_TEXT(folder_for("勇者"), "game-6cc94270");
    ASSERT_TEXT(folder_for(scratch_format("%064d", 0)), scratch_format("%064d", 0));
    const char *first = folder_for(scratch_format("%065d", 1));
    CU_ASSERT_EQUAL(strlen(first), 64);
    CU_ASSERT_STRING_NOT_EQUAL(first, folder_for(scratch_format("%065d", 2)));
}

static void a_symbol_tells_titles_apart_and_punctuation_does_not(void)
{
    static const char *const titles[] = {"N", "N+", "N++", "N#", "N&", "+N", "N*", "N@", "N%"};
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        for (size_t j = 0; j < i; j++)
            CU_ASSERT_STRING_NOT_EQUAL(folder_for(titles[i]), folder_for(titles[j]));
    ASSERT_TEXT(folder_for("N++"), "n-919d089d");
    ASSERT_TEXT(folder_for("Star Fall: Reborn"), "star-fall-reborn");
    ASSERT_TEXT(folder_for("Who's Next? (Vol. 2, 1/2) - Go!"), "who-s-next-vol-2-1-2-go");
}

static void the_starters_settings_refuse_those_of_a_later_release(void)
{
    if (!needs("json cbor zstd frame rules"))
        return;
    open_starter();
    ks_slot *slot = fixture_slot(context, "settings");
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'volume': 0.5}"), &failure));
    scratch_write_text("user/star-fall/settings.json", "{\"volume\": 50, \"$version\": 2}");
    ks_slot_reload(slot, NULL);
    ASSERT_REFUSED(slot, KS_TOO_NEW, "version 2");
    ASSERT_OK(ks_context_close(context, &failure));
}

static void no_title_gives_a_folder_that_windows_reserves(void)
{
    static const char *const devices[] = {"con",  "prn",  "aux",  "nul",
                                          "com0", "com1", "lpt1", "lpt9"};
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        CU_ASSERT_EQUAL(strlen(folder_for(devices[i])), strlen(devices[i]) + 9);
    ASSERT_TEXT(folder_for("Con"), "con-4d7897e3");
    ASSERT_TEXT(folder_for(" CON!"), "con-4d7897e3");
    static const char *const others[] = {"co", "cone", "con-2", "com", "com10", "coma"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        ASSERT_TEXT(folder_for(others[i]), others[i]);
}

static void the_starter_does_without_plugins_only_when_asked(void)
{
    ks_buffer text = {0};
    const ks_value *few =
        fixture_json("[{'kind': 'codec', 'name': 'json'}, {'kind': 'backend',"
                     " 'name': 'posix'}, {'kind': 'codec', 'name': 'cbor', 'error': ''}]");
    ASSERT_FAILS(ks_starter_manifest("...", NULL, &text, &failure), KS_MISUSE, "needs a name");
    ASSERT_FAILS(ks_starter_manifest("a", fixture_json("[]"), &text, &failure), KS_CONFIG, "json");
    ASSERT_OK(ks_starter_manifest("a", few, &text, &failure));
    CU_ASSERT(!strstr(text.data, "cbor") && !strstr(text.data, "filters"));
    ks_buffer_free(&text);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_manifest_and_its_shape_come_from_the_pack_before_any_slot_opens),
        TEST(names_start_at_the_manifests_folder_in_the_pack),
        TEST(a_name_with_a_variable_is_read_when_its_slot_opens),
        TEST(a_plugin_that_knows_nothing_of_packs_gets_its_file_and_its_path),
        TEST(a_file_that_is_missing_or_wrong_is_named_and_nothing_is_destroyed),
        TEST(saves_never_go_to_a_path_that_only_the_engine_understands),
        TEST(the_starter_saves_any_slot_in_the_engines_folder),
        TEST(the_starter_keeps_its_wiring),
        TEST(titles_that_differ_only_in_what_a_folder_drops_stay_apart),
        TEST(a_symbol_tells_titles_apart_and_punctuation_does_not),
        TEST(the_starters_settings_refuse_those_of_a_later_release),
        TEST(no_title_gives_a_folder_that_windows_reserves),
        TEST(the_starter_does_without_plugins_only_when_asked),
    };
    return SUITE_RUN("packs", tests);
}
