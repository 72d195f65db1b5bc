#include "world.h"

#include "portable/xxh64.h"
#include "support/host.h"
#include "support/sample.h"

#include <lmdb.h>
#include <stdlib.h>
#include <string.h>

#define MANIFEST                                                                                   \
    "{\"stores\": {\"db\": {\"plugin\": \"lmdb\", \"path\": \"" WORLD_FILE "\"}},"                 \
    " \"slots\": {\"save-*\": {\"store\": \"db\", \"codec\": \"raw\", \"name\": \"${slot}\"}}}"

enum { NAME_ROOM = 32, MAP_SIZE = 512 * 1024 };

ks_context *world_open(void)
{
    ks_context_options options = {sizeof options, .manifest_text = MANIFEST};
    ks_context *context;
    ASSERT_OK(ks_context_open(scratch_path("game.json"), &options, &context, &failure));
    return context;
}

ks_context *world_game(void)
{
    return fixture_context(MANIFEST);
}

ks_span world_bytes(size_t slot, unsigned version)
{
    static uint64_t words[LARGEST_SAVE / sizeof(uint64_t)];
    uint64_t seed = slot % 40 == 0 ? 1 : (uint64_t)slot << 32 | version;
    size_t size = slot % 20 == 0 ? 2100 + sample_below(&seed, LARGEST_SAVE - 2100)
                                 : 16 + sample_below(&seed, 200);
    for (size_t i = 0; i * sizeof *words < size; i++)
        words[i] = sample_next(&seed);
    return (ks_span){(const char *)words, size};
}

static ks_slot *open_slot(ks_context *context, size_t number)
{
    char name[NAME_ROOM];
    snprintf(name, sizeof name, "save-%d", (int)number);
    ks_slot *slot;
    ASSERT_OK(ks_slot_open(context, name, NULL, &slot, &failure));
    return slot;
}

ks_status world_save(struct world *world, ks_context *context, size_t slot)
{
    ks_slot *handle = open_slot(context, slot);
    ks_value *save = ks_value_new_bytes(world_bytes(slot, ++world->last_version));
    ks_status status = ks_slot_problem(handle) ? ks_slot_reset(handle, save, NULL)
                                               : ks_slot_commit(handle, save, NULL);
    if (status == KS_OK)
        world->versions[slot] = world->last_version;
    ks_value_release(save);
    ks_slot_close(handle, NULL);
    return status;
}

ks_status world_remove(struct world *world, ks_context *context, size_t slot)
{
    ks_slot *handle = open_slot(context, slot);
    ks_status status = ks_slot_remove(handle, NULL);
    if (status == KS_OK)
        world->versions[slot] = 0;
    ks_slot_close(handle, NULL);
    return status;
}

ks_status world_purge(ks_context *context, size_t slot)
{
    ks_slot *handle = open_slot(context, slot);
    ks_status status = ks_history_purge(handle, NULL);
    ks_slot_close(handle, NULL);
    return status;
}

void world_fill(struct world *world, ks_context *context)
{
    for (size_t slot = 0; slot < WORLD_SLOTS; slot++)
        CU_ASSERT_FATAL(world_save(world, context, slot) == KS_OK);
}

static size_t file_size(void)
{
    FILE *file = host_open(scratch_path(WORLD_FILE), "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    if (file)
        fclose(file);
    return (size_t)size;
}

static MDB_txn *begin_as_1_0(MDB_dbi *records)
{
    MDB_env *env;
    MDB_txn *txn;
    size_t size = file_size();
    CU_ASSERT_FATAL(!mdb_env_create(&env) &&
                    !mdb_env_set_mapsize(env, size > MAP_SIZE ? size : MAP_SIZE));
    CU_ASSERT_FATAL(!mdb_env_open(env, scratch_path(WORLD_FILE), MDB_NOSUBDIR | MDB_NOLOCK, 0666));
    CU_ASSERT_FATAL(!mdb_txn_begin(env, NULL, 0, &txn) && !mdb_dbi_open(txn, NULL, 0, records));
    return txn;
}

static void commit_as_1_0(MDB_txn *txn)
{
    MDB_env *env = mdb_txn_env(txn);
    CU_ASSERT_FATAL(mdb_txn_commit(txn) == 0);
    mdb_env_close(env);
    if (file_size() < MAP_SIZE)
        world_patch_file(MAP_SIZE - 1, (ks_span){"", 1});
}

static MDB_val key_of(size_t slot, char room[NAME_ROOM])
{
    return (MDB_val){(size_t)snprintf(room, NAME_ROOM, "save/save-%d", (int)slot), room};
}

void world_save_as_1_0(struct world *world, size_t first_slot, size_t count)
{
    MDB_dbi records = 0;
    MDB_txn *txn;
    if (file_size() == 0) {
        MDB_val key = {8, (void *)"keepsake"}, format = {1, (void *)"1"};
        txn = begin_as_1_0(&records);
        CU_ASSERT_FATAL(mdb_put(txn, records, &key, &format, 0) == 0);
        commit_as_1_0(txn);
    }
    txn = begin_as_1_0(&records);
    for (size_t slot = first_slot; slot < first_slot + count; slot++) {
        char name[NAME_ROOM];
        ks_span bytes = world_bytes(slot, world->versions[slot] = ++world->last_version);
        MDB_val key = key_of(slot, name), record = {8 + bytes.size, NULL};
        CU_ASSERT_FATAL(mdb_put(txn, records, &key, &record, MDB_RESERVE) == 0);
        store_le(record.mv_data, 8, xxh64(bytes));
        memcpy((char *)record.mv_data + 8, bytes.data, bytes.size);
    }
    commit_as_1_0(txn);
}

void world_remove_as_1_0(struct world *world, size_t slot)
{
    char name[NAME_ROOM];
    MDB_dbi records = 0;
    MDB_txn *txn = begin_as_1_0(&records);
    MDB_val key = key_of(slot, name);
    CU_ASSERT_FATAL(mdb_del(txn, records, &key, NULL) == 0);
    commit_as_1_0(txn);
    world->versions[slot] = 0;
}

enum sight world_look(const struct world *world, ks_context *context, size_t slot)
{
    ks_slot *handle = open_slot(context, slot);
    ks_status problem = ks_error_status(ks_slot_problem(handle));
    enum sight sight = SIGHT_WRONG;
    if (problem == KS_DAMAGED || problem == KS_UNAVAILABLE)
        sight = SIGHT_REFUSED;
    else if (!world->versions[slot])
        sight = ks_slot_state(handle) == KS_STATE_MISSING ? SIGHT_RIGHT : SIGHT_WRONG;
    else if (ks_span_compare(ks_value_span(ks_slot_value(handle)),
                             world_bytes(slot, world->versions[slot])) == 0)
        sight = SIGHT_RIGHT;
    ks_slot_close(handle, NULL);
    return sight;
}

enum sight world_list(const struct world *world, ks_context *context)
{
    ks_value *listing;
    if (ks_context_list(context, NULL, 0, &listing, NULL) != KS_OK)
        return SIGHT_REFUSED;
    size_t listed = 0;
    bool is_right = true;
    for (size_t slot = 0; slot < WORLD_SLOTS && is_right; slot++) {
        char name[NAME_ROOM];
        snprintf(name, sizeof name, "save-%d", (int)slot);
        if (world->versions[slot])
            is_right =
                !strcmp(ks_value_get_text(ks_value_at(listing, listed++), "/slot", ""), name);
    }
    is_right = is_right && listed == ks_value_count(listing);
    ks_value_release(listing);
    return is_right ? SIGHT_RIGHT : SIGHT_WRONG;
}

void world_assert_whole(const struct world *world, ks_context *context)
{
    size_t right = 0;
    for (size_t slot = 0; slot < WORLD_SLOTS; slot++)
        right += world_look(world, context, slot) == SIGHT_RIGHT;
    CU_ASSERT_EQUAL(right, WORLD_SLOTS);
    CU_ASSERT_EQUAL(world_list(world, context), SIGHT_RIGHT);
}

void world_read_file(ks_buffer *into)
{
    size_t size = file_size();
    FILE *file = host_open(scratch_path(WORLD_FILE), "rb");
    into->size = 0;
    CU_ASSERT_FATAL(file && ks_buffer_reserve(into, size));
    into->size = fread(into->data, 1, size, file);
    fclose(file);
}

void world_patch_file(size_t offset, ks_span bytes)
{
    FILE *file = host_open(scratch_path(WORLD_FILE), "r+b");
    CU_ASSERT_FATAL(file && fseek(file, (long)offset, SEEK_SET) == 0);
    CU_ASSERT(fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
    fclose(file);
}

size_t world_page_size(void)
{
    MDB_env *env;
    MDB_stat about = {0};
    CU_ASSERT_FATAL(mdb_env_create(&env) == 0);
    CU_ASSERT(!mdb_env_open(env, scratch_path(WORLD_FILE), MDB_NOSUBDIR | MDB_NOLOCK | MDB_RDONLY,
                            0666) &&
              !mdb_env_stat(env, &about));
    mdb_env_close(env);
    return about.ms_psize;
}

size_t world_find(ks_span bytes, ks_span wanted)
{
    for (size_t at = 0; at + wanted.size <= bytes.size; at++)
        if (bytes.data[at] == wanted.data[0] && !memcmp(bytes.data + at, wanted.data, wanted.size))
            return at;
    return SIZE_MAX;
}
