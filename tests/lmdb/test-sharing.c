/* A file that stays open between transactions, while others read, write and replace it. */
#include "world.h"

#include "support/sample.h"

#include <string.h>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

static void every_load_sees_the_latest_commit_of_another_context(void)
{
    struct world world = {0};
    ks_context *games[] = {world_game(), world_game()};
    for (size_t round = 0; round < 200; round++) {
        CU_ASSERT_EQUAL(world_look(&world, games[round / 3 % 2], round % 4), SIGHT_RIGHT);
        CU_ASSERT_EQUAL(world_save(&world, games[round / 2 % 2], round % 4), KS_OK);
        CU_ASSERT_EQUAL(world_look(&world, games[round / 3 % 2], round % 4), SIGHT_RIGHT);
    }
}

static void a_file_that_is_replaced_or_removed_is_noticed_at_once(void)
{
    struct world world = {0};
    ks_context *game = world_game();
    world_fill(&world, game);
    struct world earlier = world;
    scratch_write("earlier", scratch_read(WORLD_FILE));
    CU_ASSERT_EQUAL(world_save(&world, game, 1), KS_OK);
    world_assert_whole(&world, game);

    CU_ASSERT_FATAL(remove(scratch_path(WORLD_FILE)) == 0);
    CU_ASSERT_FATAL(rename(scratch_path("earlier"), scratch_path(WORLD_FILE)) == 0);
    world_assert_whole(&earlier, game);
    CU_ASSERT_EQUAL(world_save(&earlier, game, 2), KS_OK);
    world_assert_whole(&earlier, world_game());

    CU_ASSERT_FATAL(remove(scratch_path(WORLD_FILE)) == 0);
    world_assert_whole(&(struct world){0}, game);
}

static void loads_are_whole_and_in_order_while_a_writer_is_busy(void)
{
    enum { SAVES = 1500, SIZE = 20000 };
    ks_context *game = world_game();
    ks_slot *writer = fixture_slot(game, "save-1"), *reader = fixture_slot(game, "save-1");
    char *bytes = scratch_alloc(SIZE);
    int seen = 0;
    for (int number = 1; number <= SAVES; number++) {
        memcpy(memset(bytes, number, SIZE), &number, sizeof number);
        ks_value *save = ks_value_new_bytes((ks_span){bytes, SIZE});
        ASSERT_OK(ks_slot_commit_async(writer, save, NULL, NULL, &failure));
        ks_value_release(save);
        if (number == 1)
            ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
        ASSERT_OK(ks_slot_reload(reader, &failure));
        ks_span loaded = ks_value_span(ks_slot_value(reader));
        int before = seen;
        CU_ASSERT_FATAL(loaded.size == SIZE);
        memcpy(&seen, loaded.data, sizeof seen);
        CU_ASSERT(seen >= before && loaded.data[SIZE - 1] == (char)seen);
    }
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
}

/* Long names make the tree deep, so that branches split and merge too. */
static void a_deep_tree_grows_and_empties_without_ever_looking_damaged(void)
{
    enum { SLOTS = 600 };
    ks_context *game = fixture_context(scratch_format(
        "{'stores': {'db': {'plugin': 'lmdb', 'path': '" WORLD_FILE "'}},"
        " 'slots': {'save-*': {'store': 'db', 'codec': 'raw', 'name': '%0200d-${slot}'}}}",
        0));
    ks_slot *slots[SLOTS];
    uint64_t seed = 1;
    for (size_t i = 0; i < SLOTS; i++) {
        slots[i] = fixture_slot(game, scratch_format("save-%d", (int)i));
        ASSERT_OK(ks_slot_commit(slots[i], fixture_keep(ks_value_new_bytes(world_bytes(i, 1))),
                                 &failure));
    }
    for (size_t left = SLOTS; left > 0; left--) {
        size_t index = sample_below(&seed, left);
        ASSERT_OK(ks_slot_reload(slots[index], &failure));
        ASSERT_OK(ks_slot_remove(slots[index], &failure));
        ASSERT_OK(ks_history_purge(slots[index], &failure));
        slots[index] = slots[left - 1];
    }
    ks_value *listing;
    ASSERT_OK(ks_context_list(game, NULL, 0, &listing, &failure));
    ASSERT_JSON(fixture_keep(listing), "[]");
}

static void a_path_may_be_longer_than_windows_once_allowed(void)
{
    const char *manifest =
        scratch_format("{'stores': {'db': {'plugin': 'lmdb', 'path': '%0120d/%0120d/%060d.lmdb'}},"
                       " 'slots': {'save': {'store': 'db', 'codec': 'raw'}}}",
                       1, 2, 3);
    const ks_value *save = fixture_keep(ks_value_new_bytes(world_bytes(1, 1)));
    ASSERT_OK(ks_slot_commit(fixture_slot(fixture_context(manifest), "save"), save, &failure));
    ASSERT_VALUE(ks_slot_value(fixture_slot(fixture_context(manifest), "save")), save);
}

#ifndef _WIN32
static void a_load_does_not_wait_for_a_writer(void)
{
    struct world world = {0};
    CU_ASSERT_EQUAL(world_save(&world, world_game(), 1), KS_OK);
    int lock = open(scratch_path(".keepsake/" WORLD_FILE ".lock"), O_RDONLY | O_CLOEXEC);
    CU_ASSERT_FATAL(lock >= 0 && flock(lock, LOCK_EX) == 0);
    CU_ASSERT_EQUAL(world_look(&world, world_game(), 1), SIGHT_RIGHT);
    close(lock);
}

static void no_child_program_inherits_the_file(void)
{
    struct world world = {0};
    struct stat wanted, found;
    size_t open_count = 0;
    CU_ASSERT_EQUAL(world_save(&world, world_game(), 1), KS_OK);
    CU_ASSERT_FATAL(stat(scratch_path(WORLD_FILE), &wanted) == 0);
    for (int file = 0; file < 256; file++)
        if (!fstat(file, &found) && found.st_ino == wanted.st_ino &&
            found.st_dev == wanted.st_dev) {
            CU_ASSERT(fcntl(file, F_GETFD) & FD_CLOEXEC);
            open_count++;
        }
    CU_ASSERT(open_count > 0);
}
#endif

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_load_sees_the_latest_commit_of_another_context),
        TEST(a_file_that_is_replaced_or_removed_is_noticed_at_once),
        TEST(loads_are_whole_and_in_order_while_a_writer_is_busy),
        TEST(a_deep_tree_grows_and_empties_without_ever_looking_damaged),
        TEST(a_path_may_be_longer_than_windows_once_allowed),
#ifndef _WIN32
        TEST(a_load_does_not_wait_for_a_writer),
        TEST(no_child_program_inherits_the_file),
#endif
    };
    scratch_in_memory();
    return SUITE_RUN("lmdb sharing", tests);
}
