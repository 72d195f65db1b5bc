/* Files that Keepsake 1.0 wrote, that other tools copied, or that another LMDB made. */
#include "world.h"

#include <lmdb.h>
#include <string.h>

static void a_file_of_1_0_is_read_as_it_is_and_left_alone(void)
{
    struct world world = {0};
    world_save_as_1_0(&world, 0, WORLD_SLOTS);
    ks_span before = scratch_read(WORLD_FILE);
    world_assert_whole(&world, world_game());
    ASSERT_BYTES(scratch_read(WORLD_FILE), before);
}

static void going_back_to_1_0_and_forward_again_is_not_damage(void)
{
    struct world world = {0};
    ks_context *game = world_game();
    world_fill(&world, game);
    for (size_t commits = 1; commits <= 4; commits++) {
        world_remove_as_1_0(&world, 20 * commits);
        for (size_t i = 1; i < commits; i++)
            world_save_as_1_0(&world, 20 * i - 2, 4);
        world_assert_whole(&world, game);
        world_assert_whole(&world, world_game());
        CU_ASSERT_EQUAL(world_save(&world, game, commits), KS_OK);
        world_assert_whole(&world, world_game());
    }
}

static void the_first_write_protects_every_name_in_a_file_of_1_0(void)
{
    struct world world = {0};
    world_save_as_1_0(&world, 0, 100);
    CU_ASSERT_EQUAL(world_save(&world, world_game(), 1), KS_OK);
    ks_span file = scratch_read(WORLD_FILE);
    size_t changed = 0;
    for (size_t at = 1; at + strlen("save/save-99") < file.size; at++)
        if (!memcmp(file.data + at, "save/save-99", 12) && file.data[at - 1] != '/') {
            world_patch_file(at + 11, ks_span_of(";"));
            changed++;
        }
    CU_ASSERT(changed > 0);
    world_assert_whole(&world, world_game());
}

static void a_copy_that_lmdb_has_compacted_is_not_damage(void)
{
    struct world world = {0};
    ks_context *game = world_game();
    world_fill(&world, game);
    MDB_env *env;
    CU_ASSERT_FATAL(mdb_env_create(&env) == 0);
    CU_ASSERT(!mdb_env_open(env, scratch_path(WORLD_FILE), MDB_NOSUBDIR | MDB_NOLOCK, 0666) &&
              !mdb_env_copy2(env, scratch_path("copy"), MDB_CP_COMPACT));
    mdb_env_close(env);
    scratch_write(WORLD_FILE, scratch_read("copy"));

    world_assert_whole(&world, game);
    for (size_t slot = 0; slot < WORLD_SLOTS; slot += 20)
        CU_ASSERT_EQUAL(world_save(&world, game, slot), KS_OK);
    world_assert_whole(&world, world_game());
}

static void a_file_of_another_lmdb_is_refused_by_name(void)
{
    static const struct {
        size_t magic_offset;
        uint32_t magic, version;
        const char *words;
    } files[] = {
        {2 * sizeof(size_t) + 8, 0xBEEFC0DE, 3, "another version of LMDB"},
        {sizeof(size_t) == 8 ? 12 : 16, 0xBEEFC0DE, 1, "word size or byte order"},
        {sizeof(size_t) + 8, 0xDEC0EFBE, 1 << 24, "word size or byte order"},
    };
    enum { SIZE = 64 * 1024 };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char *bytes = scratch_alloc(SIZE);
        memcpy(bytes + files[i].magic_offset, (uint32_t[]){files[i].magic, files[i].version}, 8);
        scratch_write(WORLD_FILE, (ks_span){bytes, SIZE});
        ASSERT_REFUSED(fixture_slot(world_game(), "save-1"), KS_UNAVAILABLE, files[i].words);
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_file_of_1_0_is_read_as_it_is_and_left_alone),
        TEST(going_back_to_1_0_and_forward_again_is_not_damage),
        TEST(the_first_write_protects_every_name_in_a_file_of_1_0),
        TEST(a_copy_that_lmdb_has_compacted_is_not_damage),
        TEST(a_file_of_another_lmdb_is_refused_by_name),
    };
    scratch_in_memory();
    return SUITE_RUN("lmdb releases", tests);
}
