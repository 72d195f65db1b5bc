/* Peels an unknown file, asking every installed filter and codec whether it is theirs. */
#include "base/base.h"
#include "context.h"
#include "slot/route.h"

#include <keepsake/inspect.h>

struct peeling {
    ks_span bytes;
    ks_buffer held;                  /* Where they lie, once a filter has been through them. */
    ks_value *filters[MOST_FILTERS]; /* Filled from the end, since the outermost is saved last. */
    size_t filter_count;
    ks_value **document;
};

struct claim {
    const struct module *module;
    ks_match match;
};

/* A module that does not load claims nothing. */
static ks_status find_claim(struct loader *loader, ks_plugin_kind kind, ks_span bytes,
                            struct claim *best)
{
    ks_value *names;
    ks_status status = loader_names(loader, kind, &names);
    for (size_t i = 0; status != KS_NO_MEMORY && i < ks_value_count(names); i++) {
        const struct module *module;
        status = loader_find(loader, kind, key_at(names, i), &module, NULL);
        ks_match match = status == KS_OK ? module_recognise(module, bytes) : KS_MATCH_NO;
        if (match > best->match)
            *best = (struct claim){module, match};
    }
    ks_value_release(names);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status unwrap(struct peeling *peeling, const struct instance *filter, ks_call *call,
                        ks_error **err)
{
    if (peeling->filter_count == MOST_FILTERS)
        return ks_error_set(err, KS_TOO_LARGE, NULL, "the file is wrapped more than 8 times");
    peeling->filters[MOST_FILTERS - ++peeling->filter_count] =
        ks_value_new_text(filter->module->plugin.name);

    ks_buffer plain = {0};
    ks_status status =
        filter->module->filter.unwrap(filter->self, call, peeling->bytes, &plain, err);
    ks_buffer_free(&peeling->held);
    peeling->held = plain;
    peeling->bytes = ks_buffer_span(&plain);
    return plain.failed ? KS_NO_MEMORY : status;
}

static ks_status decode(struct peeling *peeling, const struct instance *codec, ks_call *call,
                        ks_error **err)
{
    ks_value *value = NULL;
    TRY(codec->module->codec.decode(codec->self, call, peeling->bytes, &value, err));
    TRY(call_take_document(call, value, peeling->document));
    TRY(ks_object_put(peeling->document, "codec", ks_value_new_text(codec->module->plugin.name)));
    size_t count = peeling->filter_count;
    peeling->filter_count = 0;
    ks_value *filters = ks_value_new_items(peeling->filters + MOST_FILTERS - count, count);
    return ks_object_put(peeling->document, "filters", filters);
}

static ks_status peel_once(struct peeling *peeling, const struct module *module, ks_call *call,
                           ks_error **err)
{
    bool is_codec = module->plugin.kind == KS_PLUGIN_CODEC;
    struct instance instance = {0};
    ks_value *options = ks_value_new_object();
    ks_status status =
        options ? instance_open(&instance, module, call, options, err) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = (is_codec ? decode : unwrap)(peeling, &instance, call, err);
    instance_close(&instance);
    ks_value_release(options);

    status = ks_error_prefix(err, status, "as %s", module->plugin.name);
    if (status != KS_OK && is_codec && module->codec.reason)
        error_default_reason(err, module->codec.reason(KS_STEP_DECODE, status));
    return status;
}

static ks_status peel(ks_call *call, void *argument, ks_error **err)
{
    struct peeling *peeling = argument;
    call->meta = ks_value_new_object();
    if (!call->meta)
        return KS_NO_MEMORY;
    while (!*peeling->document) {
        struct claim best = {0};
        TRY(find_claim(&call->context->loader, KS_PLUGIN_CODEC, peeling->bytes, &best));
        TRY(find_claim(&call->context->loader, KS_PLUGIN_FILTER, peeling->bytes, &best));
        if (!best.module)
            return ks_error_set(err, KS_FOREIGN, NULL, "no installed plugin recognises the file");
        TRY(peel_once(peeling, best.module, call, err));
    }
    return KS_OK;
}

ks_status ks_context_recognise(ks_context *context, ks_span bytes, ks_value **document,
                               ks_error **err)
{
    *document = NULL;
    struct peeling peeling = {bytes, .document = document};
    ks_status status = context_work(context, KS_PURPOSE_INSPECT, peel, &peeling, err);
    if (status != KS_OK)
        value_assign(document, NULL);
    for (size_t i = MOST_FILTERS - peeling.filter_count; i < MOST_FILTERS; i++)
        ks_value_release(peeling.filters[i]);
    ks_buffer_free(&peeling.held);
    return status;
}
