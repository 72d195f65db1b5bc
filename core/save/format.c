/* A codec and its filters, run in order and within their limits. */
#include "save.h"

#include "value/value.h"

#include <keepsake/text.h>

#include <inttypes.h>

/* Unless they are compressed or packed, bytes load to at most this many times their size. */
enum { MOST_EXPANSION = 256 };

ks_status format_open(struct format *format, ks_call *call, const struct scope *scope,
                      const ks_value *keys, ks_error **err)
{
    const ks_value *filters = ks_object_get(keys, "filters");
    format->slot = scope->slot;
    TRY(reference_open(call, scope, KS_PLUGIN_CODEC, ks_object_get(keys, "codec"), format->stages,
                       err));
    for (format->count = 1; format->count <= ks_value_count(filters); format->count++)
        TRY(reference_open(call, scope, KS_PLUGIN_FILTER, ks_value_at(filters, format->count - 1),
                           &format->stages[format->count], err));
    return KS_OK;
}

void format_close(struct format *format)
{
    while (format->count > 0)
        instance_close(&format->stages[--format->count]);
}

const ks_codec *format_codec(const struct format *format)
{
    return &format->stages->module->codec;
}

void format_limit(struct format *format, uint64_t limit)
{
    const ks_codec *codec = format_codec(format);
    limit = tighter(limit, codec->max_bytes ? codec->max_bytes(format->stages->self) : 0);
    format->limits[0] = tighter(limit ? limit : DEFAULT_MAX_BYTES, SIZE_MAX / 4);
    for (size_t i = 1; i < format->count; i++) {
        const ks_filter *filter = &format->stages[i].module->filter;
        limit = format->limits[i - 1];
        limit = filter->bound ? filter->bound(format->stages[i].self, limit) : 2 * limit + 65536;
        format->limits[i] = tighter(limit, SIZE_MAX / 4);
    }
}

uint64_t memory_limit(uint64_t max_bytes, uint64_t stored_size)
{
    uint64_t limit = 4 * max_bytes;
    if (limit < LEAST_MEMORY_LIMIT)
        limit = LEAST_MEMORY_LIMIT;
    return limit > MOST_EXPANSION * stored_size ? limit : MOST_EXPANSION * stored_size;
}

size_t format_secret(const struct format *format)
{
    size_t index = format->count - 1;
    while (index > 0 && !(format->stages[index].module->plugin.flags & KS_PLUGIN_SECRET))
        index--;
    return index;
}

const struct instance *format_header(const struct format *format)
{
    const struct instance *outermost = &format->stages[format->count - 1];
    return format->count > 1 && outermost->module->filter.peek ? outermost : NULL;
}

const struct instance *format_stores(const struct format *format, const char *member)
{
    for (size_t i = 0; i < format->count; i++)
        if (module_stores_meta(format->stages[i].module, member))
            return &format->stages[i];
    return NULL;
}

void format_use(const struct format *format, ks_call *call)
{
    call->stages = format->stages;
    call->stage_count = format->count;
}

ks_status format_error(const struct format *format, ks_step step, ks_status status, ks_error **err)
{
    if (format->slot)
        status = ks_error_prefix(err, status, "slot \"%s\"", format->slot);
    if (status != KS_OK && status != KS_NO_MEMORY && format_codec(format)->reason)
        error_default_reason(err, format_codec(format)->reason(step, status));
    return status;
}

static size_t stages_in_use(const struct format *format, const ks_call *call)
{
    return call->purpose == KS_PURPOSE_STORAGE ? format->count : 1;
}

/* The module that a load meets after `depth` others; NULL past the codec. */
static const struct module *module_at(const struct format *format, const ks_call *call,
                                      size_t depth)
{
    size_t count = stages_in_use(format, call);
    return depth < count ? format->stages[count - 1 - depth].module : NULL;
}

/*
 * How sure the candidates that part ways with `format` at stage `index` are of the bytes there, if
 * one is surer than that stage. Without this, a codec that takes any bytes would take theirs.
 */
static ks_match rival_match(const struct format *format, size_t index, struct formats candidates,
                            const ks_call *call, ks_span bytes)
{
    size_t depth = stages_in_use(format, call) - 1 - index;
    ks_match best = KS_MATCH_NO;
    for (const struct format *rival = candidates.first; rival < candidates.end; rival++) {
        if (rival == format || (candidates.location && rival->location != candidates.location))
            continue;
        size_t same = 0;
        while (same <= depth && module_at(rival, call, same) == module_at(format, call, same))
            same++;
        ks_match match =
            same == depth ? module_recognise(module_at(rival, call, depth), bytes) : KS_MATCH_NO;
        best = match > best ? match : best;
    }
    if (best == KS_MATCH_NO || best > module_recognise(format->stages[index].module, bytes))
        return best;
    return KS_MATCH_NO;
}

static ks_status check_size(size_t size, uint64_t limit, ks_error **err)
{
    if (size > limit)
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "the save has %zu bytes, and the limit is %" PRIu64, size, limit);
    return KS_OK;
}

/* Check what a stage made, in case it trusted its buffer or ignored its limit. */
static ks_status check_output(ks_status status, const ks_call *call, const ks_buffer *output,
                              ks_error **err)
{
    if (status == KS_OK && output->failed)
        return KS_NO_MEMORY;
    return status == KS_OK ? check_size(output->size, call->limit, err) : status;
}

ks_status filter_run(const struct instance *filter, bool wraps, ks_call *call, ks_span *bytes,
                     ks_buffer *held, ks_error **err)
{
    const ks_filter *table = &filter->module->filter;
    ks_buffer made = {0};
    ks_status status =
        (wraps ? table->wrap : table->unwrap)(filter->self, call, *bytes, &made, err);
    /* Only a codec may take bytes for a fresh save. */
    status = check_output(status == KS_MISSING ? KS_DAMAGED : status, call, &made, err);
    if (status != KS_OK) {
        ks_buffer_free(&made);
        return status;
    }
    ks_buffer_free(held);
    *held = made;
    *bytes = ks_buffer_span(held);
    return KS_OK;
}

static ks_status run_decoder(const struct format *format, ks_call *call, ks_span bytes,
                             ks_value **value, ks_error **err)
{
    ks_value *decoded = NULL;
    TRY(format_codec(format)->decode(format->stages->self, call, bytes, &decoded, err));
    *value = decoded;
    return decoded ? KS_OK : KS_NO_MEMORY;
}

/* Make the codec the `*writer` if it knows `bytes` as they are, with no filter run. */
static ks_status try_unfiltered(const struct format *format, ks_call *call, ks_span bytes,
                                const struct module **writer)
{
    ks_value *value = NULL;
    call->limit = format->limits[0];
    bool may_be =
        bytes.size <= call->limit && module_recognise(format->stages->module, bytes) != KS_MATCH_NO;
    ks_status status = may_be ? run_decoder(format, call, bytes, &value, NULL) : KS_FOREIGN;
    if (status == KS_OK)
        *writer = format->stages->module;
    ks_value_release(value);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/*
 * Stage `index` has called `bytes` damaged. But a later release of the game may have changed the
 * filters or the codec, and recovery would undo its save. So ask the installed plugins.
 */
static ks_status damaged_or_foreign(const struct format *format, size_t index, ks_call *call,
                                    ks_span bytes, ks_error **err)
{
    const struct module *stage = format->stages[index].module;
    struct matches filters = {0}, codecs = {0};
    ks_match match = module_recognise(stage, bytes);
    bool is_unlike = match == KS_MATCH_NO;
    if (match != KS_MATCH_YES)
        TRY(loader_recognise(&call->host->loader, KS_PLUGIN_FILTER, bytes, &filters));
    const struct module *writer = filters.yes || !is_unlike ? filters.yes : filters.maybe;
    /* Codecs build on one another's syntax, so only one that is sure counts. */
    if (!writer && is_unlike) {
        TRY(loader_recognise(&call->host->loader, KS_PLUGIN_CODEC, bytes, &codecs));
        writer = codecs.yes;
    }
    if (!writer && is_unlike && index > 0)
        TRY(try_unfiltered(format, call, bytes, &writer));
    if (!writer)
        return KS_DAMAGED;
    return ks_error_format(err, KS_FOREIGN, NULL, "this is not %s: the plugin %s wrote it",
                           stage->plugin.name, writer->plugin.name);
}

ks_status format_decode(const struct format *format, struct formats candidates, ks_call *call,
                        ks_span bytes, ks_value **value, bool *is_anothers, ks_error **err)
{
    size_t index = stages_in_use(format, call);
    format_use(format, call);
    call->memory_limit = memory_limit(format->limits[0], bytes.size);
    *value = NULL;
    *is_anothers = false;
    ks_step step = call->purpose == KS_PURPOSE_STORAGE ? KS_STEP_READ : KS_STEP_DECODE;
    ks_status status = check_size(bytes.size, format->limits[index - 1], err);

    ks_buffer held = {0};
    while (status == KS_OK && index-- > 0) {
        const struct instance *stage = &format->stages[index];
        ks_match rival = rival_match(format, index, candidates, call, bytes);
        *is_anothers = rival == KS_MATCH_YES;
        step = index ? KS_STEP_UNWRAP : KS_STEP_DECODE;
        call->limit = format->limits[index ? index - 1 : 0];
        status = *is_anothers ? KS_FOREIGN
                 : index      ? filter_run(stage, false, call, &bytes, &held, err)
                              : run_decoder(format, call, bytes, value, err);
        if (status == KS_DAMAGED && rival == KS_MATCH_NO)
            status = damaged_or_foreign(format, index, call, bytes, err);
    }
    ks_buffer_free(&held);
    return format_error(format, step, status, err);
}

static bool is_bad_text(const ks_value *value)
{
    return text_of(value) && ks_utf8_check(ks_value_span(value)) != ks_value_span(value).size;
}

/* The checks that an exact codec makes for itself, made for one that is not. */
static ks_status check_encodable(const ks_codec *codec, const ks_value *value,
                                 const ks_trail *trail, size_t depth, ks_error **err)
{
    ks_kind kind = ks_value_kind(value);
    if (codec->kinds && !(kind & codec->kinds))
        return ks_error_at(err, KS_INVALID, NULL, trail, "the codec \"%s\" cannot hold %s",
                           codec->plugin.name, ks_kind_name(kind));
    if (is_bad_text(value))
        return ks_error_at(err, KS_INVALID, NULL, trail, "the text is not UTF-8");
    if (depth == KS_SAVE_MAX_DEPTH && kind & (KS_KIND_ARRAY | KS_KIND_OBJECT))
        return ks_error_at(err, KS_TOO_LARGE, NULL, trail, "it is nested more than 127 deep");
    for (size_t i = 0; i < ks_value_count(value); i++) {
        if (is_bad_text(ks_object_key(value, i)))
            return ks_error_at(err, KS_INVALID, NULL, trail, "a key is not UTF-8");
        ks_trail child = ks_trail_child(trail, value, i);
        TRY(check_encodable(codec, ks_value_at(value, i), &child, depth + 1, err));
    }
    return KS_OK;
}

ks_status format_encode(const struct format *format, ks_call *call, const ks_value *value,
                        ks_buffer *bytes, ks_error **err)
{
    const ks_codec *codec = format_codec(format);
    format_use(format, call);
    call->limit = format->limits[0];
    ks_status status =
        codec->plugin.flags & KS_PLUGIN_EXACT ? KS_OK : check_encodable(codec, value, NULL, 0, err);
    if (status == KS_OK)
        status = codec->encode(format->stages->self, call, value, bytes, err);
    return format_error(format, KS_STEP_ENCODE, check_output(status, call, bytes, err), err);
}

static ks_status try_decode(const struct format *format, const ks_call *call, ks_span bytes)
{
    ks_call trial;
    ks_value *value = NULL;
    call_begin_trial(&trial, call);
    ks_status status = KS_NO_MEMORY;
    if ((trial.meta = ks_value_new_object()))
        status = format_decode(format, (struct formats){format, format}, &trial, bytes, &value,
                               &(bool){0}, &trial.error);
    ks_value_release(value);
    return call_end(&trial, status, NULL);
}

static ks_status wrap(const struct format *format, struct formats candidates, ks_call *call,
                      const ks_value *value, ks_buffer *held, ks_error **err)
{
    ks_span bytes = ks_buffer_span(held);
    uint64_t most_memory = (uint64_t)MOST_EXPANSION * bytes.size;
    for (size_t i = 0; i < stages_in_use(format, call); i++) {
        call->limit = format->limits[i];
        if (i > 0)
            TRY(filter_run(&format->stages[i], true, call, &bytes, held, err));
        if (rival_match(format, i, candidates, call, bytes) == KS_MATCH_YES)
            return ks_error_set(err, KS_INVALID, NULL,
                                "the new save would be taken for one of a former wiring; give the "
                                "slot another \"name\"");
    }
    uint64_t limit = memory_limit(format->limits[0], bytes.size);
    if (ks_value_cost(value) <= limit)
        return KS_OK;
    /* Only the codec knows whether it keeps arrays packed, in which case they take far less. */
    ks_status status = most_memory > limit ? KS_TOO_LARGE : KS_OK;
    if (value_has_flag(value, NODE_HOLDS_PACKED))
        status = try_decode(format, call, bytes);
    if (status != KS_TOO_LARGE)
        return status;
    return ks_error_format(err, status, NULL,
                           "the save would take more than %" PRIu64
                           " bytes of memory to load; raise \"max_bytes\"",
                           limit);
}

ks_status format_wrap(const struct format *format, struct formats candidates, ks_call *call,
                      const ks_value *value, ks_buffer *bytes, ks_error **err)
{
    format_use(format, call);
    ks_status status = wrap(format, candidates, call, value, bytes, err);
    return format_error(format, KS_STEP_ENCODE, status, err);
}
