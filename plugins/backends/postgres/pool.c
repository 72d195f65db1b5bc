#include "pool.h"

#include "conninfo.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_FILE "/dev/null/none"

enum { MOST_IDLE = 8 };

struct pool {
    pthread_mutex_t mutex;
    PGconn *idle[MOST_IDLE];
    size_t idle_count;
    PQconninfoOption *settings;
    char conninfo[];
};

ks_status pool_new(const char *conninfo, struct pool **pool, ks_error **err)
{
    size_t size = strlen(conninfo) + 1;
    struct pool *made = calloc(1, sizeof *made + size);
    if (!made || pthread_mutex_init(&made->mutex, NULL) != 0) {
        free(made);
        return KS_NO_MEMORY;
    }
    memcpy(made->conninfo, conninfo, size);
    ks_status status = conninfo_parse(conninfo, &made->settings, err);
    if (status == KS_OK)
        *pool = made;
    else
        pool_free(made);
    return status;
}

const PQconninfoOption *pool_settings(const struct pool *pool)
{
    return pool->settings;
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
    PQconninfoFree(pool->settings);
    free(pool);
}

static ks_status connect_anew(const struct pool *pool, struct link *link, uint32_t timeout_ms,
                              ks_error **err)
{
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%" PRIu32, timeout_ms / 1000 + 1);
    bool skips_passfile = conninfo_has_unfit_passfile(pool->settings);
    /* What comes before the conninfo is a default, and what comes after it is insisted on. */
    const char *const keywords[] = {"connect_timeout",
                                    "target_session_attrs",
                                    "fallback_application_name",
                                    "dbname",
                                    "client_encoding",
                                    "passfile",
                                    NULL};
    const char *const values[] = {
        seconds, "read-write", "keepsake", pool->conninfo, "UTF8", skips_passfile ? NO_FILE : NULL,
        NULL};
    PGconn *connection = PQconnectStartParams(keywords, values, true);
    if (!connection)
        return KS_NO_MEMORY;
    /*
     * Only a connection that was started apart can be told, before the server greets it, where its
     * notices go. Only a blocking call moves on to the next host when one does not answer in time.
     * So this one starts again, having sent nothing.
     */
    query_attach(link, connection);
    if (PQstatus(connection) != CONNECTION_BAD)
        PQreset(connection);
    link->is_lost = PQsetnonblocking(connection, true) != 0;
    if (!link->is_lost)
        return KS_OK;
    return query_blame(connection,
                       skips_passfile ? "cannot reach the database (the password file was ignored: "
                                        "it must be a plain file with mode 0600)"
                                      : "cannot reach the database",
                       err);
}

ks_status pool_take(struct pool *pool, struct link *link, uint32_t timeout_ms, pool_probe_fn *probe,
                    void *user, ks_error **err)
{
    PGconn *idle = take_idle(pool);
    if (idle) {
        query_attach(link, idle);
        ks_error *failure = NULL;
        ks_status status = probe(user, &failure);
        if (failure && !link->is_lost)
            status = ks_error_set(err, status, NULL, ks_error_message(failure));
        ks_error_free(failure);
        if (!link->is_lost)
            return status;
        /* Its server has gone or stepped down, and so has that of the others. */
        pool_return(pool, link);
        drain(pool);
    }
    ks_status status = connect_anew(pool, link, timeout_ms, err);
    return status == KS_OK ? probe(user, err) : status;
}

void pool_return(struct pool *pool, struct link *link)
{
    if (!link->connection)
        return;
    if (!link->is_lost && PQtransactionStatus(link->connection) != PQTRANS_IDLE)
        query_run(link, (struct query){"ROLLBACK"}, NULL, NULL);
    bool is_sound = !link->is_lost && PQtransactionStatus(link->connection) == PQTRANS_IDLE;
    if (!is_sound || !keep_idle(pool, link->connection))
        PQfinish(link->connection);
    link->connection = NULL;
}
