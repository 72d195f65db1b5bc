/*
 * An LMDB file, locked and open for one transaction.
 *
 * LMDB's own locking breaks if a process opens a file twice, and ties a writer to its thread. Under
 * our lock, with nothing left open afterwards, neither can arise, and the map can grow at any time.
 */
#ifndef LMDB_DATABASE_H
#define LMDB_DATABASE_H

#include "common/files/disk.h"

#include <lmdb.h>

struct database {
    char *path; /* With a link followed. */
    uint32_t timeout_ms;
    bool writable;
    files_handle lock;
    uint64_t size; /* Of the file, and of its map. */
    MDB_env *env;  /* NULL while there is no file. */
    MDB_txn *reader;
    MDB_dbi records;
};

/* Receives one record, which is borrowed. Any status but KS_OK ends the walk. */
typedef ks_status database_visit_fn(void *user, ks_span key, ks_span record);

/* A file that does not exist reads as empty. Call database_close() whatever the result. */
ks_status database_open(struct database *database, const char *path, bool writable,
                        uint32_t timeout_ms, ks_error **err);
void database_close(struct database *database);

/* The record is borrowed from the map, until a commit or the close. */
ks_status database_get(const struct database *database, ks_span key, ks_span *record,
                       ks_error **err);

/* Visit the records whose keys start with `prefix`, and give each key without it. */
ks_status database_walk(const struct database *database, ks_span prefix, database_visit_fn *visit,
                        void *user, ks_error **err);

/*
 * Apply an object of `changes`, all or none: bytes to store under a key, or null to remove it.
 * `is_folder_synced` spares later commits a sync of the folder.
 */
ks_status database_commit(struct database *database, const ks_value *changes,
                          bool *is_folder_synced, ks_error **err);

#endif
