/*
 * ks_context_rewrite(): a file of unknown wiring, with another value in it.
 *
 * No manifest gives the plugins their options. So each instance first reads the file, from which it
 * learns what it can, such as a prefix or an indent, and then that same instance writes.
 */
#include "context.h"

#include "value/lineage.h"
#include "value/packed.h"

#include <keepsake/inspect.h>

/* With no options, a plugin that requires one is only promised to be asked to read. */
static bool can_write(const ks_plugin *plugin)
{
    for (const ks_option *option = plugin->options; option && option->name; option++)
        if (option->flags & KS_OPTION_REQUIRED)
            return plugin->flags & KS_PLUGIN_REWRITES;
    return true;
}

static ks_status add_stage(struct format *format, ks_call *call, const ks_value *name,
                           ks_error **err)
{
    if (ks_value_kind(name) != KS_KIND_TEXT || format->count == COUNT(format->stages))
        return ks_error_set(err, KS_MISUSE, NULL, "the document names no codec and filters");
    const struct module *module;
    TRY(loader_find(&call->host->loader, format->count ? KS_PLUGIN_FILTER : KS_PLUGIN_CODEC,
                    ks_value_span(name).data, &module, err));
    if (!can_write(&module->plugin))
        return ks_error_format(err, KS_UNSUPPORTED, NULL,
                               "%s cannot write without its options, which are in the manifest",
                               module->plugin.name);
    ks_value *options = ks_value_new_object();
    ks_status status =
        options ? instance_open(&format->stages[format->count], module, call, options, err)
                : KS_NO_MEMORY;
    format->count += status == KS_OK;
    ks_value_release(options);
    return status;
}

static ks_status open_format(struct format *format, ks_call *call, const ks_value *document,
                             ks_error **err)
{
    const ks_value *filters = ks_object_get(document, "filters");
    TRY(add_stage(format, call, ks_object_get(document, "codec"), err));
    for (size_t i = 0; i < ks_value_count(filters); i++)
        TRY(add_stage(format, call, ks_value_at(filters, i), err));
    format_limit(format, 0);
    return KS_OK;
}

/* Read as ks_context_recognise() does, leaving the meta and the changes in the call. */
static ks_status read_file(const struct format *format, ks_call *call, ks_span bytes,
                           ks_value **value, ks_error **err)
{
    call->purpose = KS_PURPOSE_INSPECT;
    call->stage_count = 0;
    call->limit = DEFAULT_MAX_BYTES;
    call->memory_limit = memory_limit(DEFAULT_MAX_BYTES, bytes.size);
    ks_value_release(call->meta);
    call->meta = ks_value_new_object();

    ks_buffer held = {0};
    ks_status status = call->meta ? KS_OK : KS_NO_MEMORY;
    for (size_t i = format->count - 1; status == KS_OK && i > 0; i--)
        status = filter_run(&format->stages[i], false, call, &bytes, &held, err);
    if (status == KS_OK)
        status = format_codec(format)->decode(format->stages->self, call, bytes, value, err);
    ks_buffer_free(&held);
    return status;
}

static ks_status refuse_loss(const ks_call *call, ks_error **err)
{
    if (ks_value_count(call->changes) == 0)
        return KS_OK;
    return ks_error_format(err, KS_INVALID, "lossy",
                           "the new file would not keep all of the old: %s",
                           ks_value_get_text(call->warnings, "/0", "reading it changed it"));
}

/* An export has no generation, which is how an import tells it from a stored save. */
static ks_status count_write(ks_value **meta)
{
    uint64_t generation = ks_value_get_u64(*meta, "/generation", UINT64_MAX);
    return generation == UINT64_MAX
               ? KS_OK
               : ks_object_put(meta, "generation", ks_value_new_u64(generation + 1));
}

/* The new file has no place in the old one's run, since the game may yet take the next. */
static ks_status leave_run(ks_value **meta)
{
    if (!ks_object_get(*meta, "runs"))
        return KS_OK;
    ks_value *runs;
    ks_status status = lineage_join(*meta, NULL, &runs);
    if (status == KS_OK)
        status = ks_object_put(meta, "runs", ks_value_retain(runs));
    ks_value_release(runs);
    return status == KS_OK ? object_drop(meta, "run") : status;
}

static ks_status write_file(const struct format *format, ks_call *call, const ks_value *value,
                            ks_buffer *file, ks_error **err)
{
    ks_value *previous = ks_value_retain(call->meta);
    call->previous_meta = previous;
    call->purpose = KS_PURPOSE_STORAGE;
    ks_status status = count_write(&call->meta);
    if (status == KS_OK)
        status = leave_run(&call->meta);
    if (status == KS_OK)
        status = format_encode(format, call, value, file, err);
    if (status == KS_OK)
        status = format_wrap(format, (struct formats){format, format}, call, value, file, err);
    call->previous_meta = NULL;
    ks_value_release(previous);
    return status;
}

/* Even an exact plugin is checked, since it has had to guess its options. */
static ks_status read_back(const struct format *format, ks_call *call, ks_span file,
                           const ks_value *value, ks_error **err)
{
    ks_value *loaded = NULL;
    ks_status status = read_file(format, call, file, &loaded, err);
    if (status == KS_OK && !ks_value_equal(value, loaded, format_codec(format)->equality))
        status = ks_error_set(err, KS_INVALID, NULL, "it would hold another value");
    ks_value_release(loaded);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_error_prefix(err, KS_INVALID, "the new file would not load");
}

static ks_status rewrite(const struct format *format, ks_call *call, ks_span bytes,
                         const ks_value *wanted, uint32_t flags, ks_buffer *file, ks_error **err)
{
    if (!wanted)
        return ks_error_set(err, KS_MISUSE, NULL, "the document has no value");
    ks_value *old = NULL, *value = ks_value_retain(wanted);
    ks_status status = read_file(format, call, bytes, &old, err);
    if (status == KS_OK && !(flags & KS_REWRITE_LOSSY))
        status = refuse_loss(call, err);
    if (status == KS_OK)
        status = value_repack(&value, old);
    ks_value_release(old);
    if (status == KS_OK)
        status = write_file(format, call, value, file, err);
    if (status == KS_OK)
        status = read_back(format, call, ks_buffer_span(file), value, err);
    ks_value_release(value);
    return status;
}

ks_status ks_context_rewrite(ks_context *context, ks_span bytes, const ks_value *document,
                             uint32_t flags, ks_buffer *into, ks_error **err)
{
    ks_call call;
    struct format format = {0};
    ks_buffer file = {0};
    TRY(flags_check(flags, KS_REWRITE_LOSSY, err));
    TRY(context_enter(context, &call, err));
    call.purpose = KS_PURPOSE_INSPECT;
    ks_status status = open_format(&format, &call, document, &call.error);
    if (status == KS_OK)
        status = rewrite(&format, &call, bytes, ks_object_get(document, "value"), flags, &file,
                         &call.error);
    if (status == KS_OK)
        status = ks_buffer_append(into, file.data, file.size);
    ks_buffer_free(&file);
    format_close(&format);
    return call_end(&call, status, err);
}
