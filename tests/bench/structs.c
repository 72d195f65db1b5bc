/* Saving and loading a game's own structs, as framed cbor, beside a memcpy and cereal. */
#include "harness.h"
#include "world.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ENTITIES = 20000, ROUNDS = 101, FLOATS = 1000000 };

static const ks_name kinds[] = {
    {"orc", KIND_ORC}, {"elf", KIND_ELF}, {"chest", KIND_CHEST}, {"door", KIND_DOOR}, {0}};

// clang-format off
static const ks_layout entity_layout = KS_LAYOUT(struct entity,
    KS_FIELD(struct entity, id),
    KS_FIELD(struct entity, kind, .names = kinds),
    KS_FIELD(struct entity, x),
    KS_FIELD(struct entity, y),
    KS_FIELD(struct entity, angle),
    KS_FIELD(struct entity, hp),
    KS_FIELD(struct entity, flags),
    KS_FIELD(struct entity, is_awake),
    KS_FIELD(struct entity, name));

static const ks_layout world_layout = KS_LAYOUT(struct world,
    KS_POINTER_LIST(struct world, entities, entity_count, .layout = &entity_layout),
    KS_ARRAY_2D(struct world, map));
// clang-format on

#define FORMAT "'codec': 'cbor', 'filters': ['frame']"
#define RULES                                                                                      \
    "'schema': {'plugin': 'rules', 'version': 1, 'shape': {'type': 'object', 'properties': {"      \
    "'entities': {'type': 'array', 'items': {'type': 'object', 'required': ['id'],"                \
    "  'properties': {'id': {'type': 'integer'}, 'kind': {'enum': ['orc','elf','chest','door']},"  \
    "    'x': {'minimum': 0, 'maximum': 512}, 'y': {'minimum': 0, 'maximum': 512},"                \
    "    'angle': {'type': 'number'}, 'hp': {'type': 'integer', 'minimum': 0, 'default': 100},"    \
    "    'flags': {'type': 'integer'}, 'is_awake': {'type': 'boolean'},"                           \
    "    'name': {'type': 'string', 'maxLength': 15}}}},"                                          \
    "'map': {'type': 'array', 'items': {'items': {'type': 'integer', 'maximum': 999}}}}}}"

struct game {
    ks_context *context;
    ks_slot *slot;
    struct world *world, *loaded;
    char *copy;
    size_t cereal_size;
};

static float random_float(uint32_t *seed, float most)
{
    *seed = *seed * 1664525 + 1013904223;
    return (float)(*seed >> 8) / (1 << 24) * most;
}

static struct game game_new(uint32_t count, const char *keys)
{
    struct game game = {fixture_context_for(keys)};
    struct world *world = game.world = scratch_alloc(sizeof *world);
    uint32_t seed = 1;
    world->entities = scratch_alloc(count * sizeof *world->entities);
    world->entity_count = count;
    for (uint32_t i = 0; i < count; i++) {
        struct entity *entity = &world->entities[i];
        *entity = (struct entity){i, (enum kind)(i % KIND_COUNT), .flags = seed, .is_awake = i % 3};
        entity->x = random_float(&seed, MAP_SIDE);
        entity->y = random_float(&seed, MAP_SIDE);
        entity->angle = random_float(&seed, 360);
        entity->hp = (int32_t)random_float(&seed, 100);
        snprintf(entity->name, sizeof entity->name, "creature %06u", (unsigned)i % 1000000);
    }
    for (size_t i = 0; i < sizeof world->map / sizeof **world->map; i++)
        world->map[i / MAP_SIDE][i % MAP_SIDE] = (uint16_t)random_float(&seed, 999);
    game.loaded = scratch_alloc(sizeof *world);
    game.copy = scratch_alloc(sizeof *world + count * sizeof *world->entities);
    game.slot = fixture_slot(game.context, "save");
    ASSERT_OK(ks_slot_commit_struct(game.slot, &world_layout, world, &failure));
    cereal_save(world, &game.cereal_size);
    return game;
}

/* The last save finishes, and the game touches all its entities, as a frame would. */
static void play(void *user)
{
    struct game *game = user;
    ASSERT_OK(ks_slot_flush(game->slot, KS_WAIT_FOREVER, &failure));
    for (uint32_t i = 0; i < game->world->entity_count; i++)
        game->world->entities[i].flags++;
}

static void queue_save(void *user)
{
    struct game *game = user;
    ASSERT_OK(
        ks_slot_commit_struct_async(game->slot, &world_layout, game->world, NULL, NULL, &failure));
}

static void save(void *game)
{
    queue_save(game);
    ASSERT_OK(ks_slot_flush(((struct game *)game)->slot, KS_WAIT_FOREVER, &failure));
}

/* Each contestant starts with caches that a save has just been through. */
static void save_and_play(void *game)
{
    save(game);
    play(game);
}

static void copy_memory(void *user)
{
    struct game *game = user;
    memcpy(game->copy, game->world, sizeof *game->world);
    memcpy(game->copy + sizeof *game->world, game->world->entities,
           game->world->entity_count * sizeof *game->world->entities);
}

static void save_with_cereal(void *user)
{
    struct game *game = user;
    cereal_save(game->world, &game->cereal_size);
}

static void close_slot(void *user)
{
    struct game *game = user;
    ASSERT_OK(ks_slot_close(game->slot, &failure));
    game->slot = NULL;
    ks_struct_free_fields(&world_layout, game->loaded);
}

static void open_slot(struct game *game)
{
    ks_slot_options deferred = {sizeof deferred, KS_SLOT_DEFERRED};
    ASSERT_OK(ks_slot_open(game->context, "save", &deferred, &game->slot, &failure));
}

static void load(void *user)
{
    struct game *game = user;
    open_slot(game);
    ASSERT_OK(ks_slot_load_struct(game->slot, &world_layout, game->loaded, &failure));
    CU_ASSERT_EQUAL(game->loaded->entity_count, game->world->entity_count);
}

static void load_with_cereal(void *user)
{
    cereal_load();
}

static void drop_cereals(void *user)
{
    cereal_take(((struct game *)user)->world);
}

/* A direct call waits for the writer, and leaves its results to the next poll. */
static void load_in_background(void *user)
{
    struct game *game = user;
    close_slot(game);
    open_slot(game);
    ASSERT_OK(
        ks_slot_load_struct_async(game->slot, &world_layout, game->loaded, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_set_check(game->slot, NULL, NULL, &failure));
}

static void poll_results(void *user)
{
    struct game *game = user;
    ASSERT_OK(ks_slot_poll(game->slot, &failure));
    CU_ASSERT_EQUAL(game->loaded->entity_count, game->world->entity_count);
}

static void race_loads(const char *title, double ratio, struct game *game)
{
    bench_at_most(title, ratio, (struct contestant){load, game, close_slot},
                  (struct contestant){load_with_cereal, game, drop_cereals}, ROUNDS);
    CU_ASSERT(cereal_take(game->world));
}

static void game_free(struct game *game)
{
    close_slot(game);
    fixture_close(game->context);
    remove(scratch_path("save.sav"));
}

static double resident_bytes(void)
{
    char line[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    CU_ASSERT_PTR_NOT_NULL(fgets(line, sizeof line, file));
    fclose(file);
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static double resident_before(void)
{
    malloc_trim(0);
    return resident_bytes();
}

static void weigh_floats(void)
{
    float *floats = scratch_alloc(FLOATS * sizeof *floats);
    uint32_t seed = 1;
    for (size_t i = 0; i < FLOATS; i++)
        floats[i] = random_float(&seed, 1);
    ks_value *array;
    ks_field field = {"floats", 0, KS_TYPE_FLOAT, sizeof *floats};
    double before = resident_before();
    ASSERT_OK(ks_field_save_items(&field, floats, FLOATS, NULL, &array, &failure));
    bench_report("Structs: memory for 1,000,000 floats against their bytes", 1.2,
                 (resident_bytes() - before) / 1e6, FLOATS * sizeof *floats / 1e6, "MB");
    ks_value_release(array);
}

static void save_and_load(void *game)
{
    save(game);
    close_slot(game);
    load(game);
}

/* The map stays as it is. */
static void grow(void)
{
    double seconds[2], bytes[2];
    for (size_t i = 0; i < 2; i++) {
        struct game game = game_new(i ? 10 * ENTITIES : ENTITIES, FORMAT);
        double medians[2];
        bench_race((struct contestant){save_and_load, &game},
                   (struct contestant){copy_memory, &game}, 21, medians);
        seconds[i] = medians[0];
        close_slot(&game);
        double before = resident_before();
        load(&game);
        save(&game);
        bytes[i] = resident_bytes() - before;
        game_free(&game);
    }
    bench_report("Structs: saving and loading ten times the entities", 13, seconds[1] * 1e3,
                 seconds[0] * 1e3, "ms");
    bench_report("Structs: memory for ten times the entities", 13, bytes[1] / 1e6, bytes[0] / 1e6,
                 "MB");
}

static void benchmark(void)
{
    weigh_floats();
    struct game game = game_new(ENTITIES, FORMAT);
    struct contestant queued = {queue_save, &game, save_and_play};
    bench_at_most("Structs: the game's thread, to a queued save, against a memcpy", 2, queued,
                  (struct contestant){copy_memory, &game, save_and_play}, ROUNDS);
    bench_faster("Structs: the game's thread, to a queued save, against cereal", 4, queued,
                 (struct contestant){save_with_cereal, &game, save_and_play}, ROUNDS);
    bench_report("Structs: stored size against cereal's", 1.1,
                 (double)scratch_read("save.sav").size / 1e6, (double)game.cereal_size / 1e6, "MB");
    race_loads("Structs: from a file, against cereal from memory", 1, &game);
    bench_at_most("Structs: the game's thread, taking a background load, against a memcpy", 2,
                  (struct contestant){poll_results, &game, load_in_background},
                  (struct contestant){copy_memory, &game, play}, ROUNDS);
    game_free(&game);

    game = game_new(ENTITIES, FORMAT ", " RULES);
    race_loads("Structs: from a file, with rules, against cereal from memory", 2, &game);
    game_free(&game);
    grow();
}

int main(void)
{
    return bench_main(benchmark);
}
