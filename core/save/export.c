/*
 * An exported save is the codec's own file. If it has a summary that the codec has no room for, the
 * filter that has room wraps that file, and no other filter runs. Its header has the summary and
 * nothing else, which tells it from a stored save.
 */
#include "save.h"

static const struct instance *summary_filter(const struct wiring *wiring)
{
    const struct instance *stage = format_stores(wiring->formats, "summary");
    return stage == wiring->formats->stages ? NULL : stage;
}

ks_status export_add_summary(const struct wiring *wiring, ks_call *call, ks_buffer *bytes,
                             ks_error **err)
{
    const struct instance *filter = summary_filter(wiring);
    ks_span span = ks_buffer_span(bytes);
    /* A game's own bytes that look as if they were wrapped must come back as they are. */
    if (!filter || (!ks_object_get(call->meta, "summary") &&
                    module_recognise(filter->module, span) != KS_MATCH_YES))
        return KS_OK;
    call->limit = wiring->formats->limits[filter - wiring->formats->stages];
    call->previous_meta = NULL;
    ks_value *summary = ks_value_retain(ks_object_get(call->meta, "summary"));
    value_assign(&call->meta, wiring->no_meta);
    if (summary)
        TRY(ks_object_put(&call->meta, "summary", summary));
    return format_error(wiring->formats, KS_STEP_ENCODE,
                        filter_run(filter, true, call, &span, bytes, err), err);
}

static ks_status load_wrapped(const struct wiring *wiring, const struct instance *filter,
                              ks_call *call, ks_span file, ks_value **value,
                              const struct format **used, ks_error **err)
{
    ks_span bytes = file;
    ks_buffer held = {0};
    call->limit = wiring->max_stored;
    value_assign(&call->meta, wiring->no_meta);
    TRY(format_error(wiring->formats, KS_STEP_UNWRAP,
                     filter_run(filter, false, call, &bytes, &held, err), err));
    ks_value *summary = ks_value_retain(ks_object_get(call->meta, "summary"));
    ks_span inside = ks_object_get(call->meta, "generation") ? file : bytes;
    ks_status status =
        load_file(wiring, wiring_formats(wiring, NULL), call, inside, value, used, err);
    if (status == KS_OK && summary && !format_stores(wiring->formats, "summary"))
        status = ks_call_warn_at(call, NULL, "slot \"%s\" has no room for the file's summary",
                                 wiring->slot.text);
    else if (status == KS_OK && summary)
        status = ks_object_put(&call->meta, "summary", ks_value_retain(summary));
    if (status != KS_OK)
        value_assign(value, NULL);
    ks_value_release(summary);
    ks_buffer_free(&held);
    return status;
}

/* The file may come from a slot that has such a filter, although this one has none. */
static ks_status load_foreign(const struct wiring *wiring, ks_call *call, ks_span bytes,
                              ks_value **value, const struct format **used, ks_error **err)
{
    struct matches filters;
    TRY(loader_recognise(&call->host->loader, KS_PLUGIN_FILTER, bytes, &filters));
    const struct module *module = filters.yes;
    if (!module || !module_stores_meta(module, "summary"))
        return KS_FOREIGN;
    struct instance filter = {0};
    error_clear(err);
    ks_status status = instance_open(&filter, module, call, wiring->no_meta, err);
    if (status == KS_OK)
        status = load_wrapped(wiring, &filter, call, bytes, value, used, err);
    instance_close(&filter);
    return status;
}

ks_status export_load(const struct wiring *wiring, ks_call *call, ks_span bytes, ks_value **value,
                      const struct format **used, ks_error **err)
{
    const struct instance *filter = summary_filter(wiring);
    bool is_export = call->purpose == KS_PURPOSE_TRANSFER;
    *value = NULL;
    if (is_export && filter && module_recognise(filter->module, bytes) == KS_MATCH_YES)
        return load_wrapped(wiring, filter, call, bytes, value, used, err);
    ks_status status =
        load_file(wiring, wiring_formats(wiring, NULL), call, bytes, value, used, err);
    return is_export && status == KS_FOREIGN ? load_foreign(wiring, call, bytes, value, used, err)
                                             : status;
}
