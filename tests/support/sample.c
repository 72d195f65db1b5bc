#include "sample.h"

#include <keepsake/pointer.h>

#include <stdio.h>

enum { BYTES_PER_ENTITY = 240 };

/* SplitMix64. */
uint64_t sample_next(uint64_t *seed)
{
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

size_t sample_below(uint64_t *seed, size_t bound)
{
    return (size_t)(sample_next(seed) % bound);
}

static ks_value *coordinate(uint64_t *seed)
{
    return ks_value_new_f64((double)(sample_next(seed) >> 11) * 0x1p-53 * 2000 - 1000);
}

static ks_value *entity(size_t id, uint64_t *seed)
{
    static const char *const kinds[] = {"villager", "wolf", "chest", "lantern", "merchant"};
    const char *kind = kinds[sample_below(seed, sizeof kinds / sizeof *kinds)];
    char name[48];
    snprintf(name, sizeof name, "%s of the north %u", kind, (unsigned)sample_below(seed, 10000));

    ks_value *position[3];
    for (size_t axis = 0; axis < 3; axis++)
        position[axis] = coordinate(seed);
    int64_t health = (int64_t)sample_below(seed, 500);
    ks_member members[] = {
        {"id", ks_value_new_i64((int64_t)id)},
        {"kind", ks_value_new_text(kind)},
        {"name", ks_value_new_text(name)},
        {"health", ks_value_new_i64(health)},
        {"position", ks_value_new_items(position, 3)},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

ks_value *sample_save(size_t size, uint64_t seed)
{
    ks_value *save = NULL;
    ks_value_set_i64(&save, "/player/gold", 0, NULL);
    ks_value_set_text(&save, "/player/name", "Mirabel", NULL);
    for (size_t id = 0; id <= size / BYTES_PER_ENTITY; id++)
        ks_value_set(&save, "/entities/-", entity(id, &seed), NULL);
    return save;
}
