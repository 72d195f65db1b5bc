#include "fuzz.h"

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

static ks_slot *open_slot(const char *slot_keys)
{
    ks_buffer manifest = {0};
    ks_buffer_format(&manifest,
                     "{'stores': {'ram': 'memory'}, 'slots': {'save': {'store': 'ram', %s}}}",
                     slot_keys);
    for (size_t i = 0; i < manifest.size; i++)
        if (manifest.data[i] == '\'')
            manifest.data[i] = '"';

    ks_context_options options = {sizeof options, .manifest_text = ks_buffer_text(&manifest)};
    ks_context *context;
    ks_slot *slot;
    require(ks_context_open(NULL, &options, &context, &err) == KS_OK, "the manifest");
    require(ks_context_define(context, "key", "the key of the frozen sample", &err) == KS_OK,
            "the key");
    require(ks_slot_open(context, "save", NULL, &slot, &err) == KS_OK, "the slot");
    ks_buffer_free(&manifest);
    return slot;
}

static void round_trip(ks_slot *slot, const ks_value *document)
{
    const ks_value *value = ks_object_get(document, "value");
    ks_equality equality = (ks_equality)ks_value_get_u64(ks_slot_info(slot), "/equality", 0);
    ks_buffer bytes = {0};
    ks_value *again = NULL;

    ks_status status =
        ks_slot_encode(slot, value, ks_object_get(document, "meta"), KS_AS_STORED, &bytes, &err);
    /* Our layout may be longer than the one that was read. */
    if (status != KS_TOO_LARGE) {
        require(status == KS_OK, "what loaded does not save");
        status = ks_slot_decode(slot, ks_buffer_span(&bytes), KS_AS_STORED, &again, &err);
        require(status == KS_OK, "what was saved does not load");
        require(ks_value_equal(value, ks_object_get(again, "value"), equality),
                "it came back changed");
    }
    ks_value_release(again);
    ks_buffer_free(&bytes);
}

ks_slot *fuzz_slot_for(const char *slot_keys)
{
    static struct {
        const char *keys;
        ks_slot *slot;
    } opened[8];
    size_t i = 0;
    while (opened[i].keys && opened[i].keys != slot_keys)
        require(++i < sizeof opened / sizeof *opened, "too many wirings");
    if (!opened[i].keys) {
        opened[i].keys = slot_keys;
        opened[i].slot = open_slot(slot_keys);
    }
    return opened[i].slot;
}

int fuzz_slot(const char *slot_keys, const uint8_t *data, size_t size)
{
    ks_slot *slot = fuzz_slot_for(slot_keys);
    ks_value *document;
    ks_span bytes = {(const char *)data, size};
    if (ks_slot_decode(slot, bytes, KS_AS_STORED, &document, &err) == KS_OK)
        round_trip(slot, document);
    ks_value_release(document);
    return 0;
}
