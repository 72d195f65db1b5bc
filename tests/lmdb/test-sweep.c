/*
 * Damages a store in many seeded ways, and after each loads every save, lists them, sometimes
 * purges, writes, and loads them all again. KEEPSAKE_SWEEP=N makes each sweep N times as long.
 */
#include "world.h"

#include "support/sample.h"

#include <stdlib.h>
#include <string.h>

/* A leaf holds at most this many of the world's saves, in a page of 4 KiB. */
enum { SAVES_IN_A_LEAF = 48, HEADER_BYTES = 512, PAGE_START = 32, WRITES = 5 };

enum origin { TODAY, RELEASE_1_0 };
enum harm { ANY_BIT, PAGE_START_BIT, HEADER_BIT, NODE_BIT, ZEROED_PAGE, LOST_WRITE };

struct sweep {
    enum origin origin;
    bool stays_open; /* The context has read and written the file before the damage comes. */
    uint64_t seed;
    size_t page_size;
    struct world world;
    ks_buffer earlier; /* The file some commits ago. */
    ks_buffer sound;
    ks_buffer now;
    size_t refusals;
    size_t writes;
};

static void play(struct sweep *sweep, ks_context *context, size_t rounds)
{
    for (size_t i = 0; i < rounds; i++) {
        size_t slot = sample_below(&sweep->seed, WORLD_SLOTS);
        bool removes = i % 5 == 0 && sweep->world.versions[slot];
        if (sweep->origin == RELEASE_1_0 && removes)
            world_remove_as_1_0(&sweep->world, slot);
        else if (sweep->origin == RELEASE_1_0)
            world_save_as_1_0(&sweep->world, slot, 1);
        else
            CU_ASSERT_FATAL((removes ? world_remove : world_save)(&sweep->world, context, slot) ==
                            KS_OK);
    }
}

/* Overwriting and removing leave older saves in free pages, for damage to lead to. */
static void build(struct sweep *sweep)
{
    ks_context *context = world_open();
    if (sweep->origin == RELEASE_1_0)
        world_save_as_1_0(&sweep->world, 0, WORLD_SLOTS);
    else
        world_fill(&sweep->world, context);
    play(sweep, context, 40);
    world_read_file(&sweep->earlier);
    play(sweep, context, 8);
    ks_context_close(context, NULL);
    world_read_file(&sweep->sound);
    sweep->page_size = world_page_size();
}

static size_t pages_in_use(const struct sweep *sweep)
{
    size_t end = sweep->now.size;
    while (sweep->now.data[end - 1] == 0)
        end--;
    return (end - 1) / sweep->page_size + 1;
}

static bool is_at(ks_span file, size_t offset, const char *text)
{
    return offset + strlen(text) <= file.size && !memcmp(file.data + offset, text, strlen(text));
}

/* A node is 8 bytes, a key, and a value that starts with a checksum or a page's number. */
static size_t offset_near_a_key(struct sweep *sweep, size_t end)
{
    size_t offset = sample_below(&sweep->seed, end);
    while (!is_at(ks_buffer_span(&sweep->now), offset, "save/"))
        offset = (offset + 1) % end;
    return offset - 16 + sample_below(&sweep->seed, 40);
}

/* Nothing in a file of 1.0's can tell a changed name, or format, from one that was written so. */
static bool is_beyond_telling(const struct sweep *sweep, size_t offset)
{
    ks_span file = ks_buffer_span(&sweep->now);
    for (size_t back = 0; back <= offset && back < strlen("save/save-123"); back++) {
        if (is_at(file, offset - back, "save/") && back >= strlen("save/") &&
            back < (unsigned char)file.data[offset - back - 2])
            return true;
    }
    return false;
}

/* Returns where it struck. */
static size_t strike(struct sweep *sweep, enum harm harm)
{
    size_t size = sweep->page_size, pages = pages_in_use(sweep);
    size_t offset = sample_below(&sweep->seed, harm == HEADER_BIT ? 2 : pages) * size;
    if (harm == ZEROED_PAGE || harm == LOST_WRITE) {
        memset(sweep->now.data + offset, 0, size);
        if (harm == LOST_WRITE && offset < sweep->earlier.size)
            memcpy(sweep->now.data + offset, sweep->earlier.data + offset, size);
        world_patch_file(offset, (ks_span){sweep->now.data + offset, size});
        return offset;
    }
    size_t header_bytes = sweep->origin == TODAY ? HEADER_BYTES : HEADER_BYTES / 3;
    size_t reach = harm == ANY_BIT ? size : harm == HEADER_BIT ? header_bytes : PAGE_START;
    offset = harm == NODE_BIT ? offset_near_a_key(sweep, pages * size)
                              : offset + sample_below(&sweep->seed, reach);
    if (sweep->origin == RELEASE_1_0 && is_beyond_telling(sweep, offset))
        return strike(sweep, harm);
    ((unsigned char *)sweep->now.data)[offset] ^= 1 << sample_below(&sweep->seed, 8);
    world_patch_file(offset, (ks_span){sweep->now.data + offset, 1});
    return offset;
}

/* What went wrong, or NULL. A save that loads is marked in `loads`. */
static const char *check_loads(struct sweep *sweep, const struct world *world, ks_context *context,
                               enum harm harm, bool loads[WORLD_SLOTS])
{
    size_t refused = 0;
    for (size_t slot = 0; slot < WORLD_SLOTS; slot++) {
        enum sight sight = world_look(world, context, slot);
        if (sight == SIGHT_WRONG)
            return "a load was wrong, in silence";
        loads[slot] = sight == SIGHT_RIGHT && world->versions[slot];
        refused += sight == SIGHT_REFUSED && world->versions[slot];
    }
    sweep->refusals += refused;
    if (world_list(world, context) == SIGHT_WRONG)
        return "a listing was wrong, in silence";
    size_t allowed = harm < ZEROED_PAGE ? 1 : SAVES_IN_A_LEAF * sweep->page_size / 4096;
    return sweep->origin == TODAY && refused > allowed ? "sound saves were refused" : NULL;
}

static bool is_done_or_refused(ks_status status)
{
    return status == KS_OK || status == KS_UNAVAILABLE || status == KS_DAMAGED;
}

static const char *check_writes(struct sweep *sweep, struct world *world, ks_context *context,
                                bool loads[WORLD_SLOTS])
{
    /* A purge goes first, or the writes would have mended the file for it. */
    if (sample_below(&sweep->seed, 3) == 0 && !is_done_or_refused(world_purge(context, 1)))
        return "a purge failed for the wrong reason";
    for (size_t i = 0; i < WRITES; i++) {
        size_t slot = sample_below(&sweep->seed, WORLD_SLOTS);
        if (i == 0)
            slot -= slot % 20;
        bool removes = i == 2 && world->versions[slot];
        ks_status status = (removes ? world_remove : world_save)(world, context, slot);
        if (!is_done_or_refused(status))
            return "a write failed for the wrong reason";
        loads[slot] |= status == KS_OK;
        sweep->writes += status == KS_OK;
    }
    ks_context *later = world_open();
    const char *fault = NULL;
    for (size_t slot = 0; slot < WORLD_SLOTS && !fault; slot++) {
        enum sight sight = world_look(world, later, slot);
        if (sight == SIGHT_WRONG || (loads[slot] && sight != SIGHT_RIGHT))
            fault = "a write made the damage worse";
    }
    ks_context_close(later, NULL);
    return fault;
}

static void try_once(struct sweep *sweep, enum harm harm, size_t round)
{
    struct world world = sweep->world;
    bool loads[WORLD_SLOTS];
    scratch_write(WORLD_FILE, ks_buffer_span(&sweep->sound));
    ks_context *context = world_open();
    if (sweep->stays_open) {
        CU_ASSERT_FATAL(world_save(&world, context, round % WORLD_SLOTS) == KS_OK);
        CU_ASSERT_FATAL(world_list(&world, context) == SIGHT_RIGHT);
    }
    world_read_file(&sweep->now);
    size_t offset = strike(sweep, harm);
    const char *fault = check_loads(sweep, &world, context, harm, loads);
    /* An open context may still hold sound copies of pages that others can no longer read. */
    if (!fault && sweep->stays_open) {
        ks_context *other = world_open();
        fault = check_loads(sweep, &world, other, harm, loads);
        ks_context_close(other, NULL);
    }
    if (!fault)
        fault = check_writes(sweep, &world, context, loads);
    if (fault)
        printf("\n    round %d, byte %d of page %d: %s", (int)round,
               (int)(offset % sweep->page_size), (int)(offset / sweep->page_size), fault);
    CU_ASSERT(!fault);
    ks_context_close(context, NULL);
}

static void sweep_with(enum origin origin, bool stays_open, enum harm first, enum harm last,
                       size_t rounds)
{
    const char *factor = getenv("KEEPSAKE_SWEEP");
    struct sweep sweep = {origin, stays_open, 1 + first};
    build(&sweep);
#ifdef _WIN32
    rounds /= 15; /* Each load opens the file anew, which is slow under wine. */
#endif
    rounds *= factor ? strtoul(factor, NULL, 10) : 1;
    for (size_t round = 0; round < rounds; round++)
        try_once(&sweep, (enum harm)(first + round % (last - first + 1)), round);
    printf("(%d harms, %d refusals, %d writes) ", (int)rounds, (int)sweep.refusals,
           (int)sweep.writes);
    CU_ASSERT(sweep.refusals > 0 && sweep.writes > 0);
    ks_buffer_free(&sweep.earlier);
    ks_buffer_free(&sweep.sound);
    ks_buffer_free(&sweep.now);
}

static void a_flipped_bit_costs_one_save_at_most_and_never_in_silence(void)
{
    sweep_with(TODAY, false, ANY_BIT, NODE_BIT, 600);
}

static void a_zeroed_or_stale_page_costs_only_its_saves_and_never_in_silence(void)
{
    sweep_with(TODAY, false, ZEROED_PAGE, LOST_WRITE, 200);
}

static void damage_that_comes_while_a_context_is_open_is_noticed(void)
{
    sweep_with(TODAY, true, ANY_BIT, LOST_WRITE, 180);
}

static void damage_to_a_file_of_release_1_0_is_never_silent(void)
{
    sweep_with(RELEASE_1_0, false, ANY_BIT, ZEROED_PAGE, 300);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_flipped_bit_costs_one_save_at_most_and_never_in_silence),
        TEST(a_zeroed_or_stale_page_costs_only_its_saves_and_never_in_silence),
        TEST(damage_that_comes_while_a_context_is_open_is_noticed),
        TEST(damage_to_a_file_of_release_1_0_is_never_silent),
    };
    scratch_in_memory();
    return SUITE_RUN("lmdb sweep", tests);
}
