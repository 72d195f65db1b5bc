#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 600 };

ks_error *failure;

static struct kept {
    struct kept *next;
    ks_value *value;
    ks_context *context;
} * kept;

static const ks_json_style any_value = {
    .size = sizeof any_value,
    .flags = KS_JSON_BYTES,
    .max_depth = KS_VALUE_MAX_DEPTH,
};

static void forget_failure(void)
{
    ks_error_free(failure);
    failure = NULL;
}

void fixture_begin(void)
{
    scratch_begin();
}

void fixture_end(void)
{
    for (; kept; kept = kept->next) {
        ks_value_release(kept->value);
        if (kept->context)
            ks_context_close(kept->context, NULL);
    }
    forget_failure();
    scratch_end();
}

static struct kept *keep(void)
{
    struct kept *entry = scratch_alloc(sizeof *entry);
    entry->next = kept;
    return kept = entry;
}

const ks_value *fixture_keep(ks_value *value)
{
    return keep()->value = value;
}

static const char *translate(ks_span text, char from, char to)
{
    char *copy = scratch_alloc(text.size + 1);
    for (size_t i = 0; i < text.size; i++)
        copy[i] = (char)(text.data[i] == from ? to : text.data[i]);
    return copy;
}

const char *fixture_quote(const char *json)
{
    return translate(ks_span_of(json), '\'', '"');
}

const ks_value *fixture_json(const char *json)
{
    ks_value *value;
    ks_error *err = NULL;
    if (ks_json_read(ks_span_of(fixture_quote(json)), &any_value, &value, NULL, &err) != KS_OK) {
        fprintf(stderr, "the test's own JSON is wrong: %s: %s\n", json, ks_error_message(err));
        abort();
    }
    return fixture_keep(value);
}

const char *fixture_show(const ks_value *value)
{
    ks_buffer text = {0};
    if (!value || ks_json_write(value, &any_value, &text, NULL) != KS_OK)
        ks_buffer_format(&text, "(%s)", ks_kind_name(ks_value_kind(value)));
    const char *shown = translate(ks_buffer_span(&text), '"', '\'');
    ks_buffer_free(&text);
    return shown;
}

ks_span fixture_hex(const char *hex)
{
    size_t size = strlen(hex) / 2;
    char *bytes = scratch_alloc(size + 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return (ks_span){bytes, size};
}

ks_context *fixture_context(const char *manifest)
{
    ks_context_options options = {.size = sizeof options, .manifest_text = fixture_quote(manifest)};
    struct kept *entry = keep();
    ASSERT_OK(ks_context_open(scratch_path("keepsake.json"), &options, &entry->context, &failure));
    return entry->context;
}

ks_context *fixture_context_for(const char *slot_keys)
{
    return fixture_context(scratch_format("{'game': 'test',"
                                          " 'stores': {'disk': {'plugin': 'file', 'root': '.'}},"
                                          " 'slots': {'save': {'store': 'disk', %s}}}",
                                          slot_keys));
}

void fixture_close(ks_context *context)
{
    for (struct kept *entry = kept; entry; entry = entry->next)
        if (entry->context == context)
            entry->context = NULL;
    ASSERT_OK(ks_context_close(context, &failure));
}

ks_slot *fixture_slot(ks_context *context, const char *name)
{
    ks_slot *slot;
    ASSERT_OK(ks_slot_open(context, name, NULL, &slot, &failure));
    return slot;
}

size_t fixture_vectors(const char *name, void (*run)(const ks_value *vector))
{
    /* One value holds them all, since each case empties the fixture. */
    ks_span rest = source_read(scratch_format("tests/vectors/%s", name));
    ks_value *vectors = ks_value_new_array();
    for (const char *end; (end = memchr(rest.data, '\n', rest.size));) {
        ks_span line = {rest.data, (size_t)(end - rest.data)};
        ks_value *vector;
        ASSERT_OK(ks_json_read(line, NULL, &vector, NULL, &failure));
        ASSERT_OK(ks_array_append(&vectors, vector));
        rest = (ks_span){end + 1, rest.size - line.size - 1};
    }

    size_t count = ks_value_count(vectors);
    for (size_t i = 0; i < count; i++) {
        fixture_end();
        fixture_begin();
        unsigned failures = CU_get_number_of_failures();
        run(ks_value_at(vectors, i));
        if (CU_get_number_of_failures() != failures)
            printf("\n    in case \"%s\"", ks_value_get_text(ks_value_at(vectors, i), "/name", ""));
    }
    ks_value_release(vectors);
    return count;
}

static void record(bool passed, const char *what, const char *file, unsigned line, bool fatal)
{
    CU_assertImplementation(passed, line, what, file, "", fatal);
}

static const char *describe(const char *call, ks_status status, const ks_error *error)
{
    return scratch_format("%s gave %s: %s", call, ks_status_name(status), ks_error_message(error));
}

void fixture_assert_ok(ks_status status, const char *call, const char *file, unsigned line)
{
    record(status == KS_OK, status ? describe(call, status, failure) : call, file, line, true);
    forget_failure();
}

static bool says(const ks_error *error, ks_status status, const char *words)
{
    return ks_error_status(error) == status && strstr(ks_error_message(error), words);
}

void fixture_assert_fails(ks_status status, ks_status expected, const char *words, const char *call,
                          const char *file, unsigned line)
{
    bool passed = status == expected && says(failure, expected, words);
    record(passed, passed ? call : describe(call, status, failure), file, line, false);
}

void fixture_assert_refused(const ks_slot *slot, ks_status expected, const char *words,
                            const char *file, unsigned line)
{
    const ks_error *problem = ks_slot_problem(slot);
    ks_state state = ks_slot_state(slot);
    record(state == KS_STATE_REFUSED && says(problem, expected, words),
           describe(ks_state_name(state), ks_error_status(problem), problem), file, line, false);
}

void fixture_assert_value(const ks_value *value, const ks_value *expected, const char *file,
                          unsigned line)
{
    bool passed = ks_value_equal(value, expected, KS_EQUAL_DEFAULT);
    record(passed,
           passed ? ""
                  : scratch_format("got %.*s, expected %.*s", SHOWN_BYTES, fixture_show(value),
                                   SHOWN_BYTES, fixture_show(expected)),
           file, line, false);
}

static const char *excerpt(ks_span bytes)
{
    int shown = bytes.size < SHOWN_BYTES ? (int)bytes.size : SHOWN_BYTES;
    return bytes.data ? scratch_format("%zu bytes <%.*s>", bytes.size, shown, bytes.data) : "none";
}

void fixture_assert_bytes(ks_span bytes, ks_span expected, const char *file, unsigned line)
{
    bool passed = !bytes.data == !expected.data && ks_span_compare(bytes, expected) == 0;
    record(passed,
           passed ? "" : scratch_format("got %s, expected %s", excerpt(bytes), excerpt(expected)),
           file, line, false);
}

static bool is_built(ks_span name)
{
    ks_value *plugins;
    bool found = false;
    ASSERT_OK(ks_context_plugins(fixture_context("{}"), &plugins, &failure));
    for (size_t i = 0; i < ks_value_count(plugins); i++)
        found |= ks_span_compare(ks_value_span(ks_object_get(ks_value_at(plugins, i), "name")),
                                 name) == 0;
    ks_value_release(plugins);
    return found;
}

bool needs(const char *plugins)
{
    for (; *plugins; plugins += strspn(plugins, " ")) {
        ks_span name = {plugins, strcspn(plugins, " ")};
        plugins += name.size;
        if (!is_built(name)) {
            suite_skip(scratch_format("%.*s is not built", (int)name.size, name.data));
            return false;
        }
    }
    return true;
}
