/* The lmdb backend, beside LMDB alone and beside SQLite. */
#include "harness.h"

#include <lmdb.h>
#include <sqlite3.h>
#include <string.h>

enum { SAVE_SIZE = 10 * 1000, ROUNDS = 401, SQLITE_WARM_UP = 400, BATCH = 1000 };
enum { SMALL_SAVE = 200, LISTINGS = 5 };

/* Every commit gets bytes of its own. */
static ks_span next_save(void)
{
    static uint64_t save[SAVE_SIZE / sizeof(uint64_t)], seed;
    save[0] = sample_next(&seed);
    return (ks_span){(const char *)save, sizeof save};
}

static ks_context *store_in(const char *file)
{
    return fixture_context(scratch_format("{'stores': {'db': {'plugin': 'lmdb', 'path': '%s'}},"
                                          " 'slots': {'save-*': {'store': 'db', 'codec': 'raw'}}}",
                                          file));
}

static void commit(void *slot)
{
    ks_value *save = ks_value_new_bytes(next_save());
    ASSERT_OK(ks_slot_commit(slot, save, &failure));
    ks_value_release(save);
}

static void bare_put(void *env)
{
    ks_span save = next_save();
    MDB_val key = {4, (void *)"save"}, record = {save.size, (void *)save.data};
    MDB_txn *txn;
    MDB_dbi records = 0;
    CU_ASSERT_FATAL(!mdb_txn_begin(env, NULL, 0, &txn) && !mdb_dbi_open(txn, NULL, 0, &records));
    CU_ASSERT(!mdb_put(txn, records, &key, &record, 0) && !mdb_txn_commit(txn));
}

static void race_lmdb(struct contestant ours)
{
    MDB_env *env;
    CU_ASSERT_FATAL(mdb_env_create(&env) == 0);
    CU_ASSERT_FATAL(mdb_env_open(env, scratch_path("bare.lmdb"), MDB_NOSUBDIR, 0666) == 0);
    bench_at_most("LMDB commit against a bare mdb_put, 10 KB", 1.6, ours,
                  (struct contestant){bare_put, env}, ROUNDS);
    mdb_env_close(env);
}

static void sqlite_put(void *statement)
{
    ks_span save = next_save();
    sqlite3_bind_blob(statement, 1, save.data, (int)save.size, SQLITE_STATIC);
    CU_ASSERT_EQUAL(sqlite3_step(statement), SQLITE_DONE);
    sqlite3_reset(statement);
}

static void race_sqlite(struct contestant ours)
{
    sqlite3 *database;
    sqlite3_stmt *put;
    CU_ASSERT_FATAL(sqlite3_open(scratch_path("saves.sqlite"), &database) == SQLITE_OK);
    CU_ASSERT_FATAL(sqlite3_exec(database,
                                 "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                 "CREATE TABLE saves (name TEXT PRIMARY KEY, bytes BLOB)",
                                 NULL, NULL, NULL) == SQLITE_OK);
    CU_ASSERT_FATAL(sqlite3_prepare_v2(database, "REPLACE INTO saves VALUES ('save', ?)", -1, &put,
                                       NULL) == SQLITE_OK);
    /* Its log is slow while it grows. */
    for (int i = 0; i < SQLITE_WARM_UP; i++)
        sqlite_put(put);
    bench_at_most("LMDB commit against SQLite, 10 KB", 1.7, ours,
                  (struct contestant){sqlite_put, put}, ROUNDS);
    sqlite3_finalize(put);
    sqlite3_close(database);
}

struct crowd {
    ks_context *context;
    size_t count;
    uint64_t seed;
};

static ks_slot *member(const struct crowd *crowd, size_t number)
{
    char name[32];
    snprintf(name, sizeof name, "save-%zu", number);
    ks_slot *slot;
    ASSERT_OK(ks_slot_open(crowd->context, name, NULL, &slot, &failure));
    return slot;
}

static struct crowd crowd_of(size_t count)
{
    struct crowd crowd = {store_in(scratch_format("%zu.lmdb", count)), count};
    const ks_value *save =
        fixture_keep(ks_value_new_bytes((ks_span){next_save().data, SMALL_SAVE}));
    ks_slot *slots[BATCH];
    const ks_value *saves[BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        for (size_t i = 0; i < BATCH; i++) {
            slots[i] = member(&crowd, first + i);
            saves[i] = save;
        }
        ASSERT_OK(ks_batch_commit(slots, saves, BATCH, &failure));
        for (size_t i = 0; i < BATCH; i++)
            ASSERT_OK(ks_slot_close(slots[i], &failure));
    }
    return crowd;
}

static void load_one(void *user)
{
    struct crowd *crowd = user;
    ks_slot *slot = member(crowd, sample_below(&crowd->seed, crowd->count));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    ASSERT_OK(ks_slot_close(slot, &failure));
}

static void list(void *user)
{
    const struct crowd *crowd = user;
    ks_value *slots;
    ASSERT_OK(ks_context_list(crowd->context, NULL, 0, &slots, &failure));
    CU_ASSERT_EQUAL(ks_value_count(slots), crowd->count);
    ks_value_release(slots);
}

/* The raw codec stores bytes as they are, so the files need not be written one sync at a time. */
static struct crowd crowd_in_files(size_t count)
{
    scratch_mkdir("files");
    for (size_t i = 0; i < count; i++)
        scratch_write(scratch_format("files/save-%zu.sav", i),
                      (ks_span){next_save().data, SMALL_SAVE});
    return (struct crowd){
        fixture_context("{'stores': {'disk': {'plugin': 'file', 'root': 'files'}},"
                        " 'slots': {'save-*': {'store': 'disk', 'codec': 'raw', 'history': 0}}}"),
        count};
}

static void erase_one(void *user)
{
    struct crowd *crowd = user;
    ks_slot *slot = member(crowd, --crowd->count);
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_OK(ks_history_purge(slot, &failure));
    ASSERT_OK(ks_slot_close(slot, &failure));
}

static void benchmark(void)
{
    struct contestant ours = {commit, fixture_slot(store_in("ours.lmdb"), "save-1")};
    race_lmdb(ours);
    race_sqlite(ours);

    struct crowd many = crowd_of(100 * BATCH), few = crowd_of(BATCH);
    bench_at_most("LMDB load of one slot among 100,000, against 1,000", 2,
                  (struct contestant){load_one, &many}, (struct contestant){load_one, &few},
                  ROUNDS);

    struct crowd files = crowd_in_files(many.count);
    bench_at_most("Listing 100,000 slots in LMDB, against the same in files", 1,
                  (struct contestant){list, &many}, (struct contestant){list, &files}, LISTINGS);
    bench_at_most("LMDB erasure of one slot among 100,000, against 1,000", 2,
                  (struct contestant){erase_one, &many}, (struct contestant){erase_one, &few},
                  ROUNDS);
}

int main(void)
{
    return bench_main(benchmark);
}
