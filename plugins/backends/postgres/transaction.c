/*
 * A transaction first surveys the server, to learn whether its answers can be believed, and then
 * takes its locks. Every setting lasts one transaction, so that a pooler may share the connection.
 */
#include "transaction.h"

#include "conninfo.h"
#include "portable/xxh64.h"

#include <inttypes.h>
#include <string.h>

/* $1 is the quoted table, and $2 its bare name. */
#define SQL_SURVEY                                                                                 \
    "SELECT (pg_is_in_recovery() OR current_setting('transaction_read_only')::bool)::text, "       \
    "(to_regclass($1) IS NOT NULL)::text, "                                                        \
    "EXISTS (SELECT FROM pg_class WHERE relname = $2 "                                             \
    "        AND oid IS DISTINCT FROM to_regclass($1))::text, "                                    \
    "EXISTS (SELECT FROM pg_class WHERE oid = to_regclass($1) AND relpersistence <> 'p')::text, "  \
    "(current_setting('fsync')::bool OR "                                                          \
    " current_setting('synchronous_standby_names') <> '')::text, "                                 \
    "(current_setting('max_locks_per_transaction')::bigint * "                                     \
    " current_setting('max_connections')::bigint)::text"
enum { IS_READ_ONLY, HAS_TABLE, HAS_NAMESAKE, IS_UNLOGGED, SYNCS, LOCK_ROOM };

/*
 * Of the tables of saves that are named $1, the schema of the first on the search path, or else of
 * any; and whether the server searches that schema. It skips those that the role may not use.
 */
#define SQL_FIRST_NAMESAKE                                                                         \
    "SELECT nspname::text, (nspname = ANY (current_schemas(true)))::text "                         \
    "FROM pg_class AS class JOIN pg_namespace AS namespace ON namespace.oid = relnamespace "       \
    "LEFT JOIN regexp_matches(current_setting('search_path'), "                                    \
    "    '\"((?:[^\"]|\"\")*)\"|([^,[:space:]]+)', 'g') WITH ORDINALITY AS path (part, place) "    \
    "ON coalesce(replace(part[1], '\"\"', '\"'), lower(part[2])) IN "                              \
    "    (nspname, CASE nspname WHEN current_user THEN '$user' END) "                              \
    "WHERE relname = $1 AND relpersistence <> 't' AND 3 = (SELECT count(*) FROM pg_attribute "     \
    "    WHERE attrelid = class.oid AND attname IN ('name', 'entry', 'bytes')) "                   \
    "ORDER BY place, nspname LIMIT 1"

/*
 * The rest are printf formats. With row security off, a statement fails where a policy would have
 * hidden rows from it. The server warns of a commit that skipped its standby.
 */
#define SQL_BEGIN                                                                                  \
    "BEGIN ISOLATION LEVEL %s; SET LOCAL lock_timeout = %d; "                                      \
    "SET LOCAL idle_in_transaction_session_timeout = %d; SET LOCAL row_security = off; "           \
    "SET LOCAL client_min_messages = warning; "
#define SQL_SYNCHRONOUS                                                                            \
    "SELECT set_config('synchronous_commit', 'on', true) "                                         \
    "WHERE current_setting('synchronous_commit') = 'off'; "
#define SQL_LOCK_TABLE "LOCK TABLE %s IN %s MODE; "
#define SQL_CREATE                                                                                 \
    "CREATE TABLE IF NOT EXISTS %s (name text COLLATE \"C\", entry text COLLATE \"C\", "           \
    "bytes bytea NOT NULL, PRIMARY KEY (name, entry)); COMMIT"

/* The server's lock_timeout is for each lock, so before each this sets it to what is left of %d. */
#define SQL_SPEND_TIMEOUT                                                                          \
    "set_config('lock_timeout', greatest(1, %d - greatest(0, 1000 * extract(epoch FROM "           \
    "clock_timestamp() - statement_timestamp())))::int::text, true) IS NOT NULL"
#define SQL_LOCK_KEYS                                                                              \
    "SELECT count(CASE WHEN " SQL_SPEND_TIMEOUT " THEN pg_advisory_xact_lock(key) END) "           \
    "FROM unnest('{"
#define SQL_LOCK_KEYS_END "}'::bigint[]) AS key; "
#define SQL_LOCK_ROWS                                                                              \
    "SELECT count(*) FROM (SELECT FROM %s WHERE name = ANY ($1::text[]) AND " SQL_SPEND_TIMEOUT    \
    " FOR NO KEY UPDATE) AS locked"

/* Run a statement that was put together in `sql`, and free that. */
static ks_status run_built(struct transaction *txn, ks_buffer *sql, struct query query,
                           PGresult **rows, ks_error **err)
{
    query.sql = ks_buffer_text(sql);
    ks_status status = query.sql ? query_run(&txn->link, query, rows, err) : KS_NO_MEMORY;
    ks_buffer_free(sql);
    return status;
}

ks_status transaction_run(struct transaction *txn, struct query query, PGresult **rows,
                          ks_error **err)
{
    ks_buffer sql = {0};
    for (const char *gap; (gap = strstr(query.sql, "%s")); query.sql = gap + 2)
        ks_buffer_format(&sql, "%.*s%s", (int)(gap - query.sql), query.sql, txn->store->table);
    ks_buffer_format(&sql, "%s", query.sql);
    return run_built(txn, &sql, query, rows, err);
}

static bool is_true(const PGresult *row, int column)
{
    return strcmp(PQgetvalue(row, 0, column), "true") == 0;
}

/* A read-only server may be one that a switchover left behind, unless the store asks for one. */
static bool accepts_read_only(const struct transaction *txn)
{
    const char *wanted = conninfo_get(pool_settings(txn->store->pool), "target_session_attrs");
    return !txn->writes && wanted && strcmp(wanted, "read-write") != 0 &&
           strcmp(wanted, "primary") != 0;
}

static const char *risk_of(const PGresult *facts)
{
    if (is_true(facts, IS_UNLOGGED))
        return "the table is unlogged or temporary, so a crash of the server would empty it";
    return is_true(facts, SYNCS) ? NULL : "the server runs with fsync off";
}

static ks_status survey(void *transaction, ks_error **err)
{
    struct transaction *txn = transaction;
    struct query query = {SQL_SURVEY, {txn->store->table, txn->store->bare_name}};
    PGresult *facts = NULL;
    ks_status status = query_run(&txn->link, query, &facts, err);
    if (status != KS_OK)
        return status;
    bool is_read_only = is_true(facts, IS_READ_ONLY);
    txn->has_table = is_true(facts, HAS_TABLE);
    txn->has_namesake = is_true(facts, HAS_NAMESAKE);
    txn->most_locks = query_number(facts, 0, LOCK_ROOM) / 2; /* Every session shares the room. */
    txn->risk = risk_of(facts);
    PQclear(facts);
    if (!is_read_only || accepts_read_only(txn))
        return KS_OK;
    txn->link.is_lost = true; /* So that the pool looks for the primary again. */
    return ks_error_set(err, KS_UNAVAILABLE, NULL, "the database is read-only");
}

/* Saves in a schema that the server does not search would pass for none at all. */
static ks_status check_not_hidden(struct transaction *txn, ks_error **err)
{
    const char *name = txn->store->bare_name;
    PGresult *rows = NULL;
    ks_status status =
        query_run(&txn->link, (struct query){SQL_FIRST_NAMESAKE, {name}}, &rows, err);
    if (status == KS_OK && PQntuples(rows) && !is_true(rows, 1))
        status =
            ks_error_format(err, KS_UNAVAILABLE, NULL,
                            "the table \"%s\" is in the schema \"%s\", which this role may not "
                            "use or does not search; grant it USAGE, or write SCHEMA.%s",
                            name, PQgetvalue(rows, 0, 0), name);
    PQclear(rows);
    return status;
}

static int as_setting(int64_t milliseconds)
{
    /* To the server, 0 is no limit at all. */
    return milliseconds < 1 ? 1 : milliseconds > INT32_MAX ? INT32_MAX : (int)milliseconds;
}

static int time_left(const struct transaction *txn)
{
    return as_setting(txn->deadline - query_clock());
}

/* A writer must see what the holder before it committed, whatever the server's default. */
static void append_begin(ks_buffer *sql, const struct transaction *txn)
{
    ks_buffer_format(sql, SQL_BEGIN, txn->writes ? "READ COMMITTED" : "REPEATABLE READ READ ONLY",
                     time_left(txn), txn->link.silence_ms);
    if (txn->writes)
        ks_buffer_format(sql, SQL_SYNCHRONOUS);
}

/*
 * Advisory locks, because a save that does not exist yet has no row to lock. The key leaves the
 * table out, since two hosts may spell one table differently.
 */
static void append_name_locks(ks_buffer *sql, const struct transaction *txn,
                              const char *const *names, size_t count)
{
    ks_buffer_format(sql, SQL_LOCK_KEYS, time_left(txn));
    for (size_t i = 0; i < count; i++)
        ks_buffer_format(sql, "%s%" PRId64, i ? "," : "", (int64_t)xxh64(ks_span_of(names[i])));
    ks_buffer_format(sql, SQL_LOCK_KEYS_END);
}

/* In a transaction of its own, under the lock of a name that no save has. */
static ks_status make_table(struct transaction *txn, ks_error **err)
{
    ks_buffer sql = {0};
    append_begin(&sql, txn);
    append_name_locks(&sql, txn, (const char *[]){""}, 1);
    ks_buffer_format(&sql, SQL_CREATE, txn->store->table);
    ks_status status = run_built(txn, &sql, (struct query){0}, NULL, err);
    return status == KS_OK ? survey(txn, err) : status;
}

/*
 * A reader locks the table before it takes its snapshot. To an older snapshot, a table that has
 * been rewritten, as by ALTER TABLE, is empty.
 */
static ks_status lock_table(struct transaction *txn, const char *mode, const char *const *names,
                            size_t count, ks_error **err)
{
    ks_buffer sql = {0};
    append_begin(&sql, txn);
    ks_buffer_format(&sql, SQL_LOCK_TABLE, txn->store->table, mode);
    if (count)
        append_name_locks(&sql, txn, names, count);
    return run_built(txn, &sql, (struct query){0}, NULL, err);
}

/* An administrator's SQL takes no advisory lock. Waiting for it here keeps it from being undone. */
static ks_status lock_rows(struct transaction *txn, const char *const *names, size_t count,
                           ks_error **err)
{
    ks_buffer array = {0}, sql = {0};
    for (size_t i = 0; i < count; i++) {
        ks_buffer_format(&array, i ? "\",\"" : "{\"");
        for (const char *at = names[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                ks_buffer_append(&array, "\\", 1);
            ks_buffer_append(&array, at, 1);
        }
    }
    ks_status status = ks_buffer_format(&array, "\"}");
    struct query query = {NULL, {ks_buffer_text(&array)}};
    if (status == KS_OK) {
        ks_buffer_format(&sql, SQL_LOCK_ROWS, txn->store->table, time_left(txn));
        status = run_built(txn, &sql, query, NULL, err);
    }
    ks_buffer_free(&array);
    return status;
}

static ks_status lock_saves(struct transaction *txn, const char *const *names, size_t count,
                            ks_error **err)
{
    /* No weaker mode would stop a writer that holds only a name's lock from reading the old save.
     */
    if (count > txn->most_locks)
        return lock_table(txn, "ACCESS EXCLUSIVE", NULL, 0, err);
    ks_status status = lock_table(txn, "ROW EXCLUSIVE", names, count, err);
    return status == KS_OK ? lock_rows(txn, names, count, err) : status;
}

ks_status transaction_begin(struct transaction *txn, const struct store *store,
                            const char *const *names, size_t count, uint32_t timeout_ms,
                            ks_error **err)
{
    *txn = (struct transaction){
        .store = store,
        .link.silence_ms = as_setting((int64_t)timeout_ms + store->silence_ms),
        .writes = count > 0,
    };
    ks_status status = pool_take(store->pool, &txn->link, timeout_ms, survey, txn, err);
    txn->deadline = query_clock() + timeout_ms;
    if (status == KS_OK && txn->has_namesake)
        status = check_not_hidden(txn, err);
    if (status == KS_OK && txn->writes && !txn->has_table)
        status = make_table(txn, err);
    if (status != KS_OK)
        return status;
    if (txn->writes)
        return lock_saves(txn, names, count, err);
    return txn->has_table ? lock_table(txn, "ACCESS SHARE", NULL, 0, err) : KS_OK;
}

ks_status transaction_commit(struct transaction *txn, ks_error **err)
{
    struct link *link = &txn->link;
    /* After a failed statement, COMMIT would roll back and report no error. */
    if (link->is_lost || PQtransactionStatus(link->connection) != PQTRANS_INTRANS)
        return ks_error_set(err, KS_UNAVAILABLE, NULL, "the database ended the transaction");
    link->skipped_standby = false;
    ks_status status = query_run(link, (struct query){"COMMIT"}, NULL, err);
    /* What became of the save outranks a failure to put it in words. */
    if (link->is_lost) {
        ks_error_format(err, KS_UNCERTAIN, NULL, "the commit may or may not have happened: %s",
                        ks_error_message(err ? *err : NULL));
        return KS_UNCERTAIN;
    }
    const char *risk =
        link->skipped_standby ? "the wait for a synchronous standby was cancelled" : txn->risk;
    if (status != KS_OK || !risk)
        return status;
    ks_error_format(err, KS_UNSYNCED, NULL, "the save was committed, but %s", risk);
    return KS_UNSYNCED;
}

void transaction_end(struct transaction *txn)
{
    pool_return(txn->store->pool, &txn->link);
}
