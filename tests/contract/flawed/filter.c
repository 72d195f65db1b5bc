/* A filter that puts "!" before the bytes, with a flaw. */
#include "flaw.h"

#include <keepsake/filter.h>
#include <stdlib.h>
#include <string.h>

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    if (has_flaw(self, "stops-at-nul") && plain.size)
        plain.size = strnlen(plain.data, plain.size);
    ks_buffer_append(into, "!", 1);
    return ks_buffer_append(into, plain.data, plain.size);
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    if (!wrapped.size && has_flaw(self, "crashes-on-damage"))
        abort();
    if (!wrapped.size || wrapped.data[0] != '!')
        return KS_FOREIGN;
    if (wrapped.size - 1 > ks_call_limit(call))
        return KS_TOO_LARGE;
    return ks_buffer_append(into, wrapped.data + 1, wrapped.size - 1);
}

static uint64_t bound(void *self, uint64_t size)
{
    return size + !has_flaw(self, "understates-bound");
}

static const ks_filter filter = {
    .plugin = FLAWED_PLUGIN(ks_filter, KS_PLUGIN_FILTER),
    .wrap = wrap,
    .unwrap = unwrap,
    .bound = bound,
};

KS_PLUGIN_ENTRY(filter, flawed, filter)
