#include "query.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_FORMAT, BINARY_FORMAT };

ks_status query_blame(const PGconn *connection, const char *what, ks_error **err)
{
    const char *cause = PQerrorMessage(connection);
    return ks_error_format(err, KS_UNAVAILABLE, NULL, "%s: %.*s", what, (int)strcspn(cause, "\n"),
                           cause);
}

static ks_status lose(struct link *link, ks_error **err)
{
    link->is_lost = true;
    return query_blame(link->connection, "lost the connection to the database", err);
}

/* Move what can be moved, in either direction, waiting until something can. */
static ks_status exchange(struct link *link, ks_error **err)
{
    int unsent = PQflush(link->connection);
    if (unsent < 0 || PQstatus(link->connection) != CONNECTION_OK)
        return lose(link, err);
    /* Sending may itself have brought the answer. */
    if (!PQisBusy(link->connection))
        return KS_OK;
    struct pollfd socket = {PQsocket(link->connection), unsent ? POLLIN | POLLOUT : POLLIN};
    int ready = poll(&socket, 1, link->silence_ms);
    if (ready == 0) {
        link->is_lost = true;
        return ks_error_format(err, KS_UNAVAILABLE, NULL, "the database was silent for %d ms",
                               link->silence_ms);
    }
    return (ready > 0 || errno == EINTR) && PQconsumeInput(link->connection) ? KS_OK
                                                                             : lose(link, err);
}

static bool send_query(PGconn *connection, const struct query *query)
{
    const char *values[QUERY_MOST_PARAMETERS + 1];
    int sizes[QUERY_MOST_PARAMETERS + 1] = {0}, formats[QUERY_MOST_PARAMETERS + 1] = {TEXT_FORMAT};
    int count = 0;
    for (; count < QUERY_MOST_PARAMETERS && query->texts[count]; count++)
        values[count] = query->texts[count];
    if (query->bytes) {
        values[count] = query->bytes->size ? query->bytes->data : "";
        sizes[count] = (int)query->bytes->size;
        formats[count++] = BINARY_FORMAT;
    }
    return PQsendQueryParams(connection, query->sql, count, NULL, values, sizes, formats,
                             BINARY_FORMAT);
}

/* A statement has one result, but the connection is not free until libpq says there is no other. */
static ks_status receive(struct link *link, PGresult **result, ks_error **err)
{
    for (;;) {
        while (PQisBusy(link->connection)) {
            ks_status status = exchange(link, err);
            if (status != KS_OK)
                return status;
        }
        PGresult *next = PQgetResult(link->connection);
        if (!next)
            return *result && PQstatus(link->connection) == CONNECTION_OK ? KS_OK : lose(link, err);
        PQclear(*result);
        *result = next;
    }
}

static ks_status status_of(const char *sqlstate)
{
    static const struct {
        const char *sqlstate;
        ks_status status;
    } known[] = {
        {"55P03", KS_BUSY}, /* lock_not_available */
        {"40P01", KS_BUSY}, /* deadlock_detected */
        {"53100", KS_FULL}, /* disk_full */
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(known[i].sqlstate, sqlstate) == 0)
            return known[i].status;
    return KS_UNAVAILABLE;
}

/* Only the primary message is passed on: the detail can quote a row. */
static ks_status judge(struct link *link, const PGresult *result, ks_error **err)
{
    if (PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK)
        return KS_OK;
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!sqlstate)
        return lose(link, err);
    return ks_error_format(err, status_of(sqlstate), NULL, "the database says: %s (SQLSTATE %s)",
                           PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY), sqlstate);
}

ks_status query_run(struct link *link, struct query query, PGresult **rows, ks_error **err)
{
    PGresult *result = NULL;
    ks_status status = !link->is_lost && send_query(link->connection, &query)
                           ? receive(link, &result, err)
                           : lose(link, err);
    if (status == KS_OK)
        status = judge(link, result, err);
    if (status == KS_OK && rows)
        *rows = result;
    else
        PQclear(result);
    return status;
}

uint64_t query_number(const PGresult *rows, int row, int column)
{
    return strtoull(PQgetvalue(rows, row, column), NULL, 10);
}
