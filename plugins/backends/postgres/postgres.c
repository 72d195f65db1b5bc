/*
 * Saves in a PostgreSQL table, shared by many hosts.
 *
 * A row is a name, an entry ('' for the save itself) and bytes. Writers take advisory locks on
 * names, because a save that does not exist yet has no row to lock.
 */
#include "conninfo.h"
#include "pool.h"

#include "common/xxh64.h"

#include <inttypes.h>
#include <keepsake/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IDENTIFIER_BYTES "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SAVE_ENTRY ""

enum {
    LONGEST_IDENTIFIER = 63,
    LONGEST_NAME = 1000,               /* Well inside what an index entry can hold. */
    LARGEST_SAVE = 1000 * 1000 * 1000, /* The protocol's messages stop at 1 GiB. */
    DEFAULT_SILENCE_MS = 30000,
    NUMBER_ROOM = 24,
};

/* In these, %s is the table. Everything else is a bound parameter. */
#define SQL_CREATE                                                                                 \
    "CREATE TABLE IF NOT EXISTS %s (name text COLLATE \"C\", entry text COLLATE \"C\", "           \
    "bytes bytea NOT NULL, PRIMARY KEY (name, entry))"
#define SQL_GET                                                                                    \
    "SELECT octet_length(bytes)::text, CASE WHEN $4 OR octet_length(bytes) <= $3::int "            \
    "THEN substring(bytes FOR $3::int) END FROM %s WHERE name = $1 AND entry = $2"
#define SQL_OR_REPLACE " ON CONFLICT (name, entry) DO UPDATE SET bytes = excluded.bytes"
#define SQL_PUT "INSERT INTO %s (name, entry, bytes) VALUES ($1, $2, $3)" SQL_OR_REPLACE
#define SQL_COPY                                                                                   \
    "INSERT INTO %s (name, entry, bytes) SELECT name, $2::text, bytes FROM %s "                    \
    "WHERE name = $1 AND entry = ''" SQL_OR_REPLACE
#define SQL_REMOVE "DELETE FROM %s WHERE name = $1 AND entry = $2"
#define SQL_SAVES "SELECT name, octet_length(bytes)::text FROM %s WHERE entry = ''"
#define SQL_ENTRIES                                                                                \
    "SELECT entry, octet_length(bytes)::text FROM %s WHERE name = $1 AND entry <> ''"
#define SQL_HISTORIES "SELECT DISTINCT name, '0' FROM %s WHERE entry <> ''"

/* A writer must see what the holder before it committed, whatever the server's default. */
#define SQL_BEGIN_WRITING "BEGIN ISOLATION LEVEL READ COMMITTED"
#define SQL_BEGIN_READING "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
/* Settings last one transaction, so that a pooler may share the connection. */
#define SQL_PREPARE                                                                                \
    "SELECT to_regclass($1), set_config('lock_timeout', $2, true), "                               \
    "set_config('idle_in_transaction_session_timeout', $3, true), "                                \
    "CASE current_setting('synchronous_commit') WHEN 'off' "                                       \
    "THEN set_config('synchronous_commit', 'on', true) END"
#define SQL_LOCK "SELECT count(pg_advisory_xact_lock(key)) FROM unnest($1::bigint[]) AS key"

struct store {
    struct pool *pool;
    PQconninfoOption *settings;
    uint32_t silence_ms;
    char table[2 * (LONGEST_IDENTIFIER + 3)]; /* Quoted. */
};

struct txn {
    struct store *store;
    struct link link;
    bool has_table;
};

static const ks_option options[] = {
    {"conninfo", KS_KIND_TEXT, 0,
     "libpq's connection string or URI; by default, the PG* variables"},
    {"table", KS_KIND_TEXT, 0,
     "TABLE or SCHEMA.TABLE, made at the first write; by default keepsake"},
    {"silence_ms", KS_KIND_U64, 0,
     "how long past timeout_ms either end may be silent in a transaction; by default 30000"},
    {0},
};

static size_t identifier_length(const char *text)
{
    size_t length = strspn(text, IDENTIFIER_BYTES);
    return length <= LONGEST_IDENTIFIER ? length : 0;
}

static bool quote_table(struct store *store, ks_span given)
{
    size_t first = identifier_length(given.data);
    const char *rest = given.data + first + 1;
    size_t second = first && given.data[first] == '.' ? identifier_length(rest) : 0;
    if (!first || given.size != (second ? first + 1 + second : first))
        return false;
    snprintf(store->table, sizeof store->table, "\"%.*s%s%.*s\"", (int)first, given.data,
             second ? "\".\"" : "", (int)second, second ? rest : "");
    return true;
}

static ks_status postgres_open(ks_call *call, const ks_value *given, void **self, ks_error **err)
{
    struct store settings = {0};
    const ks_value *table = ks_object_get(given, "table");
    if (!quote_table(&settings, table ? ks_value_span(table) : ks_span_of("keepsake")))
        return ks_error_set(err, KS_CONFIG, NULL,
                            "\"table\" must be TABLE or SCHEMA.TABLE, each 1 to 63 of a-z 0-9 _");
    uint64_t silence_ms = ks_value_get_u64(given, "/silence_ms", DEFAULT_SILENCE_MS);
    if (silence_ms == 0 || silence_ms > INT32_MAX)
        return ks_error_format(err, KS_CONFIG, NULL, "\"silence_ms\" must be from 1 to %d",
                               INT32_MAX);
    settings.silence_ms = (uint32_t)silence_ms;

    struct store *store = malloc(sizeof *store);
    if (!store)
        return KS_NO_MEMORY;
    *store = settings;
    const char *conninfo = ks_value_get_text(given, "/conninfo", "");
    ks_status status = conninfo_parse(conninfo, &store->settings, err);
    if (status == KS_OK)
        status = pool_new(conninfo, &store->pool);
    if (status == KS_OK) {
        *self = store;
    } else {
        PQconninfoFree(store->settings);
        free(store);
    }
    return status;
}

static void postgres_close(void *self)
{
    struct store *store = self;
    pool_free(store->pool);
    PQconninfoFree(store->settings);
    free(store);
}

/* query_run(), with the table in place of each %s. */
static ks_status run(struct txn *txn, struct query query, PGresult **rows, ks_error **err)
{
    ks_buffer sql = {0};
    for (const char *gap; (gap = strstr(query.sql, "%s")); query.sql = gap + 2)
        ks_buffer_format(&sql, "%.*s%s", (int)(gap - query.sql), query.sql, txn->store->table);
    ks_buffer_format(&sql, "%s", query.sql);
    query.sql = ks_buffer_text(&sql);
    ks_status status = query.sql ? query_run(&txn->link, query, rows, err) : KS_NO_MEMORY;
    ks_buffer_free(&sql);
    return status;
}

/* The key leaves the table out, since two hosts may spell one table differently. */
static ks_status lock(struct txn *txn, const char *const *names, size_t count, ks_error **err)
{
    ks_buffer keys = {0};
    for (size_t i = 0; i < count; i++)
        ks_buffer_format(&keys, "%c%" PRId64, i ? ',' : '{', (int64_t)xxh64(ks_span_of(names[i])));
    ks_status status = ks_buffer_format(&keys, "}");
    if (status == KS_OK)
        status = run(txn, (struct query){SQL_LOCK, {ks_buffer_text(&keys)}}, NULL, err);
    ks_buffer_free(&keys);
    return status;
}

static int as_setting(uint64_t milliseconds)
{
    /* To the server, 0 is no limit at all. */
    return milliseconds < 1 ? 1 : milliseconds > INT32_MAX ? INT32_MAX : (int)milliseconds;
}

static ks_status start(struct txn *txn, bool writes, uint32_t timeout_ms, ks_error **err)
{
    const struct store *store = txn->store;
    txn->link = (struct link){.silence_ms = as_setting((uint64_t)timeout_ms + store->silence_ms)};
    char lock_ms[NUMBER_ROOM], idle_ms[NUMBER_ROOM];
    snprintf(lock_ms, sizeof lock_ms, "%d", as_setting(timeout_ms));
    snprintf(idle_ms, sizeof idle_ms, "%d", txn->link.silence_ms);

    PGresult *rows = NULL;
    ks_status status = pool_take(store->pool, &txn->link,
                                 writes ? SQL_BEGIN_WRITING : SQL_BEGIN_READING, timeout_ms, err);
    if (status == KS_OK)
        status =
            run(txn, (struct query){SQL_PREPARE, {store->table, lock_ms, idle_ms}}, &rows, err);
    txn->has_table = status == KS_OK && !PQgetisnull(rows, 0, 0);
    PQclear(rows);
    return status;
}

/* In a transaction of its own, under the lock of a name that no save has. */
static ks_status make_table(struct txn *txn, uint32_t timeout_ms, ks_error **err)
{
    ks_status status = lock(txn, (const char *[]){""}, 1, err);
    if (status == KS_OK)
        status = run(txn, (struct query){SQL_CREATE}, NULL, err);
    if (status == KS_OK)
        status = run(txn, (struct query){"COMMIT"}, NULL, err);
    pool_return(txn->store->pool, &txn->link);
    return status == KS_OK ? start(txn, true, timeout_ms, err) : status;
}

static void postgres_abort(void *begun, ks_call *call)
{
    struct txn *txn = begun;
    pool_return(txn->store->pool, &txn->link);
    free(txn);
}

static ks_status postgres_begin(void *self, ks_call *call, const char *const *names, size_t count,
                                uint32_t timeout_ms, void **begun, ks_error **err)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(names[i]) > LONGEST_NAME)
            return ks_error_format(err, KS_CONFIG, NULL,
                                   "a name in a postgres store has at most %d bytes", LONGEST_NAME);
    struct txn *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    *txn = (struct txn){self};
    ks_status status = start(txn, count > 0, timeout_ms, err);
    if (status == KS_OK && count && !txn->has_table)
        status = make_table(txn, timeout_ms, err);
    if (status == KS_OK && count)
        status = lock(txn, names, count, err);
    if (status == KS_OK)
        *begun = txn;
    else
        postgres_abort(txn, call);
    return status;
}

static const char *entry_or_save(const char *entry)
{
    return entry ? entry : SAVE_ENTRY;
}

static ks_status take_bytes(const PGresult *rows, ks_fetch *fetch, ks_buffer *into)
{
    if (PQntuples(rows) == 0)
        return KS_MISSING;
    fetch->size = query_number(rows, 0, 0);
    if (PQgetisnull(rows, 0, 1))
        return KS_TOO_LARGE;
    return ks_buffer_append(into, PQgetvalue(rows, 0, 1), (size_t)PQgetlength(rows, 0, 1));
}

static ks_status postgres_get(void *begun, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                              ks_error **err)
{
    struct txn *txn = begun;
    if (!txn->has_table)
        return KS_MISSING;
    char limit[NUMBER_ROOM];
    snprintf(limit, sizeof limit, "%d",
             fetch->limit < LARGEST_SAVE ? (int)fetch->limit : LARGEST_SAVE);
    struct query query = {
        SQL_GET, {fetch->name, entry_or_save(fetch->entry), limit, fetch->prefix ? "t" : "f"}};
    PGresult *rows = NULL;
    ks_status status = run(txn, query, &rows, err);
    if (status == KS_OK)
        status = take_bytes(rows, fetch, into);
    PQclear(rows);
    return status;
}

static ks_status postgres_put(void *txn, ks_call *call, const char *name, const char *entry,
                              ks_span bytes, ks_error **err)
{
    if (bytes.size > LARGEST_SAVE)
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "a save in a postgres store has at most %d bytes", LARGEST_SAVE);
    return run(txn, (struct query){SQL_PUT, {name, entry_or_save(entry)}, &bytes}, NULL, err);
}

static ks_status postgres_copy(void *txn, ks_call *call, const char *name, const char *entry,
                               ks_error **err)
{
    return run(txn, (struct query){SQL_COPY, {name, entry}}, NULL, err);
}

static ks_status postgres_remove(void *txn, ks_call *call, const char *name, const char *entry,
                                 ks_error **err)
{
    return run(txn, (struct query){SQL_REMOVE, {name, entry_or_save(entry)}}, NULL, err);
}

/* `query` gives names and sizes. */
static ks_status list_rows(struct txn *txn, struct query query, ks_list_fn *each, void *user,
                           ks_error **err)
{
    if (!txn->has_table)
        return KS_OK;
    PGresult *rows = NULL;
    ks_status status = run(txn, query, &rows, err);
    for (int row = 0; status == KS_OK && row < PQntuples(rows); row++)
        status = each(user, PQgetvalue(rows, row, 0), query_number(rows, row, 1));
    PQclear(rows);
    return status;
}

static ks_status postgres_list(void *txn, ks_call *call, const char *name, ks_list_fn *each,
                               void *user, ks_error **err)
{
    return list_rows(txn, (struct query){name ? SQL_ENTRIES : SQL_SAVES, {name}}, each, user, err);
}

static ks_status postgres_commit(void *begun, ks_call *call, ks_error **err)
{
    struct txn *txn = begun;
    ks_status status;
    /* After a failed statement, COMMIT would roll back and report no error. */
    if (txn->link.is_lost || PQtransactionStatus(txn->link.connection) != PQTRANS_INTRANS) {
        status = ks_error_set(err, KS_UNAVAILABLE, NULL, "the database ended the transaction");
    } else {
        status = query_run(&txn->link, (struct query){"COMMIT"}, NULL, err);
        if (txn->link.is_lost) {
            status = KS_UNCERTAIN;
            ks_error_format(err, status, NULL, "the commit may or may not have happened: %s",
                            ks_error_message(err ? *err : NULL));
        }
    }
    postgres_abort(txn, call);
    return status;
}

static ks_status get_address(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                             ks_error **err)
{
    const struct store *store = self;
    *ignores_case = false;
    ks_status status = conninfo_describe(store->settings, into);
    return status == KS_OK ? ks_buffer_format(into, "table=%s ", store->table) : status;
}

static ks_status list_histories(void *txn, ks_call *call, ks_list_fn *each, void *user,
                                ks_error **err)
{
    return list_rows(txn, (struct query){SQL_HISTORIES}, each, user, err);
}

/* There is no scrub: no client can erase a row from the server's free space, log and replicas. */
static const void *postgres_find_extension(const char *name)
{
    static const ks_backend_address address = {get_address};
    static const ks_backend_histories histories = {list_histories};
    if (strcmp(name, KS_EXTENSION_ADDRESS) == 0)
        return &address;
    return strcmp(name, KS_EXTENSION_HISTORIES) == 0 ? &histories : NULL;
}

static const ks_backend backend = {
    .plugin = {.size = sizeof(ks_backend),
               .abi = KS_ABI,
               .kind = KS_PLUGIN_BACKEND,
               .name = "postgres",
               .summary = "saves in a PostgreSQL table, shared by many hosts",
               .options = options,
               .open = postgres_open,
               .close = postgres_close},
    .durability = KS_DURABILITY_POWER_CUT,
    .exclusion = KS_EXCLUSION_HOSTS,
    .abilities = KS_BACKEND_ATOMIC | KS_BACKEND_CONCURRENT,
    .begin = postgres_begin,
    .get = postgres_get,
    .put = postgres_put,
    .copy = postgres_copy,
    .remove = postgres_remove,
    .list = postgres_list,
    .commit = postgres_commit,
    .abort = postgres_abort,
    .find_extension = postgres_find_extension,
};

KS_PLUGIN_ENTRY(backend, postgres, backend)
