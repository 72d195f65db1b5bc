/* What the postgres suites share. server.sh has pointed the PG* variables at a server of ours. */
#ifndef BACKENDS_DATABASE_H
#define BACKENDS_DATABASE_H

#include "support/fixture.h"

#include <libpq-fe.h>

/* A store option. A short timeout_ms would otherwise leave a busy machine no time to connect. */
#define PATIENT "'conninfo': 'connect_timeout=60'"

/* Run statements on a connection of the test's own, and give the first field of their result. */
const char *sql(const char *statements);
const char *sql_at(const char *conninfo, const char *statements);

/* Wait until `query` gives "t". The test ends if it never does. */
void await_sql(const char *conninfo, const char *query);

/*
 * In a session of its own, run `now`. Then, while the test goes on, wait until the SQL `condition`
 * holds, and run `later`. end_meddling() ends every such session.
 */
void meddle(const char *now, const char *condition, const char *later);
void end_meddling(void);

/* Run a shell command in the servers' folder, as their user. The test ends if it fails. */
void run_by_server(const char *command);

/* Run pg_ctl, by default on the first server. */
void control_server(const char *arguments);

/* A context whose slots "save-*" are in a postgres store with these options. */
ks_context *game(const char *store_options);

/* The slot "save-1" of such a context, once it has been saved with 1 in "/n". */
ks_slot *saved_slot(const char *store_options);

/* Adds 1 to "/n", and to the int `runs` if it is not NULL. */
ks_status add_one(void *runs, ks_value **value, ks_error **err);

/* "/n" after a reload. */
int64_t stored_count(ks_slot *slot);

#endif
