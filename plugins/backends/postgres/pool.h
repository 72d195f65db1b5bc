/* Connections to one server, kept between transactions. Any thread may take or return one. */
#ifndef POSTGRES_POOL_H
#define POSTGRES_POOL_H

#include "query.h"

struct pool;

/* Connects to nothing yet. KS_CONFIG if `conninfo` is malformed. */
ks_status pool_new(const char *conninfo, struct pool **pool, ks_error **err);
void pool_free(struct pool *pool);

/* The parsed conninfo, which lives as long as the pool. */
const PQconninfoOption *pool_settings(const struct pool *pool);

/*
 * The first use of a connection, which must change nothing. If it loses the link of one that was
 * idle, it is run again on a new one.
 */
typedef ks_status pool_probe_fn(void *user, ks_error **err);

/* Give `link` a connection that has passed `probe`. Call pool_return() whatever the result. */
ks_status pool_take(struct pool *pool, struct link *link, uint32_t timeout_ms, pool_probe_fn *probe,
                    void *user, ks_error **err);

/* Roll back whatever is unfinished, and keep the connection if it is sound. */
void pool_return(struct pool *pool, struct link *link);

#endif
