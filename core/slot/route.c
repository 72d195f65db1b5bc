#include "route.h"

#include "base/base.h"
#include "context.h"
#include "holdable.h"
#include "manifest/names.h"
#include "manifest/options.h"

#include <inttypes.h>
#include <string.h>

static ks_status open_stages(struct route *route, ks_call *call, const struct scope *scope,
                             const ks_value *keys, ks_error **err)
{
    TRY(stored_name(call->context, scope, keys, &route->name, err));
    TRY(reference_open(call, scope, KS_PLUGIN_CODEC, ks_object_get(keys, "codec"), &route->codec,
                       err));
    const ks_value *filters = ks_object_get(keys, "filters");
    for (size_t i = 0; i < ks_value_count(filters); i++) {
        TRY(reference_open(call, scope, KS_PLUGIN_FILTER, ks_value_at(filters, i),
                           &route->filters[i], err));
        route->filter_count++;
    }
    return KS_OK;
}

ks_status route_open(struct route *route, ks_call *call, const struct scope *scope,
                     const ks_value *keys, ks_error **err)
{
    *route = (struct route){.slot = scope->slot};
    TRY(store_find(call, text_of(ks_object_get(keys, "store")), &route->store, err));
    ks_status status = open_stages(route, call, scope, keys, err);
    if (status != KS_OK)
        route_close(route);
    return manifest_blame(scope->manifest, "slots", scope->slot, status, err);
}

void route_close(struct route *route)
{
    for (size_t i = 0; i < route->filter_count; i++)
        instance_close(&route->filters[i]);
    instance_close(&route->codec);
    ks_value_release(route->name);
    *route = (struct route){0};
}

/* The tighter of two limits, where 0 is none. */
static uint64_t tighter(uint64_t a, uint64_t b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

void route_limit(struct route *route, uint64_t slot_limit, uint64_t schema_limit)
{
    const ks_codec *codec = &route->codec.module->codec;
    uint64_t format_limit = codec->max_bytes ? codec->max_bytes(route->codec.self) : 0;
    uint64_t limit = tighter(tighter(format_limit, schema_limit), slot_limit);
    route->limits[0] = tighter(limit ? limit : DEFAULT_MAX_BYTES, SIZE_MAX / 4);

    for (size_t i = 0; i < route->filter_count; i++) {
        const ks_filter *filter = &route->filters[i].module->filter;
        limit = route->limits[i];
        limit = filter->bound ? filter->bound(route->filters[i].self, limit) : 2 * limit + 65536;
        route->limits[i + 1] = tighter(limit, SIZE_MAX / 4);
    }
}

const char *route_name(const struct route *route)
{
    return text_of(route->name);
}

bool route_is_exact(const struct route *route)
{
    uint32_t flags = route->codec.module->plugin.flags;
    for (size_t i = 0; i < route->filter_count; i++)
        flags &= route->filters[i].module->plugin.flags;
    return flags & KS_PLUGIN_EXACT;
}

static size_t filters_in_use(const struct route *route, ks_purpose purpose)
{
    return purpose == KS_PURPOSE_STORAGE ? route->filter_count : 0;
}

static bool stage_stores_meta(const struct instance *stage, const char *name)
{
    for (const char *const *stored = stage->module->plugin.stored_meta; stored && *stored; stored++)
        if (strcmp(*stored, name) == 0)
            return true;
    return false;
}

ks_plugin_kind route_stores_meta(const struct route *route, ks_purpose purpose, const char *name)
{
    if (stage_stores_meta(&route->codec, name))
        return KS_PLUGIN_CODEC;
    for (size_t i = 0; i < filters_in_use(route, purpose); i++)
        if (stage_stores_meta(&route->filters[i], name))
            return KS_PLUGIN_FILTER;
    return 0;
}

bool route_recognises(const struct route *route, ks_purpose purpose, ks_span bytes)
{
    size_t filters = filters_in_use(route, purpose);
    const struct instance *first = filters ? &route->filters[filters - 1] : &route->codec;
    return module_recognise(first->module, bytes) == KS_MATCH_YES;
}

bool route_shares_place(const struct route *a, const struct route *b)
{
    return a->store == b->store && strcmp(route_name(a), route_name(b)) == 0;
}

ks_status route_blame(const struct route *route, ks_step step, ks_status status, ks_error **err)
{
    status = ks_error_prefix(err, status, "slot \"%s\"", route->slot);
    const ks_codec *codec = &route->codec.module->codec;
    if (status != KS_OK && status != KS_NO_MEMORY && codec->reason)
        error_default_reason(err, codec->reason(step, status));
    return status;
}

static ks_status check_size(size_t size, uint64_t limit, ks_error **err)
{
    if (size > limit)
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "the save has %zu bytes, and the limit is %" PRIu64, size, limit);
    return KS_OK;
}

/* Judge what a stage made, in case it trusted its buffer or ignored its limit. */
static ks_status check_output(ks_status status, const ks_call *call, const ks_buffer *output,
                              ks_error **err)
{
    if (status == KS_OK && output->failed)
        return KS_NO_MEMORY;
    return status == KS_OK ? check_size(output->size, call->limit, err) : status;
}

/* `*bytes` ends up as the codec's, which may lie in `held`. */
static ks_status unwrap(const struct route *route, ks_call *call, ks_span *bytes, ks_buffer *held,
                        ks_error **err)
{
    for (size_t i = filters_in_use(route, call->purpose); i-- > 0;) {
        const struct instance *filter = &route->filters[i];
        ks_buffer plain = {0};
        call->limit = route->limits[i];
        ks_status status = filter->module->filter.unwrap(filter->self, call, *bytes, &plain, err);
        ks_buffer_free(held);
        *held = plain;
        *bytes = ks_buffer_span(held);
        /* Only a codec may take bytes for a fresh save. */
        TRY(check_output(status == KS_MISSING ? KS_DAMAGED : status, call, held, err));
    }
    return KS_OK;
}

static ks_status decode(const struct route *route, ks_call *call, ks_span bytes, ks_value **value,
                        ks_error **err)
{
    call->limit = route->limits[0];
    TRY(route->codec.module->codec.decode(route->codec.self, call, bytes, value, err));
    return *value ? KS_OK : KS_NO_MEMORY;
}

ks_status route_decode(const struct route *route, ks_call *call, ks_span bytes, ks_value **value,
                       ks_error **err)
{
    *value = NULL;
    call->route = route;
    uint64_t limit = route->limits[filters_in_use(route, call->purpose)];
    ks_step step = call->purpose == KS_PURPOSE_STORAGE ? KS_STEP_READ : KS_STEP_DECODE;
    TRY(route_blame(route, step, check_size(bytes.size, limit, err), err));

    ks_buffer held = {0};
    ks_status status =
        route_blame(route, KS_STEP_UNWRAP, unwrap(route, call, &bytes, &held, err), err);
    if (status == KS_OK)
        status = route_blame(route, KS_STEP_DECODE, decode(route, call, bytes, value, err), err);
    ks_buffer_free(&held);
    if (status != KS_OK)
        *value = NULL;
    return status;
}

ks_status route_encode(const struct route *route, ks_call *call, const ks_value *value,
                       ks_buffer *bytes, ks_error **err)
{
    const ks_codec *codec = &route->codec.module->codec;
    call->route = route;
    call->limit = route->limits[0];
    ks_status status =
        codec->plugin.flags & KS_PLUGIN_EXACT ? KS_OK : check_holdable(codec, value, err);
    if (status == KS_OK)
        status = codec->encode(route->codec.self, call, value, bytes, err);
    return route_blame(route, KS_STEP_ENCODE, check_output(status, call, bytes, err), err);
}

ks_status route_wrap(const struct route *route, ks_call *call, ks_buffer *bytes, ks_error **err)
{
    call->route = route;
    for (size_t i = 0; i < filters_in_use(route, call->purpose); i++) {
        const struct instance *filter = &route->filters[i];
        ks_buffer wrapped = {0};
        call->limit = route->limits[i + 1];
        ks_status status =
            filter->module->filter.wrap(filter->self, call, ks_buffer_span(bytes), &wrapped, err);
        ks_buffer_free(bytes);
        *bytes = wrapped;
        TRY(route_blame(route, KS_STEP_ENCODE, check_output(status, call, bytes, err), err));
    }
    return KS_OK;
}

ks_status route_reach(const struct route *route, struct txn *txn, struct txn *spare,
                      struct txn **reach, ks_error **err)
{
    *spare = (struct txn){0};
    *reach = txn->store == route->store ? txn : spare;
    return *reach == txn ? KS_OK : txn_begin(spare, route->store, txn->call, NULL, 0, err);
}
