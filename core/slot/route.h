/* One way between a value and storage: a codec, its filters, a store, and a name there. */
#ifndef CORE_SLOT_ROUTE_H
#define CORE_SLOT_ROUTE_H

#include "call.h"
#include "manifest/shape.h"
#include "manifest/variables.h"
#include "txn.h"

enum { DEFAULT_MAX_BYTES = 64 * 1024 * 1024 };

struct route {
    const char *slot;
    struct store *store;
    ks_value *name;
    struct instance codec;
    struct instance filters[MOST_FILTERS];
    size_t filter_count;
    uint64_t limits[MOST_FILTERS + 1]; /* On the codec's bytes, and then on each filter's. */
};

/* KS_UNSUPPORTED if this platform has no such store. The scope's slot must outlive the route. */
ks_status route_open(struct route *route, ks_call *call, const struct scope *scope,
                     const ks_value *keys, ks_error **err);
void route_close(struct route *route);

/* Set the limits. The slot's and the schema's are 0 where there is none. */
void route_limit(struct route *route, uint64_t slot_limit, uint64_t schema_limit);

const char *route_name(const struct route *route);
bool route_is_exact(const struct route *route);
ks_plugin_kind route_stores_meta(const struct route *route, ks_purpose purpose, const char *name);

/* Whether `bytes` bear the mark of the stage that would read them first. */
bool route_recognises(const struct route *route, ks_purpose purpose, ks_span bytes);

/* Whether two routes keep their bytes in the same place. */
bool route_shares_place(const struct route *a, const struct route *b);

/* Give a failure the slot's name and the format's reason. Done once, where it happens. */
ks_status route_blame(const struct route *route, ks_step step, ks_status status, ks_error **err);

/* The stages. Filters run only for KS_PURPOSE_STORAGE. Failures are blamed. */
ks_status route_decode(const struct route *route, ks_call *call, ks_span bytes, ks_value **value,
                       ks_error **err);
ks_status route_encode(const struct route *route, ks_call *call, const ks_value *value,
                       ks_buffer *bytes, ks_error **err);
ks_status route_wrap(const struct route *route, ks_call *call, ks_buffer *bytes, ks_error **err);

/*
 * Point `*reach` at a transaction on the route's store: `txn` if that is one, or else `spare`,
 * begun for reading. The caller ends `spare` either way.
 */
ks_status route_reach(const struct route *route, struct txn *txn, struct txn *spare,
                      struct txn **reach, ks_error **err);

#endif
