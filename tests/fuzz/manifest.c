/* Any text as a manifest. The context is transient and untrusted: no store opens, no code loads. */
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ks_buffer text = {0};
    ks_buffer_append(&text, data, size);
    ks_context_options options = {
        .size = sizeof options,
        .flags = KS_CONTEXT_TRANSIENT | KS_CONTEXT_UNTRUSTED,
        .manifest_text = ks_buffer_text(&text),
    };
    ks_context *context;
    ks_value *report = NULL, *slots = NULL;
    ks_error *err = NULL;
    if (ks_context_open(NULL, &options, &context, &err) == KS_OK) {
        ks_context_check(context, &report, &err);
        ks_context_list(context, NULL, 0, &slots, &err);
    }
    ks_value_release(slots);
    ks_value_release(report);
    ks_context_close(context, &err);
    ks_error_free(err);
    ks_buffer_free(&text);
    return 0;
}
