/* Particular kinds of damage, and what can be done after each. test-sweep.c is the random one. */
#include "world.h"

#include <string.h>

static void zero_page(size_t number)
{
    size_t size = world_page_size();
    world_patch_file(number * size, (ks_span){scratch_alloc(size), size});
}

/* A header is 8 bytes and 3 words, 8 bytes more, two trees, its last page and its commit. */
enum {
    WORD = sizeof(size_t),
    TREE = 8 + 5 * WORD,
    MAIN_ROOT = 16 + 3 * WORD + 2 * TREE - WORD,
    COMMIT = MAIN_ROOT + 2 * WORD,
};

static size_t header_word(size_t page, size_t offset)
{
    size_t word;
    memcpy(&word, scratch_read(WORLD_FILE).data + page * world_page_size() + offset, WORD);
    return word;
}

static size_t newer_header(void)
{
    return header_word(1, COMMIT) > header_word(0, COMMIT);
}

static void assert_whole_and_writable(struct world *world)
{
    world_assert_whole(world, world_game());
    CU_ASSERT_EQUAL(world_save(world, world_game(), 3), KS_OK);
    world_assert_whole(world, world_game());
}

static void either_header_can_be_lost_without_losing_a_commit(void)
{
    struct world world = {0};
    world_fill(&world, world_game());
    for (size_t round = 0; round < 2; round++) {
        zero_page(newer_header() ^ round);
        assert_whole_and_writable(&world);
    }
}

static void no_bit_of_a_commits_number_can_undo_it_even_in_a_file_of_1_0(void)
{
    struct world world = {0};
    ks_context *game = world_game();
    for (size_t commits = 0; commits < 6; commits++) {
        world_save_as_1_0(&world, commits, 3);
        size_t page_size = world_page_size();
        for (size_t page = 0; page < 2; page++) {
            size_t number = header_word(page, COMMIT);
            for (size_t bit = 0; bit <= 8; bit++) {
                size_t changed = bit < 8 ? number ^ (size_t)1 << bit : number;
                world_patch_file(page * page_size + COMMIT, (ks_span){(char *)&changed, WORD});
                CU_ASSERT_EQUAL(world_look(&world, game, commits + 1), SIGHT_RIGHT);
            }
        }
    }
}

static void a_lost_root_loses_no_save_and_the_next_write_mends_it(void)
{
    struct world world = {0};
    world_fill(&world, world_game());
    zero_page(header_word(newer_header(), MAIN_ROOT));
    assert_whole_and_writable(&world);
    /* LMDB itself can follow the tree again. */
    world_remove_as_1_0(&world, 77);
    world_assert_whole(&world, world_game());
}

static void a_lost_root_loses_no_save_in_a_file_of_1_0(void)
{
    struct world world = {0};
    world_save_as_1_0(&world, 0, WORLD_SLOTS);
    world_save_as_1_0(&world, 10, 50);
    zero_page(header_word(newer_header(), MAIN_ROOT));
    assert_whole_and_writable(&world);
}

static void zero_every_page_with(ks_span bytes)
{
    size_t at;
    while ((at = world_find(scratch_read(WORLD_FILE), bytes)) != SIZE_MAX)
        zero_page(at / world_page_size());
}

static void a_save_in_a_lost_leaf_is_unavailable_and_its_file_is_left_alone(void)
{
    struct world world = {0};
    world_fill(&world, world_game());
    zero_every_page_with(world_bytes(33, world.versions[33]));
    ks_span before = scratch_read(WORLD_FILE);

    ks_slot *slot = fixture_slot(world_game(), "save-33");
    ASSERT_REFUSED(slot, KS_UNAVAILABLE, "is damaged");
    ASSERT_FAILS(ks_slot_reset(slot, ks_slot_value(fixture_slot(world_game(), "save-1")), &failure),
                 KS_UNAVAILABLE, "is damaged");
    ASSERT_BYTES(scratch_read(WORLD_FILE), before);
    CU_ASSERT_EQUAL(world_list(&world, world_game()), SIGHT_RIGHT);
    CU_ASSERT_EQUAL(world_look(&world, world_game(), 101), SIGHT_RIGHT);
}

static void where_names_may_be_lost_none_is_missing_and_a_listing_fails(void)
{
    struct world world = {0};
    world_save_as_1_0(&world, 0, WORLD_SLOTS);
    zero_every_page_with(world_bytes(33, world.versions[33]));
    ks_context *game = world_game();
    ASSERT_REFUSED(fixture_slot(game, "save-33"), KS_UNAVAILABLE, "is damaged");
    ASSERT_REFUSED(fixture_slot(game, "save-33-never-made"), KS_UNAVAILABLE, "is damaged");
    CU_ASSERT_EQUAL(world_list(&world, game), SIGHT_REFUSED);
    CU_ASSERT_EQUAL(world_look(&world, game, 101), SIGHT_RIGHT);
}

static void a_large_save_whose_first_page_is_lost_can_be_replaced(void)
{
    struct world world = {0};
    world_fill(&world, world_game());
    zero_every_page_with((ks_span){world_bytes(20, world.versions[20]).data, 32});
    ASSERT_REFUSED(fixture_slot(world_game(), "save-20"), KS_DAMAGED, "checksum");
    CU_ASSERT_EQUAL(world_save(&world, world_game(), 20), KS_OK);
    world_assert_whole(&world, world_game());
}

/* Saves 40 and 80 have the same bytes, so no checksum tells their pages apart. */
static void a_save_that_points_at_its_twins_pages_cannot_free_them(void)
{
    struct world world = {0};
    world_fill(&world, world_game());
    ks_span file = scratch_read(WORLD_FILE);
    const char *twin = NULL;
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t at = 1; at + 32 < file.size; at++) {
            if (memcmp(file.data + at, pass ? "save/save-80" : "save/save-40", 12) != 0 ||
                file.data[at - 1] == '/')
                continue;
            if (pass)
                world_patch_file(at + 12, (ks_span){twin, WORD});
            else
                twin = file.data + at + 12;
        }
    ks_context *game = world_game();
    CU_ASSERT_EQUAL(world_remove(&world, game, 80), KS_OK);
    for (size_t round = 0; round < 20; round++)
        CU_ASSERT_EQUAL(world_save(&world, game, 20), KS_OK);
    world_assert_whole(&world, world_game());
}

static void a_file_that_is_cut_under_an_open_context_is_refused(void)
{
    struct world world = {0};
    ks_context *game = world_game();
    world_fill(&world, game);
    world_assert_whole(&world, game);
    scratch_write(WORLD_FILE, (ks_span){scratch_read(WORLD_FILE).data, 3 * world_page_size()});
    ASSERT_REFUSED(fixture_slot(game, "save-20"), KS_UNAVAILABLE, "cut short");
    CU_ASSERT_EQUAL(world_save(&world, game, 20), KS_UNAVAILABLE);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(either_header_can_be_lost_without_losing_a_commit),
        TEST(no_bit_of_a_commits_number_can_undo_it_even_in_a_file_of_1_0),
        TEST(a_lost_root_loses_no_save_and_the_next_write_mends_it),
        TEST(a_lost_root_loses_no_save_in_a_file_of_1_0),
        TEST(a_save_in_a_lost_leaf_is_unavailable_and_its_file_is_left_alone),
        TEST(where_names_may_be_lost_none_is_missing_and_a_listing_fails),
        TEST(a_large_save_whose_first_page_is_lost_can_be_replaced),
        TEST(a_save_that_points_at_its_twins_pages_cannot_free_them),
        TEST(a_file_that_is_cut_under_an_open_context_is_refused),
    };
    scratch_in_memory();
    return SUITE_RUN("lmdb damage", tests);
}
