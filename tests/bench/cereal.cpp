/* The baseline for layouts, as cereal's manual would have it. The map goes as one block. */
#include "world.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/common.hpp>

#include <cstring>
#include <memory>
#include <sstream>
#include <vector>

template <class Archive> void serialize(Archive &archive, entity &e)
{
    archive(e.id, e.kind, e.x, e.y, e.angle, e.hp, e.flags, e.is_awake, e.name);
}

namespace
{

/* A stream on memory that is already there, so that cereal pays for no copy and no growth. */
struct Memory : std::streambuf {
    void rewind()
    {
        setp(bytes.data(), bytes.data() + bytes.size());
        setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
    }
    size_t written() const { return static_cast<size_t>(pptr() - pbase()); }
    std::vector<char> bytes;
};

struct Loaded {
    std::vector<entity> entities;
    uint16_t map[MAP_SIDE][MAP_SIDE];
};

Memory &memory()
{
    static Memory buffer;
    return buffer;
}

std::unique_ptr<Loaded> loaded;

} // namespace

const char *cereal_save(const world *state, size_t *size)
{
    memory().bytes.resize(sizeof *state + state->entity_count * sizeof(entity));
    memory().rewind();
    std::ostream stream(&memory());
    cereal::BinaryOutputArchive archive(stream);
    archive(state->entity_count);
    for (uint32_t i = 0; i < state->entity_count; i++)
        archive(state->entities[i]);
    archive(cereal::binary_data(&state->map[0][0], sizeof state->map));
    *size = memory().written();
    return memory().bytes.data();
}

void cereal_load(void)
{
    memory().rewind();
    std::istream stream(&memory());
    cereal::BinaryInputArchive archive(stream);
    uint32_t count = 0;
    archive(count);
    loaded = std::make_unique<Loaded>();
    loaded->entities.resize(count);
    for (entity &each : loaded->entities)
        archive(each);
    archive(cereal::binary_data(&loaded->map[0][0], sizeof loaded->map));
}

bool cereal_take(const world *state)
{
    std::unique_ptr<Loaded> taken = std::move(loaded);
    return taken && taken->entities.size() == state->entity_count &&
           taken->entities.back().hp == state->entities[state->entity_count - 1].hp &&
           std::memcmp(taken->map, state->map, sizeof state->map) == 0;
}
