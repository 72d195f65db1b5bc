/* A transaction on a store's table: finding the table, locking names, and judging the commit. */
#ifndef POSTGRES_TRANSACTION_H
#define POSTGRES_TRANSACTION_H

#include "pool.h"

enum { LONGEST_IDENTIFIER = 63 };

struct store {
    struct pool *pool;
    uint32_t silence_ms;
    char table[2 * (LONGEST_IDENTIFIER + 3)]; /* Quoted. */
    char bare_name[LONGEST_IDENTIFIER + 1];   /* Unquoted, or empty if the table has a schema. */
};

struct transaction {
    const struct store *store;
    struct link link;
    bool writes;
    int64_t deadline; /* For all its locks together, by query_clock(). */

    /* What the server said as it began. */
    bool has_table; /* If not, it only reads, and must run nothing. */
    bool has_namesake;
    uint64_t most_locks;
    const char *risk; /* Why a commit would not be durable, or NULL. */
};

/* Lock `names` for writing, or with none begin to read. Call transaction_end() in any case. */
ks_status transaction_begin(struct transaction *txn, const struct store *store,
                            const char *const *names, size_t count, uint32_t timeout_ms,
                            ks_error **err);

/* query_run(), with the table in place of each %s. */
ks_status transaction_run(struct transaction *txn, struct query query, PGresult **rows,
                          ks_error **err);

/* Answers as a backend's `commit` does. */
ks_status transaction_commit(struct transaction *txn, ks_error **err);

/* Roll back whatever was not committed, and give up the connection. */
void transaction_end(struct transaction *txn);

#endif
