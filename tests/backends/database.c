#include "database.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_US = 10 * 1000, MOST_POLLS = 6000, MOST_MEDDLERS = 16 };

static PGconn *meddlers[MOST_MEDDLERS];
static size_t meddler_count;

const char *sql_at(const char *conninfo, const char *statements)
{
    PGconn *connection =
        PQconnectdb(scratch_format("options='-c client_min_messages=error' %s", conninfo));
    PGresult *result = PQexec(connection, statements);
    ASSERT_TEXT(PQerrorMessage(connection), "");
    const char *field = scratch_format("%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    PQfinish(connection);
    return field;
}

const char *sql(const char *statements)
{
    return sql_at("", statements);
}

void await_sql(const char *conninfo, const char *query)
{
    for (int polls = 0; strcmp(sql_at(conninfo, query), "t") != 0; polls++) {
        CU_ASSERT_FATAL(polls < MOST_POLLS);
        usleep(POLL_US);
    }
}

void meddle(const char *now, const char *condition, const char *later)
{
    CU_ASSERT_FATAL(meddler_count < MOST_MEDDLERS);
    PGconn *connection = meddlers[meddler_count++] =
        PQconnectdb("application_name=meddler options='-c client_min_messages=error'");
    PQclear(PQexec(connection, now));
    ASSERT_TEXT(PQerrorMessage(connection), "");
    CU_ASSERT(
        PQsendQuery(connection, scratch_format("DO $$ BEGIN WHILE NOT (%s) LOOP"
                                               " PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();"
                                               " END LOOP; END $$; %s",
                                               condition, later)));
}

void end_meddling(void)
{
    const char *sessions = "FROM pg_stat_activity WHERE application_name = 'meddler'";
    await_sql("", scratch_format("SELECT count(pg_terminate_backend(pid)) = 0 %s", sessions));
    while (meddler_count)
        PQfinish(meddlers[--meddler_count]);
}

void run_by_server(const char *command)
{
    /* NOLINTNEXTLINE(cert-env33-c): the server is a job for the shell. */
    CU_ASSERT_FATAL(system(scratch_format("\"$PGHOST/run\" %s", command)) == 0);
}

void control_server(const char *arguments)
{
    run_by_server(scratch_format("pg_ctl -s -w -t 300 -D data -l log %s", arguments));
}

ks_context *game(const char *store_options)
{
    return fixture_context(scratch_format("{'stores': {'db': {'plugin': 'postgres', %s}},"
                                          " 'slots': {'save-*': {'store': 'db', 'codec': 'json'}}}",
                                          store_options));
}

ks_status add_one(void *runs, ks_value **value, ks_error **err)
{
    if (runs)
        ++*(int *)runs;
    return ks_value_set_i64(value, "/n", ks_value_get_i64(*value, "/n", 0) + 1, err);
}

ks_slot *saved_slot(const char *store_options)
{
    ks_slot *slot = fixture_slot(game(store_options), "save-1");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    return slot;
}

int64_t stored_count(ks_slot *slot)
{
    ASSERT_OK(ks_slot_reload(slot, &failure));
    return ks_value_get_i64(ks_slot_value(slot), "/n", 0);
}
