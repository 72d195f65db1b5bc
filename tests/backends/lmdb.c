/* What the lmdb backend adds to the contract: growth, and a file that has been harmed. */
#include "support/fixture.h"
#include "support/sample.h"

#include <lmdb.h>
#include <string.h>

#define FILE_NAME "saves.lmdb"

enum { KIB = 1024, PAGE = 4 * KIB };

static ks_context *game(void)
{
    return fixture_context("{'stores': {'db': {'plugin': 'lmdb', 'path': '" FILE_NAME "'}},"
                           " 'slots': {'save-*': {'store': 'db', 'codec': 'json'},"
                           " 'kept': {'like': 'save-*', 'history': 2, 'recover': true}}}");
}

static const ks_value *text_of_size(size_t size)
{
    return fixture_keep(
        ks_value_new_text_span((ks_span){memset(scratch_alloc(size), 'x', size), size}));
}

static void nothing_is_created_by_a_read(void)
{
    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(game(), "save-1")), KS_STATE_MISSING);
    ASSERT_TEXT(scratch_list("."), "");
}

static void the_file_starts_small_and_grows_under_every_context(void)
{
    ks_slot *small = fixture_slot(game(), "save-1");
    ASSERT_OK(ks_slot_commit(small, text_of_size(10), &failure));
    CU_ASSERT_EQUAL(scratch_read(FILE_NAME).size, 256 * KIB);

    const ks_value *large = text_of_size(5 * KIB * KIB);
    ASSERT_OK(ks_slot_commit(fixture_slot(game(), "save-2"), large, &failure));
    CU_ASSERT(scratch_read(FILE_NAME).size < 8 * KIB * KIB);
    ASSERT_OK(ks_slot_commit(small, text_of_size(11), &failure));
    ASSERT_VALUE(ks_slot_value(fixture_slot(game(), "save-2")), large);
}

static void rewriting_reuses_the_room_and_never_looks_like_a_cut(void)
{
    ks_slot *slot = fixture_slot(game(), "kept");
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        ASSERT_OK(ks_slot_commit(slot, text_of_size(sample_below(&seed, 20 * KIB)), &failure));
        if (round % 7 == 0)
            ASSERT_OK(ks_slot_remove(slot, &failure));
        if (round % 11 == 0)
            ASSERT_OK(ks_history_purge(slot, &failure));
    }
    CU_ASSERT(scratch_read(FILE_NAME).size < 2 * KIB * KIB);
}

static void a_file_cut_anywhere_is_whole_or_refused_and_is_left_alone(void)
{
    ks_context *context = game();
    const ks_value *value = text_of_size(100 * KIB);
    ASSERT_OK(ks_slot_commit(fixture_slot(context, "save-1"), value, &failure));
    ks_span whole = scratch_read(FILE_NAME);

    for (size_t size = 0; size < whole.size; size += PAGE / 2) {
        ks_span cut = {whole.data, size};
        scratch_write(FILE_NAME, cut);
        ks_slot *slot = fixture_slot(context, "save-1");
        if (size > 100 * KIB && ks_slot_state(slot) == KS_STATE_LOADED) {
            ASSERT_VALUE(ks_slot_value(slot), value);
            continue;
        }
        ASSERT_REFUSED(slot, KS_UNAVAILABLE, FILE_NAME);
        ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, FILE_NAME);
        ASSERT_BYTES(scratch_read(FILE_NAME), cut);
    }
}

static void replace_in_file(const char *from, const char *to)
{
    ks_span file = scratch_read(FILE_NAME);
    char *changed = memcpy(scratch_alloc(file.size), file.data, file.size);
    for (size_t i = 0; i + strlen(from) <= file.size; i++)
        if (memcmp(changed + i, from, strlen(from)) == 0)
            memcpy(changed + i, to, strlen(from));
    scratch_write(FILE_NAME, (ks_span){changed, file.size});
}

static void a_flipped_digit_is_damage_to_that_save_alone(void)
{
    ks_context *context = game();
    ks_slot *kept = fixture_slot(context, "kept");
    ASSERT_OK(ks_slot_commit(kept, fixture_json("{'gold': 1}"), &failure));
    ASSERT_OK(ks_slot_commit(kept, fixture_json("{'gold': 123456}"), &failure));
    ASSERT_OK(ks_slot_commit(fixture_slot(context, "save-1"), fixture_json("[123456]"), &failure));
    ASSERT_OK(ks_slot_commit(fixture_slot(context, "save-2"), fixture_json("[7]"), &failure));
    replace_in_file("123456", "123457");

    ASSERT_REFUSED(fixture_slot(context, "save-1"), KS_DAMAGED, "checksum");
    ASSERT_JSON(ks_slot_value(fixture_slot(context, "save-2")), "[7]");
    ASSERT_OK(ks_slot_reload(kept, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(kept), KS_STATE_RECOVERED);
    ASSERT_OK(ks_slot_set(kept, "/gold", ks_value_new_i64(2), &failure));

    ks_value *entries;
    ASSERT_OK(ks_history_list(kept, &entries, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(entries), "/0/cause", NULL), "damaged");
}

/* As another program would. */
static void put_record(const char *key, const char *record)
{
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi records = 0;
    CU_ASSERT_FATAL(mdb_env_create(&env) == 0);
    CU_ASSERT_FATAL(!mdb_env_open(env, scratch_path(FILE_NAME), MDB_NOSUBDIR | MDB_NOLOCK, 0666));
    CU_ASSERT_FATAL(!mdb_txn_begin(env, NULL, 0, &txn) && !mdb_dbi_open(txn, NULL, 0, &records));
    MDB_val name = {strlen(key), (void *)key}, content = {strlen(record), (void *)record};
    CU_ASSERT(!mdb_put(txn, records, &name, &content, 0) && !mdb_txn_commit(txn));
    mdb_env_close(env);
}

static void a_file_that_is_not_ours_to_read_is_refused(void)
{
    put_record("theirs", "1");
    ASSERT_REFUSED(fixture_slot(game(), "save-1"), KS_UNAVAILABLE, "another program's");
    put_record("keepsake", "2");
    ASSERT_REFUSED(fixture_slot(game(), "save-1"), KS_UNAVAILABLE, "a later version");
    scratch_write(FILE_NAME, ks_value_span(text_of_size(64 * KIB)));
    ASSERT_REFUSED(fixture_slot(game(), "save-1"), KS_UNAVAILABLE, "not an LMDB file");
}

static void a_player_and_their_chunks_are_saved_in_the_background_as_one(void)
{
    ks_context *context = game();
    ks_slot *slots[] = {fixture_slot(context, "save-player"), fixture_slot(context, "save-0-0")};
    const ks_value *values[] = {fixture_json("{'dug': 1}"), text_of_size(400 * KIB)};
    ASSERT_OK(ks_batch_commit_async(slots, values, 2, NULL, NULL, &failure));
    CU_ASSERT(ks_slot_state(fixture_slot(game(), "save-other")) == KS_STATE_MISSING);
    ASSERT_OK(ks_context_flush(context, KS_WAIT_FOREVER, &failure));
    ASSERT_VALUE(ks_slot_value(fixture_slot(game(), "save-player")), values[0]);
    ASSERT_VALUE(ks_slot_value(fixture_slot(game(), "save-0-0")), values[1]);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(nothing_is_created_by_a_read),
        TEST(the_file_starts_small_and_grows_under_every_context),
        TEST(rewriting_reuses_the_room_and_never_looks_like_a_cut),
        TEST(a_file_cut_anywhere_is_whole_or_refused_and_is_left_alone),
        TEST(a_flipped_digit_is_damage_to_that_save_alone),
        TEST(a_file_that_is_not_ours_to_read_is_refused),
        TEST(a_player_and_their_chunks_are_saved_in_the_background_as_one),
    };
    return SUITE_RUN("lmdb", tests);
}
