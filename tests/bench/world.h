/* A game's state as plain structs, for the benchmarks of layouts and for cereal. */
#ifndef BENCH_WORLD_H
#define BENCH_WORLD_H

#include <keepsake/base.h>

KS_BEGIN_DECLS

enum { MAP_SIDE = 512 };
enum kind { KIND_ORC, KIND_ELF, KIND_CHEST, KIND_DOOR, KIND_COUNT };

struct entity {
    uint32_t id;
    enum kind kind;
    float x, y, angle;
    int32_t hp;
    uint32_t flags;
    bool is_awake;
    char name[16];
};

struct world {
    struct entity *entities;
    uint32_t entity_count;
    uint16_t map[MAP_SIDE][MAP_SIDE];
};

/* cereal's binary archive. The bytes last until the next save, and a load keeps what it made. */
const char *cereal_save(const struct world *state, size_t *size);
void cereal_load(void);

/* Whether the last load gave `state`. It then frees what that made. */
bool cereal_take(const struct world *state);

KS_END_DECLS

#endif
