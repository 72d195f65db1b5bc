/* ks_context_recognise(): decoding an unknown file with whichever plugins say that it is theirs. */
#include "context.h"

#include <keepsake/inspect.h>

struct unknown_file {
    ks_span bytes;
    uint32_t flags;
    ks_buffer held;                  /* Where they lie, once a filter has been through them. */
    ks_value *filters[MOST_FILTERS]; /* Filled from the end, since the outermost is saved last. */
    size_t filter_count;
    ks_value *document;
};

static ks_status unwrap(struct unknown_file *file, const struct instance *filter, ks_call *call,
                        ks_error **err)
{
    if (file->filter_count == MOST_FILTERS)
        return ks_error_set(err, KS_TOO_LARGE, NULL, "the file is wrapped more than 8 times");
    file->filters[MOST_FILTERS - ++file->filter_count] =
        ks_value_new_text(filter->module->plugin.name);
    return filter_run(filter, false, call, &file->bytes, &file->held, err);
}

static ks_status decode(struct unknown_file *file, const struct instance *codec, ks_call *call,
                        ks_error **err)
{
    ks_value *value = NULL;
    TRY(codec->module->codec.decode(codec->self, call, file->bytes, &value, err));
    TRY(call_take_document(call, value, &file->document));
    TRY(ks_object_put(&file->document, "codec", ks_value_new_text(codec->module->plugin.name)));
    size_t count = file->filter_count;
    file->filter_count = 0;
    ks_value *filters = ks_value_new_items(file->filters + MOST_FILTERS - count, count);
    return ks_object_put(&file->document, "filters", filters);
}

static ks_status run_module(struct unknown_file *file, const struct module *module, ks_call *call,
                            ks_error **err)
{
    bool is_codec = module->plugin.kind == KS_PLUGIN_CODEC;
    struct instance instance = {0};
    ks_value *options = ks_value_new_object();
    ks_status status =
        options ? instance_open(&instance, module, call, options, err) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = (is_codec ? decode : unwrap)(file, &instance, call, err);
    instance_close(&instance);
    ks_value_release(options);

    status = ks_error_prefix(err, status, "as %s", module->plugin.name);
    if (status != KS_OK && is_codec && module->codec.reason)
        error_default_reason(err, module->codec.reason(KS_STEP_DECODE, status));
    return status;
}

/* Zeros are what a crash or a failing disk leaves, whatever the format was. */
static ks_status refuse_zeros(ks_span bytes, ks_error **err)
{
    enum { TELLING_ZEROS = 4 };
    size_t zeros = 0;
    while (zeros < bytes.size && bytes.data[zeros] == 0)
        zeros++;
    if (zeros && zeros == bytes.size)
        return ks_error_set(err, KS_DAMAGED, NULL,
                            "every byte of the file is zero, so nothing of a save is left in it");
    if (zeros >= TELLING_ZEROS)
        return ks_error_format(err, KS_DAMAGED, NULL,
                               "the file's first %zu bytes are zero: if it is a save, they were "
                               "overwritten, with the mark of its format",
                               zeros);
    return KS_OK;
}

static ks_status refuse_unknown(const struct unknown_file *file, ks_error **err)
{
    if (file->filter_count == 0) {
        TRY(refuse_zeros(file->bytes, err));
        return ks_error_format(err, KS_FOREIGN, NULL, "no installed plugin recognises the file%s",
                               file->bytes.size ? "" : ", which is empty");
    }
    const ks_value *innermost = file->filters[MOST_FILTERS - file->filter_count];
    if (!innermost)
        return KS_NO_MEMORY;
    return ks_error_format(err, KS_FOREIGN, NULL,
                           "no installed plugin recognises the file's contents, which %s unwrapped",
                           ks_value_span(innermost).data);
}

/* Run a codec so that, if it refuses, the call is as it was for the next one. */
static ks_status try_codec(struct unknown_file *file, const struct module *codec, ks_call *call,
                           ks_error **err)
{
    struct checkpoint checkpoint = call_checkpoint(call);
    ks_status status = run_module(file, codec, call, err);
    if (status != KS_OK)
        call_rewind(call, &checkpoint);
    checkpoint_clear(&checkpoint);
    return status;
}

/* The `envelope` codec builds on the `general` one, so either may be the one that wrote this. */
static ks_status choose_codec(struct unknown_file *file, const struct module *envelope,
                              const struct module *general, ks_call *call, ks_error **err)
{
    if (file->flags & KS_RECOGNISE_PLAIN)
        return run_module(file, general, call, err);
    ks_status status = try_codec(file, envelope, call, err);
    if (status != KS_FOREIGN)
        return status;
    TRY(ks_call_warn_at(call, NULL, "read as plain %s, and not %s", general->plugin.name,
                        ks_error_message(*err)));
    error_clear(err);
    return run_module(file, general, call, err);
}

/* Take off one filter, or else decode. */
static ks_status peel(struct unknown_file *file, ks_call *call, ks_error **err)
{
    struct matches codecs, filters = {0};
    TRY(loader_recognise(&call->host->loader, KS_PLUGIN_CODEC, file->bytes, &codecs));
    if (codecs.yes && codecs.maybe) {
        TRY(choose_codec(file, codecs.yes, codecs.maybe, call, err));
        return ks_object_put(&file->document, "envelope",
                             ks_value_new_text(codecs.yes->plugin.name));
    }
    if (!codecs.yes)
        TRY(loader_recognise(&call->host->loader, KS_PLUGIN_FILTER, file->bytes, &filters));
    const struct module *likeliest[] = {codecs.yes, filters.yes, codecs.maybe, filters.maybe};
    for (size_t i = 0; i < COUNT(likeliest); i++)
        if (likeliest[i])
            return run_module(file, likeliest[i], call, err);
    return refuse_unknown(file, err);
}

static ks_status recognise(struct unknown_file *file, ks_call *call, ks_error **err)
{
    call->purpose = KS_PURPOSE_INSPECT;
    call->memory_limit = memory_limit(DEFAULT_MAX_BYTES, file->bytes.size);
    call->meta = ks_value_new_object();
    if (!call->meta)
        return KS_NO_MEMORY;
    while (!file->document)
        TRY(peel(file, call, err));
    return KS_OK;
}

ks_status ks_context_recognise_with(ks_context *context, ks_span bytes, uint32_t flags,
                                    ks_value **document, ks_error **err)
{
    ks_call call;
    struct unknown_file file = {bytes, flags};
    *document = NULL;
    TRY(flags_check(flags, KS_RECOGNISE_PLAIN, err));
    TRY(context_enter(context, &call, err));
    ks_status status = call_end(&call, recognise(&file, &call, &call.error), err);
    *document = status == KS_OK ? ks_value_retain(file.document) : NULL;
    ks_value_release(file.document);
    for (size_t i = MOST_FILTERS - file.filter_count; i < MOST_FILTERS; i++)
        ks_value_release(file.filters[i]);
    ks_buffer_free(&file.held);
    return status;
}

ks_status ks_context_recognise(ks_context *context, ks_span bytes, ks_value **document,
                               ks_error **err)
{
    return ks_context_recognise_with(context, bytes, 0, document, err);
}
