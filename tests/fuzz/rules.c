/*
 * The input is {"rules": options, "save": value, "mods": provided}. Rules are refused or open,
 * their check ends, and a save that loads under them can be written and loads again unchanged.
 */
#include "support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static ks_error *err;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "%s: %s\n", what, ks_error_message(err));
        abort();
    }
}

static void load_again(ks_slot *slot, const ks_value *value)
{
    ks_buffer bytes = {0};
    ks_value *again = NULL;
    /* A migration can nest too deep, and a default can be a stale id. */
    if (ks_slot_encode(slot, value, NULL, 0, &bytes, &err) == KS_OK) {
        require(ks_slot_decode(slot, ks_buffer_span(&bytes), 0, &again, &err) == KS_OK,
                "what was saved does not load");
        require(ks_value_count(ks_object_get(again, "changes")) > 0 ||
                    ks_value_equal(value, ks_object_get(again, "value"), KS_EQUAL_DEFAULT),
                "it changed, and no change was reported");
    }
    ks_value_release(again);
    ks_buffer_free(&bytes);
}

static void try_save(ks_context *context, const ks_value *save)
{
    ks_slot *slot;
    ks_buffer bytes = {0};
    ks_value *document = NULL;
    if (ks_slot_open(context, "save", NULL, &slot, &err) == KS_OK &&
        ks_json_write(save, NULL, &bytes, &err) == KS_OK &&
        ks_slot_decode(slot, ks_buffer_span(&bytes), 0, &document, &err) == KS_OK)
        load_again(slot, ks_object_get(document, "value"));
    ks_value_release(document);
    ks_buffer_free(&bytes);
}

/* Any option given as text but this one would name a file to read. */
static bool names_a_file(const ks_value *rules)
{
    for (size_t i = 0; i < ks_value_count(rules); i++)
        if (ks_value_kind(ks_value_at(rules, i)) == KS_KIND_TEXT &&
            ks_span_compare(ks_value_span(ks_object_key(rules, i)), ks_span_of("version_at")) != 0)
            return true;
    return false;
}

static ks_context *open_game(const ks_value *rules)
{
    ks_value *schema = ks_value_retain(rules);
    ks_buffer manifest = {0};
    ks_buffer_format(&manifest, "{\"stores\": {\"ram\": \"memory\"}, \"slots\": {\"save\":"
                                " {\"store\": \"ram\", \"codec\": \"json\", \"schema\": ");
    ks_object_put(&schema, "plugin", ks_value_new_text("rules"));
    ks_json_write(schema, NULL, &manifest, NULL);
    ks_buffer_format(&manifest, "}}}");

    ks_context_options options = {sizeof options, .manifest_text = ks_buffer_text(&manifest)};
    ks_context *context;
    ks_context_open(NULL, &options, &context, &err);
    ks_buffer_free(&manifest);
    ks_value_release(schema);
    return context;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ks_value *input, *report = NULL;
    ks_json_read((ks_span){(const char *)data, size}, NULL, &input, NULL, NULL);
    const ks_value *rules = ks_object_get(input, "rules"), *save = ks_object_get(input, "save");
    bool usable = save && ks_value_kind(rules) == KS_KIND_OBJECT && !names_a_file(rules);

    ks_context *context = usable ? open_game(rules) : NULL;
    if (context) {
        ks_context_provide(context, "mods", ks_object_get(input, "mods"), NULL);
        require(ks_context_check(context, &report, &err) == KS_OK, "the check");
        try_save(context, save);
    }
    ks_context_close(context, NULL);
    ks_value_release(report);
    ks_value_release(input);
    return 0;
}
