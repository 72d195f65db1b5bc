-- travel.lua write FOLDER SLOT, or read FOLDER SLOT OTHER: the save that every binding shares.
local keepsake = require("keepsake")
local same = require("suite.harness").same
local command, folder, slot, other = ...

local value = {
    name = "Adé",
    gold = 9007199254740993,
    speed = 1.0,
    alive = true,
    bag = { "lamp", 2 },
    none = keepsake.array(),
    flags = {},
    seed = "\0\255\16",
    doors = { [7] = "open" },
    at = { ["$vector2"] = { 1.5, -2.0 } },
    tint = { ["$color"] = { 1.0, 0.5, 0.25, 1.0 } },
}

keepsake.open({ game = "travel", folder = folder })
if command == "write" then
    assert(keepsake.save(slot, value, { title = "From lua" }))
else
    local loaded = assert(keepsake.load(slot))
    same(loaded, value)
    assert(keepsake.save(other, loaded))
end
