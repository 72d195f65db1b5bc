/* Connections to one server, kept between transactions. Any thread may take or return one. */
#ifndef POSTGRES_POOL_H
#define POSTGRES_POOL_H

#include "query.h"

struct pool;

/* Connects to nothing yet. */
ks_status pool_new(const char *conninfo, struct pool **pool);
void pool_free(struct pool *pool);

/*
 * Give `link` a connection on which the statement `begin` has run. Call pool_return() whatever the
 * result.
 */
ks_status pool_take(struct pool *pool, struct link *link, const char *begin, uint32_t timeout_ms,
                    ks_error **err);

/* Roll back whatever is unfinished, and keep the connection if it is sound. */
void pool_return(struct pool *pool, struct link *link);

#endif
