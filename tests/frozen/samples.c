/* Whatever a release stored still opens, whole. README.md says how a sample is laid out. */
#include "support/fixture.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

#define FROZEN "tests/frozen"

/* The first stores nothing. tests/web opens the samples of the others. */
static const char *const exempt[] = {"backend memory", "backend localstorage", "backend indexeddb"};

static void append_name(void *names, const char *name)
{
    CU_ASSERT_EQUAL(ks_array_append(names, ks_value_new_text(name)), KS_OK);
}

/* The names in a folder of the source tree; NULL if it is no folder. */
static const ks_value *names_in(const char *folder)
{
    ks_value *names = ks_value_new_array();
    bool listed = host_list(scratch_format(TOP_SRCDIR "/%s", folder), append_name, &names);
    fixture_keep(names);
    return listed ? names : NULL;
}

static const char *text_at(const ks_value *array, size_t index)
{
    return ks_value_span(ks_value_at(array, index)).data;
}

static const char *key_at(const ks_value *object, size_t index)
{
    return ks_value_span(ks_object_key(object, index)).data;
}

static void copy_tree(const char *from, const char *to)
{
    const ks_value *names = names_in(from);
    if (names)
        scratch_mkdir(to);
    else
        scratch_write(to, source_read(from));
    for (size_t i = 0; i < ks_value_count(names); i++)
        copy_tree(scratch_format("%s/%s", from, text_at(names, i)),
                  scratch_format("%s/%s", to, text_at(names, i)));
}

/* The folder of each sample of each release. */
static const ks_value *all_samples(void)
{
    ks_value *samples = ks_value_new_array();
    const ks_value *releases = names_in(FROZEN);
    for (size_t i = 0; i < ks_value_count(releases); i++) {
        const char *release = scratch_format(FROZEN "/%s", text_at(releases, i));
        const ks_value *names = names_in(release);
        for (size_t j = 0; j < ks_value_count(names); j++) {
            const char *sample = scratch_format("%s/%s", release, text_at(names, j));
            if (names_in(sample))
                append_name(&samples, sample);
        }
    }
    return fixture_keep(samples);
}

static const ks_value *json_of(const char *sample, const char *name)
{
    ks_json_style style = {.size = sizeof style, .flags = KS_JSON_BYTES | KS_JSON_INFINITY};
    ks_value *value;
    ASSERT_OK(ks_json_read(source_read(scratch_format("%s/%s", sample, name)), &style, &value, NULL,
                           &failure));
    return fixture_keep(value);
}

/* Add a name such as "codec json" to a set. `plugin` is as a manifest gives it, or NULL. */
static void add_plugin(ks_value **set, const char *kind, const ks_value *plugin)
{
    const char *name = ks_value_get_text(plugin, "/plugin", ks_value_span(plugin).data);
    if (!name)
        return;
    if (strcmp(name, "posix") == 0 || strcmp(name, "win32") == 0)
        name = "file";
    ASSERT_OK(ks_object_put(set, scratch_format("%s %s", kind, name), ks_value_new_null()));
}

static const ks_value *built_plugins(void)
{
    ks_value *plugins, *set = ks_value_new_object();
    ASSERT_OK(ks_context_plugins(fixture_context("{}"), &plugins, &failure));
    fixture_keep(plugins);
    for (size_t i = 0; i < ks_value_count(plugins); i++) {
        const ks_value *plugin = ks_value_at(plugins, i);
        add_plugin(&set, ks_value_get_text(plugin, "/kind", ""), ks_object_get(plugin, "name"));
    }
    return fixture_keep(set);
}

static const ks_value *plugins_of(const char *sample)
{
    const ks_value *manifest = json_of(sample, "keepsake.json");
    const ks_value *slots = ks_object_get(manifest, "slots");
    ks_value *set = ks_value_new_object();
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const ks_value *slot = ks_value_at(slots, i), *filters = ks_object_get(slot, "filters");
        const char *store = scratch_format("/stores/%s", ks_value_get_text(slot, "/store", ""));
        add_plugin(&set, "backend", ks_value_get(manifest, store));
        add_plugin(&set, "codec", ks_object_get(slot, "codec"));
        add_plugin(&set, "schema", ks_object_get(slot, "schema"));
        for (size_t j = 0; j < ks_value_count(filters); j++)
            add_plugin(&set, "filter", ks_value_at(filters, j));
    }
    return fixture_keep(set);
}

/* What the sample needs and cannot have here; NULL if nothing. */
static const char *lacking(const char *sample, const ks_value *expected, const ks_value *built)
{
    const ks_value *needed = plugins_of(sample);
    for (size_t i = 0; i < ks_value_count(needed); i++)
        if (!ks_object_get(built, key_at(needed, i)))
            return key_at(needed, i);
    if (ks_value_get_bool(expected, "/little_endian_64", false) &&
        (sizeof(size_t) != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__))
        return "a 64-bit little-endian machine";
    const char *variable = ks_value_get_text(expected, "/environment", NULL);
    return variable && !getenv(variable) ? variable : NULL;
}

static void assert_history(ks_slot *slot, const ks_value *expected, const ks_value *labels)
{
    ks_value *entries, *document;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    CU_ASSERT_EQUAL(ks_value_count(fixture_keep(entries)), ks_value_count(expected));
    for (size_t i = 0; i < ks_value_count(expected); i++) {
        ASSERT_OK(ks_history_load(slot, key_at(expected, i), &document, &failure));
        ASSERT_VALUE(ks_object_get(fixture_keep(document), "value"), ks_value_at(expected, i));
    }
    for (size_t i = 0; i < ks_value_count(entries); i++) {
        const ks_value *entry = ks_value_at(entries, i);
        const ks_value *label = ks_object_get(labels, ks_value_get_text(entry, "/entry", ""));
        ASSERT_TEXT(ks_value_get_text(entry, "/label", NULL), ks_value_get_text(label, "", NULL));
    }
}

static void assert_export(ks_slot *slot, const char *path)
{
    ks_value *document;
    ASSERT_OK(ks_slot_decode(slot, scratch_read(path), 0, &document, &failure));
    ASSERT_VALUE(ks_object_get(fixture_keep(document), "value"), ks_slot_value(slot));
    ASSERT_VALUE(ks_value_get(document, "/meta/summary"),
                 ks_object_get(ks_slot_meta(slot), "summary"));
}

static void assert_order(ks_context *game, const ks_value *expected)
{
    ks_value *rows;
    ASSERT_OK(ks_context_list(game, NULL, KS_LIST_NEWEST_FIRST, &rows, &failure));
    fixture_keep(rows);
    for (size_t i = 0; i < ks_value_count(expected); i++)
        ASSERT_VALUE(ks_object_get(ks_value_at(rows, i), "slot"), ks_value_at(expected, i));
}

static void assert_whole(ks_slot *slot, const char *copy, const ks_value *expected)
{
    const char *exported = ks_value_get_text(expected, "/export", NULL);
    const ks_value *value = ks_object_get(expected, "value");
    const ks_value *meta = ks_object_get(expected, "meta");
    ASSERT_TEXT(ks_error_message(ks_slot_problem(slot)), "");
    ASSERT_TEXT(ks_state_name(ks_slot_state(slot)), value ? "loaded" : "missing");
    for (size_t i = 0; i < ks_value_count(meta); i++)
        ASSERT_VALUE(ks_object_get(ks_slot_meta(slot), key_at(meta, i)), ks_value_at(meta, i));
    assert_history(slot, ks_object_get(expected, "history"), ks_object_get(expected, "labels"));
    if (exported)
        assert_export(slot, scratch_format("%s/%s", copy, exported));
    if (!value)
        return;

    ASSERT_VALUE(ks_slot_value(slot), value);
    ASSERT_OK(ks_slot_commit(slot, ks_slot_value(slot), &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_VALUE(ks_slot_value(slot), value);
}

static void open_copy(const char *copy, const ks_value *expected)
{
    const ks_value *provided = ks_object_get(expected, "provide");
    const ks_value *slots = ks_object_get(expected, "slots");
    ks_context *game;
    ASSERT_OK(ks_context_open(scratch_path(scratch_format("%s/keepsake.json", copy)), NULL, &game,
                              &failure));
    for (size_t i = 0; i < ks_value_count(provided); i++)
        ASSERT_OK(
            ks_context_provide(game, key_at(provided, i), ks_value_at(provided, i), &failure));
    CU_ASSERT(ks_value_count(slots) > 0);
    if (ks_object_get(expected, "newest_first"))
        assert_order(game, ks_object_get(expected, "newest_first"));
    for (size_t i = 0; i < ks_value_count(slots); i++)
        assert_whole(fixture_slot(game, key_at(slots, i)), copy, ks_value_at(slots, i));
    ASSERT_OK(ks_context_close(game, &failure));
}

static void every_sample_opens_whole_and_can_be_saved_again(void)
{
    const ks_value *samples = all_samples(), *built = built_plugins();
    CU_ASSERT(ks_value_count(samples) > 0);
    for (size_t i = 0; i < ks_value_count(samples); i++) {
        const char *sample = text_at(samples, i), *copy = scratch_format("copy-%zu", i);
        const ks_value *expected = json_of(sample, "expected.json");
        const char *lack = lacking(sample, expected, built);
        printf("    %s%s%s\n", sample, lack ? ": SKIPPED, for want of " : "", lack ? lack : "");
        if (!lack) {
            copy_tree(sample, copy);
            open_copy(copy, expected);
        }
    }
}

static bool is_covered(const char *plugin, const ks_value *samples)
{
    for (size_t i = 0; i < sizeof exempt / sizeof *exempt; i++)
        if (strcmp(plugin, exempt[i]) == 0)
            return true;
    for (size_t i = 0; i < ks_value_count(samples); i++)
        if (ks_object_get(plugins_of(text_at(samples, i)), plugin))
            return true;
    return false;
}

static void every_built_plugin_has_a_sample(void)
{
    const ks_value *samples = all_samples(), *built = built_plugins();
    ks_value *uncovered = ks_value_new_array();
    CU_ASSERT(ks_value_count(built) > 0);
    for (size_t i = 0; i < ks_value_count(built); i++)
        if (!is_covered(key_at(built, i), samples))
            append_name(&uncovered, key_at(built, i));
    ASSERT_JSON(fixture_keep(uncovered), "[]");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_sample_opens_whole_and_can_be_saved_again),
        TEST(every_built_plugin_has_a_sample),
    };
    return SUITE_RUN("frozen samples", tests);
}
