/* One statement on one connection, which never waits for ever on a server that has gone silent. */
#ifndef POSTGRES_QUERY_H
#define POSTGRES_QUERY_H

#include <keepsake/buffer.h>
#include <libpq-fe.h>

enum { QUERY_MOST_PARAMETERS = 4 };

struct link {
    PGconn *connection;
    int silence_ms;
    bool is_lost; /* Nothing more can be sent, and the fate of the last statement is unknown. */
    bool skipped_standby; /* The server has stopped a commit's wait for a synchronous standby. */
};

struct query {
    const char *sql; /* With no parameters it may be several statements, and the last one counts. */
    const char *texts[QUERY_MOST_PARAMETERS]; /* $1 and so on, up to the first NULL. */
    const ks_span *bytes;                     /* If not NULL, the parameter after those. */
};

/* Give `link` a connection, and its notices, which libpq would print on the game's stderr. */
void query_attach(struct link *link, PGconn *connection);

/*
 * `rows` may be NULL. Otherwise, on success, it is the caller's to clear. Its columns must be text,
 * or with parameters bytea.
 */
ks_status query_run(struct link *link, struct query query, PGresult **rows, ks_error **err);

/* A column that the statement cast to text, as a number. */
uint64_t query_number(const PGresult *rows, int row, int column);

/* Milliseconds on a clock that only goes forwards. */
int64_t query_clock(void);

/* Report what libpq has to say about a connection, without its hints. */
ks_status query_blame(const PGconn *connection, const char *what, ks_error **err);

#endif
