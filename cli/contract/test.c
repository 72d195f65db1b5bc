#include "test.h"

#include "processes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const ks_json_style with_bytes = {.size = sizeof with_bytes, .flags = KS_JSON_BYTES};

void test_end(struct test *test, enum contract_verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(test->outcome->detail, sizeof test->outcome->detail, format, arguments);
    va_end(arguments);
    test->outcome->verdict = verdict;
    longjmp(test->end, 1);
}

void test_expect(struct test *test, ks_status status, ks_status expected, const char *doing)
{
    test_show_life(test->contract);
    test->outcome->status = status;
    bool explained = status != KS_OK && ks_error_status(test->err) == status;
    test_require(test, status == expected, "%s answered %s, not %s%s%s", doing,
                 ks_status_name(status), ks_status_name(expected), explained ? ": " : "",
                 explained ? ks_error_message(test->err) : "");
}

void test_ok(struct test *test, ks_status status, const char *doing)
{
    test_expect(test, status, KS_OK, doing);
}

const ks_value *test_keep(struct test *test, ks_value *value)
{
    test_require(test, ks_array_append(&test->kept, value) == KS_OK, "out of memory");
    return value;
}

const ks_value *test_json(struct test *test, const char *json)
{
    ks_value *value;
    test_ok(test, ks_json_read(ks_span_of(json), &with_bytes, &value, NULL, &test->err), json);
    return test_keep(test, value);
}

const char *test_format(struct test *test, const char *format, ...)
{
    char text[sizeof test->outcome->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ks_value_span(test_keep(test, ks_value_new_text(text))).data;
}

/* NULL if the value has no JSON form. */
static const char *to_json(struct test *test, const ks_value *value)
{
    ks_buffer json = {0};
    bool written = ks_json_write(value, &with_bytes, &json, NULL) == KS_OK;
    ks_value *text = written ? ks_value_new_text_span(ks_buffer_span(&json)) : NULL;
    ks_buffer_free(&json);
    return written ? ks_value_span(test_keep(test, text)).data : NULL;
}

const char *test_show(struct test *test, const ks_value *value)
{
    const char *json = to_json(test, value);
    if (!json)
        return "a value with no JSON form";
    return test_format(test, "%.100s%s", json, strlen(json) > 100 ? "..." : "");
}

const ks_value *test_find_plugin(const struct test *test, const char *kind, const char *name)
{
    for (size_t i = 0; i < ks_value_count(test->plugins); i++) {
        const ks_value *plugin = ks_value_at(test->plugins, i);
        if (strcmp(ks_value_get_text(plugin, "/kind", ""), kind) == 0 &&
            strcmp(ks_value_get_text(plugin, "/name", ""), name) == 0)
            return plugin;
    }
    return NULL;
}

bool test_has_plugin(const struct test *test, const char *kind, const char *name)
{
    return ks_object_get(test_find_plugin(test, kind, name), "summary");
}

bool test_declares(const struct test *test, const char *promise, uint32_t level)
{
    return ks_value_get_u64(ks_object_get(test->declared, promise), "", 0) >= level;
}

const ks_value *test_with(struct test *test, const ks_value *root, const char *pointer,
                          const ks_value *item)
{
    ks_value *changed = ks_value_retain(root);
    ks_status status = ks_value_set(&changed, pointer, ks_value_retain(item), &test->err);
    test_keep(test, changed);
    test_ok(test, status, "composing the manifest");
    return changed;
}

static const ks_value *text(struct test *test, const char *content)
{
    return test_keep(test, ks_value_new_text(content));
}

/* A backend that is given no options keeps its saves in the suite's folder, if it takes a path. */
static const ks_value *backend_with_path(struct test *test)
{
    const ks_value *plugin = test->contract->plugin;
    const ks_value *options = ks_object_get(test->declared, "options");
    for (size_t i = 0; ks_value_count(plugin) == 1 && i < ks_value_count(options); i++) {
        const char *name = ks_value_get_text(ks_value_at(options, i), "/name", "");
        if (strcmp(name, "root") == 0 || strcmp(name, "path") == 0)
            plugin = test_with(test, plugin, test_format(test, "/%s", name), text(test, "store"));
    }
    return plugin;
}

static const char *family(struct test *test)
{
    return test_format(test, "%s-*", test->prefix);
}

static const ks_value *add_slots(struct test *test, const ks_value *manifest)
{
    const struct contract *contract = test->contract;
    bool is_backend = strcmp(contract->kind, "backend") == 0;
    const ks_value *store = is_backend ? backend_with_path(test) : text(test, "memory");
    const ks_value *keys =
        test_json(test, "{\"store\":\"store\",\"codec\":\"raw\",\"name\":\"${slot}.sav\"}");
    if (strcmp(contract->kind, "filter") == 0)
        keys = test_with(test, keys, "/filters/-", contract->plugin);
    else if (!is_backend)
        keys = test_with(test, keys, test_format(test, "/%s", contract->kind), contract->plugin);
    manifest = test_with(test, manifest, "/stores/store", store);
    return test_with(test, manifest, test_format(test, "/slots/%s", family(test)), keys);
}

ks_context *test_context(struct test *test, size_t number)
{
    const struct contract *contract = test->contract;
    ks_context **context = &test->contexts[number];
    if (*context)
        return *context;
    ks_context_options options = {
        .size = sizeof options,
        .manifest_text = to_json(test, test->manifest),
        .plugins = contract->linked,
    };
    test_require(test, options.manifest_text, "its path or options are not UTF-8");
    test->buffer.size = 0;
    test_ok(test, ks_buffer_format(&test->buffer, "%s/contract.json", contract->folder), "naming");
    test_ok(test, ks_context_open(ks_buffer_text(&test->buffer), &options, context, &test->err),
            "opening the manifest");
    for (size_t i = 0; i < ks_value_count(contract->provided); i++) {
        const char *name = ks_value_span(ks_object_key(contract->provided, i)).data;
        const ks_value *value = ks_value_at(contract->provided, i);
        test_ok(test, ks_context_provide(*context, name, value, &test->err), name);
    }
    return *context;
}

static void close_contexts(struct test *test)
{
    for (size_t i = 0; i < TEST_CONTEXTS; i++) {
        ks_context_close(test->contexts[i], NULL);
        test->contexts[i] = NULL;
    }
}

void test_reopen(struct test *test)
{
    close_contexts(test);
    test->context = test_context(test, 0);
}

static void use_manifest(struct test *test, const ks_value *manifest)
{
    test->manifest = manifest;
    test_reopen(test);
}

void test_change_manifest(struct test *test, const char *pointer, const ks_value *item)
{
    use_manifest(test, test_with(test, test->manifest, pointer, item));
}

void test_change_slots(struct test *test, const char *pointer, const ks_value *item)
{
    test_change_manifest(test, test_format(test, "/slots/%s%s", family(test), pointer), item);
}

/* The manifest depends on what the plugin declares, so one with no slots comes first. */
static void begin(struct test *test)
{
    const struct contract *contract = test->contract;
    const ks_value *manifest =
        test_json(test, "{\"game\":\"contract\",\"stores\":{},\"slots\":{}}");
    if (contract->plugin_path)
        manifest = test_with(test, manifest, "/plugin_path/-", text(test, contract->plugin_path));
    use_manifest(test, manifest);

    ks_value *plugins;
    test_ok(test, ks_context_plugins(test->context, &plugins, &test->err), "listing plugins");
    test->plugins = test_keep(test, plugins);
    const char *name = ks_value_get_text(contract->plugin, "/plugin", "");
    if (strcmp(contract->kind, "backend") == 0 && strcmp(name, "file") == 0)
        name = test_has_plugin(test, "backend", "win32") ? "win32" : "posix";
    test->declared = test_find_plugin(test, contract->kind, name);
    use_manifest(test, add_slots(test, manifest));
}

/* Apart from test_run(), so that longjmp() cannot disturb the variable that holds the test. */
static void attempt(struct test *test, check_fn *check)
{
    if (setjmp(test->end))
        return;
    test_require(test, test->kept, "out of memory");
    begin(test);
    check(test);
}

void test_run(const struct contract *contract, const char *prefix, check_fn *check,
              struct outcome *outcome)
{
    struct test test = {
        .contract = contract,
        .prefix = prefix,
        .kept = ks_value_new_array(),
        .outcome = outcome,
    };
    *outcome = (struct outcome){CONTRACT_PASSED};
    attempt(&test, check);
    close_contexts(&test);
    ks_value_release(test.kept);
    ks_buffer_free(&test.buffer);
    ks_error_free(test.err);
}

const char *test_slot_name(struct test *test, size_t save)
{
    /* Each name begins with the one before it, to catch a store that matches by prefix. */
    return test_format(test, "%s-1%.*s", test->prefix, (int)save, "000000");
}

ks_status test_open(struct test *test, ks_context *context, size_t save, const ks_value *keys,
                    ks_slot **slot)
{
    ks_slot_options options = {.size = sizeof options, .overrides = keys};
    return ks_slot_open(context, test_slot_name(test, save), &options, slot, &test->err);
}

ks_slot *test_slot(struct test *test, size_t save, const char *keys)
{
    ks_slot *slot;
    const ks_value *overrides = keys ? test_json(test, keys) : NULL;
    test_ok(test, test_open(test, test->context, save, overrides, &slot), "opening a slot");
    return slot;
}

const ks_value *test_list(struct test *test)
{
    ks_value *slots;
    const char *pattern = family(test);
    test_ok(test, ks_context_list(test->context, pattern, 0, &slots, &test->err), "listing");
    return test_keep(test, slots);
}
