-- bench.lua FOLDER: the CPU time of the game's thread, to save and to load 10,000 entities.
-- The ways take turns in each round, and each figure is a median.
local keepsake = require("keepsake")
local now = require("thread_time")

local ENTITIES, ROUNDS = 10000, 21
local folder = ...
local path = folder .. "/world.json"

local world = { day = 12, entities = {} }
for id = 1, ENTITIES do
    world.entities[id] = {
        id = id,
        kind = ({ "orc", "wolf", "chest", "villager" })[id % 4 + 1],
        name = "entity " .. id,
        position = { x = math.random() * 1000, y = math.random() * 1000 },
        health = math.random(100),
        alive = id % 7 > 0,
        bag = { "lamp", "rope", id % 50 },
    }
end

local function write_with(json)
    return function()
        local file = assert(io.open(path, "wb"))
        assert(file:write(json.encode(world)))
        assert(file:close())
    end
end

local function read_with(json)
    return function()
        local file = assert(io.open(path, "rb"))
        assert(#json.decode(file:read("*a")).entities == ENTITIES)
        file:close()
    end
end

keepsake.open({ game = "bench", folder = folder })
assert(keepsake.save("world", world))
local slot = keepsake.slot("slot")
slot.data = world

-- The first of each group is what the others are set against.
local groups = {
    {
        { "save: cjson", write_with(require("cjson")) },
        { "save: dkjson", write_with(require("dkjson")) },
        { "slot:save_async", function() slot:save_async() assert(keepsake.flush()) end },
        { "keepsake.save_async", function() keepsake.save_async("auto-*", world) assert(keepsake.flush()) end },
        { "slot:save", function() assert(slot:save()) end },
    },
    {
        { "load: cjson", read_with(require("cjson")) },
        { "load: dkjson", read_with(require("dkjson")) },
        { "keepsake.load_async", function() keepsake.load_async("world", assert) assert(keepsake.flush()) end },
        { "keepsake.load", function() assert(#keepsake.load("world").entities == ENTITIES) end },
    },
}

print(jit and jit.version or _VERSION)
for _, ways in ipairs(groups) do
    for round = 1, ROUNDS do
        for _, way in ipairs(ways) do
            way.times = way.times or {}
            world.day = world.day + 1
            collectgarbage()
            local start = now()
            way[2]()
            way.times[round] = now() - start
        end
    end
    for _, way in ipairs(ways) do
        table.sort(way.times)
        way.median = way.times[math.ceil(ROUNDS / 2)]
        print(("  %-20s %7.1f ms  %5.2fx"):format(way[1], way.median, way.median / ways[1].median))
    end
end
