/* A game that finds another LMDB at run time than the one that it was built with. */
#include "world.h"

#include <keepsake/plugin.h>

#include <lmdb.h>
#include <string.h>

static const int built_with[] = {MDB_VERSION_MAJOR, MDB_VERSION_MINOR, MDB_VERSION_PATCH};
static const int next_major[] = {1, 0, 2}, next_layout[] = {0, 9, 90};
static const int *version = built_with;

/* The backend finds this before the library's own. */
KS_EXPORT char *mdb_version(int *major, int *minor, int *patch)
{
    static char name[] = "LMDB";
    *major = version[0];
    *minor = version[1];
    *patch = version[2];
    return name;
}

static void assert_write_fails(const char *words)
{
    const ks_value *save = fixture_keep(ks_value_new_bytes(ks_span_of("new")));
    ASSERT_FAILS(ks_slot_commit(fixture_slot(world_game(), "save-1"), save, &failure),
                 KS_UNAVAILABLE, words);
}

static void saves_still_load_but_a_write_names_both_versions(void)
{
    struct world world = {0};
    version = built_with;
    world_fill(&world, world_game());
    ks_span before = scratch_read(WORLD_FILE);

    version = next_major;
    world_assert_whole(&world, world_game());
    assert_write_fails("it needs LMDB 0.9, and the library here is 1.0.2");
    CU_ASSERT_EQUAL(world_purge(world_game(), 1), KS_UNAVAILABLE);
    ASSERT_BYTES(scratch_read(WORLD_FILE), before);
}

static void no_file_is_made_in_a_layout_that_we_cannot_read(void)
{
    version = next_layout;
    assert_write_fails("the library here is 0.9.90");
    CU_ASSERT(!strstr(scratch_list("."), WORLD_FILE));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(saves_still_load_but_a_write_names_both_versions),
        TEST(no_file_is_made_in_a_layout_that_we_cannot_read),
    };
    scratch_in_memory();
    return SUITE_RUN("lmdb library", tests);
}
