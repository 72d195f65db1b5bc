/*
 * Saves in a PostgreSQL table, shared by many hosts.
 *
 * A row is a name, an entry ('' for the save itself) and bytes.
 */
#include "conninfo.h"
#include "transaction.h"

#include <keepsake/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IDENTIFIER_BYTES "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SAVE_ENTRY ""

enum {
    LONGEST_NAME = 1000,               /* Well inside what an index entry can hold. */
    LARGEST_SAVE = 1000 * 1000 * 1000, /* The protocol's messages stop at 1 GiB. */
    DEFAULT_SILENCE_MS = 30000,
    NUMBER_ROOM = 24,
};

/* In these, %s is the table. Everything else is a bound parameter. */
#define SQL_GET                                                                                    \
    "SELECT octet_length(bytes)::text, CASE WHEN $4 OR octet_length(bytes) <= $3::int "            \
    "THEN substring(bytes FOR $3::int) END FROM %s WHERE name = $1 AND entry = $2"
#define SQL_OR_REPLACE " ON CONFLICT (name, entry) DO UPDATE SET bytes = excluded.bytes"
#define SQL_PUT "INSERT INTO %s (name, entry, bytes) VALUES ($1, $2, $3)" SQL_OR_REPLACE
/* These two give the number of rows that a trigger kept them from changing. */
#define SQL_COPY                                                                                   \
    "WITH made AS (INSERT INTO %s (name, entry, bytes) SELECT name, $2::text, bytes FROM %s "      \
    "WHERE name = $1 AND entry = ''" SQL_OR_REPLACE " RETURNING 1) "                               \
    "SELECT (1 - count(*))::text FROM made"
#define SQL_REMOVE                                                                                 \
    "WITH gone AS (DELETE FROM %s WHERE name = $1 AND entry = $2 RETURNING 1) "                    \
    "SELECT (count(*) - (SELECT count(*) FROM gone))::text FROM %s WHERE name = $1 AND entry = $2"
#define SQL_SAVES "SELECT name, octet_length(bytes)::text FROM %s WHERE entry = ''"
#define SQL_ENTRIES                                                                                \
    "SELECT entry, octet_length(bytes)::text FROM %s WHERE name = $1 AND entry <> ''"
#define SQL_HISTORIES "SELECT DISTINCT name, '0' FROM %s WHERE entry <> ''"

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
    snprintf(store->bare_name, sizeof store->bare_name, "%s", second ? "" : given.data);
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
    ks_status status = pool_new(ks_value_get_text(given, "/conninfo", ""), &store->pool, err);
    if (status == KS_OK)
        *self = store;
    else
        free(store);
    return status;
}

static void postgres_close(void *self)
{
    struct store *store = self;
    pool_free(store->pool);
    free(store);
}

static void postgres_abort(void *txn, ks_call *call)
{
    transaction_end(txn);
    free(txn);
}

static ks_status postgres_begin(void *self, ks_call *call, const char *const *names, size_t count,
                                uint32_t timeout_ms, void **begun, ks_error **err)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(names[i]) > LONGEST_NAME)
            return ks_error_format(err, KS_CONFIG, NULL,
                                   "a name in a postgres store has at most %d bytes", LONGEST_NAME);
    struct transaction *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    ks_status status = transaction_begin(txn, self, names, count, timeout_ms, err);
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
    struct transaction *txn = begun;
    if (!txn->has_table)
        return KS_MISSING;
    char limit[NUMBER_ROOM];
    snprintf(limit, sizeof limit, "%d",
             fetch->limit < LARGEST_SAVE ? (int)fetch->limit : LARGEST_SAVE);
    struct query query = {
        SQL_GET, {fetch->name, entry_or_save(fetch->entry), limit, fetch->prefix ? "t" : "f"}};
    PGresult *rows = NULL;
    ks_status status = transaction_run(txn, query, &rows, err);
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
    return transaction_run(txn, (struct query){SQL_PUT, {name, entry_or_save(entry)}, &bytes}, NULL,
                           err);
}

/* The core reads back what it puts, but takes the word of a copy or a removal. */
static ks_status change_row(struct transaction *txn, struct query query, ks_error **err)
{
    PGresult *rows = NULL;
    ks_status status = transaction_run(txn, query, &rows, err);
    if (status == KS_OK && query_number(rows, 0, 0) != 0)
        status = ks_error_format(err, KS_UNAVAILABLE, NULL,
                                 "the table %s ignored a change; look at its triggers",
                                 txn->store->table);
    PQclear(rows);
    return status;
}

static ks_status postgres_copy(void *txn, ks_call *call, const char *name, const char *entry,
                               ks_error **err)
{
    return change_row(txn, (struct query){SQL_COPY, {name, entry}}, err);
}

static ks_status postgres_remove(void *txn, ks_call *call, const char *name, const char *entry,
                                 ks_error **err)
{
    return change_row(txn, (struct query){SQL_REMOVE, {name, entry_or_save(entry)}}, err);
}

/* `query` gives names and sizes. */
static ks_status list_rows(struct transaction *txn, struct query query, ks_list_fn *each,
                           void *user, ks_error **err)
{
    if (!txn->has_table)
        return KS_OK;
    PGresult *rows = NULL;
    ks_status status = transaction_run(txn, query, &rows, err);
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

static ks_status postgres_commit(void *txn, ks_call *call, ks_error **err)
{
    ks_status status = transaction_commit(txn, err);
    postgres_abort(txn, call);
    return status;
}

static ks_status get_address(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                             ks_error **err)
{
    const struct store *store = self;
    *ignores_case = false;
    ks_status status = conninfo_describe(pool_settings(store->pool), into);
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
               .summary = "Saves in a PostgreSQL table, shared by many hosts",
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
