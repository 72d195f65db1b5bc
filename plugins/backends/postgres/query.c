#include "query.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TEXT_FORMAT, BINARY_FORMAT };
enum { LONGEST_POLL_MS = 50 };

int64_t query_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* libpq gives a line for each host that it tried, and indents its hints. */
ks_status query_blame(const PGconn *connection, const char *what, ks_error **err)
{
    ks_buffer causes = {0};
    for (const char *line = PQerrorMessage(connection); *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        if (*line != '\t')
            ks_buffer_format(&causes, "%s%.*s", causes.size ? "; " : ": ", (int)length, line);
        line += length;
    }
    const char *text = ks_buffer_text(&causes);
    ks_status status = ks_error_format(err, KS_UNAVAILABLE, NULL, "%s%s", what, text ? text : "");
    ks_buffer_free(&causes);
    return status;
}

/*
 * A commit whose wait for a standby is cancelled succeeds, with only a warning to show for it. That
 * has no SQLSTATE of its own and may be in any language, so it is known by where it was raised.
 */
static void take_notice(void *link, const PGresult *notice)
{
    const char *source = PQresultErrorField(notice, PG_DIAG_SOURCE_FILE);
    if (source && strcmp(source, "syncrep.c") == 0)
        ((struct link *)link)->skipped_standby = true;
}

void query_attach(struct link *link, PGconn *connection)
{
    *link = (struct link){connection, link->silence_ms};
    PQsetNoticeReceiver(connection, take_notice, link);
}

static ks_status lose(struct link *link, ks_error **err)
{
    link->is_lost = true;
    return query_blame(link->connection, "lost the connection to the database", err);
}

/*
 * Send and receive until libpq has a result.
 *
 * A quiet socket does not mean that there is nothing to read. libpq can leave the end of a TLS or
 * GSSAPI record decrypted but unread, and has no call that says so. So it is asked to read again at
 * once after each arrival, and then at intervals, for what it left while it was sending.
 */
static ks_status await_result(struct link *link, ks_error **err)
{
    PGconn *connection = link->connection;
    int64_t deadline = query_clock() + link->silence_ms;
    for (int ready = 0; PQisBusy(connection);) {
        int unsent = PQflush(connection);
        if (unsent < 0 || PQstatus(connection) != CONNECTION_OK)
            return lose(link, err);
        /* Sending may itself have brought the answer. */
        if (!PQisBusy(connection))
            break;
        bool is_late = query_clock() >= deadline;
        struct pollfd socket = {PQsocket(connection), unsent ? POLLIN | POLLOUT : POLLIN};
        ready = poll(&socket, 1, ready > 0 || is_late ? 0 : LONGEST_POLL_MS);
        if ((ready < 0 && errno != EINTR) || !PQconsumeInput(connection))
            return lose(link, err);
        if (ready > 0) {
            deadline = query_clock() + link->silence_ms;
        } else if (ready == 0 && is_late && PQisBusy(connection)) {
            link->is_lost = true;
            return ks_error_format(err, KS_UNAVAILABLE, NULL, "the database was silent for %d ms",
                                   link->silence_ms);
        }
    }
    return KS_OK;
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
    if (count == 0)
        return PQsendQuery(connection, query->sql);
    return PQsendQueryParams(connection, query->sql, count, NULL, values, sizes, formats,
                             BINARY_FORMAT);
}

/* Keep the last result. The connection is not free until libpq says that there is no other. */
static ks_status receive(struct link *link, PGresult **result, ks_error **err)
{
    for (;;) {
        ks_status status = await_result(link, err);
        if (status != KS_OK)
            return status;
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
    /* A pooler or a cluster says so when it has lost the server behind it. */
    link->is_lost = strncmp(sqlstate, "08", 2) == 0 || /* connection_exception */
                    strcmp(sqlstate, "40003") == 0;    /* statement_completion_unknown */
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
