/**
 * @file
 * Filters: bytes to bytes, between the codec and storage.
 */
#ifndef KEEPSAKE_FILTER_H
#define KEEPSAKE_FILTER_H

#include <keepsake/plugin.h>

KS_BEGIN_DECLS

/** A filter's descriptor. An instance gets one call at a time, and @p into starts empty. */
typedef struct ks_filter {
    ks_plugin plugin;

    /** Append the wrapped form of @p plain to @p into. */
    ks_status (*wrap)(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err);

    /**
     * Append what @p wrapped holds to @p into. The bytes are untrusted.
     *
     * @return KS_DAMAGED; KS_FOREIGN if they are not this filter's; KS_TOO_NEW only for a
     *         recognised header; KS_TOO_LARGE past ks_call_limit().
     */
    ks_status (*unwrap)(void *self, ks_call *call, ks_span wrapped, ks_buffer *into,
                        ks_error **err);

    /** Optional. The most that @p size plain bytes wrap to; by default twice that and 64 KiB. */
    uint64_t (*bound)(void *self, uint64_t size);

    /**
     * Optional. Fill ks_call_meta() from the start of a save of @p size bytes, for a listing. To
     * see more of it, set @p needed past the prefix and return KS_OK. Fails as `unwrap` does.
     */
    ks_status (*peek)(void *self, ks_call *call, ks_span prefix, uint64_t size, uint64_t *needed,
                      ks_error **err);

    /** Optional. Whether @p bytes are this filter's. Called with no instance, on any thread. */
    ks_match (*recognise)(ks_span bytes);

    ks_extension_fn *find_extension; /**< Optional. See ks_filter_salvage. @since 1.1 */
} ks_filter;

/**
 * A filter's KS_EXTENSION_SALVAGE. One that authenticates its bytes must not offer it.
 * @since 1.1
 */
typedef struct ks_filter_salvage {
    /**
     * Append to @p into as much of the start of what @p wrapped held as can be trusted. Called once
     * `unwrap` has refused the bytes, or in its place if they are not whole.
     *
     * @return As `unwrap`. A bare KS_DAMAGED leaves that one's answer standing.
     */
    ks_status (*unwrap)(void *self, ks_call *call, ks_span wrapped, ks_salvage *salvage,
                        ks_buffer *into, ks_error **err);
} ks_filter_salvage;

KS_END_DECLS

#endif
