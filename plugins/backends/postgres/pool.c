#include "pool.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IDLE = 8 };

struct pool {
    pthread_mutex_t mutex;
    PGconn *idle[MOST_IDLE];
    size_t idle_count;
    char conninfo[];
};

ks_status pool_new(const char *conninfo, struct pool **pool)
{
    size_t size = strlen(conninfo) + 1;
    struct pool *made = calloc(1, sizeof *made + size);
    if (!made || pthread_mutex_init(&made->mutex, NULL) != 0) {
        free(made);
        return KS_NO_MEMORY;
    }
    memcpy(made->conninfo, conninfo, size);
    *pool = made;
    return KS_OK;
}

static PGconn *take_idle(struct pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    PGconn *connection = pool->idle_count ? pool->idle[--pool->idle_count] : NULL;
    pthread_mutex_unlock(&pool->mutex);
    return connection;
}

static bool keep_idle(struct pool *pool, PGconn *connection)
{
    pthread_mutex_lock(&pool->mutex);
    bool has_room = pool->idle_count < MOST_IDLE;
    if (has_room)
        pool->idle[pool->idle_count++] = connection;
    pthread_mutex_unlock(&pool->mutex);
    return has_room;
}

static void drain(struct pool *pool)
{
    for (PGconn *connection; (connection = take_idle(pool));)
        PQfinish(connection);
}

void pool_free(struct pool *pool)
{
    drain(pool);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

/* libpq would print them on the game's stderr. */
static void ignore_notice(void *user, const char *message)
{
}

static ks_status connect_anew(const struct pool *pool, struct link *link, uint32_t timeout_ms,
                              ks_error **err)
{
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%" PRIu32, timeout_ms / 1000 + 1);
    /* What comes before the conninfo is a default, and what comes after it is insisted on. */
    const char *const keywords[] = {"connect_timeout", "fallback_application_name", "dbname",
                                    "client_encoding", NULL};
    const char *const values[] = {seconds, "keepsake", pool->conninfo, "UTF8", NULL};
    link->connection = PQconnectdbParams(keywords, values, true);
    if (!link->connection)
        return KS_NO_MEMORY;
    link->is_lost = PQsetnonblocking(link->connection, true) != 0;
    if (link->is_lost)
        return query_blame(link->connection, "cannot reach the database", err);
    PQsetNoticeProcessor(link->connection, ignore_notice, NULL);
    return KS_OK;
}

ks_status pool_take(struct pool *pool, struct link *link, const char *begin, uint32_t timeout_ms,
                    ks_error **err)
{
    link->connection = take_idle(pool);
    if (link->connection) {
        if (query_run(link, (struct query){begin}, NULL, NULL) == KS_OK)
            return KS_OK;
        /* It died while idle, and the others with it. Nothing was done, so this retry is safe. */
        PQfinish(link->connection);
        drain(pool);
    }
    ks_status status = connect_anew(pool, link, timeout_ms, err);
    return status == KS_OK ? query_run(link, (struct query){begin}, NULL, err) : status;
}

void pool_return(struct pool *pool, struct link *link)
{
    if (!link->connection)
        return;
    if (PQtransactionStatus(link->connection) != PQTRANS_IDLE)
        query_run(link, (struct query){"ROLLBACK"}, NULL, NULL);
    bool is_sound = !link->is_lost && PQtransactionStatus(link->connection) == PQTRANS_IDLE;
    if (!is_sound || !keep_idle(pool, link->connection))
        PQfinish(link->connection);
    link->connection = NULL;
}
