/* A purge leaves nothing of what it erased, and gives the room back. */
#include "world.h"

#include "support/sample.h"

#include <string.h>

enum { KIB = 1024, PIECE = 16 };

static void erase(struct world *world, ks_context *game, size_t number)
{
    if (world->versions[number])
        CU_ASSERT_EQUAL(world_remove(world, game, number), KS_OK);
    CU_ASSERT_EQUAL(world_purge(game, number), KS_OK);
}

/* Whether the file holds the start, the middle or the end of these bytes. */
static bool holds_any_of(ks_span bytes)
{
    ks_buffer file = {0};
    bool holds = false;
    world_read_file(&file);
    for (size_t part = 0; part <= 2; part++) {
        ks_span piece = {bytes.data + (bytes.size - PIECE) * part / 2, PIECE};
        holds |= world_find(ks_buffer_span(&file), piece) != SIZE_MAX;
    }
    ks_buffer_free(&file);
    return holds;
}

/* The context that purges takes turns with another, whose buffers have held the same saves. */
static void no_byte_of_a_purged_save_stays_or_comes_back(void)
{
    struct world world = {0};
    ks_context *games[] = {world_game(), world_game()};
    uint64_t seed = 1;
    world_fill(&world, games[0]);
    for (size_t slot = 5; slot < WORLD_SLOTS; slot += slot % 40 == 35 ? 10 : 5) {
        ks_context *writer = games[slot % 3 == 0];
        unsigned first = world.versions[slot];
        CU_ASSERT_EQUAL(world_save(&world, writer, slot), KS_OK);
        unsigned second = world.versions[slot];
        CU_ASSERT(holds_any_of(world_bytes(slot, second)));
        erase(&world, writer, slot);
        erase(&world, games[0], slot);
        for (size_t i = 0; i < 3; i++)
            CU_ASSERT_EQUAL(world_save(&world, writer, 1 + 5 * sample_below(&seed, 30)), KS_OK);
        CU_ASSERT(!holds_any_of(world_bytes(slot, first)));
        CU_ASSERT(!holds_any_of(world_bytes(slot, second)));
    }
    world_assert_whole(&world, world_game());
}

static void a_purge_erases_what_1_0_left_in_free_pages(void)
{
    struct world world = {0};
    world_save_as_1_0(&world, 0, WORLD_SLOTS);
    unsigned version = world.versions[20];
    world_remove_as_1_0(&world, 20);
    CU_ASSERT(holds_any_of(world_bytes(20, version)));
    erase(&world, world_game(), 20);
    CU_ASSERT(!holds_any_of(world_bytes(20, version)));
    world_assert_whole(&world, world_game());

    /* 1.0 can carry on from there, and we from 1.0. */
    world_save_as_1_0(&world, 30, 5);
    world_assert_whole(&world, world_game());
}

static void a_purge_shrinks_a_file_that_is_mostly_free_under_every_context(void)
{
    struct world world = {0};
    ks_context *other = world_game();
    world_fill(&world, other);
    world_assert_whole(&world, other);

    ks_slot *large = fixture_slot(world_game(), "save-large");
    ks_span bytes = {memset(scratch_alloc(4 * KIB * KIB), 'x', 4 * KIB * KIB), 4 * KIB * KIB};
    ASSERT_OK(ks_slot_commit(large, fixture_keep(ks_value_new_bytes(bytes)), &failure));
    ASSERT_OK(ks_slot_remove(large, &failure));
    ASSERT_OK(ks_history_purge(large, &failure));
    CU_ASSERT_EQUAL(scratch_read(WORLD_FILE).size, 256 * KIB);
    CU_ASSERT(!holds_any_of(bytes));
    ASSERT_TEXT(scratch_list("."), ".keepsake " WORLD_FILE);

    CU_ASSERT_EQUAL(world_save(&world, other, 7), KS_OK);
    world_assert_whole(&world, other);
    world_assert_whole(&world, world_game());
}

static void a_purge_removes_the_copy_that_a_killed_rebuild_left(void)
{
    struct world world = {0};
    CU_ASSERT_EQUAL(world_save(&world, world_game(), 1), KS_OK);
    scratch_write("." WORLD_FILE ".keepsake-tmp", scratch_read(WORLD_FILE));
    erase(&world, world_game(), 1);
    ASSERT_TEXT(scratch_list("."), ".keepsake " WORLD_FILE);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(no_byte_of_a_purged_save_stays_or_comes_back),
        TEST(a_purge_erases_what_1_0_left_in_free_pages),
        TEST(a_purge_shrinks_a_file_that_is_mostly_free_under_every_context),
        TEST(a_purge_removes_the_copy_that_a_killed_rebuild_left),
    };
    scratch_in_memory();
    return SUITE_RUN("lmdb scrub", tests);
}
