/*
 * An LMDB file that is trusted only as far as it has been checked.
 *
 * LMDB writes the file, but does not read it for us: it has no checksums, and follows a damaged
 * page wherever that leads. So we read its pages ourselves, with no map and usually with no lock,
 * and let LMDB touch only pages that have just passed. docs/plugins/lmdb.md describes the format.
 *
 * A database serves one transaction at a time, and keeps what it has learnt for the next.
 */
#ifndef LMDB_DATABASE_H
#define LMDB_DATABASE_H

#include <keepsake/backend.h>

/* Every record's key starts with one of these. */
#define SAVE_PREFIX "save/"
#define HISTORY_PREFIX "history/"

/* A record is a checksum, and then the bytes. */
enum { CHECKSUM_SIZE = 8 };

struct database;

/* A record as it is stored. Nobody has yet compared its bytes with its checksum. */
struct record {
    uint64_t checksum;
    size_t size;     /* Of the bytes. */
    uint64_t offset; /* Of the bytes, in the file. */
    size_t overflow; /* The first of its own pages; 0 if it lies in a leaf. */
};

/* Which of a record's bytes to read. */
struct request {
    uint64_t limit;
    bool prefix; /* Of a record past the limit, read that many bytes rather than none. */
};

static inline size_t request_size(struct request request, const struct record *record)
{
    if (record->size <= request.limit)
        return record->size;
    return request.prefix ? (size_t)request.limit : 0;
}

/* Receives a key, which is borrowed, and the size of its bytes. Any status but KS_OK is the end. */
typedef ks_status database_visit_fn(void *user, ks_span key, size_t size);

/* `path` must outlive the database. This touches no storage. NULL if memory is short. */
struct database *database_new(const char *path);
void database_free(struct database *database);

/* A file that does not exist reads as empty. Call database_end() whatever the result. */
ks_status database_begin(struct database *database, bool writable, uint32_t timeout_ms,
                         ks_error **err);
void database_end(struct database *database);

/* Append a record's bytes to `into`. KS_MISSING only if it is certain that there is no record. */
ks_status database_get(struct database *database, ks_span key, struct request request,
                       struct record *record, ks_buffer *into, ks_error **err);

/*
 * Visit in order the keys that start with `prefix`, and give each without it. KS_DAMAGED, after
 * every key that can be found, if damage may hide others.
 */
ks_status database_list(struct database *database, ks_span prefix, database_visit_fn *visit,
                        void *user, ks_error **err);

/* Apply an object of `changes`, all or none: for each key a record, or null to remove it. */
ks_status database_commit(struct database *database, const ks_value *changes, ks_error **err);

/* Destroy all that the file holds of removed records, and shrink it if it is mostly free. */
ks_status database_scrub(struct database *database, ks_error **err);

/* A branch page may keep the key of a record that has gone. Only a rebuild removes that. */
ks_status database_drop_old_keys(struct database *database, ks_error **err);

#endif
